"""A panel inside its border, with its title and its footnote."""

from typing import NamedTuple

from bellman_tui.locale import KeyNames, _
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, line_width, truncate
from bellman_tui.render.scene import Panel
from bellman_tui.render.screen.layout import BORDER


class Border(NamedTuple):
    """The characters and the style of a border."""

    top: str  # the left corner, the line and the right corner
    bottom: str
    side: str
    style: str


FOCUSED = Border("┏━┓", "┗━┛", "┃", "accent")
UNFOCUSED = Border("╭─╮", "╰─╯", "│", "faint")
GUIDE = UNFOCUSED._replace(style="pi")


class PlacedPanel(NamedTuple):
    """A panel, and where on the screen it goes."""

    panel: Panel
    box: Box
    padding: int  # columns inside each side of the border

    @property
    def inner_size(self) -> tuple[int, int]:
        return inner_size(self.box, self.padding)

    @property
    def overflow(self) -> tuple[int, int]:
        """The columns and the rows of the panel that do not fit."""
        width, height = self.inner_size
        return max(self.panel.canvas.width - width, 0), max(self.panel.canvas.height - height, 0)

    @property
    def scroll_to_focus(self) -> tuple[int, int]:
        """How far to scroll so that the panel's focus is in the middle."""
        if not self.panel.focus:
            return 0, 0
        width, height = self.inner_size
        x, y = self.panel.focus
        return max(x - width // 2, 0), max(y - height // 2, 0)


def inner_size(box: Box, padding: int) -> tuple[int, int]:
    return box.width - BORDER - 2 * padding, box.height - BORDER


def bordered(
    placed: PlacedPanel, border: Border, scroll: tuple[int, int], keys: KeyNames
) -> Canvas:
    """The whole pane, scrolled by so many columns and rows."""
    width, height = placed.box.width, placed.box.height
    overflow_x, overflow_y = placed.overflow
    x = min(scroll[0], overflow_x)
    y = min(scroll[1], overflow_y)
    canvas = Canvas(width, height)
    canvas.paste(_visible_part(placed, x, y), 1 + placed.padding, 1)
    _draw_border(canvas, border)

    title = [
        (text, style if style == "dim" else f"bold {style}") for text, style in placed.panel.title
    ]
    canvas.write(2, 0, _spaced(truncate(title, width - 6)))

    directions = {"◂": x > 0, "▴": y > 0, "▾": y < overflow_y, "▸": x < overflow_x}
    arrows = "".join(arrow for arrow, has_more in directions.items() if has_more)
    used = 2
    if arrows:
        hint = _("{arrows} {keys.zoom} zooms").format(arrows=arrows, keys=keys)
        used = canvas.put(used, height - 1, f" {hint} ", "accent")
    footnote = truncate(placed.panel.footnote, width - used - 4)
    if line_width(footnote):
        canvas.write(width - line_width(footnote) - 4, height - 1, _spaced(footnote))
    return canvas


def _spaced(line: Line) -> Line:
    return [(" ", ""), *line, (" ", "")]


def _draw_border(canvas: Canvas, border: Border) -> None:
    for y in range(1, canvas.height - 1):
        canvas.put(0, y, border.side, border.style)
        canvas.put(canvas.width - 1, y, border.side, border.style)
    for y, edge in (0, border.top), (canvas.height - 1, border.bottom):
        left, line, right = edge[0], edge[1], edge[2]
        canvas.put(0, y, left + line * (canvas.width - BORDER) + right, border.style)


def _visible_part(placed: PlacedPanel, x: int, y: int) -> Canvas:
    """What fits of the panel, from this column and row on."""
    content = placed.panel.canvas
    width, height = placed.inner_size
    visible = Canvas(width, height)
    visible.paste(content, -x, -y)

    # Half a number must not pass for a whole one, so mark each word that an edge cuts.
    cuts = []  # the last column that is shown, and the first that is not
    if x > 0:
        cuts.append((x, x - 1))
    if x + width < content.width:
        cuts.append((x + width - 1, x + width))
    for shown, hidden in cuts:
        for row, glyphs in enumerate(content.glyphs[y : y + height]):
            if glyphs[shown] != " " and glyphs[hidden] != " ":
                visible.put(shown - x, row, "⋯", "accent")
    return visible
