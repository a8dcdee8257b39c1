"""The true values, remembered. The solver is imported on first use, to keep start-up short."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.engine.backup import Backup
from bellman_tui.model.numbers import Array

if TYPE_CHECKING:
    from bellman_tui.engine.solver.solve import Truth

TOLERANCE = 1e-6


def allowed_error(v: Array | float, tolerance: float = TOLERANCE) -> Array:
    """How wrong each of these values may be: the tolerance, eased only if that value is huge."""
    return np.asarray(np.maximum(tolerance, min(1e-9, tolerance / 1000) * np.abs(v)))


def truth(backup: Backup, tolerance: float = TOLERANCE) -> "Truth":
    return _solved(backup, tolerance)  # one cache key, whether or not the tolerance was given


@lru_cache(maxsize=4)
def _solved(backup: Backup, tolerance: float) -> "Truth":
    from bellman_tui.engine.solver.solve import solve

    return solve(backup, tolerance)


forget = _solved.cache_clear
