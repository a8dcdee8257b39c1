"""A network that gives Q: a state's features go in, and a number for each action comes out."""

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.environment import Unchanging
from bellman_tui.algorithms.support.network import Network
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, deterministic
from bellman_tui.model.problem import Problem
from bellman_tui.model.scenario import Scenario

HIDDEN_LAYERS = (64, 64)
MOST_STATES = 2000


class QNetwork(Unchanging):
    """The network's shape and inputs. Its weights are passed in, as there are two sets of them."""

    def __init__(self, scenario: Scenario, problem: Problem, kind_of_features: str) -> None:
        self.mdp = mdp = problem.mdp
        self.minimises = problem.minimises
        self.features = _features(scenario, kind_of_features)
        self.network = Network((self.features.shape[1], *HIDDEN_LAYERS, len(mdp.actions)))
        self.unit = _unit_of_value(mdp)
        self.pair_at = np.full((mdp.size, len(mdp.actions)), -1)  # by state and output
        self.pair_at[mdp.pair_state, mdp.action] = np.arange(len(mdp.action))

    def initial_weights(self, seed: int) -> Array:
        return self.network.initial(seed)

    def outputs(self, weights: Array, states: Array | slice) -> Array:
        """A row for each state, and a column for each action of the model."""
        return self.unit * self.network.predict(weights, self.features[states])

    def best_outputs(self, outputs: Array, states: Array) -> Array:
        """The column of each state's best action, of those that it has."""
        merit = -outputs if self.minimises else outputs
        has_action = self.pair_at[states] >= 0
        return np.asarray(np.where(has_action, merit, -np.inf).argmax(axis=1))

    def action_of(self, state: int, output: int) -> int:
        """Where this column's action stands among the state's own."""
        return int(self.pair_at[state, output] - self.mdp.first_pair[state])

    def action_values(self, weights: Array, state: int) -> list[float]:
        [outputs] = self.outputs(weights, slice(state, state + 1))
        own_columns = self.mdp.action[self.mdp.pairs(state)]
        return list(outputs[own_columns].tolist())

    def as_table(self, weights: Array) -> Estimate:
        outputs = self.outputs(weights, slice(None))
        return Estimate("q", outputs[self.mdp.pair_state, self.mdp.action])

    def greedy_policy(self, weights: Array) -> Policy:
        live = self.mdp.live
        columns = self.best_outputs(self.outputs(weights, live), live)
        return deterministic(self.mdp, _("greedy"), self.pair_at[live, columns])

    def gradient(self, weights: Array, pairs: Array, targets: Array) -> tuple[Array, Array]:
        """The gradient of the loss on these pairs, and the Q that the network now gives them."""
        inputs = self.features[self.mdp.pair_state[pairs]]
        columns = self.mdp.action[pairs]
        gradient, predictions = self.network.gradient(weights, inputs, columns, targets / self.unit)
        return gradient, predictions * self.unit


def _features(scenario: Scenario, kind: str) -> Array:
    """What the network sees of each state: a 1 in the state's own place, or its position."""
    mdp = scenario.mdp
    if mdp.size > MOST_STATES or len(mdp.actions) > MOST_STATES:
        message = _("DQN here is for models of at most {limit:,} states and actions")
        raise InputError(message.format(limit=MOST_STATES))
    if kind == "one-hot":
        return np.eye(mdp.size)

    positions = scenario.positions
    if scenario.grid:
        positions = np.column_stack([scenario.grid.cells.column, scenario.grid.cells.row])
    if positions is None:
        raise InputError(_("this model's states have no positions; use one-hot features"))
    extent = np.maximum(np.ptp(positions, axis=0), 1e-9)
    return np.asarray(2 * (positions - positions.min(axis=0)) / extent - 1)  # from -1 to 1


def _unit_of_value(mdp: MDP) -> float:
    """Adam's steps have a fixed size, so rewards of 0.001 or of 1000 need other units."""
    reward_sizes = np.abs(mdp.expected_reward[mdp.expected_reward != 0])
    return float(np.quantile(reward_sizes, 0.9)) if len(reward_sizes) else 1.0
