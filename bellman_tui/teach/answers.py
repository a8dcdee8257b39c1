"""A learner's values for some states: as pairs, a table or a pasted grid.

Every part of the text is read, or the whole is refused. A part that was silently dropped could
make a right answer wrong, or a wrong one right.
"""

import re

from bellman_tui.formats.sheet import has_header
from bellman_tui.formats.tables import read_values
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.names import LONGEST_NAME, Names, in_usual_order
from bellman_tui.model.numerals import plain
from bellman_tui.model.scenario import Scenario
from bellman_tui.teach.typed import Given, Typed, as_given, read_typed

Pairs = list[tuple[str, str]]  # a state's name, and what was typed for it

_NUMBER = re.compile(r"\d|^[-+]?(inf|∞|undefined|nan)$", re.IGNORECASE)
_WALL_OR_RULE = re.compile(r"[#█▓▒░■─-╿]+|[-=_+]{2,}|x+|w|wall", re.IGNORECASE)
_PRINTED_ARRAY = re.compile(r"\s*(?:(\w+) ?= ?)?(?:[\w.]+\()?(\[.*\])\)?\s*", re.DOTALL)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_HOW = "give one for each state in order, pairs such as state=0.5, or a table headed state,value"


def read_given(text: str, scenario: Scenario, selected: int | None = None) -> Given:
    """A `state,value` table, state=value pairs, a grid of numbers, or the selected value."""
    names, faults, numbers = scenario.mdp.states, Faults(), dict[int, Typed]()
    if text.lstrip().startswith("{"):  # a printed dictionary
        text = re.sub(r"[{}'\"]", "", text).replace(":", "=")
    if (printed := _PRINTED_ARRAY.fullmatch(text)) and names.find(printed[1] or "") is None:
        text = printed[2]
    if has_header(text, ("state", "value")):
        pairs = list(read_values(text).items())
    elif re.search("(?<!=)=(?!=)", text):
        pairs = _named(text, names)
    else:
        pairs = _two_columns(text, scenario) or _unnamed(text, scenario, selected)
    _check_commas([raw.strip() for _, raw in pairs])
    for name, raw in pairs:
        with faults.at(f"state '{name}'"):
            state = names.index(name)
            if state in numbers:
                raise InputError("it is given twice")
            numbers[state] = read_typed(raw)
    faults.check()
    if not numbers:
        raise InputError("no values were given")
    return as_given(numbers)


def _check_commas(typed: list[str]) -> None:
    """1,000 is 1 only if another number shows that commas are for decimals here."""
    with_commas = [each for each in typed if "," in each]
    if with_commas and all(map(_THOUSANDS.fullmatch, with_commas)):
        raise InputError(
            f"'{with_commas[0]}' could be thousands or decimals; write it with no comma, or a point"
        )


def _named(text: str, names: Names) -> Pairs:
    """Between two equals signs stand a value, which may have spaces in it, and the next name."""
    text = re.sub(r"(?m)(?:^|\s)#[^=\n]*$", "", text)  # comments
    first, *middles, last = (part.strip() for part in text.split("="))
    states, values = [first.lstrip(",; \n")], []
    for middle in middles:
        reach = max(len(middle) - 2 * LONGEST_NAME, 0)
        cuts = list(re.compile(r"[\s,;]+").finditer(middle, reach))
        if not cuts:
            raise InputError(f"'{middle[:40]}' stands between two = signs; write pairs as a=1 b=2")
        known = (cut for cut in cuts if names.find(middle[cut.end() :]) is not None)
        cut = next(known, cuts[-1])
        values.append(middle[: cut.start()])
        states.append(middle[cut.end() :])
    return list(zip(states, [*values, last.rstrip(",; \n")], strict=True))


def _two_columns(text: str, scenario: Scenario) -> Pairs:
    """Lines of a state and its value, with no header; nothing if the text is not that."""
    names, lines = scenario.mdp.states, [line for line in text.splitlines() if line.strip()]
    for separator in ",", None:
        rows = [[cell.strip() for cell in line.split(separator)] for line in lines]
        pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
        if len(pairs) < len(rows) or any(names.find(name) is None for name, _ in pairs):
            continue
        if not all(_NUMBER.match(name) for name, _ in pairs):
            return pairs
        # Numbered states could be values themselves.
        if len(dict(pairs)) < len(pairs) or (not separator and len(pairs) < 2):
            continue
        if not separator and 2 * len(pairs) in (len(names), len(scenario.mdp.live)):
            raise InputError("the first column could be states or values; give pairs such as 1=0.5")
        return pairs
    return []


def _unnamed(text: str, scenario: Scenario, selected: int | None) -> Pairs:
    names = scenario.mdp.states
    if selected is not None and not re.search(r"\d,?[\s;]+-?[\d.]|\d,.*,", plain(text)):
        return [(names[selected], text)]
    lines = plain(text).splitlines()
    for separators in r"[\s;|\[\]]+", r"[\s;|\[\],]+":  # first, with commas as decimal commas
        rows = [[cell.strip(",") for cell in re.split(separators, line)] for line in lines]
        # A line with no number in it is a title, a rule or a row of walls.
        cells = [cell for row in rows if any(map(_NUMBER.search, row)) for cell in row if cell]
        if pairs := _on_every_cell(cells, scenario):
            return pairs
        numbers = [cell for cell in cells if not _WALL_OR_RULE.fullmatch(cell)]
        for states in range(len(names)), scenario.mdp.live.tolist():
            if len(numbers) == len(states) and all(map(_NUMBER.search, numbers)):
                _check_order(names)
                return [(names[state], cell) for state, cell in zip(states, numbers, strict=True)]
    if stray := next((cell for cell in numbers if not _NUMBER.search(cell)), None):
        raise InputError(f"'{stray[:40]}' is not a number; remove it, or give pairs such as a=1+2")
    raise InputError(f"found {len(numbers)} numbers for {len(names):,} states; {_HOW}")


def _on_every_cell(cells: list[str], scenario: Scenario) -> Pairs:
    """A grid with something in each cell; nothing if the text is not that.

    A wall may have any mark, or a 0. A terminal cell may have its letter from the map.
    """
    grid, mdp = scenario.grid, scenario.mdp
    if not grid or len(cells) != grid.cells.state_at.size:
        return []
    pairs, columns = [], grid.cells.state_at.shape[1]
    for place, state in enumerate(grid.cells.state_at.ravel().tolist()):
        cell, (row, column) = cells[place], divmod(place, columns)
        if state < 0:
            if grid.symbol(row, column) in "#." and re.search("[1-9]", cell):
                raise InputError(f"r{row}c{column} is a wall, but has {cell[:40]}; write # or 0")
        elif _NUMBER.search(cell):
            pairs.append((mdp.states[state], cell))
        elif not (mdp.terminal[state] and cell == grid.symbol(row, column)):
            return []
    return pairs


def _check_order(names: Names) -> None:
    if in_usual_order(names) != list(names):
        raise InputError(
            "this model lists its numbered states out of their numbers' order, so a bare list "
            "could mean either; give pairs such as 0=0.5"
        )
