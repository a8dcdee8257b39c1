"""What a method adds to the panes. They read this, and never ask which method it is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.policy_iteration import Improvement
from bellman_tui.algorithms.support.agent import Batch, Update
from bellman_tui.algorithms.support.environment import Episode
from bellman_tui.model.numbers import Array


@dataclass(frozen=True)
class SweepReport:
    """An unbroken run of exact sweeps."""

    first_sweep: int  # the count of sweeps when the run began
    first_values: Estimate
    in_place: bool
    delta: float | None  # the last whole sweep's largest change
    settled: bool  # Δ < θ
    next_state: int  # the states before this one have been backed up in the sweep under way
    waiting: Estimate | None  # their new values, which a synchronous sweep holds back

    @property
    def is_under_way(self) -> bool:
        return self.next_state > 0

    @property
    def fresh_below(self) -> int:
        """The states before this one already hold values of the sweep under way."""
        return self.next_state if self.in_place else 0


@dataclass(frozen=True)
class ExperienceReport:
    """What an agent has lived through, and what its last move taught it."""

    episodes: Sequence[Episode]
    move_count: int
    errors: Sequence[tuple[int, float]]  # the RMS error after so many episodes
    position: int | None  # where the agent stands
    state_visits: Array
    entry_visits: Array  # how often each entry of the table was updated
    learns_exploring_policy: bool  # so its values are not meant to reach the optimal ones
    chooses_ahead: bool  # a move picked by hand needs its next action too
    rule: str
    updates: Sequence[Update]
    full_backup: Callable[[Update], tuple[Backup, Estimate]]  # that an update is a sample of
    batch: Batch | None


@dataclass(frozen=True)
class Report:
    """A method fills in the parts that it has."""

    sweeps: SweepReport | None = None
    rounds: tuple[int, ...] = ()  # how many states each policy improvement changed
    improvement: Improvement | None = None  # the last one, while the values are still its own
    experience: ExperienceReport | None = None
    weights: Array | None = None  # that are worth plotting: a row for each sweep so far
    from_weights: bool = False  # the values are not stored one by one
