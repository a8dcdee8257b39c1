"""The term table: a row for each branch of the tree, with its arithmetic."""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.explain.tree import Branch, Node, NodePath, Tree
from bellman_tui.model.names import counted
from bellman_tui.model.numbers import Number
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.text import Line, aligned, line_width, shorten, text_width
from bellman_tui.render.numbers import Numbers, read

_FRACTION_WIDTH = 15
_BLANK = ("", "")


class Row(NamedTuple):
    key: NodePath
    names: Line
    inner: Line  # the arithmetic of a leaf's branch
    outer: Line  # on the last row of a family: its total, and the arithmetic of its own branch
    closed: str = ""  # what stands in for a family that is not shown


def _signs(text: str) -> Line:
    return [(sign, "dim") for sign in text]


@dataclass
class Terms:
    tree: Tree
    numbers: Numbers
    hidden: bool = False
    name_width: int = 20

    def _value(self, x: Number) -> str:
        return self.numbers.value(x, _FRACTION_WIDTH if self.numbers.exact else None)

    def _result(self, worked: Number, x: Number, style: str = "") -> Line:
        text = self._value(x)
        return (
            [("=", "dim"), ("?", style)]
            if self.hidden
            else [(self.numbers.equals(worked, text), "dim"), (text, style)]
        )

    def cells(self, branch: Branch) -> Line:
        """One branch's arithmetic, a cell for each column of `heading`."""
        node, given = branch.node, self.numbers.given
        value = self._value(node.value)
        masked = self.hidden and (node.branches or node.is_rest)
        seen = (
            "?" if masked else value + ("*" if node.fresh else ""),
            "q" if node.is_action else "v",
        )
        if branch.weight is None:
            remark = (
                "at most" if node.is_rest else ("◀ max" if node.best and not self.hidden else "")
            )
            return [seen, (remark, "dim" if node.is_rest else "accent")]
        weight = (given(branch.weight), "pi" if node.is_action else "p")
        if node.is_rest:
            blanks = [_BLANK] * (len(self.heading(node, "")) - 2)
            return [weight, *blanks, ("?" if self.hidden else self._value(branch.term), "")]
        if branch.reward is None:
            worked = read(weight[0]) * read(value) if branch.weight else 0
            return [weight, *_signs("×"), seen, *self._result(worked, branch.term)]
        reward, gamma = given(branch.reward), formats.gamma(self.tree.backup.gamma)
        worked = read(weight[0]) * (read(reward) + read(gamma) * read(value))
        inside = [(reward, "r"), *_signs("+"), (gamma, "gamma"), *_signs("×"), seen]
        return [weight, *_signs("×["), *inside, *_signs("]"), *self._result(worked, branch.term)]

    def heading(self, node: Node, prime: str) -> Line:
        term = [*_signs("="), ("term", "dim")]
        if node.is_action:
            q = (f"Q(s{prime},a{prime})", "q")
            return [("π", "pi"), *_signs("×"), q, *term] if self.tree.backup.policy else [q, _BLANK]
        # In Q from Q, the next state's value is worked out from its Q, not read from a table.
        worked = "Σ πQ" if self.tree.backup.policy else "max Q"
        after = (worked if self.tree.form == ("q", "q") else "V(s′)", "v")
        if self.tree.split:
            return [("P", "p"), *_signs("×"), after, *term]
        inside = [("r", "r"), *_signs("+"), ("γ", "gamma"), *_signs("×"), after]
        return [("p", "p"), *_signs("×["), *inside, *_signs("]"), *term]

    def _total(self, node: Node, family: list[Branch]) -> Line:
        """How the family's terms make the node's value, which the next cells then use."""
        if not family or family[0].weight is None:
            return [_BLANK]
        worked = sum(read(self._value(branch.term)) for branch in family)
        if node.reward is None:
            sign = self._result(worked, node.value)[0][0]
            return [("" if len(family) == 1 and sign == "=" else f"Σ{sign}", "dim")]
        reward, gamma = self.numbers.given(node.reward), formats.gamma(self.tree.backup.gamma)
        sign = self._result(read(reward) + read(gamma) * worked, node.value)[0][0]
        return [(f"{reward}+{gamma}×Σ{sign}", "r")]

    def _name(self, node: Node) -> Line:
        return [(shorten(node.name, self.name_width), "dim" if node.is_rest else "name")]

    def _outer(self, node: Node, cells: Line, total: Line) -> Line:
        """A family's total, then what its branch does with it."""
        if node.is_action and self.tree.backup.policy:
            weight, times, value, *term = cells
            return [*total, value, times, weight, *term]
        if node.is_action:
            return [*total, *cells]
        text, style = cells[2 if self.tree.split else 7]
        return [*total, (f"{text}; " if total[0][0] else "", style), *cells]

    def _family(self, branch: Branch, family: list[Branch]) -> list[Row]:
        node = branch.node
        outer = self._outer(node, self.cells(branch), self._total(node, family))
        if not family:
            kind = "outcome" if node.is_action else "action"
            closed = counted(node.branches, kind) if node.branches else ""
            return [Row(node.path, [*self._name(node), _BLANK], [], outer, closed)]
        return [
            Row(
                leaf.node.path,
                [*(self._name(node) if leaf is family[0] else [_BLANK]), *self._name(leaf.node)],
                self.cells(leaf),
                outer if leaf is family[-1] else [],
            )
            for leaf in family
        ]

    def rows(self, room: int) -> list[Row]:
        """The heading, then at most `room` rows (but never under two) that still add up."""
        tree, room = self.tree, max(room, 2)
        branches = tree.branches(tree.root)
        first = branches[0].node
        names = [("action", "dim"), ("next", "dim")][:: 1 if first.is_action else -1]
        if tree.form.depth == 1:
            head = Row((), names[:1], self.heading(first, ""), [])
            shown = tree.branches(tree.root, room)
            return [head, *(Row(b.node.path, self._name(b.node), self.cells(b), []) for b in shown)]
        leaf = Node((*first.path, 0), "", 0, 0)
        rows = [
            Row(
                (),
                names,
                self.heading(leaf, "′"),
                self._outer(first, self.heading(first, ""), [_BLANK]),
            )
        ]
        sizes = {b.node.path: len(tree.branches(b.node)) for b in branches}
        if sum(max(count, 1) for count in sizes.values()) <= room:
            rows += [row for b in branches for row in self._family(b, tree.branches(b.node))]
            if first.is_action and not tree.split and set(sizes.values()) == {1}:
                # With one outcome each, the term is the action's value: say it once.
                rows[0].inner[-1] = rows[0].outer[1]
                rows = [row._replace(outer=row.outer[2:]) for row in rows]
            return rows
        for_open = max(
            min(sizes.get(tree.open, 0), room - min(len(branches) - 1, max(room // 3, 1))), 1
        )
        shown = tree.branches(tree.root, max(room - for_open + 1, 2))
        spare, opened = room - for_open - len(shown) + 1, {}
        for branch in sorted(shown, key=lambda branch: branch.node.path != tree.open):
            extra = sizes.get(branch.node.path, 0) - 1
            if branch.node.path == tree.open:
                opened[tree.open] = tree.branches(branch.node, max(for_open + max(spare, 0), 2))
                spare -= max(len(opened[tree.open]), 1) - for_open
            elif 0 <= extra <= max(spare, 0):
                opened[branch.node.path], spare = tree.branches(branch.node), spare - extra
        rows += [row for b in shown for row in self._family(b, opened.get(b.node.path, []))]
        return rows

    def lines(self, room: int, height: int) -> list[tuple[NodePath, Line]]:
        """The table in the roomiest style that fits; each line with the key that it is about."""
        rows = self.rows(height - 1)
        for gap in 1, 0:
            lines = _side_by_side(rows, gap)
            if max(line_width(line) for _, line in lines) <= room or (
                self.tree.form.depth == 1 and not gap
            ):
                return lines
        for fewer in range(1, 4):
            rows = self.rows(height - 1 - fewer)
            if len(lines := _stacked(rows, 1)) <= height:
                break
        return lines if max(line_width(line) for _, line in lines) <= room else _stacked(rows, 0)


def _columns(rows: list[Line], gap: int) -> list[Line]:
    count = max(map(len, rows))
    return aligned([[*row, *[_BLANK] * (count - len(row))] for row in rows], ">", gap)


def _side_by_side(rows: list[Row], gap: int) -> list[tuple[NodePath, Line]]:
    names = aligned([row.names for row in rows], "<", 1 + gap)
    inner = _columns([row.inner for row in rows], gap)
    outer = _columns([_spaced(row.outer) for row in rows], gap)
    lines = []
    for row, name, left, right in zip(rows, names, inner, outer, strict=True):
        start = [*name, (" " * (1 + gap), ""), *left]
        if row.closed:
            lead = name[:3]
            start = [
                *lead,
                (f" {' ' * gap}{row.closed}".ljust(line_width(start) - line_width(lead)), "dim"),
            ]
        lines.append((row.key, [*start, (" " * (1 + gap) * bool(right), ""), *right]))
    return lines


def _spaced(outer: Line) -> Line:
    """Keep words and totals apart, even in the tight style."""
    return [(f" {text}" if text in ("◀ max", "at most") else text, style) for text, style in outer]


def _stacked(rows: list[Row], gap: int) -> list[tuple[NodePath, Line]]:
    """For narrow panes: a family's own arithmetic on a line above its members."""
    head, *body = rows
    inner = _side_by_side(
        [row._replace(names=row.names[1:], outer=[], closed="") for row in rows], gap
    )
    names = [row.names[0] for row in body if row.names[0][0]]
    closing = [row for row in body if row.outer]
    outer = _columns([_spaced(row.outer) for row in closing], gap)
    longest = max(text_width(text) for text, _ in names)
    lines, families = [inner[0]], iter(zip(names, closing, outer, strict=True))
    for row, (key, line) in zip(body, inner[1:], strict=True):
        if row.names[0][0]:
            name, last, cells = next(families)
            family = last.key[:-1] if last.inner else last.key
            lines.append((family, [name, (" " * (longest - text_width(name[0]) + 1), ""), *cells]))
        if row.inner:
            lines.append((key, [(" ", ""), *line]))
    heading = [(head.key, [(" ", ""), *inner[0][1]])] * any(row.inner for row in body)
    return [*heading, *lines[1:]]
