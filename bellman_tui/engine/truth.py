"""The true values, remembered. The solver is imported on first use, to keep start-up short."""

from functools import lru_cache
from typing import TYPE_CHECKING

from bellman_tui.engine.backup import Backup
from bellman_tui.model.mdp import MDP

if TYPE_CHECKING:
    from bellman_tui.engine.solver.solve import Truth

TOLERANCE = 1e-6


def allowed_error(tolerance: float, largest: float, mdp: MDP) -> float:
    """The tolerance, eased if the `largest` value is huge, and tightened if everything is tiny."""
    scale = max(largest, mdp.reward_scale or 1)
    return max(tolerance * min(1, scale), min(1e-9, tolerance / 1000) * largest)


def truth(backup: Backup, tolerance: float = TOLERANCE) -> "Truth":
    return _solved(backup, tolerance)  # one cache key, whether or not the tolerance was given


@lru_cache(maxsize=4)
def _solved(backup: Backup, tolerance: float) -> "Truth":
    from bellman_tui.engine.solver.solve import solve

    return solve(backup, tolerance)


forget = _solved.cache_clear
