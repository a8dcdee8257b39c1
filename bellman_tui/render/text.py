"""Lines of styled text. Nothing here is markup, so users' names stay text."""

import re
from collections.abc import Iterable, Sequence, Sized
from functools import lru_cache

from rich.cells import cell_len, get_character_cell_size

from bellman_tui.model.names import without_controls
from bellman_tui.render import alphabet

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


def size(text: str) -> int:
    return len(cells(text))


def width(line: Iterable[Span]) -> int:
    return sum(size(text) for text, _ in line)


def plain(line: Iterable[Span]) -> str:
    return "".join(text for text, _ in line)


def shorten(text: str, room: int) -> str:
    """Cut from the middle, as names often differ at their end."""
    every = cells(text)
    if len(every) <= room:
        return text
    head, tail = list(every[: room // 2]), every[len(every) - (room - 1) // 2 :]
    if head and not every[len(head)]:
        head.pop()
    return "".join([*head, "⋯", *tail]) if room > 0 else ""


def truncate(line: Line, room: int) -> Line:
    if width(line) <= room:
        return line
    return [*next(iter(wrap(line, room - 1)), []), ("⋯", "dim")]


def wrap(line: Line, room: int) -> list[Line]:
    """Break at spaces, and inside a word only if it is longer than a line."""
    room = max(room, 2)
    if width(line) <= room:
        return [line]
    lines: list[Line] = [[]]
    used = 0
    for text, ink in line:
        for word in re.findall(r" +|[^ ]+", text):
            every = cells(word)
            if used + len(every) > room and used:
                lines.append([])
                used = 0
            if word.isspace() and not used and len(lines) > 1:
                continue
            while len(every) > room:
                cut = room if every[room] else room - 1
                lines[-1].append(("".join(every[:cut]), ink))
                lines.append([])
                every = every[cut:]
            lines[-1].append(("".join(every), ink))
            used += len(every)
    return lines if lines[-1] else lines[:-1]


def joined(parts: Iterable[Line], between: str, ink: str = "dim") -> Line:
    line: Line = []
    for part in parts:
        line += [(between, ink), *part] if line else part
    return line


def first_that_fits(options: Sequence[Line], room: int) -> Line:
    return next((line for line in options if width(line) <= room), None) or truncate(
        options[-1], room
    )


def aligned(rows: Sequence[Sequence[Span]], sides: str, gap: int = 2) -> list[Line]:
    """Rows as columns. `sides` has < or > for each; the last one repeats."""
    count = max(map(len, rows), default=0)
    widths = [max(size(row[i][0]) for row in rows if i < len(row)) for i in range(count)]
    lines = []
    for row in rows:
        line: Line = []
        for i, (text, ink) in enumerate(row):
            padding, lead = " " * (widths[i] - size(text)), " " * gap * bool(line and widths[i])
            if sides[min(i, len(sides) - 1)] == "<":
                line += [(lead, ""), (text, ink), (padding, "")]
            else:
                line += [(lead + padding, ""), (text, ink)]
        lines.append(line)
    return lines


def bar(share: float, room: int) -> str:
    whole, eighths = divmod(round(8 * room * min(max(share, 0), 1)), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def some_of(shown: Sized, count: int, noun: str) -> str:
    """A note for a window that does not show everything."""
    return f"{len(shown):,} of {count:,} {noun}s" if len(shown) < count else ""


def window(count: int, room: int, around: int) -> range:
    """As many of `count` items as fit, with `around` as central as possible."""
    room = max(min(room, count), 0)
    start = min(max(around - room // 2, 0), count - room)
    return range(start, start + room)
