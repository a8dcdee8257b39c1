"""Where a run of sweeps is going, and how fast. These run the ordinary algorithms ahead."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.sweeps import sweeps
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.locale import _
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.numbers import Array, distance, gaps
from bellman_tui.model.policy import Policy
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import Settings
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods import policy_iteration
from bellman_tui.workbench.methods.sweeps import HOPELESS_SWEEPS
from bellman_tui.workbench.methods.table import METHODS

MOST_SWEEPS = 3000
_LEAST_SWEEPS = 50
_MOST_WORK = 2e9  # outcomes read for one result
EVERY_STATE_UP_TO = 1000


class SweepRun(NamedTuple):
    """Everything that decides where some sweeps go."""

    backup: Backup
    first_values: Estimate
    order: str
    theta: float

    @property
    def most_sweeps(self) -> int:
        """As many as can be made in a reasonable time."""
        affordable = _MOST_WORK / len(self.backup.mdp.reward)
        return int(np.clip(affordable, _LEAST_SWEEPS, MOST_SWEEPS))

    def close_enough(self) -> float:
        """The error below which values count as within θ of the true ones."""
        return self.theta + float(truth(self.backup).error.max())


@dataclass(frozen=True, eq=False)
class Trace:
    """A whole run of sweeps. Entry k of each array is after k of them."""

    delta: Array
    error: Array  # the largest distance to the true values
    bound: Array | None  # γᵏ · Δ₁ / (1 - γ)
    values: Array  # a column for each state, or just one for the state asked for
    optimal_from: int | None  # every greedy action is optimal from this sweep on
    sweeps_needed: int | None


class _Moment(NamedTuple):
    values: Estimate
    delta: float
    error: float


def _moments(run: SweepRun, least_sweeps: int = 1) -> Iterator[_Moment]:
    """The start, then each sweep until both the change and the error are below θ."""
    true = truth(run.backup)
    goal = true.estimate(run.first_values.kind).table
    close_enough = run.close_enough()
    limit = run.most_sweeps if np.isfinite(true.values).all() else HOPELESS_SWEEPS
    yield _Moment(run.first_values, np.nan, distance(run.first_values.table, goal))

    table = SweptTable(run.backup, run.first_values, run.order)
    for count, delta in enumerate(islice(sweeps(table), max(limit, least_sweeps)), 1):
        report(_("Sweep {number:,}").format(number=count))
        error = distance(table.after.table, goal)
        yield _Moment(table.after, delta, error)
        has_arrived = delta < run.theta and error < close_enough
        if count >= least_sweeps and (has_arrived or delta == 0):
            return


def _true_from(holds: list[bool]) -> int | None:
    """The first place from which it holds to the end, if it holds at the end."""
    if not holds[-1]:
        return None
    failures = [place for place, held in enumerate(holds) if not held]
    return failures[-1] + 1 if failures else 0


def trace(run: SweepRun, only_state: int | None = None, least_sweeps: int = 1) -> Trace:
    backup = run.backup
    optimality = Backup(backup.problem)
    is_optimal = truth(optimality).estimate().ties(optimality, backup.mdp.whole)
    states = None if only_state is None else np.array([only_state])

    deltas = []
    errors = []
    values = []
    greedy_is_optimal = []
    for moment in _moments(run, least_sweeps):
        deltas.append(moment.delta)
        errors.append(moment.error)
        values.append(moment.values.v(backup, states))
        is_greedy = moment.values.ties(backup, backup.mdp.whole)
        greedy_is_optimal.append(not (is_greedy & ~is_optimal).any())

    gamma = float(backup.gamma)
    bound = None
    if gamma < 1:
        bound = gamma ** np.arange(len(deltas)) * deltas[1] / (1 - gamma)
    optimal_from = _true_from(greedy_is_optimal)
    needed = _close_from(run, errors)
    return Trace(np.array(deltas), np.array(errors), bound, np.array(values), optimal_from, needed)


def sweeps_needed(run: SweepRun) -> int | None:
    """To bring the error below θ; None if that takes too many."""
    return _close_from(run, [moment.error for moment in _moments(run)])


def _close_from(run: SweepRun, errors: list[float]) -> int | None:
    close_enough = run.close_enough()
    return _true_from([error < close_enough for error in errors])


class Cost(NamedTuple):
    """The work that policy iteration does."""

    backups: int | None  # of one state each; None if it takes too many
    rounds: int
    solves: int


def policy_iteration_cost(
    scenario: Scenario, settings: Settings, policy: Policy, values: Estimate
) -> Cost:
    """What policy iteration spends to come within θ of V*. An improvement counts as a sweep."""
    evaluation = "theta" if settings.evaluation == "exact" else settings.evaluation
    method = policy_iteration.NAME
    settings = replace(settings, method=method, backup="expectation", evaluation=evaluation)
    frame = METHODS[method].start(Frame(scenario, settings, policy, values.only_numbers()))
    to_optimum = SweepRun(Backup(frame.problem), values, settings.order, settings.theta)
    goal = truth(to_optimum.backup).values
    close_enough = to_optimum.close_enough()

    steps = policy_iteration.to_optimum(frame)
    solves = 0
    for step_count in range(5 * to_optimum.most_sweeps):
        rounds = len(frame.report.rounds)
        report(_("Policy iteration, round {number}").format(number=rounds + 1))
        step = None if distance(frame.v, goal) < close_enough else next(steps, None)
        if step is None:
            return Cost((step_count - solves) * len(frame.mdp.live), rounds, solves)
        frame = step.frame
        if frame.change.anchor:
            solves += 1
    return Cost(None, len(frame.report.rounds), solves)


class Astray(NamedTuple):
    """A state that sweeps will never bring to its true value."""

    state: int
    value: float | None  # where it settles; None if it goes round for ever


def astray(run: SweepRun) -> Astray | None:
    """At γ = 1, a loop can hold a wrong value. Find a state with a finite value where one does."""
    backup = run.backup
    true = truth(backup).values
    is_finite = np.isfinite(true)
    if not is_finite.any():
        return None
    allowed = allowed_error(np.where(is_finite, true, 0))

    seen = set()
    v = run.first_values.v(backup)
    table = SweptTable(backup, run.first_values, run.order)
    for _delta in islice(sweeps(table), run.most_sweeps // 10):
        report(_("Checking where the sweeps lead"))
        before = v
        v = table.after.v(backup)
        has_settled = (gaps(v, before) <= 1e-7 * allowed)[is_finite].all()
        fingerprint = hash(v.tobytes())
        if has_settled or fingerprint in seen:
            errors = np.maximum(gaps(before, true), gaps(v, true))
            excess = np.where(is_finite, errors, 0) / allowed
            state = int(excess.argmax())
            if excess[state] <= 1:
                return None
            return Astray(state, float(v[state]) if has_settled else None)
        seen.add(fingerprint)
    return None
