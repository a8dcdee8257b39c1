"""One moment of the learner's work. Frames never change; commands make new ones."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.learner import Learner
from bellman_tui.algorithms.returns import Sampler
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats, fractions
from bellman_tui.model.policy import Policy
from bellman_tui.model.problem import Problem
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import Settings
from bellman_tui.solver.improvement import Improvement


@dataclass(frozen=True, eq=False)
class Change:
    """What the last command did."""

    note: str = ""
    changed: Array | None = None  # a mask over states
    wrote: range = range(0)  # the states that a backup wrote
    focus: int | None = None  # the state worth looking at now
    anchor: bool = False  # the values owe nothing to earlier frames


class Cycle(NamedTuple):
    """Where policy iteration stands."""

    rounds: tuple[int, ...] = ()  # how many states each improvement changed
    evaluated: int = 0  # sweeps since the last improvement
    last: Improvement | None = None
    stable_for: int = 0  # sweeps before those, since the policy last changed
    corrected: bool = False  # some round changed the policy although no Q was better


@dataclass(frozen=True, eq=False)
class OwnPolicy:
    """The policy that the learner last changed by hand, on the model as it was then."""

    mdp: MDP
    policy: Policy
    in_use: Policy  # the same on the model as it is now


@dataclass(frozen=True, eq=False)
class Frame:
    scenario: Scenario
    settings: Settings
    policy: Policy
    estimate: Estimate
    origin: tuple[int, Estimate]  # the sweep and values that this unbroken run of sweeps began at
    exact: bool = False  # the estimate is in Fractions
    sweep: int = 0
    place: int = 0  # the states before this one have been backed up in the sweep under way
    other: Estimate | None = None  # mid-sweep: the new values so far; in place, the old ones
    delta: float | None = None  # the last sweep's largest change
    solved: bool = False  # the estimate is the true values
    cycle: Cycle = field(default_factory=Cycle)
    learner: Learner | None = None
    sampler: Sampler | None = None
    weights: Array | None = None  # of a linear estimate: a row for each sweep so far
    own: OwnPolicy | None = None  # kept when another policy is chosen, as it is work to save
    change: Change = Change()

    @property
    def mdp(self) -> MDP:
        return self.scenario.mdp.exact if self.exact else self.scenario.mdp

    @cached_property
    def problem(self) -> Problem:
        problem = Problem(self.scenario.mdp, self.settings.gamma)
        return problem.exact if self.exact else problem

    @cached_property
    def backup(self) -> Backup:
        if self.settings.backup == "optimality":
            return Backup(self.problem)
        return Backup(self.problem, self.policy.exact if self.exact else self.policy)

    @cached_property
    def v(self) -> Array:
        return self.estimate.v(self.backup)

    @property
    def in_place(self) -> bool:
        return self.settings.order == "in-place"

    @property
    def approximate(self) -> bool:
        """The table is the output of some weights."""
        return self.weights is not None or bool(self.learner and self.learner.approximates)

    @property
    def learning(self) -> bool:
        """The method is not one of exact backups on a table."""
        return self.weights is not None or self.learner is not None

    @property
    def settled(self) -> bool:
        return self.delta is not None and self.delta < self.settings.theta

    def numbers(self, array: Array) -> Array:
        """The array in this frame's kind of number."""
        return fractions(array) if self.exact else floats(array)

    def departing(self, change: Change, estimate: Estimate | None = None, **fields: Any) -> "Frame":
        """The frame after anything but a sweep: what was known of convergence no longer holds."""
        estimate = estimate or self.estimate
        if estimate.rounding is not None and not fields.get("solved"):
            # What the solver knew of these values no longer holds.
            estimate = Estimate(estimate.kind, estimate.table)
        afresh: dict[str, Any] = {
            "origin": (fields.get("sweep", self.sweep), estimate),
            "place": 0,
            "other": None,
            "delta": None,
            "solved": False,
            "cycle": Cycle(self.cycle.rounds, corrected=self.cycle.corrected),
        }
        return replace(self, estimate=estimate, change=change, **(afresh | fields))

    def arrays(self) -> list[Array]:
        """What keeping this frame keeps in memory. Frames share many of these."""
        last = self.cycle.last
        holders = [self.scenario.mdp, self.policy, self.estimate, self.origin[1], self.other]
        holders += [self.change, self.learner, self.sampler, last and last.before, self]
        held = [value for holder in holders if holder for value in vars(holder).values()]
        return [array for array in [*held, last and last.q] if isinstance(array, np.ndarray)]


Command = Callable[[Frame], Frame]
Plan = Callable[[Frame], Command | None]  # what to do next, until it is None


def once(start: Frame, command: Command) -> Plan:
    return lambda frame: command if frame is start else None


def carry_out(frame: Frame, plan: Plan) -> Frame:
    """Run a plan to its end, keeping no history."""
    while command := plan(frame):
        report(f"Sweep {frame.sweep + 1:,}")
        frame = command(frame)
    return frame
