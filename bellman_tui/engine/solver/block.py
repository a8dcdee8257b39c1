"""The fast solver's unit of work: some states, and the policy that was last picked for them."""

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.numbers import Array
from bellman_tui.model.segments import first_true


class Block:
    """Consecutive states, backed up together as Q = reward + scale · (matrix @ V)."""

    def __init__(
        self, place: slice, first_pair: Array, matrix: csr_array, reward: Array, scale: float
    ) -> None:
        self.place, self.first_pair, self.scale = place, first_pair, scale
        self.matrix, self.reward = self.policy_matrix, self.policy_reward = matrix, reward
        self.counts = np.diff(first_pair)
        self.width = int(self.counts[0]) if self.counts.min() == self.counts.max() else 0
        self.bias: Array | None = None  # breaks ties
        self.choice: Array | None = None

    def improve(self, v: Array, out: Array) -> None:
        q = self._q(self.matrix, self.reward, v)
        if self.width == 1:
            out[self.place] = q
            return
        out[self.place] = top = self._best(q)
        if self.bias is not None:
            q += self.bias
            top = self._best(q)
        self.choice = self._first(q, top)

    def evaluate(self, v: Array, out: Array) -> None:
        if self.choice is not None:  # copied only now, as the last improvement needs no sweeps
            self.policy_matrix = self.matrix[self.choice]
            self.policy_reward = self.reward[self.choice]
            self.choice = None
        out[self.place] = self._q(self.policy_matrix, self.policy_reward, v)

    def _q(self, matrix: csr_array, reward: Array, v: Array) -> Array:
        q: Array = matrix @ v
        if self.scale != 1:
            q *= self.scale
        q += reward
        return q

    def _best(self, q: Array) -> Array:
        if not 1 < self.width <= 16:
            return np.maximum.reduceat(q, self.first_pair[:-1])
        top: Array = np.maximum(q[:: self.width], q[1 :: self.width])
        for slot in range(2, self.width):
            np.maximum(top, q[slot :: self.width], out=top)
        return top

    def _first(self, q: Array, top: Array) -> Array:
        if not 1 < self.width <= 16:
            return first_true(q == np.repeat(top, self.counts), self.first_pair)
        looking = q[:: self.width] != top
        choice: Array = self.first_pair[:-1] + looking
        for slot in range(1, self.width - 1):
            looking &= q[slot :: self.width] != top
            choice += looking
        return choice
