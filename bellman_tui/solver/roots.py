"""The roots of a polynomial between 0 and 1, by Descartes' rule of signs and bisection.

The arithmetic is exact. A *point* is a whole number that stands for itself over 2⁵⁰.
"""

from itertools import pairwise
from typing import Any

from flint import fmpq, fmpq_poly, fmpz_poly

Polynomial = Any  # one of FLINT's, which come without types

_SCALE = 2**50
_CLEARANCE = 64  # points, to keep clear of the roots at an interval's ends


def roots_between(polynomial: Polynomial, low: float, high: float) -> list[float]:
    """The roots strictly inside (low, high)."""
    start = int(low * _SCALE) + _CLEARANCE
    stop = int(high * _SCALE) - _CLEARANCE
    if _most_roots(polynomial, start, stop) == 0:
        return []
    polynomial = polynomial // polynomial.gcd(polynomial.derivative())  # no root is repeated

    roots = []
    pending = [(start, stop)]
    while pending:
        left, right = pending.pop()
        most_roots = _most_roots(polynomial, left, right)
        if most_roots == 0:
            continue
        if most_roots == 1 and _value_at(polynomial, left) != 0:
            roots.append(_only_root(polynomial, left, right) / _SCALE)
        elif right - left <= 1:
            roots.append(right / _SCALE)
        else:
            middle = (left + right) // 2
            if _value_at(polynomial, middle) == 0:
                roots.append(middle / _SCALE)
            pending += [(left, middle), (middle, right)]
    return roots


def _value_at(polynomial: Polynomial, point: int) -> Any:
    return polynomial(fmpq(point, _SCALE))


def _only_root(polynomial: Polynomial, left: int, right: int) -> int:
    """The first point at or past the one root that lies between these two."""
    value_on_left = _value_at(polynomial, left)
    while right - left > 1:
        middle = (left + right) // 2
        if _value_at(polynomial, middle) * value_on_left > 0:
            left = middle
        else:
            right = middle
    return right


def _most_roots(polynomial: Polynomial, left: int, right: int) -> int:
    """Descartes' bound on the count of roots between two points. If it is 0 or 1, it is exact."""
    # Change the variable so that those roots lie between 0 and 1, and then anywhere above 0.
    from_unit = fmpq_poly([fmpq(left, _SCALE), fmpq(right - left, _SCALE)])
    on_unit = fmpq_poly(polynomial)(from_unit).numer()
    inverted = fmpz_poly(on_unit.coeffs()[::-1])
    on_positives = inverted(fmpz_poly([1, 1]))
    signs = [coefficient > 0 for coefficient in on_positives.coeffs() if coefficient]
    return sum(1 for sign, next_sign in pairwise(signs) if sign != next_sign)
