"""Policy evaluation and value iteration, a sweep or a state at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep, sweeps
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import Refusal
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.settings import Settings
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.events import BackedUpForLater, BackedUpInPlace, Event, SweepCompleted
from bellman_tui.workbench.frame import (
    Change,
    Command,
    Frame,
    MethodState,
    Step,
    arrays_in,
    carry_out,
    repeated,
    take_step,
)
from bellman_tui.workbench.methods.method import Method, Request, StepLabels
from bellman_tui.workbench.methods.rounds import Rounds
from bellman_tui.workbench.report import Report, SweepReport
from bellman_tui.workbench.table_commands import as_fractions, solve

MOST_SWEEPS = 10_000  # for one run to θ
HOPELESS_SWEEPS = 100  # the same, when some true value is not a number


@dataclass(frozen=True, eq=False)
class PartSweep:
    """A sweep that has backed up only the states before `next_state`."""

    next_state: int
    before: Estimate
    so_far: Estimate


@dataclass(frozen=True, eq=False)
class Sweeping(MethodState):
    """Where an unbroken run of sweeps stands. Policy iteration goes on from the same state."""

    first_sweep: int
    first_values: Estimate
    delta: float | None = None  # the last whole sweep's largest change
    under_way: PartSweep | None = None
    rounds: Rounds = field(default_factory=Rounds)

    def report(self, frame: Frame) -> Report:
        in_place = frame.settings.order == "in-place"
        part = self.under_way
        sweeps = SweepReport(
            self.first_sweep,
            self.first_values,
            in_place,
            self.delta,
            settled=self.delta is not None and self.delta < frame.settings.theta,
            next_state=part.next_state if part else 0,
            waiting=part.so_far if part and not in_place else None,
        )
        return Report(sweeps, self.rounds.changed, self.rounds.last)

    def arrays(self) -> list[Array]:
        arrays = arrays_in(self.first_values)
        if part := self.under_way:
            arrays += arrays_in(part.before, part.so_far)
        if last := self.rounds.last:
            arrays += [last.q, *arrays_in(last.before)]
        return arrays

    def interrupted(self, frame: Frame) -> "Sweeping":
        return Sweeping(frame.sweep, frame.estimate, rounds=self.rounds.interrupted())

    def for_new_policy(self) -> "Sweeping":
        return replace(self, rounds=Rounds())


def sweeping(frame: Frame) -> Sweeping:
    """The state of a frame whose method is one of exact sweeps."""
    assert isinstance(frame.method_state, Sweeping)
    return frame.method_state


def sweep(frame: Frame) -> Frame:
    """Finish the sweep under way, or make a whole one."""
    if not isinstance(frame.method_state, Sweeping):  # a lesson can ask for it under any method
        values = one_sweep(frame.backup, frame.estimate, frame.settings.order)
        change = Change(changed=frame.states_changed_by(values))
        return frame.with_values(values, change, sweep=frame.sweep + 1)
    return sweep_up_to(frame, frame.mdp.size)


def sweep_up_to(frame: Frame, stop: int) -> Frame:
    """Carry the sweep on, up to but not including the state `stop`."""
    table = _table(frame, stop)
    delta = next(sweeps(table))
    if stop > frame.mdp.live[-1]:
        return _after_whole_sweep(frame, table, delta)
    live = frame.mdp.live
    next_state = int(live[live.searchsorted(stop)])
    wrote = range(_next_state(frame), stop)
    return replace(
        frame,
        estimate=table.after if frame.settings.order == "in-place" else table.before,
        method_state=replace(
            sweeping(frame), under_way=PartSweep(next_state, table.before, table.after)
        ),
        change=Change(changed=table.changes > 0, wrote=wrote, focus=next_state),
    )


def back_up_next_state(frame: Frame) -> Frame:
    """The backup of the next state in the sweep."""
    names = frame.mdp.states
    live = frame.mdp.live
    state = int(live[live.searchsorted(_next_state(frame))])
    after = sweep_up_to(frame, state + 1)
    under_way = sweeping(after).under_way
    event: Event
    if not under_way:
        event = SweepCompleted(names[state], after.sweep)
    elif frame.settings.order == "in-place":
        event = BackedUpInPlace(names[state], names[under_way.next_state])
    else:
        event = BackedUpForLater(names[state])
    focus = under_way.next_state if under_way else int(live[0])
    return replace(after, change=replace(after.change, event=event, focus=focus))


def sweep_to_theta(frame: Frame) -> Iterator[Step]:
    """Let the algorithm run until it stops by itself, unless it never will."""
    table = _table(frame, frame.mdp.size)
    deltas = islice(sweeps(table, frame.settings.theta), MOST_SWEEPS)
    for count, delta in enumerate(deltas, 1):
        frame = _after_whole_sweep(frame, table, delta)
        yield Step(sweep, frame)
        if count == HOPELESS_SWEEPS and _has_endless_values(frame):
            return


def _has_endless_values(frame: Frame) -> bool:
    if frame.settings.gamma < 1:
        return False
    return not np.isfinite(floats(truth(frame.backup).values)).all()


def _next_state(frame: Frame) -> int:
    under_way = sweeping(frame).under_way
    return under_way.next_state if under_way else 0


def _table(frame: Frame, stop: int) -> SweptTable:
    """The frame's values, ready for the sweep to go on as far as `stop`."""
    states = range(_next_state(frame), stop)
    order = frame.settings.order
    if part := sweeping(frame).under_way:
        return SweptTable(frame.backup, part.before, order, states, part.so_far)
    return SweptTable(frame.backup, frame.estimate, order, states)


def _after_whole_sweep(frame: Frame, table: SweptTable, delta: float) -> Frame:
    state = sweeping(frame)
    values = table.after
    if frame.solved:  # what the solver knew of the true values still holds
        values = replace(table.before, table=values.table)
    return replace(
        frame,
        estimate=values,
        sweep=frame.sweep + 1,
        method_state=replace(state, delta=delta, under_way=None, rounds=state.rounds.after_sweep()),
        change=Change(changed=table.changes > 0, wrote=range(_next_state(frame), frame.mdp.size)),
    )


class Sweeps(Method):
    """Backs up every state from the model, under whichever backup is chosen."""

    reads: tuple[str, ...] = ("policy", "order", "initial")
    learns = False

    def labels(self) -> StepLabels:
        return StepLabels(_("one state"), _("sweep"), _("to θ"))

    def header_titles(self) -> tuple[str, str]:
        return "", ""  # the backup's name says it all

    def start(self, frame: Frame) -> Frame:
        return replace(frame, method_state=Sweeping(frame.sweep, frame.estimate))

    def take_over(self, frame: Frame) -> Frame:
        if isinstance(frame.method_state, Sweeping):
            return frame
        return super().take_over(frame)

    def after_edit(self, frame: Frame) -> Frame:
        return frame

    def small_step(self, frame: Frame) -> Frame:
        return back_up_next_state(frame)

    def step(self, frame: Frame) -> Frame:
        return sweep(frame)

    def run(self, frame: Frame) -> Iterator[Step]:
        return sweep_to_theta(frame)

    def play(self, frame: Frame) -> Step | None:
        if _is_settled(frame) and not sweeping(frame).under_way:
            return None
        return take_step(sweep, frame)

    def check_can_play(self, frame: Frame) -> None:
        if _is_settled(frame):
            raise Refusal(
                N_("the values have settled; {keys.reset} resets, and {keys.step} still sweeps")
            )

    def up_to(self, state: int) -> Command:
        return partial(sweep_up_to, stop=state)

    def finish(self, frame: Frame, request: Request) -> Frame:
        if request.exact:
            frame = as_fractions(frame)
        if request.count is None:
            return solve(frame, request.tolerance)
        return carry_out(repeated(sweep, request.count), frame, request.count)

    def solves_directly(self, settings: Settings, request: Request) -> bool:
        return request.count is None

    def uses_tolerance(self, request: Request) -> bool:
        return not request.exact


def _is_settled(frame: Frame) -> bool:
    return bool(frame.report.sweeps and frame.report.sweeps.settled)
