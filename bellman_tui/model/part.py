"""A part of an MDP: the states that one backup updates together."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.segments import common_width, fold

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MATRIX_ABOVE = 500  # outcomes; for fewer, a sparse product is no faster


@dataclass(frozen=True, eq=False)
class Part:
    """Some non-terminal states with their pairs and outcomes: what a backup of them reads."""

    states: Array
    pairs: Array | slice
    first_pair: Array
    first_outcome: Array
    next_state: Array
    probability: Array
    reward: Array  # R(s, a), the expected reward of each pair
    cut: Array  # outcomes that end the episode although their next state is not terminal
    columns: int  # how many states the whole model has
    repeated: bool = False  # part of a large model, and used often enough to repay a sparse matrix

    def expect(self, values: Array, absolute: bool = False) -> Array:
        """Σ p(s′|s,a) V(s′), or |V(s′)|, for each pair. Nothing is added after the episode ends."""
        if self.repeated and len(self.next_state) > _MATRIX_ABOVE:
            if absolute:
                values = np.abs(values)
            return np.asarray(self.matrix @ values)
        next_values = values[self.next_state]
        if absolute:
            next_values = np.abs(next_values)
        next_values[self.cut] = 0
        return np.add.reduceat(self.probability * next_values, self.first_outcome[:-1])

    @cached_property
    def width(self) -> int:
        """How many pairs every state has, if that is the same few for all; else 0."""
        return common_width(self.first_pair)

    def per_state(self, of_pairs: Array, how: np.ufunc = np.add) -> Array:
        """The sum, or the maximum, over each state's pairs."""
        return fold(how, of_pairs, self.first_pair, self.width)

    def for_pairs(self, of_states: Array) -> Array:
        """Each state's entry, repeated for each of its pairs."""
        return np.repeat(of_states, np.diff(self.first_pair))

    def between(self, start: int, stop: int) -> "Part":
        """The states from place `start` to `stop` among these, sharing the arrays."""
        pair_start = self.first_pair[start]
        pair_stop = self.first_pair[stop]
        outcome_start = self.first_outcome[pair_start]
        outcome_stop = self.first_outcome[pair_stop]
        cut_start = self.cut.searchsorted(outcome_start)
        cut_stop = self.cut.searchsorted(outcome_stop)
        pairs = slice(pair_start, pair_stop)
        outcomes = slice(outcome_start, outcome_stop)
        return Part(
            states=self.states[start:stop],
            pairs=pairs if isinstance(self.pairs, slice) else self.pairs[pairs],
            first_pair=self.first_pair[start : stop + 1] - pair_start,
            first_outcome=self.first_outcome[pair_start : pair_stop + 1] - outcome_start,
            next_state=self.next_state[outcomes],
            probability=self.probability[outcomes],
            reward=self.reward[pairs],
            cut=self.cut[cut_start:cut_stop] - outcome_start,
            columns=self.columns,
            repeated=self.repeated,
        )

    @cached_property
    def matrix(self) -> "csr_array":
        """p(s′|s,a), a row for each pair. It shares the model's arrays: do not change it."""
        from scipy.sparse import csr_array

        arrays = (floats(self.probability), self.next_state, self.first_outcome)
        shape = (len(self.reward), self.columns)
        has_cuts = len(self.cut) > 0
        matrix = csr_array(arrays, shape=shape, copy=has_cuts)
        if has_cuts:
            matrix.data[self.cut] = 0
            matrix.eliminate_zeros()
        return matrix
