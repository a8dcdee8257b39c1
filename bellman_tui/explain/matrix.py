"""The Bellman equation of a policy as a linear system, x = R + γPx, one row at a time."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.numbers import Array, Number, best_place, summed
from bellman_tui.model.policy import Policy, deterministic
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth


class Row(NamedTuple):
    reward: Number
    entries: dict[int, Number]  # P's non-zero entries, by column

    def largest_first(self) -> list[tuple[int, Number]]:
        return sorted(self.entries.items(), key=lambda entry: -entry[1])


@dataclass(frozen=True)
class System:
    """Over states if `kind` is "v", over pairs if "q". Under max, for the policy greedy now."""

    backup: Backup
    estimate: Estimate
    kind: str
    choice: Array | None = field(default=None, compare=False)  # where not every tied action will do

    @property
    def size(self) -> int:
        return self.backup.mdp.size if self.kind == "v" else len(self.backup.mdp.action)

    def state(self, index: int) -> int:
        return index if self.kind == "v" else int(self.backup.mdp.pair_state[index])

    def name(self, index: int) -> str:
        mdp = self.backup.mdp
        action = "" if self.kind == "v" else f",{mdp.action_name(index)}"
        return mdp.states[self.state(index)] + action

    def values(self, indices: list[int]) -> Array:
        if self.kind == "v":
            return self.estimate.v(self.backup, np.array(indices, int))
        part = self.backup.mdp.part(sorted({self.state(index) for index in indices}))
        places = np.searchsorted(np.asarray(part.pairs), indices)
        return np.asarray(self.estimate.q(self.backup, part)[places])

    def _actions(self, state: int) -> list[tuple[int, Number]]:
        pairs, policy = self.backup.mdp.pairs(state), self.backup.policy
        if policy or not pairs:
            return [(k, policy.weights[k]) for k in pairs if policy and policy.weights[k] > 0]
        if self.choice is not None:
            return [(int(self.choice[state]), 1)]
        q = self.estimate.q(self.backup, self.backup.mdp.part([state]))
        return [(pairs[best_place(q)], 1)]

    def row(self, index: int) -> Row:
        mdp = self.backup.mdp
        rewards = [mdp.zeros(0)]
        states: dict[int, Number] = defaultdict(int)
        for pair, pi in self._actions(index) if self.kind == "v" else [(index, 1)]:
            where = slice(*mdp.first_outcome[pair : pair + 2])
            p, after = mdp.probability[where] * pi, mdp.next_state[where]
            rewards.append(p * mdp.reward[where])
            counts = ~mdp.ends[where] | mdp.terminal[after]
            for state, chance in zip(after[counts].tolist(), p[counts].tolist(), strict=True):
                states[state] += chance
        if self.kind == "q":
            states = {k: p * pi for state, p in states.items() for k, pi in self._actions(state)}
        return Row(summed(np.concatenate(rewards)), dict(sorted(states.items())))


def direct_solution(system: System) -> Estimate:
    """x = (I - γP)⁻¹R."""
    backup, mdp = system.backup, system.backup.mdp
    policy: Policy | None = backup.policy
    if policy is None:
        policy = deterministic(mdp, "greedy", decide(backup, system.estimate).choice)
        policy = policy.exact if mdp.is_exact else policy
    return truth(Backup(backup.problem, policy)).estimate(system.kind)
