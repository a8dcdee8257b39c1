"""What the keys that step, move and change the display do."""

from functools import partial

from bellman_tui.explain.tree import FORMS
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import rational
from bellman_tui.model.scenario import Move
from bellman_tui.render import numbers
from bellman_tui.render.canvas import Target
from bellman_tui.render.views.table import VIEWS
from bellman_tui.ui.desk import SPEEDS, Desk
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import cursor, sampling, setting_up, sweeping
from bellman_tui.workbench.bench import Arrival
from bellman_tui.workbench.discounts import next_switch
from bellman_tui.workbench.frame import Frame


def back_up_here(desk: Desk) -> None:
    """An exact backup of the selected state; or, when learning, a move picked by hand."""
    frame, state, do = desk.bench.frame, desk.bench.state, desk.pinned()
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
            desk.offer(title, items)

    def actions(title: str, of: int, then: partial[None]) -> None:
        choose(title, [Item(mdp.action_name(k), "", "", partial(then, k)) for k in mdp.pairs(of)])

    def outcomes(pair: int) -> None:
        given = desk.scene.numbers.given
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


def back(desk: Desk) -> None:
    desk.play(False)
    desk.later(desk.bench.back, "b")


def reset(desk: Desk) -> None:
    desk.play(False)
    desk.do(setting_up.reset)


def toggle_play(desk: Desk) -> None:
    bench = desk.bench
    if (
        not desk.playing
        and bench.frame.settled
        and bench.frame.settings.method == "sweeps"
        and not bench.gathers_returns
    ):
        raise InputError("the values have settled; r resets, and space still sweeps")
    desk.play(not desk.playing)
    desk.tick()


def change_speed(desk: Desk, step: int) -> None:
    desk.speed = min(max(desk.speed + step, 0), len(SPEEDS) - 1)
    desk.play(desk.playing)
    desk.bench.message = f"Play runs at {SPEEDS[desk.speed]:g} steps a second."


def nudge_gamma(desk: Desk, step: int) -> None:
    """By 0.05, and by 0.01 above 0.95, where small steps matter."""

    def nudge(frame: Frame) -> Frame:
        now = rational(frame.settings.gamma) * 100
        stops = [
            stop for stop in (*range(0, 95, 5), *range(95, 101))[::step] if (stop - now) * step > 0
        ]
        if not stops:
            raise InputError("γ stays between 0 and 1")
        return setting_up.configure(frame, gamma=stops[0] / 100)

    desk.do(nudge)


def switch_backup(frame: Frame) -> Frame:
    other = "expectation" if frame.settings.backup == "optimality" else "optimality"
    return setting_up.configure(frame, backup=other)


def jump_to_switch(desk: Desk, step: int) -> None:
    bench = desk.bench

    def work() -> Arrival:
        gamma, switch = next_switch(bench.frame.mdp, bench.frame.settings.gamma, step)

        def arrive() -> None:
            bench.do(partial(setting_up.configure, gamma=gamma))
            bench.select(bench.state if bench.state in switch.states else int(switch.states[0]))
            bench.display.view = "gammas"
            bench.message = f"At γ = {numbers.gamma(gamma)} the rival actions tie. C solves there."

        return arrive

    desk.later(work)


def arrow(desk: Desk, right: int, down: int) -> None:
    bench, scene = desk.bench, desk.scene
    if bench.display.pane:
        if key := VIEWS[bench.display.view].arrow(scene, right, down):
            desk.host.press(key)
        return
    scenario, state = scene.scenario, bench.state
    drawn = [box for box, (kind, _) in desk.host.picture().targets if kind == "node"]
    if scenario.grid:
        pixel = max(*scenario.grid.cells.state_at.shape, 50) // 50
        for _ in range(pixel if bench.display.overview else 1):
            state = cursor.along_grid(scenario.grid, state, right, down)
    elif len(drawn) == scene.mdp.size:
        state = cursor.nearest_towards(
            [(b.x + b.width / 2, 2.0 * b.y) for b in drawn], state, right, down
        )
    else:
        state = min(max(state + down + 10 * right, 0), scene.mdp.size - 1)
    bench.select(state)


def focus(desk: Desk, pane: int) -> None:
    bench = desk.bench
    bench.display.pane, bench.display.scroll = pane % 3, (0, 0)
    if bench.display.pane and bench.display.view == "backup":
        bench.cursor = cursor.first_term(bench.tree())


def click(desk: Desk, targets: list[Target], wheel: int) -> None:
    for kind, what in targets:
        if kind == "pane" and what != desk.bench.display.pane:
            focus(desk, what)
        elif kind == "state" and what >= 0 and not wheel:
            desk.bench.select(what)
        elif kind == "term" and not wheel:
            desk.bench.select(desk.bench.state, what)
        elif kind == "key" and not wheel:
            desk.host.press(what)
    if wheel:
        arrow(desk, 0, wheel)


def show_view(desk: Desk, name: str) -> None:
    display = desk.bench.display
    display.view, display.scroll = name, (0, 0)
    display.pane = display.pane or 2 * display.zoomed
    desk.studies.retry()


def next_form(desk: Desk) -> None:
    bench, forms = desk.bench, list(FORMS)
    if bench.update:
        raise InputError("a sampled backup has one form; select another state to see the others")
    bench.display.form = forms[(forms.index(bench.display.form) + 1) % len(forms)]
    bench.display.view, bench.cursor = "backup", bench.cursor[:1]


def toggle(desk: Desk, name: str) -> None:
    display = desk.bench.display
    setattr(display, name, not getattr(display, name))


def toggle_exact(desk: Desk) -> None:
    if not desk.bench.display.exact:
        desk.bench.history.exact_recipe()  # says why not
    toggle(desk, "exact")


def toggle_overview(desk: Desk) -> None:
    if not desk.bench.frame.scenario.grid:
        raise InputError("only a grid has a heat map of the whole")
    toggle(desk, "overview")


def toggle_notation(desk: Desk) -> None:
    view = desk.bench.display.view
    if view not in ("backup", "matrix"):
        raise InputError("only the backup and matrix views (1, 2) have another notation")
    toggle(desk, "equations" if view == "matrix" else "split")


def solve_directly(desk: Desk) -> None:
    display = desk.bench.display
    display.direct = display.view != "matrix" or not display.direct
    show_view(desk, "matrix")
