"""Stepping by moves and episodes, whether to learn from them or only to see their returns."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Protocol

from bellman_tui.algorithms.backup import Backup
from bellman_tui.algorithms.support.environment import Environment
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.locale import _, ngettext
from bellman_tui.model.errors import InputError
from bellman_tui.model.policy import deterministic
from bellman_tui.model.progress import report
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.events import EpisodeFinished, Event, Moved
from bellman_tui.workbench.frame import Change, Frame, Step, repeated
from bellman_tui.workbench.methods.method import StepLabels, Stepper

MANY_EPISODES = 500
_EPISODES_AT_ONCE = 10  # few, so that the screen can follow and cancelling loses little


class Mover(Protocol):
    """Whatever makes moves in an environment: a learner, or a sampler of returns."""

    environment: Environment

    def step(self) -> None: ...

    def run_episode(self) -> None: ...


class EpisodeStepper(Stepper):
    """Its steps are a move, an episode and hundreds of episodes."""

    main_commands: tuple[str, ...] = ("small_step", "run", "episodes_view")

    @abstractmethod
    def after_moves(self, frame: Frame, make_moves: Callable[[Mover], None]) -> Frame:
        """The frame after a copy of its mover has made these moves."""

    def labels(self) -> StepLabels:
        many = ngettext("{count} episode", "{count} episodes", MANY_EPISODES)
        return StepLabels(_("move"), _("episode"), many.format(count=MANY_EPISODES))

    def small_step(self, frame: Frame) -> Frame:
        return self.after_moves(frame, lambda mover: mover.step())

    def step(self, frame: Frame) -> Frame:
        return self.episodes(frame, 1)

    def run(self, frame: Frame) -> Iterator[Step]:
        some_episodes = partial(self.episodes, count=_EPISODES_AT_ONCE)
        return repeated(some_episodes, MANY_EPISODES // _EPISODES_AT_ONCE)(frame)

    def episodes(self, frame: Frame, count: int) -> Frame:
        def run_episodes(mover: Mover) -> None:
            for _episode in range(count):
                report_episode(mover.environment)
                mover.run_episode()

        return self.after_moves(frame, run_episodes)


def report_episode(environment: Environment, share_done: float | None = None) -> None:
    report(_("Episode {number:,}").format(number=len(environment.episodes) + 1), share_done)


def last_event(environment: Environment) -> Event:
    """The last move or, if it finished one, the episode."""
    if environment.is_over:
        episode = environment.episodes[-1]
        return EpisodeFinished(len(environment.episodes), episode.moves, episode.cut)
    mdp = environment.mdp
    move = environment.episode[-1]
    return Moved(
        len(environment.episode),
        mdp.states[move.state],
        mdp.action_name(move.pair),
        mdp.next_name(move.outcome),
        move.reward,
    )


class ReturnGathering(EpisodeStepper):
    """Runs episodes from one state for their returns. The values stay as they are."""

    def __init__(self, state: int) -> None:
        self.state = state

    def after_moves(self, frame: Frame, make_moves: Callable[[Mover], None]) -> Frame:
        if frame.exact:  # the history is being redone in fractions, for its values alone
            return frame
        sampler = self._sampler(frame)
        make_moves(sampler)
        return replace(frame, sampler=sampler, change=Change(last_event(sampler.environment)))

    def _sampler(self, frame: Frame) -> ReturnSampler:
        if frame.mdp.terminal[self.state]:
            message = _("{state} is terminal; select another state to start from")
            raise InputError(message.format(state=frame.mdp.states[self.state]))
        if frame.sampler and frame.sampler.start == self.state:
            return frame.sampler.copy()
        world = replace(frame.world, backup=_with_a_policy(frame.backup))
        return ReturnSampler(world, truth(frame.backup).values, self.state)


def _with_a_policy(backup: Backup) -> Backup:
    """The backup of the policy whose values this backup computes: under max, an optimal one."""
    if backup.policy:
        return backup
    choice = decide(backup, truth(backup).estimate()).choice
    return Backup(backup.problem, deterministic(backup.mdp, _("optimal"), choice))
