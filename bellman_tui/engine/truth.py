"""The true values, remembered. The solver is imported on first use, to keep start-up short."""

from functools import lru_cache
from typing import TYPE_CHECKING

from bellman_tui.engine.backup import Backup

if TYPE_CHECKING:
    from bellman_tui.engine.solver.solve import Truth

TOLERANCE = 1e-6


def allowed_error(tolerance: float, largest: float) -> float:
    """The tolerance, eased for huge values (1e-9 of them) and tightened for tiny ones."""
    return max(tolerance * min(1, largest), min(1e-9, tolerance / 1000) * largest)


@lru_cache(maxsize=4)
def truth(backup: Backup, tolerance: float = TOLERANCE) -> "Truth":
    from bellman_tui.engine.solver.solve import solve

    return solve(backup, tolerance)
