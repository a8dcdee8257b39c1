"""The fast solver's unit of work: some states, and the policy that was last picked for them."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.numbers import Array
from bellman_tui.model.segments import first_true, fold


@dataclass
class Block:
    """Consecutive states, backed up together as Q = reward + scale · (matrix @ V)."""

    first_pair: Array
    width: int  # how many pairs every state has, if that is the same few for all; else 0
    matrix: csr_array
    reward: Array
    scale: float
    bias: Array | None = None  # breaks ties
    apply_bias: np.ufunc = np.add  # to Q
    depth: int = 0  # how many outcomes every pair has, if that is the same for all; else 0
    start: int = 0  # where the first state stands in V

    def __post_init__(self) -> None:
        self.place = slice(self.start, self.start + len(self.first_pair) - 1)  # in V
        self._policy = (self.matrix, self.reward)
        self._compared: tuple[Array, Array] | None = None  # Q, and each state's best

    def between(self, start: int, stop: int) -> "Block":
        """Some of these states, sharing the arrays."""
        matrix = self.matrix
        pairs = slice(self.first_pair[start], self.first_pair[stop])
        outcomes = slice(matrix.indptr[pairs.start], matrix.indptr[pairs.stop])
        first_outcome = _from_zero(matrix.indptr, pairs.start, pairs.stop, regular=self.depth > 0)
        return replace(
            self,
            first_pair=_from_zero(self.first_pair, start, stop, regular=self.width > 0),
            matrix=_rows_of(matrix, matrix.data[outcomes], matrix.indices[outcomes], first_outcome),
            reward=self.reward[pairs],
            bias=None if self.bias is None else self.bias[pairs],
            start=int(start),
        )

    def improve(self, v: Array, out: Array) -> None:
        """Write the optimality backup of `v` into `out`, and keep the Q to pick a policy from."""
        if self.width == 1:
            self.evaluate(v, out)
            return
        q = self._future(self.matrix, v)
        q += self.reward
        best = fold(np.maximum, q, self.first_pair, self.width)
        out[self.place] = best
        self._compared = (q, best)

    def evaluate(self, v: Array, out: Array) -> None:
        """Write the policy's backup of `v` into `out`."""
        matrix, reward = self._picked_policy()
        np.add(self._future(matrix, v), reward, out=out[self.place])

    def size(self, sizes: Array) -> Array:
        """What each state's backup would be if none of its terms were negative, given |V|."""
        matrix, reward = self._picked_policy()
        return np.asarray(self._future(matrix, sizes) + np.abs(reward))

    def undecided(self, within: float) -> Array:
        """The places of the states that had a second Q this close to the best, when improved."""
        assert self._compared
        q, best = self._compared
        is_close = q >= self._for_pairs(best - within)
        # A byte can count the few pairs of a common width, and needs no copy.
        ones = is_close.view(np.int8) if self.width else is_close.astype(int)
        counts = fold(np.add, ones, self.first_pair, self.width)
        return np.flatnonzero(counts > 1) + self.start

    def _for_pairs(self, of_states: Array) -> Array:
        """Each state's entry, repeated for each of its pairs."""
        if self.width:
            return np.repeat(of_states, self.width)
        return np.repeat(of_states, np.diff(self.first_pair))

    def _picked_policy(self) -> tuple[csr_array, Array]:
        """The policy's P and R. It is picked on demand, as many improvements need no sweeps."""
        if self._compared:
            choice = self._pick(*self._compared)
            self._compared = None
            self._policy = (self._rows(choice), self.reward[choice])
        return self._policy

    def _rows(self, pairs: Array) -> csr_array:
        """The matrix's rows for these pairs."""
        matrix = self.matrix
        if not self.depth:
            return matrix[pairs]
        data = matrix.data.reshape(-1, self.depth).take(pairs, axis=0).ravel()
        indices = matrix.indices.reshape(-1, self.depth).take(pairs, axis=0).ravel()
        return _rows_of(matrix, data, indices, matrix.indptr[: len(pairs) + 1])

    def _future(self, matrix: csr_array, v: Array) -> Array:
        """The discounted value of where each row leads."""
        future: Array = matrix @ v
        if self.scale != 1:
            future *= self.scale
        return future

    def _pick(self, q: Array, best: Array) -> Array:
        """The first best pair of each state."""
        if self.bias is not None:
            self.apply_bias(q, self.bias, out=q)
            best = fold(np.maximum, q, self.first_pair, self.width)
        if not self.width:
            return first_true(q == self._for_pairs(best), self.first_pair)
        # Every state steps on by one pair for as long as it has not met its best.
        still_looking = q[:: self.width] != best
        choice: Array = self.first_pair[:-1] + still_looking
        for slot in range(1, self.width - 1):
            still_looking &= q[slot :: self.width] != best
            choice += still_looking
        return choice


def _from_zero(first: Array, start: int, stop: int, regular: bool) -> Array:
    """The offsets of some segments among themselves. Segments of one length need no new array."""
    if regular:
        return first[: stop - start + 1]
    return np.asarray(first[start : stop + 1] - first[start])


def _rows_of(matrix: csr_array, data: Array, indices: Array, indptr: Array) -> csr_array:
    """Some rows of a matrix, from their arrays. The constructor would check and copy them."""
    rows = copy(matrix)
    rows.data = data
    rows.indices = indices
    rows.indptr = indptr
    rows.resize(len(indptr) - 1, matrix.shape[1])
    return rows
