"""What a lesson and a drill have in common: a strip of words beside the live panes."""

from abc import ABC, abstractmethod

from bellman_tui.locale import KeyNames
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.scene import Panel, prose
from bellman_tui.workbench.workbench import Workbench


class Guide(ABC):
    workbench: Workbench
    name = title = ""
    words: Line
    cue: str = ""  # what to do now
    asking = False  # a typed answer is awaited
    finished = False

    @property
    def opens_a_scenario(self) -> bool:
        """Whether going on would put another workbench in place of this one."""
        return False

    @abstractmethod
    def proceed(self) -> bool:
        """Enter was pressed. False if the guide has no use for it now."""

    @abstractmethod
    def mark(self, text: str) -> tuple[bool, str]:
        """Whether the answer is right, and a sentence on it. Changes nothing, and may be slow."""

    def reveal(self, right: bool, sentence: str) -> None:
        self.words = [(f"{sentence} ", "good" if right else "bad")]
        self.asking = self.workbench.display.hidden = False

    def observe(self, key: str | None) -> None:  # noqa: B027
        """A key did its work or, with None, all work has finished."""

    def panel(self, width: int, keys: KeyNames) -> Panel:
        lines = prose([self.words], width)
        canvas = Canvas.of(lines + [[]] * (2 - len(lines)))
        return Panel(
            [(self.title, "pi")], canvas, [(self.cue, "accent bold"), (" · Esc leaves", "dim")]
        )
