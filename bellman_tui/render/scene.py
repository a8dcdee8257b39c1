"""Everything that one drawing of the screen reads, and the panel that each pane gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.dqn import Batch
from bellman_tui.algorithms.learner import Update
from bellman_tui.explain.tree import Tree
from bellman_tui.locale import KeyNames
from bellman_tui.model.errors import InputError
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, wrap
from bellman_tui.render.numbers import Numbers
from bellman_tui.solver.decisions import Decisions, decide
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.history import in_fractions
from bellman_tui.workbench.jobs import Pending, ResultCache
from bellman_tui.workbench.workbench import Workbench

if TYPE_CHECKING:
    from bellman_tui.solver.solve import Truth


@dataclass
class Panel:
    """If the canvas is larger than the pane, the pane scrolls, keeping `focus` in sight."""

    title: Line
    canvas: Canvas
    footnote: Line = field(default_factory=list)
    focus: tuple[int, int] | None = None

    @staticmethod
    def saying(title: Line, paragraphs: Sequence[Line], width: int) -> "Panel":
        return Panel(title, Canvas.of(prose(paragraphs, width)))


def prose(paragraphs: Sequence[Line], width: int) -> list[Line]:
    return [line for paragraph in paragraphs for line in wrap(paragraph, width)]


def busy(progress: str) -> Line:
    return [(f"{progress} ", "accent"), ("Esc cancels.", "dim")]


class Scene:
    def __init__(
        self, workbench: Workbench, results: ResultCache | None = None, keys: KeyNames | None = None
    ) -> None:
        self.keys = keys or KeyNames()
        self.workbench, self.results, self.display = (
            workbench,
            results or ResultCache(),
            workbench.display,
        )
        self.state, self.scenario = workbench.state, workbench.frame.scenario
        self.mdp, self.settings = self.scenario.mdp, workbench.frame.settings
        self.frame: Frame = workbench.frame  # in fractions, if they are on and ready
        self.inexact = ""  # why not
        if self.display.exact:
            try:
                self.frame = self.results.get(in_fractions, *workbench.history.exact_recipe())
            except (Pending, InputError) as reason:
                self.inexact = str(reason)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.display.digits, self.frame.exact)

    @cached_property
    def tree(self) -> Tree:
        return self.workbench.tree(self.frame)

    @property
    def name(self) -> str:
        return self.mdp.states[self.state]

    @property
    def update(self) -> Update | None:
        """The sampled backup that the last move made of the selected state."""
        return self.workbench.update

    @property
    def update_rule(self) -> str:
        """The formula of that update."""
        return self.frame.learner.rule if self.frame.learner else ""

    @property
    def batch(self) -> Batch | None:
        """The training step that the last move made, if it made one."""
        return getattr(self.frame.learner, "batch", None)

    @property
    def method_title(self) -> str:
        return self.workbench.method.title

    @property
    def writes_backups(self) -> bool:
        """Whether the method's next step would write a whole backup's result into the table."""
        return not self.frame.learning

    @property
    def numbered_sweep(self) -> int | None:
        """k, where it makes sense to write the next backup as Vₖ₊₁ ← Vₖ."""
        frame = self.frame
        return None if frame.learning or frame.in_place or frame.solved else frame.sweep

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
        return self.results.peek(decide, backup, estimate)

    @cached_property
    def truth(self) -> "Truth | None":
        """The true values, once they are ready."""
        return self.results.peek(truth, self.workbench.frame.backup)


Draw = Callable[[Scene, int, int], Panel]
