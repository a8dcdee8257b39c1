"""The convergence view: the whole run of sweeps, past and to come, with the present marked."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bellman_tui.model.errors import InputError
from bellman_tui.model.names import counted
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart
from bellman_tui.render.canvas.text import Line, aligned, bar, line_width, shorten, text_width
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Panel, Scene, busy, prose
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.convergence import (
    EVERY_STATE_UP_TO,
    SweepRun,
    Trace,
    policy_iteration_cost,
    sweeps_needed,
    trace,
)
from bellman_tui.workbench.jobs import Pending


def _trace(scene: Scene) -> Trace:
    """It reaches the present sweep, and has the selected state's values."""
    run = _run(scene)
    state = None if scene.mdp.size <= EVERY_STATE_UP_TO else scene.state
    found, done = scene.results.get(trace, run, state), scene.float_frame.sweep - _first(scene)
    if done >= len(found.error):
        return scene.results.get(trace, run, state, 2 ** done.bit_length())
    return found


def _run(scene: Scene) -> SweepRun:
    if not scene.sweep_run:
        raise InputError("this view is of exact sweeps; view 5 has this method's curves")
    return scene.sweep_run


def _first(scene: Scene) -> int:
    return scene.report.sweeps.first_sweep if scene.report.sweeps else 0


class _Cost(NamedTuple):
    name: str
    backups: int | None
    spent: tuple[str, ...]  # how, in ever shorter ways


def _costs(scene: Scene) -> Iterator[_Cost]:
    """Raises Pending part of the way."""
    frame, settings, start = scene.float_frame, scene.settings, _run(scene).first_values
    for order in "synchronous", "in-place":
        if order == settings.order:
            sweeps = _trace(scene).sweeps_needed
        else:
            sweeps = scene.results.get(sweeps_needed, _run(scene)._replace(order=order))
        backups, how = sweeps and sweeps * len(scene.mdp.live), counted(sweeps or 0, "sweep")
        yield _Cost(order.replace("-", " "), backups, (f"in {how}", how, ""))
    cost = scene.results.get(policy_iteration_cost, scene.scenario, settings, frame.policy, start)
    rounds, goal = counted(cost.rounds, "round"), "to V*" if frame.backup.policy else ""
    solves = f", {counted(cost.solves, 'solve')}" if cost.solves else ""
    # A solve is work that is not among the backups, so the short forms keep a mark of it.
    brief = "+ solves" if cost.solves else rounds
    name = "PI to V*" if goal else "policy iter."
    yield _Cost(name, cost.backups, (f"in {rounds}{solves}", brief, "+" if cost.solves else ""))


def _cost_table(costs: list[_Cost], width: int) -> list[Line]:
    for brevity in range(3):
        rows = [
            [(name, ""), ("too many", "bold"), ("", "")]
            if backups is None
            else [(name, ""), (f"{backups:,}", "bold"), (spent[brevity], "dim")]
            for name, backups, spent in costs
        ]
        table = aligned(rows, "<><", 1)
        if (spare := width - max(map(line_width, table), default=0) - 1) >= -1:
            break
    most = max([1, *(cost.backups or 0 for cost in costs)])
    for i, (line, cost) in enumerate(zip(table, costs, strict=True)):
        if spare > 2:
            line.append((" " + bar((cost.backups or 0) / most, spare), f"p:{18 - 6 * (i % 2)}"))
    return table


def facts_panel(scene: Scene, width: int, height: int) -> Panel:
    frame, title = scene.float_frame, [("Convergence", "")]
    mine, first = _trace(scene), _first(scene)
    if not np.isfinite(scene.results.get(truth, frame.backup).values).all():
        text = "Some true values are not numbers, so no sweeps can converge to them. Lower γ."
        return Panel.saying(title, [[(text, "")]], width)

    def fitting(style: str, *ways: str) -> list[Line]:
        return prose(
            [[(next((way for way in ways if text_width(way) <= width), ways[-1]), style)]], width
        )

    k = frame.sweep - first
    now = f"error {rough(mine.error[k])}" + (f", Δ {rough(mine.delta[k])}" if k else "")
    now += ", no γ bound" if mine.bound is None else f", bound {rough(mine.bound[k])}"
    lines = fitting("", f"Sweep {frame.sweep}: {now}.", now)
    if scene.mdp.decides:
        when = f"not optimal by sweep {first + len(mine.error) - 1}"
        if mine.optimal_from is not None:
            when = f"optimal from sweep {first + mine.optimal_from}"
        lines += fitting("accent", f"The greedy policy is {when}.", f"Greedy: {when}")
    lines += [[]] if height - len(lines) > 5 else []
    theta = rough(scene.settings.theta)
    lines += fitting("dim", f"Backups to come within θ = {theta}:", "Backups to come within θ:")
    costs: list[_Cost] = []
    waiting: list[Line] = []
    try:
        costs.extend(_costs(scene))
    except Pending as progress:
        waiting = prose([busy(str(progress), scene.keys)], width)
    return Panel(title, Canvas.of([*lines, *_cost_table(costs, width), *waiting]))


def plot_panel(scene: Scene, width: int, height: int) -> Panel:
    frame, found = scene.float_frame, _trace(scene)
    sweeps = _first(scene) + np.arange(len(found.error))
    series = (
        [Series("γ bound", "gamma", sweeps, found.bound, "b")] if found.bound is not None else []
    )
    series += [
        Series("true error", "v", sweeps, found.error, "e"),
        Series("change Δ", "p", sweeps, found.delta, "d"),
    ]
    canvas, left = Canvas(width, height), width * 5 // 8 if width >= 60 else width
    canvas.paste(
        chart(series, left - 1, height, log=True, at=frame.sweep, unit="sweep (log scale ↑)"), 0, 0
    )
    if left < width:
        column = found.values[:, scene.state if found.values.shape[1] > 1 else 0]
        value = Series(f"V({shorten(scene.name, 16)})", "v", sweeps, column)
        canvas.paste(
            chart([value], width - left - 1, height, at=frame.sweep, unit="sweep"), left + 1, 0
        )
    return Panel([("Sweep by sweep", "")], canvas, [("┆ is now; ← → in this pane scrub", "dim")])
