"""Everything that one drawing of the screen reads, and the panel that each pane gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.agent import Batch, Update
from bellman_tui.explain.tree import Tree
from bellman_tui.locale import KeyNames, _
from bellman_tui.model.errors import InputError
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, wrap
from bellman_tui.render.numbers import Numbers
from bellman_tui.solver.decisions import Decisions, decide
from bellman_tui.solver.truth import Truth, truth
from bellman_tui.workbench.convergence import SweepRun
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.history import in_fractions
from bellman_tui.workbench.jobs import Pending, ResultCache
from bellman_tui.workbench.workbench import Workbench


@dataclass
class Panel:
    """What a pane shows. If the canvas is too large, the pane scrolls to keep `focus` in sight."""

    title: Line
    canvas: Canvas
    footnote: Line = field(default_factory=list)
    focus: tuple[int, int] | None = None

    @staticmethod
    def saying(title: Line, paragraphs: Sequence[Line], width: int) -> "Panel":
        return Panel(title, Canvas.of(prose(paragraphs, width)))


def prose(paragraphs: Sequence[Line], width: int) -> list[Line]:
    lines = []
    for paragraph in paragraphs:
        lines += wrap(paragraph, width)
    return lines


def busy(progress: str, keys: KeyNames) -> Line:
    """The line that stands for work which is not yet done."""
    return [(f"{progress} ", "accent"), (_("{keys.escape} cancels.").format(keys=keys), "dim")]


class Scene:
    """One moment of the workbench, with what several panes need worked out only once."""

    def __init__(
        self, workbench: Workbench, results: ResultCache | None = None, keys: KeyNames | None = None
    ) -> None:
        self.workbench = workbench
        self.results = results or ResultCache()
        self.keys = keys or KeyNames()
        self.display = workbench.display
        self.state = workbench.state
        self.float_frame = workbench.frame
        self.report = workbench.frame.report
        self.settings = workbench.frame.settings
        self.scenario = workbench.frame.scenario
        self.mdp = self.scenario.mdp

        self.frame: Frame = workbench.frame  # in fractions, if they are on and ready
        self.why_not_exact = ""
        if self.display.exact:
            try:
                self.frame = self.results.get(in_fractions, workbench.history.exact_recipe())
            except Pending as progress:
                self.why_not_exact = str(progress)
            except InputError as error:
                self.why_not_exact = error.with_keys(self.keys)

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers(self.display.digits, self.frame.exact)

    @cached_property
    def tree(self) -> Tree:
        return self.workbench.tree(self.frame)

    @property
    def name(self) -> str:
        """The selected state's."""
        return self.mdp.states[self.state]

    @cached_property
    def lit(self) -> set[int]:
        """The next states of the term under the cursor."""
        tree = self.tree
        path = tree.cursor or tree.sampled
        node = tree.node(path[:2]) if path else None
        if not node:
            return set()
        nodes = [branch.node for branch in tree.branches(node)] if node.is_action else [node]
        return {node.state for node in nodes if not node.is_rest}

    # What the method adds to the backup's panes.

    @property
    def method_title(self) -> str:
        return _(self.workbench.method.title)

    @property
    def update(self) -> Update | None:
        """The sampled backup that the last move made of the selected state."""
        return self.workbench.update

    @property
    def update_rule(self) -> str:
        """The formula of that update."""
        return self.report.experience.rule if self.report.experience else ""

    @property
    def batch(self) -> Batch | None:
        """The training step that the last move made, if it made one."""
        return self.report.experience.batch if self.report.experience else None

    @property
    def writes_backups(self) -> bool:
        """Whether the method's next step would write a whole backup's result into the table."""
        return self.report.sweeps is not None

    @property
    def numbered_sweep(self) -> int | None:
        """k, where it makes sense to write the next backup as Vₖ₊₁ ← Vₖ."""
        sweeps = self.report.sweeps
        if not sweeps or sweeps.in_place or self.frame.solved:
            return None
        return self.frame.sweep

    @property
    def sweep_run(self) -> SweepRun | None:
        """The run of exact sweeps that the values are part of, if they are."""
        if not self.report.sweeps:
            return None
        first_values = self.report.sweeps.first_values
        settings = self.settings
        return SweepRun(self.float_frame.backup, first_values, settings.order, settings.theta)

    # What is slow, and so is None until it is ready.

    def decisions(self, backup: Backup, estimate: Estimate) -> Decisions | None:
        """What the ties among solved optimal values hide."""
        if backup.policy or estimate.rounding is None:
            return None
        return self.results.peek(decide, backup, estimate)

    @cached_property
    def truth(self) -> Truth | None:
        """The true values."""
        return self.results.peek(truth, self.float_frame.backup)


Draw = Callable[[Scene, int, int], Panel]  # from a scene, a width and a height
