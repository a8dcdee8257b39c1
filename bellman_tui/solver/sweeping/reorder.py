"""A copy of the model in another order of states, made ready for sweeping in place."""

from concurrent.futures import Executor

import numpy as np
from scipy.sparse import csr_array

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import TINY, Array
from bellman_tui.model.segments import WIDEST, gather, offsets, owners
from bellman_tui.solver.sweeping.block import Block

_PIECE = 120_000  # outcomes that are copied at a time, to stay within the cache
_BIAS = 2e-15  # less than a state may move and still count as settled
_MOST_PADDED = 1.25  # padding may make a table this many times as long
_LEAST_LEAVING = 1e-17  # stands in for 1 - γp where that is 0


def by_state(mdp: MDP) -> csr_array:
    """A row for each state, with the outcomes of all its actions."""
    matrix = mdp.whole.matrix
    first_outcome = matrix.indptr[mdp.first_pair]
    return csr_array((matrix.data, matrix.indices, first_outcome), shape=(mdp.size, mdp.size))


def reordered(
    mdp: MDP,
    gamma: float,
    order: Array,
    place: Array,
    distance: Array,
    idle: float,
    helper: Executor,
) -> Block:
    """The states in this order, as one block.

    `place` is where each state stands in it, and `distance` is by place. Among values that are
    still `idle`, actions that lower the distance win ties, by a few roundings of that value.
    """
    everything, outcome_counts = _unfilled(mdp, order)
    everything.apply_bias = np.multiply if idle else np.add
    original = by_state(mdp)
    gammas = np.full(mdp.size, gamma)
    states_a_piece = max(_PIECE * len(order) // max(original.nnz, 1), 1)

    def fill(starts: range) -> None:
        for start in starts:
            stop = min(start + states_a_piece, len(order))
            piece = everything.between(start, stop)
            pairs = slice(everything.first_pair[start], everything.first_pair[stop])
            _copy_rows(piece, original[order[start:stop]], outcome_counts[pairs], place)
            _set_bias(piece, distance, idle)
            _solve_self_loops(piece, gamma, gammas)

    starts = range(0, len(order), states_a_piece)
    if len(starts) > 2:
        other_half = helper.submit(fill, starts[1::2])
        fill(starts[::2])
        other_half.result()
    else:
        fill(starts)
    return everything


def _unfilled(mdp: MDP, order: Array) -> tuple[Block, Array]:
    """Room for the states in this order, with their rewards, and each pair's count of outcomes.

    Regular rows are faster to sweep and to pick from. So if only a few states lack actions, they
    get ones that are never best; and if only a few pairs lack outcomes, ones that never happen.
    """
    whole = mdp.whole
    pairs, first_pair = gather(mdp.first_pair, order)
    reward = whole.reward[pairs]
    outcome_counts = np.diff(whole.matrix.indptr)[pairs]

    width = whole.width
    if not width:
        width = _padded_size(np.diff(first_pair))
        if width:
            missing = np.repeat(first_pair[1:], width - np.diff(first_pair))
            reward = np.insert(reward, missing, -np.inf)
            outcome_counts = np.insert(outcome_counts, missing, 0)
            first_pair = offsets(np.full(len(order), width))

    depth = _padded_size(outcome_counts)
    if depth:
        first_outcome = np.arange(len(outcome_counts) + 1, dtype=np.int32) * depth
    else:
        first_outcome = offsets(outcome_counts)
    data = np.zeros(first_outcome[-1])
    indices = np.zeros(first_outcome[-1], np.int32)
    matrix = csr_array((data, indices, first_outcome), shape=(len(reward), mdp.size))
    bias = np.empty(len(reward))
    block = Block(first_pair, width, matrix, reward, scale=1, bias=bias, depth=depth)
    return block, outcome_counts


def _padded_size(counts: Array) -> int:
    """The largest count, if it is small and few fall short of it; else 0."""
    largest = int(counts.max())
    if largest <= WIDEST and largest * len(counts) < _MOST_PADDED * counts.sum():
        return largest
    return 0


def _copy_rows(block: Block, rows: csr_array, outcome_counts: Array, place: Array) -> None:
    """Copy the outcomes of the block's states into it, around any padding."""
    slots: Array | slice = slice(None)
    if block.depth:
        slots_by_count = np.arange(block.depth) < np.arange(block.depth + 1)[:, None]
        slots = slots_by_count.take(outcome_counts, axis=0).ravel()
    block.matrix.data[slots] = rows.data
    block.matrix.indices[slots] = place[rows.indices]


def _set_bias(block: Block, distance: Array, idle: float) -> None:
    """Favour the actions that head for where value will come from. Until it comes, all tie."""
    if idle:  # Q is multiplied by the bias
        neutral = 1
        strength = np.sign(idle) * _BIAS
    else:  # the bias is added to Q
        neutral = 0
        strength = TINY / 10
    drift = block.matrix @ distance - np.repeat(distance[block.place], np.diff(block.first_pair))
    np.subtract(neutral, strength * drift.clip(-1, 1), out=block.bias)


def _solve_self_loops(block: Block, gamma: float, gammas: Array) -> None:
    """Fold γ in, and turn V = r + γ(pV + rest) into V = (r + γ·rest) / (1 - γp), in place.

    `gammas` holds γ for every state, so that one product gives γp for every pair.
    """
    matrix = block.matrix
    own_state = owners(matrix.indptr[block.first_pair]) + np.int32(block.start)
    self_loops = matrix.data * (matrix.indices == own_state)
    staying = csr_array((self_loops, matrix.indices, matrix.indptr), matrix.shape) @ gammas
    stretch = 1 / np.maximum(1 - staying, _LEAST_LEAVING)
    matrix.data -= self_loops
    matrix.data *= np.repeat(gamma * stretch, np.diff(matrix.indptr))
    block.reward *= stretch
