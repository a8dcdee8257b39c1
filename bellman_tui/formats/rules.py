"""Models from Python functions and networkx graphs, and back to networkx."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence, Sized
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.graph import ONLY_ACTION, from_columns, numbers
from bellman_tui.formats.sheet import column_for
from bellman_tui.model.build import MOST_STATES, check_size
from bellman_tui.model.errors import MOST_FAULTS, Faults, InputError, within
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.names import check_text, in_usual_order
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.scenario import Scenario

if TYPE_CHECKING:
    import networkx as nx

State = TypeVar("State", bound=Hashable)
Action = TypeVar("Action")
_MEANT = {"weight": "probability", "cost": "reward"}
_OF_AN_EDGE = {"action": "action", "probability": "probability", "reward": "reward", "done": "ends"}


def titled(scenario: Scenario, title: str, gamma: object) -> Scenario:
    check_text(title)
    settings = scenario.settings.change(gamma=gamma)
    return replace(scenario, title=title, settings=settings, gamma_assumed=gamma is None)


def from_function(
    states: Iterable[State],
    actions: Callable[[State], Iterable[Action]],
    outcomes: Callable[[State, Action], Iterable[Sequence[Any]]],
    *,
    gamma: float | None = None,
    title: str = "Rules",
) -> Scenario:
    """Build a model from rules.

    `actions(state)` gives a state's actions, none if it is terminal. `outcomes(state, action)`
    gives (probability, next state, reward), with an optional fourth item that is true if the
    episode ends there. States and actions are named by `str`.
    """
    listed = list(islice(states, MOST_STATES + 1))
    check_size(len(listed))
    name = {state: str(state) for state in listed}
    rows: list[tuple[str, str, str, Any, Any, bool]] = []
    for state in listed:
        for action in actions(state):
            before, label = len(rows), str(action)
            for outcome in outcomes(state, action):
                if not isinstance(outcome, Sized) or len(outcome) not in (3, 4):
                    raise InputError(
                        f"state '{state}', action '{action}': an outcome should be "
                        f"(probability, next state, reward), not {outcome!r}"
                    )
                p, after, reward, *done = outcome
                if done and isinstance(done[0], str):
                    raise InputError(f"state '{state}': '{done[0]}' should be True or False")
                rows.append(
                    (name[state], label, name.get(after) or str(after), p, reward, any(done))
                )
            if len(rows) == before:
                raise InputError(f"state '{state}', action '{action}' has no outcomes")
            check_size(0, len(rows))
    if not rows:
        raise InputError("the model has no transitions")
    state_names, action_names, afters, chances, rewards, ends = zip(*rows, strict=True)

    def parsed(column: Sequence[Any], what: str) -> Array:
        if len(column) > EXACT_OUTCOMES and not any(isinstance(x, str) for x in set(column)):
            return np.array(column, float)
        faults, value = Faults(), {}
        for raw in dict.fromkeys(column):
            try:
                value[raw] = parse_number(raw)
            except InputError as error:
                row = rows[next(i for i, x in enumerate(column) if x is raw)]
                faults.append(f"state '{row[0]}', action '{row[1]}': the {what} {error}")
                if len(faults) > MOST_FAULTS:
                    break
        faults.check()
        return numbers([value[raw] for raw in column])

    columns = parsed(chances, "probability"), parsed(rewards, "reward")
    order = [name[state] for state in listed]
    named = Column.of(state_names), Column.of(action_names), Column.of(afters)
    scenario = from_columns(*named, *columns, ends, states=order)
    return titled(scenario, title, gamma)


def from_networkx(graph: "nx.Graph[Any]", *, gamma: float | None = None) -> Scenario:
    """Build a model from a directed graph whose edges are outcomes.

    An edge may have `action` (default "step"), `probability` (1), `reward` (0) and `ends`.
    A node may have `terminal`, a `reward` that is paid on leaving it, `start` (true, or a weight)
    and `pos`, with y upwards as in networkx. A node with no edges out is terminal too.
    """
    if not graph.is_directed():
        raise InputError("the graph must be directed: use a DiGraph or a MultiDiGraph")
    table: dict[Any, dict[Any, list[Any]]] = {node: {} for node in in_usual_order(graph)}
    pays, notes = {}, []
    for node, about in graph.nodes(data=True):
        _check_attributes(f"the node '{node}'", about, {"reward": "reward", "done": "terminal"})
        with within(f"the reward of the node '{node}'"):
            pays[node] = parse_number(about["reward"]) if "reward" in about else 0
        if isinstance(about.get("terminal"), str):
            raise InputError(f"the node '{node}': '{about['terminal']}' should be True or False")
    for state, after, edge in sorted(graph.edges(data=True), key=lambda e: e[2].get("order", 0)):
        _check_attributes(f"the edge from '{state}' to '{after}'", edge, _OF_AN_EDGE)
        if graph.nodes[state].get("terminal"):
            notes.append(f"The node '{state}' is terminal, so the edges out of it are not used.")
            continue
        reward = edge.get("reward", 0)
        if pays[state]:
            reward = parse_number(reward) + pays[state]
        outcome = edge.get("probability", 1), after, reward, edge.get("ends", False)
        table[state].setdefault(edge.get("action", ONLY_ACTION), []).append(outcome)
    for node, actions in table.items():
        if pays[node] and not actions:
            actions["exit"] = [(1, node, pays[node], True)]
    scenario = from_function(
        table,
        table.__getitem__,
        lambda state, action: table[state][action],
        gamma=graph.graph.get("gamma") if gamma is None else gamma,
        title=str(graph.name or "Graph"),
    )
    if any(pays.values()):
        scenario = replace(scenario, reward_timing="leaving")
        notes.insert(0, "A node's reward is paid on leaving it, as R(s).")
    scenario = replace(scenario, notes=(*scenario.notes, *list(dict.fromkeys(notes))[:3]))
    with within("the nodes' start"):
        starts = (graph.nodes[node].get("start", 0) for node in table)
        weights = [float(each is True or parse_number(each or 0)) for each in starts]
        scenario = scenario.starting_at(dict(enumerate(weights)))
    spots = [graph.nodes[node].get("pos") for node in table]
    if any(spot is None for spot in spots):
        return scenario
    return replace(scenario, positions=np.array(spots, float)[:, :2] * (1, -1), grid=None)


def _check_attributes(place: str, given: Mapping[Any, Any], ours: Mapping[str, str]) -> None:
    """Refuse an attribute that seems meant as one of ours. `ours` gives each column's name here."""
    for key in given:
        meant = ours.get(_MEANT.get(key) or column_for(str(key)) or "")
        if meant and meant not in given:
            raise InputError(
                f"{place} has '{key}' but no '{meant}'; "
                f"name its attributes {', '.join(ours.values())}"
            )


def to_networkx(scenario: Scenario) -> "nx.MultiDiGraph[str]":
    """The model as the graph that `from_networkx` reads: a node a state, an edge an outcome."""
    import networkx as nx

    mdp, names = scenario.mdp, scenario.states
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph(
        name=scenario.title, gamma=scenario.settings.gamma
    )
    for state, name in enumerate(names):
        graph.add_node(name, terminal=bool(mdp.terminal[state]))
        if scenario.positions is not None:
            graph.nodes[name]["pos"] = tuple((scenario.positions[state] * (1, -1)).tolist())
    for pair, state in enumerate(mdp.pair_state.tolist()):
        for i in mdp.outcomes(pair):
            graph.add_edge(
                names[state],
                names[mdp.next_state[i]],
                action=mdp.action_name(pair),
                probability=float(mdp.probability[i]),
                reward=float(mdp.reward[i]),
                ends=bool(mdp.ends[i]),
                order=i,
            )
    return graph
