"""A guess at where slow sweeps are heading (Aitken's extrapolation). The error bound ignores it."""

import numpy as np

from bellman_tui.model.numbers import Array


def still_to_come(first: Array, second: Array, third: Array, slowest: float) -> Array:
    """The rest of the geometric series whose first terms are these three changes to the values.

    One ratio is used for all states if it fits them; otherwise each state whose own ratio holds
    steady uses that. No ratio is above `slowest`.
    """
    with np.errstate(all="ignore"):
        ratio = min((second * third).sum() / np.square(second).sum(), slowest)
        steady = np.square(third - ratio * second).sum() < np.square((1 - ratio) * third).sum()
        if not steady:
            ratio = np.minimum(third / second, slowest)
            steady = np.abs(ratio - second / first) < (1 - ratio) / 10
        return np.where(steady & (ratio > 0), third * ratio / (1 - ratio), 0)
