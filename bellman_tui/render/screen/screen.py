"""The parts of the screen, each drawn for its place: header, panes, status, guide and footer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, line_width
from bellman_tui.render.scene import Draw, Panel, Scene, busy, prose
from bellman_tui.render.screen.border import PlacedPanel, inner_size
from bellman_tui.render.screen.header import header
from bellman_tui.render.screen.layout import BORDER, arrange
from bellman_tui.render.screen.status import status
from bellman_tui.render.values.panel import value_panel, values_of, wanted_size
from bellman_tui.render.values.values import Values
from bellman_tui.render.views.table import VIEWS
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.jobs import Pending

# On a smaller screen than this, only the pane with the focus is shown.
_LEAST_WIDTH = 60
_LEAST_HEIGHT = 18
_LEAST_ROWS_OF_PANES = 12
_MOST_STATUS_ROWS = 4
_ALWAYS_IN_FOOTER = 2  # the last ones: help and quit


class Hint(NamedTuple):
    """One key of the footer."""

    command: str
    key: str
    meaning: str


@dataclass(frozen=True)
class Surroundings:
    """What the app adds around the panes."""

    hints: Sequence[Hint] = ()
    message: str = ""  # stands in for what the last command did
    notice: Line | None = None  # stands in for the whole status
    guide: Panel | None = None  # a lesson or a drill
    unsaved: bool = False


class PlacedCanvas(NamedTuple):
    """A part of the screen that has no border, and where it goes."""

    canvas: Canvas
    box: Box


class ScreenParts(NamedTuple):
    """Everything on the screen. A pane that has no place is left out."""

    header: PlacedCanvas
    panes: dict[Pane, PlacedPanel]
    status: PlacedCanvas
    guide: PlacedPanel | None
    footer: PlacedCanvas


def draw_screen(
    scene: Scene, width: int, height: int, around: Surroundings | None = None
) -> ScreenParts:
    """The parts are placed from the bottom up, and the panes get what is left."""
    around = around or Surroundings()
    top_bar = _bar(width)
    top_bar.write(0, 0, header(scene, width, around.unsaved))
    footer = PlacedCanvas(_footer(around.hints, width), Box(0, height - 1, width, 1))

    bottom = footer.box.y
    guide = None
    if around.guide:
        rows = min(around.guide.canvas.height + BORDER, max(height // 2, 3))
        bottom -= rows
        guide = PlacedPanel(around.guide, Box(0, bottom, width, rows), padding=1)

    # One row is kept for the status even when it is empty, so that the panes stay put.
    kept_rows = 1 if height > 6 and not guide else 0
    lines = _status_lines(scene, around, width, height)
    status_box = Box(0, bottom - max(len(lines), kept_rows), width, max(len(lines), kept_rows))
    status_canvas = Canvas(width, status_box.height)
    status_canvas.paste(Canvas.of(lines), 1, 0)

    is_small = width < _LEAST_WIDTH or height < _LEAST_HEIGHT
    area = Box(0, 1, width, bottom - kept_rows - 1)
    return ScreenParts(
        PlacedCanvas(top_bar, Box(0, 0, width, 1)),
        _panes(scene, area, status_box.y, is_small),
        PlacedCanvas(status_canvas, status_box),
        guide,
        footer,
    )


def _bar(width: int) -> Canvas:
    canvas = Canvas(width, 1)
    canvas.paint(Box(0, 0, width, 1), "bar")
    return canvas


def _footer(hints: Sequence[Hint], width: int) -> Canvas:
    """As many of the hints as fit, the earlier ones first."""

    def line(hint: Hint) -> Line:
        return [(f" {hint.key}", "accent bold"), (f" {hint.meaning} ", "")]

    kept = list(hints)
    while len(kept) > _ALWAYS_IN_FOOTER and sum(line_width(line(hint)) for hint in kept) > width:
        del kept[-_ALWAYS_IN_FOOTER - 1]
    canvas = _bar(width)
    x = 0
    for hint in kept:
        canvas.mark(Box(x, 0, line_width(line(hint)), 1), ("command", hint.command))
        x = canvas.write(x, 0, line(hint))
    return canvas


def _status_lines(scene: Scene, around: Surroundings, width: int, height: int) -> list[Line]:
    if around.notice:
        paragraphs = [around.notice]
    elif around.guide:
        paragraphs = []
    else:
        paragraphs = status(scene, around.message)
    return prose(paragraphs, width - 2)[: min(height // 7, _MOST_STATUS_ROWS)]


def _panes(scene: Scene, area: Box, bottom: int, is_small: bool) -> dict[Pane, PlacedPanel]:
    """A long status takes its rows, down from `bottom`, from the lowest panes only."""
    view = VIEWS[scene.display.view]
    values = values_of(scene)
    drawings: dict[Pane, Draw] = {
        Pane.VALUES: partial(value_panel, values=values),
        Pane.UPPER: view.upper,
        Pane.LOWER: view.lower,
    }
    panes = {}
    for pane, box in _boxes(scene, values, area, is_small).items():
        y = area.y + box.y
        box = Box(box.x, y, box.width, min(box.height, bottom - y))
        if box.height < 3 or box.width < 8:
            continue
        padding = 0 if pane is Pane.VALUES else 1
        panel = _panel_or_why_not(scene, drawings[pane], *inner_size(box, padding))
        panes[pane] = PlacedPanel(panel, box, padding)
    return panes


def _boxes(scene: Scene, values: Values, area: Box, is_small: bool) -> dict[Pane, Box]:
    """Where each pane goes within the area."""
    display = scene.display
    whole_area = Box(0, 0, area.width, area.height)
    if display.zoomed or is_small or area.height < _LEAST_ROWS_OF_PANES:
        return {display.pane: whole_area}
    view = VIEWS[display.view]
    grid = None if display.overview else wanted_size(scene, values)
    boxes = arrange(area.width, area.height, grid, view.upper_rows, view.lower_columns)
    needs_every_term = display.hidden and display.every_term and display.view == "backup"
    if needs_every_term and not _terms_fit(scene, boxes.lower):
        return {Pane.LOWER: whole_area}
    return dict(zip(Pane, boxes, strict=True))


def _terms_fit(scene: Scene, box: Box) -> bool:
    """They share the box with its border, a heading, the result and, if it is tall, a formula."""
    terms = sum(branch.node.branches or 1 for branch in scene.tree.branches(scene.tree.root))
    other_rows = 3 if box.height > 8 else 2
    return terms + other_rows + BORDER <= box.height


def _panel_or_why_not(scene: Scene, draw: Draw, width: int, height: int) -> Panel:
    try:
        return draw(scene, width, height)
    except Pending as progress:
        line = busy(str(progress), scene.keys)
    except InputError as error:
        line = [(_("Not shown: {reason}.").format(reason=error.with_keys(scene.keys)), "dim")]
    return Panel.saying([(_(VIEWS[scene.display.view].title), "")], [line], width)
