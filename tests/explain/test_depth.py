"""Trees of more than one move: their values, their size, and the cursor in them."""

import math
from dataclasses import replace
from fractions import Fraction

import naive
import numpy as np
import pytest

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.explain.tree import FORMS, grow
from bellman_tui.formats.load import load
from bellman_tui.model.policy import uniform
from bellman_tui.model.problem import Objective, Problem
from bellman_tui.workbench import cursor

GAMMA = Fraction(4, 5)


def backup_of(scenario, expectation=False, exact=False, gamma=float(GAMMA)):
    problem = Problem(scenario.mdp, gamma)
    policy = uniform(scenario.mdp) if expectation else None
    if exact:
        return Backup(problem.exact, policy and policy.exact)
    return Backup(problem, policy)


def from_zeros(name, state, form, moves, cursor=(), **options):
    backup = backup_of(load(name))
    estimate = Estimate("v", backup.mdp.zeros())
    return grow(backup, estimate, state, FORMS[form], cursor, moves=moves, **options)


def nodes(tree):
    return [tree.node(path) for path in tree.graph]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("expectation", [False, True])
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("form", FORMS)
def test_every_node_has_the_value_of_the_sweeps_below_it(seed, expectation, exact, form):
    model = naive.random_model(seed, 7)
    backup = backup_of(naive.scenario(model), expectation, exact)
    mdp = backup.mdp
    start = {s: Fraction(i - 3) if model[s] else 0 for i, s in enumerate(model)}
    table = np.array([start[name] for name in mdp.states], object if exact else float)
    policy = naive.uniform(model) if expectation else None
    swept = [naive.sweeps(model, GAMMA, count, policy, start=start) for count in range(7)]
    for moves in 1, 2, 5:
        # Leaves that are Q are derived from the table by half a backup more.
        sweeps = moves + 1 if form == "q-q" else moves
        for state in mdp.live.tolist():
            tree = grow(backup, Estimate("v", table), state, FORMS[form], moves=moves)
            assert tree.depth == (2 * moves if form in ("v-v", "q-q") else 2 * moves - 1)
            for node in nodes(tree):
                name = mdp.states[node.state]
                left = sweeps - len(node.path) // 2
                if node.is_action:
                    expected = naive.q(model, GAMMA, swept[left - 1], name, node.name)
                else:
                    expected = swept[left][name]
                assert node.value == (expected if exact else pytest.approx(float(expected)))


@pytest.mark.parametrize("expectation", [False, True])
def test_each_family_makes_its_parents_value_however_it_is_folded(expectation):
    backup = backup_of(naive.scenario(naive.random_model(3, 7, most=70)), expectation, exact=True)
    tree = grow(backup, Estimate("v", backup.mdp.zeros()), 1, FORMS["v-v"], moves=3)
    parents = [node for node in nodes(tree) if tree.branches(node)]
    assert len(parents) >= 6
    for node in parents:
        for most in 2, 5, None:
            terms = [branch.term for branch in tree.branches(node, most)]
            combine = sum if expectation or node.is_action else max
            assert combine(terms) == node.value


def test_nothing_follows_an_ending():
    model = naive.as_table(load("exits-4x3").mdp)
    swept = naive.sweeps(model, float(GAMMA), 4)
    for state, name in enumerate(load("exits-4x3").mdp.states):
        assert from_zeros("exits-4x3", state, "v-v", 4).root.value == pytest.approx(swept[name])


@pytest.mark.parametrize(("moves", "expected"), [(1, 0), (2, math.inf), (3, math.nan)])
def test_infinite_leaves_count_once_they_are_in_reach(moves, expected):
    model = {
        "a": {"go": [(1, "b", 0)]},
        "b": {"go": [(0.5, "up", 0), (0.5, "c", 0)]},
        "c": {"go": [(1, "down", 0)]},
        "up": {"go": [(1, "up", 1)]},
        "down": {"go": [(1, "down", -1)]},
    }
    backup = backup_of(naive.scenario(model), gamma=1.0)
    values = {"up": math.inf, "down": -math.inf}
    table = np.array([values.get(name, 0.0) for name in backup.mdp.states])
    tree = grow(backup, Estimate("v", table), 0, FORMS["v-v"], moves=moves)
    assert tree.root.value == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize(("name", "state", "moves"), [("exits-4x3", 7, 50), ("gambler", 50, 50)])
def test_the_graph_grows_with_the_moves_and_not_with_the_paths(name, state, moves):
    tree = from_zeros(name, state, "v-v", moves)
    assert len(tree.graph) < 61 * tree.depth


def test_the_cursors_and_the_sampled_path_are_grown_to_their_ends():
    sampled, at = (0, 0) * 600, (1, 0) * 20
    tree = from_zeros("forest", 0, "v-v", 600, at, sampled=sampled)
    assert tree.node(sampled).branches == 0
    assert tree.open[: len(at)] == at
    assert len(tree.open) == tree.depth - 1


def test_costs_fold_to_the_least():
    model = {"s": {f"a{cost}": [(1, "end", cost)] for cost in (5, 1, 4, 2, 3)}, "end": {}}
    problem = replace(backup_of(naive.scenario(model)).problem, objective=Objective.COST)
    backup, estimate = Backup(problem), Estimate("v", problem.mdp.zeros())
    tree = grow(backup, estimate, 0, FORMS["v-v"])
    assert [branch.term for branch in tree.branches(tree.root, 3)] == [1, 2, 3]
    assert tree.node(tree.open).name == grow(backup, estimate, 0, FORMS["q-v"]).root.name == "a1"


def test_the_cursor_goes_down_to_the_leaves_and_keeps_its_level_sideways():
    def moved(move, at, right, down):
        return move(from_zeros("racing", 0, "v-v", 3, at), right, down)

    at = ()
    for _ in range(9):
        at = moved(cursor.in_diagram, at, 0, 1)
    assert len(at) == 6
    assert moved(cursor.in_diagram, at, 0, -1) == at[:-1]
    # From cool, slow has one outcome and fast has two.
    assert moved(cursor.in_diagram, (0, 0, 1, 1), 1, 0) == (1, 0, 0, 0)
    assert moved(cursor.in_diagram, (1, 0, 0, 0), -1, 0) == (0, 0, 1, 1)
    assert moved(cursor.in_equation, (1, 0, 1, 0), 0, 1) == (1, 0, 1, 1)
    assert moved(cursor.in_equation, (1, 0, 0, 0), 1, 0) == (1, 0, 1, 0)


@pytest.mark.parametrize("form", FORMS)
def test_the_window_keeps_the_cursor_in_sight(form):
    for length in range(2, 18):
        tree = from_zeros("racing", 0, form, 9, (0,) * length)
        for most in 2, 3, 4, 9:
            top, depth = tree.window(most)
            assert len(top.path) < length <= len(top.path) + depth <= tree.leaf_level
