"""Iterative policy evaluation: find Vπ, the values of following a given policy.

    V(s) ← Σ π(a|s)  Σ p(s′,r|s,a) [ r + γ V(s′) ]

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 4.1.
"""

from collections.abc import Iterator

from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.model.numbers import Number
from bellman_tui.model.policy import Policy


def policy_evaluation(
    table: SweptTable, policy: Policy, gamma: Number, theta: float
) -> Iterator[float]:
    """Sweep the table of V until no value changes by θ. After each sweep, yield its change Δ."""
    while True:
        # "For each state", but many at once: as many as the order of the sweep allows.
        for states in table.sweep():
            # Q(s,a) = R(s,a) + γ Σ p(s′|s,a) V(s′), for every action of these states.
            q = states.reward + gamma * states.expected_next_value()
            # V(s) ← Σ π(a|s) Q(s,a)
            v = states.average(q, policy)
            table.write(states, v, q)  # it stores q instead, if the learner chose a table of Q

        delta = table.largest_change()
        yield delta
        if delta < theta:
            return
