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


@dataclass(frozen=True)
class Outlook:
    """The best that each state's loops allow."""

    limit: Array  # inf, -inf, NaN, or 0 for "a number"
    choice: Array  # a policy that attains those ranks
    safe: Array  # the pairs of finite states that keep them finite
    rest: Array  # a pair that stays in a loop of zeros, or -1
    rest_label: Array  # which loop of zeros


def outlook(mdp: MDP) -> Outlook:
    links, size = Links(mdp), mdp.size
    unending = ~mdp.per_pair(mdp.ends, np.logical_or)
    rest_label, resting = links.end_components(
        unending & mdp.per_pair(mdp.reward == 0, np.logical_and)
    )
    loop_choice, balanced = _weigh_loops(links, unending)
    gaining = np.append(loop_choice >= 0, False)

    settled = links.having(resting) | np.append(mdp.terminal, True)
    sure = links.sure_to_reach(settled | gaining)
    safe = links.staying_in(sure)
    infinite = links.can_reach(gaining, safe) if gaining.any() else gaining
    rest = first_true(resting, mdp.first_pair)
    choice = np.where(rest >= 0, rest, links.heading(settled, safe))
    limit = np.where(sure, np.where(infinite, np.inf, 0), -np.inf)[:size]
    if gaining.any():
        onward = np.where(loop_choice >= 0, loop_choice, links.heading(gaining, safe))
        choice = np.where(infinite[:size], onward, choice)
    if not sure.all():
        doomed = ~sure[mdp.pair_state]
        _, wavering = links.end_components(balanced & doomed)
        onward = links.heading(links.having(wavering) | infinite, doomed)
        onward = np.maximum(onward, first_true(wavering, mdp.first_pair))
        limit[onward >= 0] = np.nan
        choice = np.where(sure[:size], choice, np.where(onward >= 0, onward, mdp.first_pair[:-1]))
    return Outlook(limit, choice, safe & ~infinite[mdp.pair_state], rest, rest_label[:size])


def _weigh_loops(links: Links, unending: Array) -> tuple[Array, Array]:
    """Pairs that go round gaining loops (by state), and the pairs of loops that break even."""
    mdp = links.mdp
    loop_choice = np.full(mdp.size, -1)
    # A fair gamble's expected reward may come out a rounding error away from 0.
    noise = 0 if mdp.is_exact or mdp.reward.max() <= 0 else ROUNDING * mdp.reward_size
    if not (unending & (mdp.expected_reward > noise)).any():
        return loop_choice, unending & (mdp.expected_reward >= -noise)
    label, inside = links.end_components(unending)
    balanced = np.zeros(len(inside), bool)
    while len(pairs := np.flatnonzero(inside)):
        # Let every state stop. Either some loop is worth going round for ever, or the values
        # settle, and then a loop breaks even exactly if each of its pairs is as good as the best.
        loops = mdp.restrict(pairs)
        found, choice, looping = improve_until_stable(
            loops, 1, np.full(mdp.size, -1), seek_loop=True
        )
        if not looping.any():
            balanced[pairs] = found.gain >= -1000 * found.doubt
            break
        loop_choice[looping] = pairs[choice[looping]]
        inside = inside & ~np.isin(label[mdp.pair_state], label[:-1][looping])
    return loop_choice, balanced


def solve_undiscounted(mdp: MDP, near: Array | None = None) -> tuple[Array, Array, Array]:
    """The values, the rounding in each, and a policy that earns them in every state.

    `near` is a policy that is thought to be nearly optimal.
    """
    view = outlook(mdp)
    v, rounding = mdp.zeros(), mdp.zeros()
    choice, finite = view.choice.copy(), view.limit == 0
    if len(pairs := np.flatnonzero(view.safe)):
        inner = mdp if view.safe.all() else mdp.restrict(pairs)
        may_stop = finite & (view.rest >= 0)
        start = np.where(inner.terminal | may_stop, -1, np.searchsorted(pairs, choice))
        if near is not None:
            start = _ending_by(inner, np.isin(pairs, near), start)
        elif not mdp.is_exact and inner.decides:
            start = _head_start(inner, start)
        found, taken, _ = improve_until_stable(inner, 1, start, may_stop)
        v, rounding = found.values, found.rounding
        choice[taken >= 0] = pairs[taken[taken >= 0]]
        # To stop is to stay in a loop of zeros, which takes every state of that loop.
        stays = may_stop & np.isin(view.rest_label, view.rest_label[may_stop & (taken < 0)])
        choice[stays] = view.rest[stays]
    v[~finite] = view.limit[~finite]
    return v, rounding, choice


def _head_start(mdp: MDP, ending: Array) -> Array:
    """A nearly optimal policy from sweeps, falling back on `ending` wherever it would loop."""
    swept = iterate(mdp, 1.0, tolerance=0)
    q = Backup(Problem(mdp, 1)).q_from_v(swept.values, mdp.whole)
    best = greedy(mdp, q)
    # Where moves are free, rounding alone would pick among them, and could pick a long wander.
    top = best[mdp.pair_state]
    as_good = (mdp.reward_size[top] == 0) & (q >= q[top] - 1e-11 * np.abs(q[top]))
    as_good[best[mdp.live]] = True
    choice = _ending_by(mdp, as_good, ending)
    return choice if swept.settled or _ends_in_time(mdp, choice) else ending


def _ending_by(mdp: MDP, allowed: Array, otherwise: Array) -> Array:
    """A policy that heads for the end by the allowed pairs wherever they lead there."""
    heading = Links(mdp).heading(np.append(mdp.terminal, True), allowed)
    return np.where(heading >= 0, heading, otherwise)


def _ends_in_time(mdp: MDP, choice: Array) -> bool:
    """Unsettled sweeps may pick a policy that ends too rarely for floats to work out its values."""
    try:
        Equations(mdp, 1, choice).check_reach()
    except BeyondFloats:
        return False
    return True
