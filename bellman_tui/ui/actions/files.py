"""Opening, reloading and saving scenario files."""

import os
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bellman_tui.formats.load import catalog, load
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError, Refusal, printable
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.events import FileReloaded
from bellman_tui.workbench.frame import Frame, take_step
from bellman_tui.workbench.jobs import Completion
from bellman_tui.workbench.workbench import Workbench


def after_unsaved_work(controller: Controller, then: Callable[[], object]) -> None:
    """The one guard on unsaved work: do something that would lose it, but ask first."""
    if controller.runner.has_an_edit:  # it is still on its way, so wait for it
        controller.later(lambda: partial(after_unsaved_work, controller, then))
        return
    if not controller.unsaved:
        then()
        return
    items = [
        Item(_("save"), _("save the edits, then go on"), "", partial(save, controller, then)),
        Item(_("discard"), _("go on and lose the edits"), "", then),
        Item(_("cancel"), _("stay here"), "", lambda: None),
    ]
    if controller.source.model_is_unsaved(controller.workbench.frame.scenario):
        controller.offer(_("The model has unsaved edits"), items)
    else:
        controller.offer(_("Your policy is not saved"), items)


def quit_app(controller: Controller) -> None:
    after_unsaved_work(controller, controller.host.close)


def rescue(controller: Controller) -> str:
    """The app had to stop without asking. Keep the unsaved work in a new file, and say where."""
    folder = controller.record.path.parent / "rescued"
    path = folder / f"{file_stem(controller)}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.toml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        controller.source.save(controller.workbench.frame, path)
    except (InputError, OSError) as error:
        return _("Your unsaved edits could not be kept: {reason}").format(reason=error)
    return _("Your unsaved edits are in {file}").format(file=path)


def open_menu(controller: Controller) -> None:
    choose = partial(_open_scenario, controller)
    hint = _("A TOML, CSV or map file, or gym:FrozenLake-v1.")
    ask_path = partial(controller.ask, _("Open:"), choose, "", hint)
    browse = partial(controller.host.pick_file, choose)
    items = [
        Item(
            _("file"), _("type a path…"), _("Open a TOML, CSV or map file of your own."), ask_path
        ),
        Item(_("browse"), _("look through folders…"), _("Open a file of your own."), browse),
    ]
    items += [Item(name, title, about, partial(choose, name)) for name, title, about in catalog()]
    after_unsaved_work(controller, partial(controller.offer, _("Open a scenario"), items))


def _open_scenario(controller: Controller, source: str | Path) -> None:
    def work() -> Completion:
        return partial(show, Workbench(load(source)))

    def show(workbench: Workbench) -> None:
        controller.guide = None
        controller.use(workbench)
        if not controller.message:
            controller.say(_("{keys.step} sweeps · {keys.help} tells what to look for"))

    controller.stop()
    controller.later(work)


def reload(controller: Controller) -> None:
    """The file was saved elsewhere. If it is broken, the last good model stays."""
    source = controller.source
    workbench = controller.workbench
    if source.model_is_unsaved(workbench.frame.scenario):
        raise Refusal(
            N_(
                "the file changed elsewhere; your edits are kept, "
                "and {keys.save} saves them under a new name"
            )
        )

    def work() -> Completion:
        scenario = source.reread()
        event = FileReloaded(scenario.notes)
        replace_model = partial(setting_up.edit, change=lambda _old: scenario, event=event)
        step = take_step(replace_model, workbench.frame)

        def complete() -> None:
            source.adopt(scenario)
            workbench.record(step)
            controller.fault = ""
            controller.message = ""

        return complete

    controller.later(work)


def file_stem(controller: Controller) -> str:
    """A name to suggest for files about this scenario."""
    if controller.source.path:
        return controller.source.path.stem
    title = controller.workbench.frame.scenario.title.lower().replace("×", "x")
    return re.sub(r"\W+", "-", title).strip("-") or "scenario"


def save(controller: Controller, then: Callable[[], object] = lambda: None) -> None:
    def write(name: str) -> None:
        frame = controller.workbench.frame
        controller.source.save(frame, Path(name))
        controller.message = " ".join(_on_saving(frame, name))
        then()

    path = controller.source.path
    usual_name = path.with_suffix(".toml") if path else f"{file_stem(controller)}.toml"
    controller.ask(_("Save the model as:"), write, usual_name)


def _on_saving(frame: Frame, name: str) -> list[str]:
    """What was saved, and what was not."""
    scenario = frame.scenario
    sentences = [_("Saved {file}.").format(file=printable(name))]
    if frame.own:
        sentences.append(_("Your policy is in it too."))
    if not scenario.gamma_assumed and scenario.settings.gamma != frame.settings.gamma:
        sentence = _("The file keeps its own γ, which is {gamma}.")
        sentences.append(sentence.format(gamma=spelt_gamma(scenario.settings.gamma)))
    if scenario.overridden:
        sentences.append(_("What --set changed is for this run only, so it was not saved."))
    return sentences
