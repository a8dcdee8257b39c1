"""How the commands are run: the app is the default, and bad input is one message."""

import sys
from typing import Any

import click

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, printable

BAD_INPUT = 2  # the exit status


class Commands(click.Group):
    """Anything that is not a command's name opens the app."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, "--help", "-h", "--version"):
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in sys.stdout, sys.stderr:  # a pipe on Windows cannot encode γ otherwise
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            on_one_line = " ".join(error.format_message().split())
            message = printable(on_one_line) + " " + _("See --help.")
        except InputError as error:
            message = str(error)
        except MemoryError:
            message = _("there is not enough memory for this model")
        click.echo(f"bellman-tui: {message}", err=True)
        raise click.exceptions.Exit(BAD_INPUT)
