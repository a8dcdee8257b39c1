"""Policy iteration: evaluate the policy, make it greedy for those values, and do both again.

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 4.3.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.locale import _
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.policy import Policy, PolicySource
from bellman_tui.model.segments import first_true

Step = TypeVar("Step", covariant=True)


def policy_iteration(run: "Run[Step]") -> Iterator[Step]:
    """Go round until the policy is optimal, and yield every step on the way."""
    while not run.is_optimal():
        yield from evaluate(run)
        yield run.improve()


def evaluate(run: "Run[Step]") -> Iterator[Step]:
    """Policy evaluation: bring the values close to the policy's true ones."""
    while not run.is_solved():
        if run.must_solve():
            yield run.solve()
        elif run.has_swept_enough():
            return
        else:
            yield run.sweep()


def improve_policy(policy: Policy, backup: Backup, values: Estimate) -> "Improvement":
    """Policy improvement: π(s) ← argmax Q(s,a), with Q from the policy's values."""
    mdp = backup.mdp
    # Q(s,a) = R(s,a) + γ Σ p(s′|s,a) V(s′), for every action of every state.
    q = values.q(backup, mdp.whole)
    is_best = values.ties(backup, mdp.whole, q)

    # A state keeps an action that ties for best. Otherwise two equal ones could swap for ever.
    is_taken = policy.weights > 0
    changed_states = np.flatnonzero(mdp.states_having(is_taken & ~is_best))

    first_best_action = first_true(is_best, mdp.first_pair)
    improved = taking(mdp, policy, changed_states, first_best_action)
    return Improvement(policy, improved, changed_states, q)


def taking(mdp: MDP, policy: Policy, states: Array, choice: Array) -> Policy:
    """The policy, except that each of these states takes its action in `choice`."""
    if not len(states):
        return policy
    weights = np.where(np.isin(mdp.pair_state, states), 0.0, floats(policy.weights))
    weights[choice[states]] = 1
    return Policy(_("improved"), weights, PolicySource.IMPROVED)


class Improvement(NamedTuple):
    """One round of policy improvement. The policy is stable if no state changed."""

    before: Policy
    after: Policy
    changed: Array  # the states whose action changed for a better one
    q: Array  # the values that were compared


class Run(Protocol[Step]):
    """Holds the policy and its values between steps, so that each step can be shown and undone."""

    def sweep(self) -> Step:
        """Make one sweep of `policy_evaluation`."""

    def has_swept_enough(self) -> bool:
        """Whether Δ < θ; or, if a number of sweeps was set, whether this round has made them."""

    def solve(self) -> Step:
        """Find the policy's true values at once, from its linear equations."""

    def must_solve(self) -> bool:
        """Whether exact evaluation was asked for, or sweeps could never finish."""

    def is_solved(self) -> bool:
        """Whether the values are the policy's true ones."""

    def improve(self) -> Step:
        """Run `improve_policy`."""

    def is_optimal(self) -> bool:
        """Whether the policy is stable, on values that are too accurate to hide a better action."""
