"""The names of states."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from bellman_tui.model.errors import InputError, unknown
from bellman_tui.model.numbers import Array

# Controls, line separators, direction overrides and lone surrogates.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,200}(\.0+)?")  # spreadsheets can write 3 as 3.0
LONGEST_NAME = 200
T = TypeVar("T")


def has_controls(text: str) -> bool:
    return bool(_CONTROL.search(text))


def check_text(*texts: str) -> None:
    if has_controls("".join(texts)):
        raise InputError(f"'{next(filter(has_controls, texts))[:80]}' holds a control character")


def check_names(kind: str, names: Sequence[str]) -> None:
    check_text(*names)
    if not all(names):
        raise InputError(f"one {kind} has an empty name")
    if len(longest := max(names, key=len, default="")) > LONGEST_NAME:
        raise InputError(f"the {kind} '{longest[:30]}…' is longer than {LONGEST_NAME} characters")
    if len(set(names)) < len(names):
        last = {name: i for i, name in enumerate(names)}
        twice = next(name for i, name in enumerate(names) if last[name] != i)
        raise InputError(f"two {kind}s are named '{twice}'")


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


def in_usual_order(states: Iterable[T]) -> list[T]:
    """By their numbers if all are named by whole numbers; otherwise as they came."""
    listed = list(states)
    if all(_WHOLE_NUMBER.fullmatch(str(state)) for state in listed):
        listed.sort(key=lambda state: int(str(state).partition(".")[0]))
    return listed


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def parse_cell(name: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"r([0-9]{1,7})c([0-9]{1,7})", name)
    return (int(match[1]), int(match[2])) if match else None


class Names:
    """State names in order, with look-up by name."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = tuple(names)
        check_names("state", self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, state: int) -> str:
        return self._names[state]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    @cached_property
    def codes(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self)}

    def find(self, name: str) -> int | None:
        return self.codes.get(name)

    def index(self, name: str) -> int:
        if (state := self.find(name)) is None:
            raise unknown("state", name, self)
        return state

    def positions_in(self, other: "Names") -> Array:
        """For each of these states, the state of the same name in `other`, or -1."""
        found = (other.find(name) for name in self)
        return np.fromiter((-1 if state is None else state for state in found), int, len(self))


class Cells(Names):
    """States that sit on a grid, named r0c0 and so on without storing a million strings."""

    def __init__(self, shape: tuple[int, ...], row: Array, column: Array) -> None:
        self.row, self.column = row.astype(np.int32), column.astype(np.int32)
        self.state_at = np.full(shape, -1, np.int32)
        self.state_at[row, column] = np.arange(len(row))

    @staticmethod
    def filling(shape: tuple[int, ...]) -> "Cells":
        return Cells(shape, *np.indices(shape).reshape(2, -1))

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, state: int) -> str:
        return f"r{self.row[state]}c{self.column[state]}"

    def __iter__(self) -> Iterator[str]:
        return map("r{}c{}".format, self.row.tolist(), self.column.tolist())

    def find(self, name: str) -> int | None:
        rows, columns = self.state_at.shape
        cell = parse_cell(name)
        if cell and cell[0] < rows and cell[1] < columns and self.state_at[cell] >= 0:
            return int(self.state_at[cell])
        return None

    def index(self, name: str) -> int:
        if parse_cell(name) and self.find(name) is None:
            raise InputError(f"unknown state '{name}': it is a wall, or off the grid")
        return super().index(name)

    def positions_in(self, other: Names) -> Array:
        if isinstance(other, Cells) and other.state_at.shape == self.state_at.shape:
            return np.asarray(other.state_at[self.row, self.column])
        return super().positions_in(other)
