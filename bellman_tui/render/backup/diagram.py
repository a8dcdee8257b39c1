"""The backup diagram: the tree from the top down, with hollow states and solid actions."""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.explain.nodes import Node, on_path
from bellman_tui.explain.tree import FEWEST_LEVELS, Tree, Window
from bellman_tui.locale import _
from bellman_tui.render.backup.arrangement import Placed, arrange, by_level, middle
from bellman_tui.render.backup.cards import NUMBER_WIDTH, Labels
from bellman_tui.render.backup.formula import window_note
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, line_width, shorten, text_width
from bellman_tui.render.canvas.wires import Wires
from bellman_tui.render.scene import Panel, Scene

_LEAST_ROWS_PER_LEVEL = 3
_SHORT_NUMBER_WIDTH = 7
_MAX_LABEL = " max "
_MAX_LABEL_OFFSETS = (-6, 2, -5, 1, -12, 8)  # from the parent's wire, the best first
_TITLE_WIDTH = 14  # of the pane's title, apart from the state's name


class _Fan(NamedTuple):
    """A family, and the rows that its wires and cards take."""

    x: int  # of the parent
    y: int
    bar: int  # the row in which the wires part
    top: int  # the first row of the cards
    rows: int
    family: list[Placed]


class _WireLook(NamedTuple):
    style: str
    heavy: bool
    rank: int  # where wires overlap, the highest shows


def draw(labels: Labels, width: int, height: int) -> Canvas:
    """The diagram, with as many levels as fit. It may be larger than asked, if it must."""
    window = labels.tree.window((height - 2) // _LEAST_ROWS_PER_LEVEL)
    canvas = _draw_window(labels, window, width, height)
    while canvas.height > height and window.depth > FEWEST_LEVELS:
        window = labels.tree.window(window.depth - 1)
        canvas = _draw_window(labels, window, width, height)
    return canvas


def _draw_window(labels: Labels, window: Window, width: int, height: int) -> Canvas:
    note = window_note(labels.tree, window)
    if not note:
        return _Drawing(labels, window).draw(width, height)
    drawn = _Drawing(labels, window).draw(width, height - 1)
    canvas = Canvas(max(drawn.width, text_width(note)), drawn.height + 1)
    canvas.paste(drawn, 0, 0)
    canvas.centre(0, drawn.height, canvas.width, [(note, "dim")])
    return canvas


@dataclass
class _Drawing:
    labels: Labels
    window: Window

    def draw(self, width: int, height: int) -> Canvas:
        family = arrange(self.labels, self.window, width, height)
        levels = by_level(family)
        top_line = self._top_line(width)
        top_width = line_width(top_line)
        right_edges = [placed.start + placed.card.width for level in levels for placed in level]
        canvas_width = max(width, top_width, *right_edges)
        x = middle(family) if family else (width - top_width) // 2
        x = max(min(x, canvas_width - top_width), 0)
        fans = _fans(levels, x, height)

        canvas = Canvas(canvas_width, fans[-1].top + fans[-1].rows if fans else 1)
        wires = self._wires(fans)
        wires.draw(canvas)
        canvas.write(x, 0, top_line)
        for fan in fans:
            if fan.family[0].card.node.is_action and not self.labels.tree.backup.policy:
                _label_max(canvas, wires, fan)
        for fan in fans:
            _write_cards(canvas, fan)
        return canvas

    def _top_line(self, width: int) -> Line:
        line = self.labels.top_line(self.window.top, NUMBER_WIDTH)
        if line_width(line) <= width:
            return line
        return self.labels.top_line(self.window.top, _SHORT_NUMBER_WIDTH)

    def _wires(self, fans: list[_Fan]) -> Wires:
        wires = Wires()
        for fan in fans:
            for placed in fan.family:
                node = placed.card.node
                # An action's labels stand beside its wire; a state's stand in the wire's place.
                end = fan.top + fan.rows - 1 if node.is_action else fan.top
                corners = [(fan.x, fan.y), (fan.x, fan.bar), (placed.x, fan.bar), (placed.x, end)]
                wires.add(corners, *self._wire_look(node))
        return wires

    def _wire_look(self, node: Node) -> _WireLook:
        """Heavy for the branches that count, and lit for the cursor's."""
        tree = self.labels.tree
        if tree.sampled is not None:
            if on_path(node, tree.sampled):
                return _WireLook("accent", heavy=True, rank=2)
            return _WireLook("faint", heavy=False, rank=0)
        parent = tree.node(node.path[:-1])
        counts = node.best or (parent is not None and parent.best)
        heavy = counts and not self.labels.hidden
        if on_path(node, tree.cursor):
            return _WireLook("accent", heavy, rank=2)
        if heavy:
            return _WireLook("", heavy, rank=1)
        return _WireLook("dim", heavy, rank=0)


def _fans(levels: list[list[Placed]], x: int, height: int) -> list[_Fan]:
    """Give each level its rows, below a top node at column `x`."""
    heights = [max(len(placed.card.lines) for placed in level) for level in levels]
    # With room to spare, the wires have a row of stem above and below the row in which they part.
    stem = 1 if 1 + sum(heights) + 3 * len(levels) <= height else 0
    fans = []
    families = [(x, levels[0])] if levels else []
    y = 0
    for level, rows in zip(levels, heights, strict=True):
        bar = y + 1 + stem
        top = bar + 1 + stem
        fans += [_Fan(parent_x, y, bar, top, rows, family) for parent_x, family in families]
        families = [(placed.x, placed.family) for placed in level if placed.family]
        y = top + rows - 1
    return fans


def _label_max(canvas: Canvas, wires: Wires, fan: _Fan) -> None:
    """Write max on a plain stretch of the fan's wires or, failing that, before the top node."""
    for offset in _MAX_LABEL_OFFSETS:
        start = fan.x + offset
        if all(wires.is_plain(x, fan.bar) for x in range(start, start + len(_MAX_LABEL))):
            canvas.put(start, fan.bar, _MAX_LABEL, "accent")
            return
    start = fan.x - len("max ")
    if fan.y == 0 and start >= 0:
        canvas.put(start, 0, "max", "accent")


def _write_cards(canvas: Canvas, fan: _Fan) -> None:
    for placed in fan.family:
        card = placed.card
        first_row = fan.top + fan.rows - len(card.lines)
        for y, (left, line) in enumerate(card.lines, first_row):
            canvas.write(placed.x - left, y, line)
        if not card.node.is_rest:
            canvas.mark(Box(placed.start, fan.top, card.width, fan.rows), ("term", card.node.path))


def diagram_panel(scene: Scene, width: int, height: int) -> Panel:
    tree = scene.tree
    labels = Labels(tree, scene.numbers, scene.display.hidden, _name_width(tree, width))
    drawn = draw(labels, width, height)
    canvas = Canvas(drawn.width, max(height, drawn.height))
    canvas.paste(drawn, 0, (canvas.height - drawn.height) // 2)
    if not tree.root.branches:
        canvas.centre(0, canvas.height // 2 + 1, width, [(_("terminal: nothing follows"), "dim")])
    under_cursor = [(box.x, box.y) for box, (_kind, path) in canvas.targets if path == tree.cursor]
    return Panel(_title(scene, width), canvas, focus=under_cursor[0] if under_cursor else None)


def _name_width(tree: Tree, width: int) -> int:
    """Names share the width among two to five cards, and leave each some room for its numbers."""
    abreast = min(max(len(tree.branches(tree.root)), 2), 5)
    return max(width // abreast - 6, width // 5, 8)


def _title(scene: Scene, width: int) -> Line:
    tree = scene.tree
    names = shorten(scene.name, width - _TITLE_WIDTH)
    if tree.root.is_action:
        names += f", {tree.root.name}"
    message = _("Backup of {names}") if tree.sampled is None else _("Sample of {names}")
    title = [(message.format(names=names), "")]
    if label := scene.scenario.labels.get(scene.state):
        title.append((f" {label}", "dim"))
    return title
