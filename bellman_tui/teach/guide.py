"""What a lesson and a drill have in common: a strip of words beside the live panes."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from bellman_tui.locale import KeyNames, _
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.scene import Panel, prose
from bellman_tui.workbench.workbench import Workbench

_FEWEST_LINES = 2  # so that the panes above do not jump about


class Mark(NamedTuple):
    """Whether an answer is right, and a sentence on it."""

    is_right: bool
    sentence: str


class Guide(ABC):
    """Leads the learner through a workbench, by telling and asking."""

    workbench: Workbench
    name = ""  # under which it is recorded as done
    title = ""
    words: Line
    asking = False  # a typed answer is awaited
    finished = False

    @property
    def opens_a_scenario(self) -> bool:
        """Whether going on would put another workbench in place of this one."""
        return False

    @abstractmethod
    def proceed(self) -> bool:
        """Go on, as the learner asks. False if the guide is waiting for something else."""

    @abstractmethod
    def mark(self, text: str) -> Mark:
        """Judge an answer. Changes nothing, and may be slow."""

    @abstractmethod
    def cue(self, keys: KeyNames) -> str:
        """What to do next, when no answer is awaited."""

    def reveal(self, is_right: bool, sentence: str) -> None:
        """Show an answer's mark, and the results that were hidden."""
        self.words = [(f"{sentence} ", "good" if is_right else "bad")]
        self.asking = False
        self.workbench.display.hidden = False

    def observe(self, key: str | None) -> None:  # noqa: B027
        """A key did its work or, with None, all work has finished."""

    def panel(self, width: int, keys: KeyNames) -> Panel:
        lines = prose([self.words], width)
        while len(lines) < _FEWEST_LINES:
            lines.append([])
        cue = _("{keys.enter} answers").format(keys=keys) if self.asking else self.cue(keys)
        way_out = _("{keys.escape} leaves").format(keys=keys)
        hints = [(cue, "accent bold"), (f" · {way_out}", "dim")]
        return Panel([(self.title, "pi")], Canvas.of(lines), hints)
