"""The model as the fast solver holds it, with the states in an order chosen from its structure.

Where every state is a few moves from every other, order hardly matters: there is one ring of
states, swept synchronously. Otherwise value spreads outwards from the best-paying states. Ring i
holds the states that are 2i or 2i + 1 moves from there, and a sweep updates the even distances in
place and then the odd ones. Each half is stored ring by ring, so any run of rings is two slices.
"""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.loops import incoming, steps_back
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.segments import gather, offsets
from bellman_tui.solver.sweeping.block import Block
from bellman_tui.solver.sweeping.reorder import by_state, reordered

_THREADS_FROM = 400_000  # outcomes


@dataclass(frozen=True)
class Layout:
    everything: Block  # the terminal states are not in it, and come last in V
    first_state: Array  # by half and ring, with each half's end last
    place: Array | None  # of each of the model's states in V, if any has moved
    start: Array
    mixed_signs: bool
    distance: Array | None = None  # of each of the model's states from the sources, if it matters

    @property
    def in_place(self) -> bool:
        return self.distance is not None

    @property
    def states_before(self) -> Array:
        """How many states lie inside each ring, with the total last."""
        return np.asarray((self.first_state - self.first_state[:, :1]).sum(axis=0))

    def blocks(self, inner: int, outer: int) -> list[Block]:
        """The states from ring `inner` up to ring `outer`, half by half."""
        return [
            self.everything.between(half[inner], half[outer])
            for half in self.first_state
            if half[inner] < half[outer]
        ]

    def ring_of(self, place: int) -> int:
        half = self.first_state[int(place >= self.first_state[0, -1])]
        return int(half.searchsorted(place, "right")) - 1

    def in_model_order(self, v: Array) -> Array:
        return v if self.place is None else np.asarray(v[self.place])


def lay_out(mdp: MDP, gamma: float, helper: Executor) -> Layout:
    return _one_ring(mdp, gamma) if _mixes_fast(mdp) else _outwards(mdp, gamma, helper)


def _mixes_fast(mdp: MDP) -> bool:
    """Whether a few moves from a typical state reach thousands of states, or most of them."""
    first, live = mdp.first_outcome[mdp.first_pair], mdp.live
    front = live[len(live) // 2 :][:1]
    for _ in range(8):
        front = np.array(list({*mdp.next_state[gather(first, front)[0][:5000]].tolist()}), int)
        if len(front) >= min(3000, mdp.size / 2):
            return True
    return False


def _mixed(mdp: MDP) -> bool:
    return bool(mdp.expected_reward.min() < 0 < mdp.expected_reward.max())


def _places(mdp: MDP, order: Array) -> Array:
    place = np.empty(mdp.size, np.int32)
    place[np.concatenate([order, np.flatnonzero(mdp.terminal)])] = np.arange(mdp.size)
    return place


def _one_ring(mdp: MDP, gamma: float) -> Layout:
    whole, matrix, place = mdp.whole, mdp.whole.matrix, None
    if mdp.terminal.any():
        place = _places(mdp, whole.states)
        matrix = csr_array((matrix.data, place[matrix.indices], matrix.indptr), matrix.shape)
    count = len(whole.states)
    middle = count // 2 if matrix.nnz >= _THREADS_FROM else count
    halves = np.array([[0, middle], [middle, count]])
    everything = Block(whole.first_pair, whole.width, matrix, whole.reward, gamma)
    start = mdp.zeros()
    start[:count] = whole.per_state(whole.reward, np.maximum)  # a sweep from 0, without its product
    return Layout(everything, halves, place, start, _mixed(mdp))


def _outwards(mdp: MDP, gamma: float, helper: Executor) -> Layout:
    whole, size = mdp.whole, mdp.size
    back = helper.submit(incoming, by_state(mdp))
    # What a state is worth if it never gets anywhere; the best-paying states gain most on that.
    going_on = whole.reward
    if mdp.ends.mean() > 0.1:  # an action that ends the episode cannot be repeated
        going_on = np.where(whole.expect(1.0 * ~mdp.terminal) > 0, going_on, going_on.min())
    typical = np.median(whole.per_state(going_on, np.maximum))
    idle = typical / (1 - gamma) if gamma < 1 else min(typical, 0) * size
    q = whole.expect(np.where(mdp.terminal, 0, gamma * idle))
    q += whole.reward
    top = q.max()
    paying = np.flatnonzero(q >= top - 0.3 * abs(top - idle))
    del q  # fresh memory is slow to get, so the next step should be able to have this
    distance = steps_back(back.result(), mdp.first_pair.searchsorted(paying, "right") - 1)
    del back
    distance = distance[mdp.live].clip(0)  # states that never get there need no others, so go first

    rings = int(distance.max()) // 2 + 1
    key = (distance & 1) * rings + (distance >> 1)
    by_key = np.argsort(key.astype(np.min_scalar_type(2 * rings)), kind="stable")
    first_state = offsets(np.bincount(key, minlength=2 * rings))
    halves = np.array([first_state[: rings + 1], first_state[rings:]])
    order = mdp.live[by_key]
    place, away, start = _places(mdp, order), np.zeros(size), np.zeros(size)
    away[: len(order)], start[: len(order)] = distance[by_key], idle
    everything = reordered(mdp, gamma, order, place, away, idle, helper)
    return Layout(everything, halves, place, start, _mixed(mdp), away[place])
