import asyncio
import sys
from pathlib import Path

import gymnasium as gym
import naive
import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_matrix

import bellman_tui as bt
from bellman_tui.formats.save import save

# pymdptoolbox's forest
P = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
R = np.array([[0, 0], [0, 1], [4, 2]])
BY_TRANSITION = np.repeat(R.T[:, :, None], 3, axis=2)
FOREST = [26.244, 29.484, 33.484]


@pytest.mark.parametrize(
    "arrays",
    [
        (P, R),
        (P.tolist(), R.tolist()),
        (P.astype(np.float32), R),
        ([csr_matrix(m) for m in P], R),
        (P, BY_TRANSITION),
        ([csr_matrix(m) for m in P], [csr_matrix(m) for m in BY_TRANSITION]),
    ],
)
def test_forest_from_arrays(arrays):
    assert bt.solve(bt.from_arrays(*arrays)).values == pytest.approx(FOREST)


@pytest.mark.parametrize("policy", [{0: 1, 1: 1, 2: 1}, [1, 1, 1], np.array([[0, 1.0]] * 3)])
def test_policies_by_number(policy):
    assert bt.solve(bt.from_arrays(P, R), policy=policy).values == pytest.approx([0, 1, 2])


def test_rewards_by_state():
    assert bt.solve(bt.from_arrays(P[1:], [1, 2, 3]), gamma=0.5).values == pytest.approx([2, 3, 4])


def test_quantecon_order_with_a_forbidden_action():
    chances, rewards = [[(0.5, 0.5), (0, 1)], [(0, 1), (0.5, 0.5)]], [[5, 10], [-1, -np.inf]]
    with pytest.raises(bt.InputError, match="two ways"):
        bt.from_arrays([[(1, 0), (0, 1)], [(1, 0), (1, 0)]], [0, 1])
    solution = bt.solve(bt.from_arrays(chances, rewards, order="SAS"), gamma=0.95)
    assert solution.values == pytest.approx([-60 / 7, -20])
    assert solution.q_array[1].tolist() == [pytest.approx(-20), -np.inf]
    assert (solution.policy_array.tolist(), solution.best_array.tolist()) == (
        [0, 0],
        [[True, False]] * 2,
    )


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((P.transpose(1, 0, 2), R), "order='SAS'"),
        ((P, R.T), "R has shape"),
        ((P * 0.9, R), "sum to 0.9"),
        ((P * 0, R), "sum to 0"),
        ((P, R * np.nan), "nan is not a number"),
        ((P[0], R), "P has shape"),
        (("P", R), "not an array"),
    ],
)
def test_bad_arrays(arrays, message):
    with pytest.raises(bt.InputError, match=message):
        bt.from_arrays(*arrays)


def test_cliff_walking_ends_by_its_flag():
    solution = bt.solve(bt.from_gymnasium(gym.make("CliffWalking-v1")), gamma=0.9)
    assert solution.values[36] == solution.v["r3c0"] == pytest.approx(-7.458134, abs=1e-6)
    assert (len(solution.values), solution.policy["r3c0"]) == (48, "up")


def test_taxi():
    env = gym.make("Taxi-v4")
    values = bt.solve(bt.from_gymnasium(env), gamma=0.99).values
    assert values @ env.unwrapped.initial_state_distrib == pytest.approx(6.327464, abs=1e-6)


def test_frozen_lake_is_a_grid_in_exact_thirds(cli):
    lake = bt.load("gym:FrozenLake-v1")
    assert (lake.grid.symbol(1, 1), lake.mdp.actions) == ("H", ("left", "down", "right", "up"))
    assert "14/17" in cli("solve", "gym:FrozenLake-v1", "--gamma", 1, "--exact").stdout


def test_a_bare_table_with_repeated_next_states():
    table = {
        0: {0: [(0.25, 1, 4, True), (0.25, 1, 4, True), (0.5, 1, 0, False)]},
        1: {0: [(1.0, 1, 1, False)]},
    }
    assert bt.solve(bt.from_gymnasium(table), gamma=0.5).values == pytest.approx([2.5, 2])


def test_gymnasium_faults(monkeypatch):
    for name, message in ("CartPole-v1", "no transition table"), ("Nothing-v1", "Nothing"):
        with pytest.raises(bt.InputError, match=message):
            bt.load(f"gym:{name}")
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(bt.InputError, match="pip install gymnasium"):
        bt.load("gym:FrozenLake-v1")


@pytest.mark.parametrize("name", ["job-hunt", "exits-4x3"])
def test_to_networkx_and_back(name):
    scenario = bt.load(name)
    again = bt.from_networkx(bt.to_networkx(scenario))
    assert (naive.as_table(again.mdp), again.settings.gamma) == (
        naive.as_table(scenario.mdp),
        scenario.settings.gamma,
    )


def test_a_plain_digraph():
    graph = nx.DiGraph([("a", "b", {"reward": 2}), ("b", "c", {"reward": 4})])
    assert bt.solve(bt.from_networkx(graph), gamma=0.5).v == {"a": 4, "b": 4, "c": 0}
    with pytest.raises(bt.InputError, match="has 'weight' but no 'probability'"):
        bt.from_networkx(nx.DiGraph([("a", "b", {"weight": 1})]))


def test_rules_that_leave_the_states():
    with pytest.raises(bt.InputError, match="unknown state '3'"):
        bt.from_function(range(3), lambda _: ["on"], lambda s, _: [(1, s + 1, 0)])


def test_a_solution_prints_briefly_and_safely():
    assert len(repr(bt.solve("gambler")).splitlines()) == 33
    assert "&lt;b&gt;" in bt.solve(naive.scenario({"<b>": {"x": [(1, "<b>", 1)]}}))._repr_html_()


def test_a_wrapper_that_changes_rewards_is_used_or_refused():
    lake = gym.make("FrozenLake-v1", is_slippery=False)
    doubled = gym.wrappers.TransformReward(lake, lambda r: 2 * r)
    shaped = gym.wrappers.TransformReward(doubled, lambda r: r - 0.1)
    # Six moves to the goal: five that cost 0.1, and then 1.9.
    expected = -0.1 * (1 - 0.9**5) / (1 - 0.9) + 1.9 * 0.9**5
    values = bt.solve(bt.from_gymnasium(shaped)).v
    assert (values["r0c0"], values["r1c1"], values["r3c3"]) == (pytest.approx(expected), 0, 0)
    counted = gym.wrappers.RecordEpisodeStatistics(lake)
    assert bt.solve(bt.from_gymnasium(counted)).v["r0c0"] == pytest.approx(0.9**5)

    class Costly(type(lake.unwrapped)):
        def step(self, action):
            raise NotImplementedError

    for env, cause in [
        (gym.wrappers.NormalizeReward(lake), "NormalizeReward"),
        (gym.wrappers.StickyAction(lake, 0.5), "StickyAction"),
        (gym.make("Taxi-v4", fickle_passenger=True), "fickle passenger"),
        (Costly(), "step method of Costly"),
    ]:
        with pytest.raises(bt.InputError, match=f"P .*leaves out .*{cause}"):
            bt.from_gymnasium(env)


def test_unequal_starts_keep_their_weights():
    env = gym.make("FrozenLake-v1", desc=["SSG"])
    env.unwrapped.initial_state_distrib = np.array([0.01, 0.99, 0])
    save(bt.from_gymnasium(env), Path("lake.toml"))
    for scenario in bt.from_gymnasium(env), bt.load("lake.toml"):
        learnt = bt.learn(scenario, "td", starts="start", max_moves=1, episodes=3000)
        assert 10 < learnt.frame.report.experience.state_visits[0] < 60  # 30 are expected


def test_a_nodes_terminal_and_reward_are_used():
    graph = nx.DiGraph([("a", "b", {"reward": 1}), ("b", "c"), ("c", "a")])
    nx.set_node_attributes(graph, {"b": {"reward": 2}, "c": {"terminal": True, "reward": 8}})
    assert bt.solve(bt.from_networkx(graph), gamma=0.5).v == {"a": 4, "b": 6, "c": 8}
    nx.set_node_attributes(graph, {"a": 1, "b": 3}, "start")
    assert bt.from_networkx(graph).start_chances == (0.75, 0.25)
    graph.nodes["a"]["is_terminal"] = True
    with pytest.raises(bt.InputError, match="has 'is_terminal' but no 'terminal'"):
        bt.from_networkx(graph)


def test_numbered_nodes_go_in_their_numbers_order():
    graph = nx.DiGraph([(10, 2, {"reward": 1}), (2, 0, {"reward": 4})])
    assert bt.solve(bt.from_networkx(graph), gamma=0.5).values.tolist() == [0, 4, 3]


def test_a_notebook_heads_the_actions_as_the_text_does():
    for settings, heading in [
        ({}, "greedy actions"),
        ({"backup": "optimality"}, "best actions"),
        ({"backup": "optimality", "sweeps": 1}, "greedy for the next sweep"),
    ]:
        solution = bt.solve("student", **settings)
        assert heading in repr(solution)
        assert f"<td>{heading}</td>" in solution._repr_html_()


def test_explore_in_a_running_event_loop():
    async def cell():
        bt.explore("student")

    with pytest.raises(bt.InputError, match="event loop"):
        asyncio.run(cell())
