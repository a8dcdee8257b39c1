"""The record of policy iteration's rounds."""

from typing import NamedTuple

from bellman_tui.algorithms.policy_iteration import Improvement
from bellman_tui.solver.improvement import CheckedImprovement


class Rounds(NamedTuple):
    """What the improvements so far did, and how much evaluation has followed them."""

    changed: tuple[int, ...] = ()  # how many states each round changed
    last: Improvement | None = None
    proven_optimal: bool = False
    corrected: bool = False  # some round changed the policy although no Q was better
    sweeps_this_round: int = 0
    sweeps_while_stable: int = 0  # since the policy last changed, in all rounds

    @property
    def is_stable(self) -> bool:
        """Whether the last round changed nothing."""
        return self.changed[-1:] == (0,)

    def after_sweep(self) -> "Rounds":
        return self._replace(
            sweeps_this_round=self.sweeps_this_round + 1,
            sweeps_while_stable=self.sweeps_while_stable + 1,
        )

    def after_improvement(self, checked: CheckedImprovement) -> "Rounds":
        count = len(checked.improvement.changed)
        stable_again = self.is_stable and not count  # that is not counted as another round
        return Rounds(
            self.changed if stable_again else (*self.changed, count),
            checked.improvement,
            proven_optimal=checked.optimum is not None,
            corrected=self.corrected or checked.corrected,
            sweeps_while_stable=0 if count else self.sweeps_while_stable,
        )

    def interrupted(self) -> "Rounds":
        """What still holds once the values or the backup have been changed from outside."""
        return Rounds(self.changed, corrected=self.corrected)
