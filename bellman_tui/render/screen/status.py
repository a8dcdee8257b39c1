"""The header, which names the conventions, and the status line, which says what just happened."""

import numpy as np

from bellman_tui.model.names import counted
from bellman_tui.model.numbers import distance, floats
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.text import (
    Line,
    joined,
    line_width,
    plain,
    shorten,
    text_width,
    truncate,
)
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Scene
from bellman_tui.workbench.convergence import astray
from bellman_tui.workbench.methods import METHODS


def _items(scene: Scene, brevity: int) -> tuple[list[Line], list[Line]]:
    """The conventions and the progress. Each has a wording for each brevity; the last repeats."""
    frame, settings, timing = scene.workbench.frame, scene.settings, scene.scenario.reward_timing
    left: list[Line] = []
    right: list[Line] = []

    def say(side: list[Line], style: str, *ways: str) -> None:
        if text := ways[min(brevity, len(ways) - 1)]:
            side.append([(text, style)])

    if (method := METHODS[settings.method].title) != "sweeps":
        say(left, "accent", method, method, method.replace("policy iteration", "PI"))
    followed = scene.tree.backup.policy  # SARSA's backups follow its own ε-greedy policy
    say(left, "bold", "expectation" if followed else "optimality")
    if followed:
        name, short = shorten(followed.name, 24), f"π {shorten(followed.name, 15)}"
        say(left, "pi", f"policy {name}", f"π {name}", short, short, "")
    say(left, "gamma", f"γ {formats.gamma(settings.gamma)}")
    if not frame.learning:
        full, order = ("in place", "in place") if frame.in_place else ("synchronous", "sync")
        say(left, "", full, order, order, order, order, "")
        if frame.estimate.kind == "q":
            say(left, "q", "Q table", "Q table", "Q", "Q", "")
    if timing:
        say(left, "dim", f"reward on {timing}", f"r on {timing}", timing, "")

    say(right, "bold", f"sweep {frame.sweep}{'+' if frame.place else ''}")
    if frame.learner:
        count = len(frame.learner.episodes)
        say(right, "bold", *[f"episode {count}"] * 2, *[f"ep {count}"] * 3, "")
    if frame.solved:
        say(right, "good", "true values", "true values", "true", "true", "")
    elif frame.delta is not None:
        change = f"Δ {rough(frame.delta)}"
        if frame.settled and change == f"Δ {rough(settings.theta)}":  # only by rounding
            change = "Δ < θ"
        say(right, "good" if frame.settled else "", *[change] * 5, "")
    return left, right


def conventions(scene: Scene) -> str:
    left, right = _items(scene, 0)
    return plain(joined(left + right, " · "))


def header(scene: Scene, width: int, unsaved: bool = False) -> Line:
    """The backup, γ and the sweep are always there; the rest shortens, then goes."""
    title = scene.scenario.title + ("*" if unsaved else "")
    for brevity, for_title in enumerate((30, 14, 0, 0, 0, 0)):
        left, right = _items(scene, brevity)
        spare = width - line_width(joined(left + right, " · ")) - 3
        if spare >= min(text_width(title), for_title):
            break
    else:
        return joined(right + left[::-1], " ")
    name = f" {plain(truncate([(title, '')], spare))}  " if spare > 7 else " "
    line: Line = [(name, "accent bold"), *joined(left, " · ")]
    progress = joined(right, " · ")
    return [*line, (" " * (width - line_width(line) - line_width(progress) - 1), ""), *progress]


def loop_warning(scene: Scene) -> str:
    """At γ = 1, the loop that makes values infinite or undefined, and what to do about it."""
    if not (found := scene.truth) or not found.loops:
        return ""
    loop = next((each for each in found.loops if scene.state in each), found.loops[0])
    names = ", ".join(shorten(scene.mdp.states[state], 16) for state in loop[:3].tolist())
    names += f" and {len(loop) - 3:,} more" if len(loop) > 3 else ""
    value = float(found.values[loop[0]])
    if value > 0:
        effect, remedy = "gains for ever: inf", "edit it (e)"
    else:
        effect = "loses for ever: -inf" if value < 0 else "gains and loses for ever: undefined"
        remedy = "give it a way out (e)"
    if scene.frame.backup.policy:
        remedy = "change the policy (i, e)"
    others = f" ({counted(len(found.loops) - 1, 'other loop')} too)" if len(found.loops) > 1 else ""
    return f"∞ The loop {names}{others} {effect}. Lower γ or {remedy}."


def _undiscounted(scene: Scene) -> str:
    frame = scene.workbench.frame
    if frame.solved or frame.learning or not scene.truth:
        return loop_warning(scene)
    lost = scene.results.peek(astray, frame.backup, frame.origin[1], scene.settings.order)
    if not lost:
        return loop_warning(scene)
    name, true = scene.mdp.states[lost.state], scene.numbers.brief(scene.truth.values[lost.state])
    fate = "never settle" if lost.value is None else f"settle at {scene.numbers.brief(lost.value)}"
    return (
        f"Sweeps {fate} in {name}, but its true value is {true}: at "
        "γ = 1 a loop can hold a wrong value. C solves it."
    )


def _convergence(scene: Scene) -> Line:
    frame, theta = scene.workbench.frame, rough(scene.settings.theta)
    if frame.delta is None or frame.place:
        return []
    if not frame.settled:
        moved = 0 if frame.change.changed is None else int(frame.change.changed.sum())
        return [
            (
                f"Sweep {frame.sweep} changed {counted(moved, 'state')} (•) "
                f"by up to {rough(frame.delta)}; θ is {theta}.",
                "dim",
            )
        ]
    line: Line = [(f"Δ < θ = {theta} after {counted(frame.sweep, 'sweep')}.", "good")]
    if found := scene.truth:
        error = distance(frame.v, found.values)
        if not np.isfinite(floats(found.values)).all() and error:
            return []
        doubt = float(found.error.max())
        size = f"below {rough(error + doubt)}" if 0 < error < 10 * doubt else rough(error)
        line.append((f" The error that remains is {size}.", ""))
    return line


def _tie(scene: Scene) -> str:
    """Why the value pane shows fewer actions of the selected state than tie, if it does."""
    frame, name = scene.frame, shorten(scene.name, 24)
    decisions = scene.decisions(frame.backup, frame.estimate)
    if not decisions or scene.display.hidden:
        return ""
    pairs = [pair for pair in scene.mdp.pairs(scene.state) if decisions.onward[pair]]
    onward = shorten(", ".join(map(scene.mdp.action_name, pairs)), 40)
    if decisions.too_close[scene.state]:
        better = f" These lead towards better states: {onward}." if onward else ""
        return f"≈ The actions in {name} are too close to tell.{better}"
    if onward:
        return f"Some tied actions in {name} may never finish. These make progress: {onward}."
    return ""


def status(scene: Scene) -> list[Line]:
    """What the last key did, then any standing warning."""
    note = scene.workbench.message or scene.workbench.frame.change.note
    lines = [[(note, "")] if note else _convergence(scene)]
    if tie := _tie(scene):
        lines.append([(tie, "accent")])
    if scene.inexact:
        lines.append([(f"Showing decimals: {scene.inexact}", "accent")])
    if scene.settings.gamma == 1 and (warning := _undiscounted(scene)):
        lines.append([(warning, "bad")])
    return [line for line in lines if line]
