"""The menu that copies or saves a worked solution, a table or the screen."""

from collections.abc import Callable
from functools import partial

from bellman_tui.engine.answer import Answer
from bellman_tui.formats.files import as_path, write_new
from bellman_tui.model.errors import printable, within
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.ui.filing import file_stem
from bellman_tui.workbench.bench import Arrival
from bellman_tui.workbench.exports import CSV


def export_menu(desk: Desk) -> None:
    from bellman_tui.render.report import as_svg
    from bellman_tui.render.worked import WORKED

    scene, frame, screen = desk.scene, desk.bench.frame, desk.host.picture()

    def copy(make: Callable[[], str]) -> None:
        desk.host.copy_to_clipboard(make())
        desk.bench.message = (
            "Sent to the clipboard. If your terminal does not allow that, save it instead."
        )

    def write(make: Callable[[], str], is_policy: bool, name: str) -> None:
        path = as_path(name).absolute()  # now: the working folder may differ once the job runs

        def work() -> Arrival:
            with within(name):  # the mark tells Excel that a CSV file is UTF-8
                write_new(path, make(), "utf-8-sig" if name.endswith(".csv") else "utf-8")
            return arrive

        def arrive() -> None:
            desk.bench.message = f"Wrote {printable(name)}."
            if is_policy and frame.own and frame.backup.policy is frame.own.in_use:
                desk.source.saved_policy = frame.own.policy

        desk.later(work)

    def saving(name: str, what: str, ending: str, make: Callable[[], str]) -> Item:
        return Item(
            name,
            what,
            "",
            partial(
                desk.ask,
                "Save as:",
                partial(write, make, name == "save policy"),
                file_stem(desk) + ending,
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
    items.append(saving("save screen", "as SVG", ".svg", partial(as_svg, screen, desk.host.dark)))
    desk.offer("Copy or save", items)
