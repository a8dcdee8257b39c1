"""The sampled methods against numbers worked by hand, seen only as a user sees them."""

import re
from math import log, sqrt
from pathlib import Path

import naive
import pytest
from driving import opened, running

import bellman_tui as bt

# Tables. Throughout, γ = ½, and V(A) = 8 and V(B) = −4 at first; Q(s,a) starts as V(s).

LOOP = {
    "A": {"go": [(1, "B", 1)]},
    "B": {"back": [(1, "A", 2)], "quit": [(1, "end", 4)]},
    "end": {},
}
CUT = ["A,go,B,1", "B,back,A,2", "A,go,B,1"]
LONG = [*CUT, "B,quit,end,4"]
SHORT = ["A,go,B,1", "B,quit,end,4"]


def replay(method, moves, **settings):
    Path("moves.csv").write_text("\n".join(["state,action,next_state,reward", *moves]))
    scenario = naive.scenario(LOOP, gamma=0.5)
    initial = {"A": 8, "B": -4}
    return bt.learn(scenario, method, experience="moves.csv", initial=initial, **settings)


def assert_v(learnt, a, b):
    assert learnt.v == pytest.approx({"A": a, "B": b, "end": 0})


def assert_q(learnt, go, back, quit):
    assert learnt.q["A"] == pytest.approx({"go": go})
    assert learnt.q["B"] == pytest.approx({"back": back, "quit": quit})


def test_monte_carlo_learns_from_first_visits_only():
    # Backwards, the returns are 4, 1 + ½·4 = 3, 2 + ½·3 = 3.5 (B's first), 1 + ½·3.5 = 2.75 (A's).
    # A: 8 + ¼(2.75 − 8) = 6.6875        B: −4 + ¼(3.5 + 4) = −2.125
    assert_v(replay("mc", LONG, alpha=0.25), a=6.6875, b=-2.125)


def test_monte_carlo_lets_the_table_stand_for_the_rest_of_a_cut_episode():
    # Cut in B, so backwards the returns are 1 + ½(−4) = −1, 2 + ½(−1) = 1.5, 1 + ½·1.5 = 1.75.
    # A: 8 + ¼(1.75 − 8) = 6.4375        B: −4 + ¼(1.5 + 4) = −2.625
    assert_v(replay("mc", CUT, alpha=0.25), a=6.4375, b=-2.625)


def test_monte_carlo_with_a_decaying_step():
    # The returns from A are 2.75 and 3, and from B 3.5 and 4. α is ½, then ¼.
    # A: 8 + ½(2.75 − 8) = 5.375, then 5.375 + ¼(3 − 5.375) = 4.78125
    # B: −4 + ½(3.5 + 4) = −0.25, then −0.25 + ¼(4 + 0.25) = 0.8125
    assert_v(replay("mc", LONG + SHORT, alpha=0.5, alpha_decay=1), a=4.78125, b=0.8125)


def test_monte_carlo_by_default_averages_the_returns_and_forgets_the_start():
    assert_v(replay("mc", LONG + SHORT), a=(2.75 + 3) / 2, b=(3.5 + 4) / 2)


def test_td_with_a_constant_step():
    # A: target 1 + ½(−4) = −1              8 + ½(−1 − 8) = 3.5
    # B: target 2 + ½·3.5 = 3.75            −4 + ½(3.75 + 4) = −0.125
    # A: target 1 + ½(−0.125) = 0.9375      3.5 + ½(0.9375 − 3.5) = 2.21875
    # B: target 4                           −0.125 + ½(4 + 0.125) = 1.9375
    assert_v(replay("td", LONG, alpha=0.5), a=2.21875, b=1.9375)


def test_td_with_a_decaying_step():
    # As with a constant step, but each state's second update has α = ½ / 2.
    # A: 3.5 + ¼(0.9375 − 3.5) = 2.859375        B: −0.125 + ¼(4 + 0.125) = 0.90625
    assert_v(replay("td", LONG, alpha=0.5, alpha_decay=1), a=2.859375, b=0.90625)


def test_td_with_a_decay_alone_starts_from_a_step_of_one():
    # With α = 1, A = −1 and B = 2 + ½(−1) = 1.5. Then α = 1/√2, and the targets are 1.75 and 4.
    learnt = replay("td", LONG, alpha_decay=0.5)
    assert_v(learnt, a=-1 + (1.75 + 1) / sqrt(2), b=1.5 + (4 - 1.5) / sqrt(2))


def test_td_with_the_default_step():
    # α = 1/(1 + k(n − 1)), k = (1 − w)/(1 + w). First updates have α = 1: A = −1 and B = 1.5.
    # A: w = ½, k = 1/3, α = 3/4                           −1 + ¾(1.75 + 1) = 1.0625
    # B: w = (½ + ½ + ½ + 0)/4, k = 5/11, α = 11/16        1.5 + 11/16·(4 − 1.5) = 3.21875
    assert_v(replay("td", LONG), a=1.0625, b=3.21875)


def test_sarsa_reads_the_action_taken_next():
    # go:   target 1 + ½·Q(B,back) = −1        8 + ½(−1 − 8) = 3.5
    # back: target 2 + ½·3.5 = 3.75            −4 + ½(3.75 + 4) = −0.125
    # go:   target 1 + ½·Q(B,quit) = −1        3.5 + ½(−1 − 3.5) = 1.25
    # quit: target 4                           −4 + ½(4 + 4) = 0
    assert_q(replay("sarsa", LONG, alpha=0.5), go=1.25, back=-0.125, quit=0)


def test_q_learning_reads_the_best_next_action():
    # As SARSA, but the second go has the target 1 + ½·max(−0.125, −4) = 0.9375.
    # go: 3.5 + ½(0.9375 − 3.5) = 2.21875
    assert_q(replay("q-learning", LONG, alpha=0.5), go=2.21875, back=-0.125, quit=0)


@pytest.mark.parametrize(("method", "target"), [("sarsa", -1), ("q-learning", 0.9375)])
def test_a_step_decays_with_the_updates_of_an_action_not_of_its_state(method, target):
    # Only go is updated twice, so only it has α = ¼; quit has ½ though B was visited before.
    learnt = replay(method, LONG, alpha=0.5, alpha_decay=1)
    assert_q(learnt, go=3.5 + (target - 3.5) / 4, back=-0.125, quit=0)


@pytest.mark.parametrize(("method", "second"), [("sarsa", -1), ("q-learning", 1.0625)])
def test_control_with_the_default_step(method, second):
    # First updates have α = 1: go = −1, back = 1.5, and later quit = 4.
    # The second go has α = ¾. SARSA's target is −1, so it stays; Q-learning's is 1.75: 1.0625.
    # The third has w = (½ + ½ + ½ + 0 + ½)/5, k = 3/7, α = 7/13, and the target 1 + ½·4 = 3.
    learnt = replay(method, LONG + SHORT)
    assert_q(learnt, go=second + 7 / 13 * (3 - second), back=1.5, quit=4)


# Exploration.

BANDIT = """
[graph]
start = "s"
terminal = ["end"]
transitions = [["s", "bad", "end", 1, -1], ["s", "good", "end", 1, 1], ["s", "poor", "end", 1, -1]]
"""


@pytest.mark.parametrize("decay", [0, 0.25])
@pytest.mark.parametrize("method", ["sarsa", "q-learning"])
def test_each_worse_action_is_taken_with_a_third_of_epsilon(method, decay):
    episodes, alpha, epsilon = 4000, 0.001, 0.6
    Path("bandit.toml").write_text(BANDIT)
    settings = {"alpha": alpha, "epsilon": epsilon, "epsilon_decay": decay, "starts": "start"}
    learnt = bt.learn("bandit.toml", method, episodes=episodes, seed=0, **settings)

    # After n updates from 0 towards ±1, |Q| = 1 − (1 − α)ⁿ. So Q counts how often each was taken.
    taken = {action: log(1 - abs(q)) / log(1 - alpha) for action, q in learnt.q["s"].items()}
    assert sum(taken.values()) == pytest.approx(episodes)

    expected = sum(epsilon / visit**decay / 3 for visit in range(1, episodes + 1))
    margin = 4 * sqrt(expected)  # at least four standard deviations
    assert taken["bad"] == pytest.approx(expected, abs=margin)
    assert taken["poor"] == pytest.approx(expected, abs=margin)


# The full backup that the app shows beside a SARSA update.

FORK = {
    "A": {"go": [(1, "B", 1)]},
    "B": {"x": [(1, "end", 6)], "y": [(1, "end", 6)], "z": [(1, "end", -3)]},
    "end": {},
}


@pytest.mark.parametrize(
    ("tried", "policy", "full_backup"),
    [
        # ε = 0.3 gives each action 0.1, and the best share the other 0.7.
        # Q(B,·) = 6, 0, −3:   1 + ½(0.8·6 + 0.1·0 + 0.1(−3)) = 3.25
        pytest.param("xz", {"x": "0.8", "y": "0.1", "z": "0.1"}, "3.250", id="one-best"),
        # Q(B,·) = 6, 6, −3:   1 + ½(0.45·6 + 0.45·6 + 0.1(−3)) = 3.55
        pytest.param("xyz", {"x": "0.45", "y": "0.45", "z": "0.1"}, "3.550", id="tie"),
    ],
)
@running
async def test_sarsa_shows_the_backup_of_its_epsilon_greedy_policy(tried, policy, full_backup):
    scenario = naive.scenario(FORK, gamma=0.5)
    async with opened(scenario, (120, 30), method="sarsa", alpha=1, epsilon=0.3) as app:
        for action in tried:  # with α = 1, its Q becomes its reward
            await app.enter("/B", f"u{action}")
        await app.enter("/A", "uz")  # A's only move, with z to follow
        screen = await app.screen()
    assert dict(re.findall(r" ([xyz]) +([\d./]+) ×", screen)) == policy
    assert f"the full expected backup would give {full_backup} " in screen


# DQN's batch. The ring never ends, so every episode is cut at ten moves, and a seeded `bt.learn`
# gives the online network after any number of episodes. The target network is the first
# network until move 100, and then the online network of that move.

RING = {
    f"s{place}": {
        "left": [(1, f"s{(place - 1) % 6}", place % 2)],
        "stay": [(1, f"s{place}", -1)],
        "right": [(1, f"s{(place + 1) % 6}", 1 - place % 2)],
    }
    for place in range(6)
}
BATCH_ROW = re.compile(r"│ s\d +\w+ +(?P<next_state>s\d) +\S+ +(?P<value>\S+) +1 +[=≈]")
ROUNDING = 0.0005  # the screen has at least three decimals


def dqn_settings(double):
    return {"method": "dqn", "double": double, "max_moves": 10, "epsilon": 0.5, "seed": 0}


def network_after(episodes, double):
    return bt.learn(naive.scenario(RING), episodes=episodes, **dqn_settings(double)).q


async def batch_after(episodes, double):
    """Each s′ and its value, in the batch of the move that follows these episodes."""
    async with opened(naive.scenario(RING), (100, 60), **dqn_settings(double)) as app:
        await app.press(*["space"] * episodes, "n")
        screen = await app.screen()
    rows = [(row["next_state"], float(row["value"])) for row in BATCH_ROW.finditer(screen)]
    assert len(rows) >= 10
    return rows


BEFORE_AND_AFTER_A_COPY = pytest.mark.parametrize(("episodes", "copied_at"), [(9, 0), (19, 10)])


@BEFORE_AND_AFTER_A_COPY
@running
async def test_dqn_takes_the_max_of_the_target_network(episodes, copied_at):
    target = network_after(copied_at, "off")
    online = network_after(episodes, "off")
    for state, shown in await batch_after(episodes, "off"):
        assert shown == pytest.approx(max(target[state].values()), abs=ROUNDING)
        assert shown != pytest.approx(max(online[state].values()), abs=ROUNDING)


@BEFORE_AND_AFTER_A_COPY
@running
async def test_double_dqn_picks_by_the_online_network_and_values_by_the_target(episodes, copied_at):
    target = network_after(copied_at, "on")
    online = network_after(episodes, "on")
    shortfalls = []
    for state, shown in await batch_after(episodes, "on"):
        picked = max(online[state], key=online[state].get)
        assert shown == pytest.approx(target[state][picked], abs=ROUNDING)
        assert shown != pytest.approx(online[state][picked], abs=ROUNDING)
        shortfalls.append(max(target[state].values()) - shown)
    if copied_at == 0:  # a trained target network may well agree with the online one
        assert max(shortfalls) > ROUNDING
