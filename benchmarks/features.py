"""Every feature through each interface that has it, on a small and on a large model."""

import subprocess
from pathlib import Path

import bellman_tui as bt
from benchmarks import models
from benchmarks.terminal import APP, Terminal
from benchmarks.timing import spelt, timed

COLUMNS = ["Feature", "Interface", "Small: frozen-lake", "Large: maze", "Other input"]
SMALL, LARGE = "frozen-lake", "maze"

KEYS = [  # keys that set the scene, the keys that are timed, the text that shows they are done
    ("true values", "", "C", "true values"),
    ("sweeps to θ", "", "c", "error that remains"),
    ("next form", "C", "f", ""),
    ("Q values", "C", "v", ""),
    ("whole grid, one sweep", "CZ", " ", ""),
    ("matrix view", "C", "2", "R+γPV"),
    ("direct solution", "C2", "=", "sweeps are up to"),
    ("convergence view", "", "3", "policy iter."),
    ("γ view", "", "4", "G changes them"),
    ("improve the policy", "", "i", "Improved"),
    ("policy view", "", "6", "largest cost"),
    ("500 returns", "5", "c", "Episode 500"),
    ("500 episodes of Q-learning", "aq-learning\r", "c", "Episode 500"),
    ("drill", "", "d", "Your answer"),
    ("why is it different?", "CD0.123", "\r", "true values:"),
    ("edit the step reward", "estep reward\r-1", "\r", "Edited"),
    ("open the list of scenarios", "", "o", "baird"),
    ("help", "", "?", "One sweep"),
]
COMMANDS = [
    "solve {}",
    "solve {} --json",
    "solve {} --method policy-iteration",
    "solve {} --sweeps 100 --order in-place",
    "explain {} r1c2",
    "learn {} --method q-learning",
    "check {} r1c2=0.123",
]


def by_keys(scenario, before, keys, done):
    with Terminal([*APP, scenario], "Equation") as terminal:
        if before:
            terminal.press(before, quiet=1)
        return spelt(terminal.press(keys, done))


def by_command(line):
    return spelt(
        timed(lambda: subprocess.run([*APP, *line.split()], check=True, capture_output=True))[0]
    )


def rows():
    for name, *how in KEYS:
        yield [name, "keys", by_keys(SMALL, *how), by_keys(LARGE, *how), ""]
    for line in COMMANDS:
        yield [
            f"`{line.replace(' {}', '')}`",
            "command",
            by_command(line.format(SMALL)),
            by_command(line.format(LARGE)),
            "",
        ]
    for line, other in [
        ("gammas {}", "forbidden-5x5"),
        ("solve {} --exact", "gambler"),
        ("learn {} --method dqn", "corner-goal"),
    ]:
        yield [
            f"`{line.replace(' {}', '')}`",
            "command",
            by_command(line.format(SMALL)),
            "refused",
            f"{other}: {by_command(line.format(other))}",
        ]
    bt.solve(SMALL)
    for name, work in [
        ("`load`", bt.load),
        ("`solve`", lambda name: bt.solve(name).values),
        ("`solve`, Q by name", lambda name: bt.solve(name).q),
        ("`learn`, TD", lambda name: bt.learn(name, "td")),
    ]:
        yield [
            name,
            "Python",
            *(spelt(timed(lambda s=s, work=work: work(s))[0]) for s in (SMALL, LARGE)),
            "",
        ]
    arrays, count = models.random_arrays(), 100_000
    million, tenth = models.csv_file(), models.csv_file(100_000)
    Path("continental.csv").write_text(
        Path(million).read_text().replace(",", ";").replace(".", ",")
    )
    for name, what, work in [
        ("`load`, CSV", "10⁵ rows", lambda: bt.load(tenth)),
        ("`load`, CSV", "10⁶ rows", lambda: bt.load(million)),
        ("`load`, CSV with decimal commas", "10⁶ rows", lambda: bt.load("continental.csv")),
        ("`from_arrays`", "2×10⁶ outcomes", lambda: bt.from_arrays(*arrays)),
        (
            "`from_function`",
            "2×10⁵ outcomes",
            lambda: bt.from_function(
                range(count), lambda _: (1, 7), lambda s, a: [(1, (s + a) % count, -1)]
            ),
        ),
        ("`from_gymnasium`", "Taxi", lambda: bt.from_gymnasium("Taxi-v4")),
    ]:
        yield [name, "Python", "", "", f"{what}: {spelt(min(timed(work)[0] for _ in range(2)))}"]
