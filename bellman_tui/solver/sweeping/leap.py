"""A guess at where slow sweeps are heading (Aitken's extrapolation). The error bound ignores it."""

import numpy as np

from bellman_tui.model.numbers import Array


@np.errstate(all="ignore")
def still_to_come(first: Array, second: Array, third: Array, slowest: float) -> Array:
    """The rest of the geometric series whose first terms are these three changes to the values.

    One ratio is used for all states if it fits them; otherwise each state whose own ratio holds
    steady uses that. No ratio is above `slowest`.
    """
    least_squares_ratio = (second * third).sum() / np.square(second).sum()
    ratio = min(least_squares_ratio, slowest)
    misfit = np.square(third - ratio * second).sum()
    is_steady = misfit < np.square((1 - ratio) * third).sum()
    if not is_steady:
        ratio = np.minimum(third / second, slowest)
        is_steady = np.abs(ratio - second / first) < (1 - ratio) / 10
    return np.where(is_steady & (ratio > 0), third * ratio / (1 - ratio), 0)
