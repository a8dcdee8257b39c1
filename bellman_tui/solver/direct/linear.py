"""A deterministic policy's linear equations, x = b + γPx, solved for any right side b."""

from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, Number, magnitude, one_minus
from bellman_tui.model.segments import gather, owners

_KRYLOV_FROM = 1000  # states
_KRYLOV_STEPS = 40  # in which the residual must fall tenfold
_KRYLOV_TOLERANCE = 1e-15
_MET = 1e-14  # an equation is met if it is off by this share of its terms
_MOST_MOVES = 1e12  # between states; a solve loses about as many digits as their count has
_HUB = 1000  # a state with more neighbours than this is a hub


class BeyondFloats(InputError):
    """Rounding swamps the equations, so floats cannot give the values."""

    def __init__(self) -> None:
        message = _(
            "a loop in this model is left so rarely that floating-point numbers cannot tell; "
            "use a smaller γ"
        )
        super().__init__(message)


class Equations:
    """I - γP for a policy, which holds a pair for each state, or -1 for one that is held at 0."""

    def __init__(self, mdp: MDP, gamma: Number, choice: Array) -> None:
        self.mdp = mdp
        is_live = choice >= 0
        self.live = np.flatnonzero(is_live)  # the states that have an equation
        outcomes, first_outcome = gather(mdp.first_outcome, choice[self.live])
        row = owners(first_outcome)
        probability = mdp.probability[outcomes]
        column_of_state = np.where(is_live, np.cumsum(is_live) - 1, -1)
        column = np.where(mdp.ends[outcomes], -1, column_of_state[mdp.next_state[outcomes]])

        # 1 - γ·p(stay), written as a sum: subtracting would lose a small chance of leaving.
        leaves = column != row
        leaving: Array = gamma * np.add.reduceat(probability * leaves, first_outcome[:-1])
        self._diagonal = leaving + one_minus(gamma)

        off_diagonal = (column >= 0) & leaves
        self._entries = -probability[off_diagonal] * gamma
        self._places = (row[off_diagonal], column[off_diagonal])
        self._mixes_fast = len(self.live) >= _KRYLOV_FROM  # until it is found not to

    def solve(self, right_side: Array) -> Array:
        """x for every state, from a right side with a number for each that is not held at 0."""
        x = self.mdp.zeros()
        if len(self.live) == 0:
            return x
        if self.mdp.is_exact:
            x[self.live] = self._in_fractions(right_side)
        else:
            x[self.live] = self._in_floats(right_side)
        return x

    def check_reach(self) -> None:
        """Refuse a policy that wanders for so long that floats could not tell when it ends."""
        moves = self.solve(self._diagonal)[self.live]
        # Every state takes at least one move, so a count well below that is all rounding.
        believable = (moves > 0.5) & (moves < _MOST_MOVES)
        if not believable.all():
            raise BeyondFloats

    def _in_fractions(self, right_side: Array) -> Array:
        matrix = np.diag(self._diagonal)
        np.add.at(matrix, self._places, self._entries)
        solution = rational_matrix(matrix).solve(rational_matrix(right_side[:, None]))
        return np.array([Fraction(int(x.p), int(x.q)) for x in solution.entries()], object)

    def _in_floats(self, right_side: Array) -> Array:
        # A model that mixes fast would fill the LU factors in, but there BiCGSTAB converges at
        # once. On grids and chains it is the other way round.
        if self._mixes_fast:
            x = _by_krylov(self._matrix, right_side)
            if x is not None:
                return x
            self._mixes_fast = False
        return np.asarray(self._factors.solve(right_side))

    @cached_property
    def _matrix(self) -> csr_array:
        shape = (len(self.live), len(self.live))
        return csr_array((self._entries, self._places), shape) + diags_array(self._diagonal)

    @cached_property
    def _factors(self) -> Any:
        """LU factors without pivoting, so no state's error leaks to one that cannot reach it."""
        from scipy.sparse.linalg import splu

        by_column = self._matrix.tocsc()
        longest_row = np.diff(self._matrix.indptr).max()
        longest_column = np.diff(by_column.indptr).max()
        # Minimum degree fills in less, but takes quadratic time on a state that many lead to.
        has_hub = max(longest_row, longest_column) > _HUB
        ordering = "COLAMD" if has_hub else "MMD_AT_PLUS_A"
        try:
            return splu(by_column, ordering, diag_pivot_thresh=0, options={"SymmetricMode": True})
        except RuntimeError:
            raise BeyondFloats from None


def rational_matrix(rows: Iterable[Iterable[Fraction]]) -> Any:
    """These Fractions as one of FLINT's exact matrices."""
    from flint import fmpq, fmpq_mat

    return fmpq_mat([[fmpq(x.numerator, x.denominator) for x in row] for row in rows])


@np.errstate(all="ignore")
def _by_krylov(matrix: csr_array, right_side: Array) -> Array | None:
    """The solution, with every equation met on its own scale; None if that is slow to come."""
    from scipy.sparse.linalg import bicgstab

    x = np.zeros(len(right_side))
    sizes = abs(matrix)
    residual = right_side
    largest = magnitude(residual)
    while largest > 0:
        step, _status = bicgstab(
            matrix, residual / largest, rtol=_KRYLOV_TOLERANCE, maxiter=_KRYLOV_STEPS
        )
        x = x + largest * step
        del step
        residual = right_side - matrix @ x
        residual[np.abs(residual) <= _MET * (sizes @ np.abs(x))] = 0
        fell_tenfold = np.abs(residual).max() < largest / 10  # false for NaN too
        if not fell_tenfold:
            return None
        largest = magnitude(residual)
    return x
