"""Every wrong table here comes from the naive implementation, on a model written out by hand."""

import json
import random
from pathlib import Path

import naive
import pytest

import bellman_tui as bt
from bellman_tui.teach.typed import arithmetic

GRID = """
gamma = 0.9
[grid]
map = "...G\\n.#.X\\n...."
step_reward = -0.1
slip = { sideways = 0.2 }
cells = { G = { reward = 1, terminal = true }, X = { reward = -1, terminal = true } }
"""
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
PRIZES = {"r0c3": 1, "r1c3": -1}


def grid(slip=0.2, leaving=False, ends=True):
    cells = {(r, c): f"r{r}c{c}" for r in range(3) for c in range(4) if (r, c) != (1, 1)}
    model = {}
    for (r, c), name in cells.items():
        model[name] = {}
        for action, (dr, dc) in MOVES.items():
            tries = [(1 - slip, dr, dc), (slip / 2, dc, dr), (slip / 2, -dc, -dr)]
            afters = [(p, cells.get((r + y, c + x), name)) for p, y, x in tries]
            model[name][action] = [
                (p, t, -0.1 if leaving or t == name else PRIZES.get(t, -0.1)) for p, t in afters
            ]
        if name in PRIZES and ends:
            model[name] = {"exit": [(1, "end", PRIZES[name])]} if leaving else {}
    return model | {"end": {}}


def graph(slip=0.2, leaving=False, ends=True):
    """Rewards belong to the state entered."""
    pays = {"a": -1, "b": 0.5, "c": -2, "d": 0.25, "win": 10}
    ways = {"a": "bc", "b": "ad", "c": "ab", "d": "bc"}
    model = {
        s: {
            "on": [(1 - slip, "win" if s in "cd" else y), (slip, x)],
            "off": [(1 - slip, x), (slip, s)],
        }
        for s, (x, y) in ways.items()
    }
    model = {
        s: {a: [(p, t, pays[s if leaving else t]) for p, t in each] for a, each in row.items()}
        for s, row in model.items()
    }
    last = {"exit": [(1, "end", 10)]} if leaving else {} if ends else {"stay": [(1, "win", 10)]}
    return model | {"win": last, "end": {}}


def too_discounted(model, gamma, v, state, action):
    return sum(p * gamma * (r + v[after]) for p, after, r in model[state][action])


def prized(model):
    return dict.fromkeys(model, 0) | {s: x for s, x in (PRIZES | {"win": 10}).items() if s in model}


SLIPS = {
    "stopped-early": lambda m: (naive.sweeps(m(), 0.9, 3), []),
    "sweep-order": lambda m: (naive.sweeps(m(), 0.9, 3, in_place=True), ["--sweeps", 3]),
    "other-gamma": lambda m: (naive.sweeps(m(), 0.8, 300), []),
    "max-for-mean": lambda m: (naive.sweeps(m(), 0.9, 300), ["--policy", "uniform"]),
    "mean-for-max": lambda m: (naive.sweeps(m(), 0.9, 300, naive.uniform(m())), []),
    "discounted-reward": lambda m: (naive.sweeps(m(), 0.9, 300, q=too_discounted), []),
    "reward-timing": lambda m: (naive.sweeps(m(leaving=True), 0.9, 300), []),
    "terminal-counted-twice": lambda m: (naive.sweeps(m(), 0.9, 300, start=prized(m())), []),
    "termination-ignored": lambda m: (naive.sweeps(m(ends=False), 0.9, 300), []),
    "slip-ignored": lambda m: (naive.sweeps(m(slip=0), 0.9, 300), []),
}


@pytest.fixture(params=[grid, graph])
def world(request):
    if request.param is grid:
        Path("m").write_text(GRID)
    else:
        rows = [
            f"{s},{a},{t},{p},{r}"
            for s, row in graph().items()
            for a, each in row.items()
            for p, t, r in each
        ]
        Path("m").write_text("\n".join(["s,a,s',p,r", *rows]))
    return request.param


def check(cli, values, *options, scenario="./m"):
    Path("v.csv").write_text(
        "state,value\n" + "".join(f"{s},{x:.2f}\n" for s, x in values.items() if s != "end")
    )
    return json.loads(cli("check", scenario, "v.csv", "--json", *options).stdout)


@pytest.mark.parametrize("cause", SLIPS)
def test_each_cause_is_found(cli, world, cause):
    values, options = SLIPS[cause](world)
    found = check(cli, values, *options)
    assert (found["correct"], found["causes"]) == (False, [cause])
    assert (
        "Every term agrees up to sweep 3" if cause == "stopped-early" else "They part in sweep"
    ) in str(found)


def test_right_values_are_correct(cli, world):
    assert check(cli, naive.sweeps(world(), 0.9, 300))["correct"]
    assert check(cli, naive.sweeps(world(), 0.9, 2), "--sweeps", 2)["correct"]


@pytest.mark.parametrize("seed", range(3))
def test_random_values_get_no_cause(cli, world, seed):
    rng = random.Random(seed)
    found = check(cli, {s: rng.uniform(-1, 1) for s in world()})
    assert (found["correct"], found["causes"]) == (False, [])
    assert "furthest off" in str(found)


def test_pairs(cli, world):
    assert check(cli, naive.sweeps(world(), 0.9, 2, in_place=True))["causes"] == [
        "sweep-order",
        "stopped-early",
    ]
    found = check(cli, naive.sweeps(world(slip=0), 0.5, 300))
    assert {*found["causes"]} == {"slip-ignored", "other-gamma"}


@pytest.mark.parametrize(("gamma", "words"), [(1, "left out the discount"), (0.87, "γ = 0.87")])
def test_which_gamma(cli, world, gamma, words):
    assert words in str(check(cli, naive.sweeps(world(), gamma, 6), "--sweeps", 6)["explanation"])


def test_one_number_is_weak_evidence(cli):
    text = cli("check", "corner-goal", "r0c0=0.531").stdout
    assert "Possibly you applied γ to the reward too" in text
    assert json.loads(cli("check", "corner-goal", "r0c0=0.4321", "--json").stdout)["causes"] == []


def test_a_goal_that_can_be_left_and_pays_for_bumps(cli):
    Path("m.toml").write_text(
        '[grid]\nmap = "G.."\ncells = { G = { reward = 1, terminal = true } }'
    )
    assert "termination-ignored" in cli("check", "m.toml", "10.0 10.0 9.0").stdout


@pytest.mark.parametrize("values", ["-8.57 -20.0", "{'s1': -8.571428569, 's2': -20}"])
def test_values_on_the_command_line(cli, values):
    assert cli("check", "two-state", values).stdout.startswith("Correct")


def test_a_pasted_grid(cli):
    pasted = "0.64 0.74 0.85 +1\n0.57 ### 0.57 −1\n0,49 0,43 0,48 0,28\n"
    assert cli("check", "exits-4x3", "-", input=pasted).stdout.startswith("Correct")
    assert not cli("check", "frozen-lake", "r0c0=1").stdout.startswith("Correct")


@pytest.mark.parametrize(
    ("text", "value"),
    [("0.8*(0 + 0.9×1)", 0.72), ("⅓(−10+13)", 1), ("0.9^2*10", 8.1), ("0,5", 0.5), ("0.9²", 0.81)],
)
def test_arithmetic(text, value):
    assert arithmetic(text) == pytest.approx(value)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "9**9**9**9",
        "1/0",
        "(" * 250,
        "",
        "(-1)^0.5",
        "[1]*9 if 1 else 2",
        "1 2",
    ],
)
def test_arithmetic_is_not_code(text):
    with pytest.raises(bt.InputError):
        arithmetic(text)
