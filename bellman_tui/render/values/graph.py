"""The values of a small graph: nodes, dim edges, and the selected state's edges lit."""

import math
from itertools import product
from typing import NamedTuple

from bellman_tui.locale import _
from bellman_tui.model.mdp import MDP
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import shorten, text_width
from bellman_tui.render.canvas.wires import Wires
from bellman_tui.render.values.edge_labels import label_edges
from bellman_tui.render.values.graph_layout import (
    Edge,
    Layout,
    NodeSizes,
    is_dense,
    is_small,
    lay_out,
)
from bellman_tui.render.values.values import BRACKETS_WIDTH, Choice, Picture, Values, heat_role

_SHORT_NODE = 2  # rows: the name and the value
_TALL_NODE = 3  # and the actions
_NAME_WIDTHS = (16, 8)  # the most that a name may take, the roomier first
_MOST_PADDED_WIDTH = 13  # that a wide pane pads a short name to
_NODES_PER_TIER = 3
_MOST_TIERS = 3
_ROWS_BETWEEN_TIERS = 3

_ARROWHEADS = {(1, 0): "▸", (-1, 0): "◂", (0, 1): "▾", (0, -1): "▴"}
_LARGE_ARROWHEADS = {(1, 0): "▶", (-1, 0): "◀", (0, 1): "▼", (0, -1): "▲"}


def graph_layout(values: Values, width: int, height: int) -> Layout | None:
    """The roomiest layout that fits, if any does."""
    mdp = values.scenario.mdp
    if not is_small(mdp):
        return None
    only_from = values.selected if is_dense(mdp) else None
    least_width = max(values.number_width, min(width // 7, _MOST_PADDED_WIDTH))
    for node_height, most_width in product(_node_heights(mdp, height), _NAME_WIDTHS):
        widths = []
        for state in range(mdp.size):
            wanted_width = min(_wanted_width(mdp, state, node_height), most_width)
            widths.append(max(wanted_width, least_width) + BRACKETS_WIDTH)
        sizes = NodeSizes(tuple(widths), node_height)
        if layout := lay_out(values.scenario, sizes, Box(0, 0, width, height), only_from):
            return layout
    return None


def _node_heights(mdp: MDP, pane_height: int) -> list[int]:
    """The heights to try. A row for the actions must leave room between tiers for the edges."""
    tiers = min(math.ceil(mdp.size / _NODES_PER_TIER), _MOST_TIERS)
    needed_height = tiers * _TALL_NODE + (tiers - 1) * _ROWS_BETWEEN_TIERS
    if mdp.decides and pane_height >= needed_height:
        return [_TALL_NODE, _SHORT_NODE]
    return [_SHORT_NODE]


def _wanted_width(mdp: MDP, state: int, node_height: int) -> int:
    """Between the node's brackets. An action may use their columns too."""
    width = text_width(mdp.states[state])
    if node_height == _TALL_NODE:
        for pair in mdp.pairs(state):
            width = max(width, text_width(mdp.action_name(pair)) - BRACKETS_WIDTH)
    return width


def draw_graph(values: Values, layout: Layout, width: int, height: int) -> Picture:
    """The picture and, if some edges are dashed, what that means."""
    mdp = values.scenario.mdp
    states = list(range(mdp.size))
    choices = values.choices(states)
    heat_levels = values.heat_levels(states)
    is_used = _edges_in_use(mdp, choices)

    canvas = Canvas(width, height)
    _draw_edges(canvas, layout, is_used, values.selected)
    shows_errors = False
    for state, box in enumerate(layout.boxes):
        canvas.paint(box, heat_role(heat_levels[state]) if heat_levels[state] else "bar")
        _draw_node(canvas, box, values, state, is_used)
        if box.height == _TALL_NODE:
            remark = values.remark(state, choices.get(state, []), box.width)
            canvas.centre(box.x, box.bottom - 1, box.width, remark.line)
            if remark.shows_error:
                shows_errors = True

    selected_choices = choices.get(values.selected, [])
    if len(selected_choices) > 1 and not (values.hidden or values.sampled):
        label_edges(canvas, values, layout, selected_choices)
    has_dashes = not all(is_used[edge] for edge in layout.routes)
    return Picture(canvas, _meaning_of_dashes(values) if has_dashes else "", shows_errors)


def _meaning_of_dashes(values: Values) -> str:
    if values.backup.policy:
        return _("┄ never under π")
    if values.decisions and values.decisions.onward.any():
        return _("┄ not best, or no progress")
    return _("┄ not best")


def _edges_in_use(mdp: MDP, choices: dict[int, list[Choice]]) -> dict[Edge, bool]:
    """For every edge and loop, whether an action that is taken can go that way."""
    is_used: dict[Edge, bool] = {}
    for state, state_choices in choices.items():
        # While the learner predicts the actions none is taken, and no edge may give them away.
        is_secret = not any(choice.taken for choice in state_choices)
        for pair, choice in zip(mdp.pairs(state), state_choices, strict=True):
            for next_state in _next_states(mdp, pair):
                if choice.taken or is_secret:
                    is_used[state, next_state] = True
                else:
                    is_used.setdefault((state, next_state), False)
    return is_used


def _next_states(mdp: MDP, pair: int) -> set[int]:
    """An outcome that ends the episode leads nowhere, unless it is to a terminal state."""
    return {
        int(mdp.next_state[outcome])
        for outcome in mdp.outcomes(pair)
        if not mdp.ends[outcome] or mdp.terminal[mdp.next_state[outcome]]
    }


class _Emphasis(NamedTuple):
    """How much an edge stands out. The greater is drawn over the lesser."""

    leaves_selected: bool
    is_used: bool

    @property
    def style(self) -> str:
        if self.leaves_selected:
            return "accent"
        return "dim" if self.is_used else "faint"


def _draw_edges(canvas: Canvas, layout: Layout, is_used: dict[Edge, bool], selected: int) -> None:
    emphases = {}
    for source, target in layout.routes:
        emphases[source, target] = _Emphasis(source == selected, is_used[source, target])
    edges = sorted(emphases, key=lambda edge: emphases[edge])

    wires = Wires()
    for rank, edge in enumerate(edges):
        emphasis = emphases[edge]
        heavy = emphasis.leaves_selected and emphasis.is_used
        wires.add(layout.routes[edge], emphasis.style, heavy, rank, dashed=not emphasis.is_used)
    wires.draw(canvas)

    for edge in edges:
        emphasis = emphases[edge]
        (x, y), (node_x, node_y) = layout.routes[edge][-2:]
        arrowheads = _LARGE_ARROWHEADS if emphasis.leaves_selected else _ARROWHEADS
        canvas.put(x, y, arrowheads[node_x - x, node_y - y], emphasis.style)


def _draw_node(
    canvas: Canvas, box: Box, values: Values, state: int, is_used: dict[Edge, bool]
) -> None:
    """The state's name, between the mark of its loop and its flag, and its value below."""
    for y in range(box.y, box.bottom):
        canvas.put(box.x, y, " " * box.width)  # over the ends of its edges
    canvas.mark(box, ("state", state))
    canvas.mark(box, ("node", state))  # the arrow keys go by where these are drawn

    inner_width = box.width - BRACKETS_WIDTH
    name = shorten(values.scenario.mdp.states[state], inner_width)
    style = _name_style(values, state)
    canvas.centre(box.x, box.y, box.width, [(name, style)])
    loop = (state, state)
    if loop in is_used:
        canvas.put(box.x, box.y, "↺", style if is_used[loop] else "dim")
    canvas.write(box.right - 1, box.y, values.flag(state))
    canvas.centre(box.x, box.y + 1, box.width, values.number(state, inner_width))


def _name_style(values: Values, state: int) -> str:
    if state == values.selected:
        return "accent bold"
    return "dim" if values.scenario.mdp.terminal[state] else "bold"
