"""`solve` beside QuantEcon's modified policy iteration, if that is installed."""

from dataclasses import replace
from functools import partial
from statistics import median

import numpy as np
from scipy.sparse import csr_array

import bellman_tui as bt
from benchmarks import models
from benchmarks.timing import spelt, timed

COLUMNS = ["Model", "γ", "Ours", "QuantEcon (its best k)", "Ratio", "Target", "Our error"]
PRIZE = {"reward": 100, "terminal": True}


def random(**shape):
    return bt.from_arrays(*models.random_arrays(**shape))


CASES = [  # name, γ, target, maker
    ("open grid 316×316", 0.99, "2.5×", lambda: models.grid(316)),
    ("open grid 1000×1000", 0.99, "8×", lambda: models.grid(1000)),
    ("316×316, 20% walls", 0.999, "6×", lambda: models.grid(316, 0.2)),
    ("316×316, 10% walls, 1% pits", 0.99, "2×", lambda: models.grid(316, 0.1, 0.01, -0.04, PRIZE)),
    ("random, 10⁵ states", 0.95, "2×", random),
    ("random, 10⁵ states", 0.99, "2×", random),
    (
        "316×316, goal restarts",
        0.99,
        "1×",
        lambda: models.grid(316, goal={"reward": 100, "jump": "r0c0"}),
    ),
    ("open grid 100×100", 0.99, "20 ms", lambda: models.grid(100)),
    ("Jack's car rental", 0.9, "20 ms", lambda: bt.load("jacks-rental")),
    ("Taxi", 0.99, "20 ms", lambda: bt.load("gym:Taxi-v4")),
    # No target was set for these.
    ("bundled maze", 0.995, "", lambda: bt.load("maze")),
    ("corridor 20×5000", 0.999, "", lambda: models.grid(20, columns=5000, walls=0.05)),
    (
        "400×400, random slip, exits",
        0.95,
        "",
        lambda: models.grid(
            400, 0.1, 0.002, 0, PRIZE, 5, slip={"random": 0.3}, reward_timing="leaving"
        ),
    ),
    ("random ring, short moves", 0.99, "", lambda: random(size=50_000, reach=20, seed=3)),
    (
        "random, 20,000 states, 20 actions",
        0.98,
        "",
        lambda: random(size=20_000, actions=20, outcomes=10),
    ),
    ("inventory, 20,000 levels", 0.99, "", models.inventory),
    ("river, 10⁵ states", 0.999, "", models.river),
    ("machine replacement, 10⁵ ages", 0.995, "", models.machine),
    ("two queues, 300×300", 0.99, "", models.queues),
    ("terrain 300×300", 0.99, "", models.terrain),
    ("terrain 300×300", 0.999, "", models.terrain),
    ("200 steps × 500 places", 0.99, "", models.horizon),
    (
        "random, 3×10⁵ states, 2 outcomes",
        0.97,
        "",
        lambda: random(size=300_000, actions=3, outcomes=2),
    ),
    ("random ring, long moves", 0.98, "", lambda: random(size=150_000, reach=300, seed=8)),
    ("stopping chain, 3,000", 0.9999, "", lambda: models.stopping(3000)),
    # The solver was not tuned on these.
    (
        "150×900, 25% walls, pits",
        0.998,
        "",
        lambda: models.grid(150, 0.25, 0.003, -0.1, PRIZE, 9, 900),
    ),
    (
        "500×500, slippery",
        0.995,
        "",
        lambda: models.grid(500, 0.05, seed=4, slip={"sideways": 0.5}),
    ),
    ("random, 80,000 states, 8 actions", 0.9, "", lambda: random(size=80_000, actions=8, seed=7)),
    ("random ring, 2 outcomes", 0.995, "", lambda: random(size=120_000, outcomes=2, reach=800)),
]


def peer(mdp, gamma, backwards):
    """The model in sparse state-action form, with one absorbing state for every ending.

    The peer takes the first of tied actions, so their order can double its speed on a grid.
    """
    from quantecon.markov import DiscreteDP

    absorbing = np.flatnonzero(np.append(mdp.terminal, mdp.ends.any()))
    size = mdp.size + int(mdp.ends.any())
    after = np.append(np.where(mdp.ends, mdp.size, mdp.next_state), absorbing)
    first = np.append(mdp.first_outcome, len(mdp.reward) + 1 + np.arange(len(absorbing)))
    P = csr_array(
        (np.append(mdp.probability, np.ones(len(absorbing))), after, first), (len(first) - 1, size)
    )
    zeros, state = np.zeros(len(absorbing), int), np.append(mdp.pair_state, absorbing)
    action = np.append(len(mdp.actions) - 1 - mdp.action if backwards else mdp.action, zeros)
    order = np.lexsort((action, state))
    R, action = np.append(mdp.expected_reward, zeros)[order], action[order]
    P = P[order]
    P.indices, P.indptr = P.indices.astype(np.int32), P.indptr.astype(np.int32)
    problem = DiscreteDP(R, P, gamma, state[order], action)
    best_reward = np.maximum.reduceat(R, np.searchsorted(state[order], np.arange(size)))
    # A little noise also keeps it from taking the first action everywhere.
    noise = 1e-9 * np.random.default_rng(0).random(size)
    starts = {
        "default": None,
        "hopeful": best_reward / (1 - gamma) + noise,
    }

    def solve(k, start, epsilon=2e-6, most=10**6):
        found = problem.solve("mpi", v_init=starts[start], epsilon=epsilon, max_iter=most, k=k)
        return found.v[: mdp.size] if found.num_iter < most else None

    return solve


def tuned(choices):
    """The fastest (solve, k, start). Each may take only about as long as the best so far."""
    best, least = choices[0], np.inf
    for solve, *choice in choices if len(choices) > 1 else ():
        per_round = timed(partial(solve, *choice, most=4))[0] / 4
        most = int(min(1.5 * least / per_round + 5, 10**6))
        seconds, values = timed(partial(solve, *choice, most=most))
        if values is not None and seconds < least:
            best, least = (solve, *choice), seconds
    return best


def ours(scenario, **settings):
    """A new model object each time, so that none of our preparation is left from the last run."""
    fresh = replace(scenario, mdp=replace(scenario.mdp))
    return timed(lambda: bt.solve(fresh, **settings).values)


def compare(name, gamma, target, scenario):
    huge, settings = scenario.mdp.size > 500_000, {"gamma": gamma, "backup": "optimality"}
    try:
        peers = [peer(scenario.mdp, gamma, backwards) for backwards in [True, False][: 2 - huge]]
    except ImportError:
        seconds = median(ours(scenario, **settings)[0] for _ in range(5))
        return [name, str(gamma), spelt(seconds), "not installed", "", target, ""]
    reference = peers[0](20, "default", 2e-8)  # also compiles it
    ks, starts = ([20], ["default"]) if huge else ([20, 50, 10, 6, 3], ["default", "hopeful"])
    theirs, *best = tuned([(solve, k, start) for solve in peers for start in starts for k in ks])
    runs = [
        (ours(scenario, **settings), timed(lambda: theirs(*best))[0])
        for _ in range(3 if huge else 7)
    ]
    mine, other = median(run[0][0] for run in runs), median(run[1] for run in runs)
    error = np.abs(runs[-1][0][1] - reference).max()
    return [
        name,
        str(gamma),
        spelt(mine),
        f"{spelt(other)} ({best[0]})",
        f"{other / mine:.2g}×",
        target,
        f"{error:.0e}",
    ]


def rows():
    for name, gamma, target, make in CASES:
        yield compare(name, gamma, target, make())
    for length in 10_000, 100_000:  # the peer needs a round for each state, so it is left out
        seconds = median(ours(models.stopping(length), gamma=0.9999)[0] for _ in range(3))
        yield [f"stopping chain, {length:,}", "0.9999", spelt(seconds), "", "", "", ""]
    scenario = models.grid(316)
    usual = median(ours(scenario, gamma=0.99)[0] for _ in range(3))
    for gamma, policy in (1, None), (0.99, "uniform"), (1, "uniform"):
        seconds = median(ours(scenario, gamma=gamma, policy=policy)[0] for _ in range(3))
        name = "open grid 316×316" + ", uniform policy" * bool(policy)
        yield [
            name,
            str(gamma),
            spelt(seconds),
            "",
            f"{seconds / usual:.2g}× the first row's time",
            "" if policy else "20× at most",
            "",
        ]
