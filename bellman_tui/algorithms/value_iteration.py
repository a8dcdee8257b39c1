"""Value iteration: find V*, the values of acting as well as possible.

    V(s) ← max over a of  Σ p(s′,r|s,a) [ r + γ V(s′) ]

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 4.4.
"""

from collections.abc import Iterator

from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.model.numbers import Number


def value_iteration(table: SweptTable, gamma: Number, theta: float) -> Iterator[float]:
    """Sweep the table of V until no value changes by θ. After each sweep, yield its change Δ."""
    while True:
        # "For each state", but many at once: as many as the order of the sweep allows.
        for states in table.sweep():
            # Q(s,a) = R(s,a) + γ Σ p(s′|s,a) V(s′), for every action of these states.
            q = states.reward + gamma * states.expected_next_value()
            # V(s) ← max Q(s,a). For costs, the best is the min.
            v = states.best(q)
            table.write(states, v, q)  # it stores q instead, if the learner chose a table of Q

        delta = table.largest_change()
        yield delta
        if delta < theta:
            return
