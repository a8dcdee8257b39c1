"""Jack's car rental."""

import math
from fractions import Fraction

import numpy as np

from bellman_tui.model.build import assemble
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import Cells
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import from_rules
from bellman_tui.model.scenario import Grid, Scenario
from bellman_tui.model.settings import Settings

ABOUT = {
    "title": "Jack's car rental",
    "description": "Row and column are the cars at two lots; an action moves cars overnight from "
    "the first to the second. Run policy iteration from never-move: four improvements reach the "
    "optimum. Each outcome carries its action's expected reward. Parameters: cars, most_moved, "
    "rent, move_cost.",
    "source": "Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, Example 4.2",
}


def _poisson(mean: float, most: int) -> Array:
    """The chances of 0 to `most`, with the whole tail counted as `most`."""
    chances = [math.exp(-mean) * mean**n / math.factorial(n) for n in range(most + 60)]
    return np.array([*chances[:most], sum(chances[most:])])


def _lot(cars: int, requests: float, returns: float) -> tuple[Array, Array]:
    """By the morning's cars: the chances of the evening's, and the cars expected to be rented."""
    renting, returning = np.zeros((2, cars + 1, cars + 1))
    for have in range(cars + 1):
        renting[have, : have + 1] = _poisson(requests, have)[::-1]
        returning[have, have:] = _poisson(returns, cars - have)
    counts = np.arange(cars + 1)
    return renting @ returning, counts - renting @ counts


def build(
    cars: int = 20,
    most_moved: int = 5,
    rent: Fraction = Fraction(10),
    move_cost: Fraction = Fraction(2),
) -> Scenario:
    if not (1 <= cars <= 30 and 0 <= most_moved <= 10):
        raise InputError("cars must be from 1 to 30, and most_moved from 0 to 10")
    (first, rented_first), (second, rented_second) = _lot(cars, 3, 3), _lot(cars, 4, 2)
    cells, moves = Cells.filling((cars + 1, cars + 1)), np.arange(-most_moved, most_moved + 1)
    state, action = np.nonzero((cells.row[:, None] >= moves) & (cells.column[:, None] >= -moves))
    move = moves[action]
    here, there = (
        (cells.row[state] - move).clip(0, cars),
        (cells.column[state] + move).clip(0, cars),
    )
    rented = rented_first[here] + rented_second[there]
    reward = float(rent) * rented - float(move_cost) * abs(move)
    # Every evening is possible after every morning, so each action has an outcome for each state.
    mdp = assemble(
        cells,
        [f"{move:+}" if move else "0" for move in moves],
        pair_counts=np.bincount(state),
        action=action,
        first_outcome=np.arange(len(state) + 1) * len(cells),
        next_state=np.tile(np.arange(len(cells), dtype=np.int32), len(state)),
        probability=(first[here][:, :, None] * second[there][:, None, :]).ravel(),
        reward=np.repeat(reward, len(cells)),
        ends=np.zeros(len(state) * len(cells), bool),
    )
    never = from_rules(mdp, "never-move", {"*": "0"})
    return Scenario(
        mdp,
        settings=Settings().change(gamma=0.9, policy=never.name, backup="optimality"),
        grid=Grid(cells),
        policies={never.name: never},
        digits=1,
        selected=len(cells) // 2,
    )
