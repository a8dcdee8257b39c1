"""A rectangle of terminal cells to draw on, and what a click on each part of it means."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from rich.segment import Segment

from bellman_tui.render.canvas import theme
from bellman_tui.render.canvas.text import Line, Span, cells, line_width

Target = tuple[str, Any]  # ("state", 3), ("term", key), ("pane", 1) or ("key", "space")


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 0), max(height, 0)
        self.glyphs = [[" "] * self.width for _ in range(self.height)]
        self.styles = [[""] * self.width for _ in range(self.height)]
        self.backgrounds = [[""] * self.width for _ in range(self.height)]
        self.targets: list[tuple[Box, Target]] = []

    @staticmethod
    def of(lines: Sequence[Line], least_width: int = 0) -> "Canvas":
        canvas = Canvas(max([least_width, *map(line_width, lines)]), len(lines))
        for y, line in enumerate(lines):
            x = 0
            for text, style in line:  # much of a table is padding, which is there already
                x = canvas.put(x, y, text, style) if text.strip(" ") else x + len(text)
        return canvas

    def _place(self, x: int, y: int, glyphs: Sequence[str]) -> tuple[int, int]:
        """Set the glyphs that fall inside, never leaving half of a wide character."""
        start, stop = max(x, 0), min(x + len(glyphs), self.width)
        if start >= stop or not 0 <= y < self.height:
            return 0, 0
        row = self.glyphs[y]
        if not row[start]:
            row[start - 1] = " "
        if stop < self.width and not row[stop]:
            row[stop] = " "
        row[start:stop] = glyphs[start - x : stop - x]
        if not row[start]:
            row[start] = " "
        if stop - x < len(glyphs) and not glyphs[stop - x]:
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
        for text, style in line:
            if text:
                x = self.put(x, y, text, style)
        return x

    def centre(self, x: int, y: int, width: int, line: Line) -> None:
        self.write(x + (width - line_width(line)) // 2, y, line)

    def paint(self, box: Box, background: str) -> None:
        start, stop = max(box.x, 0), min(box.x + box.width, self.width)
        for row in (
            self.backgrounds[max(box.y, 0) : max(box.y + box.height, 0)] if start < stop else ()
        ):
            row[start:stop] = [background] * (stop - start)

    def mark(self, box: Box, target: Target) -> None:
        self.targets.append((box, target))

    def targets_at(self, x: int, y: int) -> list[Target]:
        """A ("states", array) target has a state for each of its cells."""
        return [
            ("state", int(what[y - box.y, x - box.x])) if kind == "states" else (kind, what)
            for box, (kind, what) in self.targets
            if box.holds(x, y)
        ]

    def paste(self, other: "Canvas", x: int, y: int) -> None:
        for row in range(max(0, -y), min(other.height, self.height - y)):
            start, stop = self._place(x, y + row, other.glyphs[row])
            if start < stop:
                self.styles[y + row][start:stop] = other.styles[row][start - x : stop - x]
                self.backgrounds[y + row][start:stop] = other.backgrounds[row][start - x : stop - x]
        for box, target in other.targets:
            left, top = max(box.x + x, 0), max(box.y + y, 0)
            right = min(box.x + x + box.width, self.width)
            bottom = min(box.y + y + box.height, self.height)
            self.mark(Box(left, top, right - left, bottom - top), target)

    def row(self, y: int) -> tuple[list[str], list[str], list[str]]:
        return self.glyphs[y], self.styles[y], self.backgrounds[y]

    def segments(self, y: int, dark: bool) -> list[Segment]:
        segments, at = [], 0
        for (style, background), run in groupby(
            zip(self.styles[y], self.backgrounds[y], strict=True)
        ):
            start, at = at, at + len(list(run))
            segments.append(
                Segment(
                    "".join(self.glyphs[y][start:at]), theme.rich_style(style, background, dark)
                )
            )
        return segments

    def __str__(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.glyphs)
