"""The backup diagram as a TikZ picture, with a column for each leaf."""

from dataclasses import dataclass, field
from typing import NamedTuple

from bellman_tui.explain.expression import Equation, Expression, Numeral, Spelling, Symbol
from bellman_tui.explain.nodes import Branch, Node, on_path
from bellman_tui.explain.tree import Tree, Window
from bellman_tui.render.backup.cards import NUMBER_WIDTH
from bellman_tui.render.backup.formula import window_note
from bellman_tui.render.backup.writer import Notation, Writer
from bellman_tui.render.canvas.text import shorten
from bellman_tui.render.export import latex
from bellman_tui.render.numbers import Numbers

_MOST_AT_TOP = 6  # branches of the top node
_MOST_BELOW = 4  # and of any other
_NAME_WIDTH = 16
_PAGE_WIDTH = 17  # cm
_WIDEST_COLUMN = 2.0


def picture(tree: Tree, numbers: Numbers) -> list[str]:
    window = tree.window()
    drawing = _Drawing(tree, window, Writer(numbers, Notation.COLUMNS, latex.LATEX, NUMBER_WIDTH))
    drawing.add(window.top, level=0)
    column_width = min(_WIDEST_COLUMN, _PAGE_WIDTH / drawing.columns)
    lines = [
        rf"\begin{{tikzpicture}}[x={column_width:.2f}cm,y=2.2cm,font=\scriptsize]",
        *drawing.lines,
        r"\end{tikzpicture}",
    ]
    if note := window_note(tree, window):
        lines.append(rf"\par {latex.text(note)}")
    return lines


class _Drawn(NamedTuple):
    name: str  # TikZ's for the node
    x: float


@dataclass
class _Drawing:
    tree: Tree
    window: Window
    writer: Writer
    lines: list[str] = field(default_factory=list)
    columns: int = 0

    def add(self, node: Node, level: int) -> _Drawn:
        """Draw what hangs from the node, then the node over the middle of that."""
        branches = self._branches(node, level)
        children = [self.add(branch.node, level + 1) for branch in branches]
        name = f"n{len(self.lines)}"
        if children:
            x = (children[0].x + children[-1].x) / 2
            placing = f"[above right,align=center] at ({name}.center)"  # not a message
        else:
            x = self.columns
            self.columns += 1
            placing = f"[below,align=center] at ({name}.south)"
        fill = "fill" if node.is_action else "draw"
        circle = f"[circle,{fill},inner sep=2pt]"  # not a message
        value = self._math(Numeral(node.value, Spelling.VALUE))
        label = rf"{latex.text(shorten(node.name, _NAME_WIDTH))}\\${value}$"
        self.lines.append(rf"\node{circle} ({name}) at ({x:g},{-level}) {{}};")
        self.lines.append(rf"\node{placing} {{{label}}};")
        for branch, child in zip(branches, children, strict=True):
            thickness = "very thick" if branch.node.best else "thin"  # not a message
            self.lines.append(rf"\draw[{thickness}] ({name}) -|{self._tag(branch)} ({child.name});")
        return _Drawn(name, x)

    def _branches(self, node: Node, level: int) -> list[Branch]:
        """Past the first move, a page has room only for the open and the sampled path."""
        tree = self.tree
        is_followed = on_path(node, tree.open) or on_path(node, tree.sampled)
        if level == self.window.depth or (level >= 2 and not is_followed):
            return []
        return tree.branches(node, _MOST_BELOW if level else _MOST_AT_TOP)

    def _tag(self, branch: Branch) -> str:
        """The label on the wire to a branch."""
        facts = []
        weight_letter = "π" if branch.node.is_action else "p"
        for letter, number in (weight_letter, branch.weight), ("r", branch.reward):
            if number is not None:
                fact = Equation(Symbol(letter), Numeral(number, Spelling.GIVEN))
                facts.append(f"${self._math(fact)}$")
        if branch.node.best:
            facts.append("max")
        if not facts:
            return ""
        options = "pos=0.76,align=center,fill=white,inner sep=1pt"  # not a message
        label = r"\\".join(facts)
        return f" node[{options}] {{{label}}}"

    def _math(self, expression: Expression) -> str:
        return latex.math(self.writer.line(expression))
