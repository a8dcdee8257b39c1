"""Which keys the footer shows."""

from bellman_tui.locale import _
from bellman_tui.render.screen.screen import Hint
from bellman_tui.render.views.table import VIEWS
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.keys import KEYS, view_command

_MOST_HINTS = 12  # beside help and quit


def footer_hints(controller: Controller) -> list[Hint]:
    """The keys that matter here, the most important first."""
    workbench = controller.workbench
    view = workbench.display.view
    wanted = ["step", *workbench.stepper.main_commands, "back", *VIEWS[view].commands]
    commands = [command for command in dict.fromkeys(wanted) if command != view_command(view)]

    meanings = workbench.stepper.labels()._asdict()
    meanings["play"] = _("pause") if controller.playing else _("play")
    # One hint stands for all the other views: "2 to 6: views".
    last_view_key = KEYS[view_command(list(VIEWS)[-1])].first_name
    meanings["matrix_view"] = _("to {last_key}: views").format(last_key=last_view_key)

    hints = []
    for command in [*commands[:_MOST_HINTS], "help", "quit"]:
        key = KEYS[command]
        hints.append(Hint(command, key.first_name, meanings.get(command) or _(key.hint)))
    return hints
