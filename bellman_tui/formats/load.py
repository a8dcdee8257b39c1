"""Finding a scenario by name or path, and reading it in its format."""

import importlib
import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from bellman_tui.formats.document import from_document
from bellman_tui.formats.edits import GRID_RULES, is_map, override_rules
from bellman_tui.formats.files import as_path, reading
from bellman_tui.formats.schema import parse_toml
from bellman_tui.formats.sheet import has_header
from bellman_tui.formats.tables import read_model
from bellman_tui.model.errors import Faults, InputError, printable, unknown, within
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.scenario import Origin, Scenario

BUNDLE = "bellman_tui.scenarios"


def read_toml(text: str, title: str) -> Scenario:
    return from_document(parse_toml(text), title)


def read_map(text: str, title: str) -> Scenario:
    """A bare map in FrozenLake's letters. Moves do not slip."""
    cells = {"F": {}, "H": {"terminal": True}, "G": {"reward": 1, "terminal": True}}
    grid = {"map": re.sub(r"""[\[\]"',]""", "", text).upper(), "cells": cells}
    note = "Read as a map: entering G pays 1 and ends, H ends, and moves do not slip."
    return replace(from_document({"title": title, "grid": grid}), notes=(note,))


def read_unknown(text: str, title: str) -> Scenario:
    if has_header(text, ("state", "next_state")):
        return read_model(text, title)
    if re.search(r"^\s*\[(grid|graph)", text, re.MULTILINE):
        return read_toml(text, title)
    if re.fullmatch(r"""[SFHGsfhg.#\s\[\]"',]+""", text):
        return read_map(text, title)
    raise InputError("this is not a TOML scenario, a CSV with a header, or a map of S F H G . #")


READERS: dict[str, Callable[[str, str], Scenario]] = {
    ".toml": read_toml,
    ".csv": read_model,
    ".tsv": read_model,
}


class Entry(NamedTuple):
    name: str
    title: str
    description: str


def bundled_names() -> list[str]:
    stems = (entry.name.rpartition(".") for entry in files(BUNDLE).iterdir())
    kept = (stem for stem, _, suffix in stems if suffix in ("toml", "py") and stem[0] != "_")
    return sorted(stem.replace("_", "-") for stem in kept)


def bundled_text(name: str) -> str | None:
    """The scenario's file, or None if it is built by rules."""
    file = files(BUNDLE) / f"{name}.toml"
    return file.read_text("utf-8") if file.is_file() else None


def starter(kind: str) -> Scenario:
    """A commented "grid" or "graph" to start a file from."""
    text = bundled_text(f"_{kind}") or ""
    return replace(read_toml(text, kind), origin=Origin(text))


def _rules(name: str) -> Any:
    return importlib.import_module(f"{BUNDLE}.{name.replace('-', '_')}")


def catalog() -> list[Entry]:
    entries = []
    for name in bundled_names():
        text = bundled_text(name)
        about = _rules(name).ABOUT if text is None else parse_toml(text)
        entries.append(Entry(name, about["title"], " ".join(about["description"].split())))
    return entries


def load(source: str | Path, /, *, encoding: str | None = None, **parameters: object) -> Scenario:
    """Open a bundled name, a file, or `gym:ID`. Other keywords set the scenario's parameters."""
    name, names = str(source), bundled_names()
    with within(name):
        if isinstance(source, str) and name.startswith("gym:"):
            from bellman_tui.formats.gym import from_gymnasium

            return _with_parameters(from_gymnasium(name.removeprefix("gym:")), parameters)
        if isinstance(source, str) and name in names:
            if (text := bundled_text(name)) is None:
                return _build(_rules(name), parameters)
            scenario = replace(read_toml(text, name), origin=Origin(text))
            return _with_parameters(scenario, parameters)
        path = as_path(source)
        if not path.suffix and not path.exists():
            hint = "it is not a file either; `bellman-tui list` shows the bundled ones"
            raise InputError(f"{unknown('scenario', name, names)}; {hint}")
        with reading(path, encoding) as file:
            reader = READERS.get(path.suffix.lower(), read_unknown)
            scenario = reader(file.text, printable(path.stem))
        origin = Origin(file.text, path.absolute(), file.encoding, bool(encoding), file.guessed)
        changed = _with_parameters(replace(scenario, origin=origin), parameters)
        return replace(changed, notes=(*file.doubts, *scenario.notes))


def _check_parameters(given: Mapping[str, object], known: list[str]) -> None:
    for key in given.keys() - known:
        raise unknown("parameter", key, known) if known else InputError("it has no parameters")


def _with_parameters(scenario: Scenario, parameters: Mapping[str, object]) -> Scenario:
    _check_parameters(parameters, [*GRID_RULES] if is_map(scenario) else [])
    return override_rules(scenario, parameters) if parameters else scenario


def _build(module: Any, parameters: Mapping[str, object]) -> Scenario:
    """A parameter whose default is whole takes whole numbers; the rest take Fractions."""
    known, faults = inspect.signature(module.build).parameters, Faults()
    _check_parameters(parameters, list(known))
    parsed: dict[str, object] = {}
    for key, raw in parameters.items():
        with faults.at(key):
            number, whole = parse_number(raw), isinstance(known[key].default, int)
            if whole and number.denominator != 1:
                raise InputError(f"{raw} is not a whole number")
            parsed[key] = int(number) if whole else number
    faults.check()
    scenario: Scenario = module.build(**parsed)
    return replace(scenario, **module.ABOUT)
