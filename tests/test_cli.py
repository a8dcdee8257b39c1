import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_ctrl_c_restores_the_terminal(tmp_path):
    import pty
    import select
    import termios

    ours, theirs = pty.openpty()
    before, seen = termios.tcgetattr(theirs), b""
    environment = os.environ | {"XDG_DATA_HOME": str(tmp_path), "COLUMNS": "80", "LINES": "24"}
    with subprocess.Popen(
        PROGRAM, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        try:
            for awaited, reply in (b"Equation", b"\x03"), (b"\x1b[?1049l", b""):
                while awaited not in seen:
                    assert select.select([ours], [], [], 60)[0]
                    seen += os.read(ours, 65536)
                os.write(ours, reply)
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert termios.tcgetattr(theirs) == before
