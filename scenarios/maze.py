"""A large maze, generated from a seed."""

from fractions import Fraction

import networkx as nx
import numpy as np

from bellman_tui.formats.document import from_document, written
from bellman_tui.formats.grid import FLOOR, START, WALL
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_whole_number
from bellman_tui.model.parameters import Parameter
from bellman_tui.model.scenario import Scenario

ABOUT = {
    "title": N_("Large maze"),
    "description": N_(
        "A hundred thousand cells with the goal in the middle. Zoom out with Z and "
        "play, to watch value flood the corridors one cell a sweep. "
        "Parameters: size, seed, sideways."
    ),
    "source": N_("Made for bellman-tui"),
}
PARAMETERS = [
    Parameter("size", N_("How many cells each side has."), 316, parse_whole_number),
    Parameter("seed", N_("The seed that decides where the doors are."), 0, parse_whole_number),
    Parameter("sideways", N_("The chance of slipping to one side or the other."), Fraction(1, 5)),
]
# Lengths are in cells.
_ROOM_WIDTH = 15
_WALL_THICKNESS = 6
_SPACING = _ROOM_WIDTH + _WALL_THICKNESS  # from one room to the next
_SMALLEST = 2 * _SPACING + 1
_LARGEST = 1400
_EXTRA_DOOR_CHANCE = 0.15


def _doors(rooms_a_side: int, seed: int) -> list[tuple[int, int]]:
    """The rooms that are joined: along a random spanning tree, and a few more to make loops."""
    rng = np.random.default_rng(seed)
    room = np.arange(rooms_a_side**2).reshape(rooms_a_side, rooms_a_side)
    left_or_above = np.r_[room[:, :-1].flat, room[:-1].flat].tolist()
    right_or_below = np.r_[room[:, 1:].flat, room[1:].flat].tolist()
    walls = list(zip(left_or_above, right_or_below, strict=True))
    weights = rng.random(len(walls))
    neighbours: nx.Graph[int] = nx.Graph()
    neighbours.add_weighted_edges_from(zip(left_or_above, right_or_below, weights, strict=True))
    tree = nx.minimum_spanning_tree(neighbours)
    is_extra = rng.random(len(walls)) < _EXTRA_DOOR_CHANCE
    return [
        wall for wall, extra in zip(walls, is_extra, strict=True) if extra or tree.has_edge(*wall)
    ]


def _span(first_room: int, last_room: int) -> slice:
    """The rows, or the columns, from the start of one room to the end of another."""
    return slice(1 + first_room * _SPACING, 1 + last_room * _SPACING + _ROOM_WIDTH)


def _floor_plan(size: int, rooms_a_side: int, seed: int) -> Array:
    cells = np.full((size, size), WALL)
    for first, second in _doors(rooms_a_side, seed):
        top, left = divmod(first, rooms_a_side)
        bottom, right = divmod(second, rooms_a_side)
        cells[_span(top, bottom), _span(left, right)] = FLOOR
    return cells


def build(size: int, seed: int, sideways: Fraction) -> Scenario:
    if not (_SMALLEST <= size <= _LARGEST and seed >= 0):
        message = _("size must be from {smallest} to {largest}, and seed not negative")
        raise InputError(message.format(smallest=_SMALLEST, largest=_LARGEST))
    rooms_a_side = size // _SPACING
    cells = _floor_plan(size, rooms_a_side, seed)
    middle = rooms_a_side // 2 * _SPACING + _ROOM_WIDTH // 2
    cells[1, 1] = START
    cells[middle, middle] = "G"
    grid = {
        "map": "".join("".join(row) + "\n" for row in cells.tolist()),
        "slip": {"sideways": written(sideways)},
        "cells": {"G": {"reward": 100, "terminal": True}},
    }
    about = {key: _(text) for key, text in ABOUT.items()}
    settings = {"digits": 2, "select": f"r{middle}c{middle - 1}"}
    return from_document({**about, "gamma": 0.995, "settings": settings, "grid": grid})
