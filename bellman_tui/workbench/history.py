"""The log of commands, with frames kept as checkpoints within a memory budget.

Commands are deterministic, so any frame can be had by replaying from the checkpoint before it.
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array, fractions
from bellman_tui.model.progress import report
from bellman_tui.workbench.frame import Command, Frame
from bellman_tui.workbench.sweeping import jump

BUDGET, MOST_FRAMES = 400 * 2**20, 1000
MOST_EXACT_STEPS = 300


@dataclass(eq=False)
class Entry:
    command: Command | None
    wrote: range
    anchor: bool
    exact: Frame | None = None


class History:
    def __init__(self, first: Frame, budget: int = BUDGET) -> None:
        self.entries = [Entry(None, range(0), True)]
        self.index, self.frame = 0, first
        self.detour: Command | None = None  # leads from entry `index` to `frame`; not in the log
        self._budget = budget + sum(array.nbytes for array in first.arrays())
        self._frames: dict[int, tuple[Frame, list[Array]]] = {}
        self._uses: Counter[int] = Counter()
        self.bytes = 0
        self._keep(0, first)

    @property
    def can_go_forward(self) -> bool:
        return self.index < len(self.entries) - 1

    def record(self, command: Command, frame: Frame) -> None:
        """Log a command that led from the current frame to `frame`. The old future is dropped."""
        if detour := self.detour:
            self.detour = None
            self.record(detour, self.frame)
        if self.can_go_forward:
            del self.entries[self.index + 1 :]
            for index in [index for index in self._frames if index > self.index]:
                self._drop(index)
        self.entries.append(Entry(command, frame.change.wrote, frame.change.anchor))
        self.go(self.index + 1, frame)
        self._keep(self.index, frame)

    def go(self, index: int, frame: Frame, detour: Command | None = None) -> None:
        self.index, self.frame, self.detour = index, frame, detour

    def frame_at(self, index: int) -> Frame:
        known = max(kept for kept in list(self._frames) if kept <= index)
        frame = self._frames[known][0]
        for at in range(known + 1, index + 1):
            command = self.entries[at].command
            assert command
            frame = command(frame)
            report("Replaying", (at - known) / (index - known))  # if cancelled, keep nothing
            self._keep(at, frame)
        return frame

    def writer_of(self, state: int) -> int | None:
        """The entry whose backup wrote this state's value, unless it was given or solved."""
        mid_sweep = self.frame.place > state and not self.frame.in_place and not self.detour
        if self.detour and self.frame.in_place and state in self.frame.change.wrote:
            return self.index + 1
        for index in range(self.index, 0, -1):
            entry = self.entries[index]
            if entry.anchor:
                break
            if state in entry.wrote:
                if not mid_sweep:
                    return index
                mid_sweep = False  # that value is still waiting to be shown
        return None

    def _keep(self, index: int, frame: Frame) -> None:
        if index in self._frames:
            return
        self._frames[index] = frame, frame.arrays()
        self._count(index, +1)
        while len(self._frames) > 3 and (
            self.bytes > self._budget or len(self._frames) > MOST_FRAMES
        ):
            # Give up the checkpoint that leaves the smallest gap for its distance from here.
            kept = np.array(sorted(self._frames))
            away = np.abs(kept[1:-1] - index)
            cost = np.where(away > 0, (kept[2:] - kept[:-2]) / np.sqrt(away + 1), np.inf)
            self._drop(int(kept[1 + cost.argmin()]))

    def _drop(self, index: int) -> None:
        self._count(index, -1)
        del self._frames[index]

    def _count(self, index: int, sign: int) -> None:
        for array in self._frames[index][1]:
            was = self._uses[id(array)]
            self._uses[id(array)] = was + sign
            if not was or not was + sign:
                self.bytes += sign * array.nbytes
            if not was + sign:
                del self._uses[id(array)]

    def exact_recipe(self) -> tuple[Frame, tuple[Entry, ...], Command | None]:
        """What `in_fractions` needs to redo the current frame."""
        self.frame.scenario.mdp.check_small()
        if self.frame.learning:
            raise InputError("learnt values have no exact form")
        first = next(i for i in range(self.index, -1, -1) if self.entries[i].anchor)
        if self.index - first > MOST_EXACT_STEPS:
            raise InputError(
                f"fractions are kept for {MOST_EXACT_STEPS} steps; C gives the exact answer"
            )
        return self.frame_at(first), tuple(self.entries[first : self.index + 1]), self.detour


def as_fractions(frame: Frame) -> Frame:
    """A starting or solved frame, in exact arithmetic."""
    if frame.solved:
        return jump(replace(frame, exact=True))
    estimate = Estimate(frame.estimate.kind, fractions(frame.estimate.table))
    return frame.departing(frame.change, estimate, exact=True)


def in_fractions(anchor: Frame, entries: tuple[Entry, ...], detour: Command | None) -> Frame:
    """The same commands, run again on Fractions."""
    frame = entries[0].exact = entries[0].exact or as_fractions(anchor)
    for done, entry in enumerate(entries[1:]):
        report("Working in fractions", done / len(entries))
        assert entry.command
        frame = entry.exact = entry.exact or entry.command(frame)
    return detour(frame) if detour else frame
