"""Commands that back up values exactly."""

from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.sweeps import back_up, in_place
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, floats, gaps
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Change, Command, Frame, Plan

MOST_SWEEPS = 10_000  # for one press of "run to θ"
HOPELESS_SWEEPS = 100  # the same, when some true value is not a number


def moved(frame: Frame, old: Estimate, new: Estimate) -> Array:
    """How far each state's entries moved."""
    apart = gaps(old.table, new.table)
    if old.kind == "v":
        return apart
    whole, by_state = frame.mdp.whole, np.zeros(frame.mdp.size)
    by_state[whole.states] = whole.per_state(apart, np.maximum)
    return by_state


def advance(frame: Frame, stop: int) -> Frame:
    """Carry the sweep under way on, up to but not including the state `stop`."""
    mdp, backup, start = frame.mdp, frame.backup, frame.place
    kept = frame.other or frame.estimate
    if frame.in_place:
        before, new = kept, in_place(backup, frame.estimate, start, stop)
    else:
        part = mdp.whole if stop - start == mdp.size else mdp.part(np.arange(start, stop))
        before, new = frame.estimate, back_up(backup, frame.estimate, part, into=kept)
    apart, live = moved(frame, before, new), mdp.live
    if stop > live[-1]:
        return replace(
            frame,
            estimate=replace(before, table=new.table) if frame.solved else new,
            sweep=frame.sweep + 1,
            place=0,
            other=None,
            delta=float(apart.max()),
            cycle=frame.cycle._replace(evaluated=frame.cycle.evaluated + 1),
            change=Change(changed=apart > 0, wrote=range(start, stop)),
        )
    upcoming = int(live[live.searchsorted(stop)])
    change = Change(changed=apart > 0, wrote=range(start, stop), focus=upcoming)
    if frame.in_place:
        return replace(frame, estimate=new, other=before, place=upcoming, change=change)
    return replace(frame, other=new, place=upcoming, change=change)


def sweep(frame: Frame) -> Frame:
    return advance(frame, frame.mdp.size)


def next_state(frame: Frame) -> Frame:
    """The backup of the next state in the sweep."""
    live = frame.mdp.live
    state = int(live[live.searchsorted(frame.place)])
    after = advance(frame, state + 1)
    name = frame.mdp.states[state]
    if not after.place:
        note = f"Backed up {name}, which completes sweep {after.sweep}."
    elif frame.in_place:
        note = f"Backed up {name}. Next is {frame.mdp.states[after.place]}; * marks fresh inputs."
    else:
        note = f"Backed up {name}; its new value waits until the sweep ends."
    focus = after.place or int(live[0])
    return replace(after, change=replace(after.change, note=note, focus=focus))


def one_state(frame: Frame, state: int) -> Frame:
    """The backup of any state, out of turn."""
    name = frame.mdp.states[state]
    if frame.mdp.terminal[state]:
        raise InputError(f"{name} is terminal, so it stays at 0")
    new = back_up(frame.backup, frame.estimate, frame.mdp.part([state]))
    note = f"Backed up {name} out of turn." + (" The sweep starts again." if frame.place else "")
    changed = moved(frame, frame.estimate, new) > 0
    return frame.departing(Change(note, changed, range(state, state + 1)), new)


def jump(frame: Frame, tolerance: float = TOLERANCE) -> Frame:
    """Go straight to the true values."""
    if frame.approximate:
        raise InputError("these values come from weights; choose a table method (a) to solve")
    new = truth(frame.backup, tolerance).estimate(frame.estimate.kind)
    changed = moved(frame, frame.estimate, new) > 0
    change = Change("Jumped to the true values: solved, not swept.", changed, anchor=True)
    return frame.departing(change, new, solved=True)


def to_theta(start: Frame) -> Plan:
    def plan(frame: Frame) -> Command | None:
        done = frame.sweep - start.sweep
        if (done and frame.settled) or done >= MOST_SWEEPS:
            return None
        if done >= HOPELESS_SWEEPS and frame.settings.gamma == 1:
            return sweep if np.isfinite(floats(truth(frame.backup).values)).all() else None
        return sweep

    return plan
