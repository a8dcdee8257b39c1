"""What every sampled method shares: episodes, exploration, step sizes and the record of updates.

A method is a subclass that says what to `learn` from a move.
"""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Move, Scenario
from bellman_tui.model.settings import Settings


@dataclass(frozen=True)
class World:
    """What a learner lives in, and does not change."""

    scenario: Scenario
    settings: Settings
    backup: Backup


class Update(NamedTuple):
    """One sampled backup: target = reward + γ · after, and old becomes new."""

    move: Move
    after: float
    old: float
    alpha: float | None  # None where an optimiser takes the step
    new: float
    next_pair: int = -1  # the action whose value `after` is, for methods that learn Q

    @property
    def rewards(self) -> list[float]:
        return [self.move.reward]

    @property
    def future(self) -> float:
        return self.after

    def target(self, gamma: float) -> float:
        return self.move.reward + gamma * self.after


class Episode(NamedTuple):
    reward: float  # undiscounted
    moves: int
    from_start: bool
    cut: bool


class Learner:
    kind: ClassVar[str] = "v"  # a method that learns Q also explores; one that learns V follows π
    rule: ClassVar[str] = ""
    usual_episodes: ClassVar[int] = 5000
    usual_moves: ClassVar[int] = 300_000
    moves_to_settle: ClassVar[int] = 30  # for each entry of the table and each move of the horizon
    approximates: ClassVar[bool] = False
    needs_next_action: ClassVar[bool] = False

    def __init__(self, world: World, table: Array) -> None:
        self.world, self.mdp, self.table = world, world.backup.mdp, table.copy()
        self.random = random.Random(world.settings.seed)
        self.visits = np.zeros(len(table), np.int32)
        self.state_visits = np.zeros(self.mdp.size, np.int32)
        self.path: list[Move] = []  # the episode under way, or the last one
        self.over = True
        self.next_pair = -1
        self.moves = self.replayed = self.endings = 0
        self.update_count, self.leaning = 0, 0.0  # see `step_size`
        self.episodes: list[Episode] = []
        self.errors: list[tuple[int, float]] = []  # after so many episodes
        self.updates: list[Update] = []  # made by the last move

    def fork(self, world: World, table: Array) -> Self:
        """A copy to carry on with, so that the frame which holds this one never changes."""
        twin = copy.copy(self)
        twin.table = table
        for name, value in vars(twin).items():
            if isinstance(value, np.ndarray | list | random.Random):
                setattr(twin, name, copy.copy(value))
        twin.world = world
        return twin

    # What a method fills in.

    def learn(self, move: Move) -> None:
        """Learn from the move that was just made."""

    def finish(self) -> None:
        """Learn from the episode that just ended or was cut."""

    def estimate(self) -> Estimate:
        return Estimate(self.kind, self.table)

    def action_values(self, state: int) -> list[float]:
        pairs = self.mdp.pairs(state)
        return list(self.table[pairs.start : pairs.stop].tolist())

    def leaves(self, update: Update) -> tuple[Backup, Estimate]:
        """The full backup that this update sampled, and the table that it read."""
        table = self.table.copy()
        table[self.entry(update.move)] = update.old
        return self.world.backup, Estimate(self.kind, table)

    # Acting.

    @property
    def agent(self) -> int | None:
        """Where the agent stands."""
        return int(self.mdp.next_state[self.path[-1].outcome]) if self.path else None

    @property
    def script(self) -> Sequence[Move]:
        """What is left of the experience file."""
        return self.world.scenario.experience[self.replayed : self.replayed + 2]

    def epsilon(self, state: int) -> float:
        settings = self.world.settings
        return float(
            settings.epsilon / max(self.state_visits.item(state), 1) ** settings.epsilon_decay
        )

    def choose(self, state: int) -> int:
        """An action by the policy or, when learning Q, ε-greedily with ties broken at random."""
        pairs, policy = self.mdp.pairs(state), self.world.backup.policy
        if self.kind == "v" and policy:
            return self._draw(pairs, policy.weights)
        if self.random.random() < self.epsilon(state):
            return self.random.choice(pairs)
        q = self.action_values(state)
        top = max(q)
        return self.random.choice([k for k, x in zip(pairs, q, strict=True) if x == top] or pairs)

    def _draw(self, among: range, weights: Array) -> int:
        if len(among) == 1:
            return among.start
        return self.random.choices(among, weights[among.start : among.stop].tolist())[0]

    def first_pair(self) -> int:
        mdp, where = self.mdp, self.world.settings.starts
        scenario = self.world.scenario
        places = [i for i, state in enumerate(scenario.starts) if not mdp.terminal[state]]
        if places and (where == "start" or (where == "mixed" and len(self.episodes) % 2 == 0)):
            if scenario.start_chances:
                [place] = self.random.choices(places, [scenario.start_chances[i] for i in places])
            else:
                place = self.random.choice(places)
            return self.choose(scenario.starts[place])
        state = int(self.random.choice(mdp.live))
        return self.random.choice(mdp.pairs(state)) if self.kind == "q" else self.choose(state)

    def step(self, move: Move | None = None, then: int = -1) -> None:
        """Make one move: the given one, the file's next, or a random one. `then` is its sequel."""
        mdp, last = self.mdp, False
        if move is None and (script := self.script):
            move, self.replayed = script[0], self.replayed + 1
            self._check_policy(move)
            last = len(script) == 1 or script[1].begins
            then = -1 if last else script[1].pair
        if move is None:
            if self.over:
                pair = self.first_pair()
            else:
                pair = self.next_pair if self.next_pair >= 0 else self.choose(self.agent or 0)
            outcome = self._draw(mdp.outcomes(pair), mdp.probability)
            move = Move(pair, outcome, mdp.reward.item(outcome))
        elif not self.over and (move.begins or mdp.pair_state[move.pair] != self.agent):
            self._end(cut=True)
        if self.over:
            self.path, self.over = [], False
        self.path.append(move)
        self.moves += 1
        self.state_visits[mdp.pair_state.item(move.pair)] += 1
        self.updates, self.next_pair = [], then
        self.learn(move)
        ends = mdp.ends.item(move.outcome)
        if ends or last or (then < 0 and len(self.path) >= self.world.settings.max_moves):
            self._end(cut=not ends)

    def _check_policy(self, move: Move) -> None:
        """Moves that a policy never makes cannot teach its values."""
        mdp, policy = self.mdp, self.world.backup.policy
        if self.kind == "v" and policy and not policy.weights[move.pair]:
            state = mdp.states[mdp.pair_state.item(move.pair)]
            raise InputError(
                f"the experience takes '{mdp.action_name(move.pair)}' in '{state}', but the policy "
                f"'{policy.name}' never makes that move, so this cannot learn that policy's values"
            )

    def _end(self, cut: bool) -> None:
        self.finish()
        self.endings += not cut
        began = self.mdp.pair_state.item(self.path[0].pair)
        from_start = not self.world.scenario.starts or began in self.world.scenario.starts
        reward = sum(move.reward for move in self.path)
        self.episodes.append(Episode(reward, len(self.path), from_start, cut))
        self.over = True

    def run_episode(self) -> None:
        self.step()
        while not self.over:
            self.step()

    def share_done(self, episodes: int | None) -> float:
        """Of this many episodes; or of the experience file; or of a run of the usual length."""
        if episodes is not None:
            return len(self.episodes) / episodes if episodes else 1
        if script := self.world.scenario.experience:
            return self.replayed / len(script)
        usual = max(len(self.episodes) / self.usual_episodes, self.moves / self.usual_moves)
        return usual / self._lengthening()

    def _lengthening(self) -> float:
        """A run is longer, up to ten times, where rewards count from very many moves ahead."""
        going_on = self.world.settings.gamma * (1 - self.endings / max(self.moves, 1))
        horizon = 1 / max(1 - going_on, 1e-12)
        entries = 1 if self.approximates else min(len(self.table), 100)
        return min(max(self.moves_to_settle * entries * horizon / self.usual_moves, 1), 10)

    # Updating a table.

    def entry(self, move: Move) -> int:
        return move.pair if self.kind == "q" else self.mdp.pair_state.item(move.pair)

    def step_size(self, visits: int) -> float:
        """α for an entry's update number `visits`.

        By default it is 1/n, the plain mean, if targets do not lean on the table. The more they
        do, the longer the early targets stay wrong, and the more slowly it falls.
        """
        alpha, decay = self.world.settings.alpha, self.world.settings.alpha_decay
        if isinstance(alpha, str) and isinstance(decay, str):
            return 1 / (1 + (visits - 1) * (1 - self.leaning) / (1 + self.leaning))
        start = 1 if isinstance(alpha, str) else alpha
        return float(start if isinstance(decay, str) else start / visits**decay)

    def update(
        self, move: Move, after: float, next_pair: int = -1, leaning: float | None = None
    ) -> None:
        """Move the table's entry a step α towards the sampled target r + γ · after.

        `leaning` is the weight of the table in that target, if it is not that of one move.
        """
        if leaning is None:
            leaning = 0 if self.mdp.ends.item(move.outcome) else self.world.settings.gamma
        self.update_count += 1
        self.leaning += (leaning - self.leaning) / self.update_count  # the mean so far
        entry = self.entry(move)
        self.visits[entry] = visits = self.visits.item(entry) + 1
        old, alpha = self.table.item(entry), self.step_size(visits)
        target = move.reward + self.world.settings.gamma * after
        self.table[entry] = new = old + alpha * (target - old)
        self.updates.append(Update(move, after, old, alpha, new, next_pair))

    def state_after(self, move: Move) -> int | None:
        """The next state, or None if the episode has ended. A cut is not an ending."""
        return None if self.mdp.ends.item(move.outcome) else self.mdp.next_state.item(move.outcome)

    def value_after(self, move: Move) -> float:
        state = self.state_after(move)
        return 0.0 if state is None else self.table.item(state)
