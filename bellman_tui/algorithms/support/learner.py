"""Runs an agent in its environment, a move or an episode at a time."""

import copy

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.agent import Agent, Update
from bellman_tui.algorithms.support.environment import DictatedMove, Environment, World
from bellman_tui.algorithms.support.replay import Replay
from bellman_tui.model.numbers import Array

MOST_LENGTHENING = 10


class Learner:
    """An agent with its environment, and with the experience file if there is one."""

    def __init__(self, agent_type: type[Agent], world: World, table: Array) -> None:
        self.environment = Environment(world, random_first_action=agent_type.learns == "q")
        self.agent = agent_type(self.environment, table.copy())
        self.replay = Replay()
        self.updates: list[Update] = []  # made by the last move

    def copy(self, world: World, table: Array) -> "Learner":
        """A learner that goes on from here, under these settings and from these values.

        Everything that can change is copied, so the frame that holds this one stays as it is.
        """
        replacements = {
            id(self.environment.world): world,
            id(self.environment.mdp): world.backup.mdp,
            id(self.agent.table): table.copy(),
            id(self.updates): [],
        }
        return copy.deepcopy(self, replacements)

    def step(self, by_hand: DictatedMove | None = None) -> None:
        """Make one move: the one picked by hand, the file's next, or the agent's own."""
        environment = self.environment
        dictated = by_hand or self.replay.next_move(environment.world)
        if dictated:
            if not (environment.is_over or environment.can_go_on_with(dictated.move)):
                environment.stop_episode()
                self.agent.finish_episode(environment.episode)
            environment.dictate(dictated)
        elif environment.is_over:
            environment.begin_episode()

        self.updates = self.agent.step()
        if environment.is_over:
            self.updates = [*self.updates, *self.agent.finish_episode(environment.episode)]

    def run_episode(self) -> None:
        """Go on to the end of the episode under way, or of a new one."""
        self.step()
        while not self.environment.is_over:
            self.step()

    def full_backup(self, update: Update) -> tuple[Backup, Estimate]:
        """The backup that one of the last updates is a sample of, and the values that it read."""
        place = next(i for i, other in enumerate(self.updates) if other is update)
        values = self.agent.values_read(update, self.updates[place + 1 :])
        policy = self.agent.target_policy(self._states_reached(update), values)
        return Backup(self.agent.problem, policy), values

    def _states_reached(self, update: Update) -> list[int]:
        """The states with actions that this update's tree can reach after its first move."""
        mdp = self.environment.mdp
        reached = np.unique(mdp.next_state[mdp.outcomes(update.moves[0].pair)])
        for _later_move in update.moves[1:]:
            reached = np.union1d(reached, mdp.part(reached).next_state)
        return list(reached[~mdp.terminal[reached]].tolist())

    def share_done(self, episodes: int | None) -> float:
        """Of this many episodes; or of the experience file; or of a run of the usual length."""
        environment = self.environment
        if episodes is not None:
            return len(environment.episodes) / episodes if episodes else 1
        if recorded := environment.world.scenario.experience:
            return self.replay.position / len(recorded)
        usual = self.agent.run_length
        share = max(
            len(environment.episodes) / usual.episodes, environment.move_count / usual.moves
        )
        return share / self._lengthening()

    def _lengthening(self) -> float:
        """How many times longer a run must be, as rewards count from very many moves ahead."""
        agent = self.agent
        chance_of_ending = self.environment.ending_count / max(self.environment.move_count, 1)
        going_on = agent.gamma * (1 - chance_of_ending)
        horizon = 1 / max(1 - going_on, 1e-12)
        entries = 1 if agent.approximates else min(len(agent.table), 100)
        moves_needed = agent.run_length.moves_to_settle * entries * horizon
        return min(max(moves_needed / agent.run_length.moves, 1), MOST_LENGTHENING)
