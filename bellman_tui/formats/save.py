"""Writing scenario files, with the comments and layout of the file that was read."""

import tomllib
from collections.abc import Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit

from bellman_tui.formats.document import to_document
from bellman_tui.formats.files import as_path, read_text, write_new, write_text
from bellman_tui.formats.load import BUNDLE
from bellman_tui.model.errors import InputError, within
from bellman_tui.model.scenario import Origin, Scenario


def to_toml(scenario: Scenario, base: str | None = None) -> str:
    """The scenario's file. `base` is the text to keep comments from: by default, its origin."""
    base = scenario.origin.text if base is None and scenario.origin else base or ""
    crlf, old, document = "\r\n" in base, {}, tomlkit.document()
    base = "\n".join(base.replace("\r\n", "\n").split("\r"))
    with suppress(ValueError):  # a CSV file or a bare map has nothing to keep
        old, document = tomllib.loads(base), tomlkit.parse(base)
    _update(document, old, to_document(scenario), depth=0)
    return document.as_string().replace("\n", "\r\n" if crlf else "\n")


def _update(table: Any, old: Mapping[str, Any], new: Mapping[str, Any], depth: int) -> None:
    """Touch only what differs."""
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        if isinstance(value, Mapping) and isinstance(old.get(key), Mapping):
            _update(table[key], old[key], value, depth + 1)
        elif key == "transitions" and key in old:
            _update_rows(table[key], old[key], value)
        elif key not in old or old[key] != value:
            table[key] = _item(key, value, depth)


def _update_rows(array: Any, old: list[Any], new: list[Any]) -> None:
    matcher = SequenceMatcher(None, [repr(row) for row in old], [repr(row) for row in new], False)
    for kind, i0, i1, j0, j1 in reversed(matcher.get_opcodes()):
        if kind == "equal":
            continue
        shared = min(i1 - i0, j1 - j0)
        for step in range(shared):
            array[i0 + step] = new[j0 + step]
        for i in reversed(range(i0 + shared, i1)):
            del array[i]
        for step in range(shared, j1 - j0):
            array.insert(i0 + step, new[j0 + step])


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
        text = to_toml(scenario, known.text if known else None)
        if not (known and known.path and known.path.resolve() == path.resolve() and path.exists()):
            write_new(path, text)
        elif read_text(path) == known.text:
            write_text(path, text)
        else:
            raise InputError("the file was changed elsewhere; save under another name")
    return Origin(text, path)
