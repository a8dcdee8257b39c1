"""A way to complete at values: the right one, or one with slips in it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.model.numbers import Array, distance
from bellman_tui.model.progress import report
from bellman_tui.solver.truth import truth
from bellman_tui.teach.mistakes import Setup

MOST_SWEEPS = 300


class Cause(NamedTuple):
    """One thing that the learner did otherwise."""

    id: str
    says: str


class Rounding(NamedTuple):
    """How values are rounded after each sweep: halves away from 0 as by hand, or as code does."""

    places: int
    by_hand: bool

    def __call__(self, values: Array) -> Array:
        return np.round(values * (1 + 1e-12) if self.by_hand else values, self.places)


class OneBackup(NamedTuple):
    """The only backup that has the slip, and the values that it read."""

    state: int
    reads: Array


@dataclass(frozen=True)
class Calculation:
    """Some sweeps of a problem from `initial` or, if `sweeps` is None, all that it needs."""

    problem: Setup
    order: str
    sweeps: int | None
    initial: Array
    causes: tuple[Cause, ...] = ()
    rounding: Rounding | None = None
    only: OneBackup | None = None

    def because(self, cause: str, says: str, **changes: Any) -> "Calculation":
        return replace(self, causes=(*self.causes, Cause(cause, says)), **changes)

    def iterates(self, most: int, until: float = 0) -> Iterator[Array]:
        """V after each sweep, until no value changes by more than `until`."""
        backup = self.problem.backup
        v = np.where(backup.mdp.terminal, 0, self.initial)
        for _ in range(most):
            report("Trying the usual slips")
            before, v = v, self._swept(v, self.order)
            v = self.rounding(v) if self.rounding else v
            yield self.problem.as_written(v)
            if distance(before, v) <= until:
                return

    def values(self) -> Array:
        report("Trying the usual slips")
        if self.sweeps is None and not (self.rounding or self.problem.weighs_before_max):
            return self.problem.as_written(truth(self.problem.backup).values)
        most = MOST_SWEEPS if self.sweeps is None else self.sweeps
        return deque(chain([self.initial], self.iterates(most)), maxlen=1)[0]

    def backed_up(self, v: Array) -> Array:
        """What each state's backup gives from these values."""
        backup = self.problem.backup
        return self.problem.as_written(
            self._swept(np.where(backup.mdp.terminal, 0, v), "synchronous")
        )

    @np.errstate(invalid="ignore")
    def _swept(self, v: Array, order: str) -> Array:
        backup = self.problem.backup
        if not self.problem.weighs_before_max:
            return one_sweep(backup, Estimate("v", v), order).table
        # Neither of the real algorithms makes this backup.
        table = SweptTable(backup, Estimate("v", v), order)
        for states in table.sweep():
            q = backup.q_from_v(states.v, states.part)
            table.write(states, backup.v_from_q(q, states.part), q)
        return table.after.table
