"""The Textual app: events in, dialogs and the board out. What keys do is in `keys`."""

import asyncio
import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from textual import events
from textual.app import App, ComposeResult
from textual.filter import LineFilter
from textual.message import Message
from textual.timer import Timer
from textual.widget import AwaitMount

from bellman_tui.model.errors import InputError, printable, unknown
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.screen.screen import Surroundings, draw_screen
from bellman_tui.ui import keys, looks
from bellman_tui.ui.actions import files, stepping, teaching
from bellman_tui.ui.board import Board
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Dialog, Prompt
from bellman_tui.workbench.jobs import Job

SOLVER = "bellman_tui.solver.solve"
PATIENCE = 0.03  # seconds
HINT = "Space sweeps; arrows pick a state."
INVITATION = " New here? t starts the lessons."
_CONTROLS = looks.ControlsFilter()


class Woken(Message):
    """Background work has news."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Woken)


class BellmanApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "bellman-tui"
    ENABLE_COMMAND_PALETTE = False  # ours is a Menu, so that it lists the keys too

    def __init__(
        self, scenario: Scenario, dark: bool = True, patience: float | None = PATIENCE
    ) -> None:
        super().__init__()
        self.board, self.dark = Board(), dark
        self._player: Timer | None = None
        self.first: Callable[[], None] = lambda: None  # to do once the screen is up
        self.closed_by_learner = False  # and so past the guard on unsaved work
        self._opening: AwaitMount | None = None
        self.controller = Controller(self, scenario, patience)
        self.controller.workbench.message = (
            self.controller.workbench.message
            or HINT + INVITATION * (not self.controller.record.done)
        )
        for each in True, False:
            self.register_theme(looks.theme(each))
        self.theme = looks.theme(dark).name
        self.animation_level = "none"

    def compose(self) -> ComposeResult:
        yield self.board

    def on_mount(self) -> None:
        self.set_interval(0.4, self._watch_file)
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))
        # Start-up does without the solver; load it while the learner reads the first screen.
        self.set_timer(0.2, partial(Job, partial(import_module, SOLVER), lambda: None, 0))
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            for number in signal.SIGTERM, signal.SIGHUP:  # leave the terminal as it was found
                stop = partial(self.exit, return_code=128 + number)
                asyncio.get_running_loop().add_signal_handler(number, stop)
        with self.acting():
            self.first()

    def get_line_filters(self) -> list[LineFilter]:
        filters = [*super().get_line_filters(), _CONTROLS]
        return [*filters, looks.AsciiFilter()] if alphabet.ascii_only else filters

    # Events.

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Report bad input instead of raising it, and draw the result."""
        try:
            yield
        except InputError as error:
            self.controller.complain(error)
        self.redraw()

    async def on_event(self, event: events.Event) -> None:
        """Keys are handled here, one whole key after another, whichever screen is up."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            return await super().on_event(event)
        if opening := self._opening:
            self._opening = None
            await opening
        name, character = (
            (event.key, event.character or "") if isinstance(event, events.Key) else ("", "")
        )
        screen, quitting = self.screen, name in ("ctrl+c", "ctrl+q")
        if name == "ctrl+z":
            self.press(name)
        elif isinstance(screen, Dialog) and (name == "escape" or quitting):
            self.pop_screen()
        elif isinstance(screen, Dialog) and name == "enter":
            self._accept(screen)
        elif isinstance(screen, Dialog) and screen.take(event):
            pass
        elif len(self.screen_stack) > 1 and not quitting:
            await super().on_event(event)
        elif not quitting and (key := keys.BY_NAME.get(name) or keys.BY_NAME.get(character)):
            self.press(key.id)
        if quitting:
            self.press("q")
        return None

    def press(self, key: str) -> None:
        controller = self.controller
        controller.fault = controller.workbench.message = ""
        with self.acting():
            keys.KEYS[key].act(controller)
            if controller.guide:
                controller.guide.observe(key)

    def _accept(self, dialog: Dialog) -> None:
        if not (action := dialog.accepted()):
            return
        self.pop_screen()
        with self.acting():
            try:
                action()
            except InputError as error:
                if not isinstance(dialog, Prompt) or len(error.faults) > 1:
                    raise
                self.show(dialog.again(str(error)))

    def on_dialog_picked(self) -> None:
        if isinstance(self.screen, Dialog):
            self._accept(self.screen)

    def on_board_clicked(self, event: Board.Clicked) -> None:
        self.controller.fault = ""
        with self.acting():
            stepping.click(self.controller, event.targets, event.wheel)

    def on_board_resized(self) -> None:
        self.redraw()

    def on_woken(self) -> None:
        with self.acting():
            self.controller.runner.poll()

    def _tick(self) -> None:
        with self.acting():
            self.controller.tick()

    def _watch_file(self) -> None:
        if len(self.screen_stack) == 1 and self.controller.source.changed_on_disk():
            with self.acting():
                files.reload(self.controller)

    def redraw(self) -> None:
        controller, (width, height) = self.controller, self.board.size
        if not width or not height:
            return
        if controller.guide and not controller.runner.job and not controller.playing:
            controller.guide.observe(None)
        strip = controller.guide.panel(width - 4) if controller.guide else None
        around = Surroundings(keys.footer(controller), controller.notice, strip, controller.unsaved)
        self.board.show(draw_screen(controller.scene, width, height, around), self.dark)
        controller.results.tidy()

    # The controller's host.

    def show(self, dialog: Dialog) -> None:
        self._opening = self.push_screen(dialog)

    def wake(self) -> None:
        with suppress(RuntimeError):  # the app has quit
            self.post_message(Woken())

    def pace(self, per_second: float | None) -> None:
        if self._player:
            self._player.stop()
        self._player = self.set_interval(1 / per_second, self._tick) if per_second else None

    def key_id(self, name: str) -> str:
        if not (key := keys.BY_NAME.get(name) or keys.BY_NAME.get(name.lower())):
            raise unknown("key", name, keys.BY_NAME)
        return key.id

    def picture(self) -> Canvas:
        return self.board.canvas

    def pick_file(self, then: Callable[[str], None]) -> None:
        from textual_fspicker import FileOpen

        def picked(path: Path | None) -> None:
            with self.acting():
                if path:
                    then(str(path))

        self.push_screen(FileOpen(), picked)

    def close(self) -> None:
        self.closed_by_learner = True
        self.exit()

    def switch_theme(self) -> None:
        self.dark = not self.dark
        self.theme = looks.theme(self.dark).name


def run(
    scenario: Scenario, lesson: Path | None = None, dark: bool = True, ascii_only: bool = False
) -> None:
    if _is_in_event_loop():
        raise InputError(
            "the app cannot open where an event loop is running, as in a notebook; "
            "run it from a terminal, or use `solve` here"
        )
    alphabet.use_ascii(ascii_only)
    app = BellmanApp(scenario, dark)
    if lesson:
        from bellman_tui.teach.lesson import load_lesson

        app.first = partial(teaching.start_lesson, app.controller, load_lesson(lesson))
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise InputError(
            "the app needs a terminal; `solve` and `explain` print their answers without one"
        )
    gc.freeze()  # so that no key waits for a collection of everything imported
    gc.enable()
    try:
        app.run()
    finally:
        gc.unfreeze()
        app.controller.runner.cancel()
        app.controller.results.cancel()
        if app.controller.unsaved and not app.closed_by_learner:
            where = files.rescue(app.controller)
            with suppress(OSError):  # the terminal may be gone
                print(printable(where), file=sys.stderr)
    if app.return_code:
        raise SystemExit(app.return_code)


def _is_in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
