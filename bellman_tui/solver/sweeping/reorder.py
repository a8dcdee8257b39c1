"""A copy of the model in another order of states, made ready for sweeping in place."""

from concurrent.futures import Executor

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import TINY, Array
from bellman_tui.model.segments import WIDEST, gather, offsets, owners
from bellman_tui.solver.sweeping.block import Block

_PIECE = 120_000  # outcomes
_LEAN = 2e-15  # less than a state may move and still count as settled


def by_state(mdp: MDP) -> csr_array:
    """A row for each state, with the outcomes of all its actions."""
    matrix = mdp.whole.matrix
    return csr_array((matrix.data, matrix.indices, matrix.indptr[mdp.first_pair]), (mdp.size,) * 2)


def _padded_size(counts: Array) -> int:
    """The largest count, if it is small and few fall short of it; else 0."""
    most = int(counts.max())
    return most if most <= WIDEST and most * len(counts) < 1.25 * counts.sum() else 0


def _unfilled(mdp: MDP, order: Array) -> tuple[Block, Array]:
    """Room for the states in this order, with their rewards, and each pair's count of outcomes.

    Regular rows are faster to sweep and to pick from. So if only a few states lack actions, they
    get ones that are never best; and if only a few pairs lack outcomes, ones that never happen.
    """
    whole, width = mdp.whole, mdp.whole.width
    pairs, first_pair = gather(mdp.first_pair, order)
    reward, counts = whole.reward[pairs], np.diff(whole.matrix.indptr)[pairs]
    if not width and (width := _padded_size(np.diff(first_pair))):
        where = np.repeat(first_pair[1:], width - np.diff(first_pair))
        reward, counts = np.insert(reward, where, -np.inf), np.insert(counts, where, 0)
        first_pair = offsets(np.full(len(order), width))
    depth = _padded_size(counts)
    first = np.arange(len(counts) + 1, dtype=np.int32) * depth if depth else offsets(counts)
    arrays = np.zeros(first[-1]), np.zeros(first[-1], np.int32), first
    matrix = csr_array(arrays, (len(reward), mdp.size))
    return Block(first_pair, width, matrix, reward, 1, np.empty(len(reward)), depth=depth), counts


def reordered(
    mdp: MDP, gamma: float, order: Array, place: Array, away: Array, idle: float, helper: Executor
) -> Block:
    """The states in this order, copied a piece at a time to stay within the cache.

    `place` is where each state now stands. Among values that are still `idle`, actions that
    lower `away` win ties, by a few roundings of that value.
    """
    everything, counts = _unfilled(mdp, order)
    everything.lean = np.multiply if idle else np.add
    neutral, lean = (1, np.sign(idle) * _LEAN) if idle else (0, TINY / 10)
    source, gammas, depth = by_state(mdp), np.full(mdp.size, gamma), everything.depth
    filled = np.arange(depth) < np.arange(depth + 1)[:, None]  # the slots, by count of outcomes

    def fill(starts: range) -> None:
        for start in starts:
            piece = everything.between(start, min(start + length, len(order)))
            rows = source[order[piece.place]]
            pairs = slice(*everything.first_pair[[start, piece.place.stop]])
            real = filled.take(counts[pairs], 0).ravel() if depth else slice(None)
            piece.matrix.data[real], piece.matrix.indices[real] = rows.data, place[rows.indices]
            # Until value arrives, every action ties. Lean towards where it will come from.
            drift = piece.matrix @ away - np.repeat(away[piece.place], np.diff(piece.first_pair))
            np.subtract(neutral, lean * drift.clip(-1, 1), out=piece.bias)
            _solve_self_loops(piece, gamma, gammas)

    length = max(_PIECE * len(order) // max(source.nnz, 1), 1)
    starts = range(0, len(order), length)
    other = helper.submit(fill, starts[1::2]) if len(starts) > 2 else None
    fill(starts[::2] if other else starts)
    if other:
        other.result()
    return everything


def _solve_self_loops(block: Block, gamma: float, gammas: Array) -> None:
    """Fold γ in, and turn V = r + γ(pV + rest) into V = (r + γ·rest) / (1 - γp), in place."""
    matrix = block.matrix
    own_state = owners(matrix.indptr[block.first_pair]) + np.int32(block.start)
    loops = matrix.data * (matrix.indices == own_state)
    staying = csr_array((loops, matrix.indices, matrix.indptr), matrix.shape) @ gammas
    stretch = 1 / np.maximum(1 - staying, 1e-17)
    matrix.data -= loops
    matrix.data *= np.repeat(gamma * stretch, np.diff(matrix.indptr))
    block.reward *= stretch
