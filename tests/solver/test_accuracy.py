"""Every state's value and decision on its own scale, against exact fractions."""

import json
import random
from fractions import Fraction
from pathlib import Path

import naive
import numpy as np
import pytest

import bellman_tui as bt
from bellman_tui.solver import solve

GAMMAS = ["0.5", "0.9", "0.99", "0.9999", "0.999999"]
SCALES = [Fraction(10) ** power for power in (-6, -6, -3, 0, 0, 0, 3, 6, 9, 12)]


def mixed_model(seed, size=7):
    """Rewards of very different sizes, parts that others never reach, ties and near ties."""
    rng = random.Random(seed)
    names = [f"s{i}" for i in range(size)]
    model = {"end": {}}
    for i, state in enumerate(names):
        scale, model[state] = rng.choice(SCALES), {}
        reachable = rng.choice([names[i:], names[i:], names, [*names[i:], "end"], [state]])
        for action in range(rng.randint(1, 3)):
            weights = [rng.randint(1, 4) for _ in range(rng.randint(1, 3))]
            own = rng.choice([scale, scale, rng.choice(SCALES)])
            model[state][f"a{action}"] = [
                (Fraction(w, sum(weights)), rng.choice(reachable), own * rng.choice([-3, -1, 1, 2]))
                for w in weights
            ]
        if rng.random() < 0.5:
            nudge = 1 + rng.choice([0, 1, -1]) * Fraction(1, 10 ** rng.randint(4, 9))
            model[state]["twin"] = [(p, to, r * nudge) for p, to, r in model[state]["a0"][::-1]]
    return model


def exact_optimum(model, gamma):
    """Policy iteration in fractions: V*, an optimal policy, and the |reward| that it collects."""
    choice = {s: "a0" for s in model if model[s]}
    while True:
        v = naive.value_of(model, gamma, choice)
        best = {s: max(model[s], key=lambda a: naive.q(model, gamma, v, s, a)) for s in choice}
        better = {s: a for s, a in best.items() if naive.q(model, gamma, v, s, a) > v[s]}
        if not better:
            break
        choice |= better
    unsigned = {
        s: {a: [(p, to, abs(r)) for p, to, r in each] for a, each in row.items()}
        for s, row in model.items()
    }
    return v, naive.value_of(unsigned, gamma, choice)


def padded(model, shape, size):
    """The model among others that it never reaches, up to this many states."""
    extra = [f"x{i}" for i in range(size - len(model))]
    rng = random.Random(0)
    rows = {
        "ending": lambda i: [(1, "end", 1)],
        "chain": lambda i: [(0.9, extra[i - 1] if i else "s0", -1), (0.1, extra[i], -1)],
        "mixing": lambda i: [(0.25, rng.choice(extra), rng.random()) for _ in range(4)],
    }[shape]
    return model | {name: {"on": rows(i)} for i, name in enumerate(extra)}


def hold_to_fractions(model, gamma, solution):
    v, collected = exact_optimum(model, gamma)
    earned = naive.value_of(model, gamma, solution.policy)
    for state in model:
        allowed = max(1e-6, 1e-9 * collected[state])
        assert abs(solution.v[state] - v[state]) <= allowed, state
        assert abs(earned[state] - v[state]) <= allowed, state
        for action, outcomes in model[state].items():
            gap = v[state] - naive.q(model, gamma, v, state, action)
            size = collected[state] + sum(p * (abs(r) + collected[to]) for p, to, r in outcomes)
            if not gap:
                assert action in solution.best_actions[state], (state, action)
            elif gap > 1e-11 * size:
                assert action not in solution.best_actions[state], (state, action)


@pytest.mark.parametrize(
    "seed", [*range(100), 1389, 1749, 1806, 2037]
)  # the last have huge fair gambles
def test_small_models_that_mix_scales(seed):
    model, gamma = mixed_model(seed), Fraction(GAMMAS[seed % 5])
    scenario = naive.scenario(model, gamma)
    hold_to_fractions(model, gamma, bt.solve(scenario))
    hold_to_fractions(model, gamma, bt.solve(scenario, method="policy-iteration"))
    if seed % 5 < 2:
        iterated = bt.solve(scenario, method="policy-iteration", evaluation=["theta", 3][seed % 2])
        hold_to_fractions(model, gamma, iterated)
    v, _ = exact_optimum(model, gamma)
    for method in "sweeps", "policy-iteration":
        exact = bt.solve(scenario, method=method, exact=True)
        assert exact.v == v
        assert exact.best_actions == {
            s: [a for a in row if naive.q(model, gamma, v, s, a) == v[s]]
            for s, row in model.items()
        }


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("shape", ["ending", "chain", "mixing"])
@pytest.mark.parametrize("size", [solve.POLISH_STATES - 1, solve.POLISH_STATES + 2])
def test_on_both_sides_of_the_size_at_which_sweeps_take_over(seed, shape, size):
    """The equations change from LU to BiCGSTAB at this size too."""
    model, gamma = mixed_model(seed + size), Fraction(GAMMAS[seed % 5])
    scenario = naive.scenario(padded(model, shape, size), gamma)
    for method in "sweeps", "policy-iteration":
        hold_to_fractions(model, gamma, bt.solve(scenario, method=method))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "limits",
    [
        {"solver.solve.POLISH_OUTCOMES": 0},
        {"solver.solve.POLISH_OUTCOMES": 0, "model.mdp._SPARSE_FROM": 0},
        {"solver.solve.POLISH_OUTCOMES": 0, "solver.sweeping.window.LEAST_STATES": 1},
        {"solver.solve.POLISH_OUTCOMES": 0, "solver.sweeping.layout._THREADS_FROM": 0},
        {"solver.solve.POLISH_OUTCOMES": 0, "solver.sweeping.reorder._PIECE": 50},
        {"solver.direct.linear._KRYLOV_FROM": 0},
    ],
    ids=lambda limits: list(limits)[-1].rpartition(".")[2],
)
def test_past_the_other_sizes_at_which_the_method_changes(seed, limits, monkeypatch):
    for name, value in limits.items():
        monkeypatch.setattr(f"bellman_tui.{name}", value)
    model, gamma = mixed_model(seed + 500), Fraction(GAMMAS[seed % 5])
    scenario = naive.scenario(padded(model, ["chain", "mixing"][seed % 2], 200), gamma)
    for method in "sweeps", "policy-iteration":
        hold_to_fractions(model, gamma, bt.solve(scenario, method=method))


@pytest.mark.parametrize("seed", range(40))
def test_mixed_scales_at_gamma_one(seed):
    model = mixed_model(seed, 4)
    expected, found = naive.optimum(model, 1), bt.solve(naive.scenario(model, 1))
    assert naive.agree(found.to_json()["values"], expected, within=1e-6)


def csv(text, name="m.csv"):
    Path(name).write_text("state,action,next_state,probability,reward\n" + text.replace(" ", "\n"))
    return name


@pytest.mark.parametrize("method", ["sweeps", "policy-iteration"])
def test_a_trap_elsewhere_loosens_nothing(cli, method):
    ends = " ".join(f"x{i},go,end,1,0" for i in range(1000))
    file = csv(f"a,go,b,1,1 b,go,a,1,2 b,quit,end,1,10 trap,stay,trap,1,-1e9 {ends}")
    found = bt.solve(file, method=method)
    assert [found.v["a"], found.v["b"]] == pytest.approx([2.8 / 0.19, 2.9 / 0.19], abs=1e-6)
    assert found.best_actions["b"] == ["go"]
    assert cli("check", file, "a=14.736842 b=15.263158").stdout.startswith("Correct")


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("method", ["sweeps", "policy-iteration"])
def test_a_huge_penalty_makes_no_tie(method, exact):
    file = csv("s,bad,end,1,1 s,good,end,1,5 t,ok,end,1,0 t,forbidden,end,1,-1e18")
    found = bt.solve(file, method=method, exact=exact)
    assert (found.v["s"], found.best_actions["s"], found.policy["s"]) == (5, ["good"], "good")


@pytest.mark.parametrize("evaluation", ["exact", "theta", 500])
@pytest.mark.parametrize("high", ["1.000005", "1.000000003"])
def test_a_small_gain_at_every_move_is_taken(evaluation, high):
    file = csv(f"s,low,s,1,1 s,high,s,1,{high}")
    found = bt.solve(file, gamma=0.999999, method="policy-iteration", evaluation=evaluation)
    assert (found.v["s"], found.policy) == (
        pytest.approx(float(high) * 1e6, abs=1e-3),
        {"s": "high"},
    )


@pytest.mark.parametrize("method", ["sweeps", "policy-iteration"])
def test_a_sure_gain_beats_a_huge_fair_gamble(method):
    file = csv("s,gamble,s,3/4,1e12 s,gamble,s,1/4,-3e12 s,sure,s,1,2e-6")
    found = bt.solve(file, gamma=0.999999, method=method)
    assert (found.v["s"], found.policy["s"]) == (pytest.approx(2), "sure")


@pytest.mark.parametrize("evaluation", ["exact", "theta"])
def test_fractions_decide_what_floats_cannot(evaluation):
    file = csv("s,low,end,1,1 s,high,end,1,1.00000000000000000001")
    found = bt.solve(file, method="policy-iteration", evaluation=evaluation, exact=True)
    assert (found.best_actions["s"], found.v["s"]) == (["high"], 1 + Fraction(1, 10**20))


def open_map(side, **parameters):
    Path("map.txt").write_text(
        "\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])
    )
    return bt.load("map.txt", **parameters)


def arrives(solution):
    """Whether the policy's likeliest outcomes lead to an ending from every state."""
    mdp = solution.backup.mdp
    after = np.arange(mdp.size)
    for state, action in enumerate(solution.policy_array):
        if action >= 0:
            outcomes = mdp.outcomes(mdp.find_pair(state, mdp.actions[action]))
            after[state] = mdp.next_state[outcomes[mdp.probability[outcomes].argmax()]]
    for _ in range(20):
        after = after[after]
    return bool(mdp.terminal[after].all())


@pytest.mark.parametrize("side", [30, 100, 200])
def test_a_reward_hundreds_of_moves_away(side):
    found = bt.solve(open_map(side))
    assert found.v["r0c0"] == pytest.approx(0.9 ** (2 * side - 3), rel=1e-12, abs=0)
    assert (found.best_actions["r0c0"], found.too_close) == (["down", "right"], [])
    assert arrives(found)


def test_the_maze_has_a_best_way_everywhere():
    found = bt.solve("maze", gamma=0.9)
    assert found.best_array.sum(axis=1).max() == 2
    assert arrives(found)


@pytest.mark.parametrize("method", ["sweeps", "policy-iteration"])
@pytest.mark.parametrize(
    ("side", "gamma", "rules"),
    [
        (25, 0.3, {"step_reward": -1}),
        (45, 0.5, {"step_reward": -1, "sideways": 0.2}),
        (60, 0.001, {}),
    ],
)
def test_where_floats_cannot_tell_the_policy_still_arrives(side, gamma, rules, method):
    found = bt.solve(open_map(side, **rules), gamma=gamma, method=method)
    assert "r0c0" in found.too_close
    assert f"r{side - 2}c{side - 2}" not in found.too_close
    assert found.progress["r0c0"] == ["down", "right"]
    assert arrives(found)
    assert "too close to tell" in repr(found)


def test_true_ties_are_not_too_close_to_tell():
    Path("map.txt").write_text("S..#..\n...#.G\n.H.#..")
    assert bt.solve("map.txt").too_close == bt.solve("gambler").too_close == []


@pytest.mark.parametrize("rewards", ["last", "random"])
@pytest.mark.parametrize("gamma", [0.9999, 1])
def test_the_stopping_chain_takes_few_policies(rewards, gamma, monkeypatch):
    """Each policy costs time in proportion to the length, so their count must not grow with it."""
    from bellman_tui.solver.direct import linear

    size, rng, solves = 10_000, random.Random(0), []
    pays = [1] * (size - 1) + [5] if rewards == "last" else [rng.random() for _ in range(size)]
    chain = bt.from_function(
        range(size + 1),
        lambda s: ["quit", "go"][: min(size - s, 2)],
        lambda s, a: [(1, size, pays[s]) if a == "quit" else (1, s + 1, 0)],
    )
    build = linear.Equations.__init__
    monkeypatch.setattr(linear.Equations, "__init__", lambda *all: solves.append(build(*all)))
    expected = [0.0]
    for pay in reversed(pays):
        expected.append(max(pay, gamma * expected[-1]))
    assert bt.solve(chain, gamma=gamma).values == pytest.approx(expected[::-1], abs=1e-6)
    assert len(solves) < 12


def test_gamma_is_never_rounded_to_one(cli):
    file = csv("a,go,b,1,1 b,go,a,1,3")
    result = cli("solve", file, "--gamma", "0.9999999999999999")
    assert "γ 0.9999999999999999 " in result.stdout
    assert bt.solve(file, gamma="0.9999999999999999").v["a"] == pytest.approx(2e16, rel=1e-9)
    assert "rounded" in cli("solve", file, "--gamma", "0.99999999999999999").stderr


def test_fractions_of_thousands_of_digits(cli):
    found = cli("solve", csv("s,stay,s,1,1"), "--sweeps", 5000, "--exact", "--json").stdout
    top, bottom = json.loads(found)["values"]["s"].split("/")
    assert bottom == "1" + "0" * 4999  # (1 - 0.9^5000) / 0.1
    assert int(top[-30:]) == -(9**5000) % 10**30


def drifting(size, pays, prize, may_quit=False):
    """A chain that drifts away from its exit, so an episode takes about (7/3)^size moves."""

    def outcomes(state, action):
        if action == "quit":
            return [(1, size, "1/2")]
        return [
            ("0.3", state + 1, prize if state == size - 1 else pays),
            ("0.7", max(state - 1, 0), pays),
        ]

    actions = ["go", "quit"] if may_quit else ["go"]
    return bt.from_function(
        range(size + 1), lambda s: actions if s < size else [], outcomes, gamma=1
    )


@pytest.mark.parametrize("size", [30, 80, 100])
def test_a_chain_that_drifts_away_from_its_exit(size):
    moves = [Fraction(10, 3)]  # to get from each state to the next
    while len(moves) < size:
        moves.append((1 + Fraction(7, 10) * moves[-1]) / Fraction(3, 10))
    assert bt.solve(drifting(size, -1, -1)).values[0] == pytest.approx(-sum(moves), rel=1e-9)
    for method in "sweeps", "policy-iteration":
        found = bt.solve(drifting(size, 0, 1, may_quit=True), method=method)
        assert (found.values[0], found.policy["0"]) == (pytest.approx(1), "go")


def test_such_a_chain_too_long_for_fractions_is_refused_or_marked():
    with pytest.raises(bt.InputError, match="floating-point numbers cannot tell"):
        bt.solve(drifting(1200, -1, -1))
    try:
        said = repr(bt.solve(drifting(1200, 0, 1, may_quit=True)))
    except bt.InputError as error:
        said = str(error)
    assert "the true values may be higher" in said or "cannot tell" in said


def test_free_moves_at_gamma_one_do_not_make_the_policy_wander():
    found = bt.solve(bt.load("maze", size=100), gamma=1)
    assert found.values[found.backup.mdp.live] == pytest.approx(100)
    assert arrives(found)


def test_a_reward_that_q_cannot_hold_is_too_close_to_tell():
    found = bt.solve(csv("a,x,a,1,1e6 a,y,a,1,1000000.001"), gamma=0.999999)
    assert (found.too_close, found.policy) == (["a"], {"a": "y"})
