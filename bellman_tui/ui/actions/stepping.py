"""What the keys that step, move and change the display do."""

from functools import partial

from bellman_tui.explain.tree import FORMS
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import rational
from bellman_tui.model.scenario import Move
from bellman_tui.render import numbers
from bellman_tui.render.canvas.canvas import Target
from bellman_tui.render.views.table import VIEWS
from bellman_tui.ui.controller import SPEEDS, Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import cursor, sampling, setting_up, sweeping
from bellman_tui.workbench.discounts import next_switch
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.workbench import Completion


def back_up_here(controller: Controller) -> None:
    """An exact backup of the selected state; or, when learning, a move picked by hand."""
    frame, state, do = controller.workbench.frame, controller.workbench.state, controller.pinned()
    if frame.weights is not None:
        raise InputError("a linear estimate changes every state at once; space sweeps")
    if not frame.learner or frame.mdp.terminal[state]:
        do(partial(sweeping.one_state, state=state))
        return
    mdp, needs_next = frame.mdp, frame.learner.needs_next_action

    def choose(title: str, items: list[Item]) -> None:
        if len(items) == 1:
            items[0].choose()
        else:
            controller.offer(title, items)

    def actions(title: str, of: int, then: partial[None]) -> None:
        choose(title, [Item(mdp.action_name(k), "", "", partial(then, k)) for k in mdp.pairs(of)])

    def outcomes(pair: int) -> None:
        given = controller.scene.numbers.given
        items = [
            Item(
                mdp.next_name(i),
                f"p {given(mdp.probability[i])}, r {given(mdp.reward[i])}",
                "",
                partial(happen, pair, i),
            )
            for i in mdp.outcomes(pair)
        ]
        choose("What happens?", items)

    def happen(pair: int, outcome: int) -> None:
        move = Move(pair, outcome, float(mdp.reward[outcome]))
        if needs_next and not mdp.ends[outcome]:
            actions("Which action comes next?", int(mdp.next_state[outcome]), partial(make, move))
        else:
            make(move, -1)

    def make(move: Move, then: int) -> None:
        do(partial(sampling.learn, act=partial(sampling.one_move, move=move, then=then)))

    actions(f"Which action in {mdp.states[state]}?", state, partial(outcomes))


def back(controller: Controller) -> None:
    controller.play(False)
    controller.later(controller.workbench.back, "b")


def reset(controller: Controller) -> None:
    controller.play(False)
    controller.do(setting_up.reset)


def toggle_play(controller: Controller) -> None:
    workbench = controller.workbench
    if (
        not controller.playing
        and workbench.frame.settled
        and workbench.frame.settings.method == "sweeps"
        and not workbench.gathers_returns
    ):
        raise InputError("the values have settled; r resets, and space still sweeps")
    controller.play(not controller.playing)
    controller.tick()


def change_speed(controller: Controller, step: int) -> None:
    controller.speed = min(max(controller.speed + step, 0), len(SPEEDS) - 1)
    controller.play(controller.playing)
    controller.workbench.message = f"Play runs at {SPEEDS[controller.speed]:g} steps a second."


def nudge_gamma(controller: Controller, step: int) -> None:
    """By 0.05, and by 0.01 above 0.95, where small steps matter."""

    def nudge(frame: Frame) -> Frame:
        now = rational(frame.settings.gamma) * 100
        stops = [
            stop for stop in (*range(0, 95, 5), *range(95, 101))[::step] if (stop - now) * step > 0
        ]
        if not stops:
            raise InputError("γ stays between 0 and 1")
        return setting_up.configure(frame, gamma=stops[0] / 100)

    controller.do(nudge)


def switch_backup(frame: Frame) -> Frame:
    other = "expectation" if frame.settings.backup == "optimality" else "optimality"
    return setting_up.configure(frame, backup=other)


def jump_to_switch(controller: Controller, step: int) -> None:
    workbench = controller.workbench

    def work() -> Completion:
        gamma, switch = next_switch(workbench.frame.mdp, workbench.frame.settings.gamma, step)

        def complete() -> None:
            workbench.do(partial(setting_up.configure, gamma=gamma))
            workbench.select(
                workbench.state if workbench.state in switch.states else int(switch.states[0])
            )
            workbench.display.view = "gammas"
            workbench.message = (
                f"At γ = {numbers.gamma(gamma)} the rival actions tie. C solves there."
            )

        return complete

    controller.later(work)


def arrow(controller: Controller, right: int, down: int) -> None:
    workbench, scene = controller.workbench, controller.scene
    if workbench.display.pane:
        if key := VIEWS[workbench.display.view].arrow(scene, right, down):
            controller.host.press(key)
        return
    scenario, state = scene.scenario, workbench.state
    drawn = [box for box, (kind, _) in controller.host.picture().targets if kind == "node"]
    if scenario.grid:
        pixel = max(*scenario.grid.cells.state_at.shape, 50) // 50
        for _ in range(pixel if workbench.display.overview else 1):
            state = cursor.along_grid(scenario.grid, state, right, down)
    elif len(drawn) == scene.mdp.size:
        state = cursor.nearest_towards(
            [(b.x + b.width / 2, 2.0 * b.y) for b in drawn], state, right, down
        )
    else:
        state = min(max(state + down + 10 * right, 0), scene.mdp.size - 1)
    workbench.select(state)


def focus(controller: Controller, pane: int) -> None:
    workbench = controller.workbench
    workbench.display.pane, workbench.display.scroll = pane % 3, (0, 0)
    if workbench.display.pane and workbench.display.view == "backup":
        workbench.cursor = cursor.first_term(workbench.tree())


def click(controller: Controller, targets: list[Target], wheel: int) -> None:
    for kind, what in targets:
        if kind == "pane" and what != controller.workbench.display.pane:
            focus(controller, what)
        elif kind == "state" and what >= 0 and not wheel:
            controller.workbench.select(what)
        elif kind == "term" and not wheel:
            controller.workbench.select(controller.workbench.state, what)
        elif kind == "key" and not wheel:
            controller.host.press(what)
    if wheel:
        arrow(controller, 0, wheel)


def show_view(controller: Controller, name: str) -> None:
    display = controller.workbench.display
    display.view, display.scroll = name, (0, 0)
    display.pane = display.pane or 2 * display.zoomed
    controller.results.retry()


def next_form(controller: Controller) -> None:
    workbench, forms = controller.workbench, list(FORMS)
    if workbench.update:
        raise InputError("a sampled backup has one form; select another state to see the others")
    workbench.display.form = forms[(forms.index(workbench.display.form) + 1) % len(forms)]
    workbench.display.view, workbench.cursor = "backup", workbench.cursor[:1]


def toggle(controller: Controller, name: str) -> None:
    display = controller.workbench.display
    setattr(display, name, not getattr(display, name))


def toggle_exact(controller: Controller) -> None:
    if not controller.workbench.display.exact:
        controller.workbench.history.exact_recipe()  # says why not
    toggle(controller, "exact")


def toggle_overview(controller: Controller) -> None:
    if not controller.workbench.frame.scenario.grid:
        raise InputError("only a grid has a heat map of the whole")
    toggle(controller, "overview")


def toggle_notation(controller: Controller) -> None:
    view = controller.workbench.display.view
    if view not in ("backup", "matrix"):
        raise InputError("only the backup and matrix views (1, 2) have another notation")
    toggle(controller, "equations" if view == "matrix" else "split")


def solve_directly(controller: Controller) -> None:
    display = controller.workbench.display
    display.direct = display.view != "matrix" or not display.direct
    show_view(controller, "matrix")
