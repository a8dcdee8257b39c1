import json
from fractions import Fraction

import naive
import pytest

from bellman_tui.solver.gammas import gamma_map


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("two-state", [10 / 11]),
        ("sutton-5x5", [0.848375]),
        ("frozen-lake", [0.808783, 0.978317]),
        ("forbidden-5x5", [0.500061, 0.500246, 0.500994, 0.504138, 0.518790, 0.618034, 0.829484]),
        ("corner-goal", []),
    ],
)
def test_known_switches(cli, name, expected):
    changes = json.loads(cli("gammas", name, "--json").stdout)["changes"]
    assert [change["gamma"] for change in changes] == pytest.approx(expected, abs=1e-6)


def test_a_narrow_interval_is_found():
    """Now pays 1, later 2γ, and latest cγ²: "later" is best from 1/2 to 2/c."""
    c = 2 / (Fraction(1, 2) + Fraction(1, 10**8))
    model = {
        "s": {"now": [(1, "end", 1)], "later": [(1, "a", 0)], "latest": [(1, "b", 0)]},
        "a": {"go": [(1, "end", 2)]},
        "b": {"go": [(1, "c", 0)]},
        "c": {"go": [(1, "end", c)]},
        "end": {},
    }
    found = [switch.gamma for switch in gamma_map(naive.scenario(model).mdp).switches]
    assert found == pytest.approx([0.5, 0.5 + 1e-8], abs=1e-13)


def test_touching_without_crossing_is_no_change():
    """The detour earns -(1 - 2γ)², which ties with 0 only at γ = 1/2."""
    model = {
        "s": {"stop": [(1, "end", 0)], "detour": [(1, "a", -1)]},
        "a": {"go": [(1, "b", 4)]},
        "b": {"go": [(1, "end", -4)]},
        "end": {},
    }
    assert gamma_map(naive.scenario(model).mdp).switches == []


@pytest.mark.parametrize("seed", range(30))
def test_every_interval_agrees_with_brute_force(seed):
    model = naive.random_model(seed, 4, terminals=seed % 2)
    intervals = gamma_map(naive.scenario(model).mdp).intervals
    assert (intervals[0].low, intervals[-1].high) == (0, 1)
    for interval in intervals:
        for share in 1e-5, 0.37, 1 - 1e-5:
            gamma = Fraction(interval.low + share * (interval.high - interval.low))
            v = naive.optimum(model, gamma)
            assert [
                naive.q(model, gamma, v, s, a) == v[s] for s in model for a in model[s]
            ] == list(interval.optimal)
