"""Which actions are best, and which of them to take where a tie would mislead.

Two kinds of tie can hide an action that never gets anywhere:

- At γ = 1 waiting costs nothing, so an action that goes round for ever can tie with one that
  earns the value.
- Far from every reward, values differ by less than floats can hold. The actions there are *too
  close to tell*: they look tied, although some lead towards better states.

In both, the *onward* actions are the tied ones that make progress, and the policy takes one.
Actions are also too close to tell where rounding hides a gain that very many moves would add up.
"""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, greedy
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats

_LEVEL = 8  # values within this many of their margins are on one level


class Decisions(NamedTuple):
    """What follows from a table of values."""

    best: Array  # a mask over pairs: those that tie for best
    onward: Array  # a mask over pairs; all false in a state whose tie hides nothing
    too_close: Array  # a mask over states
    choice: Array  # a pair for each state, or -1


def decide(backup: Backup, estimate: Estimate) -> Decisions:
    mdp = backup.mdp
    best = estimate.ties(backup, mdp.whole)
    choice = estimate.choice
    if choice is None:
        choice = greedy(mdp, estimate.q(backup, mdp.whole))
    plain = Decisions(best, np.zeros(len(best), bool), np.zeros(mdp.size, bool), choice)
    if estimate.rounding is None or best.sum() == len(mdp.live):
        return plain
    if not mdp.is_exact:
        plain = plain._replace(
            too_close=_swallowed(backup, estimate, plain) | faded(backup, estimate)
        )
    if backup.gamma == 1:
        return plain if estimate.choice is None else _past_loops(backup, estimate, plain)
    if backup.gamma == 0 or mdp.is_exact:  # no value fades
        return plain
    return _off_the_level(backup, estimate, plain)


def _states_of(mdp: MDP, pairs: Array) -> Array:
    return np.bincount(mdp.pair_state[pairs], minlength=mdp.size) > 0


def _swallowed(backup: Backup, estimate: Estimate, plain: Decisions) -> Array:
    """The states whose tied actions' rewards differ by less than Q can hold, yet add up to much."""
    mdp, margin = backup.mdp, estimate.margin(backup, backup.mdp.whole)
    taken = plain.choice[mdp.pair_state]
    apart = np.abs(mdp.expected_reward - mdp.expected_reward[taken])
    allowed = allowed_error(estimate.v(backup))[mdp.pair_state]
    matters = apart > allowed * max(1 - backup.gamma, 1e-6) / 10
    return _states_of(mdp, plain.best & matters & (apart <= margin + margin[taken]))


def faded(backup: Backup, estimate: Estimate) -> Array:
    """At γ = 1, the states whose free actions tie, if such ties may hide a real gain.

    A free move can be repeated without end, so a gain far too small for floats can add up to
    anything. The sign of that is a gap between actions, or a chance, that is itself very small.
    """
    mdp, nowhere = backup.mdp, np.zeros(backup.mdp.size, bool)
    if backup.gamma < 1 or estimate.rounding is None or not estimate.rounding.any():
        return nowhere
    v = estimate.v(backup)[mdp.pair_state]
    v = np.where(np.isfinite(v), v, np.nan)
    free = mdp.reward_size < 1e-7 * np.abs(v)
    ties, gap = estimate.ties(backup, mdp.whole), v - estimate.q(backup, mdp.whole)
    if not (free & ~ties & (gap < 1e-7 * np.abs(v))).any() and mdp.probability.min() > 1e-6:
        return nowhere
    several = np.bincount(mdp.pair_state[ties], minlength=mdp.size) > 1
    return np.asarray(several & _states_of(mdp, free & ties))


def _past_loops(backup: Backup, estimate: Estimate, plain: Decisions) -> Decisions:
    """At γ = 1, mark the way on in the states where tied actions could go round for ever."""
    from bellman_tui.model.loops import Links

    mdp, links = backup.mdp, Links(backup.mdp)
    tied = plain.best & np.isfinite(floats(estimate.v(backup)))[mdp.pair_state]
    _, circling = links.end_components(tied)
    resting = links.closed_loops(plain.choice) >= 0  # there, staying for ever is the best plan
    onward = links.onward(np.append(mdp.terminal | resting, True), tied)
    marked = links.having(circling) & links.having(onward)
    return _marking(backup, plain, onward & marked[mdp.pair_state])


def _off_the_level(backup: Backup, estimate: Estimate, plain: Decisions) -> Decisions:
    """Find where the values have faded to one level, and the way from there to better states."""
    from bellman_tui.model.loops import Links

    mdp, whole = backup.mdp, backup.mdp.whole
    v = estimate.v(backup)
    margin = _LEVEL * estimate.margin(backup, whole) / backup.gamma  # in V, where Q has γV
    if not (plain.best & (np.abs(whole.expect(v) - v[mdp.pair_state]) <= margin)).any():
        return plain
    links = Links(mdp)
    after = np.append(v, 0)[links.successor]
    rise = after - v[links.state]
    uneven = mdp.per_pair(np.abs(rise) > margin[links.pair], np.logical_or)
    level = ~links.having(plain.best & uneven)
    allowed = plain.best & level[mdp.pair_state]

    # Where the level meets states whose values still differ, it cannot be quite flat itself.
    edge = allowed[links.pair] & ~level[links.successor]
    border, better = np.zeros((2, mdp.size + 1), bool)
    border[links.successor[edge]] = True
    better[links.successor[edge & (rise >= 0)]] = True
    tied = np.bincount(mdp.pair_state[allowed], minlength=mdp.size) > 1
    too_close = tied & links.can_reach(border, allowed)[:-1]
    onward = links.onward(better, allowed) & too_close[mdp.pair_state]
    return _marking(backup, plain._replace(too_close=too_close | plain.too_close), onward)


def _marking(backup: Backup, plain: Decisions, onward: Array) -> Decisions:
    """The decisions with a policy that takes these onward pairs, marked where they are not all."""
    mdp = backup.mdp
    first = greedy(mdp, onward.astype(float))
    keeps = onward[plain.choice] | ~onward[first]
    hides = _states_of(mdp, plain.best & ~onward)
    return plain._replace(
        onward=onward & hides[mdp.pair_state], choice=np.where(keeps, plain.choice, first)
    )
