"""Everything that is open: the workbench, its file, its background work, and any lesson.

Keys act on the controller. It knows the app only as a `Host` that can show dialogs and redraw.
"""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.scene import Scene, busy
from bellman_tui.teach.guide import Guide
from bellman_tui.teach.record import Record
from bellman_tui.ui.dialogs import Dialog, Item, Menu, Page, Prompt
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.frame import Command, Frame, Plan, once
from bellman_tui.workbench.jobs import ResultCache
from bellman_tui.workbench.methods import Method
from bellman_tui.workbench.runner import EDITING, Runner
from bellman_tui.workbench.source import Source
from bellman_tui.workbench.workbench import Completion, Workbench

SPEEDS = (0.5, 1, 2, 4, 8, 15, 30, 60)  # steps a second


class Host(Protocol):
    dark: bool

    def show(self, dialog: Dialog) -> None: ...
    def wake(self) -> None: ...
    def pace(self, per_second: float | None) -> None: ...
    def picture(self) -> Canvas: ...
    def press(self, key: str) -> None: ...
    def key_id(self, name: str) -> str: ...
    def pick_file(self, then: Callable[[str], None]) -> None: ...
    def copy_to_clipboard(self, text: str) -> None: ...
    def switch_theme(self) -> None: ...
    def close(self) -> None: ...
    def action_suspend_process(self) -> None: ...


class Controller:
    def __init__(self, host: Host, scenario: Scenario, patience: float | None) -> None:
        """`patience` is how long a key waits for its work before that goes to the background."""
        self.host, self.record = host, Record()
        self.runner = Runner(host.wake, patience)
        self.results = ResultCache(host.wake, patience and patience / 4)
        self.guide: Guide | None = None
        self.playing, self.speed = False, 2
        self.fault = ""  # why the last key did nothing
        self.workbench, self.source = Workbench(scenario), Source(scenario)

    def use(self, workbench: Workbench) -> None:
        if workbench is not self.workbench:
            self.stop()
            self.workbench, self.source = workbench, Source(workbench.frame.scenario)

    @property
    def scene(self) -> Scene:
        return Scene(self.workbench, self.results)

    @property
    def unsaved(self) -> bool:
        """Whether leaving this workbench would lose an edit, or a policy made by hand."""
        frame, source = self.workbench.frame, self.source
        return source.model_is_unsaved(frame.scenario) or source.policy_is_unsaved(frame)

    @property
    def notice(self) -> Line | None:
        if self.fault:
            return [(f"✗ {self.fault}", "bad")]
        job = self.runner.job
        return busy(job.progress) if job and not self.playing else None

    def complain(self, error: InputError) -> None:
        self.play(False)
        if len(error.faults) > 1 or len(str(error)) > 150:
            self.host.show(Page("That did not work", f"{error}\n\nYour work is as it was."))
        else:
            self.fault = str(error)

    # Dialogs.

    def ask(
        self, question: str, then: Callable[[str], object], value: object = "", hint: str = ""
    ) -> None:
        self.host.show(Prompt(question, then, str(value), hint))

    def offer(self, title: str, items: list[Item]) -> None:
        self.host.show(Menu(title, items))

    # Work.

    def do(self, command: Command, name: str = "") -> None:
        self.runner.run(name, self.workbench, partial(once, command=command))

    def step(self, name: str, pick: Callable[[Method], Command]) -> None:
        """Take a step of whatever the method is once earlier keys have done their work."""
        workbench = self.workbench
        self.runner.run(name, workbench, lambda start: once(start, pick(workbench.method)))

    def pinned(self) -> Callable[[Command], None]:
        """`do`, for a command that names states or actions of the model as it is now."""
        mdp, method = self.workbench.frame.mdp, self.workbench.frame.settings.method

        def checked(command: Command, start: Frame) -> Plan:
            if start.mdp is not mdp or start.settings.method != method:
                raise InputError("the model or the method changed meanwhile; try again")
            return once(start, command)

        return lambda command: self.runner.run(EDITING, self.workbench, partial(checked, command))

    def configure(self, **raw: object) -> None:
        self.workbench.frame.settings.change(**raw)  # so that a typing slip is refused at once
        self.do(partial(setting_up.configure, **raw))

    def later(self, work: Callable[[], Completion], name: str = "") -> None:
        self.runner.submit(name, work)

    def play(self, on: bool) -> None:
        self.playing = on
        self.host.pace(SPEEDS[self.speed] if on else None)

    def tick(self) -> None:
        """One step of playing, unless the last is still at work."""
        workbench = self.workbench

        def work() -> Completion:
            if not (command := workbench.method.play(workbench.frame)):
                return partial(self.play, False)
            return partial(workbench.record, command, command(workbench.frame))

        if self.playing and not self.runner.job:
            workbench.message = ""
            self.later(work)

    def stop(self) -> None:
        self.play(False)
        self.runner.cancel()
