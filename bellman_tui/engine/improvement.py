"""Policy improvement: act greedily on the current values."""

from typing import NamedTuple

import numpy as np

from bellman_tui.engine.backup import Backup, Estimate, best, greedy, tied_for_best
from bellman_tui.engine.truth import TOLERANCE, allowed_error, truth
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, distance, floats, magnitude, ranked
from bellman_tui.model.policy import Policy


class Improvement(NamedTuple):
    before: Policy
    after: Policy
    changed: Array  # the states whose action changed
    q: Array  # the values that were compared
    by_loops: bool  # no Q was better, but the model's loops showed a better policy
    proven: bool  # nothing changed, and the values are within the tolerance of the optimum
    bound: float = 0  # on the distance to the optimum, from the residual


def improve(
    mdp: MDP, gamma: float, policy: Policy, estimate: Estimate, solved: bool
) -> Improvement:
    """`solved` says that the estimate is this policy's true value."""
    backup = Backup(mdp, gamma, policy)
    q, v = estimate.q(backup, mdp.whole), estimate.v(backup)
    # A state keeps its action on a tie; otherwise two equal actions could swap for ever.
    worse = (policy.weights > 0) & ~tied_for_best(q, mdp.whole, estimate.error)
    changes = np.bincount(mdp.pair_state[worse], minlength=mdp.size) > 0
    choice, by_loops, proven = greedy(mdp, q), False, False
    bound = 0.0
    if not changes.any():
        allowed = allowed_error(TOLERANCE, magnitude(v), mdp)
        if gamma < 1:
            residual = distance(best(backup.q_from_v(v, mdp.whole), mdp.whole), v[mdp.live])
            bound = residual / (1 - gamma)
            proven = solved or bound <= allowed
        elif solved or distance(v, truth(backup).values) <= 1e-12 * magnitude(v):
            changes, choice = _better_loops(mdp, v)
            by_loops, proven = bool(changes.any()), not changes.any()
    changed = np.flatnonzero(changes)
    if not len(changed):
        return Improvement(policy, policy, changed, q, False, proven, bound)
    weights = np.where(changes[mdp.pair_state], 0.0, policy.weights)
    weights[choice[changed]] = 1
    return Improvement(policy, Policy("improved", weights), changed, q, by_loops, False)


def _better_loops(mdp: MDP, v: Array) -> tuple[Array, Array]:
    """At γ = 1, the states that should leave a losing loop or enter a better one, and how.

    One backup cannot see this: inside a losing loop every Q is -inf, and an action that waits
    for free has the Q of the state itself.
    """
    from bellman_tui.engine.solver.undiscounted import outlook

    view, v = outlook(mdp), floats(v)
    leaves = ranked(np.where(np.isfinite(v), 0, v)) < ranked(view.limit)
    if leaves.any():
        return leaves, view.choice
    return (view.rest >= 0) & (v < -1e-12 * max(magnitude(v), mdp.reward_scale)), view.rest
