"""The Textual app: events go in to the controller, and dialogs and pictures come out."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from textual import events
from textual.app import App
from textual.filter import LineFilter
from textual.message import Message
from textual.timer import Timer
from textual.widget import AwaitMount

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas import alphabet
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.screen.screen import Surroundings, draw_screen
from bellman_tui.ui import keys, looks
from bellman_tui.ui.actions import files, moving
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Dialog, Prompt, as_one_line
from bellman_tui.ui.footer import footer_hints
from bellman_tui.ui.panes.canvas_view import CanvasView
from bellman_tui.ui.panes.main_screen import MainScreen
from bellman_tui.ui.panes.pane_view import PaneView
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.jobs import Job

PATIENCE = 0.03  # seconds that a key waits for its work, before that goes to the background
_SOLVER = "bellman_tui.solver.solve"
_WATCH_FILE_EVERY = 0.4  # seconds
_QUIT_KEYS = ("ctrl+c", "ctrl+q")  # these work in a dialog too
_CONTROLS_FILTER = looks.ControlsFilter()


class Woken(Message):
    """Background work has news."""

    def can_replace(self, message: Message) -> bool:
        return isinstance(message, Woken)


class BellmanApp(App[None]):
    """The controller's host. What each key does is in `keys`."""

    CSS_PATH = "app.tcss"
    TITLE = "bellman-tui"
    ENABLE_COMMAND_PALETTE = False  # ours is a Menu, so that it lists the keys too

    def __init__(
        self, scenario: Scenario, dark: bool = True, patience: float | None = PATIENCE
    ) -> None:
        super().__init__()
        self.dark = dark
        self.on_start: Callable[[], None] = lambda: None  # to do once the screen is up
        self.closed_by_learner = False  # and so past the guard on unsaved work
        self.main_screen = MainScreen(keys.KEY_NAMES)
        self.controller = Controller(self, scenario, keys.KEY_NAMES, patience)
        self.controller.greet()
        self._player: Timer | None = None
        self._opening_dialog: AwaitMount | None = None
        self.register_theme(looks.theme(dark=True))
        self.register_theme(looks.theme(dark=False))
        self.theme = looks.theme(dark).name
        self.animation_level = "none"

    def get_default_screen(self) -> MainScreen:
        return self.main_screen

    def on_mount(self) -> None:
        self.set_interval(_WATCH_FILE_EVERY, self._watch_file)
        self.app_resume_signal.subscribe(self, lambda _app: self.refresh(layout=True))
        # Start-up does without the solver; load it while the learner reads the first screen.
        self.set_timer(0.2, lambda: Job(partial(import_module, _SOLVER), lambda: None, 0))
        if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
            for number in signal.SIGTERM, signal.SIGHUP:  # leave the terminal as it was found
                stop = partial(self.exit, return_code=128 + number)
                asyncio.get_running_loop().add_signal_handler(number, stop)
        with self.acting():
            self.on_start()

    def get_line_filters(self) -> list[LineFilter]:
        filters = [*super().get_line_filters(), _CONTROLS_FILTER]
        return [*filters, looks.AsciiFilter()] if alphabet.ascii_only else filters

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Report bad input instead of raising it, and draw the result."""
        try:
            yield
        except InputError as error:
            self.controller.complain(error)
        self.redraw()

    def redraw(self) -> None:
        controller = self.controller
        width, height = self.size
        if not (width and height and self.main_screen.is_mounted):
            return
        controller.let_guide_catch_up()
        guide = controller.guide.panel(width - 4, controller.keys) if controller.guide else None
        around = Surroundings(
            footer_hints(controller),
            controller.message,
            controller.notice,
            guide,
            controller.unsaved,
        )
        scene = controller.scene
        parts = draw_screen(scene, width, height, around)
        self.main_screen.show(parts, scene.display.pane, (scene.display.view, scene.state))
        controller.results.tidy()

    # Keys. Each is dealt with whole before the next, so that typing ahead is always safe.

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded:
            await super().on_event(event)
            return
        if self._opening_dialog:
            await self._opening_dialog
            self._opening_dialog = None

        name = event.key if isinstance(event, events.Key) else ""
        if name in keys.KEYS["suspend"].names:
            self.run_command("suspend")
        elif name in _QUIT_KEYS:
            self._copy_or_quit()
        elif isinstance(self.screen, Dialog):
            await self._send_to_dialog(self.screen, event)
        elif self.screen is not self.main_screen:  # the file picker
            await super().on_event(event)
        elif isinstance(event, events.Key) and (key := keys.find(event.key, event.character)):
            self.run_command(key.command)

    async def _send_to_dialog(self, dialog: Dialog, event: events.Key | events.Paste) -> None:
        if isinstance(event, events.Paste):
            event = events.Paste(as_one_line(event.text))
        elif event.key == "enter":
            self._accept(dialog)
            return
        await super().on_event(event)
        if self.screen is dialog:
            await dialog.catch_up()

    def _copy_or_quit(self) -> None:
        if text := self.screen.get_selected_text():
            self.screen.clear_selection()
            with self.acting():
                self.controller.copy(text)
            return
        if isinstance(self.screen, Dialog):
            self.pop_screen()
        self.run_command("quit")

    def _accept(self, dialog: Dialog) -> None:
        action = dialog.accepted()
        if not action:
            return
        self.pop_screen()
        with self.acting():
            try:
                action()
            except InputError as error:
                if not isinstance(dialog, Prompt) or len(error.faults) > 1:
                    raise
                self.show(dialog.again(error.with_keys(self.controller.keys)))

    # The mouse, the terminal, the clock and background work.

    def on_dialog_picked(self) -> None:
        if isinstance(self.screen, Dialog):
            self._accept(self.screen)

    def on_pane_view_pressed(self, event: PaneView.Pressed) -> None:
        pane = self.main_screen.pane_of(event.view)
        if pane and pane is not self.controller.workbench.display.pane:
            with self.acting():
                moving.focus(self.controller, pane)

    def on_canvas_view_clicked(self, event: CanvasView.Clicked) -> None:
        self.controller.fault = ""
        with self.acting():
            moving.click(self.controller, event.targets)

    def on_pane_view_wheeled(self, event: PaneView.Wheeled) -> None:
        if pane := self.main_screen.pane_of(event.view):
            self.controller.fault = ""
            with self.acting():
                moving.wheel(self.controller, pane, event.down)

    def on_main_screen_resized(self) -> None:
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

    # What the controller asks of its host.

    def run_command(self, command: str) -> None:
        controller = self.controller
        key = keys.KEYS[command]
        controller.fault = ""
        controller.message = ""
        if self.main_screen.selections:
            self.main_screen.clear_selection()
        with self.acting():
            key.act(controller)
            if controller.guide:
                controller.guide.observe(key.first_name)

    def show(self, dialog: Dialog) -> None:
        self._opening_dialog = self.push_screen(dialog)

    def wake(self) -> None:
        with suppress(RuntimeError):  # the app has quit
            self.post_message(Woken())

    def set_pace(self, per_second: float | None) -> None:
        if self._player:
            self._player.stop()
        self._player = self.set_interval(1 / per_second, self._tick) if per_second else None

    def first_name_of_key(self, name: str) -> str:
        return keys.key_named(name).first_name

    def picture(self) -> Canvas:
        return self.main_screen.picture()

    def scroll_pane(self, pane: Pane, right: int, down: int) -> bool:
        return self.main_screen.panes[pane].scroll_by(right, down)

    def pick_file(self, then: Callable[[str], None]) -> None:
        from textual_fspicker import FileOpen

        def picked(path: Path | None) -> None:
            with self.acting():
                if path:
                    then(str(path))

        self.push_screen(FileOpen(title=_("Open")), picked)

    def close(self) -> None:
        self.closed_by_learner = True
        self.exit()

    def switch_theme(self) -> None:
        self.dark = not self.dark
        self.theme = looks.theme(self.dark).name
