"""Lessons: TOML files of short steps, played on the live workbench."""

import re
import shlex
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from bellman_tui.explain.tree import FORMS
from bellman_tui.formats.files import reading
from bellman_tui.formats.load import bundled_names, load
from bellman_tui.formats.schema import Amount, parse_toml, read
from bellman_tui.model.errors import Faults, InputError, unknown, within
from bellman_tui.model.names import check_text
from bellman_tui.model.settings import Settings
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.views.table import VIEWS
from bellman_tui.teach.guide import Guide
from bellman_tui.teach.questions import FACTS, mark, spoken
from bellman_tui.workbench import setting_up, table_commands
from bellman_tui.workbench.methods.sweeps import sweep
from bellman_tui.workbench.workbench import Workbench

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class Step(Struct):
    say: str
    then: str = ""
    press: list[str] = []
    ask: str = ""
    scenario: str = ""
    settings: dict[str, Any] = {}
    sweeps: Annotated[int, Meta(ge=0, le=1000)] | Literal["solve"] = 0
    select: str = ""
    action: str = ""
    view: str = ""
    form: str = ""
    rewards: list[Amount] = []


class LessonFile(Struct):
    title: str
    steps: list[Any]
    format: Literal[1] = 1


class Lesson(NamedTuple):
    name: str
    title: str
    steps: list[Step]
    folder: Path | None  # where its own scenario files are


def _words(expression: str) -> list[str]:
    try:
        words = shlex.split(expression) or [""]
    except ValueError as error:
        raise InputError(f"'{expression}': {error}") from None
    if words[0] not in FACTS:
        raise unknown("quantity", words[0], FACTS)
    return words


def parse_lesson(text: str, name: str, folder: Path | None = None) -> Lesson:
    faults = Faults()
    spec = read(parse_toml(text), LessonFile, "", faults)
    steps = [read(raw, Step, f"step {n}", faults) for n, raw in enumerate(spec.steps, 1)]
    if not steps or not steps[0].scenario:
        faults.append("the first step must name a scenario")
    for number, step in enumerate(steps, 1):
        with faults.at(f"step {number}"):
            step.say, step.then = " ".join(step.say.split()), " ".join(step.then.split())
            check_text(" ".join([spec.title, step.say, step.then, *step.press]))
            Settings().change(**step.settings)
            for expression in filter(None, [*_PLACEHOLDER.findall(step.say + step.then), step.ask]):
                _words(expression)
            for kind, chosen, known in ("view", step.view, VIEWS), ("form", step.form, FORMS):
                if chosen and chosen not in known:
                    raise unknown(kind, chosen, known)
            if step.ask and step.press:
                raise InputError("a step can ask or wait for keys, not both")
    faults.check()
    return Lesson(name, spec.title, steps, folder)


def load_lesson(path: Path) -> Lesson:
    with reading(path) as file:
        return parse_lesson(file.text, str(path.absolute()), path.absolute().parent)


def course() -> list[Lesson]:
    entries = sorted((files(__package__) / "lessons").iterdir(), key=lambda entry: entry.name)
    return [
        parse_lesson(e.read_text("utf-8"), e.name.partition("-")[2].removesuffix(".toml"))
        for e in entries
        if e.name.endswith(".toml")
    ]


class Playing(Guide):
    """Each step says something, waits for keys or an answer, and then says what that showed."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson, self.name, self.at = lesson, lesson.name, -1
        self._advance()

    def _advance(self) -> None:
        self.at += 1
        if self.at == len(self.lesson.steps):
            self.finished = True
            return
        step = self.step = self.lesson.steps[self.at]
        with within(f"step {self.at + 1}"):
            self._set_up(step)
        self.title = f"{self.lesson.title} · {self.at + 1}/{len(self.lesson.steps)}"
        self.words, self.keys, self.asking = self._fill(step.say), list(step.press), bool(step.ask)
        self.workbench.display.hidden, self._shown = self.asking, not step.press
        self.workbench.display.every_term = self.asking and _words(step.ask)[0] in ("next", "q")
        self._cue()

    def _set_up(self, step: Step) -> None:
        if step.scenario:
            folder = None if step.scenario in bundled_names() else self.lesson.folder
            scenario = load(folder / step.scenario if folder else step.scenario)
            self.workbench = Workbench(
                replace(scenario, settings=scenario.settings.change(**step.settings))
            )
        elif step.settings:
            self.workbench.do(lambda frame: setting_up.configure(frame, **step.settings))
        workbench, display, mdp = self.workbench, self.workbench.display, self.workbench.frame.mdp
        if step.sweeps == "solve":
            workbench.do(table_commands.solve)
        else:
            for _ in range(step.sweeps):
                workbench.do(sweep)
        if step.select:
            workbench.select(mdp.states.index(step.select))
        if step.action:
            workbench.cursor = (mdp.action_place(workbench.state, step.action),)
        display.view, display.form = step.view or display.view, step.form or display.form
        display.rewards = tuple(map(float, step.rewards)) or display.rewards

    def _fill(self, text: str) -> Line:
        """Put the engine's numbers in place of {next A} and the like."""
        line = []
        for i, part in enumerate(_PLACEHOLDER.split(text)):
            try:
                line.append(
                    (spoken(self.workbench, *_words(part)), "v bold") if i % 2 else (part, "")
                )
            except InputError as error:  # the learner may have wandered off
                line.append((f"({error})", "bad"))
        return line

    def _cue(self) -> None:
        last = self.at == len(self.lesson.steps) - 1
        self.cue = (
            "Enter answers" if self.asking else "Enter finishes" if last else "Enter continues"
        )
        if not self._shown:
            self.cue = f"press {', '.join(self.keys)}" if self.keys else "working"

    def observe(self, key: str | None) -> None:
        if self.keys[:1] == [key]:
            del self.keys[0]
        elif key is None and not self.keys and not self._shown:
            self.words, self._shown = self._fill(self.step.then or self.step.say), True
        self._cue()

    def mark(self, text: str) -> tuple[bool, str]:
        return mark(self.workbench, text, *_words(self.step.ask))

    def reveal(self, right: bool, sentence: str) -> None:
        super().reveal(right, sentence)
        self.words += self._fill(self.step.then)
        self._cue()

    @property
    def opens_a_scenario(self) -> bool:
        later = self.lesson.steps[self.at + 1 :]
        return self._shown and not self.asking and bool(later and later[0].scenario)

    def proceed(self) -> bool:
        if not self._shown:
            return False
        self._advance()
        return True
