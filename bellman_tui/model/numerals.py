"""Numbers as people write them. It does without NumPy, so that `--help` need not wait for it."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

from bellman_tui.model.errors import InputError

LARGEST = 1e100
_DECIMAL = r"(?:\d{1,120}(?:\.\d{0,120})?|\.\d{1,120})(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"([-+]?) ?({_DECIMAL}) ?(?:/ ?({_DECIMAL}))? ?(%?)")
_PLAIN = str.maketrans({"−": "-", "–": "-", "‐": "-", "⁄": "/", "×": "*", "·": "*", "÷": "/"})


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


def spelt_fraction(x: Fraction | int) -> str:
    """As `str` would write it, but Python refuses whole numbers of over 4,300 digits."""
    top, bottom = Decimal(x.numerator), Decimal(x.denominator)
    return f"{top}" if bottom == 1 else f"{top}/{bottom}"


def spelt_gamma(gamma: float) -> str:
    """In six figures, or in as many more as keep it from reading as 1."""
    return repr(gamma) if 0.9999 < gamma < 1 else f"{gamma:g}"
