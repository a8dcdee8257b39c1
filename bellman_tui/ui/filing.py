"""Opening, reloading and saving scenario files."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bellman_tui.formats.load import catalog, load
from bellman_tui.model.errors import InputError, printable
from bellman_tui.model.numbers import spelt_gamma
from bellman_tui.ui.desk import Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.bench import Arrival, Bench
from bellman_tui.workbench.runner import EDITING


def leaving(desk: Desk, then: Callable[[], object]) -> None:
    """The one guard on unsaved work: do something that would lose it, but ask first."""
    if desk.runner.is_busy_with(EDITING):
        desk.later(lambda: partial(leaving, desk, then))  # the edit is still on its way
        return
    if not desk.unsaved:
        then()
        return
    items = [
        Item("save", "save the edits, then go on", "", partial(save, desk, then)),
        Item("discard", "go on and lose the edits", "", then),
        Item("cancel", "stay here", "", lambda: None),
    ]
    edited = desk.source.model_is_unsaved(desk.bench.frame.scenario)
    desk.offer("The model has unsaved edits" if edited else "Your policy is not saved", items)


def rescue(desk: Desk) -> str:
    """The app had to stop without asking. Keep the unsaved work in a new file, and say where."""
    folder = desk.record.path.parent / "rescued"
    path = folder / f"{file_stem(desk)}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.toml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        desk.source.save(desk.bench.frame, path)
    except (InputError, OSError) as error:
        return f"Your unsaved edits could not be kept: {error}"
    return f"Your unsaved edits are in {path}"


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
    if source.model_is_unsaved(bench.frame.scenario):
        raise InputError(
            "the file changed elsewhere; your edits are kept, and S saves them under a new name"
        )

    def work() -> Arrival:
        scenario = source.reread()
        note = " ".join(["Reloaded the file; the values are kept.", *scenario.notes])
        command = partial(setting_up.edit, change=lambda _: scenario, note=note)
        frame = command(bench.frame)

        def arrive() -> None:
            source.adopt(scenario)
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
        frame = desk.bench.frame
        desk.source.save(frame, Path(name))
        said = [f"Saved {printable(name)}."]
        if frame.own:
            said.append("Your policy is in it too.")
        own_gamma = frame.scenario.settings.gamma
        if not frame.scenario.gamma_assumed and own_gamma != frame.settings.gamma:
            said.append(f"The file keeps its own γ, which is {spelt_gamma(own_gamma)}.")
        if frame.scenario.overridden:
            said.append("What --set changed is for this run only, so it was not saved.")
        desk.bench.message = " ".join(said)
        then()

    usual = path.with_suffix(".toml") if path else f"{file_stem(desk)}.toml"
    desk.ask("Save the model as:", write, usual)
