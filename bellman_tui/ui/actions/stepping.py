"""The keys that step the method, and that go back and forward in the history."""

from collections.abc import Callable
from functools import partial

from bellman_tui.algorithms.support.environment import DictatedMove
from bellman_tui.locale import _
from bellman_tui.model.scenario import Move
from bellman_tui.ui.controller import SPEEDS, Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up, table_commands
from bellman_tui.workbench.frame import repeated
from bellman_tui.workbench.jobs import Completion
from bellman_tui.workbench.methods import policy_iteration
from bellman_tui.workbench.methods.sampled import move_by_hand

# The next three look up the stepper only when their turn comes: an earlier key may change it.


def small_step(controller: Controller) -> None:
    workbench = controller.workbench
    controller.run(lambda frame: repeated(workbench.stepper.small_step)(frame), "small_step")


def step(controller: Controller) -> None:
    workbench = controller.workbench
    controller.run(lambda frame: repeated(workbench.stepper.step)(frame), "step")


def run(controller: Controller) -> None:
    workbench = controller.workbench
    controller.run(lambda frame: workbench.stepper.run(frame), "run")


def solve(controller: Controller) -> None:
    controller.do(table_commands.solve, "solve")


def improve(controller: Controller) -> None:
    controller.do(policy_iteration.improve)


def reset(controller: Controller) -> None:
    controller.play(False)
    controller.do(setting_up.reset)


def toggle_play(controller: Controller) -> None:
    workbench = controller.workbench
    if not controller.playing:
        workbench.stepper.check_can_play(workbench.frame)
    controller.play(not controller.playing)
    controller.tick()


def change_speed(controller: Controller, step: int) -> None:
    place = SPEEDS.index(controller.speed) + step
    controller.speed = SPEEDS[min(max(place, 0), len(SPEEDS) - 1)]
    controller.play(controller.playing)
    controller.say(_("Play runs at {speed:g} steps a second."), speed=controller.speed)


def back(controller: Controller) -> None:
    controller.play(False)
    controller.later(controller.workbench.back, "back")


def forward(controller: Controller) -> None:
    controller.later(controller.workbench.forward, "forward")


def to_writer(controller: Controller) -> None:
    workbench = controller.workbench

    def work() -> Completion:
        name = workbench.frame.mdp.states[workbench.state]
        go_there = workbench.to_writer()

        def complete() -> None:
            go_there()
            message = _("This backup is about to write {state}. {keys.forward} goes forward.")
            controller.say(message, state=name)

        return complete

    controller.later(work)


def back_up_here(controller: Controller) -> None:
    """An exact backup of the selected state; or, when learning, a move picked by hand."""
    workbench = controller.workbench
    frame = workbench.frame
    experience = frame.report.experience
    if experience and not frame.mdp.terminal[workbench.state]:
        _MovePicker(controller, experience.chooses_ahead).ask_action(workbench.state)
    else:
        controller.editor()(partial(workbench.method.back_up, state=workbench.state))


class _MovePicker:
    """Asks for an action, its outcome and perhaps the next action, and then makes that move."""

    def __init__(self, controller: Controller, needs_next_action: bool) -> None:
        self.controller = controller
        self.needs_next_action = needs_next_action
        self.mdp = controller.workbench.frame.mdp
        self.do = controller.editor()

    def ask_action(self, state: int) -> None:
        title = _("Which action in {state}?").format(state=self.mdp.states[state])
        self._offer(title, self._actions(state, self._ask_outcome))

    def _ask_outcome(self, pair: int) -> None:
        mdp = self.mdp
        given = self.controller.scene.numbers.given
        items = []
        for outcome in mdp.outcomes(pair):
            move = Move(pair, outcome, float(mdp.reward[outcome]))
            detail = f"p {given(mdp.probability[outcome])}, r {given(move.reward)}"
            items.append(Item(mdp.next_name(outcome), detail, "", partial(self._ask_next, move)))
        self._offer(_("What happens?"), items)

    def _ask_next(self, move: Move) -> None:
        if self.needs_next_action and not self.mdp.ends[move.outcome]:
            next_state = int(self.mdp.next_state[move.outcome])
            items = self._actions(next_state, partial(self._make, move))
            self._offer(_("Which action comes next?"), items)
        else:
            self._make(move, None)

    def _make(self, move: Move, next_pair: int | None) -> None:
        self.do(partial(move_by_hand, move=DictatedMove(move, next_pair)))

    def _actions(self, state: int, then: Callable[[int], None]) -> list[Item]:
        pairs = self.mdp.pairs(state)
        return [Item(self.mdp.action_name(pair), "", "", partial(then, pair)) for pair in pairs]

    def _offer(self, title: str, items: list[Item]) -> None:
        """Where there is no choice, there is no question."""
        if len(items) == 1:
            items[0].choose()
        else:
            self.controller.offer(title, items)
