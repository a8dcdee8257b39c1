"""DQN: Q-learning's target, used as a regression label for a network.

loss = mean over a batch of ( r + γ (1 − done) max Q_target(s′,·) − Q(s,a) )²
"""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.learner import Learner, Update, World
from bellman_tui.algorithms.network import Network, adam
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Move, Scenario

HIDDEN, BATCH, BUFFER, SYNC_EVERY, RATE = (64, 64), 32, 10_000, 100, 0.002
MOST_STATES = 2000


class Batch(NamedTuple):
    """One training step. The first sample is the newest move."""

    pair: Array
    outcome: Array
    reward: Array
    after: Array  # the target network's value of the next state, before (1 - done)
    going_on: Array  # 1 - done
    target: Array
    prediction: Array
    double: bool

    @property
    def loss(self) -> Array:
        return np.asarray((self.target - self.prediction) ** 2)


def features(scenario: Scenario, kind: str) -> Array:
    if scenario.mdp.size > MOST_STATES or len(scenario.mdp.actions) > MOST_STATES:
        raise InputError(f"DQN here is for models of at most {MOST_STATES:,} states and actions")
    if kind == "one-hot":
        return np.eye(scenario.mdp.size)
    grid, at = scenario.grid, scenario.positions
    at = np.column_stack([grid.cells.column, grid.cells.row]) if grid else at
    if at is None:
        raise InputError("this model's states have no positions; use one-hot features")
    return np.asarray(2 * (at - at.min(axis=0)) / np.maximum(np.ptp(at, axis=0), 1e-9) - 1)


class Inputs(NamedTuple):
    """Fixed for the whole run, so forks share it."""

    features: Array
    pair_at: Array  # (state, output) to pair, or -1
    scale: float  # of the values: the network's outputs are in these units


class DQN(Learner):
    kind = "q"
    rule = "loss = [ r + γ (1 − done) max Q_target(s′,·) − Q(s,a) ]²"
    usual_episodes, usual_moves = 2000, 20_000
    moves_to_settle = 5 * SYNC_EVERY  # value moves back one state each time the target is copied
    approximates = True

    def __init__(self, world: World, table: Array) -> None:
        super().__init__(world, table)
        mdp, seen = self.mdp, features(world.scenario, world.settings.features)
        pair_at = np.full((mdp.size, len(mdp.actions)), -1)
        pair_at[mdp.pair_state, mdp.action] = np.arange(len(mdp.action))
        # Adam's steps have a fixed size, so rewards of 0.001 or 1000 need other units.
        paying = np.abs(mdp.expected_reward[mdp.expected_reward != 0])
        self.inputs = Inputs(seen, pair_at, float(np.quantile(paying, 0.9)) if len(paying) else 1.0)
        self.network = Network((seen.shape[1], *HIDDEN, len(mdp.actions)))
        self.weights = self.target = self.read = self.network.initial(world.settings.seed)
        self.moments = np.zeros((2, len(self.weights)))
        self.buffer: list[Move] = []
        self.batch: Batch | None = None

    def _predict(self, weights: Array, states: Array | slice) -> Array:
        return self.inputs.scale * self.network.predict(weights, self.inputs.features[states])

    def _table(self, weights: Array) -> Estimate:
        return Estimate(
            "q", self._predict(weights, slice(None))[self.mdp.pair_state, self.mdp.action]
        )

    def estimate(self) -> Estimate:
        return self._table(self.weights)

    def leaves(self, update: Update) -> tuple[Backup, Estimate]:
        return self.world.backup, self._table(self.read)

    def action_values(self, state: int) -> list[float]:
        outputs = self._predict(self.weights, slice(state, state + 1))[0]
        return list(outputs[self.mdp.action[self.mdp.pairs(state)]].tolist())

    def learn(self, move: Move) -> None:
        mdp, settings, inputs = self.mdp, self.world.settings, self.inputs
        if len(self.buffer) == BUFFER:
            del self.buffer[0]
        self.buffer.append(move)
        self.visits[move.pair] += 1
        drawn = self.random.choices(self.buffer, k=BATCH - 1) if settings.replay == "on" else []
        pair, outcome, reward, _ = map(np.array, zip(move, *drawn, strict=True))
        self.read = self.target if settings.target_network == "on" else self.weights

        next_state, going_on = mdp.next_state[outcome], ~mdp.ends[outcome]
        judged = self._predict(self.read, next_state)
        picked = self._predict(self.weights, next_state) if settings.double == "on" else judged
        pick = np.where(inputs.pair_at[next_state] >= 0, picked, -np.inf).argmax(axis=1)
        after = np.where(mdp.terminal[next_state], 0, judged[np.arange(len(pick)), pick])
        target = reward + settings.gamma * going_on * after

        seen = inputs.features[mdp.pair_state[pair]]
        gradient, said = self.network.gradient(
            self.weights, seen, mdp.action[pair], target / inputs.scale
        )
        rate = RATE if isinstance(settings.alpha, str) else settings.alpha
        self.weights = self.weights + adam(gradient, self.moments, self.moves, rate)
        if self.moves % SYNC_EVERY == 0:
            self.target = self.weights
        self.batch = Batch(
            pair,
            outcome,
            reward,
            after,
            going_on,
            target,
            said * inputs.scale,
            settings.double == "on",
        )
        next_pair = int(inputs.pair_at[next_state[0], pick[0]]) if going_on[0] else -1
        old, following = float(self.batch.prediction[0]), float(after[0] * going_on[0])
        self.updates = [Update(move, following, old, None, old, next_pair)]
