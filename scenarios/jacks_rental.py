"""Jack's car rental."""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bellman_tui.locale import N_, _
from bellman_tui.model.build import assemble
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import Cells
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_whole_number
from bellman_tui.model.parameters import Parameter
from bellman_tui.model.policy import from_rules
from bellman_tui.model.scenario import Grid, Scenario
from bellman_tui.model.settings import Settings

ABOUT = {
    "title": N_("Jack's car rental"),
    "description": N_(
        "Row and column are the cars at two lots; an action moves cars overnight from "
        "the first to the second. Run policy iteration from never-move: four improvements reach "
        "the optimum. Each outcome carries its action's expected reward. Parameters: cars, "
        "most_moved, rent, move_cost."
    ),
    "source": N_(
        "Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, Example 4.2"
    ),
}
PARAMETERS = [
    Parameter("cars", N_("The most cars that a lot can hold."), 20, parse_whole_number),
    Parameter("most_moved", N_("The most cars that are moved in a night."), 5, parse_whole_number),
    Parameter("rent", N_("What renting out a car pays."), Fraction(10)),
    Parameter("move_cost", N_("What moving a car costs."), Fraction(2)),
]
_MOST_CARS = 30
_MOST_MOVED = 10
_TAIL_TERMS = 60  # of a Poisson distribution; the rest are too small for a float to notice


class _Lot(NamedTuple):
    """A day at one lot, by the number of cars that are there in the morning."""

    evening_chances: Array  # of each number of cars in the evening
    expected_rentals: Array


def _poisson(mean: float, most: int) -> Array:
    """The chances of 0 to `most`, with the whole tail counted as `most`."""
    chances = [math.exp(-mean) * mean**n / math.factorial(n) for n in range(most + _TAIL_TERMS)]
    return np.array([*chances[:most], sum(chances[most:])])


def _lot(cars: int, mean_requests: float, mean_returns: float) -> _Lot:
    # Each matrix holds the chance of going from one number of cars to another.
    renting = np.zeros((cars + 1, cars + 1))
    returning = np.zeros((cars + 1, cars + 1))
    for present in range(cars + 1):
        renting[present, : present + 1] = _poisson(mean_requests, present)[::-1]
        returning[present, present:] = _poisson(mean_returns, cars - present)
    counts = np.arange(cars + 1)
    expected_left = renting @ counts
    return _Lot(renting @ returning, counts - expected_left)


def _model(cells: Cells, cars: int, most_moved: int, rent: float, move_cost: float) -> MDP:
    first = _lot(cars, mean_requests=3, mean_returns=3)
    second = _lot(cars, mean_requests=4, mean_returns=2)
    moves = np.arange(-most_moved, most_moved + 1)
    has_the_cars = (cells.row[:, None] >= moves) & (cells.column[:, None] >= -moves)

    # From here on, each array has an entry for each state-action pair.
    state, action = np.nonzero(has_the_cars)
    moved = moves[action]
    at_first = (cells.row[state] - moved).clip(0, cars)
    at_second = (cells.column[state] + moved).clip(0, cars)
    rentals = first.expected_rentals[at_first] + second.expected_rentals[at_second]
    reward = rent * rentals - move_cost * abs(moved)
    first_chances = first.evening_chances[at_first]
    second_chances = second.evening_chances[at_second]
    probability = first_chances[:, :, None] * second_chances[:, None, :]

    # Every evening is possible after every morning, so each action has an outcome for each state.
    pair_count = len(state)
    return assemble(
        cells,
        [f"{move:+}" if move else "0" for move in moves],
        pair_counts=np.bincount(state),
        action=action,
        first_outcome=np.arange(pair_count + 1) * len(cells),
        next_state=np.tile(np.arange(len(cells), dtype=np.int32), pair_count),
        probability=probability.ravel(),
        reward=np.repeat(reward, len(cells)),
        ends=np.zeros(pair_count * len(cells), bool),
    )


def build(cars: int, most_moved: int, rent: Fraction, move_cost: Fraction) -> Scenario:
    if not (1 <= cars <= _MOST_CARS and 0 <= most_moved <= _MOST_MOVED):
        message = _("cars must be from 1 to {cars}, and most_moved from 0 to {moved}")
        raise InputError(message.format(cars=_MOST_CARS, moved=_MOST_MOVED))
    cells = Cells.filling((cars + 1, cars + 1))
    mdp = _model(cells, cars, most_moved, float(rent), float(move_cost))
    never_move = from_rules(mdp, "never-move", {"*": "0"})
    return Scenario(
        mdp,
        settings=Settings().change(gamma=0.9, policy=never_move.name, backup="optimality"),
        grid=Grid(cells),
        policies={never_move.name: never_move},
        digits=1,
        selected=len(cells) // 2,
    )
