"""Trees of several moves on the screen and in the exports: they fold, and they add up."""

import random
import re

import arithmetic
import naive
import pytest

from bellman_tui.api import prepared
from bellman_tui.explain.tree import FORMS, grow
from bellman_tui.render.backup.diagram import diagram_panel
from bellman_tui.render.backup.equation import equation_panel
from bellman_tui.render.backup.terms import fold
from bellman_tui.render.export.worked_solution import WORKED
from bellman_tui.render.scene import Scene
from bellman_tui.workbench import cursor
from bellman_tui.workbench.workbench import Workbench


def unrolled(scenario, state, form, moves, at=(), split=False, **settings):
    scene = Scene(Workbench(prepared(scenario, **settings)))
    frame = scene.frame
    scene.state = state
    at = cursor.valid(scene.mdp, state, at)
    scene.tree = grow(
        frame.backup, frame.estimate, state, FORMS[form], at, moves=moves, split=split
    )
    return scene


def random_scene(seed):
    rng = random.Random(seed)
    model = naive.scenario(naive.random_model(seed, 7, most=rng.choice([2, 3, 9, 70])), 0.8)
    return unrolled(
        model,
        rng.choice(model.mdp.live.tolist()),
        rng.choice(list(FORMS)),
        rng.choice([2, 3, 50]),
        at=tuple(rng.randrange(2) for _ in range(rng.randrange(12))),
        split=seed % 3 == 0,
        backup=rng.choice(["expectation", "optimality"]),
        initial=2,
    )


@pytest.mark.parametrize("seed", range(60))
def test_the_panes_add_up_fit_and_show_the_cursor(seed):
    scene = random_scene(seed)
    tree = scene.tree
    for width, height in (76, 14), (116, 18), (196, 30):
        diagram = diagram_panel(scene, width, height)
        equation = equation_panel(scene, width, height)
        assert arithmetic.check_screen(str(equation.canvas), 3) >= 1
        assert (diagram.canvas.width, diagram.canvas.height) == (width, height)
        assert equation.canvas.width == width
        if len(tree.root.path) < len(tree.cursor) <= tree.leaf_level:
            assert diagram.focus and equation.focus


@pytest.mark.parametrize("seed", range(30))
def test_each_family_in_the_table_makes_its_parents_value(seed):
    tree = random_scene(seed).tree

    def check(parent, family):
        terms = [shown.branch.term for shown in family]
        value = max(terms) if family[0].branch.weight is None else sum(terms)
        if parent.reward is not None:
            value = parent.reward + 0.8 * value
        assert value == pytest.approx(parent.value)
        for shown in family:
            if shown.family:
                check(shown.branch.node, shown.family)

    top, depth = tree.window()
    for rows in 2, 9, 40:
        family = fold(tree, top, depth, rows)
        check(top, family)
        assert sum(shown.rows for shown in family) <= rows + depth


@pytest.mark.parametrize("seed", range(12))
def test_every_export_is_well_formed(seed):
    scene = random_scene(seed)
    text, markdown, latex = (WORKED[kind].write(scene) for kind in ("text", "markdown", "latex"))
    assert arithmetic.check_screen(text, 3) >= 2
    assert len({line.count("|") for line in markdown.splitlines() if line.startswith("|")}) == 1
    assert latex.isascii()
    assert latex.count("{") == latex.count("}")
    assert len({line.count("&") for line in latex.splitlines() if "&" in line}) == 1


def test_two_moves_are_written_out_in_full():
    text = WORKED["text"].write(unrolled("racing", 0, "v-v", 2, backup="optimality"))
    assert (
        "V₂(s) ← maxₐ Σ p(s′,r|s,a) [ r + γ maxₐ′ Σ p(s′′,r′|s′,a′) [ r′ + γ V₀(s′′) ] ]\n" in text
    )
    assert "V(cool) ← max(1 + max(1, 2), 0.5(2 + max(1, 2)) + 0.5(2 + max(1, −10))) = 3.5\n" in text


def test_a_window_on_fifty_moves_says_where_it_is():
    scene = unrolled("racing", 0, "v-v", 50, at=(0,) * 20, backup="optimality")
    for panel in diagram_panel(scene, 116, 18), equation_panel(scene, 116, 18):
        assert re.search(r"(move|moves 9 to) 10 of 50, from cool", str(panel.canvas))
    assert "… V₀(s₅₀)" in str(equation_panel(scene, 116, 18).canvas)
