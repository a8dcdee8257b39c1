"""The Bellman backup. Every exact method is made of these two halves:

    Q(s,a) = R(s,a) + γ Σ p(s′|s,a) V(s′)

    V(s) = Σ π(a|s) Q(s,a)      the expectation backup
    V(s) = max Q(s,a)           the optimality backup

They work alike on floats and on Fractions.
"""

from dataclasses import dataclass

import numpy as np

from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array, Number, floats, magnitude, ranked, unranked
from bellman_tui.model.policy import Policy
from bellman_tui.model.segments import first_true


@dataclass(frozen=True)
class Backup:
    mdp: MDP
    gamma: Number
    policy: Policy | None = None  # None for the optimality backup

    @np.errstate(invalid="ignore")  # inf - inf is `undefined`
    def q_from_v(self, v: Array, part: Part) -> Array:
        return np.asarray(part.reward + part.expect(v) * self.gamma)

    @np.errstate(invalid="ignore")
    def v_from_q(self, q: Array, part: Part) -> Array:
        if self.policy is None:
            return best(q, part)
        pi = self.policy.weights[part.pairs]
        return part.per_state(np.where(pi > 0, pi * q, 0))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A stored table of V or of Q. The other follows from it by half a backup."""

    kind: str  # "v" or "q"
    table: Array
    error: float = 0.0  # how far a solver's table may be from the true values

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

    @staticmethod
    def of(kind: str, backup: Backup, v: Array, error: float = 0.0) -> "Estimate":
        """The table of this kind that goes with the state values `v`."""
        return Estimate(kind, v if kind == "v" else backup.q_from_v(v, backup.mdp.whole), error)


def best(q: Array, part: Part) -> Array:
    """The best Q of each state, where inf > numbers > undefined > -inf."""
    ranks = ranked(q)
    top = part.per_state(ranks, np.maximum)
    return top if ranks is q else unranked(top)


def tied_for_best(q: Array, part: Part, error: float = 0.0) -> Array:
    """Which pairs are best in their state, allowing for rounding and for an error in V."""
    ranks = ranked(q)
    least = best(ranks, part)
    if q.dtype != object:
        size = np.abs(np.where(np.abs(least) < 1e300, least, 0))
        least = least - (1e-11 * size + 1e-15 * magnitude(part.reward) + 2 * error)
    return np.asarray(ranks >= np.repeat(least, np.diff(part.first_pair)))


def greedy(mdp: MDP, q: Array, current: Array | None = None, error: float = 0.0) -> Array:
    """A best pair for each state (-1 if terminal), keeping the `current` one on a tie."""
    top = np.repeat(best(ranked(q), mdp.whole), np.diff(mdp.whole.first_pair))
    choice = first_true(ranked(q) == top, mdp.first_pair)
    if current is None:
        return choice
    keep = (current >= 0) & tied_for_best(floats(q), mdp.whole, error)[current]
    return np.where(keep, current, choice)
