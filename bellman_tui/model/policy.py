"""Policies: a probability for each state-action pair."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model.build import SUM_TOLERANCE, unround
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import state_place
from bellman_tui.model.numbers import Array, fractions
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.segments import first_true

Rule = str | int | Mapping[str, object]  # one action, or a probability for each action
OTHER_STATES = "*"  # the key of the rule for the states that have none of their own
_FLOAT_ERROR = 1e-14  # a sum this near to 1 is left alone
_COVER_TOLERANCE = 1e-9  # a state has lost no action in use if its weights sum this near to 1
_MOST_NAMED = 5  # states that a message lists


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
        """The same policy in Fractions."""
        return replace(self, weights=fractions(self.weights))


def uniform(mdp: MDP) -> Policy:
    """The policy that takes each of a state's actions equally often."""
    action_counts = np.diff(mdp.first_pair)
    chance = 1 / np.maximum(action_counts, 1)
    return Policy("uniform", np.repeat(chance, action_counts), PolicySource.UNIFORM)


def deterministic(mdp: MDP, name: str, choice: Array) -> Policy:
    """The policy that always takes `choice`, which holds a pair for each state, or -1."""
    weights = np.zeros(len(mdp.action))
    weights[choice[choice >= 0]] = 1
    return Policy(name, weights)


def random_policy(mdp: MDP, seed: int) -> Policy:
    """A deterministic policy whose actions are drawn at random."""
    action_counts = np.diff(mdp.first_pair)
    drawn = np.random.default_rng(seed).integers(np.maximum(action_counts, 1))
    choice = np.where(action_counts > 0, mdp.first_pair[:-1] + drawn, -1)
    return replace(deterministic(mdp, "random", choice), source=PolicySource.RANDOM)


def carried(policy: Policy, old: MDP, new: MDP) -> Policy:
    """The policy on a changed model; uniform in states whose actions it no longer covers."""
    old_pairs = new.pairs_in(old)
    weights = np.where(old_pairs >= 0, policy.weights[old_pairs], 0)
    totals = np.bincount(new.pair_state, weights, new.size)
    covered = np.abs(totals - 1) < _COVER_TOLERANCE
    weights = np.where(covered[new.pair_state], weights, uniform(new).weights)
    return replace(policy, weights=weights)


def state_weights(mdp: MDP, state: int, rule: Rule) -> Array:
    """π(·|state) from an action's name or a table of probabilities."""
    chances = rule if isinstance(rule, Mapping) else {str(rule): 1}
    weights = np.zeros(len(mdp.pairs(state)))
    for action, chance in chances.items():
        weights[mdp.action_place(state, str(action))] = parse_number(chance)
    if (weights < 0).any():
        raise InputError(_("a probability is negative"))
    if abs(weights.sum() - 1) > SUM_TOLERANCE:
        meant = unround(tuple(weights.tolist()))
        if not meant:
            message = _("the action probabilities sum to {total:.9g}, not 1")
            raise InputError(message.format(total=weights.sum()))
        weights[:] = meant
    if abs(weights.sum() - 1) >= _FLOAT_ERROR:
        weights /= weights.sum()
    return weights


def rules_from_array(mdp: MDP, array: Array) -> dict[str, Rule]:
    """From an action's index for each state, or from (states, actions) probabilities."""
    action_count = len(mdp.actions)
    if array.shape == (mdp.size,):
        array = array[:, None] == np.arange(action_count)
    if array.shape != (mdp.size, action_count):
        message = _("a policy should have shape ({states},) or ({states}, {actions})")
        raise InputError(message.format(states=mdp.size, actions=action_count))
    rules: dict[str, Rule] = {}
    for name, row in zip(mdp.states, array.tolist(), strict=True):
        chances = zip(mdp.actions, row, strict=True)
        rules[name] = {action: 1 if p is True else p for action, p in chances if p}
    return rules


def from_rules(mdp: MDP, name: str, rules: Mapping[str, Rule]) -> Policy:
    """A rule for each state. Under the key "*" stands an action, or "uniform", for the rest."""
    rules = dict(rules)
    default = None
    if mdp.states.find(OTHER_STATES) is None:
        default = rules.pop(OTHER_STATES, None)
    weights, settled = _by_default(mdp, default)
    faults = Faults()
    for state_name, rule in rules.items():
        with faults.at(state_place(state_name)):
            state = mdp.states.index(str(state_name))
            settled[state] = True
            pairs = mdp.pairs(state)
            if pairs:
                weights[pairs.start : pairs.stop] = state_weights(mdp, state, rule)
    if not settled.all():
        faults.add(_no_action_given(mdp, np.flatnonzero(~settled)))
    faults.check()
    return Policy(name, weights)


def _by_default(mdp: MDP, default: Rule | None) -> tuple[Array, Array]:
    """The weights under the default rule alone, and a mask of the states that need no other."""
    weights = uniform(mdp).weights
    has_no_choice = np.diff(mdp.first_pair) <= 1
    if default is None:
        return weights, has_no_choice
    if str(default) in mdp.actions:
        is_default = mdp.action == mdp.actions.index(str(default))
        has_default = mdp.states_having(is_default)
        weights = np.where(has_default[mdp.pair_state], is_default, weights)
        return weights, has_no_choice | has_default
    if default == "uniform":
        return weights, np.ones(mdp.size, bool)
    raise unknown("action", str(default), mdp.actions)


def _no_action_given(mdp: MDP, states: Array) -> str:
    names = ", ".join(f"'{mdp.states[state]}'" for state in states[:_MOST_NAMED].tolist())
    if len(states) > _MOST_NAMED:
        return _("no action is given for {states} and more").format(states=names)
    return _("no action is given for {states}").format(states=names)
