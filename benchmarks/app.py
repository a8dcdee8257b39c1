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


def first_frame(command, runs=5):
    def once():
        with Terminal(command, "Equation") as terminal:
            return terminal.first_frame

    return spelt(median(once() for _ in range(runs)))


def rows():
    yield ["a bare Textual app", first_frame([sys.executable, "-c", BARE]), *[""] * 5]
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
