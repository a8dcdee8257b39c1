"""The calculations that differ from a given one by a single cause."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from bellman_tui.teach.calculation import Calculation, Rounding
from bellman_tui.teach.causes import Cause, CauseId
from bellman_tui.teach.mistakes import MISTAKES, ways_to_make

# The discounts that people choose, the commonest first.
ROUND_GAMMAS = (1, 0.9, 0.99, 0.95, 0.8, 0.5, 0.7, 0.6, 0.75, 0.85, 0.4, 0.3, 0.25, 0.2, 0.1, 0)


def mistaken(base: Calculation, mistakes: Iterable[CauseId] = MISTAKES) -> Iterator[Calculation]:
    """Each way of making each of these mistakes."""
    for mistake in mistakes:
        for setup in ways_to_make(mistake, base.setup):
            yield base.because(Cause(mistake), setup=setup)


def in_other_order(base: Calculation) -> Calculation:
    """In place for synchronous, or the reverse."""
    order = "in-place" if base.order == "synchronous" else "synchronous"
    return base.because(Cause(CauseId.SWEEP_ORDER, order=order), order=order)


def reordered(base: Calculation) -> list[Calculation]:
    """The other order, if it matters: it changes nothing once the sweeps have converged."""
    return [] if base.sweeps is None else [in_other_order(base)]


def stopped_after(base: Calculation, sweeps: int) -> Calculation:
    return base.because(Cause(CauseId.STOPPED_EARLY, sweeps=sweeps), sweeps=sweeps)


def with_gamma(base: Calculation, gamma: float) -> Calculation:
    setup = replace(base.setup, gamma=float(gamma))
    return base.because(Cause(CauseId.OTHER_GAMMA, gamma=setup.gamma), setup=setup)


def undiscounted(base: Calculation) -> list[Calculation]:
    """With γ = 1, unless it has that already."""
    return [] if base.setup.gamma == 1 else [with_gamma(base, 1)]


def with_round_gammas(base: Calculation) -> list[Calculation]:
    return [with_gamma(base, gamma) for gamma in ROUND_GAMMAS if gamma != base.setup.gamma]


def rounded(base: Calculation, places: int) -> list[Calculation]:
    """Sweeps that keep only so many digits after the point."""
    if not places or base.sweeps == 1:
        return []
    cause = Cause(CauseId.ROUNDED_EACH_SWEEP)
    return [base.because(cause, rounding=Rounding(places, by_hand)) for by_hand in (True, False)]
