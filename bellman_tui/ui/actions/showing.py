"""The keys that change what is shown, and no number."""

from bellman_tui.explain.tree import FORMS
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, Refusal
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.settings import SETTINGS
from bellman_tui.render import numbers
from bellman_tui.teach.typed import listed
from bellman_tui.ui.controller import Controller
from bellman_tui.workbench.display import Pane

_MOST_GAMMAS = 6


def show_view(controller: Controller, name: str) -> None:
    display = controller.workbench.display
    display.view = name
    display.unshift()
    if display.zoomed and display.pane is Pane.VALUES:  # otherwise the view would not be seen
        display.pane = Pane.LOWER
    controller.results.retry()


def next_form(controller: Controller) -> None:
    workbench = controller.workbench
    if workbench.update:
        raise InputError(_("a sampled backup has one form; select another state to see the others"))
    forms = list(FORMS)
    display = workbench.display
    display.form = forms[(forms.index(display.form) + 1) % len(forms)]
    display.view = "backup"
    workbench.cursor = workbench.cursor[:1]


def toggle_notation(controller: Controller) -> None:
    display = controller.workbench.display
    if display.view == "backup":
        display.split = not display.split
    elif display.view == "matrix":
        display.equations = not display.equations
    else:
        raise Refusal(
            N_(
                "only the backup and matrix views ({keys.backup_view}, {keys.matrix_view}) "
                "have another notation"
            )
        )


def toggle_q(controller: Controller) -> None:
    display = controller.workbench.display
    display.show_q = not display.show_q


def toggle_zoom(controller: Controller) -> None:
    display = controller.workbench.display
    display.zoomed = not display.zoomed


def toggle_exact(controller: Controller) -> None:
    workbench = controller.workbench
    if not workbench.display.exact:
        workbench.history.exact_recipe()  # if there can be no fractions, this says why
    workbench.display.exact = not workbench.display.exact


def toggle_overview(controller: Controller) -> None:
    workbench = controller.workbench
    if not workbench.frame.scenario.grid:
        raise InputError(_("only a grid has a heat map of the whole"))
    workbench.display.overview = not workbench.display.overview


def solve_directly(controller: Controller) -> None:
    display = controller.workbench.display
    is_shown = display.direct and display.view == "matrix"
    display.direct = not is_shown
    show_view(controller, "matrix")


def ask_gammas(controller: Controller) -> None:
    display = controller.workbench.display

    def choose(text: str) -> None:
        gammas = tuple(SETTINGS["gamma"].parse(typed) for typed in listed(text))
        if len(gammas) > _MOST_GAMMAS:
            raise InputError(_("at most six fit side by side"))
        display.gammas = gammas
        show_view(controller, "gammas")

    now = " ".join(map(numbers.gamma, display.gammas))
    controller.ask(_("Discounts to compare:"), choose, now)


def ask_rewards(controller: Controller) -> None:
    def choose(text: str) -> None:
        rewards = tuple(float(parse_number(typed)) for typed in listed(text) if typed)
        controller.workbench.display.rewards = rewards
        show_view(controller, "episodes")

    hint = _("For example 1, 2, 3, 4, 0. Nothing clears them.")
    controller.ask(_("Rewards, in order:"), choose, hint=hint)
