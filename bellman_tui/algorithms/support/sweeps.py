"""Sweeps of either backup: policy evaluation if it has a policy, and otherwise value iteration."""

from collections.abc import Iterator

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.policy_evaluation import policy_evaluation
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.algorithms.value_iteration import value_iteration


def sweeps(table: SweptTable, theta: float = 0) -> Iterator[float]:
    """Run the table's algorithm, and yield the Δ of each sweep. With θ = 0 it never stops."""
    backup = table.backup
    if backup.policy is None:
        algorithm = value_iteration(table, backup.gamma, theta)
    else:
        algorithm = policy_evaluation(table, backup.policy, backup.gamma, theta)
    while True:
        with np.errstate(invalid="ignore"):  # inf - inf is `undefined`, and no fault
            delta = next(algorithm, None)
        if delta is None:
            return
        yield delta


def one_sweep(
    backup: Backup, estimate: Estimate, order: str = "synchronous", only: range | None = None
) -> Estimate:
    """The values after a backup of every state, or of `only` these."""
    table = SweptTable(backup, estimate, order, only)
    next(sweeps(table))
    return table.after
