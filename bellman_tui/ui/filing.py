"""Opening, reloading, saving and exporting."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bellman_tui.engine.answer import Answer
from bellman_tui.engine.truth import truth
from bellman_tui.formats.files import as_path, write_new
from bellman_tui.formats.load import catalog, load
from bellman_tui.model.errors import InputError, within
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.bench import Arrival, Bench
from bellman_tui.workbench.exports import CSV


def leaving(desk: Desk, then: Callable[[], object]) -> None:
    """Do something that would lose unsaved edits, asking first if there are any."""
    if not desk.unsaved:
        then()
        return
    items = [
        Item("save", "save the edits, then go on", "", partial(save, desk, then)),
        Item("discard", "go on and lose the edits", "", then),
        Item("cancel", "stay here", "", lambda: None),
    ]
    desk.offer("The model has unsaved edits", items)


def open_scenario(desk: Desk, source: str | Path) -> None:
    def work() -> Arrival:
        bench = Bench(load(source))

        def arrive() -> None:
            bench.message = bench.message or "space sweeps · ? tells what to look for"
            desk.guide = None
            desk.use(bench)

        return arrive

    desk.stop()
    desk.later(work)


def open_menu(desk: Desk) -> None:
    choose = partial(open_scenario, desk)
    typed = partial(desk.ask, "Open:", choose, "", "A TOML, CSV or map file, or gym:FrozenLake-v1.")
    items = [Item(name, title, about, partial(choose, name)) for name, title, about in catalog()]
    items[:0] = [
        Item("file", "type a path…", "Open a TOML, CSV or map file of your own.", typed),
        Item(
            "browse",
            "look through folders…",
            "Open a file of your own.",
            partial(desk.host.pick_file, choose),
        ),
    ]
    leaving(desk, partial(desk.offer, "Open a scenario", items))


def reload(desk: Desk) -> None:
    """The file was saved elsewhere. If it is broken, the last good model stays."""
    source, bench = desk.source, desk.bench
    if desk.unsaved:
        raise InputError(
            "the file changed elsewhere; your edits are kept, and S saves them under a new name"
        )

    def work() -> Arrival:
        scenario = source.reread()
        note = " ".join(["Reloaded the file; the values are kept.", *scenario.notes])
        command = partial(setting_up.edit, change=lambda _: scenario, note=note)
        frame = command(bench.frame)

        def arrive() -> None:
            source.adopt(scenario, scenario.origin)
            bench.record(command, frame)
            desk.fault = bench.message = ""

        return arrive

    desk.later(work)


def _stem(desk: Desk) -> str:
    title = desk.bench.frame.scenario.title.lower().replace("×", "x")
    return (
        desk.source.path.stem
        if desk.source.path
        else re.sub(r"\W+", "-", title).strip("-") or "scenario"
    )


def save(desk: Desk, then: Callable[[], object] = lambda: None) -> None:
    path = desk.source.path

    def write(name: str) -> None:
        desk.source.save(desk.bench.frame, Path(name))
        desk.bench.message = f"Saved {name}."
        then()

    usual = path.with_suffix(".toml") if path else f"{_stem(desk)}.toml"
    desk.ask("Save the model as:", write, usual)


def export_menu(desk: Desk) -> None:
    from bellman_tui.render.report import as_svg
    from bellman_tui.render.worked import WORKED

    scene, frame, screen = desk.scene, desk.bench.frame, desk.host.picture()

    def copy(make: Callable[[], str]) -> None:
        desk.host.copy_to_clipboard(make())
        desk.bench.message = (
            "Sent to the clipboard. If your terminal does not allow that, save it instead."
        )

    def write(make: Callable[[], str], name: str) -> None:
        path = as_path(name).absolute()  # now: the working folder may differ once the job runs

        def work() -> Arrival:
            with within(name):  # the mark tells Excel that a CSV file is UTF-8
                write_new(
                    path,
                    make(),
                    "utf-8-sig" if name.endswith(".csv") else "utf-8",
                )
            return lambda: setattr(desk.bench, "message", f"Wrote {name}.")

        desk.later(work)

    def saving(name: str, what: str, ending: str, make: Callable[[], str]) -> Item:
        return Item(
            name,
            what,
            "",
            partial(desk.ask, "Save as:", partial(write, make), _stem(desk) + ending),
        )

    def table(kind: str) -> str:
        choice = truth(frame.backup).choice if frame.solved and not frame.backup.policy else None
        return CSV[kind](Answer(frame.backup, frame.estimate, choice))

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
