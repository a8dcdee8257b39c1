"""Episodes from one state, run only to see their returns."""

import copy
import math

import numpy as np

from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.environment import Environment, Log, World
from bellman_tui.algorithms.support.tables import VTable
from bellman_tui.model.numbers import Array


class ReturnSampler:
    """Follows the backup's policy from `start`, and keeps each return. It learns nothing."""

    def __init__(self, world: World, true_values: Array, start: int) -> None:
        self.start = start
        self.environment = Environment(world, start)
        self.true_values = VTable(true_values)  # they stand for the rest of an episode that is cut
        self.returns: Log[float] = Log()

    def copy(self) -> "ReturnSampler":
        """A sampler that goes on from here, so the frame that holds this one stays as it is."""
        shared = {id(self.environment.mdp): self.environment.mdp}
        return copy.deepcopy(self, {**shared, id(self.true_values): self.true_values})

    def step(self) -> None:
        environment = self.environment
        if environment.is_over:
            environment.begin_episode()
        environment.take(environment.choose(environment.follow_policy))
        if environment.is_over:
            rewards = [move.reward for move in environment.episode]
            self.returns.append(returns(rewards, environment.world.settings.gamma, self.tail)[0])

    def run_episode(self) -> None:
        """Go on to the end of the episode under way, or of a new one."""
        self.step()
        while not self.environment.is_over:
            self.step()

    @property
    def tail(self) -> float:
        """The value of what follows the last move."""
        return self.true_values[self.environment.episode[-1].next_state]

    @property
    def mean(self) -> float:
        return sum(self.returns) / len(self.returns)

    @property
    def standard_error(self) -> float | None:
        if len(self.returns) < 2 or not math.isfinite(self.mean):
            return None
        return float(np.std(self.returns, ddof=1)) / math.sqrt(len(self.returns))
