"""Lines of styled text. Nothing here is markup, so users' names stay text."""

import re
from collections.abc import Iterable, Sequence, Sized
from functools import lru_cache

from rich.cells import cell_len, get_character_cell_size

from bellman_tui.model.names import without_controls
from bellman_tui.render.canvas import alphabet

Span = tuple[str, str]  # text, and its roles: "v bold"
Line = list[Span]


def cells(text: str) -> tuple[str, ...]:
    """One string for each terminal cell; the second cell of a wide character is empty."""
    return _cells(alphabet.spell(text))


@lru_cache(maxsize=8192)
def _cells(text: str) -> tuple[str, ...]:
    text = without_controls(text)
    if text.isascii():
        return tuple(text)
    result: list[str] = []
    for character in text:
        if size := get_character_cell_size(character):
            result += [character, ""][:size]
        elif result:  # it combines with the character before, unless that would change its width
            at = -1 if result[-1] else -2
            if cell_len(result[at] + character + "x") == cell_len(result[at]) + 1:
                result[at] += character
    return tuple(result)


def text_width(text: str) -> int:
    return len(cells(text))


def line_width(line: Iterable[Span]) -> int:
    return sum(text_width(text) for text, _ in line)


def plain(line: Iterable[Span]) -> str:
    return "".join(text for text, _ in line)


def shorten(text: str, width: int) -> str:
    """Cut from the middle, as names often differ at their end."""
    every = cells(text)
    if len(every) <= width:
        return text
    head, tail = list(every[: width // 2]), every[len(every) - (width - 1) // 2 :]
    if head and not every[len(head)]:
        head.pop()
    return "".join([*head, "⋯", *tail]) if width > 0 else ""


def truncate(line: Line, width: int) -> Line:
    if line_width(line) <= width:
        return line
    return [*next(iter(wrap(line, width - 1)), []), ("⋯", "dim")]


def wrap(line: Line, width: int) -> list[Line]:
    """Break at spaces, and inside a word only if it is longer than a line."""
    width = max(width, 2)
    if line_width(line) <= width:
        return [line]
    lines: list[Line] = [[]]
    used = 0
    for text, style in line:
        for word in re.findall(r" +|[^ ]+", text):
            every = cells(word)
            if used + len(every) > width and used:
                lines.append([])
                used = 0
            if word.isspace() and not used and len(lines) > 1:
                continue
            while len(every) > width:
                cut = width if every[width] else width - 1
                lines[-1].append(("".join(every[:cut]), style))
                lines.append([])
                every = every[cut:]
            lines[-1].append(("".join(every), style))
            used += len(every)
    return lines if lines[-1] else lines[:-1]


def joined(parts: Iterable[Line], between: str, style: str = "dim") -> Line:
    line: Line = []
    for part in parts:
        line += [(between, style), *part] if line else part
    return line


def first_that_fits(options: Sequence[Line], width: int) -> Line:
    return next((line for line in options if line_width(line) <= width), None) or truncate(
        options[-1], width
    )


def aligned(rows: Sequence[Sequence[Span]], sides: str, gap: int = 2) -> list[Line]:
    """Rows as columns. `sides` has < or > for each; the last one repeats."""
    count = max(map(len, rows), default=0)
    widths = [max(text_width(row[i][0]) for row in rows if i < len(row)) for i in range(count)]
    lines = []
    for row in rows:
        line: Line = []
        for i, (text, style) in enumerate(row):
            padding, lead = (
                " " * (widths[i] - text_width(text)),
                " " * gap * bool(line and widths[i]),
            )
            if sides[min(i, len(sides) - 1)] == "<":
                line += [(lead, ""), (text, style), (padding, "")]
            else:
                line += [(lead + padding, ""), (text, style)]
        lines.append(line)
    return lines


def bar(share: float, width: int) -> str:
    whole, eighths = divmod(round(8 * width * min(max(share, 0), 1)), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def some_of(shown: Sized, count: int, noun: str) -> str:
    """A note for a window that does not show everything."""
    return f"{len(shown):,} of {count:,} {noun}s" if len(shown) < count else ""


def window(count: int, width: int, around: int) -> range:
    """As many of `count` items as fit, with `around` as central as possible."""
    width = max(min(width, count), 0)
    start = min(max(around - width // 2, 0), count - width)
    return range(start, start + width)
