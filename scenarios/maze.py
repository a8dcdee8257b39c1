"""A large maze, generated from a seed."""

from fractions import Fraction

import networkx as nx
import numpy as np

from bellman_tui.formats.document import from_document, written
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario

ABOUT = {
    "title": "Large maze",
    "description": "A hundred thousand cells with the goal in the middle. Zoom out with Z and "
    "play, to watch value flood the corridors one cell a sweep. Parameters: size, seed, sideways.",
    "source": "Made for bellman-tui",
}
_ROOM, _WALL = 21, 6  # in cells: from one wall to the next, and a wall's thickness


def build(size: int = 316, seed: int = 0, sideways: Fraction = Fraction(1, 5)) -> Scenario:
    if not (2 * _ROOM < size <= 1400 and seed >= 0):
        raise InputError(f"size must be from {2 * _ROOM + 1} to 1400, and seed not negative")

    # Rooms joined along a random spanning tree, and by a few more doors to make loops.
    rng, side = np.random.default_rng(seed), size // _ROOM
    room = np.arange(side * side).reshape(side, side)
    a, b = np.r_[room[:, :-1].flat, room[:-1].flat], np.r_[room[:, 1:].flat, room[1:].flat]
    walls = list(zip(a.tolist(), b.tolist(), strict=True))
    rooms: nx.Graph[int] = nx.Graph()
    rooms.add_weighted_edges_from(zip(a.tolist(), b.tolist(), rng.random(len(a)), strict=True))
    tree = nx.minimum_spanning_tree(rooms)
    doors = np.array([tree.has_edge(*wall) for wall in walls]) | (rng.random(len(a)) < 0.15)
    cells = np.full((size, size), "#")
    for first, second in zip(a[doors], b[doors], strict=True):
        (top, left), (bottom, right) = divmod(first, side), divmod(second, side)
        rows = slice(top * _ROOM + 1, (bottom + 1) * _ROOM + 1 - _WALL)
        columns = slice(left * _ROOM + 1, (right + 1) * _ROOM + 1 - _WALL)
        cells[rows, columns] = "."
    middle = side // 2 * _ROOM + (_ROOM - _WALL) // 2
    cells[1, 1], cells[middle, middle] = "S", "G"
    grid = {
        "map": "".join("".join(row) + "\n" for row in cells.tolist()),
        "slip": {"sideways": written(sideways)},
        "cells": {"G": {"reward": 100, "terminal": True}},
    }
    settings = {"digits": 2, "select": f"r{middle}c{middle - 1}"}
    return from_document({**ABOUT, "gamma": 0.995, "settings": settings, "grid": grid})
