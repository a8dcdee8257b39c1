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


def as_columns(table: Table, numbers: int) -> str:
    """The table as text. The column at place `numbers` is aligned to the right."""
    columns = []
    for place, cells in enumerate(zip(*table, strict=True)):
        sizes = [len(cell) if cell.isascii() else text_width(cell) for cell in cells]
        widest = min(max(sizes), 40) if place == numbers else max(sizes)
        gaps = (" " * (widest - used) for used in sizes)
        sides = zip(gaps, cells, strict=True) if place == numbers else zip(cells, gaps, strict=True)
        columns.append([left + right for left, right in sides])
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def as_html(table: Table, caption: str = "") -> str:
    rows = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in table)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table class="tex2jax_ignore"><caption>{escape(caption)}</caption>{body}</table>'


def as_svg(canvas: Canvas, dark: bool, title: str = "bellman-tui") -> str:
    console = Console(file=io.StringIO(), width=canvas.width, record=True, color_system="truecolor")
    rows = ([*canvas.segments(y, dark), Segment.line()] for y in range(canvas.height))
    console.print(Segments([segment for row in rows for segment in row]), end="")
    background, text = (theme.colour(role, dark).get_truecolor() for role in ("background", "text"))
    svg = console.export_svg(title=title, theme=TerminalTheme(background, text, [text] * 8))
    # Without Rich's two web fonts, opening the picture contacts no server.
    return re.sub(r"@font-face \{.*?\}", "", svg, count=2, flags=re.DOTALL)
