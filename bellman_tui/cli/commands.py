"""The commands. Each imports what it needs when it runs, so that the others start quickly."""

import gc
import os
import re
import shutil
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bellman_tui.cli import plumbing
from bellman_tui.cli.plumbing import loaded, print_json, progress_bar, say_notes
from bellman_tui.model.errors import InputError, printable, within

if TYPE_CHECKING:
    from bellman_tui.api import Solution
    from bellman_tui.model.scenario import Scenario
    from bellman_tui.teach.typed import Given

FIRST_SCENARIO = "exits-4x3"


@click.group(
    cls=plumbing.Commands,
    subcommand_metavar="[SCENARIO] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bellman-tui", message="%(package)s %(version)s")
def main() -> None:
    """Step through the Bellman equations in your terminal.

    With no command, the app opens. A SCENARIO is a bundled name, a TOML, CSV or map file, or
    gym:ID. `bellman-tui open --help` lists the settings.
    """


@main.command("open")
@click.argument("scenario", default=FIRST_SCENARIO)
@plumbing.settings
@click.option("--theta", metavar="T", help="Stop sweeping when no value changes by T.")
@click.option("--method", metavar="NAME", help="sweeps, policy-iteration, or one of learn's.")
@plumbing.learning
@click.option("--lesson", type=Path, metavar="FILE", help="Play a lesson file.")
@click.option("--light", is_flag=True, envvar="BELLMAN_LIGHT", help="Use the light theme.")
@click.option(
    "--ascii", "ascii_only", is_flag=True, envvar="BELLMAN_ASCII", help="Draw with ASCII only."
)
def open_app(
    scenario: str, lesson: Path | None, light: bool, ascii_only: bool, **chosen: Any
) -> None:
    """Open the app (the default)."""
    gc.disable()  # collecting while importing costs a tenth of the start-up; the app turns it on
    click.get_current_context().call_on_close(gc.enable)
    from bellman_tui.api import prepared

    ready = prepared(_loaded(scenario, chosen), **chosen)
    from bellman_tui.ui.app import run

    run(ready, lesson=lesson, dark=not light, ascii_only=ascii_only)


def _loaded(source: str, chosen: dict[str, Any]) -> "Scenario":
    """Open the scenario. What is left in `chosen` are the settings."""
    return loaded(source, chosen.pop("assignments"), chosen["encoding"])


@main.command("list")
def list_scenarios() -> None:
    """List the bundled scenarios."""
    from bellman_tui.formats.load import catalog

    width = min(shutil.get_terminal_size().columns, 100)
    for name, title, description in catalog():
        click.echo(f"{name:22}{title}")
        click.echo(
            textwrap.fill(
                description, max(width, 44), initial_indent=" " * 4, subsequent_indent=" " * 4
            )
        )


def _print(solution: "Solution", json_: bool) -> None:
    if json_:
        print_json(solution.to_json())
    else:
        click.echo(f"{solution.summary}\n\n{solution.as_text()}")
    say_notes(*solution.frame.scenario.remarks, *solution.unused)


@main.command()
@click.argument("scenario")
@plumbing.settings
@plumbing.sweeps
@click.option(
    "--method",
    default="sweeps",
    metavar="policy-iteration",
    help="Solve this way, and report the rounds.",
)
@click.option(
    "--evaluation", metavar="exact|theta|K", help="How policy iteration evaluates (exact)."
)
@click.option("--tolerance", type=float, help="The largest error allowed (1e-6).")
@plumbing.exact
@plumbing.as_json
@click.option("--csv", type=click.Choice(["values", "policy", "model"]), help="Print this as CSV.")
def solve(scenario: str, json_: bool, csv: str | None, **chosen: Any) -> None:
    """Print the values and the best actions."""
    from bellman_tui import api
    from bellman_tui.workbench.exports import CSV

    if csv and (json_ or chosen["exact"]):
        raise InputError("--csv prints decimals alone; leave out --json and --exact")
    with progress_bar():
        solution = api.solve(_loaded(scenario, chosen), **chosen)
    if csv:
        click.echo(CSV[csv](solution), nl=False)
        on_actions = solution.notes if csv == "policy" and not solution.backup.policy else ()
        say_notes(*solution.frame.scenario.remarks, *solution.unused, *on_actions)
    else:
        _print(solution, json_)


@main.command()
@click.argument("scenario")
@click.argument("state")
@plumbing.settings
@plumbing.sweeps
@click.option(
    "--form", type=click.Choice(["v-q", "q-v", "v-v", "q-q"]), help="v-q reads 'V from Q'."
)
@click.option("--action", metavar="A", help="The action of a Q form; by default the best.")
@click.option("--format", "style", type=click.Choice(["text", "markdown", "latex"]), default="text")
@click.option("--expected-reward", is_flag=True, help="Write R(s,a) + γΣP·V.")
@click.option("--digits", type=click.IntRange(0, 12), help="Digits after the decimal point.")
@plumbing.exact
def explain(
    scenario: str, state: str, action: str | None, form: str | None, style: str, **chosen: Any
) -> None:
    """Print one state's backup diagram and terms."""
    from bellman_tui import api
    from bellman_tui.render.export.worked_solution import WORKED
    from bellman_tui.render.scene import Scene
    from bellman_tui.workbench.unused import unused_settings
    from bellman_tui.workbench.workbench import Workbench

    sweeps, exact, digits, split = map(chosen.pop, ("sweeps", "exact", "digits", "expected_reward"))
    ready = api.prepared(_loaded(scenario, chosen), method="sweeps", **chosen)
    workbench, mdp = Workbench(ready), ready.mdp
    unused = unused_settings(chosen, workbench.frame, direct=sweeps is None)
    workbench.select(mdp.states.index(state))
    if action is not None:
        workbench.cursor = (mdp.action_place(workbench.state, action),)
    workbench.display.form, workbench.display.split = (
        form or ("v-v" if action is None else "q-v"),
        split,
    )
    workbench.display.digits = ready.digits if digits is None else digits
    with progress_bar():
        workbench.do(lambda _: api.solve(ready, sweeps=sweeps, exact=exact).frame)
    click.echo(WORKED[style][1](Scene(workbench)), nl=False)
    say_notes(*ready.remarks, *unused)


@main.command()
@click.argument("scenario")
@plumbing.parameters
@plumbing.as_json
def gammas(scenario: str, json_: bool, **chosen: Any) -> None:
    """List the discounts at which the best actions change."""
    from bellman_tui.workbench.discounts import describe, switches

    ready = _loaded(scenario, chosen)
    mdp = ready.mdp
    with progress_bar():
        found = switches(mdp)
    say_notes(*ready.notes)
    if json_:
        print_json(
            {
                "changes": [
                    {"gamma": s.gamma, "states": [mdp.states[i] for i in s.states]} for s in found
                ]
            }
        )
        return
    for switch in found:
        click.echo(
            f"γ = {switch.gamma:.7f}  " + ", ".join(describe(mdp, switch, s) for s in switch.states)
        )
    if not found:
        click.echo("The same actions are best at every γ between 0 and 1.")


@main.command()
@click.argument("scenario")
@click.option("--method", required=True, metavar="mc|td|sarsa|q-learning|dqn|linear")
@click.option(
    "--episodes", type=click.IntRange(0), metavar="N", help="By default, enough for a small model."
)
@plumbing.settings
@plumbing.learning
@plumbing.as_json
def learn(scenario: str, method: str, episodes: int | None, json_: bool, **chosen: Any) -> None:
    """Learn the values from sampled experience."""
    from bellman_tui import api

    with progress_bar():
        solution = api.learn(_loaded(scenario, chosen), method, episodes=episodes, **chosen)
    _print(solution, json_)
    weights = solution.frame.weights
    if weights is not None and not json_:
        click.echo("\nweights: " + ", ".join(f"{weight:.5f}" for weight in weights[-1]))


@main.command(context_settings={"ignore_unknown_options": True})  # VALUES may begin with a minus
@click.argument("scenario")
@click.argument("values")
@plumbing.settings
@plumbing.sweeps
@plumbing.as_json
def check(scenario: str, values: str, sweeps: int | None, json_: bool, **chosen: Any) -> None:
    """Say why your values differ.

    VALUES is a state,value file, a file with a grid of numbers, - for standard input, or pairs
    such as r0c0=0.53.
    """
    from bellman_tui.api import prepared
    from bellman_tui.teach import verdict
    from bellman_tui.teach.diagnosis import diagnose
    from bellman_tui.workbench.setting_up import start
    from bellman_tui.workbench.unused import unused_settings

    ready = prepared(_loaded(scenario, chosen), method="sweeps", **chosen)
    given, frame = _given(values, ready, chosen["encoding"]), start(ready)
    with progress_bar():
        found = diagnose(verdict.calculation_of(frame, sweeps), given)
    lines = verdict.explain(found, ready.digits)
    say_notes(*ready.remarks, *unused_settings(chosen, frame))
    if json_:
        print_json(
            {
                "correct": found.correct,
                "causes": found.causes,
                "weak": found.weak,
                "explanation": lines,
            }
        )
    else:
        click.echo("\n".join(lines))


def _given(values: str, scenario: "Scenario", encoding: str | None) -> "Given":
    """The learner's numbers: from standard input, the argument itself, or a file."""
    from bellman_tui.formats.files import decode, reading
    from bellman_tui.teach.answers import read_given

    if values == "-":
        with within("standard input"):
            return read_given(decode(sys.stdin.buffer, encoding).text, scenario)
    if not os.path.exists(values) and re.search(r"[=:]|[\df][\s;,]+[-−+\d.i#]", values):
        with within("VALUES"):
            return read_given(values, scenario)
    with reading(values, encoding) as file:
        return read_given(file.text, scenario)


@main.command()
@click.argument("file", type=Path, default="scenario.toml")
@click.option("--from", "source", metavar="SCENARIO", help="Copy this scenario.")
@click.option("--graph", is_flag=True, help="Start with a graph instead of a grid.")
@plumbing.parameters
def new(file: Path, source: str | None, graph: bool, **chosen: Any) -> None:
    """Write a commented scenario file to start from."""
    from bellman_tui.formats.load import starter
    from bellman_tui.formats.save import save

    if source and graph:
        raise InputError("choose one of --from and --graph")
    if chosen["assignments"] and not source:
        raise InputError("--set changes the scenario of --from; give that too")
    scenario = _loaded(source, chosen) if source else starter("graph" if graph else "grid")
    file = file if file.suffix else file.with_suffix(".toml")
    save(replace(scenario, overridden={}), file)  # here the parameters are meant for the file
    click.echo(printable(f"Wrote {file}. Open it with: bellman-tui {file}"))
    say_notes(*scenario.remarks)
