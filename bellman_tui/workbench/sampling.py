"""Commands that learn from experience, or only gather it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.learner import Learner, World
from bellman_tui.algorithms.linear import ALPHA, semi_gradient_sweep
from bellman_tui.algorithms.returns import Sampler
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import counted
from bellman_tui.model.policy import deterministic
from bellman_tui.model.progress import report
from bellman_tui.model.scenario import Move
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Change, Command, Frame, Plan
from bellman_tui.workbench.iterating import finite
from bellman_tui.workbench.sweeping import moved

MANY_EPISODES, MANY_SWEEPS, _AT_ONCE = 500, 1000, 10
Act = Callable[[Learner], None]


def world_of(frame: Frame) -> World:
    if frame.exact:
        raise InputError("learnt values have no exact form; reset (r) under an exact method")
    return World(frame.scenario, frame.settings, frame.backup)


def one_move(learner: Learner, move: Move | None = None, then: int = -1) -> None:
    learner.step(move, then)


def episodes(learner: Learner, count: int = 1) -> None:
    for _ in range(count):
        report(f"Episode {len(learner.episodes) + 1:,}")
        learner.run_episode()


def learn(frame: Frame, act: Act) -> Frame:
    world = world_of(frame)
    assert frame.learner
    learner = frame.learner.fork(world, finite(frame.estimate).table)
    act(learner)
    estimate = learner.estimate()
    if len(learner.episodes) > len(frame.learner.episodes):
        live = frame.mdp.live
        misses = estimate.v(frame.backup)[live] - truth(frame.backup).values[live]
        learner.errors.append((len(learner.episodes), float(np.sqrt(np.mean(misses**2)))))
    move = learner.updates[-1].move if learner.updates else learner.path[-1]
    changed = moved(frame, frame.estimate, estimate) > 0
    change = Change(_story(learner), changed, focus=int(frame.mdp.pair_state[move.pair]))
    return frame.departing(change, estimate, learner=learner)


def _story(learner: Learner) -> str:
    mdp, move = learner.mdp, learner.path[-1]
    if learner.over:
        last = learner.episodes[-1]
        how = "was cut" if last.cut else "ended"
        return f"Episode {len(learner.episodes):,} {how} after {counted(last.moves, 'move')}."
    state = mdp.states[int(mdp.pair_state[move.pair])]
    where = f"{state}, {mdp.action_name(move.pair)} → {mdp.next_name(move.outcome)}"
    return f"Move {len(learner.path)}: {where}, reward {move.reward:g}."


def followed(backup: Backup) -> Backup:
    """The policy whose value the backup computes: under max, an optimal one."""
    if backup.policy:
        return backup
    choice = decide(backup, truth(backup).estimate()).choice
    return Backup(backup.problem, deterministic(backup.mdp, "optimal", choice))


def sample(frame: Frame, act: Act, state: int) -> Frame:
    """Run episodes from `state` for their returns. The values stay as they are."""
    if frame.exact:
        return frame
    if frame.mdp.terminal[state]:
        raise InputError(
            f"{frame.mdp.states[state]} is terminal; select another state to start from"
        )
    if frame.sampler and frame.sampler.start == state:
        sampler = frame.sampler.fork(frame.sampler.world, frame.sampler.table)
    else:
        world = replace(world_of(frame), backup=followed(frame.backup))
        sampler = Sampler(world, truth(frame.backup).values, state)
    act(sampler)
    return replace(frame, sampler=sampler, change=Change(_story(sampler)))


def many_episodes(command: Callable[..., Frame], count: int = MANY_EPISODES) -> Plan:
    """A few at a time, so that the screen can follow and Esc loses little."""
    batches = iter([_AT_ONCE] * (count // _AT_ONCE) + [1] * (count % _AT_ONCE))

    def plan(_: Frame) -> Command | None:
        size = next(batches, 0)
        return partial(command, act=partial(episodes, count=size)) if size else None

    return plan


def linear_sweep(frame: Frame) -> Frame:
    linear, alpha = frame.scenario.linear, frame.settings.alpha
    assert linear and frame.weights is not None
    alpha = ALPHA if isinstance(alpha, str) else alpha
    weights = semi_gradient_sweep(world_of(frame).backup, linear.features, frame.weights[-1], alpha)
    new = Estimate("v", linear.features @ weights)
    apart = moved(frame, frame.estimate, new)
    change = Change("The weights took one step towards the backups; view 5 plots them.", apart > 0)
    return frame.departing(
        change, new, weights=np.vstack([frame.weights, weights]), sweep=frame.sweep + 1
    )


def many_linear_sweeps(start: Frame) -> Plan:
    return lambda frame: linear_sweep if frame.sweep < start.sweep + MANY_SWEEPS else None
