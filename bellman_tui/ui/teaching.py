"""Lessons, drills and "why is my number different?" in the app."""

from functools import partial
from typing import TYPE_CHECKING

from bellman_tui.formats.files import as_path, reading
from bellman_tui.model.errors import InputError, within
from bellman_tui.teach.guide import Guide
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item, Page, Prompt
from bellman_tui.ui.filing import leaving
from bellman_tui.workbench.bench import Arrival

if TYPE_CHECKING:
    from bellman_tui.teach.lesson import Lesson


_ANSWER_KEYS = "Enter accepts; Esc lets you look around first"


def lessons_menu(desk: Desk) -> None:
    from bellman_tui.teach.lesson import course, load_lesson

    done, lessons = desk.record.done, list(enumerate(course(), 1))
    first = next((i for i, (_, lesson) in enumerate(lessons) if lesson.name not in done), 0)
    items = [
        Item(
            f"{n} {lesson.title}",
            "✓ done" if lesson.name in done else "",
            f"{len(lesson.steps)} short steps. It opens its own scenario.",
            partial(start_lesson, desk, lesson),
        )
        for n, lesson in lessons[first:] + lessons[:first]
    ]
    own = partial(
        desk.ask, "Lesson file:", lambda name: start_lesson(desk, load_lesson(as_path(name)))
    )
    leaving(
        desk,
        partial(desk.offer, "Lessons", [*items, Item("file", "a lesson of your own…", "", own)]),
    )


def start_lesson(desk: Desk, lesson: "Lesson") -> None:
    from bellman_tui.teach.lesson import Playing

    for number, step in enumerate(lesson.steps, 1):
        with within(f"step {number}"):
            step.press = [desk.host.key_id(name) for name in step.press]
    _follow(desk, Playing(lesson))


def start_drill(desk: Desk) -> None:
    from bellman_tui.teach.drill import Drill

    desk.stop()
    _follow(desk, Drill(desk.bench))


def _follow(desk: Desk, guide: Guide) -> None:
    desk.use(guide.bench)
    desk.guide = guide
    if guide.finished:
        leave(desk)
        stored = desk.record.finish(guide.name)
        desk.bench.message = "Lesson done. t offers the next; d drills you." + (
            " (Progress could not be stored.)" if not stored else ""
        )
    elif guide.asking:
        desk.host.show(Prompt("Your answer:", partial(_answer, desk, guide), keys=_ANSWER_KEYS))


def _answer(desk: Desk, guide: Guide, text: str) -> None:
    def work() -> Arrival:
        right, sentence = guide.mark(text)
        return partial(guide.reveal, right, sentence)

    desk.later(work)


def enter(desk: Desk) -> None:
    """Go on with the lesson or drill if it waits for that; otherwise follow the term."""
    guide = desk.guide
    if guide and not guide.asking and desk.runner.job:
        return

    def go_on() -> None:
        if guide and (guide.asking or guide.proceed()):
            _follow(desk, guide)
        else:
            desk.bench.follow()

    if guide and guide.opens_a_scenario:
        leaving(desk, go_on)
    else:
        go_on()


def leave(desk: Desk) -> None:
    desk.guide, desk.bench.display.hidden = None, False


def escape(desk: Desk) -> None:
    """Stop the nearest thing that is going on."""
    display = desk.bench.display
    if desk.runner.job or desk.playing:
        desk.stop()
        desk.bench.message = "Stopped."
    elif desk.studies.running and display.view != "backup":
        desk.studies.cancel()
    elif desk.guide:
        leave(desk)
    else:
        display.zoomed, display.pane, desk.bench.cursor = False, 0, ()


def ask_why(desk: Desk) -> None:
    bench = desk.bench

    def work(text: str) -> Arrival:
        from bellman_tui.teach.answers import read_given
        from bellman_tui.teach.verdict import check_on_screen

        if text.lower().endswith((".csv", ".tsv", ".txt")):
            with reading(as_path(text)) as file:
                given = read_given(file.text, bench.frame.scenario, bench.state)
        else:
            given = read_given(text.replace("; ", "\n"), bench.frame.scenario, bench.state)
        lines = check_on_screen(bench.frame, given, bench.display.digits)
        return partial(desk.host.show, Page("Why is my number different?", "\n".join(lines)))

    if bench.frame.learning:
        raise InputError("this checks exact values; a switches the method to sweeps")
    hint = (
        f"Your value of {desk.scene.name}; or state=value pairs, a pasted grid, or a file's name."
    )
    desk.ask("I got:", lambda text: desk.later(partial(work, text)), hint=hint)
