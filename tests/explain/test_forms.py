import random
import re
from fractions import Fraction
from functools import partial

import arithmetic
import naive
import pytest

from bellman_tui.api import prepared
from bellman_tui.explain.matrix import System, direct_solution
from bellman_tui.explain.tree import FORMS, grow
from bellman_tui.render.backup.equation import equation_panel
from bellman_tui.render.scene import Scene
from bellman_tui.workbench import table_commands
from bellman_tui.workbench.frame import carry_out
from bellman_tui.workbench.methods import sweeps
from bellman_tui.workbench.workbench import Workbench

BACKUPS = ["expectation", "optimality"]


def workbench_on(seed, most=3, **settings):
    return Workbench(
        prepared(naive.scenario(naive.random_model(seed, 7, most=most), 0.8), **settings)
    )


def trees(frame, form):
    for state in frame.mdp.whole.states:
        for action in range(len(frame.mdp.pairs(state))):
            yield grow(frame.backup, frame.estimate, state, FORMS[form], (action,))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("backup", BACKUPS)
@pytest.mark.parametrize("table", "vq")
def test_all_forms_hold_at_convergence_and_the_full_ones_not_before(seed, backup, table):
    start = workbench_on(seed, backup=backup, table=table, theta=1e-12, initial=7).frame
    done = carry_out(sweeps.sweep_to_theta, start)
    for form in FORMS:
        assert all(
            tree.now == pytest.approx(tree.root.value, abs=1e-9) for tree in trees(done, form)
        )
        early = [tree.now == pytest.approx(tree.root.value) for tree in trees(start, form)]
        assert all(early) == next(trees(start, form)).by_definition


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", "vq")
def test_the_direct_solution_agrees_with_iteration(seed, kind):
    model, frame = naive.random_model(seed, 7), workbench_on(seed, policy="uniform").frame
    v = naive.sweeps(model, 0.8, 150, naive.uniform(model))
    expected = (
        list(v.values())
        if kind == "v"
        else [naive.q(model, 0.8, v, s, a) for s in model for a in model[s]]
    )
    system = System(frame.backup, frame.estimate, kind)
    assert direct_solution(system).table == pytest.approx(expected)
    rows = map(system.row, range(system.size))
    assert [
        r + 0.8 * sum(p * expected[j] for j, p in entries.items()) for r, entries in rows
    ] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(60))
def test_rendered_terms_add_up_to_what_the_engine_writes(seed):
    rng = random.Random(seed)
    order = rng.choice(["synchronous", "in-place"])
    workbench = workbench_on(seed, rng.choice([3, 9, 70]), backup=BACKUPS[seed % 2], order=order)
    workbench.display.split = seed % 3 == 0
    for _ in range(rng.randrange(12)):
        workbench.do(sweeps.back_up_next_state)
    for state in workbench.frame.mdp.whole.states.tolist():
        workbench.select(state)
        text = str(
            equation_panel(
                Scene(workbench), rng.choice([76, 116, 196]), rng.choice([8, 14, 30])
            ).canvas
        )
        assert arithmetic.check_screen(text, 3) >= 2
        result = re.split("[=≈←]", text.splitlines()[-1])[-1].strip()
        workbench.do(partial(table_commands.back_up_state, state=state))
        assert arithmetic.evaluate(result) == pytest.approx(workbench.frame.v[state], abs=5.01e-4)


def test_folding_keeps_the_total():
    frame = table_commands.solve(Workbench(prepared("jacks-rental")).frame)
    tree = grow(frame.backup, frame.estimate, 220, FORMS["q-v"], (5, 440))
    for room in 3, 10, None:
        branches = tree.branches(tree.root, room)
        assert sum(branch.term for branch in branches) == pytest.approx(tree.root.value)
        assert sum(branch.weight for branch in branches) == pytest.approx(1)
        assert sum(branch.node.count for branch in branches) == 441
        assert (5, 440) in [branch.node.path for branch in branches]


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ("rl", "V(rl) = ⅓(−10 + 14.28125) + ⅓(8 + 0) + ⅓(−2 + 9.40625) = 6.5625"),
        ("rl --form v-q", "V(rl) = ⅓(4.28125 + 8 + 7.40625) = 6.5625"),
        ("day_job --form q-v --action stay", "Q(day_job, stay) = 0 + 1·14.28125 = 14.28125"),
        (
            "day_job --form q-q --action stay",
            "Q(day_job, stay) = 0 + ½·14.28125 + ½·14.28125 = 14.28125",
        ),
        ("rl --backup optimality", "V(rl) = max(−10 + 16, 8 + 0, −2 + 10) = 8"),
        ("rl --backup optimality --form v-q", "V(rl) = max(6, 8, 8) = 8"),
        (
            "day_job --backup optimality --form q-v --action stay",
            "Q(day_job, stay) = 0 + 1·16 = 16",
        ),
        (
            "day_job --backup optimality --form q-q --action stay",
            "Q(day_job, stay) = 0 + max(16, 16) = 16",
        ),
        (
            "deep_rl --action review --expected-reward --backup optimality",
            "= 1 + 1(0.2·6 + 0.2·8 + 0.6·10) = 9.8",
        ),
        ("day_job --exact", "= 457/32"),
    ],
)
def test_job_hunt_reads_as_in_the_book(cli, arguments, line):
    assert line in cli("explain", "job-hunt", *arguments.split()).stdout


def test_the_checker_catches_a_wrong_sum():
    for wrong in "0.8 × [ 0 + 0.9 × 0.785 ] = 0.566", "V(s) ← ½·2 + ½·4 = 3.1":
        with pytest.raises(AssertionError):
            arithmetic.check_screen(wrong, 3)
    assert arithmetic.evaluate("⅓(−10 + 13)") == Fraction(1)


def test_latex_keeps_a_folded_rows_two_numbers_apart(cli):
    text = cli("explain", "jacks-rental", "r4c4", "--form", "q-v", "--format", "latex").stdout
    assert re.search(r"more}\$ & \$[\d.]+\\quad [\d.]+\$", text)
