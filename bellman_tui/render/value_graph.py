"""The values of a small graph: nodes, dim edges, and the selected state's edges lit."""

from bellman_tui.render.canvas import Box, Canvas
from bellman_tui.render.graph_layout import Layout, is_dense, lay_out, positions
from bellman_tui.render.text import Line, shorten, size
from bellman_tui.render.values import Choice, Values, paper
from bellman_tui.render.wires import Point, Wires

_HEADS = {(1, 0): "▸▶", (-1, 0): "◂◀", (0, 1): "▾▼", (0, -1): "▴▲"}


def graph_layout(values: Values, room: int, height: int) -> Layout | None:
    scenario, least = values.scenario, values.number_width
    at = positions(scenario)
    rows = 3 if at is None else min(len(set(at[:, 1].round(1))), 3)
    tall = 3 if height >= 5 * rows - 2 else 2  # the third line holds the actions
    least = max(least, min(room // 7, 13))  # in a wide pane, leave room for the actions
    only = values.selected if is_dense(scenario.mdp) else None
    for longest in 16, 8:
        names = (size(name) for name in scenario.mdp.states)
        widths = tuple(max(min(name, longest), least) + 2 for name in names)
        if layout := lay_out(scenario, widths, tall, room, height, only):
            return layout
    return None


def draw_graph(values: Values, layout: Layout, room: int, height: int) -> Canvas:
    mdp, canvas, wires = values.scenario.mdp, Canvas(room, height), Wires()
    states = list(range(mdp.size))
    choices = values.choices(states)
    for (source, _), route in layout.routes.items():
        lit = source == values.selected
        wires.add(route, "accent" if lit else "faint", heavy=lit, rank=lit)
    wires.draw(canvas)
    for (source, _), route in sorted(
        layout.routes.items(), key=lambda r: r[0][0] == values.selected
    ):
        (x, y), (to_x, to_y), lit = route[-2], route[-1], source == values.selected
        canvas.put(x, y, _HEADS[to_x - x, to_y - y][lit], "accent" if lit else "dim")
    for state, box, heat in zip(states, layout.boxes, values.papers(states), strict=True):
        loops = any(
            mdp.next_state[i] == state and not mdp.ends[i]
            for k in mdp.pairs(state)
            for i in mdp.outcomes(k)
        )
        for y in range(box.y, box.y + box.height):
            canvas.put(box.x, y, " " * box.width)
        canvas.paint(box, "bar" if heat == paper(0) else heat)
        canvas.mark(box, ("state", state))
        canvas.mark(box, ("node", state))  # arrows go by where these are drawn
        ink = (
            "accent bold" if state == values.selected else "dim" if mdp.terminal[state] else "bold"
        )
        canvas.centre(box.x, box.y, box.width, [(shorten(mdp.states[state], box.width - 2), ink)])
        canvas.put(
            box.x, box.y, "↺" if loops else "", "accent" if state == values.selected else "dim"
        )
        canvas.write(box.x + box.width - 1, box.y, values.flag(state))
        canvas.centre(box.x, box.y + 1, box.width, values.number(state, box.width - 2))
        if box.height > 2:
            canvas.centre(
                box.x, box.y + 2, box.width, values.remark(state, choices.get(state, []), box.width)
            )
    if not values.hidden:
        _label_edges(canvas, values, layout, choices.get(values.selected, []))
    return canvas


def _label_edges(canvas: Canvas, values: Values, layout: Layout, choices: list[Choice]) -> None:
    """Write each action's Q beside the edge that it most likely leaves by, if there is room."""
    mdp, state = values.scenario.mdp, values.selected
    lit = {
        point for (source, _), route in layout.routes.items() if source == state for point in route
    }
    taken = {route[-2] for route in layout.routes.values()} | lit

    def free(x: int, y: int, length: int, clear: bool) -> bool:
        spots = [(x + i, y) for i in range(length)]
        if x < 0 or x + length > canvas.width or not 0 <= y < canvas.height:
            return False
        if any(spot in taken or any(box.holds(*spot) for box in layout.boxes) for spot in spots):
            return False
        return not clear or all(canvas.glyphs[y][at] == " " for at, _ in spots)

    for pair, choice in zip(mdp.pairs(state), choices, strict=True):
        onward = [(mdp.next_state[i] != state, mdp.probability[i], -i) for i in mdp.outcomes(pair)]
        after = int(mdp.next_state[-max(onward)[2]])
        box = layout.boxes[state]
        route = layout.routes.get((state, after), [])[1:-1] or _around(box)
        value = values.numbers.value(choice.q, 10)
        label = f"{'↺ ' * (after == state)}Q {value}"
        texts = [f"{shorten(choice.action, 10)} {label}"] * (len(choices) > 1 and canvas.width > 50)
        texts += [label, value]
        middle_out = sorted(route, key=lambda point: abs(route.index(point) - len(route) // 2))
        spots = (
            (at, y + dy, text)
            for clear in (True, False)
            for text in (texts if clear else texts[-2:])
            for x, y in middle_out
            for at, dy in (
                (x - size(text) // 2, -1),
                (x - size(text) // 2, 1),
                (x + 2, 0),
                (x - size(text) - 1, 0),
            )
            if free(at, y + dy, size(text), clear)
        )
        if spot := next(spots, None):
            x, y, text = spot
            line: Line = [(text, "q bold" if choice.best else "q")]
            taken |= {(at, y) for at in range(x - 1, canvas.write(x, y, line) + 1)}


def _around(box: Box) -> list[Point]:
    middle = box.x + box.width // 2
    return [
        (box.x, box.y),
        (middle, box.y),
        (middle, box.y + box.height - 1),
        (box.x + box.width - 1, box.y),
    ]
