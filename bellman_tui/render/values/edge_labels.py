"""Writes each of the selected state's action values beside an edge of the graph."""

from collections.abc import Iterator
from typing import NamedTuple

from bellman_tui.model.mdp import MDP
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import shorten, text_width
from bellman_tui.render.canvas.wires import Point
from bellman_tui.render.values.graph_layout import Layout
from bellman_tui.render.values.router import points_in
from bellman_tui.render.values.values import Choice, Values

_ACTION_WIDTH = 10
_NUMBER_WIDTH = 10
_CLEARANCE = 2  # columns on each side of a label


class _Label(NamedTuple):
    text: str
    names_action: bool = True  # if not, only the nearest edge says whose value it is


def label_edges(canvas: Canvas, values: Values, layout: Layout, choices: list[Choice]) -> None:
    """Write each action's Q beside the edge that it most likely leaves by, if there is room."""
    mdp = values.scenario.mdp
    state = values.selected
    targets = [_likeliest_target(mdp, state, pair) for pair in mdp.pairs(state)]
    best_first = sorted(range(len(choices)), key=lambda action: not choices[action].best)
    placer = _Placer(canvas, layout)
    for action in best_first:
        choice = choices[action]
        target = targets[action]
        loop = "↺ " if target == state else ""
        name = shorten(choice.action, _ACTION_WIDTH)
        q = values.numbers.value(choice.q, _NUMBER_WIDTH)
        labels = [_Label(f"{loop}{name} Q {q}"), _Label(f"{loop}{name} {q}")]
        is_alone_on_edge = targets.count(target) == 1
        if is_alone_on_edge:
            labels.append(_Label(f"{loop}Q {q}", names_action=False))
        placer.place(labels, _anchors(layout, state, target), "q bold" if choice.best else "q")


def _likeliest_target(mdp: MDP, state: int, pair: int) -> int:
    """The state that an action most likely moves to; its own only if it leads to no other."""

    def merit(outcome: int) -> tuple[bool, float]:
        return mdp.next_state[outcome] != state, mdp.probability[outcome]

    return int(mdp.next_state[max(mdp.outcomes(pair), key=merit)])


def _anchors(layout: Layout, state: int, target: int) -> list[Point]:
    """The cells that a label may stand beside, from the middle of the edge outwards."""
    points = layout.routes.get((state, target), [])[1:-1]
    if not points:  # no line is drawn, so the label goes beside the node
        box = layout.boxes[state]
        centre = box.x + box.width // 2
        points = [(box.x, box.y), (centre, box.y), (centre, box.bottom - 1), (box.right - 1, box.y)]
    middle = len(points) // 2
    return sorted(points, key=lambda point: abs(points.index(point) - middle))


class _Placer:
    """Finds empty cells for labels, clear of the nodes and of one another."""

    def __init__(self, canvas: Canvas, layout: Layout) -> None:
        self._canvas = canvas
        self._reserved: set[Point] = set()
        for box in layout.boxes:
            self._reserve(box, margin=1)
        self._edge_points: set[Point] = set()
        for route in layout.routes.values():
            self._edge_points.update(route[1:-1])

    def place(self, labels: list[_Label], anchors: list[Point], style: str) -> None:
        """Write the first of the labels that has room beside one of the anchors."""
        for label in labels:
            for box in self._free_boxes(anchors, text_width(label.text)):
                if label.names_action or not self._is_near_other_edge(box, anchors):
                    self._canvas.put(box.x, box.y, label.text, style)
                    self._reserve(box, margin=_CLEARANCE)
                    return

    def _reserve(self, box: Box, margin: int) -> None:
        widened = Box(box.x - margin, box.y, box.width + 2 * margin, box.height)
        self._reserved.update(points_in(widened))

    def _free_boxes(self, anchors: list[Point], width: int) -> Iterator[Box]:
        """Above, below, right and left of each anchor. To the side, a label needs a space too."""
        for x, y in anchors:
            centred = x - width // 2
            for row in y - 1, y + 1:
                if self._is_free(centred, row, width):
                    yield Box(centred, row, width, 1)
            if self._is_free(x + 1, y, width + 1):
                yield Box(x + 2, y, width, 1)
            if self._is_free(x - width - 1, y, width + 1):
                yield Box(x - width - 1, y, width, 1)

    def _is_free(self, x: int, y: int, width: int) -> bool:
        if not self._canvas.is_blank(x, y, width):
            return False
        return self._reserved.isdisjoint((column, y) for column in range(x, x + width))

    def _is_near_other_edge(self, box: Box, own_edge: list[Point]) -> bool:
        """Whether another edge runs as close to a label here as its own."""
        above = Box(box.x, box.y - 1, box.width, 1)
        below = Box(box.x, box.bottom, box.width, 1)
        left = Box(box.x - _CLEARANCE, box.y, _CLEARANCE, 1)
        right = Box(box.right, box.y, _CLEARANCE, 1)
        other_edges = self._edge_points.difference(own_edge)
        return any(
            other_edges.intersection(points_in(side)) for side in (above, below, left, right)
        )
