"""The value pane: a grid, a graph or a table, whichever fits the model."""

import numpy as np

from bellman_tui.locale import _, pgettext
from bellman_tui.model.numbers import Array
from bellman_tui.render.backup.equation import holds
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import Line, text_width
from bellman_tui.render.numbers import subscript
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.values.graph import draw_graph, graph_layout
from bellman_tui.render.values.grid import cell_size, draw_grid
from bellman_tui.render.values.grid_cell import has_compass
from bellman_tui.render.values.overview import draw_overview
from bellman_tui.render.values.tables import draw_q_table, draw_v_table
from bellman_tui.render.values.values import Picture, Values, Waiting

_FOOTNOTE_MARGIN = 5  # columns of the border that a footnote leaves free


def values_of(scene: Scene) -> Values:
    """The scene's values, with all that the pane marks on them."""
    frame = scene.frame
    return Values(
        scene.scenario,
        frame.backup,
        frame.estimate,
        scene.numbers,
        selected=scene.state,
        decisions=scene.decisions(frame.backup, frame.estimate),
        lit=scene.lit,
        changed=scene.float_frame.change.changed,
        looping=_looping_states(scene),
        agent=_agent_position(scene),
        waiting=_waiting_values(scene),
        true=_values_to_compare_with(scene),
        hidden=scene.display.hidden,
        sampled=scene.tree.sampled is not None,
        masked=_value_is_the_answer(scene),
    )


def _looping_states(scene: Scene) -> Array | None:
    """A mask of the states in the loops that leave some values without a number."""
    if scene.settings.gamma != 1 or not scene.truth or not scene.truth.loops:
        return None
    is_looping = np.zeros(scene.mdp.size, bool)
    is_looping[np.concatenate(scene.truth.loops)] = True
    return is_looping


def _agent_position(scene: Scene) -> int | None:
    if scene.report.experience:
        return scene.report.experience.position
    sampler = scene.float_frame.sampler
    if sampler and scene.workbench.gathers_returns:
        return sampler.environment.position
    return None


def _waiting_values(scene: Scene) -> Waiting | None:
    sweeps = scene.frame.report.sweeps  # in fractions, if they are on
    if not sweeps or not sweeps.waiting:
        return None
    return Waiting(sweeps.waiting.v(scene.frame.backup), sweeps.next_state)


def _values_to_compare_with(scene: Scene) -> Array | None:
    """The true values, if an agent is learning weights that can only approximate them."""
    if scene.report.experience and scene.report.from_weights and scene.truth:
        return scene.truth.values
    return None


def _value_is_the_answer(scene: Scene) -> bool:
    """Whether the learner is predicting a backup whose result the selected state already has."""
    is_predicting_backup = scene.display.hidden and not scene.display.rewards
    return is_predicting_backup and not scene.tree.root.is_action and holds(scene)


def _shows_q(scene: Scene) -> bool:
    return scene.display.show_q and not scene.display.hidden


def _shows_grid(scene: Scene, values: Values) -> bool:
    if not scene.scenario.grid:
        return False
    return not _shows_q(scene) or has_compass(values)


def wanted_size(scene: Scene, values: Values) -> tuple[int, int] | None:
    """The least width and height that show a whole grid; None for anything else."""
    if not scene.scenario.grid or not _shows_grid(scene, values):
        return None
    rows, columns = scene.scenario.grid.cells.state_at.shape
    cell = cell_size(values, _shows_q(scene))
    return columns * cell.width, rows * cell.height


def value_panel(scene: Scene, width: int, height: int, values: Values) -> Panel:
    picture = _picture(scene, values, width, height)
    note = picture.note
    if picture.shows_errors:
        note = _("± how far from V*")
    if _shows_next_sweeps_actions(scene):
        note = _with_next_sweep(note, scene.frame.sweep + 1, width - _FOOTNOTE_MARGIN)
    return Panel(_title(scene), picture.canvas, [(note, "dim")])


def _picture(scene: Scene, values: Values, width: int, height: int) -> Picture:
    if scene.scenario.grid and scene.display.overview:
        return draw_overview(values, width, height)
    if _shows_grid(scene, values):
        return draw_grid(values, width, height, scene.keys, _shows_q(scene))
    if _shows_q(scene):
        return draw_q_table(values, scene.workbench.pair, width, height)
    if layout := graph_layout(values, width, height):
        return draw_graph(values, layout, width, height)
    return draw_v_table(values, width, height)


def _title(scene: Scene) -> Line:
    """Such as "Values V₃", and which table they come from if it is the other that is stored."""
    frame = scene.frame
    kind = "q" if _shows_q(scene) else "v"
    is_stored = kind == frame.estimate.kind
    name = kind.upper()
    if frame.solved:
        name += "π" if frame.backup.policy else "*"
    elif is_stored and not scene.report.experience:
        name += subscript(frame.sweep)
    title = styled(_("Values {name}"), name=[(name, kind)])
    if not is_stored:
        source = pgettext("values", "from {table}").format(table=frame.estimate.kind.upper())
        title.append((f" {source}", "dim"))
    return title


def _shows_next_sweeps_actions(scene: Scene) -> bool:
    """Beside Vₖ stand the actions that the next sweep takes, which need not earn Vₖ."""
    frame = scene.frame
    display = scene.display
    if frame.backup.policy or frame.solved or not scene.report.sweeps or frame.estimate.kind == "q":
        return False
    return scene.mdp.decides and not (display.hidden or display.show_q or display.overview)


def _with_next_sweep(note: str, sweep: int, width: int) -> str:
    """The note, and then which sweep the actions are for, if that fits."""
    for message in _("actions are greedy for sweep {sweep}"), _("actions are for sweep {sweep}"):
        addition = message.format(sweep=sweep)
        longer_note = f"{note}; {addition}" if note else addition
        if text_width(longer_note) <= width:
            return longer_note
    return note
