"""Lists of lists in flat arrays: segment i is `items[first[i]:first[i + 1]]`."""

import numpy as np

from bellman_tui.model.numbers import Array

WIDEST = 16  # past this many items a segment, `reduceat` is as fast as slices
_SLICES_FROM = 500  # segments; for fewer, one call to `reduceat` is faster


def offsets(counts: Array) -> Array:
    """Where each segment of these lengths starts, with the total last."""
    first = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=first[1:])
    return first


def owners(first: Array) -> Array:
    """The segment that each item belongs to."""
    segments = np.arange(len(first) - 1, dtype=np.int32)
    return np.repeat(segments, np.diff(first))


def gather(first: Array, segments: Array) -> tuple[Array, Array]:
    """The items of these segments, and the offsets of the segments among them."""
    starts = first[segments]
    counts = first[segments + 1] - starts
    new_first = offsets(counts)
    # Each item lies as far from its new place as the start of its segment does.
    items = np.repeat((starts - new_first[:-1]).astype(np.intp), counts)
    items += np.arange(new_first[-1])
    return items, new_first


def common_width(first: Array) -> int:
    """How many items every segment has, if that is the same few for all; else 0."""
    if len(first) < 2:
        return 0
    width = int(first[1])
    if width <= WIDEST and (np.diff(first) == width).all():
        return width
    return 0


def fold(how: np.ufunc, items: Array, first: Array, width: int = 0) -> Array:
    """Each segment's sum or maximum. With their common width, slices do it several times faster."""
    if width < 2 or len(first) < _SLICES_FROM:
        return how.reduceat(items, first[:-1])
    result: Array = how(items[::width], items[1::width])
    for slot in range(2, width):
        how(result, items[slot::width], out=result)
    return result


def first_true(mask: Array, first: Array) -> Array:
    """The first true item of each segment, or -1."""
    true_items = np.append(np.flatnonzero(mask), len(mask))  # the extra one ends every search
    next_true = true_items[np.searchsorted(true_items, first[:-1])]
    return np.where(next_true < first[1:], next_true, -1)
