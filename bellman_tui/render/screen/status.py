"""The status lines: what just happened, and any standing warning."""

import numpy as np

from bellman_tui.locale import _, ngettext
from bellman_tui.model.numbers import Array, distance, floats
from bellman_tui.render.canvas.text import Line, shorten
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen.events import in_words
from bellman_tui.workbench.convergence import astray

_LOOP_STATES_NAMED = 3


def status(scene: Scene, message: str = "") -> list[Line]:
    """A `message` stands in for what the last command did."""
    event = scene.float_frame.change.event
    if message:
        lines = [[(message, "")]]
    elif event:
        lines = [[(in_words(event, scene.keys), "")]]
    else:
        lines = [_on_convergence(scene)]
    if tie := _on_tie(scene):
        lines.append([(tie, "accent")])
    if scene.why_not_exact:
        note = _("Showing decimals: {reason}").format(reason=scene.why_not_exact)
        lines.append([(note, "accent")])
    if scene.settings.gamma == 1 and (warning := _on_wrong_limit(scene) or _on_loops(scene)):
        lines.append([(warning, "bad")])
    return [line for line in lines if line]


def _on_convergence(scene: Scene) -> Line:
    frame = scene.float_frame
    sweeps = scene.report.sweeps
    if not sweeps or sweeps.delta is None or sweeps.is_under_way:
        return []
    theta = rough(scene.settings.theta)
    if not sweeps.settled:
        count = 0 if frame.change.changed is None else int(frame.change.changed.sum())
        message = ngettext(
            "Sweep {number} changed {count:,} state (•) by up to {delta}; θ is {theta}.",
            "Sweep {number} changed {count:,} states (•) by up to {delta}; θ is {theta}.",
            count,
        )
        text = message.format(
            number=frame.sweep, count=count, delta=rough(sweeps.delta), theta=theta
        )
        return [(text, "dim")]

    message = ngettext(
        "Δ < θ = {theta} after {count:,} sweep.",
        "Δ < θ = {theta} after {count:,} sweeps.",
        frame.sweep,
    )
    line: Line = [(message.format(theta=theta, count=frame.sweep), "good")]
    if not scene.truth:
        return line
    error = distance(frame.v, scene.truth.values)
    if error and not np.isfinite(floats(scene.truth.values)).all():
        return []  # the sweeps only seem to have settled
    return [*line, (" " + _on_error(error, float(scene.truth.error.max())), "")]


def _on_error(error: float, solver_error: float) -> str:
    if 0 < error < 10 * solver_error:  # too small for the solver to measure
        return _("The error that remains is below {error}.").format(
            error=rough(error + solver_error)
        )
    return _("The error that remains is {error}.").format(error=rough(error))


def _on_tie(scene: Scene) -> str:
    """Why the value pane shows fewer actions of the selected state than tie, if it does."""
    decisions = scene.decisions(scene.frame.backup, scene.frame.estimate)
    if not decisions or scene.display.hidden:
        return ""
    pairs = [pair for pair in scene.mdp.pairs(scene.state) if decisions.onward[pair]]
    if decisions.too_close[scene.state] and pairs:
        message = _(
            "≈ The actions in {state} are too close to tell. "
            "These lead towards better states: {actions}."
        )
    elif decisions.too_close[scene.state]:
        message = _("≈ The actions in {state} are too close to tell.")
    elif pairs:
        message = _(
            "Some tied actions in {state} may never finish. These make progress: {actions}."
        )
    else:
        return ""
    actions = ", ".join(map(scene.mdp.action_name, pairs))
    return message.format(state=shorten(scene.name, 24), actions=shorten(actions, 40))


def _on_wrong_limit(scene: Scene) -> str:
    """At γ = 1, a warning if these sweeps will never reach the true values."""
    run = scene.sweep_run
    if not run or scene.float_frame.solved or not scene.truth:
        return ""
    lost = scene.results.peek(astray, run)
    if not lost:
        return ""
    if lost.value is None:
        message = _(
            "Sweeps never settle in {state}, but its true value is {true}: "
            "at γ = 1 a loop can hold a wrong value. {keys.solve} solves it."
        )
    else:
        message = _(
            "Sweeps settle at {value} in {state}, but its true value is {true}: "
            "at γ = 1 a loop can hold a wrong value. {keys.solve} solves it."
        )
    return message.format(
        state=scene.mdp.states[lost.state],
        value=scene.numbers.brief(lost.value or 0.0),
        true=scene.numbers.brief(scene.truth.values[lost.state]),
        keys=scene.keys,
    )


def _on_loops(scene: Scene) -> str:
    """At γ = 1, the loop that makes values infinite or undefined, and what to do about it."""
    if not scene.truth or not scene.truth.loops:
        return ""
    loops = scene.truth.loops
    loop = next((loop for loop in loops if scene.state in loop), loops[0])
    value = float(scene.truth.values[loop[0]])
    if value > 0:
        effect = _("∞ The loop {states} gains for ever: inf.")
    elif value < 0:
        effect = _("∞ The loop {states} loses for ever: -inf.")
    else:
        effect = _("∞ The loop {states} gains and loses for ever: undefined.")

    if scene.frame.backup.policy:
        remedy = _("Lower γ or change the policy ({keys.improve}, {keys.edit}).")
    elif value > 0:
        remedy = _("Lower γ or edit it ({keys.edit}).")
    else:
        remedy = _("Lower γ or give it a way out ({keys.edit}).")
    states = _listed(scene, loop, other_loops=len(loops) - 1)
    return f"{effect.format(states=states)} {remedy.format(keys=scene.keys)}"


def _listed(scene: Scene, loop: Array, other_loops: int) -> str:
    """The first few states of a loop, and how much there is besides."""
    named = loop[:_LOOP_STATES_NAMED].tolist()
    states = ", ".join(shorten(scene.mdp.states[state], 16) for state in named)
    if len(loop) > len(named):
        states = _("{names} and {count:,} more").format(names=states, count=len(loop) - len(named))
    if other_loops:
        message = ngettext(
            "{names} ({count:,} other loop too)", "{names} ({count:,} other loops too)", other_loops
        )
        states = message.format(names=states, count=other_loops)
    return states
