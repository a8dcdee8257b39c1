"""What the agents share: their table, their ways to choose an action, and their step sizes.

A sampled method is a subclass of `VAgent` or `QAgent` with a `step`. It may keep anything that it
likes in its attributes: the whole agent is copied before each command, so undo is always safe.
"""

import random
from abc import ABC, abstractmethod
from enum import Enum, auto
from typing import ClassVar, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.environment import Environment, Transition
from bellman_tui.algorithms.support.tables import QTable, VTable
from bellman_tui.locale import _
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy
from bellman_tui.model.problem import Problem
from bellman_tui.model.settings import Settings


class SampledBackup(Enum):
    """The full backup that an agent's target is one sample of. The panes draw and name that."""

    EXPECTATION = auto()  # of the chosen policy
    OPTIMALITY = auto()
    EPSILON_GREEDY = auto()  # the expectation backup of the agent's own exploring policy


class Update(NamedTuple):
    """One sampled backup, which moved the first move's entry from `old` to `new`.

    It holds no target. The panes work that out from the moves that they draw.
    """

    moves: list[Transition]
    future: float  # stands for everything after the last move
    old: float
    alpha: float | None  # None where an optimiser takes the step
    new: float
    next_action: int | None = None  # if `future` is the Q of one action
    future_is_return: bool = False  # it is what the episode really paid, and not from a table

    @property
    def rewards(self) -> list[float]:
        return [move.reward for move in self.moves]

    def target(self, gamma: float) -> float:
        """r₁ + γ r₂ + … + γⁿ future"""
        return returns(self.rewards, gamma, self.future)[0]


class Batch(NamedTuple):
    """One training step of a network, with an entry for each move. The first is the newest."""

    pair: Array
    outcome: Array
    reward: Array
    after: Array  # the target network's value of the next state, before (1 - done)
    going_on: Array  # 1 - done
    target: Array
    prediction: Array
    next_output: Array  # the action that `after` is the value of
    double: bool  # that action was picked with other weights than those that valued it

    @property
    def loss(self) -> Array:
        return np.asarray((self.target - self.prediction) ** 2)


class RunLength(NamedTuple):
    """How long a method runs when nobody says: until either limit is reached."""

    episodes: int = 5000
    moves: int = 300_000
    moves_to_settle: int = 30  # for each entry of the table and each move of the horizon


class Agent(ABC):
    """Acts in an environment, and learns values from what happens."""

    samples: ClassVar[SampledBackup]  # it has no default: every agent must say
    learns: ClassVar[str] = "v"  # or "q"
    reads: ClassVar[tuple[str, ...]] = ("experience", "seed", "starts", "max_moves", "alpha")
    restarts_on: ClassVar[tuple[str, ...]] = ("seed",)  # the settings that cannot change midway
    chooses_ahead: ClassVar[bool] = False  # an update needs the next action
    approximates: ClassVar[bool] = False  # its values come from weights
    run_length: ClassVar[RunLength] = RunLength()

    def __init__(self, environment: Environment, table: Array) -> None:
        self.environment = environment
        self.table = table
        self.visits = np.zeros(len(table), np.int32)  # how often each entry was updated
        self.batch: Batch | None = None
        self._update_count = 0
        self._mean_weight_of_table = 0.0

    @property
    @abstractmethod
    def rule(self) -> str:
        """Its update, as the equation pane prints it."""

    @abstractmethod
    def step(self) -> list[Update]:
        """Make one move in the environment, learn from it, and return the updates in order."""

    def finish_episode(self, episode: list[Transition]) -> list[Update]:
        """Learn from the episode that has just ended or been cut."""
        return []

    @property
    def settings(self) -> Settings:
        return self.environment.world.settings

    @property
    def problem(self) -> Problem:
        return self.environment.world.backup.problem

    @property
    def gamma(self) -> float:
        return self.environment.world.settings.gamma

    @property
    def random(self) -> random.Random:
        """The one source of chance. Any other would not repeat when the learner goes back."""
        return self.environment.random

    def estimate(self) -> Estimate:
        """The values that it has learnt so far."""
        return Estimate(self.learns, self.table)

    def entry(self, move: Transition) -> int:
        """The place in the table that learns from this move."""
        return move.pair if self.learns == "q" else move.state

    def values_read(self, update: Update, later_updates: list[Update]) -> Estimate:
        """The table as it was when this update read it."""
        table = self.table.copy()
        undone = [update] if update.future_is_return else [update, *later_updates]
        for each_update in reversed(undone):
            table[self.entry(each_update.moves[0])] = each_update.old
        return Estimate(self.learns, table)

    def target_policy(self, states: list[int], values: Estimate) -> Policy | None:
        """The policy of the backup that it samples, at least in these states; None for the max."""
        return self.environment.world.backup.policy

    def step_size(self, move: Transition, weight_of_table: float | None = None) -> float:
        """Count an update of this move's entry, and give its α.

        By default α is 1/n, the plain mean, if targets do not use the table. The more weight the
        table has in them, the longer the early targets stay wrong, and the more slowly α falls.
        That weight is γ for a target of one move; for any other, pass it.
        """
        if weight_of_table is None:
            weight_of_table = 0 if move.next_state is None else self.gamma
        self._update_count += 1
        surprise = weight_of_table - self._mean_weight_of_table
        self._mean_weight_of_table += surprise / self._update_count

        entry = self.entry(move)
        visits: int = self.visits.item(entry) + 1
        self.visits[entry] = visits

        settings = self.settings
        alpha, decay = settings.alpha, settings.alpha_decay  # each is a number, or "auto"
        if not isinstance(decay, str):
            first_alpha = 1 if isinstance(alpha, str) else alpha
            return float(first_alpha / visits**decay)
        if not isinstance(alpha, str):
            return alpha
        weight = self._mean_weight_of_table
        return 1 / (1 + (visits - 1) * (1 - weight) / (1 + weight))


class VAgent(Agent):
    """Follows a given policy, and learns a table of V."""

    reads = (*Agent.reads, "initial", "alpha_decay", "policy")

    def __init__(self, environment: Environment, table: Array) -> None:
        super().__init__(environment, table)
        self.V = VTable(table)

    def follow_policy(self, state: int) -> int:
        return self.environment.follow_policy(state)


class ExploringAgent(Agent):
    """Learns Q in some form, and chooses its actions by it."""

    learns = "q"
    reads = (*Agent.reads, "epsilon", "epsilon_decay")

    @abstractmethod
    def action_values(self, state: int) -> list[float]:
        """Q(s,·) as it is now."""

    def epsilon(self, state: int) -> float:
        """The chance of exploring here, which may fall with each visit."""
        settings = self.settings
        visits = max(self.environment.state_visits.item(state), 1)
        return float(settings.epsilon / visits**settings.epsilon_decay)

    def epsilon_greedy(self, state: int) -> int:
        """Any action with chance ε, and otherwise a best one. Ties are broken at random."""
        action_count = len(self.environment.mdp.pairs(state))
        if self.random.random() < self.epsilon(state):
            return self.random.randrange(action_count)
        return self.random.choice(self._best_actions(self.action_values(state)))

    def epsilon_greedy_chances(self, state: int, q: list[float]) -> list[float]:
        """π(·|s): the chance that `epsilon_greedy` takes each action, if their values are `q`."""
        epsilon = self.epsilon(state)
        chances = [epsilon / len(q)] * len(q)
        best_actions = self._best_actions(q)
        for action in best_actions:
            chances[action] += (1 - epsilon) / len(best_actions)
        return chances

    def target_policy(self, states: list[int], values: Estimate) -> Policy | None:
        if self.samples is not SampledBackup.EPSILON_GREEDY:
            return super().target_policy(states, values)
        weights = np.zeros(len(values.table))
        for state in states:
            pairs = self.problem.mdp.pairs(state)
            weights[pairs] = self.epsilon_greedy_chances(state, values.table[pairs].tolist())
        return Policy(_("ε-greedy"), weights)

    def _best_actions(self, q: list[float]) -> list[int]:
        best = self.problem.best(q)
        best_actions = [action for action, value in enumerate(q) if value == best]
        return best_actions or list(range(len(q)))  # NaN, from a diverged network, equals nothing


class QAgent(ExploringAgent):
    """Explores, and learns a table of Q."""

    reads = (*ExploringAgent.reads, "initial", "alpha_decay")

    def __init__(self, environment: Environment, table: Array) -> None:
        super().__init__(environment, table)
        self.Q = QTable(table, environment.mdp)

    def action_values(self, state: int) -> list[float]:
        return self.Q.of_state(state)
