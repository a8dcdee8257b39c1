"""The data of a scenario file, to and from a Scenario."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from fractions import Fraction
from typing import Any

import numpy as np

from bellman_tui.formats.graph import from_graph
from bellman_tui.formats.grid import WALL, from_grid
from bellman_tui.formats.schema import Document, LinearSpec, read
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import check_text, parse_cell
from bellman_tui.model.numbers import Number
from bellman_tui.model.numerals import rational
from bellman_tui.model.policy import Policy, from_rules, uniform
from bellman_tui.model.scenario import Linear, Scenario, starting_values
from bellman_tui.model.settings import DIGITS, Settings

MOST_WRITTEN_OUTCOMES = 100_000


def from_document(data: Mapping[str, Any], title: str = "Untitled") -> Scenario:
    faults = Faults()
    spec = read(data, Document, "", faults)
    words = {"title": spec.title or title, "description": spec.description, "source": spec.source}
    words = {key: " ".join(text.split()) for key, text in words.items()}
    for key, text in [*words.items(), *(("labels", label) for label in spec.labels.values())]:
        with faults.at(key):
            check_text(text)
    chosen = dict(spec.settings)
    select, digits, settings = chosen.pop("select", None), chosen.pop("digits", 3), Settings()
    with faults.at():
        settings = settings.change(gamma=spec.gamma)
    with faults.at("settings"):
        settings = settings.change(**chosen)
    with faults.at("settings: digits"):
        digits = DIGITS.parse(digits)

    if spec.grid is not None and spec.graph is None:
        scenario = from_grid(spec.grid, faults)
    elif spec.graph is not None and spec.grid is None:
        scenario = from_graph(spec.graph, faults)
    else:
        raise InputError(*faults, "a scenario needs either a [grid] or a [graph] section")

    mdp, unused = scenario.mdp, _Unused(scenario)
    extras: dict[str, Any] = {"policies": {}, **words}
    for name, rules in spec.policies.items():
        with faults.at(f"policies.{name}"):
            check_text(name)
            extras["policies"][name] = from_rules(mdp, name, unused.usable_rules(rules))
    if settings.policy not in spec.policies:
        with faults.at("settings"):
            replace(scenario, policies=extras["policies"]).policy(settings.policy)
    if select is not None and not unused.is_wall(str(select)):
        with faults.at("settings: select"):
            extras["selected"] = mdp.states.index(str(select))
    if spec.initial is not None:
        with faults.at("initial"):
            extras["initial"] = starting_values(mdp, unused.usable_values(spec.initial))
    with faults.at("labels"):
        labels = unused.off_walls(spec.labels)
        extras["labels"] = {mdp.states.index(name): label for name, label in labels.items()}
    if spec.linear is not None:
        with faults.at("linear"):
            extras["linear"] = _linear(scenario, spec.linear, unused)
    extras["notes"] = (*scenario.notes, *list(dict.fromkeys(unused.notes))[:3])
    faults.check()
    assumed = spec.gamma is None and "gamma" not in chosen
    return replace(
        scenario, settings=settings, digits=digits, gamma_assumed=assumed, document=data, **extras
    )


def is_wall(scenario: Scenario, name: str) -> bool:
    grid, cell = scenario.grid, parse_cell(name)
    if not (grid and cell):
        return False
    rows, columns = grid.cells.state_at.shape
    return cell[0] < rows and cell[1] < columns and grid.symbol(*cell) == WALL


class _Unused:
    """Sets aside what a file says of a cell that is now a wall, or of a state that is terminal.

    An edit can make it so, and the next can undo that. So the entry stays in the file, unused.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.mdp, self.grid = scenario, scenario.mdp, scenario.grid
        self.notes: list[str] = []

    def is_wall(self, name: str) -> bool:
        if not is_wall(self.scenario, name):
            return False
        self.notes.append(f"{name} is a wall, so what the file says of it is not used.")
        return True

    def off_walls(self, by_state: Mapping[str, Any]) -> dict[str, Any]:
        return {name: entry for name, entry in by_state.items() if not self.is_wall(name)}

    def usable_rules(self, rules: Mapping[str, Any]) -> dict[str, Any]:
        """A terminal cell that pays on leaving has only `exit`, whatever its rule says."""
        usable = self.off_walls(rules)
        for name in list(usable) if self.grid else ():
            state = self.mdp.states.find(name)
            pairs = () if state is None else self.mdp.pairs(state)
            if [self.mdp.action_name(pair) for pair in pairs] == ["exit"]:
                del usable[name]
        return usable

    def usable_values(self, initial: object) -> object:
        if not isinstance(initial, Mapping):
            return initial
        usable = self.off_walls(initial)
        for name, value in list(usable.items()):
            state = self.mdp.states.find(name)
            if state is not None and self.mdp.terminal[state] and value:
                self.notes.append(f"{name} is terminal, so it starts at 0 and stays there.")
                del usable[name]
        return usable


def _linear(scenario: Scenario, raw: Mapping[str, Any], unused: _Unused) -> Linear:
    faults = Faults()
    spec = read(raw, LinearSpec, "", faults)
    faults.check()
    features = np.zeros((scenario.mdp.size, len(spec.weights)))
    for name, row in unused.off_walls(spec.features).items():
        if len(row) != len(spec.weights):
            raise InputError(f"'{name}' has {len(row)} features for {len(spec.weights)} weights")
        features[scenario.mdp.states.index(name)] = row
    features[scenario.mdp.terminal] = 0
    return Linear(features, np.array(spec.weights, float))


def written(number: Number) -> int | float | str:
    """A number as a file should hold it, so that it reads back the same."""
    exact = number if isinstance(number, Fraction | int) else rational(number)
    if exact.denominator == 1 and abs(exact) < 2**53:
        return int(exact)
    return float(exact) if Fraction(repr(float(exact))) == exact else str(exact)


def to_document(scenario: Scenario) -> Mapping[str, Any]:
    """The scenario's own data or, if it came from elsewhere, the same model as a graph."""
    if scenario.document is not None:
        return scenario.document
    mdp, names = scenario.mdp, scenario.states
    if len(mdp.reward) > MOST_WRITTEN_OUTCOMES:
        raise InputError(
            f"a model with more than {MOST_WRITTEN_OUTCOMES:,} outcomes can be edited and saved "
            "only as a grid; export it as CSV instead"
        )
    p, reward = mdp.written or (mdp.probability, mdp.reward)
    graph: dict[str, Any] = {
        "states": names,
        "terminal": [names[state] for state in np.flatnonzero(mdp.terminal)],
        "start": [names[state] for state in scenario.starts],
        "transitions": [
            [names[state], mdp.action_name(pair), names[after], written(p[i]), written(reward[i])]
            + ["end"] * bool(mdp.ends[i] and not mdp.terminal[after])
            for pair, state in enumerate(mdp.pair_state.tolist())
            for i in mdp.outcomes(pair)
            for after in [int(mdp.next_state[i])]
        ],
    }
    if scenario.start_chances:
        graph["start"] = dict(
            zip(graph["start"], map(written, scenario.start_chances), strict=True)
        )
    if scenario.positions is not None:
        graph["positions"] = dict(zip(names, scenario.positions.tolist(), strict=True))
    usual = asdict(Settings()) | {"gamma": scenario.settings.gamma}
    settings = {
        key: value for key, value in asdict(scenario.settings).items() if value != usual[key]
    }
    if "policy" in settings:
        settings["backup"] = scenario.settings.backup
    data = {
        "title": scenario.title,
        "description": scenario.description,
        "source": scenario.source,
        "gamma": written(scenario.settings.gamma),
        "settings": settings,
        "graph": {key: value for key, value in graph.items() if value},
        "policies": {name: rules_of(mdp, each) for name, each in scenario.policies.items()},
    }
    return {key: value for key, value in data.items() if value or key == "gamma"}


def rules_of(mdp: MDP, policy: Policy) -> dict[str, Any]:
    """A policy as a file holds it. The states in which it is uniform go under "*"."""
    listed = np.ones(mdp.size, bool)
    if mdp.states.find("*") is None:
        listed = np.bincount(mdp.pair_state, policy.weights != uniform(mdp).weights, mdp.size) > 0
    chances: dict[str, dict[str, Any]] = {}
    for pair in np.flatnonzero((policy.weights > 0) & listed[mdp.pair_state]).tolist():
        state = mdp.states[int(mdp.pair_state[pair])]
        chances.setdefault(state, {})[mdp.action_name(pair)] = written(policy.weights[pair])
    rules = {state: next(iter(rule)) if len(rule) == 1 else rule for state, rule in chances.items()}
    return rules if listed[mdp.live].all() else rules | {"*": "uniform"}
