"""What every method must say: how it starts, how it steps, and which settings it reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.locale import _
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.settings import Settings
from bellman_tui.workbench.frame import Command, Frame, Step, take_step
from bellman_tui.workbench.table_commands import back_up_state


class StepLabels(NamedTuple):
    """What the footer calls the three sizes of step."""

    small_step: str
    step: str
    run: str


@dataclass(frozen=True)
class Request:
    """How far Python or the command line asks a method to go."""

    count: int | None = None  # of sweeps or episodes; None for as many as it needs
    exact: bool = False
    tolerance: float = TOLERANCE


class Stepper(ABC):
    """What the stepping keys do."""

    main_commands: tuple[str, ...] = ()  # whose keys the footer puts first

    @abstractmethod
    def labels(self) -> StepLabels: ...

    @abstractmethod
    def small_step(self, frame: Frame) -> Frame:
        """One state's backup, or one move."""

    @abstractmethod
    def step(self, frame: Frame) -> Frame:
        """One sweep, or one episode."""

    @abstractmethod
    def run(self, frame: Frame) -> Iterator[Step]:
        """Many steps."""

    def play(self, frame: Frame) -> Step | None:
        """The next step while playing, or None if there is no more to do."""
        return take_step(self.step, frame)

    def check_can_play(self, frame: Frame) -> None:  # noqa: B027
        """Say why playing would show nothing, if it would."""


class Method(Stepper):
    """A way to fill the table of values. It owns the frame's `method_state`."""

    backup: str | None = None  # if the method fixes it
    table: str | None = None  # likewise
    reads: tuple[str, ...] = ()  # the settings that it uses, beside γ and the backup
    learns: bool = True  # it is run by `learn`, and not by `solve`
    gives_way_to: str | None = None  # the method that takes over if the other backup is chosen

    def __init__(self, title: str, about: str) -> None:
        self.title = title
        self.about = about

    def header_titles(self) -> tuple[str, str]:
        """Its name in the header, in full and in short."""
        return _(self.title), _(self.title)

    @property
    def sampled_backup(self) -> str | None:
        """The backup that it uses, where `backup` is only what its values are measured against."""
        return self.backup

    @abstractmethod
    def start(self, frame: Frame) -> Frame:
        """The frame with a new state of this method, which begins from the frame's values."""

    def take_over(self, frame: Frame) -> Frame:
        """The same, when this method is chosen in place of another."""
        return self.start(frame.with_values(frame.estimate.only_numbers(), frame.change))

    def after_new_settings(self, frame: Frame, old: Settings) -> Frame:
        """The frame to go on from, after the learner has changed a setting."""
        return frame

    def after_edit(self, frame: Frame) -> Frame:
        """The frame to go on from, after the model has changed."""
        return self.start(frame)

    def back_up(self, frame: Frame, state: int) -> Frame:
        """The exact backup of one state, out of turn."""
        return back_up_state(frame, state)

    def up_to(self, state: int) -> Command | None:
        """The part of the next step that comes before this state's backup, if there is one."""
        return None

    # For Python and the command line.

    @abstractmethod
    def finish(self, frame: Frame, request: Request) -> Frame:
        """Run from the start to the end, keeping no history."""

    def usual_settings(self) -> dict[str, object]:
        """Settings for such a run, where they differ from the app's."""
        return {}

    def solves_directly(self, settings: Settings, request: Request) -> bool:
        """Whether such a run finds the true values without any sweeps."""
        return False

    def uses_tolerance(self, request: Request) -> bool:
        """Whether such a run stops at the tolerance, and not as exactly as it can."""
        return False

    def stops_at_theta(self, settings: Settings) -> bool:
        return False
