"""Solving and exploring from Python. The command line is built on these too."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import numpy as np

from bellman_tui.engine.answer import Answer
from bellman_tui.engine.truth import TOLERANCE, forget, truth
from bellman_tui.formats.files import read_text
from bellman_tui.formats.load import load
from bellman_tui.formats.tables import read_experience, read_policy, read_values
from bellman_tui.model.errors import InputError, printable, unknown, within
from bellman_tui.model.names import counted
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import from_rules, rules_from_array
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Scenario, starting_values
from bellman_tui.model.settings import SETTINGS
from bellman_tui.render import numbers
from bellman_tui.render.report import value_rows, value_table
from bellman_tui.workbench import iterating, sampling, setting_up, sweeping
from bellman_tui.workbench.frame import Command, Frame, carry_out
from bellman_tui.workbench.history import as_fractions
from bellman_tui.workbench.methods import METHODS

LEARNING = [name for name, method in METHODS.items() if method.table]
_SHOWN = 30  # states, when a solution is printed


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(Answer):
    """Values, Q, tied best actions and a greedy policy, by name and as arrays."""

    frame: Frame

    @staticmethod
    def of(frame: Frame, choice: Array | None = None) -> "Solution":
        return Solution(frame.backup, frame.estimate, choice, frame=frame)

    @property
    def rounds(self) -> list[int]:
        """How many states each round of policy iteration changed."""
        return list(self.frame.cycle.rounds)

    @property
    def digits(self) -> int:
        return max(self.frame.scenario.digits, 5)

    @property
    def summary(self) -> str:
        frame, settings = self.frame, self.frame.settings
        parts = [settings.backup + (f", policy {frame.policy.name}" if frame.backup.policy else "")]
        parts.append(f"γ {numbers.gamma(settings.gamma)}")
        if frame.learner:
            parts.append(
                f"{METHODS[settings.method].title} after "
                f"{counted(len(frame.learner.episodes), 'episode')}"
            )
        elif frame.cycle.rounds:
            parts.append(
                f"policy iteration; its rounds changed {', '.join(map(str, self.rounds))} states"
            )
        else:
            parts.append(
                "true values" if frame.solved else f"after sweep {frame.sweep}, {settings.order}"
            )
        return f"{frame.scenario.title}: {' · '.join(parts)}"

    def __repr__(self) -> str:
        return f"{self.summary}\n{value_table(self, self.digits, _SHOWN)}"

    def _repr_html_(self) -> str:
        rows = [("state", "value", "best actions"), *value_rows(self, self.digits, _SHOWN)]
        rows += [("…", "", "")] * (self.backup.mdp.size > _SHOWN)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows
        )
        return (
            f'<table class="tex2jax_ignore"><caption>{escape(self.summary)}</caption>{body}</table>'
        )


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
    **settings: object,
) -> Scenario:
    """The scenario with these settings in place of its own."""
    if not isinstance(scenario, Scenario | str | Path):
        raise InputError(
            f"a {type(scenario).__name__} is not a scenario; make one with from_gymnasium, "
            "from_arrays, from_networkx or from_function"
        )
    if strangers := settings.keys() - SETTINGS.keys():
        problem = unknown("setting", min(strangers), SETTINGS)
        raise InputError(f"{problem}; a scenario's parameters go to load")
    scenario = scenario if isinstance(scenario, Scenario) else load(scenario)
    mdp, own = scenario.mdp, None
    if isinstance(policy, list | tuple | np.ndarray):
        policy = rules_from_array(mdp, np.asarray(policy))
    if isinstance(policy, Mapping):
        own = from_rules(mdp, "yours", policy)
    elif policy not in (None, *scenario.policy_names) and _is_file(policy):
        with within(policy):
            own = read_policy(read_text(Path(str(policy))), mdp, printable(Path(str(policy)).name))
    if own:
        scenario = replace(scenario, policies={**scenario.policies, own.name: own})
        policy = own.name
    if initial is not None:
        with within(initial if _is_file(initial) else "initial"):
            given = read_values(read_text(Path(str(initial)))) if _is_file(initial) else initial
            scenario = replace(scenario, initial=starting_values(mdp, given))
    if experience is not None:
        with within(experience):
            moves = read_experience(read_text(Path(str(experience))), mdp)
        scenario = replace(scenario, experience=tuple(moves))
    return replace(
        scenario,
        settings=scenario.settings.change(policy=policy, **settings),
        gamma_assumed=scenario.gamma_assumed and settings.get("gamma") is None,
    )


def solve(
    scenario: Scenario | str | Path,
    *,
    tolerance: float = TOLERANCE,
    sweeps: int | None = None,
    exact: bool = False,
    method: str = "sweeps",
    **settings: Any,
) -> Solution:
    """The true values, within `tolerance`; or, with `sweeps`, the values after that many.

    Settings (`gamma`, `backup`, `policy`, `order`, `table`, `initial`, …) default to the
    scenario's own. `exact` gives Fractions. `method="policy-iteration"` also reports `rounds`.
    """
    method = "sweeps" if method == "value-iteration" else method
    if method == "sweeps" and settings.get("evaluation"):
        raise InputError("`evaluation` is for the method policy-iteration")
    if method not in ("sweeps", "policy-iteration"):
        raise unknown("method", method, ("sweeps", "policy-iteration"))
    if not 0 < tolerance < float("inf") or (sweeps or 0) < 0 or (sweeps or 0) % 1:
        raise InputError("the tolerance must be above 0, and the sweeps a whole number from 0")
    if method == "policy-iteration":
        if sweeps is not None:
            raise InputError(
                "policy iteration runs to its end; `evaluation` sets its sweeps per round"
            )
        settings["evaluation"] = settings.get("evaluation") or "exact"
    frame = setting_up.start(prepared(scenario, method=method, **settings))
    try:
        if method == "policy-iteration":
            return _by_policy_iteration(frame, exact)
        frame = as_fractions(frame) if exact else frame
        return _true(frame, tolerance) if sweeps is None else _swept(frame, sweeping.sweep, sweeps)
    finally:
        forget()  # the caller decides how long a large model lives


def _true(frame: Frame, tolerance: float) -> Solution:
    frame = sweeping.jump(frame, tolerance)
    undiscounted = frame.settings.gamma == 1 and not frame.backup.policy
    return Solution.of(frame, truth(frame.backup, tolerance).choice if undiscounted else None)


def _swept(frame: Frame, sweep: Command, count: int) -> Solution:
    for done in range(int(count)):
        report("Sweeping", done / count)
        frame = sweep(frame)
    return Solution.of(frame)


def _by_policy_iteration(frame: Frame, exact: bool) -> Solution:
    frame = carry_out(frame, iterating.whole_cycle)
    choice = frame.policy.choice(frame.mdp) if frame.policy.is_deterministic else None
    if exact:
        frame = replace(as_fractions(replace(frame, solved=True)), cycle=frame.cycle)
    if choice is None:  # a mixture of tied actions; any one of them might loop at γ = 1
        choice = truth(replace(frame.backup, policy=None)).choice
    return Solution.of(frame, choice)


def learn(
    scenario: Scenario | str | Path, method: str, *, episodes: int | None = None, **settings: Any
) -> Solution:
    """Run a learning method, and return what it has learnt.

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
    if not frame.learner:
        count = sampling.MANY_SWEEPS if episodes is None else episodes
        return _swept(frame, sampling.linear_sweep, count)
    learner = frame.learner
    while (share := learner.share_done(episodes)) < 1:
        report(f"Episode {len(learner.episodes) + 1:,}", share)
        learner.replayed %= len(frame.scenario.experience) or 1  # never mix in random moves
        learner.run_episode()
    return Solution.of(replace(frame, estimate=learner.estimate()))


def explore(scenario: Scenario | str | Path, **settings: Any) -> None:
    """Open the app on this scenario, and return when the learner quits."""
    from bellman_tui.ui.app import run

    run(prepared(scenario, **settings))
