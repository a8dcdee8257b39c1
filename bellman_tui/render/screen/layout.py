"""Where the value pane and the view's two panes go."""

from bellman_tui.render.canvas.canvas import Box

_EQUATION, _DIAGRAM = 82, 32  # columns: for terms at their roomiest, and for a narrow diagram


def arrange(
    width: int, height: int, grid: tuple[int, int] | None, upper_rows: int, lower_columns: int
) -> list[Box]:
    """`grid` is the room that the whole grid needs, if the values are one.

    `upper_rows` is the most that the view's upper pane can use, and `lower_columns` the least that
    its lower pane needs.
    """
    wide, tall = (grid[0] + 2, grid[1] + 2) if grid else (width * 13 // 25, 0)
    wants_width = width - _EQUATION < wide <= width and tall <= height - 12
    if width >= 150 and height >= 30 and not wants_width:
        left = max(width * 2 // 5, wide) if wide <= width else width // 2
        top = min(height * 9 // 20, upper_rows + 2)
        return _values_beside(width, height, min(left, width - _EQUATION), top)
    top = tall if (height + 1) // 2 < tall <= height - 8 else (height + 1) // 2
    if not grid or width - _DIAGRAM - 2 < wide <= width - _DIAGRAM:
        return _equation_below(width, height, wide, top)
    if wide <= width - _DIAGRAM:
        return _equation_below(width, height, max(wide + 2, width * 2 // 5), top)
    # A wide grid may give up a column of each cell, and a row, to be seen whole.
    low = grid[1] // 2 + 2
    if wide - grid[0] // 7 <= width and low + 10 <= height:
        top = tall if tall + 10 <= height else low
        boxes = _values_above(width, height, max(top, min(tall * 3 // 2, height - 18)))
        if boxes[2].width >= lower_columns:
            return boxes
    return _equation_below(width, height, width // 2, top)


def _values_beside(width: int, height: int, left: int, top: int) -> list[Box]:
    right = width - left
    return [Box(0, 0, left, height), Box(left, 0, right, top), Box(left, top, right, height - top)]


def _values_above(width: int, height: int, top: int) -> list[Box]:
    left, below = width * 3 // 8, height - top
    return [Box(0, 0, width, top), Box(0, top, left, below), Box(left, top, width - left, below)]


def _equation_below(width: int, height: int, left: int, top: int) -> list[Box]:
    return [Box(0, 0, left, top), Box(left, 0, width - left, top), Box(0, top, width, height - top)]
