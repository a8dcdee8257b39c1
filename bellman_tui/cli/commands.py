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

from bellman_tui.cli import options
from bellman_tui.cli.group import Commands
from bellman_tui.cli.options import load_scenario, option
from bellman_tui.cli.output import print_json, print_notes, progress_bar
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, printable, within
from bellman_tui.model.settings import DIGITS, Scope

if TYPE_CHECKING:
    from bellman_tui.api import Solution
    from bellman_tui.model.scenario import Scenario
    from bellman_tui.teach.typed import Given

FIRST_SCENARIO = "exits-4x3"
_PAIRS_OR_NUMBERS = re.compile(r"[=:]|[\df][\s;,]+[-−+\d.i#]")


@click.group(
    cls=Commands,
    help=N_(
        "Step through the Bellman equations in your terminal.\n\n"
        "With no command, the app opens. A SCENARIO is a bundled name, a TOML, CSV or map file, or "
        "gym:ID. `bellman-tui open --help` lists the settings."
    ),
    subcommand_metavar="[SCENARIO] | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="bellman-tui", message="%(package)s %(version)s")
def main() -> None:
    pass


@main.command("open", help=N_("Open the app (the default)."))
@click.argument("scenario", default=FIRST_SCENARIO)
@options.settings
@options.settings_of(Scope.STOPPING)
@options.method()
@options.sampling
@option("--lesson", type=Path, metavar="FILE", help=N_("Play a lesson file."))
@option("--light", is_flag=True, envvar="BELLMAN_LIGHT", help=N_("Use the light theme."))
@option(
    "--ascii", "ascii_only", is_flag=True, envvar="BELLMAN_ASCII", help=N_("Draw with ASCII only.")
)
def open_app(
    scenario: str, lesson: Path | None, light: bool, ascii_only: bool, **chosen: Any
) -> None:
    gc.disable()  # collecting while importing costs a tenth of the start-up; the app turns it on
    click.get_current_context().call_on_close(gc.enable)
    from bellman_tui.api import prepared

    ready = prepared(load_scenario(scenario, chosen), **chosen)
    from bellman_tui.ui.run import run

    run(ready, lesson=lesson, dark=not light, ascii_only=ascii_only)


@main.command("list", help=N_("List the bundled scenarios."))
def list_scenarios() -> None:
    from bellman_tui.formats.load import catalog

    width = min(max(shutil.get_terminal_size().columns, 44), 100)
    indent = " " * 4
    for name, title, description in catalog():
        click.echo(f"{name:22}{title}")
        click.echo(
            textwrap.fill(description, width, initial_indent=indent, subsequent_indent=indent)
        )


@main.command(help=N_("Print the values and the best actions."))
@click.argument("scenario")
@options.settings
@options.sweeps
@options.method(default="sweeps", learning=False)
@options.settings_of(Scope.POLICY_ITERATION, evaluation="exact")
@option("--tolerance", type=float, help=N_("The largest error allowed (1e-6)."))
@options.exact
@options.as_json
@option("--csv", type=click.Choice(["values", "policy", "model"]), help=N_("Print this as CSV."))
def solve(scenario: str, as_json: bool, csv: str | None, **chosen: Any) -> None:
    from bellman_tui import api
    from bellman_tui.workbench.exports import CSV

    if csv and (as_json or chosen["exact"]):
        raise InputError(_("--csv prints decimals alone; leave out --json and --exact"))
    with progress_bar():
        solution = api.solve(load_scenario(scenario, chosen), **chosen)
    if not csv:
        _print_solution(solution, as_json)
        return
    click.echo(CSV[csv](solution), nl=False)
    print_notes(*solution.frame.scenario.remarks, *solution.unused)
    if csv == "policy" and not solution.backup.policy:
        print_notes(*solution.notes)  # they say what these actions are


def _print_solution(solution: "Solution", as_json: bool) -> None:
    if as_json:
        print_json(solution.to_json())
    else:
        click.echo(f"{solution.summary}\n\n{solution.as_text()}")
    print_notes(*solution.frame.scenario.remarks, *solution.unused)


@main.command(help=N_("Print one state's backup diagram and terms."))
@click.argument("scenario")
@click.argument("state")
@options.settings
@options.sweeps
@option("--form", type=click.Choice(["v-q", "q-v", "v-v", "q-q"]), help=N_("v-q reads 'V from Q'."))
@option("--action", metavar="A", help=N_("The action of a Q form; by default the best."))
@option("--format", "file_format", type=click.Choice(["text", "markdown", "latex"]), default="text")
@option("--expected-reward", is_flag=True, help=N_("Write R(s,a) + γΣP·V."))
@option("--digits", type=click.IntRange(0, 12), help=DIGITS.help)
@options.exact
def explain(
    scenario: str,
    state: str,
    sweeps: int | None,
    form: str | None,
    action: str | None,
    file_format: str,
    expected_reward: bool,
    digits: int | None,
    exact: bool,
    **chosen: Any,
) -> None:
    from bellman_tui import api
    from bellman_tui.render.export.worked_solution import WORKED
    from bellman_tui.render.scene import Scene
    from bellman_tui.workbench.methods.method import Request
    from bellman_tui.workbench.unused import unused_settings
    from bellman_tui.workbench.workbench import Workbench

    ready = api.prepared(load_scenario(scenario, chosen), method="sweeps", **chosen)
    workbench = Workbench(ready)
    request = Request(sweeps, exact)
    unused = unused_settings(chosen, workbench.frame, request)

    display = workbench.display
    display.split = expected_reward
    if digits is not None:
        display.digits = digits
    workbench.select(ready.mdp.states.index(state))
    if action is not None:
        workbench.cursor = (ready.mdp.action_place(workbench.state, action),)
        display.form = "q-v"
    display.form = form or display.form

    with progress_bar():
        workbench.do(lambda frame: workbench.method.finish(frame, request))
    click.echo(WORKED[file_format].write(Scene(workbench)), nl=False)
    print_notes(*ready.remarks, *unused)


@main.command(help=N_("List the discounts at which the best actions change."))
@click.argument("scenario")
@options.parameters
@options.as_json
def gammas(scenario: str, as_json: bool, **chosen: Any) -> None:
    from bellman_tui.workbench.discounts import describe, switches

    ready = load_scenario(scenario, chosen)
    mdp = ready.mdp
    with progress_bar():
        all_switches = switches(mdp)
    print_notes(*ready.notes)
    if as_json:
        changes = [
            {"gamma": switch.gamma, "states": [mdp.states[state] for state in switch.states]}
            for switch in all_switches
        ]
        print_json({"changes": changes})
        return
    for switch in all_switches:
        described = ", ".join(describe(mdp, switch, state) for state in switch.states)
        click.echo(f"γ = {switch.gamma:.7f}  {described}")
    if not all_switches:
        click.echo(_("The same actions are best at every γ between 0 and 1."))


@main.command(help=N_("Learn the values from sampled experience."))
@click.argument("scenario")
@options.method(required=True, learning=True)
@option(
    "--episodes",
    type=click.IntRange(0),
    metavar="N",
    help=N_("By default, enough for a small model."),
)
@options.settings
@options.sampling
@options.as_json
def learn(scenario: str, method: str, episodes: int | None, as_json: bool, **chosen: Any) -> None:
    from bellman_tui import api

    with progress_bar():
        solution = api.learn(load_scenario(scenario, chosen), method, episodes=episodes, **chosen)
    _print_solution(solution, as_json)
    weights = solution.frame.report.weights
    if weights is not None and not as_json:
        listed = ", ".join(f"{weight:.5f}" for weight in weights[-1])
        click.echo("\n" + _("weights: {weights}").format(weights=listed))


@main.command(
    help=N_(
        "Say why your values differ.\n\n"
        "VALUES is a state,value file, a file with a grid of numbers, - for standard input, or "
        "pairs such as r0c0=0.53."
    ),
    context_settings={"ignore_unknown_options": True},  # VALUES may begin with a minus
)
@click.argument("scenario")
@click.argument("values")
@options.settings
@options.sweeps
@options.as_json
def check(scenario: str, values: str, sweeps: int | None, as_json: bool, **chosen: Any) -> None:
    from bellman_tui.api import prepared
    from bellman_tui.teach import verdict
    from bellman_tui.teach.diagnosis import diagnose
    from bellman_tui.workbench.methods.method import Request
    from bellman_tui.workbench.setting_up import start
    from bellman_tui.workbench.unused import unused_settings

    ready = prepared(load_scenario(scenario, chosen), method="sweeps", **chosen)
    given = _read_given(values, ready, chosen["encoding"])
    frame = start(ready)
    with progress_bar():
        diagnosis = diagnose(verdict.calculation_of(frame, sweeps), given)
    lines = verdict.explain(diagnosis, ready.digits)
    # The diagnosis sweeps even for true values, so the order and the starting values matter.
    print_notes(*ready.remarks, *unused_settings(chosen, frame, Request(sweeps or 0)))
    if as_json:
        data = {"correct": diagnosis.correct, "causes": diagnosis.causes, "weak": diagnosis.weak}
        print_json({**data, "explanation": lines})
    else:
        click.echo("\n".join(lines))


def _read_given(values: str, scenario: "Scenario", encoding: str | None) -> "Given":
    """The learner's numbers: from standard input, the argument itself, or a file."""
    from bellman_tui.formats.files import decode, reading
    from bellman_tui.teach.answers import read_given

    if values == "-":
        with within(_("standard input")):
            return read_given(decode(sys.stdin.buffer, encoding).text, scenario)
    if not os.path.exists(values) and _PAIRS_OR_NUMBERS.search(values):
        with within("VALUES"):
            return read_given(values, scenario)
    with reading(values, encoding) as file:
        return read_given(file.text, scenario)


@main.command(help=N_("Write a commented scenario file to start from."))
@click.argument("file", type=Path, default="scenario.toml")
@option("--from", "source", metavar="SCENARIO", help=N_("Copy this scenario."))
@option("--graph", is_flag=True, help=N_("Start with a graph instead of a grid."))
@options.parameters
def new(file: Path, source: str | None, graph: bool, **chosen: Any) -> None:
    from bellman_tui.formats.load import starter
    from bellman_tui.formats.save import save

    if source and graph:
        raise InputError(_("choose one of --from and --graph"))
    if chosen["assignments"] and not source:
        raise InputError(_("--set changes the scenario of --from; give that too"))
    kind = "graph" if graph else "grid"
    scenario = load_scenario(source, chosen) if source else starter(kind)
    if not file.suffix:
        file = file.with_suffix(".toml")
    save(replace(scenario, overridden={}), file)  # here the parameters are meant for the file
    click.echo(printable(_("Wrote {file}. Open it with: bellman-tui {file}").format(file=file)))
    print_notes(*scenario.remarks)
