"""What a scenario file says about its model's states: policies, values, labels and features."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.grid import EXIT, names_a_wall
from bellman_tui.formats.maps import MOST_NOTES
from bellman_tui.formats.schema import Document, LinearSpec, read
from bellman_tui.locale import _, ngettext
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.names import check_text
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, from_rules
from bellman_tui.model.scenario import Linear, Scenario, starting_values


def with_extras(scenario: Scenario, spec: Document, faults: Faults) -> Scenario:
    """The scenario with all of these that are sound. The rest are added to `faults`."""
    reader = _Reader(scenario)
    scenario = replace(scenario, policies=reader.policies(spec.policies, faults))
    if scenario.settings.policy not in spec.policies:
        with faults.at("settings"):
            scenario.policy(scenario.settings.policy)  # which refuses an unknown policy
    with faults.at("settings: select"):
        scenario = replace(scenario, selected=reader.selected(spec.settings.get("select")))
    if spec.initial is not None:
        with faults.at("initial"):
            scenario = replace(scenario, initial=reader.initial(spec.initial))
    with faults.at("labels"):
        scenario = replace(scenario, labels=reader.labels(spec.labels))
    if spec.linear is not None:
        with faults.at("linear"):
            scenario = replace(scenario, linear=reader.linear(spec.linear))
    notes = list(dict.fromkeys(reader.notes))[:MOST_NOTES]
    return replace(scenario, notes=(*scenario.notes, *notes))


class _Reader:
    """Reads entries by state, but not those of a wall, or those that a terminal state cannot use.

    An edit can make an entry useless, and the next can undo that. So it stays in the file.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.mdp = scenario.mdp
        self.grid = scenario.grid
        self.notes: list[str] = []  # on what was set aside

    def policies(self, tables: Mapping[str, Any], faults: Faults) -> dict[str, Policy]:
        policies = {}
        for name, table in tables.items():
            with faults.at(f"policies.{name}"):
                check_text(name)
                rules = self._without_walls(table)
                rules = {state: rule for state, rule in rules.items() if not self._must_exit(state)}
                policies[name] = from_rules(self.mdp, name, rules)
        return policies

    def selected(self, name: object) -> int | None:
        if name is None or self._skips_wall(str(name)):
            return None
        return self.mdp.states.index(str(name))

    def initial(self, given: object) -> Array:
        if not isinstance(given, Mapping):
            return starting_values(self.mdp, given)
        values = {}
        for name, value in self._without_walls(given).items():
            state = self.mdp.states.find(name)
            if state is not None and self.mdp.terminal[state] and value:
                note = _("{state} is terminal, so it starts at 0 and stays there.")
                self.notes.append(note.format(state=name))
            else:
                values[name] = value
        return starting_values(self.mdp, values)

    def labels(self, by_name: Mapping[str, str]) -> dict[int, str]:
        labels = self._without_walls(by_name)
        return {self.mdp.states.index(name): label for name, label in labels.items()}

    def linear(self, section: Mapping[str, Any]) -> Linear:
        faults = Faults()
        spec = read(section, LinearSpec, "", faults)
        faults.check()
        weight_count = len(spec.weights)
        features = np.zeros((self.mdp.size, weight_count))
        for name, row in self._without_walls(spec.features).items():
            if len(row) != weight_count:
                message = ngettext(
                    "'{name}' has {features} feature for {weights} weights",
                    "'{name}' has {features} features for {weights} weights",
                    len(row),
                )
                raise InputError(message.format(name=name, features=len(row), weights=weight_count))
            features[self.mdp.states.index(name)] = row
        features[self.mdp.terminal] = 0
        return Linear(features, np.array(spec.weights, float))

    def _skips_wall(self, name: str) -> bool:
        """Whether this is a wall; if so, it notes that the entry is not used."""
        if self.grid is None or not names_a_wall(self.grid, name):
            return False
        note = _("{cell} is a wall, so what the file says of it is not used.")
        self.notes.append(note.format(cell=name))
        return True

    def _without_walls(self, by_name: Mapping[str, Any]) -> dict[str, Any]:
        return {name: entry for name, entry in by_name.items() if not self._skips_wall(name)}

    def _must_exit(self, name: str) -> bool:
        """A terminal cell that pays on leaving has only `exit`, whatever its rule says."""
        if self.grid is None:
            return False
        state = self.mdp.states.find(name)
        if state is None:
            return False
        return [self.mdp.action_name(pair) for pair in self.mdp.pairs(state)] == [EXIT]
