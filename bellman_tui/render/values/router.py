"""Finds a way across the terminal's cells for each edge of a graph, by A* search."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from bellman_tui.render.canvas.canvas import Box
from bellman_tui.render.canvas.wires import Point

Heading = tuple[int, int]  # the change in x and in y
Route = list[Point]  # from a cell inside one node to a cell inside another

_HEADINGS = ((1, 0), (-1, 0), (0, 1), (0, -1))

# What a route pays for. It is the cheapest that looks best.
_LEVEL_STEP = 1
_UPRIGHT_STEP = 2  # a cell is twice as high as it is wide
_BEND = 4
_HUGGING_A_NODE = 1.5
_HUGGING_AN_EDGE = 0.8
_OFF_CENTRE = 0.5  # for each column from the middle of a node's top or bottom
_MERGING = 2  # running along an edge that has the same target
_CROSSING = 3
_BEND_AT_ARROWHEAD = 20
_OVERLAPPING = 40  # running along an edge that has another target
_HIDING_AN_ARROWHEAD = 200  # an arrowhead and an edge with another target in one cell

_EAGERNESS = 1.3  # overestimating what is left gives a route nearly as good, much sooner


class _Attempt(NamedTuple):
    """The start of a route. Attempts sort by their first fields, the most promising first."""

    expected_cost: float
    cost: float
    end: Point
    heading: Heading
    points: tuple[Point, ...]


def points_in(box: Box) -> Iterator[Point]:
    for x in range(box.x, box.right):
        for y in range(box.y, box.bottom):
            yield x, y


class Router:
    """Routes edges one at a time, each avoiding the nodes and the edges before it."""

    def __init__(self, nodes: Sequence[Box], bounds: Box) -> None:
        self._nodes = nodes
        self._bounds = bounds
        self._node_at: dict[Point, int] = {}
        for state, box in enumerate(nodes):
            self._node_at.update(dict.fromkeys(points_in(box), state))
        # For each cell that holds one of these, the target of its edge.
        self._level_edges: dict[Point, int] = {}
        self._upright_edges: dict[Point, int] = {}
        self._arrowheads: dict[Point, int] = {}

    def add(self, source: int, target: int) -> Route | None:
        """Route an edge between two states' nodes. None if there is no way through."""
        route = self._search(source, target)
        if route:
            self._record(route, target)
        return route

    def _record(self, route: Route, target: int) -> None:
        self._arrowheads[route[-2]] = target
        for start, end in pairwise(route):
            _start_x, start_y = start
            _end_x, end_y = end
            edges = self._level_edges if start_y == end_y else self._upright_edges
            for point in start, end:
                if point not in self._node_at:
                    edges[point] = target

    def _search(self, source: int, target: int) -> Route | None:
        queue = self._first_attempts(source, target)
        heapq.heapify(queue)
        seen: set[tuple[Point, Heading]] = set()
        while queue:
            attempt = heapq.heappop(queue)
            if self._node_at.get(attempt.end) == target:
                return list(attempt.points)
            if (attempt.end, attempt.heading) in seen:
                continue
            seen.add((attempt.end, attempt.heading))
            for point, heading in self._next_steps(attempt, target):
                if (point, heading) in seen:
                    continue
                cost = self._cost_after_step(attempt, point, heading, target)
                expected_cost = cost + _estimate(point, self._nodes[target])
                points = (*attempt.points, point)
                heapq.heappush(queue, _Attempt(expected_cost, cost, point, heading, points))
        return None

    def _first_attempts(self, source: int, target: int) -> list[_Attempt]:
        """A route may leave any cell of its node, in any direction."""
        attempts = []
        for point in points_in(self._nodes[source]):
            estimate = _estimate(point, self._nodes[target])
            for heading in _HEADINGS:
                cost = _off_centre_cost(self._nodes[source], point, heading)
                attempts.append(_Attempt(cost + estimate, cost, point, heading, (point,)))
        return attempts

    def _next_steps(self, attempt: _Attempt, target: int) -> Iterator[tuple[Point, Heading]]:
        """A route leaves its node straight, never turns back, and enters no node but its target."""
        x, y = attempt.end
        last_x_step, last_y_step = attempt.heading
        backwards = (-last_x_step, -last_y_step)
        has_left_node = len(attempt.points) > 1
        headings = _HEADINGS if has_left_node else [attempt.heading]
        for heading in headings:
            x_step, y_step = heading
            point = (x + x_step, y + y_step)
            is_open = self._node_at.get(point, target) == target
            if heading != backwards and is_open and self._bounds.holds(*point):
                yield point, heading

    def _cost_after_step(
        self, attempt: _Attempt, point: Point, heading: Heading, target: int
    ) -> float:
        is_level = _is_level(heading)
        bends = heading != attempt.heading
        arrives = point in self._node_at
        parallel_edges = self._level_edges if is_level else self._upright_edges
        crossing_edges = self._upright_edges if is_level else self._level_edges
        neighbours = _beside(point, is_level)

        cost = attempt.cost + (_LEVEL_STEP if is_level else _UPRIGHT_STEP)
        if bends:
            cost += _BEND
        if not arrives and not self._node_at.keys().isdisjoint(neighbours):
            cost += _HUGGING_A_NODE
        if not is_level and not parallel_edges.keys().isdisjoint(neighbours):
            cost += _HUGGING_AN_EDGE
        if arrives:
            cost += _arrival_cost(self._nodes[target], point, heading, bends)
            if self._holds_other_edge(attempt.end, target):  # where the arrowhead would stand
                cost += _HIDING_AN_ARROWHEAD
        if self._arrowheads.get(point, target) != target:
            cost += _HIDING_AN_ARROWHEAD
        if point in parallel_edges:
            cost += _MERGING if parallel_edges[point] == target else _OVERLAPPING
        elif point in crossing_edges:
            cost += _CROSSING
        if bends and parallel_edges.get(attempt.end, target) != target:
            cost += _OVERLAPPING
        return cost

    def _holds_other_edge(self, point: Point, target: int) -> bool:
        """Whether an edge with another target runs through this cell."""
        level_target = self._level_edges.get(point, target)
        upright_target = self._upright_edges.get(point, target)
        return level_target != target or upright_target != target


def _is_level(heading: Heading) -> bool:
    _x_step, y_step = heading
    return y_step == 0


def _beside(point: Point, is_level: bool) -> tuple[Point, ...]:
    """The cells that a line through this one seems to brush against."""
    x, y = point
    if is_level:
        return (x, y - 1), (x, y + 1)
    return (x - 2, y), (x - 1, y), (x + 1, y), (x + 2, y)


def _off_centre_cost(node: Box, point: Point, heading: Heading) -> float:
    """An upright edge should meet a node in the middle."""
    if _is_level(heading):
        return 0
    x, _y = point
    return _OFF_CENTRE * abs(x - node.x - (node.width - 1) / 2)


def _arrival_cost(node: Box, point: Point, heading: Heading, bends: bool) -> float:
    """The arrowhead stands in the cell before the node, so a route should come in straight."""
    cost = _off_centre_cost(node, point, heading)
    return cost + _BEND_AT_ARROWHEAD if bends else cost


def _estimate(point: Point, node: Box) -> float:
    """What the rest of the way to a node is expected to cost."""
    x, y = point
    columns = max(node.x - x, x - node.right + 1, 0)
    rows = max(node.y - y, y - node.bottom + 1, 0)
    cost = _LEVEL_STEP * columns + _UPRIGHT_STEP * rows
    if columns and rows:
        cost += _BEND
    return _EAGERNESS * cost
