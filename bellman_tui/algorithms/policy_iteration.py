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
    """`run` holds the policy π and its values V. Every change to them is yielded as a step."""
    while True:
        # Policy evaluation: V ← Vπ.
        yield from evaluate(run)

        # Policy improvement: π ← the greedy policy for V.
        improvement = improve_policy(run.backup, run.values)
        yield run.adopt(improvement)

        # On rough values a policy can be stable by luck. Then evaluation goes on.
        policy_stable = len(improvement.changed) == 0
        if policy_stable and run.is_proven_optimal:
            return


def evaluate(run: "Run[Step]") -> Iterator[Step]:
    """Bring V close to Vπ."""
    while not run.is_solved:
        if run.must_solve:
            yield run.solve()  # V ← (I − γP)⁻¹ R, which is Vπ exactly
        elif run.delta < run.theta or run.sweeps_made >= run.most_sweeps:
            return
        else:
            yield run.sweep()  # V(s) ← Σ π(a|s) Σ p(s′,r|s,a) [ r + γ V(s′) ], for each state


def improve_policy(backup: Backup, values: Estimate) -> "Improvement":
    """π(s) ← argmax Q(s,a). Each array here has an entry for every action of every state."""
    policy = backup.policy
    assert policy
    mdp = backup.mdp
    every_state = mdp.whole

    # Q(s,a) = Σ p(s′,r|s,a) [ r + γ V(s′) ], and whether that is its state's max.
    q = values.q(backup, every_state)
    is_best = values.ties(backup, every_state, q)

    # A state keeps an action that ties for best. Otherwise two equal ones could swap for ever.
    is_taken = policy.weights > 0
    changed_states = np.flatnonzero(mdp.states_having(is_taken & ~is_best))

    # The others take the first of their best actions.
    argmax = first_true(is_best, mdp.first_pair)
    improved = taking(mdp, policy, changed_states, argmax)
    return Improvement(policy, improved, changed_states, q)


def taking(mdp: MDP, policy: Policy, states: Array, choice: Array) -> Policy:
    """The policy, except that each of these states takes its action in `choice`."""
    if not len(states):
        return policy
    weights = np.where(np.isin(mdp.pair_state, states), 0.0, floats(policy.weights))
    weights[choice[states]] = 1
    return Policy(_("improved"), weights, PolicySource.IMPROVED)


class Improvement(NamedTuple):
    """One round of policy improvement."""

    before: Policy
    after: Policy
    changed: Array  # the states whose action changed for a better one
    q: Array  # the values that were compared


class Run(Protocol[Step]):
    """Holds the algorithm's variables between steps, so that each can be shown and undone."""

    backup: Backup  # the expectation backup of π
    values: Estimate
    delta: float  # the last sweep's largest change; inf until this round has made one
    theta: float
    sweeps_made: int  # in this round
    most_sweeps: float  # in a round; inf unless a number was set
    must_solve: bool  # exact evaluation was asked for, or sweeps could never finish
    is_solved: bool
    is_proven_optimal: bool

    def sweep(self) -> Step: ...

    def solve(self) -> Step: ...

    def adopt(self, improvement: Improvement) -> Step: ...
