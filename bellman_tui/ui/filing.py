"""Opening, reloading and saving scenario files."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bellman_tui.formats.load import catalog, load
from bellman_tui.model.errors import InputError
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.bench import Arrival, Bench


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


def file_stem(desk: Desk) -> str:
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

    usual = path.with_suffix(".toml") if path else f"{file_stem(desk)}.toml"
    desk.ask("Save the model as:", write, usual)
