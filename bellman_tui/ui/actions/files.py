"""Opening, reloading and saving scenario files."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bellman_tui.formats.load import catalog, load
from bellman_tui.model.errors import InputError, printable
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.runner import EDITING
from bellman_tui.workbench.workbench import Completion, Workbench


def leaving(controller: Controller, then: Callable[[], object]) -> None:
    """The one guard on unsaved work: do something that would lose it, but ask first."""
    if controller.runner.is_busy_with(EDITING):
        controller.later(lambda: partial(leaving, controller, then))  # the edit is still on its way
        return
    if not controller.unsaved:
        then()
        return
    items = [
        Item("save", "save the edits, then go on", "", partial(save, controller, then)),
        Item("discard", "go on and lose the edits", "", then),
        Item("cancel", "stay here", "", lambda: None),
    ]
    edited = controller.source.model_is_unsaved(controller.workbench.frame.scenario)
    controller.offer("The model has unsaved edits" if edited else "Your policy is not saved", items)


def rescue(controller: Controller) -> str:
    """The app had to stop without asking. Keep the unsaved work in a new file, and say where."""
    folder = controller.record.path.parent / "rescued"
    path = folder / f"{file_stem(controller)}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.toml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        controller.source.save(controller.workbench.frame, path)
    except (InputError, OSError) as error:
        return f"Your unsaved edits could not be kept: {error}"
    return f"Your unsaved edits are in {path}"


def open_scenario(controller: Controller, source: str | Path) -> None:
    def work() -> Completion:
        workbench = Workbench(load(source))

        def complete() -> None:
            workbench.message = workbench.message or "space sweeps · ? tells what to look for"
            controller.guide = None
            controller.use(workbench)

        return complete

    controller.stop()
    controller.later(work)


def open_menu(controller: Controller) -> None:
    choose = partial(open_scenario, controller)
    typed = partial(
        controller.ask, "Open:", choose, "", "A TOML, CSV or map file, or gym:FrozenLake-v1."
    )
    items = [Item(name, title, about, partial(choose, name)) for name, title, about in catalog()]
    items[:0] = [
        Item("file", "type a path…", "Open a TOML, CSV or map file of your own.", typed),
        Item(
            "browse",
            "look through folders…",
            "Open a file of your own.",
            partial(controller.host.pick_file, choose),
        ),
    ]
    leaving(controller, partial(controller.offer, "Open a scenario", items))


def reload(controller: Controller) -> None:
    """The file was saved elsewhere. If it is broken, the last good model stays."""
    source, workbench = controller.source, controller.workbench
    if source.model_is_unsaved(workbench.frame.scenario):
        raise InputError(
            "the file changed elsewhere; your edits are kept, and S saves them under a new name"
        )

    def work() -> Completion:
        scenario = source.reread()
        note = " ".join(["Reloaded the file; the values are kept.", *scenario.notes])
        command = partial(setting_up.edit, change=lambda _: scenario, note=note)
        frame = command(workbench.frame)

        def complete() -> None:
            source.adopt(scenario)
            workbench.record(command, frame)
            controller.fault = workbench.message = ""

        return complete

    controller.later(work)


def file_stem(controller: Controller) -> str:
    title = controller.workbench.frame.scenario.title.lower().replace("×", "x")
    return (
        controller.source.path.stem
        if controller.source.path
        else re.sub(r"\W+", "-", title).strip("-") or "scenario"
    )


def save(controller: Controller, then: Callable[[], object] = lambda: None) -> None:
    path = controller.source.path

    def write(name: str) -> None:
        frame = controller.workbench.frame
        controller.source.save(frame, Path(name))
        said = [f"Saved {printable(name)}."]
        if frame.own:
            said.append("Your policy is in it too.")
        own_gamma = frame.scenario.settings.gamma
        if not frame.scenario.gamma_assumed and own_gamma != frame.settings.gamma:
            said.append(f"The file keeps its own γ, which is {spelt_gamma(own_gamma)}.")
        if frame.scenario.overridden:
            said.append("What --set changed is for this run only, so it was not saved.")
        controller.workbench.message = " ".join(said)
        then()

    usual = path.with_suffix(".toml") if path else f"{file_stem(controller)}.toml"
    controller.ask("Save the model as:", write, usual)
