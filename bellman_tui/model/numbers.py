"""Arrays of numbers: their rounding, their distances, and the order of values that are not numbers.

Arrays hold floats or, for exact answers, Fractions. In both, NaN stands for `undefined`.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellman_tui.model.numerals import rational

Array = NDArray[Any]
Number = float | Fraction

ROUNDING = 4e-15  # how far floats may move a sum, as a share of the size of its terms
TINY = 1e-300  # a little below this, floats lose their digits
_UNDEFINED_RANK = -sys.float_info.max


def one_minus(gamma: Number) -> Number:
    """1 - γ for the γ that was meant. In floats, 1 - 0.999999 is wrong from its tenth digit."""
    return float(1 - rational(gamma)) if isinstance(gamma, float) else 1 - gamma


def denoised(sums: Array, sizes: Array) -> Array:
    """Sums whose terms cancel to within rounding, as in 0.1 + 0.2 - 0.3, made exactly 0."""
    return sums if sums.dtype == object else np.where(np.abs(sums) < ROUNDING * sizes, 0.0, sums)


@np.errstate(invalid="ignore")  # inf - inf is `undefined`
def summed(terms: Array | Sequence[Number]) -> Number:
    """Their sum, or exactly 0 if they cancel to within rounding."""
    array = np.asarray(terms)
    total: Number = denoised(array.sum(keepdims=True), np.abs(array).sum())[0]
    return total


def fractions(array: Array) -> Array:
    if array.dtype == object:
        return array
    distinct, where = np.unique(array, return_inverse=True)
    return np.array([rational(x) if math.isfinite(x) else x for x in distinct], object)[where]


def floats(array: Array) -> Array:
    return np.asarray(array, dtype=float)


def magnitude(array: Array) -> float:
    """The largest finite absolute value."""
    sizes = np.abs(floats(array))
    if math.isfinite(largest := float(sizes.max(initial=0))):
        return largest
    return float(sizes.max(initial=0, where=np.isfinite(sizes)))


def gaps(a: Array, b: Array) -> Array:
    """|a - b|, where equal non-numbers are 0 apart and unequal ones infinitely far."""
    a, b = floats(a), floats(b)
    with np.errstate(invalid="ignore"):
        apart: Array = np.abs(a - b)
    if (odd := np.isnan(apart)).any():
        apart[odd] = np.where(ranked(a[odd]) == ranked(b[odd]), 0, np.inf)
    return apart


def distance(a: Array, b: Array) -> float:
    return float(gaps(a, b).max(initial=0))


def ranked(values: Array) -> Array:
    """Stand-ins that sort as inf > numbers > undefined > -inf."""
    undefined = values != values
    return np.where(undefined, _UNDEFINED_RANK, values) if undefined.any() else values


def best_place(values: Array | list[Number]) -> int:
    """Where the first of the best values stands."""
    return int(np.argmax(ranked(np.asarray(values))))


def unranked(ranks: Array) -> Array:
    return np.where(ranks == _UNDEFINED_RANK, np.nan, ranks)
