"""Lessons, drills and "why is my number different?" in the app.

The teaching modules are imported when they are first used, to keep start-up short.
"""

from functools import partial
from typing import TYPE_CHECKING

from bellman_tui.formats.files import as_path, reading
from bellman_tui.locale import N_, _, ngettext
from bellman_tui.model.errors import Refusal, within
from bellman_tui.teach.guide import Guide
from bellman_tui.ui.actions.files import after_unsaved_work
from bellman_tui.ui.actions.moving import follow
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item, Page, Prompt
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.jobs import Completion
from bellman_tui.workbench.workbench import Workbench

if TYPE_CHECKING:
    from bellman_tui.teach.lesson import Lesson


def lessons_menu(controller: Controller) -> None:
    """The course, beginning at the first lesson that is not done."""
    from bellman_tui.teach.lesson import course, load_lesson

    def start_own(name: str) -> None:
        start_lesson(controller, load_lesson(as_path(name)))

    lessons = course()
    items = [_lesson_item(controller, number, lesson) for number, lesson in enumerate(lessons, 1)]
    is_done = [lesson.name in controller.record.done for lesson in lessons]
    first = 0 if all(is_done) else is_done.index(False)
    ask_file = partial(controller.ask, _("Lesson file:"), start_own)
    items = [
        *items[first:],
        *items[:first],
        Item(_("file"), _("a lesson of your own…"), "", ask_file),
    ]
    after_unsaved_work(controller, partial(controller.offer, _("Lessons"), items))


def _lesson_item(controller: Controller, number: int, lesson: "Lesson") -> Item:
    count = len(lesson.steps)
    about = ngettext(
        "{count} short step. It opens its own scenario.",
        "{count} short steps. It opens its own scenario.",
        count,
    )
    detail = _("✓ done") if lesson.name in controller.record.done else ""
    start = partial(start_lesson, controller, lesson)
    return Item(f"{number} {lesson.title}", detail, about.format(count=count), start)


def start_lesson(controller: Controller, lesson: "Lesson") -> None:
    from bellman_tui.teach.lesson import Playing

    for number, step in enumerate(lesson.steps, 1):
        with within(_("step {number}").format(number=number)):
            step.press = [controller.host.first_name_of_key(name) for name in step.press]
    _show_step(controller, Playing(lesson))


def start_drill(controller: Controller) -> None:
    from bellman_tui.teach.drill import Drill

    controller.stop()
    _show_step(controller, Drill(controller.workbench))


def _show_step(controller: Controller, guide: Guide) -> None:
    controller.use(guide.workbench)
    controller.guide = guide
    if guide.finished:
        _leave_guide(controller)
        controller.say(_("Lesson done. {keys.lessons} offers the next; {keys.drill} drills you."))
        if not controller.record.finish(guide.name):
            controller.message += " " + _("(Progress could not be stored.)")
    elif guide.asking:
        hint = _("{keys.enter} accepts; {keys.escape} lets you look around first")
        answer = partial(_answer, controller, guide)
        placeholder = hint.format(keys=controller.keys)
        controller.host.show(Prompt(_("Your answer:"), answer, placeholder=placeholder))


def _answer(controller: Controller, guide: Guide, text: str) -> None:
    def work() -> Completion:
        is_right, sentence = guide.mark(text)
        return partial(guide.reveal, is_right, sentence)

    controller.later(work)


def _leave_guide(controller: Controller) -> None:
    controller.guide = None
    controller.workbench.display.hidden = False


def enter(controller: Controller) -> None:
    """Go on with the lesson or drill if it waits for that; otherwise follow the term."""
    guide = controller.guide
    if not guide:
        follow(controller)
        return
    if controller.runner.job and not guide.asking:
        return

    def go_on() -> None:
        if guide.asking or guide.proceed():
            _show_step(controller, guide)
        else:
            follow(controller)

    if guide.opens_a_scenario:
        after_unsaved_work(controller, go_on)
    else:
        go_on()


def escape(controller: Controller) -> None:
    """Stop the nearest thing that is going on."""
    display = controller.workbench.display
    if controller.runner.job or controller.playing:
        controller.stop()
        controller.say(_("Stopped."))
    elif controller.results.running and display.view != "backup":
        controller.results.cancel()
    elif controller.guide:
        _leave_guide(controller)
    else:
        display.zoomed = False
        display.pane = Pane.VALUES
        controller.workbench.cursor = ()


def ask_why(controller: Controller) -> None:
    workbench = controller.workbench
    if not workbench.frame.report.sweeps:
        raise Refusal(N_("this checks exact values; {keys.method} switches the method to sweeps"))

    def work(text: str) -> Completion:
        page = Page(_("Why is my number different?"), "\n".join(_diagnosis(workbench, text)))
        return partial(controller.host.show, page)

    hint = _("Your value of {state}; or state=value pairs, a pasted grid, or a file's name.")
    controller.ask(
        _("I got:"),
        lambda text: controller.later(partial(work, text)),
        hint=hint.format(state=controller.scene.name),
    )


def _diagnosis(workbench: Workbench, text: str) -> list[str]:
    from bellman_tui.teach.answers import read_given
    from bellman_tui.teach.verdict import check_on_screen

    frame = workbench.frame
    if text.lower().endswith((".csv", ".tsv", ".txt")):
        with reading(as_path(text)) as file:
            given = read_given(file.text, frame.scenario, workbench.state)
    else:
        given = read_given(text.replace("; ", "\n"), frame.scenario, workbench.state)
    return check_on_screen(frame, given, workbench.display.digits)
