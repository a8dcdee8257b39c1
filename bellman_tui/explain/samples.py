"""The arithmetic of what was sampled: a return, and an update's target, error and step."""

from collections.abc import Sequence

from bellman_tui.explain.expression import (
    Difference,
    Expression,
    Noted,
    Numeral,
    Power,
    Product,
    Result,
    Role,
    Spelling,
    Words,
    gamma_numeral,
    reward_numeral,
    total,
)
from bellman_tui.locale import ngettext
from bellman_tui.model.numbers import summed

_MOST_REWARDS = 6  # in a target; past that, the later ones are one term


def target_working(rewards: Sequence[float], gamma: float, future: float, target: float) -> Result:
    """r₁ + γ r₂ + … + γⁿ future = target"""
    moves = len(rewards)
    kept = moves if moves <= _MOST_REWARDS else _MOST_REWARDS - 1
    terms = [_discounted(reward_numeral(rewards[t]), gamma, t) for t in range(kept)]
    if kept < moves:
        later = summed([gamma**t * rewards[t] for t in range(kept, moves)])
        count = moves - kept
        words = ngettext("{count} more", "{count} more", count).format(count=count)
        terms.append(Noted(Numeral(later, Spelling.VALUE), Words(f" [{words}]", Role.ASIDE)))
    terms.append(_discounted(Numeral(future, Spelling.VALUE, Role.V), gamma, moves))
    return Result(total(terms), Numeral(target, Spelling.VALUE, is_answer=True))


def _discounted(amount: Expression, gamma: float, moves: int) -> Expression:
    if moves == 0:
        return amount
    if moves == 1:
        return Product(gamma_numeral(gamma), amount)
    return Product(Power(gamma_numeral(gamma), moves), amount)


def error_working(target: float, old: float, role: Role) -> Result:
    """target − old = error"""
    working = Difference(Numeral(target, Spelling.VALUE), Numeral(old, Spelling.VALUE, role))
    error = float(summed([target, -old]))
    return Result(working, Numeral(error, Spelling.VALUE, is_answer=True))


def step_working(old: float, alpha: float, error: float, new: float, role: Role) -> Result:
    """old + α × error = new"""
    step = Product(Numeral(alpha, Spelling.GIVEN, Role.ACCENT), Numeral(error, Spelling.VALUE))
    working = total([Numeral(old, Spelling.VALUE, role), step])
    return Result(working, Numeral(new, Spelling.VALUE, role, is_answer=True))


def return_working(terms: Sequence[float], kept: int, answer: Numeral) -> Result:
    """A return as the sum of its first `kept` terms, and of the others as one."""
    first = [Numeral(term, Spelling.BRIEF) for term in terms[:kept]]
    others = terms[kept:]
    if not others:
        return Result(total(first), answer)
    count = len(others)
    words = ngettext("the last {count}", "the last {count}", count).format(count=count)
    last = Noted(Numeral(sum(others), Spelling.BRIEF, Role.ASIDE), Words(f" ({words})", Role.ASIDE))
    return Result(total([*first, last]), answer)
