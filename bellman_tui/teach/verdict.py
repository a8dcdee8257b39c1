"""A diagnosis in words."""

import math

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.model.numbers import gaps, magnitude
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.calculation import Calculation, Cause
from bellman_tui.teach.diagnosis import MOST_STATES, Diagnosis, diagnose
from bellman_tui.teach.mistakes import Setup
from bellman_tui.teach.parting import parting
from bellman_tui.teach.typed import Given
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.report import SweepReport


def _sweeps(frame: Frame) -> SweepReport:
    assert frame.report.sweeps
    return frame.report.sweeps


def calculation_of(
    frame: Frame, sweeps: int | None, initial: Estimate | None = None
) -> Calculation:
    """The right way to reach the true values or, from `initial`, those after some sweeps."""
    settings, start = frame.settings, initial or _sweeps(frame).first_values
    if frame.solved and not initial:  # the learner did not start from the answer
        own = frame.scenario.initial
        start = Estimate("v", frame.mdp.zeros() if own is None else own)
    problem = Setup(frame.scenario, frame.policy, settings.gamma, settings.backup == "optimality")
    return Calculation(problem, settings.order, sweeps, start.v(frame.backup))


def check_on_screen(frame: Frame, given: Given, digits: int) -> list[str]:
    """The learner may mean the values now shown, the next sweep's or the true ones: try each."""
    first, done = _sweeps(frame).first_sweep, frame.sweep - _sweeps(frame).first_sweep
    meanings: list[int | None] = [None]
    if done and not frame.solved:
        meanings = [done, done + 1, None]
    elif not frame.solved:
        meanings = [None, 1, 0] if frame.v.any() else [None, 1]
    rights = [calculation_of(frame, sweeps) for sweeps in meanings]
    for right in rights:
        if not given.misses(right.values()[given.states]).any():
            return explain(diagnose(right, given), digits, first)
    found: list[Diagnosis] = []
    for right in rights:
        found.append(diagnose(right, given))
        if any(len(fit.causes) == 1 for fit in found[-1].fits):
            return explain(found[-1], digits, first)
    return explain(next((each for each in found if each.fits), found[0]), digits, first)


def causes_in_words(diagnosis: Diagnosis, ids: bool = True) -> list[str]:
    def listed(causes: tuple[Cause, ...]) -> str:
        return ", and ".join(says + (f" ({cause})" if ids else "") for cause, says in causes)

    lead, lines = "Possibly" if diagnosis.weak else "It looks as if", []
    for fit in diagnosis.fits:
        first, rest = fit.causes[:1], fit.causes[1:]
        if fit.only:
            lines.append(f"{lead} {listed(first)}: {listed(rest)}.")
        elif len(fit.causes) > 2:
            lines.append(f"{lead} {listed(first)}. That is the chief cause. Also, {listed(rest)}.")
        else:
            lines.append(f"{lead} {listed(fit.causes)}.")
        lead = "Or"
    return lines


def explain(diagnosis: Diagnosis, digits: int, first_sweep: int = 0) -> list[str]:
    right, given = diagnosis.right, diagnosis.given
    slack = given.slack.min()
    typed = round(-math.log10(2 * slack)) if slack > 2e-7 * magnitude(given.values) else 0
    numbers = Numbers(max(digits, 4, min(typed, 10)))
    goal = (
        "the true values"
        if right.sweeps is None
        else f"the values after sweep {first_sweep + right.sweeps}"
    )
    if diagnosis.correct:
        return [f"Correct: rounded as you typed, this agrees with {goal}."]
    names, values = right.problem.mdp.states, diagnosis.right_values[given.states]
    wrong = np.flatnonzero(given.misses(values))
    worst = wrong[gaps(values, given.values)[wrong].argmax()]
    lines = [
        f"{len(wrong):,} of {len(values):,} differ{'s' * (len(wrong) == 1)} from {goal}: for "
        f"{names[given.states[worst]]} you have {given.values[worst]:.10g}, "
        f"not {numbers.brief(values[worst])}."
    ]
    if not given.places and (gaps(values, given.values) <= 0.5).all() and (given.grain == 1).all():
        lines.append("Small whole numbers are read as exact. If you rounded, give one more digit.")
    if not diagnosis.fits:
        why = "None of the usual slips gives these numbers."
        if len(names) > MOST_STATES:
            why = f"Slips are only tried up to {MOST_STATES:,} states."
        elif diagnosis.thin:
            why = "No simple slip fits. To test the other slips, give more digits or more states."
        return [*lines, why, *_furthest_off(diagnosis, numbers)]
    lines += causes_in_words(diagnosis)
    if diagnosis.weak:
        lines.append("So few numbers and digits are weak evidence.")
    return lines + parting(right, diagnosis.fits[0], numbers)


def _furthest_off(diagnosis: Diagnosis, numbers: Numbers) -> list[str]:
    """Where the given values fit their own equations worst. Right values fill any gaps."""
    backup = diagnosis.right.problem.backup
    given = diagnosis.given
    v = diagnosis.right_values.copy()
    if diagnosis.right.sweeps is None:
        v[given.states] = given.values
        v = diagnosis.right.backed_up(v)
    off = gaps(v[given.states], given.values)
    worst = [i for i in np.argsort(-off, kind="stable")[:3] if off[i] > given.slack[i]]
    gives = "its own equation gives" if diagnosis.right.sweeps is None else "its backup gives"
    lines = ["These are furthest off:"] if worst else []
    for i in worst:
        state = given.states[i]
        right = f"{gives} {numbers.brief(v[state])}"
        if backup.mdp.terminal[state]:
            right = "it is terminal, so it is worth 0"
        lines.append(f"  {backup.mdp.states[state]}: you have {given.values[i]:.10g}; {right}")
    return lines
