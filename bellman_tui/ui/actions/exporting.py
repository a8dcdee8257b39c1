"""The menu that copies or saves a worked solution, a table or the screen."""

from collections.abc import Callable
from functools import partial

from bellman_tui.formats.files import as_path, write_new
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import printable, within
from bellman_tui.solver.answer import Answer
from bellman_tui.ui.actions.files import file_stem
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench.exports import CSV
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.jobs import Completion

MakeText = Callable[[], str]

_SAVE_TABLE = {"values": N_("save values"), "policy": N_("save policy"), "model": N_("save model")}


def export_menu(controller: Controller) -> None:
    from bellman_tui.render.export.report import as_svg

    screen = partial(as_svg, controller.host.picture(), controller.host.dark)
    save_screen = partial(_ask_name, controller, ".svg", screen)
    items = [*_worked_solution_items(controller), *_table_items(controller)]
    items.append(Item(_("save screen"), _("as SVG"), "", save_screen))
    controller.offer(_("Copy or save"), items)


def _worked_solution_items(controller: Controller) -> list[Item]:
    from bellman_tui.render.export.worked_solution import WORKED

    def copy(make_text: MakeText) -> None:
        controller.copy(make_text())

    detail = _("this state's diagram and terms")
    copying = []
    saving = []
    for file_format, (ending, write) in WORKED.items():
        make_text = partial(write, controller.scene)
        name = _("copy {format}").format(format=file_format)
        copying.append(Item(name, detail, "", partial(copy, make_text)))
        name = _("save {format}").format(format=file_format)
        saving.append(
            Item(name, detail, "", partial(_ask_name, controller, f"-backup{ending}", make_text))
        )
    return copying + saving


def _table_items(controller: Controller) -> list[Item]:
    frame = controller.workbench.frame
    answer = Answer(frame.backup, frame.estimate)
    items = []
    for kind, write in CSV.items():
        save = partial(_ask_name, controller, f"-{kind}.csv", partial(write, answer))
        if kind == "policy":
            save = partial(save, then=partial(_note_policy_saved, controller, frame))
        items.append(Item(_(_SAVE_TABLE[kind]), _("as CSV"), "", save))
    return items


def _note_policy_saved(controller: Controller, frame: Frame) -> None:
    if frame.own and frame.backup.policy is frame.own.in_use:
        controller.source.saved_policy = frame.own.policy


def _ask_name(
    controller: Controller, ending: str, make_text: MakeText, then: Completion = lambda: None
) -> None:
    def save(name: str) -> None:
        path = as_path(name).absolute()  # now: the working folder may differ once the job runs
        encoding = "utf-8-sig" if name.endswith(".csv") else "utf-8"  # Excel needs the mark

        def work() -> Completion:
            with within(name):
                write_new(path, make_text(), encoding)
            return complete

        def complete() -> None:
            controller.say(_("Wrote {file}."), file=printable(name))
            then()

        controller.later(work)

    controller.ask(_("Save as:"), save, file_stem(controller) + ending)
