"""The gambler's problem."""

from dataclasses import replace
from fractions import Fraction

from bellman_tui.formats.rules import from_function
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import parse_whole_number
from bellman_tui.model.parameters import Parameter
from bellman_tui.model.scenario import Scenario

ABOUT = {
    "title": N_("Gambler"),
    "description": N_(
        "Stake part of your capital on a coin until you reach the goal or go broke. "
        "A value is the chance of winning. Most states have several equally good stakes, which is "
        "why plots of the policy differ from book to book. Parameters: p_heads, goal."
    ),
    "source": N_(
        "Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, Example 4.3"
    ),
}
PARAMETERS = [
    Parameter("p_heads", N_("The chance of winning a stake."), Fraction(2, 5)),
    Parameter("goal", N_("The capital that wins the game."), 100, parse_whole_number),
]
_LARGEST_GOAL = 2000


def build(p_heads: Fraction, goal: int) -> Scenario:
    if not (0 <= p_heads <= 1 and 2 <= goal <= _LARGEST_GOAL):
        message = _("p_heads must be from 0 to 1, and goal from 2 to {largest}")
        raise InputError(message.format(largest=_LARGEST_GOAL))
    p_tails = 1 - p_heads

    def stakes(capital: int) -> range:
        return range(1, min(capital, goal - capital) + 1)

    def outcomes(capital: int, stake: int) -> list[tuple[Fraction, int, int]]:
        reward = 1 if capital + stake == goal else 0
        return [(p_heads, capital + stake, reward), (p_tails, capital - stake, 0)]

    scenario = from_function(range(goal + 1), stakes, outcomes, gamma=1)
    just_over_half = min(goal // 2 + 1, goal - 1)
    return replace(scenario, digits=4, selected=just_over_half)
