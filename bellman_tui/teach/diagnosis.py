"""Why is my number different? Replay the usual slips, and name those that give the same numbers."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.engine.backup import Estimate
from bellman_tui.engine.sweeps import sweep
from bellman_tui.engine.truth import truth
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, distance, gaps
from bellman_tui.model.progress import report
from bellman_tui.teach.slips import SLIPS, Problem
from bellman_tui.teach.typed import Given

ROUND_GAMMAS = (1, 0.9, 0.99, 0.95, 0.8, 0.5, 0.7, 0.6, 0.75, 0.85, 0.4, 0.3, 0.25, 0.2, 0.1, 0)
MOST_SWEEPS, MOST_STATES = 300, 20_000
_PAIRS_UP_TO = 50_000  # outcomes
_OTHER_ORDER = {"synchronous": "in-place", "in-place": "synchronous"}


@dataclass(frozen=True)
class Calculation:
    """A way to arrive at values: the true ones if `sweeps` is None."""

    problem: Problem
    order: str
    sweeps: int | None
    initial: Array
    causes: tuple[tuple[str, str], ...] = ()  # each an id, and how to say it

    def because(self, cause: str, says: str, **changes: Any) -> "Calculation":
        return replace(self, causes=(*self.causes, (cause, says)), **changes)

    def _shown(self, values: Array) -> Array:
        return values if self.problem.held is None else values + self.problem.held

    def iterates(self, most: int) -> Iterator[Array]:
        """V after each sweep, until it stops changing."""
        backup = self.problem.backup
        estimate = Estimate("v", np.where(backup.mdp.terminal, 0, self.initial))
        for _ in range(most):
            report("Trying the usual slips")
            before, estimate = estimate, sweep(backup, estimate, self.order)
            yield self._shown(estimate.table)
            if not distance(before.table, estimate.table):
                return

    def values(self) -> Array:
        report("Trying the usual slips")
        if self.sweeps is None:
            return self._shown(truth(self.problem.backup, 1e-9).values)
        return deque(chain([self.initial], self.iterates(self.sweeps)), maxlen=1)[0]


class Diagnosis(NamedTuple):
    right: Calculation
    right_values: Array
    given: Given
    correct: bool
    fits: list[Calculation]  # the likeliest first
    weak: bool  # so few numbers that a fit may be chance

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(cause for fit in self.fits for cause, _ in fit.causes))


def diagnose(right: Calculation, given: Given) -> Diagnosis:
    values, mdp = right.values(), right.problem.mdp
    weak = int((~mdp.terminal[given.states] & (given.values != 0)).sum()) <= 2
    correct = not given.misses(values[given.states]).any()
    fits = [] if correct or mdp.size > MOST_STATES else _Search(right, values, given, weak).run()
    return Diagnosis(right, values, given, correct, fits, weak)


@dataclass
class _Search:
    right: Calculation
    right_values: Array
    given: Given
    weak: bool

    def run(self) -> list[Calculation]:
        """Single causes if any fit; only then pairs."""
        right = self.right
        slips = list(self._slips(right))
        orders = list(self._other_order(right))
        found = self._early(right) + self._fitting([*orders, *slips])
        found += self._fitting(self._round_gammas(right)) or self._any_gamma()
        if found and not all(len(each.causes) > 1 for each in found):
            return [each for each in found if len(each.causes) == 1]
        if found or self.weak or len(right.problem.mdp.reward) > _PAIRS_UP_TO:
            return found
        for one in slips:
            found += self._fitting([*self._other_order(one), *self._round_gammas(one)])
            found += [each for each in self._early(one) if len(each.causes) == 2]
        for one in self._round_gammas(right):
            found += self._fitting(self._other_order(one))
            found += [each for each in self._early(one) if len(each.causes) == 2]
        for first, second in combinations(reversed(SLIPS), 2):
            for one in (each for each in slips if each.causes[0][0] == first):
                found += self._fitting(self._slips(one, second))
        return _distinct(found)

    def _fits(self, calculation: Calculation, values: Array) -> bool:
        states, misses = self.given.states, self.given.misses(values[self.given.states])
        if (
            calculation.problem.mdp is not self.right.problem.mdp
            or calculation.problem.held is not None
        ):
            # People often write a terminal state as the book does, whatever they calculated with.
            ends = (calculation.problem.mdp.terminal | self.right.problem.mdp.terminal)[states]
            misses &= ~ends | self.given.misses(self.right_values[states])
        return not misses.any()

    def _fitting(
        self, calculations: Iterator[Calculation] | list[Calculation]
    ) -> list[Calculation]:
        found = []
        for each in calculations:
            with suppress(InputError):
                if self._fits(each, each.values()):
                    found.append(each)
        return _distinct(found)

    def _slips(self, base: Calculation, only: str | None = None) -> Iterator[Calculation]:
        for cause in [only] if only else SLIPS:
            for problem in SLIPS[cause].variants(base.problem):
                yield base.because(cause, SLIPS[cause].says, problem=problem)

    def _swapped(self, base: Calculation) -> Calculation:
        order = _OTHER_ORDER[base.order]
        how = (
            "in place, reading fresh values"
            if order == "in-place"
            else "synchronously, reading only old values"
        )
        return base.because("sweep-order", f"you swept {how}", order=order)

    def _other_order(self, base: Calculation) -> Iterator[Calculation]:
        if base.sweeps is not None:
            yield self._swapped(base)

    def _early(self, base: Calculation) -> list[Calculation]:
        """The first sweep that gives these numbers, in this order or else in the other."""
        most = MOST_SWEEPS if base.sweeps is None else base.sweeps - 1
        for each in base, self._swapped(base):
            for count, values in enumerate(each.iterates(most), 1):
                if self._fits(each, values):
                    return [
                        each.because(
                            "stopped-early", f"you stopped after sweep {count}", sweeps=count
                        )
                    ]
        return []

    def _with_gamma(self, base: Calculation, gamma: float) -> Calculation:
        says = "you left out the discount (γ = 1)" if gamma == 1 else f"you used γ = {gamma:g}"
        return base.because("other-gamma", says, problem=replace(base.problem, gamma=float(gamma)))

    def _round_gammas(self, base: Calculation) -> list[Calculation]:
        return [
            self._with_gamma(base, gamma) for gamma in ROUND_GAMMAS if gamma != base.problem.gamma
        ]

    def _any_gamma(self) -> list[Calculation]:
        """With enough numbers, fit γ, and take the shortest decimal that reproduces them."""
        if self.weak:
            return []

        def misfit(gamma: float) -> float:
            values = self._with_gamma(self.right, gamma).values()
            return float(gaps(values[self.given.states], self.given.values).sum())

        known = sorted(ROUND_GAMMAS)
        at = min(range(len(known)), key=lambda i: misfit(known[i]))
        low, high = known[max(at - 1, 0)], known[min(at + 1, len(known) - 1)]
        from scipy.optimize import fminbound

        with np.errstate(all="ignore"):
            best = float(fminbound(lambda gamma: min(misfit(gamma), 1e150), low, high, xtol=1e-7))
        tries = dict.fromkeys(round(best, places) for places in range(2, 7))
        return self._fitting([self._with_gamma(self.right, gamma) for gamma in tries])


def _distinct(found: list[Calculation]) -> list[Calculation]:
    first: dict[tuple[str, ...], Calculation] = {}
    for each in found:
        first.setdefault(tuple(cause for cause, _ in each.causes), each)
    return list(first.values())
