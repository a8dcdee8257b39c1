"""The backup diagram: the tree from the top down, with hollow states and solid actions."""

from copy import copy
from dataclasses import dataclass, field
from itertools import product

from bellman_tui.explain.tree import Branch, Node, NodePath, Tree
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, joined, line_width, shorten
from bellman_tui.render.canvas.wires import Wires
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.scene import Panel, Scene

_GAP = 2
_DETAILS = (3, 2, 1, 0)  # from a line for each fact down to as few lines as possible


@dataclass
class Card:
    """A node's labels. Each line starts a given number of columns left of the wire."""

    node: Node
    lines: list[tuple[int, Line]]
    x: int = 0

    def __post_init__(self) -> None:
        self.left = max(0, *(start for start, _ in self.lines))
        self.width = self.left + max(line_width(line) - start for start, line in self.lines)


def _centred(line: Line) -> tuple[int, Line]:
    return (line_width(line) - 1) // 2, line


@dataclass
class Diagram:
    tree: Tree
    numbers: Numbers
    hidden: bool = False
    name_width: int = 16
    _made: dict[tuple[NodePath, int, int], Card] = field(default_factory=dict)

    def _style(self, node: Node, style: str) -> str:
        sampled = self.tree.sampled
        return style if sampled is None or self.tree.on_path(node.path, sampled) else "faint"

    def _value(self, node: Node) -> Line:
        masked = self.hidden and node.branches
        text = "?" if masked else self.numbers.value(node.value, 13) + ("*" if node.fresh else "")
        return [(text, self._style(node, "q" if node.is_action else "v"))]

    def _card(self, branch: Branch, detail: int) -> Card:
        key = branch.node.path, branch.node.count, detail
        if key not in self._made:
            self._made[key] = self._new_card(branch, detail)
        return copy(self._made[key])

    def _new_card(self, branch: Branch, detail: int) -> Card:
        node, given = branch.node, self.numbers.given
        under_cursor = "accent reverse" if node.path == self.tree.cursor else ""
        name = [(shorten(node.name, self.name_width), under_cursor or self._style(node, ""))]
        facts = []
        if branch.weight is not None:
            symbol, style = ("π", "pi") if node.is_action else ("p", "p")
            facts.append([(f"{symbol} {given(branch.weight)}", self._style(node, style))])
        for symbol, reward in ("r", branch.reward), ("R", node.reward):
            if reward is not None:
                facts.append([(f"{symbol} {given(reward)}", self._style(node, "r"))])
        value = self._value(node)
        if node.is_rest:
            summary = "≤" if branch.weight is None else "Σ"
            value = [(f"{summary} {'?' if self.hidden else value[0][0]}", "dim")]
        glyph = [
            ("⋯" if node.is_rest else "●" if node.is_action else "○", self._style(node, "bold"))
        ]
        if node.is_action:
            if not detail:
                return Card(node, [(0, joined([glyph, name, *facts, value], " "))])
            beside = [name, *facts] if detail > 2 else [joined([name, *facts], " ")]
            return Card(node, [*((-2, line) for line in beside), (0, joined([glyph, value], " "))])
        above = facts if detail > 2 else [joined(facts, " ")]
        above += [[]] * ((1 if self.tree.split or detail < 3 else 2) - len(above))
        below = {
            0: [(0, joined([glyph, name, value], " "))],
            1: [(0, joined([glyph, name], " ")), (0, value)],
        }.get(detail, [(0, glyph), _centred(name), _centred(value)])
        return Card(
            node, [*(_centred(line) if detail > 1 else (0, line) for line in above), *below]
        )

    def _cards(self, node: Node, detail: int, width: int | None = None) -> list[Card]:
        """The node's children, folded until they fit in `width` columns."""
        every = self.tree.branches(node)
        if width is None or not every:
            return [self._card(branch, detail) for branch in every]
        likely = width // (self._card(every[0], detail).width + _GAP) + 2
        for kept in range(min(len(every), likely), -1, -1):
            cards = [self._card(branch, detail) for branch in self.tree.branches(node, kept)]
            if kept <= 2 or _span(cards) <= width:
                break
        return cards

    def _arrange(
        self, details: tuple[int, int], width: int
    ) -> tuple[list[Card], dict[NodePath, list[Card]]]:
        """Give every card its column: all families side by side if they fit, else the open one."""
        tree = self.tree
        upper = self._cards(tree.root, details[0], width)
        parents = [card for card in upper if tree.branches(card.node)]
        if sum(card.node.branches for card in upper) * 5 <= width:
            families = {card.node.path: self._cards(card.node, details[1]) for card in parents}
            slots = [_slot(card, families.get(card.node.path, [])) for card in upper]
            if sum(slots) + _GAP * (len(slots) - 1) <= width:
                for card, slot, start in zip(upper, slots, _spread(slots, width), strict=True):
                    family = families.get(card.node.path, [])
                    _line_up(family, start, slot)
                    wanted = (family[0].x + family[-1].x) // 2 if family else start + slot // 2
                    card.x = min(
                        max(wanted, start + card.left), start + slot - card.width + card.left
                    )
                    if len(family) == 1:
                        card.x = family[0].x = max(card.left, family[0].left) + start
                return upper, families
        _line_up(upper, 0, width)
        opened = next((card for card in parents if card.node.path == tree.open), None)
        if not opened:
            return upper, {}
        family = self._cards(opened.node, details[1], width)
        need = min(_span(family) + 2 * (len(family) - 1), width)
        _line_up(family, 0, need)
        shift = opened.x - (family[0].x + family[-1].x) // 2
        _line_up(family, max(0, min(shift, width - need)), need)
        return upper, {opened.node.path: family}

    def _root_line(self, number_width: int) -> Line:
        tree, root = self.tree, self.tree.root
        now = self.numbers.value(tree.now, number_width)
        line: Line = [("●" if root.is_action else "○", "bold"), (" ", "")]
        line += [(shorten(root.name, self.name_width), "bold"), ("  ", "")]
        if root.reward is not None:
            line += [(f"R {self.numbers.given(root.reward)}  ", "r")]
        style = "q" if root.is_action else "v"
        after = root.value if tree.learnt is None else tree.learnt
        result = "?" if self.hidden else self.numbers.value(after, number_width)
        if self.hidden and (
            tree.by_definition or now == self.numbers.value(root.value, number_width)
        ):
            return [*line, (result, style)]
        if now == result:
            return [*line, (now, f"{style} bold")]
        return [*line, (now, style), (" → ", "dim"), (result, f"{style} bold")]

    def draw(self, width: int, height: int) -> Canvas:
        upper, families = self._best_arrangement(width, height)
        lower = [card for family in families.values() for card in family]
        tall = [max((len(card.lines) for card in cards), default=0) for cards in (upper, lower)]
        levels = sum(map(bool, tall))
        stem = int(height >= 1 + 3 * levels + sum(tall)) if levels else 0
        root = self._root_line(13)
        root = root if line_width(root) <= width else self._root_line(7)
        wide = max(
            [width, line_width(root), *(card.x - card.left + card.width for card in upper + lower)]
        )
        canvas = Canvas(wide, 1 + sum(rows + 1 + 2 * stem for rows in tall if rows))
        x = (upper[0].x + upper[-1].x) // 2 if upper else (width - line_width(root)) // 2
        x = max(min(x, wide - line_width(root)), 0)
        wires, labels, top = Wires(), [], 2 + 2 * stem
        fans = [(self.tree.root, x, 0, upper, top, tall[0])]
        for card in upper:
            if family := families.get(card.node.path):
                below = top + tall[0] + 1 + 2 * stem
                fans.append((card.node, card.x, top + tall[0] - 1, family, below, tall[1]))
        for parent, px, py, cards, y, rows in fans:
            for card in cards:
                corners = [
                    (px, py),
                    (px, py + 1 + stem),
                    (card.x, py + 1 + stem),
                    (card.x, y + rows - 1),
                ]
                if not card.node.is_action:
                    corners[-1] = card.x, y
                wires.add(corners, *self._wire(card.node))
            if cards and cards[0].node.is_action and not self.tree.backup.policy:
                labels.append((px, py + 1 + stem, parent))
        wires.draw(canvas)
        canvas.write(x, 0, root)
        for px, y, _ in labels:
            spots = (px - 6, px + 2, px - 5, px + 1, px - 12, px + 8)
            free = (at for at in spots if all(wires.is_plain(at + i, y) for i in range(5)))
            if (at := next(free, None)) is not None:
                canvas.put(at, y, " max ", "accent")
            elif px >= 4 and y == 1 + stem:
                canvas.put(px - 4, 0, "max", "accent")
        for _, _, _, cards, y, rows in fans:
            for card in cards:
                for row, (start, line) in enumerate(card.lines, y + rows - len(card.lines)):
                    canvas.write(card.x - start, row, line)
                if not card.node.is_rest:
                    canvas.mark(
                        Box(card.x - card.left, y, card.width, rows), ("term", card.node.path)
                    )
        return canvas

    def _best_arrangement(
        self, width: int, height: int
    ) -> tuple[list[Card], dict[NodePath, list[Card]]]:
        """Of the styles that are low enough, the one that folds least."""
        tree = self.tree
        children = tree.branches(tree.root)
        samples = [
            children[:1],
            [leaf for child in children for leaf in tree.branches(child.node)][:1],
        ]
        upper, lower = (
            {
                detail: sum(len(self._card(each, detail).lines) + 1 for each in sample)
                for detail in _DETAILS
            }
            for sample in samples
        )
        fit = [(a, b) for a, b in product(_DETAILS, _DETAILS) if 1 + upper[a] + lower[b] <= height]
        fullest = [s for s in fit if not any(o != s and o[0] >= s[0] and o[1] >= s[1] for o in fit)]
        ranked = sorted(fullest, key=lambda look: -min(look)) or [(0, 0)]
        options = (self._arrange(look, width) for look in ranked)

        def merit(found: tuple[list[Card], dict[NodePath, list[Card]]]) -> tuple[bool, int, int]:
            above, families = found
            fits = all(_span(cards) <= width for cards in (above, *families.values()))
            return fits, _whole(above), sum(map(_whole, families.values()))

        return max(options, key=merit)

    def _wire(self, node: Node) -> tuple[str, bool, int]:
        """Style, weight and rank: heavy for the branches that count, lit for the cursor's."""
        tree = self.tree
        if tree.sampled is not None:
            taken = tree.on_path(node.path, tree.sampled)
            return ("accent", True, 2) if taken else ("faint", False, 0)
        parent = tree.node(node.path[:-1])
        heavy = not self.hidden and (node.best or bool(parent and parent.best))
        if tree.on_path(node.path, tree.cursor):
            return "accent", heavy, 2
        return ("", True, 1) if heavy else ("dim", False, 0)


def _whole(cards: list[Card]) -> int:
    return sum(not card.node.is_rest for card in cards)


def _span(cards: list[Card]) -> int:
    return sum(card.width + _GAP for card in cards) - _GAP


def _slot(parent: Card, family: list[Card]) -> int:
    """The columns that a card and its family need. An only child hangs straight below."""
    if len(family) != 1:
        return max(parent.width, _span(family))
    both = parent, family[0]
    return max(card.left for card in both) + max(card.width - card.left for card in both)


def _spread(widths: list[int], width: int) -> list[int]:
    """Left edges, evenly spaced and centred."""
    spare = width - sum(widths)
    gap = max(min(spare // max(len(widths), 1), 12), _GAP)
    starts, x = [], max((spare - gap * (len(widths) - 1)) // 2, 0)
    for each in widths:
        starts.append(x)
        x += each + gap
    return starts


def _line_up(cards: list[Card], start: int, width: int) -> None:
    for card, x in zip(cards, _spread([card.width for card in cards], width), strict=True):
        card.x = start + x + card.left


def diagram_panel(scene: Scene, width: int, height: int) -> Panel:
    tree, label = scene.tree, scene.scenario.labels.get(scene.state, "")
    subject = shorten(scene.name, width - 14) + (
        f", {tree.root.name}" if tree.root.is_action else ""
    )
    kind = "Backup" if tree.sampled is None else "Sample"
    abreast = min(max(len(tree.branches(tree.root)), 2), 5)
    diagram = Diagram(
        tree, scene.numbers, scene.display.hidden, max(width // abreast - 6, width // 5, 8)
    )
    drawn = diagram.draw(width, height)
    canvas = Canvas(drawn.width, max(height, drawn.height))
    canvas.paste(drawn, 0, (canvas.height - drawn.height) // 2)
    if not tree.root.branches:
        canvas.centre(0, canvas.height // 2 + 1, width, [("terminal: nothing follows", "dim")])
    focus = next(((box.x, box.y) for box, (_, key) in canvas.targets if key == tree.cursor), None)
    return Panel(
        [(f"{kind} of {subject}", ""), (f" {label}" if label else "", "dim")], canvas, focus=focus
    )
