"""Where a small graph's nodes and edges go on the terminal's grid of cells."""

import heapq
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import networkx as nx
import numpy as np

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.canvas import Box
from bellman_tui.render.canvas.wires import Point

MOST_NODES, MOST_OUTCOMES = 14, 1000
_STEPS = ((1, 0), (-1, 0), (0, 1), (0, -1))


class Layout(NamedTuple):
    boxes: list[Box]
    routes: dict[tuple[int, int], list[Point]]  # from inside one box to inside the other


def links(mdp: MDP) -> "nx.DiGraph[int]":
    """Which states lead to which."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(range(mdp.size))
    source = mdp.outcome_states()
    real = ~mdp.ends | mdp.terminal[mdp.next_state]
    graph.add_edges_from(zip(source[real].tolist(), mdp.next_state[real].tolist(), strict=True))
    return graph


@lru_cache(maxsize=8)
def is_dense(mdp: MDP) -> bool:
    """Whether drawing every edge would make a tangle."""
    graph = links(mdp)
    return bool(graph.number_of_edges() - nx.number_of_selfloops(graph) > 2.4 * mdp.size)


@lru_cache(maxsize=8)
def positions(scenario: Scenario) -> Array | None:
    """Positions in the unit square, the same on every run; None if the graph is too big to draw."""
    mdp = scenario.mdp
    if mdp.size > MOST_NODES or len(mdp.reward) > MOST_OUTCOMES:
        return None
    graph, at = links(mdp), scenario.positions
    if at is None:
        spots = nx.spring_layout(
            graph.to_undirected(), pos=nx.circular_layout(graph), seed=0, iterations=100
        )
        at = np.array([spots[state] for state in graph])
        at = (at - at.mean(axis=0)) @ np.linalg.svd(at - at.mean(axis=0))[2].T  # long side across
        at *= np.where(at[0] > 0, -1, 1)
    spread = np.ptp(at, axis=0)
    return np.where(spread > 1e-9, (at - at.min(axis=0)) / np.maximum(spread, 1e-9), 0.5)


def _clash(a: Box, b: Box) -> bool:
    apart_x = a.x >= b.x + b.width + 2 or b.x >= a.x + a.width + 2
    return not (apart_x or a.y >= b.y + b.height + 1 or b.y >= a.y + a.height + 1)


def _place(
    at: Array,
    widths: tuple[int, ...],
    edges: list[tuple[int, int]],
    tall: int,
    width: int,
    height: int,
) -> list[Box] | None:
    """Each box at its position or, if any two would touch, in a slot of a lattice."""
    tiers = len(set(at[:, 1].round(1)))
    inset_x = max(width - 60, 0) // 8
    inset_y = max(max(height - 10, 0) // 5, (height - tall - 12 * max(tiers - 1, 1)) // 2)
    width, height = width - 2 * inset_x, height - 2 * inset_y

    def box(x: float, y: float, wide: int) -> Box:
        left = round(x * (width - max(widths)) + (max(widths) - wide) / 2)
        return Box(inset_x + left, inset_y + round(y * (height - tall)), wide, tall)

    if max(widths) > width or tall > height:
        return None
    boxes = [box(x, y, wide) for (x, y), wide in zip(at, widths, strict=True)]
    if not any(_clash(a, b) for i, a in enumerate(boxes) for b in boxes[:i]):
        return boxes
    down = min((height + 1) // (tall + 1), 4)
    for gap in 3, 2:
        across = min((width + gap) // (max(widths) + gap), 5)
        if across * down >= len(widths):
            break
    else:
        return None
    slots = list(product(np.linspace(0, 1, across), np.linspace(0, 1, down)))
    chosen = _assign(at, np.array(slots), edges)
    return [box(*slots[slot], wide) for slot, wide in zip(chosen, widths, strict=True)]


def _assign(at: Array, slots: Array, edges: list[tuple[int, int]]) -> list[int]:
    """A slot for each state: near its position, and with short edges that pass no other slot."""
    ranks = np.transpose([np.unique(axis, return_inverse=True)[1] for axis in slots.T])
    steps = np.abs(ranks[:, None] - ranks[None])
    length = (steps.sum(axis=2) ** 2).tolist()
    moved = np.square(at[:, None] - slots[None]).sum(axis=2).tolist()

    def cost(order: list[int]) -> float:
        wires = sum(length[order[a]][order[b]] for a, b in edges)
        return float(wires + 2 * sum(row[slot] for row, slot in zip(moved, order, strict=False)))

    def swapped(order: list[int], i: int, j: int) -> list[int]:
        return [order[{i: j, j: i}.get(k, k)] for k in range(len(order))]

    order: list[int] = []
    for row in moved:
        order.append(min(set(range(len(slots))) - {*order}, key=row.__getitem__))
    order += sorted(set(range(len(slots))) - {*order})
    while True:
        swaps = (swapped(order, i, j) for i in range(len(at)) for j in range(i + 1, len(slots)))
        if cost(better := min(swaps, key=cost, default=order)) >= cost(order):
            return order[: len(at)]
        order = better


@lru_cache(maxsize=64)
def lay_out(
    scenario: Scenario,
    widths: tuple[int, ...],
    tall: int,
    width: int,
    height: int,
    only: int | None,
) -> Layout | None:
    """With `only`, just that state's edges are routed."""
    at = positions(scenario)
    edges = [(a, b) for a, b in links(scenario.mdp).edges if a != b]
    boxes = None if at is None else _place(at, widths, edges, tall, width, height)
    if boxes is None:
        return None
    owner = {
        (x, y): state
        for state, box in enumerate(boxes)
        for x, y in product(range(box.x, box.x + box.width), range(box.y, box.y + box.height))
    }
    used: dict[Point, dict[bool, int]] = {}  # by whether the edge runs level there: its target
    edges = [(a, b) for a, b in edges if only in (None, a)]
    edges.sort(
        key=lambda e: abs(boxes[e[0]].x - boxes[e[1]].x) + 2 * abs(boxes[e[0]].y - boxes[e[1]].y)
    )
    routes = {}
    heads: dict[Point, int] = {}  # the cells that hold an arrowhead, and its target
    for source, target in edges:
        route = _route(source, target, boxes, owner, used, heads, Box(0, 0, width, height))
        if not route:
            return None
        routes[source, target], heads[route[-2]] = route, target
        for before, point, after in zip(route, route[1:], route[2:], strict=False):
            used.setdefault(point, {}).update(
                {before[1] == point[1]: target, after[1] == point[1]: target}
            )
    return Layout(boxes, routes)


def _route(
    source: int,
    target: int,
    boxes: list[Box],
    owner: dict[Point, int],
    used: dict[Point, dict[bool, int]],
    heads: dict[Point, int],
    bounds: Box,
) -> list[Point]:
    """A* over cells and headings, paying for bends, crossings, and hugging a box or edge."""
    start, goal = boxes[source], boxes[target]

    def off_centre(box: Box, x: int, level: bool) -> float:
        return 0 if level else 0.5 * abs(x - box.x - (box.width - 1) / 2)

    def estimate(x: int, y: int) -> float:
        across = max(goal.x - x, x - goal.x - goal.width + 1, 0)
        down = max(goal.y - y, y - goal.y - goal.height + 1, 0)
        return 1.3 * (across + 2 * down + 4 * bool(across and down))  # eager, so that it is quick

    queue: list[tuple[float, float, Point, tuple[int, int], tuple[Point, ...]]] = []
    for (x, y), step in product((p for p, state in owner.items() if state == source), _STEPS):
        cost = off_centre(start, x, bool(step[0]))
        heapq.heappush(queue, (cost + estimate(x, y), cost, (x, y), step, ((x, y),)))
    seen = set()
    while queue:
        _, cost, here, heading, path = heapq.heappop(queue)
        if owner.get(here) == target:
            return list(path)
        if (here, heading) in seen:
            continue
        seen.add((here, heading))
        for step in _STEPS if len(path) > 1 else (heading,):
            point, level = (here[0] + step[0], here[1] + step[1]), bool(step[0])
            turns_back = step == (-heading[0], -heading[1])
            if turns_back or not bounds.holds(*point) or owner.get(point, target) != target:
                continue
            price = cost + (1 if level else 2) + 4 * (step != heading)
            x, y = point
            beside = [(x, y - 1), (x, y + 1)] if level else [(x + d, y) for d in (-2, -1, 1, 2)]
            price += 1.5 * (point not in owner and any(spot in owner for spot in beside))
            price += 0.8 * (not level and any(False in used.get(spot, ()) for spot in beside))
            if point in owner:  # the arrowhead stands in the cell before, so come in straight
                price += off_centre(goal, point[0], level) + 20 * (step != heading)
                price += 200 * any(other != target for other in used.get(here, {}).values())
            price += 200 * (heads.get(point, target) != target)
            if others := used.get(point):
                price += 3 if level not in others else 2 if others[level] == target else 40
            if step != heading and used.get(here, {}).get(level, target) != target:
                price += 40
            heapq.heappush(queue, (price + estimate(*point), price, point, step, (*path, point)))
    return []
