"""The one place where numbers become text."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from bellman_tui.model.numbers import Number
from bellman_tui.model.numerals import rational, spelt_gamma

_WIDE = Context(prec=60, rounding=ROUND_HALF_UP)
_VULGAR = dict(zip(["1/2", "1/3", "2/3", "1/4", "3/4", "1/6", "5/6"], "½⅓⅔¼¾⅙⅚", strict=True))


@lru_cache(maxsize=4096)
def _decimal(x: float, digits: int) -> str:
    if not math.isfinite(x):
        return "undefined" if math.isnan(x) else str(x)
    # Halves round up as by hand, also when the float for 0.0025 falls a hair short of it.
    exact = Decimal(f"{x:.15g}")
    if abs(x) >= 1e12:
        return scientific(x, max(digits, 2) + 1)
    rounded = exact.quantize(Decimal(1).scaleb(-digits), context=_WIDE)
    if rounded or not x:
        return f"{rounded + 0 if not x else rounded:f}"
    return scientific(x, 2)  # a small value is not a bare 0


def scientific(x: float, figures: int) -> str:
    mantissa, _, exponent = f"{x:.{figures - 1}e}".partition("e")
    return f"{_trim(mantissa)}e{int(exponent)}" if exponent else mantissa


def _trim(text: str) -> str:
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def rough(x: float) -> str:
    """Three figures, for errors and bounds."""
    if x and math.isfinite(x) and not 1e-3 <= abs(x) < 1e6:
        return scientific(x, 2)
    return _trim(
        _decimal(x, max(0, 2 - math.floor(math.log10(abs(x)))) if 0 < abs(x) < math.inf else 0)
    )


@lru_cache(maxsize=4096)
def read(text: str) -> Number:
    """The number that a reader would take this text for."""
    return float(text.replace("undefined", "nan")) if text[-1].isalpha() else Fraction(text)


@lru_cache(maxsize=4096)
def _given(x: float, digits: int) -> str:
    exact = rational(x)
    if (exact * 10**digits).denominator > 1 and exact.denominator <= 30:
        return str(exact)
    if 0 < abs(x) < 0.01 and (exact * 10**digits).denominator > 1:
        return (
            _trim(_decimal(x, 2 - math.floor(math.log10(abs(x)))))
            if abs(x) > 1e-4
            else scientific(x, 3)
        )
    return _trim(_decimal(x, digits))


def gamma(x: Number) -> str:
    """γ as typed, and never a rounded 1."""
    if 0.9999 < x < 1:
        return spelt_gamma(float(x))
    return _given(float(x), 15 if (rational(float(x)) * 10**12).denominator == 1 else 6)


@dataclass(frozen=True)
class Numbers:
    digits: int = 3
    exact: bool = False

    def value(self, x: Number, width: int | None = None) -> str:
        """A value or a term. With `width`, a fraction gives way to decimals, and those to fewer."""
        if self.exact and not isinstance(x, float):
            most = 3000 if width is None else 4 * width  # bits; spelling a huge one out is slow
            fraction = Fraction(x)
            if max(fraction.numerator.bit_length(), fraction.denominator.bit_length()) <= most:
                text = str(fraction)
                if width is None or len(text) <= width:
                    return text
        x = float(x)
        for digits in range(self.digits, -1, -1):
            text = _decimal(x, digits)
            if width is None or len(text) <= width:
                return text
        return "undef" if math.isnan(x) else min(text, scientific(x, 1), key=len)

    def brief(self, x: Number, width: int | None = None) -> str:
        return _trim(self.value(x, width))

    def given(self, x: Number) -> str:
        """A probability or a reward, as it was written if that is short."""
        if self.exact and not isinstance(x, float) and (Fraction(x) * 10**6).denominator > 1:
            return self.value(x, 25)
        return _given(float(x), max(self.digits, 6 if self.exact else 4))

    def equals(self, worked: Number, result: str) -> str:
        """ "=" if working with the numbers on screen gives the result on screen, else "≈"."""
        shown = read(result)
        if worked == shown or (worked != worked and shown != shown):
            return "="
        if self.exact:
            return "≈"
        return "=" if read(self.value(worked)) == shown else "≈"


def typeset(text: str) -> str:
    """As a book would print it."""
    return _VULGAR.get(text) or (text.replace("-", "−", 1) if text.startswith("-") else text)


def subscript(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
