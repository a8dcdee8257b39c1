"""Where a run of sweeps is going, and how fast. These replay the ordinary commands."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.sweeps import sweep
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.numbers import Array, distance, gaps
from bellman_tui.model.policy import Policy
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import Settings
from bellman_tui.solver.truth import truth
from bellman_tui.workbench import iterating
from bellman_tui.workbench.frame import Frame

MOST_SWEEPS = 3000
_MOST_WORK = 2e9  # outcomes read by one study
EVERY_STATE_UP_TO = 1000


def _limit(backup: Backup) -> int:
    return int(np.clip(_MOST_WORK / len(backup.mdp.reward), 50, MOST_SWEEPS))


@dataclass(frozen=True, eq=False)
class Trace:
    """Entry k is after k sweeps from the run's origin."""

    delta: Array
    error: Array  # the largest distance to the true values
    bound: Array | None  # γᵏ · Δ₁ / (1 - γ)
    values: Array  # a column for each state, or just one for the state asked for
    optimal_from: int | None  # every greedy action is optimal from this sweep on
    sweeps_needed: int | None


class _Moment(NamedTuple):
    estimate: Estimate
    delta: float
    error: float


def _run(
    backup: Backup, estimate: Estimate, order: str, theta: float, at_least: int = 1
) -> Iterator[_Moment]:
    """The start, then each sweep until both the change and the error are below θ."""
    found = truth(backup)
    goal = found.estimate(estimate.kind).table
    limit = max(_limit(backup) if np.isfinite(found.values).all() else 100, at_least)
    delta, close = np.nan, theta + found.error.max()
    for done in range(limit + 1):
        error = distance(estimate.table, goal)
        yield _Moment(estimate, delta, error)
        if done >= at_least and (not delta or (delta < theta and error < close)):
            return
        report(f"Sweep {done + 1:,}")
        before, estimate = estimate, sweep(backup, estimate, order)
        delta = distance(before.table, estimate.table)


def _from(good: list[bool]) -> int | None:
    return max((k + 1 for k, ok in enumerate(good) if not ok), default=0) if good[-1] else None


def trace(
    backup: Backup, estimate: Estimate, order: str, theta: float, state: int | None, at_least: int
) -> Trace:
    mdp, gamma = backup.mdp, float(backup.gamma)
    best = Backup(backup.problem)
    optimal = truth(best).estimate().ties(best, mdp.whole)
    deltas, errors, values, greedy_ok = [], [], [], []
    for now, delta, error in _run(backup, estimate, order, theta, at_least):
        deltas.append(delta)
        errors.append(error)
        values.append(now.v(backup, None if state is None else np.array([state])))
        greedy = now.ties(backup, mdp.whole)
        greedy_ok.append(not (greedy & ~optimal).any())
    bound = gamma ** np.arange(len(deltas)) * deltas[1] / (1 - gamma) if gamma < 1 else None
    needed = _close_from(errors, backup, theta)
    return Trace(
        np.array(deltas), np.array(errors), bound, np.array(values), _from(greedy_ok), needed
    )


def _close_from(errors: list[float], backup: Backup, theta: float) -> int | None:
    close = theta + truth(backup).error.max()
    return _from([error < close for error in errors])


def sweeps_needed(backup: Backup, estimate: Estimate, order: str, theta: float) -> int | None:
    """To bring the error below θ; None if the study gave up."""
    return _close_from([now.error for now in _run(backup, estimate, order, theta)], backup, theta)


class Cost(NamedTuple):
    backups: int | None  # of one state each; None if the study gave up
    rounds: int
    solves: int


def policy_iteration_cost(
    scenario: Scenario, settings: Settings, policy: Policy, estimate: Estimate
) -> Cost:
    """What policy iteration spends to come within θ of V*. An improvement counts as a sweep."""
    evaluation = "theta" if settings.evaluation == "exact" else settings.evaluation
    settings = replace(
        settings, method="policy-iteration", backup="expectation", evaluation=evaluation
    )
    frame = Frame(scenario, settings, policy, iterating.finite(estimate), (0, estimate))
    goal, solves = truth(Backup(frame.problem)), 0
    close = settings.theta + goal.error.max()
    for steps in range(5 * _limit(frame.backup)):
        command = iterating.whole_cycle(frame)
        if not command or distance(frame.v, goal.values) < close:
            return Cost((steps - solves) * len(frame.mdp.live), len(frame.cycle.rounds), solves)
        report(f"Policy iteration, round {len(frame.cycle.rounds) + 1}")
        frame = command(frame)
        solves += frame.change.anchor
    return Cost(None, len(frame.cycle.rounds), solves)


class Astray(NamedTuple):
    state: int
    value: float | None  # where the state settles; None if it goes round for ever


def astray(backup: Backup, estimate: Estimate, order: str) -> Astray | None:
    """At γ = 1, a state with a finite true value that these sweeps will never bring there."""
    true = truth(backup).values
    finite, seen = np.isfinite(true), set()
    allowed = allowed_error(np.where(finite, true, 0))
    v = estimate.v(backup)
    for _ in range(_limit(backup) // 10 if finite.any() else 0):
        report("Checking where the sweeps lead")
        off = gaps(v, true)
        off[~finite] = 0
        before, estimate = v, sweep(backup, estimate, order)
        v = estimate.v(backup)
        still = (gaps(v, before) <= 1e-7 * allowed)[finite].all()
        if still or (mark := hash(v.tobytes())) in seen:
            off = np.maximum(off, np.where(finite, gaps(v, true), 0)) / allowed
            state = int(off.argmax())
            return Astray(state, float(v[state]) if still else None) if off[state] > 1 else None
        seen.add(mark)
    return None
