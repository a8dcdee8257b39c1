import naive
import pytest

import bellman_tui as bt


@pytest.mark.parametrize(
    ("order", "row"), [("synchronous", [0, -1, -1, -1]), ("in-place", [0, -1, -1.25, -1.3125])]
)
def test_first_sweep_of_sutton_4x4(order, row):
    assert bt.solve("sutton-4x4", sweeps=1, order=order).values[:4].tolist() == row


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("order", ["synchronous", "in-place"])
def test_sweeps_match_a_plain_loop(seed, order):
    model = naive.random_model(seed, size=12, terminals=seed % 3)
    start = {s: float(len(s) + i) * bool(model[s]) for i, s in enumerate(model)}
    for policy, settings in (None, {}), (naive.uniform(model), {"policy": "uniform"}):
        expected = naive.sweeps(model, 0.9, 3, policy, order == "in-place", start)
        for table in "vq":
            found = bt.solve(
                naive.scenario(model), sweeps=3, order=order, initial=start, table=table, **settings
            )
            assert found.v == pytest.approx(expected)


def test_in_place_on_a_model_large_enough_for_sparse_products():
    scenario = bt.load("maze", size=100)
    expected = naive.sweeps(naive.as_table(scenario.mdp), 0.995, 2, in_place=True)
    assert bt.solve(scenario, sweeps=2, order="in-place").v == pytest.approx(expected)


def test_racing_q_by_hand():
    first, second = (bt.solve("racing", sweeps=k, table="q").q for k in (1, 2))
    assert (first["cool"], first["warm"]) == ({"slow": 1, "fast": 2}, {"slow": 1, "fast": -10})
    assert second["cool"] == {"slow": 1 + 2, "fast": 2 + 0.5 * 2 + 0.5 * 1}
    assert second["warm"] == {"slow": 1 + 0.5 * 2 + 0.5 * 1, "fast": -10}


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_ties_follow_the_scale(scale):
    model = {
        "s": {
            "a": [(1, "end", 0.3 * scale)],
            "b": [(0.5, "end", 0.2 * scale), (0.5, "end", 0.4 * scale)],
            "c": [(1, "end", 0.29999 * scale)],
        },
        "end": {},
    }
    assert bt.solve(naive.scenario(model)).best_actions["s"] == ["a", "b"]
