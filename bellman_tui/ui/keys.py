"""The one table of keys. The footer, the help, the palette and the docs come from it."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bellman_tui.render.canvas.alphabet import spell
from bellman_tui.render.canvas.theme import rich_style
from bellman_tui.render.views.table import VIEWS
from bellman_tui.ui.actions import choosing, editing, exporting, files, stepping, teaching
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item, Page
from bellman_tui.workbench import iterating, sweeping


class Key(NamedTuple):
    keys: str  # Textual's names or the characters themselves; the first identifies it
    short: str  # for the footer
    help: str
    act: Callable[[Controller], object]

    @property
    def id(self) -> str:
        return self.keys.split()[0]

    @property
    def label(self) -> str:
        return " ".join(_LABELS.get(key, key) for key in self.keys.split())


_LABELS = {"up": "↑", "down": "↓", "left": "←", "right": "→", "escape": "Esc"}
_LABELS |= {
    key: key.title()
    for key in ("tab", "shift+tab", "enter", "backspace", "ctrl+p", "ctrl+c", "ctrl+s", "ctrl+z")
}


def _arrow(keys: str, right: int, down: int) -> Key:
    word = keys.split()[0]
    return Key(
        keys,
        word,
        f"Move {word}: to a state, or in another pane to a term or row",
        partial(stepping.arrow, right=right, down=down),
    )


def show_help(controller: Controller) -> None:
    scenario, dark = controller.workbench.frame.scenario, controller.host.dark

    def text(words: str, style: str = "") -> Text:
        return Text(spell(words), rich_style(style, "bar", dark))

    about = [scenario.description, scenario.source and f"Source: {scenario.source}."]
    parts: list[RenderableType] = [
        text(scenario.title, "accent bold"),
        *(text(line) for line in about if line),
    ]
    for heading, rows in [
        *((name, [(k.label, k.help) for k in keys]) for name, keys in GROUPS.items()),
        ("Marks", MARKS),
    ]:
        table = Table.grid(padding=(0, 2))
        table.add_column(width=13, justify="right")
        table.add_column()
        for label, meaning in rows:
            table.add_row(text(label, "accent"), text(meaning))
        parts += [Text(), text(heading, "bold"), table]
    controller.host.show(Page("Help", Group(*parts)))


def show_palette(controller: Controller) -> None:
    items = [
        Item(key.label, key.help, "", partial(controller.host.press, key.id))
        for key in KEYS.values()
    ]
    controller.offer("Commands", items)


GROUPS = {
    "Step": [
        Key(
            "space",
            "sweep",
            "One sweep; when sampling, one episode",
            lambda d: d.step("space", attrgetter("stride")),
        ),
        Key(
            "n",
            "one state",
            "The next state's backup; when sampling, one move",
            lambda d: d.step("n", attrgetter("step")),
        ),
        Key(
            "u",
            "this state",
            "Back up the selected state; when learning, pick a move by hand",
            stepping.back_up_here,
        ),
        Key(
            "c",
            "to θ",
            "Run sweeps to θ; when sampling, hundreds of episodes",
            lambda d: d.runner.run("c", d.workbench, lambda start: d.workbench.method.run(start)),
        ),
        Key("C", "solve", "Jump to the true values", lambda d: d.do(sweeping.jump, "C")),
        Key(
            "i",
            "improve",
            "Improve the policy: one round of policy iteration",
            lambda d: d.do(iterating.improve),
        ),
        Key("p", "play", "Play or pause", stepping.toggle_play),
        Key("+", "faster", "Play faster", partial(stepping.change_speed, step=1)),
        Key("-", "slower", "Play slower", partial(stepping.change_speed, step=-1)),
        Key("b", "back", "Back: undo the last step, setting or edit", stepping.back),
        Key("B", "forward", "Forward again", lambda d: d.later(d.workbench.forward, "B")),
        Key(
            "w",
            "who wrote it",
            "Go back to the backup that wrote the selected value",
            lambda d: d.later(d.workbench.to_writer),
        ),
        Key("r", "reset", "Reset the values, keeping the settings", stepping.reset),
    ],
    "Move": [
        _arrow("up k", 0, -1),
        _arrow("down j", 0, 1),
        _arrow("left h", -1, 0),
        _arrow("right l", 1, 0),
        Key("tab", "pane", "Next pane", lambda d: stepping.focus(d, d.workbench.display.pane + 1)),
        Key(
            "shift+tab",
            "pane",
            "Previous pane",
            lambda d: stepping.focus(d, d.workbench.display.pane - 1),
        ),
        Key(".", "next action", "Pick the next action", lambda d: d.workbench.next_action(1)),
        Key(",", "last action", "Pick the previous action", lambda d: d.workbench.next_action(-1)),
        Key(
            "enter",
            "follow",
            "Follow the term to its next state; in a lesson or drill, go on",
            teaching.enter,
        ),
        Key("backspace", "return", "Return from following a term", lambda d: d.workbench.retrace()),
        Key("/", "find", "Go to a state by name", choosing.go_to_state),
    ],
    "Change": [
        Key(
            "g", "γ", "Type γ (gamma, the discount)", partial(choosing.change_setting, name="gamma")
        ),
        Key("]", "γ up", "Nudge γ up", partial(stepping.nudge_gamma, step=1)),
        Key("[", "γ down", "Nudge γ down", partial(stepping.nudge_gamma, step=-1)),
        Key(
            ">",
            "next γ",
            "Go to the next γ at which the best actions change",
            partial(stepping.jump_to_switch, step=1),
        ),
        Key("<", "last γ", "Go to the previous such γ", partial(stepping.jump_to_switch, step=-1)),
        Key(
            "m",
            "mean/max",
            "Switch between the expectation and optimality backups",
            lambda d: d.do(stepping.switch_backup),
        ),
        Key(
            "P",
            "policy",
            "Choose among the scenario's policies",
            partial(choosing.change_setting, name="policy"),
        ),
        Key(
            "a",
            "method",
            "Choose the method: sweeps, policy iteration, Monte Carlo, TD, DQN…",
            partial(choosing.change_setting, name="method"),
        ),
        Key("e", "edit", "Edit this state: its value, its policy, the model", editing.edit_menu),
        Key(
            "s",
            "settings",
            "Settings: sweep order, table, θ, digits, α, ε…",
            choosing.settings_menu,
        ),
    ],
    "Show": [
        *(
            Key(
                str(n),
                view.title.lower(),
                f"{view.title} view: {view.about}",
                partial(stepping.show_view, name=name),
            )
            for n, (name, view) in enumerate(VIEWS.items(), 1)
        ),
        Key(
            "f",
            "form",
            "Next form of the equation: V from V, V from Q, Q from V, Q from Q",
            stepping.next_form,
        ),
        Key(
            "N",
            "notation",
            "Other notation: R + γΣP·V, or the matrix as equations",
            stepping.toggle_notation,
        ),
        Key(
            "v",
            "V/Q",
            "V or Q, in the value pane and the matrix",
            partial(stepping.toggle, name="show_q"),
        ),
        Key("x", "exact", "Exact fractions", stepping.toggle_exact),
        Key("=", "solve", "Solve the matrix equation directly", stepping.solve_directly),
        Key("G", "discounts", "Choose the discounts to see side by side", choosing.ask_gammas),
        Key("R", "rewards", "Type rewards and see their return", choosing.ask_rewards),
        Key("z", "zoom", "Zoom this pane", partial(stepping.toggle, name="zoomed")),
        Key(
            "Z", "whole grid", "Zoom out to a heat map of the whole grid", stepping.toggle_overview
        ),
        Key("T", "theme", "Light or dark theme", lambda d: d.host.switch_theme()),
    ],
    "Learn": [
        Key("t", "lessons", "Lessons", teaching.lessons_menu),
        Key("d", "drill", "Drill: predict a result, then see its terms", teaching.start_drill),
        Key("D", "why?", "Why is my number different?", teaching.ask_why),
    ],
    "Files and the app": [
        Key("o", "open", "Open a scenario or a file", files.open_menu),
        Key(
            "S ctrl+s",
            "save",
            "Save the model, and a policy of your own, as a scenario file",
            files.save,
        ),
        Key(
            "y",
            "export",
            "Copy or save a worked solution, CSV tables or the screen",
            exporting.export_menu,
        ),
        Key("ctrl+p :", "commands", "Search every command", show_palette),
        Key("?", "help", "Help", show_help),
        Key("escape", "close", "Close, cancel or leave", teaching.escape),
        Key(
            "ctrl+z",
            "suspend",
            "Go to the shell; fg comes back",
            lambda d: d.host.action_suspend_process(),
        ),
        Key("q ctrl+c", "quit", "Quit", lambda d: files.leaving(d, d.host.close)),
    ],
}
KEYS = {key.id: key for keys in GROUPS.values() for key in keys}
BY_NAME = {name: key for key in KEYS.values() for name in key.keys.split()}

MARKS = [
    ("○ ●", "A state; an action"),
    ("[ ] ‹ ›", "The selected state; where the term under the cursor leads"),
    ("•", "Changed by the last step"),
    ("←↑→↓ ∘ +", "The best actions that make progress, or the policy's; stay; more than fit"),
    ("┄", "In a graph, a way that no best action, or none of the policy's, goes"),
    ("*", "A fresh value, already rewritten in this in-place sweep"),
    ("≈", "Rounding keeps the numbers shown from adding up exactly"),
    ("≈→", "The actions here are too close to tell; this one leads towards better states"),
    ("±", "Under a network's value, how far it is from V*"),
    ("Σ=", "The sum of the terms above"),
    ("↺ ∞ @", "A self-loop; a loop that makes values infinite; the agent"),
]


def footer(controller: Controller) -> list[tuple[str, str]]:
    """The ten or so keys that matter here, the most important first."""
    words = dict(zip(("n", "space", "c"), controller.workbench.method.words, strict=True))
    words["2"] = f"to {len(VIEWS)}: views"
    words["p"] = "pause" if controller.playing else "play"
    ids = ["space", "b", *VIEWS[controller.workbench.display.view].keys]
    if (
        controller.workbench.frame.settings.method != "sweeps"
        or controller.workbench.gathers_returns
    ):
        ids[1:1] = ["c", "i", "p"] if words["c"] == "evaluate" else ["n", "c", "5"]
    if words["n"] == words["space"]:
        ids.remove("n")
    here = str(list(VIEWS).index(controller.workbench.display.view) + 1)
    ids = [*[each for each in dict.fromkeys(ids) if each != here][:12], "?", "q"]
    return [(each, words.get(each, KEYS[each].short)) for each in ids]
