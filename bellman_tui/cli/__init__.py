"""The command line: arguments in, text or JSON out."""

from bellman_tui.cli.commands import main

__all__ = ["main"]
