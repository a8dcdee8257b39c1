"""Lines made of box-drawing characters, joined properly wherever they meet."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from bellman_tui.render.canvas.canvas import Canvas

Point = tuple[int, int]
_SIDES = {
    "UP": [0],
    "RIGHT": [1],
    "DOWN": [2],
    "LEFT": [3],
    "VERTICAL": [0, 2],
    "HORIZONTAL": [1, 3],
}
_DASHED = {"─": "┄", "│": "┆"}
_STEPS = {(0, -1): 0, (1, 0): 1, (0, 1): 2, (-1, 0): 3}


@cache
def _glyphs() -> dict[tuple[int, ...], str]:
    """By the weight (0, 1 or 2) of the arm going up, right, down and left, from Unicode's names."""
    table = {}
    for code in [
        *range(0x2500, 0x2504),
        *range(0x250C, 0x254C),
        *range(0x256D, 0x2571),
        *range(0x2574, 0x2580),
    ]:
        arms, weight = [0, 0, 0, 0], 1
        for part in unicodedata.name(chr(code)).split(" AND "):
            weight = 2 if "HEAVY" in part else 1 if "LIGHT" in part else weight
            for side in (side for word in part.split() for side in _SIDES.get(word, [])):
                arms[side] = weight
        table[tuple(arms)] = chr(code)  # rounded corners come later, and win
    return table


class Wires:
    def __init__(self) -> None:
        self._arms: dict[Point, list[int]] = {}
        self._styles: dict[Point, tuple[int, str]] = {}
        self._solid: set[Point] = set()

    def add(
        self,
        corners: Sequence[Point],
        style: str,
        heavy: bool = False,
        rank: int = 0,
        dashed: bool = False,
    ) -> None:
        """A line through these corners. Where lines share a cell, the highest rank styles it."""
        for (x, y), end in pairwise(corners):
            step = (end[0] > x) - (end[0] < x), (end[1] > y) - (end[1] < y)
            while (x, y) != end:
                side, here = _STEPS[step], (x, y)
                x, y = x + step[0], y + step[1]
                for point, arm in (here, side), ((x, y), (side + 2) % 4):
                    arms = self._arms.setdefault(point, [0, 0, 0, 0])
                    arms[arm] = max(arms[arm], 1 + heavy)
                    self._styles[point] = max(self._styles.get(point, (-1, "")), (rank, style))
                    if not dashed:
                        self._solid.add(point)

    def is_plain(self, x: int, y: int) -> bool:
        """Whether the cell holds only a level line."""
        up, right, down, left = self._arms.get((x, y), (0, 0, 0, 0))
        return bool(right and left and not up and not down)

    def draw(self, canvas: Canvas) -> None:
        glyphs = _glyphs()
        for (x, y), arms in self._arms.items():
            if arms.count(0) == 3:  # run a loose end through its cell
                arms = [max(arms[i], arms[(i + 2) % 4]) for i in range(4)]
            glyph = glyphs[tuple(arms)]
            glyph = glyph if (x, y) in self._solid else _DASHED.get(glyph, glyph)
            canvas.put(x, y, glyph, self._styles[x, y][1])
