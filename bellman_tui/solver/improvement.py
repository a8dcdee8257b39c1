"""The proof that policy iteration's stable policy is really optimal.

A policy that is stable on rough values need not be optimal. Nor need one that is stable on its
true values, where ties hide a gain that very many moves would add up.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, best_value
from bellman_tui.algorithms.policy_iteration import Improvement, improve_policy, taking
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.numbers import Array, floats, gaps, ranked
from bellman_tui.model.policy import Policy
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth

_NO_STATES = np.zeros(0, int)


class CheckedImprovement(NamedTuple):
    """A round of improvement, and what the solver found if no Q was better."""

    improvement: Improvement
    corrected: bool = False  # the policy changed all the same: over many moves, another earns more
    optimum: Estimate | None = None  # the policy's true values, once it is proven optimal


def check_improvement(
    backup: Backup, values: Estimate, improvement: Improvement, is_solved: bool, was_corrected: bool
) -> CheckedImprovement:
    """If this improvement of the backup's policy changed nothing, see whether that is the end.

    `is_solved` says that the values are that policy's true ones, and `was_corrected` that an
    earlier round was corrected.
    """
    if len(improvement.changed):
        return CheckedImprovement(improvement)
    if is_solved:
        return _conclude(backup, values, improvement, was_corrected)
    if _has_converged(backup, values):  # a last try, on values that cannot hide a better Q
        true_values = truth(backup).estimate(values.kind)
        improvement = improve_policy(backup, true_values)
        return check_improvement(backup, true_values, improvement, True, was_corrected)
    return CheckedImprovement(improvement)


def _has_converged(backup: Backup, values: Estimate) -> bool:
    """Whether more sweeps of this stable policy would change nothing that matters."""
    mdp = backup.mdp
    v = values.v(backup)
    if backup.gamma == 1:
        errors = gaps(v, truth(backup).values)
        return bool((errors <= allowed_error(floats(v)) / 1e3).all())
    best = best_value(backup.problem, backup.q_from_v(v, mdp.whole), mdp.whole)
    error_bounds = gaps(best, v[mdp.live]) / (1 - backup.gamma)
    return bool((error_bounds <= allowed_error(floats(v[mdp.live]))).all())


def _conclude(
    backup: Backup, values: Estimate, stable: Improvement, was_corrected: bool
) -> CheckedImprovement:
    """No Q is better by the policy's true values. Unless a tie hides something, it is optimal."""
    mdp = backup.mdp
    policy = stable.before
    choice = policy.choice(mdp)
    if _ties_can_mislead(backup, values):
        optimum = truth(Backup(backup.problem))
        optimal_choice = decide(optimum.backup, optimum.estimate()).choice
        short_states = _falling_short(values.v(backup), optimum.values, optimum.error)
        changed = short_states[policy.weights[optimal_choice[short_states]] < 1]
        if len(changed) and was_corrected:  # rounding undid that, and would do so for ever
            optimal = taking(mdp, policy, mdp.live, optimal_choice)
            optimal_values = optimum.estimate(values.kind)
            return CheckedImprovement(stable._replace(after=optimal), optimum=optimal_values)
        if len(changed):
            corrected = taking(mdp, policy, changed, optimal_choice)
            improvement = stable._replace(after=corrected, changed=changed)
            return CheckedImprovement(improvement, corrected=True)
        if not policy.is_deterministic:
            choice = optimal_choice  # one action of a mixture might never end
    return _heading_onward(backup, replace(values, choice=choice), policy, stable)


def _heading_onward(
    backup: Backup, values: Estimate, policy: Policy, stable: Improvement
) -> CheckedImprovement:
    """The optimal policy, made to head for better states where actions are too close to tell."""
    mdp = backup.mdp
    decisions = decide(backup, values)
    goes_astray = (policy.weights > 0) & decisions.too_close[mdp.pair_state]
    goes_astray[decisions.choice[mdp.live]] = False
    states = np.flatnonzero(mdp.states_having(goes_astray))
    improvement = stable._replace(after=taking(mdp, policy, states, decisions.choice))
    return CheckedImprovement(improvement, optimum=replace(values, choice=decisions.choice))


def _ties_can_mislead(backup: Backup, values: Estimate) -> bool:
    """Whether actions that tie could still differ by more than is allowed, over many moves.

    At γ = 1, inside a losing loop every Q is -inf, and an action that waits for free has the Q
    of the state itself. Near γ = 1, a difference that rounding hides is earned at every move.
    """
    if backup.gamma == 1:
        return True
    mdp = backup.mdp
    possible_loss = 2 * values.margin(backup, mdp.whole) / (1 - backup.gamma)
    allowed = allowed_error(floats(values.v(backup)))[mdp.pair_state]
    return bool((values.ties(backup, mdp.whole) & (possible_loss > allowed / 10)).any())


def _falling_short(v: Array, optimal: Array, error: Array) -> Array:
    """The states whose values are not the optimal ones, if any is off by enough to matter."""
    if v.dtype == object:
        return np.flatnonzero(ranked(v) != ranked(optimal))
    shortfall = gaps(v, optimal)
    allowed = allowed_error(np.where(np.isfinite(optimal), optimal, 0))
    if not (shortfall > allowed / 10).any():
        return _NO_STATES
    return np.flatnonzero(shortfall > 4 * error)
