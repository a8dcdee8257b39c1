"""One expression, as each writer writes it."""

import math
from fractions import Fraction

import pytest

from bellman_tui.explain.expression import (
    Call,
    Max,
    Numeral,
    Product,
    Result,
    Role,
    Sign,
    Spelling,
    Symbol,
    Words,
    gamma_numeral,
    one_step,
    reward_numeral,
)
from bellman_tui.explain.samples import target_working
from bellman_tui.locale import KeyNames
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.backup.writer import Notation, Writer
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.export.latex import LATEX
from bellman_tui.render.export.markdown import MARKDOWN
from bellman_tui.render.numbers import Numbers

NUMBERS = Numbers(2)


def brief(x):
    return Numeral(x, Spelling.BRIEF)


TERM = Result(
    Product(
        Numeral(1 / 3, Spelling.GIVEN), one_step(reward_numeral(-1), gamma_numeral(0.5), brief(-4))
    ),
    brief(-1),
)


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ({}, "⅓(−1 + 0.5(−4)) = −1"),
        ({"notation": Notation.COLUMNS}, "1/3×[-1+0.5×-4]=-1"),
        ({"notation": Notation.COLUMNS, "format": MARKDOWN}, r"1/3×\[-1+0.5×-4\]=-1"),
        ({"format": LATEX}, r"\tfrac{1}{3}(- 1 + 0.5(- 4)) = - 1"),
    ],
)
def test_each_writer_sets_the_same_term(options, text):
    assert Writer(NUMBERS, **options).text(TERM) == text


def test_the_sign_depends_on_the_numbers_as_shown():
    third = Fraction(1, 3)
    result = Result(Product(brief(3), brief(third)), brief(1))
    assert Writer(NUMBERS).relation(result) is Sign.ABOUT
    assert Writer(Numbers(2, exact=True)).relation(result) is Sign.EQUALS


def test_an_action_never_taken_adds_nothing_even_to_infinity():
    never = Product(Numeral(0, Spelling.GIVEN, Role.POLICY), brief(math.inf))
    assert Writer(NUMBERS).text(Result(never, brief(0))) == "0·inf = 0"


def test_latex_spells_numbers_but_leaves_names_that_look_like_them():
    writer = Writer(NUMBERS, format=LATEX)
    numbers = Max((brief(math.inf), brief(math.nan), brief(1e-7)))
    assert writer.text(numbers) == r"\max(\infty , \text{undefined}, 1\text{e-7})"
    named = Call(Symbol("V"), (Words("max inf_1"),))
    assert writer.text(named) == r"V(\text{max inf\_1})"


@pytest.mark.parametrize(
    ("rewards", "gamma", "text"),
    [
        ([-1], 0.5, "−1 + 0.5·8.00 = 3.00"),
        ([-1, 2, -4], 0.5, "−1 + 0.5·2 + 0.5²(−4) + 0.5³·8.00 = 0.00"),
        ([1, 11], 10 / 11, "1 + 10/11·11 + (10/11)²·8.00 = 17.61"),
        ([1] * 12, 1, "1 + 1·1 + 1²·1 + 1³·1 + 1⁴·1 + 7.00 [7 more] + 1¹²·8.00 = 20.00"),
    ],
)
def test_a_target_of_several_moves(rewards, gamma, text):
    target = sum(gamma**t * r for t, r in enumerate([*rewards, 8]))
    assert Writer(NUMBERS).text(target_working(rewards, gamma, 8.0, target)) == text


def test_powers_are_typed_in_ascii_mode():
    alphabet.use_ascii(True)
    assert "1^12" in Writer(NUMBERS).text(target_working([1] * 12, 1, 0.0, 12.0))


def test_a_rules_symbols_take_their_colours():
    assert coloured("r + γ max Q(s′,·) for") == [
        ("r", "r"),
        (" + ", ""),
        ("γ", "gamma"),
        (" ", ""),
        ("max", "accent"),
        (" ", ""),
        ("Q(s′,·)", "q"),
        (" for", ""),
    ]


def test_a_message_stays_whole_around_its_styled_parts():
    keys = KeyNames({"back": "b"})
    line = styled(
        "{count:,} of {name}: {keys.back}", "dim", count=1200, name=[("{s}", "v")], keys=keys
    )
    assert line == [("1,200 of ", "dim"), ("{s}", "v"), (": b", "dim")]
    assert styled("Press {keys.back}.", keys=keys, key_style="accent") == [
        ("Press ", ""),
        ("b", "accent"),
        (".", ""),
    ]
