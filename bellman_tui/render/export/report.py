"""Results for outside the app: tables as text or HTML, and the screen as SVG."""

import io
import re
from collections.abc import Sequence
from html import escape

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

from bellman_tui.render.canvas import theme
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import text_width

Table = Sequence[Sequence[str]]  # with its headings first

_WIDEST_NUMBER_COLUMN = 40  # one huge fraction must not push every other number far to the right
_TABLE_TAG = '<table class="tex2jax_ignore">'  # not a message
_SVG_KEEPING_SPACES = '<svg xml:space="preserve"'  # not a message
_ANSI_COLOURS = 8
_WEB_FONT = re.compile(r"@font-face \{.*?\}", re.DOTALL)
_WEB_FONTS_IN_SVG = 2


def as_columns(table: Table, numbers: int) -> str:
    """The table as text. The column at place `numbers` is aligned to the right."""
    columns = []
    for place, column in enumerate(zip(*table, strict=True)):
        columns.append(_padded(column, is_numbers=place == numbers))
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _padded(column: Sequence[str], is_numbers: bool) -> list[str]:
    # A table may have a million rows, and `len` is much the quicker.
    widths = [len(text) if text.isascii() else text_width(text) for text in column]
    widest = max(widths)
    measured = zip(column, widths, strict=True)
    if is_numbers:
        widest = min(widest, _WIDEST_NUMBER_COLUMN)
        return [" " * (widest - width) + text for text, width in measured]
    return [text + " " * (widest - width) for text, width in measured]


def as_html(table: Table, caption: str = "") -> str:
    """The table for a notebook, which is told not to take a $ in a name for mathematics."""
    body = "".join(map(_html_row, table))
    return f"{_TABLE_TAG}<caption>{escape(caption)}</caption>{body}</table>"


def _html_row(row: Sequence[str]) -> str:
    cells = "".join(f"<td>{escape(text)}</td>" for text in row)
    return f"<tr>{cells}</tr>"


def as_svg(canvas: Canvas, dark: bool, title: str = "bellman-tui") -> str:
    """The canvas as a picture of a terminal."""
    segments = []
    for y in range(canvas.height):
        segments += canvas.segments(y, dark)
        segments.append(Segment.line())
    console = Console(file=io.StringIO(), width=canvas.width, record=True, color_system="truecolor")
    console.print(Segments(segments), end="")

    background = theme.colour("background", dark).get_truecolor()
    foreground = theme.colour("text", dark).get_truecolor()
    colours = TerminalTheme(background, foreground, [foreground] * _ANSI_COLOURS)
    svg = console.export_svg(title=title, theme=colours)
    # Some viewers drop the spaces before a word otherwise, and the columns then do not line up.
    svg = svg.replace("<svg", _SVG_KEEPING_SPACES, 1)
    # Without Rich's web fonts, opening the picture contacts no server.
    return _WEB_FONT.sub("", svg, count=_WEB_FONTS_IN_SVG)
