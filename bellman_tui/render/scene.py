"""Everything that one drawing of the screen reads, and the panel that each pane gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bellman_tui.engine.backup import Backup, Estimate
from bellman_tui.engine.decisions import Decisions, decide
from bellman_tui.engine.truth import truth
from bellman_tui.explain.tree import Tree
from bellman_tui.model.errors import InputError
from bellman_tui.render.canvas import Canvas
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.text import Line, wrap
from bellman_tui.workbench.bench import Bench
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.history import in_fractions
from bellman_tui.workbench.jobs import Pending, Studies

if TYPE_CHECKING:
    from bellman_tui.engine.solver.solve import Truth


@dataclass
class Panel:
    """If the canvas is larger than the pane, the pane scrolls, keeping `focus` in sight."""

    title: Line
    canvas: Canvas
    footnote: Line = field(default_factory=list)
    focus: tuple[int, int] | None = None

    @staticmethod
    def saying(title: Line, paragraphs: Sequence[Line], room: int) -> "Panel":
        return Panel(title, Canvas.of(prose(paragraphs, room)))


def prose(paragraphs: Sequence[Line], room: int) -> list[Line]:
    return [line for paragraph in paragraphs for line in wrap(paragraph, room)]


def busy(progress: str) -> Line:
    return [(f"{progress} ", "accent"), ("Esc cancels.", "dim")]


class Scene:
    def __init__(self, bench: Bench, studies: Studies | None = None) -> None:
        self.bench, self.studies, self.display = bench, studies or Studies(), bench.display
        self.state, self.scenario = bench.state, bench.frame.scenario
        self.mdp, self.settings = self.scenario.mdp, bench.frame.settings
        self.frame: Frame = bench.frame  # in fractions, if they are on and ready
        self.inexact = ""  # why not
        if self.display.exact:
            try:
                self.frame = self.studies.get(in_fractions, *bench.history.exact_recipe())
            except (Pending, InputError) as reason:
                self.inexact = str(reason)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.display.digits, self.frame.exact)

    @cached_property
    def tree(self) -> Tree:
        return self.bench.tree(self.frame)

    @property
    def name(self) -> str:
        return self.mdp.states[self.state]

    @cached_property
    def lit(self) -> set[int]:
        """The next states of the term under the cursor."""
        tree, key = self.tree, self.tree.cursor or self.tree.sampled or ()
        if not (node := tree.node(key[:2])) or not key:
            return set()
        nodes = [branch.node for branch in tree.branches(node)] if node.is_action else [node]
        return {each.state for each in nodes if not each.is_rest}

    def decisions(self, backup: Backup, estimate: Estimate) -> Decisions | None:
        """What the ties among solved optimal values hide, once that is ready."""
        if backup.policy or estimate.rounding is None:
            return None
        return self.studies.peek(decide, backup, estimate)

    @cached_property
    def truth(self) -> "Truth | None":
        """The true values, once they are ready."""
        return self.studies.peek(truth, self.bench.frame.backup)


Draw = Callable[[Scene, int, int], Panel]
