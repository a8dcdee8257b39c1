"""Writing an expression out. A notation places its signs, and a format spells each piece."""

from dataclasses import dataclass
from enum import Enum, auto

from bellman_tui.explain.expression import (
    Call,
    Difference,
    Equation,
    Expression,
    Mark,
    Max,
    Noted,
    Numeral,
    Over,
    Power,
    Product,
    Result,
    Role,
    Sign,
    Spelling,
    StandIn,
    Sum,
    Symbol,
    Words,
    begins_negative,
)
from bellman_tui.model.numbers import Number
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.text import Line, Span, joined, plain
from bellman_tui.render.numbers import Numbers, read

_SHARES = {"0.5": "1/2", "0.25": "1/4"}
_SUBSCRIPTS = str.maketrans("a0123456789", "ₐ₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Notation(Enum):
    """The three ways in which arithmetic is set."""

    RUNNING = auto()  # 0.8(−1 + 0.9·2)
    SYMBOLS = auto()  # p [ r + γ V(s′) ]
    COLUMNS = auto()  # 0.8 × [ -1 + 0.9 × 2 ], with a span for each column and no spaces


class Format:
    """How each piece of an expression is spelt in a terminal. Other formats override this."""

    gap = ""  # keeps apart two numbers that have no sign between them; a terminal has columns

    def sign(self, sign: Sign) -> str:
        return str(sign)

    def number(self, digits: str, typeset: bool) -> str:
        return formats.typeset(digits) if typeset else digits

    def letters(self, letters: str) -> str:
        return letters

    def words(self, words: str) -> str:
        return words

    def subscript(self, index: str) -> str:
        return index.translate(_SUBSCRIPTS)

    def superscript(self, exponent: int) -> str:
        if alphabet.ascii_only:
            return f"^{exponent}"
        return str(exponent).translate(_SUPERSCRIPTS)


TERMINAL = Format()


@dataclass(frozen=True)
class Writer:
    """Turns expressions into lines. Only a terminal has any use for their styles."""

    numbers: Numbers
    notation: Notation = Notation.RUNNING
    format: Format = TERMINAL
    number_width: int | None = None  # for any value but an answer
    result_style: str = ""  # of the = or ≈ before an answer

    def text(self, expression: Expression) -> str:
        return plain(self.line(expression))

    def line(self, expression: Expression) -> Line:
        match expression:
            case Numeral():
                return [self._numeral(expression)]
            case Product():
                return self._product(expression)
            case Sum():
                return self._sum(expression)
            case Result():
                sign = self._between(self.relation(expression), self.result_style)
                return [*self.line(expression.working), sign, self._numeral(expression.answer)]
            case Equation():
                sign = self._between(expression.sign)
                return [*self.line(expression.left), sign, *self.line(expression.right)]
            case Difference():
                sign = self._between(Sign.MINUS)
                return [*self.line(expression.left), sign, *self._operand(expression.right)]
            case Power():
                return self._power(expression)
            case Max():
                options = joined(map(self.line, expression.options), ", ", "")
                return [(self.format.sign(Sign.MAX), Role.ACCENT), ("(", ""), *options, (")", "")]
            case Over():
                return self._over(expression)
            case StandIn():
                return self.line(expression.shown)
            case Noted():
                return [*self.line(expression.arithmetic), *self.line(expression.note)]
        return [self._atom(expression)]

    # Numbers as they are shown.

    def digits(self, numeral: Numeral) -> str:
        """The number as one would type it."""
        width = None if numeral.is_answer else self.number_width
        match numeral.spelling:
            case Spelling.VALUE:
                return self.numbers.value(numeral.value, width)
            case Spelling.BRIEF:
                return self.numbers.brief(numeral.value, width)
            case Spelling.GIVEN:
                return self.numbers.given(numeral.value)
            case Spelling.SHARE:
                digits = self.numbers.given(numeral.value)
                return _SHARES.get(digits, digits)
            case Spelling.GAMMA:
                return formats.gamma(numeral.value)

    def as_shown(self, numeral: Numeral) -> Number:
        return read(self.digits(numeral))

    def relation(self, result: Result) -> Sign:
        """= if working with the numbers as shown gives the answer as shown, and ≈ if not."""
        worked = result.working.comes_to(self.as_shown)
        is_equal = self.numbers.agrees(worked, self.digits(result.answer))
        return Sign.EQUALS if is_equal else Sign.ABOUT

    # Pieces that are one span.

    def _numeral(self, numeral: Numeral) -> Span:
        typeset = numeral.typeset and self.notation is not Notation.COLUMNS
        text = self.format.number(self.digits(numeral), typeset)
        if numeral.fresh:
            text += self.format.sign(Sign.FRESH)
        if numeral.is_answer:
            return text, f"{numeral.role} bold".strip()
        return text, numeral.role

    def _atom(self, expression: Expression) -> Span:
        match expression:
            case Symbol():
                return self._symbol(expression), expression.role
            case Call():
                return self._call(expression), expression.function.role
            case Words():
                return self.format.words(expression.text), expression.role
            case Mark():
                return self.format.sign(expression.sign), expression.role
        raise TypeError(expression)

    def _symbol(self, symbol: Symbol) -> str:
        text = self.format.letters(symbol.letters) + self.format.sign(Sign.PRIME) * symbol.primes
        if symbol.index is None:
            return text
        return text + self.format.subscript(str(symbol.index))

    def _call(self, call: Call) -> str:
        comma = ", " if isinstance(call.arguments[0], Words) else ","
        inside = comma.join(map(self.text, call.arguments))
        if call.given:
            inside += self.format.sign(Sign.GIVEN) + comma.join(map(self.text, call.given))
        return f"{self._symbol(call.function)}({inside})"

    def _between(self, sign: Sign, style: str = "") -> Span:
        """A sign that stands between two things."""
        if self.notation is Notation.COLUMNS:
            return self.format.sign(sign), Role.ASIDE
        return f" {self.format.sign(sign)} ", style

    # Pieces that hold others.

    def _sum(self, expression: Sum) -> Line:
        first, *others = expression.terms
        line = self.line(first)
        for term in others:
            if self.notation is Notation.RUNNING and begins_negative(term):
                (text, style), *spans = self.line(term)
                unsigned = text.removeprefix(self.format.sign(Sign.MINUS))
                line += [self._between(Sign.MINUS), (unsigned, style), *spans]
            else:
                line += [self._between(Sign.PLUS), *self.line(term)]
        return line

    def _product(self, product: Product) -> Line:
        left = self.line(product.left)
        right = self._operand(product.right)
        if self.notation is Notation.COLUMNS:
            return [*left, self._between(Sign.CROSS), *right]
        if self.notation is Notation.SYMBOLS:
            return [*left, (" ", ""), *right]
        if self._needs_brackets(product.right):
            return [*left, *right]
        return [*left, (self.format.sign(Sign.DOT), ""), *right]

    def _needs_brackets(self, operand: Expression) -> bool:
        if isinstance(operand, Sum | Difference):
            return True
        return self.notation is Notation.RUNNING and begins_negative(operand)

    def _operand(self, operand: Expression) -> Line:
        """What follows a sign, in brackets if it needs them."""
        line = self.line(operand)
        if not self._needs_brackets(operand):
            return line
        if self.notation is Notation.RUNNING:
            return [("(", ""), *line, (")", "")]
        if self.notation is Notation.COLUMNS:
            return [self._between(Sign.OPEN), *line, self._between(Sign.CLOSE)]
        opening = self.format.sign(Sign.OPEN)
        closing = self.format.sign(Sign.CLOSE)
        return [(f"{opening} ", ""), *line, (f" {closing}", "")]

    def _power(self, power: Power) -> Line:
        base = power.base
        text = self.text(base)
        is_fraction = isinstance(base, Numeral) and "/" in self.digits(base)
        if is_fraction or self._needs_brackets(base):
            text = f"({text})"
        style = base.role if isinstance(base, Numeral | Symbol) else ""
        return [(text + self.format.superscript(power.exponent), style)]

    def _over(self, over: Over) -> Line:
        operator = self.format.sign(over.sign)
        if over.variable:
            operator += self.format.subscript(self._symbol(over.variable))
        body = self._operand(over.body)
        if self.notation is Notation.COLUMNS:
            _text, style = body[-1]
            return [(f"{operator} {plain(body)}", style)]
        style = Role.ACCENT if over.sign is Sign.MAX else Role.PLAIN
        return [(operator, style), (" ", ""), *body]
