"""The models that are timed. Grids slip 0.8/0.1/0.1, cost 1 a step and end bottom right."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

import bellman_tui as bt
from bellman_tui.formats.document import from_document
from bellman_tui.formats.save import to_toml


def grid(side, walls=0.0, pits=0.0, step=-1, goal=None, seed=0, columns=None, **rules):
    chances = [1 - walls - pits, walls, pits]
    cells = np.random.default_rng(seed).choice([".", "#", "X"], (side, columns or side), p=chances)
    cells[:3, :3] = cells[-3:, -3:] = "."
    cells[0, 0], cells[-1, -1] = "S", "G"
    legend = {"G": goal or {"terminal": True}, "X": {"reward": -50, "terminal": True}}
    text = "".join("".join(row) + "\n" for row in cells.tolist())
    spec = {"map": text, "step_reward": step, "slip": {"sideways": 0.2}, "cells": legend}
    return from_document({"gamma": 0.99, "grid": spec | rules})


def grid_file(side):
    path = Path(f"grid{side}.toml")
    if not path.exists():
        path.write_text(to_toml(grid(side)), "utf-8")
    return str(path)


def random_arrays(size=100_000, actions=4, outcomes=5, seed=0, reach=None):
    """With `reach`, next states lie within that distance along a ring."""
    rng, rows = np.random.default_rng(seed), np.repeat(np.arange(size), outcomes)

    def matrix():
        after = (rows + rng.integers(-(reach or size), (reach or size) + 1, len(rows))) % size
        return csr_array((rng.dirichlet([1] * outcomes, size).ravel(), (rows, after)), (size, size))

    return [matrix() for _ in range(actions)], rng.random((size, actions))


def walk(moves, rewards):
    """`moves` has, for each action, a list of (probability, the next state of every state)."""
    size = len(rewards[0])
    rows = np.arange(size)
    P = [
        sum(csr_array((np.broadcast_to(p, size), (rows, to)), (size, size)) for p, to in each)
        for each in moves
    ]
    return bt.from_arrays(P, np.transpose(rewards))


def lattice(*shape):
    """Every state's coordinates, and a function from offsets to every state's neighbour."""
    at = np.indices(shape).reshape(len(shape), -1)
    return at, lambda *by: np.ravel_multi_index(at + np.c_[list(by)], shape, mode="clip")


def inventory(stock=20_000, orders=8):
    """Order 0 to 7 units against a demand of 0 to 5, paying to hold stock."""
    (level,), moved = lattice(stock)
    moves = [[(1 / 6, moved(order - demand)) for demand in range(6)] for order in range(orders)]
    R = [4 * np.minimum(level + order, 2.5) - order - 0.01 * level for order in range(orders)]
    return walk(moves, R)


def river(length=100_000):
    """Drift left to a small reward, or swim right against the current to a large one."""
    (s,), moved = lattice(length)
    swim = [(0.35, moved(1)), (0.6, s), (0.05, moved(-1))]
    return walk([[(1.0, moved(-1))], swim], [0.005 * (s == 0), 1.0 * (s == length - 1)])


def machine(ages=100_000):
    """Run a machine that wears, or pay 20 to replace it."""
    (age,), moved = lattice(ages)
    run = [(0.3, age), (0.5, moved(1)), (0.2, moved(3))]
    return walk([run, [(1.0, 0 * age)]], [-0.001 * age, np.full(ages, -20)])


def queues(room=300):
    """Serve one of two queues, paying for everyone who waits."""
    (first, second), moved = lattice(room, room)
    arrivals = [(0.2, moved(1, 0)), (0.2, moved(0, 1))]
    moves = [[*arrivals, (0.6, moved(-1, 0))], [*arrivals, (0.6, moved(0, -1))]]
    return walk(moves, [-0.01 * (first + 1.5 * second)] * 2)


def terrain(side=300):
    """A grid of hills and valleys, in which a step's cost varies about sixtyfold."""
    (row, column), moved = lattice(side, side)
    going = row + column < 2 * side - 2
    steps = [np.where(going, moved(*by), moved(0, 0)) for by in [(-1, 0), (0, 1), (1, 0), (0, -1)]]
    rough = np.random.default_rng(0).uniform(0.5, 1.5, side**2)
    cost = going * rough * np.exp(1.5 * np.sin(row / 9) * np.cos(column / 13))
    moves = [[(0.8, steps[k]), (0.1, steps[k - 1]), (0.1, steps[k - 3])] for k in range(4)]
    return walk(moves, [-cost] * 4)


def horizon(steps=200, places=500):
    """A finite horizon, with time in the state and random rewards."""
    (time, _), moved = lattice(steps, places)
    going = time < steps - 1
    moves = [
        [
            (p, np.where(going, moved(1, by + slip), moved(0, 0)))
            for p, slip in [(0.25, -1), (0.5, 0), (0.25, 1)]
        ]
        for by in (-1, 0, 1)
    ]
    return walk(moves, going * np.random.default_rng(0).normal(size=(3, len(time))))


def csv_file(rows=1_000_000):
    path, rng, size = Path(f"rows{rows}.csv"), np.random.default_rng(0), rows // 10
    after, reward = rng.integers(size, size=rows).tolist(), rng.normal(size=rows).round(4).tolist()
    lines = (f"s{i // 10},a{i // 2 % 5},s{after[i]},0.5,{reward[i]}\n" for i in range(rows))
    path.write_text("state,action,next_state,probability,reward\n" + "".join(lines))
    return str(path)


def stopping(length):
    """Go on along a chain, or quit for 1. Quitting at its far end pays 5."""
    (s,), moved = lattice(length + 1)
    going = s < length
    quitting = np.where(s == length - 1, 5.0, going)
    return walk([[(1.0, moved(1))], [(1.0, np.full(length + 1, length))]], [0 * s, quitting])
