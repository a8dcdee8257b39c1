"""Where the value pane and the view's two panes go."""

from bellman_tui.render.canvas import Box

_EQUATION, _DIAGRAM = 82, 32  # columns: for terms at their roomiest, and for a narrow diagram


def arrange(
    room: int, height: int, grid: tuple[int, int] | None, upper_rows: int, lower_columns: int
) -> list[Box]:
    """`grid` is the room that the whole grid needs, if the values are one.

    `upper_rows` is the most that the view's upper pane can use, and `lower_columns` the least that
    its lower pane needs.
    """
    wide, tall = (grid[0] + 2, grid[1] + 2) if grid else (room * 13 // 25, 0)
    wants_width = room - _EQUATION < wide <= room and tall <= height - 12
    if room >= 150 and height >= 30 and not wants_width:
        left = max(room * 2 // 5, wide) if wide <= room else room // 2
        top = min(height * 9 // 20, upper_rows + 2)
        return _values_beside(room, height, min(left, room - _EQUATION), top)
    top = tall if (height + 1) // 2 < tall <= height - 8 else (height + 1) // 2
    if not grid or room - _DIAGRAM - 2 < wide <= room - _DIAGRAM:
        return _equation_below(room, height, wide, top)
    if wide <= room - _DIAGRAM:
        return _equation_below(room, height, max(wide + 2, room * 2 // 5), top)
    # A wide grid may give up a column of each cell, and a row, to be seen whole.
    low = grid[1] // 2 + 2
    if wide - grid[0] // 7 <= room and low + 10 <= height:
        top = tall if tall + 10 <= height else low
        boxes = _values_above(room, height, max(top, min(tall * 3 // 2, height - 18)))
        if boxes[2].width >= lower_columns:
            return boxes
    return _equation_below(room, height, room // 2, top)


def _values_beside(room: int, height: int, left: int, top: int) -> list[Box]:
    right = room - left
    return [Box(0, 0, left, height), Box(left, 0, right, top), Box(left, top, right, height - top)]


def _values_above(room: int, height: int, top: int) -> list[Box]:
    left, below = room * 3 // 8, height - top
    return [Box(0, 0, room, top), Box(0, top, left, below), Box(left, top, room - left, below)]


def _equation_below(room: int, height: int, left: int, top: int) -> list[Box]:
    return [Box(0, 0, left, top), Box(left, 0, room - left, top), Box(0, top, room, height - top)]
