"""The γ view: several discounts side by side, and the map of where decisions change."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.locale import _, ngettext
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import Line, aligned, plain, shorten, truncate, window, wrap
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.values.grid import draw_grid
from bellman_tui.render.values.tables import row_heading, state_rows, states_note
from bellman_tui.render.values.values import Values
from bellman_tui.workbench.discounts import describe, optimum, q_curves, simplest_gamma, switches

if TYPE_CHECKING:
    from bellman_tui.solver.gammas import Switch

_SCALE_ROWS = 2  # the line from 0 to 1, and the pointer under it
_MOST_STATES_DESCRIBED = 12
_LEAST_CHART_HEIGHT = 4
_CURVE_STYLES = ("q", "r", "pi", "p", "good", "gamma")
_CURVE_POINTS = 11
_MOST_REACH = 0.05  # of the curves, to each side of the switch
_LABEL_NAME_WIDTH = 10

_GRID_CELL_HEIGHT = 3
_ROW_NAME_WIDTH = 14
_NAME_COLUMN_WIDTH = _ROW_NAME_WIDTH + 2
_VALUE_COLUMN_WIDTH = 12  # with its gaps
_LEAST_ACTIONS_WIDTH = 4


# The upper pane: where the best actions change.


def map_panel(scene: Scene, width: int, height: int) -> Panel:
    title = [(_("Where the best actions change"), "")]
    every_switch = scene.results.get(switches, scene.mdp)
    if not every_switch:
        text = _("The same actions are best at every γ between 0 and 1.")
        return Panel.saying(title, [[(text, "")]], width)

    gamma = scene.settings.gamma
    distances = [abs(switch.gamma - gamma) for switch in every_switch]
    nearest = distances.index(min(distances))
    switch = every_switch[nearest]
    others = [other for other in every_switch if other is not switch]
    states = sorted(switch.states.tolist(), key=lambda state: state != scene.state)

    lines = _at_most(max(height // 4, 2), _description(scene, switch, states), width)
    chart_top = _SCALE_ROWS + len(lines)
    canvas = Canvas(width, max(height, chart_top))
    _draw_scale(canvas, switch, others, gamma)
    canvas.paste(Canvas.of(lines), 0, _SCALE_ROWS)
    if height - chart_top >= _LEAST_CHART_HEIGHT:
        series = _rival_curves(scene, switch, others, states[0])
        unit = _("Q − mean, by γ")
        curves = chart(
            series, width, height - chart_top, keys=scene.keys, at=switch.gamma, unit=unit
        )
        canvas.paste(curves, 0, chart_top)

    note = _("{number} of {count}; {keys.previous_switch} {keys.next_switch} jump")
    note = note.format(number=nearest + 1, count=len(every_switch), keys=scene.keys)
    return Panel(title, canvas, [(note, "dim")])


def _description(scene: Scene, switch: "Switch", states: list[int]) -> Line:
    gamma = formats.gamma(simplest_gamma(switch))
    changes = [describe(scene.mdp, switch, state) for state in states[:_MOST_STATES_DESCRIBED]]
    message = ngettext(
        "{gamma} changes {count:,} state. {changes}",
        "{gamma} changes {count:,} states. {changes}",
        len(states),
    )
    return styled(
        message,
        "dim",
        gamma=[(f"γ = {gamma}", "gamma bold")],
        count=len(states),
        changes=[(", ".join(changes), "")],
    )


def _at_most(rows: int, paragraph: Line, width: int) -> list[Line]:
    """The paragraph, wrapped, and cut short if it takes more rows than this."""
    lines = wrap(paragraph, width)
    if len(lines) <= rows:
        return lines
    overflowing = [*lines[rows - 1], (" " * width, "")]  # so that it is marked as cut
    return [*lines[: rows - 1], truncate(overflowing, width)]


def _draw_scale(canvas: Canvas, switch: "Switch", others: list["Switch"], gamma: float) -> None:
    """A line from 0 to 1 with the switches on it, and a pointer at the present γ."""
    length = max(canvas.width - len("0  1"), 2)
    left = canvas.put(0, 0, "0 ", "dim")
    canvas.write(left, 0, [("─" * length, "faint"), (" 1", "dim")])

    def column(discount: float) -> int:
        return left + round(discount * (length - 1))

    for other in others:
        canvas.put(column(other.gamma), 0, "┃", "gamma bold")
    canvas.put(column(switch.gamma), 0, "◆", "gamma bold")
    canvas.put(column(gamma), 1, "▲", "accent")


def _rival_curves(
    scene: Scene, switch: "Switch", others: list["Switch"], state: int
) -> list[Series]:
    """The state's rival actions around the switch, less their mean, so the crossing shows."""
    mdp = scene.mdp
    distances = [abs(other.gamma - switch.gamma) for other in others]
    reach = min(_MOST_REACH, switch.gamma, (1 - switch.gamma) / 2, *distances)
    gammas = np.linspace(switch.gamma - reach, switch.gamma + reach, _CURVE_POINTS)
    q = scene.results.get(q_curves, scene.float_frame.problem, tuple(gammas.tolist()))

    rivals = [pair for pair in mdp.pairs(state) if switch.below[pair] or switch.above[pair]]
    rivals = rivals[: len(_CURVE_STYLES)]
    mean = q[:, rivals].mean(axis=1)
    name = shorten(mdp.states[state], _LABEL_NAME_WIDTH)
    series = []
    for number, (pair, style) in enumerate(zip(rivals, _CURVE_STYLES, strict=False), 1):
        action = shorten(mdp.action_name(pair), _LABEL_NAME_WIDTH)
        series.append(Series(f"Q({name}, {action})", style, gammas, q[:, pair] - mean, str(number)))
    return series


# The lower pane: the optimal values at several discounts.


def side_by_side_panel(scene: Scene, width: int, height: int) -> Panel:
    title = [(_("Optimal values at other discounts"), "")]
    optima = [_optimal_values(scene, gamma) for gamma in scene.display.gammas]
    notes = [_("{keys.discounts} changes them").format(keys=scene.keys)]
    grid_width = (width + 1) // len(optima) - 1  # with a column between each two
    if _grids_fit(scene, optima, grid_width, height):
        canvas = Canvas(width, height)
        _draw_grids(canvas, scene, optima, grid_width)
    else:
        states = window(scene.mdp.size, height - 1, scene.state)
        canvas = _table(scene, optima, states, width)
        notes.insert(0, states_note(states, scene.mdp.size))
    return Panel(title, canvas, [("; ".join(filter(None, notes)), "dim")])


def _optimal_values(scene: Scene, gamma: float) -> Values:
    problem = replace(scene.float_frame.problem, gamma=gamma)
    backup = Backup(problem)
    estimate = scene.results.get(optimum, problem)
    return Values(
        scene.scenario,
        backup,
        estimate,
        replace(scene.numbers, exact=False),
        selected=scene.state,
        decisions=scene.decisions(backup, estimate),
    )


def _heading(values: Values) -> Line:
    return [(f"γ {formats.gamma(values.backup.problem.gamma)}", "gamma bold")]


def _grids_fit(scene: Scene, optima: list[Values], grid_width: int, height: int) -> bool:
    """Whether each whole grid fits under its heading, with two rows to a cell."""
    if not scene.scenario.grid:
        return False
    rows, columns = scene.scenario.grid.cells.state_at.shape
    cell_width = max(values.number_width for values in optima) + 1
    return bool(2 * rows < height and columns * cell_width <= grid_width)


def _draw_grids(canvas: Canvas, scene: Scene, optima: list[Values], grid_width: int) -> None:
    assert scene.scenario.grid
    rows, _columns = scene.scenario.grid.cells.state_at.shape
    grid_height = min(canvas.height - 1, _GRID_CELL_HEIGHT * rows)
    for place, values in enumerate(optima):
        x = place * (grid_width + 1)
        canvas.centre(x, 0, grid_width, _heading(values))
        canvas.paste(draw_grid(values, grid_width, grid_height, scene.keys).canvas, x, 1)


def _table(scene: Scene, optima: list[Values], states: range, width: int) -> Canvas:
    """A row for each state, with its value and its actions at each discount."""
    width_per_gamma = (width - _NAME_COLUMN_WIDTH) // len(optima)
    actions_width = max(width_per_gamma - _VALUE_COLUMN_WIDTH, _LEAST_ACTIONS_WIDTH)
    headings: Line = [("", "")]
    rows = [
        [row_heading(scene.mdp.states[state], _ROW_NAME_WIDTH, state == scene.state)]
        for state in states
    ]
    for values in optima:
        headings += [*_heading(values), ("", "")]
        choices = values.choices(list(states))
        for row, state in zip(rows, states, strict=True):
            remark = values.remark(state, choices.get(state, []), actions_width).line
            _text, style = remark[-1]  # a column of the table has only one style
            row += [(values.numbers.value(values.v[state]), "v"), (plain(remark), style)]
    lines = aligned([headings, *rows], ">" + "><" * len(optima))
    return state_rows(lines, states, scene.state, width, heading_rows=1)
