"""Every wrong table here comes from the naive implementation, on a model written out by hand."""

import json
import random
from pathlib import Path

import naive
import pytest

import bellman_tui as bt
from bellman_tui.teach import cause_words, mistakes
from bellman_tui.teach.causes import CauseId
from bellman_tui.teach.marking import mark
from bellman_tui.teach.questions import Question, fact
from bellman_tui.teach.typed import arithmetic
from bellman_tui.workbench.workbench import Workbench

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


MISTAKES = {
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


@pytest.mark.parametrize("cause", MISTAKES)
def test_each_cause_is_found(cli, world, cause):
    values, options = MISTAKES[cause](world)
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


MODELS = {
    "goal": 'gamma = 0.7\n[grid]\nmap = "...\\n...\\n..G"\ncells.G = {reward = 3, terminal = true}',
    "corners": 'gamma = 1\n[grid]\nmap = "T..\\n...\\n..T"\nstep_reward = -2\n'
    "cells.T = {reward = -2, terminal = true}",
    "rounding": 'gamma = 0.85\n[grid]\nmap = "...G\\n..#.\\nP..."\nstep_reward = -0.03\n'
    'reward_timing = "leaving"\nslip.sideways = 0.3\n'
    "cells = {G = {reward = 5, terminal = true}, P = {reward = -6, terminal = true}}",
}


def verdict(cli, scenario, values, options=""):
    if scenario in MODELS:
        Path(scenario).write_text(MODELS[scenario])
    return json.loads(cli("check", scenario, values, *options.split(), "--json").stdout)


@pytest.mark.parametrize(
    ("scenario", "options", "values", "causes", "shown"),
    [
        (
            "rounding",
            "",
            "2.27 2.99 3.95 5.00 1.84 2.27 3.95 -6.00 1.90 2.35 3.00",
            ["rounded-each-sweep"],
            ["correct: -0.0555", "yours:   -0.06"],
        ),
        (
            "corners",
            "--gamma 0.8 --policy uniform",
            "0 -0.5 -0.6 -0.5 -0.6 -0.5 -0.6 -0.5 0",
            ["max-of-weighted"],
            ["max(¼(−2), ¼(−2), ¼(−2), ¼(−2)) = -0.5"],
        ),
        (
            "goal",
            "--policy uniform",
            "r0c1=0.19 r2c1=1.07 r1c0=0.19 r1c2=1.07 r1c1=0.63",
            ["one-backup", "other-gamma"],
            [
                "only the backup of r1c1",
                "In that backup you left out the discount",
                "correct: 0 + 0.7·1.07",
            ],
        ),
        (
            "corners",
            "",
            "0 -13.095801925 -16.789674486 -13.095801925 -14.964843906 -13.100454278 "
            "-16.789674486 -13.100454278 0",
            ["mean-for-max", "sweep-order", "stopped-early", "other-gamma"],
            ["(mean-for-max). That is the chief cause", "γ = 0.99", "sweep 30", "in place"],
        ),
        (
            "goal",
            "",
            "1.749 2.499 3.570 2.499 3.570 5.100 3.570 5.100 3.000",
            ["terminal-counted-twice"],
            ["yours:   3 + 0.7·3 = 5.1"],
        ),
        (
            "exits-4x3",
            "--sweeps 2",
            "0 0 0.8 1 0 0 -1 0 0 0 0",
            ["other-gamma"],
            ["in the action right", "= 0.72", "= 0.8"],
        ),
        ("exits-4x3", "--sweeps 2", "0 0 0.9 1 0 0 -1 0 0 0 0", ["slip-ignored"], ["= 0.9"]),
        (
            "corner-goal",
            "",
            "r0c0=0.531",
            ["discounted-reward", "reward-timing"],
            ["yours:   0.9(1 + 0) = 0.9"],
        ),
    ],
)
def test_it_explains_through_the_learners_own_numbers(
    cli, scenario, options, values, causes, shown
):
    found = verdict(cli, scenario, values, options)
    assert found["causes"] == causes
    assert all(part in "\n".join(found["explanation"]) for part in shown), found


def test_one_wrong_equation_whose_error_spreads(cli):
    def undiscounted_in_b(model, gamma, v, state, action):
        return naive.q(model, 1 if state == "b" else gamma, v, state, action)

    rows = [f"{s},{a},{t},{p},{r}" for s, row in graph().items() for a in row for p, t, r in row[a]]
    Path("m").write_text("\n".join(["s,a,s',p,r", *rows]))
    values = naive.sweeps(graph(), 0.9, 300, naive.uniform(graph()), q=undiscounted_in_b)
    typed = " ".join(f"{state}={values[state]:.3f}" for state in "abcd")
    assert verdict(cli, "./m", typed, "--policy uniform")["causes"] == ["one-backup", "other-gamma"]


@pytest.mark.parametrize(
    ("scenario", "values", "correct"),
    [
        ("corner-goal", "r0c0=0.59 + 100", False),
        ("job-hunt", "day_job=457 / 32", True),
        ("job-hunt", "day_job = 457 / 32 rl = 6 + 9/16, ml=4,28125;", True),
        ("job-hunt", "day_job=457/32 rl=6.5625 - 1", False),
        ("two-state", "V = tensor([-8.57, -20.0])", True),
        ("two-state", "s1=-8.57 # mine\ns2=-20", True),
        ("two-state", "s1 -8.57\ns2 -20", True),
        ("goal", "1.03 1.47 2.1\n1.47 2.1 3\n2.1 3 G", True),
        ("exits-4x3", ".64 .74 .85 1 .57 nan .57 -1 .49 .43 .48 .28", True),
        ("two-state", "array([ -8.57, -20.  ])", True),
        ("exits-4x3", "My values\n.64 .74 .85 1\n.57 0 .57 -1\n.49 .43 .48 .28", True),
    ],
)
def test_all_of_the_input_is_read(cli, scenario, values, correct):
    assert verdict(cli, scenario, values)["correct"] == correct


@pytest.mark.parametrize(
    ("scenario", "values", "cause"),
    [
        ("corner-goal", "r0c0=0.59 100", "'0.59 100' is not a number"),
        ("corner-goal", "r0c0=0.59 r0c1", "is not a number"),
        ("corner-goal", "junk r0c0=0.59", "unknown state 'junk r0c0'"),
        ("corner-goal", "r0c0=7 r0c0=0.59", "given twice"),
        ("corner-goal", "r0c0=0.9^5=0.59", "between two = signs"),
        ("two-state", "s1=1,000", "thousands or decimals"),
        ("two-state", "-8.57 -20\nnan nan", "found 4 numbers"),
        ("two-state", "-8.57 - 20", "'-' is not a number"),
        ("two-state", "-8.57 -20 nan", "found 3 numbers"),
        ("exits-4x3", ".64 .74 .85 1 .57 9 .57 -1 .49 .43 .48 .28", "r1c1 is a wall"),
    ],
)
def test_or_it_is_refused(cli, scenario, values, cause):
    result = cli("check", scenario, values)
    assert (result.exit_code, cause in result.stderr) == (2, True), result.output


def test_standard_input_in_any_encoding(cli):
    for encoding in "utf-8-sig", "utf-16":
        typed = "s1=-8.57\ns2=−20".encode(encoding)
        assert cli("check", "two-state", "-", input=typed).stdout.startswith("Correct")
    result = cli("check", "two-state", "-", input=b"\x00\xff\xfe\x81\x01\x02")
    assert (result.exit_code, "standard input" in result.stderr) == (2, True)


def test_our_own_answer_to_a_large_model_is_correct(cli):
    model = naive.random_model(1, 3000, rewards=[x / 97 for x in range(97)], terminals=0)
    rows = [f"{s},{a},{t},{p},{r}" for s, row in model.items() for a in row for p, t, r in row[a]]
    Path("m.csv").write_text("\n".join(["s,a,s',p,r", *rows]))
    Path("v.csv").write_text(cli("solve", "m.csv", "--csv", "values").stdout)
    assert cli("check", "m.csv", "v.csv").stdout.startswith("Correct")


def test_each_cause_has_a_sentence_of_its_own(cli, world):
    found = check(cli, naive.sweeps(world(), 0.9, 2, in_place=True))
    assert found["explanation"][1] == (
        "It looks as if you swept in place, reading fresh values (sweep-order). "
        "You also stopped after sweep 2 (stopped-early)."
    )


@pytest.mark.parametrize("cause", CauseId)
def test_every_cause_can_be_told_wherever_it_can_stand(cause):
    sentences = cause_words._SENTENCES[cause]
    assert sentences.further or cause is CauseId.ONE_BACKUP
    assert sentences.in_one_backup or cause not in mistakes.MISTAKES
    assert all(sentence.endswith("{id}.") for sentence in sentences if sentence)


@pytest.mark.parametrize("text", ["changed", "largest-weight", "v", "q r0c0", "gamma r0c0"])
def test_a_quantity_may_have_no_value(text):
    quantity, *arguments = text.split()
    frame = Workbench(bt.load("corner-goal")).frame
    with pytest.raises(bt.InputError, match=f"'{text}' has no value here"):
        fact(frame, Question(quantity, tuple(arguments)))


def test_q_has_no_average_over_actions():
    workbench = Workbench(bt.load("corner-goal"))
    right, sentence = mark(workbench, Question("q", ("r2c3", "right")), "1")
    assert not right
    assert "Q has no max or average" in sentence
    assert "policy's average" not in sentence
