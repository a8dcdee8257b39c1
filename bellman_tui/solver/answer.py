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
    """In arrays, NaN means `undefined`. Columns are in the order of `actions`."""

    backup: Backup
    estimate: Estimate

    @cached_property
    def states(self) -> list[str]:
        return list(self.backup.mdp.states)

    @property
    def actions(self) -> list[str]:
        return list(self.backup.mdp.actions)

    @cached_property
    def values(self) -> Array:
        """V, one entry for each state."""
        return self.estimate.v(self.backup)

    @cached_property
    def _q(self) -> Array:
        return self.estimate.q(self.backup, self.backup.mdp.whole)

    @cached_property
    def decisions(self) -> Decisions:
        return decide(self.backup, self.estimate)

    def _spread(self, of_pairs: Array, missing: object) -> Array:
        mdp = self.backup.mdp
        table = np.full((mdp.size, len(mdp.actions)), missing, of_pairs.dtype)
        table[mdp.pair_state, mdp.action] = of_pairs
        return table

    @cached_property
    def q_array(self) -> Array:
        """Q as (states, actions), with -inf where a state does not have the action."""
        return self._spread(self._q, -np.inf)

    @cached_property
    def best_array(self) -> Array:
        """(states, actions), true for every action that ties for best."""
        return self._spread(self.decisions.best, False)

    @cached_property
    def policy_array(self) -> Array:
        """The column of one greedy action for each state, or -1 in a terminal state."""
        choice = self.decisions.choice
        return np.where(choice >= 0, self.backup.mdp.action[choice], -1)

    def _by_state(self) -> list[tuple[str, int, int]]:
        first = self.backup.mdp.first_pair.tolist()
        return list(zip(self.states, first, first[1:], strict=False))

    @cached_property
    def _pair_names(self) -> list[str]:
        return list(map(self.actions.__getitem__, self.backup.mdp.action.tolist()))

    @cached_property
    def v(self) -> dict[str, Number]:
        """{state: V}"""
        return dict(zip(self.states, self.values.tolist(), strict=True))

    @cached_property
    def q(self) -> dict[str, dict[str, Number]]:
        """{state: {action: Q}}"""
        names, q = self._pair_names, self._q.tolist()
        return {s: dict(zip(names[a:b], q[a:b], strict=True)) for s, a, b in self._by_state()}

    def action_names(self, pairs: Array, most: int | None = None) -> list[list[str]]:
        """For each state, or the first `most`, the names of its actions in this mask."""
        mdp = self.backup.mdp
        first = mdp.first_pair[: None if most is None else most + 1]
        chosen = np.flatnonzero(pairs[: first[-1]])
        names = list(map(self.actions.__getitem__, mdp.action[chosen].tolist()))
        return [names[a:b] for a, b in pairwise(chosen.searchsorted(first).tolist())]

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
        return [self.states[state] for state in np.flatnonzero(self.decisions.too_close).tolist()]

    @cached_property
    def policy(self) -> dict[str, str]:
        """{state: one greedy action}, for each state that has any."""
        chosen = zip(self.states, self.decisions.choice.tolist(), strict=True)
        return {state: self._pair_names[pair] for state, pair in chosen if pair >= 0}

    def to_json(self) -> dict[str, Any]:
        """Plain data: what JSON has no number for, and exact fractions, become strings."""
        values: dict[str, Any] = self.v
        q: dict[str, Any] = self.q
        if self.backup.mdp.is_exact or not np.isfinite(np.append(self._q, self.values)).all():
            values = {state: for_json(value) for state, value in values.items()}
            q = {s: {action: for_json(x) for action, x in row.items()} for s, row in q.items()}
        data = {"values": values, "q": q, "best_actions": self.best_actions, "policy": self.policy}
        remarks = {"progress": self.progress, "too_close": self.too_close}
        return data | {key: found for key, found in remarks.items() if found}


def for_json(x: Number) -> float | str:
    if isinstance(x, Fraction | int):
        return spelt_fraction(x)
    if math.isinf(x):
        return str(x)
    return "undefined" if math.isnan(x) else x
