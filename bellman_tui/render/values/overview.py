"""A whole grid as a picture, with two pixels to a terminal cell, one above the other."""

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model.numbers import Array
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.theme import HEAT_LEVELS
from bellman_tui.render.values.values import Picture, Values, heat_role

_SAMPLES = 3  # cells that are looked at along each side of a pixel
_WITHIN_PIXEL = (1, 3)  # the axes of `_sampled_states` that run over one pixel's samples
_ASCII_SHADES = np.array(list(" .:-=+*%@"))
_GLOW_ROLES = np.array(
    [heat_role(level, "glow") for level in range(-HEAT_LEVELS, HEAT_LEVELS + 1)], object
)


def draw_overview(values: Values, width: int, height: int) -> Picture:
    """Each pixel has the mean heat of a few of the cells under it."""
    assert values.scenario.grid
    cells = values.scenario.grid.cells
    rows, columns = cells.state_at.shape
    scale = min(2 * height / rows, width / columns)
    if scale >= 1:
        scale = int(scale)  # so that every cell is the same size
    image_height = max(round(rows * scale / 2), 1)
    image_width = max(int(columns * scale), 1)

    states = _sampled_states(cells.state_at, 2 * image_height, image_width)
    image = _image(values, states)
    selected_x = (cells.column[values.selected] + 0.5) * image_width / columns
    selected_y = (cells.row[values.selected] + 0.5) * image_height / rows
    image.put(int(selected_x), int(selected_y), "◆", "accent bold")

    box = Box((width - image_width) // 2, (height - image_height) // 2, image_width, image_height)
    canvas = Canvas(width, height)
    canvas.paste(image, box.x, box.y)
    state_of_pixel = states.max(axis=_WITHIN_PIXEL)
    canvas.mark(box, ("states", state_of_pixel[::2]))
    low, high = map(values.numbers.value, values.extent)
    return Picture(canvas, _("{low} to {high}").format(low=low, high=high))


def _sampled_states(state_at: Array, pixels_down: int, pixels_across: int) -> Array:
    """By a pixel's row, a sample's row, the pixel's column and the sample's column."""

    def evenly_spread(pixels: int, cells: int) -> Array:
        count = pixels * _SAMPLES
        return np.asarray((np.arange(count) + 0.5) * cells // count, int)

    row_count, column_count = state_at.shape
    rows = evenly_spread(pixels_down, row_count)
    columns = evenly_spread(pixels_across, column_count)
    states: Array = state_at[np.ix_(rows, columns)]
    return states.reshape(pixels_down, _SAMPLES, pixels_across, _SAMPLES)


def _image(values: Values, states: Array) -> Canvas:
    """A half block shows the upper pixel in its own colour, and the lower as its background."""
    is_state = states >= 0
    state_counts = is_state.sum(axis=_WITHIN_PIXEL)
    is_wall = 2 * state_counts <= _SAMPLES**2
    total_heat = np.where(is_state, values.heat(values.v[states]), 0).sum(axis=_WITHIN_PIXEL)
    strength = np.ceil(np.abs(total_heat) / np.maximum(state_counts, 1)).astype(int)
    roles = _GLOW_ROLES[np.sign(total_heat) * strength + HEAT_LEVELS]
    roles[is_wall] = "wall"

    pixels_down, pixels_across = roles.shape
    image = Canvas(pixels_across, pixels_down // 2)
    image.styles = roles[::2].tolist()
    image.backgrounds = roles[1::2].tolist()
    if alphabet.ascii_only:
        shades = _ASCII_SHADES[strength[::2] * (len(_ASCII_SHADES) - 1) // HEAT_LEVELS]
        image.glyphs = np.where(is_wall[::2], "#", shades).tolist()
    else:
        image.glyphs = [["▀"] * image.width for _row in range(image.height)]
    return image
