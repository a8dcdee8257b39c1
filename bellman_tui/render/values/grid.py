"""The values of a grid, as a heat map: how large its cells are, and which of them are in sight."""

from typing import NamedTuple

from bellman_tui.locale import KeyNames, _
from bellman_tui.model.scenario import Grid
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import window
from bellman_tui.render.values.grid_cell import (
    FULL_HEIGHT,
    Cell,
    draw_wall,
    has_compass,
    symbol_at,
)
from bellman_tui.render.values.values import BRACKETS_WIDTH, Picture, Values, heat_role

_MOST_CELL_HEIGHT = 7
_LEAST_CELL_WIDTH = 3
_LEAST_SQUEEZED_WIDTH = 6
_WIDTH_WITH_ERROR = 8
_SPARE_WIDTH = 3  # that even a flat cell may add to what it needs
_CHEQUERBOARD = ("wall:2", "wall:4")


class Size(NamedTuple):
    """A number of columns and of rows of the terminal."""

    width: int
    height: int


def cell_size(values: Values, show_q: bool) -> Size:
    """The least size in which a cell shows everything."""
    if show_q:
        numbers_across = 3 if "stay" in values.scenario.mdp.actions else 2
        return Size(numbers_across * (values.number_width + 1), FULL_HEIGHT)
    width = values.number_width + BRACKETS_WIDTH
    if values.true is not None:
        width = max(width, _WIDTH_WITH_ERROR)
    return Size(width, 2)


def _fitted_cell_size(values: Values, grid: Grid, pane: Size, show_q: bool) -> Size:
    """Grow the cells into the pane; or shrink them a little, if the whole grid then fits."""
    rows, columns = grid.cells.state_at.shape
    share = Size(pane.width // columns, pane.height // rows)
    needed = cell_size(values, show_q)
    squeezed_width = max(needed.width - 1, _LEAST_SQUEEZED_WIDTH)

    height = needed.height
    if share.height >= needed.height:
        square_height = share.width // 2  # a terminal's cells are twice as high as they are wide
        height = min(share.height, _MOST_CELL_HEIGHT, max(square_height, needed.height))
    elif has_compass(values) and not show_q and share.height > 0 and share.width >= squeezed_width:
        height = 1

    width = needed.width
    least_width = needed.width - 2 if show_q else min(needed.width, squeezed_width)
    if share.width >= least_width:
        most_width = max(needed.width + _SPARE_WIDTH, 3 * height + 1)
        width = min(share.width, most_width)

    return Size(min(width, max(pane.width, _LEAST_CELL_WIDTH)), min(height, max(pane.height, 1)))


def draw_grid(
    values: Values, width: int, height: int, keys: KeyNames, show_q: bool = False
) -> Picture:
    """The cells around the selected one and, if that is not all of them, which they are."""
    grid = values.scenario.grid
    assert grid
    size = _fitted_cell_size(values, grid, Size(width, height), show_q)
    row_count, column_count = grid.cells.state_at.shape
    centre = max(values.selected, 0)
    rows = window(row_count, height // size.height, int(grid.cells.row[centre]))
    columns = window(column_count, width // size.width, int(grid.cells.column[centre]))

    canvas = Canvas(width, height)
    shows_errors = _draw_cells(canvas, values, rows, columns, size, show_q)
    is_whole = len(rows) == row_count and len(columns) == column_count
    if is_whole or not rows or not columns:
        return Picture(canvas, shows_errors=shows_errors)
    note = _("{first} to {last}; {keys.overview} shows all").format(
        first=f"r{rows[0]}c{columns[0]}", last=f"r{rows[-1]}c{columns[-1]}", keys=keys
    )
    return Picture(canvas, note, shows_errors)


def _draw_cells(
    canvas: Canvas, values: Values, rows: range, columns: range, size: Size, show_q: bool
) -> bool:
    """Draw them in the middle of the canvas, and return whether any shows its error."""
    grid = values.scenario.grid
    assert grid
    visible = grid.cells.state_at[rows.start : rows.stop, columns.start : columns.stop]
    states = visible[visible >= 0]
    choices = values.choices(states)
    heat_levels = values.heat_levels(states)
    left = (canvas.width - size.width * len(columns)) // 2
    top = (canvas.height - size.height * len(rows)) // 2

    shows_errors = False
    for row, row_of_states in zip(rows, visible.tolist(), strict=True):
        y = top + (row - rows.start) * size.height
        for column, state in zip(columns, row_of_states, strict=True):
            x = left + (column - columns.start) * size.width
            box = Box(x, y, size.width, size.height)
            symbol = symbol_at(grid, row, column, values.numbers)
            if state < 0:
                draw_wall(canvas, box, symbol)
                continue
            canvas.paint(box, _background(heat_levels[state], row, column))
            canvas.mark(box, ("state", state))
            cell = Cell(canvas, box, values, state, choices.get(state, []))
            remark = cell.draw(symbol, show_q)
            if remark and remark.shows_error:
                shows_errors = True
    return shows_errors


def _background(heat_level: int, row: int, column: int) -> str:
    """Zeros form a faint chequerboard, so that the cells stay distinct."""
    if heat_level == 0:
        return _CHEQUERBOARD[(row + column) % 2]
    return heat_role(heat_level)
