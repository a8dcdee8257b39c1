"""Any agent as a method: its moves become commands that can be shown and undone."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.support.agent import Agent, SampledBackup
from bellman_tui.algorithms.support.environment import DictatedMove
from bellman_tui.algorithms.support.learner import Learner
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.settings import Settings
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Change, Frame, MethodState, arrays_in
from bellman_tui.workbench.methods.episodes import EpisodeStepper, last_event, report_episode
from bellman_tui.workbench.methods.method import Method, Request
from bellman_tui.workbench.report import ExperienceReport, Report
from bellman_tui.workbench.table_commands import check_not_exact


@dataclass(frozen=True, eq=False)
class Learning(MethodState):
    """A learner that is never stepped again: each command steps a copy of it."""

    learner: Learner
    errors: tuple[tuple[int, float], ...] = ()  # the RMS error after so many episodes

    def report(self, frame: Frame) -> Report:
        agent = self.learner.agent
        environment = self.learner.environment
        experience = ExperienceReport(
            episodes=environment.episodes,
            move_count=environment.move_count,
            errors=self.errors,
            position=environment.position,
            state_visits=environment.state_visits,
            entry_visits=agent.visits,
            learns_exploring_policy=agent.samples is SampledBackup.EPSILON_GREEDY,
            chooses_ahead=agent.chooses_ahead,
            rule=agent.rule,
            updates=self.learner.updates,
            full_backup=self.learner.full_backup,
            batch=agent.batch,
        )
        return Report(experience=experience, from_weights=agent.approximates)

    def arrays(self) -> list[Array]:
        return arrays_in(self.learner.agent, self.learner.environment)


def learn(frame: Frame, make_moves: Callable[[Learner], None]) -> Frame:
    """The frame after a copy of its learner has made some moves."""
    check_not_exact(frame)
    before = _learning(frame)
    learner = before.learner.copy(frame.world, frame.estimate.only_numbers().table)
    make_moves(learner)
    values = learner.agent.estimate()

    environment = learner.environment
    errors = before.errors
    if len(environment.episodes) > len(before.learner.environment.episodes):
        errors = (*errors, (len(environment.episodes), _rms_error(frame, values)))

    focus = learner.updates[-1].moves[0].state if learner.updates else environment.episode[-1].state
    change = Change(last_event(environment), frame.states_changed_by(values), focus=focus)
    return frame.with_values(values, change, method_state=Learning(learner, errors))


def move_by_hand(frame: Frame, move: DictatedMove) -> Frame:
    return learn(frame, lambda learner: learner.step(move))


def _learning(frame: Frame) -> Learning:
    assert isinstance(frame.method_state, Learning)
    return frame.method_state


def _rms_error(frame: Frame, values: Estimate) -> float:
    live = frame.mdp.live
    errors = values.v(frame.backup)[live] - truth(frame.backup).values[live]
    return float(np.sqrt(np.mean(errors**2)))


class Sampled(EpisodeStepper, Method):
    """The method that runs one kind of agent. All that it says of itself comes from the agent."""

    def __init__(self, agent_type: type[Agent], title: str, about: str) -> None:
        super().__init__(title, about)
        self.agent_type = agent_type
        self.table = agent_type.learns
        self.reads = agent_type.reads
        # An agent that explores is measured against the optimal values.
        follows_a_policy = agent_type.samples is SampledBackup.EXPECTATION
        self.backup = "expectation" if follows_a_policy else "optimality"

    @property
    def sampled_backup(self) -> str:
        takes_the_max = self.agent_type.samples is SampledBackup.OPTIMALITY
        return "optimality" if takes_the_max else "expectation"

    def start(self, frame: Frame) -> Frame:
        world = replace(frame, exact=False).world
        learner = Learner(self.agent_type, world, floats(frame.estimate.table))
        values = frame.estimate
        if self.agent_type.approximates:
            values = Estimate(values.kind, frame.numbers(learner.agent.estimate().table))
        return frame.with_values(values, frame.change, method_state=Learning(learner))

    def after_new_settings(self, frame: Frame, old: Settings) -> Frame:
        for name in self.agent_type.restarts_on:
            if getattr(frame.settings, name) != getattr(old, name):
                return self.take_over(frame)
        return frame

    def after_moves(self, frame: Frame, make_moves: Callable[[Learner], None]) -> Frame:
        return learn(frame, make_moves)

    def finish(self, frame: Frame, request: Request) -> Frame:
        learner = _learning(frame).learner.copy(frame.world, frame.estimate.table)
        while (share := learner.share_done(request.count)) < 1:
            report_episode(learner.environment, share)
            learner.replay.rewind_if_finished(frame.world)  # never mix in random moves
            learner.run_episode()
        return replace(frame, estimate=learner.agent.estimate(), method_state=Learning(learner))
