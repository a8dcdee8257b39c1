"""Fold, never clip: at 80×24 no pane of a bundled scenario has to scroll."""

import pytest

import bellman_tui as bt
from bellman_tui.explain.tree import FORMS
from bellman_tui.formats.load import bundled_names
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen import draw_screen
from bellman_tui.render.views.table import VIEWS
from bellman_tui.workbench import setting_up, sweeping
from bellman_tui.workbench.bench import Bench
from bellman_tui.workbench.jobs import Studies


@pytest.mark.parametrize("backup", ["optimality", "expectation"])
@pytest.mark.parametrize("name", [name for name in bundled_names() if name != "maze"])
def test_every_view_and_form_fits(name, backup):
    bench, studies = Bench(bt.load(name)), Studies()
    bench.do(lambda frame: setting_up.configure(frame, backup=backup))
    bench.do(sweeping.sweep)
    bench.display.direct = True
    live = bench.frame.mdp.live.tolist()
    states = live[:: max(len(live) // 3, 1)]
    screens = [("backup", form, state) for form in FORMS for state in states]
    for view, form, state in screens + [(view, "v-v", bench.state) for view in VIEWS]:
        bench.display.view, bench.display.form = view, form
        bench.select(state)
        screen = str(draw_screen(Scene(bench, studies), 80, 24))
        assert "z zooms" not in screen, screen
    bench.display.view, bench.display.show_q = "matrix", True
    screen = str(draw_screen(Scene(bench, studies), 80, 24))
    assert "z zooms" not in screen, screen


def test_the_matrix_window_shows_where_the_selected_row_leads():
    bench = Bench(bt.load("maze"))  # the cells above and below are hundreds of columns away
    bench.display.view = "matrix"
    screen = str(draw_screen(Scene(bench), 80, 24)).splitlines()
    heads = next(line for line in screen if " P " in line and "rest" in line)
    assert {"r153c153", "r154c154", "r155c153"} <= {*heads.split()}
