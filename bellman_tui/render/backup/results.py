"""A backup's result: the sign of its equation, its workings, and how its two sides compare."""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.explain.expression import (
    Equation,
    Expression,
    Numeral,
    Result,
    Role,
    Sign,
    Spelling,
    Symbol,
)
from bellman_tui.explain.formula import formula
from bellman_tui.explain.working import Working, complete_depth, left_side, value_role
from bellman_tui.locale import _
from bellman_tui.render.backup.writer import TERMINAL, Format, Notation, Writer
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import Line, line_width, shorten, wrap
from bellman_tui.render.scene import Scene

_NARROWEST_TERM = 4  # with its sign
_USUAL_TERM = 7
_SIDE_WIDTH = 20


def holds(scene: Scene) -> bool:
    """Whether the two sides of the equation look the same."""
    tree = scene.tree
    return scene.numbers.value(tree.now) == scene.numbers.value(tree.root.value)


def _is_written(scene: Scene) -> bool:
    """Whether a backup would write this form's result into the table."""
    tree = scene.tree
    return tree.form.root == tree.stored and scene.writes_backups


def _sign(scene: Scene) -> Sign:
    if scene.tree.by_definition or (holds(scene) and not scene.display.hidden):
        return Sign.EQUALS
    return Sign.BECOMES


def formula_line(scene: Scene, format: Format = TERMINAL) -> Line:
    """The equation in symbols."""
    sign = _sign(scene)
    sweep = scene.numbered_sweep if sign is Sign.BECOMES and _is_written(scene) else None
    return Writer(scene.numbers, Notation.SYMBOLS, format).line(formula(scene.tree, sign, sweep))


def verdict(scene: Scene, tick: str = "✓ ") -> Line:
    """How the two sides compare."""
    tree = scene.tree
    if tree.by_definition:
        message = _("holds by definition: {letter} is derived this way")
        return [(message.format(letter=tree.form.root.upper()), "dim")]
    if scene.display.hidden:
        return []
    if holds(scene):
        return [(tick + _("the equation holds here"), "good")]
    if _is_written(scene):
        message = _("now {left}, next {right}")
    else:
        message = _("left side {left}, right side {right}")
    left = scene.numbers.value(tree.now, _SIDE_WIDTH)
    right = scene.numbers.value(tree.root.value, _SIDE_WIDTH)
    return styled(message, "dim", left=[(left, "bold")], right=[(right, "bold")])


class Written(NamedTuple):
    """An equation, and its line in a terminal."""

    equation: Equation
    line: Line

    def adds_nothing_to(self, earlier: "Written") -> bool:
        return self.line == earlier.line or isinstance(self.equation.right, Numeral)


@dataclass
class Results:
    """Chooses the workings of the root's value that fit lines of this width in a terminal."""

    scene: Scene
    width: int

    def __post_init__(self) -> None:
        name = shorten(self.scene.name, max(self.width // 4, 8))
        self._left = left_side(self.scene.tree, name)
        self._sign = _sign(self.scene)
        self._writer = self.writer(TERMINAL)

    def writer(self, format: Format) -> Writer:
        return Writer(self.scene.numbers, format=format, number_width=self.width // 3)

    def lines(self, most: int) -> list[Line]:
        """The workings or else the bare answer, which is wrapped and never cut short."""
        lines = [written.line for written in self.workings(most)]
        return lines or wrap(self._writer.line(self.bare()), self.width)

    def bare(self) -> Equation:
        """The answer with no working."""
        if self.scene.display.hidden:
            return Equation(self._left, Symbol("?", Role.QUESTION), self._sign)
        answer = Numeral(self.scene.tree.root.value, Spelling.VALUE, is_answer=True, typeset=False)
        return Equation(self._left, answer, self._sign)

    def workings(self, most: int) -> list[Written]:
        """The fullest equations that fit."""
        if self.scene.display.hidden:
            return []
        return self._with_every_term(most) or self._folded()

    def _with_every_term(self, most: int) -> list[Written]:
        """From the deepest numbers up to the finished terms."""
        tree = self.scene.tree
        if len(tree.branches(tree.root)) * _NARROWEST_TERM >= self.width:
            return []
        workings: list[Written] = []
        for depth in range(complete_depth(tree), -1, -1):
            written = self._if_it_fits(depth)
            if written and not any(written.adds_nothing_to(earlier) for earlier in workings):
                workings.append(written)
            if len(workings) == most:
                break
        return workings

    def _folded(self) -> list[Written]:
        """As many finished terms as fit, and the rest as one."""
        tree = self.scene.tree
        hopeful = min(len(tree.branches(tree.root)) - 1, self.width // _USUAL_TERM)
        for count in range(hopeful, 1, -1):
            if written := self._if_it_fits(0, count):
                return [written]
        return []

    def _if_it_fits(self, depth: int, most_terms: int | None = None) -> Written | None:
        root = self.scene.tree.root
        writer = self._writer
        working = Working(self.scene.tree).of_node(root, depth, most_terms)
        answer = Numeral(root.value, Spelling.BRIEF, value_role(root), is_answer=True)
        if isinstance(working, Numeral) and writer.digits(working) == writer.digits(answer):
            return self._written(answer)
        # Most tries are too wide, so measure before the slow choice between = and ≈.
        written = self._written(Equation(working, answer))
        if written and writer.relation(Result(working, answer)) is Sign.ABOUT:
            return self._written(Equation(working, answer, Sign.ABOUT))
        return written

    def _written(self, right: Expression) -> Written | None:
        equation = Equation(self._left, right, self._sign)
        line = self._writer.line(equation)
        return Written(equation, line) if line_width(line) <= self.width else None
