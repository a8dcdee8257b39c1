"""Runs commands and plans one after another without holding up the screen."""

import time
from collections import deque
from collections.abc import Callable

from bellman_tui.model.errors import InputError
from bellman_tui.model.progress import report
from bellman_tui.workbench.frame import Frame, Plan
from bellman_tui.workbench.jobs import Job
from bellman_tui.workbench.workbench import Completion, Workbench

SLICE = 0.05  # seconds of a long plan between two pictures
EDITING = "editing"  # the name of work that the learner typed in, and that must never be dropped


class Runner:
    """Work happens on a job's thread; only `poll`, on the caller's, changes the workbench."""

    def __init__(self, wake: Callable[[], None], patience: float | None) -> None:
        self.wake, self.patience = wake, patience
        self.job: Job[Completion] | None = None
        self._name = ""
        self._waiting: deque[tuple[str, Callable[[], Completion]]] = deque()

    def submit(self, name: str, work: Callable[[], Completion]) -> None:
        """Do `work` in its turn. A repeat of a key that is still at work is dropped."""
        latest = self._waiting[-1][0] if self._waiting else self._name
        if self.job and name == latest and name not in ("", EDITING):
            return
        self._waiting.append((name, work))
        self.poll()

    def is_busy_with(self, name: str) -> bool:
        return bool(self.job and self._name == name) or any(n == name for n, _ in self._waiting)

    def poll(self) -> None:
        """Take in finished work and start the next. Raises the work's InputError."""
        while self.job.done if self.job else self._waiting:
            if job := self.job:
                self.job = None
                try:
                    job.result()()
                except InputError:
                    self._waiting.clear()
                    raise
            else:
                self._name, work = self._waiting.popleft()
                self.job = Job(work, self.wake, self.patience)

    def cancel(self) -> None:
        if self.job:
            self.job.cancelled = True
        self.job = None
        self._waiting.clear()

    def run(self, name: str, workbench: Workbench, planner: Callable[[Frame], Plan]) -> None:
        self.submit(name, lambda: self._slice(name, workbench, planner(workbench.frame)))

    def _slice(self, name: str, workbench: Workbench, plan: Plan) -> Completion:
        frame, steps, failure = workbench.frame, [], None
        deadline, unfinished = time.monotonic() + SLICE, False
        try:
            while not unfinished and (command := plan(frame)):
                report("Running")
                frame = command(frame)
                steps.append((command, frame))
                unfinished = time.monotonic() > deadline
        except InputError as error:
            failure = error

        def complete() -> None:
            for step in steps:
                workbench.record(*step)
            if failure:
                raise failure
            if unfinished:
                self._waiting.appendleft((name, lambda: self._slice(name, workbench, plan)))

        return complete
