"""Lists of lists in flat arrays: segment i is `items[first[i]:first[i + 1]]`."""

import numpy as np

from bellman_tui.model.numbers import Array

WIDEST = 16  # past this many items a segment, `reduceat` is as fast as slices


def offsets(counts: Array) -> Array:
    first = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=first[1:])
    return first


def owners(first: Array) -> Array:
    """The segment that each item belongs to."""
    return np.repeat(np.arange(len(first) - 1, dtype=np.int32), np.diff(first))


def gather(first: Array, segments: Array) -> tuple[Array, Array]:
    """The items of these segments, and the offsets of the segments among them."""
    starts = first[segments]
    counts = first[segments + 1] - starts
    local = offsets(counts)
    return np.repeat((starts - local[:-1]).astype(np.intp), counts) + np.arange(local[-1]), local


def common_width(first: Array) -> int:
    """How many items every segment has, if that is the same few for all; else 0."""
    width = int(first[1]) if len(first) > 1 else 0
    return width if width <= WIDEST and (np.diff(first) == width).all() else 0


def fold(how: np.ufunc, items: Array, first: Array, width: int = 0) -> Array:
    """Each segment's sum or maximum. With their common width, slices do it several times faster."""
    if width < 2 or len(first) < 500:
        return how.reduceat(items, first[:-1])
    result: Array = how(items[::width], items[1::width])
    for slot in range(2, width):
        how(result, items[slot::width], out=result)
    return result


def first_true(mask: Array, first: Array) -> Array:
    """The first true item of each segment, or -1."""
    found = np.append(np.flatnonzero(mask), len(mask))
    candidate = found[np.searchsorted(found, first[:-1])]
    return np.where(candidate < first[1:], candidate, -1)
