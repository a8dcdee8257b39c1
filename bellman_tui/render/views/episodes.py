"""The episodes view: returns term by term, or the curves of a method that learns."""

import numpy as np

from bellman_tui.engine.learning.learner import Learner
from bellman_tui.engine.learning.returns import Sampler, returns
from bellman_tui.model.names import counted
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas import Canvas
from bellman_tui.render.chart import Series, chart, histogram
from bellman_tui.render.diagram import diagram_panel
from bellman_tui.render.formula import coloured
from bellman_tui.render.numbers import read, rough, subscript
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.text import Line, aligned, bar, joined, shorten, width, window
from bellman_tui.render.working import shown, total


def _sampler(scene: Scene) -> Sampler | None:
    sampler = scene.bench.frame.sampler
    return sampler if sampler and sampler.start == scene.state else None


def upper_panel(scene: Scene, room: int, height: int) -> Panel:
    frame = scene.bench.frame
    if frame.learner:
        return diagram_panel(scene, room, height)
    if frame.weights is not None:
        weights = [
            [(f"w{subscript(i)}={scene.numbers.value(w)}", "")]
            for i, w in enumerate(frame.weights[-1], 1)
        ]
        rule = coloured("w ← w + α · mean of [ backup − V(s) ] · features(s)")
        return Panel([("Weights", "")], Canvas.of(prose([rule, [], joined(weights, "  ")], room)))
    return _histogram_panel(scene, room, height)


def _histogram_panel(scene: Scene, room: int, height: int) -> Panel:
    title = [
        (f"Returns from {scene.name}", ""),
        (" under π*" * (not scene.frame.backup.policy), "dim"),
    ]
    sampler = _sampler(scene)
    value = scene.numbers.value
    if not sampler or not sampler.returns:
        policy = "the policy" if scene.frame.backup.policy else "an optimal policy"
        text = (
            f"A value is the mean return of episodes that follow {policy}. n makes "
            "a move, space finishes an episode, and c runs hundreds."
        )
        return Panel(title, Canvas.of(prose([[(text, "dim")]], room)))
    true, error = float(sampler.table[sampler.start]), sampler.standard_error
    line: Line = [
        (
            f"◆ mean {value(sampler.mean)}" + ("" if error is None else f" ± {value(error)}"),
            "accent bold",
        )
    ]
    lines = [[*line, ("  true V ", "dim"), (value(true), "v bold")]]
    if cut := sum(episode.cut for episode in sampler.episodes):
        lines.append(
            [(f"{cut:,} cut at {scene.settings.max_moves} moves; V stands for their rest.", "dim")]
        )
    lines = prose(lines, room)
    canvas = Canvas(room, max(height, len(lines)))
    canvas.paste(Canvas.of(lines), 0, 0)
    if np.isfinite([sampler.mean, true]).all() and height - len(lines) >= 4:
        bars = histogram(
            np.array(sampler.returns), sampler.mean, error or 0, true, room, height - len(lines)
        )
        canvas.paste(bars, 0, len(lines))
    return Panel(
        title,
        canvas,
        [(f"{counted(len(sampler.returns), 'episode')} · ± std. error", "dim")],
    )


def lower_panel(scene: Scene, room: int, height: int) -> Panel:
    frame, sampler, mdp = scene.bench.frame, _sampler(scene), scene.mdp
    if rewards := scene.display.rewards:
        return _return_panel(
            scene, "Return of your rewards", [""] * len(rewards), list(rewards), None, room, height
        )
    if frame.learner:
        return _curves_panel(frame.learner, room, height)
    if frame.weights is not None:
        sweeps = frame.sweep + np.arange(1 - len(frame.weights), 1)
        inks = ("p", "pi", "q", "v", "r", "gamma", "good", "accent")
        series = [
            Series(f"w{subscript(i + 1)}", inks[i % 8], sweeps, w, f"{i + 1}")
            for i, w in enumerate(frame.weights.T[:9])
        ]
        return Panel([("Each weight, by sweep", "")], chart(series, room, height, unit="sweep"))
    if not sampler:
        lines = [
            coloured("G = r₁ + γ r₂ + γ² r₃ + …"),
            [("R lets you type rewards of your own.", "dim")],
        ]
        return Panel([("Return", "")], Canvas.of(prose(lines, room)))
    names = [
        f"{mdp.states[mdp.pair_state[move.pair]]} {mdp.action_name(move.pair)}"
        for move in sampler.path
    ]
    tail = sampler.tail if sampler.over and sampler.episodes[-1].cut else None
    title = f"Return of episode {len(sampler.episodes) + (not sampler.over):,}" + " so far" * (
        not sampler.over
    )
    return _return_panel(
        scene, title, names, [move.reward for move in sampler.path], tail, room, height
    )


def _return_panel(
    scene: Scene,
    title: str,
    names: list[str],
    rewards: list[float],
    tail: float | None,
    room: int,
    height: int,
) -> Panel:
    """Forwards, each reward times its weight; backwards, Gₜ = r + γGₜ₊₁. `tail` follows a cut."""
    numbers, gamma, hidden = scene.numbers, scene.settings.gamma, scene.display.hidden
    backwards, count = returns(rewards, gamma, tail or 0), len(rewards)
    if tail is not None:
        names, rewards = [*names, "cut: V"], [*rewards, tail]
    terms = [gamma**t * reward for t, reward in enumerate(rewards)]
    steps = window(
        len(rewards), max(height - 2, 1), len(rewards) - height // 2 + scene.display.scroll[1]
    )
    heads = ["t", "", "γᵗ", "", "", "r", "", "term", "  Gₜ", "", "r + γ Gₜ₊₁"]
    rows = [[(head, "dim") for head in heads]]
    for t in steps:
        weight = numbers.brief(gamma**t)
        reward = numbers.given(rewards[t]) if t < count else numbers.value(rewards[t])
        term = numbers.value(terms[t])
        g = numbers.value(backwards[t])
        row = [
            (str(t), "dim"),
            (shorten(names[t], room // 6), ""),
            (weight, "gamma"),
            (bar(gamma**t, room // 9), f"gamma:{16 - 4 * (t % 2)}"),
        ]
        row += [
            ("×", "dim"),
            (reward, "r"),
            (numbers.equals(read(weight) * read(reward), term), "dim"),
        ]
        row += [("?" if hidden else term, ""), (f"  {'?' if hidden else g}", "v")]
        if t < count and room >= 60 and not hidden:
            later, factor = numbers.value(backwards[t + 1]), formats.gamma(gamma)
            sign = numbers.equals(read(reward) + read(factor) * read(later), g)
            row += [(sign, "dim"), (f"{reward} + {factor} × {later}", "dim")]
        rows.append(row)
    if room < 60 or hidden:
        del rows[0][-2:]
    result: Line = [("G = ", "v"), ("?" if hidden else numbers.brief(backwards[0]), "v bold")]
    for kept in range(min(len(terms), room // 4), 0, -1) if not hidden else ():
        parts = [shown(numbers.brief(term), "") for term in terms[:kept]]
        parts += [shown(numbers.brief(sum(terms[kept:])), "dim")] * (kept < len(terms))
        summed, note = total(parts), f" (the last {len(terms) - kept})" * (kept < len(terms))
        line = [
            result[0],
            *summed.line,
            (note, "dim"),
            (f" {numbers.equals(summed.worked, result[1][0])} ", ""),
            result[1],
        ]
        if width(line) <= room:
            result = line
            break
    note = f"moves {steps.start} to {steps.stop - 1} of {count}" * (len(steps) < count)
    return Panel(
        [(title, "")],
        Canvas.of([*aligned(rows, "><><>>>>><<", 1), result]),
        [(note, "dim")] if note else [],
    )


def _curves_panel(learner: Learner, room: int, height: int) -> Panel:
    title = [("Learning curves", "")]
    if not learner.errors:
        return Panel(
            title, Canvas.of(prose([[("Finish an episode (space) or hundreds (c).", "dim")]], room))
        )
    counts, errors = np.array(learner.errors).T
    goal = "V*" if learner.kind == "q" else "Vπ"
    distance = Series(f"{rough(errors[-1])} from {goal} (RMS)", "v", counts, errors)
    played = [(n, each.reward) for n, each in enumerate(learner.episodes, 1) if each.from_start]
    canvas, half = Canvas(room, height), room // 2
    canvas.paste(chart([distance], half - 1, height, log=True, unit="episode"), 0, 0)
    if played:
        group = -(-len(played) // (2 * half))
        means = np.array(played[len(played) % group :]).reshape(-1, group, 2).mean(axis=1)
        label = "episode reward" if group == 1 else f"reward, mean of {group}"
        reward = Series(label, "r", means[:, 0].round(), means[:, 1])
        canvas.paste(chart([reward], room - half - 1, height, unit="episode"), half + 1, 0)
    note = f"{counted(learner.moves, 'move')}" + "; rewards from the start state" * (
        len(played) < len(learner.episodes)
    )
    return Panel(title, canvas, [(note, "dim")])
