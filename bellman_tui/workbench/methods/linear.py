"""Semi-gradient sweeps on the scenario's linear features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.semi_gradient import USUAL_ALPHA, semi_gradient_sweep
from bellman_tui.locale import N_, _, ngettext
from bellman_tui.model import scenario
from bellman_tui.model.errors import InputError, Refusal
from bellman_tui.model.numbers import Array
from bellman_tui.workbench.events import Happened
from bellman_tui.workbench.frame import Change, Frame, MethodState, Step, carry_out, repeated
from bellman_tui.workbench.methods.method import Method, Request, StepLabels
from bellman_tui.workbench.report import Report
from bellman_tui.workbench.table_commands import check_not_exact

MANY_SWEEPS = 1000


@dataclass(frozen=True, eq=False)
class Weights(MethodState):
    """The weights at the start, and after each sweep so far."""

    by_sweep: Array

    def report(self, frame: Frame) -> Report:
        return Report(weights=self.by_sweep, from_weights=True)

    def arrays(self) -> list[Array]:
        return [self.by_sweep]


class Linear(Method):
    """V is the features times some weights, and each sweep moves the weights."""

    table = "v"
    reads = ("policy", "alpha")
    main_commands = ("run", "episodes_view")

    def labels(self) -> StepLabels:
        many = ngettext("{count} sweep", "{count} sweeps", MANY_SWEEPS)
        return StepLabels(_("sweep"), _("sweep"), many.format(count=MANY_SWEEPS))

    def start(self, frame: Frame) -> Frame:
        linear = _features_and_weights(frame)
        values = Estimate("v", frame.numbers(linear.features @ linear.weights))
        return frame.with_values(values, frame.change, method_state=Weights(linear.weights[None]))

    def small_step(self, frame: Frame) -> Frame:
        return self.step(frame)

    def step(self, frame: Frame) -> Frame:
        check_not_exact(frame)
        assert isinstance(frame.method_state, Weights)
        by_sweep = frame.method_state.by_sweep
        features = _features_and_weights(frame).features
        alpha = USUAL_ALPHA if isinstance(frame.settings.alpha, str) else frame.settings.alpha
        weights = semi_gradient_sweep(frame.backup, features, by_sweep[-1], alpha)

        values = Estimate("v", features @ weights)
        change = Change(Happened.WEIGHTS_STEPPED, frame.states_changed_by(values))
        state = Weights(np.vstack([by_sweep, weights]))
        return frame.with_values(values, change, method_state=state, sweep=frame.sweep + 1)

    def run(self, frame: Frame) -> Iterator[Step]:
        return repeated(self.step, MANY_SWEEPS)(frame)

    def back_up(self, frame: Frame, state: int) -> Frame:
        raise Refusal(N_("a linear estimate changes every state at once; {keys.step} sweeps"))

    def finish(self, frame: Frame, request: Request) -> Frame:
        count = MANY_SWEEPS if request.count is None else request.count
        return carry_out(repeated(self.step, count), frame, count)


def _features_and_weights(frame: Frame) -> scenario.Linear:
    if not frame.scenario.linear:
        raise InputError(_("this scenario has no [linear] features; baird has"))
    return frame.scenario.linear
