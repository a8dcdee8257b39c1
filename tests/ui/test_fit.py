"""Fold, never clip: at 80×24 no pane of a bundled scenario has to scroll."""

import pytest

import bellman_tui as bt
from bellman_tui.explain.tree import FORMS
from bellman_tui.formats.load import bundled_names
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen.screen import draw_screen
from bellman_tui.render.views.table import VIEWS
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.display import Pane
from bellman_tui.workbench.jobs import ResultCache
from bellman_tui.workbench.methods import sweeps
from bellman_tui.workbench.workbench import Workbench


def check_fit(scene):
    for placed in draw_screen(scene, 80, 24).panes.values():
        assert placed.overflow == (0, 0), str(placed.panel.canvas)


@pytest.mark.parametrize("backup", ["optimality", "expectation"])
@pytest.mark.parametrize("name", [name for name in bundled_names() if name != "maze"])
def test_every_view_and_form_fits(name, backup):
    workbench, results = Workbench(bt.load(name)), ResultCache()
    workbench.do(lambda frame: setting_up.configure(frame, backup=backup))
    workbench.do(sweeps.sweep)
    workbench.display.direct = True
    live = workbench.frame.mdp.live.tolist()
    states = live[:: max(len(live) // 3, 1)]
    screens = [("backup", form, state) for form in FORMS for state in states]
    for view, form, state in screens + [(view, "v-v", workbench.state) for view in VIEWS]:
        workbench.display.view, workbench.display.form = view, form
        workbench.select(state)
        check_fit(Scene(workbench, results))
    workbench.display.view, workbench.display.show_q = "matrix", True
    check_fit(Scene(workbench, results))


def test_the_matrix_window_shows_where_the_selected_row_leads():
    workbench = Workbench(bt.load("maze"))  # the cells above and below are hundreds of columns away
    workbench.display.view = "matrix"
    screen = str(draw_screen(Scene(workbench), 80, 24).panes[Pane.LOWER].panel.canvas).splitlines()
    heads = next(line for line in screen if " P " in line and "rest" in line)
    assert {"r153c153", "r154c154", "r155c153"} <= {*heads.split()}
