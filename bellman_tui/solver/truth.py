"""The way in to the solver: the true values of a backup, remembered."""

from functools import lru_cache

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.solver.result import Truth

__all__ = ["Truth", "forget", "truth"]


def truth(backup: Backup, tolerance: float = TOLERANCE) -> Truth:
    """The backup's true values, to within the tolerance."""
    return _solved(backup, tolerance)  # one cache key, whether or not the tolerance was given


def forget() -> None:
    """Let go of the remembered values, and of the models that they hold."""
    _solved.cache_clear()


@lru_cache(maxsize=4)
def _solved(backup: Backup, tolerance: float) -> Truth:
    from bellman_tui.solver.solve import solve  # on first use, so that the app starts without SciPy

    return solve(backup, tolerance)
