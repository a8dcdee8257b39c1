"""Work that may take longer than a frame.

A job starts on its own thread, and its caller waits a moment. Quick work is therefore simply
done, and slow work carries on in the background, with no guessing at which is which.
"""

import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from bellman_tui.model.errors import InputError
from bellman_tui.model.progress import Cancelled, listening

T = TypeVar("T")
_REMEMBERED = 16


class Job(Generic[T]):
    def __init__(
        self, work: Callable[[], T], wake: Callable[[], None], patience: float | None
    ) -> None:
        """`wake` is called, from the job's thread, on progress and at the end of slow work."""
        self.what: str = "Working"
        self.share: float | None = None
        self.cancelled = self.done = False
        self._error: BaseException | None = None
        self._wake, self._woken = wake, time.monotonic()
        self._awaited = True
        thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        thread.start()
        thread.join(patience)
        self._awaited = False

    def _run(self, work: Callable[[], T]) -> None:
        try:
            with listening(self._hear):
                self._result = work()
        except BaseException as error:  # raised again by `result`, on the caller's thread
            self._error = error
        self.done = True
        if not self._awaited:  # otherwise the caller is about to look, and would draw twice
            self._wake()

    def _hear(self, what: str, share: float | None) -> None:
        if self.cancelled:
            raise Cancelled
        self.what, self.share = what, share
        if time.monotonic() - self._woken > 0.2:
            self._woken = time.monotonic()
            self._wake()

    @property
    def progress(self) -> str:
        return self.what + ("…" if self.share is None else f"… {self.share:.0%}")

    def result(self) -> T:
        if isinstance(self._error, InputError):
            raise self._error.with_traceback(None)  # raised on every redraw, so it must not grow
        if self._error:
            raise self._error
        return self._result


class Pending(Exception):
    """The answer is still being worked out. Holds a line on its progress."""


class ResultCache:
    """Answers that the screen needs, remembered by their question."""

    def __init__(
        self, wake: Callable[[], None] = lambda: None, patience: float | None = None
    ) -> None:
        self.wake, self.patience = wake, patience
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._asked: set[Hashable] = set()

    def get(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """The answer; or Pending, or the InputError that the work ended in."""
        key = function, arguments
        job = self._jobs.pop(key, None) or Job(
            lambda: function(*arguments), self.wake, self.patience
        )
        self._jobs[key] = job
        self._asked.add(key)
        if job.cancelled:
            raise InputError("cancelled; press this view's number to start again")
        if not job.done:
            raise Pending(job.progress)
        result: T = job.result()
        return result

    def peek(self, function: Callable[..., T], *arguments: Hashable) -> T | None:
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
        self._jobs = {key: job for key, job in self._jobs.items() if not job.cancelled}

    def tidy(self, remembered: int = _REMEMBERED) -> None:
        """After a screen is drawn: stop what it did not ask for, and forget old answers."""
        unasked = [key for key in self._jobs if key not in self._asked]
        for age, key in enumerate(reversed(unasked)):
            if not self._jobs[key].done or age >= remembered:
                self._jobs.pop(key).cancelled = True
        self._asked = set()
