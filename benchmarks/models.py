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


def inventory(stock=20_000, orders=8):
    """Order 0 to 7 units against a demand of 0 to 5, paying to hold stock."""
    rows = np.repeat(np.arange(stock), 6)
    demand, level = np.tile(np.arange(6), stock), np.arange(stock)
    after = [(rows + order - demand).clip(0, stock - 1) for order in range(orders)]
    P = [csr_array((np.full(len(rows), 1 / 6), (rows, to)), (stock, stock)) for to in after]
    R = [4 * np.minimum(level + order, 2.5) - order - 0.01 * level for order in range(orders)]
    return bt.from_arrays(P, np.transpose(R))


def csv_file(rows=1_000_000):
    path, rng, size = Path(f"rows{rows}.csv"), np.random.default_rng(0), rows // 10
    after, reward = rng.integers(size, size=rows).tolist(), rng.normal(size=rows).round(4).tolist()
    lines = (f"s{i // 10},a{i // 2 % 5},s{after[i]},0.5,{reward[i]}\n" for i in range(rows))
    path.write_text("state,action,next_state,probability,reward\n" + "".join(lines))
    return str(path)
