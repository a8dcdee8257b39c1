"""What commands print beside their answer: notes, progress and JSON."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import click

from bellman_tui.locale import _
from bellman_tui.model.errors import printable
from bellman_tui.model.progress import listening

if TYPE_CHECKING:
    from rich.progress import Progress

_SHOW_PROGRESS_AFTER = 0.1  # seconds


def print_notes(*notes: str) -> None:
    """On standard error. Call it once the command has worked, so that a failure is one message."""
    for note in notes:
        click.echo(_("note: {note}").format(note=printable(note)), err=True)


def print_json(data: object) -> None:
    import msgspec

    click.echo(msgspec.json.format(msgspec.json.encode(data), indent=1))


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, show how work that takes more than a moment is getting on."""
    started = time.monotonic()
    bar: Progress | None = None

    def show(activity: str, share_done: float | None) -> None:
        nonlocal bar
        if bar is None:
            if not sys.stderr.isatty() or time.monotonic() - started < _SHOW_PROGRESS_AFTER:
                return
            bar = stack.enter_context(_new_bar())
        total = None if share_done is None else 1
        bar.update(bar.task_ids[0], description=activity, completed=share_done, total=total)

    with ExitStack() as stack, listening(show):
        yield


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    bar.add_task("", total=None)
    return bar
