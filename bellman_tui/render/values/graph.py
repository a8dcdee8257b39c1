"""The values of a small graph: nodes, dim edges, and the selected state's edges lit."""

import math
from itertools import product

from bellman_tui.model.mdp import MDP
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import shorten, text_width
from bellman_tui.render.canvas.wires import Point, Wires
from bellman_tui.render.values.graph_layout import Layout, is_dense, lay_out
from bellman_tui.render.values.values import Choice, Values, heat_role

_HEADS = {(1, 0): "▸▶", (-1, 0): "◂◀", (0, 1): "▾▼", (0, -1): "▴▲"}


def graph_layout(values: Values, width: int, height: int) -> Layout | None:
    """The roomiest layout that fits. A node's third line holds its actions."""
    scenario, mdp = values.scenario, values.scenario.mdp
    only = values.selected if is_dense(mdp) else None
    least = max(values.number_width, min(width // 7, 13))
    # With three nodes to a tier, a third line must leave three rows between tiers for the edges.
    roomy = mdp.decides and height >= 6 * min(math.ceil(mdp.size / 3), 3) - 3
    for tall, longest in product((3, 2) if roomy else (2,), (16, 8)):
        words = [
            [name, *(mdp.action_name(pair) for pair in mdp.pairs(state) if tall > 2)]
            for state, name in enumerate(mdp.states)
        ]
        sizes = (
            max(text_width(name), *(text_width(each) - 2 for each in rest), 0)
            for name, *rest in words
        )
        widths = tuple(max(min(each, longest), least) + 2 for each in sizes)
        if layout := lay_out(scenario, widths, tall, width, height, only):
            return layout
    return None


def _leads_to(mdp: MDP, pair: int) -> set[int]:
    return {
        int(mdp.next_state[i])
        for i in mdp.outcomes(pair)
        if not mdp.ends[i] or mdp.terminal[mdp.next_state[i]]
    }


def draw_graph(values: Values, layout: Layout, width: int, height: int) -> tuple[Canvas, str]:
    """The picture and, if some edges are dashed, what that means."""
    mdp, canvas = values.scenario.mdp, Canvas(width, height)
    states = list(range(mdp.size))
    choices = values.choices(states)
    used: dict[tuple[int, int], bool] = {}  # whether an action that is taken can go this way
    for state, mine in choices.items():
        untold = not any(choice.taken for choice in mine)  # while the learner predicts them
        for pair, choice in zip(mdp.pairs(state), mine, strict=True):
            for after in _leads_to(mdp, pair):
                used[state, after] = used.get((state, after)) or choice.taken or untold
    _draw_edges(canvas, layout, used, values.selected)
    for state, box, heat in zip(states, layout.boxes, values.backgrounds(states), strict=True):
        canvas.paint(box, "bar" if heat == heat_role(0) else heat)
        _draw_node(canvas, box, values, state, choices.get(state, []), used.get((state, state)))
    mine = choices.get(values.selected, [])
    if len(mine) > 1 and not (values.hidden or values.sampled):
        _label_edges(canvas, values, layout, mine)
    if all(used[edge] for edge in layout.routes):
        return canvas, ""
    if values.backup.policy:
        return canvas, "┄ never under π"
    if values.decisions and values.decisions.onward.any():
        return canvas, "┄ not best, or no progress"
    return canvas, "┄ not best"


def _draw_edges(
    canvas: Canvas, layout: Layout, used: dict[tuple[int, int], bool], selected: int
) -> None:
    wires = Wires()

    def style(edge: tuple[int, int]) -> str:
        return "accent" if edge[0] == selected else "dim" if used[edge] else "faint"

    edges = sorted(layout.routes, key=lambda edge: (edge[0] == selected, used[edge]))
    for rank, edge in enumerate(edges):
        heavy = edge[0] == selected and used[edge]
        wires.add(layout.routes[edge], style(edge), heavy, rank, dashed=not used[edge])
    wires.draw(canvas)
    for edge in edges:
        (x, y), (to_x, to_y) = layout.routes[edge][-2:]
        canvas.put(x, y, _HEADS[to_x - x, to_y - y][edge[0] == selected], style(edge))


def _draw_node(
    canvas: Canvas, box: Box, values: Values, state: int, choices: list[Choice], loop: bool | None
) -> None:
    """`loop` is whether the state's self-loop is used, or None if it has none."""
    x, y, wide, tall = box
    for row in range(y, y + tall):
        canvas.put(x, row, " " * wide)
    canvas.mark(box, ("state", state))
    canvas.mark(box, ("node", state))  # arrows go by where these are drawn
    style = "accent bold" if state == values.selected else "bold" if choices else "dim"
    canvas.centre(x, y, wide, [(shorten(values.scenario.mdp.states[state], wide - 2), style)])
    if loop is not None:
        canvas.put(x, y, "↺", style if loop else "dim")
    canvas.write(x + wide - 1, y, values.flag(state))
    canvas.centre(x, y + 1, wide, values.number(state, wide - 2))
    if tall > 2:
        canvas.centre(x, y + 2, wide, values.remark(state, choices, wide))


def _label_edges(canvas: Canvas, values: Values, layout: Layout, choices: list[Choice]) -> None:
    """Write each action's Q beside the edge that it most likely leaves by, if there is room."""
    mdp, state = values.scenario.mdp, values.selected
    taken = {
        (box.x + i, box.y + j)
        for box in layout.boxes
        for i in range(-1, box.width + 1)
        for j in range(box.height)
    }

    def free(x: int, y: int, length: int) -> bool:
        if x < 0 or x + length > canvas.width or not 0 <= y < canvas.height:
            return False
        row = range(x, x + length)
        return all((at, y) not in taken and canvas.glyphs[y][at] == " " for at in row)

    def plain_whose(x: int, y: int, length: int, route: list[Point]) -> bool:
        """Whether no other edge runs as close to a label here as its own."""
        around = {(at, y + down) for at in range(x, x + length) for down in (-1, 1)}
        around |= {(at, y) for at in (x - 2, x - 1, x + length, x + length + 1)}
        others = (point for each in layout.routes.values() for point in each[1:-1])
        return around.difference(route).isdisjoint(others)

    def likeliest(pair: int) -> int:
        outcome = max(
            mdp.outcomes(pair), key=lambda i: (mdp.next_state[i] != state, mdp.probability[i])
        )
        return int(mdp.next_state[outcome])

    afters = [likeliest(pair) for pair in mdp.pairs(state)]
    for after, choice in sorted(
        zip(afters, choices, strict=True), key=lambda each: not each[1].best
    ):
        route = layout.routes.get((state, after), [])[1:-1] or _around(layout.boxes[state])
        middle_out = sorted(route, key=lambda point: abs(route.index(point) - len(route) // 2))
        loop, action = "↺ " if after == state else "", shorten(choice.action, 10)
        value = values.numbers.value(choice.q, 10)
        texts, bare = [f"{loop}{action} Q {value}", f"{loop}{action} {value}"], f"{loop}Q {value}"
        if afters.count(after) == 1:  # otherwise the edge does not say which action it is
            texts.append(bare)
        spots = (
            (at, y + down, text)
            for text in texts
            for x, y in middle_out
            for at, down in [
                (x - text_width(text) // 2, -1),
                (x - text_width(text) // 2, 1),
                (x + 2, 0),
                (x - text_width(text) - 1, 0),
            ]
            if free(at, y + down, text_width(text))
            and (down or free(x + (1 if at > x else -1), y, 1))
            if text != bare or plain_whose(at, y + down, text_width(text), route)
        )
        if spot := next(spots, None):
            x, y, text = spot
            end = canvas.put(x, y, text, "q bold" if choice.best else "q")
            taken |= {(at, y) for at in range(x - 2, end + 2)}


def _around(box: Box) -> list[Point]:
    middle = box.x + box.width // 2
    return [
        (box.x, box.y),
        (middle, box.y),
        (middle, box.y + box.height - 1),
        (box.x + box.width - 1, box.y),
    ]
