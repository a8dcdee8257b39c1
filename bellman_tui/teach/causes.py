"""The causes that a diagnosis can name, as data. `cause_words.py` has their sentences."""

from enum import StrEnum
from typing import NamedTuple


class CauseId(StrEnum):
    """A kind of cause. Its value is what `check` prints in brackets and in JSON."""

    # Mistakes in the equation or the model.
    MAX_FOR_MEAN = "max-for-mean"
    MEAN_FOR_MAX = "mean-for-max"
    DISCOUNTED_REWARD = "discounted-reward"
    SLIP_IGNORED = "slip-ignored"
    REWARD_TIMING = "reward-timing"
    TERMINAL_COUNTED_TWICE = "terminal-counted-twice"
    TERMINATION_IGNORED = "termination-ignored"
    MAX_OF_WEIGHTED = "max-of-weighted"

    # Other ways to run the calculation.
    OTHER_GAMMA = "other-gamma"
    STOPPED_EARLY = "stopped-early"
    SWEEP_ORDER = "sweep-order"
    ROUNDED_EACH_SWEEP = "rounded-each-sweep"

    ONE_BACKUP = "one-backup"  # the cause that follows it holds in only one state


class Cause(NamedTuple):
    """One thing that the learner did otherwise, with the detail that its kind needs."""

    id: CauseId
    gamma: float | None = None  # that was used
    sweeps: int | None = None  # that were made
    order: str | None = None  # of the sweeps
    state: str | None = None  # whose backup went wrong
