"""What every command shares: the settings' options, errors, progress and output."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bellman_tui.model.errors import InputError, printable
from bellman_tui.model.progress import listening

if TYPE_CHECKING:
    from bellman_tui.model.scenario import Scenario

F = TypeVar("F", bound=Callable[..., Any])


class Commands(click.Group):
    """Anything that is not a command's name opens the app."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = args and args[0] in (*self.commands, "--help", "-h", "--version")
        return super().parse_args(ctx, args if known else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        for stream in sys.stdout, sys.stderr:  # a pipe on Windows cannot encode γ otherwise
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            problem = f"{InputError(' '.join(error.format_message().split()))} See --help."
        except InputError as error:
            problem = str(error)
        except MemoryError:
            problem = "there is not enough memory for this model"
        click.echo(f"bellman-tui: {problem}", err=True)
        raise click.exceptions.Exit(2)


def options(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


parameters = options(
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help="Set a scenario's parameter, for this run.",
    ),
    click.option("--encoding", metavar="NAME", help="The encoding of your files, such as gbk."),
)
settings = options(
    click.option("--gamma", metavar="G", help="The discount, from 0 to 1."),
    click.option(
        "--backup",
        metavar="expectation|optimality",
        help="Average over the policy, or take the best.",
    ),
    click.option(
        "--policy", metavar="uniform|random|NAME|FILE", help="Alone, it implies expectation."
    ),
    click.option("--order", metavar="synchronous|in-place", help="The order of a sweep."),
    click.option("--initial", metavar="NUMBER|FILE", help="The values that sweeps start from."),
    click.option("--table", metavar="v|q", help="Which table is stored."),
    click.option("--seed", metavar="S", help="The seed of every random choice."),
    parameters,
)
learning = options(
    click.option("--alpha", metavar="A", help="A constant step size; by default it decays."),
    click.option("--alpha-decay", metavar="D", help="The step size at visit n is A / n^D."),
    click.option("--epsilon", metavar="E", help="The chance of exploring (0.1)."),
    click.option("--epsilon-decay", metavar="D", help="That chance at visit n is E / n^D."),
    click.option("--starts", metavar="start|anywhere|mixed", help="Where episodes begin (mixed)."),
    click.option("--max-moves", metavar="N", help="Cut an episode after N moves (200)."),
    click.option("--experience", metavar="FILE", help="Replay the moves of this CSV file."),
    click.option("--features", metavar="one-hot|position", help="What DQN sees of a state."),
    click.option("--target-network", metavar="on|off", help="DQN's target network (on)."),
    click.option("--replay", metavar="on|off", help="DQN's replay buffer (on)."),
    click.option("--double", metavar="on|off", help="Double Q-learning in DQN (off)."),
)
sweeps = click.option(
    "--sweeps", type=click.IntRange(0), metavar="K", help="Use the values after K sweeps."
)
as_json = click.option("--json", "json_", is_flag=True, help="Print JSON.")
exact = click.option("--exact", is_flag=True, help="Work in fractions (small models).")


def loaded(source: str, assignments: tuple[str, ...], encoding: str | None) -> "Scenario":
    from bellman_tui.formats.load import load

    if wrong := [text for text in assignments if "=" not in text]:
        raise InputError(f"--set takes NAME=VALUE, not '{wrong[0]}'")
    values = {name.strip(): value for name, value in (text.split("=", 1) for text in assignments)}
    if "encoding" in values:
        raise InputError("the encoding is not a parameter; give it with --encoding")
    return load(source, encoding=encoding, **values)


def say_notes(*notes: str) -> None:
    """On standard error. Call it once the command has worked, so that a failure is one message."""
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show how work that takes more than a moment is getting on."""
    started = time.monotonic()
    bars: list[tuple[Any, Any]] = []  # the one bar and its task, once it is shown

    def listen(what: str, done: float | None) -> None:
        if not bars and sys.stderr.isatty() and time.monotonic() - started > 0.1:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bars.append((bar, bar.add_task(what, total=None)))
        for bar, task in bars:
            bar.update(task, description=what, completed=done, total=None if done is None else 1)

    with ExitStack() as stack, listening(listen):
        yield


def print_json(data: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(data), indent=1))
