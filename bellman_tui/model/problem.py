"""A problem: an MDP, and what the agent is asked to do in it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Number
from bellman_tui.model.numerals import rational


class Objective(Enum):
    """What the numbers on the MDP's outcomes are: rewards to collect, or costs to avoid."""

    REWARD = "reward"
    COST = "cost"


@dataclass(frozen=True)
class Problem:
    """Everything that decides the true values, apart from the policy."""

    mdp: MDP
    gamma: Number
    objective: Objective = Objective.REWARD
    horizon: int | None = None  # how many moves are left, or None for no limit

    @property
    def minimises(self) -> bool:
        return self.objective is Objective.COST

    def best(self, values: Iterable[float]) -> float:
        """The max of some action values or, if they are costs, the min."""
        return min(values) if self.minimises else max(values)

    @cached_property
    def exact(self) -> "Problem":
        """The same problem in Fractions."""
        return replace(self, mdp=self.mdp.exact, gamma=rational(float(self.gamma)))

    @cached_property
    def as_rewards(self) -> "Problem":
        """The problem with each cost as a negative reward. The best actions are the same."""
        if not self.minimises:
            return self
        written = None
        if self.mdp.written:
            probability, cost = self.mdp.written
            written = probability, -cost
        mdp = replace(self.mdp, reward=-self.mdp.reward, written=written)
        return replace(self, mdp=mdp, objective=Objective.REWARD)
