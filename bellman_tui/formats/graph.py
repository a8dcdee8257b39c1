"""Transitions between named states, turned into an MDP."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.schema import GraphSpec, Transition, convert, read
from bellman_tui.model.build import Place, Rows, build, check_size
from bellman_tui.model.errors import MOST_FAULTS, Faults, InputError, unknown
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.names import Cells, Names, in_usual_order, parse_cell
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid, Scenario

ONLY_ACTION = "step"  # of a Markov reward process


def numbers(column: Sequence[Any]) -> Array:
    """Small models keep their Fractions."""
    return np.array(column, object if len(column) <= EXACT_OUTCOMES else float)


def _loosely(name: str) -> str:
    return " ".join(name.casefold().split()).removesuffix(".0")


def _split_states(state: Column, next_state: Column, place: Place | None) -> list[str]:
    """Rows under two spellings of a word, of which nothing leads to one, are meant as one state."""
    entered = set(next_state.distinct)
    orphans = [name for name in state.distinct if name not in entered and len(name) > 1]
    spellings = defaultdict(list)
    for name in state.distinct if orphans else ():
        spellings[_loosely(name)].append(name)
    return [
        (f"{place(state.first_row(name))}: " if place else "")
        + f"nothing leads to the state '{name}', which is nearly '{twin}'; spell them alike, or "
        "rename one if they differ"
        for name in [name for name in orphans if len(spellings[_loosely(name)]) > 1][:MOST_FAULTS]
        for twin in [other for other in spellings[_loosely(name)] if other != name][:1]
    ]


def from_columns(
    state: Column,
    action: Column,
    next_state: Column,
    probability: Array,
    reward: Array,
    ends: Array | Sequence[bool] | None = None,
    *,
    states: Sequence[str] | None = None,
    place: Place | None = None,
) -> Scenario:
    """Without `states`, they go by their numbers, or else as they first appear, terminals last."""
    faults = Faults()
    check_size(len(states or ()), len(state))
    known = dict.fromkeys(state.distinct if states is None else states)
    named = dict.fromkeys([*state.distinct, *next_state.distinct])
    strangers = [name for name in named if name not in known]
    if states is None:  # they are terminal, but a slip of the shift key must not pass for one
        alike = {_loosely(name): name for name in known} if strangers else {}
        wrong = [name for name in strangers if _loosely(name) in alike]
    else:
        wrong = strangers
    for name in wrong[: MOST_FAULTS + 1]:
        row = (next_state if name in next_state.distinct else state).first_row(name)
        with faults.at(place(row) if place else ""):
            if states is not None:
                raise InputError(
                    f"{unknown('state', name, known)}; a terminal state must be listed too"
                )
            raise InputError(
                f"the next state '{name}' has no rows, and is nearly '{alike[_loosely(name)]}'; "
                "spell them alike, or rename it if it is a terminal state"
            )
    if states is None:
        faults += _split_states(state, next_state, place)
    with faults.at():  # go on despite unknown states, so that faulty sums are reported too
        names = Names(
            in_usual_order([*known, *strangers]) if states is None else [*states, *strangers]
        )
        here, there = (
            column.spread([names.codes[name] for name in column.distinct], np.int32)
            for column in (state, next_state)
        )
        ending = np.zeros(len(state), bool) if ends is None else np.array(ends, bool)
        rows = Rows(here, action.codes, there, probability, reward, ending)
        mdp, notes = build(names, action.distinct, rows, place)
    faults.check()
    return Scenario(mdp, notes=notes, grid=grid_of(names))


def grid_of(names: Names) -> Grid | None:
    """States that are all named like r0c0 are drawn as the grid that they spell."""
    cells = []
    for name in names:
        if not (cell := parse_cell(name)):
            return None
        cells.append(cell)
    rows, columns = np.array(cells).T
    shape = int(rows.max()) + 1, int(columns.max()) + 1
    if shape[0] * shape[1] > 10 * len(cells) or len(set(cells)) < len(cells):
        return None
    return Grid(Cells(shape, rows, columns))


def from_graph(raw: Mapping[str, Any], faults: Faults) -> Scenario:
    spec = read(raw, GraphSpec, "graph", faults)
    rows: dict[int, Transition] = {}
    spoilt = {}  # actions with a faulty row are left out, so that the others can still be checked
    for number, row in enumerate(spec.transitions, 1):
        with faults.at(f"graph.transitions row {number}"):
            if not isinstance(row, list) or len(row) not in (5, 6):
                raise InputError("expected [state, action, next state, probability, reward]")
            rows[number] = convert(row, Transition)
        if number not in rows and isinstance(row, list) and row:
            spoilt[tuple(map(str, row[:2]))] = str(row[0])
    rows = {n: row for n, row in rows.items() if (str(row.state), str(row.action)) not in spoilt}
    if not rows:
        faults.check()
    state, numbered = [str(row.state) for row in rows.values()], list(rows)
    terminal = [str(name) for name in spec.terminal]
    sources = dict.fromkeys([*state, *spoilt.values()])
    faults += [
        f"graph.terminal: '{s}' has transitions of its own" for s in terminal if s in sources
    ]
    if spec.states is None:
        order = in_usual_order(sources | dict.fromkeys(terminal))
    else:
        order = [str(name) for name in spec.states]
        listed, declared = set(order), {*sources, *terminal}
        faults += [
            f"graph.states: '{name}' has no transitions; list it under terminal if it ends episodes"
            for name in order
            if name not in declared
        ]
        order += [name for name in terminal if name not in listed]
    try:
        scenario = from_columns(
            Column.of(state),
            Column.of(str(row.action) for row in rows.values()),
            Column.of(str(row.next_state) for row in rows.values()),
            numbers([row.probability for row in rows.values()]),
            numbers([row.reward for row in rows.values()]),
            [bool(row.ends) for row in rows.values()],
            states=order,
            place=lambda row: f"graph.transitions row {numbered[row]}",
        )
    except InputError as error:
        raise InputError(*faults, *error.faults) from None
    if len(rows) < len(spec.transitions):
        faults.check()
    names = scenario.mdp.states
    with faults.at("graph.start"):
        if isinstance(spec.start, dict):
            chances = {names.index(name): float(p) for name, p in spec.start.items()}
            if abs(sum(chances.values()) - 1) > 1e-6:
                raise InputError(f"the probabilities sum to {sum(chances.values()):.9g}, not 1")
            scenario = scenario.starting_at(chances)
        else:
            starts = spec.start if isinstance(spec.start, list) else [spec.start]
            scenario = replace(scenario, starts=tuple(names.index(str(name)) for name in starts))
    if spec.positions:
        with faults.at("graph.positions"):
            at = {names.index(name): xy for name, xy in spec.positions.items()}
            if missing := [name for i, name in enumerate(names) if i not in at]:
                raise InputError(f"'{missing[0]}' has no position; give one to every state or none")
            positions = np.array([at[i] for i in range(len(names))], float)
            scenario = replace(scenario, positions=positions, grid=None)
    return scenario
