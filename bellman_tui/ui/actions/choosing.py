"""The prompts and menus that change settings and what is shown."""

from functools import partial

from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.settings import DIGITS, SETTINGS
from bellman_tui.render import numbers
from bellman_tui.teach.typed import listed
from bellman_tui.ui.actions.stepping import show_view
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench.methods import METHODS


def change_setting(controller: Controller, name: str) -> None:
    frame, setting = controller.workbench.frame, SETTINGS[name]
    now = getattr(frame.settings, name)

    def choose(value: object) -> None:
        controller.configure(**{name: value})

    def offer(choices: dict[str, tuple[str, str]]) -> None:
        items = [
            Item(word, detail + (" ◀ now" if word == now else ""), about, partial(choose, word))
            for word, (detail, about) in choices.items()
        ]
        controller.offer(name.capitalize(), items)

    if name == "method":
        offer({key: (method.title, method.about) for key, method in METHODS.items()})
    elif name == "policy":
        offer(
            dict.fromkeys(frame.scenario.policy_names, ("", "The expectation backup follows it."))
        )
    elif not setting.between:
        choose(setting.words[setting.words.index(now) - 1])
    else:
        label, value = ("γ", numbers.gamma(now)) if name == "gamma" else (name, now)
        controller.ask(
            f"{label} =",
            choose,
            value,
            setting.help + (f" Or: {', '.join(setting.words)}." if setting.words else ""),
        )


def settings_menu(controller: Controller) -> None:
    settings, display = controller.workbench.frame.settings, controller.workbench.display

    def set_digits(text: str) -> None:
        display.digits = DIGITS.parse(text)

    items = [
        Item(
            name.replace("_", " "),
            str(getattr(settings, name)),
            setting.help,
            partial(change_setting, controller, name),
        )
        for name, setting in SETTINGS.items()
    ]
    items.insert(
        6,
        Item(
            "digits",
            str(display.digits),
            DIGITS.help,
            partial(controller.ask, "digits =", set_digits, display.digits),
        ),
    )
    controller.offer("Settings", items)


def ask_gammas(controller: Controller) -> None:
    def choose(text: str) -> None:
        gammas = tuple(SETTINGS["gamma"].parse(each) for each in listed(text))
        if len(gammas) > 6:
            raise InputError("at most six fit side by side")
        controller.workbench.display.gammas = gammas
        show_view(controller, "gammas")

    controller.ask(
        "Discounts to compare:",
        choose,
        " ".join(map(numbers.gamma, controller.workbench.display.gammas)),
    )


def ask_rewards(controller: Controller) -> None:
    def choose(text: str) -> None:
        controller.workbench.display.rewards = tuple(
            float(parse_number(each)) for each in listed(text) if each
        )
        show_view(controller, "episodes")

    controller.ask(
        "Rewards, in order:", choose, hint="For example 1, 2, 3, 4, 0. Nothing clears them."
    )


def go_to_state(controller: Controller) -> None:
    scenario = controller.workbench.frame.scenario
    by_label = {label: state for state, label in scenario.labels.items()}

    def choose(name: str) -> None:
        controller.workbench.select(
            by_label[name] if name in by_label else scenario.mdp.states.index(name)
        )

    controller.ask("Go to state:", choose)
