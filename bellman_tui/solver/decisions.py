"""Which actions are best, and which of them to take where a tie would mislead.

Two kinds of tie can hide an action that never gets anywhere:

- At γ = 1 waiting costs nothing, so an action that goes round for ever can tie with one that
  earns the value.
- Far from every reward, values differ by less than floats can hold. The actions there are *too
  close to tell*: they look tied, although some lead towards better states.

In both, the *onward* actions are the tied ones that make progress, and the policy takes one.
Actions are also too close to tell where rounding hides a gain that very many moves would add up.
With a horizon nothing goes on for ever, so a tie is taken as it is.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, greedy
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats, negated

if TYPE_CHECKING:
    from bellman_tui.model.loops import Links

_LEVEL = 8  # values within this many of their margins are on one level
_NEGLIGIBLE = 1e-7  # a reward or a gap, as a share of its state's value
_RARE = 1e-6  # a chance
_LEAST_DISCOUNTING = 1e-6  # 1 - γ counts as at least this, so a reward adds up a million times


class Decisions(NamedTuple):
    """What follows from a table of values."""

    best: Array  # a mask over pairs: those that tie for best
    onward: Array  # a mask over pairs; all false in a state whose tie hides nothing
    too_close: Array  # a mask over states
    choice: Array  # a pair for each state, or -1


def decide(backup: Backup, estimate: Estimate) -> Decisions:
    """The best actions by this estimate and, if it is the solver's, what their ties hide."""
    if backup.problem.minimises:
        backup = replace(backup, problem=backup.problem.as_rewards)
        estimate = replace(estimate, table=negated(estimate.table))
    mdp = backup.mdp
    decisions = _at_face_value(backup, estimate)
    is_solved = estimate.rounding is not None
    has_ties = decisions.best.sum() != len(mdp.live)
    if not is_solved or not has_ties or backup.problem.horizon is not None:
        return decisions

    if not mdp.is_exact:
        too_close = _hidden_rewards(backup, estimate, decisions) | faded(backup, estimate)
        decisions = decisions._replace(too_close=too_close)
    if backup.gamma == 1:
        if estimate.choice is None:
            return decisions
        return _out_of_loops(backup, estimate, decisions)
    if backup.gamma == 0 or mdp.is_exact:  # no value fades
        return decisions
    return _off_the_level(backup, estimate, decisions)


def _at_face_value(backup: Backup, estimate: Estimate) -> Decisions:
    """The decisions if no tie hides anything."""
    mdp = backup.mdp
    best = estimate.ties(backup, mdp.whole)
    choice = estimate.choice
    if choice is None:
        choice = greedy(mdp, estimate.q(backup, mdp.whole))
    return Decisions(
        best=best,
        onward=np.zeros(len(best), bool),
        too_close=np.zeros(mdp.size, bool),
        choice=choice,
    )


def _hidden_rewards(backup: Backup, estimate: Estimate, decisions: Decisions) -> Array:
    """The states whose tied actions' rewards differ by less than Q can hold, yet add up to much."""
    mdp = backup.mdp
    margin = estimate.margin(backup, mdp.whole)
    taken = decisions.choice[mdp.pair_state]
    difference = np.abs(mdp.expected_reward - mdp.expected_reward[taken])
    allowed = allowed_error(estimate.v(backup))[mdp.pair_state]
    discounting = max(1 - backup.gamma, _LEAST_DISCOUNTING)
    matters = difference > allowed * discounting / 10
    is_hidden = difference <= margin + margin[taken]
    return mdp.states_having(decisions.best & matters & is_hidden)


def faded(backup: Backup, estimate: Estimate) -> Array:
    """At γ = 1, the states whose free actions tie, if such ties may hide a real gain in reward.

    A free move can be repeated without end, so a gain far too small for floats can add up to
    anything. The sign of that is a gap between actions, or a chance, that is itself very small.
    """
    mdp = backup.mdp
    nowhere = np.zeros(mdp.size, bool)
    if backup.gamma < 1 or estimate.rounding is None or not estimate.rounding.any():
        return nowhere
    v = estimate.v(backup)[mdp.pair_state]
    v = np.where(np.isfinite(v), v, np.nan)
    free = mdp.reward_size < _NEGLIGIBLE * np.abs(v)
    ties = estimate.ties(backup, mdp.whole)
    gap = v - estimate.q(backup, mdp.whole)
    nearly_ties = free & ~ties & (gap < _NEGLIGIBLE * np.abs(v))
    if not nearly_ties.any() and mdp.probability.min() > _RARE:
        return nowhere
    has_tie = mdp.count_by_state(ties) > 1
    return np.asarray(has_tie & mdp.states_having(free & ties))


def _links(mdp: MDP) -> "Links":
    """The model's links. They need SciPy, so they are imported only when a tie calls for them."""
    from bellman_tui.model.loops import Links

    return Links(mdp)


def _out_of_loops(backup: Backup, estimate: Estimate, decisions: Decisions) -> Decisions:
    """At γ = 1, mark the way on in the states where tied actions could go round for ever."""
    mdp = backup.mdp
    links = _links(mdp)
    finite = np.isfinite(floats(estimate.v(backup)))
    tied = decisions.best & finite[mdp.pair_state]
    _label, circling = links.end_components(tied)
    resting = links.closed_loops(decisions.choice) >= 0  # there, staying for ever is the best plan
    destinations = np.append(mdp.terminal | resting, True)
    onward = links.onward(destinations, tied)
    marked = mdp.states_having(circling) & mdp.states_having(onward)
    return _taking(mdp, decisions, onward & marked[mdp.pair_state])


def _off_the_level(backup: Backup, estimate: Estimate, decisions: Decisions) -> Decisions:
    """Find where the values have faded to one level, and the way from there to better states."""
    mdp = backup.mdp
    v = estimate.v(backup)
    margin = _LEVEL * estimate.margin(backup, mdp.whole) / backup.gamma  # in V, where Q has γV
    stays_level = np.abs(mdp.whole.expect(v) - v[mdp.pair_state]) <= margin
    if not (decisions.best & stays_level).any():
        return decisions

    links = _links(mdp)
    next_value = np.append(v, 0)[links.successor]
    rise = next_value - v[links.state]
    uneven = mdp.per_pair(np.abs(rise) > margin[links.pair], np.logical_or)
    level = ~links.having(decisions.best & uneven)
    allowed = decisions.best & level[mdp.pair_state]

    # Where the level meets states whose values still differ, it cannot be quite flat itself.
    leaves_level = allowed[links.pair] & ~level[links.successor]
    border = np.zeros(mdp.size + 1, bool)
    border[links.successor[leaves_level]] = True
    better = np.zeros(mdp.size + 1, bool)
    better[links.successor[leaves_level & (rise >= 0)]] = True

    has_tie = mdp.count_by_state(allowed) > 1
    too_close = has_tie & links.can_reach(border, allowed)[:-1]
    onward = links.onward(better, allowed) & too_close[mdp.pair_state]
    decisions = decisions._replace(too_close=too_close | decisions.too_close)
    return _taking(mdp, decisions, onward)


def _taking(mdp: MDP, decisions: Decisions, onward: Array) -> Decisions:
    """The decisions with a policy that takes these onward pairs.

    They are marked only in states where some other best pair is not onward.
    """
    first_onward = greedy(mdp, onward.astype(float))
    keeps_choice = onward[decisions.choice] | ~onward[first_onward]
    tie_misleads = mdp.states_having(decisions.best & ~onward)
    return decisions._replace(
        onward=onward & tie_misleads[mdp.pair_state],
        choice=np.where(keeps_choice, decisions.choice, first_onward),
    )
