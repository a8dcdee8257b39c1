"""The commands. Each imports what it needs when it runs, so that the others start quickly."""

import gc
import os
import re
import shutil
import sys
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bellman_tui.cli import plumbing
from bellman_tui.cli.plumbing import opened, print_json, progress_bar
from bellman_tui.model.errors import InputError, within

if TYPE_CHECKING:
    from bellman_tui.api import Solution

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
    loaded = opened(scenario, say=False, **chosen)
    from bellman_tui.ui.app import run

    run(loaded, lesson=lesson, dark=not light, ascii_only=ascii_only)


@main.command("list")
def list_scenarios() -> None:
    """List the bundled scenarios."""
    from bellman_tui.formats.load import catalog

    room = min(shutil.get_terminal_size().columns, 100)
    for name, title, description in catalog():
        click.echo(f"{name:22}{title}")
        click.echo(
            textwrap.fill(
                description, max(room, 44), initial_indent=" " * 4, subsequent_indent=" " * 4
            )
        )


def _print(solution: "Solution", json_: bool, **extra: object) -> None:
    from bellman_tui.render.report import value_table

    if json_:
        print_json({"gamma": solution.frame.settings.gamma, **extra, **solution.to_json()})
    else:
        click.echo(f"{solution.summary}\n\n{value_table(solution, solution.digits)}")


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
@click.option("--tolerance", type=float, default=1e-6, help="The largest error allowed (1e-6).")
@plumbing.exact
@plumbing.as_json
@click.option("--csv", type=click.Choice(["values", "policy", "model"]), help="Print this as CSV.")
def solve(scenario: str, json_: bool, csv: str | None, **chosen: Any) -> None:
    """Print the values and the best actions."""
    from bellman_tui import api
    from bellman_tui.workbench.exports import CSV

    if csv and (json_ or chosen["exact"]):
        raise InputError("--csv prints decimals alone; leave out --json and --exact")
    how = {key: chosen.pop(key) for key in ("sweeps", "method", "evaluation", "tolerance", "exact")}
    with progress_bar():
        solution = api.solve(opened(scenario, **chosen), **how)
    if csv:
        click.echo(CSV[csv](solution), nl=False)
    else:
        _print(solution, json_, **({"rounds": solution.rounds} if solution.rounds else {}))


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
    from bellman_tui.render.scene import Scene
    from bellman_tui.render.worked import WORKED
    from bellman_tui.workbench.bench import Bench

    sweeps, exact, digits, split = map(chosen.pop, ("sweeps", "exact", "digits", "expected_reward"))
    loaded = opened(scenario, method="sweeps", **chosen)
    bench, mdp = Bench(loaded), loaded.mdp
    bench.select(mdp.states.index(state))
    if action is not None:
        bench.cursor = (mdp.action_place(bench.state, action),)
    bench.display.form, bench.display.split = form or ("v-v" if action is None else "q-v"), split
    bench.display.digits = loaded.digits if digits is None else digits
    with progress_bar():
        bench.do(lambda _: api.solve(loaded, sweeps=sweeps, exact=exact).frame)
    click.echo(WORKED[style][1](Scene(bench)), nl=False)


@main.command()
@click.argument("scenario")
@plumbing.parameters
@plumbing.as_json
def gammas(scenario: str, assignments: tuple[str, ...], json_: bool) -> None:
    """List the discounts at which the best actions change."""
    from bellman_tui.workbench.discounts import describe, switches

    mdp = opened(scenario, assignments, gamma=0).mdp
    with progress_bar():
        found = switches(mdp)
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
        fixed = {key: chosen[key] for key in ("backup", "table")}
        solution = api.learn(opened(scenario, **chosen), method, episodes=episodes, **fixed)
    learner, weights = solution.frame.learner, solution.frame.weights
    extra: dict[str, object] = (
        {"episodes": len(learner.episodes), "moves": learner.moves} if learner else {}
    )
    _print(
        solution, json_, **extra, **({} if weights is None else {"weights": weights[-1].tolist()})
    )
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
    from bellman_tui.formats.files import read_text
    from bellman_tui.teach import verdict
    from bellman_tui.teach.diagnosis import diagnose
    from bellman_tui.teach.typed import read_given
    from bellman_tui.workbench.setting_up import start

    loaded = opened(scenario, method="sweeps", **chosen)
    inline = not os.path.exists(values) and bool(re.search(r"[=:]|[\df][\s;,]+-?[\d.i]", values))
    with within("VALUES" if inline else values):
        text = sys.stdin.read() if values == "-" else values if inline else read_text(Path(values))
        given = read_given(text, loaded)
    with progress_bar():
        found = diagnose(verdict.calculation_of(start(loaded), sweeps), given)
    lines = verdict.explain(found, loaded.digits)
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


@main.command()
@click.argument("file", type=Path, default="scenario.toml")
@click.option("--from", "source", metavar="SCENARIO", help="Copy this scenario.")
@click.option("--graph", is_flag=True, help="Start with a graph instead of a grid.")
@plumbing.parameters
def new(file: Path, source: str | None, graph: bool, assignments: tuple[str, ...]) -> None:
    """Write a commented scenario file to start from."""
    from bellman_tui.formats.load import starter
    from bellman_tui.formats.save import save

    if source and graph:
        raise InputError("choose one of --from and --graph")
    scenario = opened(source, assignments) if source else starter("graph" if graph else "grid")
    file = file if file.suffix else file.with_suffix(".toml")
    save(scenario, file)
    click.echo(f"Wrote {file}. Open it with: bellman-tui {file}")
