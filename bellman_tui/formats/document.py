"""The data of a scenario file, to and from a Scenario."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from bellman_tui.formats.extras import with_extras
from bellman_tui.formats.graph import from_graph
from bellman_tui.formats.grid import names_a_wall
from bellman_tui.formats.maps import from_grid, map_parameters
from bellman_tui.formats.schema import Document, read
from bellman_tui.locale import _
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import check_text
from bellman_tui.model.numbers import Number
from bellman_tui.model.numerals import rational
from bellman_tui.model.parameters import Override, Parameter, Recipe
from bellman_tui.model.policy import OTHER_STATES, Policy, uniform
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import DIGITS, Settings

MOST_WRITTEN_OUTCOMES = 100_000
_DISPLAY_KEYS = ("select", "digits")  # these stand in [settings] too, but change no number
_LARGEST_WHOLE = 2**53  # from here on, a float does not hold every whole number


def from_document(data: Mapping[str, Any], title: str | None = None) -> Scenario:
    """Read a file's data. `title` is for a file that gives none."""
    faults = Faults()
    spec = read(data, Document, "", faults)
    words = _read_words(spec, _("Untitled") if title is None else title, faults)
    settings = _read_settings(spec, faults)
    digits = Scenario.digits
    with faults.at("settings: digits"):
        digits = DIGITS.parse(spec.settings.get("digits", digits))
    scenario = replace(_read_model(spec, faults), settings=settings, digits=digits, **words)
    scenario = with_extras(scenario, spec, faults)
    faults.check()
    return replace(
        scenario,
        gamma_assumed=spec.gamma is None and "gamma" not in spec.settings,
        document=data,
        recipe=DocumentRecipe(data, scenario.title, is_sound=True),
    )


def _read_words(spec: Document, title: str, faults: Faults) -> dict[str, Any]:
    """The title, description and source, each on one line. The labels are checked too."""
    texts = {"title": spec.title or title, "description": spec.description, "source": spec.source}
    words = {}
    for key, text in texts.items():
        words[key] = " ".join(text.split())
        with faults.at(key):
            check_text(words[key])
    for label in spec.labels.values():
        with faults.at("labels"):
            check_text(label)
    return words


def _read_settings(spec: Document, faults: Faults) -> Settings:
    chosen = {key: value for key, value in spec.settings.items() if key not in _DISPLAY_KEYS}
    settings = Settings()
    with faults.at():
        settings = settings.change(gamma=spec.gamma)
    with faults.at("settings"):
        return settings.change(**chosen)
    return settings  # without the faulty ones, so that the rest of the file is still checked


def _read_model(spec: Document, faults: Faults) -> Scenario:
    if spec.grid is not None and spec.graph is None:
        return from_grid(spec.grid, faults)
    if spec.graph is not None and spec.grid is None:
        return from_graph(spec.graph, faults)
    raise InputError(*faults, _("a scenario needs either a [grid] or a [graph] section"))


def completed(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """The data, with each policy made uniform in any state that a change has added."""
    policies = dict(data.get("policies", {}))
    without_default = [name for name, rules in policies.items() if OTHER_STATES not in rules]
    if not without_default:
        return data
    model = {key: data[key] for key in ("grid", "graph") if key in data}
    mdp = from_document(model).mdp
    deciding = {name for state, name in enumerate(mdp.states) if len(mdp.pairs(state)) > 1}
    for name in without_default:
        if not deciding <= policies[name].keys():
            policies[name] = policies[name] | {OTHER_STATES: "uniform"}
    return {**data, "policies": policies}


def document_parameters(data: Mapping[str, Any]) -> dict[str, Parameter]:
    """The parameters that a file's data holds. Each has the path of keys that leads to it."""
    parameters = []
    if "grid" in data:
        parameters += map_parameters(data["grid"])
    return {parameter.name: parameter for parameter in parameters}


@dataclass(frozen=True)
class DocumentRecipe(Recipe):
    """Makes a scenario by writing the values into a copy of its file's data, and reading that."""

    data: Mapping[str, Any]
    title: str
    is_sound: bool = False  # whether the data has been read without a fault

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return document_parameters(self.data)

    def build(self, values: Mapping[str, object]) -> Scenario:
        data = deepcopy(dict(self.data))
        parameters = self.parameters
        overridden = {}
        for name, value in values.items():
            in_file = swap_value(data, parameters[name], value)
            overridden[name] = Override(value, in_file)
        # Only in sound data is a gap in a policy known to come from the new values.
        scenario = from_document(completed(data) if self.is_sound else data, self.title)
        return replace(scenario, document=data, overridden=overridden)


def swap_value(data: dict[str, Any], parameter: Parameter, value: object) -> object:
    """Put a parameter's value into a file's data, and return what was there. None is no entry."""
    *table_keys, key = parameter.path
    table = data
    for table_key in table_keys:
        table = table.setdefault(table_key, {})
    previous = table.get(key)
    if value is None:
        table.pop(key, None)
    else:
        table[key] = written(value) if isinstance(value, Fraction) else value
    return previous


def is_wall(scenario: Scenario, name: str) -> bool:
    return scenario.grid is not None and names_a_wall(scenario.grid, name)


def written(number: Number) -> int | float | str:
    """A number as a file should hold it, so that it reads back the same."""
    exact = number if isinstance(number, Fraction | int) else rational(number)
    if exact.denominator == 1 and abs(exact) < _LARGEST_WHOLE:
        return int(exact)
    decimal = float(exact)
    if Fraction(repr(decimal)) == exact:
        return decimal
    return str(exact)


def to_document(scenario: Scenario) -> Mapping[str, Any]:
    """The scenario's own data or, if it came from elsewhere, the same model as a graph."""
    if scenario.document is not None:
        return scenario.document
    mdp = scenario.mdp
    if len(mdp.reward) > MOST_WRITTEN_OUTCOMES:
        message = _(
            "a model with more than {limit:,} outcomes can be edited and saved only as a grid; "
            "export it as CSV instead"
        )
        raise InputError(message.format(limit=MOST_WRITTEN_OUTCOMES))
    data = {
        "title": scenario.title,
        "description": scenario.description,
        "source": scenario.source,
        "gamma": written(scenario.settings.gamma),
        "settings": _settings_section(scenario.settings),
        "graph": _graph_section(scenario),
        "policies": {name: rules_of(mdp, policy) for name, policy in scenario.policies.items()},
    }
    return {key: value for key, value in data.items() if value or key == "gamma"}


def _settings_section(settings: Settings) -> dict[str, Any]:
    """The settings that are not the usual ones, except γ, which has its own place."""
    usual = asdict(Settings(gamma=settings.gamma))
    section = {key: value for key, value in asdict(settings).items() if value != usual[key]}
    if "policy" in section:
        section["backup"] = settings.backup  # a policy alone would imply expectation
    return section


def _graph_section(scenario: Scenario) -> dict[str, Any]:
    names = scenario.states
    starts = [names[state] for state in scenario.starts]
    section: dict[str, Any] = {
        "states": names,
        "terminal": [names[state] for state in np.flatnonzero(scenario.mdp.terminal)],
        "start": starts,
        "transitions": _transition_rows(scenario.mdp, names),
    }
    if scenario.start_chances:
        section["start"] = dict(zip(starts, map(written, scenario.start_chances), strict=True))
    if scenario.positions is not None:
        section["positions"] = dict(zip(names, scenario.positions.tolist(), strict=True))
    return {key: value for key, value in section.items() if value}


def _transition_rows(mdp: MDP, names: list[str]) -> list[list[object]]:
    probability, reward = mdp.written or (mdp.probability, mdp.reward)
    rows = []
    for pair, state in enumerate(mdp.pair_state.tolist()):
        for outcome in mdp.outcomes(pair):
            next_state = int(mdp.next_state[outcome])
            row: list[object] = [names[state], mdp.action_name(pair), names[next_state]]
            row += [written(probability[outcome]), written(reward[outcome])]
            if mdp.ends[outcome] and not mdp.terminal[next_state]:
                row.append("end")
            rows.append(row)
    return rows


def rules_of(mdp: MDP, policy: Policy) -> dict[str, Any]:
    """A policy as a file holds it. The states in which it is uniform go under "*"."""
    if mdp.states.find(OTHER_STATES) is None:
        is_listed = mdp.states_having(policy.weights != uniform(mdp).weights)
    else:
        is_listed = np.ones(mdp.size, bool)
    chances: dict[str, dict[str, Any]] = {}
    for pair in np.flatnonzero((policy.weights > 0) & is_listed[mdp.pair_state]).tolist():
        state = mdp.states[int(mdp.pair_state[pair])]
        chances.setdefault(state, {})[mdp.action_name(pair)] = written(policy.weights[pair])

    rules: dict[str, Any] = {}
    for state, by_action in chances.items():
        actions = list(by_action)
        rules[state] = actions[0] if len(actions) == 1 else by_action
    if not is_listed[mdp.live].all():
        rules[OTHER_STATES] = "uniform"
    return rules
