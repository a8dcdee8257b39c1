"""The search for causes: replay the usual mistakes, and keep those that give the same numbers."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np

from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, gaps
from bellman_tui.teach import variations
from bellman_tui.teach.calculation import MOST_SWEEPS, Calculation, OneBackup
from bellman_tui.teach.causes import Cause, CauseId
from bellman_tui.teach.evidence import Guesses
from bellman_tui.teach.mistakes import MISTAKES
from bellman_tui.teach.typed import Given

_MOST_OUTCOMES_FOR_PAIRS = 50_000  # on a larger model, causes are only tried one at a time
_FEWEST_STATES_FOR_PAIRS = 3
_MOST_MIXTURES = 4  # of a mistake and a γ, that are swept in search of three or four causes
_GUESSES_IN_A_FITTED_GAMMA = 1000
_LARGEST_MISFIT = 1e150  # finite even when squared, as the minimiser needs


class Search:
    """Tries explanations of some wrong values, the plainest first, while the evidence bears it."""

    def __init__(self, right: Calculation, right_values: Array, given: Given, luck: float) -> None:
        self.right = right
        self.right_values = right_values
        self.given = given
        self.luck = luck
        self.mistaken = list(variations.mistaken(right))
        self.as_given = given.written_over(right_values)
        # Masks over the given values.
        self.is_live = ~right.setup.mdp.terminal[given.states]
        self.is_wrong = given.misses(right_values[given.states])

        # Someone who has most values right is not typing at random. And a mistake must leave those
        # values as they are, which few do. So the plainest causes are always worth trying: each
        # mistake, no discount, and the other order.
        is_mostly_right = 2 * self.is_wrong.sum() < self.is_live.sum()
        always_allowed = len(self.mistaken) + 2 if is_mostly_right else 0
        self.guesses = Guesses(given, right_values[given.states], luck, always_allowed)

    def run(self) -> list[Calculation]:
        """The explanations that fit, of the plainest kind that has any."""
        kinds = [self._single_causes, self._one_backup, self._pairs, self._any_gamma, self._mixture]
        if len(self.right.setup.mdp.reward) > _MOST_OUTCOMES_FOR_PAIRS:
            kinds = [self._single_causes, self._one_backup, self._any_gamma]
        for kind in kinds:
            if fits := kind():
                return _distinct(fits)
        return []

    # The kinds of explanation.

    def _single_causes(self) -> list[Calculation]:
        right = self.right
        plainest = [*self.mistaken, *variations.undiscounted(right), *variations.reordered(right)]
        mistaken = self._fitting(plainest)
        rounded = self._fitting(variations.rounded(right, self.given.places))
        early = self._stopped_early(right)
        other_gammas = self._fitting(variations.with_round_gammas(right))
        # Rounding and stopping early can both mimic a mistake that changes little, or each other.
        if rounded:
            return mistaken + rounded + early + other_gammas
        return early + mistaken + other_gammas

    def _one_backup(self) -> list[Calculation]:
        """One state's backup has a mistake, and the other values are right or follow from it."""
        wrong, readings = self._wrong_backups()
        if len(wrong) != 1 or not self.is_live[wrong[0]] or self.is_live.sum() < 2:
            return []

        right = self.right
        state = int(self.given.states[wrong[0]])
        wrong_value = self.given.only(wrong)
        right_value = right.backed_up(readings[-1])[[state]]
        guesses = Guesses(wrong_value, right_value, self.luck, always_allowed=1)
        base = right.because(Cause(CauseId.ONE_BACKUP, state=right.setup.mdp.states[state]))
        fits = []
        for calculation in [*variations.undiscounted(base), *variations.mistaken(base)]:
            for reads in readings:
                result = calculation.backed_up(reads)[[state]]
                if guesses.admit(result) and wrong_value.agrees_with(result):
                    fits.append(replace(calculation, only=OneBackup(state, reads)))
        return fits

    def _wrong_backups(self) -> tuple[Array, list[Array]]:
        """Which given values come of a wrong backup, and the values that it may have read."""
        right = self.right
        given = self.given
        wrong = np.flatnonzero(self.is_wrong)
        if right.sweeps is None:
            is_whole_table = self.is_live.sum() == len(right.setup.mdp.live)
            if len(wrong) > 1 and is_whole_table:
                # An error spreads to other values, but those still satisfy their own equations.
                from_own_values = right.backed_up(self.as_given)[given.states]
                breaks_equation = given.misses(from_own_values, given.slack.max())
                return np.flatnonzero(breaks_equation), [self.as_given]
            return wrong, [self.as_given, self.right_values]
        if right.order == "synchronous" and right.sweeps:
            sweep_before = replace(right, sweeps=right.sweeps - 1)
            return wrong, [sweep_before.values()]
        return np.array([], int), []

    def _pairs(self) -> list[Calculation]:
        right = self.right
        other_order = variations.in_other_order(right)
        fits = self._stopped_early(other_order)  # so common that it counts as one cause
        if fits or len(self.given.states) < _FEWEST_STATES_FOR_PAIRS:
            return fits

        other_gammas = variations.with_round_gammas(right)
        for base in self.mistaken:
            fits += self._fitting(variations.reordered(base) + variations.with_round_gammas(base))
        fits += self._two_mistakes()
        for base in other_gammas:
            fits += self._fitting(variations.reordered(base))
        fits += self._fitting(variations.rounded(other_order, self.given.places))
        if fits:
            return fits
        for base in self.mistaken + other_gammas:
            fits += self._stopped_early(base)
        return fits

    def _two_mistakes(self) -> list[Calculation]:
        fits = []
        for first, second in combinations(reversed(MISTAKES), 2):
            for base in self.mistaken:
                if base.causes[0].id is first:
                    fits += self._fitting(variations.mistaken(base, [second]))
        return fits

    def _any_gamma(self) -> list[Calculation]:
        """Fit γ, and take the shortest way to write it that gives the numbers."""
        if not self.guesses.admit_many(_GUESSES_IN_A_FITTED_GAMMA):
            return []
        best = self._best_gamma()
        # Nobody chooses a γ such as 0.8493. If only that fits, the cause is something else.
        simple_fraction = float(Fraction(best).limit_denominator(12))
        likely = [round(best, 2), simple_fraction, round(best, 3), 0.9999]
        return self._fitting(variations.with_gamma(self.right, gamma) for gamma in likely)

    def _best_gamma(self) -> float:
        """The γ that comes nearest to the given numbers. It lies beside the best round one."""
        from scipy.optimize import fminbound

        def misfit(gamma: float) -> float:
            return self._misfit(variations.with_gamma(self.right, gamma).values())

        round_gammas = sorted(variations.ROUND_GAMMAS)
        place = round_gammas.index(min(round_gammas, key=misfit))
        low = round_gammas[max(place - 1, 0)]
        high = round_gammas[min(place + 1, len(round_gammas) - 1)]
        with np.errstate(all="ignore"):
            return float(fminbound(misfit, low, high, xtol=1e-6))

    def _mixture(self) -> list[Calculation]:
        """Three or four causes. Only equations that the numbers nearly satisfy are swept."""
        guess_count = 2 * MOST_SWEEPS * _MOST_MIXTURES  # each sweep of each, in both orders
        if not self.guesses.can_bear(guess_count):
            return []
        bases = [self.right, *self.mistaken]
        for base in [self.right, *self.mistaken]:
            bases += variations.with_round_gammas(base)
        bases.sort(key=lambda base: self._misfit(base.backed_up(self.as_given)))
        for base in bases[:_MOST_MIXTURES]:
            fits = (
                self._stopped_early(base)
                or self._stopped_early(variations.in_other_order(base))
                or self._fitting(variations.reordered(base))
            )
            if fits:
                return [self._chief_first(fits[0])]
        return []

    def _chief_first(self, fit: Calculation) -> Calculation:
        """Put first the cause that, by itself, comes nearest to the given numbers."""

        def misfit_alone(cause: Cause) -> float:
            return self._misfit(self._with_only(cause, fit).values())

        return replace(fit, causes=tuple(sorted(fit.causes, key=misfit_alone)))

    def _with_only(self, cause: Cause, fit: Calculation) -> Calculation:
        """The right calculation, changed by just this one of the fit's causes."""
        right = self.right
        match cause.id:
            case CauseId.OTHER_GAMMA:
                return variations.with_gamma(right, fit.setup.gamma)
            case CauseId.SWEEP_ORDER:
                return variations.in_other_order(right)
            case CauseId.STOPPED_EARLY:
                return replace(right, sweeps=fit.sweeps)
        return replace(right, setup=replace(fit.setup, gamma=right.setup.gamma))

    # Comparing with the given numbers.

    def _misfit(self, values: Array) -> float:
        total_gap = float(gaps(values[self.given.states], self.given.values).sum())
        return min(total_gap, _LARGEST_MISFIT)

    def _fits(self, calculation: Calculation, values: Array) -> bool:
        """Count this result as a guess, and say whether it gives the learner's numbers."""
        given = self.given
        if not self.guesses.admit(values[given.states]):
            return False
        misses = given.misses(values[given.states])
        setup = calculation.setup
        right_mdp = self.right.setup.mdp
        if setup.mdp is not right_mdp or setup.counts_twice:
            # People often write a terminal state as the book does, whatever they calculated with.
            is_terminal = (setup.mdp.terminal | right_mdp.terminal)[given.states]
            misses &= ~is_terminal | self.is_wrong
        return not misses.any()

    def _fitting(self, calculations: Iterable[Calculation]) -> list[Calculation]:
        fits: list[Calculation] = []
        for calculation in calculations:
            if not (fits or self.guesses.can_bear()):
                break
            with suppress(InputError):
                if self._fits(calculation, calculation.values()):
                    fits.append(calculation)
        return fits

    def _stopped_early(self, base: Calculation) -> list[Calculation]:
        """The calculation up to the first sweep that gives these numbers, if one does."""
        most = MOST_SWEEPS if base.sweeps is None else base.sweeps - 1
        too_small_to_see = self.given.slack.min() / 1000  # it changes no digit that was typed
        for count, values in enumerate(base.iterates(most, until=too_small_to_see), 1):
            if self._fits(base, values):
                return [variations.stopped_after(base, count)]
            if not self.guesses.can_bear():
                break
        return []


def _distinct(fits: list[Calculation]) -> list[Calculation]:
    """The first fit for each list of causes."""
    by_causes: dict[tuple[CauseId, ...], Calculation] = {}
    for fit in fits:
        by_causes.setdefault(tuple(cause.id for cause in fit.causes), fit)
    return list(by_causes.values())
