"""The whole screen: the header, the framed panes, the status line and the footer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from bellman_tui.model.errors import InputError
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, line_width, truncate
from bellman_tui.render.scene import Draw, Panel, Scene, busy, prose
from bellman_tui.render.screen.layout import arrange
from bellman_tui.render.screen.status import header, status
from bellman_tui.render.values.panel import value_panel, values_of, wanted_size
from bellman_tui.render.views.table import VIEWS
from bellman_tui.workbench.jobs import Pending

SMALLEST = 60, 18  # below this, only the pane with the focus is shown


@dataclass(frozen=True)
class Surroundings:
    """What the app adds around the panes."""

    keys: Sequence[tuple[str, str]] = ()  # for the footer: a key and its meaning
    notice: Line | None = None  # stands in for the status line
    strip: Panel | None = None  # a lesson or a drill
    unsaved: bool = False


def _scrolled(panel: Panel, width: int, height: int, scroll: tuple[int, int]) -> tuple[Canvas, str]:
    """The part of the panel that fits, and arrows towards the rest."""
    inner, content = Canvas(width, height), panel.canvas
    over_x, over_y = max(content.width - width, 0), max(content.height - height, 0)
    x, y = (panel.focus[0] - width // 2, panel.focus[1] - height // 2) if panel.focus else (0, 0)
    x, y = min(max(x, 0) + max(scroll[0], 0), over_x), min(max(y, 0) + max(scroll[1], 0), over_y)
    inner.paste(content, -x, -y)
    for row, glyphs in enumerate(content.glyphs[y : y + height] if over_x else ()):
        for at, cut in (0, x > 0), (width - 1, x < over_x):  # half a number must not pass for one
            beyond = x + at + (1 if at else -1)
            if cut and glyphs[x + at] != " " and glyphs[beyond] != " ":
                inner.put(at, row, "⋯", "accent")
    more = (
        ("◂" if x > 0 else "")
        + ("▴" if y > 0 else "")
        + ("▾" if y < over_y else "")
        + ("▸" if x < over_x else "")
    )
    return inner, more and f"{more} z zooms"


def framed(
    canvas: Canvas,
    box: Box,
    panel: Panel,
    style: str,
    scroll: tuple[int, int] = (0, 0),
    pad: int = 1,
) -> None:
    x, y, width, height = box
    corners, (level, upright) = ("┏┓┗┛", "━┃") if style == "accent" else ("╭╮╰╯", "─│")
    inner, more = _scrolled(panel, width - 2 - 2 * pad, height - 2, scroll)
    canvas.paste(inner, x + 1 + pad, y + 1)
    for row in range(y + 1, y + height - 1):
        canvas.put(x, row, upright, style)
        canvas.put(x + width - 1, row, upright, style)
    canvas.put(x, y, corners[0] + level * (width - 2) + corners[1], style)
    canvas.put(x, y + height - 1, corners[2] + level * (width - 2) + corners[3], style)
    title = [(text, f"bold {role}" if role != "dim" else role) for text, role in panel.title]
    canvas.write(x + 2, y, [(" ", ""), *truncate(title, width - 6), (" ", "")])
    start = canvas.put(x + 2, y + height - 1, f" {more} " if more else "", "accent") - x
    if line_width(note := truncate(panel.footnote, width - start - 4)):
        canvas.write(
            x + width - line_width(note) - 4, y + height - 1, [(" ", ""), *note, (" ", "")]
        )


def _panel(scene: Scene, draw: Draw, title: str, width: int, height: int) -> Panel:
    try:
        return draw(scene, width, height)
    except Pending as progress:
        line = busy(str(progress))
    except InputError as error:
        line = [(f"Not shown: {error}.", "dim")]
    return Panel.saying([(title, "")], [line], width)


def _terms_fit(scene: Scene, box: Box) -> bool:
    """They share the box with its border, a heading, the result and, if it is tall, a formula."""
    count = sum(branch.node.branches or 1 for branch in scene.tree.branches(scene.tree.root))
    return count + 4 + (box.height > 8) <= box.height


def _footer(canvas: Canvas, keys: Sequence[tuple[str, str]]) -> None:
    """As many keys as fit; the last two, help and quit, always."""
    items = [[(f" {key}", "accent bold"), (f" {meaning} ", "")] for key, meaning in keys]
    kept = list(range(len(items)))
    while len(kept) > 2 and sum(line_width(items[i]) for i in kept) > canvas.width:
        del kept[-3]
    x, y = 0, canvas.height - 1
    canvas.paint(Box(0, y, canvas.width, 1), "bar")
    for i in kept:
        canvas.mark(Box(x, y, line_width(items[i]), 1), ("key", keys[i][0]))
        x = canvas.write(x, y, items[i])


def draw_screen(
    scene: Scene, width: int, height: int, around: Surroundings | None = None
) -> Canvas:
    around = around or Surroundings()
    canvas, display, view = Canvas(width, height), scene.display, VIEWS[scene.display.view]
    canvas.paint(Box(0, 0, width, 1), "bar")
    canvas.write(0, 0, header(scene, width, around.unsaved))
    _footer(canvas, around.keys)
    bottom = height - 1
    if around.strip:
        tall = min(around.strip.canvas.height + 2, max(height // 2, 3))
        bottom -= tall
        framed(canvas, Box(0, bottom, width, tall), around.strip, "pi")
    lines = [around.notice] if around.notice else [] if around.strip else status(scene)
    lines = prose(lines, width - 2)[: max(min(height // 7, 4), height > 6)]
    usual = bottom - 1 - (height > 6 and not around.strip)
    bottom = min(usual + 1, bottom - len(lines))
    for y, line in enumerate(lines, bottom):
        canvas.write(1, y, line)

    values = values_of(scene)
    if display.zoomed or width < SMALLEST[0] or height < SMALLEST[1] or usual < 12:
        boxes = {display.pane: Box(0, 0, width, usual)}
    else:
        grid = None if display.overview else wanted_size(scene, values)
        boxes = dict(enumerate(arrange(width, usual, grid, view.upper_rows, view.lower_columns)))
        asking = display.hidden and display.every_term and display.view == "backup"
        if asking and not _terms_fit(scene, boxes[2]):
            boxes = {2: Box(0, 0, width, usual)}
    for pane, box in boxes.items():
        # A long status takes its rows from the lowest panes only, so that the others stay put.
        box = Box(box.x, box.y + 1, box.width, min(box.height, bottom - 1 - box.y))
        if box.height < 3 or box.width < 8:
            continue
        draw = (partial(value_panel, values=values), view.upper, view.lower)[pane]
        pad = int(pane > 0)
        panel = _panel(scene, draw, view.title, box.width - 2 - 2 * pad, box.height - 2)
        focused = pane == display.pane
        canvas.mark(box, ("pane", pane))
        style, scroll = ("accent", display.scroll) if focused else ("faint", (0, 0))
        framed(canvas, box, panel, style, scroll, pad)
    return canvas
