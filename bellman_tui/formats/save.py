"""Writing scenario files, with the comments and layout of the file that was read."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import tomlkit
from tomlkit.exceptions import TOMLKitError

from bellman_tui.formats.document import from_document
from bellman_tui.formats.edits import completed, without_overrides
from bellman_tui.formats.files import as_path, read_file, write_new, write_text
from bellman_tui.formats.load import BUNDLE
from bellman_tui.formats.schema import parse_toml
from bellman_tui.model.errors import InputError, within
from bellman_tui.model.mdp import MDP
from bellman_tui.model.scenario import Origin, Scenario

_LINE_END = re.compile(r"\r\n?|\n")


class LayoutError(InputError):
    """The edited text would not read back as the edited scenario."""

    def __init__(self) -> None:
        super().__init__(
            "this change cannot be written into the file's own layout, so nothing was saved; "
            "save under another name"
        )


def to_toml(scenario: Scenario, base: str | None = None) -> str:
    """The scenario's file. `base` is the text to keep comments from: by default, its origin.

    What comes back has been read again, and gave this very scenario.
    """
    if base is None:
        base = scenario.origin.text if scenario.origin else ""
    [(line_end, _)] = Counter(_LINE_END.findall(base) or ["\n"]).most_common(1)
    data = completed(without_overrides(scenario))
    old: Mapping[str, Any] = {}
    with suppress(InputError):  # a CSV file or a bare map has nothing to keep
        old = parse_toml(base)
    if data.get("grid", {}).get("slip") == {} and "slip" not in old.get("grid", {}):
        del data["grid"]["slip"]  # it held only what was set for this run
    if old == data:
        return base
    try:
        # tomlkit would add a key straight after a last line that has no end.
        lines = _LINE_END.sub("\n", base).removesuffix("\n") + "\n" if old else ""
        document = tomlkit.parse(lines)
        _update(document, old, data, depth=0)
        text = document.as_string()
        sound = parse_toml(text) == data
    except (ValueError, TOMLKitError):
        sound = False
    if not sound:
        raise LayoutError
    again = from_document(data).mdp
    if not scenario.overridden and not _is_same(again, scenario.mdp):
        raise InputError("a scenario file cannot hold this model exactly, so nothing was saved")
    return text.replace("\n", line_end)


def _is_same(a: MDP, b: MDP) -> bool:
    shapes = "first_pair", "first_outcome", "next_state", "ends"
    return (
        list(a.states) == list(b.states)
        and all(np.array_equal(getattr(a, name), getattr(b, name)) for name in shapes)
        and np.array_equal(np.array(a.actions)[a.action], np.array(b.actions)[b.action])
        and np.allclose(a.probability, b.probability, rtol=1e-14, atol=0)
        and np.allclose(a.reward, b.reward, rtol=1e-14, atol=0)
    )


def _update(table: Any, old: Mapping[str, Any], new: Mapping[str, Any], depth: int) -> None:
    """Touch only what differs."""
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            _update(table[key], old[key], value, depth + 1)
        elif _are_alike(old.get(key), value):
            _update_items(table[key], old[key], value)
        elif key not in old or old[key] != value:
            table[key] = _item(key, value, depth)


def _are_alike(old: Any, new: Any) -> bool:
    return isinstance(old, list) and isinstance(new, list) and len(old) == len(new)


def _update_items(array: Any, old: list[Any], new: list[Any]) -> None:
    for place, (before, after) in enumerate(zip(old, new, strict=True)):
        if before != after and _are_alike(before, after):
            _update_items(array[place], before, after)
        elif before != after:
            array[place] = after


def _item(key: str, value: Any, depth: int) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table() if depth > 1 or key == "slip" else tomlkit.table()
        _update(table, {}, value, depth + 1)
        return table
    if key == "map" and "\n" in value:
        return tomlkit.value(f'"""\n{tomlkit.string(value, multiline=True).as_string()[3:]}')
    if key == "transitions":
        rows = "".join(f"  {tomlkit.item(row).as_string()},\n" for row in value)
        return tomlkit.array(f"[\n  # state, action, next state, probability, reward\n{rows}]")
    return value


def save(scenario: Scenario, path: Path, known: Origin | None = None) -> Origin:
    """Write the file. It may exist only if it is `known`, and unchanged since then."""
    path = as_path(path).absolute()
    with within(path):
        if path.suffix.lower() != ".toml":
            raise InputError("a scenario file's name should end in .toml")
        if path.resolve().parent == Path(str(files(BUNDLE))).resolve():
            raise InputError("this folder holds the bundled scenarios; save somewhere else")
        own = known if known and known.path and known.path.resolve() == path.resolve() else None
        try:
            text = to_toml(scenario, known.text if known else None)
        except LayoutError:
            if own:
                raise
            text = to_toml(scenario, "")  # the file that has the comments is left as it is
        origin = _with_encoding(own, known or scenario.origin, text, path)
        if not (own and path.exists()):
            write_new(path, text, origin.encoding)
        elif read_file(path, own.encoding).text == own.text:
            write_text(path, text, origin.encoding)
        else:
            raise InputError("the file was changed elsewhere; save under another name")
    return origin


def _with_encoding(own: Origin | None, source: Origin | None, text: str, path: Path) -> Origin:
    """A file keeps its encoding, and a new one is UTF-8.

    But text from a guessed encoding goes back into the bytes that it came from. If the guess was
    wrong, the right encoding can then still read it.
    """
    kept = own or (source if source and source.encoding_guessed else None)
    if not kept or (kept.text.isascii() and not kept.encoding.lower().startswith("utf")):
        return Origin(text, path)
    try:
        text.encode(kept.encoding)
    except UnicodeError:
        raise InputError(
            f"some of this text cannot be written in the encoding {kept.encoding}, so nothing "
            "was saved; open the file with its right --encoding, or save it in UTF-8 first"
        ) from None
    return replace(kept, text=text, path=path)
