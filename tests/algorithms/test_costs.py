"""With costs, every backup takes the min."""

import naive
import numpy as np
import pytest

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.policy_iteration import improve_policy
from bellman_tui.algorithms.q_learning import QLearning
from bellman_tui.algorithms.support.environment import World
from bellman_tui.algorithms.support.learner import Learner
from bellman_tui.algorithms.support.sweeps import sweeps
from bellman_tui.algorithms.support.swept_table import SweptTable
from bellman_tui.model.problem import Objective, Problem

# At γ = ½: the road costs 1 + ½·min(4, 2) = 2 from home, and the toll costs 3.
TRIP = naive.scenario(
    {
        "home": {"toll": [(1, "end", 3)], "road": [(1, "town", 1)]},
        "town": {"taxi": [(1, "end", 4)], "bus": [(1, "end", 2)]},
        "end": {},
    },
    0.5,
)
COSTS = Problem(TRIP.mdp, 0.5, Objective.COST)


@pytest.mark.parametrize("order", ["synchronous", "in-place"])
def test_value_iteration(order):
    table = SweptTable(Backup(COSTS), Estimate("v", TRIP.mdp.zeros()), order)
    assert list(sweeps(table, theta=1e-9)) == [2, 1, 0]
    assert table.after.table.tolist() == [2, 2, 0]


def test_policy_improvement():
    policy = TRIP.policy("uniform")
    values = Estimate("v", np.array([2.75, 3, 0]))
    improved = improve_policy(Backup(COSTS, policy), values).after
    assert improved.weights.tolist() == [0, 1, 0, 1]


def test_q_learning():
    world = World(TRIP, TRIP.settings.change(alpha=1), Backup(COSTS))
    learner = Learner(QLearning, world, TRIP.mdp.zeros(4))
    for _ in range(50):
        learner.run_episode()
    assert learner.agent.table.tolist() == [3, 2, 4, 2]
