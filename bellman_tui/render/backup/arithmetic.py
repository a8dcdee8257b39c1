"""An equation's right side with its numbers, on one line, as a textbook would print it."""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.explain.tree import Branch, Node, Tree
from bellman_tui.model.numbers import Number, best_place
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.text import Line, joined
from bellman_tui.render.numbers import Numbers, read, typeset


class Working(NamedTuple):
    """Some arithmetic, and what it comes to if done with the numbers exactly as shown."""

    line: Line
    worked: Number
    loose: bool = False  # a sum, which needs brackets to be multiplied


def shown(text: str, style: str) -> Working:
    return Working([(typeset(text), style)], read(text))


def total(parts: list[Working]) -> Working:
    line = list(parts[0].line)
    for part in parts[1:]:
        (text, style), *rest = part.line
        minus = text.startswith("−")
        line += [(" − " if minus else " + ", ""), (text[minus:], style), *rest]
    return Working(line, sum(part.worked for part in parts), len(parts) > 1 or parts[0].loose)


def product(factor: Working, other: Working) -> Working:
    worked = factor.worked * other.worked if factor.worked else 0
    if other.loose or other.line[0][0].startswith("−"):
        return Working([*factor.line, ("(", ""), *other.line, (")", "")], worked)
    return Working([*factor.line, ("·", ""), *other.line], worked)


def largest(parts: list[Working]) -> Working:
    if len(parts) == 1:
        return parts[0]
    inside = joined([part.line for part in parts], ", ", "")
    best = parts[best_place([part.worked for part in parts])].worked
    return Working([("max", "accent"), ("(", ""), *inside, (")", "")], best)


@dataclass
class Writer:
    tree: Tree
    numbers: Numbers
    room: int | None = None  # for one fraction

    def _number(self, x: Number, style: str) -> Working:
        return shown(self.numbers.brief(x, self.room), style)

    def discounted(self, value: Working) -> Working:
        gamma = formats.gamma(self.tree.backup.gamma)
        if gamma == "1" and self.tree.form.depth > 1:
            return value
        return product(Working([(gamma, "gamma")], read(gamma)), value)

    def _weighted(self, branch: Branch, value: Working) -> Working:
        if branch.weight is None or branch.weight == 1:
            return value
        text = self.numbers.given(branch.weight)
        if not branch.node.is_action:
            return product(shown(text, "p"), value)
        halves = {"0.5": "1/2", "0.25": "1/4"}  # as a uniform policy is usually printed
        return product(shown(halves.get(text, text), "pi"), value)

    def term(self, branch: Branch, depth: int) -> Working:
        node = branch.node
        if not depth or node.is_rest:
            term = self._number(branch.term, "q" if branch.weight is None else "")
            if not node.is_rest:
                return term
            rest = (
                [("…", "dim")]
                if branch.weight is None
                else [*term.line, (f" [{node.name}]", "dim name")]
            )
            return term._replace(line=rest)
        value = self.expression(node, depth - 1) if depth > 1 and self.tree.branches(node) else None
        value = value or self._number(node.value, "q" if node.is_action else "v")
        if branch.reward is not None:
            value = self.outcome(branch, value)
        return self._weighted(branch, value)

    def outcome(self, branch: Branch, after: Working) -> Working:
        """r + γ V(s′)"""
        assert branch.reward is not None
        return total([shown(self.numbers.given(branch.reward), "r"), self.discounted(after)])

    def expression(self, node: Node, depth: int, room: int | None = None) -> Working:
        """The node's value from what lies `depth` levels down; at 0, from its finished terms."""
        branches = self.tree.branches(node, room)
        weights = {branch.weight for branch in branches}
        if weights == {None}:
            return largest([self.term(branch, depth) for branch in branches])
        alike = len(weights) == 1 < len(branches) and not branches[-1].node.is_rest
        if alike and depth and self.tree.form.depth == 1 and not node.is_action:
            values = [self._number(branch.node.value, "q") for branch in branches]
            return self._weighted(branches[0], total(values))
        result = total([self.term(b, depth) for b in branches if b.weight or len(weights) == 1])
        if node.reward is None:
            return result
        return total([shown(self.numbers.given(node.reward), "r"), self.discounted(result)])

    def left_side(self, state_name: str) -> Line:
        root = self.tree.root
        if root.is_action:
            return [
                ("Q(", "q"),
                (state_name, "q name"),
                (", ", "q"),
                (root.name, "q name"),
                (")", "q"),
            ]
        return [("V(", "v"), (state_name, "v name"), (")", "v")]

    def equation(
        self, state_name: str, depth: int, room: int | None = None, sign: str = "="
    ) -> Line:
        root = self.tree.root
        right, result = self.expression(root, depth, room), self.numbers.brief(root.value)
        answer = (typeset(result), "q bold" if root.is_action else "v bold")
        start = [*self.left_side(state_name), (f" {sign} ", "")]
        if len(right.line) == 1 and right.line[0][0] == answer[0]:
            return [*start, answer]
        return [*start, *right.line, (f" {self.numbers.equals(right.worked, result)} ", ""), answer]
