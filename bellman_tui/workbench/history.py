"""The log of commands, with frames kept as checkpoints within a memory budget.

Commands are deterministic, so any frame can be had by replaying from the checkpoint before it.
"""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, Refusal
from bellman_tui.model.progress import report
from bellman_tui.workbench.checkpoints import BUDGET, Checkpoints
from bellman_tui.workbench.frame import Command, Frame
from bellman_tui.workbench.table_commands import as_fractions

MOST_EXACT_STEPS = 300


@dataclass(eq=False)
class Entry:
    """One command of the log, with what must be known of it when its frame is not at hand."""

    command: Command | None  # None for the first frame
    wrote: range
    anchor: bool
    in_fractions: Frame | None = None  # its frame, once that has been worked out exactly


class ExactRecipe(NamedTuple):
    """How to make the current frame again in fractions."""

    anchor: Frame
    entries: tuple[Entry, ...]  # from the anchor's on
    detour: Command | None


class History:
    """Every command so far, and the place among them that the learner is looking at."""

    def __init__(self, first: Frame, budget: int = BUDGET) -> None:
        self.entries = [Entry(None, range(0), anchor=True)]
        self.index = 0
        self.frame = first
        self.detour: Command | None = None  # leads from entry `index` to `frame`; not in the log
        self.checkpoints = Checkpoints(first, budget)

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
            self.checkpoints.drop_after(self.index)
        self.entries.append(Entry(command, frame.change.wrote, frame.change.anchor))
        self.go(self.index + 1, frame)
        self.checkpoints.keep(self.index, frame)

    def go(self, index: int, frame: Frame, detour: Command | None = None) -> None:
        self.index = index
        self.frame = frame
        self.detour = detour

    def frame_at(self, index: int) -> Frame:
        """The frame after this entry. It may have to be replayed, which can be slow."""
        known, frame = self.checkpoints.latest_up_to(index)
        for replayed in range(known + 1, index + 1):
            command = self.entries[replayed].command
            assert command
            frame = command(frame)
            # Reporting is where work is cancelled, and a cancelled replay must keep nothing.
            report(_("Replaying"), (replayed - known) / (index - known))
            self.checkpoints.keep(replayed, frame)
        return frame

    def writer_of(self, state: int) -> int | None:
        """The entry whose backup wrote this state's value, unless it was given or solved."""
        sweeps = self.frame.report.sweeps
        if self.detour and sweeps and sweeps.in_place and state in self.frame.change.wrote:
            return self.index + 1
        # A synchronous sweep may have written a newer value that is not shown yet.
        is_waiting = bool(sweeps and sweeps.waiting and sweeps.next_state > state)
        skip_one = is_waiting and not self.detour
        for index in range(self.index, 0, -1):
            entry = self.entries[index]
            if entry.anchor:
                break
            if state in entry.wrote:
                if not skip_one:
                    return index
                skip_one = False
        return None

    def exact_recipe(self) -> ExactRecipe:
        """What `in_fractions` needs, or an error that says why there can be no fractions."""
        self.frame.scenario.mdp.check_small()
        if not self.frame.report.sweeps:
            raise InputError(_("learnt values have no exact form"))
        first = next(index for index in range(self.index, -1, -1) if self.entries[index].anchor)
        if self.index - first > MOST_EXACT_STEPS:
            message = N_(
                "fractions are kept for {limit} steps; {keys.solve} gives the exact answer"
            )
            raise Refusal(message, limit=MOST_EXACT_STEPS)
        entries = tuple(self.entries[first : self.index + 1])
        return ExactRecipe(self.frame_at(first), entries, self.detour)


def in_fractions(recipe: ExactRecipe) -> Frame:
    """The same commands, run again on Fractions."""
    first, *later = recipe.entries
    if not first.in_fractions:
        first.in_fractions = as_fractions(recipe.anchor)
    frame = first.in_fractions
    for done, entry in enumerate(later):
        report(_("Working in fractions"), done / len(recipe.entries))
        if not entry.in_fractions:
            assert entry.command
            entry.in_fractions = entry.command(frame)
        frame = entry.in_fractions
    return recipe.detour(frame) if recipe.detour else frame
