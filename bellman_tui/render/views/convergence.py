"""The convergence view: the whole run of sweeps, past and to come, with the present marked."""

from collections.abc import Iterator

import numpy as np

from bellman_tui.engine.truth import truth
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import counted
from bellman_tui.render.canvas import Canvas
from bellman_tui.render.chart import Series, chart
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.text import Line, aligned, bar, shorten, width
from bellman_tui.render.views.backup import scroll
from bellman_tui.workbench.convergence import (
    EVERY_STATE_UP_TO,
    Trace,
    policy_iteration_cost,
    sweeps_needed,
    trace,
)
from bellman_tui.workbench.jobs import Pending


def _trace(scene: Scene) -> Trace:
    """It reaches the present sweep, and has the selected state's values."""
    frame = scene.bench.frame
    if frame.learning:
        raise InputError("this view is of exact sweeps; view 5 has this method's curves")
    state = None if scene.mdp.size <= EVERY_STATE_UP_TO else scene.state
    question = frame.backup, frame.origin[1], scene.settings.order, scene.settings.theta, state
    found, done = scene.studies.get(trace, *question, 1), frame.sweep - frame.origin[0]
    if done >= len(found.error):
        return scene.studies.get(trace, *question, 2 ** done.bit_length())
    return found


def _costs(scene: Scene) -> Iterator[tuple[str, int | None, str]]:
    """Each way's name, its backups, and how they were spent. Raises Pending part of the way."""
    frame, settings, start = scene.bench.frame, scene.settings, scene.bench.frame.origin[1]
    for order in "synchronous", "in-place":
        if order == settings.order:
            sweeps = _trace(scene).sweeps_needed
        else:
            sweeps = scene.studies.get(sweeps_needed, frame.backup, start, order, settings.theta)
        backups = sweeps and sweeps * len(scene.mdp.live)
        yield order.replace("-", " "), backups, counted(sweeps or 0, "sweep")
    cost = scene.studies.get(policy_iteration_cost, scene.scenario, settings, frame.policy, start)
    how = counted(cost.rounds, "round") + (
        f", {counted(cost.solves, 'solve')}" if cost.solves else ""
    )
    yield "policy iter.", cost.backups, how + (" to V*" if frame.backup.policy else "")


def facts_panel(scene: Scene, room: int, height: int) -> Panel:
    frame, settings = scene.bench.frame, scene.settings
    mine, first = _trace(scene), frame.origin[0]
    if not np.isfinite(scene.studies.get(truth, frame.backup).values).all():
        text = "Some true values are not numbers, so no sweeps can converge to them. Lower γ."
        return Panel.saying([("Convergence", "")], [[(text, "")]], room)
    k = frame.sweep - first
    now = f"Sweep {frame.sweep}: error {rough(mine.error[k])}"
    now += f", Δ {rough(mine.delta[k])}" if k else ""
    now += ", no γ bound." if mine.bound is None else f", bound {rough(mine.bound[k])}."
    if mine.optimal_from is None:
        greedy = f"Greedy policy is not optimal by sweep {first + len(mine.error) - 1}."
    else:
        greedy = f"Greedy policy is optimal from sweep {first + mine.optimal_from}."
    lines = prose([[(now, "")], [(greedy, "accent")]], room)
    lines += [[]] * (height - len(lines) > 5)
    lines += prose([[(f"Backups to come within θ = {rough(settings.theta)}:", "dim")]], room)

    costs: list[tuple[str, int | None, str]] = []
    waiting: Line = []
    try:
        costs.extend(_costs(scene))
    except Pending as progress:
        waiting = [(f"{progress} ", "accent"), ("Esc cancels.", "dim")]
    rows = [
        [
            (name, ""),
            ("too many" if count is None else f"{count:,}", "bold"),
            (f"in {how}" if count is not None else "", "dim"),
        ]
        for name, count, how in costs
    ]
    table: list[Line] = aligned(rows, "<><", 1)
    most = max([1, *(count or 0 for _, count, _ in costs)])
    spare = room - max(map(width, table), default=0) - 1
    lines += [
        [*line, (" " + bar((count or 0) / most, spare), "p")] if spare > 2 else line
        for line, (_, count, _) in zip(table, costs, strict=True)
    ]
    return Panel([("Convergence", "")], Canvas.of([*lines, waiting] if waiting else lines))


def plot_panel(scene: Scene, room: int, height: int) -> Panel:
    frame, found = scene.bench.frame, _trace(scene)
    sweeps = frame.origin[0] + np.arange(len(found.error))
    series = (
        [Series("γ bound", "gamma", sweeps, found.bound, "b")] if found.bound is not None else []
    )
    series += [
        Series("true error", "v", sweeps, found.error, "e"),
        Series("change Δ", "p", sweeps, found.delta, "d"),
    ]
    canvas, left = Canvas(room, height), room * 5 // 8 if room >= 60 else room
    canvas.paste(
        chart(series, left - 1, height, log=True, at=frame.sweep, unit="sweep (log scale ↑)"), 0, 0
    )
    if left < room:
        column = found.values[:, scene.state if found.values.shape[1] > 1 else 0]
        value = Series(f"V({shorten(scene.name, 16)})", "v", sweeps, column)
        canvas.paste(
            chart([value], room - left - 1, height, at=frame.sweep, unit="sweep"), left + 1, 0
        )
    return Panel([("Sweep by sweep", "")], canvas, [("┆ now; here ← → scrub", "dim")])


def arrow(scene: Scene, right: int, down: int) -> str | None:
    if not right:
        scroll(scene, 0, down)
        return None
    return "b" if right < 0 else "B" if scene.bench.history.can_go_forward else "space"
