"""The one place where numbers become text."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from bellman_tui.model.numbers import Number
from bellman_tui.model.numerals import rational, spelt_gamma

UNDEFINED = "undefined"  # like inf, this is a number's spelling, in files too
VULGAR_FRACTIONS = {
    "1/2": "½",
    "1/3": "⅓",
    "2/3": "⅔",
    "1/4": "¼",
    "3/4": "¾",
    "1/6": "⅙",
    "5/6": "⅚",
}

_BY_HAND = Context(prec=60, rounding=ROUND_HALF_UP)
_SCIENTIFIC_FROM = 1e12
_LARGEST_SIMPLE_DENOMINATOR = 30
_MOST_BITS = 3000  # in a fraction; spelling a huge one out is slow
_BITS_PER_DIGIT = 4  # at most
_WIDEST_GIVEN_FRACTION = 25
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@lru_cache(maxsize=4096)
def _decimal(x: float, digits: int) -> str:
    if math.isnan(x):
        return UNDEFINED
    if math.isinf(x):
        return str(x)
    if abs(x) >= _SCIENTIFIC_FROM:
        return scientific(x, max(digits, 2) + 1)
    if x == 0:
        return f"{0:.{digits}f}"  # never -0
    # Halves round up as by hand, also when the float for 0.0025 falls a hair short of it.
    meant = Decimal(f"{x:.15g}")
    rounded = meant.quantize(Decimal(1).scaleb(-digits), context=_BY_HAND)
    if not rounded:
        return scientific(x, 2)  # a small value is not a bare 0
    return f"{rounded:f}"


def scientific(x: float, figures: int) -> str:
    """As 1.5e-7, with at most this many figures."""
    mantissa, _e, exponent = f"{x:.{figures - 1}e}".partition("e")
    return f"{_trim(mantissa)}e{int(exponent)}" if exponent else mantissa


def _trim(text: str) -> str:
    """Without the zeros that end its decimals."""
    if "." not in text or "e" in text:
        return text
    return text.rstrip("0").rstrip(".")


def _three_figures(x: float) -> str:
    digits = max(2 - math.floor(math.log10(abs(x))), 0)
    return _trim(_decimal(x, digits))


def rough(x: float) -> str:
    """Three figures, for errors and bounds."""
    if x == 0 or not math.isfinite(x):
        return _decimal(x, 0)
    if 1e-3 <= abs(x) < 1e6:
        return _three_figures(x)
    return scientific(x, 2)


@lru_cache(maxsize=4096)
def read(text: str) -> Number:
    """The number that a reader would take this text for."""
    if text == UNDEFINED:
        return math.nan
    return float(text) if text[-1].isalpha() else Fraction(text)


def _fits_decimals(x: Fraction, digits: int) -> bool:
    shifted: Fraction = x * 10**digits
    return shifted.denominator == 1


@lru_cache(maxsize=4096)
def _given(x: float, digits: int) -> str:
    meant = rational(x)
    if _fits_decimals(meant, digits):
        return _trim(_decimal(x, digits))
    if meant.denominator <= _LARGEST_SIMPLE_DENOMINATOR:
        return str(meant)
    if abs(x) <= 1e-4:
        return scientific(x, 3)
    if abs(x) < 0.01:
        return _three_figures(x)
    return _trim(_decimal(x, digits))


@lru_cache(maxsize=64)
def gamma(x: Number) -> str:
    """γ as typed, and never a rounded 1."""
    if 0.9999 < x < 1:
        return spelt_gamma(float(x))
    was_typed_in_decimals = _fits_decimals(rational(float(x)), 12)
    return _given(float(x), 15 if was_typed_in_decimals else 6)


def _fraction(x: Fraction, width: int | None) -> str | None:
    """The fraction spelt out, unless it is too long."""
    most_bits = _MOST_BITS if width is None else _BITS_PER_DIGIT * width
    if max(x.numerator.bit_length(), x.denominator.bit_length()) > most_bits:
        return None
    text = str(x)
    return text if width is None or len(text) <= width else None


@dataclass(frozen=True)
class Numbers:
    """How the learner has asked to see numbers: to so many digits, or as exact fractions."""

    digits: int = 3
    exact: bool = False

    def _is_fraction(self, x: Number) -> bool:
        return self.exact and not isinstance(x, float)

    def value(self, x: Number, width: int | None = None) -> str:
        """A value or a term. With `width`, a fraction gives way to decimals, and those to fewer."""
        if self._is_fraction(x) and (fraction := _fraction(Fraction(x), width)):
            return fraction
        x = float(x)
        for digits in range(self.digits, -1, -1):
            text = _decimal(x, digits)
            if width is None or len(text) <= width:
                return text
        if math.isnan(x):
            return "undef"
        return min(text, scientific(x, 1), key=len)

    def brief(self, x: Number, width: int | None = None) -> str:
        """A value without the zeros that end its decimals."""
        return _trim(self.value(x, width))

    def given(self, x: Number) -> str:
        """A probability or a reward, as it was written if that is short."""
        least_digits = 6 if self.exact else 4
        if self._is_fraction(x) and not _fits_decimals(Fraction(x), least_digits):
            return self.value(x, _WIDEST_GIVEN_FRACTION)
        return _given(float(x), max(self.digits, least_digits))

    def agrees(self, worked: Number, result: str) -> bool:
        """Whether what one works out from the numbers on screen is the result on screen."""
        shown = read(result)
        both_undefined = shown != shown and worked != worked
        if both_undefined or worked == shown:
            return True
        return not self.exact and read(self.value(worked)) == shown

    def equals(self, worked: Number, result: str) -> str:
        """The sign to put before the result: = if it agrees, and ≈ if not."""
        return "=" if self.agrees(worked, result) else "≈"


def typeset(text: str) -> str:
    """A number as a book would print it."""
    if text.startswith("-"):
        return "−" + text[1:]
    return VULGAR_FRACTIONS.get(text, text)


def subscript(number: int) -> str:
    return str(number).translate(_SUBSCRIPTS)
