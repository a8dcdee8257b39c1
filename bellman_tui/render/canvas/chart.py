"""Small line charts in braille, and histograms.

They are drawn on the same canvas as everything else, so they follow the theme, ASCII mode and
NO_COLOR: each line carries a letter as well as a colour.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bellman_tui.model.numbers import Array
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, joined, text_width, truncate
from bellman_tui.render.numbers import rough

_DOTS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


class Series(NamedTuple):
    label: str
    style: str
    x: Array
    y: Array
    letter: str = ""


def _usable(y: Array, log: bool) -> Array:
    y = np.where(np.isfinite(y), y, np.nan)
    return np.log10(np.where(y > 0, y, np.nan)) if log else y


def chart(
    series: Sequence[Series],
    width: int,
    height: int,
    *,
    log: bool = False,
    at: float | None = None,
    unit: str = "",
) -> Canvas:
    """A legend, the lines and their axes. `at` is marked with an upright line."""
    canvas, rows = Canvas(width, height), height - 2
    legend = [
        [(f"{each.letter} " if each.letter else "", f"{each.style} bold"), (each.label, each.style)]
        for each in series
    ]
    canvas.write(0, 0, truncate(joined(legend, "  "), width))
    ys = [_usable(each.y, log) for each in series]
    every = np.concatenate([y[np.isfinite(y)] for y in ys])
    if not len(every) or rows < 2 or width < 16:
        canvas.put(0, 1, "nothing to plot" if not len(every) else "z zooms this pane", "faint")
        return canvas
    low, high = float(every.min()), float(every.max())
    if log:
        low, high = math.floor(max(low, high - 17)), math.ceil(high)
    if high - low <= 1e-12 * abs(high):
        low, high = low - (abs(low) / 2 or 1), high + (abs(high) / 2 or 1)
    ticks = _ticks(low, high, rows, whole=log)
    labels = {row: rough(10.0**y if log else y) for row, y in ticks.items()}
    left = max(map(text_width, labels.values())) + 1
    columns = width - left
    first = min(float(each.x.min()) for each in series)
    span = max(float(each.x.max()) for each in series) - first or 1

    def across(x: Array | float) -> Array:
        return np.asarray((x - first) / span * (2 * columns - 1))

    for row in range(rows):
        canvas.put(0, 1 + row, labels.get(row, "").rjust(left - 1), "dim")
        canvas.put(left - 1, 1 + row, "┤" if row in labels else "│", "faint")
        if at is not None and first <= at <= first + span:
            canvas.put(left + round(float(across(at))) // 2, 1 + row, "┆", "accent")
    dots, marks = np.zeros((rows, columns), int), []
    for number, (each, y) in enumerate(zip(series, ys, strict=True)):
        px, py = _trace(across(each.x), (high - y) / (high - low) * (4 * rows - 1), 4 * rows)
        np.bitwise_or.at(dots, (py // 4, px // 2), _DOTS[py % 4, px % 2])
        for row, column in set(zip((py // 4).tolist(), (px // 2).tolist(), strict=True)):
            canvas.put(left + column, 1 + row, chr(0x2800 + dots[row, column]), each.style)
        if each.letter and len(px):
            i = len(px) * (2 * number + 1) // (2 * len(series))
            marks.append(
                (left + int(px[i]) // 2, 1 + int(py[i]) // 4, each.letter, f"{each.style} bold")
            )
    for mark in marks:
        canvas.put(*mark)
    figures = 7 if span >= 1 else 2 - math.floor(math.log10(span))
    _axis(canvas, left, f"{first:.{figures}g}", unit, f"{first + span:.{figures}g}")
    return canvas


def _ticks(low: float, high: float, rows: int, whole: bool) -> dict[int, float]:
    """By row: both ends and, in a tall chart, round numbers between them."""
    least = (high - low) * 4 / rows  # about four rows apart
    power = 10.0 ** math.floor(math.log10(max(least, 1) if whole else least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    rounds = step * np.arange(math.ceil(low / step), math.floor(high / step) + 1)
    places = ((high - rounds) / (high - low) * (4 * rows - 1)).round().astype(int) // 4
    between = {
        row: y
        for row, y in zip(places.tolist(), rounds.tolist(), strict=True)
        if 1 < row < rows - 2
    }
    return between | {0: high, rows - 1: low}


def _trace(x: Array, y: Array, height: int) -> tuple[Array, Array]:
    """The dots along a line, which breaks wherever a value is missing."""
    known = np.isfinite(y)
    steps = np.where(known[1:] & known[:-1], np.maximum(np.diff(x), np.abs(np.diff(y))), 0)
    along = np.append(0, np.cumsum(np.clip(steps, 1, 500)))
    at = np.append(np.arange(along[-1]), along)
    at.sort()
    px, py = np.interp(at, along, x), np.interp(at, along, y)
    inside = (py > -0.5) & (py < height - 0.5)
    return px[inside].round().astype(int), py[inside].round().astype(int)


def _axis(canvas: Canvas, left: int, first: str, middle: str, last: str) -> None:
    y = canvas.height - 1
    if text_width(first) + text_width(middle) + text_width(last) + 4 <= canvas.width - left:
        canvas.centre(left, y, canvas.width - left, [(middle, "dim")])
    canvas.put(left, y, first, "dim")
    canvas.put(canvas.width - text_width(last), y, last, "dim")


def histogram(
    samples: Array, mean: float, error: float, true: float, width: int, height: int
) -> Canvas:
    """Bars, and under them the mean with two standard errors each way, and the true value."""
    canvas, rows = Canvas(width, height), height - 3
    low, high = min(samples.min(), true), max(samples.max(), true)
    if high - low <= 1e-9 * abs(high):
        low, high = low - 1, high + 1

    def column(x: float) -> int:
        return int(np.clip(round((x - low) / (high - low) * (width - 1)), 0, width - 1))

    counts = np.bincount(
        ((samples - low) / (high - low) * (width - 1)).round().astype(int), minlength=width
    )
    for x, eighths in enumerate(np.ceil(counts / counts.max() * 8 * rows).astype(int).tolist()):
        for row in range(min(rows, (eighths + 7) // 8)):
            canvas.put(x, rows - 1 - row, " ▁▂▃▄▅▆▇█"[min(eighths - 8 * row, 8)], "p")
    start, stop = column(mean - 2 * error), column(mean + 2 * error)
    canvas.put(0, rows, "─" * width, "faint")
    canvas.put(start, rows, "━" * (stop - start + 1), "accent")
    canvas.put(column(mean), rows, "◆", "accent bold")
    label: Line = [("▲ V", "v bold")] if column(true) < width - 3 else [("V ▲", "v bold")]
    canvas.write(column(true) - 2 * (label[0][0] == "V ▲"), rows + 1, label)
    _axis(canvas, 0, rough(low), "return", rough(high))
    return canvas
