import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bellman_tui.model.settings import SETTINGS

PROGRAM = [sys.executable, "-m", "bellman_tui"]


def test_solve_prints_a_table(cli):
    assert "r0c0   0.59049  down, right" in cli("solve", "corner-goal").stdout
    text = cli("solve", "job-hunt").stdout
    assert all(value in text for value in ("14.28125", "0.00000", "6.56250", "9.40625"))


def test_json_has_the_promised_keys(cli):
    found = json.loads(cli("solve", "racing", "--json").stdout)
    assert found["q"]["warm"] == {"slow": "inf", "fast": -10}
    assert (found["best_actions"]["warm"], list(found["policy"])) == (["slow"], ["cool", "warm"])
    learnt = json.loads(cli("learn", "student", "--method", "td", "--episodes", 7, "--json").stdout)
    assert learnt["episodes"] == 7
    assert {"values", "q", "best_actions", "policy"} <= learnt.keys()


def test_rounds_are_reported(cli):
    assert (
        "318, 272, 79, 8, 0" in cli("solve", "jacks-rental", "--method", "policy-iteration").stdout
    )


def test_list_help_and_version(cli):
    assert "two-prizes" in cli("list").stdout
    assert "explain" in cli("--help").stdout
    assert cli("--version").stdout.startswith("bellman-tui 0.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve job-hnut", "did you mean 'job-hunt'"),
        ("solve forest --gamma 2", "between 0 and 1"),
        ("solve forest --gamma nan", "not a finite number"),
        ("solve forest --policy best", "unknown policy"),
        ("solve forest --sweeps -1", "--sweeps"),
        ("solve forest --initial none.csv", "No such file"),
        ("solve forest --set x=1", "no parameters"),
        ("solve gambler --set p_heads=2", "p_heads"),
        ("solve gambler --set goal", "NAME=VALUE"),
        ("solve maze --exact", "at most 500 states"),
        ("solve gym:FrozenLake-v1 --method guess", "unknown method"),
        ("solve gym:a:b:c", "is not an id"),
        ("solve .", "directory"),
        ("explain forest age9", "unknown state"),
        ("explain forest age0 --action burn", "unknown action"),
        ("learn forest --method linear", "no [linear] features"),
        ("check forest none.csv", "No such file"),
        ("forest", "needs a terminal"),
    ],
)
def test_bad_input_is_one_message(cli, arguments, cause):
    result = cli(*arguments.split())
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert cause in result.stderr


@pytest.mark.parametrize(
    "options",
    [[], ["--graph"], ["--from", "gambler", "--set", "goal=6"], ["--from", "gym:FrozenLake-v1"]],
)
def test_new_writes_a_file_that_opens_and_never_overwrites(cli, options):
    assert cli("new", "mine.toml", *options).exit_code == cli("solve", "mine.toml").exit_code == 0
    assert "exists already" in cli("new", "mine.toml").stderr


def test_names_stay_text_in_worked_solutions(cli):
    Path("m.csv").write_text("s,a,s',p,r\n\\input{x}%,a|b,<i>```$&,1,1\n")
    latex, markdown = (
        cli("explain", "m.csv", "\\input{x}%", "--format", style).stdout
        for style in ("latex", "markdown")
    )
    assert r"\input" not in latex
    assert r"\textbackslash{}input\{x\}\%" in latex
    assert r"| a\|b | \<i\>\`\`\`\$\& |" in markdown
    assert "````text" in markdown


def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(
        [*PROGRAM, "solve", "maze"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert b"Large maze" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "unused"),
    [
        ("learn cliff --method q-learning --episodes 1 --double on --epsilon 0.2", ["double"]),
        (
            "learn cliff --method td --episodes 1 --epsilon 0.2 --order in-place",
            ["epsilon", "order"],
        ),
        ("learn cliff --method sarsa --episodes 1 --policy uniform --seed 2", ["policy"]),
        ("solve forest --order in-place --seed 1", ["order", "seed"]),
        ("solve forest --order in-place --sweeps 2 --tolerance 0.1", ["tolerance"]),
        ("solve forest --policy uniform --backup optimality", ["policy"]),
        ("solve forest --policy random --seed 1 --table q --tolerance 0.1", []),
        ("explain forest age0 --initial 3", ["initial"]),
        ("check forest age0=1 --seed 3 --order in-place", ["seed"]),
    ],
)
def test_an_option_that_does_not_apply_says_so(cli, arguments, unused):
    result = cli(*arguments.split())
    assert result.exit_code == 0
    assert sorted(re.findall(r"setting (\S+) does not apply", result.stderr)) == unused


def test_actions_beside_a_sweep_are_said_to_be_for_the_next(cli):
    rows = "fresh,run,fresh,.6,-1 fresh,run,worn,.4,-1 worn,run,worn,1,-8 worn,swap,fresh,1,-12"
    Path("m.csv").write_text(f"s,a,s',p,r {rows}".replace(" ", "\n"))
    text = cli("solve", "m.csv", "--gamma", 1, "--sweeps", 1).stdout
    assert "worn   -8.00000  swap" in text
    assert "greedy for the next sweep, sweep 2" in text


def test_tied_actions_that_make_progress_are_marked(cli):
    Path("map.txt").write_text("...\n...\n..G")
    assert (
        "r2c1   1.00000  up, down, left, right  (progress: right)"
        in cli("solve", "map.txt", "--gamma", 1).stdout
    )
    found = json.loads(cli("solve", "map.txt", "--gamma", 1, "--json").stdout)
    assert (found["progress"]["r0c0"], found["policy"]["r2c1"]) == (["down", "right"], "right")
    assert "progress" not in json.loads(cli("solve", "gambler", "--json").stdout)


def test_every_setting_is_an_option(cli):
    helps = "".join(cli(command, "--help").stdout for command in ("open", "solve", "learn"))
    assert [name for name in SETTINGS if f"--{name.replace('_', '-')} " not in helps] == []
