"""Commands that work on the table of values, whichever method fills it."""

from dataclasses import replace

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.locale import N_, _
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.errors import InputError, Refusal
from bellman_tui.model.numbers import fractions
from bellman_tui.model.numerals import parse_number
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.events import BackedUpOutOfTurn, Happened, ValueSet
from bellman_tui.workbench.frame import Change, Frame


def solve(frame: Frame, tolerance: float = TOLERANCE) -> Frame:
    """Go straight to the true values."""
    if frame.report.from_weights:
        raise Refusal(
            N_("these values come from weights; choose a table method ({keys.method}) to solve")
        )
    values = truth(frame.backup, tolerance).estimate(frame.estimate.kind)
    change = Change(Happened.SOLVED, frame.states_changed_by(values), anchor=True)
    return frame.with_values(values, change, solved=True)


def back_up_state(frame: Frame, state: int) -> Frame:
    """The exact backup of any state, out of turn."""
    _check_not_terminal(frame, state)
    states = range(state, state + 1)
    values = one_sweep(frame.backup, frame.estimate, only=states)
    sweeps = frame.report.sweeps
    event = BackedUpOutOfTurn(frame.mdp.states[state], bool(sweeps and sweeps.is_under_way))
    return frame.with_values(values, Change(event, frame.states_changed_by(values), states))


def set_value(frame: Frame, state: int, raw: object, pair: int | None = None) -> Frame:
    """Set V(state) or, in a Q table, the Q of one pair or of all the state's."""
    _check_not_terminal(frame, state)
    if frame.report.from_weights:
        raise InputError(_("these values come from weights, so one cannot be set alone"))
    table = frame.estimate.table.copy()
    if frame.estimate.kind == "v":
        table[state] = parse_number(raw)
    elif pair is None:
        table[frame.mdp.pairs(state)] = parse_number(raw)
    else:
        table[pair] = parse_number(raw)
    values = Estimate(frame.estimate.kind, table)
    change = Change(ValueSet(frame.mdp.states[state]), frame.states_changed_by(values))
    return frame.with_values(values, change)


def as_fractions(frame: Frame) -> Frame:
    """A starting or solved frame, in exact arithmetic."""
    if frame.solved:
        return solve(replace(frame, exact=True))
    values = Estimate(frame.estimate.kind, fractions(frame.estimate.table))
    return frame.with_values(values, frame.change, exact=True)


def check_not_exact(frame: Frame) -> None:
    """Learning works on floats alone, so a history with learning in it has no exact form."""
    if frame.exact:
        raise Refusal(
            N_("learnt values have no exact form; reset ({keys.reset}) under an exact method")
        )


def _check_not_terminal(frame: Frame, state: int) -> None:
    if frame.mdp.terminal[state]:
        name = frame.mdp.states[state]
        raise InputError(_("{state} is terminal, so it stays at 0").format(state=name))
