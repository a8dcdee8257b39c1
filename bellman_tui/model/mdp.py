"""A finite Markov decision process, as flat arrays.

Each state has its own list of state-action *pairs*, and each pair a list of *outcomes*:

    pairs of state s     first_pair[s] … first_pair[s + 1] - 1
    outcomes of pair k   first_outcome[k] … first_outcome[k + 1] - 1

A state with no pairs is terminal.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, unknown_action
from bellman_tui.model.names import Names
from bellman_tui.model.numbers import Array, fractions
from bellman_tui.model.part import Part
from bellman_tui.model.segments import gather, offsets, owners

__all__ = ["EXACT_OUTCOMES", "EXACT_STATES", "MDP", "Part"]

# The largest model on which exact arithmetic is quick enough.
EXACT_STATES = 500
EXACT_OUTCOMES = 20_000
_SPARSE_FROM = 50_000  # outcomes; below this, importing SciPy costs more than it saves


@dataclass(frozen=True, eq=False)
class MDP:
    """The states, the actions in each, and the chance and reward of each action's outcomes."""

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
        """How many states there are."""
        return len(self.first_pair) - 1

    @property
    def is_exact(self) -> bool:
        """Whether the numbers are Fractions."""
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
        """Refuse a model that is too large for exact arithmetic."""
        if self.is_small:
            return
        message = _(
            "exact fractions need a model of at most {most_states} states and "
            "{most_outcomes:,} outcomes; this one has {states:,} and {outcomes:,}"
        ).format(
            most_states=EXACT_STATES,
            most_outcomes=EXACT_OUTCOMES,
            states=self.size,
            outcomes=len(self.reward),
        )
        raise InputError(message)

    @cached_property
    def terminal(self) -> Array:
        """A mask of the states that have no actions."""
        return np.asarray(self.first_pair[1:] == self.first_pair[:-1])

    @cached_property
    def live(self) -> Array:
        """The states that are not terminal."""
        return np.flatnonzero(~self.terminal)

    @cached_property
    def pair_state(self) -> Array:
        """The state that owns each pair."""
        return owners(self.first_pair)

    @cached_property
    def expected_reward(self) -> Array:
        """R(s, a) for each pair."""
        return self.whole.reward

    @cached_property
    def reward_size(self) -> Array:
        """Σ p |r| for each pair: what the rounding of its expected reward is in proportion to."""
        has_one_sign = self.least_reward >= 0 or self.reward.max() <= 0
        if has_one_sign:
            return np.asarray(np.abs(self.expected_reward))
        return _weighted_sums(self.probability, np.abs(self.reward), self.first_outcome)

    @cached_property
    def least_reward(self) -> float:
        """The most negative reward, or 0 if none is negative."""
        return float(self.reward.min(initial=0))

    def outcome_states(self) -> Array:
        """The state that each outcome starts from. Not kept, as it is as long as the model."""
        return self.for_outcomes(self.pair_state)

    def for_outcomes(self, of_pairs: Array) -> Array:
        """Each pair's entry, repeated for each of its outcomes."""
        return np.repeat(of_pairs, np.diff(self.first_outcome))

    def per_pair(self, of_outcomes: Array, how: np.ufunc = np.add) -> Array:
        """The sum, or the maximum, over each pair's outcomes."""
        return np.asarray(how.reduceat(of_outcomes, self.first_outcome[:-1]))

    def count_by_state(self, pairs: Array) -> Array:
        """How many of these pairs each state owns."""
        return np.bincount(self.pair_state[pairs], minlength=self.size)

    def states_having(self, pairs: Array) -> Array:
        """A mask of the states that own one of these pairs."""
        return self.count_by_state(pairs) > 0

    def zeros(self, count: int | None = None) -> Array:
        """A table of zeros, one for each state unless told, in this model's kind of number."""
        if count is None:
            count = self.size
        return np.zeros(count, self.probability.dtype)

    def pairs(self, state: int) -> range:
        return range(self.first_pair.item(state), self.first_pair.item(state + 1))

    def outcomes(self, pair: int) -> range:
        return range(self.first_outcome.item(pair), self.first_outcome.item(pair + 1))

    def action_name(self, pair: int) -> str:
        return self.actions[int(self.action[pair])]

    def next_name(self, outcome: int) -> str:
        """The state that an outcome leads to, or "end", as in files, if it stops short of that."""
        next_state = int(self.next_state[outcome])
        if self.ends[outcome] and not self.terminal[next_state]:
            return "end"
        return self.states[next_state]

    def find_pair(self, state: int, action: str) -> int:
        """The pair of this state and the action of this name."""
        return self.pairs(state)[self.action_place(state, action)]

    def action_place(self, state: int, action: str) -> int:
        """Where this action stands among the state's own."""
        names = [self.action_name(pair) for pair in self.pairs(state)]
        if not names:
            message = _("'{state}' is terminal, so it has no actions")
            raise InputError(message.format(state=self.states[state]))
        if action not in names:
            raise unknown_action(self.states[state], action, names)
        return names.index(action)

    def pairs_in(self, other: "MDP") -> Array:
        """For each pair, the one of `other` with the same state and action names, or -1."""
        action_index = {name: index for index, name in enumerate(other.actions)}
        action = np.array([action_index.get(name, -1) for name in self.actions])[self.action]
        state = self.states.positions_in(other.states)[self.pair_state].astype(np.int64)

        # A pair's key is one number, made of its state and action as `other` numbers them.
        action_count = len(action_index)
        both_known = (state >= 0) & (action >= 0)
        own_keys = np.where(both_known, state * action_count + action, -1)
        other_keys = other.pair_state.astype(np.int64) * action_count + other.action
        order = np.argsort(other_keys, kind="stable")
        nearest = order[
            np.searchsorted(other_keys, own_keys, sorter=order).clip(max=len(order) - 1)
        ]
        return np.where(other_keys[nearest] == own_keys, nearest, -1)

    @cached_property
    def whole(self) -> Part:
        """Every non-terminal state, sharing this model's arrays."""
        first_pair = np.append(self.first_pair[self.live], self.first_pair[-1])
        everything = slice(None)
        part = self._part(self.live, everything, first_pair, everything, self.first_outcome)
        return replace(part, repeated=len(self.reward) >= _SPARSE_FROM)

    def part(self, states: Array | list[int]) -> Part:
        """The non-terminal ones among these states."""
        chosen = np.asarray(states, np.int32)
        live = chosen[~self.terminal[chosen]]
        pairs, first_pair = gather(self.first_pair, live)
        outcomes, first_outcome = gather(self.first_outcome, pairs)
        return self._part(live, pairs, first_pair, outcomes, first_outcome)

    def _part(
        self,
        states: Array,
        pairs: Array | slice,
        first_pair: Array,
        outcomes: Array | slice,
        first_outcome: Array,
    ) -> Part:
        next_state = self.next_state[outcomes]
        ending = np.flatnonzero(self.ends[outcomes])
        cut = ending[~self.terminal[next_state[ending]]]
        probability = self.probability[outcomes]
        reward = _weighted_sums(probability, self.reward[outcomes], first_outcome)
        return Part(
            states,
            pairs,
            first_pair,
            first_outcome,
            next_state,
            probability,
            reward,
            cut,
            self.size,
        )

    def restrict(self, pairs: Array) -> "MDP":
        """The model with only these pairs (in rising order). States left bare are terminal."""
        outcomes, first_outcome = gather(self.first_outcome, pairs)
        counts = self.count_by_state(pairs)
        terminal = counts == 0
        next_state = self.next_state[outcomes]
        written = None
        if self.written:
            probability, reward = self.written
            written = (probability[outcomes], reward[outcomes])
        return replace(
            self,
            first_pair=offsets(counts),
            action=self.action[pairs],
            first_outcome=first_outcome,
            next_state=next_state,
            probability=self.probability[outcomes],
            reward=self.reward[outcomes],
            ends=self.ends[outcomes] | terminal[next_state],
            written=written,
        )

    def under(self, weights: Array) -> "MDP":
        """The Markov reward process left by a policy: one pair a state, its outcomes π·p."""
        used = np.flatnonzero(weights > 0)
        kept = self if len(used) == len(weights) else self.restrict(used)
        live = ~kept.terminal
        # The outcomes of all a state's pairs lie together, and become those of its one pair.
        first_outcome = kept.first_outcome[kept.first_pair[np.append(live, True)]]
        return replace(
            kept,
            actions=("π",),
            first_pair=offsets(live),
            action=np.zeros(live.sum(), np.int32),
            first_outcome=first_outcome,
            probability=kept.probability * kept.for_outcomes(weights[used]),
            written=None,
        )

    @cached_property
    def exact(self) -> "MDP":
        """The same model in Fractions, with each pair's chances summing to exactly 1."""
        self.check_small()
        if self.written:
            probability, reward = self.written
        else:
            probability = fractions(self.probability)
            reward = fractions(self.reward)
        totals = self.per_pair(probability)
        probability = probability / self.for_outcomes(totals)
        return replace(self, probability=probability, reward=reward, written=None)


def _weighted_sums(weights: Array, items: Array, first: Array) -> Array:
    """Σ weight · item over each segment."""
    if len(first) < _SPARSE_FROM or items.dtype == object:
        return np.add.reduceat(weights * items, first[:-1])
    # `reduceat` is slow on many short segments.
    from scipy.sparse import csr_array

    places = np.arange(len(items), dtype=first.dtype)
    matrix = csr_array((weights, places, first), shape=(len(first) - 1, len(items)))
    return np.asarray(matrix @ items)
