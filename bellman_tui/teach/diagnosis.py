"""Why is my number different? Replay the usual slips, and name those that give the same numbers."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np

from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, gaps
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.solver.truth import truth
from bellman_tui.teach.calculation import MOST_SWEEPS, Calculation, OneBackup, Rounding
from bellman_tui.teach.evidence import LUCK, Guesses
from bellman_tui.teach.mistakes import MISTAKES
from bellman_tui.teach.typed import Given

ROUND_GAMMAS = (1, 0.9, 0.99, 0.95, 0.8, 0.5, 0.7, 0.6, 0.75, 0.85, 0.4, 0.3, 0.25, 0.2, 0.1, 0)
MOST_STATES = 20_000
_PAIRS_UP_TO = 50_000  # outcomes
_SINGLE_CAUSES = 50  # about how many different results they give
_MOST_MIXTURES = 4  # of a slip and a γ, that are swept in search of three or four causes


class Diagnosis(NamedTuple):
    """How some given values compare with the right ones."""

    right: Calculation
    right_values: Array
    given: Given
    correct: bool
    fits: list[Calculation]  # the likeliest first
    weak: bool  # one or two numbers, or few digits, so a fit may be luck
    thin: bool = False  # too few digits to try every single cause on

    @property
    def causes(self) -> list[str]:
        return list(dict.fromkeys(cause.id for fit in self.fits for cause in fit.causes))


def diagnose(right: Calculation, given: Given, luck: float = LUCK) -> Diagnosis:
    """`luck` is how often arbitrary numbers may be given a cause."""
    values, mdp = right.values(), right.problem.mdp
    if right.sweeps is None:  # our own answer may be this far off, and so may a copy of it
        error = truth(right.problem.backup).error[given.states]
        given = given._replace(slack=given.slack + 2 * error)
    weak = int((~mdp.terminal[given.states] & (given.values != 0)).sum()) <= 2
    correct = not given.misses(values[given.states]).any()
    if correct or mdp.size > MOST_STATES:
        return Diagnosis(right, values, given, correct, [], weak)
    search = _Search(right, values, given, luck)
    thin = not search.guesses.can_bear(_SINGLE_CAUSES)
    return Diagnosis(right, values, given, False, search.run(), weak or thin, thin)


class _Search:
    def __init__(self, right: Calculation, values: Array, given: Given, luck: float) -> None:
        self.right, self.right_values, self.given, self.luck = right, values, given, luck
        self.slips = list(_slips(right))
        # Someone who has most values right is not typing at random. And a slip must leave those
        # values as they are, which few do. So the plainest slips are always worth trying.
        live = ~right.problem.mdp.terminal[given.states]
        mostly_right = 2 * given.misses(values[given.states]).sum() < live.sum()
        self.guesses = Guesses(
            given, values[given.states], luck, len(self.slips) + 2 if mostly_right else 0
        )
        self.as_given = values.copy()  # right values fill any gaps
        self.as_given[given.states] = given.values

    def run(self) -> list[Calculation]:
        """The plainest kind of explanation that fits."""
        kinds = [self._single_causes, self._one_backup, self._pairs, self._any_gamma, self._mixture]
        if len(self.right.problem.mdp.reward) > _PAIRS_UP_TO:
            kinds = [self._single_causes, self._one_backup, self._any_gamma]
        for kind in kinds:
            if found := kind():
                return _distinct(found)
        return []

    # The kinds of explanation.

    def _single_causes(self) -> list[Calculation]:
        right = self.right
        slips = self._fitting([*self.slips, *_undiscounted(right), *_other_order(right)])
        rounded = self._fitting(_rounded(right, self.given))
        early = self._early(right)
        # Rounding and stopping early can both mimic a slip that changes little, or each other.
        found = early + slips + self._fitting(_round_gammas(right))
        return slips + rounded + found if rounded else found

    def _one_backup(self) -> list[Calculation]:
        """One state's backup has a slip, and the other values are right or follow from it."""
        right, given = self.right, self.given
        live = ~right.problem.mdp.terminal[given.states]
        wrong = np.flatnonzero(given.misses(self.right_values[given.states]))
        if right.sweeps is None:
            readings = [self.as_given, self.right_values]
            if len(wrong) > 1 and live.sum() == len(right.problem.mdp.live):
                own = right.backed_up(self.as_given)[given.states]
                wrong, readings = np.flatnonzero(given.misses(own, given.slack.max())), readings[:1]
        elif right.order == "synchronous" and right.sweeps:
            readings = [replace(right, sweeps=right.sweeps - 1).values()]
        else:
            return []
        if len(wrong) != 1 or not live[wrong[0]] or live.sum() < 2:
            return []

        one, state = given.only(wrong), int(given.states[wrong[0]])
        guesses = Guesses(one, right.backed_up(readings[-1])[[state]], self.luck, least=1)
        name, found = right.problem.mdp.states[state], []
        base = right.because("one-backup", f"only the backup of {name} went wrong")
        for each in [*_undiscounted(base), *_slips(base)]:
            for reads in readings:
                result = each.backed_up(reads)[[state]]
                if guesses.admit(result) and not one.misses(result).any():
                    found.append(replace(each, only=OneBackup(state, reads)))
        return found

    def _pairs(self) -> list[Calculation]:
        right = self.right
        if found := self._early(_swapped(right)):  # so common that it counts as one cause
            return found
        if len(self.given.states) <= 2:
            return []
        for one in self.slips:
            found += self._fitting([*_other_order(one), *_round_gammas(one)])
        for first, second in combinations(reversed(MISTAKES), 2):
            for one in (each for each in self.slips if each.causes[0].id == first):
                found += self._fitting(_slips(one, second))
        for one in _round_gammas(right):
            found += self._fitting(_other_order(one))
        found += self._fitting(_rounded(_swapped(right), self.given))
        for one in [] if found else [*self.slips, *_round_gammas(right)]:
            found += self._early(one)
        return found

    def _any_gamma(self) -> list[Calculation]:
        """Fit γ, and take the shortest way to write it that gives the numbers."""
        if not self.guesses.admit_many(1000):
            return []

        def misfit(gamma: float) -> float:
            return self._misfit(_with_gamma(self.right, gamma).values())

        known = sorted(ROUND_GAMMAS)
        at = min(range(len(known)), key=lambda i: misfit(known[i]))
        low, high = known[max(at - 1, 0)], known[min(at + 1, len(known) - 1)]
        from scipy.optimize import fminbound

        with np.errstate(all="ignore"):
            best = float(fminbound(misfit, low, high, xtol=1e-6))
        # Nobody chooses a γ such as 0.8493. If only that fits, the cause is something else.
        likely = [
            round(best, 2),
            float(Fraction(best).limit_denominator(12)),
            round(best, 3),
            0.9999,
        ]
        return self._fitting(_with_gamma(self.right, gamma) for gamma in likely)

    def _mixture(self) -> list[Calculation]:
        """Three or four causes. Only equations that the numbers nearly satisfy are swept."""
        if not self.guesses.can_bear(2 * MOST_SWEEPS * _MOST_MIXTURES):
            return []
        bases = [self.right, *self.slips]
        bases += [each for base in bases for each in _round_gammas(base)]
        bases.sort(key=lambda base: self._misfit(base.backed_up(self.as_given)))
        for base in bases[:_MOST_MIXTURES]:
            found = self._early(base) or self._early(_swapped(base))
            if found := found or self._fitting(_other_order(base)):
                return [self._chief_first(found[0])]
        return []

    def _chief_first(self, fit: Calculation) -> Calculation:
        """Put first the cause that, by itself, comes nearest to the given numbers."""
        right = self.right
        alone = {
            "other-gamma": _with_gamma(right, fit.problem.gamma),
            "sweep-order": _swapped(right),
            "stopped-early": replace(right, sweeps=fit.sweeps),
        }
        slip = replace(right, problem=replace(fit.problem, gamma=right.problem.gamma))
        causes = sorted(fit.causes, key=lambda c: self._misfit(alone.get(c.id, slip).values()))
        return replace(fit, causes=tuple(causes))

    # Comparing with the given numbers.

    def _misfit(self, values: Array) -> float:
        return min(float(gaps(values[self.given.states], self.given.values).sum()), 1e150)

    def _fits(self, calculation: Calculation, values: Array) -> bool:
        given, problem, right = self.given, calculation.problem, self.right.problem
        if not self.guesses.admit(values[given.states]):
            return False
        misses = given.misses(values[given.states])
        if problem.mdp is not right.mdp or problem.counts_twice:
            # People often write a terminal state as the book does, whatever they calculated with.
            ends = (problem.mdp.terminal | right.mdp.terminal)[given.states]
            misses &= ~ends | given.misses(self.right_values[given.states])
        return not misses.any()

    def _fitting(self, calculations: Iterable[Calculation]) -> list[Calculation]:
        found: list[Calculation] = []
        for each in calculations:
            if not (found or self.guesses.can_bear()):
                break
            with suppress(InputError):
                if self._fits(each, each.values()):
                    found.append(each)
        return found

    def _early(self, base: Calculation) -> list[Calculation]:
        """The first sweep that gives these numbers."""
        most = MOST_SWEEPS if base.sweeps is None else base.sweeps - 1
        unseen = self.given.slack.min() / 1000  # later sweeps change no digit that was typed
        for count, values in enumerate(base.iterates(most, unseen), 1):
            if self._fits(base, values):
                says = f"you stopped after sweep {count}"
                return [base.because("stopped-early", says, sweeps=count)]
            if not self.guesses.can_bear():
                break
        return []


def _slips(base: Calculation, only: str | None = None) -> Iterator[Calculation]:
    for cause in [only] if only else MISTAKES:
        for problem in MISTAKES[cause].variants(base.problem):
            yield base.because(cause, MISTAKES[cause].says, problem=problem)


def _swapped(base: Calculation) -> Calculation:
    if base.order == "synchronous":
        says = "you swept in place, reading fresh values"
        return base.because("sweep-order", says, order="in-place")
    says = "you swept synchronously, reading only old values"
    return base.because("sweep-order", says, order="synchronous")


def _other_order(base: Calculation) -> list[Calculation]:
    """The order changes nothing once the sweeps have converged."""
    return [] if base.sweeps is None else [_swapped(base)]


def _with_gamma(base: Calculation, gamma: float) -> Calculation:
    says = "you left out the discount (γ = 1)"
    if gamma != 1:
        says = f"you used γ = {spelt_gamma(gamma)}"
    return base.because("other-gamma", says, problem=replace(base.problem, gamma=float(gamma)))


def _undiscounted(base: Calculation) -> list[Calculation]:
    return [] if base.problem.gamma == 1 else [_with_gamma(base, 1)]


def _round_gammas(base: Calculation) -> list[Calculation]:
    return [_with_gamma(base, gamma) for gamma in ROUND_GAMMAS if gamma != base.problem.gamma]


def _rounded(base: Calculation, given: Given) -> list[Calculation]:
    """Sweeps that keep only as many digits as were typed."""
    if not given.places or base.sweeps == 1:
        return []
    says = "you rounded the values after every sweep, and the rounding built up"
    return [
        base.because("rounded-each-sweep", says, rounding=Rounding(given.places, by_hand))
        for by_hand in (True, False)
    ]


def _distinct(found: list[Calculation]) -> list[Calculation]:
    first: dict[tuple[str, ...], Calculation] = {}
    for each in found:
        first.setdefault(tuple(cause.id for cause in each.causes), each)
    return list(first.values())
