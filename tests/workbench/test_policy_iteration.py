import naive
import pytest

import bellman_tui as bt
from bellman_tui.api import prepared
from bellman_tui.workbench import convergence, setting_up


def iterate(scenario, **settings):
    return bt.solve(scenario, method="policy-iteration", **settings)


@pytest.mark.parametrize("evaluation", ["exact", "theta"])
def test_jacks_rounds(evaluation):
    assert iterate("jacks-rental", evaluation=evaluation).rounds == [318, 272, 79, 8, 0]


@pytest.mark.parametrize("policy", ["uniform", "random"])
def test_all_tied_stops_at_once(policy):
    model = {s: {a: [(1, a, 0.1)] for a in "xyz"} for s in "xyz"}
    assert iterate(naive.scenario(model), policy=policy).rounds == [0]


@pytest.mark.parametrize("evaluation", ["exact", "theta", 10, 1])
@pytest.mark.parametrize("seed", range(6))
def test_any_start_ends_at_the_optimum(evaluation, seed):
    solution = iterate("corner-goal-slippery", policy="random", seed=seed, evaluation=evaluation)
    assert solution.v["r0c0"] == pytest.approx(0.5480825, abs=1e-6)


def test_a_stable_policy_is_not_enough():
    """The quick 20 looks best for dozens of sweeps, but the slow halves add up to 50."""
    model = {
        "s": {"quick": [(1, "end", 20)], "slow": [(1, "t", 0)]},
        "t": {"stay": [(1, "t", 0.5)]},
        "end": {},
    }
    solution = iterate(naive.scenario(model, 0.99), policy={"s": "quick"}, evaluation=1)
    assert (solution.policy["s"], solution.v["s"]) == ("slow", pytest.approx(49.5, abs=1e-6))


@pytest.mark.parametrize("evaluation", ["theta", 2])
def test_it_ends_when_every_value_is_zero(evaluation):
    model = {"s": {"wait": [(1, "s", 0)], "go": [(0.5, "s", -1), (0.5, "end", 0)]}, "end": {}}
    solution = iterate(naive.scenario(model), evaluation=evaluation, initial=5)
    assert (solution.frame.sweep < 300, "s      0.00000  wait" in repr(solution)) == (True, True)


@pytest.mark.parametrize("evaluation", ["exact", "theta", 10])
def test_it_leaves_a_losing_loop(evaluation):
    solution = iterate("russell-norvig-4x3", policy="always-left", evaluation=evaluation)
    assert solution.v["r2c0"] == pytest.approx(0.705, abs=5e-4)


@pytest.mark.parametrize(("order", "sweep"), [("synchronous", 3), ("in-place", 4)])
def test_when_the_greedy_policy_is_optimal(order, sweep):
    frame = setting_up.start(prepared("sutton-4x4"))
    run = convergence.SweepRun(frame.backup, frame.estimate, order, 1e-4)
    assert convergence.trace(run).optimal_from == sweep


def test_the_bound_is_a_bound_and_tight_on_one_loop():
    frame = setting_up.start(naive.scenario({"s": {"a": [(1, "s", 1)]}}, 0.5))
    run = convergence.SweepRun(frame.backup, frame.estimate, "synchronous", 0.01)
    trace = convergence.trace(run)
    assert trace.error[:4].tolist() == trace.bound[:4].tolist() == [2, 1, 0.5, 0.25]
    assert convergence.sweeps_needed(run) == 8
