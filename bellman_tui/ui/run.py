"""Running the app in a terminal, and leaving nothing lost however it stops."""

import asyncio
import gc
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, printable
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas import alphabet
from bellman_tui.ui.actions import files, teaching
from bellman_tui.ui.app import BellmanApp


def run(
    scenario: Scenario, lesson: Path | None = None, dark: bool = True, ascii_only: bool = False
) -> None:
    if _is_in_event_loop():
        raise InputError(
            _(
                "the app cannot open where an event loop is running, as in a notebook; "
                "run it from a terminal, or use `solve` here"
            )
        )
    alphabet.use_ascii(ascii_only)
    app = BellmanApp(scenario, dark)
    if lesson:
        from bellman_tui.teach.lesson import load_lesson

        app.on_start = partial(teaching.start_lesson, app.controller, load_lesson(lesson))
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            _("the app needs a terminal; `solve` and `explain` print their answers without one")
        )
    gc.freeze()  # so that no key waits for a collection of everything imported
    gc.enable()
    try:
        app.run()
    finally:
        gc.unfreeze()
        _clean_up(app)
    if app.return_code:
        raise SystemExit(app.return_code)


def _clean_up(app: BellmanApp) -> None:
    controller = app.controller
    controller.runner.cancel()
    controller.results.cancel()
    if controller.unsaved and not app.closed_by_learner:
        where = files.rescue(controller)
        with suppress(OSError):  # the terminal may be gone
            print(printable(where), file=sys.stderr)


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
