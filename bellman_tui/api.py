"""Solving and exploring from Python. The command line is built on these too."""

import math
import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bellman_tui.formats.files import reading
from bellman_tui.formats.load import load
from bellman_tui.formats.tables import read_experience, read_policy, read_values
from bellman_tui.locale import _
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.errors import InputError, printable, unknown, within
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, from_rules, rules_from_array
from bellman_tui.model.scenario import Scenario, starting_values
from bellman_tui.model.settings import SETTINGS
from bellman_tui.render.export.solution import Solution
from bellman_tui.solver.truth import forget
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.methods.method import Method, Request
from bellman_tui.workbench.methods.table import METHODS, names_of_methods
from bellman_tui.workbench.unused import unused_settings

__all__ = ["Solution", "explore", "learn", "prepared", "solve"]

_OTHER_NAMES = {"value-iteration": "sweeps"}


def solve(
    scenario: Scenario | str | Path,
    *,
    tolerance: float | None = None,
    sweeps: int | None = None,
    exact: bool = False,
    method: str = "sweeps",
    **settings: Any,
) -> Solution:
    """The true values, within `tolerance` (1e-6); or, with `sweeps`, the values after that many.

    Settings (`gamma`, `backup`, `policy`, `order`, `table`, `initial`, …) default to the
    scenario's own. `exact` gives Fractions. `method="policy-iteration"` also reports `rounds`.
    """
    name = _OTHER_NAMES.get(method, method)
    chosen = _method(name, learning=False)
    if settings.get("evaluation") and "evaluation" not in chosen.reads:
        raise InputError(_("`evaluation` is for the method policy-iteration"))
    request = _request(sweeps, exact, TOLERANCE if tolerance is None else tolerance)

    given = settings | {"tolerance": tolerance}
    for setting, usual in chosen.usual_settings().items():
        settings[setting] = settings.get(setting) or usual
    frame = setting_up.start(prepared(scenario, method=name, **settings))
    try:
        return Solution.of(chosen.finish(frame, request), unused_settings(given, frame, request))
    finally:
        forget()  # the caller decides how long a large model lives


def learn(
    scenario: Scenario | str | Path, method: str, *, episodes: int | None = None, **settings: Any
) -> Solution:
    """Run a learning method, and return what it has learnt, with its `error`.

    With an `experience` file, it replays that: once, or round and round for `episodes`.
    Otherwise it runs by default for as long as a small model usually needs.
    For `linear`, an episode is a sweep.
    """
    chosen = _method(method, learning=True)
    if chosen.backup and settings.get("backup") not in (None, chosen.backup, chosen.sampled_backup):
        message = _("the backup of {method} is always {backup}")
        raise InputError(message.format(method=method, backup=chosen.sampled_backup))
    if chosen.table and settings.get("table") not in (None, chosen.table):
        message = _("the table of {method} is always {table}")
        raise InputError(message.format(method=method, table=chosen.table))
    frame = setting_up.start(prepared(scenario, method=method, **settings))
    request = Request(episodes)
    return Solution.of(chosen.finish(frame, request), unused_settings(settings, frame, request))


def explore(scenario: Scenario | str | Path, **settings: Any) -> None:
    """Open the app on this scenario, and return when the learner quits."""
    from bellman_tui.ui.run import run

    run(prepared(scenario, **settings))


def _method(name: str, learning: bool) -> Method:
    names = names_of_methods(learning)
    if name not in names:
        raise unknown("method", name, names)
    return METHODS[name]


def _request(sweeps: int | None, exact: bool, tolerance: float) -> Request:
    sweeps_are_whole = sweeps is None or (sweeps >= 0 and sweeps % 1 == 0)
    if not (0 < tolerance < math.inf and sweeps_are_whole):
        raise InputError(_("the tolerance must be above 0, and the sweeps a whole number from 0"))
    return Request(None if sweeps is None else int(sweeps), exact, tolerance)


def prepared(
    scenario: Scenario | str | Path,
    *,
    policy: Any = None,
    initial: object = None,
    experience: str | Path | None = None,
    encoding: str | None = None,
    **settings: object,
) -> Scenario:
    """The scenario with these settings in place of its own. `encoding` is that of every file."""
    _check_arguments(scenario, settings)
    if not isinstance(scenario, Scenario):
        scenario = load(scenario, encoding=encoding)

    if own_policy := _own_policy(scenario, policy, encoding):
        scenario = replace(scenario, policies={**scenario.policies, own_policy.name: own_policy})
        policy = own_policy.name
    if initial is not None:
        scenario = replace(scenario, initial=_initial_values(scenario.mdp, initial, encoding))
    if experience is not None:
        with reading(experience, encoding) as file:
            moves = read_experience(file.text, scenario.mdp)
        scenario = replace(scenario, experience=tuple(moves))
    return replace(
        scenario,
        settings=scenario.settings.change(policy=policy, **settings),
        gamma_assumed=scenario.gamma_assumed and settings.get("gamma") is None,
    )


def _check_arguments(scenario: object, settings: Mapping[str, object]) -> None:
    if not isinstance(scenario, Scenario | str | Path):
        message = _(
            "a {type} is not a scenario; make one with from_gymnasium, from_arrays, "
            "from_networkx or from_function"
        )
        raise InputError(message.format(type=type(scenario).__name__))
    if unknown_names := settings.keys() - SETTINGS.keys():
        advice = _("a scenario's parameters go to load")
        raise unknown("setting", min(unknown_names), SETTINGS, advice)


def _own_policy(scenario: Scenario, given: Any, encoding: str | None) -> Policy | None:
    """The policy in an array, a dictionary or a file; None for anything else, such as a name."""
    mdp = scenario.mdp
    if isinstance(given, list | tuple | np.ndarray):
        return from_rules(mdp, "yours", rules_from_array(mdp, np.asarray(given)))
    if isinstance(given, Mapping):
        return from_rules(mdp, "yours", given)
    if given in scenario.policy_names or not _is_file(given):
        return None
    with reading(given, encoding) as file:
        return read_policy(file.text, mdp, printable(Path(given).name))


def _initial_values(mdp: MDP, given: object, encoding: str | None) -> Array:
    if _is_file(given):
        with reading(str(given), encoding) as file:
            return starting_values(mdp, read_values(file.text))
    with within("initial"):
        return starting_values(mdp, given)


def _is_file(given: object) -> bool:
    if isinstance(given, str):
        return os.path.isfile(given) or given.endswith(".csv")
    return isinstance(given, Path)
