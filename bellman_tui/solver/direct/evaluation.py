"""A deterministic policy's values, each right to its own rounding, and what other actions gain.

Near γ = 1 a value is far larger than a reward, so Q - V is lost in the rounding of both. Written
with differences between values, it has only the rounding of those differences:

    Q(s,a) - V(s) = R(s,a) + γ Σ p(s′|s,a) [V(s′) - V(s)] - (1 - γ) V(s)

For the policy's own actions this should be 0. Solving the equations again with what is left in
place of the rewards gives the correction to V (iterative refinement). Solving them with the
rounding in place of the rewards gives how far V can still be off.
"""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import TINY, Array, Number, one_minus
from bellman_tui.model.problem import Problem
from bellman_tui.solver.direct.linear import BeyondFloats, Equations

_STEP_ROUNDING = 5e-16  # of Q - V, as a share of the terms that it adds up
_MOST_CORRECTIONS = 20
_LAST_CORRECTION = 1e-8  # as a share of the scale; the next would be its square
_NEARLY_UNDISCOUNTED = 1e-11  # with 1 - γ below this, a policy may wander too long for floats
_VISIBLE_SHARE = 1e-11  # of what a move earns


class Evaluation(NamedTuple):
    """A policy's values, and for each pair what taking it once would gain."""

    values: Array
    rounding: Array  # how far each value may be off
    gain: Array  # Q - V, with both as low as rounding allows
    doubt: Array  # how much rounding may be in Q and V together
    least_gain: Array  # that is worth changing the policy for


class _Refined(NamedTuple):
    """Values that need only one last, small correction."""

    values: Array
    correction: Array
    advantage: Array  # Q - V of each pair, before that correction
    size: Array  # of the terms that each advantage adds up
    scale: Array  # those sizes, added up along the policy from each state


def evaluate(mdp: MDP, gamma: Number, choice: Array) -> Evaluation:
    """Evaluate `choice`, which holds a pair for each state, or -1 for a state that is held at 0."""
    equations = Equations(mdp, gamma, choice)
    taken = choice[equations.live]
    if mdp.is_exact:
        return _exact_gains(mdp, gamma, equations.solve(mdp.expected_reward[taken]))
    return _rounded_gains(mdp, gamma, _refined(equations, gamma, taken))


def _exact_gains(mdp: MDP, gamma: Number, v: Array) -> Evaluation:
    """The evaluation in Fractions, where nothing is in doubt."""
    q = Backup(Problem(mdp, gamma)).q_from_v(v, mdp.whole)
    gain = q - v[mdp.pair_state]
    zeros = mdp.zeros(len(gain))
    return Evaluation(v, rounding=mdp.zeros(), gain=gain, doubt=zeros, least_gain=zeros)


def _refined(equations: Equations, gamma: Number, taken: Array) -> _Refined:
    """Solve for the values of the pairs taken, and correct them until that changes little."""
    mdp = equations.mdp
    v = equations.solve(mdp.expected_reward[taken])
    if one_minus(gamma) < _NEARLY_UNDISCOUNTED:
        equations.check_reach()
    for _attempt in range(_MOST_CORRECTIONS):
        advantage, size = _advantages(mdp, float(gamma), v)
        correction = equations.solve(advantage[taken])
        scale = equations.solve(size[taken])
        if (np.abs(correction) <= _LAST_CORRECTION * scale + TINY).all():
            return _Refined(v, correction, advantage, size, scale)
        v = v + correction
    raise BeyondFloats


def _rounded_gains(mdp: MDP, gamma: Number, refined: _Refined) -> Evaluation:
    """The evaluation in floats, with how much of each gain could be rounding."""
    state = mdp.pair_state
    rounding = _STEP_ROUNDING * np.abs(refined.scale)
    noise = _STEP_ROUNDING * refined.size + TINY
    # Judging by the lowest that each value can be, a sure action beats one that only looks better.
    lowest = refined.correction - rounding
    gain = refined.advantage - noise + gamma * mdp.whole.expect(lowest) - lowest[state]
    doubt = noise + gamma * mdp.whole.expect(rounding) + rounding[state]
    # A gain below the doubt still counts if, made at every move, it would show in the values.
    earned_each_move = mdp.reward_size + one_minus(gamma) * np.abs(refined.values[state])
    least_gain = noise + np.minimum(2 * doubt, _VISIBLE_SHARE * earned_each_move)
    return Evaluation(refined.values + refined.correction, rounding, gain, doubt, least_gain)


@np.errstate(invalid="ignore", over="ignore")  # such values fail the caller's test
def _advantages(mdp: MDP, gamma: float, v: Array) -> tuple[Array, Array]:
    """Q - V for each pair, and the size of the terms that it adds up."""
    own_value = v[mdp.pair_state]
    next_value = np.where(mdp.ends, 0, v[mdp.next_state])
    rises = mdp.probability * (next_value - mdp.for_outcomes(own_value))
    discounted_away = one_minus(gamma) * own_value
    advantage = mdp.expected_reward + gamma * mdp.per_pair(rises) - discounted_away
    size = mdp.reward_size + gamma * mdp.per_pair(np.abs(rises)) + np.abs(discounted_away)
    return advantage, size
