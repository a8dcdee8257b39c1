"""Policy improvement: act greedily on the current values."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, best
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.numbers import Array, floats, gaps, ranked
from bellman_tui.model.policy import Policy
from bellman_tui.model.segments import first_true
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth


class Improvement(NamedTuple):
    """One round of policy improvement."""

    before: Policy
    after: Policy
    changed: Array  # the states whose action changed for a better one
    q: Array  # the values that were compared
    by_loops: bool = False  # no Q was better, but over many moves another policy earns more
    optimum: Estimate | None = None  # the policy's true values, once it is proven optimal

    @property
    def proven(self) -> bool:
        return self.optimum is not None


def improve(backup: Backup, estimate: Estimate, solved: bool, corrected: bool) -> Improvement:
    """Improve the backup's policy.

    `solved` says that the estimate is that policy's true value, and `corrected` that an earlier
    round went `by_loops`.
    """
    mdp, policy = backup.mdp, backup.policy
    assert policy
    q, ties = estimate.q(backup, mdp.whole), estimate.ties(backup, mdp.whole)
    # A state keeps its action on a tie; otherwise two equal actions could swap for ever.
    changed = np.unique(mdp.pair_state[(policy.weights > 0) & ~ties])
    if len(changed):
        after = _switched(backup, changed, first_true(ties, mdp.first_pair))
        return Improvement(policy, after, changed, q)
    if solved:
        return _conclude(backup, estimate, q, corrected)
    if _has_converged(backup, estimate):  # a last check, on values that cannot hide a better Q
        return improve(backup, truth(backup).estimate(estimate.kind), True, corrected)
    return Improvement(policy, policy, changed, q)


def _has_converged(backup: Backup, estimate: Estimate) -> bool:
    """Whether more sweeps of this stable policy would change nothing that matters."""
    mdp, v = backup.mdp, estimate.v(backup)
    if backup.gamma == 1:
        return bool((gaps(v, truth(backup).values) <= allowed_error(floats(v)) / 1e3).all())
    residual = gaps(best(backup.q_from_v(v, mdp.whole), mdp.whole), v[mdp.live])
    return bool((residual / (1 - backup.gamma) <= allowed_error(floats(v[mdp.live]))).all())


def _conclude(backup: Backup, estimate: Estimate, q: Array, corrected: bool) -> Improvement:
    """No Q is better by the policy's true values. Unless a tie hides something, it is optimal."""
    mdp, policy = backup.mdp, backup.policy
    assert policy
    choice = policy.choice(mdp)
    if _ties_can_mislead(backup, estimate):
        found = truth(replace(backup, policy=None))
        way = decide(found.backup, found.estimate()).choice
        differing = _differing(estimate.v(backup), found.values, found.error)
        changed = differing[policy.weights[way[differing]] < 1]
        if len(changed) and corrected:  # rounding undid the correction, and would do so for ever
            after, optimum = _switched(backup, mdp.live, way), found.estimate(estimate.kind)
            return Improvement(policy, after, changed[:0], q, optimum=optimum)
        if len(changed):
            return Improvement(policy, _switched(backup, changed, way), changed, q, by_loops=True)
        choice = choice if policy.is_deterministic else way  # one of a mixture might never end
    decisions = decide(backup, replace(estimate, choice=choice))
    astray = (policy.weights > 0) & decisions.too_close[mdp.pair_state]
    astray[decisions.choice[mdp.live]] = False
    after = _switched(backup, np.unique(mdp.pair_state[astray]), decisions.choice)
    optimum = replace(estimate, choice=decisions.choice)
    return Improvement(policy, after, np.zeros(0, int), q, optimum=optimum)


def _ties_can_mislead(backup: Backup, estimate: Estimate) -> bool:
    """Whether actions that tie could still differ by more than is allowed, over many moves.

    At γ = 1, inside a losing loop every Q is -inf, and an action that waits for free has the Q
    of the state itself. Near γ = 1, a difference that rounding hides is earned at every move.
    """
    if backup.gamma == 1:
        return True
    mdp = backup.mdp
    loss = 2 * estimate.margin(backup, mdp.whole) / (1 - backup.gamma)
    allowed = allowed_error(floats(estimate.v(backup)))[mdp.pair_state]
    return bool((estimate.ties(backup, mdp.whole) & (loss > allowed / 10)).any())


def _differing(v: Array, optimal: Array, error: Array) -> Array:
    """The states whose values are not the optimal ones, if any is off by enough to matter."""
    if v.dtype == object:
        return np.flatnonzero(ranked(v) != ranked(optimal))
    apart = gaps(v, optimal)
    matters = apart > allowed_error(np.where(np.isfinite(optimal), optimal, 0)) / 10
    return np.flatnonzero((apart > 4 * error) & matters.any())


def _switched(backup: Backup, states: Array, choice: Array) -> Policy:
    """The backup's policy, but taking the pair of `choice` in these states."""
    assert backup.policy
    if not len(states):
        return backup.policy
    weights = np.where(np.isin(backup.mdp.pair_state, states), 0.0, floats(backup.policy.weights))
    weights[choice[states]] = 1
    return Policy("improved", weights)
