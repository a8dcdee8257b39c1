"""Numbers as a learner types them: rounded, or as arithmetic."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, gaps
from bellman_tui.model.numerals import LARGEST, parse_number, plain

_WORDS = {"inf": math.inf, "+inf": math.inf, "-inf": -math.inf, "undefined": math.nan}
_WORDS |= {"∞": math.inf, "-∞": -math.inf}
_DECIMAL = re.compile(r"[-+]?(\d*)(?:\.(\d*))?(?:[eE]([-+]?\d+))?(%?)")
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
    source = re.sub("[²³]", lambda power: f"^{power[0]}", text)
    source = plain(re.sub("[¼-¾⅐-⅞]", r"(\g<0>)", source)).translate(str.maketrans("[]x,", "()*."))
    source = re.sub(r"(?<=[\d)])\s*\(", "*(", source.replace("^", "**").replace("%", "/100"))

    def value(node: ast.expr) -> Fraction:
        match node:
            case ast.Constant(value=int() | float() as number):
                return parse_number(number)
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(operand))
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                return parse_number(float(value(left)) ** float(value(right)))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value(left), value(right))
        raise SyntaxError

    try:
        if len(source) > 300 or re.search("[a-df-zA-DF-Z_#'\"]", source):
            raise SyntaxError
        if abs(result := value(ast.parse(source, mode="eval").body)) > LARGEST:
            raise OverflowError
    except (SyntaxError, ValueError, ArithmeticError, RecursionError):
        raise InputError(f"'{text[:40]}' is not a number or plain arithmetic") from None
    return result


def listed(text: str) -> list[str]:
    """Numbers with spaces between them or, if there are none, commas."""
    items = re.split(r",?[\s;]+" if re.search(r"[\s;]", text) else ",", text.strip(" ,;"))
    return [item.replace(",", ".") for item in items]


class Typed(NamedTuple):
    value: float
    places: int | None  # after the decimal point; None if it was not written as a decimal
    figures: int = 0


def read_typed(text: str) -> Typed:
    bare = re.sub(r"(?<=\d),(?=\d)", ".", plain(text))
    if bare.lower() in _WORDS:
        return Typed(_WORDS[bare.lower()], None)
    if not (parts := _DECIMAL.fullmatch(bare)):
        return Typed(float(arithmetic(text)), None)
    whole, fraction, exponent, percent = parts.groups("")
    value = float(parse_number(bare))
    places = len(fraction) - int(exponent or 0) + 2 * bool(percent)
    return Typed(value, max(min(places, 300), -100), len((whole + fraction).lstrip("0")))


class Given(NamedTuple):
    states: Array
    values: Array
    slack: Array  # how far from each value the number that was rounded to it can be
    grain: Array  # the step from each value to the next that could have been typed
    places: int  # the most digits after a decimal point

    def misses(self, values: Array, error: float = 0) -> Array:
        """Which of the given values these do not round to."""
        return np.asarray(gaps(values, self.values) > self.slack + error)

    def only(self, which: Array) -> "Given":
        states, values = self.states[which], self.values[which]
        return Given(states, values, self.slack[which], self.grain[which], self.places)


def as_given(numbers: Mapping[int, Typed]) -> Given:
    """A decimal is as precise as typed. A whole number takes its precision from its neighbours."""
    typed = list(numbers.values())
    places = max((each.places or 0 for each in typed), default=0)
    figures = max(each.figures for each in typed)
    coarse = not places and max(abs(each.value) for each in typed) >= 5

    def slack(each: Typed) -> float:
        if each.places is None:
            return 0
        padding = min(places, figures - each.figures) if each.value else places
        return 0.5 * 10.0 ** -(each.places or (padding if places or coarse else 2))

    values = np.array([each.value for each in typed])
    # Someone who iterated to a tolerance and copied every digit is right too.
    rounding = 1e-7 * np.abs(np.nan_to_num(values, posinf=0, neginf=0)) + 1e-15
    slacks = np.array([slack(each) for each in typed]) + rounding
    whole = np.array([each.places == 0 and not places for each in typed])
    grain = np.where(whole, np.maximum(2 * slacks, 1), 2 * slacks)
    return Given(np.array(list(numbers)), values, slacks, grain, max(places, 0))
