"""How often `check` names the true cause first, and how often arbitrary numbers get one.

Set CHECK_MODELS for a longer run, and pass -s to see the rates.
"""

import os
import random
from collections import Counter

import naive
import pytest

from bellman_tui.api import prepared
from bellman_tui.formats.document import from_document
from bellman_tui.teach.answers import read_given
from bellman_tui.teach.diagnosis import diagnose
from bellman_tui.teach.verdict import calculation_of
from bellman_tui.workbench.setting_up import start

MODELS = range(int(os.environ.get("CHECK_MODELS", "4")))
SWEEPS = 200  # enough to converge at these discounts


def world(seed):
    """A small grid or graph, as a scenario and as a table, and its γ."""
    rng = random.Random(seed)
    gamma = rng.choice([0.7, 0.8, 0.9])
    if seed % 2:
        scenario = naive.scenario(naive.random_model(seed, rng.randint(5, 8)), gamma)
    else:
        cells = ["G", "X", "#", *"." * 9]
        rng.shuffle(cells)
        legend = {"G": rng.choice([1, 5, 10]), "X": rng.choice([-1, -5])}
        grid = {
            "map": "\n".join("".join(cells[row : row + 4]) for row in (0, 4, 8)),
            "step_reward": rng.choice([0, -0.04, -1]),
            "slip": {"sideways": rng.choice([0.2, 0.3])},
            "cells": {symbol: {"reward": r, "terminal": True} for symbol, r in legend.items()},
        }
        scenario = from_document({"gamma": gamma, "grid": grid})
    return scenario, naive.as_table(scenario.mdp), gamma


def mistaken(model, gamma, digits, rng):
    """For each cause: the values that it gives, and the settings and sweeps that were asked for."""
    uniform, mean = naive.uniform(model), {"policy": "uniform"}
    culprit = rng.choice([state for state in model if model[state]])

    def swept(q=naive.q, policy=None):
        return naive.sweeps(model, gamma, SWEEPS, policy, q=q)

    def too_discounted(model, gamma, v, s, a):
        return sum(p * gamma * (r + v[to]) for p, to, r in model[s][a])

    def twice(model, gamma, v, s, a):
        return sum(p * (r + gamma * (v[to] if model[to] else r)) for p, to, r in model[s][a])

    def weighted(model, gamma, v, s, a):
        return naive.q(model, gamma, v, s, a) / len(model[s])

    def one_backup():
        v = swept(policy=uniform)
        q = [naive.q(model, 1, v, culprit, action) for action in model[culprit]]
        return v | {culprit: sum(q) / len(q)}

    return {
        "stopped-early": (naive.sweeps(model, gamma, rng.randint(2, 5)), {}, None),
        "sweep-order": (naive.sweeps(model, gamma, 3, in_place=True), {}, 3),
        "other-gamma": (naive.sweeps(model, rng.choice([0.5, 0.6, 0.87]), SWEEPS), {}, None),
        "max-for-mean": (swept(), mean, None),
        "mean-for-max": (swept(policy=uniform), {}, None),
        "discounted-reward": (swept(too_discounted), {}, None),
        "terminal-counted-twice": (swept(twice), {}, None),
        "rounded-each-sweep": (swept(lambda *all: round(naive.q(*all), digits)), {}, None),
        "max-of-weighted": (swept(weighted), mean, None),
        "one-backup": (one_backup(), mean, None),
    }


def checked(scenario, values, digits, settings=None, sweeps=None):
    frame = start(prepared(scenario, **(settings or {})))
    typed = " ".join(f"{state}={value:.{digits}f}" for state, value in values.items())
    return diagnose(calculation_of(frame, sweeps), read_given(typed, scenario))


@pytest.mark.parametrize("digits", [2, 4])
def test_the_true_cause_comes_first(digits):
    counts, missed = Counter(), Counter()
    for seed in MODELS:
        scenario, model, gamma = world(seed)
        for cause, (values, *asked) in mistaken(model, gamma, digits, random.Random(seed)).items():
            found = checked(scenario, values, digits, *asked)
            if not found.correct:  # some mistakes change nothing on some models
                result = (
                    "first" if found.causes[:1] == [cause] else "other" if found.causes else "none"
                )
                counts[result] += 1
                missed[cause, result] += result != "first"
    print(f"\n{digits} digits: {dict(counts)}; {dict(+missed)}")
    assert counts["first"] >= 0.85 * counts.total()
    assert counts["other"] <= 0.05 * counts.total()


@pytest.mark.parametrize("kind", ["one number", "one among right ones", "a whole table"])
def test_arbitrary_numbers_get_no_cause(kind):
    named = tries = 0
    for seed in MODELS:
        (scenario, model, gamma), rng = world(seed), random.Random(seed)
        right = naive.sweeps(model, gamma, SWEEPS)
        live = [state for state in model if model[state]]
        low, high = min(right.values()), max(right.values())
        for digits in [2, 3, 4] * (3 if kind == "one number" else 1):
            states = live if kind == "a whole table" else [rng.choice(live)]
            values = {state: rng.uniform(low, high) for state in states}
            values = right | values if kind == "one among right ones" else values
            named += bool(checked(scenario, values, digits).causes)
            tries += 1
    print(f"\n{kind}: {named} of {tries}")
    assert named < max(tries / 50, 2)
