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
    if isinstance(gamma, float):
        return float(1 - rational(gamma))
    return 1 - gamma


def negated(array: Array) -> Array:
    """The array with each sign changed. Zero stays 0.0, where `-array` would give -0.0."""
    return 0 - array


def denoised(sums: Array, sizes: Array) -> Array:
    """Sums whose terms cancel to within rounding, as in 0.1 + 0.2 - 0.3, made exactly 0."""
    if sums.dtype == object:
        return sums
    is_noise = np.abs(sums) < ROUNDING * sizes
    return np.where(is_noise, 0.0, sums)


@np.errstate(invalid="ignore")  # inf - inf is `undefined`
def summed(terms: Array | Sequence[Number]) -> Number:
    """The sum of the terms, or exactly 0 if they cancel to within rounding."""
    array = np.asarray(terms)
    size = np.abs(array).sum()
    total: Number = denoised(array.sum(keepdims=True), size)[0]
    return total


def fractions(array: Array) -> Array:
    """The Fractions that these floats were meant to be. What is not finite stays a float."""
    if array.dtype == object:
        return array
    distinct, places = np.unique(array, return_inverse=True)
    converted = [rational(x) if math.isfinite(x) else x for x in distinct]
    return np.array(converted, object)[places]


def floats(array: Array) -> Array:
    """The array in floats, not copied if it is in floats already."""
    return np.asarray(array, dtype=float)


def magnitude(array: Array) -> float:
    """The largest finite absolute value."""
    sizes = np.abs(floats(array))
    largest = float(sizes.max(initial=0))
    if math.isfinite(largest):
        return largest
    return float(sizes.max(initial=0, where=np.isfinite(sizes)))


def gaps(a: Array, b: Array) -> Array:
    """|a - b|, where equal non-numbers are 0 apart and unequal ones infinitely far."""
    a = floats(a)
    b = floats(b)
    with np.errstate(invalid="ignore"):
        differences: Array = np.abs(a - b)
    undefined = np.isnan(differences)
    if undefined.any():
        equal = ranked(a[undefined]) == ranked(b[undefined])
        differences[undefined] = np.where(equal, 0, np.inf)
    return differences


def distance(a: Array, b: Array) -> float:
    """The largest gap between two tables."""
    return float(gaps(a, b).max(initial=0))


def ranked(values: Array) -> Array:
    """Stand-ins that sort as inf > numbers > undefined > -inf."""
    undefined = values != values  # `np.isnan` refuses Fractions
    if undefined.any():
        return np.where(undefined, _UNDEFINED_RANK, values)
    return values


def unranked(ranks: Array) -> Array:
    """The values that these ranks stand in for."""
    return np.where(ranks == _UNDEFINED_RANK, np.nan, ranks)


def best_place(values: Array | list[Number]) -> int:
    """Where the first of the largest values stands."""
    return int(np.argmax(ranked(np.asarray(values))))
