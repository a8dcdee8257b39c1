"""The workbench: the history, where the learner is looking, and how things are shown."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bellman_tui.algorithms.support.agent import Update
from bellman_tui.explain.tree import FORMS, NodePath, Tree, grow
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, Refusal
from bellman_tui.model.mdp import MDP
from bellman_tui.model.scenario import Scenario
from bellman_tui.workbench import cursor, setting_up
from bellman_tui.workbench.display import Display
from bellman_tui.workbench.frame import Command, Frame, Step, take_step
from bellman_tui.workbench.history import History
from bellman_tui.workbench.jobs import Completion
from bellman_tui.workbench.methods.episodes import ReturnGathering
from bellman_tui.workbench.methods.method import Method, Stepper
from bellman_tui.workbench.methods.table import METHODS


class Place(NamedTuple):
    """Where the learner was looking. The state is kept by name, as an edit can renumber it."""

    state: str
    cursor: NodePath


class Workbench:
    """One open scenario, and all that the learner has done to it."""

    def __init__(self, scenario: Scenario) -> None:
        self.history = History(setting_up.start(scenario))
        self.display = Display(digits=scenario.digits)
        self.state = _first_selection(scenario)
        self.cursor: NodePath = ()
        self.trail: list[Place] = []  # where following terms came from

    @property
    def frame(self) -> Frame:
        return self.history.frame

    @property
    def method(self) -> Method:
        return METHODS[self.frame.settings.method]

    @property
    def gathers_returns(self) -> bool:
        """In the episodes view, a method of exact sweeps lends its keys to sampling returns."""
        return self.display.view == "episodes" and self.frame.report.sweeps is not None

    @property
    def stepper(self) -> Stepper:
        """What the stepping keys do now."""
        return ReturnGathering(self.state) if self.gathers_returns else self.method

    # The selected state's backup.

    @property
    def update(self) -> Update | None:
        """The last sampled backup of the selected state, if the last command made one."""
        experience = self.frame.report.experience
        if not experience or self.frame.change.focus is None:
            return None
        for update in reversed(experience.updates):
            if update.moves[0].state == self.state:
                return update
        return None

    def tree(self, frame: Frame | None = None) -> Tree:
        """The selected state's backup. `frame` may be the current one in fractions."""
        if update := self.update:
            return self._sampled_tree(update)
        frame = frame or self.frame
        opened = self.cursor
        if not opened and self.display.hidden and not frame.backup.policy:
            opened = (0,)  # left to itself the tree opens the best action, which is an answer
        sweeps = frame.report.sweeps
        tree = grow(
            frame.backup,
            frame.estimate,
            self.state,
            FORMS[self.display.form],
            opened,
            split=self.display.split,
            fresh_below=sweeps.fresh_below if sweeps else 0,
        )
        return replace(tree, cursor=self.cursor)

    def _sampled_tree(self, update: Update) -> Tree:
        """The full backup that the update is a sample of, with the sampled path marked."""
        experience = self.frame.report.experience
        assert experience
        backup, values = experience.full_backup(update)
        path = _sampled_path(backup.mdp, update)
        form = FORMS[f"{values.kind}-{values.kind}"]
        cursor_is_in_tree = form.root == "v" or self.cursor[:1] == path[:1]
        opened = self.cursor if cursor_is_in_tree else ()
        tree = grow(backup, values, self.state, form, opened, sampled=path, moves=len(update.moves))
        return replace(tree, now=update.old, learnt=update.new)

    @property
    def pair(self) -> int | None:
        """The action that the learner has picked, or else the one that the panes open."""
        frame = self.frame
        pairs = frame.mdp.pairs(self.state)
        if not pairs:
            return None
        tree = self.tree()
        path = tree.root.path or tree.cursor or tree.open
        if not path:
            path = grow(frame.backup, frame.estimate, self.state, FORMS["q-v"]).root.path
        return pairs[path[0]]

    # Selecting.

    def select(self, state: int, path: NodePath = ()) -> None:
        self.state = state
        self.cursor = cursor.valid(self.frame.mdp, state, path)
        self.display.unshift()

    def next_action(self, step: int) -> None:
        pairs = self.frame.mdp.pairs(self.state)
        pair = self.pair
        if pair is None:
            raise InputError(_("a terminal state has no actions"))
        self.cursor = ((pair - pairs.start + step) % len(pairs),)

    def follow(self) -> None:
        """Select the state that the term under the cursor leads to."""
        mdp = self.frame.mdp
        path = cursor.first_term(self.tree())
        if not path:
            raise InputError(_("a terminal state leads nowhere"))
        outcomes = cursor.fan(mdp, self.state, path[:1])
        likeliest = int(mdp.probability[outcomes].argmax())
        outcome = outcomes[path[1] if len(path) > 1 else likeliest]
        next_state = int(mdp.next_state[outcome])
        if mdp.ends[outcome] and not mdp.terminal[next_state]:
            raise InputError(_("the episode ends with this outcome"))
        self.trail.append(Place(mdp.states[self.state], self.cursor))
        self.select(next_state, path[2:])

    def retrace(self) -> None:
        """Return from following a term."""
        if not self.trail:
            raise Refusal(N_("there is nowhere to return to; {keys.enter} follows a term"))
        place = self.trail.pop()
        self.select(self.frame.mdp.states.index(place.state), place.cursor)

    # Changing frames. Slow work returns a Completion, so that it can be done on another thread.

    def record(self, step: Step) -> None:
        before = self.frame
        self.history.record(step.command, step.frame)
        self._update_selection(before)
        if step.frame.sampler is not before.sampler:
            self.display.rewards = ()

    def do(self, command: Command) -> None:
        self.record(take_step(command, self.frame))

    def back(self) -> Completion:
        history = self.history
        if history.detour:
            return self._go_to(history.index)
        if not history.index:
            raise InputError(_("this is the beginning"))
        return self._go_to(history.index - 1)

    def forward(self) -> Completion:
        if not self.history.can_go_forward:
            raise InputError(_("there is nothing to redo"))
        return self._go_to(self.history.index + 1)

    def to_writer(self) -> Completion:
        """Go back to just before the backup that wrote the selected value."""
        state = self.state
        name = self.frame.mdp.states[state]
        index = self.history.writer_of(state)
        if index is None or self.frame.mdp.terminal[state]:
            message = _(
                "no exact backup wrote this value of {state}: it was given, solved or learnt"
            )
            raise InputError(message.format(state=name))
        before = self.history.frame_at(index - 1)
        if before.mdp.states.find(name) != state:
            raise Refusal(
                N_("that backup was before the states were edited; {keys.back} goes back to it")
            )

        # In place, the states before this one had already been rewritten.
        detour = None
        sweeps = before.report.sweeps
        if sweeps and sweeps.in_place and self.history.entries[index].wrote.start < state:
            detour = METHODS[before.settings.method].up_to(state)
        go = self._go_to(index - 1, detour)

        def complete() -> None:
            go()
            self.select(state)

        return complete

    def _go_to(self, index: int, detour: Command | None = None) -> Completion:
        frame = self.history.frame_at(index)
        return partial(self._show, index, detour(frame) if detour else frame, detour)

    def _show(self, index: int, frame: Frame, detour: Command | None) -> None:
        before = self.frame
        self.history.go(index, frame, detour)
        self._update_selection(before)

    def _update_selection(self, before: Frame) -> None:
        """Stay with the same state if the model has changed; go where the command points."""
        mdp = self.frame.mdp
        if mdp is not before.mdp:
            same_state = mdp.states.find(before.mdp.states[self.state])
            if same_state is None:
                same_state = min(self.state, mdp.size - 1)
            self.select(same_state, self.cursor)
        focus = self.frame.change.focus
        if focus is not None and focus != self.state:
            self.select(focus)


def _first_selection(scenario: Scenario) -> int:
    if scenario.selected is not None:
        return scenario.selected
    return scenario.starts[0] if scenario.starts else int(scenario.mdp.live[0])


def _sampled_path(mdp: MDP, update: Update) -> NodePath:
    """The way through the tree that the update's moves took."""
    path: list[int] = []
    for move in update.moves:
        path += [move.action, move.outcome - mdp.outcomes(move.pair).start]
    if update.next_action is not None and update.moves[-1].next_state is not None:
        path.append(update.next_action)
    return tuple(path)
