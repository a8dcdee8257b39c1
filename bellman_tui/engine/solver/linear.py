"""The value of a deterministic policy, by solving V = R + γPV."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, Number, magnitude
from bellman_tui.model.segments import gather, owners

_DENSE_UP_TO = 600
_KRYLOV_FROM = 2000


def evaluate(mdp: MDP, gamma: Number, choice: Array) -> Array:
    """`choice` holds a pair for each state, or -1 for a state that is held at 0."""
    live = np.flatnonzero(choice >= 0)
    v = mdp.zeros()
    if not len(live):
        return v
    outcomes, first = gather(mdp.first_outcome, choice[live])
    row, p = owners(first), mdp.probability[outcomes]
    index = np.where(choice >= 0, np.cumsum(choice >= 0) - 1, -1)
    column = np.where(mdp.ends[outcomes], -1, index[mdp.next_state[outcomes]])
    # 1 - γ·p(stay), written as a sum: subtracting would lose a small chance of leaving.
    diagonal = np.add.reduceat(p * (column != row), first[:-1]) * gamma + (1 - gamma)
    off = (column >= 0) & (column != row)
    entries = -p[off] * gamma, (row[off], column[off])
    solver = _exact if mdp.is_exact else _floating
    v[live] = solver(diagonal, entries, mdp.expected_reward[choice[live]])
    return v


Entries = tuple[Array, tuple[Array, Array]]


def _dense(diagonal: Array, entries: Entries) -> Array:
    matrix = np.diag(diagonal)
    np.add.at(matrix, entries[1], entries[0])
    return matrix


def rational_matrix(rows: Iterable[Iterable[Fraction]]) -> Any:
    from flint import fmpq, fmpq_mat

    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


def _exact(diagonal: Array, entries: Entries, rewards: Array) -> Array:
    answer = rational_matrix(_dense(diagonal, entries)).solve(rational_matrix(rewards[:, None]))
    return np.array([Fraction(int(x.p), int(x.q)) for x in answer.entries()], object)


def _floating(diagonal: Array, entries: Entries, rewards: Array) -> Array:
    count = len(rewards)
    try:
        if count <= 100 or (count <= _DENSE_UP_TO and len(entries[0]) > 20 * count):
            return np.linalg.solve(_dense(diagonal, entries), rewards)
        return _sparse(csr_array(entries, (count, count)) + diags_array(diagonal), rewards)
    except (np.linalg.LinAlgError, RuntimeError):
        raise InputError(
            "a loop in this model is left so rarely that floating-point numbers cannot tell; "
            "use exact fractions or a smaller γ"
        ) from None


def _sparse(matrix: csr_array, rewards: Array) -> Array:
    from scipy.sparse.linalg import bicgstab, splu

    # A model that mixes fast would fill the LU factors in, but there BiCGSTAB converges at once.
    # On grids and chains it is the other way round.
    if len(rewards) >= _KRYLOV_FROM:
        v, left = np.zeros(len(rewards)), rewards
        with np.errstate(all="ignore"):
            while size := magnitude(left):
                v = v + size * bicgstab(matrix, left / size, rtol=1e-15, maxiter=40)[0]
                left = rewards - matrix @ v
                if np.abs(left).max() <= 1e-14 * magnitude(v):
                    return np.asarray(v)
                if not np.abs(left).max() < size / 10:
                    break
    options = {"SymmetricMode": True}  # diagonally dominant, so it needs no pivoting
    columns = matrix.tocsc()
    # Minimum degree fills in less, but takes quadratic time on a state that many others lead to.
    hub = max(np.diff(each.indptr).max() for each in (matrix, columns)) > 1000
    order = "COLAMD" if hub else "MMD_AT_PLUS_A"
    factors = splu(columns, order, diag_pivot_thresh=0, options=options)
    return np.asarray(factors.solve(rewards))
