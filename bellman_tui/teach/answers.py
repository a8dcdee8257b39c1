"""A learner's values for some states: as pairs, a table or a pasted grid.

Every part of the text is read, or the whole is refused. A part that was silently dropped could
make a right answer wrong, or a wrong one right.
"""

import re
from typing import NamedTuple

from bellman_tui.formats.sheet import has_header
from bellman_tui.formats.tables import read_values
from bellman_tui.locale import _, ngettext
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.names import LONGEST_NAME, Names, in_usual_order, state_place
from bellman_tui.model.numerals import plain
from bellman_tui.model.scenario import Scenario
from bellman_tui.teach.typed import LONGEST_QUOTED, Given, Typed, as_given, read_typed

_NUMBER = re.compile(r"\d|^[-+]?(inf|∞|undefined|nan)$", re.IGNORECASE)
_SEVERAL_NUMBERS = re.compile(r"\d,?[\s;]+-?[\d.]|\d,.*,")
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_WALL_OR_RULE = re.compile(r"[#█▓▒░■─-╿]+|[-=_+]{2,}|x+|w|wall", re.IGNORECASE)
_PRINTED_ARRAY = re.compile(
    r"\s*(?:(?P<variable>\w+) ?= ?)?(?:[\w.]+\()?(?P<items>\[.*\])\)?\s*", re.DOTALL
)
_LONE_EQUALS_SIGN = re.compile("(?<!=)=(?!=)")  # several in a row are a rule
_COMMENT = re.compile(r"(?:^|\s)#[^=\n]*$", re.MULTILINE)
_BETWEEN_PAIRS = re.compile(r"[\s,;]+")
_BETWEEN_CELLS = re.compile(r"[\s;|\[\]]+")
_BETWEEN_CELLS_OR_COMMA = re.compile(r"[\s;|\[\],]+")


class _Entry(NamedTuple):
    """A state's name, and what was typed for it."""

    name: str
    text: str


def read_given(text: str, scenario: Scenario, selected: int | None = None) -> Given:
    """A `state,value` table, state=value pairs, a grid of numbers, or the selected value."""
    names = scenario.mdp.states
    entries = _entries(_without_python(text, names), scenario, selected)
    _check_commas(entries)
    faults = Faults()
    by_state: dict[int, Typed] = {}
    for entry in entries:
        with faults.at(state_place(entry.name)):
            state = names.index(entry.name)
            if state in by_state:
                raise InputError(_("it is given twice"))
            by_state[state] = read_typed(entry.text)
    faults.check()
    if not by_state:
        raise InputError(_("no values were given"))
    return as_given(by_state)


def _without_python(text: str, names: Names) -> str:
    """A printed dictionary as pairs, and a printed array as its items. Other text is unchanged."""
    if text.lstrip().startswith("{"):
        text = re.sub(r"[{}'\"]", "", text).replace(":", "=")
    array = _PRINTED_ARRAY.fullmatch(text)
    if array and names.find(array["variable"] or "") is None:
        return array["items"]
    return text


def _entries(text: str, scenario: Scenario, selected: int | None) -> list[_Entry]:
    names = scenario.mdp.states
    if has_header(text, ("state", "value")):
        return [_Entry(name, value) for name, value in read_values(text).items()]
    if _LONE_EQUALS_SIGN.search(text):
        return _pairs(text, names)
    if entries := _two_columns(text, scenario):
        return entries
    if selected is not None and not _SEVERAL_NUMBERS.search(plain(text)):
        return [_Entry(names[selected], text)]
    return _bare_numbers(text, scenario)


def _check_commas(entries: list[_Entry]) -> None:
    """1,000 is 1 only if another number shows that commas are for decimals here."""
    with_commas = [entry.text.strip() for entry in entries if "," in entry.text]
    if with_commas and all(map(_THOUSANDS.fullmatch, with_commas)):
        message = _("'{text}' could be thousands or decimals; write it with no comma, or a point")
        raise InputError(message.format(text=with_commas[0]))


# Values with their states' names.


def _pairs(text: str, names: Names) -> list[_Entry]:
    """Pairs such as a=1 b=2."""
    first, *middles, last = (part.strip() for part in _COMMENT.sub("", text).split("="))
    entries = []
    name = first.lstrip(",; \n")
    for middle in middles:
        value, next_name = _value_and_next_name(middle, names)
        entries.append(_Entry(name, value))
        name = next_name
    entries.append(_Entry(name, last.rstrip(",; \n")))
    return entries


def _value_and_next_name(text: str, names: Names) -> tuple[str, str]:
    """Split what stands between two equals signs. Both of its parts may have spaces in them."""
    earliest = max(len(text) - 2 * LONGEST_NAME, 0)
    gaps = list(_BETWEEN_PAIRS.finditer(text, earliest))
    if not gaps:
        message = _("'{text}' stands between two = signs; write pairs as a=1 b=2")
        raise InputError(message.format(text=text[:LONGEST_QUOTED]))
    before_a_name = (gap for gap in gaps if names.find(text[gap.end() :]) is not None)
    gap = next(before_a_name, gaps[-1])
    return text[: gap.start()], text[gap.end() :]


def _two_columns(text: str, scenario: Scenario) -> list[_Entry]:
    """Lines of a state and its value, with no header; nothing if the text is not that."""
    mdp = scenario.mdp
    entries = _named_lines(text, ",", mdp.states)
    if entries:
        return entries

    entries = _named_lines(text, None, mdp.states)
    if not entries or not _names_are_numbers(entries):
        return entries
    # Numbers with only spaces between them may all be values.
    if len(entries) == 1:
        return []
    if 2 * len(entries) in (mdp.size, len(mdp.live)):
        raise InputError(_("the first column could be states or values; give pairs such as 1=0.5"))
    return entries


def _named_lines(text: str, separator: str | None, names: Names) -> list[_Entry]:
    """An entry for each line, if all are a state, the separator (None for spaces) and a value."""
    entries = []
    for line in text.splitlines():
        if not line.strip():
            continue
        cells = [cell.strip() for cell in line.split(separator)]
        if len(cells) != 2 or names.find(cells[0]) is None:
            return []
        entries.append(_Entry(*cells))
    has_repeats = len({entry.name for entry in entries}) < len(entries)
    if has_repeats and _names_are_numbers(entries):
        return []  # so they are values, which happen to be names of states too
    return entries


def _names_are_numbers(entries: list[_Entry]) -> bool:
    return all(_NUMBER.match(entry.name) for entry in entries)


# Values alone, in the order of the states.


def _bare_numbers(text: str, scenario: Scenario) -> list[_Entry]:
    """A list or a grid. Commas are read as decimal commas first, and then as separators."""
    for separator in _BETWEEN_CELLS, _BETWEEN_CELLS_OR_COMMA:
        cells = _cells(text, separator)
        numbers = [cell for cell in cells if not _WALL_OR_RULE.fullmatch(cell)]
        entries = _on_every_cell(cells, scenario) or _on_every_state(numbers, scenario)
        if entries:
            return entries
    raise _why_unreadable(numbers, scenario.mdp.size)


def _cells(text: str, separator: re.Pattern[str]) -> list[str]:
    cells = []
    for line in plain(text).splitlines():
        row = [cell.strip(",") for cell in separator.split(line)]
        # A line with no number in it is a title, a rule or a row of walls.
        if any(map(_NUMBER.search, row)):
            cells += [cell for cell in row if cell]
    return cells


def _on_every_cell(cells: list[str], scenario: Scenario) -> list[_Entry]:
    """A grid with something in each cell; nothing if the text is not that.

    A wall may have any mark, or a 0. A terminal cell may have its letter from the map.
    """
    grid = scenario.grid
    if not grid or len(cells) != grid.cells.state_at.size:
        return []
    mdp = scenario.mdp
    _row_count, column_count = grid.cells.state_at.shape
    entries = []
    for place, state in enumerate(grid.cells.state_at.ravel().tolist()):
        cell = cells[place]
        row, column = divmod(place, column_count)
        if state < 0:
            if grid.symbol(row, column) in "#." and re.search("[1-9]", cell):
                message = _("{cell} is a wall, but has {text}; write # or 0")
                name = f"r{row}c{column}"
                raise InputError(message.format(cell=name, text=cell[:LONGEST_QUOTED]))
        elif _NUMBER.search(cell):
            entries.append(_Entry(mdp.states[state], cell))
        elif not (mdp.terminal[state] and cell == grid.symbol(row, column)):
            return []
    return entries


def _on_every_state(numbers: list[str], scenario: Scenario) -> list[_Entry]:
    """A number for each state, or each that is not terminal; nothing if they are not that."""
    mdp = scenario.mdp
    if len(numbers) not in (mdp.size, len(mdp.live)) or not all(map(_NUMBER.search, numbers)):
        return []
    names = list(mdp.states)
    if in_usual_order(mdp.states) != names:
        message = _(
            "this model lists its numbered states out of their numbers' order, so a bare list "
            "could mean either; give pairs such as 0=0.5"
        )
        raise InputError(message)
    if len(numbers) < mdp.size:
        names = [names[state] for state in mdp.live.tolist()]
    return [_Entry(name, number) for name, number in zip(names, numbers, strict=True)]


def _why_unreadable(cells: list[str], state_count: int) -> InputError:
    for cell in cells:
        if not _NUMBER.search(cell):
            message = _("'{text}' is not a number; remove it, or give pairs such as a=1+2")
            return InputError(message.format(text=cell[:LONGEST_QUOTED]))
    message = ngettext(
        "found {count} number for {states:,} states; give one for each state in order, "
        "pairs such as state=0.5, or a table headed state,value",
        "found {count} numbers for {states:,} states; give one for each state in order, "
        "pairs such as state=0.5, or a table headed state,value",
        len(cells),
    )
    return InputError(message.format(count=len(cells), states=state_count))
