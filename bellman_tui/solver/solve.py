"""Chooses how to find the true values of a backup.

Costs are solved as negative rewards, and a horizon by that many backups. Without a horizon, a
policy is evaluated as the optimum of the model that it leaves, which has one action a state.
"""

from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Backup, greedy
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats, negated
from bellman_tui.model.problem import Problem
from bellman_tui.model.segments import first_true
from bellman_tui.solver.decisions import faded
from bellman_tui.solver.direct.howard import improve_until_stable
from bellman_tui.solver.direct.linear import BeyondFloats
from bellman_tui.solver.direct.undiscounted import solve_undiscounted
from bellman_tui.solver.horizon import solve_within
from bellman_tui.solver.result import Truth
from bellman_tui.solver.sweeping.iterate import iterate
from bellman_tui.solver.sweeping.rivals import Rivals

# Up to here a direct solve is cheap, and makes every digit on the screen right.
POLISH_STATES = 1000
POLISH_OUTCOMES = 200_000
_DIRECT_SOLVES = 4  # that may help along the sweeps of a larger model


def solve(backup: Backup, tolerance: float) -> Truth:
    """The backup's true values, in its model's kind of number."""
    problem = backup.problem
    if problem.minimises:
        return _solve_costs(backup, tolerance)
    if problem.horizon is not None:
        return solve_within(backup, problem.horizon)
    if problem.mdp.is_small and not problem.mdp.is_exact:
        return _solve_in_floats_or_fractions(backup, tolerance)
    return _solve_endless(backup, tolerance)


def _solve_costs(backup: Backup, tolerance: float) -> Truth:
    """Solve with each cost as a negative reward, and turn the values back into costs."""
    as_rewards = solve(replace(backup, problem=backup.problem.as_rewards), tolerance)
    one_move_fewer = as_rewards.one_move_fewer
    if one_move_fewer is not None:
        one_move_fewer = replace(one_move_fewer, table=negated(one_move_fewer.table))
    values = negated(as_rewards.values)
    return replace(as_rewards, backup=backup, values=values, one_move_fewer=one_move_fewer)


def _solve_in_floats_or_fractions(backup: Backup, tolerance: float) -> Truth:
    """Solve a small model in floats and, where they cannot tell, again in fractions."""
    try:
        in_floats = _solve_endless(backup, tolerance)
    except BeyondFloats:
        nearly_optimal = None
    else:
        if backup.policy is not None or not faded(backup, in_floats.estimate()).any():
            return in_floats
        nearly_optimal = in_floats.choice

    policy = None if backup.policy is None else backup.policy.exact
    exact = _solve_endless(Backup(backup.problem.exact, policy), tolerance, nearly_optimal)
    try:
        values = floats(exact.values)
    except OverflowError:
        raise InputError(_("these values are too large for floating-point numbers")) from None
    return Truth(backup, exact.solved, values, np.zeros(backup.mdp.size), choice=exact.choice)


def _solve_endless(backup: Backup, tolerance: float, nearly_optimal: Array | None = None) -> Truth:
    """Solve a problem of rewards that has no horizon."""
    mdp = backup.mdp
    if backup.policy is not None:
        mdp = mdp.under(backup.policy.weights)
    if backup.gamma == 1:
        values, rounding, choice = solve_undiscounted(mdp, nearly_optimal)
        return _to_rounding(backup, mdp, values, rounding, choice)
    if mdp.is_exact:
        return _polish(backup, mdp, mdp.zeros())

    gamma = float(backup.gamma)
    if mdp.size <= POLISH_STATES and len(mdp.reward) <= POLISH_OUTCOMES:
        return _polish(backup, mdp, iterate(mdp, gamma, tolerance).values)
    swept = iterate(mdp, gamma, tolerance, Rivals(backup), _DIRECT_SOLVES)
    if swept.bound is not None:
        return Truth(backup, mdp, swept.values, bound=swept.bound)
    if swept.rounding is not None:
        return _to_rounding(backup, mdp, swept.values, swept.rounding)
    return _polish(backup, mdp, swept.values)


def _polish(backup: Backup, mdp: MDP, v: Array) -> Truth:
    """Finish with direct solves, from the policy that is greedy for `v`."""
    optimality = Backup(Problem(mdp, backup.gamma))
    start = greedy(mdp, optimality.q_from_v(v, mdp.whole))
    evaluation, choice, _looping = improve_until_stable(mdp, backup.gamma, start)
    # Of actions that are as good as the one found, take the first, whatever the way here was.
    as_good = evaluation.gain >= -evaluation.least_gain[choice[mdp.pair_state]]
    first = first_true(as_good, mdp.first_pair)
    choice = np.where(first >= 0, np.minimum(first, choice), choice)
    return _to_rounding(backup, mdp, evaluation.values, evaluation.rounding, choice)


def _to_rounding(
    backup: Backup, mdp: MDP, v: Array, rounding: Array, choice: Array | None = None
) -> Truth:
    """The result for values that are right to their rounding. One that is only rounding is 0."""
    if not mdp.is_exact:
        v = np.where(np.abs(v) <= rounding, 0.0, v)
    return Truth(backup, mdp, v, floats(rounding), choice=choice)
