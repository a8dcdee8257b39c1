"""Everything that is open: the workbench, its file, its background work, and any lesson.

Keys act on the controller. It knows the app only as a `Host`.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

from bellman_tui.locale import KeyNames, _
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.scene import Scene, busy
from bellman_tui.teach.guide import Guide
from bellman_tui.teach.record import Record
from bellman_tui.ui.dialogs import Dialog, Item, Menu, Page, Prompt
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.frame import Command, Frame, Plan, Step, repeated, take_step
from bellman_tui.workbench.jobs import Completion, ResultCache
from bellman_tui.workbench.runner import Runner, Task
from bellman_tui.workbench.source import Source
from bellman_tui.workbench.workbench import Workbench

SPEEDS = (0.5, 1, 2, 4, 8, 15, 30, 60)  # steps a second
_USUAL_SPEED = 2
_LONGEST_FAULT = 150  # characters; a longer one gets a page


class Host(Protocol):
    """What the controller and the actions need from the app."""

    dark: bool

    def run_command(self, command: str) -> None: ...
    def show(self, dialog: Dialog) -> None: ...
    def wake(self) -> None: ...
    def set_pace(self, per_second: float | None) -> None: ...
    def first_name_of_key(self, name: str) -> str: ...
    def picture(self) -> Canvas: ...
    def scroll_pane(self, pane: Pane, right: int, down: int) -> bool: ...
    def pick_file(self, then: Callable[[str], None]) -> None: ...
    def copy_to_clipboard(self, text: str) -> None: ...
    def switch_theme(self) -> None: ...
    def close(self) -> None: ...
    def action_suspend_process(self) -> None: ...


class Controller:
    """The state of the app, apart from its widgets."""

    def __init__(
        self, host: Host, scenario: Scenario, keys: KeyNames, patience: float | None
    ) -> None:
        """`patience` is how long a key waits for its work before that goes to the background."""
        self.host = host
        self.keys = keys
        self.record = Record()
        self.runner = Runner(host.wake, patience)
        self.results = ResultCache(host.wake, None if patience is None else patience / 4)
        self.workbench = Workbench(scenario)
        self.source = Source(scenario)
        self.guide: Guide | None = None
        self.playing = False
        self.speed: float = _USUAL_SPEED
        # Both of these last until the next key.
        self.message = " ".join(scenario.remarks)  # stands in for what the last command did
        self.fault = ""  # why the last key did nothing

    def greet(self) -> None:
        """Say how to begin, unless there is something to say about the scenario."""
        if self.message:
            return
        if self.workbench.frame.report.experience:
            hint = _("{step_key} runs an episode; arrows pick a state.")
        else:
            hint = _("{step_key} sweeps; arrows pick a state.")
        sentences = [hint.format(step_key=self.keys.step.capitalize())]
        if not self.record.done:
            sentences.append(
                _("New here? {keys.lessons} starts the lessons.").format(keys=self.keys)
            )
        self.message = " ".join(sentences)

    def use(self, workbench: Workbench) -> None:
        """Put another workbench in place of this one."""
        if workbench is self.workbench:
            return
        self.stop()
        self.workbench = workbench
        self.source = Source(workbench.frame.scenario)
        self.message = " ".join(workbench.frame.scenario.remarks)

    @property
    def scene(self) -> Scene:
        return Scene(self.workbench, self.results, self.keys)

    @property
    def unsaved(self) -> bool:
        """Whether leaving this workbench would lose an edit, or a policy made by hand."""
        frame = self.workbench.frame
        return self.source.model_is_unsaved(frame.scenario) or self.source.policy_is_unsaved(frame)

    # Telling and asking.

    @property
    def notice(self) -> Line | None:
        """What matters more than the status, if anything does."""
        if self.fault:
            return [(f"✗ {self.fault}", "bad")]
        if self.runner.job and not self.playing:
            return busy(self.runner.job.progress, self.keys)
        return None

    def say(self, message: str, **values: object) -> None:
        """Show a message, which may name keys, until the next key."""
        self.message = message.format(keys=self.keys, **values)

    def complain(self, error: InputError) -> None:
        self.play(False)
        text = error.with_keys(self.keys)
        if len(error.faults) == 1 and len(text) <= _LONGEST_FAULT:
            self.fault = text
        else:
            body = text + "\n\n" + _("Your work is as it was.")
            self.host.show(Page(_("That did not work"), body))

    def ask(
        self, question: str, then: Callable[[str], object], value: object = "", hint: str = ""
    ) -> None:
        self.host.show(Prompt(question, then, str(value), hint))

    def offer(self, title: str, items: list[Item]) -> None:
        self.host.show(Menu(title, items))

    def copy(self, text: str) -> None:
        self.host.copy_to_clipboard(text)
        self.say(_("Sent to the clipboard. If your terminal does not allow that, save it instead."))

    def let_guide_catch_up(self) -> None:
        """Once all work is done, a lesson may go on to say what the learner's keys showed."""
        if self.guide and not self.runner.job and not self.playing:
            self.guide.observe(None)

    # Work. It waits for earlier work. With a `key`, it is dropped while that key's is under way.

    def do(self, command: Command, key: str = "") -> None:
        self.run(repeated(command), key)

    def run(self, plan: Plan, key: str = "") -> None:
        self.runner.run(plan, self.workbench, key)

    def later(self, work: Callable[[], Completion], key: str = "") -> None:
        self.runner.submit(Task(work, key))

    def editor(self) -> Callable[[Command], None]:
        """`do`, for a command that names states or actions of the model as it is now."""
        seen = self.workbench.frame

        def plan(command: Command, frame: Frame) -> Iterator[Step]:
            if frame.mdp is not seen.mdp or frame.settings.method != seen.settings.method:
                raise InputError(_("the model or the method changed meanwhile; try again"))
            yield take_step(command, frame)

        def do(command: Command) -> None:
            self.runner.run(partial(plan, command), self.workbench, is_edit=True)

        return do

    def configure(self, **raw: object) -> None:
        self.workbench.frame.settings.change(**raw)  # so that a typing mistake is refused at once
        self.do(partial(setting_up.configure, **raw))

    def play(self, on: bool) -> None:
        self.playing = on
        self.host.set_pace(self.speed if on else None)

    def tick(self) -> None:
        """One step of playing, unless the last is still at work."""
        workbench = self.workbench

        def work() -> Completion:
            step = workbench.stepper.play(workbench.frame)
            return partial(workbench.record, step) if step else partial(self.play, False)

        if self.playing and not self.runner.job:
            self.message = ""
            self.later(work)

    def stop(self) -> None:
        self.play(False)
        self.runner.cancel()
