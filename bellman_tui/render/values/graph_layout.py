"""Where a small graph's nodes and edges go on the terminal's grid of cells."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

import networkx as nx
import numpy as np

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.canvas import Box
from bellman_tui.render.values.router import Route, Router

Edge = tuple[int, int]  # a state, and one that it leads to

_MOST_NODES = 14
_MOST_OUTCOMES = 1000
_MOST_EDGES_PER_NODE = 2.4
_NO_SPREAD = 1e-9

_COLUMNS_BETWEEN_NODES = 2
_ROWS_BETWEEN_NODES = 1
_MOST_ROWS_PER_TIER = 12
# In a pane larger than this, a part of the rest becomes margin.
_SNUG_WIDTH = 60
_SNUG_HEIGHT = 10

_MOST_SLOTS_ACROSS = 5
_MOST_SLOTS_DOWN = 4
_DISPLACEMENT_WEIGHT = 2  # of moving a node from its position, against the length of the edges


class NodeSizes(NamedTuple):
    """How large the nodes are drawn."""

    widths: tuple[int, ...]  # by state
    height: int


class Layout(NamedTuple):
    """A box for each state, and a route for each edge that is drawn."""

    boxes: list[Box]
    routes: dict[Edge, Route]


def _links(mdp: MDP) -> "nx.DiGraph[int]":
    """Which states lead to which."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(mdp.size))
    arrives = ~mdp.ends | mdp.terminal[mdp.next_state]
    sources = mdp.outcome_states()[arrives].tolist()
    targets = mdp.next_state[arrives].tolist()
    graph.add_edges_from(zip(sources, targets, strict=True))
    return graph


def _edges(mdp: MDP) -> list[Edge]:
    """The links that need a line: a loop is only a mark on its node."""
    return [(source, target) for source, target in _links(mdp).edges if source != target]


def is_small(mdp: MDP) -> bool:
    """Whether the model can be drawn as a graph at all."""
    return mdp.size <= _MOST_NODES and len(mdp.reward) <= _MOST_OUTCOMES


@lru_cache(maxsize=8)
def is_dense(mdp: MDP) -> bool:
    """Whether drawing every edge would make a tangle."""
    return len(_edges(mdp)) > _MOST_EDGES_PER_NODE * mdp.size


@lru_cache(maxsize=64)
def lay_out(
    scenario: Scenario, sizes: NodeSizes, bounds: Box, only_from: int | None
) -> Layout | None:
    """None if the graph does not fit. With `only_from`, just that state's edges are routed."""
    edges = _edges(scenario.mdp)
    boxes = _place_nodes(_positions(scenario), sizes, edges, bounds)
    if boxes is None:
        return None
    if only_from is not None:
        edges = [(source, target) for source, target in edges if source == only_from]

    def length(edge: Edge) -> int:
        source, target = (boxes[state] for state in edge)
        return abs(source.x - target.x) + 2 * abs(source.y - target.y)  # a row is two columns

    router = Router(boxes, bounds)
    routes = {}
    for edge in sorted(edges, key=length):  # the short ones have least room to go round
        route = router.add(*edge)
        if route is None:
            return None
        routes[edge] = route
    return Layout(boxes, routes)


@lru_cache(maxsize=8)
def _positions(scenario: Scenario) -> Array:
    """A row for each state: its x and y in the unit square."""
    positions = scenario.positions
    if positions is None:
        positions = _spring_positions(scenario.mdp)
    spread = np.ptp(positions, axis=0)
    scaled = (positions - positions.min(axis=0)) / np.maximum(spread, _NO_SPREAD)
    return np.where(spread > _NO_SPREAD, scaled, 0.5)


def _spring_positions(mdp: MDP) -> Array:
    """The same on every run, with the long side across and the first state at the top left."""
    graph = _links(mdp)
    start = nx.circular_layout(graph)
    by_state = nx.spring_layout(graph.to_undirected(), pos=start, seed=0, iterations=100)
    positions = np.array([by_state[state] for state in graph])
    centred = positions - positions.mean(axis=0)
    principal_axes = np.linalg.svd(centred).Vh
    turned = centred @ principal_axes.T
    return np.asarray(turned * np.where(turned[0] > 0, -1, 1))


def _place_nodes(
    positions: Array, sizes: NodeSizes, edges: list[Edge], bounds: Box
) -> list[Box] | None:
    """Each node at its position or, if any two would touch, in a slot of a lattice."""
    area = _inside_margins(bounds, positions, sizes.height)
    if max(sizes.widths) > area.width or sizes.height > area.height:
        return None
    boxes = _boxes_at(positions, sizes, area)
    if not any(_touch(box, other) for box, other in combinations(boxes, 2)):
        return boxes
    slots = _lattice(sizes, area)
    if slots is None:
        return None
    return _boxes_at(slots[_assign_slots(positions, slots, edges)], sizes, area)


def _inside_margins(bounds: Box, positions: Array, node_height: int) -> Box:
    """The part of a large pane that the nodes spread over, so that their edges stay short."""
    _across, down = positions.T
    tiers = len(set(down.round(1)))
    most_height = node_height + _MOST_ROWS_PER_TIER * max(tiers - 1, 1)
    side = max(bounds.width - _SNUG_WIDTH, 0) // 8
    top = max(bounds.height - _SNUG_HEIGHT, 0) // 5
    top = max(top, (bounds.height - most_height) // 2)
    return Box(bounds.x + side, bounds.y + top, bounds.width - 2 * side, bounds.height - 2 * top)


def _boxes_at(positions: Array, sizes: NodeSizes, area: Box) -> list[Box]:
    """Nodes with the same x are centred on one another."""
    widest = max(sizes.widths)
    boxes = []
    for (x, y), width in zip(positions, sizes.widths, strict=True):
        left = round(x * (area.width - widest) + (widest - width) / 2)
        top = round(y * (area.height - sizes.height))
        boxes.append(Box(area.x + left, area.y + top, width, sizes.height))
    return boxes


def _touch(box: Box, other: Box) -> bool:
    """Whether two nodes are too close for an edge to be drawn between them."""
    columns_between = max(box.x - other.right, other.x - box.right)
    rows_between = max(box.y - other.bottom, other.y - box.bottom)
    return columns_between < _COLUMNS_BETWEEN_NODES and rows_between < _ROWS_BETWEEN_NODES


def _lattice(sizes: NodeSizes, area: Box) -> Array | None:
    """Evenly spaced slots in the unit square; None if too few of them fit."""
    down = (area.height + _ROWS_BETWEEN_NODES) // (sizes.height + _ROWS_BETWEEN_NODES)
    down = min(down, _MOST_SLOTS_DOWN)
    for gap in _COLUMNS_BETWEEN_NODES + 1, _COLUMNS_BETWEEN_NODES:
        across = min((area.width + gap) // (max(sizes.widths) + gap), _MOST_SLOTS_ACROSS)
        if across * down >= len(sizes.widths):
            return np.array(list(product(np.linspace(0, 1, across), np.linspace(0, 1, down))))
    return None


def _assign_slots(positions: Array, slots: Array, edges: list[Edge]) -> list[int]:
    """A slot for each state: near its position, and with short edges that pass no other slot.

    An order lists the states' slots and then the free ones. Swaps improve it until none can.
    """
    edge_costs = _squared_steps_between(slots)
    displacements = np.square(positions[:, None] - slots[None]).sum(axis=2).tolist()
    states = range(len(positions))

    def cost(order: list[int]) -> float:
        edge_cost = sum(edge_costs[order[source]][order[target]] for source, target in edges)
        displacement = sum(displacements[state][order[state]] for state in states)
        return float(edge_cost + _DISPLACEMENT_WEIGHT * displacement)

    order = _nearest_slots_first(displacements, len(slots))
    while True:
        best_swap = min(_swaps(order, states), key=cost, default=order)
        if cost(best_swap) >= cost(order):
            return order[: len(states)]
        order = best_swap


def _squared_steps_between(slots: Array) -> list[list[int]]:
    """For each two slots, the square of the number of steps along the lattice between them."""
    columns_and_rows = np.transpose([np.unique(axis, return_inverse=True)[1] for axis in slots.T])
    steps = np.abs(columns_and_rows[:, None] - columns_and_rows[None]).sum(axis=2)
    squares: list[list[int]] = (steps**2).tolist()
    return squares


def _nearest_slots_first(displacements: list[list[float]], slot_count: int) -> list[int]:
    """The order in which each state in turn has taken the nearest slot that was free."""
    slots = set(range(slot_count))
    order: list[int] = []
    for displacement_by_slot in displacements:
        free = slots - set(order)
        order.append(min(free, key=displacement_by_slot.__getitem__))
    return order + sorted(slots - set(order))


def _swaps(order: list[int], states: range) -> Iterator[list[int]]:
    """Each order in which one state has traded slots with another, or moved to a free one."""
    for state in states:
        for other in range(state + 1, len(order)):
            swapped = order.copy()
            swapped[state] = order[other]
            swapped[other] = order[state]
            yield swapped
