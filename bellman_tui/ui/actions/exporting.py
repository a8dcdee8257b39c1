"""The menu that copies or saves a worked solution, a table or the screen."""

from collections.abc import Callable
from functools import partial

from bellman_tui.formats.files import as_path, write_new
from bellman_tui.model.errors import printable, within
from bellman_tui.solver.answer import Answer
from bellman_tui.ui.actions.files import file_stem
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench.exports import CSV
from bellman_tui.workbench.workbench import Completion


def export_menu(controller: Controller) -> None:
    from bellman_tui.render.export.report import as_svg
    from bellman_tui.render.export.worked_solution import WORKED

    scene, frame, screen = controller.scene, controller.workbench.frame, controller.host.picture()

    def copy(make: Callable[[], str]) -> None:
        controller.host.copy_to_clipboard(make())
        controller.workbench.message = (
            "Sent to the clipboard. If your terminal does not allow that, save it instead."
        )

    def write(make: Callable[[], str], is_policy: bool, name: str) -> None:
        path = as_path(name).absolute()  # now: the working folder may differ once the job runs

        def work() -> Completion:
            with within(name):  # the mark tells Excel that a CSV file is UTF-8
                write_new(path, make(), "utf-8-sig" if name.endswith(".csv") else "utf-8")
            return complete

        def complete() -> None:
            controller.workbench.message = f"Wrote {printable(name)}."
            if is_policy and frame.own and frame.backup.policy is frame.own.in_use:
                controller.source.saved_policy = frame.own.policy

        controller.later(work)

    def saving(name: str, what: str, ending: str, make: Callable[[], str]) -> Item:
        return Item(
            name,
            what,
            "",
            partial(
                controller.ask,
                "Save as:",
                partial(write, make, name == "save policy"),
                file_stem(controller) + ending,
            ),
        )

    def table(kind: str) -> str:
        return CSV[kind](Answer(frame.backup, frame.estimate))

    worked = "this state's diagram and terms"
    items = [
        Item(f"copy {name}", worked, "", partial(copy, partial(make, scene)))
        for name, (_, make) in WORKED.items()
    ]
    items += [
        saving(f"save {name}", worked, f"-backup{end}", partial(make, scene))
        for name, (end, make) in WORKED.items()
    ]
    items += [
        saving(f"save {kind}", "as CSV", f"-{kind}.csv", partial(table, kind)) for kind in CSV
    ]
    items.append(
        saving("save screen", "as SVG", ".svg", partial(as_svg, screen, controller.host.dark))
    )
    controller.offer("Copy or save", items)
