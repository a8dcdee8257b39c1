"""Models from Python functions and networkx graphs, and back to networkx."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.grid import EXIT
from bellman_tui.formats.headings import column_for
from bellman_tui.formats.maps import MOST_NOTES
from bellman_tui.formats.transitions import (
    ONLY_ACTION,
    Transitions,
    from_transitions,
    number_array,
)
from bellman_tui.locale import N_, _
from bellman_tui.model.build import MOST_STATES, check_size
from bellman_tui.model.errors import Fault, Faults, InputError, within
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.names import check_text, in_usual_order, pair_place, state_place
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import PROBABILITY, REWARD, NumberMessages, parse_number
from bellman_tui.model.scenario import Scenario

if TYPE_CHECKING:
    import networkx as nx

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action")
_Graph: TypeAlias = "nx.Graph[Any]"
_Row = tuple[str, str, str, Any, Any, bool]  # state, action, next state, probability, reward, ends
_OutcomeTable = dict[Any, dict[Any, list[Any]]]  # by state and action

_NOT_TRUE_OR_FALSE = N_("'{text}' should be True or False")
_FLIP_Y = (1, -1)  # y grows upwards in networkx, and downwards here

# The attribute that stands for each column of a CSV file, and networkx's own words for two.
_NODE_ATTRIBUTES = {"reward": "reward", "done": "terminal"}
_EDGE_ATTRIBUTES = {
    "action": "action",
    "probability": "probability",
    "reward": "reward",
    "done": "ends",
}
_NETWORKX_WORDS = {"weight": "probability", "cost": "reward"}


def titled(scenario: Scenario, title: str, gamma: object) -> Scenario:
    """The scenario with this title and, unless it is None, this γ."""
    check_text(title)
    settings = scenario.settings.change(gamma=gamma)
    return replace(scenario, title=title, settings=settings, gamma_assumed=gamma is None)


def from_function(
    states: Iterable[State],
    actions: Callable[[State], Iterable[Action]],
    outcomes: Callable[[State, Action], Iterable[Sequence[Any]]],
    *,
    gamma: float | None = None,
    title: str | None = None,
) -> Scenario:
    """Build a model from rules.

    `actions(state)` gives a state's actions, none if it is terminal. `outcomes(state, action)`
    gives (probability, next state, reward), with an optional fourth item that is true if the
    episode ends there. States and actions are named by `str`.
    """
    listed = list(islice(states, MOST_STATES + 1))
    check_size(len(listed))
    names: dict[Any, str] = {state: str(state) for state in listed}
    rows: list[_Row] = []
    for state in listed:
        for action in actions(state):
            rows += _action_rows(state, action, outcomes(state, action), names)
            check_size(outcomes=len(rows))
    if not rows:
        raise InputError(_("the model has no transitions"))
    scenario = from_transitions(_as_columns(rows), [names[state] for state in listed])
    return titled(scenario, _("Rules") if title is None else title, gamma)


def _action_rows(
    state: object, action: object, outcomes: Iterable[Sequence[Any]], names: Mapping[Any, str]
) -> list[_Row]:
    state_name = names[state]
    action_name = str(action)
    rows = []
    for outcome in outcomes:
        if not isinstance(outcome, Sized) or len(outcome) not in (3, 4):
            message = _("an outcome should be (probability, next state, reward), not {outcome!r}")
            raise InputError(Fault(message.format(outcome=outcome), pair_place(state, action)))
        probability, next_state, reward, *rest = outcome
        ends = rest[0] if rest else False
        if isinstance(ends, str):
            raise InputError(Fault(_(_NOT_TRUE_OR_FALSE).format(text=ends), state_place(state)))
        next_name = names.get(next_state) or str(next_state)
        rows.append((state_name, action_name, next_name, probability, reward, bool(ends)))
    if not rows:
        message = _("state '{state}', action '{action}' has no outcomes")
        raise InputError(message.format(state=state, action=action))
    return rows


def _as_columns(rows: list[_Row]) -> Transitions:
    states, actions, next_states, probabilities, rewards, ends = zip(*rows, strict=True)

    def place(row: int) -> str:
        return pair_place(states[row], actions[row])

    return Transitions(
        Column.of(states),
        Column.of(actions),
        Column.of(next_states),
        _parse_column(probabilities, PROBABILITY, place),
        _parse_column(rewards, REWARD, place),
        ends,
    )


def _parse_column(
    column: Sequence[Any], messages: NumberMessages, place: Callable[[int], str]
) -> Array:
    """Each distinct number is parsed once. A large model needs that only if some are text."""
    if len(column) > EXACT_OUTCOMES and not any(isinstance(raw, str) for raw in set(column)):
        return np.array(column, float)
    faults = Faults()
    numbers = {}
    for raw in dict.fromkeys(column):
        try:
            numbers[raw] = parse_number(raw, messages)
        except InputError as error:
            first_row = next(row for row, other in enumerate(column) if other is raw)
            faults.extend(fault.at(place(first_row)) for fault in error.faults)
            if faults.is_full:
                break
    faults.check()
    return number_array([numbers[raw] for raw in column])


def from_networkx(graph: "nx.Graph[Any]", *, gamma: float | None = None) -> Scenario:
    """Build a model from a directed graph whose edges are outcomes.

    An edge may have `action` (default "step"), `probability` (1), `reward` (0) and `ends`.
    A node may have `terminal`, a `reward` that is paid on leaving it, `start` (true, or a weight)
    and `pos`, with y upwards as in networkx. A node with no edges out is terminal too.
    """
    if not graph.is_directed():
        raise InputError(_("the graph must be directed: use a DiGraph or a MultiDiGraph"))
    node_rewards = {node: _node_reward(node, data) for node, data in graph.nodes(data=True)}
    table, notes = _outcome_table(graph, node_rewards)
    scenario = from_function(
        table,
        lambda state: table[state],
        lambda state, action: table[state][action],
        gamma=graph.graph.get("gamma") if gamma is None else gamma,
        title=str(graph.name or _("Graph")),
    )
    if any(node_rewards.values()):
        scenario = replace(scenario, reward_timing="leaving")
        notes.insert(0, _("A node's reward is paid on leaving it, as R(s)."))
    notes = list(dict.fromkeys(notes))[:MOST_NOTES]
    scenario = replace(scenario, notes=(*scenario.notes, *notes))
    return _with_starts_and_positions(scenario, [graph.nodes[node] for node in table])


def _node_reward(node: object, data: Mapping[Any, Any]) -> Fraction | int:
    """Check a node's attributes, and give what leaving it pays."""
    misnamed = _misnamed(data, _NODE_ATTRIBUTES)
    if misnamed:
        message = _("the node '{node}' has '{given}' but no '{meant}'; name its attributes {names}")
        raise InputError(message.format(node=node, **misnamed))
    reward: Fraction | int = 0
    if "reward" in data:
        with within(_("the reward of the node '{node}'").format(node=node)):
            reward = parse_number(data["reward"])
    if isinstance(data.get("terminal"), str):
        message = _(_NOT_TRUE_OR_FALSE).format(text=data["terminal"])
        raise InputError(Fault(message, _("the node '{node}'").format(node=node)))
    return reward


def _outcome_table(
    graph: _Graph, node_rewards: Mapping[Any, Fraction | int]
) -> tuple[_OutcomeTable, list[str]]:
    """The outcomes of every state and action, and notes on the edges that were left out."""
    table: _OutcomeTable = {node: {} for node in in_usual_order(graph)}
    notes = []
    for state, next_state, data in sorted(graph.edges(data=True), key=_edge_order):
        _check_edge(state, next_state, data)
        if graph.nodes[state].get("terminal"):
            note = _("The node '{node}' is terminal, so the edges out of it are not used.")
            notes.append(note.format(node=state))
            continue
        reward = data.get("reward", 0)
        if node_rewards[state]:
            reward = parse_number(reward) + node_rewards[state]
        outcome = (data.get("probability", 1), next_state, reward, data.get("ends", False))
        action = data.get("action", ONLY_ACTION)
        table[state].setdefault(action, []).append(outcome)
    for node, actions in table.items():
        if node_rewards[node] and not actions:  # a terminal node must be left to be paid
            actions[EXIT] = [(1, node, node_rewards[node], True)]
    return table, notes


def _edge_order(edge: tuple[Any, Any, Mapping[str, Any]]) -> Any:
    _state, _next_state, data = edge
    return data.get("order", 0)


def _check_edge(state: object, next_state: object, data: Mapping[Any, Any]) -> None:
    misnamed = _misnamed(data, _EDGE_ATTRIBUTES)
    if misnamed:
        message = _(
            "the edge from '{state}' to '{next_state}' has '{given}' but no '{meant}'; "
            "name its attributes {names}"
        )
        raise InputError(message.format(state=state, next_state=next_state, **misnamed))


def _misnamed(data: Mapping[Any, Any], attributes: Mapping[str, str]) -> dict[str, object] | None:
    """If an attribute seems meant as one of those that are read, what a message needs to say so."""
    for given in data:
        column = _NETWORKX_WORDS.get(given) or column_for(str(given))
        if column and column in attributes and attributes[column] not in data:
            names = ", ".join(attributes.values())
            return {"given": given, "meant": attributes[column], "names": names}
    return None


def _with_starts_and_positions(scenario: Scenario, nodes: list[Mapping[str, Any]]) -> Scenario:
    with within(_("the nodes' start")):
        weights = {state: _start_weight(data.get("start")) for state, data in enumerate(nodes)}
        scenario = scenario.starting_at(weights)
    positions = [data.get("pos") for data in nodes]
    if any(position is None for position in positions):
        return scenario
    x_and_y = np.array(positions, float)[:, :2]
    return replace(scenario, positions=x_and_y * _FLIP_Y, grid=None)


def _start_weight(start: object) -> float:
    if start is True:
        return 1.0
    return float(parse_number(start)) if start else 0.0


def to_networkx(scenario: Scenario) -> "nx.MultiDiGraph[str]":
    """The model as the graph that `from_networkx` reads: a node a state, an edge an outcome."""
    import networkx as nx

    mdp = scenario.mdp
    names = scenario.states
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(
        name=scenario.title, gamma=scenario.settings.gamma
    )
    for state, name in enumerate(names):
        graph.add_node(name, terminal=bool(mdp.terminal[state]))
        if scenario.positions is not None:
            position = scenario.positions[state] * _FLIP_Y
            graph.nodes[name]["pos"] = tuple(position.tolist())
    for pair, state in enumerate(mdp.pair_state.tolist()):
        for outcome in mdp.outcomes(pair):
            graph.add_edge(
                names[state],
                names[mdp.next_state[outcome]],
                action=mdp.action_name(pair),
                probability=float(mdp.probability[outcome]),
                reward=float(mdp.reward[outcome]),
                ends=bool(mdp.ends[outcome]),
                order=outcome,
            )
    return graph
