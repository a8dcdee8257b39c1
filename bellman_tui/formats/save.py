"""Writing scenario files, with the comments and layout of the file that was read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from tomlkit.exceptions import TOMLKitError

from bellman_tui.formats.document import completed, from_document
from bellman_tui.formats.edits import without_overrides
from bellman_tui.formats.files import as_path, read_file, write_new, write_text
from bellman_tui.formats.load import BUNDLE
from bellman_tui.formats.schema import LINE_END, parse_toml
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, within
from bellman_tui.model.mdp import MDP
from bellman_tui.model.scenario import Origin, Scenario

_FLOAT_ERROR = 1e-14  # how far a number may move by being written and read, as a share of it
_DEEPEST_HEADING = 1  # as [grid.cells] is; a table that lies deeper is written on one line
_LONG_QUOTE = '"""'


class LayoutError(InputError):
    """The edited text would not read back as the edited scenario."""

    def __init__(self) -> None:
        message = _(
            "this change cannot be written into the file's own layout, so nothing was saved; "
            "save under another name"
        )
        super().__init__(message)


def to_toml(scenario: Scenario, base: str | None = None) -> str:
    """The scenario's file. `base` is the text to keep comments from: by default, its origin.

    What comes back has been read again, and gave this very scenario.
    """
    if base is None:
        base = scenario.origin.text if scenario.origin else ""
    old = _data_in(base)
    new = completed(without_overrides(scenario))
    if new.get("grid", {}).get("slip") == {} and "slip" not in old.get("grid", {}):
        del new["grid"]["slip"]  # it held only what was set for this run
    if old == new:
        return base
    text = _edited_text(base if old else "", old, new)
    read_back = from_document(new).mdp
    if not scenario.overridden and not _is_same_model(read_back, scenario.mdp):
        raise InputError(_("a scenario file cannot hold this model exactly, so nothing was saved"))
    return text.replace("\n", _usual_line_end(base))


def _data_in(text: str) -> Mapping[str, Any]:
    try:
        return parse_toml(text)
    except InputError:  # a CSV file or a bare map has nothing to keep
        return {}


def _usual_line_end(text: str) -> str:
    counts = Counter(LINE_END.findall(text))
    return max(counts, key=counts.__getitem__, default="\n")


def _edited_text(text: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    """The text that holds `old`, changed to hold `new`."""
    text = LINE_END.sub("\n", text)
    if text and not text.endswith("\n"):
        text += "\n"  # tomlkit would add a key straight after a last line that has no end
    try:
        document = tomlkit.parse(text)
        _update_table(document, old, new, depth=0)
        edited = document.as_string()
        reads_back = parse_toml(edited) == new
    except (ValueError, TOMLKitError):
        reads_back = False
    if not reads_back:
        raise LayoutError
    return edited


def _is_same_model(first: MDP, second: MDP) -> bool:
    return (
        list(first.states) == list(second.states)
        and np.array_equal(first.first_pair, second.first_pair)
        and np.array_equal(first.first_outcome, second.first_outcome)
        and np.array_equal(first.next_state, second.next_state)
        and np.array_equal(first.ends, second.ends)
        and np.array_equal(_action_names(first), _action_names(second))
        and np.allclose(first.probability, second.probability, rtol=_FLOAT_ERROR, atol=0)
        and np.allclose(first.reward, second.reward, rtol=_FLOAT_ERROR, atol=0)
    )


def _action_names(mdp: MDP) -> Any:
    """The name of each pair's action."""
    return np.array(mdp.actions)[mdp.action]


def _update_table(table: Any, old: Mapping[str, Any], new: Mapping[str, Any], depth: int) -> None:
    """Touch only what differs."""
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            _update_table(table[key], old[key], value, depth + 1)
        elif _are_lists_of_one_length(old.get(key), value):
            _update_list(table[key], old[key], value)
        elif key not in old or old[key] != value:
            table[key] = _new_item(key, value, depth)


def _are_lists_of_one_length(old: Any, new: Any) -> bool:
    return isinstance(old, list) and isinstance(new, list) and len(old) == len(new)


def _update_list(array: Any, old: list[Any], new: list[Any]) -> None:
    for place, (before, after) in enumerate(zip(old, new, strict=True)):
        if before == after:
            continue
        if _are_lists_of_one_length(before, after):
            _update_list(array[place], before, after)
        else:
            array[place] = after


def _new_item(key: str, value: Any, depth: int) -> Any:
    """A value laid out as a person would write it."""
    if isinstance(value, Mapping):
        is_inline = depth > _DEEPEST_HEADING or key == "slip"
        table = tomlkit.inline_table() if is_inline else tomlkit.table()
        _update_table(table, {}, value, depth + 1)
        return table
    if key == "map" and "\n" in value:  # its first row goes on a line of its own
        quoted = tomlkit.string(value, multiline=True).as_string()
        return tomlkit.value(quoted.replace(_LONG_QUOTE, f"{_LONG_QUOTE}\n", 1))
    if key == "transitions":
        heading = _("state, action, next state, probability, reward")
        rows = "".join(f"  {tomlkit.item(row).as_string()},\n" for row in value)
        return tomlkit.array(f"[\n  # {heading}\n{rows}]")
    return value


def save(scenario: Scenario, path: Path, known: Origin | None = None) -> Origin:
    """Write the file. It may exist only if it is `known`, and unchanged since then."""
    path = as_path(path).absolute()
    with within(path):
        _check_destination(path)
        replaced = known if _is_file_of(known, path) else None
        try:
            text = to_toml(scenario, known.text if known else None)
        except LayoutError:
            if replaced:
                raise
            text = to_toml(scenario, "")  # the file that has the comments is left as it is
        origin = _new_origin(text, path, replaced, source=known or scenario.origin)
        if replaced is None or not path.exists():
            write_new(path, text, origin.encoding)
        elif read_file(path, replaced.encoding).text == replaced.text:
            write_text(path, text, origin.encoding)
        else:
            raise InputError(_("the file was changed elsewhere; save under another name"))
    return origin


def _check_destination(path: Path) -> None:
    if path.suffix.lower() != ".toml":
        raise InputError(_("a scenario file's name should end in .toml"))
    if path.resolve().parent == Path(str(files(BUNDLE))).resolve():
        raise InputError(_("this folder holds the bundled scenarios; save somewhere else"))


def _is_file_of(origin: Origin | None, path: Path) -> bool:
    if origin is None or origin.path is None:
        return False
    return origin.path.resolve() == path.resolve()


def _new_origin(text: str, path: Path, replaced: Origin | None, source: Origin | None) -> Origin:
    """The file as it will be. A file keeps its encoding, and a new one is UTF-8.

    But text from a guessed encoding goes back into the bytes that it came from. If the guess was
    wrong, the right encoding can then still read it.
    """
    if replaced:
        kept = replaced
    elif source and source.encoding_guessed:
        kept = source
    else:
        return Origin(text, path)
    if kept.text.isascii() and not kept.encoding.lower().startswith("utf"):
        return Origin(text, path)  # ASCII is UTF-8 already
    try:
        text.encode(kept.encoding)
    except UnicodeError:
        message = _(
            "some of this text cannot be written in the encoding {encoding}, so nothing "
            "was saved; open the file with its right --encoding, or save it in UTF-8 first"
        )
        raise InputError(message.format(encoding=kept.encoding)) from None
    return replace(kept, text=text, path=path)
