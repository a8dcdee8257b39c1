"""Policy iteration, with each of its steps as a command."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.policy_iteration import (
    Improvement,
    evaluate,
    improve_policy,
    policy_iteration,
)
from bellman_tui.locale import _, pgettext
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.errors import InputError
from bellman_tui.model.settings import Settings
from bellman_tui.solver.improvement import check_improvement
from bellman_tui.workbench.events import Happened, PolicyImproved
from bellman_tui.workbench.frame import Change, Frame, Step, carry_out, take_step
from bellman_tui.workbench.methods.method import Request, StepLabels
from bellman_tui.workbench.methods.rounds import Rounds
from bellman_tui.workbench.methods.sweeps import MOST_SWEEPS, Sweeping, Sweeps, sweep, sweeping
from bellman_tui.workbench.table_commands import as_fractions, solve

NAME = "policy-iteration"
_MOST_INEXACT_ROUNDS = 50  # at γ = 1, where inexact evaluation has no guarantee of ending


def improve(frame: Frame, improvement: Improvement | None = None) -> Frame:
    """One round of improvement. Whatever the method was, it is policy iteration from here on.

    A caller that has worked out the `improvement` already can pass it.
    """
    old_settings = frame.settings
    is_solved = frame.solved and old_settings.backup == "expectation"
    frame = replace(frame, settings=old_settings.change(method=NAME, backup="expectation"))
    if not isinstance(frame.method_state, Sweeping):
        frame = replace(frame, method_state=Sweeping(frame.sweep, frame.estimate))

    rounds = sweeping(frame).rounds
    improvement = improvement or improve_policy(frame.backup, frame.estimate)
    checked = check_improvement(
        frame.backup, frame.estimate, improvement, is_solved, rounds.corrected
    )
    improvement = checked.improvement
    policy = frame.policy if improvement.after is improvement.before else improvement.after
    if checked.optimum:
        frame = replace(
            frame,
            policy=policy,
            estimate=checked.optimum,
            solved=True,
            method_state=replace(sweeping(frame), under_way=None),
            change=Change(Happened.POLICY_OPTIMAL),
        )
    elif len(improvement.changed):
        changed = np.zeros(frame.mdp.size, bool)
        changed[improvement.changed] = True
        change = Change(PolicyImproved(len(improvement.changed), checked.corrected), changed)
        frame = frame.with_values(frame.estimate.only_numbers(), change, policy=policy)
    elif frame.settings == old_settings:
        frame = replace(frame, change=Change(Happened.POLICY_STABLE))
    else:
        frame = frame.with_values(frame.estimate, Change(Happened.POLICY_STABLE))
    return _with_rounds(frame, rounds.after_improvement(checked))


def _with_rounds(frame: Frame, rounds: Rounds) -> Frame:
    return replace(frame, method_state=replace(sweeping(frame), rounds=rounds))


class _Run:
    """The algorithm's variables, read from a frame. Each of its steps makes the next frame."""

    def __init__(self, frame: Frame) -> None:
        self._read(frame)

    def sweep(self) -> Step:
        return Step(sweep, self._read(sweep(self.frame)))

    def solve(self) -> Step:
        return Step(solve, self._read(solve(self.frame)))

    def adopt(self, improvement: Improvement) -> Step:
        return Step(improve, self._read(improve(self.frame, improvement)))

    def _read(self, frame: Frame) -> Frame:
        state = sweeping(frame)
        self.frame = frame
        self.backup = frame.backup
        self.values = frame.estimate
        self.is_solved = frame.solved
        self.is_proven_optimal = state.rounds.proven_optimal
        self.must_solve = not frame.solved and _must_solve(frame)
        self.sweeps_made = state.rounds.sweeps_this_round
        self.delta = state.delta if self.sweeps_made and state.delta is not None else math.inf
        self.theta, self.most_sweeps = _limits(frame)
        return frame


def _limits(frame: Frame) -> tuple[float, float]:
    """The θ and the number of sweeps at which this round's evaluation stops."""
    settings = frame.settings
    if isinstance(settings.evaluation, int):
        return 0, settings.evaluation
    if sweeping(frame).rounds.is_stable:  # go on to the accuracy that the proof needs
        return min(settings.theta, TOLERANCE * (1 - settings.gamma) / 2), math.inf
    return settings.theta, math.inf


def _must_solve(frame: Frame) -> bool:
    settings = frame.settings
    rounds = sweeping(frame).rounds
    if settings.evaluation == "exact" or rounds.sweeps_while_stable >= MOST_SWEEPS:
        return True
    if settings.gamma < 1 or rounds.sweeps_this_round:
        return False
    # At γ = 1, no residual bounds the error of sweeps, and they cannot value a closed loop.
    if rounds.is_stable or len(rounds.changed) > _MOST_INEXACT_ROUNDS:
        return True
    return _has_closed_loop(frame)


def _has_closed_loop(frame: Frame) -> bool:
    """Whether the frame's policy can go round for ever."""
    from bellman_tui.model.loops import Links  # it imports SciPy

    chain = frame.scenario.mdp.under(frame.policy.weights)
    only_action = np.where(chain.terminal, -1, chain.first_pair[:-1])
    return bool((Links(chain).closed_loops(only_action) >= 0).any())


def to_optimum(frame: Frame) -> Iterator[Step]:
    """Every step from here until the policy is proven optimal."""
    if not sweeping(frame).rounds.proven_optimal:
        yield from policy_iteration(_Run(frame))


class PolicyIteration(Sweeps):
    """Sweeps of the expectation backup, with improvements of the policy between them."""

    backup = "expectation"
    reads = (*Sweeps.reads, "evaluation")
    gives_way_to = "sweeps"
    main_commands = ("run", "improve", "play")

    def labels(self) -> StepLabels:
        return super().labels()._replace(run=_("evaluate"))

    def header_titles(self) -> tuple[str, str]:
        return _(self.title), pgettext("short for policy iteration", "PI")

    def run(self, frame: Frame) -> Iterator[Step]:
        """One evaluation. If that is complete already, one more sweep."""
        steps = evaluate(_Run(frame))
        yield next(steps, None) or take_step(sweep, frame)
        yield from steps

    def play(self, frame: Frame) -> Step | None:
        return next(to_optimum(frame), None)

    def check_can_play(self, frame: Frame) -> None:
        """Values that have settled are only the end of one evaluation."""

    def finish(self, frame: Frame, request: Request) -> Frame:
        if request.count is not None:
            raise InputError(
                _("policy iteration runs to its end; `evaluation` sets its sweeps per round")
            )
        if request.exact and frame.settings.evaluation != "exact":
            # Thousands of sweeps are too slow in fractions, so those only redo the last round.
            frame = carry_out(to_optimum, frame)
            earlier_rounds = Rounds(sweeping(frame).rounds.changed[:-1])
            frame = _with_rounds(as_fractions(frame), earlier_rounds)
            frame = replace(frame, settings=frame.settings.change(evaluation="exact"))
        elif request.exact:
            frame = as_fractions(frame)
        return carry_out(to_optimum, frame)

    def usual_settings(self) -> dict[str, object]:
        return {"evaluation": "exact"}

    def solves_directly(self, settings: Settings, request: Request) -> bool:
        return settings.evaluation == "exact"

    def uses_tolerance(self, request: Request) -> bool:
        return False

    def stops_at_theta(self, settings: Settings) -> bool:
        return settings.evaluation == "theta"
