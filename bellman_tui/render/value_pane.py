"""The value pane: a grid, a graph or a table, whichever fits the model."""

import numpy as np

from bellman_tui.render.canvas import Box, Canvas
from bellman_tui.render.graph_layout import positions
from bellman_tui.render.numbers import subscript
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.text import Line, aligned, bar, shorten, size, width, window
from bellman_tui.render.value_graph import draw_graph, graph_layout
from bellman_tui.render.value_grid import cell_size, draw_grid, draw_overview, has_compass
from bellman_tui.render.values import Choice, Values
from bellman_tui.render.working import rank


def values_of(scene: Scene) -> Values:
    frame, plain = scene.frame, scene.bench.frame
    values = Values(scene.scenario, frame.backup, frame.estimate, scene.numbers, scene.state)
    values.lit, values.changed, values.hidden = (
        scene.lit,
        plain.change.changed,
        scene.display.hidden,
    )
    if frame.other and not frame.in_place:
        values.pending = frame.other.v(frame.backup), frame.place
    walker = plain.sampler if scene.bench.gathers_returns else plain.learner
    values.agent = walker.agent if walker else None
    if plain.learner and plain.learner.approximates and scene.truth:
        values.true = scene.truth.values
    if scene.settings.gamma == 1 and scene.truth and scene.truth.loops:
        values.looping = np.zeros(scene.mdp.size, bool)
        values.looping[np.concatenate(scene.truth.loops)] = True
    return values


def shows_q(scene: Scene) -> bool:
    return scene.display.show_q and not scene.display.hidden


def is_grid(scene: Scene, values: Values) -> bool:
    return bool(scene.scenario.grid) and (not shows_q(scene) or has_compass(values))


def wanted_size(scene: Scene, values: Values) -> tuple[int, int] | None:
    """The least room that shows a whole grid; None for anything else."""
    if not scene.scenario.grid or not is_grid(scene, values):
        return None
    rows, columns = scene.scenario.grid.cells.state_at.shape
    wide, tall = cell_size(values, shows_q(scene))
    return columns * wide, rows * tall


def _title(scene: Scene) -> Line:
    frame, letter = scene.frame, "Q" if shows_q(scene) else "V"
    ink, derived = letter.lower(), letter.lower() != frame.estimate.kind
    if frame.solved:
        name = f"{letter}π" if frame.backup.policy else f"{letter}*"
    else:
        name = letter + ("" if frame.learner or derived else subscript(frame.sweep))
    source = f" from {frame.estimate.kind.upper()}" * derived
    return [("Values ", ""), (name, ink), (source, "dim")]


def value_panel(scene: Scene, room: int, height: int, values: Values) -> Panel:
    title, note = _title(scene), ""
    if scene.scenario.grid and scene.display.overview:
        low, high = map(scene.numbers.value, values.extent)
        canvas, note = draw_overview(values, room, height), f"{low} to {high}"
    elif is_grid(scene, values):
        canvas, note = draw_grid(values, room, height, shows_q(scene))
    elif (
        not shows_q(scene)
        and positions(scene.scenario) is not None
        and (layout := graph_layout(values, room, height))
    ):
        canvas = draw_graph(values, layout, room, height)
    else:
        canvas, note = _draw_table(values, room, height, shows_q(scene))
    if values.true is not None and not note:
        note = "± error against max Q*"
    return Panel(title, canvas, [(note, "dim")] if note else [])


def state_rows(
    lines: list[Line], states: range, selected: int, room: int, heading: int = 0
) -> Canvas:
    """Lines that stand for states, after some heading lines: clickable, with the selected one lit."""
    canvas = Canvas.of(lines, room)
    for y, state in enumerate(states, heading):
        canvas.mark(Box(0, y, canvas.width, 1), ("state", state))
        if state == selected:
            canvas.paint(Box(0, y, canvas.width, 1), "cursor")
    return canvas


def which_states(states: range, count: int) -> str:
    return (
        f"states {states.start + 1:,} to {states.stop:,} of {count:,}"
        if len(states) < count
        else ""
    )


def _draw_table(values: Values, room: int, height: int, show_q: bool) -> tuple[Canvas, str]:
    mdp = values.scenario.mdp
    states = window(mdp.size, height, values.selected)
    choices, wide = values.choices(list(states)), values.number_width
    rows = [
        [
            *(values.flag(state) or [(" ", "")]),
            (
                shorten(mdp.states[state], max(room // 3, 4)),
                "accent bold" if state == values.selected else "",
            ),
            (" ", ""),
            *values.number(state, wide),
        ]
        for state in states
    ]
    lines = aligned(rows, "<<<>", 0)
    spare = room - width(lines[0]) - 1 if lines else 0
    low, high = values.extent
    base = 0.9 * low if low > high / 2 else 0
    bars = 0 if show_q else spare * 11 // 20
    for line, state in zip(lines, states, strict=True):
        mine, value = choices.get(state, []), float(values.v[state])
        share = 0 if value != value else (abs(value) - base) / (max(high, -low) - base or 1)
        line.append((bar(share, bars).ljust(bars + 1), "glow-:14" if value < 0 else "glow+:14"))
        line += (
            _q_list(values, mine, spare)
            if show_q and mine
            else values.remark(state, mine, spare - bars)
        )
    return state_rows(lines, states, values.selected, room), which_states(states, mdp.size)


def _q_list(values: Values, choices: list[Choice], room: int) -> Line:
    """Every action's Q if they fit; otherwise the best ones, and a count of the rest."""
    texts = [
        f"{shorten(c.action, 8)} {values.numbers.value(c.q, values.number_width)}" for c in choices
    ]
    if sum(size(text) + 2 for text in texts) - 2 > room:
        order = sorted(range(len(choices)), key=lambda i: rank(choices[i].q), reverse=True)
        texts, choices = [texts[i] for i in order], [choices[i] for i in order]
        room -= 4
    line: Line = []
    for shown, (text, choice) in enumerate(zip(texts, choices, strict=True)):
        if width(line) + size(text) > room:
            return [*line, (f"+{len(texts) - shown}", "dim")]
        line += [(text, "q bold underline" if choice.taken else "q"), ("  ", "")]
    return line[:-1]
