"""Lessons: TOML files of short steps, played on the live workbench."""

import re
import shlex
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from bellman_tui.explain.tree import FORMS
from bellman_tui.formats.files import reading
from bellman_tui.formats.load import bundled_names, load
from bellman_tui.formats.schema import Amount, parse_toml, read
from bellman_tui.locale import KeyNames, _
from bellman_tui.model.errors import Faults, InputError, unknown, within
from bellman_tui.model.names import check_text
from bellman_tui.model.settings import Setting, Settings
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.views.table import VIEWS
from bellman_tui.teach.guide import Guide, Mark
from bellman_tui.teach.marking import mark
from bellman_tui.teach.questions import Question, quantity_named, spoken
from bellman_tui.workbench import setting_up, table_commands
from bellman_tui.workbench.methods.sweeps import sweep
from bellman_tui.workbench.workbench import Workbench

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")  # a question in a step's text, such as {next A}
_SWEEPS = Setting("", words=("solve",), between=(0, 1000), whole=True)


class Step(Struct):
    """One step of a lesson, as its file has it. docs/lessons.md describes each field."""

    say: str
    then: str = ""
    press: list[str] = []
    ask: str = ""
    scenario: str = ""
    settings: dict[str, Any] = {}
    sweeps: Any = 0  # a count or "solve", once `_SWEEPS` has parsed it
    select: str = ""
    action: str = ""
    view: str = ""
    form: str = ""
    rewards: list[Amount] = []


class LessonFile(Struct):
    """The top level of a lesson's file. Its steps are read one by one, to report every fault."""

    title: str
    steps: list[Any]
    format: Literal[1] = 1


class Lesson(NamedTuple):
    """A lesson that has been read and checked."""

    name: str
    title: str
    steps: list[Step]
    folder: Path | None  # where its own scenario files are


# Reading lessons.


def course() -> list[Lesson]:
    """The bundled lessons, in the order of the numbers that their files' names begin with."""
    entries = (files(__package__) / "lessons").iterdir()
    lessons = []
    for entry in sorted(entries, key=lambda entry: entry.name):
        if entry.name.endswith(".toml"):
            _number, _dash, name = entry.name.removesuffix(".toml").partition("-")
            lessons.append(parse_lesson(entry.read_text("utf-8"), name))
    return lessons


def load_lesson(path: Path) -> Lesson:
    """A teacher's own lesson, which is named by its path."""
    with reading(path) as file:
        return parse_lesson(file.text, str(path.absolute()), path.absolute().parent)


def parse_lesson(text: str, name: str, folder: Path | None = None) -> Lesson:
    faults = Faults()
    file = read(parse_toml(text), LessonFile, "", faults)
    steps = [
        read(table, Step, _step_place(number), faults) for number, table in enumerate(file.steps, 1)
    ]
    if not steps or not steps[0].scenario:
        faults.add(_("the first step must name a scenario"))
    for number, step in enumerate(steps, 1):
        step.say = " ".join(step.say.split())
        step.then = " ".join(step.then.split())
        with faults.at(f"{_step_place(number)}.sweeps"):
            step.sweeps = _SWEEPS.parse(step.sweeps)
        with faults.at(_step_place(number)):
            _check_step(step, file.title)
    faults.check()
    return Lesson(name, file.title, steps, folder)


def _check_step(step: Step, title: str) -> None:
    check_text(" ".join([title, step.say, step.then, *step.press]))
    Settings().change(**step.settings)
    for placeholder in _PLACEHOLDER.findall(step.say + step.then):
        _parse_question(placeholder)
    if step.ask:
        _parse_question(step.ask)
    if step.view and step.view not in VIEWS:
        raise unknown("view", step.view, VIEWS)
    if step.form and step.form not in FORMS:
        raise unknown("form", step.form, FORMS)
    if step.ask and step.press:
        raise InputError(_("a step can ask or wait for keys, not both"))


def _parse_question(text: str) -> Question:
    """A quantity and its arguments, split as a shell would: q 'day job' study."""
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise InputError(f"'{text}': {error}") from None
    quantity = words[0] if words else ""
    quantity_named(quantity)  # refuses an unknown one
    return Question(quantity, tuple(words[1:]))


def _step_place(number: int) -> str:
    """A step, as the place of a fault."""
    return _("step {number}").format(number=number)


# Playing them.


class Playing(Guide):
    """Each step says something, waits for keys or an answer, and then says what that showed."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.name = lesson.name
        self._index = 0
        self._keys_to_press: list[str] = []
        self._waiting = False  # for those keys, and then for the work that they start
        self._begin_step(0)

    @property
    def _step(self) -> Step:
        return self.lesson.steps[self._index]

    @property
    def _is_last_step(self) -> bool:
        return self._index == len(self.lesson.steps) - 1

    @property
    def opens_a_scenario(self) -> bool:
        if self._waiting or self.asking or self._is_last_step:
            return False
        return bool(self.lesson.steps[self._index + 1].scenario)

    def proceed(self) -> bool:
        if self._waiting:
            return False
        if self._is_last_step:
            self.finished = True
        else:
            self._begin_step(self._index + 1)
        return True

    def observe(self, key: str | None) -> None:
        if self._keys_to_press:
            if key == self._keys_to_press[0]:
                del self._keys_to_press[0]
        elif key is None and self._waiting:
            self.words = self._filled(self._step.then or self._step.say)
            self._waiting = False

    def mark(self, text: str) -> Mark:
        return mark(self.workbench, _parse_question(self._step.ask), text)

    def reveal(self, is_right: bool, sentence: str) -> None:
        super().reveal(is_right, sentence)
        self.words += self._filled(self._step.then)

    def cue(self, keys: KeyNames) -> str:
        if self._keys_to_press:
            return _("press {key_names}").format(key_names=", ".join(self._keys_to_press))
        if self._waiting:
            return _("working")
        if self._is_last_step:
            return _("{keys.enter} finishes").format(keys=keys)
        return _("{keys.enter} continues").format(keys=keys)

    def _begin_step(self, index: int) -> None:
        self._index = index
        step = self._step
        with within(_step_place(index + 1)):
            self._set_up_values(step)
            self._set_up_display(step)
        self.title = f"{self.lesson.title} · {index + 1}/{len(self.lesson.steps)}"
        self.words = self._filled(step.say)
        self._keys_to_press = list(step.press)
        self._waiting = bool(step.press)
        self.asking = bool(step.ask)
        display = self.workbench.display
        display.hidden = self.asking
        display.every_term = self.asking and _parse_question(step.ask).quantity in ("next", "q")

    def _set_up_values(self, step: Step) -> None:
        if step.scenario:
            self.workbench = self._open(step)
        elif step.settings:
            self.workbench.do(lambda frame: setting_up.configure(frame, **step.settings))
        if step.sweeps == "solve":
            self.workbench.do(table_commands.solve)
        else:
            for _sweep in range(step.sweeps):
                self.workbench.do(sweep)

    def _open(self, step: Step) -> Workbench:
        """A workbench on the step's scenario: a bundled one, or a file beside the lesson's."""
        folder = self.lesson.folder
        if folder and step.scenario not in bundled_names():
            scenario = load(folder / step.scenario)
        else:
            scenario = load(step.scenario)
        settings = scenario.settings.change(**step.settings)
        return Workbench(replace(scenario, settings=settings))

    def _set_up_display(self, step: Step) -> None:
        workbench = self.workbench
        mdp = workbench.frame.mdp
        if step.select:
            workbench.select(mdp.states.index(step.select))
        if step.action:
            workbench.cursor = (mdp.action_place(workbench.state, step.action),)
        if step.view:
            workbench.display.view = step.view
        if step.form:
            workbench.display.form = step.form
        if step.rewards:
            workbench.display.rewards = tuple(map(float, step.rewards))

    def _filled(self, text: str) -> Line:
        """The text with the workbench's numbers in place of {next A} and the like."""
        line: Line = []
        start = 0
        for placeholder in _PLACEHOLDER.finditer(text):
            line.append((text[start : placeholder.start()], ""))
            try:
                line.append((spoken(self.workbench, _parse_question(placeholder[1])), "v bold"))
            except InputError as error:  # the learner may have wandered off
                line.append((f"({error})", "bad"))
            start = placeholder.end()
        line.append((text[start:], ""))
        return line
