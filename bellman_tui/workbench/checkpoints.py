"""The frames that the history keeps, so that going back rarely has to replay much."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from bellman_tui.model.numbers import Array
from bellman_tui.workbench.frame import Frame

BUDGET = 400 * 2**20  # bytes, beside those of the first frame
MOST_FRAMES = 1000
LEAST_FRAMES = 3


class _Checkpoint(NamedTuple):
    frame: Frame
    arrays: list[Array]  # as they were counted; a frame caches more as it is drawn


class Checkpoints:
    """Frames by their place in the history. An array that several share is counted once."""

    def __init__(self, first: Frame, budget: int) -> None:
        self.bytes = 0
        self._budget = budget + sum(array.nbytes for array in first.arrays())
        self._kept: dict[int, _Checkpoint] = {}
        self._holders: Counter[int] = Counter()  # by the id of an array
        self.keep(0, first)

    def latest_up_to(self, index: int) -> tuple[int, Frame]:
        # The list is a copy, as the screen's thread may keep a frame meanwhile.
        latest = max(kept for kept in list(self._kept) if kept <= index)
        return latest, self._kept[latest].frame

    def keep(self, index: int, frame: Frame) -> None:
        if index in self._kept:
            return
        checkpoint = self._kept[index] = _Checkpoint(frame, frame.arrays())
        for array in checkpoint.arrays:
            if not self._holders[id(array)]:
                self.bytes += array.nbytes
            self._holders[id(array)] += 1
        while self._holds_too_much():
            self._drop(self._least_useful(index))

    def drop_after(self, index: int) -> None:
        for later in [kept for kept in self._kept if kept > index]:
            self._drop(later)

    def _holds_too_much(self) -> bool:
        count = len(self._kept)
        return count > LEAST_FRAMES and (self.bytes > self._budget or count > MOST_FRAMES)

    def _least_useful(self, here: int) -> int:
        """The checkpoint that leaves the smallest gap for its distance from here."""
        kept = np.array(sorted(self._kept))
        candidates = kept[1:-1]
        gap_left = kept[2:] - kept[:-2]
        distance = np.abs(candidates - here)
        loss = np.where(distance > 0, gap_left / np.sqrt(distance + 1), np.inf)
        return int(candidates[loss.argmin()])

    def _drop(self, index: int) -> None:
        for array in self._kept.pop(index).arrays:
            self._holders[id(array)] -= 1
            if not self._holders[id(array)]:
                self.bytes -= array.nbytes
                del self._holders[id(array)]
