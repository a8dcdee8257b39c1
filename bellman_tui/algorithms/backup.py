"""The Bellman backup. Every exact method is made of these two halves:

    Q(s,a) = R(s,a) + γ Σ p(s′|s,a) V(s′)

    V(s) = Σ π(a|s) Q(s,a)      the expectation backup
    V(s) = max Q(s,a)           the optimality backup

They work alike on floats and on Fractions. In floats, each Q has its own rounding, in proportion
to the terms that it adds up. Two actions tie if their Q agree to that rounding.
"""

from dataclasses import dataclass

import numpy as np

from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import (
    ROUNDING,
    TINY,
    Array,
    Number,
    denoised,
    floats,
    ranked,
    unranked,
)
from bellman_tui.model.policy import Policy
from bellman_tui.model.problem import Problem
from bellman_tui.model.segments import first_true


@dataclass(frozen=True)
class Backup:
    """One of the two Bellman operators of a problem."""

    problem: Problem
    policy: Policy | None = None  # None for the optimality backup

    @property
    def mdp(self) -> MDP:
        return self.problem.mdp

    @property
    def gamma(self) -> Number:
        return self.problem.gamma

    @np.errstate(invalid="ignore")  # inf - inf is `undefined`
    def q_from_v(self, v: Array, part: Part) -> Array:
        """The first half: Q of every action of these states."""
        q = np.asarray(part.reward + part.expect(v) * self.gamma)
        return self.without_noise(q, v, part)

    def v_from_q(self, q: Array, part: Part) -> Array:
        """The second half: V of these states."""
        if self.policy is None:
            return best_value(self.problem, q, part)
        return average_value(self.policy, q, part)

    @np.errstate(invalid="ignore")
    def size_of_q(self, v: Array, part: Part) -> Array:
        """What each Q would be if none of its terms were negative."""
        future = part.expect(v, absolute=True)
        return np.asarray(self.mdp.reward_size[part.pairs] + future * self.gamma)

    def without_noise(self, q: Array, v: Array, part: Part) -> Array:
        """The Q that was worked out from `v`, with exactly 0 where its terms cancel."""
        if not _is_worth_denoising(q, part):
            return q
        return denoised(q, self.size_of_q(v, part))


def best_value(problem: Problem, q: Array, part: Part) -> Array:
    """The max of each state's Q or, if they are costs, the min."""
    if problem.minimises:
        return 0 - _largest(-q, part)  # a plain minus would give -0.0
    return _largest(q, part)


@np.errstate(invalid="ignore")
def average_value(policy: Policy, q: Array, part: Part) -> Array:
    """Σ π(a|s) Q(s,a) for each state. An action that is never taken adds 0, even if Q is inf."""
    chances = policy.weights[part.pairs]
    terms = np.where(chances > 0, chances * q, 0)
    v = part.per_state(terms)
    if not _is_worth_denoising(v, part):
        return v
    return denoised(v, part.per_state(np.abs(terms)))


def greedy(mdp: MDP, q: Array) -> Array:
    """The first pair with the largest Q in each state, or -1 if it is terminal."""
    ranks = ranked(q)
    largest = mdp.whole.per_state(ranks, np.maximum)
    is_largest = ranks == np.repeat(largest, np.diff(mdp.whole.first_pair))
    return first_true(is_largest, mdp.first_pair)


def _largest(q: Array, part: Part) -> Array:
    """The largest Q of each state, where inf > numbers > undefined > -inf."""
    ranks = ranked(q)
    largest = part.per_state(ranks, np.maximum)
    return largest if ranks is q else unranked(largest)


def _is_worth_denoising(values: Array, part: Part) -> bool:
    """Fractions have no noise, and a sweep of a large model would take twice as long."""
    return values.dtype != object and not part.repeated


@dataclass(frozen=True, eq=False)
class Estimate:
    """A stored table of V or of Q. The other follows from it by half a backup."""

    kind: str  # "v" or "q"
    table: Array
    # Only the solver's tables have these two.
    rounding: Array | None = None  # that has built up in each state's value
    choice: Array | None = None  # a pair for each state: an optimal policy that earns the values

    def v(self, backup: Backup, states: Array | None = None) -> Array:
        """V of these states, or of all."""
        if self.kind == "v":
            return self.table if states is None else self.table[states]
        mdp = backup.mdp
        if states is None:
            part, is_terminal = mdp.whole, mdp.terminal
        else:
            part, is_terminal = mdp.part(states), mdp.terminal[states]
        v = mdp.zeros(len(is_terminal))
        v[~is_terminal] = backup.v_from_q(self.table[part.pairs], part)
        return v

    def q(self, backup: Backup, part: Part) -> Array:
        """Q of every action of these states."""
        if self.kind == "q":
            return self.table[part.pairs]
        return backup.q_from_v(self.table, part)

    def margin(self, backup: Backup, part: Part) -> Array:
        """How far rounding may have moved each Q."""
        if self.table.dtype == object:
            return np.zeros(len(part.reward), int)
        if self.kind == "q":
            size = np.abs(self.table[part.pairs])
        else:
            size = backup.size_of_q(self.table, part)
        margin = ROUNDING * size + TINY
        if self.rounding is not None:
            margin += backup.gamma * part.expect(self.rounding)
        return np.where(np.isfinite(margin), margin, 0)

    def ties(self, backup: Backup, part: Part, q: Array | None = None) -> Array:
        """Which pairs are best in their state: no other's Q is surely better.

        A caller that has worked out the part's `q` already can pass it.
        """
        if q is None:
            q = self.q(backup, part)
        merit = ranked(-q if backup.problem.minimises else q)
        margin = self.margin(backup, part)
        surely_reached = part.per_state(merit - margin, np.maximum)
        return np.asarray(merit + margin >= np.repeat(surely_reached, np.diff(part.first_pair)))

    def only_numbers(self) -> "Estimate":
        """With 0 in place of inf and undefined, which no backup would ever move again."""
        is_number = np.isfinite(floats(self.table))
        if is_number.all():
            return self
        return Estimate(self.kind, np.where(is_number, self.table, 0))
