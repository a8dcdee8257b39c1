"""A way to arrive at values: the right one, or one with mistakes in it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.locale import _
from bellman_tui.model import progress
from bellman_tui.model.numbers import Array, distance
from bellman_tui.solver.truth import truth
from bellman_tui.teach.causes import Cause
from bellman_tui.teach.mistakes import Setup

MOST_SWEEPS = 300
_PAST_A_HALF = 1 + 1e-12  # NumPy rounds an exact half to the even digit


class Rounding(NamedTuple):
    """How values are rounded after each sweep: halves away from 0 as by hand, or as code does."""

    places: int
    by_hand: bool

    def __call__(self, values: Array) -> Array:
        if self.by_hand:
            values = values * _PAST_A_HALF
        return np.round(values, self.places)


class OneBackup(NamedTuple):
    """The only backup that has the mistake, and the values that it read."""

    state: int
    reads: Array


@dataclass(frozen=True)
class Calculation:
    """Some sweeps of a setup from `initial` or, if `sweeps` is None, all that it needs."""

    setup: Setup
    order: str
    sweeps: int | None
    initial: Array
    causes: tuple[Cause, ...] = ()  # how it differs from the right calculation
    rounding: Rounding | None = None
    only: OneBackup | None = None

    def because(self, cause: Cause, **changes: Any) -> "Calculation":
        """The calculation with one more cause, and the changes that the cause makes to it."""
        return replace(self, causes=(*self.causes, cause), **changes)

    def iterates(self, most: int, until: float = 0) -> Iterator[Array]:
        """V after each sweep, until no value changes by more than `until`."""
        v = self._with_terminals_at_zero(self.initial)
        for _sweep in range(most):
            _report_progress()
            before = v
            v = self._swept(v, self.order)
            if self.rounding:
                v = self.rounding(v)
            yield self.setup.as_written(v)
            if distance(before, v) <= until:
                return

    def values(self) -> Array:
        """The values that it ends with."""
        _report_progress()
        setup = self.setup
        is_solvable = not (self.rounding or setup.weighs_before_max)
        if self.sweeps is None and is_solvable:
            return setup.as_written(truth(setup.backup).values)
        last = self.initial
        for v in self.iterates(MOST_SWEEPS if self.sweeps is None else self.sweeps):
            last = v
        return last

    def backed_up(self, v: Array) -> Array:
        """What each state's backup gives from these values."""
        swept = self._swept(self._with_terminals_at_zero(v), "synchronous")
        return self.setup.as_written(swept)

    def _with_terminals_at_zero(self, v: Array) -> Array:
        return np.where(self.setup.backup.mdp.terminal, 0, v)

    @np.errstate(invalid="ignore")
    def _swept(self, v: Array, order: str) -> Array:
        backup = self.setup.backup
        if not self.setup.weighs_before_max:
            return one_sweep(backup, Estimate("v", v), order).table
        # Neither of the real algorithms makes this backup.
        table = SweptTable(backup, Estimate("v", v), order)
        for states in table.sweep():
            q = backup.q_from_v(states.v, states.part)
            table.write(states, backup.v_from_q(q, states.part), q)
        return table.after.table


def _report_progress() -> None:
    progress.report(_("Trying the usual slips"))
