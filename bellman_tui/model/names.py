"""The names of states and actions: checking them, ordering them and looking them up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, unknown
from bellman_tui.model.numbers import Array

# Controls, line separators, direction overrides and lone surrogates.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,200}(\.0+)?")  # spreadsheets can write 3 as 3.0
_CELL = re.compile(r"r([0-9]{1,7})c([0-9]{1,7})")
LONGEST_NAME = 200
T = TypeVar("T")


class NameMessages(NamedTuple):
    """What to say of each way in which a list of names can be wrong."""

    empty: str
    too_long: str
    repeated: str


STATES = NameMessages(
    N_("one state has an empty name"),
    N_("the state '{name}…' is longer than {limit} characters"),
    N_("two states are named '{name}'"),
)
ACTIONS = NameMessages(
    N_("one action has an empty name"),
    N_("the action '{name}…' is longer than {limit} characters"),
    N_("two actions are named '{name}'"),
)
SYMBOLS = NameMessages(
    N_("one symbol has an empty name"),
    N_("the symbol '{name}…' is longer than {limit} characters"),
    N_("two symbols are named '{name}'"),
)


def has_controls(text: str) -> bool:
    return bool(_CONTROL.search(text))


def without_controls(text: str) -> str:
    return _CONTROL.sub("", text)


def check_text(*texts: str) -> None:
    """Refuse control characters, which a terminal would obey."""
    if has_controls("".join(texts)):
        text = next(filter(has_controls, texts))
        raise InputError(_("'{text}' holds a control character").format(text=text[:80]))


def check_names(names: Sequence[str], messages: NameMessages) -> None:
    """Refuse a name that is empty, too long or used twice."""
    check_text(*names)
    if not all(names):
        raise InputError(_(messages.empty))
    longest = max(names, key=len, default="")
    if len(longest) > LONGEST_NAME:
        raise InputError(_(messages.too_long).format(name=longest[:30], limit=LONGEST_NAME))
    if len(set(names)) < len(names):
        last_place = {name: place for place, name in enumerate(names)}
        repeated = next(name for place, name in enumerate(names) if last_place[name] != place)
        raise InputError(_(messages.repeated).format(name=repeated))


def state_place(state: object) -> str:
    """A state, as the place of a fault."""
    return _("state '{state}'").format(state=state)


def pair_place(state: object, action: object) -> str:
    """A state and one of its actions, as the place of a fault."""
    return _("state '{state}', action '{action}'").format(state=state, action=action)


def in_usual_order(states: Iterable[T]) -> list[T]:
    """By their numbers if all are named by whole numbers; otherwise as they came."""
    listed = list(states)
    if all(_WHOLE_NUMBER.fullmatch(str(state)) for state in listed):
        listed.sort(key=_whole_part)
    return listed


def _whole_part(state: object) -> int:
    whole, _point, _zeros = str(state).partition(".")
    return int(whole)


def parse_cell(name: str) -> tuple[int, int] | None:
    """The row and column in a name such as r0c2."""
    match = _CELL.fullmatch(name)
    if not match:
        return None
    row, column = match.groups()
    return int(row), int(column)


class Names:
    """State names in order, with look-up by name."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = tuple(names)
        check_names(self._names, STATES)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, state: int) -> str:
        return self._names[state]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    @cached_property
    def codes(self) -> dict[str, int]:
        """The number of each state, by its name."""
        return {name: state for state, name in enumerate(self)}

    def find(self, name: str) -> int | None:
        return self.codes.get(name)

    def index(self, name: str) -> int:
        """The same as `find`, but an unknown name is the user's fault."""
        state = self.find(name)
        if state is None:
            raise unknown("state", name, self)
        return state

    def positions_in(self, other: "Names") -> Array:
        """For each of these states, the state of the same name in `other`, or -1."""
        matches = (other.find(name) for name in self)
        return np.fromiter((-1 if state is None else state for state in matches), int, len(self))


class Cells(Names):
    """States that sit on a grid, named r0c0 and so on without storing a million strings."""

    def __init__(self, shape: tuple[int, ...], row: Array, column: Array) -> None:
        self.row = row.astype(np.int32)
        self.column = column.astype(np.int32)
        self.state_at = np.full(shape, -1, np.int32)  # -1 where a cell is not a state
        self.state_at[row, column] = np.arange(len(row))

    @staticmethod
    def filling(shape: tuple[int, ...]) -> "Cells":
        """A state in every cell, row by row."""
        row, column = np.indices(shape).reshape(2, -1)
        return Cells(shape, row, column)

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, state: int) -> str:
        return f"r{self.row[state]}c{self.column[state]}"

    def __iter__(self) -> Iterator[str]:
        return map("r{}c{}".format, self.row.tolist(), self.column.tolist())

    def cell_named(self, name: str) -> tuple[int, int] | None:
        """The row and column that the name spells, if they are on the grid."""
        cell = parse_cell(name)
        if cell is None:
            return None
        row, column = cell
        height, width = self.state_at.shape
        return cell if row < height and column < width else None

    def find(self, name: str) -> int | None:
        cell = self.cell_named(name)
        if cell is None or self.state_at[cell] < 0:
            return None
        return int(self.state_at[cell])

    def index(self, name: str) -> int:
        if parse_cell(name) and self.find(name) is None:
            message = _("unknown state '{name}': it is a wall, or off the grid")
            raise InputError(message.format(name=name))
        return super().index(name)

    def positions_in(self, other: Names) -> Array:
        if isinstance(other, Cells) and other.state_at.shape == self.state_at.shape:
            return np.asarray(other.state_at[self.row, self.column])
        return super().positions_in(other)
