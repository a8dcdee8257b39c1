"""The labels of the backup diagram: what is written at each node, in more or fewer lines."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from bellman_tui.explain.nodes import Branch, Node, NodePath, on_path
from bellman_tui.explain.tree import Tree
from bellman_tui.explain.working import value_role
from bellman_tui.render.canvas.text import Line, joined, line_width, shorten
from bellman_tui.render.numbers import Numbers

NUMBER_WIDTH = 13
_BESIDE_WIRE = -2  # as a `CardLine.left`: one blank column to the right of the wire


class Detail(IntEnum):
    """How many lines a card may take."""

    PACKED = 0  # as few as possible
    VALUE_APART = 1
    NAME_APART = 2
    FULL = 3  # a line for each fact


class CardLine(NamedTuple):
    """One line of a card."""

    left: int  # how many columns left of the wire it starts
    line: Line


class Card(NamedTuple):
    """A node's labels, around the wire that leads to it."""

    node: Node
    lines: list[CardLine]
    left: int  # how many of its columns are left of the wire
    width: int

    @staticmethod
    def of(node: Node, lines: list[CardLine]) -> "Card":
        left = max(0, *(line.left for line in lines))
        right = max(line_width(line.line) - line.left for line in lines)
        return Card(node, lines, left, left + right)


def _centred(line: Line) -> CardLine:
    return CardLine((line_width(line) - 1) // 2, line)


def _from_wire(*parts: Line) -> CardLine:
    return CardLine(0, joined(parts, " "))


def _glyph(node: Node) -> str:
    if node.is_rest:
        return "⋯"
    return "●" if node.is_action else "○"


@dataclass
class Labels:
    """Makes a tree's cards, each only once, as arranging them tries many times."""

    tree: Tree
    numbers: Numbers
    hidden: bool = False
    name_width: int = 16
    _made: dict[tuple[NodePath, int, Detail], Card] = field(default_factory=dict)

    def card(self, branch: Branch, detail: Detail) -> Card:
        node = branch.node
        identity = (node.path, node.count, detail)
        if identity not in self._made:
            write = self._action_lines if node.is_action else self._state_lines
            self._made[identity] = Card.of(node, write(branch, detail))
        return self._made[identity]

    def _action_lines(self, branch: Branch, detail: Detail) -> list[CardLine]:
        glyph = self._glyph(branch.node)
        facts = [self._name(branch.node), *self._facts(branch)]
        value = self._value(branch)
        if detail is Detail.PACKED:
            return [_from_wire(glyph, *facts, value)]
        if detail is not Detail.FULL:
            facts = [joined(facts, " ")]
        return [*(CardLine(_BESIDE_WIRE, fact) for fact in facts), _from_wire(glyph, value)]

    def _state_lines(self, branch: Branch, detail: Detail) -> list[CardLine]:
        glyph = self._glyph(branch.node)
        facts = self._facts(branch)
        name = self._name(branch.node)
        value = self._value(branch)
        if detail is Detail.PACKED:
            return [_from_wire(*facts), _from_wire(glyph, name, value)]
        if detail is Detail.VALUE_APART:
            return [_from_wire(*facts), _from_wire(glyph, name), _from_wire(value)]
        if detail is Detail.NAME_APART:
            facts = [joined(facts, " ")]
        elif branch.node.is_rest and not self.tree.split:
            facts.append([])  # where its siblings have their rewards
        return [*map(_centred, facts), _from_wire(glyph), _centred(name), _centred(value)]

    def _style(self, node: Node, style: str) -> str:
        """Whatever a sampled backup did not visit is faint."""
        sampled = self.tree.sampled
        return style if sampled is None or on_path(node, sampled) else "faint"

    def _glyph(self, node: Node) -> Line:
        return [(_glyph(node), self._style(node, "bold"))]

    def _name(self, node: Node) -> Line:
        style = "accent reverse" if node.path == self.tree.cursor else self._style(node, "")
        return [(shorten(node.name, self.name_width), style)]

    def _facts(self, branch: Branch) -> list[Line]:
        node = branch.node
        symbol, style = ("π", "pi") if node.is_action else ("p", "p")
        facts = [(symbol, branch.weight, style), ("r", branch.reward, "r"), ("R", node.reward, "r")]
        return [
            [(f"{symbol} {self.numbers.given(number)}", self._style(node, style))]
            for symbol, number, style in facts
            if number is not None
        ]

    def _value(self, branch: Branch) -> Line:
        node = branch.node
        if self.hidden and (node.branches or node.is_rest):
            text = "?"
        else:
            text = self.numbers.value(node.value, NUMBER_WIDTH) + ("*" if node.fresh else "")
        if node.is_rest:
            summary = "≤" if branch.weight is None else "Σ"
            return [(f"{summary} {text}", "dim")]
        return [(text, self._style(node, value_role(node)))]

    def top_line(self, node: Node, number_width: int) -> Line:
        """The label of the node that the diagram hangs from."""
        name = shorten(node.name, self.name_width)
        line: Line = [(_glyph(node), "bold"), (" ", ""), (name, "bold"), ("  ", "")]
        if node.reward is not None:
            line.append((f"R {self.numbers.given(node.reward)}  ", "r"))
        if node.path == self.tree.root.path:
            return line + self._root_values(number_width)
        value = "?" if self.hidden else self.numbers.value(node.value, number_width)
        return [*line, (value, value_role(node))]

    def _root_values(self, number_width: int) -> Line:
        """The value now and, if that is another, the value next."""
        tree = self.tree
        style = value_role(tree.root)
        now = self.numbers.value(tree.now, number_width)
        result = self.numbers.value(tree.root.value, number_width)
        if self.hidden:
            if tree.by_definition or now == result:  # the value now would give the answer away
                return [("?", style)]
            result = "?"
        elif tree.learnt is not None:
            result = self.numbers.value(tree.learnt, number_width)
        if now == result:
            return [(now, f"{style} bold")]
        return [(now, style), (" → ", "dim"), (result, f"{style} bold")]
