"""Solving and exploring from Python. The command line is built on these too."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bellman_tui.formats.files import reading
from bellman_tui.formats.load import load
from bellman_tui.formats.tables import read_experience, read_policy, read_values
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.errors import InputError, printable, unknown, within
from bellman_tui.model.policy import from_rules, rules_from_array
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Scenario, starting_values
from bellman_tui.model.settings import SETTINGS
from bellman_tui.render.export.solution import Solution
from bellman_tui.solver.truth import forget
from bellman_tui.workbench import iterating, sampling, setting_up, sweeping
from bellman_tui.workbench.frame import Command, Cycle, Frame, carry_out
from bellman_tui.workbench.history import as_fractions
from bellman_tui.workbench.methods import METHODS
from bellman_tui.workbench.unused import unused_settings

__all__ = ["Solution", "explore", "learn", "prepared", "solve"]

LEARNING = [name for name, method in METHODS.items() if method.table]


def _is_file(given: object) -> bool:
    return isinstance(given, Path) or (
        isinstance(given, str) and (os.path.isfile(given) or given.endswith(".csv"))
    )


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
    if not isinstance(scenario, Scenario | str | Path):
        raise InputError(
            f"a {type(scenario).__name__} is not a scenario; make one with from_gymnasium, "
            "from_arrays, from_networkx or from_function"
        )
    if strangers := settings.keys() - SETTINGS.keys():
        problem = unknown("setting", min(strangers), SETTINGS)
        raise InputError(f"{problem}; a scenario's parameters go to load")
    scenario = scenario if isinstance(scenario, Scenario) else load(scenario, encoding=encoding)
    mdp, own = scenario.mdp, None
    if isinstance(policy, list | tuple | np.ndarray):
        policy = rules_from_array(mdp, np.asarray(policy))
    if isinstance(policy, Mapping):
        own = from_rules(mdp, "yours", policy)
    elif policy not in (None, *scenario.policy_names) and _is_file(policy):
        with reading(policy, encoding) as file:
            own = read_policy(file.text, mdp, printable(Path(policy).name))
    if own:
        scenario = replace(scenario, policies={**scenario.policies, own.name: own})
        policy = own.name
    if _is_file(initial):
        with reading(str(initial), encoding) as file:
            scenario = replace(scenario, initial=starting_values(mdp, read_values(file.text)))
    elif initial is not None:
        with within("initial"):
            scenario = replace(scenario, initial=starting_values(mdp, initial))
    if experience is not None:
        with reading(experience, encoding) as file:
            moves = read_experience(file.text, mdp)
        scenario = replace(scenario, experience=tuple(moves))
    return replace(
        scenario,
        settings=scenario.settings.change(policy=policy, **settings),
        gamma_assumed=scenario.gamma_assumed and settings.get("gamma") is None,
    )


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
    method = "sweeps" if method == "value-iteration" else method
    if method == "sweeps" and settings.get("evaluation"):
        raise InputError("`evaluation` is for the method policy-iteration")
    if method not in ("sweeps", "policy-iteration"):
        raise unknown("method", method, ("sweeps", "policy-iteration"))
    given = settings | {"tolerance": tolerance}
    tolerance = TOLERANCE if tolerance is None else tolerance
    if not 0 < tolerance < float("inf") or (sweeps or 0) < 0 or (sweeps or 0) % 1:
        raise InputError("the tolerance must be above 0, and the sweeps a whole number from 0")
    if method == "policy-iteration":
        if sweeps is not None:
            raise InputError(
                "policy iteration runs to its end; `evaluation` sets its sweeps per round"
            )
        settings["evaluation"] = settings.get("evaluation") or "exact"
    frame = setting_up.start(prepared(scenario, method=method, **settings))
    direct = sweeps is None and (method == "sweeps" or frame.settings.evaluation == "exact")
    unused = unused_settings(given, frame, direct=direct, exact=exact)
    try:
        if method == "policy-iteration":
            return Solution.of(_by_policy_iteration(frame, exact), unused)
        frame = as_fractions(frame) if exact else frame
        if sweeps is None:
            return Solution.of(sweeping.jump(frame, tolerance), unused)
        return Solution.of(_swept(frame, sweeping.sweep, sweeps), unused)
    finally:
        forget()  # the caller decides how long a large model lives


def _swept(frame: Frame, sweep: Command, count: int) -> Frame:
    for done in range(int(count)):
        report("Sweeping", done / count)
        frame = sweep(frame)
    return frame


def _by_policy_iteration(frame: Frame, exact: bool) -> Frame:
    if exact and frame.settings.evaluation != "exact":
        # Thousands of sweeps are too slow in fractions, so those only finish the work.
        frame = carry_out(frame, iterating.whole_cycle)
        cycle = Cycle(frame.cycle.rounds[:-1])
        frame = replace(as_fractions(frame), cycle=cycle)
        frame = replace(frame, settings=frame.settings.change(evaluation="exact"))
    elif exact:
        frame = as_fractions(frame)
    return carry_out(frame, iterating.whole_cycle)


def learn(
    scenario: Scenario | str | Path, method: str, *, episodes: int | None = None, **settings: Any
) -> Solution:
    """Run a learning method, and return what it has learnt, with its `error`.

    With an `experience` file, it replays that: once, or round and round for `episodes`.
    Otherwise it runs by default for as long as a small model usually needs.
    For `linear`, an episode is a sweep.
    """
    if method not in LEARNING:
        raise unknown("method", method, LEARNING)
    for key in "backup", "table":
        if (fixed := getattr(METHODS[method], key)) and settings.get(key) not in (None, fixed):
            raise InputError(f"the {key} of {method} is always {fixed}")
    frame = setting_up.start(prepared(scenario, method=method, **settings))
    unused = unused_settings(settings, frame)
    if not frame.learner:
        count = sampling.MANY_SWEEPS if episodes is None else episodes
        return Solution.of(_swept(frame, sampling.linear_sweep, count), unused)
    learner = frame.learner
    while (share := learner.share_done(episodes)) < 1:
        report(f"Episode {len(learner.episodes) + 1:,}", share)
        learner.replayed %= len(frame.scenario.experience) or 1  # never mix in random moves
        learner.run_episode()
    return Solution.of(replace(frame, estimate=learner.estimate()), unused)


def explore(scenario: Scenario | str | Path, **settings: Any) -> None:
    """Open the app on this scenario, and return when the learner quits."""
    from bellman_tui.ui.app import run

    run(prepared(scenario, **settings))
