"""Start-up, and key to repainted screen, at 120×40."""

import sys
from statistics import median

from benchmarks import models
from benchmarks.terminal import APP, Terminal
from benchmarks.timing import spelt

COLUMNS = [
    "Scenario",
    "First frame",
    "Move",
    "Sweep",
    "Sweep in place",
    "Back",
    "After holding space",
]
BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("Equation")
Bare().run()
"""
# Why our footer is not Textual's: that mounts a widget for each key whenever the keys change.
WITH_FOOTER = """
from string import ascii_lowercase
from textual.app import App
from textual.widgets import Footer, Static
class Bare(App):
    BINDINGS = [(key, f"hint({n % 2})", "hint") for n, key in enumerate(ascii_lowercase[:24])]
    BINDINGS += [("space", "other_hints", "")]
    shown = 0
    def compose(self):
        yield Static("Equation")
        yield Footer()
    def check_action(self, action, parameters):
        return action != "hint" or parameters[0] == self.shown
    def action_other_hints(self):
        self.shown = 1 - self.shown
        self.refresh_bindings()
Bare().run()
"""


def first_frame(command, runs=5):
    def once():
        with Terminal(command, "Equation") as terminal:
            return terminal.first_frame

    return spelt(median(once() for _ in range(runs)))


def rows():
    yield ["a bare Textual app", first_frame([sys.executable, "-c", BARE]), *[""] * 5]
    with Terminal([sys.executable, "-c", WITH_FOOTER], "Equation") as terminal:
        change = spelt(median(terminal.press(" ", quiet=0.3) for _ in range(11)))
    yield ["the same, changing the keys in Textual's footer", "", change, *[""] * 4]
    names = {
        name: name for name in ("exits-4x3", "job-hunt", "cliff", "gambler", "jacks-rental", "maze")
    }
    names |= {"316×316 file": models.grid_file(316), "1000×1000 file": models.grid_file(1000)}
    for name, source in names.items():
        quiet = 0.6 if "1000" in name else 0.12

        def typical(terminal, keys, quiet=quiet):
            return spelt(median(terminal.press(key, quiet=quiet) for key in keys))

        with Terminal([*APP, source, "--order", "in-place"], "Equation") as terminal:
            terminal.press(" ", "weep 1 ")
            in_place = typical(terminal, " " * 11)
        with Terminal([*APP, source, "--order", "synchronous"], "Equation") as terminal:
            sweep = typical(terminal, " " * 15)
            move = typical(terminal, ("kj" if "cliff" in name else "lh") * 7)
            back, held = typical(terminal, "b" * 11), spelt(terminal.hold(" "))
        yield [name, first_frame([*APP, source], 3), move, sweep, in_place, back, held]
