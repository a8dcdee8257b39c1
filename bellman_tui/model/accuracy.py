"""How close a value must be to count as the true one."""

import numpy as np

from bellman_tui.model.numbers import Array

TOLERANCE = 1e-6


def allowed_error(v: Array | float, tolerance: float = TOLERANCE) -> Array:
    """How wrong each of these values may be: the tolerance, eased only if that value is huge."""
    return np.asarray(np.maximum(tolerance, min(1e-9, tolerance / 1000) * np.abs(v)))
