"""One moment of the learner's work. Frames never change; commands make new ones."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.environment import World
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.algorithms.support.swept_table import changes_by_state
from bellman_tui.locale import _
from bellman_tui.model import progress
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats, fractions
from bellman_tui.model.policy import Policy
from bellman_tui.model.problem import Problem
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import Settings
from bellman_tui.workbench.events import Event
from bellman_tui.workbench.report import Report


@dataclass(frozen=True, eq=False)
class Change:
    """What the last command did."""

    event: Event | None = None
    changed: Array | None = None  # a mask over states
    wrote: range = range(0)  # the states that an exact backup wrote
    focus: int | None = None  # the state worth looking at now
    anchor: bool = False  # the values owe nothing to earlier frames


@dataclass(frozen=True, eq=False)
class OwnPolicy:
    """The policy that the learner last changed by hand, on the model as it was then."""

    mdp: MDP
    policy: Policy
    in_use: Policy  # the same on the model as it is now


class MethodState(ABC):
    """Whatever a method must remember beside the values. Only that method looks inside."""

    @abstractmethod
    def report(self, frame: "Frame") -> Report:
        """What the panes may show of it."""

    @abstractmethod
    def arrays(self) -> list[Array]:
        """The arrays that it keeps in memory."""

    def interrupted(self, frame: "Frame") -> "MethodState":
        """The state to go on from, after the frame's values or its backup were changed for it."""
        return self

    def for_new_policy(self) -> "MethodState":
        """The state to go on from, after the learner has chosen another policy."""
        return self


class NotStarted(MethodState):
    """Stands in until the method has made its own state."""

    def report(self, frame: "Frame") -> Report:
        return Report()

    def arrays(self) -> list[Array]:
        return []


NOT_STARTED = NotStarted()


@dataclass(frozen=True, eq=False)
class Frame:
    """The model, the settings, the policy and the values, at one point of the history."""

    scenario: Scenario
    settings: Settings
    policy: Policy
    estimate: Estimate
    method_state: MethodState = NOT_STARTED
    exact: bool = False  # the estimate is in Fractions
    sweep: int = 0
    solved: bool = False  # the estimate is the true values
    sampler: ReturnSampler | None = None  # the returns that the episodes view has gathered
    own: OwnPolicy | None = None  # kept when another policy is chosen, as it is work to save
    change: Change = Change()

    @cached_property
    def problem(self) -> Problem:
        problem = Problem(self.scenario.mdp, self.settings.gamma)
        return problem.exact if self.exact else problem

    @property
    def mdp(self) -> MDP:
        return self.problem.mdp

    @cached_property
    def backup(self) -> Backup:
        if self.settings.backup == "optimality":
            return Backup(self.problem)
        return Backup(self.problem, self.policy.exact if self.exact else self.policy)

    @property
    def world(self) -> World:
        return World(self.scenario, self.settings, self.backup)

    @cached_property
    def v(self) -> Array:
        return self.estimate.v(self.backup)

    @cached_property
    def report(self) -> Report:
        return self.method_state.report(self)

    def numbers(self, array: Array) -> Array:
        """The array in this frame's kind of number."""
        return fractions(array) if self.exact else floats(array)

    def states_changed_by(self, estimate: Estimate) -> Array:
        """A mask of the states whose entries differ in these values."""
        return np.asarray(changes_by_state(self.mdp, self.estimate, estimate) > 0)

    def with_values(
        self, estimate: Estimate, change: Change, solved: bool = False, **fields: Any
    ) -> "Frame":
        """The frame after anything but a sweep: what was known of convergence no longer holds."""
        if estimate.rounding is not None and not solved:
            estimate = Estimate(estimate.kind, estimate.table)  # without what the solver knew
        frame = replace(self, estimate=estimate, change=change, solved=solved, **fields)
        return replace(frame, method_state=frame.method_state.interrupted(frame))

    def arrays(self) -> list[Array]:
        """What keeping this frame keeps in memory. Frames share many of these."""
        holders = [self.scenario.mdp, self.policy, self.estimate, self.change, self]
        if self.sampler:
            holders += [self.sampler.environment, self.sampler.true_values]
        return [*arrays_in(*holders), *self.method_state.arrays()]


def arrays_in(*holders: object) -> list[Array]:
    """The arrays among the attributes of these objects. A holder may be None."""
    arrays = []
    for holder in holders:
        if holder is not None:
            arrays += [value for value in vars(holder).values() if isinstance(value, np.ndarray)]
    return arrays


Command = Callable[[Frame], Frame]


class Step(NamedTuple):
    """A command, and the frame that it made. The history can run the command again."""

    command: Command
    frame: Frame


Plan = Callable[[Frame], Iterator[Step]]  # takes as many steps from a frame as it needs


def take_step(command: Command, frame: Frame) -> Step:
    return Step(command, command(frame))


def repeated(command: Command, times: int = 1) -> Plan:
    """The plan that runs a command so many times."""

    def plan(frame: Frame) -> Iterator[Step]:
        for _count in range(times):
            frame = command(frame)
            yield Step(command, frame)

    return plan


def carry_out(plan: Plan, frame: Frame, step_count: int | None = None) -> Frame:
    """Run a plan to its end, keeping no history. With a `step_count`, progress shows a share."""
    last = frame
    for done, step in enumerate(plan(frame), 1):
        last = step.frame
        if step_count:
            progress.report(_("Sweeping"), done / step_count)
        else:
            progress.report(_("Sweep {number:,}").format(number=last.sweep + 1))
    return last
