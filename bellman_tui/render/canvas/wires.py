"""Lines made of box-drawing characters, joined properly wherever they meet."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from bellman_tui.render.canvas.canvas import Canvas

Point = tuple[int, int]

# A cell has an arm towards each side, and each arm has a weight.
_UP, _RIGHT, _DOWN, _LEFT = _SIDES = range(4)
_ABSENT, _LIGHT, _HEAVY = range(3)
_NO_ARMS = (_ABSENT, _ABSENT, _ABSENT, _ABSENT)
_OPPOSITE = {_UP: _DOWN, _RIGHT: _LEFT, _DOWN: _UP, _LEFT: _RIGHT}
_STEPS = {_UP: (0, -1), _RIGHT: (1, 0), _DOWN: (0, 1), _LEFT: (-1, 0)}

_STRAIGHT_LINES = range(0x2500, 0x2504)
_CORNERS_AND_JOINS = range(0x250C, 0x254C)
_ROUNDED_CORNERS = range(0x256D, 0x2571)  # they come after the square ones, and so replace them
_HALF_LINES = range(0x2574, 0x2580)
_SIDES_IN_NAME = {
    "UP": [_UP],
    "RIGHT": [_RIGHT],
    "DOWN": [_DOWN],
    "LEFT": [_LEFT],
    "VERTICAL": [_UP, _DOWN],
    "HORIZONTAL": [_RIGHT, _LEFT],
}
_DASHED = {"─": "┄", "│": "┆"}


@cache
def _glyphs_by_arms() -> dict[tuple[int, ...], str]:
    codes = [*_STRAIGHT_LINES, *_CORNERS_AND_JOINS, *_ROUNDED_CORNERS, *_HALF_LINES]
    return {_arms_of(glyph): glyph for glyph in map(chr, codes)}


def _arms_of(glyph: str) -> tuple[int, ...]:
    """The weight of each arm, read from a Unicode name such as "DOWN LIGHT AND RIGHT HEAVY"."""
    arms = list(_NO_ARMS)
    weight = _LIGHT  # a part of the name that gives no weight keeps that of the part before
    for part in unicodedata.name(glyph).split(" AND "):
        if "HEAVY" in part:
            weight = _HEAVY
        elif "LIGHT" in part:
            weight = _LIGHT
        for word in part.split():
            for side in _SIDES_IN_NAME.get(word, []):
                arms[side] = weight
    return tuple(arms)


def _side_towards(start: Point, end: Point) -> int:
    """The side by which a level or upright line leaves `start`."""
    start_x, start_y = start
    end_x, end_y = end
    if start_y == end_y:
        return _RIGHT if end_x > start_x else _LEFT
    assert start_x == end_x
    return _DOWN if end_y > start_y else _UP


class Wires:
    """Collects lines, so that each cell can be drawn with all the lines that meet in it."""

    def __init__(self) -> None:
        self._arms: dict[Point, list[int]] = {}
        self._ranked_styles: dict[Point, tuple[int, str]] = {}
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
        weight = _HEAVY if heavy else _LIGHT
        ranked_style = (rank, style)
        for here, end in pairwise(corners):
            side = _side_towards(here, end)
            step_x, step_y = _STEPS[side]
            while here != end:
                x, y = here
                there = (x + step_x, y + step_y)
                self._add_arm(here, side, weight, ranked_style)
                self._add_arm(there, _OPPOSITE[side], weight, ranked_style)
                if not dashed:
                    self._solid.update((here, there))
                here = there

    def _add_arm(self, point: Point, side: int, weight: int, ranked_style: tuple[int, str]) -> None:
        if point not in self._arms:
            self._arms[point] = list(_NO_ARMS)
            self._ranked_styles[point] = ranked_style
        elif ranked_style > self._ranked_styles[point]:
            self._ranked_styles[point] = ranked_style
        arms = self._arms[point]
        arms[side] = max(arms[side], weight)

    def is_plain(self, x: int, y: int) -> bool:
        """Whether the cell holds only a level line."""
        up, right, down, left = self._arms.get((x, y), _NO_ARMS)
        return bool(right and left and not up and not down)

    def draw(self, canvas: Canvas) -> None:
        glyphs = _glyphs_by_arms()
        for point, arms in self._arms.items():
            is_loose_end = arms.count(_ABSENT) == len(_SIDES) - 1
            if is_loose_end:  # run it right through its cell
                arms = [max(arms[side], arms[_OPPOSITE[side]]) for side in _SIDES]
            glyph = glyphs[tuple(arms)]
            if point not in self._solid:
                glyph = _DASHED.get(glyph, glyph)
            x, y = point
            _rank, style = self._ranked_styles[point]
            canvas.put(x, y, glyph, style)
