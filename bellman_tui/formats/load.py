"""Finding a scenario by name or path, and reading it in its format."""

import importlib
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from bellman_tui.formats.document import DocumentRecipe, from_document
from bellman_tui.formats.files import as_path, reading
from bellman_tui.formats.schema import parse_toml
from bellman_tui.formats.sheet import has_header
from bellman_tui.formats.tables import read_model
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, printable, unknown, within
from bellman_tui.model.parameters import Parameter, Recipe
from bellman_tui.model.scenario import Origin, Scenario

BUNDLE = "bellman_tui.scenarios"
_GYM_PREFIX = "gym:"
_MODEL_SECTION = re.compile(r"^\s*\[(grid|graph)", re.MULTILINE)
_BARE_MAP = re.compile(r"""[SFHGsfhg.#\s\[\]"',]+""")
_LIST_PUNCTUATION = re.compile(r"""[\[\]"',]""")  # a map may be pasted as a Python list

Reader = Callable[[str, str], Scenario]  # from a file's text and a title


def read_toml(text: str, title: str) -> Scenario:
    return from_document(parse_toml(text), title)


def read_map(text: str, title: str) -> Scenario:
    """A bare map in FrozenLake's letters. Moves do not slip."""
    cells = {"F": {}, "H": {"terminal": True}, "G": {"reward": 1, "terminal": True}}
    grid = {"map": _LIST_PUNCTUATION.sub("", text).upper(), "cells": cells}
    note = _("Read as a map: entering G pays 1 and ends, H ends, and moves do not slip.")
    return replace(from_document({"title": title, "grid": grid}), notes=(note,))


def read_unknown(text: str, title: str) -> Scenario:
    """Tell the format from the text, where the file's name does not."""
    if has_header(text, ("state", "next_state")):
        return read_model(text, title)
    if _MODEL_SECTION.search(text):
        return read_toml(text, title)
    if _BARE_MAP.fullmatch(text):
        return read_map(text, title)
    raise InputError(_("this is not a TOML scenario, a CSV with a header, or a map of S F H G . #"))


READERS: dict[str, Reader] = {
    ".toml": read_toml,
    ".csv": read_model,
    ".tsv": read_model,
}


@dataclass(frozen=True)
class ModuleRecipe(Recipe):
    """Makes a bundled scenario from its module, which has `ABOUT`, `PARAMETERS` and `build`."""

    name: str
    changed: Mapping[str, object] = field(default_factory=dict)  # the rest keep their defaults

    @property
    def _module(self) -> ModuleType:
        return importlib.import_module(f"{BUNDLE}.{self.name.replace('-', '_')}")

    @property
    def about(self) -> dict[str, Any]:
        """The title, description and source."""
        return {key: _(text) for key, text in self._module.ABOUT.items()}

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        parameters = {parameter.name: parameter for parameter in self._module.PARAMETERS}
        for name, value in self.changed.items():
            parameters[name] = replace(parameters[name], value=value)
        return parameters

    def build(self, values: Mapping[str, object]) -> Scenario:
        recipe = replace(self, changed={**self.changed, **values})
        arguments = {name: parameter.value for name, parameter in recipe.parameters.items()}
        scenario: Scenario = self._module.build(**arguments)
        return replace(scenario, recipe=recipe, **self.about)


class Entry(NamedTuple):
    """A bundled scenario, as the list of them shows it."""

    name: str
    title: str
    description: str


def bundled_names() -> list[str]:
    names = []
    for file in files(BUNDLE).iterdir():
        path = Path(file.name)
        if path.suffix in (".toml", ".py") and not path.stem.startswith("_"):
            names.append(path.stem.replace("_", "-"))
    return sorted(names)


def bundled_text(name: str) -> str | None:
    """The scenario's file, or None if it is built by rules."""
    file = files(BUNDLE) / f"{name}.toml"
    return file.read_text("utf-8") if file.is_file() else None


def starter(kind: str) -> Scenario:
    """A commented "grid" or "graph" to start a file from."""
    text = bundled_text(f"_{kind}") or ""
    return replace(read_toml(text, kind), origin=Origin(text))


def catalog() -> list[Entry]:
    entries = []
    for name in bundled_names():
        text = bundled_text(name)
        about = ModuleRecipe(name).about if text is None else parse_toml(text)
        description = " ".join(about["description"].split())
        entries.append(Entry(name, about["title"], description))
    return entries


def load(source: str | Path, /, *, encoding: str | None = None, **parameters: object) -> Scenario:
    """Open a bundled name, a file, or `gym:ID`. Other keywords set the scenario's parameters."""
    with within(source):
        if isinstance(source, str) and source.startswith(_GYM_PREFIX):
            from bellman_tui.formats.gym import from_gymnasium

            return from_gymnasium(source.removeprefix(_GYM_PREFIX)).with_parameters(**parameters)
        if isinstance(source, str) and source in bundled_names():
            return _load_bundled(source, parameters)
        path = as_path(source)
        if not path.suffix and not path.exists():
            advice = _("it is not a file either; `bellman-tui list` shows the bundled ones")
            raise unknown("scenario", str(source), bundled_names(), advice)
        return _load_file(path, encoding, parameters)


def _load_bundled(name: str, parameters: Mapping[str, object]) -> Scenario:
    text = bundled_text(name)
    if text is None:
        return ModuleRecipe(name).make(parameters)
    scenario, still_to_set = _read(read_toml, text, name, parameters)
    return replace(scenario, origin=Origin(text)).with_parameters(**still_to_set)


def _load_file(path: Path, encoding: str | None, parameters: Mapping[str, object]) -> Scenario:
    reader = READERS.get(path.suffix.lower(), read_unknown)
    with reading(path, encoding) as file:
        scenario, still_to_set = _read(reader, file.text, printable(path.stem), parameters)
    origin = Origin(
        file.text,
        path.absolute(),
        file.encoding,
        encoding_given=bool(encoding),
        encoding_guessed=file.guessed,
    )
    scenario = replace(scenario, origin=origin, notes=(*file.doubts, *scenario.notes))
    return scenario.with_parameters(**still_to_set)


def _read(
    reader: Reader, text: str, title: str, parameters: Mapping[str, object]
) -> tuple[Scenario, Mapping[str, object]]:
    """The scenario in a text, and the parameters that are still to be set.

    A TOML file takes them before its model is built, so that it is built once. If that fails, it
    is read as it stands, so that its own faults are told apart from those of the parameters.
    """
    if parameters and reader is read_toml:
        with suppress(InputError):
            return DocumentRecipe(parse_toml(text), title).make(parameters), {}
    return reader(text, title), parameters
