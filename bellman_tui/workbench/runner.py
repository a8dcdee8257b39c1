"""Runs commands and plans one after another without holding up the screen."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.progress import report
from bellman_tui.workbench.frame import Plan, Step
from bellman_tui.workbench.jobs import Completion, Job
from bellman_tui.workbench.workbench import Workbench

SLICE = 0.05  # seconds of a long plan between two pictures


class Task(NamedTuple):
    """Work that waits for its turn."""

    work: Callable[[], Completion]
    key: str = ""  # if the same key's task is still at work, this one is dropped
    is_edit: bool = False  # the learner typed it in, so quitting must wait for it


class Runner:
    """Work happens on a job's thread; only `poll`, on the caller's, changes the workbench."""

    def __init__(self, wake: Callable[[], None], patience: float | None) -> None:
        self.wake = wake
        self.patience = patience
        self.job: Job[Completion] | None = None
        self._tasks: deque[Task] = deque()  # the job's own is first

    @property
    def has_an_edit(self) -> bool:
        return any(task.is_edit for task in self._tasks)

    def submit(self, task: Task) -> None:
        """Do the task in its turn."""
        is_repeat = task.key and self.job and self._tasks[-1].key == task.key
        if not is_repeat:
            self._tasks.append(task)
            self.poll()

    def run(self, plan: Plan, workbench: Workbench, key: str = "", is_edit: bool = False) -> None:
        """Carry out a plan, from whatever the frame is when its turn comes."""

        def work() -> Completion:
            return self._slice(plan(workbench.frame), workbench, task)

        task = Task(work, key, is_edit)
        self.submit(task)

    def poll(self) -> None:
        """Take in finished work and start the next. Raises the work's InputError."""
        while self._tasks:
            if not self.job:
                self.job = Job(self._tasks[0].work, self.wake, self.patience)
            if not self.job.done:
                return
            job = self.job
            self.job = None
            self._tasks.popleft()
            try:
                complete = job.result()
                complete()
            except InputError:
                self._tasks.clear()
                raise

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled = True
        self.job = None
        self._tasks.clear()

    def _slice(self, steps: Iterator[Step], workbench: Workbench, task: Task) -> Completion:
        """Take steps for a moment. Completing that records them, and lets the rest follow."""
        taken: list[Step] = []
        failure = None
        may_have_more = False
        deadline = time.monotonic() + SLICE
        try:
            report(_("Running"))
            for step in steps:
                taken.append(step)
                report(_("Running"))
                if time.monotonic() > deadline:
                    may_have_more = True
                    break
        except InputError as error:
            failure = error

        def complete() -> None:
            for step in taken:
                workbench.record(step)
            if failure:
                raise failure
            if may_have_more:
                rest = task._replace(work=lambda: self._slice(steps, workbench, task))
                self._tasks.appendleft(rest)

        return complete
