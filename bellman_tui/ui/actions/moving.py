"""The keys and the clicks that move the focus, the selection and the cursor."""

from collections.abc import Callable

from bellman_tui.locale import _
from bellman_tui.render.canvas.canvas import Target
from bellman_tui.render.views.matrix import selected_row, system_of
from bellman_tui.ui.controller import Controller
from bellman_tui.workbench import cursor
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.workbench import Workbench

_COLUMNS_A_SCROLL = 4
_STATES_A_PAGE = 10  # in a table of states, left and right go this far
_OVERVIEW_PIXELS = 50  # about how many steps cross the whole grid's heat map


def focus(controller: Controller, pane: Pane) -> None:
    workbench = controller.workbench
    workbench.display.pane = pane
    workbench.display.unshift()
    if pane is not Pane.VALUES and workbench.display.view == "backup":
        workbench.cursor = cursor.first_term(workbench.tree())


def next_pane(controller: Controller, step: int) -> None:
    panes = list(Pane)
    place = panes.index(controller.workbench.display.pane) + step
    focus(controller, panes[place % len(panes)])


def next_action(controller: Controller, step: int) -> None:
    controller.workbench.next_action(step)


def follow(controller: Controller) -> None:
    workbench = controller.workbench
    workbench.follow()
    controller.say(
        _("Followed to {state}. {keys.retrace} returns to {earlier_state}."),
        state=workbench.frame.mdp.states[workbench.state],
        earlier_state=workbench.trail[-1].state,
    )


def retrace(controller: Controller) -> None:
    controller.workbench.retrace()


def click(controller: Controller, targets: list[Target]) -> None:
    workbench = controller.workbench
    for kind, subject in targets:
        if kind == "state" and subject >= 0:
            workbench.select(subject)
        elif kind == "term":
            workbench.select(workbench.state, subject)
        elif kind == "command":
            controller.host.run_command(subject)


def wheel(controller: Controller, pane: Pane, down: int) -> None:
    if pane is not controller.workbench.display.pane:
        focus(controller, pane)
    arrow(controller, 0, down)


def arrow(controller: Controller, right: int, down: int) -> None:
    display = controller.workbench.display
    if display.pane is Pane.VALUES:
        _among_values(controller, right, down)
    else:
        _ARROWS_BY_VIEW.get(display.view, _scroll)(controller, right, down)


def _among_values(controller: Controller, right: int, down: int) -> None:
    workbench = controller.workbench
    scenario = workbench.frame.scenario
    state = workbench.state
    if grid := scenario.grid:
        cells_a_step = 1
        if workbench.display.overview:
            cells_a_step = max(max(grid.cells.state_at.shape) // _OVERVIEW_PIXELS, 1)
        for _cell in range(cells_a_step):
            state = cursor.along_grid(grid, state, right, down)
        workbench.select(state)
        return
    targets = controller.host.picture().targets
    nodes = [box for box, (kind, _subject) in targets if kind == "node"]
    if len(nodes) == scenario.mdp.size:
        # A terminal's cell is about twice as high as it is wide.
        centres = [(box.x + box.width / 2, 2.0 * box.y) for box in nodes]
        workbench.select(cursor.nearest_towards(centres, state, right, down))
    else:
        _to_row(workbench, down + _STATES_A_PAGE * right)


def _to_row(workbench: Workbench, down: int) -> None:
    last_state = workbench.frame.mdp.size - 1
    workbench.select(min(max(workbench.state + down, 0), last_state))


def _scroll(controller: Controller, right: int, down: int) -> None:
    pane = controller.workbench.display.pane
    controller.host.scroll_pane(pane, _COLUMNS_A_SCROLL * right, down)


def _in_backup(controller: Controller, right: int, down: int) -> None:
    workbench = controller.workbench
    move = cursor.in_diagram if workbench.display.pane is Pane.UPPER else cursor.in_equation
    workbench.cursor = move(controller.scene.tree, right, down)


def _in_matrix(controller: Controller, right: int, down: int) -> None:
    workbench = controller.workbench
    display = workbench.display
    scene = controller.scene
    system = system_of(scene)
    row = selected_row(scene, system)
    if right:
        _scroll(controller, right, 0)
        column = min(max(row + display.shifted_columns + right, 0), system.size - 1)
        display.shifted_columns = column - row
    elif display.pane is Pane.UPPER:
        _scroll(controller, 0, down)
    elif system.kind == "v":
        _to_row(workbench, down)
    else:
        pair = min(max(row + down, 0), system.size - 1)
        state = system.state(pair)
        workbench.select(state, (pair - scene.mdp.pairs(state).start,))


def _in_convergence(controller: Controller, right: int, down: int) -> None:
    """Left and right go through the sweeps."""
    if down:
        _scroll(controller, 0, down)
    elif right < 0:
        controller.host.run_command("back")
    elif controller.workbench.history.can_go_forward:
        controller.host.run_command("forward")
    else:
        controller.host.run_command("step")


def _in_gammas(controller: Controller, right: int, down: int) -> None:
    if down:
        _to_row(controller.workbench, down)
    else:
        controller.host.run_command("next_switch" if right > 0 else "previous_switch")


def _in_episodes(controller: Controller, right: int, down: int) -> None:
    _scroll(controller, right, down)
    controller.workbench.display.shifted_rows += down


def _in_policy(controller: Controller, right: int, down: int) -> None:
    if down and controller.workbench.display.pane is Pane.LOWER:
        _to_row(controller.workbench, down)
    else:
        controller.host.run_command("next_action" if right + down > 0 else "previous_action")


# In a view that is not listed, the arrows scroll.
_ARROWS_BY_VIEW: dict[str, Callable[[Controller, int, int], None]] = {
    "backup": _in_backup,
    "matrix": _in_matrix,
    "convergence": _in_convergence,
    "gammas": _in_gammas,
    "episodes": _in_episodes,
    "policy": _in_policy,
}
