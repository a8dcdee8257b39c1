"""A finite Markov decision process, as flat arrays.

Each state has its own list of state-action *pairs*, and each pair a list of *outcomes*:

    pairs of state s     first_pair[s] … first_pair[s + 1] - 1
    outcomes of pair k   first_outcome[k] … first_outcome[k + 1] - 1

A state with no pairs is terminal.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.model.errors import InputError, unknown
from bellman_tui.model.names import Names
from bellman_tui.model.numbers import Array, floats, fractions
from bellman_tui.model.segments import common_width, fold, gather, offsets, owners

if TYPE_CHECKING:
    from scipy.sparse import csr_array

EXACT_STATES, EXACT_OUTCOMES = 500, 20_000
_SPARSE_FROM = 50_000  # outcomes; below this, importing SciPy costs more than it saves


def _weighted_sums(weights: Array, items: Array, first: Array) -> Array:
    """`reduceat` is slow on many short segments."""
    if len(first) < _SPARSE_FROM or items.dtype == object:
        return np.add.reduceat(weights * items, first[:-1])
    from scipy.sparse import csr_array

    places = np.arange(len(items), dtype=first.dtype)
    return np.asarray(csr_array((weights, places, first), (len(first) - 1, len(items))) @ items)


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
    columns: int
    repeated: bool = False  # part of a large model, and used often enough to repay a sparse matrix

    def expect(self, values: Array, absolute: bool = False) -> Array:
        """Σ p(s′|s,a) V(s′), or |V(s′)|, for each pair. Nothing is added after the episode ends."""
        if self.repeated and len(self.next_state) > 500:
            return np.asarray(self.matrix @ (np.abs(values) if absolute else values))
        after = np.abs(values[self.next_state]) if absolute else values[self.next_state]
        after[self.cut] = 0
        return np.add.reduceat(self.probability * after, self.first_outcome[:-1])

    @cached_property
    def width(self) -> int:
        return common_width(self.first_pair)

    def per_state(self, of_pairs: Array, how: np.ufunc = np.add) -> Array:
        return fold(how, of_pairs, self.first_pair, self.width)

    def between(self, start: int, stop: int) -> "Part":
        """The states from place `start` to `stop` among these, sharing the arrays."""
        k0, k1 = self.first_pair[start], self.first_pair[stop]
        o0, o1 = self.first_outcome[k0], self.first_outcome[k1]
        return Part(
            self.states[start:stop],
            slice(k0, k1) if isinstance(self.pairs, slice) else self.pairs[k0:k1],
            self.first_pair[start : stop + 1] - k0,
            self.first_outcome[k0 : k1 + 1] - o0,
            self.next_state[o0:o1],
            self.probability[o0:o1],
            self.reward[k0:k1],
            self.cut[self.cut.searchsorted(o0) : self.cut.searchsorted(o1)] - o0,
            self.columns,
            self.repeated,
        )

    @cached_property
    def matrix(self) -> "csr_array":
        """p(s′|s,a), a row for each pair. It shares the model's arrays: do not change it."""
        from scipy.sparse import csr_array

        arrays = floats(self.probability), self.next_state, self.first_outcome
        shape = len(self.reward), self.columns
        matrix = csr_array(arrays, shape=shape, copy=bool(len(self.cut)))
        if len(self.cut):
            matrix.data[self.cut] = 0
            matrix.eliminate_zeros()
        return matrix


@dataclass(frozen=True, eq=False)
class MDP:
    states: Names
    actions: tuple[str, ...]
    first_pair: Array
    action: Array  # of each pair, as an index into `actions`
    first_outcome: Array
    next_state: Array
    probability: Array
    reward: Array
    ends: Array  # whether the episode ends after each outcome; true if it enters a terminal state
    written: tuple[Array, Array] | None = None  # probability and reward as Fractions

    @property
    def size(self) -> int:
        return len(self.first_pair) - 1

    @property
    def is_exact(self) -> bool:
        return bool(self.probability.dtype == object)

    @property
    def decides(self) -> bool:
        """Whether any state has a choice of actions."""
        return len(self.action) > len(self.live)

    @property
    def is_small(self) -> bool:
        """Whether exact arithmetic is quick enough on this model."""
        return self.size <= EXACT_STATES and len(self.reward) <= EXACT_OUTCOMES

    def check_small(self) -> None:
        if not self.is_small:
            raise InputError(
                f"exact fractions need a model of at most {EXACT_STATES} states and "
                f"{EXACT_OUTCOMES:,} outcomes; this one has {self.size:,} and {len(self.reward):,}"
            )

    @cached_property
    def terminal(self) -> Array:
        return np.asarray(self.first_pair[1:] == self.first_pair[:-1])

    @cached_property
    def live(self) -> Array:
        """The states that are not terminal."""
        return np.flatnonzero(~self.terminal)

    @cached_property
    def pair_state(self) -> Array:
        return owners(self.first_pair)

    @cached_property
    def expected_reward(self) -> Array:
        return self.whole.reward

    @cached_property
    def reward_size(self) -> Array:
        """Σ p |r| for each pair: what the rounding of its expected reward is in proportion to."""
        if self.least_reward >= 0 or self.reward.max() <= 0:
            return np.asarray(np.abs(self.expected_reward))
        return _weighted_sums(self.probability, np.abs(self.reward), self.first_outcome)

    @cached_property
    def least_reward(self) -> float:
        return float(self.reward.min(initial=0))

    def outcome_states(self) -> Array:
        """The state that each outcome starts from. Not kept, as it is as long as the model."""
        return np.repeat(self.pair_state, np.diff(self.first_outcome))

    def per_pair(self, of_outcomes: Array, how: np.ufunc = np.add) -> Array:
        return np.asarray(how.reduceat(of_outcomes, self.first_outcome[:-1]))

    def states_having(self, pairs: Array) -> Array:
        """A mask of the states that own one of these pairs."""
        return np.bincount(self.pair_state[pairs], minlength=self.size) > 0

    def zeros(self, count: int | None = None) -> Array:
        """A table of zeros, one for each state unless told, in this model's kind of number."""
        return np.zeros(self.size if count is None else count, self.probability.dtype)

    def pairs(self, state: int) -> range:
        return range(self.first_pair[state], self.first_pair[state + 1])

    def outcomes(self, pair: int) -> range:
        return range(self.first_outcome[pair], self.first_outcome[pair + 1])

    def action_name(self, pair: int) -> str:
        return self.actions[int(self.action[pair])]

    def next_name(self, outcome: int) -> str:
        after = int(self.next_state[outcome])
        return "end" if self.ends[outcome] and not self.terminal[after] else self.states[after]

    def find_pair(self, state: int, action: str) -> int:
        return self.pairs(state)[self.action_place(state, action)]

    def action_place(self, state: int, action: str) -> int:
        """Where this action stands among the state's own."""
        names = [self.action_name(pair) for pair in self.pairs(state)]
        if not names:
            raise InputError(f"'{self.states[state]}' is terminal, so it has no actions")
        if action not in names:
            raise unknown(f"action of '{self.states[state]}':", action, names)
        return names.index(action)

    def pairs_in(self, other: "MDP") -> Array:
        """For each pair, the one of `other` with the same state and action names, or -1."""
        code = {name: i for i, name in enumerate(other.actions)}
        action = np.array([code.get(name, -1) for name in self.actions])[self.action]
        state = self.states.positions_in(other.states)[self.pair_state].astype(np.int64)
        wanted = np.where((state >= 0) & (action >= 0), state * len(code) + action, -1)
        keys = other.pair_state.astype(np.int64) * len(code) + other.action
        order = np.argsort(keys, kind="stable")
        found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, found, -1)

    @cached_property
    def whole(self) -> Part:
        """Every non-terminal state, sharing this model's arrays."""
        first_pair = np.append(self.first_pair[self.live], self.first_pair[-1])
        part = self._part(self.live, slice(None), first_pair, slice(None), self.first_outcome)
        return replace(part, repeated=len(self.reward) >= _SPARSE_FROM)

    def part(self, states: Array | list[int]) -> Part:
        """The non-terminal ones among these states."""
        chosen = np.asarray(states, np.int32)
        live = chosen[~self.terminal[chosen]]
        pairs, first_pair = gather(self.first_pair, live)
        outcomes, first = gather(self.first_outcome, pairs)
        return self._part(live, pairs, first_pair, outcomes, first)

    def _part(
        self,
        states: Array,
        pairs: Array | slice,
        first_pair: Array,
        outcomes: Array | slice,
        first_outcome: Array,
    ) -> Part:
        after, ending = self.next_state[outcomes], np.flatnonzero(self.ends[outcomes])
        cut = ending[~self.terminal[after[ending]]]
        p = self.probability[outcomes]
        reward = _weighted_sums(p, self.reward[outcomes], first_outcome)
        return Part(states, pairs, first_pair, first_outcome, after, p, reward, cut, self.size)

    def restrict(self, pairs: Array) -> "MDP":
        """The model with only these pairs (in rising order). States left bare are terminal."""
        outcomes, first_outcome = gather(self.first_outcome, pairs)
        counts = np.bincount(self.pair_state[pairs], minlength=self.size)
        after = self.next_state[outcomes]
        return replace(
            self,
            first_pair=offsets(counts),
            action=self.action[pairs],
            first_outcome=first_outcome,
            next_state=after,
            probability=self.probability[outcomes],
            reward=self.reward[outcomes],
            ends=self.ends[outcomes] | (counts == 0)[after],
            written=self.written and (self.written[0][outcomes], self.written[1][outcomes]),
        )

    def under(self, weights: Array) -> "MDP":
        """The Markov reward process left by a policy: one pair a state, its outcomes π·p."""
        used = np.flatnonzero(weights > 0)
        kept = self if len(used) == len(weights) else self.restrict(used)
        live = ~kept.terminal
        return replace(
            kept,
            actions=("π",),
            first_pair=offsets(live),
            action=np.zeros(live.sum(), np.int32),
            first_outcome=kept.first_outcome[kept.first_pair[np.append(live, True)]],
            probability=kept.probability * np.repeat(weights[used], np.diff(kept.first_outcome)),
            written=None,
        )

    @cached_property
    def exact(self) -> "MDP":
        """The same model in Fractions."""
        self.check_small()
        p, reward = self.written or (fractions(self.probability), fractions(self.reward))
        p = p / np.repeat(self.per_pair(p), np.diff(self.first_outcome))
        return replace(self, probability=p, reward=reward, written=None)
