"""Policy iteration: evaluate, improve, and again."""

from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.model.accuracy import TOLERANCE
from bellman_tui.model.names import counted
from bellman_tui.model.numbers import floats
from bellman_tui.solver.improvement import improve as improved
from bellman_tui.workbench.frame import Change, Command, Cycle, Frame, Plan
from bellman_tui.workbench.sweeping import MOST_SWEEPS, jump, sweep

_PATIENCE = 50  # rounds at γ = 1, where inexact evaluation has no guarantee of ending


def finite(estimate: Estimate) -> Estimate:
    """Values that are not numbers would never move again, so they restart from 0."""
    odd = ~np.isfinite(floats(estimate.table))
    return Estimate(estimate.kind, np.where(odd, 0, estimate.table)) if odd.any() else estimate


def improve(frame: Frame) -> Frame:
    settings = frame.settings.change(method="policy-iteration", backup="expectation")
    solved = frame.solved and frame.settings.backup == "expectation"
    backup, before = replace(frame, settings=settings).backup, frame.cycle
    step = improved(backup, frame.estimate, solved, before.corrected)
    count = len(step.changed)
    rounds = before.rounds[:-1] if before.rounds[-1:] == (0,) and not count else before.rounds
    stable_for = 0 if count else before.stable_for + before.evaluated
    cycle = Cycle((*rounds, count), 0, step, stable_for, before.corrected or step.by_loops)
    if step.optimum:
        note = "The policy is stable and the values are within the tolerance: it is optimal."
        policy = frame.policy if step.after is step.before else step.after
        proven = replace(frame, estimate=step.optimum, solved=True, policy=policy, cycle=cycle)
        return replace(proven, settings=settings, place=0, other=None, change=Change(note))
    if not count:
        note = "The policy is stable, but its values are not yet proven: evaluate further."
        if settings == frame.settings:
            return replace(frame, cycle=cycle, change=Change(note))
        return frame.departing(Change(note), settings=settings, cycle=cycle)
    states = counted(count, "state")
    note = f"Improved the policy in {states} (•). View 6 compares their Q; c evaluates."
    if step.by_loops:
        note = f"No Q was better, but over many moves another action earns more in {states} (•)."
    changed = np.zeros(frame.mdp.size, bool)
    changed[step.changed] = True
    return frame.departing(
        Change(note, changed),
        finite(frame.estimate),
        settings=settings,
        policy=step.after,
        cycle=cycle,
    )


def _must_solve(frame: Frame) -> bool:
    """At γ = 1, sweeps cannot value a closed loop, and no residual bounds their error."""
    swept = frame.cycle.evaluated + frame.cycle.stable_for
    if frame.settings.evaluation == "exact" or swept >= MOST_SWEEPS:
        return True
    if frame.settings.gamma < 1 or frame.cycle.evaluated:
        return False
    if frame.cycle.rounds[-1:] == (0,) or len(frame.cycle.rounds) > _PATIENCE:
        return True
    from bellman_tui.model.loops import Links

    chain = frame.scenario.mdp.under(frame.policy.weights)
    return bool(
        (Links(chain).closed_loops(np.where(chain.terminal, -1, chain.first_pair[:-1])) >= 0).any()
    )


def evaluate(frame: Frame) -> Command | None:
    """The plan for one evaluation: to θ, for k sweeps, or exactly."""
    settings, cycle = frame.settings, frame.cycle
    if frame.solved:
        return None
    if _must_solve(frame):
        return jump
    if isinstance(settings.evaluation, int):
        return sweep if cycle.evaluated < settings.evaluation else None
    theta = settings.theta
    if cycle.rounds[-1:] == (0,):  # stable already, so go on to what the proof needs
        theta = min(theta, TOLERANCE * (1 - settings.gamma) / 2)
    return None if cycle.evaluated and (frame.delta or 0) < theta else sweep


def one_evaluation(start: Frame) -> Plan:
    """Pressed again after an evaluation is complete, it still does something."""
    return lambda frame: evaluate(frame) or (sweep if frame is start else None)


def whole_cycle(frame: Frame) -> Command | None:
    last = frame.cycle.last
    return None if last and last.proven else evaluate(frame) or improve
