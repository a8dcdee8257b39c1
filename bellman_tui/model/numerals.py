"""Numbers as people write them. It does without NumPy, so that `--help` need not wait for it."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import NamedTuple

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError

LARGEST = 1e100
_LONGEST_SHOWN = 40  # characters of what could not be read
_LARGEST_DENOMINATOR = 10**6  # of a fraction that a float is taken to stand for
_FLOAT_ERROR = 5e-16  # how far such a float may be from its fraction, as a share of it

_DECIMAL = r"(?:\d{1,120}(?:\.\d{0,120})?|\.\d{1,120})(?:[eE][-+]?\d{1,3})?"
_NUMBER = re.compile(rf"([-+]?) ?({_DECIMAL}) ?(?:/ ?({_DECIMAL}))? ?(%?)")
_BEFORE_SMALL_DIGITS = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞²³¹⁰⁴-⁹])")
_PLAIN = str.maketrans({"−": "-", "–": "-", "‐": "-", "⁄": "/", "×": "*", "·": "*", "÷": "/"})


class NumberMessages(NamedTuple):
    """What to say of each way in which a number can be unreadable."""

    not_finite: str
    divides_by_zero: str
    too_large: str


ANY_NUMBER = NumberMessages(
    N_("'{text}' is not a finite number"),
    N_("'{text}' divides by zero"),
    N_("'{text}' is larger than the limit of {limit:g}"),
)
PROBABILITY = NumberMessages(
    N_("the probability '{text}' is not a finite number"),
    N_("the probability '{text}' divides by zero"),
    N_("the probability '{text}' is larger than the limit of {limit:g}"),
)
REWARD = NumberMessages(
    N_("the reward '{text}' is not a finite number"),
    N_("the reward '{text}' divides by zero"),
    N_("the reward '{text}' is larger than the limit of {limit:g}"),
)


def plain(text: str) -> str:
    """Typeset signs, wide digits and ⅓, as a keyboard would have them."""
    text = _BEFORE_SMALL_DIGITS.sub(" ", text)  # 1½ is not 11/2
    return unicodedata.normalize("NFKC", text).translate(_PLAIN).strip()


def parse_number(raw: object, messages: NumberMessages = ANY_NUMBER) -> Fraction:
    """Read 0.9, "1/3", "80%" or "−2" exactly as written."""
    try:
        number = _as_fraction(raw)
    except ZeroDivisionError:
        raise InputError(_(messages.divides_by_zero).format(text=raw)) from None
    if number is None:
        raise InputError(_(messages.not_finite).format(text=str(raw)[:_LONGEST_SHOWN]))
    if abs(number) > LARGEST:
        text = str(raw)[:_LONGEST_SHOWN]
        raise InputError(_(messages.too_large).format(text=text, limit=LARGEST))
    return number


def parse_whole_number(raw: object) -> int:
    number = parse_number(raw)
    if number.denominator != 1:
        raise InputError(_("{text} is not a whole number").format(text=raw))
    return int(number)


def _as_fraction(raw: object) -> Fraction | None:
    if isinstance(raw, str):
        return _from_text(raw)
    if isinstance(raw, bool):
        return None
    if isinstance(raw, Rational):
        return Fraction(int(raw.numerator), int(raw.denominator))
    if isinstance(raw, Real) and math.isfinite(raw):
        return rational(float(raw))
    return None


def _from_text(text: str) -> Fraction | None:
    match = _NUMBER.fullmatch(plain(text))
    if not match:
        return None
    sign, numerator, denominator, percent = match.groups()
    number = Fraction(sign + numerator)
    if denominator:
        number /= Fraction(denominator)
    if percent:
        number /= 100
    return number


def rational(x: float) -> Fraction:
    """The number that a float was most likely meant to be: 0.9 is 9/10, 0.333… is 1/3."""
    x = float(x)
    short_decimal = f"{x:.13g}"
    if float(short_decimal) == x:
        return Fraction(short_decimal)
    simple = Fraction(x).limit_denominator(_LARGEST_DENOMINATOR)
    # Nearly 1 is very unlike 1, for γ.
    if simple != 1 and math.isclose(simple, x, rel_tol=_FLOAT_ERROR):
        return simple
    return Fraction(repr(x))


def spelt_fraction(x: Fraction | int) -> str:
    """As `str` would write it, but Python refuses whole numbers of over 4,300 digits."""
    numerator = Decimal(x.numerator)
    denominator = Decimal(x.denominator)
    return f"{numerator}" if denominator == 1 else f"{numerator}/{denominator}"


def spelt_gamma(gamma: float) -> str:
    """In six figures, or in as many more as keep it from reading as 1."""
    return repr(gamma) if 0.9999 < gamma < 1 else f"{gamma:g}"
