"""The value pane: a grid, a graph or a table, whichever fits the model."""

from collections.abc import Sequence

import numpy as np

from bellman_tui.model.numbers import Number, floats, magnitude
from bellman_tui.render.backup.equation import holds
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, aligned, bar, line_width, shorten, some_of, window
from bellman_tui.render.numbers import subscript
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.values.graph import draw_graph, graph_layout
from bellman_tui.render.values.graph_layout import positions
from bellman_tui.render.values.grid import cell_size, draw_grid, draw_overview, has_compass
from bellman_tui.render.values.values import Values


def values_of(scene: Scene) -> Values:
    frame, plain = scene.frame, scene.float_frame
    values = Values(scene.scenario, frame.backup, frame.estimate, scene.numbers, scene.state)
    values.lit, values.decisions = scene.lit, scene.decisions(frame.backup, frame.estimate)
    values.changed = plain.change.changed
    values.hidden, values.sampled = scene.display.hidden, scene.tree.sampled is not None
    if values.hidden and not scene.display.rewards:
        values.masked = not scene.tree.root.is_action and holds(scene)
    sweeps, experience = frame.report.sweeps, scene.report.experience
    if sweeps and sweeps.waiting:
        values.pending = sweeps.waiting.v(frame.backup), sweeps.next_state
    if experience:
        values.agent = experience.position
    elif scene.workbench.gathers_returns and plain.sampler:
        values.agent = plain.sampler.environment.position
    if experience and scene.report.from_weights and scene.truth:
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
    style, derived = letter.lower(), letter.lower() != frame.estimate.kind
    if frame.solved:
        name = f"{letter}π" if frame.backup.policy else f"{letter}*"
    else:
        name = letter + ("" if scene.report.experience or derived else subscript(frame.sweep))
    source = f" from {frame.estimate.kind.upper()}" if derived else ""
    return [("Values ", ""), (name, style), (source, "dim")]


def value_panel(scene: Scene, width: int, height: int, values: Values) -> Panel:
    title, note = _title(scene), ""
    if scene.scenario.grid and scene.display.overview:
        low, high = map(scene.numbers.value, values.extent)
        canvas, note = draw_overview(values, width, height), f"{low} to {high}"
    elif is_grid(scene, values):
        canvas, note = draw_grid(values, width, height, shows_q(scene))
    elif shows_q(scene):
        canvas, note = _draw_q_table(values, scene.workbench.pair, width, height)
    elif positions(scene.scenario) is not None and (layout := graph_layout(values, width, height)):
        canvas, note = draw_graph(values, layout, width, height)
    else:
        canvas, note = _draw_table(values, width, height)
    if values.true is not None and any("±" in row for row in canvas.glyphs):
        note = "± how far from V*"
    if _shows_next_sweeps_actions(scene):
        coming = scene.frame.sweep + 1
        ways = f"actions are greedy for sweep {coming}", f"actions are for sweep {coming}"
        notes = (f"{note}; {way}" if note else way for way in ways)
        note = next((each for each in notes if len(each) <= width - 5), note)
    return Panel(title, canvas, [(note, "dim")])


def _shows_next_sweeps_actions(scene: Scene) -> bool:
    """Beside Vₖ stand the actions that the next sweep takes, which need not earn Vₖ."""
    frame, display = scene.frame, scene.display
    if frame.backup.policy or frame.solved or not scene.report.sweeps or frame.estimate.kind == "q":
        return False
    return scene.mdp.decides and not (display.hidden or display.show_q or display.overview)


def state_rows(
    lines: list[Line], states: Sequence[int], selected: int, width: int, heading: int = 0
) -> Canvas:
    """Lines for states, after some heading lines: clickable, with the selected one lit."""
    canvas = Canvas.of(lines, width)
    for y, state in enumerate(states, heading):
        canvas.mark(Box(0, y, canvas.width, 1), ("state", state))
        if state == selected:
            canvas.paint(Box(0, y, canvas.width, 1), "cursor")
    return canvas


def _with_bars(rows: list[Line], numbers: list[Number], width: int, share: float) -> list[Line]:
    """The rows as columns, each with a bar for its number in this share of the room left."""
    lines = aligned(rows, "<<<<>", 0)
    bars = int((width - line_width(lines[0]) - 1) * share)
    return [
        [
            *line,
            (
                bar(abs(x) if x == x else 0, bars).ljust(bars + 1),
                "glow-:14" if x < 0 else "glow+:14",
            ),
        ]
        for line, x in zip(lines, map(float, numbers), strict=True)
    ]


def _name(values: Values, state: int, width: int) -> Line:
    name = shorten(values.scenario.mdp.states[state], max(width // 3, 4))
    return [
        *(values.flag(state) or [(" ", "")]),
        (name, "accent bold" if state == values.selected else ""),
        (" ", ""),
    ]


def _draw_table(values: Values, width: int, height: int) -> tuple[Canvas, str]:
    mdp, (low, high) = values.scenario.mdp, values.extent
    states = window(mdp.size, height, values.selected)
    rows = [
        [*_name(values, state, width), *values.number(state, values.number_width)]
        for state in states
    ]
    lines = _with_bars(rows, list(floats(values.v[states]) / (max(high, -low) or 1)), width, 0.55)
    choices = values.choices(list(states))
    for line, state in zip(lines, states, strict=True):
        if mdp.decides or mdp.terminal[state] or values.pending or values.true is not None:
            line += values.remark(state, choices.get(state, []), width - line_width(line))
    return state_rows(lines, states, values.selected, width), some_of(states, mdp.size, "state")


def _draw_q_table(values: Values, pair: int | None, width: int, height: int) -> tuple[Canvas, str]:
    """A row for each action, around this one."""
    mdp = values.scenario.mdp
    pairs = window(
        len(mdp.action), height, int(mdp.first_pair[values.selected]) if pair is None else pair
    )
    states = mdp.pair_state[pairs].tolist()
    choices = values.choices(sorted(set(states)))
    shown = [
        choices[state][k - mdp.pairs(state).start] for k, state in zip(pairs, states, strict=True)
    ]
    rows = []
    for i, (state, (action, q, _, best)) in enumerate(zip(states, shown, strict=True)):
        name = _name(values, state, width * 3 // 4) if state not in states[:i] else [("", "")] * 3
        value = values.numbers.value(q, values.number_width + 2)
        mark = (" ◀ " if best else "   ", "accent")
        rows.append(
            [
                *name,
                (shorten(action, width // 4) + " ", ""),
                (value, "q bold" if best else "q"),
                mark,
            ]
        )
    sizes = floats(np.array([choice.q for choice in shown]))
    lines = _with_bars(rows, list(sizes / (magnitude(sizes) or 1)), width, 1)
    note = some_of(pairs, len(mdp.action), "action")
    return state_rows(lines, states, values.selected, width), note
