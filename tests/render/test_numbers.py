from fractions import Fraction

import pytest

from bellman_tui.model.numbers import summed
from bellman_tui.render import numbers
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import shorten, text_width
from bellman_tui.render.numbers import Numbers


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (0.0025, "0.003"),
        (-0.0, "0.000"),
        (1e-5, "1e-5"),
        (-4.4e-4, "-4.4e-4"),
        (1e15, "1e15"),
        (float("nan"), "undefined"),
    ],
)
def test_values(x, text):
    assert Numbers(3).value(x) == text


def test_noise_is_zero_but_a_small_value_is_not():
    assert Numbers(3).value(summed([0.1, 0.2, -0.3])) == "0.000"
    assert Numbers(3).value(summed([1e-20, 2e-20])) == "3e-20"


def test_a_long_fraction_gives_way_only_in_a_cell():
    exact, x = Numbers(3, exact=True), Fraction(59049, 100000)
    assert (exact.value(x), exact.value(x, 9)) == ("59049/100000", "0.590")


def test_approximately_stands_where_rounding_breaks_a_sum():
    assert [Numbers(2).equals(Fraction("0.33") * 3, text) for text in ("0.99", "1.00")] == [
        "=",
        "≈",
    ]


def test_gamma_is_never_rounded_to_one():
    assert [numbers.gamma(x) for x in (0.9999999, 10 / 11, 1.0)] == ["0.9999999", "10/11", "1"]


def test_wide_characters_are_never_halved():
    canvas = Canvas(5, 1)
    canvas.put(0, 0, "机器学习")
    canvas.put(1, 0, "x")
    assert str(canvas) == " x器"
    assert all(text_width(shorten("人工智能工作", room)) <= room for room in range(14))
