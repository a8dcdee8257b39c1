"""The episodes view: returns term by term, or the curves of a method that learns."""

import numpy as np

from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.model.names import counted
from bellman_tui.render.backup.diagram import diagram_panel
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.chart import Series, chart, histogram
from bellman_tui.render.canvas.text import Line, first_that_fits, joined, line_width
from bellman_tui.render.numbers import rough, subscript
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.views.return_table import return_panel
from bellman_tui.workbench.report import ExperienceReport


def _sampler(scene: Scene) -> ReturnSampler | None:
    sampler = scene.float_frame.sampler
    return sampler if sampler and sampler.start == scene.state else None


def upper_panel(scene: Scene, width: int, height: int) -> Panel:
    frame = scene.float_frame
    if frame.report.experience:
        return diagram_panel(scene, width, height)
    if frame.report.weights is not None:
        weights = [
            [(f"w{subscript(i)}={scene.numbers.value(w)}", "")]
            for i, w in enumerate(frame.report.weights[-1], 1)
        ]
        rule = map(coloured, ["w ← w + α · mean[ gap · features ]", "gap = backup − V(s)"])
        return Panel.saying([("Weights", "")], [*rule, [], joined(weights, "  ")], width)
    return _histogram_panel(scene, width, height)


def _histogram_panel(scene: Scene, width: int, height: int) -> Panel:
    whose = ("",) if scene.frame.backup.policy else (" under π*", ", π*")
    titles = [[(f"Returns from {scene.name}", ""), (each, "dim")] for each in whose]
    title = first_that_fits(titles, width - 2)
    sampler = _sampler(scene)
    value = scene.numbers.value
    if not sampler or not sampler.returns:
        policy = "the policy" if scene.frame.backup.policy else "an optimal policy"
        text = (
            f"A value is the mean return of episodes that follow {policy}. n makes "
            "a move, space finishes an episode, and c runs hundreds."
        )
        return Panel.saying(title, [[(text, "dim")]], width)
    true, error = sampler.true_values[sampler.start], sampler.standard_error
    line: Line = [
        (
            f"◆ mean {value(sampler.mean)}" + ("" if error is None else f" ± {value(error)}"),
            "accent bold",
        )
    ]
    truly: Line = [("true V ", "dim"), (value(true), "v bold")]
    lines = (
        [[*line, ("  ", ""), *truly]] if line_width(line + truly) + 2 <= width else [line, truly]
    )
    if cut := sum(episode.cut for episode in sampler.environment.episodes):
        lines.append(
            [(f"{cut:,} cut at {scene.settings.max_moves} moves; V stands for their rest.", "dim")]
        )
    lines = prose(lines, width)
    canvas = Canvas(width, max(height, len(lines)))
    canvas.paste(Canvas.of(lines), 0, 0)
    if np.isfinite([sampler.mean, true]).all() and height - len(lines) >= 4:
        bars = histogram(
            np.array(sampler.returns), sampler.mean, error or 0, true, width, height - len(lines)
        )
        canvas.paste(bars, 0, len(lines))
    return Panel(
        title, canvas, [(f"{counted(len(sampler.returns), 'episode')} · ± std. error", "dim")]
    )


def lower_panel(scene: Scene, width: int, height: int) -> Panel:
    frame, sampler, mdp = scene.float_frame, _sampler(scene), scene.mdp
    if typed := scene.display.rewards:
        return return_panel(
            scene, "Return of your rewards", [""] * len(typed), list(typed), None, width, height
        )
    if frame.report.experience:
        return _curves_panel(frame.report.experience, frame.estimate.kind, width, height)
    if frame.report.weights is not None:
        sweeps = frame.sweep + np.arange(1 - len(frame.report.weights), 1)
        styles = ("p", "pi", "q", "v", "r", "gamma", "good", "accent")
        series = [
            Series(f"w{subscript(i + 1)}", styles[i % 8], sweeps, w, f"{i + 1}")
            for i, w in enumerate(frame.report.weights.T[:9])
        ]
        return Panel([("Each weight, by sweep", "")], chart(series, width, height, unit="sweep"))
    if not sampler:
        lines = [
            coloured("G = r₁ + γ r₂ + γ² r₃ + …"),
            [("R lets you type rewards of your own.", "dim")],
        ]
        return Panel.saying([("Return", "")], lines, width)
    names = [
        f"{mdp.states[mdp.pair_state[move.pair]]}, {mdp.action_name(move.pair)}"
        for move in sampler.environment.episode
    ]
    tail = (
        sampler.tail
        if sampler.environment.is_over and sampler.environment.episodes[-1].cut
        else None
    )
    number = len(sampler.environment.episodes) + (not sampler.environment.is_over)
    title = f"Return of episode {number:,}{'' if sampler.environment.is_over else ' so far'}"
    rewards = [move.reward for move in sampler.environment.episode]
    return return_panel(
        scene, title, names, rewards, tail, width, height, sampler.environment.is_over
    )


def _curves_panel(learner: ExperienceReport, kind: str, width: int, height: int) -> Panel:
    title = [("Learning curves", "")]
    if not learner.errors:
        return Panel.saying(title, [[("Finish an episode (space) or hundreds (c).", "dim")]], width)
    counts, errors = np.array(learner.errors).T
    goal = "V*" if kind == "q" else "Vπ"
    distance = Series(f"{rough(errors[-1])} from {goal} (RMS)", "v", counts, errors)
    played = [(n, each.reward) for n, each in enumerate(learner.episodes, 1) if each.from_start]
    canvas, half = Canvas(width, height), width // 2
    canvas.paste(chart([distance], half - 1, height, log=True, unit="episode"), 0, 0)
    if played:
        group = -(-len(played) // (2 * half))
        means = np.array(played[len(played) % group :]).reshape(-1, group, 2).mean(axis=1)
        label = "episode reward" if group == 1 else f"reward, mean of {group}"
        reward = Series(label, "r", means[:, 0].round(), means[:, 1])
        canvas.paste(chart([reward], width - half - 1, height, unit="episode"), half + 1, 0)
    note = f"{counted(learner.move_count, 'move')}" + (
        "; rewards from the start state" if len(played) < len(learner.episodes) else ""
    )
    return Panel(title, canvas, [(note, "dim")])
