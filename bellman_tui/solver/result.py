"""What the solver returns. Importing this does not import SciPy."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats


@dataclass(frozen=True, eq=False)
class Truth:
    """The true values of a backup, and how well they are known."""

    backup: Backup
    solved: MDP  # the model that `choice` refers to: with any costs as rewards, under any policy
    values: Array
    rounding: Array | None = None  # in each value, if the solver went on until only that was left
    bound: float = 0.0  # on every value's error, if it could stop sooner
    choice: Array | None = None  # a policy of `solved` that earns the values, if one was needed
    one_move_fewer: Estimate | None = None  # with a horizon H above 0, V with H - 1 moves left

    @cached_property
    def error(self) -> Array:
        """How far each value may be from the true one."""
        if self.rounding is None:
            return np.full(len(self.values), self.bound)
        return self.rounding

    def estimate(self, kind: str = "v") -> Estimate:
        """These values as a table of V or of Q.

        With a horizon H, both are for H moves left. Take the best actions from the table of Q
        then, because looking a move ahead from the table of V gives those for H + 1.
        """
        backup = self.backup
        choice = self.choice if backup.policy is None else None
        if kind == "v":
            return Estimate(kind, self.values, self.rounding, choice)
        if backup.problem.horizon is not None:
            return self._q_within_horizon()
        q = backup.q_from_v(self.values, backup.mdp.whole)
        return Estimate(kind, q, self.rounding, choice)

    def _q_within_horizon(self) -> Estimate:
        """Q with H moves left, which is one backup of V with H - 1."""
        mdp = self.backup.mdp
        if self.one_move_fewer is None:
            return Estimate("q", mdp.zeros(len(mdp.action)), self.rounding)
        q = self.one_move_fewer.q(self.backup, mdp.whole)
        return Estimate("q", q, self.one_move_fewer.rounding)

    @cached_property
    def loops(self) -> list[Array]:
        """The closed loops that make values infinite or undefined, as arrays of states."""
        not_finite = ~np.isfinite(floats(self.values))
        if self.choice is None or not not_finite.any():
            return []
        from bellman_tui.model.loops import Links

        label = Links(self.solved).closed_loops(np.where(not_finite, self.choice, -1))
        states = np.flatnonzero(label >= 0)
        states = states[np.argsort(label[states], kind="stable")]
        loop_starts = np.flatnonzero(np.diff(label[states])) + 1
        return sorted(np.split(states, loop_starts), key=min)
