"""The bundled scenarios against the numbers that their sources print."""

import json
from pathlib import Path

import pytest

import bellman_tui as bt
from bellman_tui.formats.load import bundled_names

CASES = [
    json.loads(line)
    for line in (Path(__file__).parent / "data/published.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize(
    "case", CASES, ids=lambda c: f"{c['scenario']}-{c['gamma']}-{c['policy']}-{c['sweeps']}"
)
def test_published_numbers(case):
    scenario = bt.load(case["scenario"], **case.get("set", {}))
    settings = (
        {"backup": "optimality"} if case["policy"] == "optimal" else {"policy": case["policy"]}
    )
    settings |= {"gamma": case["gamma"], "sweeps": case["sweeps"], "order": "synchronous"}
    solution = bt.solve(scenario, **settings)
    for state, value in case.get("v", {}).items():
        assert solution.v[state] == pytest.approx(value, abs=case["within"], rel=0)
    for state, row in case.get("q", {}).items():
        assert {a: solution.q[state][a] for a in row} == pytest.approx(row, abs=case["within"])
    for state, actions in case.get("best", {}).items():
        assert sorted(solution.best_actions[state]) == sorted(actions)
    if "exact" in case:
        exact = bt.solve(scenario, exact=True, **settings).to_json()["values"]
        assert {state: exact[state] for state in case["exact"]} == case["exact"]


def test_gambler_ties():
    best = bt.solve("gambler").best_actions
    assert sum(len(stakes) > 1 for stakes in best.values()) == 72
    assert (best["51"], best["64"]) == (["1", "49"], ["11", "14", "36"])


def test_gambler_bold_play_at_other_odds():
    v = bt.solve(bt.load("gambler", p_heads=0.25)).v
    assert [v["25"], v["50"], v["75"]] == pytest.approx([1 / 16, 1 / 4, 1 / 4 + 3 / 16])


def test_jacks_rental():
    v = bt.solve("jacks-rental").v
    assert [v["r0c0"], v["r10c10"], v["r20c20"]] == pytest.approx(
        [421.4141, 574.9483, 636.9896], abs=5e-5
    )


def test_every_number_of_three_branches_is_different():
    solution = bt.solve("three-branches")
    a = (0.8 * (0.7 * 14 - 0.3) + 0.2 * 3.6) / (1 - 0.8 * 0.3 * 0.9)
    assert solution.v == pytest.approx({"A": a, "B": 10, "C": 4, "done": 0})
    assert len({*solution.v.values(), *solution.q["A"].values()}) == 6


def test_two_prizes_has_three_ways_to_play():
    first = [bt.solve("two-prizes", gamma=gamma).policy["r1c0"] for gamma in (0.5, 0.8, 0.99)]
    assert first == ["up", "right", "down"]


@pytest.mark.parametrize("name", bundled_names())
def test_every_scenario_has_words_and_a_credit(name):
    scenario = bt.load(name)
    assert len(scenario.description) > 80
    assert scenario.source
    assert not scenario.remarks
