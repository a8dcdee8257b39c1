"""The order of the fast solver's backups, chosen from the model's structure.

Where every state is a few moves from every other, order hardly matters: sweeps are synchronous.
Otherwise value spreads outwards from the best-paying states, and the sweep follows it. States l
moves from there go in block l mod K, and blocks are updated in turn, so one sweep carries value
K moves for the price of one.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.engine.solver.block import Block
from bellman_tui.model.loops import steps_to
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.segments import gather, offsets, owners

_THREADS_FROM = 400_000  # outcomes


@dataclass(frozen=True)
class Schedule:
    blocks: list[Block]
    place: Array | None  # of each state in the solver's vector, where terminal states come last
    start: Array
    in_place: bool
    keeps_mass: bool  # no episode ends and sweeps are synchronous, so MacQueen's bounds apply
    evaluations: list[
        int
    ]  # sweeps of the policy after each improvement, for as long as it may take

    def in_model_order(self, v: Array) -> Array:
        return v if self.place is None else np.asarray(v[self.place])


def schedule(mdp: MDP, gamma: float) -> Schedule:
    return _synchronous(mdp, gamma) if _mixes_fast(mdp) else _outwards(mdp, gamma)


def _mixes_fast(mdp: MDP) -> bool:
    """Whether a few moves from a typical state reach thousands of states, or most of them."""
    first, live = mdp.first_outcome[mdp.first_pair], mdp.whole.states
    front = live[len(live) // 2 :][:1]
    for _ in range(8):
        front = np.array(list({*mdp.next_state[gather(first, front)[0][:5000]].tolist()}), int)
        if len(front) >= min(1000, mdp.size / 2):
            return True
    return False


def _places(mdp: MDP, order: Array) -> Array:
    place = np.empty(mdp.size, np.int32)
    place[np.concatenate([order, np.flatnonzero(mdp.terminal)])] = np.arange(mdp.size)
    return place


def _blocks(
    bounds: list[int], first_pair: Array, matrix: csr_array, reward: Array, scale: float
) -> list[Block]:
    blocks = []
    for start, stop in pairwise(sorted(set(bounds))):
        k0, k1 = first_pair[start], first_pair[stop]
        o0, o1 = matrix.indptr[k0], matrix.indptr[k1]
        rows = csr_array((k1 - k0, matrix.shape[1]))  # the constructor would copy these views
        rows.data, rows.indices = matrix.data[o0:o1], matrix.indices[o0:o1]
        rows.indptr = matrix.indptr[k0 : k1 + 1] - o0
        first = first_pair[start : stop + 1] - k0
        blocks.append(Block(slice(start, stop), first, rows, reward[k0:k1], scale))
    return blocks


def _synchronous(mdp: MDP, gamma: float) -> Schedule:
    whole, matrix, place = mdp.whole, mdp.whole.matrix, None
    if mdp.terminal.any():
        place = _places(mdp, whole.states)
        matrix = csr_array((matrix.data, place[matrix.indices], matrix.indptr), matrix.shape)
    count = len(whole.states)
    bounds = [0, count // 2, count] if matrix.nnz >= _THREADS_FROM else [0, count]
    blocks = _blocks(bounds, whole.first_pair, matrix, whole.reward, gamma)
    keeps_mass = gamma < 1 and not mdp.ends.any()
    # Early policies are soon replaced, so they get few sweeps.
    evaluations = [min(2 + 2 * round_, 20) for round_ in range(15)]
    return Schedule(blocks, place, np.zeros(mdp.size), False, keeps_mass, evaluations)


def _outwards(mdp: MDP, gamma: float) -> Schedule:
    whole, size = mdp.whole, mdp.size
    # What a state is worth if it never gets anywhere; the best-paying states gain most on that.
    typical = np.median(np.maximum.reduceat(whole.reward, whole.first_pair[:-1]))
    idle = typical / (1 - gamma) if gamma < 1 else min(typical, 0) * size
    q = whole.reward + gamma * whole.expect(np.where(mdp.terminal, 0, idle))
    sources = mdp.pair_state[q >= q.max() - 0.3 * abs(q.max() - idle)]
    first = whole.matrix.indptr[mdp.first_pair]
    graph = csr_array((np.ones(first[-1], bool), whole.matrix.indices, first), (size, size))
    level = steps_to(graph, sources)
    depth = int(level.max()) + 1
    level[(level < 0) & ~mdp.terminal] = depth

    block_count = min(max(round(math.sqrt(size) / 25), 2), 32)
    block = (level[whole.states] % block_count).astype(np.int8)
    order = whole.states[np.argsort(block, kind="stable")]
    place = _places(mdp, order)
    pairs, first_pair = gather(mdp.first_pair, order)
    matrix, reward = whole.matrix[pairs], whole.reward[pairs]
    matrix.indices = place[matrix.indices]
    owner = owners(first_pair)
    ordered_level = np.empty(size)
    ordered_level[place] = level
    drift = matrix @ ordered_level - ordered_level[owner]
    _solve_self_loops(matrix, reward, owner, gamma)

    bounds = offsets(np.bincount(block)).tolist()
    blocks = _blocks(bounds, first_pair, matrix, reward, 1)
    # While value has not arrived, every action ties. Lean towards where it will come from.
    bias = np.clip(drift, -1, 1) * (-1e-14 * max(abs(idle), abs(q.max())))
    for each in blocks:
        each.bias = bias[first_pair[each.place.start] : first_pair[each.place.stop]]
    start = np.where(np.arange(size) < len(order), idle, 0.0)
    rounds = 20 + int(math.sqrt(size) / 4) + depth // (12 * block_count)
    # If the first rounds do not settle it, value has far to go, and longer rounds carry it cheaper.
    evaluations = [min(max(14, 2 * round_ - 20), 64) for round_ in range(rounds)]
    return Schedule(blocks, place, start, True, False, evaluations)


def _solve_self_loops(matrix: csr_array, reward: Array, owner: Array, gamma: float) -> None:
    """Fold γ in, and turn V = r + γ(pV + rest) into V = (r + γ·rest) / (1 - γp), in place."""
    row = owners(matrix.indptr)
    loops = np.flatnonzero(matrix.indices == owner[row])
    matrix.data *= gamma
    staying = np.bincount(row[loops], matrix.data[loops])
    rows = np.flatnonzero(staying)
    leaving = np.maximum(1 - staying[rows], 1e-17)
    matrix.data[loops] = 0
    entries, first = gather(matrix.indptr, rows)
    matrix.data[entries] /= np.repeat(leaving, np.diff(first))
    reward[rows] /= leaving
