"""The prompts and menus that change settings and what is shown."""

from functools import partial

from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import parse_number
from bellman_tui.model.settings import DIGITS, SETTINGS
from bellman_tui.render import numbers
from bellman_tui.teach.typed import listed
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.ui.stepping import show_view
from bellman_tui.workbench.methods import METHODS


def change_setting(desk: Desk, name: str) -> None:
    frame, setting = desk.bench.frame, SETTINGS[name]
    now = getattr(frame.settings, name)

    def choose(value: object) -> None:
        desk.configure(**{name: value})

    def offer(choices: dict[str, tuple[str, str]]) -> None:
        items = [
            Item(word, detail + (" ◀ now" if word == now else ""), about, partial(choose, word))
            for word, (detail, about) in choices.items()
        ]
        desk.offer(name.capitalize(), items)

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
        desk.ask(
            f"{label} =",
            choose,
            value,
            setting.help + (f" Or: {', '.join(setting.words)}." if setting.words else ""),
        )


def settings_menu(desk: Desk) -> None:
    settings, display = desk.bench.frame.settings, desk.bench.display

    def set_digits(text: str) -> None:
        display.digits = DIGITS.parse(text)

    items = [
        Item(
            name.replace("_", " "),
            str(getattr(settings, name)),
            setting.help,
            partial(change_setting, desk, name),
        )
        for name, setting in SETTINGS.items()
    ]
    items.insert(
        6,
        Item(
            "digits",
            str(display.digits),
            DIGITS.help,
            partial(desk.ask, "digits =", set_digits, display.digits),
        ),
    )
    desk.offer("Settings", items)


def ask_gammas(desk: Desk) -> None:
    def choose(text: str) -> None:
        gammas = tuple(SETTINGS["gamma"].parse(each) for each in listed(text))
        if len(gammas) > 6:
            raise InputError("at most six fit side by side")
        desk.bench.display.gammas = gammas
        show_view(desk, "gammas")

    desk.ask(
        "Discounts to compare:", choose, " ".join(map(numbers.gamma, desk.bench.display.gammas))
    )


def ask_rewards(desk: Desk) -> None:
    def choose(text: str) -> None:
        desk.bench.display.rewards = tuple(
            float(parse_number(each)) for each in listed(text) if each
        )
        show_view(desk, "episodes")

    desk.ask("Rewards, in order:", choose, hint="For example 1, 2, 3, 4, 0. Nothing clears them.")


def go_to_state(desk: Desk) -> None:
    scenario = desk.bench.frame.scenario
    by_label = {label: state for state, label in scenario.labels.items()}

    def choose(name: str) -> None:
        desk.bench.select(by_label[name] if name in by_label else scenario.mdp.states.index(name))

    desk.ask("Go to state:", choose)
