from fractions import Fraction

import naive
import numpy as np
import pytest
from scipy.sparse import csr_array

import bellman_tui as bt
from bellman_tui.formats.document import from_document
from bellman_tui.solver.sweeping.iterate import iterate


def plain_sweep(mdp, gamma, policy=None):
    pair = np.repeat(np.arange(len(mdp.action)), np.diff(mdp.first_outcome))
    P = csr_array(
        (mdp.probability * ~mdp.ends, (pair, mdp.next_state)), (len(mdp.action), mdp.size)
    )
    R, live = np.bincount(pair, mdp.probability * mdp.reward), ~mdp.terminal
    first, counts = mdp.first_pair[:-1][live], np.diff(mdp.first_pair)[live]

    def sweep(v):
        q, new = R + gamma * (P @ v), np.zeros(mdp.size)
        new[live] = np.add.reduceat(q, first) / counts if policy else np.maximum.reduceat(q, first)
        return new

    return sweep


def plain_iteration(mdp, gamma, policy=None):
    """Value iteration, to far below the tolerance."""
    sweep, v = plain_sweep(mdp, gamma, policy), np.zeros(mdp.size)
    while True:
        before, v = v, sweep(v)
        if np.abs(v - before).max() <= 1e-14 * np.abs(v).max():
            return v


def check(scenario, gamma):
    for policy in None, "uniform":
        expected = plain_iteration(scenario.mdp, gamma, policy)
        found = bt.solve(scenario, gamma=gamma, policy=policy).values
        largest = np.abs(expected).max()
        assert np.abs(found - expected).max() <= max(1e-6 * min(largest, 1), 1e-9 * largest)


def local_model(seed, size, scale):
    """Moves go a short way along a line, which is cut in two; action counts are uneven."""
    rng = np.random.default_rng(seed)
    ends, half = set(rng.integers(size // 2, size=seed % 4).tolist()), size // 2

    def outcomes(state, _):
        low = 0 if state < half else half
        afters = np.clip(state + rng.integers(-4, 5, 3), low, low + half - 1).tolist()
        return [
            (p, t, scale * rng.normal())
            for p, t in zip(rng.dirichlet([1] * 3), afters, strict=True)
        ]

    return bt.from_function(
        range(size), lambda s: range(0 if s in ends else rng.integers(1, 5)), outcomes
    )


@pytest.mark.parametrize(
    ("seed", "gamma", "scale"),
    [(0, 0, 1), (1, 0.5, 1e9), (2, 0.95, 1e-9), (3, 0.99, 1), (4, 0.9, 1)],
)
def test_large_random_models(seed, gamma, scale):
    check(local_model(seed, 1200, scale), gamma)
    check(
        naive.scenario(naive.random_model(seed, 2500, terminals=seed * 9, most=5, scale=scale)),
        gamma,
    )


@pytest.mark.parametrize("missing", [0, 0.1, 0.7])  # none, few enough to pad, and too many
def test_uneven_counts_of_outcomes(missing):
    rng = np.random.default_rng(0)

    def outcomes(state, _):
        moves = [-1, *(move for move in (1, 2, -3) if rng.random() >= missing)]
        chances = zip(rng.dirichlet([1] * len(moves)), moves, strict=True)
        return [(p, (state + move) % 3000, rng.normal()) for p, move in chances]

    check(bt.from_function(range(3000), lambda _: range(3), outcomes), 0.95)


def test_a_large_model_at_gamma_one_that_mixes_fast():
    model = naive.random_model(5, 3000, rewards=(-1, -2), terminals=60, most=5)
    model = {
        s: {
            a: [*((p * Fraction(49, 50), t, r) for p, t, r in each), (Fraction(1, 50), "end", 0)]
            for a, each in row.items()
        }
        for s, row in model.items()
    }
    check(naive.scenario(model | {"end": {}}), 1)


@pytest.mark.parametrize("timing", ["entering", "leaving"])
@pytest.mark.parametrize("goal", [{"terminal": True}, {"jump": "r0c0"}])
def test_grids_with_walls_and_pits(timing, goal):
    cells = np.random.default_rng(1).choice([".", "#", "X"], (40, 50), p=[0.8, 0.18, 0.02])
    cells[0, 0], cells[-1, -1] = "S", "G"
    legend = {"G": {"reward": 100, **goal}, "X": {"reward": -50, "terminal": True}}
    grid = {"map": "\n".join(map("".join, cells)), "cells": legend, "reward_timing": timing}
    check(from_document({"grid": grid | {"step_reward": -0.04, "slip": {"sideways": 0.2}}}), 0.99)


def test_a_model_large_enough_for_two_threads():
    rng, size = np.random.default_rng(0), 30_000
    rows = np.repeat(np.arange(size), 5)
    P = [
        csr_array((np.full(5 * size, 0.2), (rows, rng.integers(size, size=5 * size))), (size, size))
        for _ in range(3)
    ]
    check(bt.from_arrays(P, rng.random((size, 3))), 0.8)


@pytest.mark.parametrize("seed", range(20))
def test_gamma_near_one_against_every_policy(seed):
    model = naive.random_model(seed, 5, terminals=seed % 2, scale=[1e-9, 1, 1e9][seed % 3])
    expected = naive.optimum(model, Fraction(9999, 10000))
    assert bt.solve(naive.scenario(model, 0.9999)).v == pytest.approx(expected, rel=1e-9, abs=1e-17)


def test_a_large_model_at_gamma_near_one():
    size, gamma = 3000, 0.9999
    ring = bt.from_function(
        range(size), lambda _: "f", lambda s, _: [(1, (s - 1) % size, int(s == 0))]
    )
    expected = gamma ** np.arange(size) / (1 - gamma**size)
    assert np.abs(bt.solve(ring, gamma=gamma).values - expected).max() <= 1e-6


def walk(moves, rewards):
    """For each action, a list of (probability, the next state of every state)."""
    size = len(rewards)
    P = [
        sum(csr_array((np.full(size, p), (np.arange(size), to)), (size, size)) for p, to in each)
        for each in moves
    ]
    return bt.from_arrays(P, rewards)


def river(size=30_000):
    """Value flows from both ends, so against the order of the sweeps too."""
    s, rewards = np.arange(size), np.zeros((size, 2))
    rewards[0, 0], rewards[-1, 1] = 0.005, 1
    left, right = (s - 1).clip(0), (s + 1).clip(0, size - 1)
    return walk([[(1.0, left)], [(0.35, right), (0.6, s), (0.05, left)]], rewards)


def valleys(side=130):
    """Far from the goal it is cheapest to stay in a valley, which sweeps are slow to value."""
    s = np.arange(side * side)
    row, column = np.divmod(s, side)
    steps = [
        (row + down).clip(0, side - 1) * side + (column + right).clip(0, side - 1)
        for down, right in [(-1, 0), (0, 1), (1, 0), (0, -1)]
    ]
    steps = [np.where(s == 0, 0, step) for step in steps]
    cost = np.exp(2 * np.sin(row / 5) * np.cos(column / 7)) * (s > 0)
    moves = [[(0.8, steps[k]), (0.1, steps[k - 1]), (0.1, steps[k - 3])] for k in range(4)]
    return walk(moves, np.tile(-cost[:, None], 4))


def machine(size=20_000):
    """Wear grows until it is replaced: every state leads to the first."""
    s = np.arange(size)
    rewards = np.transpose([-0.001 * s, np.full(size, -20)])
    return walk([[(0.3, s), (0.7, (s + 1).clip(0, size - 1))], [(1.0, 0 * s)]], rewards)


@pytest.mark.parametrize("gamma", [0.9, 0.999, 0.9999])
@pytest.mark.parametrize("make", [river, valleys, machine])
def test_models_longer_than_the_window(make, gamma):
    """Whatever the solver did, |V - V*| is at most its Bellman residual over 1 - γ."""
    scenario = make()
    v = bt.solve(scenario, gamma=gamma).values
    residual = np.abs(plain_sweep(scenario.mdp, gamma)(v) - v).max()
    assert residual / (1 - gamma) <= max(1e-6, 1e-9 * np.abs(v).max())


@pytest.mark.parametrize("seed", range(12))
def test_a_narrow_window_gives_the_same_values(seed, monkeypatch):
    monkeypatch.setattr("bellman_tui.solver.sweeping.window.LEAST_STATES", 1)
    gamma = [0, 0.9, 0.99][seed % 3]
    mdp = local_model(seed, 900, [1, 1e9, 1e-9, 1][seed % 4]).mdp
    v, _, bound, rounding = iterate(mdp, gamma, 1e-6, direct_solves=30)
    error = rounding.max() if bound is None else bound
    expected = plain_iteration(mdp, gamma)
    largest = np.abs(expected).max()
    assert np.abs(v - expected).max() - 1e-11 * largest <= error <= max(1e-6, 1e-9 * largest)


def test_a_tighter_tolerance_is_kept():
    scenario = local_model(7, 1200, 1)
    found = bt.solve(scenario, gamma=0.9, tolerance=1e-10).values
    assert np.abs(found - plain_iteration(scenario.mdp, 0.9)).max() <= 1e-10
