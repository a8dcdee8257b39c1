"""A separate, slow and obvious implementation to check the engine against.

A model is {state: {action: [(probability, next state, reward), …]}}; terminal states have {}.
"""

import math
import random
from fractions import Fraction
from itertools import product

import bellman_tui as bt


def scenario(model, gamma=0.9):
    return bt.from_function(model, model.get, lambda s, a: model[s][a], gamma=gamma)


def random_model(seed, size=6, rewards=(-3, -1, 0, 0, 1, 2.5), terminals=1, most=3, scale=1):
    rng = random.Random(seed)
    names = [f"s{i}" for i in range(size)]
    ends = set(rng.sample(names[1:], terminals))
    model = {}
    for state in names:
        model[state] = {}
        for action in range(0 if state in ends else rng.randint(1, most)):
            weights = [rng.randint(1, 4) for _ in range(rng.randint(1, most))]
            model[state][f"a{action}"] = [
                (
                    Fraction(w, sum(weights)),
                    rng.choice(names),
                    Fraction(str(rng.choice(rewards))) * Fraction(str(scale)),
                )
                for w in weights
            ]
    model["s0"]["a0"] = [(1, "s1", Fraction(str(scale)))]  # so that not every state is terminal
    for state, actions in model.items():
        if all(
            (after, r) == (state, 0) for outcomes in actions.values() for _, after, r in outcomes
        ):
            model[state] = {}
    return model


def uniform(model):
    return {s: {a: Fraction(1, len(actions)) for a in actions} for s, actions in model.items()}


def q(model, gamma, v, state, action):
    return sum(p * (r + gamma * v[after]) for p, after, r in model[state][action])


def sweeps(model, gamma, count, policy=None, in_place=False, start=None, q=q):
    v = dict(start or dict.fromkeys(model, 0.0))
    for _ in range(count):
        read = v if in_place else dict(v)
        for state, actions in model.items():
            if actions:
                qs = {action: q(model, gamma, read, state, action) for action in actions}
                v[state] = (
                    max(qs.values())
                    if policy is None
                    else sum(p * qs[a] for a, p in policy[state].items())
                )
    return v


def gauss(rows):
    """Solve an augmented matrix of Fractions."""
    rows = [[Fraction(x) for x in row] for row in rows]
    for i in range(len(rows)):
        pivot = next(k for k in range(i, len(rows)) if rows[k][i])
        rows[i], rows[pivot] = rows[pivot], rows[i]
        rows[i] = [x / rows[i][i] for x in rows[i]]
        for k, row in enumerate(rows):
            if k != i and row[i]:
                rows[k] = [x - row[i] * y for x, y in zip(row, rows[i], strict=True)]
    return [row[-1] for row in rows]


def value_of(model, gamma, choice):
    """The exact value of a deterministic policy, judged at γ = 1 by the loops that it can reach."""
    step = {s: model[s][choice[s]] if model[s] else [] for s in model}
    reach = {s: {s} for s in model}
    for _ in model:
        for s in model:
            reach[s] = reach[s].union(*(reach[after] for _, after, _ in step[s]))

    def chance(s, t):
        return sum(p for p, after, _ in step[s] if after == t)

    def reward(s):
        return sum(p * r for p, _, r in step[s])

    kind = {}
    for s in model if gamma == 1 else ():
        loop = sorted(reach[s])
        if all(s in reach[t] for t in loop):
            rows = [[chance(a, b) - (a == b) for a in loop] + [0] for b in loop[1:]]
            shares = gauss([*rows, [1] * len(loop) + [1]])
            mean = sum(share * reward(t) for share, t in zip(shares, loop, strict=True))
            silent = all(r == 0 for t in loop for _, _, r in step[t])
            kind[s] = 0 if silent else "inf" if mean > 0 else "-inf" if mean < 0 else "undefined"
    values = {}
    for s in model:
        kinds = {kind[t] for t in reach[s] if kind.get(t)}
        if kinds:
            values[s] = kinds.pop() if len(kinds) == 1 else "undefined"
        elif s in kind:
            values[s] = Fraction(0)
    rest = [s for s in model if s not in values]
    rows = [[(s == t) - gamma * chance(s, t) for t in rest] + [reward(s)] for s in rest]
    return values | dict(zip(rest, gauss(rows), strict=True))


def rank(value):
    return {"inf": (3, 0), "undefined": (1, 0), "-inf": (0, 0)}.get(value, (2, value))


def optimum(model, gamma):
    """By trying every deterministic policy."""
    live = [s for s in model if model[s]]
    every = [
        value_of(model, gamma, dict(zip(live, pick, strict=True)))
        for pick in product(*(model[s] for s in live))
    ]
    best = {s: max((v[s] for v in every), key=rank) for s in model}
    kept = [v for v in every if all(v[s] == best[s] for s in model if rank(best[s])[0] >= 2)]
    return {s: max((v[s] for v in kept), key=rank) for s in model}


def agree(found, expected, within=1e-9):
    """`found` is from JSON: numbers, or the words for what is not a number."""
    return found.keys() == expected.keys() and all(
        found[s] == x
        if isinstance(x, str) or isinstance(found[s], str)
        else math.isclose(found[s], x, rel_tol=within, abs_tol=within)
        for s, x in expected.items()
    )


def as_table(mdp):
    """One of our models in this module's form. An outcome that ends the episode leads to "end"."""
    model = {
        name: {
            mdp.action_name(k): [
                (float(mdp.probability[i]), mdp.next_name(i), float(mdp.reward[i]))
                for i in mdp.outcomes(k)
            ]
            for k in mdp.pairs(state)
        }
        for state, name in enumerate(mdp.states)
    }
    return model | ({"end": {}} if (mdp.ends & ~mdp.terminal[mdp.next_state]).any() else {})
