"""Numbers as people write them, and the order of values that are not numbers.

Arrays hold floats or, for exact answers, Fractions. In both, NaN stands for `undefined`.
"""

import math
import re
import sys
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bellman_tui.model.errors import InputError

Array = NDArray[Any]
Number = float | Fraction

LARGEST = 1e100
ROUNDING = 4e-15  # how far floats may move a sum, as a share of the size of its terms
TINY = 1e-300  # a little below this, floats lose their digits
_DECIMAL = r"(?:\d{1,120}(?:\.\d{0,120})?|\.\d{1,120})(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"([-+]?) ?({_DECIMAL}) ?(?:/ ?({_DECIMAL}))? ?(%?)")
_PLAIN = str.maketrans({"−": "-", "–": "-", "‐": "-", "⁄": "/", "×": "*", "·": "*", "÷": "/"})
_UNDEFINED_RANK = -sys.float_info.max


def plain(text: str) -> str:
    """Typeset signs, wide digits and ⅓, as a keyboard would have them."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰⁴-⁹])", " ", text)  # 1½ is not 11/2
    return unicodedata.normalize("NFKC", text).translate(_PLAIN).strip()


def parse_number(raw: object) -> Fraction:
    """Read 0.9, "1/3", "80%" or "−2" exactly as written."""
    if isinstance(raw, Rational) and not isinstance(raw, bool):
        number = Fraction(int(raw.numerator), int(raw.denominator))
    elif isinstance(raw, Real) and not isinstance(raw, bool) and math.isfinite(raw):
        number = rational(float(raw))
    elif isinstance(raw, str) and (match := _NUMBER.fullmatch(plain(raw))):
        sign, top, bottom, percent = match.groups()
        if bottom and not Fraction(bottom):
            raise InputError(f"'{raw}' divides by zero")
        number = Fraction(sign + top) / Fraction(bottom or 1) / (100 if percent else 1)
    else:
        raise InputError(f"'{str(raw)[:40]}' is not a finite number")
    if abs(number) > LARGEST:
        raise InputError(f"'{str(raw)[:40]}' is larger than the limit of {LARGEST:g}")
    return number


def rational(x: float) -> Fraction:
    """The number that a float was most likely meant to be: 0.9 is 9/10, 0.333… is 1/3."""
    x = float(x)
    if float(short := f"{x:.13g}") == x:
        return Fraction(short)
    simple = Fraction(x).limit_denominator(10**6)
    if simple != 1 and math.isclose(simple, x, rel_tol=5e-16):  # nearly 1 is very unlike 1, for γ
        return simple
    return Fraction(repr(x))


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


def spelt_fraction(x: Fraction | int) -> str:
    """As `str` would write it, but Python refuses whole numbers of over 4,300 digits."""
    top, bottom = Decimal(x.numerator), Decimal(x.denominator)
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


def spelt_gamma(gamma: float) -> str:
    """In six figures, or in as many more as keep it from reading as 1."""
    return repr(gamma) if 0.9999 < gamma < 1 else f"{gamma:g}"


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
