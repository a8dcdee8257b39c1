"""The workbench: the history, where the learner is looking, and how things are shown."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from bellman_tui.algorithms.learner import Update
from bellman_tui.explain.tree import FORMS, NodePath, Tree, grow
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario
from bellman_tui.workbench import cursor, setting_up, sweeping
from bellman_tui.workbench.frame import Command, Frame
from bellman_tui.workbench.history import History
from bellman_tui.workbench.methods import METHODS, Method, gathering_returns

Completion = Callable[[], None]  # makes the result of slow work current


@dataclass
class Display:
    """Choices that change no number, and so are not in the history."""

    digits: int = 3
    view: str = "backup"
    pane: int = 0  # with the focus: the values, then the view's upper and lower panes
    zoomed: bool = False
    overview: bool = False  # the whole grid as a heat map
    form: str = "v-v"
    split: bool = False  # R(s,a) + γ Σ P·V
    show_q: bool = False
    exact: bool = False
    equations: bool = False  # the matrix as a list of equations
    direct: bool = False  # the direct solution beside the iterate
    gammas: tuple[float, ...] = (0.1, 0.5, 0.99)
    rewards: tuple[float, ...] = ()  # typed, for their return
    scroll: tuple[int, int] = (0, 0)  # columns and rows, in the focused pane
    hidden: bool = False  # results are masked while the learner predicts them
    every_term: bool = False  # and the prediction needs all the terms in sight


class Workbench:
    def __init__(self, scenario: Scenario) -> None:
        self.history = History(setting_up.start(scenario))
        self.display = Display(digits=scenario.digits)
        usual = [scenario.selected, *scenario.starts[:1], int(scenario.mdp.live[0])]
        self.state = next(state for state in usual if state is not None)
        self.cursor: NodePath = ()
        self.trail: list[tuple[str, NodePath]] = []  # where following terms came from
        self.message = " ".join(scenario.remarks)  # replaces the frame's note until the next key

    @property
    def frame(self) -> Frame:
        return self.history.frame

    @property
    def gathers_returns(self) -> bool:
        frame = self.frame
        return self.display.view == "episodes" and not frame.learning

    @property
    def method(self) -> Method:
        if self.gathers_returns:
            return gathering_returns(self.state)
        return METHODS[self.frame.settings.method]

    @property
    def update(self) -> Update | None:
        """The sampled backup that the last move made of the selected state."""
        frame = self.frame
        if not frame.learner or frame.change.focus is None:
            return None
        mine = (u for u in frame.learner.updates if frame.mdp.pair_state[u.move.pair] == self.state)
        return next(mine, None)

    def tree(self, frame: Frame | None = None) -> Tree:
        """The selected state's backup. `frame` may be the current one in fractions."""
        frame, split = frame or self.frame, self.display.split
        if (update := self.update) and frame.learner:
            mdp, (pair, outcome, *_) = frame.mdp, update.move
            path: NodePath = (
                pair - mdp.pairs(self.state).start,
                outcome - mdp.outcomes(pair).start,
            )
            if update.next_pair >= 0:
                path += (update.next_pair - mdp.pairs(int(mdp.next_state[outcome])).start,)
            form = FORMS[f"{frame.learner.kind}-{frame.learner.kind}"]
            at = self.cursor if form.root == "v" or self.cursor[:1] == path[:1] else ()
            tree = grow(*frame.learner.leaves(update), self.state, form, at, sampled=path)
            return replace(tree, now=update.old, learnt=update.new)
        form, fresh = FORMS[self.display.form], frame.place if frame.in_place else 0
        # Left to itself the tree opens the best action, which would give an answer away.
        at = self.cursor or ((0,) if self.display.hidden and not frame.backup.policy else ())
        tree = grow(
            frame.backup, frame.estimate, self.state, form, at, split=split, fresh_below=fresh
        )
        return replace(tree, cursor=self.cursor)

    @property
    def pair(self) -> int | None:
        """The action that the learner has picked, or else the one that the panes open."""
        tree = self.tree()
        key = tree.root.path or tree.cursor or tree.open
        pairs = self.frame.mdp.pairs(self.state)
        if pairs and not key:
            key = grow(self.frame.backup, self.frame.estimate, self.state, FORMS["q-v"]).root.path
        return pairs[key[0]] if pairs else None

    # Selecting.

    def select(self, state: int, key: NodePath = ()) -> None:
        self.state, self.cursor = state, cursor.valid(self.frame.mdp, state, key)
        self.display.scroll = (0, 0)

    def next_action(self, step: int) -> None:
        pairs, pair = self.frame.mdp.pairs(self.state), self.pair
        if pair is None:
            raise InputError("a terminal state has no actions")
        self.cursor = ((pair - pairs.start + step) % len(pairs),)

    def follow(self) -> None:
        """Select the state that the term under the cursor leads to."""
        mdp, key = self.frame.mdp, cursor.first_term(self.tree())
        if not key:
            raise InputError("a terminal state leads nowhere")
        outcomes = cursor.fan(mdp, self.state, key[:1])
        outcome = outcomes[key[1] if len(key) > 1 else int(mdp.probability[outcomes].argmax())]
        after = int(mdp.next_state[outcome])
        if mdp.ends[outcome] and not mdp.terminal[after]:
            raise InputError("the episode ends with this outcome")
        self.trail.append((mdp.states[self.state], self.cursor))
        self.message = f"Followed to {mdp.states[after]}. Backspace returns to {self.trail[-1][0]}."
        self.select(after, key[2:])

    def retrace(self) -> None:
        if not self.trail:
            raise InputError("there is nowhere to return to; Enter follows a term")
        name, key = self.trail.pop()
        self.select(self.frame.mdp.states.index(name), key)

    # Changing frames. Slow work returns a Completion, so that it can be done on another thread.

    def record(self, command: Command, frame: Frame) -> None:
        before = self.frame
        self.history.record(command, frame)
        self._follow_frame(before)
        if frame.sampler is not before.sampler:
            self.display.rewards = ()

    def do(self, command: Command) -> None:
        self.record(command, command(self.frame))

    def _follow_frame(self, before: Frame) -> None:
        mdp, focus = self.frame.mdp, self.frame.change.focus
        if mdp is not before.mdp:
            state = mdp.states.find(before.mdp.states[self.state])
            self.select(min(self.state, mdp.size - 1) if state is None else state, self.cursor)
        if focus is not None and focus != self.state:
            self.select(focus)

    def _seek(self, index: int, message: str, detour: Command | None = None) -> Completion:
        frame = self.history.frame_at(index)
        frame, state = detour(frame) if detour else frame, self.state

        def complete() -> None:
            before = self.frame
            self.history.go(index, frame, detour)
            self._follow_frame(before)
            self.message = message
            if message and frame.mdp is before.mdp:
                self.select(state)

        return complete

    def back(self) -> Completion:
        history = self.history
        if not history.index and not history.detour:
            raise InputError("this is the beginning")
        return self._seek(history.index - (not history.detour), "")

    def forward(self) -> Completion:
        if not self.history.can_go_forward:
            raise InputError("there is nothing to redo")
        return self._seek(self.history.index + 1, "")

    def to_writer(self) -> Completion:
        """Go back to just before the backup that wrote the selected value."""
        name, index = self.frame.mdp.states[self.state], self.history.writer_of(self.state)
        if index is None or self.frame.mdp.terminal[self.state]:
            raise InputError(
                f"no exact backup wrote this value of {name}: it was given, solved or learnt"
            )
        before = self.history.frame_at(index - 1)
        if before.mdp.states.find(name) != self.state:
            raise InputError("that backup was before the states were edited; b goes back to it")
        # In place, the states before this one had already been rewritten.
        midway = before.in_place and self.history.entries[index].wrote.start < self.state
        detour = partial(sweeping.advance, stop=self.state) if midway else None
        return self._seek(
            index - 1, f"This backup is about to write {name}. B goes forward.", detour
        )
