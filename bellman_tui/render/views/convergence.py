"""The convergence view: the whole run of sweeps, past and to come, with the present marked."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from bellman_tui.locale import N_, _, ngettext, pgettext
from bellman_tui.model.errors import Refusal
from bellman_tui.model.numbers import Array
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart
from bellman_tui.render.canvas.text import Line, aligned, bar, line_width, shorten, text_width, wrap
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Panel, Scene, busy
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

_ORDERS = {"synchronous": N_("synchronous"), "in-place": N_("in place")}
_ROWS_FOR_COSTS = 5  # a blank row goes above them only if more than this are left
_LEAST_BAR_WIDTH = 3
_BAR_STYLES = ("p:18", "p:12")  # in turn, so that bars which touch stay distinct
_LEAST_WIDTH_FOR_TWO_CHARTS = 60
_NAME_WIDTH = 16


def _run(scene: Scene) -> SweepRun:
    if not scene.sweep_run:
        raise Refusal(
            N_("this view is of exact sweeps; view {keys.episodes_view} has this method's curves")
        )
    return scene.sweep_run


def _first_sweep(scene: Scene) -> int:
    """The count of sweeps when the run began."""
    return scene.report.sweeps.first_sweep if scene.report.sweeps else 0


def _sweeps_done(scene: Scene) -> int:
    return scene.float_frame.sweep - _first_sweep(scene)


def _history(scene: Scene) -> Trace:
    """The run's trace, which reaches the present sweep and has the selected state's values."""
    run = _run(scene)
    only_state = None if scene.mdp.size <= EVERY_STATE_UP_TO else scene.state
    history = scene.results.get(trace, run, only_state)
    done = _sweeps_done(scene)
    if done < len(history.error):
        return history
    next_power_of_two = 2 ** done.bit_length()  # so that it is not redone after every sweep
    return scene.results.get(trace, run, only_state, next_power_of_two)


# The upper pane: where the run stands, and what each way of converging costs.


class _Effort(NamedTuple):
    """How some backups are spent, in ever fewer words."""

    full: str
    brief: str
    briefest: str = ""


class _Cost(NamedTuple):
    """What one way of converging takes."""

    name: str
    backups: int | None  # None if it takes too many
    effort: _Effort


def facts_panel(scene: Scene, width: int, height: int) -> Panel:
    title = [(_("Convergence"), "")]
    history = _history(scene)
    true = scene.results.get(truth, scene.float_frame.backup)
    if not np.isfinite(true.values).all():
        text = _("Some true values are not numbers, so no sweeps can converge to them. Lower γ.")
        return Panel.saying(title, [[(text, "")]], width)

    errors = _errors(history, _sweeps_done(scene))
    in_full = _("Sweep {sweep}: {errors}.").format(sweep=scene.float_frame.sweep, errors=errors)
    lines = _full_or_brief(in_full, errors, "", width)
    if scene.mdp.decides:
        lines += _when_greedy_is_optimal(history, _first_sweep(scene), width)
    if height - len(lines) > _ROWS_FOR_COSTS:
        lines.append([])
    heading = _("Backups to come within θ = {theta}:").format(theta=rough(scene.settings.theta))
    lines += _full_or_brief(heading, _("Backups to come within θ:"), "dim", width)
    lines += _cost_lines(scene, width)
    return Panel(title, Canvas.of(lines))


def _full_or_brief(full: str, brief: str, style: str, width: int) -> list[Line]:
    text = full if text_width(full) <= width else brief
    return wrap([(text, style)], width)


def _errors(history: Trace, done: int) -> str:
    """The true error after so many sweeps, the last sweep's change, and the bound from γ."""
    figures = {"error": rough(history.error[done])}
    if done:
        figures["delta"] = rough(history.delta[done])
    if history.bound is not None:
        figures["bound"] = rough(history.bound[done])

    if history.bound is None and done:
        message = _("error {error}, Δ {delta}, no γ bound")
    elif history.bound is None:
        message = _("error {error}, no γ bound")
    elif done:
        message = _("error {error}, Δ {delta}, bound {bound}")
    else:
        message = _("error {error}, bound {bound}")
    return message.format(**figures)


def _when_greedy_is_optimal(history: Trace, first_sweep: int, width: int) -> list[Line]:
    if history.optimal_from is None:
        sweep = first_sweep + len(history.error) - 1
        full = _("The greedy policy is not optimal by sweep {sweep}.")
        brief = _("Greedy: not optimal by sweep {sweep}")
    else:
        sweep = first_sweep + history.optimal_from
        full = _("The greedy policy is optimal from sweep {sweep}.")
        brief = _("Greedy: optimal from sweep {sweep}")
    return _full_or_brief(full.format(sweep=sweep), brief.format(sweep=sweep), "accent", width)


def _cost_lines(scene: Scene, width: int) -> list[Line]:
    """The costs that are known so far, and the progress of the next."""
    costs = []
    progress_lines = []
    try:
        for cost in _costs(scene):
            costs.append(cost)
    except Pending as progress:
        progress_lines = wrap(busy(str(progress), scene.keys), width)
    return [*_cost_table(costs, width), *progress_lines]


def _costs(scene: Scene) -> Iterator[_Cost]:
    """Raises Pending at the first that is not ready."""
    for order in _ORDERS:
        yield _sweeping_cost(scene, order)
    yield _policy_iteration_cost(scene)


def _sweeping_cost(scene: Scene, order: str) -> _Cost:
    name = _(_ORDERS[order])
    if order == scene.settings.order:
        count = _history(scene).sweeps_needed
    else:
        count = scene.results.get(sweeps_needed, _run(scene)._replace(order=order))
    if count is None:
        return _Cost(name, None, _Effort("", ""))
    full = ngettext("in {count:,} sweep", "in {count:,} sweeps", count).format(count=count)
    brief = ngettext("{count:,} sweep", "{count:,} sweeps", count).format(count=count)
    return _Cost(name, count * len(scene.mdp.live), _Effort(full, brief))


def _policy_iteration_cost(scene: Scene) -> _Cost:
    frame = scene.float_frame
    first_values = _run(scene).first_values
    backups, rounds, solves = scene.results.get(
        policy_iteration_cost, scene.scenario, scene.settings, frame.policy, first_values
    )
    # Under a policy the sweeps head for Vπ, so the name says that this row goes further.
    name = _("PI to V*") if frame.backup.policy else _("policy iter.")
    in_rounds = ngettext("in {count:,} round", "in {count:,} rounds", rounds).format(count=rounds)
    if not solves:
        brief = ngettext("{count:,} round", "{count:,} rounds", rounds).format(count=rounds)
        return _Cost(name, backups, _Effort(in_rounds, brief))
    # A solve is work that is not among the backups, so the short forms keep a mark of it.
    solve_count = ngettext("{count:,} solve", "{count:,} solves", solves).format(count=solves)
    return _Cost(name, backups, _Effort(f"{in_rounds}, {solve_count}", _("+ solves"), "+"))


def _cost_table(costs: list[_Cost], width: int) -> list[Line]:
    """In the fullest wording that fits, with bars if there is room for them."""
    if not costs:
        return []
    for efforts in zip(*(cost.effort for cost in costs), strict=True):
        table = aligned(list(map(_cost_row, costs, efforts)), "<><", gap=1)
        table_width = max(map(line_width, table))
        if table_width <= width:
            break

    bar_width = width - table_width - 1
    if bar_width >= _LEAST_BAR_WIDTH:
        backups = [cost.backups or 0 for cost in costs]
        most = max(*backups, 1)
        for line, count, style in zip(table, backups, cycle(_BAR_STYLES)):
            line.append((" " + bar(count / most, bar_width), style))
    return table


def _cost_row(cost: _Cost, effort: str) -> Line:
    if cost.backups is None:
        return [(cost.name, ""), (_("too many"), "bold"), ("", "")]
    return [(cost.name, ""), (f"{cost.backups:,}", "bold"), (effort, "dim")]


# The lower pane: the charts.


def plot_panel(scene: Scene, width: int, height: int) -> Panel:
    history = _history(scene)
    sweeps = _first_sweep(scene) + np.arange(len(history.error))
    canvas = Canvas(width, height)
    has_two_charts = width >= _LEAST_WIDTH_FOR_TWO_CHARTS
    divide = width * 5 // 8 if has_two_charts else width
    canvas.paste(_error_chart(scene, history, sweeps, divide - 1, height), 0, 0)
    if has_two_charts:
        value_chart = _value_chart(scene, history, sweeps, width - divide - 1, height)
        canvas.paste(value_chart, divide + 1, 0)
    note = _("┆ is now; {keys.left} {keys.right} in this pane scrub").format(keys=scene.keys)
    return Panel([(_("Sweep by sweep"), "")], canvas, [(note, "dim")])


def _error_chart(scene: Scene, history: Trace, sweeps: Array, width: int, height: int) -> Canvas:
    series = []
    if history.bound is not None:
        series.append(Series(_("γ bound"), "gamma", sweeps, history.bound, "b"))
    series.append(Series(_("true error"), "v", sweeps, history.error, "e"))
    series.append(Series(_("change Δ"), "p", sweeps, history.delta, "d"))
    now = scene.float_frame.sweep
    unit = _("sweep (log scale ↑)")
    return chart(series, width, height, keys=scene.keys, log=True, at=now, unit=unit)


def _value_chart(scene: Scene, history: Trace, sweeps: Array, width: int, height: int) -> Canvas:
    column = scene.state if scene.mdp.size <= EVERY_STATE_UP_TO else 0
    label = f"V({shorten(scene.name, _NAME_WIDTH)})"
    series = [Series(label, "v", sweeps, history.values[:, column])]
    now = scene.float_frame.sweep
    return chart(series, width, height, keys=scene.keys, at=now, unit=pgettext("axis", "sweep"))
