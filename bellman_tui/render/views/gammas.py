"""The γ view: several discounts side by side, and the map of where decisions change."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.names import counted
from bellman_tui.model.problem import Problem
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart
from bellman_tui.render.canvas.text import Line, aligned, plain, shorten, some_of, truncate, window
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.values.grid import draw_grid
from bellman_tui.render.values.panel import state_rows
from bellman_tui.render.values.values import Values
from bellman_tui.workbench.discounts import describe, optimum, q_curves, simplest_gamma, switches

if TYPE_CHECKING:
    from bellman_tui.solver.gammas import Switch

_STYLES = ("q", "r", "pi", "p", "good", "gamma")


def map_panel(scene: Scene, width: int, height: int) -> Panel:
    mdp, gamma = scene.mdp, scene.settings.gamma
    found, title = scene.results.get(switches, mdp), [("Where the best actions change", "")]
    if not found:
        return Panel.saying(
            title, [[("The same actions are best at every γ between 0 and 1.", "")]], width
        )
    index = min(range(len(found)), key=lambda i: abs(found[i].gamma - gamma))
    switch, span = found[index], max(width - 5, 1)
    states = sorted(switch.states.tolist(), key=lambda state: state != scene.state)
    changes = ", ".join(describe(mdp, switch, state) for state in states[:12])
    line: Line = [
        (f"γ = {formats.gamma(simplest_gamma(switch))}", "gamma bold"),
        (f" changes {counted(len(states), 'state')}. ", "dim"),
        (changes, ""),
    ]
    lines = prose([line], width)
    if len(lines) > (most := max(height // 4, 2)):
        lines[most - 1 :] = [truncate([*lines[most - 1], (" " * width, "")], width)]
    canvas = Canvas(width, max(height, 2 + len(lines)))
    canvas.write(0, 0, [("0 ", "dim"), ("─" * (span + 1), "faint"), (" 1", "dim")])
    for each in [*found, switch]:
        canvas.put(2 + round(each.gamma * span), 0, "◆" if each is switch else "┃", "gamma bold")
    canvas.put(2 + round(gamma * span), 1, "▲", "accent")
    canvas.paste(Canvas.of(lines), 0, 2)
    if (tall := height - 2 - len(lines)) >= 4:
        canvas.paste(_curves(scene, found, index, states[0], width, tall), 0, 2 + len(lines))
    return Panel(title, canvas, [(f"{index + 1} of {len(found)}; < > jump", "dim")])


def _curves(
    scene: Scene, found: list["Switch"], index: int, state: int, width: int, height: int
) -> Canvas:
    """The state's rival actions around the switch, less their mean, so the crossing shows."""
    mdp, switch = scene.mdp, found[index]
    apart = [abs(other.gamma - switch.gamma) for other in found if other is not switch]
    reach = min(0.05, switch.gamma, (1 - switch.gamma) / 2, *apart)
    gammas = tuple(np.linspace(switch.gamma - reach, switch.gamma + reach, 11).tolist())
    pairs = mdp.pairs(state)
    q = scene.results.get(q_curves, scene.float_frame.problem, gammas)[:, pairs]
    rivals = np.flatnonzero((switch.below | switch.above)[pairs]).tolist()
    rivals = rivals[: len(_STYLES)]
    mean = q[:, rivals].mean(axis=1)
    series = [
        Series(
            f"Q({shorten(mdp.states[state], 10)}, {shorten(mdp.action_name(pairs[i]), 10)})",
            style,
            np.array(gammas),
            q[:, i] - mean,
            str(n),
        )
        for n, (i, style) in enumerate(zip(rivals, _STYLES, strict=False), 1)
    ]
    return chart(series, width, height, at=switch.gamma, unit="Q − mean, by γ")


def side_by_side_panel(scene: Scene, width: int, height: int) -> Panel:
    mdp, gammas, grid = scene.mdp, scene.display.gammas, scene.scenario.grid
    pictures = []
    for gamma in gammas:
        estimate = scene.results.get(optimum, Problem(mdp, gamma))
        numbers = replace(scene.numbers, exact=False)
        backup = Backup(Problem(mdp, gamma))
        decisions = scene.decisions(backup, estimate)
        pictures.append(Values(scene.scenario, backup, estimate, numbers, scene.state, decisions))
    heads = [f"γ {formats.gamma(gamma)}" for gamma in gammas]
    title, each = [("Optimal values at other discounts", "")], (width + 1) // len(gammas) - 1
    rows, columns = grid.cells.state_at.shape if grid else (height, width)
    if (
        2 * rows < height
        and columns * (max(values.number_width for values in pictures) + 1) <= each
    ):
        canvas = Canvas(width, height)
        tall = min(height - 1, 3 * rows)
        for i, values in enumerate(pictures):
            canvas.centre(i * (each + 1), 0, each, [(heads[i], "gamma bold")])
            canvas.paste(draw_grid(values, each, tall)[0], i * (each + 1), 1)
        return Panel(title, canvas, [("G changes them", "dim")])
    states = window(mdp.size, height - 1, scene.state)
    table = [
        [("", "")],
        *(
            [(("▸" if state == scene.state else "") + shorten(mdp.states[state], 14), "bold")]
            for state in states
        ),
    ]
    for head, values in zip(heads, pictures, strict=True):
        choices = values.choices(list(states))
        table[0] += [(head, "gamma bold"), ("", "")]
        for row, state in zip(table[1:], states, strict=True):
            remark = values.remark(
                state, choices.get(state, []), max((width - 16) // len(gammas) - 12, 4)
            )
            row += [(values.numbers.value(values.v[state]), "v"), (plain(remark), remark[-1][1])]
    canvas = state_rows(aligned(table, ">" + "><" * len(gammas)), states, scene.state, width, 1)
    return Panel(
        title,
        canvas,
        [("; ".join(filter(None, [some_of(states, mdp.size, "state"), "G changes them"])), "dim")],
    )
