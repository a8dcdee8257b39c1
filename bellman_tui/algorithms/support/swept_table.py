"""A table of V or Q that is being swept. This is where a loop over states becomes array work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate, average_value, best_value
from bellman_tui.locale import _
from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array, gaps
from bellman_tui.model.policy import Policy
from bellman_tui.model.progress import report
from bellman_tui.model.segments import offsets


@dataclass(slots=True)
class States:
    """Some states that can be backed up at once, and the values V that they read."""

    backup: Backup
    part: Part
    v: Array

    @property
    def reward(self) -> Array:
        """R(s,a), the expected reward of each of their actions."""
        return self.part.reward

    def expected_next_value(self) -> Array:
        """Σ p(s′|s,a) V(s′) for each of their actions."""
        return self.part.expect(self.v)

    def best(self, q: Array) -> Array:
        """The best Q of each state."""
        return best_value(self.backup.problem, self.without_noise(q), self.part)

    def average(self, q: Array, policy: Policy) -> Array:
        """Each state's Q, averaged by the policy."""
        return average_value(policy, self.without_noise(q), self.part)

    def without_noise(self, q: Array) -> Array:
        return self.backup.without_noise(q, self.v, self.part)


class SweptTable:
    """The values `before` a sweep and `after` it. The estimates that it is given never change.

    The first sweep can be a part of one: `only` some states, going on from the values `so_far`.
    """

    def __init__(
        self,
        backup: Backup,
        estimate: Estimate,
        order: str,
        only: range | None = None,
        so_far: Estimate | None = None,
    ) -> None:
        self.backup = backup
        self.before = estimate
        self.after = so_far or estimate
        self.changes = np.zeros(0)  # how far each state has moved, as of `largest_change`
        self._in_place = order == "in-place"
        self._only = only
        self._has_swept = False

    def sweep(self) -> Iterator[States]:
        """The states of one sweep, in groups. Write each group before asking for the next."""
        mdp = self.backup.mdp
        states = range(mdp.size)
        if self._has_swept:
            self.before = self.after
        elif self._only is not None:
            states = self._only
        self._has_swept = True

        read = self.after if self._in_place else self.before
        v = read.v(self.backup)
        self.after = Estimate(self.after.kind, self.after.table.copy())
        if self._in_place and len(states) > 1:
            fresh_then_old = np.concatenate([v, v])
            for part in _groups_in_place(mdp, states):
                yield States(self.backup, part, fresh_then_old)
        elif len(states) == mdp.size:
            yield States(self.backup, mdp.whole, v)
        else:
            yield States(self.backup, mdp.part(np.arange(states.start, states.stop)), v)

    def write(self, states: States, v: Array, q: Array) -> None:
        """Store the states' new V or, in a table of Q, their new Q."""
        part = states.part
        if self.after.kind == "v":
            self.after.table[part.states] = v
        else:
            self.after.table[part.pairs] = states.without_noise(q)
        reads_fresh_values = len(states.v) > self.backup.mdp.size
        if reads_fresh_values:
            states.v[part.states] = v

    def largest_change(self) -> float:
        """Δ: the most that any entry has moved in this sweep."""
        self.changes = changes_by_state(self.backup.mdp, self.before, self.after)
        return float(self.changes.max())


def changes_by_state(mdp: MDP, old: Estimate, new: Estimate) -> Array:
    """How far each state's entries have moved."""
    changes = gaps(old.table, new.table)
    if old.kind == "v":
        return changes
    by_state = np.zeros(mdp.size)
    by_state[mdp.live] = mdp.whole.per_state(changes, np.maximum)
    return by_state


@lru_cache(maxsize=2)
def _groups_in_place(mdp: MDP, states: range) -> list[Part]:
    """Group the states so that each reads fresh values from earlier groups only.

    A group can then be backed up at once, with the result of going one state at a time. It reads
    from an array of twice the length: first the fresh values, then the old ones.
    """
    report(_("Ordering the sweep"))
    part = mdp.part(np.arange(states.start, states.stop))
    group_of = _group_numbers(mdp, part)
    part = mdp.part(part.states[np.argsort(group_of, kind="stable")])

    reads_old_value = part.next_state >= _readers(part)
    places = np.where(reads_old_value, part.next_state + np.int32(mdp.size), part.next_state)
    part = replace(part, next_state=places, columns=2 * mdp.size, repeated=mdp.whole.repeated)
    bounds = offsets(np.bincount(group_of)).tolist()
    return [part.between(start, stop) for start, stop in pairwise(bounds) if start < stop]


def _group_numbers(mdp: MDP, part: Part) -> Array:
    """For each of these states, one more than the last group that it reads a fresh value of."""
    readers = _readers(part)
    is_fresh = part.next_state < readers
    # Each reader and the state that it reads become one number, so that repeats can be dropped.
    links = np.sort(readers[is_fresh].astype(np.int64) * mdp.size + part.next_state[is_fresh])
    links = links[np.diff(links, prepend=-1) != 0]
    readers, read_states = np.divmod(links, mdp.size)

    group_of = [0] * mdp.size
    for reader, read in zip(readers.tolist(), read_states.tolist(), strict=True):
        if group_of[reader] <= group_of[read]:
            group_of[reader] = group_of[read] + 1
    return np.asarray(np.array(group_of)[part.states])


def _readers(part: Part) -> Array:
    """The state that each outcome belongs to."""
    return np.repeat(part.states, np.diff(part.first_outcome[part.first_pair]))
