"""The values of a grid, as a heat map."""

import numpy as np

from bellman_tui.model.scenario import Grid
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, first_that_fits, line_width, shorten, window
from bellman_tui.render.canvas.theme import HEAT_LEVELS
from bellman_tui.render.values.values import ARROWS, Choice, Values, heat_role

_SHADES = " .:-=+*%@"


def has_compass(values: Values) -> bool:
    return {*values.scenario.mdp.actions} <= {*ARROWS, "exit"}


def cell_size(values: Values, show_q: bool) -> tuple[int, int]:
    """The least room in which a cell shows everything."""
    if show_q:
        return (2 + ("stay" in values.scenario.mdp.actions)) * (values.number_width + 1), 3
    return max(values.number_width + 2, 8 if values.true is not None else 0), 2


def _fit(values: Values, grid: Grid, width: int, height: int, show_q: bool) -> tuple[int, int]:
    """Grow the cells into the room; or shrink them a little, if the whole grid then fits."""
    rows, columns = grid.cells.state_at.shape
    wide, tall = cell_size(values, show_q)
    if height // rows >= tall:
        tall = min(height // rows, 7, max(width // columns // 2, tall))
    elif (
        has_compass(values)
        and not show_q
        and rows <= height
        and width // columns >= max(wide - 1, 6)
    ):
        tall = 1
    if width // columns >= (wide - 2 if show_q else min(wide, max(wide - 1, 6))):
        wide = min(width // columns, max(wide + 3, 3 * tall + 1))
    return min(wide, max(width, 3)), min(tall, max(height, 1))


def draw_grid(values: Values, width: int, height: int, show_q: bool = False) -> tuple[Canvas, str]:
    """The cells around the selected one and, if that is not all of them, which they are."""
    grid = values.scenario.grid
    assert grid
    cells, (wide, tall) = grid.cells, _fit(values, grid, width, height, show_q)
    shape, at = cells.state_at.shape, max(values.selected, 0)
    rows = window(shape[0], height // tall, int(cells.row[at]))
    columns = window(shape[1], width // wide, int(cells.column[at]))
    visible = cells.state_at[rows.start : rows.stop, columns.start : columns.stop]
    states = visible[visible >= 0]
    choices, backgrounds = values.choices(states), iter(values.backgrounds(states))
    canvas = Canvas(width, height)
    left, top = (width - wide * len(columns)) // 2, (height - tall * len(rows)) // 2
    for i, line in enumerate(visible.tolist()):
        for j, state in enumerate(line):
            box = Box(left + j * wide, top + i * tall, wide, tall)
            symbol = grid.symbol(rows[i], columns[j])
            if state < 0:
                _draw_wall(canvas, box, symbol, _pay(values, grid, symbol))
                continue
            heat = next(
                backgrounds
            )  # zeros form a faint chequerboard, so that the cells stay distinct
            canvas.paint(
                box,
                f"wall:{2 + 2 * ((rows[i] + columns[j]) % 2)}" if heat == heat_role(0) else heat,
            )
            canvas.mark(box, ("state", state))
            draw = _draw_q if show_q and state in choices and tall > 2 else _draw_v
            draw(canvas, box, values, state, choices.get(state, []))
            if symbol != ".":
                _draw_symbol(canvas, box, shorten(symbol, 3), _pay(values, grid, symbol))
    if (len(rows), len(columns)) == shape or not visible.size:
        return canvas, ""
    return canvas, f"r{rows[0]}c{columns[0]} to r{rows[-1]}c{columns[-1]}; Z shows all"


def _pay(values: Values, grid: Grid, symbol: str) -> str:
    reward = grid.rewards.get(symbol)
    return ("+" if reward > 0 else "") + values.numbers.given(reward) if reward else ""


def _draw_symbol(canvas: Canvas, box: Box, symbol: str, pay: str) -> None:
    """The cell's letter and its own reward, as far as they fit beside what is there."""
    y = box.y if box.height > 2 else box.y + box.height - 1
    row = canvas.glyphs[y][box.x : box.x + box.width]
    line: Line = [(symbol, "bold"), (f" {pay}" if pay else "", "r")]
    if box.height < 3 and "".join(row[1:]).strip() == "end":  # the letter says as much
        flagged = row[0] != " "
        x, width = box.x + flagged, box.width - flagged
        canvas.put(x, y, " " * width)
        canvas.centre(
            x, y, width, first_that_fits([[*line, (" end", "dim")], line, line[:1]], width)
        )
        return
    for option in line, line[:1]:
        x = 0 if box.height > 2 else box.width - line_width(option)
        if x >= 0 and row[x : x + line_width(option)] == [" "] * line_width(option):
            canvas.write(box.x + x, y, option)
            return


def _draw_wall(canvas: Canvas, box: Box, symbol: str, pay: str) -> None:
    solid = symbol in "#."
    for y in range(box.y, box.y + box.height):
        canvas.put(box.x, y, ("█" if solid else "░") * box.width, "wall" if solid else "heat-")
    if not solid:
        label = first_that_fits(
            [[(f" {text} ", "bad")] for text in (pay or symbol, symbol)], box.width
        )
        canvas.centre(box.x, box.y + box.height // 2, box.width, label)


def _draw_v(canvas: Canvas, box: Box, values: Values, state: int, choices: list[Choice]) -> None:
    x, y, wide, tall = box
    flag = values.flag(state)
    if tall == 1:  # only arrows may follow the number: an action named 0 would read as a digit
        number = values.number(state, wide - 2)
        if line_width(number) == wide and not number[0][0].strip():  # lend the unused marks' room
            number = number[:2]
        end = canvas.write(
            x, y, [*(flag if number[0][0] == " " and flag else number[:1]), *number[1:]]
        )
        end -= number[-1][0] == " "
        canvas.write(
            end,
            y,
            values.remark(state, choices, x + wide - end)
            if end < x + wide and has_compass(values)
            else [],
        )
        return
    middle = y + (tall - 1) // 2
    canvas.centre(x, middle, wide, values.number(state, wide - 2))
    canvas.centre(
        x + (tall < 3), middle + 1, wide - (tall < 3), values.remark(state, choices, wide - 1)
    )
    canvas.write(*((x, y + 1) if tall < 3 else (x + wide - 2, y)), flag)


def _draw_q(canvas: Canvas, box: Box, values: Values, state: int, choices: list[Choice]) -> None:
    """Each action's value on its own side of the cell."""
    x, y, wide, tall = box
    across = 3 if any(choice.action == "stay" for choice in choices) else 2
    middle, reach = y + tall // 2, 1 if tall < 7 else 2
    for action, q, _, best in choices:
        text = values.numbers.value(q, wide // across - 1)
        line: Line = [(text, "bold underline" if best else "dim")]
        if action in ("left", "right"):
            inset = max((wide // 2 - len(text) - 1) // 2, 0) * (across == 2)
            canvas.write(
                x + inset if action == "left" else x + wide - len(text) - 1 - inset, middle, line
            )
        else:
            canvas.centre(x, middle + reach * {"up": -1, "down": 1}.get(action, 0), wide - 1, line)
    if state == values.selected or state in values.lit:
        marks = "[]" if state == values.selected else "‹›"
        canvas.put(x, y + tall - 1, marks[0], "accent bold")
        canvas.put(x + wide - 2, y + tall - 1, marks[1], "accent bold")
    canvas.write(x + wide - 2, y, values.flag(state))


def draw_overview(values: Values, width: int, height: int) -> Canvas:
    """The whole grid, two pixels to a terminal cell, each the mean of a few samples."""
    assert values.scenario.grid
    cells, samples = values.scenario.grid.cells, 3
    rows, columns = cells.state_at.shape
    scale = min(2 * height / rows, width / columns)
    scale = scale if scale < 1 else int(scale)
    tall, wide = max(round(rows * scale / 2), 1) * 2, max(int(columns * scale), 1)
    ys, xs = (
        (np.arange(n * samples) + 0.5) * m // (n * samples)
        for n, m in ((tall, rows), (wide, columns))
    )
    states = cells.state_at[np.ix_(ys.astype(int), xs.astype(int))].reshape(
        tall, samples, wide, samples
    )
    floor = (states >= 0).sum(axis=(1, 3))
    level = np.where(states >= 0, values.heat(values.v[states]), 0).sum(axis=(1, 3))
    level = np.sign(level) * np.ceil(np.abs(level) / np.maximum(floor, 1)).astype(int)
    roles = [*(heat_role(n, "glow") for n in range(-HEAT_LEVELS, HEAT_LEVELS + 1)), "wall"]
    code = np.where(floor * 2 > samples**2, level + HEAT_LEVELS, -1)
    picture, pixels = Canvas(wide, tall // 2), np.array(roles, object)[code]
    picture.styles, picture.backgrounds = pixels[::2].tolist(), pixels[1::2].tolist()
    picture.glyphs = [["▀"] * wide for _ in range(tall // 2)]
    if alphabet.ascii_only:
        shades = np.array([*_SHADES])[np.abs(level[::2]) * (len(_SHADES) - 1) // HEAT_LEVELS]
        picture.glyphs = np.where(code[::2] < 0, "#", shades).tolist()
    row, column = cells.row[values.selected], cells.column[values.selected]
    picture.put(
        int((column + 0.5) * wide / columns), int((row + 0.5) * tall / rows / 2), "◆", "accent bold"
    )
    canvas, left, top = Canvas(width, height), (width - wide) // 2, (height - tall // 2) // 2
    canvas.paste(picture, left, top)
    canvas.mark(Box(left, top, wide, tall // 2), ("states", states.max(axis=(1, 3))[::2]))
    return canvas
