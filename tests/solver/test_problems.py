"""Costs and horizons, against a plain loop over the model."""

import math
import subprocess
import sys
from fractions import Fraction

import naive
import numpy as np
import pytest

import bellman_tui as bt
from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.policy import uniform
from bellman_tui.model.problem import Objective, Problem
from bellman_tui.model.progress import Cancelled, listening
from bellman_tui.solver.answer import Answer, for_json
from bellman_tui.solver.decisions import decide
from bellman_tui.solver.truth import truth

BEST = {Objective.REWARD: max, Objective.COST: min}
WAIT_OR_GO = {"a": {"wait": [(1, "a", 0)], "go": [(1, "end", 1)]}, "end": {}}

both_numbers = pytest.mark.parametrize("exact", [False, True], ids=["floats", "fractions"])
both_backups = pytest.mark.parametrize("evaluates", [False, True], ids=["optimal", "uniform"])


def backup_of(model, gamma, objective, horizon=None, exact=False, evaluates=False):
    problem = Problem(naive.scenario(model).mdp, float(gamma), objective, horizon)
    policy = uniform(problem.mdp) if evaluates else None
    if exact:
        return Backup(problem.exact, policy and policy.exact)
    return Backup(problem, policy)


def plain_backups(model, gamma, objective, count, evaluates=False):
    """V and Q after `count` backups from 0."""
    v = dict.fromkeys(model, 0)
    q = {state: dict.fromkeys(actions, 0) for state, actions in model.items()}
    for _ in range(count):
        for state, actions in model.items():
            q[state] = {action: naive.q(model, gamma, v, state, action) for action in actions}
        for state, row in q.items():
            if row and evaluates:
                v[state] = sum(row.values()) / Fraction(len(row))
            elif row:
                v[state] = BEST[objective](row.values())
    return v, q


def best_actions(q, objective, within=0):
    best = {state: BEST[objective](row.values(), default=0) for state, row in q.items()}
    return {
        state: [action for action in row if abs(row[action] - best[state]) <= within]
        for state, row in q.items()
    }


def with_signs_changed(model):
    return {
        state: {
            action: [(p, after, -r) for p, after, r in outcomes]
            for action, outcomes in actions.items()
        }
        for state, actions in model.items()
    }


def has_negative_zero(table):
    table = np.asarray(table, float)
    return np.signbit(table[table == 0]).any()


@both_numbers
@both_backups
@pytest.mark.parametrize("objective", Objective)
@pytest.mark.parametrize("gamma", [0, Fraction(9, 10), 1], ids=str)
@pytest.mark.parametrize("horizon", [0, 1, 2, 7])
def test_a_horizon_is_that_many_backups(horizon, gamma, objective, evaluates, exact):
    for seed in range(6):
        model = naive.random_model(seed, terminals=seed % 3)
        v, q = plain_backups(model, gamma, objective, horizon, evaluates)
        backup = backup_of(model, gamma, objective, horizon, exact, evaluates)
        solved = truth(backup)
        by_v = Answer(backup, solved.estimate("v"))
        by_q = Answer(backup, solved.estimate("q"))
        if exact:
            assert (by_v.v, by_q.q) == (v, q)
            assert not any(isinstance(value, float) for value in by_v.values)
        else:
            assert naive.agree(by_v.v, v, within=1e-12)
            assert all(naive.agree(by_q.q[state], q[state], within=1e-12) for state in model)
        assert by_q.best_actions == best_actions(q, objective)
        assert all(action in by_q.best_actions[state] for state, action in by_q.policy.items())
        assert not has_negative_zero(solved.values)
        assert not has_negative_zero(by_q.estimate.table)
        assert solved.loops == []


@both_numbers
@both_backups
@pytest.mark.parametrize("seed", range(8))
def test_discounted_costs_are_the_limit_of_backups(seed, evaluates, exact):
    model = naive.random_model(seed, terminals=seed % 3)
    v, q = plain_backups(model, 0.8, Objective.COST, 200, evaluates)
    backup = backup_of(model, 0.8, Objective.COST, exact=exact, evaluates=evaluates)
    solved = truth(backup)
    assert solved.backup == backup
    assert naive.agree(Answer(backup, solved.estimate()).v, v)
    assert not has_negative_zero(solved.values)
    for kind in "v", "q":
        answer = Answer(backup, solved.estimate(kind))
        assert all(naive.agree(answer.q[state], q[state]) for state in model)
        assert answer.best_actions == best_actions(q, Objective.COST, within=1e-9)
        assert all(action in answer.best_actions[state] for state, action in answer.policy.items())


@both_numbers
@pytest.mark.parametrize("seed", range(20))
def test_costs_at_gamma_one_against_every_policy(seed, exact):
    model = naive.random_model(seed, 4, terminals=seed % 3)
    opposite = {"inf": "-inf", "-inf": "inf", "undefined": "undefined"}
    expected = {
        state: opposite[value] if isinstance(value, str) else -value
        for state, value in naive.optimum(with_signs_changed(model), 1).items()
    }
    backup = backup_of(model, 1, Objective.COST, exact=exact)
    values = Answer(backup, truth(backup).estimate()).v
    assert naive.agree({state: for_json(float(x)) for state, x in values.items()}, expected)
    assert not has_negative_zero(truth(backup).values)


@both_backups
def test_the_cost_of_the_way_out_of_a_grid_at_gamma_one(evaluates):
    model = with_signs_changed(naive.as_table(bt.load("sutton-4x4").mdp))
    v, q = plain_backups(model, 1, Objective.COST, 600, evaluates)
    backup = backup_of(model, 1, Objective.COST, evaluates=evaluates)
    answer = Answer(backup, truth(backup).estimate())
    assert naive.agree(answer.v, v)
    assert answer.best_actions == best_actions(q, Objective.COST, within=1e-9)


@pytest.mark.parametrize("horizon", [None, 5])
def test_costs_on_a_model_too_large_for_direct_solves(horizon):
    model = naive.as_table(naive.scenario(naive.random_model(3, 1100, terminals=20)).mdp)
    v, _ = plain_backups(model, 0.5, Objective.COST, horizon or 40)
    backup = backup_of(model, 0.5, Objective.COST, horizon)
    assert naive.agree(Answer(backup, truth(backup).estimate()).v, v, within=1e-6)


def test_a_loop_that_costs_for_ever_is_named():
    backup = backup_of({"a": {"stay": [(1, "a", 2)]}}, 1, Objective.COST)
    assert truth(backup).values.tolist() == [math.inf]
    assert [loop.tolist() for loop in truth(backup).loops] == [[0]]


def test_free_waiting_does_not_hide_the_way_to_a_negative_cost():
    backup = backup_of(with_signs_changed(WAIT_OR_GO), 1, Objective.COST)
    answer = Answer(backup, truth(backup).estimate())
    assert answer.v == {"a": -1, "end": 0}
    assert answer.best_actions["a"] == ["wait", "go"]
    assert (answer.progress, answer.policy) == ({"a": ["go"]}, {"a": "go"})


def test_costs_are_decided_from_values_that_are_not_solved():
    model = {"a": {"dear": [(1, "end", 5)], "cheap": [(1, "end", 1)]}, "end": {}}
    backup = backup_of(model, 0.9, Objective.COST)
    for estimate in Estimate("v", np.zeros(2)), Estimate("q", np.array([5.0, 1.0])):
        assert Answer(backup, estimate).policy == {"a": "cheap"}


def test_a_missing_action_is_never_the_cheapest():
    model = {"a": {"x": [(1, "b", 5)]}, "b": {"y": [(1, "a", 1)]}}
    backup = backup_of(model, 0.9, Objective.COST)
    answer = Answer(backup, truth(backup).estimate())
    assert answer.q_array.argmin(axis=1).tolist() == answer.policy_array.tolist()


def test_with_a_horizon_a_tie_with_waiting_hides_nothing():
    backup = backup_of(WAIT_OR_GO, 1, Objective.REWARD, horizon=3)
    with_a_choice = Estimate("v", truth(backup).values, np.zeros(2), choice=np.array([0, -1]))
    for estimate in truth(backup).estimate("q"), with_a_choice:
        decisions = decide(backup, estimate)
        assert decisions.best.all()
        assert not decisions.onward.any()
        assert not decisions.too_close.any()


def test_a_reward_beyond_the_horizon_leaves_a_true_tie():
    model = {f"s{i}": {"wait": [(1, f"s{i}", 0)], "go": [(1, f"s{i + 1}", 0)]} for i in range(5)}
    model |= {"s5": {"go": [(1, "end", 1)]}, "end": {}}
    backup = backup_of(model, 0.9, Objective.REWARD, horizon=2)
    answer = Answer(backup, truth(backup).estimate("q"))
    assert answer.best_actions["s0"] == ["wait", "go"]
    assert (answer.too_close, answer.progress) == ([], {})


def test_a_huge_penalty_does_not_blur_a_horizons_ties():
    model = {
        "a": {"more": [(1, "b", Fraction("1.001"))], "less": [(1, "b", 1)]},
        "b": {"stay": [(1, "b", 1)], "fall": [(1, "b", -(10**15))]},
    }
    backup = backup_of(model, 1, Objective.REWARD, horizon=10)
    assert Answer(backup, truth(backup).estimate("q")).best_actions["a"] == ["more"]


def test_a_long_horizon_can_be_cancelled():
    shares = []

    def cancel_soon(what, done):
        shares.append(done)
        if len(shares) == 3:
            raise Cancelled

    with listening(cancel_soon), pytest.raises(Cancelled):
        truth(backup_of(WAIT_OR_GO, 1, Objective.COST, horizon=10**9))
    assert shares == [0, 1e-9, 2e-9]


@pytest.mark.parametrize(
    ("module", "kept_out"),
    [("truth", "scipy"), ("decisions", "scipy"), ("solve", "bellman_tui.solver.truth")],
)
def test_what_the_solvers_modules_do_not_import(module, kept_out):
    code = f"import sys, bellman_tui.solver.{module}; sys.exit({kept_out!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
