"""Returns: the discounted sums whose mean a value is."""

import math
from collections.abc import Sequence

import numpy as np

from bellman_tui.algorithms.learner import Learner, World
from bellman_tui.model.numbers import Array


def returns(rewards: Sequence[float], gamma: float, tail: float = 0.0) -> list[float]:
    """G₀ … G_T, worked backwards by Gₜ = r + γ Gₜ₊₁ from G_T = `tail`."""
    backwards = [tail]
    for reward in reversed(rewards):
        backwards.append(reward + gamma * backwards[-1])
    return backwards[::-1]


class Sampler(Learner):
    """Runs episodes from one state and keeps their returns. It learns nothing.

    Its table holds the true values, which stand for the rest of an episode that is cut.
    """

    def __init__(self, world: World, table: Array, start: int) -> None:
        super().__init__(world, table)
        self.start = start
        self.returns: list[float] = []

    @property
    def script(self) -> tuple[()]:
        return ()

    def first_pair(self) -> int:
        return self.choose(self.start)

    @property
    def tail(self) -> float:
        return self.value_after(self.path[-1]) if self.over and self.path else 0.0

    def finish(self) -> None:
        rewards, tail = [move.reward for move in self.path], self.value_after(self.path[-1])
        self.returns.append(returns(rewards, self.world.settings.gamma, tail)[0])

    @property
    def mean(self) -> float:
        return sum(self.returns) / len(self.returns)

    @property
    def standard_error(self) -> float | None:
        if len(self.returns) < 2 or not math.isfinite(self.mean):
            return None
        return float(np.std(self.returns, ddof=1)) / math.sqrt(len(self.returns))
