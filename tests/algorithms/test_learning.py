from pathlib import Path

import naive
import numpy as np
import pytest

import bellman_tui as bt
from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.network import Network
from bellman_tui.api import prepared
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.methods.episodes import ReturnGathering

ENDLESS = {"a": {"go": [(1, "b", 1)], "wait": [(1, "a", 0)]}, "b": {"go": [(1, "a", 0)]}}


def greedy_path(solution, start="r3c0"):
    model, path, total = naive.as_table(solution.backup.mdp), [start], 0
    while model[path[-1]] and len(path) < 60:
        [(_, after, reward)] = model[path[-1]][solution.policy[path[-1]]]
        path, total = [*path, after], total + reward
    return path, total


def test_return_of_typed_rewards():
    assert returns([1, 2, 3, 4, 0], 0.9)[0] == pytest.approx(8.146)


@pytest.mark.parametrize(
    ("name", "state", "value", "settings"),
    [
        ("student", "C3", 96 / 13, {}),
        ("exits-4x3", "r2c0", 0.4907, {}),
        ("job-hunt", "day_job", 16, {"backup": "optimality"}),
        ("forest", "age0", 26.244, {"max_moves": 5}),
    ],
)
def test_mean_return_is_the_value(name, state, value, settings):
    frame = setting_up.start(prepared(name, **settings))
    sampler = ReturnGathering(frame.mdp.states.index(state)).episodes(frame, 2000).sampler
    assert abs(sampler.mean - value) <= 3 * sampler.standard_error + 1e-9


@pytest.mark.parametrize("method", ["mc", "td"])
@pytest.mark.parametrize("seed", range(3))
def test_prediction_on_the_random_walk(method, seed):
    assert bt.learn("random-walk", method, seed=seed).values[:5] == pytest.approx(
        np.arange(1, 6) / 6, abs=0.05
    )


@pytest.mark.parametrize("seed", range(3))
def test_cliff(seed):
    assert greedy_path(bt.learn("cliff", "q-learning", seed=seed))[1] == -13
    path, _ = greedy_path(bt.learn("cliff", "sarsa", seed=seed))
    assert path[-1] == "r3c11"
    assert not {f"r2c{column}" for column in range(1, 11)} & set(path)


@pytest.mark.parametrize("name", ["corner-goal", "exits-4x3", "student", "cliff"])
@pytest.mark.parametrize("method", ["mc", "td", "q-learning"])
def test_defaults_learn(name, method):
    settings = {"backup": "optimality" if method == "q-learning" else "expectation"}
    expected = bt.solve(name, **settings).values
    assert np.abs(bt.learn(name, method).values - expected).max() < 0.12 * np.abs(expected).max()


@pytest.mark.parametrize("method", ["mc", "td", "q-learning", "dqn"])
def test_a_cut_is_not_an_ending(method):
    found = bt.learn(
        naive.scenario(ENDLESS, 0.5), method, policy={"*": "go"}, max_moves=1, episodes=3000
    )
    assert found.v == pytest.approx({"a": 4 / 3, "b": 2 / 3}, abs=0.1)


def test_homework_episodes_by_hand():
    rows = (
        "C1,study,C2,-2\nC2,study,C3,-2\nC3,study,Sleep,10\n"
        "C2,study,C3,-2\nC3,pub,C2,1\nC2,sleep,Sleep,0\n"
    )
    Path("moves.csv").write_text("state,action,next_state,reward\n" + rows)

    def learnt(method):
        return bt.learn("student", method, experience="moves.csv", alpha=0.5)

    # C2 goes -1, then -1 + ½(-2 + 5 + 1) = 1, then ½; C3 goes 5, then 5 + ½(1 + 1 - 5).
    assert learnt("td").v == {"FB": 0, "C1": -1, "C2": 0.5, "C3": 3.5, "Sleep": 0}
    # The returns are 6, 8, 10, and then -1 and 1 from the first visits.
    assert learnt("mc").v == {"FB": 0, "C1": 3, "C2": 1.5, "C3": 3, "Sleep": 0}
    assert learnt("q-learning").q["C2"]["study"] == -1 + 0.5 * (-2 + 5 + 1)
    assert learnt("sarsa").q["C2"]["study"] == -1 + 0.5 * (-2 + 0 + 1)


def test_more_episodes_than_the_file_has_replay_it():
    Path("moves.csv").write_text("state,action,next_state\nC3,study,Sleep\n")
    found = bt.learn("student", "td", experience="moves.csv", alpha=0.5, episodes=3)
    assert found.values.tolist() == [0, 0, 0, 8.75, 0]


def test_an_impossible_move_is_refused():
    Path("moves.csv").write_text("state,action,next_state\nC1,study,C3\n")
    with pytest.raises(bt.InputError, match=r"line 2: 'study' in 'C1' cannot lead to 'C3'"):
        bt.learn("student", "td", experience="moves.csv")


def test_gradient_against_finite_differences():
    rng, network = np.random.default_rng(0), Network((5, 8, 8, 3))
    weights = rng.normal(size=len(network.initial(0)))
    inputs, outputs, targets = rng.normal(size=(7, 5)), rng.integers(3, size=7), rng.normal(size=7)

    def loss(at):
        return np.mean((network.predict(at, inputs)[np.arange(7), outputs] - targets) ** 2)

    expected = [
        (loss(weights + step) - loss(weights - step)) / 2e-6 for step in 1e-6 * np.eye(len(weights))
    ]
    assert network.gradient(weights, inputs, outputs, targets)[0] == pytest.approx(
        expected, rel=1e-5, abs=1e-6
    )


def test_dqn_finds_the_corner():
    def optimal(seed):
        policy = bt.learn("corner-goal", "dqn", seed=seed).policy
        return all(
            (action, s[3] < "3") == ("right", True) or (action, s[1] < "3") == ("down", True)
            for s, action in policy.items()
        )

    assert all(map(optimal, range(3)))


@pytest.mark.parametrize(
    "switch",
    [{"target_network": "off"}, {"replay": "off"}, {"double": "on"}, {"features": "position"}],
)
def test_each_dqn_switch_changes_the_run(switch):
    usual, other = (
        bt.learn("corner-goal", "dqn", episodes=20, **each).values for each in ({}, switch)
    )
    assert np.isfinite(other).all()
    assert not np.array_equal(usual, other)


@pytest.mark.parametrize(("sweeps", "w8"), [(1, 1.07577), (100, 9.62705), (1000, 335.00121)])
def test_baird_diverges(sweeps, w8):
    assert bt.learn("baird", "linear", episodes=sweeps).frame.report.weights[
        -1, 7
    ] == pytest.approx(w8, abs=5e-6)


@pytest.mark.parametrize("gamma", [0.99, 0.999])
@pytest.mark.parametrize("method", ["mc", "td", "sarsa", "q-learning"])
def test_the_defaults_suit_a_long_horizon(method, gamma):
    found = bt.learn(naive.scenario({"s": {"stay": [(1, "s", 1)]}}, gamma), method)
    assert found.v["s"] == pytest.approx(1 / (1 - gamma), rel=0.01)
    assert found.to_json()["error"] == pytest.approx(1 / (1 - gamma) - found.v["s"])
    assert ("Their error" in repr(found), "large" in " ".join(found.notes[1:])) == (True, False)


def test_a_large_error_is_said_to_be(cli):
    text = cli("learn", "forest", "--method", "td", "--episodes", 1, "--max-moves", 3).stdout
    assert "That error is large" in text


def test_monte_carlo_takes_the_plain_mean_of_whole_returns():
    Path("moves.csv").write_text("state,next_state,reward\n" + "s,end,1\ns,end,2\ns,end,6\n")
    model = naive.scenario({"s": {"go": [(1, "end", 3)]}, "end": {}})
    assert bt.learn(model, "mc", experience="moves.csv").v["s"] == 3


RACE = "state,action,next_state,reward\n" + "cool,fast,warm,2\nwarm,fast,overheated,-10\n" * 2


@pytest.mark.parametrize("method", ["mc", "td"])
def test_moves_that_the_policy_never_makes_are_refused(method):
    Path("moves.csv").write_text(RACE)
    with pytest.raises(bt.InputError, match=r"'fast' in 'cool'.* never makes that move"):
        bt.learn("racing", method, gamma=0.5, policy={"*": "slow"}, experience="moves.csv")


def test_sarsa_shows_the_q_that_it_learnt(cli):
    Path("moves.csv").write_text(RACE)
    text = cli("learn", "racing", "--alpha=.5", "--method=sarsa", "--experience=moves.csv").stdout
    # warm goes -5, then -7.5; cool goes 1, then 1 + ½(2 - 5 - 1).
    assert "cool   fast    -1.00000\nwarm   slow     0.00000  (never tried)" in text
    assert "warm   fast    -7.50000" in text
    assert ("policy ε-greedy" in text, "optimality" in text) == (True, False)
