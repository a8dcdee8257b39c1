"""The model as the fast solver holds it, with the states in an order chosen from its structure.

Where every state is a few moves from every other, order hardly matters: there is one ring of
states, swept synchronously. Otherwise value spreads outwards from the best-paying states, the
*sources*. Ring i holds the states that are 2i or 2i + 1 moves from there, and a sweep updates the
even distances in place and then the odd ones. Each half is stored ring by ring, so any run of rings
is two slices.
"""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.loops import incoming, steps_back
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.segments import gather, offsets
from bellman_tui.solver.sweeping.block import Block
from bellman_tui.solver.sweeping.reorder import by_state, reordered

_THREADS_FROM = 400_000  # outcomes
_OFTEN_ENDS = 0.1  # the share of outcomes that end the episode
_SOURCE_SHARE = 0.3  # a source may gain this share less than the best-paying state

# A model mixes fast if so few moves reach so many states.
_FEW_MOVES = 8
_MANY_STATES = 3000
_MOST_FOLLOWED = 5000  # outcomes at each of those moves


@dataclass(frozen=True)
class Layout:
    """The states in the order in which they are swept, and where each ring of them lies."""

    everything: Block  # the terminal states are not in it, and come last in V
    first_state: Array  # by half and ring, with each half's end last
    place: Array | None  # of each of the model's states in V, if any has moved
    start: Array  # the V to start from
    mixed_signs: bool  # whether some rewards are above 0 and some below
    distance: Array | None = None  # of each of the model's states from the sources, if it matters

    @property
    def in_place(self) -> bool:
        """Whether a sweep reads the values that it has just written."""
        return self.distance is not None

    @property
    def states_before(self) -> Array:
        """How many states lie inside each ring, with the total last."""
        within_half = self.first_state - self.first_state[:, :1]
        return np.asarray(within_half.sum(axis=0))

    def blocks(self, inner: int, outer: int) -> list[Block]:
        """The states from ring `inner` up to ring `outer`, half by half."""
        return [
            self.everything.between(half[inner], half[outer])
            for half in self.first_state
            if half[inner] < half[outer]
        ]

    def ring_of(self, place: int) -> int:
        """The ring of the state at this place in V."""
        first_half, second_half = self.first_state
        half = first_half if place < first_half[-1] else second_half
        return int(half.searchsorted(place, "right")) - 1

    def in_model_order(self, v: Array) -> Array:
        """A table in this layout's order, put back in the model's."""
        if self.place is None:
            return v
        return np.asarray(v[self.place])


def lay_out(mdp: MDP, gamma: float, helper: Executor) -> Layout:
    """The layout that suits this model."""
    if _mixes_fast(mdp):
        return _one_ring(mdp, gamma)
    return _outwards(mdp, gamma, helper)


def chance_of_going_on(mdp: MDP) -> Array:
    """For each pair, the chance that it does not end the episode."""
    return mdp.whole.expect(floats(~mdp.terminal))


def _mixes_fast(mdp: MDP) -> bool:
    """Whether a few moves from a typical state reach thousands of states, or most of them."""
    first_of_state = mdp.first_outcome[mdp.first_pair]
    middle = len(mdp.live) // 2
    reached = mdp.live[middle : middle + 1]
    for _move in range(_FEW_MOVES):
        outcomes, _first = gather(first_of_state, reached)
        next_states = set(mdp.next_state[outcomes[:_MOST_FOLLOWED]].tolist())
        reached = np.array(list(next_states), int)
        if len(reached) >= min(_MANY_STATES, mdp.size / 2):
            return True
    return False


def _has_mixed_signs(mdp: MDP) -> bool:
    return bool(mdp.expected_reward.min() < 0 < mdp.expected_reward.max())


def _places(mdp: MDP, order: Array) -> Array:
    """Where each state stands if the live ones come in this order, and the terminal ones last."""
    place = np.empty(mdp.size, np.int32)
    every_state = np.concatenate([order, np.flatnonzero(mdp.terminal)])
    place[every_state] = np.arange(mdp.size)
    return place


def _one_ring(mdp: MDP, gamma: float) -> Layout:
    """The live states in the model's order, with half for each thread if there are many."""
    whole = mdp.whole
    matrix = whole.matrix
    place = None
    if mdp.terminal.any():
        place = _places(mdp, whole.states)
        matrix = csr_array((matrix.data, place[matrix.indices], matrix.indptr), matrix.shape)
    count = len(whole.states)
    middle = count // 2 if matrix.nnz >= _THREADS_FROM else count
    halves = np.array([[0, middle], [middle, count]])
    everything = Block(whole.first_pair, whole.width, matrix, whole.reward, scale=gamma)
    start = mdp.zeros()
    start[:count] = whole.per_state(whole.reward, np.maximum)  # a sweep from 0, without its product
    return Layout(everything, halves, place, start, _has_mixed_signs(mdp))


def _outwards(mdp: MDP, gamma: float, helper: Executor) -> Layout:
    """The live states in rings around the sources."""
    edges = helper.submit(incoming, by_state(mdp))
    idle = _idle_value(mdp, gamma)
    sources = _sources(mdp, gamma, idle)
    distance = steps_back(edges.result(), sources)
    del edges
    distance = distance[mdp.live].clip(0)  # states that never get there need no others, so go first

    by_ring, halves = _sorted_into_rings(distance)
    order = mdp.live[by_ring]
    place = _places(mdp, order)
    distance_by_place = np.zeros(mdp.size)
    distance_by_place[: len(order)] = distance[by_ring]
    start = np.zeros(mdp.size)
    start[: len(order)] = idle
    everything = reordered(mdp, gamma, order, place, distance_by_place, idle, helper)
    return Layout(everything, halves, place, start, _has_mixed_signs(mdp), distance_by_place[place])


def _idle_value(mdp: MDP, gamma: float) -> float:
    """What a typical state is worth if it never gets anywhere."""
    reward = mdp.whole.reward
    if mdp.ends.mean() > _OFTEN_ENDS:  # an action that ends the episode cannot be repeated
        reward = np.where(chance_of_going_on(mdp) > 0, reward, reward.min())
    typical = float(np.median(mdp.whole.per_state(reward, np.maximum)))
    if gamma < 1:
        return typical / (1 - gamma)
    return min(typical, 0) * mdp.size


def _sources(mdp: MDP, gamma: float, idle: float) -> Array:
    """The best-paying states: those that gain most on the idle value."""
    q = mdp.whole.expect(np.where(mdp.terminal, 0, gamma * idle))
    q += mdp.whole.reward
    best = q.max()
    paying = np.flatnonzero(q >= best - _SOURCE_SHARE * abs(best - idle))
    del q  # fresh memory is slow to get, so the next step should be able to have this
    return mdp.first_pair.searchsorted(paying, "right") - 1


def _sorted_into_rings(distance: Array) -> tuple[Array, Array]:
    """The order that sorts states by half and then by ring, and `Layout.first_state` for it."""
    rings = int(distance.max()) // 2 + 1
    half = distance & 1
    ring = distance >> 1
    key = half * rings + ring
    del half, ring
    smallest_type = np.min_scalar_type(2 * rings)  # which NumPy sorts fastest
    order = np.argsort(key.astype(smallest_type), kind="stable")
    first_state = offsets(np.bincount(key, minlength=2 * rings))
    return order, np.array([first_state[: rings + 1], first_state[rings:]])
