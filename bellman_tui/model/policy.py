"""Policies: a probability for each state-action pair."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from bellman_tui.model.build import unround
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, fractions
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.segments import first_true

Rule = str | int | Mapping[str, object]  # one action, or a probability for each action


class PolicySource(Enum):
    """Where a policy came from. Its name is only for people to read, and a file can use any."""

    GIVEN = auto()  # by the scenario or a file
    UNIFORM = auto()
    RANDOM = auto()
    IMPROVED = auto()  # by policy improvement
    BY_HAND = auto()  # changed in the app


@dataclass(frozen=True, eq=False)
class Policy:
    """The chance of taking each action in each state."""

    name: str
    weights: Array  # π(a|s) of each pair
    source: PolicySource = PolicySource.GIVEN

    @property
    def is_deterministic(self) -> bool:
        return bool(((self.weights == 0) | (self.weights == 1)).all())

    def choice(self, mdp: MDP) -> Array:
        """The first pair that it may take in each state, or -1."""
        return first_true(self.weights > 0, mdp.first_pair)

    @cached_property
    def exact(self) -> "Policy":
        return replace(self, weights=fractions(self.weights))


def uniform(mdp: MDP) -> Policy:
    counts = np.diff(mdp.first_pair)
    return Policy("uniform", np.repeat(1 / np.maximum(counts, 1), counts), PolicySource.UNIFORM)


def deterministic(mdp: MDP, name: str, choice: Array) -> Policy:
    """`choice` holds a pair for each state, or -1."""
    weights = np.zeros(len(mdp.action))
    weights[choice[choice >= 0]] = 1
    return Policy(name, weights)


def random_policy(mdp: MDP, seed: int) -> Policy:
    counts = np.diff(mdp.first_pair)
    pick = np.random.default_rng(seed).integers(np.maximum(counts, 1))
    choice = np.where(counts > 0, mdp.first_pair[:-1] + pick, -1)
    return replace(deterministic(mdp, "random", choice), source=PolicySource.RANDOM)


def carried(policy: Policy, old: MDP, new: MDP) -> Policy:
    """The policy on a changed model; uniform in states whose actions it no longer covers."""
    pairs = new.pairs_in(old)
    weights = np.where(pairs >= 0, policy.weights[pairs], 0)
    covered = np.abs(np.bincount(new.pair_state, weights, new.size) - 1) < 1e-9
    return replace(policy, weights=np.where(covered[new.pair_state], weights, uniform(new).weights))


def state_weights(mdp: MDP, state: int, rule: Rule) -> Array:
    """π(·|state) from an action's name or a table of probabilities."""
    pairs = mdp.pairs(state)
    weights = np.zeros(len(pairs))
    for action, p in (rule if isinstance(rule, Mapping) else {rule: 1}).items():
        weights[mdp.action_place(state, str(action))] = parse_number(p)
    if (weights < 0).any():
        raise InputError("a probability is negative")
    if abs(weights.sum() - 1) > 1e-6:
        if not (meant := unround(tuple(weights.tolist()))):
            raise InputError(f"the action probabilities sum to {weights.sum():.9g}, not 1")
        weights[:] = meant
    return weights if abs(weights.sum() - 1) < 1e-14 else np.asarray(weights / weights.sum())


def rules_from_array(mdp: MDP, array: Array) -> dict[str, Rule]:
    """From an action's index for each state, or from (states, actions) probabilities."""
    if array.shape == (mdp.size,):
        array = array[:, None] == np.arange(len(mdp.actions))
    if array.shape != (mdp.size, len(mdp.actions)):
        raise InputError(
            f"a policy should have shape ({mdp.size},) or ({mdp.size}, {len(mdp.actions)})"
        )
    return {
        name: {action: p for action, p in zip(mdp.actions, row, strict=True) if p}
        for name, row in zip(mdp.states, (array * 1).tolist(), strict=True)
    }


def from_rules(mdp: MDP, name: str, rules: Mapping[str, Rule]) -> Policy:
    """A rule for each state. Under the key "*" stands an action, or "uniform", for the rest."""
    faults, weights = Faults(), uniform(mdp).weights
    settled = np.diff(mdp.first_pair) <= 1
    rules = dict(rules)
    if mdp.states.find("*") is None and (default := rules.pop("*", None)) is not None:
        if str(default) in mdp.actions:
            chosen = mdp.action == mdp.actions.index(str(default))
            has = np.bincount(mdp.pair_state[chosen], minlength=mdp.size) > 0
            weights = np.where(has[mdp.pair_state], chosen, weights)
            settled |= has
        elif default == "uniform":
            settled[:] = True
        else:
            raise unknown("action", str(default), mdp.actions)
    for state_name, rule in rules.items():
        with faults.at(f"state '{state_name}'"):
            state = mdp.states.index(str(state_name))
            settled[state] = True
            if pairs := mdp.pairs(state):
                weights[pairs.start : pairs.stop] = state_weights(mdp, state, rule)
    if len(missing := np.flatnonzero(~settled)):
        names = ", ".join(f"'{mdp.states[state]}'" for state in missing[:5].tolist())
        faults.append(f"no action is given for {names}{' and more' if len(missing) > 5 else ''}")
    faults.check()
    return Policy(name, weights)
