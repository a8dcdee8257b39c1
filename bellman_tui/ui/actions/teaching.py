"""Lessons, drills and "why is my number different?" in the app."""

from functools import partial
from typing import TYPE_CHECKING

from bellman_tui.formats.files import as_path, reading
from bellman_tui.model.errors import InputError, within
from bellman_tui.teach.guide import Guide
from bellman_tui.ui.actions.files import leaving
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item, Page, Prompt
from bellman_tui.workbench.workbench import Completion

if TYPE_CHECKING:
    from bellman_tui.teach.lesson import Lesson


_ANSWER_KEYS = "Enter accepts; Esc lets you look around first"


def lessons_menu(controller: Controller) -> None:
    from bellman_tui.teach.lesson import course, load_lesson

    done, lessons = controller.record.done, list(enumerate(course(), 1))
    first = next((i for i, (_, lesson) in enumerate(lessons) if lesson.name not in done), 0)
    items = [
        Item(
            f"{n} {lesson.title}",
            "✓ done" if lesson.name in done else "",
            f"{len(lesson.steps)} short steps. It opens its own scenario.",
            partial(start_lesson, controller, lesson),
        )
        for n, lesson in lessons[first:] + lessons[:first]
    ]
    own = partial(
        controller.ask,
        "Lesson file:",
        lambda name: start_lesson(controller, load_lesson(as_path(name))),
    )
    leaving(
        controller,
        partial(
            controller.offer, "Lessons", [*items, Item("file", "a lesson of your own…", "", own)]
        ),
    )


def start_lesson(controller: Controller, lesson: "Lesson") -> None:
    from bellman_tui.teach.lesson import Playing

    for number, step in enumerate(lesson.steps, 1):
        with within(f"step {number}"):
            step.press = [controller.host.key_id(name) for name in step.press]
    _follow(controller, Playing(lesson))


def start_drill(controller: Controller) -> None:
    from bellman_tui.teach.drill import Drill

    controller.stop()
    _follow(controller, Drill(controller.workbench))


def _follow(controller: Controller, guide: Guide) -> None:
    controller.use(guide.workbench)
    controller.guide = guide
    if guide.finished:
        leave(controller)
        stored = controller.record.finish(guide.name)
        controller.workbench.message = "Lesson done. t offers the next; d drills you." + (
            " (Progress could not be stored.)" if not stored else ""
        )
    elif guide.asking:
        controller.host.show(
            Prompt("Your answer:", partial(_answer, controller, guide), keys=_ANSWER_KEYS)
        )


def _answer(controller: Controller, guide: Guide, text: str) -> None:
    def work() -> Completion:
        right, sentence = guide.mark(text)
        return partial(guide.reveal, right, sentence)

    controller.later(work)


def enter(controller: Controller) -> None:
    """Go on with the lesson or drill if it waits for that; otherwise follow the term."""
    guide = controller.guide
    if guide and not guide.asking and controller.runner.job:
        return

    def go_on() -> None:
        if guide and (guide.asking or guide.proceed()):
            _follow(controller, guide)
        else:
            controller.workbench.follow()

    if guide and guide.opens_a_scenario:
        leaving(controller, go_on)
    else:
        go_on()


def leave(controller: Controller) -> None:
    controller.guide, controller.workbench.display.hidden = None, False


def escape(controller: Controller) -> None:
    """Stop the nearest thing that is going on."""
    display = controller.workbench.display
    if controller.runner.job or controller.playing:
        controller.stop()
        controller.workbench.message = "Stopped."
    elif controller.results.running and display.view != "backup":
        controller.results.cancel()
    elif controller.guide:
        leave(controller)
    else:
        display.zoomed, display.pane, controller.workbench.cursor = False, 0, ()


def ask_why(controller: Controller) -> None:
    workbench = controller.workbench

    def work(text: str) -> Completion:
        from bellman_tui.teach.answers import read_given
        from bellman_tui.teach.verdict import check_on_screen

        if text.lower().endswith((".csv", ".tsv", ".txt")):
            with reading(as_path(text)) as file:
                given = read_given(file.text, workbench.frame.scenario, workbench.state)
        else:
            given = read_given(text.replace("; ", "\n"), workbench.frame.scenario, workbench.state)
        lines = check_on_screen(workbench.frame, given, workbench.display.digits)
        return partial(controller.host.show, Page("Why is my number different?", "\n".join(lines)))

    if workbench.frame.learning:
        raise InputError("this checks exact values; a switches the method to sweeps")
    hint = f"Your value of {controller.scene.name}; or state=value pairs, a pasted grid, or a file's name."
    controller.ask("I got:", lambda text: controller.later(partial(work, text)), hint=hint)
