"""One cell of a grid: a wall, or a state with its value, its actions and its letter."""

from typing import NamedTuple

from bellman_tui.model.scenario import Grid
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, first_that_fits, line_width, shorten, text_width
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.values.values import (
    ARROWS,
    BRACKET_STYLE,
    BRACKETS_WIDTH,
    Choice,
    Remark,
    Values,
    end_word,
)

FULL_HEIGHT = 3  # a cell this high has a top row for its letter and its flag, or for Q of "up"
_HEIGHT_TO_SPREAD_Q = 7
_LONGEST_LETTER = 3
_FLOOR = "."
_SOLID = "#."  # the symbols of a cell that is no state and simply blocks the way


class Symbol(NamedTuple):
    """A cell's letter on the map, and the reward that goes with it."""

    letter: str
    reward: str = ""


def symbol_at(grid: Grid, row: int, column: int, numbers: Numbers) -> Symbol | None:
    """None for plain floor."""
    letter = grid.symbol(row, column)
    if letter == _FLOOR:
        return None
    reward = grid.rewards.get(letter)
    if not reward:
        return Symbol(letter)
    sign = "+" if reward > 0 else ""
    return Symbol(letter, sign + numbers.given(reward))


def has_compass(values: Values) -> bool:
    """Whether every action has a place in a cell: a side, or the middle."""
    return set(values.scenario.mdp.actions) <= {*ARROWS, "exit"}


def draw_wall(canvas: Canvas, box: Box, symbol: Symbol | None) -> None:
    """A cell that is no state: a solid wall, or a hazard such as a cliff."""
    if not symbol or symbol.letter in _SOLID:
        _fill(canvas, box, "█", "wall")
        return
    _fill(canvas, box, "░", "heat-")
    labels = [[(f" {text} ", "bad")] for text in (symbol.reward, symbol.letter) if text]
    canvas.centre(box.x, box.y + box.height // 2, box.width, first_that_fits(labels, box.width))


def _fill(canvas: Canvas, box: Box, glyph: str, style: str) -> None:
    for y in range(box.y, box.bottom):
        canvas.put(box.x, y, glyph * box.width, style)


class Cell(NamedTuple):
    """A state of a grid, and where it is drawn."""

    canvas: Canvas
    box: Box
    values: Values
    state: int
    choices: list[Choice]

    def draw(self, symbol: Symbol | None, show_q: bool) -> Remark | None:
        """Draw as much as the box holds, and return the remark if that was among it."""
        remark = None
        if self.box.height == 1:
            remark = self._draw_v_in_one_row()
        elif self.box.height < FULL_HEIGHT:
            remark = self._draw_v_in_two_rows()
        elif show_q and self.choices:
            self._draw_q()
        else:
            remark = self._draw_v_in_full()
        if symbol:
            self._draw_symbol(symbol)
        return remark

    def _draw_v_in_one_row(self) -> Remark | None:
        canvas, box, values, state, choices = self
        number_width = box.width - BRACKETS_WIDTH
        if values.brackets(state):
            line = values.number(state, number_width)
        else:  # the flag and the arrows take the brackets' places
            flag = values.flag(state) or [(" ", "")]
            line = [*flag, values.digits(state, number_width)]
        x = canvas.write(box.x, box.y, line)

        # Only arrows may follow the number: an action named 0 would read as a digit.
        if x >= box.right or not has_compass(values):
            return None
        remark = values.remark(state, choices, box.right - x)
        canvas.write(x, box.y, remark.line)
        return remark

    def _draw_v_in_two_rows(self) -> Remark:
        canvas, box, values, state, choices = self
        remark = values.remark(state, choices, box.width - 1)
        canvas.centre(box.x, box.y, box.width, values.number(state, box.width - BRACKETS_WIDTH))
        canvas.centre(box.x + 1, box.y + 1, box.width - 1, remark.line)
        canvas.write(box.x, box.y + 1, values.flag(state))
        return remark

    def _draw_v_in_full(self) -> Remark:
        canvas, box, values, state, choices = self
        middle = box.y + (box.height - 1) // 2
        remark = values.remark(state, choices, box.width - 1)
        canvas.centre(box.x, middle, box.width, values.number(state, box.width - BRACKETS_WIDTH))
        canvas.centre(box.x, middle + 1, box.width, remark.line)
        canvas.write(box.right - 2, box.y, values.flag(state))
        return remark

    def _draw_q(self) -> None:
        """Each action's value on its own side of the cell."""
        canvas, box, values, state, choices = self
        has_middle = any(choice.action == "stay" for choice in choices)
        numbers_across = 3 if has_middle else 2
        for choice in choices:
            text = values.numbers.value(choice.q, box.width // numbers_across - 1)
            x, y = self._place_of_q(choice.action, text_width(text), has_middle)
            canvas.put(x, y, text, "bold underline" if choice.best else "dim")
        if brackets := values.brackets(state):
            opening, closing = brackets
            canvas.put(box.x, box.bottom - 1, opening, BRACKET_STYLE)
            canvas.put(box.right - 2, box.bottom - 1, closing, BRACKET_STYLE)
        canvas.write(box.right - 2, box.y, values.flag(state))

    def _place_of_q(self, action: str, number_width: int, has_middle: bool) -> tuple[int, int]:
        """Where an action's value starts."""
        box = self.box
        spare_width = box.width - 1 - number_width  # the last column parts it from the next cell
        inset = 0 if has_middle else max((box.width // 2 - 1 - number_width) // 2, 0)
        reach = 1 if box.height < _HEIGHT_TO_SPREAD_Q else 2
        x = box.x + spare_width // 2
        y = box.y + box.height // 2
        if action == "left":
            x = box.x + inset
        elif action == "right":
            x = box.x + spare_width - inset
        elif action == "up":
            y -= reach
        elif action == "down":
            y += reach
        return x, y

    def _draw_symbol(self, symbol: Symbol) -> None:
        """The cell's letter and its own reward, as far as they fit beside what is there."""
        box = self.box
        letter: Line = [(shorten(symbol.letter, _LONGEST_LETTER), "bold")]
        labels = [letter]
        if symbol.reward:
            labels.insert(0, [*letter, (f" {symbol.reward}", "r")])

        row_says_end = box.height == 2 and not self.choices and text_width(end_word()) < box.width
        if row_says_end:
            self._draw_in_place_of_end(labels)
            return
        for label in labels:
            width = line_width(label)
            if box.height >= FULL_HEIGHT:
                corner = (box.x, box.y)
            else:
                corner = (box.right - width, box.bottom - 1)
            if width <= box.width and self.canvas.is_blank(*corner, width):
                self.canvas.write(*corner, label)
                return

    def _draw_in_place_of_end(self, labels: list[Line]) -> None:
        """A terminal cell's letter says as much as the word, which stays only if both fit."""
        x = self.box.x + line_width(self.values.flag(self.state))
        y = self.box.bottom - 1
        width = self.box.right - x
        with_end = [*labels[0], (f" {end_word()}", "dim")]
        self.canvas.put(x, y, " " * width)
        self.canvas.centre(x, y, width, first_that_fits([with_end, *labels], width))
