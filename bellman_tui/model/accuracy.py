"""How close a value must be to count as the true one."""

import numpy as np

from bellman_tui.model.numbers import Array

TOLERANCE = 1e-6
_RELATIVE_TOLERANCE = 1e-9  # as a share of a huge value


def allowed_error(v: Array | float, tolerance: float = TOLERANCE) -> Array:
    """How wrong each of these values may be: the tolerance, eased only if that value is huge."""
    share = min(_RELATIVE_TOLERANCE, tolerance / 1000)
    return np.asarray(np.maximum(tolerance, share * np.abs(v)))
