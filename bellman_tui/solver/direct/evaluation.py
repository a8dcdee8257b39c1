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


class Evaluation(NamedTuple):
    """A policy's values, and for each pair what taking it once would gain."""

    values: Array
    rounding: Array  # how far each value may be off
    gain: Array  # Q - V, with both as low as rounding allows
    doubt: Array  # how much rounding may be in Q and V together
    least_gain: Array  # that is worth changing the policy for


def evaluate(mdp: MDP, gamma: Number, choice: Array) -> Evaluation:
    """`choice` holds a pair for each state, or -1 for a state that is held at 0."""
    equations = Equations(mdp, gamma, choice)
    taken, state = choice[equations.live], mdp.pair_state
    v = equations.solve(mdp.expected_reward[taken])
    if mdp.is_exact:
        gain = Backup(Problem(mdp, gamma)).q_from_v(v, mdp.whole) - v[state]
        nothing = mdp.zeros(len(gain))
        return Evaluation(v, mdp.zeros(), gain, nothing, nothing)

    if one_minus(gamma) < 1e-11:
        equations.check_reach()
    for _ in range(_MOST_CORRECTIONS):
        advantage, size = _advantages(mdp, float(gamma), v)
        correction, scale = equations.solve(advantage[taken]), equations.solve(size[taken])
        if (np.abs(correction) <= 1e-8 * scale + TINY).all():  # the next would be its square
            break
        v = v + correction
    else:
        raise BeyondFloats

    # Judging by the lowest that each value can be, a sure action beats one that only looks better.
    rounding, noise = _STEP_ROUNDING * np.abs(scale), _STEP_ROUNDING * size + TINY
    lowest = correction - rounding
    gain = advantage - noise + gamma * mdp.whole.expect(lowest) - lowest[state]
    doubt = noise + gamma * mdp.whole.expect(rounding) + rounding[state]
    # A gain below the doubt still counts if, made at every move, it would show in the values.
    earned_each_move = mdp.reward_size + one_minus(gamma) * np.abs(v[state])
    least_gain = noise + np.minimum(2 * doubt, 1e-11 * earned_each_move)
    return Evaluation(v + correction, rounding, gain, doubt, least_gain)


@np.errstate(invalid="ignore", over="ignore")  # such values fail the caller's test
def _advantages(mdp: MDP, gamma: float, v: Array) -> tuple[Array, Array]:
    """Q - V for each pair, and the size of the terms that it adds up."""
    here = v[mdp.pair_state]
    after = np.where(mdp.ends, 0, v[mdp.next_state])
    rises = mdp.probability * (after - np.repeat(here, np.diff(mdp.first_outcome)))
    discounted_away = one_minus(gamma) * here
    advantage = mdp.expected_reward + gamma * mdp.per_pair(rises) - discounted_away
    size = mdp.reward_size + gamma * mdp.per_pair(np.abs(rises)) + np.abs(discounted_away)
    return advantage, size
