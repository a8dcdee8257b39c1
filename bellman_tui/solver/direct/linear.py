"""A deterministic policy's linear equations, x = b + γPx, solved for any right side b."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, Number, magnitude, one_minus
from bellman_tui.model.segments import gather, owners

_KRYLOV_FROM = 1000  # states
_MOST_MOVES = 1e12  # between states; a solve loses about as many digits as their count has


class BeyondFloats(InputError):
    """Rounding swamps the equations, so floats cannot give the values."""

    def __init__(self) -> None:
        super().__init__(
            "a loop in this model is left so rarely that floating-point numbers cannot tell; "
            "use a smaller γ"
        )


class Equations:
    """I - γP for a policy, which holds a pair for each state, or -1 for one that is held at 0."""

    def __init__(self, mdp: MDP, gamma: Number, choice: Array) -> None:
        self.mdp = mdp
        self.live = np.flatnonzero(choice >= 0)
        outcomes, first = gather(mdp.first_outcome, choice[self.live])
        row, p = owners(first), mdp.probability[outcomes]
        index = np.where(choice >= 0, np.cumsum(choice >= 0) - 1, -1)
        column = np.where(mdp.ends[outcomes], -1, index[mdp.next_state[outcomes]])
        # 1 - γ·p(stay), written as a sum: subtracting would lose a small chance of leaving.
        leaving: Array = gamma * np.add.reduceat(p * (column != row), first[:-1])
        self.diagonal = leaving + one_minus(gamma)
        off = (column >= 0) & (column != row)
        self.entries, self.places = -p[off] * gamma, (row[off], column[off])
        self._mixes_fast = len(self.live) >= _KRYLOV_FROM  # until it is found not to

    def solve(self, right_side: Array) -> Array:
        """`right_side` has a number for each state that is not held at 0; the answer, for all."""
        x = self.mdp.zeros()
        if len(self.live):
            solver = self._in_fractions if self.mdp.is_exact else self._in_floats
            x[self.live] = solver(right_side)
        return x

    def check_reach(self) -> None:
        """Refuse a policy that wanders for so long that floats could not tell when it ends."""
        moves = self.solve(self.diagonal)[self.live]
        if not ((moves > 0.5) & (moves < _MOST_MOVES)).all():
            raise BeyondFloats

    def _in_fractions(self, right_side: Array) -> Array:
        matrix = np.diag(self.diagonal)
        np.add.at(matrix, self.places, self.entries)
        answer = rational_matrix(matrix).solve(rational_matrix(right_side[:, None]))
        return np.array([Fraction(int(x.p), int(x.q)) for x in answer.entries()], object)

    def _in_floats(self, right_side: Array) -> Array:
        # A model that mixes fast would fill the LU factors in, but there BiCGSTAB converges at
        # once. On grids and chains it is the other way round.
        if self._mixes_fast and (x := _by_krylov(self._matrix, right_side)) is not None:
            return x
        self._mixes_fast = False
        return np.asarray(self._factors.solve(right_side))

    @cached_property
    def _matrix(self) -> csr_array:
        shape = len(self.live), len(self.live)
        return csr_array((self.entries, self.places), shape) + diags_array(self.diagonal)

    @cached_property
    def _factors(self) -> Any:
        """Without pivoting, so that no state's error leaks into a state that never reaches it."""
        from scipy.sparse.linalg import splu

        columns = self._matrix.tocsc()
        # Minimum degree fills in less, but takes quadratic time on a state that many lead to.
        hub = max(np.diff(each.indptr).max() for each in (self._matrix, columns)) > 1000
        order = "COLAMD" if hub else "MMD_AT_PLUS_A"
        try:
            return splu(columns, order, diag_pivot_thresh=0, options={"SymmetricMode": True})
        except RuntimeError:
            raise BeyondFloats from None


def rational_matrix(rows: Iterable[Iterable[Fraction]]) -> Any:
    from flint import fmpq, fmpq_mat

    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


@np.errstate(all="ignore")
def _by_krylov(matrix: csr_array, right_side: Array) -> Array | None:
    """The solution, with every equation met on its own scale; None if that is slow to come."""
    from scipy.sparse.linalg import bicgstab

    x, left, sizes = np.zeros(len(right_side)), right_side, abs(matrix)
    while largest := magnitude(left):
        x = x + largest * bicgstab(matrix, left / largest, rtol=1e-15, maxiter=40)[0]
        left = right_side - matrix @ x
        left[np.abs(left) <= 1e-14 * (sizes @ np.abs(x))] = 0
        if not np.abs(left).max() < largest / 10:
            return None
    return x
