"""The episodes view: returns term by term, or the curves of a method that learns."""

import math
from itertools import cycle

import numpy as np

from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.locale import _, ngettext, pgettext
from bellman_tui.model.numbers import Array
from bellman_tui.render.backup.diagram import diagram_panel
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart, histogram
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import Line, first_that_fits, joined, line_width
from bellman_tui.render.numbers import rough, subscript
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.views.return_table import return_panel
from bellman_tui.workbench.report import ExperienceReport

_LEAST_HISTOGRAM_HEIGHT = 4
_WEIGHT_STYLES = ("p", "pi", "q", "v", "r", "gamma", "good", "accent")
_MOST_WEIGHTS_PLOTTED = 9  # each line is marked with one digit
_POINTS_PER_COLUMN = 2  # of a chart


def upper_panel(scene: Scene, width: int, height: int) -> Panel:
    if scene.report.experience:
        return diagram_panel(scene, width, height)
    if scene.report.weights is not None:
        return _weights_panel(scene, scene.report.weights[-1], width)
    return _histogram_panel(scene, width, height)


def lower_panel(scene: Scene, width: int, height: int) -> Panel:
    if scene.display.rewards:
        rewards = list(scene.display.rewards)
        names = [""] * len(rewards)
        return return_panel(scene, _("Return of your rewards"), names, rewards, None, width, height)
    if scene.report.experience:
        return _curves_panel(scene, scene.report.experience, width, height)
    if scene.report.weights is not None:
        return _weight_curves_panel(scene, scene.report.weights, width, height)
    if sampler := _sampler(scene):
        return _episode_panel(scene, sampler, width, height)
    hint = _("{keys.rewards} lets you type rewards of your own.").format(keys=scene.keys)
    lines = [coloured("G = r₁ + γ r₂ + γ² r₃ + …"), [(hint, "dim")]]
    return Panel.saying([(pgettext("of an episode", "Return"), "")], lines, width)


# Returns from the selected state.


def _sampler(scene: Scene) -> ReturnSampler | None:
    """The returns gathered so far, if they are from the selected state."""
    sampler = scene.float_frame.sampler
    return sampler if sampler and sampler.start == scene.state else None


def _histogram_panel(scene: Scene, width: int, height: int) -> Panel:
    title = _histogram_title(scene, width - 2)
    sampler = _sampler(scene)
    if not sampler or not sampler.returns:
        return Panel.saying(title, [[(_how_to_gather_returns(scene), "dim")]], width)

    lines = prose([*_mean_and_true_value(scene, sampler, width), *_cuts(scene, sampler)], width)
    canvas = Canvas(width, max(height, len(lines)))
    canvas.paste(Canvas.of(lines), 0, 0)
    true = sampler.true_values[sampler.start]
    rows_left = height - len(lines)
    if np.isfinite([sampler.mean, true]).all() and rows_left >= _LEAST_HISTOGRAM_HEIGHT:
        error = sampler.standard_error or 0
        bars = histogram(np.array(sampler.returns), sampler.mean, error, true, width, rows_left)
        canvas.paste(bars, 0, len(lines))

    count = len(sampler.returns)
    note = ngettext("{count:,} episode · ± std. error", "{count:,} episodes · ± std. error", count)
    return Panel(title, canvas, [(note.format(count=count), "dim")])


def _histogram_title(scene: Scene, width: int) -> Line:
    title = [(_("Returns from {state}").format(state=scene.name), "")]
    if scene.frame.backup.policy:
        return first_that_fits([title], width)
    policy = pgettext("returns", "under π*")
    return first_that_fits([[*title, (f" {policy}", "dim")], [*title, (", π*", "dim")]], width)


def _how_to_gather_returns(scene: Scene) -> str:
    if scene.frame.backup.policy:
        meaning = _("A value is the mean return of episodes that follow the policy.")
    else:
        meaning = _("A value is the mean return of episodes that follow an optimal policy.")
    keys = _(
        "{keys.small_step} makes a move, {keys.step} finishes an episode, "
        "and {keys.run} runs hundreds."
    )
    return f"{meaning} {keys.format(keys=scene.keys)}"


def _mean_and_true_value(scene: Scene, sampler: ReturnSampler, width: int) -> list[Line]:
    """On one line, if they fit."""
    mean = scene.numbers.value(sampler.mean)
    error = sampler.standard_error
    if error is None:
        text = _("◆ mean {mean}").format(mean=mean)
    else:
        text = _("◆ mean {mean} ± {error}").format(mean=mean, error=scene.numbers.value(error))
    true = scene.numbers.value(sampler.true_values[sampler.start])
    lines = [[(text, "accent bold")], styled(_("true V {value}"), "dim", value=[(true, "v bold")])]
    one_line = joined(lines, "  ", style="")
    return [one_line] if line_width(one_line) <= width else lines


def _cuts(scene: Scene, sampler: ReturnSampler) -> list[Line]:
    """A line on the episodes that were cut short, if any were."""
    count = sum(episode.cut for episode in sampler.environment.episodes)
    if not count:
        return []
    message = ngettext(
        "{count:,} cut at {moves} moves; V stands for their rest.",
        "{count:,} cut at {moves} moves; V stands for their rest.",
        count,
    )
    return [[(message.format(count=count, moves=scene.settings.max_moves), "dim")]]


def _episode_panel(scene: Scene, sampler: ReturnSampler, width: int, height: int) -> Panel:
    """The return of the last episode, or of the one under way."""
    mdp = scene.mdp
    environment = sampler.environment
    names = []
    for move in environment.episode:
        names.append(f"{mdp.states[mdp.pair_state[move.pair]]}, {mdp.action_name(move.pair)}")
    rewards = [move.reward for move in environment.episode]

    finished = len(environment.episodes)
    tail = None
    if environment.is_over:
        title = _("Return of episode {number:,}").format(number=finished)
        if environment.episodes[-1].cut:
            tail = sampler.tail
    else:
        title = _("Return of episode {number:,} so far").format(number=finished + 1)
    return return_panel(scene, title, names, rewards, tail, width, height, environment.is_over)


# A method that fits weights.


def _weights_panel(scene: Scene, weights: Array, width: int) -> Panel:
    entries = [
        [(f"w{subscript(number)}={scene.numbers.value(weight)}", "")]
        for number, weight in enumerate(weights, 1)
    ]
    paragraphs = [
        coloured(_("w ← w + α · mean[ gap · features ]")),
        coloured(_("gap = backup − V(s)")),
        [],
        joined(entries, "  "),
    ]
    return Panel.saying([(_("Weights"), "")], paragraphs, width)


def _weight_curves_panel(scene: Scene, weights_by_sweep: Array, width: int, height: int) -> Panel:
    last_sweep = scene.float_frame.sweep
    sweeps = np.arange(last_sweep - len(weights_by_sweep), last_sweep) + 1
    styles = cycle(_WEIGHT_STYLES)
    series = [
        Series(f"w{subscript(number)}", next(styles), sweeps, weight, str(number))
        for number, weight in enumerate(weights_by_sweep.T[:_MOST_WEIGHTS_PLOTTED], 1)
    ]
    canvas = chart(series, width, height, keys=scene.keys, unit=pgettext("axis", "sweep"))
    return Panel([(_("Each weight, by sweep"), "")], canvas)


# A method that learns from experience.


def _curves_panel(scene: Scene, experience: ExperienceReport, width: int, height: int) -> Panel:
    title = [(_("Learning curves"), "")]
    keys = scene.keys
    if not experience.errors:
        hint = _("Finish an episode ({keys.step}) or hundreds ({keys.run}).").format(keys=keys)
        return Panel.saying(title, [[(hint, "dim")]], width)

    canvas = Canvas(width, height)
    half = width // 2
    unit = pgettext("axis", "episode")
    errors = _error_curve(scene, experience)
    canvas.paste(chart([errors], half - 1, height, keys=keys, log=True, unit=unit), 0, 0)
    if rewards := _reward_curve(experience, most_points=_POINTS_PER_COLUMN * half):
        canvas.paste(chart([rewards], width - half - 1, height, keys=keys, unit=unit), half + 1, 0)

    count = experience.move_count
    notes = [ngettext("{count:,} move", "{count:,} moves", count).format(count=count)]
    if not all(episode.from_start for episode in experience.episodes):
        notes.append(_("rewards from the start state"))
    return Panel(title, canvas, [("; ".join(notes), "dim")])


def _error_curve(scene: Scene, experience: ExperienceReport) -> Series:
    episode_counts, errors = np.array(experience.errors).T
    goal = "V*" if scene.float_frame.estimate.kind == "q" else "Vπ"
    label = _("{error} from {goal} (RMS)").format(error=rough(errors[-1]), goal=goal)
    return Series(label, "v", episode_counts, errors)


def _reward_curve(experience: ExperienceReport, most_points: int) -> Series | None:
    """The reward of each episode from the start state or, if they are many, of each group."""
    numbered_rewards = [
        (number, episode.reward)
        for number, episode in enumerate(experience.episodes, 1)
        if episode.from_start
    ]
    if not numbered_rewards:
        return None
    group_size = math.ceil(len(numbered_rewards) / most_points)
    left_over = len(numbered_rewards) % group_size  # the oldest, so that the latest all count
    groups = np.array(numbered_rewards[left_over:]).reshape(-1, group_size, 2)
    numbers, rewards = groups.mean(axis=1).T
    if group_size == 1:
        label = _("episode reward")
    else:
        label = _("reward, mean of {count}").format(count=group_size)
    return Series(label, "r", numbers.round(), rewards)
