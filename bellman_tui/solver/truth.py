"""The true values, remembered. The solver is imported on first use, to keep start-up short."""

from functools import lru_cache
from typing import TYPE_CHECKING

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.accuracy import TOLERANCE

if TYPE_CHECKING:
    from bellman_tui.solver.solve import Truth


def truth(backup: Backup, tolerance: float = TOLERANCE) -> "Truth":
    return _solved(backup, tolerance)  # one cache key, whether or not the tolerance was given


@lru_cache(maxsize=4)
def _solved(backup: Backup, tolerance: float) -> "Truth":
    from bellman_tui.solver.solve import solve

    return solve(backup, tolerance)


forget = _solved.cache_clear
