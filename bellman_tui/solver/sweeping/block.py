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
    width: int  # as `fold` takes it
    matrix: csr_array
    reward: Array
    scale: float
    bias: Array | None = None  # breaks ties
    lean: np.ufunc = np.add  # how the bias is applied to Q
    depth: int = 0  # how many outcomes every pair has, if that is the same for all
    start: int = 0

    def __post_init__(self) -> None:
        self.place = slice(self.start, self.start + len(self.first_pair) - 1)
        self._policy = self.matrix, self.reward
        self._compared: tuple[Array, Array] | None = None  # Q, and each state's best

    def between(self, start: int, stop: int) -> "Block":
        """Some of these states, sharing the arrays."""
        matrix, k0, k1 = self.matrix, self.first_pair[start], self.first_pair[stop]
        o0, o1 = matrix.indptr[k0], matrix.indptr[k1]
        first_outcome = _from_zero(matrix.indptr, k0, k1, regular=bool(self.depth))
        rows = _like(matrix, matrix.data[o0:o1], matrix.indices[o0:o1], first_outcome)
        first = _from_zero(self.first_pair, start, stop, regular=bool(self.width))
        bias = None if self.bias is None else self.bias[k0:k1]
        reward = self.reward[k0:k1]
        return replace(
            self, first_pair=first, matrix=rows, reward=reward, bias=bias, start=int(start)
        )

    def improve(self, v: Array, out: Array) -> None:
        if self.width == 1:
            self.evaluate(v, out)
            return
        q = self._future(self.matrix, v)
        q += self.reward
        out[self.place] = top = fold(np.maximum, q, self.first_pair, self.width)
        self._compared = q, top

    def evaluate(self, v: Array, out: Array) -> None:
        matrix, reward = self._picked()
        np.add(self._future(matrix, v), reward, out=out[self.place])

    def size(self, sizes: Array) -> Array:
        """What each state's backup would be if none of its terms were negative, given |V|."""
        matrix, reward = self._picked()
        return np.asarray(self._future(matrix, sizes) + np.abs(reward))

    def undecided(self, within: float) -> Array:
        """The places of the states that had a second Q this close to the best, when improved."""
        assert self._compared
        q, top = self._compared
        close = (q >= np.repeat(top - within, self.width or np.diff(self.first_pair))).view(np.int8)
        counts = fold(
            np.add, close if self.width else close.astype(int), self.first_pair, self.width
        )
        return np.flatnonzero(counts > 1) + self.start

    def _picked(self) -> tuple[csr_array, Array]:
        if self._compared:  # the policy is picked only now, as many improvements need no sweeps
            choice, self._compared = self._pick(*self._compared), None
            self._policy = self._rows(choice), self.reward[choice]
        return self._policy

    def _rows(self, pairs: Array) -> csr_array:
        matrix = self.matrix
        if not self.depth:
            return matrix[pairs]
        data = matrix.data.reshape(-1, self.depth).take(pairs, 0).ravel()
        indices = matrix.indices.reshape(-1, self.depth).take(pairs, 0).ravel()
        return _like(matrix, data, indices, matrix.indptr[: len(pairs) + 1])

    def _future(self, matrix: csr_array, v: Array) -> Array:
        future: Array = matrix @ v
        if self.scale != 1:
            future *= self.scale
        return future

    def _pick(self, q: Array, top: Array) -> Array:
        """The first best pair of each state."""
        if self.bias is not None:
            self.lean(q, self.bias, out=q)
            top = fold(np.maximum, q, self.first_pair, self.width)
        if not self.width:
            return first_true(q == np.repeat(top, np.diff(self.first_pair)), self.first_pair)
        looking = q[:: self.width] != top
        choice: Array = self.first_pair[:-1] + looking
        for slot in range(1, self.width - 1):
            looking &= q[slot :: self.width] != top
            choice += looking
        return choice


def _from_zero(first: Array, start: int, stop: int, regular: bool) -> Array:
    """The offsets of some segments among themselves. Segments of one length need no new array."""
    return first[: stop - start + 1] if regular else first[start : stop + 1] - first[start]


def _like(matrix: csr_array, data: Array, indices: Array, indptr: Array) -> csr_array:
    """Some rows of a matrix, from their arrays. The constructor would check and copy them."""
    rows = copy(matrix)
    rows.data, rows.indices, rows.indptr = data, indices, indptr
    rows.resize(len(indptr) - 1, matrix.shape[1])
    return rows
