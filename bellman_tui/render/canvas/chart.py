"""Small line charts in braille, and histograms.

They are drawn on the same canvas as everything else, so they follow the theme, ASCII mode and
NO_COLOR: each line carries a letter as well as a colour.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bellman_tui.locale import KeyNames, _, pgettext
from bellman_tui.model.numbers import Array
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, joined, text_width, truncate
from bellman_tui.render.numbers import rough

# A braille character is the blank one plus a bit for each of its dots.
_BLANK_BRAILLE = 0x2800
_DOT_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])
_DOTS_DOWN, _DOTS_ACROSS = _DOT_BITS.shape

_LEAST_WIDTH = 16
_LEAST_ROWS = 2
_ROWS_BETWEEN_TICKS = 4
_MOST_DECADES = 17  # below that, a float's digits have run out
_MOST_DOTS_BETWEEN_POINTS = 500
_AXIS_GAP = 2  # columns on each side of the axis's name
_BAR_TOPS = " ▁▂▃▄▅▆▇█"  # by eighths of a cell


class Series(NamedTuple):
    """One line of a chart."""

    label: str
    style: str
    x: Array
    y: Array
    letter: str = ""  # drawn on the line and in the legend

    @property
    def letter_style(self) -> str:
        return f"{self.style} bold"


class _Plot(NamedTuple):
    """The cells that the lines go in, and the numbers at their edges."""

    box: Box
    first_x: float
    x_span: float
    low: float
    high: float

    @property
    def last_x(self) -> float:
        return self.first_x + self.x_span

    def dots_across(self, x: Array | float) -> Array:
        return np.asarray((x - self.first_x) / self.x_span * (_DOTS_ACROSS * self.box.width - 1))


def chart(
    series: Sequence[Series],
    width: int,
    height: int,
    *,
    keys: KeyNames,
    log: bool = False,
    at: float | None = None,
    unit: str = "",
) -> Canvas:
    """A legend, the lines and their axes. `at` is marked with an upright line."""
    canvas = Canvas(width, height)
    canvas.write(0, 0, truncate(_legend(series), width))
    rows = height - 2  # between the legend and the x axis

    series = [curve._replace(y=_plottable(curve.y, log)) for curve in series]
    known = np.concatenate([curve.y[np.isfinite(curve.y)] for curve in series])
    if not len(known):
        canvas.put(0, 1, _("nothing to plot"), "faint")
        return canvas
    if rows < _LEAST_ROWS or width < _LEAST_WIDTH:
        canvas.put(0, 1, _("{keys.zoom} zooms this pane").format(keys=keys), "faint")
        return canvas

    low, high = _y_range(known, log)
    left = _draw_y_axis(canvas, _ticks(low, high, rows, whole=log), rows, log)
    first_x = min(float(curve.x.min()) for curve in series)
    last_x = max(float(curve.x.max()) for curve in series)
    x_span = last_x - first_x if last_x != first_x else 1
    plot = _Plot(Box(left, 1, width - left, rows), first_x, x_span, low, high)
    if at is not None and plot.first_x <= at <= plot.last_x:
        _draw_upright_line(canvas, plot, at)
    _draw_lines(canvas, plot, series)
    _draw_x_axis(canvas, left, _x_label(plot, plot.first_x), unit, _x_label(plot, plot.last_x))
    return canvas


def _legend(series: Sequence[Series]) -> Line:
    entries = []
    for curve in series:
        letter = f"{curve.letter} " if curve.letter else ""
        entries.append([(letter, curve.letter_style), (curve.label, curve.style)])
    return joined(entries, "  ")


def _plottable(y: Array, log: bool) -> Array:
    """The values or their logarithms, with NaN for those that have no place on the chart."""
    y = np.where(np.isfinite(y), y, np.nan)
    if log:
        return np.asarray(np.log10(np.where(y > 0, y, np.nan)))
    return y


def _y_range(y: Array, log: bool) -> tuple[float, float]:
    """The values at the bottom and the top of the chart, which always differ."""
    low = float(y.min())
    high = float(y.max())
    if log:
        low = math.floor(max(low, high - _MOST_DECADES))
        high = math.ceil(high)
    is_flat = high - low <= 1e-12 * abs(high)
    if is_flat:
        low -= abs(low) / 2 if low else 1
        high += abs(high) / 2 if high else 1
    return low, high


def _dots_down(y: Array, low: float, high: float, rows: int) -> Array:
    return np.asarray((high - y) / (high - low) * (_DOTS_DOWN * rows - 1))


def _ticks(low: float, high: float, rows: int, whole: bool) -> dict[int, float]:
    """By row: both ends and, in a tall chart, round numbers between them."""
    least_step = (high - low) * _ROWS_BETWEEN_TICKS / rows
    exponent = math.floor(math.log10(least_step))
    if whole:
        exponent = max(exponent, 0)
    round_steps = [10.0**exponent * factor for factor in (1, 2, 5, 10)]
    step = next(step for step in round_steps if step >= least_step)
    values = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    value_rows = _dots_down(values, low, high, rows).round().astype(int) // _DOTS_DOWN

    ticks = {0: high, rows - 1: low}
    for row, value in zip(value_rows.tolist(), values.tolist(), strict=True):
        is_clear_of_the_ends = 1 < row < rows - 2
        if is_clear_of_the_ends:
            ticks[row] = value
    return ticks


def _draw_y_axis(canvas: Canvas, ticks: dict[int, float], rows: int, log: bool) -> int:
    """Draw it below the legend, and return the column after it."""
    labels = {row: rough(10.0**y if log else y) for row, y in ticks.items()}
    label_width = max(map(text_width, labels.values()))
    for row in range(rows):
        canvas.put(0, 1 + row, labels.get(row, "").rjust(label_width), "dim")
        canvas.put(label_width, 1 + row, "┤" if row in labels else "│", "faint")
    return label_width + 1


def _draw_upright_line(canvas: Canvas, plot: _Plot, x: float) -> None:
    column = plot.box.x + round(float(plot.dots_across(x))) // _DOTS_ACROSS
    for row in range(plot.box.y, plot.box.bottom):
        canvas.put(column, row, "┆", "accent")


def _draw_lines(canvas: Canvas, plot: _Plot, series: Sequence[Series]) -> None:
    """A cell has the dots of every line through it, in the style of the last."""
    box = plot.box
    bits = np.zeros((box.height, box.width), int)
    letters = []
    for index, curve in enumerate(series):
        across, down = _dots_along(curve, plot)
        columns, dot_columns = np.divmod(across, _DOTS_ACROSS)
        rows, dot_rows = np.divmod(down, _DOTS_DOWN)
        np.bitwise_or.at(bits, (rows, columns), _DOT_BITS[dot_rows, dot_columns])
        for row, column in set(zip(rows.tolist(), columns.tolist(), strict=True)):
            glyph = chr(_BLANK_BRAILLE + bits[row, column])
            canvas.put(box.x + column, box.y + row, glyph, curve.style)
        if curve.letter and len(rows):
            # Each letter stands further along than the last, in case the lines coincide.
            dot = len(rows) * (2 * index + 1) // (2 * len(series))
            letters.append((int(columns[dot]), int(rows[dot]), curve))
    for column, row, curve in letters:
        canvas.put(box.x + column, box.y + row, curve.letter, curve.letter_style)


def _dots_along(curve: Series, plot: _Plot) -> tuple[Array, Array]:
    """How far across and down each dot of a line is. It breaks wherever a value is missing."""
    x = plot.dots_across(curve.x)
    y = _dots_down(curve.y, plot.low, plot.high, plot.box.height)
    is_known = np.isfinite(y)
    is_joined = is_known[1:] & is_known[:-1]
    lengths = np.where(is_joined, np.maximum(np.diff(x), np.abs(np.diff(y))), 0)

    # By distance along the line: the given points, and a dot at each whole step between them.
    points = np.append(0, np.cumsum(np.clip(lengths, 1, _MOST_DOTS_BETWEEN_POINTS)))
    dots = np.sort(np.append(np.arange(points[-1]), points))
    across = np.interp(dots, points, x)
    down = np.interp(dots, points, y)
    is_inside = (down > -0.5) & (down < _DOTS_DOWN * plot.box.height - 0.5)
    return across[is_inside].round().astype(int), down[is_inside].round().astype(int)


def _x_label(plot: _Plot, x: float) -> str:
    """With enough figures to tell the two ends apart."""
    figures = 7 if plot.x_span >= 1 else 2 - math.floor(math.log10(plot.x_span))
    return f"{x:.{figures}g}"


def _draw_x_axis(canvas: Canvas, left: int, first: str, name: str, last: str) -> None:
    """The numbers at its two ends and, if it fits between them, its name."""
    y = canvas.height - 1
    width = canvas.width - left
    if text_width(first) + text_width(name) + text_width(last) + 2 * _AXIS_GAP <= width:
        canvas.centre(left, y, width, [(name, "dim")])
    canvas.put(left, y, first, "dim")
    canvas.put(canvas.width - text_width(last), y, last, "dim")


def histogram(
    samples: Array, mean: float, error: float, true: float, width: int, height: int
) -> Canvas:
    """Bars, and under them the mean with two standard errors each way, and the true value."""
    low = min(samples.min(), true)
    high = max(samples.max(), true)
    is_flat = high - low <= 1e-9 * abs(high)
    if is_flat:
        low -= 1
        high += 1

    def column(x: float) -> int:
        return int(np.clip(round((x - low) / (high - low) * (width - 1)), 0, width - 1))

    canvas = Canvas(width, height)
    mean_row = height - 3  # the true value and the axis are below it
    sample_columns = ((samples - low) / (high - low) * (width - 1)).round().astype(int)
    _draw_bars(canvas, np.bincount(sample_columns, minlength=width), mean_row)

    first = column(mean - 2 * error)
    last = column(mean + 2 * error)
    canvas.put(0, mean_row, "─" * width, "faint")
    canvas.put(first, mean_row, "━" * (last - first + 1), "accent")
    canvas.put(column(mean), mean_row, "◆", "accent bold")
    _point_at_true_value(canvas, column(true), mean_row + 1)
    _draw_x_axis(canvas, 0, rough(low), pgettext("axis", "return"), rough(high))
    return canvas


def _draw_bars(canvas: Canvas, counts: Array, rows: int) -> None:
    """A bar in each column. The tallest fills the rows, and the least count still shows."""
    heights = np.ceil(counts / counts.max() * 8 * rows).astype(int)  # in eighths of a cell
    for x, eighths in enumerate(heights.tolist()):
        for y in reversed(range(rows)):
            if eighths <= 0:
                break
            canvas.put(x, y, _BAR_TOPS[min(eighths, 8)], "p")
            eighths -= 8


def _point_at_true_value(canvas: Canvas, x: int, y: int) -> None:
    """An arrow in this column, with V on the side that has room."""
    label = "▲ V"
    if x + len(label) < canvas.width:
        canvas.put(x, y, label, "v bold")
    else:
        canvas.put(x - len(label) + 1, y, "V ▲", "v bold")
