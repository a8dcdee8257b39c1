"""Tables of V and Q, indexed as the books write them. Both are 0 once the episode has ended."""

from dataclasses import dataclass

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array


@dataclass
class VTable:
    """V[state]"""

    entries: Array

    def __getitem__(self, state: int | None) -> float:
        return 0.0 if state is None else float(self.entries.item(state))

    def __setitem__(self, state: int, value: float) -> None:
        self.entries[state] = value


@dataclass
class QTable:
    """Q[state, action], where an action is its place among the state's own."""

    entries: Array
    mdp: MDP

    def __getitem__(self, state_and_action: tuple[int, int]) -> float:
        state, action = state_and_action
        return float(self.entries.item(self.mdp.first_pair.item(state) + action))

    def __setitem__(self, state_and_action: tuple[int, int], value: float) -> None:
        state, action = state_and_action
        self.entries[self.mdp.first_pair.item(state) + action] = value

    def of_state(self, state: int | None) -> list[float]:
        """Q(s,·): the value of each action."""
        if state is None:
            return [0.0]
        start = self.mdp.first_pair.item(state)
        stop = self.mdp.first_pair.item(state + 1)
        values: list[float] = self.entries[start:stop].tolist()
        return values
