from fractions import Fraction

import naive
import numpy as np
import pytest

import bellman_tui as bt
from bellman_tui.formats.document import from_document


def values(scenario, **settings):
    return bt.solve(scenario, gamma=1, **settings).to_json()["values"]


def test_racing_gains_for_ever():
    assert values("racing") == {"cool": "inf", "warm": "inf", "overheated": 0}


def test_bumping_for_ever_loses():
    found = values("corner-goal", policy="always-up")
    assert found.pop("r3c3") == 0
    assert set(found.values()) == {"-inf"}


def test_a_tied_action_that_never_earns_is_not_the_policy():
    solution = bt.solve("job-hunt", backup="optimality")
    assert solution.v["day_job"] == pytest.approx(16)
    assert (solution.best_actions["day_job"], solution.policy["day_job"]) == (
        ["stay", "study"],
        "study",
    )


def test_a_lake_that_does_not_slip_is_crossed():
    lake = bt.load("frozen-lake", sideways=0)
    solution = bt.solve(lake, gamma=1)
    assert len(solution.best_actions["r0c0"]) == 4
    assert naive.value_of(naive.as_table(lake.mdp), 1, solution.policy)["r0c0"] == 1


def test_waiting_beats_a_reward_that_must_be_repaid():
    model = {
        "s": {"wait": [(1, "s", 0)], "go": [(1, "t", 1)]},
        "t": {"pay": [(1, "end", -2)]},
        "end": {},
    }
    assert values(naive.scenario(model)) == {"s": 0, "t": -2, "end": 0}
    assert values(naive.scenario(model), sweeps=50)["s"] == 1


def test_a_rare_ending():
    model = {"s": {"go": [(1e-6, "end", -1), (0.999999, "s", -1)]}, "end": {}}
    assert values(naive.scenario(model))["s"] == pytest.approx(-1e6, abs=1e-6)


def test_a_loop_that_breaks_even_only_in_fractions():
    model = {"a": {"x": [(1, "b", 0.1)]}, "b": {"x": [(1, "c", 0.2)]}, "c": {"x": [(1, "a", -0.3)]}}
    assert set(values(naive.scenario(model)).values()) == {"undefined"}


@pytest.mark.parametrize("seed", range(400))
def test_against_every_deterministic_policy(seed):
    rewards = [(-1, 0, 0, 0, 1), (-1, -1, 0, 1), (0, 0, 0, -1), (-2, -1, 1, 0.5)][seed % 4]
    model = naive.random_model(
        seed, 4 + seed % 3, rewards, terminals=seed % 3, most=2 + (seed % 7 == 0)
    )
    expected, scenario = naive.optimum(model, 1), naive.scenario(model, 1)
    solution = bt.solve(scenario)
    assert naive.agree(solution.to_json()["values"], expected)
    assert naive.value_of(model, 1, solution.policy) == expected
    assert all(action in solution.best_actions[s] for s, action in solution.policy.items())
    assert values(scenario, exact=True) == {s: str(x) for s, x in expected.items()}

    first = {s: "a0" for s in model if model[s]}
    assert naive.agree(values(scenario, policy=first), naive.value_of(model, 1, first))
    for evaluation in "exact", 2:
        iterated = bt.solve(
            scenario, method="policy-iteration", policy=first, evaluation=evaluation
        )
        assert naive.agree(iterated.to_json()["values"], expected)
        assert naive.value_of(model, 1, iterated.policy) == expected


def test_a_long_random_walk():
    size = 5000
    walk = bt.from_function(
        range(size + 1),
        lambda s: ["step"] * (0 < s < size),
        lambda s, _: [(Fraction(1, 2), s + d, -1) for d in (-1, 1)],
    )
    states = np.arange(size + 1)
    assert bt.solve(walk, gamma=1).values == pytest.approx(-states * (size - states), rel=1e-9)


def test_a_large_grid_keeps_its_finite_part():
    rows = ["." * 59 + "G", *["." * 60] * 57, "#" * 60, "." * 60]
    grid = {"map": "\n".join(rows), "step_reward": -1, "cells": {"G": {"terminal": True}}}
    found = values(from_document({"grid": grid}))
    assert (found["r57c0"], found["r59c0"]) == (pytest.approx(-116), "-inf")


@pytest.mark.parametrize("size", [200, 3000])
@pytest.mark.parametrize("lure", [[(0.4, 1), (0.6, -1)], [(0.7, 1), (0.3, -9)]])
def test_a_cheaper_action_that_almost_never_arrives(size, lure):
    """Its policy's values are beyond floating point, so the solver must not pass through it."""
    moves = {"lure": (lure, -0.9), "go": ([(0.6, 1), (0.4, -1)], -1)}
    model = bt.from_function(
        range(size),
        lambda s: moves if s < size - 1 else [],
        lambda s, a: [(p, max(s + step, 0), moves[a][1]) for p, step in moves[a][0]],
    )
    # Well away from both ends, a drift of 0.2 a move makes each state cost 5 more than the next.
    v = bt.solve(model, gamma=1).values
    assert v[size // 2 + 1] - v[size // 2] == pytest.approx(5, abs=1e-6)
