"""The optimal values at γ = 1, from the model's loops.

A closed loop is worth 0 if every reward in it is 0, and otherwise inf, -inf or undefined as its
mean reward is positive, negative or zero. So a state is

    inf         if it can reach a gaining loop while sure to avoid losing and undefined ones;
    a number    if, failing that, it is sure to be able to end or to rest in a loop of zeros;
    undefined   if, failing that, it can reach an undefined loop or a state worth inf;
    -inf        otherwise.
"""

from dataclasses import dataclass

import numpy as np

from bellman_tui.algorithms.backup import Backup, greedy
from bellman_tui.model.loops import Links
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import ROUNDING, Array
from bellman_tui.model.problem import Problem
from bellman_tui.model.segments import first_true
from bellman_tui.solver.direct.howard import improve_until_stable
from bellman_tui.solver.direct.linear import BeyondFloats, Equations
from bellman_tui.solver.sweeping.iterate import iterate

_BREAKING_EVEN = 1000  # a pair that loses no more than this many times its doubt loses nothing
_NEARLY_TIED = 1e-11  # the gap between two Q, as a share of the better one


@dataclass(frozen=True)
class Outlook:
    """The best that each state's loops allow."""

    limit: Array  # inf, -inf, NaN, or 0 for "a number"
    choice: Array  # a policy that attains those ranks
    safe: Array  # the pairs of finite states that keep them finite
    rest: Array  # a pair that stays in a loop of zeros, or -1
    rest_label: Array  # which loop of zeros


def solve_undiscounted(mdp: MDP, nearly_optimal: Array | None = None) -> tuple[Array, Array, Array]:
    """The values, the rounding in each, and a policy that earns them in every state.

    `nearly_optimal` is a policy to start from, if one is known.
    """
    outlook = _outlook(mdp)
    if outlook.safe.any():
        v, rounding, choice = _solve_finite(mdp, outlook, nearly_optimal)
    else:
        v = mdp.zeros()
        rounding = mdp.zeros()
        choice = outlook.choice
    not_finite = outlook.limit != 0
    v[not_finite] = outlook.limit[not_finite]
    return v, rounding, choice


def _outlook(mdp: MDP) -> Outlook:
    """Sort the states into inf, numbers, undefined and -inf."""
    links = Links(mdp)
    unending = ~mdp.per_pair(mdp.ends, np.logical_or)
    unrewarded = mdp.per_pair(mdp.reward == 0, np.logical_and)
    rest_label, resting = links.end_components(unending & unrewarded)
    loop_choice, balanced = _weigh_loops(links, unending)
    gaining = np.append(loop_choice >= 0, False)

    settled = links.having(resting) | np.append(mdp.terminal, True)
    sure = links.sure_to_reach(settled | gaining)
    safe = links.staying_in(sure)
    rest = first_true(resting, mdp.first_pair)
    choice = _first_choice(rest, otherwise=links.heading(settled, safe))
    limit = np.where(sure[:-1], 0.0, -np.inf)

    infinite = np.zeros(mdp.size + 1, bool)
    if gaining.any():
        infinite = links.can_reach(gaining, safe)
        limit[(sure & infinite)[:-1]] = np.inf
        to_gain = _first_choice(loop_choice, otherwise=links.heading(gaining, safe))
        choice = np.where(infinite[:-1], to_gain, choice)
    if not sure.all():
        to_undefined = _towards_undefined(links, sure, balanced, infinite)
        limit[to_undefined >= 0] = np.nan
        at_risk = _first_choice(to_undefined, otherwise=mdp.first_pair[:-1])
        choice = np.where(sure[:-1], choice, at_risk)
    return Outlook(limit, choice, safe & ~infinite[mdp.pair_state], rest, rest_label[:-1])


def _first_choice(preferred: Array, otherwise: Array) -> Array:
    """The preferred pair in each state that has one, and the other pair in the rest."""
    return np.where(preferred >= 0, preferred, otherwise)


def _towards_undefined(links: Links, sure: Array, balanced: Array, infinite: Array) -> Array:
    """For each state that is not `sure`, a pair that may do better than -inf, or -1.

    It goes round a loop that breaks even, or heads for one, or for a state that is worth inf.
    """
    mdp = links.mdp
    unsure = ~sure[mdp.pair_state]
    _label, wavering = links.end_components(balanced & unsure)
    heading = links.heading(links.having(wavering) | infinite, unsure)
    return np.asarray(np.maximum(heading, first_true(wavering, mdp.first_pair)))


def _weigh_loops(links: Links, unending: Array) -> tuple[Array, Array]:
    """Pairs that go round gaining loops (by state), and the pairs of loops that break even."""
    mdp = links.mdp
    loop_choice = np.full(mdp.size, -1)
    noise = _reward_noise(mdp)
    can_gain = unending & (mdp.expected_reward > noise)
    if not can_gain.any():
        return loop_choice, unending & (mdp.expected_reward >= -noise)

    label, unweighed = links.end_components(unending)
    balanced = np.zeros(len(unweighed), bool)
    while unweighed.any():
        # Let every state stop. Either some loop is worth going round for ever, or the values
        # settle, and then a loop breaks even exactly if each of its pairs is as good as the best.
        pairs = np.flatnonzero(unweighed)
        loops = mdp.restrict(pairs)
        all_stop = np.full(mdp.size, -1)
        evaluation, choice, looping = improve_until_stable(loops, 1, all_stop, seek_loop=True)
        if not looping.any():
            balanced[pairs] = evaluation.gain >= -_BREAKING_EVEN * evaluation.doubt
            break
        loop_choice[looping] = pairs[choice[looping]]
        gaining_labels = label[:-1][looping]
        unweighed = unweighed & ~np.isin(label[mdp.pair_state], gaining_labels)
    return loop_choice, balanced


def _reward_noise(mdp: MDP) -> Array | int:
    """How far from 0 rounding may put the expected reward of a fair gamble."""
    if mdp.is_exact or mdp.reward.max() <= 0:
        return 0
    return ROUNDING * mdp.reward_size


def _solve_finite(
    mdp: MDP, outlook: Outlook, nearly_optimal: Array | None
) -> tuple[Array, Array, Array]:
    """`solve_undiscounted` by the safe pairs alone, which leaves 0 for what is not a number."""
    pairs = np.flatnonzero(outlook.safe)
    safe_mdp = mdp if outlook.safe.all() else mdp.restrict(pairs)
    may_stop = (outlook.limit == 0) & (outlook.rest >= 0)
    start = np.where(safe_mdp.terminal | may_stop, -1, np.searchsorted(pairs, outlook.choice))
    if nearly_optimal is not None:
        start = _ending_by(safe_mdp, np.isin(pairs, nearly_optimal), start)
    elif not mdp.is_exact and safe_mdp.decides:
        start = _head_start(safe_mdp, start)
    evaluation, safe_choice, _looping = improve_until_stable(safe_mdp, 1, start, may_stop)

    choice = outlook.choice.copy()
    moves = safe_choice >= 0
    choice[moves] = pairs[safe_choice[moves]]
    # To stop is to stay in a loop of zeros, which takes every state of that loop.
    stopped_labels = outlook.rest_label[may_stop & ~moves]
    stays = may_stop & np.isin(outlook.rest_label, stopped_labels)
    choice[stays] = outlook.rest[stays]
    return evaluation.values, evaluation.rounding, choice


def _head_start(mdp: MDP, ending: Array) -> Array:
    """A nearly optimal policy from sweeps, falling back on `ending` wherever it would loop."""
    swept = iterate(mdp, 1.0, tolerance=0)
    q = Backup(Problem(mdp, 1)).q_from_v(swept.values, mdp.whole)
    best = greedy(mdp, q)
    # Where moves are free, rounding alone would pick among them, and could pick a long wander.
    best_of_state = best[mdp.pair_state]
    is_free = mdp.reward_size[best_of_state] == 0
    as_good = is_free & (q >= q[best_of_state] - _NEARLY_TIED * np.abs(q[best_of_state]))
    as_good[best[mdp.live]] = True
    choice = _ending_by(mdp, as_good, ending)
    if swept.settled or _ends_in_time(mdp, choice):
        return choice
    return ending


def _ending_by(mdp: MDP, allowed: Array, otherwise: Array) -> Array:
    """A policy that heads for the end by the allowed pairs wherever they lead there."""
    the_end = np.append(mdp.terminal, True)
    return _first_choice(Links(mdp).heading(the_end, allowed), otherwise)


def _ends_in_time(mdp: MDP, choice: Array) -> bool:
    """Whether the policy ends soon enough for floats. One from unsettled sweeps may not."""
    try:
        Equations(mdp, 1, choice).check_reach()
    except BeyondFloats:
        return False
    return True
