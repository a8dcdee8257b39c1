"""What a command reports that it did. The status line puts each event into words."""

from dataclasses import dataclass
from enum import Enum, auto


class Event:
    """The base of all events. States and actions are given by their names."""


class Happened(Event, Enum):
    """The events that carry no details."""

    RESET = auto()
    SOLVED = auto()
    WEIGHTS_STEPPED = auto()
    MODEL_EDITED = auto()
    WEIGHTS_RESTARTED = auto()  # because the model changed
    POLICY_OPTIMAL = auto()
    POLICY_STABLE = auto()  # but not yet proven optimal


class Values(Enum):
    """What a change of settings did to the values."""

    UNAFFECTED = auto()
    KEPT = auto()  # although the backup has changed
    NUMBERS_KEPT = auto()  # inf and undefined restart from 0
    RESTARTED = auto()


@dataclass(frozen=True)
class SettingsChanged(Event):
    """Some settings have new values."""

    settings: dict[str, object]
    values: Values = Values.UNAFFECTED


@dataclass(frozen=True)
class FileReloaded(Event):
    """The scenario's file changed elsewhere, and was read again."""

    notes: tuple[str, ...]


@dataclass(frozen=True)
class ValueSet(Event):
    """The learner typed a value."""

    state: str


@dataclass(frozen=True)
class ActionSet(Event):
    """The learner changed the policy in one state."""

    state: str


@dataclass(frozen=True)
class BackedUpInPlace(Event):
    """A sweep in place has gone one state further."""

    state: str
    next_state: str


@dataclass(frozen=True)
class BackedUpForLater(Event):
    """A synchronous sweep has gone one state further."""

    state: str


@dataclass(frozen=True)
class SweepCompleted(Event):
    """The backup of this state was the last of its sweep."""

    state: str
    sweep: int


@dataclass(frozen=True)
class BackedUpOutOfTurn(Event):
    """One state was backed up by itself."""

    state: str
    interrupted_sweep: bool


@dataclass(frozen=True)
class PolicyImproved(Event):
    """A round of improvement changed the policy."""

    state_count: int
    corrected: bool  # no Q was better, but over many moves another policy earns more


@dataclass(frozen=True)
class Moved(Event):
    """The agent made a move, and the episode goes on."""

    number: int
    state: str
    action: str
    next_state: str
    reward: float


@dataclass(frozen=True)
class EpisodeFinished(Event):
    """An episode ended, or was cut."""

    number: int
    move_count: int
    was_cut: bool
