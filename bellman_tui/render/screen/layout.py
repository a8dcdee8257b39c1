"""Where the value pane and the view's two panes go."""

from typing import NamedTuple

from bellman_tui.render.canvas.canvas import Box

BORDER = 2  # the rows or the columns that a pane's border takes
_EQUATION_WIDTH = 82  # for terms at their widest
_DIAGRAM_WIDTH = 32  # for a narrow diagram


class Boxes(NamedTuple):
    """The place of each pane, with its border."""

    values: Box
    upper: Box
    lower: Box


def arrange(
    width: int, height: int, grid: tuple[int, int] | None, upper_rows: int, lower_columns: int
) -> Boxes:
    """`grid` is the width and height that the whole grid needs, if the values are one.

    `upper_rows` is the most that the view's upper pane can use, and `lower_columns` the least that
    its lower pane needs.
    """
    if grid:
        values_width, values_height = grid[0] + BORDER, grid[1] + BORDER
    else:
        values_width, values_height = width * 13 // 25, 0

    is_large_screen = width >= 150 and height >= 30
    needs_whole_width = width - _EQUATION_WIDTH < values_width <= width
    if is_large_screen and not (needs_whole_width and values_height <= height - 12):
        left = max(width * 2 // 5, values_width) if values_width <= width else width // 2
        top = min(height * 9 // 20, upper_rows + BORDER)
        return _values_beside(width, height, min(left, width - _EQUATION_WIDTH), top)

    top = (height + 1) // 2
    if top < values_height <= height - 8:
        top = values_height
    spare_width = width - _DIAGRAM_WIDTH - values_width
    if not grid or 0 <= spare_width < 2:
        return _equation_below(width, height, values_width, top)
    if spare_width > 0:
        return _equation_below(width, height, max(values_width + 2, width * 2 // 5), top)

    if rows := _rows_for_a_wide_grid(width, height, *grid):
        top = rows
        generous_top = min(values_height * 3 // 2, height - 18)
        boxes = _values_above(width, height, max(top, generous_top))
        if boxes.lower.width >= lower_columns:
            return boxes
    return _equation_below(width, height, width // 2, top)


def _rows_for_a_wide_grid(width: int, height: int, grid_width: int, grid_height: int) -> int | None:
    """Its height across the top. To be seen whole, each cell may give up a column and a row."""
    rows_below = 10
    least_width = grid_width - grid_width // 7 + BORDER
    least_height = grid_height // 2 + BORDER
    if least_width > width or least_height + rows_below > height:
        return None
    full_height = grid_height + BORDER
    return full_height if full_height + rows_below <= height else least_height


def _values_beside(width: int, height: int, left: int, top: int) -> Boxes:
    right = width - left
    return Boxes(
        Box(0, 0, left, height), Box(left, 0, right, top), Box(left, top, right, height - top)
    )


def _values_above(width: int, height: int, top: int) -> Boxes:
    left = width * 3 // 8
    below = height - top
    return Boxes(
        Box(0, 0, width, top), Box(0, top, left, below), Box(left, top, width - left, below)
    )


def _equation_below(width: int, height: int, left: int, top: int) -> Boxes:
    return Boxes(
        Box(0, 0, left, top), Box(left, 0, width - left, top), Box(0, top, width, height - top)
    )
