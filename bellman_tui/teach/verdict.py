"""Checking a learner's values against a frame, and the verdict in words."""

import math

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.locale import _, ngettext
from bellman_tui.model.numbers import gaps, magnitude
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.calculation import Calculation
from bellman_tui.teach.cause_words import causes_in_words
from bellman_tui.teach.diagnosis import MOST_STATES, Diagnosis, diagnose
from bellman_tui.teach.mistakes import Setup
from bellman_tui.teach.parting import parting
from bellman_tui.teach.typed import Given
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.report import SweepReport

_FEWEST_DIGITS = 4
_MOST_DIGITS = 10
_EXACT_SLACK = 2e-7  # in proportion to the values: with less, one of them was not rounded at all
_MOST_LISTED = 3  # of the states that are furthest off


# What the learner's values are compared with.


def calculation_of(
    frame: Frame, sweeps: int | None, initial: Estimate | None = None
) -> Calculation:
    """The right way to reach the true values or, from `initial`, those after some sweeps."""
    settings = frame.settings
    setup = Setup(frame.scenario, frame.policy, settings.gamma, settings.backup == "optimality")
    start = initial or _starting_values(frame)
    return Calculation(setup, settings.order, sweeps, start.v(frame.backup))


def _starting_values(frame: Frame) -> Estimate:
    if not frame.solved:
        return _sweep_report(frame).first_values
    initial = frame.scenario.initial  # the learner did not start from the answer
    return Estimate("v", frame.mdp.zeros() if initial is None else initial)


def _sweep_report(frame: Frame) -> SweepReport:
    assert frame.report.sweeps
    return frame.report.sweeps


def check_on_screen(frame: Frame, given: Given, digits: int) -> list[str]:
    """The verdict on values that were typed while this frame was shown."""
    meanings = [calculation_of(frame, sweeps) for sweeps in _sweeps_meant(frame)]
    return explain(_best_diagnosis(meanings, given), digits, _sweep_report(frame).first_sweep)


def _sweeps_meant(frame: Frame) -> list[int | None]:
    """The learner may mean the values shown, the next sweep's, or the true ones (None)."""
    if frame.solved:
        return [None]
    done = frame.sweep - _sweep_report(frame).first_sweep
    if done:
        return [done, done + 1, None]
    return [None, 1, 0] if frame.v.any() else [None, 1]


def _best_diagnosis(meanings: list[Calculation], given: Given) -> Diagnosis:
    """The first that is correct; failing that, that has a single cause; then, that has any."""
    for right in meanings:
        if given.agrees_with(right.values()[given.states]):
            return diagnose(right, given)
    diagnoses = []
    for right in meanings:
        diagnosis = diagnose(right, given)
        if any(len(fit.causes) == 1 for fit in diagnosis.fits):
            return diagnosis
        diagnoses.append(diagnosis)
    return next((diagnosis for diagnosis in diagnoses if diagnosis.fits), diagnoses[0])


# The words.


def explain(diagnosis: Diagnosis, digits: int, first_sweep: int = 0) -> list[str]:
    """The lines of the verdict. `first_sweep` sweeps were made before the calculation began."""
    sweeps = diagnosis.right.sweeps
    last_sweep = None if sweeps is None else first_sweep + sweeps
    if diagnosis.correct:
        return [_on_agreement(last_sweep)]

    numbers = Numbers(max(digits, _FEWEST_DIGITS, _digits_typed(diagnosis.given)))
    lines = [_on_difference(diagnosis, last_sweep, numbers)]
    if _may_be_rounded_to_whole_numbers(diagnosis):
        lines.append(
            _("Small whole numbers are read as exact. If you rounded, give one more digit.")
        )
    if not diagnosis.fits:
        return [*lines, _why_no_cause(diagnosis), *_furthest_off(diagnosis, numbers)]
    lines += causes_in_words(diagnosis)
    if diagnosis.weak:
        lines.append(_("So few numbers and digits are weak evidence."))
    return lines + parting(diagnosis.right, diagnosis.fits[0], numbers)


def _digits_typed(given: Given) -> int:
    """How many places the most precise value was rounded to, or 0 if one is exact."""
    slack = given.slack.min()
    if slack > _EXACT_SLACK * magnitude(given.values):
        return min(round(-math.log10(2 * slack)), _MOST_DIGITS)
    return 0


def _on_agreement(sweep: int | None) -> str:
    if sweep is None:
        return _("Correct: rounded as you typed, this agrees with the true values.")
    message = _("Correct: rounded as you typed, this agrees with the values after sweep {sweep}.")
    return message.format(sweep=sweep)


def _on_difference(diagnosis: Diagnosis, sweep: int | None, numbers: Numbers) -> str:
    """How many values are wrong, and the worst of them."""
    given = diagnosis.given
    right_values = diagnosis.right_values[given.states]
    wrong = np.flatnonzero(given.misses(right_values))
    worst = wrong[gaps(right_values, given.values)[wrong].argmax()]
    if sweep is None:
        message = ngettext(
            "{count:,} of {total:,} differs from the true values: "
            "for {state} you have {given:.10g}, not {right}.",
            "{count:,} of {total:,} differ from the true values: "
            "for {state} you have {given:.10g}, not {right}.",
            len(wrong),
        )
    else:
        message = ngettext(
            "{count:,} of {total:,} differs from the values after sweep {sweep}: "
            "for {state} you have {given:.10g}, not {right}.",
            "{count:,} of {total:,} differ from the values after sweep {sweep}: "
            "for {state} you have {given:.10g}, not {right}.",
            len(wrong),
        )
    return message.format(
        count=len(wrong),
        total=len(given.states),
        sweep=sweep,
        state=diagnosis.right.setup.mdp.states[given.states[worst]],
        given=given.values[worst],
        right=numbers.brief(right_values[worst]),
    )


def _may_be_rounded_to_whole_numbers(diagnosis: Diagnosis) -> bool:
    given = diagnosis.given
    are_whole = not given.places and (given.grain == 1).all()
    errors = gaps(diagnosis.right_values[given.states], given.values)
    return bool(are_whole and (errors <= 0.5).all())


def _why_no_cause(diagnosis: Diagnosis) -> str:
    if diagnosis.right.setup.mdp.size > MOST_STATES:
        return _("Slips are only tried up to {most:,} states.").format(most=MOST_STATES)
    if diagnosis.thin:
        return _("No simple slip fits. To test the other slips, give more digits or more states.")
    return _("None of the usual slips gives these numbers.")


def _furthest_off(diagnosis: Diagnosis, numbers: Numbers) -> list[str]:
    """Where the given values fit their own equations worst. Right values fill any gaps."""
    right = diagnosis.right
    given = diagnosis.given
    expected = diagnosis.right_values
    if right.sweeps is None:
        expected = right.backed_up(given.written_over(expected))
    errors = gaps(expected[given.states], given.values)
    furthest = np.argsort(-errors, kind="stable")[:_MOST_LISTED]
    wrong = [place for place in furthest if errors[place] > given.slack[place]]
    if not wrong:
        return []

    lines = [_("These are furthest off:")]
    for place in wrong:
        state = given.states[place]
        line = _message_on_state(right, state).format(
            state=right.setup.mdp.states[state],
            given=given.values[place],
            expected=numbers.brief(expected[state]),
        )
        lines.append(f"  {line}")
    return lines


def _message_on_state(right: Calculation, state: int) -> str:
    if right.setup.mdp.terminal[state]:
        return _("{state}: you have {given:.10g}; it is terminal, so it is worth 0")
    if right.sweeps is None:
        return _("{state}: you have {given:.10g}; its own equation gives {expected}")
    return _("{state}: you have {given:.10g}; its backup gives {expected}")
