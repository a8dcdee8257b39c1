"""The gambler's problem."""

from dataclasses import replace
from fractions import Fraction

from bellman_tui.formats.rules import from_function
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario

ABOUT = {
    "title": "Gambler",
    "description": "Stake part of your capital on a coin until you reach the goal or go broke. "
    "A value is the chance of winning. Most states have several equally good stakes, which is why "
    "plots of the policy differ from book to book. Parameters: p_heads, goal.",
    "source": "Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, Example 4.3",
}


def build(p_heads: Fraction = Fraction(2, 5), goal: int = 100) -> Scenario:
    if not (0 <= p_heads <= 1 and 2 <= goal <= 2000):
        raise InputError("p_heads must be from 0 to 1, and goal from 2 to 2000")
    p_tails = 1 - p_heads
    scenario = from_function(
        range(goal + 1),
        lambda capital: range(1, min(capital, goal - capital) + 1),
        lambda capital, stake: [
            (p_heads, capital + stake, int(capital + stake == goal)),
            (p_tails, capital - stake, 0),
        ],
        gamma=1,
    )
    return replace(scenario, digits=4, selected=min(goal // 2 + 1, goal - 1))
