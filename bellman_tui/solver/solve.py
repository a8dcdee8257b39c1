"""The one way in to the solver.

A policy is evaluated as the optimum of the model that it leaves, which has one action a state.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, greedy
from bellman_tui.model.errors import InputError
from bellman_tui.model.loops import Links
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.problem import Problem
from bellman_tui.model.segments import first_true
from bellman_tui.solver.decisions import faded
from bellman_tui.solver.direct.howard import improve_until_stable
from bellman_tui.solver.direct.linear import BeyondFloats
from bellman_tui.solver.direct.undiscounted import solve_undiscounted
from bellman_tui.solver.sweeping.iterate import iterate
from bellman_tui.solver.sweeping.rivals import Rivals

# Up to here a direct solve is cheap, and makes every digit on the screen right.
POLISH_STATES, POLISH_OUTCOMES = 1000, 200_000


@dataclass(frozen=True, eq=False)
class Truth:
    """The true values of a backup, and how well they are known."""

    backup: Backup
    solved: MDP  # the model, or the one that the backup's policy leaves
    values: Array
    rounding: Array | None = None  # in each value, if the solver went on until only that was left
    bound: float = 0.0  # on every value's error, if it could stop sooner
    choice: Array | None = None  # a policy of `solved` that earns the values, if one was needed

    @cached_property
    def error(self) -> Array:
        """How far each value may be from the true one."""
        return np.full(len(self.values), self.bound) if self.rounding is None else self.rounding

    def estimate(self, kind: str = "v") -> Estimate:
        """These values as a table of V or of Q."""
        backup = self.backup
        table = self.values if kind == "v" else backup.q_from_v(self.values, backup.mdp.whole)
        return Estimate(kind, table, self.rounding, None if backup.policy else self.choice)

    @cached_property
    def loops(self) -> list[Array]:
        """The closed loops that make values infinite or undefined, as arrays of states."""
        odd = ~np.isfinite(floats(self.values))
        if self.choice is None or not odd.any():
            return []
        label = Links(self.solved).closed_loops(np.where(odd, self.choice, -1))
        states = np.flatnonzero(label >= 0)
        states = states[np.argsort(label[states], kind="stable")]
        return sorted(np.split(states, np.flatnonzero(np.diff(label[states])) + 1), key=min)


def solve(backup: Backup, tolerance: float) -> Truth:
    """In floats. Where they cannot tell and the model is small, fractions take over."""
    mdp = backup.mdp
    may_use_fractions, near = mdp.is_small and not mdp.is_exact, None
    try:
        found = _solve(backup, tolerance)
    except BeyondFloats:
        if not may_use_fractions:
            raise
    else:
        if not may_use_fractions or backup.policy or not faded(backup, found.estimate()).any():
            return found
        near = found.choice
    policy = backup.policy and backup.policy.exact
    exact = _solve(Backup(backup.problem.exact, policy), tolerance, near)
    try:
        values = floats(exact.values)
    except OverflowError:
        raise InputError("these values are too large for floating-point numbers") from None
    return Truth(backup, exact.solved, values, np.zeros(mdp.size), choice=exact.choice)


def _solve(backup: Backup, tolerance: float, near: Array | None = None) -> Truth:
    mdp, gamma = backup.mdp, backup.gamma
    if backup.policy is not None:
        mdp = mdp.under(backup.policy.weights)
    if gamma == 1:
        v, rounding, choice = solve_undiscounted(mdp, near)
        return _to_rounding(backup, mdp, v, rounding, choice)

    v = mdp.zeros()
    if not mdp.is_exact:
        cheap = mdp.size <= POLISH_STATES and len(mdp.reward) <= POLISH_OUTCOMES
        rivals = None if cheap else Rivals(backup)
        swept = iterate(mdp, float(gamma), tolerance, rivals, direct_solves=0 if cheap else 4)
        if not cheap and swept.bound is not None:
            return Truth(backup, mdp, swept.values, bound=swept.bound)
        if not cheap and swept.rounding is not None:
            return _to_rounding(backup, mdp, swept.values, swept.rounding)
        v = swept.values
    start = greedy(mdp, Backup(Problem(mdp, gamma)).q_from_v(v, mdp.whole))
    found, choice, _ = improve_until_stable(mdp, gamma, start)
    # Of actions that are as good as the one found, take the first, whatever the way here was.
    as_good = found.gain >= -found.least_gain[choice[mdp.pair_state]]
    first = first_true(as_good, mdp.first_pair)
    choice = np.where(first >= 0, np.minimum(first, choice), choice)
    return _to_rounding(backup, mdp, found.values, found.rounding, choice)


def _to_rounding(
    backup: Backup, mdp: MDP, v: Array, rounding: Array, choice: Array | None = None
) -> Truth:
    """A value that is nothing but rounding is 0."""
    if not mdp.is_exact:
        v = np.where(np.abs(v) <= rounding, 0.0, v)
    return Truth(backup, mdp, v, floats(rounding), choice=choice)
