"""What an agent lives in. It starts episodes, answers actions with outcomes, and ends episodes.

Here a state is its number, and an action is its place among its state's actions.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Move, Scenario
from bellman_tui.model.settings import Settings

T = TypeVar("T")


class Unchanging:
    """Marks an object that never changes, so that copies of a learner can share it."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Log(list[T]):
    """A list of records that never change. It is much quicker to copy than a plain list."""

    def __deepcopy__(self, memo: object) -> "Log[T]":
        return Log(self)


@dataclass(frozen=True)
class World(Unchanging):
    """The scenario, its settings, and the backup whose values are sought."""

    scenario: Scenario
    settings: Settings
    backup: Backup


class Transition(NamedTuple):
    """One move, as the agent sees it."""

    state: int
    action: int
    reward: float
    next_state: int | None  # None if the episode ended. A cut is not an ending.
    pair: int  # the action and its outcome, as the MDP's arrays number them
    outcome: int


class Episode(NamedTuple):
    """The record of an episode that is over."""

    reward: float  # undiscounted
    moves: int
    from_start: bool
    cut: bool


class DictatedMove(NamedTuple):
    """A move that is not left to the agent and to chance: it is from a file, or picked by hand."""

    move: Move
    next_pair: int | None = None  # the action after it, if that is settled too
    is_last: bool = False  # the episode stops here, even if the model could go on


class Environment:
    """Samples the MDP, except where a move is dictated. It also keeps the record of episodes."""

    def __init__(self, world: World, start: int | None = None, random_first_action: bool = False):
        """With a `start`, every episode begins there.

        With `random_first_action`, an episode that begins in a random state has a random action.
        """
        self.world = world
        self.mdp = world.backup.mdp
        self.random = random.Random(world.settings.seed)
        self.start = start
        self.random_first_action = random_first_action

        self.state = -1  # where the agent stands, once an episode has begun
        self.is_over = True
        self.episode: Log[Transition] = Log()  # the one under way, or the last one
        self.episodes: Log[Episode] = Log()
        self.move_count = 0
        self.ending_count = 0
        self.state_visits = np.zeros(self.mdp.size, np.int32)
        self._chosen: int | None = None
        self._dictated: DictatedMove | None = None

    @property
    def position(self) -> int | None:
        """Where the agent stands, once it has moved."""
        return self.state if self.episode else None

    # What an agent calls.

    def choose(self, policy: Callable[[int], int]) -> int:
        """The action to take here: the policy's, unless one is dictated or was chosen before."""
        if self._chosen is None:
            self._chosen = policy(self.state)
        return self._chosen

    def take(self, action: int) -> Transition:
        """Make the move, and say what happened."""
        mdp = self.mdp
        pair = mdp.first_pair.item(self.state) + action
        dictated = self._dictated
        if dictated:
            assert pair == dictated.move.pair  # an agent must get its action from `choose`
            outcome, reward = dictated.move.outcome, dictated.move.reward
        else:
            outcome = self.draw(mdp.outcomes(pair), mdp.probability)
            reward = mdp.reward.item(outcome)
        arrived_at = mdp.next_state.item(outcome)
        next_state = None if mdp.ends.item(outcome) else arrived_at
        move = Transition(self.state, action, reward, next_state, pair, outcome)

        self.episode.append(move)
        self.move_count += 1
        self.state_visits[self.state] += 1
        self.state = arrived_at
        self._chosen = self._dictated = None

        if next_state is None or (dictated and dictated.is_last):
            self.stop_episode()
        elif dictated and dictated.next_pair is not None:
            self._chosen = dictated.next_pair - mdp.first_pair.item(arrived_at)
        elif len(self.episode) >= self.world.settings.max_moves:
            self.stop_episode()
        return move

    def draw(self, among: range, chances: Array) -> int:
        """One of these pairs or outcomes, by its chance."""
        if len(among) == 1:
            return among.start
        return self.random.choices(among, chances[among.start : among.stop].tolist())[0]

    def follow_policy(self, state: int) -> int:
        """An action drawn from the policy that the backup evaluates."""
        policy = self.world.backup.policy
        assert policy
        pairs = self.mdp.pairs(state)
        return self.draw(pairs, policy.weights) - pairs.start

    # What the runner of an agent calls, between the agent's steps.

    def begin_episode(self) -> None:
        """Put the agent in a start state or, as the settings say, in any state."""
        start = self.start if self.start is not None else self._draw_start_state()
        if start is not None:
            self._begin_at(start)
            return
        self._begin_at(int(self.random.choice(self.mdp.live)))
        if self.random_first_action:
            self._chosen = self.random.randrange(len(self.mdp.pairs(self.state)))

    def can_go_on_with(self, move: Move) -> bool:
        """Whether this move belongs to the episode under way."""
        return not move.begins and self.mdp.pair_state.item(move.pair) == self.state

    def dictate(self, dictated: DictatedMove) -> None:
        """Settle the next move. If no episode is under way, it begins one."""
        pair = dictated.move.pair
        if self.is_over:
            self._begin_at(self.mdp.pair_state.item(pair))
        self._chosen = pair - self.mdp.first_pair.item(self.state)
        self._dictated = dictated

    def stop_episode(self) -> None:
        """Record the episode under way, which has ended or is now cut."""
        was_cut = self.episode[-1].next_state is not None
        if not was_cut:
            self.ending_count += 1
        starts = self.world.scenario.starts
        from_start = not starts or self.episode[0].state in starts
        reward = sum(move.reward for move in self.episode)
        self.episodes.append(Episode(reward, len(self.episode), from_start, was_cut))
        self.is_over = True

    def _begin_at(self, state: int) -> None:
        self.state = state
        self.episode = Log()
        self.is_over = False
        self._chosen = None

    def _draw_start_state(self) -> int | None:
        """One of the scenario's start states, if this episode is to begin in one."""
        scenario = self.world.scenario
        setting = self.world.settings.starts
        is_its_turn = setting == "start" or (setting == "mixed" and len(self.episodes) % 2 == 0)
        places = [i for i, state in enumerate(scenario.starts) if not self.mdp.terminal[state]]
        if not (is_its_turn and places):
            return None
        if scenario.start_chances:
            chances = [scenario.start_chances[place] for place in places]
            [place] = self.random.choices(places, chances)
        else:
            place = self.random.choice(places)
        return scenario.starts[place]
