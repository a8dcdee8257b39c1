"""The keys, prompts and menus that change settings."""

from functools import partial

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import rational
from bellman_tui.model.settings import DIGITS, SETTINGS
from bellman_tui.render import numbers
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.discounts import next_switch, simplest_gamma
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.jobs import Completion
from bellman_tui.workbench.methods.table import METHODS

_GAMMA_STOPS = (*range(0, 95, 5), *range(95, 101))  # in hundredths; near 1, small steps matter


def settings_menu(controller: Controller) -> None:
    settings = controller.workbench.frame.settings
    items = []
    for name, setting in SETTINGS.items():
        change = partial(_change_setting, controller, name)
        now = str(getattr(settings, name))
        items.append(Item(name.replace("_", " "), now, _(setting.help), change))
        if name == "theta":
            items.append(_digits_item(controller))
    controller.offer(_("Settings"), items)


def _digits_item(controller: Controller) -> Item:
    display = controller.workbench.display

    def set_digits(text: str) -> None:
        display.digits = DIGITS.parse(text)

    ask = partial(controller.ask, "digits =", set_digits, display.digits)
    return Item("digits", str(display.digits), _(DIGITS.help), ask)


def _change_setting(controller: Controller, name: str) -> None:
    """A few settings have their own dialog. Of the rest, a word is switched and a number typed."""
    own_dialogs = {"gamma": ask_gamma, "method": method_menu, "policy": policy_menu}
    setting = SETTINGS[name]
    now = getattr(controller.workbench.frame.settings, name)
    if name in own_dialogs:
        own_dialogs[name](controller)
    elif setting.between:
        _ask_setting(controller, name, name, now)
    else:
        other_word = setting.words[setting.words.index(now) - 1]
        controller.configure(**{name: other_word})


def _ask_setting(controller: Controller, name: str, label: str, now: object) -> None:
    setting = SETTINGS[name]
    hint = _(setting.help)
    if setting.words:
        hint += " " + _("Or: {words}.").format(words=", ".join(setting.words))
    controller.ask(f"{label} =", lambda text: controller.configure(**{name: text}), now, hint)


def method_menu(controller: Controller) -> None:
    now = controller.workbench.frame.settings.method
    items = []
    for name, method in METHODS.items():
        detail = _marked(_(method.title), name == now)
        about = _(method.about).format(keys=controller.keys)
        items.append(Item(name, detail, about, partial(controller.configure, method=name)))
    controller.offer(_("Method"), items)


def policy_menu(controller: Controller) -> None:
    frame = controller.workbench.frame
    about = _("The expectation backup follows it.")
    items = []
    for name in frame.scenario.policy_names:
        detail = _marked("", name == frame.settings.policy)
        items.append(Item(name, detail, about, partial(controller.configure, policy=name)))
    controller.offer(_("Policy"), items)


def _marked(detail: str, is_current: bool) -> str:
    return f"{detail} ◀ " + _("now") if is_current else detail


def switch_backup(controller: Controller) -> None:
    def switch(frame: Frame) -> Frame:
        other = "expectation" if frame.settings.backup == "optimality" else "optimality"
        return setting_up.configure(frame, backup=other)

    controller.do(switch)


def ask_gamma(controller: Controller) -> None:
    _ask_setting(controller, "gamma", "γ", numbers.gamma(controller.workbench.frame.settings.gamma))


def nudge_gamma(controller: Controller, upwards: bool) -> None:
    def nudge(frame: Frame) -> Frame:
        now = rational(frame.settings.gamma) * 100
        if upwards:
            stop = min((stop for stop in _GAMMA_STOPS if stop > now), default=None)
        else:
            stop = max((stop for stop in _GAMMA_STOPS if stop < now), default=None)
        if stop is None:
            raise InputError(_("γ stays between 0 and 1"))
        return setting_up.configure(frame, gamma=stop / 100)

    controller.do(nudge)


def jump_to_switch(controller: Controller, upwards: bool) -> None:
    """Set γ to the next one at which the best actions change, and show where they do."""
    workbench = controller.workbench

    def work() -> Completion:
        switch = next_switch(workbench.frame.mdp, workbench.frame.settings.gamma, upwards)
        gamma = simplest_gamma(switch)

        def complete() -> None:
            workbench.do(partial(setting_up.configure, gamma=gamma))
            is_affected = workbench.state in switch.states
            workbench.select(workbench.state if is_affected else int(switch.states[0]))
            workbench.display.view = "gammas"
            message = _("At γ = {gamma} the rival actions tie. {keys.solve} solves there.")
            controller.say(message, gamma=numbers.gamma(gamma))

        return complete

    controller.later(work)


def go_to_state(controller: Controller) -> None:
    scenario = controller.workbench.frame.scenario
    by_label = {label: state for state, label in scenario.labels.items()}

    def choose(name: str) -> None:
        state = by_label[name] if name in by_label else scenario.mdp.states.index(name)
        controller.workbench.select(state)

    controller.ask(_("Go to state:"), choose)
