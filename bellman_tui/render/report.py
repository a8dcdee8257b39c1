"""Results for outside the app: a table of values as text, and the screen as SVG."""

import io
import re

from rich.console import Console
from rich.segment import Segment, Segments
from rich.terminal_theme import TerminalTheme

from bellman_tui.engine.answer import Answer
from bellman_tui.render import theme
from bellman_tui.render.canvas import Canvas
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.text import size


def value_rows(answer: Answer, digits: int, most: int | None = None) -> list[tuple[str, str, str]]:
    """Each state's name, value and best actions."""
    mdp = answer.backup.mdp
    numbers = Numbers(digits, mdp.is_exact, 0 if mdp.is_exact else answer.estimate.error)
    best = answer.best_names(most)
    values = map(numbers.value, answer.values[:most].tolist())
    return list(
        zip(mdp.states, values, (", ".join(names) or "(terminal)" for names in best), strict=False)
    )


def value_table(answer: Answer, digits: int, most: int | None = None) -> str:
    last = "greedy actions" if answer.backup.policy else "best actions"
    rows = [("state", "value", last), *value_rows(answer, digits, most)]
    sizes = [len(name) if name.isascii() else size(name) for name, _, _ in rows]
    first, second = max(sizes), min(max(len(value) for _, value, _ in rows), 40)
    lines = [
        f"{name}{' ' * (first - used)}  {value:>{second}}  {actions}"
        for used, (name, value, actions) in zip(sizes, rows, strict=True)
    ]
    left = answer.backup.mdp.size + 1 - len(rows)
    return "\n".join(lines + [f"… and {left:,} more states"] * (left > 0))


def as_svg(canvas: Canvas, dark: bool, title: str = "bellman-tui") -> str:
    console = Console(file=io.StringIO(), width=canvas.width, record=True, color_system="truecolor")
    rows = ([*canvas.segments(y, dark), Segment.line()] for y in range(canvas.height))
    console.print(Segments([segment for row in rows for segment in row]), end="")
    paper, text = (theme.colour(role, dark).get_truecolor() for role in ("paper", "text"))
    svg = console.export_svg(title=title, theme=TerminalTheme(paper, text, [text] * 8))
    # Without Rich's two web fonts, opening the picture contacts no server.
    return re.sub(r"@font-face \{.*?\}", "", svg, count=2, flags=re.DOTALL)
