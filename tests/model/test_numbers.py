from fractions import Fraction

import pytest

from bellman_tui.model.build import unround
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import parse_number, rational


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (0.9, "9/10"),
        ("1/3", "1/3"),
        (" 80 % ", "4/5"),
        ("−2.5", "-5/2"),
        ("⅓", "1/3"),
        ("1e-3", "1/1000"),
        ("１２", "12"),
    ],
)
def test_numbers_as_written(raw, expected):
    assert parse_number(raw) == Fraction(expected)


@pytest.mark.parametrize(
    "raw", ["", "1/0", "nan", float("inf"), True, "1e999", "1e99999999", "1½", "2²", None, "1+1"]
)
def test_what_is_not_a_number(raw):
    with pytest.raises(InputError):
        parse_number(raw)


def test_floats_give_back_their_fractions():
    assert [rational(x) for x in (0.1 + 0.2, 10 / 11, 0.33333333333333337)] == [
        Fraction(3, 10),
        Fraction(10, 11),
        Fraction(1, 3),
    ]


@pytest.mark.parametrize(
    "typed",
    [(0.333,) * 3, (0.33,) * 3, (0.333, 0.666), (0.167,) * 6, (0.5, 0.1667, 0.1667, 0.1667)],
)
def test_rounding_is_undone(typed):
    assert sum(unround(typed)) == 1
    assert unround(typed) == pytest.approx(typed, abs=0.004)


@pytest.mark.parametrize(
    "typed", [(0.3,) * 3, (0.5, 0.49), (0.5, 0.499), (0.999,), (0.8, 0.1), (0.45, 0.54)]
)
def test_a_real_gap_is_not(typed):
    assert unround(typed) is None
