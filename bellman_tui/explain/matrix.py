"""The Bellman equation of a policy as a linear system, x = R + γPx, one row at a time."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.explain.expression import (
    Call,
    Difference,
    Equation,
    Expression,
    Numeral,
    Power,
    Product,
    Role,
    Spelling,
    Symbol,
    Words,
    gamma_numeral,
    one_step,
    reward_numeral,
    total,
)
from bellman_tui.explain.formula import GAMMA
from bellman_tui.explain.nodes import importance
from bellman_tui.model.numbers import Array, Number, best_place, summed
from bellman_tui.model.policy import deterministic
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth


class Row(NamedTuple):
    """One row of R and of P."""

    reward: Number
    entries: dict[int, Number]  # P's non-zero entries, by column

    def largest_first(self) -> list[int]:
        """The columns of the entries."""
        return sorted(self.entries, key=lambda column: -self.entries[column])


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

    @property
    def letter(self) -> str:
        return self.kind.upper()

    def state(self, index: int) -> int:
        return index if self.kind == "v" else int(self.backup.mdp.pair_state[index])

    def name(self, index: int) -> str:
        mdp = self.backup.mdp
        state_name = mdp.states[self.state(index)]
        return state_name if self.kind == "v" else f"{state_name},{mdp.action_name(index)}"

    def values(self, indices: list[int]) -> Array:
        """The estimate's values of these unknowns."""
        if self.kind == "v":
            return self.estimate.v(self.backup, np.array(indices, int))
        part = self.backup.mdp.part(sorted({self.state(index) for index in indices}))
        places = np.searchsorted(np.asarray(part.pairs), indices)
        return np.asarray(self.estimate.q(self.backup, part)[places])

    def row(self, index: int) -> Row:
        mdp = self.backup.mdp
        pairs = self._actions(index) if self.kind == "v" else {index: 1}
        rewards = [mdp.zeros(0)]
        entries: dict[int, Number] = defaultdict(int)
        for pair, pi in pairs.items():
            outcomes = slice(mdp.first_outcome[pair], mdp.first_outcome[pair + 1])
            p = mdp.probability[outcomes] * pi
            rewards.append(p * mdp.reward[outcomes])
            after = mdp.next_state[outcomes]
            has_column = ~mdp.ends[outcomes] | mdp.terminal[after]
            chances = p[has_column].tolist()
            for state, chance in zip(after[has_column].tolist(), chances, strict=True):
                entries[state] += chance
        if self.kind == "q":
            entries = self._by_pair(entries)
        return Row(summed(np.concatenate(rewards)), dict(sorted(entries.items())))

    def _actions(self, state: int) -> dict[int, Number]:
        """π(a|s) for the pairs that the policy takes in this state."""
        backup = self.backup
        pairs = backup.mdp.pairs(state)
        if not pairs:
            return {}
        if backup.policy:
            weights = backup.policy.weights
            return {pair: weights[pair] for pair in pairs if weights[pair] > 0}
        if self.choice is not None:
            return {int(self.choice[state]): 1}
        q = self.estimate.q(backup, backup.mdp.part([state]))
        return {pairs[best_place(importance(backup.problem, None, q))]: 1}

    def _by_pair(self, by_state: dict[int, Number]) -> dict[int, Number]:
        """Share each next state's probability among the actions taken there."""
        by_pair = {}
        for state, p in by_state.items():
            for pair, pi in self._actions(state).items():
                by_pair[pair] = p * pi
        return by_pair

    def unknown(self, name: str) -> Call:
        """V(name), or Q(name)."""
        return Call(Symbol(self.letter, Role(self.kind)), (Words(name),))

    def right_side(
        self, row: Row, columns: Mapping[int, Expression], others: Words | None = None
    ) -> Expression:
        """R + γ Σ P x, for the columns whose x is given. `others` stands for those left out."""
        terms: list[Expression] = [
            Product(Numeral(row.entries[column], Spelling.GIVEN, Role.PROBABILITY), x)
            for column, x in columns.items()
        ]
        if others:
            terms.append(others)
        if not terms:
            return reward_numeral(row.reward)
        return one_step(reward_numeral(row.reward), gamma_numeral(self.backup.gamma), total(terms))

    def formula(self) -> Equation:
        """x = R + γ P x"""
        x = Symbol(self.letter)
        return Equation(x, one_step(Symbol("R"), GAMMA, Product(Symbol("P"), x)))

    def solved_formula(self) -> Equation:
        """x = (I − γP)⁻¹ R"""
        inverse = Power(Difference(Symbol("I"), Symbol("γP")), -1)
        return Equation(Symbol(self.letter), Product(inverse, Symbol("R")))


def direct_solution(system: System) -> Estimate:
    """x = (I - γP)⁻¹R."""
    backup = system.backup
    policy = backup.policy
    if policy is None:
        policy = deterministic(backup.mdp, "greedy", decide(backup, system.estimate).choice)
        if backup.mdp.is_exact:
            policy = policy.exact
    return truth(Backup(backup.problem, policy)).estimate(system.kind)
