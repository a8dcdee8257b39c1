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
from bellman_tui.model.numbers import ROUNDING, TINY, Array, Number, denoised, ranked, unranked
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
        q = np.asarray(part.reward + part.expect(v) * self.gamma)
        return denoised(q, self.size_of_q(v, part)) if _is_worth_denoising(q, part) else q

    @np.errstate(invalid="ignore")
    def v_from_q(self, q: Array, part: Part) -> Array:
        if self.policy is None:
            return best(q, part)
        pi = self.policy.weights[part.pairs]
        terms = np.where(pi > 0, pi * q, 0)
        v = part.per_state(terms)
        return denoised(v, part.per_state(np.abs(terms))) if _is_worth_denoising(v, part) else v

    @np.errstate(invalid="ignore")
    def size_of_q(self, v: Array, part: Part) -> Array:
        """What each Q would be if none of its terms were negative."""
        size = self.mdp.reward_size[part.pairs] + part.expect(v, absolute=True) * self.gamma
        return np.asarray(size)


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
        part = mdp.whole if states is None else mdp.part(states)
        live = ~(mdp.terminal if states is None else mdp.terminal[states])
        v = mdp.zeros(len(live))
        v[live] = backup.v_from_q(self.table[part.pairs], part)
        return v

    def q(self, backup: Backup, part: Part) -> Array:
        return self.table[part.pairs] if self.kind == "q" else backup.q_from_v(self.table, part)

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
        """Which pairs are best in their state: no other's Q is surely larger.

        A caller that has worked out the part's `q` already can pass it.
        """
        q, margin = ranked(self.q(backup, part) if q is None else q), self.margin(backup, part)
        surely_reached = part.per_state(q - margin, np.maximum)
        return np.asarray(q + margin >= np.repeat(surely_reached, np.diff(part.first_pair)))


def best(q: Array, part: Part) -> Array:
    """The best Q of each state, where inf > numbers > undefined > -inf."""
    ranks = ranked(q)
    top = part.per_state(ranks, np.maximum)
    return top if ranks is q else unranked(top)


def greedy(mdp: MDP, q: Array) -> Array:
    """The first pair with the largest Q in each state, or -1 if it is terminal."""
    top = np.repeat(best(ranked(q), mdp.whole), np.diff(mdp.whole.first_pair))
    return first_true(ranked(q) == top, mdp.first_pair)
