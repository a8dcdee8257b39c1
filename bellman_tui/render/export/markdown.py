"""Markdown's spelling of our text, expressions, tables and diagrams."""

import re

from bellman_tui.explain.expression import Sign
from bellman_tui.render.backup.writer import Format
from bellman_tui.render.canvas.text import Line

_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\`*_[]<>|#$&~!@:"})


def text(words: str) -> str:
    """Text, such as a user's name for a state, that Markdown will not take for markup."""
    return words.translate(_ESCAPES)


class Markdown(Format):
    """Expressions as in a terminal, escaped."""

    def sign(self, sign: Sign) -> str:
        return text(sign.value)

    def words(self, words: str) -> str:
        return text(words)


MARKDOWN = Markdown()


def table(rows: list[list[Line]]) -> str:
    """A table whose first row is its heading. Each cell is a line written in this format."""
    heading, *body = map(_row, rows)
    rule = "|---" * len(rows[0]) + "|"
    return "\n".join([heading, rule, *body])


def _row(cells: list[Line]) -> str:
    texts = [" ".join(piece.strip() for piece, _style in cell if piece) for cell in cells]
    return f"| {' | '.join(texts)} |"


def fenced(drawing: str) -> str:
    """A block shown as it is. Its fence is longer than any run of backticks in it."""
    longest_run = max(map(len, re.findall("`+", drawing)), default=0)
    fence = "`" * max(longest_run + 1, 3)
    return f"{fence}text\n{drawing}\n{fence}"
