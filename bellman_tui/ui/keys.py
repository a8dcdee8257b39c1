"""The one table of keys. The footer, the help, the palette, the docs and every message use it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bellman_tui.locale import N_, KeyNames, _
from bellman_tui.model.errors import unknown
from bellman_tui.render.views.table import VIEWS
from bellman_tui.ui.actions import (
    choosing,
    editing,
    exporting,
    files,
    moving,
    showing,
    stepping,
    teaching,
)
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.ui.help import Rows, help_page

_SYMBOLS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc", "space": "space"}


class Key(NamedTuple):
    """A command, the keys that give it, and what it does."""

    command: str  # how messages name it, as in {keys.back}
    spelling: str  # Textual's names or the characters themselves, with spaces between them
    act: Callable[[Controller], object]
    help: str
    hint: str = ""  # for the footer

    @property
    def names(self) -> list[str]:
        return self.spelling.split()

    @property
    def first_name(self) -> str:
        return self.names[0]

    @property
    def label(self) -> str:
        return " ".join(map(_label, self.names))


def _label(name: str) -> str:
    """A key as people write it: b, ↑, Ctrl+P."""
    return name if len(name) == 1 else _SYMBOLS.get(name, name.title())


def view_command(view: str) -> str:
    return f"{view}_view"


def _view_keys() -> list[Key]:
    keys = []
    for number, (name, view) in enumerate(VIEWS.items(), 1):
        act = partial(showing.show_view, name=name)
        keys.append(Key(view_command(name), str(number), act, view.help, view.hint))
    return keys


def _show_help(controller: Controller) -> None:
    scenario = controller.workbench.frame.scenario
    controller.host.show(help_page(scenario, keys_by_group(), controller.host.dark))


def _show_palette(controller: Controller) -> None:
    run = controller.host.run_command
    items = [Item(key.label, _(key.help), "", partial(run, key.command)) for key in KEYS.values()]
    controller.offer(_("Commands"), items)


# fmt: off
GROUPS = {
    N_("Step"): [
        Key("step", "space", stepping.step, N_("One sweep; when sampling, one episode")),
        Key("small_step", "n", stepping.small_step,
            N_("The next state's backup; when sampling, one move")),
        Key("back_up_here", "u", stepping.back_up_here,
            N_("Back up the selected state; when learning, pick a move by hand")),
        Key("run", "c", stepping.run, N_("Run sweeps to θ; when sampling, hundreds of episodes")),
        Key("solve", "C", stepping.solve, N_("Jump to the true values")),
        Key("improve", "i", stepping.improve,
            N_("Improve the policy: one round of policy iteration"), N_("improve")),
        Key("play", "p", stepping.toggle_play, N_("Play or pause")),
        Key("faster", "+", partial(stepping.change_speed, step=1), N_("Play faster")),
        Key("slower", "-", partial(stepping.change_speed, step=-1), N_("Play slower")),
        Key("back", "b", stepping.back,
            N_("Back: undo the last step, setting or edit"), N_("back")),
        Key("forward", "B", stepping.forward, N_("Forward again"), N_("forward")),
        Key("to_writer", "w", stepping.to_writer,
            N_("Go back to the backup that wrote the selected value")),
        Key("reset", "r", stepping.reset,
            N_("Reset the values, keeping the settings"), N_("reset")),
    ],
    N_("Move"): [
        Key("up", "up k", partial(moving.arrow, right=0, down=-1),
            N_("Move up: to a state, or in another pane to a term or row")),
        Key("down", "down j", partial(moving.arrow, right=0, down=1),
            N_("Move down: to a state, or in another pane to a term or row")),
        Key("left", "left h", partial(moving.arrow, right=-1, down=0),
            N_("Move left: to a state, or in another pane to a term or row")),
        Key("right", "right l", partial(moving.arrow, right=1, down=0),
            N_("Move right: to a state, or in another pane to a term or row")),
        Key("next_pane", "tab", partial(moving.next_pane, step=1), N_("Next pane")),
        Key("previous_pane", "shift+tab", partial(moving.next_pane, step=-1), N_("Previous pane")),
        Key("next_action", ".", partial(moving.next_action, step=1), N_("Pick the next action")),
        Key("previous_action", ",", partial(moving.next_action, step=-1),
            N_("Pick the previous action")),
        Key("enter", "enter", teaching.enter,
            N_("Follow the term to its next state; in a lesson or drill, go on")),
        Key("retrace", "backspace", moving.retrace, N_("Return from following a term")),
        Key("find", "/", choosing.go_to_state, N_("Go to a state by name")),
    ],
    N_("Change"): [
        Key("gamma", "g", choosing.ask_gamma, N_("Type γ (gamma, the discount)"), N_("γ")),
        Key("gamma_up", "]", partial(choosing.nudge_gamma, upwards=True), N_("Nudge γ up")),
        Key("gamma_down", "[", partial(choosing.nudge_gamma, upwards=False), N_("Nudge γ down")),
        Key("next_switch", ">", partial(choosing.jump_to_switch, upwards=True),
            N_("Go to the next γ at which the best actions change"), N_("next γ")),
        Key("previous_switch", "<", partial(choosing.jump_to_switch, upwards=False),
            N_("Go to the previous such γ"), N_("last γ")),
        Key("backup", "m", choosing.switch_backup,
            N_("Switch between the expectation and optimality backups"), N_("mean/max")),
        Key("policy", "P", choosing.policy_menu, N_("Choose among the scenario's policies")),
        Key("method", "a", choosing.method_menu,
            N_("Choose the method: sweeps, policy iteration, Monte Carlo, TD, DQN…"), N_("method")),
        Key("edit", "e", editing.edit_menu,
            N_("Edit this state: its value, its policy, the model"), N_("edit")),
        Key("settings", "s", choosing.settings_menu,
            N_("Settings: sweep order, table, θ, digits, α, ε…"), N_("settings")),
    ],
    N_("Show"): [
        *_view_keys(),
        Key("form", "f", showing.next_form,
            N_("Next form of the equation: V from V, V from Q, Q from V, Q from Q"), N_("form")),
        Key("notation", "N", showing.toggle_notation,
            N_("Other notation: R + γΣP·V, or the matrix as equations"), N_("notation")),
        Key("show_q", "v", showing.toggle_q,
            N_("V or Q, in the value pane and the matrix"), N_("V/Q")),
        Key("exact", "x", showing.toggle_exact, N_("Exact fractions"), N_("exact")),
        Key("solve_directly", "=", showing.solve_directly,
            N_("Solve the matrix equation directly"), N_("solve")),
        Key("discounts", "G", showing.ask_gammas,
            N_("Choose the discounts to see side by side"), N_("discounts")),
        Key("rewards", "R", showing.ask_rewards,
            N_("Type rewards and see their return"), N_("rewards")),
        Key("zoom", "z", showing.toggle_zoom, N_("Zoom this pane")),
        Key("overview", "Z", showing.toggle_overview,
            N_("Zoom out to a heat map of the whole grid")),
        Key("theme", "T", lambda controller: controller.host.switch_theme(),
            N_("Light or dark theme")),
    ],
    N_("Learn"): [
        Key("lessons", "t", teaching.lessons_menu, N_("Lessons"), N_("lessons")),
        Key("drill", "d", teaching.start_drill, N_("Drill: predict a result, then see its terms")),
        Key("why", "D", teaching.ask_why, N_("Why is my number different?")),
    ],
    N_("Files and the app"): [
        Key("open", "o", files.open_menu, N_("Open a scenario or a file"), N_("open")),
        Key("save", "S ctrl+s", files.save,
            N_("Save the model, and a policy of your own, as a scenario file")),
        Key("export", "y", exporting.export_menu,
            N_("Copy or save a worked solution, CSV tables or the screen")),
        Key("commands", "ctrl+p :", _show_palette, N_("Search every command")),
        Key("help", "?", _show_help, N_("Help"), N_("help")),
        Key("escape", "escape", teaching.escape, N_("Close, cancel or leave")),
        Key("suspend", "ctrl+z", lambda controller: controller.host.action_suspend_process(),
            N_("Go to the shell; fg comes back")),
        Key("quit", "q ctrl+c", files.quit_app, N_("Quit"), N_("quit")),
    ],
}
# fmt: on

KEYS = {key.command: key for group in GROUPS.values() for key in group}
KEY_NAMES = KeyNames({command: _label(key.first_name) for command, key in KEYS.items()})
_BY_NAME = {name: key for key in KEYS.values() for name in key.names}


def find(name: str, character: str | None) -> Key | None:
    """The row for a key that was pressed, if it has one."""
    return _BY_NAME.get(name) or _BY_NAME.get(character or "")


def key_named(name: str) -> Key:
    """The row for a key that a lesson names."""
    key = find(name, name.lower())
    if not key:
        raise unknown("key", name, _BY_NAME)
    return key


def keys_by_group() -> dict[str, Rows]:
    return {group: [(key.label, key.help) for key in keys] for group, keys in GROUPS.items()}
