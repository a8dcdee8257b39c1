"""A rectangle of terminal cells to draw on, and what a click on each part of it means."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from rich.segment import Segment

from bellman_tui.render.canvas import theme
from bellman_tui.render.canvas.text import SECOND_HALF, Line, Span, cells, line_width

# A kind and its subject, such as ("state", 3), ("term", path) or ("command", "step").
Target = tuple[str, Any]


class Box(NamedTuple):
    """A rectangle of cells, by its top left corner and its size."""

    x: int
    y: int
    width: int
    height: int

    @property
    def right(self) -> int:
        """The first column after it."""
        return self.x + self.width

    @property
    def bottom(self) -> int:
        """The first row below it."""
        return self.y + self.height

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Canvas:
    """Rows of cells, each with a glyph, a style and a background. What falls outside is lost."""

    def __init__(self, width: int, height: int) -> None:
        self.width = max(width, 0)
        self.height = max(height, 0)
        self.glyphs = [[" "] * self.width for _ in range(self.height)]
        self.styles = [[""] * self.width for _ in range(self.height)]
        self.backgrounds = [[""] * self.width for _ in range(self.height)]
        self.targets: list[tuple[Box, Target]] = []

    @staticmethod
    def of(lines: Sequence[Line], least_width: int = 0) -> "Canvas":
        """A canvas just large enough for these lines, with them on it."""
        width = max([least_width, *map(line_width, lines)])
        canvas = Canvas(width, len(lines))
        for y, line in enumerate(lines):
            x = 0
            for text, style in line:
                if text.strip(" "):
                    x = canvas.put(x, y, text, style)
                else:  # much of a table is padding, which is there already
                    x += len(text)
        return canvas

    def _place(self, x: int, y: int, glyphs: Sequence[str]) -> tuple[int, int]:
        """Set the glyphs that fall inside, and return the columns where they start and stop."""
        start = max(x, 0)
        stop = min(x + len(glyphs), self.width)
        if start >= stop or not 0 <= y < self.height:
            return 0, 0
        row = self.glyphs[y]

        # Leave no half of a wide character that was here before.
        if row[start] == SECOND_HALF:
            row[start - 1] = " "
        if stop < self.width and row[stop] == SECOND_HALF:
            row[stop] = " "

        row[start:stop] = glyphs[start - x : stop - x]

        # Nor of a new one that the canvas's edge cuts.
        if row[start] == SECOND_HALF:
            row[start] = " "
        if stop - x < len(glyphs) and glyphs[stop - x] == SECOND_HALF:
            row[stop - 1] = " "
        return start, stop

    def put(self, x: int, y: int, text: str, style: str = "") -> int:
        """Write text, and return the column after it."""
        glyphs = cells(text)
        start, stop = self._place(x, y, glyphs)
        if start < stop:
            self.styles[y][start:stop] = [style] * (stop - start)
        return x + len(glyphs)

    def write(self, x: int, y: int, line: Iterable[Span]) -> int:
        """Write a styled line, and return the column after it."""
        for text, style in line:
            if text:
                x = self.put(x, y, text, style)
        return x

    def centre(self, x: int, y: int, width: int, line: Line) -> None:
        """Write a line in the middle of the `width` columns from `x`."""
        self.write(x + (width - line_width(line)) // 2, y, line)

    def is_blank(self, x: int, y: int, width: int) -> bool:
        """Whether the `width` cells from here are all on the canvas and still empty."""
        if x < 0 or x + width > self.width or not 0 <= y < self.height:
            return False
        return self.glyphs[y][x : x + width] == [" "] * width

    def paint(self, box: Box, background: str) -> None:
        left, top, right, bottom = self._edges_inside(*box)
        if left >= right:
            return
        for y in range(top, bottom):
            self.backgrounds[y][left:right] = [background] * (right - left)

    def _edges_inside(self, x: int, y: int, width: int, height: int) -> tuple[int, int, int, int]:
        """The left, top, right and bottom of the part of a rectangle that is on the canvas."""
        return max(x, 0), max(y, 0), min(x + width, self.width), min(y + height, self.height)

    def mark(self, box: Box, target: Target) -> None:
        """Say what a click in this box means."""
        self.targets.append((box, target))

    def targets_at(self, x: int, y: int) -> list[Target]:
        targets: list[Target] = []
        for box, (kind, subject) in self.targets:
            if not box.holds(x, y):
                continue
            if kind == "states":  # an array with a state for each cell of the box
                targets.append(("state", int(subject[y - box.y, x - box.x])))
            else:
                targets.append((kind, subject))
        return targets

    def paste(self, other: "Canvas", x: int, y: int) -> None:
        """Copy another canvas and its targets, with its top left corner here."""
        for row in range(max(0, -y), min(other.height, self.height - y)):
            start, stop = self._place(x, y + row, other.glyphs[row])
            if start < stop:
                self.styles[y + row][start:stop] = other.styles[row][start - x : stop - x]
                self.backgrounds[y + row][start:stop] = other.backgrounds[row][start - x : stop - x]
        for box, target in other.targets:
            left, top, right, bottom = self._edges_inside(
                box.x + x, box.y + y, box.width, box.height
            )
            self.mark(Box(left, top, right - left, bottom - top), target)

    def row(self, y: int) -> tuple[list[str], list[str], list[str]]:
        """A row's glyphs, styles and backgrounds."""
        return self.glyphs[y], self.styles[y], self.backgrounds[y]

    def segments(self, y: int, dark: bool) -> list[Segment]:
        """A row as Rich draws it: a segment for each run of cells in the same colours."""
        glyphs, styles, backgrounds = self.row(y)
        segments = []
        start = 0
        for (style, background), run in groupby(zip(styles, backgrounds, strict=True)):
            stop = start + len(list(run))
            text = "".join(glyphs[start:stop])
            segments.append(Segment(text, theme.rich_style(style, background, dark)))
            start = stop
        return segments

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.glyphs)
