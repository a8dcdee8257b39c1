"""A copy of the model in another order of states, made ready for sweeping in place."""

from concurrent.futures import Executor

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.engine.solver.block import Block
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.segments import WIDEST, gather, offsets, owners

_PIECE = 120_000  # outcomes


def by_state(mdp: MDP) -> csr_array:
    """A row for each state, with the outcomes of all its actions."""
    matrix = mdp.whole.matrix
    return csr_array((matrix.data, matrix.indices, matrix.indptr[mdp.first_pair]), (mdp.size,) * 2)


def _unfilled(mdp: MDP, order: Array) -> Block:
    """Room for the states in this order, with their rewards."""
    whole, width = mdp.whole, mdp.whole.width
    pairs, first_pair = gather(mdp.first_pair, order)
    reward, counts = whole.reward[pairs], np.diff(whole.matrix.indptr)[pairs]
    most = int(np.diff(first_pair).max())
    if not width and most <= WIDEST and most * len(order) < 1.25 * len(pairs):
        # A few states lack actions. Give them ones that are never best, to have a common width.
        where = np.repeat(first_pair[1:], most - np.diff(first_pair))
        reward, counts = np.insert(reward, where, -np.inf), np.insert(counts, where, 0)
        width, first_pair = most, offsets(np.full(len(order), most))
    first = offsets(counts)
    arrays = np.empty(first[-1]), np.empty(first[-1], np.int32), first
    matrix = csr_array(arrays, (len(reward), mdp.size))
    return Block(first_pair, width, matrix, reward, 1, np.empty(len(reward)))


def reordered(
    mdp: MDP, gamma: float, order: Array, place: Array, away: Array, lean: float, helper: Executor
) -> Block:
    """The states in this order, copied a piece at a time to stay within the cache.

    `place` is where each state now stands. Actions that lower `away` win ties, by up to `lean`.
    """
    everything, source, gammas = _unfilled(mdp, order), by_state(mdp), np.full(mdp.size, gamma)

    def fill(starts: range) -> None:
        for start in starts:
            piece = everything.between(start, min(start + length, len(order)))
            rows = source[order[piece.place]]
            piece.matrix.data[:], piece.matrix.indices[:] = rows.data, place[rows.indices]
            # Until value arrives, every action ties. Lean towards where it will come from.
            drift = piece.matrix @ away - np.repeat(away[piece.place], np.diff(piece.first_pair))
            np.multiply(drift.clip(-1, 1), -lean, out=piece.bias)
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
