"""The value pane and the views, drawn without the app."""

from dataclasses import replace
from itertools import pairwise

import pytest

from bellman_tui.api import prepared
from bellman_tui.locale import KeyNames
from bellman_tui.render.canvas.canvas import Box
from bellman_tui.render.canvas.text import plain
from bellman_tui.render.scene import Scene
from bellman_tui.render.values.panel import value_panel, values_of
from bellman_tui.render.values.router import Router
from bellman_tui.render.views import convergence, gammas, policy
from bellman_tui.workbench.workbench import Workbench


def scene_of(name):
    """Its keys are spelt as their commands."""
    return Scene(Workbench(prepared(name)), keys=KeyNames())


@pytest.mark.parametrize(
    ("draw", "note"),
    [
        (convergence.plot_panel, "┆ is now; left right in this pane scrub"),
        (gammas.side_by_side_panel, "discounts changes them"),
        (policy.why_not_panel, "previous_action next_action pick an action; edit takes it"),
    ],
)
def test_footnotes_take_their_keys_from_the_scene(draw, note):
    assert plain(draw(scene_of("student"), 80, 20).footnote) == note


@pytest.mark.parametrize("name", ["exits-4x3", "student", "gambler"])
def test_the_error_sign_is_explained_where_errors_are_shown(name):
    scene = scene_of(name)
    values = values_of(scene)
    assert "±" not in plain(value_panel(scene, 90, 30, values).footnote)
    panel = value_panel(scene, 90, 30, replace(values, true=values.v + 1))
    assert "±1.0" in str(panel.canvas)
    assert "± how far from V*" in plain(panel.footnote)


def test_a_route_goes_round_a_node_in_its_way():
    nodes = [Box(0, 2, 5, 2), Box(10, 2, 5, 2), Box(20, 2, 5, 2)]
    route = Router(nodes, Box(0, 0, 25, 6)).add(0, 2)
    assert nodes[0].holds(*route[0])
    assert nodes[2].holds(*route[-1])
    assert not any(nodes[1].holds(*point) for point in route)
    assert all(abs(x - u) + abs(y - v) == 1 for (x, y), (u, v) in pairwise(route))


def test_there_is_no_route_past_a_node_that_fills_the_pane():
    nodes = [Box(0, 0, 5, 2), Box(10, 0, 5, 2), Box(20, 0, 5, 2)]
    assert Router(nodes, Box(0, 0, 25, 2)).add(0, 2) is None
