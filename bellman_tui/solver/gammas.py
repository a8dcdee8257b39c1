"""The discounts at which the optimal actions change, found with exact arithmetic.

For one policy, V(γ) = (I - γP)⁻¹R is a vector of polynomials over det(I - γP), which is positive
on [0, 1). So each action's advantage Q - V has the sign of a polynomial. If the policy is optimal
at some γ, the optimal actions are those whose polynomial is zero, and they stay so up to the
nearest root of any other on either side. Each gap left over is treated in the same way, so no
interval is missed, however narrow, down to NARROWEST.
"""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from flint import fmpq, fmpq_poly, fmpz_poly

from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report
from bellman_tui.solver.direct.howard import improve_until_stable
from bellman_tui.solver.direct.linear import rational_matrix

MOST_STATES = 120
NARROWEST = 1e-12


@dataclass(frozen=True, eq=False)
class Interval:
    low: float
    high: float
    optimal: Array  # a mask over pairs


@dataclass(frozen=True, eq=False)
class Switch:
    gamma: float
    states: Array
    below: Array
    above: Array


@dataclass(frozen=True, eq=False)
class GammaMap:
    intervals: list[Interval]
    switches: list[Switch]


def gamma_map(model: MDP) -> GammaMap:
    if model.size > MOST_STATES:
        raise InputError(
            f"the map of γ is exact, so it needs a model of at most {MOST_STATES} states; "
            f"this one has {model.size:,}"
        )
    mdp = model.exact
    choice = np.where(mdp.terminal, -1, mdp.first_pair[:-1])
    pieces, gaps, covered = [], [(0.0, 1.0)], 0.0
    while gaps:
        low, high = gaps.pop()
        if high - low < NARROWEST:
            continue
        report("Mapping γ", covered)
        piece, choice = _interval_within(mdp, low, high, choice)
        pieces.append(piece)
        covered += piece.high - piece.low
        gaps += [(low, piece.low), (piece.high, high)]
    intervals: list[Interval] = []
    for piece in sorted(pieces, key=lambda piece: piece.low):
        # An advantage can touch zero without crossing it.
        same = intervals and (intervals[-1].optimal == piece.optimal).all()
        intervals.append(
            Interval(intervals.pop().low, piece.high, piece.optimal) if same else piece
        )
    switches = [
        Switch(a.high, np.unique(mdp.pair_state[a.optimal != b.optimal]), a.optimal, b.optimal)
        for a, b in pairwise(intervals)
    ]
    return GammaMap(intervals, switches)


def _interval_within(mdp: MDP, low: float, high: float, choice: Array) -> tuple[Interval, Array]:
    middle, most = Fraction((low + high) / 2), int(8 / (high - low))
    while True:
        gamma = middle.limit_denominator(most)
        choice = improve_until_stable(mdp, gamma, choice).choice
        advantages = _advantages(mdp, choice)
        distinct = {tuple(poly.coeffs()): poly for poly in advantages if poly}.values()
        if all(poly(_exactly(gamma)) for poly in distinct):
            break
        middle, most = (middle + Fraction(high)) / 2, 3 * most  # this γ is itself a root
    for poly in distinct:
        for root in _roots(poly, low, high):
            low, high = (max(low, root), high) if root < gamma else (low, min(high, root))
    return Interval(low, high, np.array([not poly for poly in advantages])), choice


def _exactly(x: Fraction | float) -> Any:
    return fmpq(*x.as_integer_ratio())


def _advantages(mdp: MDP, choice: Array) -> list[Any]:
    """For each pair, det(I - γP) · (Q - V) as a polynomial in γ with whole coefficients."""
    size, live = mdp.size, np.flatnonzero(choice >= 0)
    chain, reward = mdp.zeros(size * size).reshape(size, size), mdp.zeros()
    reward[live] = mdp.expected_reward[choice[live]]
    onward = [[i for i in mdp.outcomes(k) if not mdp.ends[i]] for k in range(len(mdp.action))]
    for state in live:
        for i in onward[choice[state]]:
            chain[state, mdp.next_state[i]] += mdp.probability[i]
    P, terms = rational_matrix(chain), [rational_matrix(reward[:, None])]
    determinant = fmpq_poly(P.charpoly().coeffs()[::-1])
    for _ in range(size - 1):  # V = Σ γᵏPᵏR; times the determinant, it stops at degree size - 1
        terms.append(P * terms[-1])
    series = zip(*(term.entries() for term in terms), strict=True)
    v = [(fmpq_poly(list(row)) * determinant).truncate(size) for row in series]
    advantages = []
    for pair, outcomes in enumerate(onward):
        after = sum(
            (v[mdp.next_state[i]] * _exactly(mdp.probability[i]) for i in outcomes), fmpq_poly()
        )
        q = determinant * _exactly(mdp.expected_reward[pair]) + after.left_shift(1)
        advantages.append((q - v[mdp.pair_state[pair]]).numer())
    return advantages


def _roots(poly: Any, low: float, high: float) -> list[float]:
    """The roots strictly inside (low, high), by Descartes' rule of signs and bisection."""
    scale = 2**50
    start, stop = int(low * scale) + 64, int(high * scale) - 64  # clear of the roots at the ends
    if not _sign_changes(_stretched(poly, start, stop, scale)):
        return []
    poly = poly // poly.gcd(poly.derivative())
    roots, pending = [], [(start, stop)]
    while pending:
        a, b = pending.pop()
        changes = _sign_changes(_stretched(poly, a, b, scale))
        if changes == 1 and (left := poly(fmpq(a, scale))):
            while b - a > 1:
                middle = (a + b) // 2
                a, b = (middle, b) if poly(fmpq(middle, scale)) * left > 0 else (a, middle)
        if changes and b - a <= 1:
            roots.append(b / scale)
        elif changes:
            middle = (a + b) // 2
            roots += [] if poly(fmpq(middle, scale)) else [middle / scale]
            pending += [(a, middle), (middle, b)]
    return roots


def _stretched(poly: Any, a: int, b: int, scale: int) -> Any:
    """A polynomial whose positive roots are those of `poly` between a / scale and b / scale."""
    on_unit = fmpq_poly(poly)(fmpq_poly([fmpq(a, scale), fmpq(b - a, scale)])).numer()
    return fmpz_poly(on_unit.coeffs()[::-1])(fmpz_poly([1, 1]))


def _sign_changes(poly: Any) -> int:
    signs = [c > 0 for c in poly.coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))
