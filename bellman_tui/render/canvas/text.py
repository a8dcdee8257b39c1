"""Lines of styled text. Nothing here is markup, so users' names stay text."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.cells import cell_len, get_character_cell_size

from bellman_tui.model.names import without_controls
from bellman_tui.render.canvas import alphabet

Span = tuple[str, str]  # text, and its style, which is a list of roles: "v bold"
Line = list[Span]

SECOND_HALF = ""  # what the second cell of a wide character holds
_WIDEST_CHARACTER = 2
_WORD_OR_SPACES = re.compile(r" +|[^ ]+")
_EIGHTHS = ("", *"▏▎▍▌▋▊▉")


def cells(text: str) -> tuple[str, ...]:
    """One string for each terminal cell that the text takes."""
    return _cells(alphabet.spell(text))


@lru_cache(maxsize=8192)
def _cells(text: str) -> tuple[str, ...]:
    text = without_controls(text)
    if text.isascii():
        return tuple(text)
    glyphs: list[str] = []
    for character in text:
        size = get_character_cell_size(character)
        if size == 1:
            glyphs.append(character)
        elif size > 1:
            glyphs += [character, SECOND_HALF]
        elif glyphs:
            last = -2 if glyphs[-1] == SECOND_HALF else -1
            glyphs[last] = _combined(glyphs[last], character)
    return tuple(glyphs)


def _combined(glyph: str, accent: str) -> str:
    """A glyph with a character of no width after it, unless that would change the line's width."""
    # The "x" shows up a joiner, which would swallow the character that follows.
    keeps_width = cell_len(glyph + accent + "x") == cell_len(glyph) + 1
    return glyph + accent if keeps_width else glyph


def text_width(text: str) -> int:
    return len(cells(text))


def line_width(line: Iterable[Span]) -> int:
    return sum(text_width(text) for text, _style in line)


def plain(line: Iterable[Span]) -> str:
    """The line's text without its styles."""
    return "".join(text for text, _style in line)


def shorten(text: str, width: int) -> str:
    """Cut from the middle, as names often differ at their end."""
    glyphs = cells(text)
    if len(glyphs) <= width:
        return text
    if width <= 0:
        return ""
    head_width = width // 2
    tail_width = (width - 1) // 2
    if glyphs[head_width] == SECOND_HALF:
        head_width -= 1
    return "".join([*glyphs[:head_width], "⋯", *glyphs[len(glyphs) - tail_width :]])


def truncate(line: Line, width: int) -> Line:
    """Cut from the end, after a whole word if there is one."""
    if line_width(line) <= width:
        return line
    first_line = wrap(line, width - 1)[0]
    return [*first_line, ("⋯", "dim")]


def wrap(line: Line, width: int) -> list[Line]:
    """Break at spaces, and inside a word only if it is longer than a line."""
    width = max(width, _WIDEST_CHARACTER)
    if line_width(line) <= width:
        return [line]
    lines: list[Line] = [[]]
    used = 0
    for text, style in line:
        for word in _WORD_OR_SPACES.findall(text):
            glyphs = cells(word)
            if used and used + len(glyphs) > width:
                lines.append([])
                used = 0
            is_after_break = not used and len(lines) > 1
            if is_after_break and word.isspace():
                continue
            while len(glyphs) > width:
                cut = width - 1 if glyphs[width] == SECOND_HALF else width
                lines[-1].append(("".join(glyphs[:cut]), style))
                lines.append([])
                glyphs = glyphs[cut:]
            lines[-1].append(("".join(glyphs), style))
            used += len(glyphs)
    if not lines[-1]:
        lines.pop()
    return lines


def joined(parts: Iterable[Line], between: str, style: str = "dim") -> Line:
    """One line of the parts, with a separator in this style between them."""
    line: Line = []
    for part in parts:
        if line:
            line.append((between, style))
        line += part
    return line


def first_that_fits(options: Sequence[Line], width: int) -> Line:
    """The first option that is narrow enough, or else the last one, cut short."""
    for line in options:
        if line_width(line) <= width:
            return line
    return truncate(options[-1], width)


def aligned(rows: Sequence[Sequence[Span]], sides: str, gap: int = 2) -> list[Line]:
    """Rows as columns. `sides` has < or > for each; the last one repeats."""
    widths = _column_widths(rows)
    if len(sides) < len(widths):
        sides = sides.ljust(len(widths), sides[-1])
    lines = []
    for row in rows:
        line: Line = []
        for column, (text, style) in enumerate(row):
            padding = " " * (widths[column] - text_width(text))
            lead = " " * gap if column > 0 and widths[column] > 0 else ""
            if sides[column] == "<":
                line += [(lead, ""), (text, style), (padding, "")]
            else:
                line += [(lead + padding, ""), (text, style)]
        lines.append(line)
    return lines


def _column_widths(rows: Sequence[Sequence[Span]]) -> list[int]:
    widths = [0] * max(map(len, rows), default=0)
    for row in rows:
        for column, (text, _style) in enumerate(row):
            width = text_width(text)
            if width > widths[column]:
                widths[column] = width
    return widths


def bar(share: float, width: int) -> str:
    """A bar across this share of the width, to the nearest eighth of a cell."""
    share = min(max(share, 0), 1)
    whole_cells, eighths = divmod(round(8 * width * share), 8)
    return "█" * whole_cells + _EIGHTHS[eighths]


def window(count: int, width: int, around: int) -> range:
    """At most `width` of `count` items in a row, with `around` as central as possible."""
    length = max(min(width, count), 0)
    start = min(max(around - length // 2, 0), count - length)
    return range(start, start + length)
