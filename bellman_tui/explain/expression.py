"""Arithmetic and formulas as trees, which writers turn into terminal text, Markdown or LaTeX.

An expression can say what it comes to if it is worked with its numbers as they are shown. That
decides whether it leads to its result by = or by ≈.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bellman_tui.model.numbers import Number, best_place


class Role(StrEnum):
    """What a number or a symbol stands for. Its value is the style that shows this."""

    PLAIN = ""
    V = "v"
    Q = "q"
    POLICY = "pi"
    PROBABILITY = "p"
    REWARD = "r"
    GAMMA = "gamma"
    ACCENT = "accent"
    ASIDE = "dim"
    QUESTION = "accent bold"


class Spelling(Enum):
    """How many of a number's digits are shown."""

    VALUE = auto()  # as many as the learner asked for
    BRIEF = auto()  # the same, without zeros at the end
    GIVEN = auto()  # as the model has it
    SHARE = auto()  # the same, but halves and quarters are fractions, as in a uniform policy
    GAMMA = auto()  # as typed, and never a rounded 1


class Sign(StrEnum):
    """The signs of mathematics, which each format spells in its own way."""

    PLUS = "+"
    MINUS = "−"
    CROSS = "×"
    DOT = "·"
    EQUALS = "="
    ABOUT = "≈"
    BECOMES = "←"
    SUM = "Σ"
    MAX = "max"
    GIVEN = "|"
    PRIME = "′"
    OPEN = "["
    CLOSE = "]"
    DOTS = "…"
    THEN = ";"
    POINTER = "◀"
    FRESH = "*"


AsShown = Callable[["Numeral"], Number]  # the number that a reader takes a numeral for


class Expression:
    """Some mathematics."""

    def comes_to(self, as_shown: AsShown) -> Number:
        """What a reader gets by working it out. Symbols and words come to no number."""
        return math.nan


@dataclass(frozen=True)
class Numeral(Expression):
    """A number, and how it is to be shown."""

    value: Number
    spelling: Spelling
    role: Role = Role.PLAIN
    is_answer: bool = False  # what a line leads up to: stressed, and never cut short
    fresh: bool = False  # already rewritten in this in-place sweep
    typeset: bool = True  # with a book's − and ½, and not a keyboard's - and 1/2

    def comes_to(self, as_shown: AsShown) -> Number:
        return as_shown(self)


@dataclass(frozen=True)
class Symbol(Expression):
    """A letter, such as γ, s′ or V₃."""

    letters: str
    role: Role = Role.PLAIN
    primes: int = 0
    index: int | None = None


@dataclass(frozen=True)
class Mark(Expression):
    """A sign on its own, such as …"""

    sign: Sign
    role: Role = Role.PLAIN


@dataclass(frozen=True)
class Words(Expression):
    """Text that is not mathematics: a user's name for a state or an action, or words of ours."""

    text: str
    role: Role = Role.PLAIN


@dataclass(frozen=True)
class Call(Expression):
    """A function of something, such as V(rl) or π(a|s)."""

    function: Symbol
    arguments: tuple[Symbol | Words, ...]
    given: tuple[Symbol, ...] = ()


@dataclass(frozen=True)
class Sum(Expression):
    """a + b + …"""

    terms: tuple[Expression, ...]

    def comes_to(self, as_shown: AsShown) -> Number:
        first, *others = (term.comes_to(as_shown) for term in self.terms)
        return sum(others, first)


@dataclass(frozen=True)
class Difference(Expression):
    """a − b"""

    left: Expression
    right: Expression

    def comes_to(self, as_shown: AsShown) -> Number:
        return self.left.comes_to(as_shown) - self.right.comes_to(as_shown)


@dataclass(frozen=True)
class Product(Expression):
    """a × b"""

    left: Expression
    right: Expression

    def comes_to(self, as_shown: AsShown) -> Number:
        if _is_never_taken(self.left) or _is_never_taken(self.right):
            return 0
        return self.left.comes_to(as_shown) * self.right.comes_to(as_shown)


def _is_never_taken(factor: Expression) -> bool:
    """An action with π = 0 adds nothing, even if its value is infinite."""
    return isinstance(factor, Numeral) and factor.role is Role.POLICY and not factor.value


@dataclass(frozen=True)
class Power(Expression):
    """aⁿ"""

    base: Expression
    exponent: int

    def comes_to(self, as_shown: AsShown) -> Number:
        return self.base.comes_to(as_shown) ** self.exponent


@dataclass(frozen=True)
class Max(Expression):
    """max(a, b, …)"""

    options: tuple[Expression, ...]

    def comes_to(self, as_shown: AsShown) -> Number:
        values = [option.comes_to(as_shown) for option in self.options]
        return values[best_place(values)]


@dataclass(frozen=True)
class Over(Expression):
    """A sum or a max in symbols, such as Σₐ π(a|s) Q(s,a)."""

    sign: Sign
    variable: Symbol | None
    body: Expression


@dataclass(frozen=True)
class StandIn(Expression):
    """Something short, such as Σ or …, that is shown in place of some arithmetic."""

    shown: Expression
    meaning: Expression

    def comes_to(self, as_shown: AsShown) -> Number:
        return self.meaning.comes_to(as_shown)


@dataclass(frozen=True)
class Noted(Expression):
    """Some arithmetic with a remark after it."""

    arithmetic: Expression
    note: Words

    def comes_to(self, as_shown: AsShown) -> Number:
        return self.arithmetic.comes_to(as_shown)


@dataclass(frozen=True)
class Equation(Expression):
    """Two sides that are said to be equal, or of which the left takes the value of the right."""

    left: Expression
    right: Expression
    sign: Sign = Sign.EQUALS


@dataclass(frozen=True)
class Result(Expression):
    """Some arithmetic and its true answer. It is ≈ where the rounded numbers give another."""

    working: Expression
    answer: Numeral


def total(terms: Sequence[Expression]) -> Expression:
    """The sum of one or more terms."""
    return terms[0] if len(terms) == 1 else Sum(tuple(terms))


def largest(options: Sequence[Expression]) -> Expression:
    """The max of one or more options."""
    return options[0] if len(options) == 1 else Max(tuple(options))


def reward_numeral(reward: Number) -> Numeral:
    return Numeral(reward, Spelling.GIVEN, Role.REWARD)


def gamma_numeral(gamma: Number) -> Numeral:
    return Numeral(gamma, Spelling.GAMMA, Role.GAMMA)


def one_step(reward: Expression, gamma: Expression, later: Expression) -> Sum:
    """r + γ × what comes later"""
    return Sum((reward, Product(gamma, later)))


def begins_negative(expression: Expression) -> bool:
    """Whether the first thing that a reader meets is a minus sign."""
    match expression:
        case Numeral():
            return bool(expression.value < 0)
        case Sum():
            return begins_negative(expression.terms[0])
        case Product() | Difference():
            return begins_negative(expression.left)
        case Noted():
            return begins_negative(expression.arithmetic)
    return False
