"""Values with the decisions that follow from them, as arrays and by name."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.numbers import Array, Number
from bellman_tui.model.numerals import spelt_fraction
from bellman_tui.solver.decisions import Decisions, decide


@dataclass(frozen=True, eq=False)
class Answer:
    """The values, Q and best actions of an estimate, for a program to read.

    In arrays, NaN means `undefined`. Columns are in the order of `actions`.
    """

    backup: Backup
    estimate: Estimate

    @cached_property
    def states(self) -> list[str]:
        """The names of the states."""
        return list(self.backup.mdp.states)

    @property
    def actions(self) -> list[str]:
        """The names of the actions."""
        return list(self.backup.mdp.actions)

    @cached_property
    def values(self) -> Array:
        """V, one entry for each state."""
        return self.estimate.v(self.backup)

    @cached_property
    def _q(self) -> Array:
        """Q, one entry for each pair."""
        return self.estimate.q(self.backup, self.backup.mdp.whole)

    @cached_property
    def decisions(self) -> Decisions:
        """The best actions, and what their ties hide."""
        return decide(self.backup, self.estimate)

    def _as_table(self, of_pairs: Array, missing: object) -> Array:
        """An entry for each pair, laid out as (states, actions)."""
        mdp = self.backup.mdp
        table = np.full((mdp.size, len(mdp.actions)), missing, of_pairs.dtype)
        table[mdp.pair_state, mdp.action] = of_pairs
        return table

    @cached_property
    def q_array(self) -> Array:
        """Q as (states, actions), with -inf (for costs, inf) where a state lacks the action."""
        worst = np.inf if self.backup.problem.minimises else -np.inf
        return self._as_table(self._q, missing=worst)

    @cached_property
    def best_array(self) -> Array:
        """(states, actions), true for every action that ties for best."""
        return self._as_table(self.decisions.best, missing=False)

    @cached_property
    def policy_array(self) -> Array:
        """The column of one greedy action for each state, or -1 in a terminal state."""
        choice = self.decisions.choice
        return np.where(choice >= 0, self.backup.mdp.action[choice], -1)

    def _names_of(self, actions: Array) -> list[str]:
        names = self.actions
        return [names[action] for action in actions.tolist()]

    @cached_property
    def _pair_names(self) -> list[str]:
        """The name of each pair's action."""
        return self._names_of(self.backup.mdp.action)

    @cached_property
    def v(self) -> dict[str, Number]:
        """{state: V}"""
        return dict(zip(self.states, self.values.tolist(), strict=True))

    @cached_property
    def q(self) -> dict[str, dict[str, Number]]:
        """{state: {action: Q}}"""
        names = self._pair_names
        q = self._q.tolist()
        spans = pairwise(self.backup.mdp.first_pair.tolist())
        by_state = {}
        for state, (start, stop) in zip(self.states, spans, strict=True):
            by_state[state] = dict(zip(names[start:stop], q[start:stop], strict=True))
        return by_state

    def action_names(self, pairs: Array, most: int | None = None) -> list[list[str]]:
        """For each state, or the first `most`, the names of its actions in this mask."""
        mdp = self.backup.mdp
        first_pair = mdp.first_pair
        if most is not None:
            first_pair = first_pair[: most + 1]
        chosen = np.flatnonzero(pairs[: first_pair[-1]])
        names = self._names_of(mdp.action[chosen])
        first_name = chosen.searchsorted(first_pair).tolist()
        return [names[start:stop] for start, stop in pairwise(first_name)]

    @cached_property
    def best_actions(self) -> dict[str, list[str]]:
        """{state: every action whose Q ties for best}"""
        return dict(zip(self.states, self.action_names(self.decisions.best), strict=True))

    @cached_property
    def progress(self) -> dict[str, list[str]]:
        """{state: the best actions that make progress}, where other best actions may not."""
        if not self.decisions.onward.any():
            return {}
        onward = zip(self.states, self.action_names(self.decisions.onward), strict=True)
        return {state: names for state, names in onward if names}

    @cached_property
    def too_close(self) -> list[str]:
        """The states whose best actions only look tied: floats cannot hold the difference."""
        states = np.flatnonzero(self.decisions.too_close)
        return [self.states[state] for state in states.tolist()]

    @cached_property
    def policy(self) -> dict[str, str]:
        """{state: one greedy action}, for each state that has any."""
        chosen = zip(self.states, self.decisions.choice.tolist(), strict=True)
        return {state: self._pair_names[pair] for state, pair in chosen if pair >= 0}

    def to_json(self) -> dict[str, Any]:
        """Plain data: what JSON has no number for, and exact fractions, become strings."""
        data: dict[str, Any] = {
            "values": self.v,
            "q": self.q,
            "best_actions": self.best_actions,
            "policy": self.policy,
        }
        if not self._has_only_finite_floats():
            data["values"] = _table_for_json(self.v)
            data["q"] = {state: _table_for_json(row) for state, row in self.q.items()}
        if self.progress:
            data["progress"] = self.progress
        if self.too_close:
            data["too_close"] = self.too_close
        return data

    def _has_only_finite_floats(self) -> bool:
        if self.backup.mdp.is_exact:
            return False
        return bool(np.isfinite(self._q).all() and np.isfinite(self.values).all())


def for_json(x: Number) -> float | str:
    """A finite float as it is, and any other value as a string."""
    if isinstance(x, Fraction | int):
        return spelt_fraction(x)
    if math.isinf(x):
        return str(x)
    if math.isnan(x):
        return "undefined"
    return x


def _table_for_json(table: dict[str, Number]) -> dict[str, float | str]:
    return {name: for_json(value) for name, value in table.items()}
