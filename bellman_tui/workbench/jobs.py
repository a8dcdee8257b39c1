"""Work that may take longer than a frame.

A job starts on its own thread, and its caller waits a moment. Quick work is therefore simply
done, and slow work carries on in the background, with no guessing at which is which.
"""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.progress import Cancelled, listening

T = TypeVar("T")
Completion = Callable[[], None]  # run on the screen's thread, it makes a job's result current

_REPORT_EVERY = 0.2  # seconds
_MOST_OLD_RESULTS = 16


class Job(Generic[T]):
    """One piece of work on a thread of its own."""

    def __init__(
        self, work: Callable[[], T], wake: Callable[[], None], patience: float | None
    ) -> None:
        """Start the work, and wait up to `patience` seconds for it.

        `wake` is called, from the job's thread, on progress and at the end of slow work.
        """
        self.activity = _("Working")
        self.share_done: float | None = None
        self.cancelled = False
        self.done = False
        self._error: BaseException | None = None
        self._wake = wake
        self._last_woken = time.monotonic()
        self._is_awaited = True
        thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        thread.start()
        thread.join(patience)
        self._is_awaited = False

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with listening(self._note_progress):
                self._result = work()
        except BaseException as error:  # raised again by `result`, on the caller's thread
            self._error = error
        self.done = True
        if not self._is_awaited:  # otherwise the caller is about to look, and would draw twice
            self._wake()

    def _note_progress(self, activity: str, share_done: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.activity = activity
        self.share_done = share_done
        if time.monotonic() - self._last_woken > _REPORT_EVERY:
            self._last_woken = time.monotonic()
            self._wake()

    @property
    def progress(self) -> str:
        if self.share_done is None:
            return f"{self.activity}…"
        return f"{self.activity}… {self.share_done:.0%}"

    def result(self) -> T:
        """What the finished work returned. If it raised an error, so does this."""
        if isinstance(self._error, InputError):
            raise self._error.with_traceback(None)  # raised on every redraw, so it must not grow
        if self._error:
            raise self._error
        return self._result


class Pending(Exception):
    """The result is still being worked out. Holds a line on its progress."""


class ResultCache:
    """Slow results that the panes need, worked out in the background and remembered."""

    def __init__(
        self, wake: Callable[[], None] = lambda: None, patience: float | None = None
    ) -> None:
        self.wake = wake
        self.patience = patience
        self._jobs: dict[Hashable, Job[Any]] = {}  # by their call; the last asked for is last
        self._asked: set[Hashable] = set()

    def get(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """The result of this call; or Pending, or the InputError that the work ended in."""
        call = function, arguments
        job = self._jobs.pop(call, None)
        if job is None:
            job = Job(lambda: function(*arguments), self.wake, self.patience)
        self._jobs[call] = job
        self._asked.add(call)
        if job.cancelled:
            raise InputError(_("cancelled; press this view's number to start again"))
        if not job.done:
            raise Pending(job.progress)
        result: T = job.result()
        return result

    def peek(self, function: Callable[..., T], *arguments: Hashable) -> T | None:
        """The same, but None while there is no result."""
        with suppress(Pending, InputError):
            return self.get(function, *arguments)
        return None

    @property
    def running(self) -> list[Job[Any]]:
        return [job for job in self._jobs.values() if not job.done and not job.cancelled]

    def cancel(self) -> None:
        for job in self.running:
            job.cancelled = True

    def retry(self) -> None:
        """Let cancelled work start again when it is next asked for."""
        self._jobs = {call: job for call, job in self._jobs.items() if not job.cancelled}

    def tidy(self) -> None:
        """After a screen is drawn: stop what it did not ask for, and forget old results."""
        unasked = [call for call in self._jobs if call not in self._asked]
        for age, call in enumerate(reversed(unasked)):
            if not self._jobs[call].done or age >= _MOST_OLD_RESULTS:
                self._jobs.pop(call).cancelled = True
        self._asked = set()
