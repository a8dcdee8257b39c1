"""Columns of transitions between named states, turned into a scenario."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.locale import _
from bellman_tui.model.build import RowPlace, Rows, build, check_size
from bellman_tui.model.errors import MOST_FAULTS, Faults, unknown
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.names import Cells, Names, in_usual_order, parse_cell
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid, Scenario

ONLY_ACTION = "step"  # of a Markov reward process
_MOST_CELLS_PER_STATE = 10  # a sparser grid is better drawn as a graph


@dataclass(frozen=True)
class Transitions:
    """A table with one transition a row, whose states and actions still go by name."""

    state: Column
    action: Column
    next_state: Column
    probability: Array
    reward: Array
    ends: Array | Sequence[bool] | None = None
    place: RowPlace | None = None

    def first_place(self, column: Column, name: str) -> str:
        """Where a name first stands in the file, if there is a file."""
        return self.place(column.first_row(name)) if self.place else ""

    def states_besides(self, states: Sequence[str]) -> list[str]:
        """The states that the rows name, other than these."""
        listed = set(states)
        named = dict.fromkeys([*self.state.distinct, *self.next_state.distinct])
        return [name for name in named if name not in listed]

    def numbered(self, states: Names) -> Rows:
        """The same rows, with each state's and action's number in place of its name."""

        def numbers_of(column: Column) -> Array:
            return column.spread([states.codes[name] for name in column.distinct], np.int32)

        ends = np.zeros(len(self.state), bool) if self.ends is None else np.array(self.ends, bool)
        return Rows(
            numbers_of(self.state),
            self.action.codes,
            numbers_of(self.next_state),
            self.probability,
            self.reward,
            ends,
        )


def number_array(numbers: Sequence[Any]) -> Array:
    """Small models keep their Fractions."""
    return np.array(numbers, object if len(numbers) <= EXACT_OUTCOMES else float)


def from_transitions(table: Transitions, states: Sequence[str] | None = None) -> Scenario:
    """Without `states`, they go by their numbers, or else as they first appear, terminals last."""
    check_size(len(states or ()), len(table.state))
    faults = Faults()
    if states is None:
        terminals = table.states_besides(table.state.distinct)
        _check_terminals(table, terminals, faults)
        _check_unreached(table, faults)
        order = in_usual_order([*table.state.distinct, *terminals])
    else:
        unlisted = table.states_besides(states)
        _refuse_unlisted(table, unlisted, states, faults)
        order = [*states, *unlisted]
    with faults.at():  # go on despite unknown states, so that faulty sums are reported too
        names = Names(order)
        mdp, notes = build(names, table.action.distinct, table.numbered(names), table.place)
    faults.check()
    return Scenario(mdp, notes=notes, grid=grid_of(names))


def _refuse_unlisted(
    table: Transitions, unlisted: list[str], states: Sequence[str], faults: Faults
) -> None:
    advice = _("a terminal state must be listed too")
    for name in unlisted[: MOST_FAULTS + 1]:
        column = table.next_state if name in table.next_state.distinct else table.state
        with faults.at(table.first_place(column, name)):
            raise unknown("state", name, dict.fromkeys(states), advice)


def _loosely(name: str) -> str:
    """The name without what a slip of the hand, or a spreadsheet, would change."""
    return " ".join(name.casefold().split()).removesuffix(".0")


def _check_terminals(table: Transitions, terminals: list[str], faults: Faults) -> None:
    """A state with no rows is terminal, but a slip of the shift key must not pass for one."""
    if not terminals:
        return
    by_loose_name = {_loosely(name): name for name in table.state.distinct}
    misspelt = [name for name in terminals if _loosely(name) in by_loose_name]
    for name in misspelt[: MOST_FAULTS + 1]:
        message = _(
            "the next state '{name}' has no rows, and is nearly '{other}'; "
            "spell them alike, or rename it if it is a terminal state"
        ).format(name=name, other=by_loose_name[_loosely(name)])
        faults.add(message, table.first_place(table.next_state, name))


def _check_unreached(table: Transitions, faults: Faults) -> None:
    """Rows under two spellings of a word, of which nothing leads to one, are meant as one state."""
    reached = set(table.next_state.distinct)
    unreached = [name for name in table.state.distinct if name not in reached and len(name) > 1]
    if not unreached:
        return
    spellings = defaultdict(list)
    for name in table.state.distinct:
        spellings[_loosely(name)].append(name)
    misspelt = [name for name in unreached if len(spellings[_loosely(name)]) > 1]
    for name in misspelt[:MOST_FAULTS]:
        other = next(other for other in spellings[_loosely(name)] if other != name)
        message = _(
            "nothing leads to the state '{name}', which is nearly '{other}'; "
            "spell them alike, or rename one if they differ"
        ).format(name=name, other=other)
        faults.add(message, table.first_place(table.state, name))


def grid_of(names: Names) -> Grid | None:
    """States that are all named like r0c0 are drawn as the grid that they spell."""
    cells = []
    for name in names:
        cell = parse_cell(name)
        if cell is None:
            return None
        cells.append(cell)
    rows, columns = np.array(cells).T
    height = int(rows.max()) + 1
    width = int(columns.max()) + 1
    too_sparse = height * width > _MOST_CELLS_PER_STATE * len(cells)
    overlapping = len(set(cells)) < len(cells)  # as r1c1 and r01c1 do
    if too_sparse or overlapping:
        return None
    return Grid(Cells((height, width), rows, columns))
