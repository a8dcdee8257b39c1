"""The discounts at which the optimal actions change, found with exact arithmetic.

For one policy, V(γ) = (I - γP)⁻¹R is a vector of polynomials over det(I - γP), which is positive
on [0, 1). So each action's advantage Q - V has the sign of a polynomial. If the policy is optimal
at some γ, the optimal actions are those whose polynomial is zero, and they stay so up to the
nearest root of any other on either side. Each gap left over is treated in the same way, so no
interval is missed, however narrow, down to NARROWEST.
"""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report
from bellman_tui.solver.direct.howard import improve_until_stable
from bellman_tui.solver.direct.linear import rational_matrix
from bellman_tui.solver.roots import Polynomial, roots_between

MOST_STATES = 120
NARROWEST = 1e-12


@dataclass(frozen=True, eq=False)
class Interval:
    """A range of γ over which the same actions are optimal."""

    low: float
    high: float
    optimal: Array  # a mask over pairs


@dataclass(frozen=True, eq=False)
class Switch:
    """A γ at which the optimal actions change."""

    gamma: float
    states: Array  # in which they change
    below: Array  # a mask of the pairs that are optimal just below this γ
    above: Array  # and just above it


@dataclass(frozen=True, eq=False)
class GammaMap:
    """The optimal actions for every γ from 0 to 1, in rising order of γ."""

    intervals: list[Interval]
    switches: list[Switch]


def gamma_map(model: MDP) -> GammaMap:
    """Where this model's optimal actions change with γ, if it has rewards and no horizon."""
    if model.size > MOST_STATES:
        message = _(
            "the map of γ is exact, so it needs a model of at most {most_states} states; "
            "this one has {states:,}"
        )
        raise InputError(message.format(most_states=MOST_STATES, states=model.size))
    mdp = model.exact
    intervals = _merged(_cover(mdp))
    switches = []
    for below, above in pairwise(intervals):
        states = np.unique(mdp.pair_state[below.optimal != above.optimal])
        switches.append(Switch(below.high, states, below.optimal, above.optimal))
    return GammaMap(intervals, switches)


def _cover(mdp: MDP) -> list[Interval]:
    """Intervals that together cover every γ, in rising order."""
    choice = np.where(mdp.terminal, -1, mdp.first_pair[:-1])
    intervals = []
    gaps = [(0.0, 1.0)]
    covered = 0.0
    while gaps:
        low, high = gaps.pop()
        if high - low < NARROWEST:
            continue
        report(_("Mapping γ"), covered)
        interval, choice = _interval_within(mdp, low, high, choice)
        intervals.append(interval)
        covered += interval.high - interval.low
        gaps += [(low, interval.low), (interval.high, high)]
    return sorted(intervals, key=lambda interval: interval.low)


def _merged(intervals: list[Interval]) -> list[Interval]:
    """Join neighbours with the same actions: an advantage can touch zero without crossing it."""
    merged: list[Interval] = []
    for interval in intervals:
        if merged and (merged[-1].optimal == interval.optimal).all():
            merged[-1] = replace(interval, low=merged[-1].low)
        else:
            merged.append(interval)
    return merged


def _interval_within(mdp: MDP, low: float, high: float, choice: Array) -> tuple[Interval, Array]:
    """The interval around a γ near the middle of this gap, and a policy that is optimal there."""
    middle = Fraction((low + high) / 2)
    largest_denominator = int(8 / (high - low))  # a simple γ keeps the fractions short
    while True:
        gamma = middle.limit_denominator(largest_denominator)
        choice = improve_until_stable(mdp, gamma, choice).choice
        advantages = _advantages(mdp, choice)
        distinct = _distinct_and_not_zero(advantages)
        if all(advantage(_exactly(gamma)) != 0 for advantage in distinct):
            break
        # This γ is itself a root, so try another.
        middle = (middle + Fraction(high)) / 2
        largest_denominator *= 3

    for advantage in distinct:
        for root in roots_between(advantage, low, high):
            if root < gamma:
                low = max(low, root)
            else:
                high = min(high, root)
    optimal = np.array([advantage == 0 for advantage in advantages])
    return Interval(low, high, optimal), choice


def _distinct_and_not_zero(polynomials: list[Polynomial]) -> list[Polynomial]:
    by_coefficients = {tuple(polynomial.coeffs()): polynomial for polynomial in polynomials}
    return [polynomial for polynomial in by_coefficients.values() if polynomial != 0]


def _exactly(x: Fraction | float) -> Any:
    """The same number as one of FLINT's fractions."""
    return fmpq(*x.as_integer_ratio())


def _advantages(mdp: MDP, choice: Array) -> list[Polynomial]:
    """For each pair, det(I - γP) · (Q - V) as a polynomial in γ with whole coefficients."""
    determinant, v = _values(mdp, choice)
    advantages = []
    for pair, state in enumerate(mdp.pair_state):
        future = fmpq_poly()
        for outcome in _going_on(mdp, pair):
            future += v[mdp.next_state[outcome]] * _exactly(mdp.probability[outcome])
        discounted_future = future.left_shift(1)  # times γ
        q = determinant * _exactly(mdp.expected_reward[pair]) + discounted_future
        advantages.append((q - v[state]).numer())
    return advantages


def _values(mdp: MDP, choice: Array) -> tuple[Polynomial, list[Polynomial]]:
    """det(I - γP) for a policy, and each state's V times that, as polynomials in γ."""
    transitions, rewards = _chain(mdp, choice)
    determinant = fmpq_poly(transitions.charpoly().coeffs()[::-1])
    # V = Σ γᵏPᵏR; times the determinant, it stops at degree size - 1.
    terms = [rewards]
    while len(terms) < mdp.size:
        terms.append(transitions * terms[-1])
    series_by_state = zip(*(term.entries() for term in terms), strict=True)
    v = [(fmpq_poly(list(series)) * determinant).truncate(mdp.size) for series in series_by_state]
    return determinant, v


def _chain(mdp: MDP, choice: Array) -> tuple[Any, Any]:
    """A policy's P and R, as FLINT's matrices."""
    live = np.flatnonzero(choice >= 0)
    rewards = mdp.zeros()
    rewards[live] = mdp.expected_reward[choice[live]]
    transitions = mdp.zeros(mdp.size * mdp.size).reshape(mdp.size, mdp.size)
    for state in live:
        for outcome in _going_on(mdp, choice[state]):
            transitions[state, mdp.next_state[outcome]] += mdp.probability[outcome]
    return rational_matrix(transitions), rational_matrix(rewards[:, None])


def _going_on(mdp: MDP, pair: int) -> list[int]:
    """The pair's outcomes that do not end the episode."""
    return [outcome for outcome in mdp.outcomes(pair) if not mdp.ends[outcome]]
