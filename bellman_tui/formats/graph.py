"""The [graph] section of a scenario file: its transitions, starts and positions."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.schema import GraphSpec, Transition, convert, read
from bellman_tui.formats.transitions import Transitions, from_transitions, number_array
from bellman_tui.locale import _
from bellman_tui.model.build import SUM_TOLERANCE, wrong_sum
from bellman_tui.model.errors import Faults, FileRow, InputError
from bellman_tui.model.names import in_usual_order
from bellman_tui.model.scenario import Scenario

_ROW_LENGTHS = (5, 6)  # without and with "end"


def from_graph(section: Mapping[str, Any], faults: Faults) -> Scenario:
    """Read the section. Faults are added to `faults`, and raised if they leave no model."""
    spec = read(section, GraphSpec, "graph", faults)
    rows, states_with_rows = _read_rows(spec.transitions, faults)
    if not rows:
        faults.check()
    states = _state_order(spec, states_with_rows, faults)
    try:
        scenario = from_transitions(_as_columns(rows), states)
    except InputError as error:
        raise InputError(*faults, *error.faults) from None
    if len(rows) < len(spec.transitions):
        faults.check()
    with faults.at("graph.start"):
        scenario = _with_starts(scenario, spec)
    if spec.positions:
        with faults.at("graph.positions"):
            scenario = _with_positions(scenario, spec)
    return scenario


def _row_place(number: int) -> FileRow:
    return FileRow(_("graph.transitions row {number}").format(number=number))


def _read_rows(raw_rows: list[Any], faults: Faults) -> tuple[dict[int, Transition], list[str]]:
    """The usable rows by their numbers, and every state that has a row.

    An action with a faulty row is left out, so that the others can still be checked.
    """
    rows: dict[int, Transition] = {}
    faulty_pairs: dict[tuple[str, ...], str] = {}  # each with its state
    for number, raw in enumerate(raw_rows, 1):
        try:
            rows[number] = _read_row(raw)
        except InputError as error:
            faults.extend(fault.at(_row_place(number)) for fault in error.faults)
            if isinstance(raw, list) and raw:
                pair = tuple(map(str, raw[:2]))
                faulty_pairs[pair] = pair[0]
    usable = {
        number: row
        for number, row in rows.items()
        if (str(row.state), str(row.action)) not in faulty_pairs
    }
    states = [str(row.state) for row in usable.values()]
    return usable, list(dict.fromkeys([*states, *faulty_pairs.values()]))


def _read_row(raw: object) -> Transition:
    if not isinstance(raw, list) or len(raw) not in _ROW_LENGTHS:
        raise InputError(_("expected [state, action, next state, probability, reward]"))
    row: Transition = convert(raw, Transition)
    return row


def _state_order(spec: GraphSpec, states_with_rows: list[str], faults: Faults) -> list[str]:
    """Every state, in the order that the file gives or else in the usual one."""
    terminals = [str(name) for name in spec.terminal]
    has_rows = set(states_with_rows)
    for name in terminals:
        if name in has_rows:
            faults.add(_("'{name}' has transitions of its own").format(name=name), "graph.terminal")
    declared = dict.fromkeys([*states_with_rows, *terminals])
    if spec.states is None:
        return in_usual_order(declared)

    states = [str(name) for name in spec.states]
    for name in states:
        if name not in declared:
            message = _("'{name}' has no transitions; list it under terminal if it ends episodes")
            faults.add(message.format(name=name), "graph.states")
    listed = set(states)
    return states + [name for name in terminals if name not in listed]


def _as_columns(rows: Mapping[int, Transition]) -> Transitions:
    row_numbers = list(rows)
    return Transitions(
        state=Column.of(str(row.state) for row in rows.values()),
        action=Column.of(str(row.action) for row in rows.values()),
        next_state=Column.of(str(row.next_state) for row in rows.values()),
        probability=number_array([row.probability for row in rows.values()]),
        reward=number_array([row.reward for row in rows.values()]),
        ends=[bool(row.ends) for row in rows.values()],
        place=lambda row: _row_place(row_numbers[row]),
    )


def _with_starts(scenario: Scenario, spec: GraphSpec) -> Scenario:
    """`start` is one state, a list of them, or a probability for each."""
    states = scenario.mdp.states
    if isinstance(spec.start, dict):
        chances = {states.index(name): float(chance) for name, chance in spec.start.items()}
        total = sum(chances.values())
        if abs(total - 1) > SUM_TOLERANCE:
            raise InputError(wrong_sum(total))
        return scenario.starting_at(chances)
    names = spec.start if isinstance(spec.start, list) else [spec.start]
    return replace(scenario, starts=tuple(states.index(str(name)) for name in names))


def _with_positions(scenario: Scenario, spec: GraphSpec) -> Scenario:
    states = scenario.mdp.states
    by_state = {states.index(name): position for name, position in spec.positions.items()}
    for state, name in enumerate(states):
        if state not in by_state:
            message = _("'{name}' has no position; give one to every state or none")
            raise InputError(message.format(name=name))
    positions = np.array([by_state[state] for state in range(len(states))], float)
    return replace(scenario, positions=positions, grid=None)
