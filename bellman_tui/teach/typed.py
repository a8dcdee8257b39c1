"""Numbers as a learner types them: rounded, or as arithmetic."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, gaps
from bellman_tui.model.numerals import LARGEST, parse_number, plain

LONGEST_QUOTED = 40  # characters of the learner's text that a message repeats
_LONGEST_ARITHMETIC = 300
# Beyond these, a power of ten would not fit in a float.
_MOST_PLACES = 300
_FEWEST_PLACES = -100
_LARGE_WHOLE_NUMBER = 5  # whole numbers may have been rounded if one of them is this large
_PLACES_OF_SMALL_WHOLE_NUMBER = 2

_WORDS = {
    "inf": math.inf,
    "+inf": math.inf,
    "∞": math.inf,
    "-inf": -math.inf,
    "-∞": -math.inf,
    "undefined": math.nan,
}
_DECIMAL = re.compile(r"[-+]?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?(%?)")
_NOT_ARITHMETIC = re.compile("[a-df-zA-DF-Z_#'\"]")  # the letter e can mark an exponent
_PYTHON_SIGNS = str.maketrans({"[": "(", "]": ")", "x": "*", ",": ".", "^": "**", "%": "/100"})
_OPERATORS: dict[type, Callable[..., Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def arithmetic(text: str) -> Fraction:
    """+ - * / ^ and brackets on plain numbers. The text is parsed, never run."""
    source = _as_python(text)
    try:
        if len(source) > _LONGEST_ARITHMETIC or _NOT_ARITHMETIC.search(source):
            raise SyntaxError
        result = _evaluate(ast.parse(source, mode="eval").body)
        if abs(result) > LARGEST:
            raise OverflowError
    except (SyntaxError, ValueError, ArithmeticError, RecursionError):
        message = _("'{text}' is not a number or plain arithmetic")
        raise InputError(message.format(text=text[:LONGEST_QUOTED])) from None
    return result


def _as_python(text: str) -> str:
    """Arithmetic as it is written by hand, in Python's notation."""
    text = re.sub("[²³]", r"^\g<0>", text)
    text = re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", text)
    text = plain(text).translate(_PYTHON_SIGNS)
    return re.sub(r"(?<=[\d)])\s*\(", "*(", text)  # 2(3 + 4) is a product


def _evaluate(node: ast.expr) -> Fraction:
    match node:
        case ast.Constant(value=int() | float() as number):
            return parse_number(number)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(operand))
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            # In floats, so that a huge power overflows at once.
            return parse_number(float(_evaluate(left)) ** float(_evaluate(right)))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
    raise SyntaxError


def listed(text: str) -> list[str]:
    """Numbers with spaces between them or, if there are none, commas."""
    separator = r",?[\s;]+" if re.search(r"[\s;]", text) else ","
    items = re.split(separator, text.strip(" ,;"))
    return [item.replace(",", ".") for item in items]


class Typed(NamedTuple):
    """One number, and how precisely it was written."""

    value: float
    places: int | None  # after the decimal point; None if it was not written as a decimal
    figures: int = 0  # significant ones


def read_typed(text: str) -> Typed:
    """A decimal, a percentage, a word such as inf, or arithmetic."""
    bare = re.sub(r"(?<=\d),(?=\d)", ".", plain(text))
    if bare.lower() in _WORDS:
        return Typed(_WORDS[bare.lower()], places=None)
    decimal = _DECIMAL.fullmatch(bare)
    if not decimal:
        return Typed(float(arithmetic(text)), places=None)

    value = float(parse_number(bare))
    whole, fraction, exponent, percent = decimal.groups("")
    places = len(fraction)
    if exponent:
        places -= int(exponent)
    if percent:
        places += 2
    places = max(min(places, _MOST_PLACES), _FEWEST_PLACES)
    figures = len((whole + fraction).lstrip("0"))
    return Typed(value, places, figures)


class Given(NamedTuple):
    """The learner's values of some states, and how precise each is."""

    states: Array
    values: Array
    slack: Array  # how far from each value the number that was rounded to it can be
    grain: Array  # the step from each value to the next that could have been typed
    places: int  # the most digits after a decimal point

    def misses(self, values: Array, error: float = 0) -> Array:
        """Which of the given values these do not round to."""
        return np.asarray(gaps(values, self.values) > self.slack + error)

    def agrees_with(self, values: Array) -> bool:
        """Whether these, one for each given value, all round to what was given."""
        return not self.misses(values).any()

    def only(self, which: Array) -> "Given":
        """The given values at these places."""
        return self._replace(
            states=self.states[which],
            values=self.values[which],
            slack=self.slack[which],
            grain=self.grain[which],
        )

    def written_over(self, table: Array) -> Array:
        """A copy of a table of every state's value, with the given values put in."""
        table = table.copy()
        table[self.states] = self.values
        return table


def as_given(by_state: Mapping[int, Typed]) -> Given:
    """A decimal is as precise as typed. A whole number takes its precision from its neighbours."""
    numbers = list(by_state.values())
    values = np.array([number.value for number in numbers])
    most_places = max(number.places or 0 for number in numbers)
    most_figures = max(number.figures for number in numbers)
    is_large = max(abs(number.value) for number in numbers) >= _LARGE_WHOLE_NUMBER

    def places_meant(whole_number: Typed) -> int:
        if most_places == 0 and not is_large:
            return _PLACES_OF_SMALL_WHOLE_NUMBER
        if whole_number.value == 0:
            return most_places
        return min(most_places, most_figures - whole_number.figures)

    def half_a_last_digit(number: Typed) -> float:
        if number.places is None:
            return 0
        places = places_meant(number) if number.places == 0 else number.places
        return 0.5 * 10.0**-places

    # Someone who iterated to a tolerance and copied every digit is right too.
    tolerance = 1e-7 * finite_size(values) + 1e-15
    slack = np.array([half_a_last_digit(number) for number in numbers]) + tolerance
    grain = 2 * slack
    if most_places == 0:
        is_whole = np.array([number.places == 0 for number in numbers])
        grain = np.where(is_whole, np.maximum(grain, 1), grain)
    return Given(np.array(list(by_state)), values, slack, grain, max(most_places, 0))


def finite_size(values: Array) -> Array:
    """The absolute values, with 0 in place of inf and undefined."""
    return np.asarray(np.abs(np.nan_to_num(values, posinf=0, neginf=0)))
