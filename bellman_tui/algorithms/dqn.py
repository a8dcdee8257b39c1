"""DQN: Q-learning's target, used as a regression label for a network.

    loss = mean over a batch of ( r + γ (1 − done) max Q_target(s′,·) − Q(s,a) )²

Mnih et al., Human-level control through deep reinforcement learning, 2015.
"""

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.agent import (
    Batch,
    ExploringAgent,
    RunLength,
    SampledBackup,
    Update,
)
from bellman_tui.algorithms.support.environment import Environment, Log, Transition
from bellman_tui.algorithms.support.network import Adam
from bellman_tui.algorithms.support.q_network import QNetwork
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy

BATCH_SIZE = 32
BUFFER_SIZE = 10_000
COPY_EVERY = 100  # moves between two copies of the weights to the target network
USUAL_RATE = 0.002


class DQN(ExploringAgent):
    """Q-learning with a network in place of the table, a replay buffer and a target network."""

    samples = SampledBackup.OPTIMALITY
    reads = (*ExploringAgent.reads, "features", "target_network", "replay", "double")
    restarts_on = ("seed", "features")
    approximates = True
    # Value moves back one state each time that the target network is copied.
    run_length = RunLength(episodes=2000, moves=20_000, moves_to_settle=5 * COPY_EVERY)

    def __init__(self, environment: Environment, table: Array) -> None:
        super().__init__(environment, table)
        self.network = QNetwork(environment.world.scenario, self.problem, self.settings.features)
        self.weights = self.network.initial_weights(self.settings.seed)
        self.target_weights = self.weights
        self.valuing_weights = self.weights  # those that valued the last batch's next actions
        self.picking_weights = self.weights  # those that picked them
        self.optimiser = Adam(len(self.weights))
        self.buffer: Log[Transition] = Log()

    def step(self) -> list[Update]:
        action = self.environment.choose(self.epsilon_greedy)
        move = self.environment.take(action)
        self.visits[move.pair] += 1

        # Remember the move. Train on it, and on others drawn from the past.
        if len(self.buffer) == BUFFER_SIZE:
            del self.buffer[0]
        self.buffer.append(move)
        moves = [move]
        if self.settings.replay == "on":
            moves += self.random.choices(self.buffer, k=BATCH_SIZE - 1)
        self.batch = batch = self.train(moves)

        if self.environment.move_count % COPY_EVERY == 0:
            self.target_weights = self.weights

        if move.next_state is None:
            future, next_action = 0.0, None
        else:
            future = float(batch.after[0])
            next_action = self.network.action_of(move.next_state, int(batch.next_output[0]))
        prediction = float(batch.prediction[0])
        return [Update([move], future, prediction, None, prediction, next_action)]

    def train(self, moves: list[Transition]) -> Batch:
        """Take one step down the gradient of the loss on these moves."""
        mdp = self.problem.mdp
        pair = np.array([move.pair for move in moves])
        outcome = np.array([move.outcome for move in moves])
        reward = np.array([move.reward for move in moves])
        next_state = mdp.next_state[outcome]
        going_on = ~mdp.ends[outcome]  # 1 − done

        # The targets come from a copy of the weights that lags behind, so that they hold still.
        has_target_network = self.settings.target_network == "on"
        self.valuing_weights = self.target_weights if has_target_network else self.weights
        next_q = self.network.outputs(self.valuing_weights, next_state)

        # Double DQN picks the next action with the newest weights, but still values it as above.
        double = self.settings.double == "on"
        self.picking_weights = self.weights
        q_for_picking = self.network.outputs(self.weights, next_state) if double else next_q
        next_output = self.network.best_outputs(q_for_picking, next_state)
        after = next_q[np.arange(len(moves)), next_output]
        after = np.where(mdp.terminal[next_state], 0, after)
        target = reward + self.gamma * going_on * after

        gradient, prediction = self.network.gradient(self.weights, pair, target)
        rate = USUAL_RATE if isinstance(self.settings.alpha, str) else self.settings.alpha
        self.weights = self.weights + self.optimiser.change(gradient, rate)
        return Batch(
            pair, outcome, reward, after, going_on, target, prediction, next_output, double
        )

    def action_values(self, state: int) -> list[float]:
        return self.network.action_values(self.weights, state)

    # What the panes show of it.

    @property
    def rule(self) -> str:
        if self.batch and self.batch.double:
            return "loss = [ r + γ (1 − done) Q_target(s′,a*) − Q(s,a) ]²,  a* = argmax Q(s′,·)"
        return "loss = [ r + γ (1 − done) max Q_target(s′,·) − Q(s,a) ]²"

    def estimate(self) -> Estimate:
        return self.network.as_table(self.weights)

    def values_read(self, update: Update, later_updates: list[Update]) -> Estimate:
        return self.network.as_table(self.valuing_weights)

    def target_policy(self, states: list[int], values: Estimate) -> Policy | None:
        """Double DQN takes no max of the values that it reads: it follows its own pick."""
        if not (self.batch and self.batch.double):
            return None
        return self.network.greedy_policy(self.picking_weights)
