"""Whether values that are only nearly right can still tell every state's actions apart."""

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.numbers import Array


class Rivals:
    """Finds actions that come close to a state's best, in fewer states each time it is asked."""

    def __init__(self, backup: Backup) -> None:
        self._backup = backup
        self._undecided = backup.mdp.whole if backup.mdp.decides else None

    def look_only_at(self, states: Array) -> None:
        """Take the best action of every other state as settled."""
        self._undecided = self._backup.mdp.part(states) if len(states) else None

    def narrowest_gap(self, v: Array, within: float) -> float:
        """The least that a best Q is above another, if that is `within` reach; otherwise inf.

        Actions with the same reward and the same chances tie whatever V is, so they do not count.
        """
        part = self._undecided
        if part is None:
            return np.inf
        q = part.reward + self._backup.gamma * part.expect(v)
        gaps = part.for_pairs(part.per_state(q, np.maximum)) - q
        close = np.flatnonzero(gaps <= within)
        if len(close) == len(part.states):  # each state's best pair, and no other
            return np.inf

        # Compare each close pair with the next close pair of the same state.
        place = part.first_pair.searchsorted(close, "right") - 1
        has_rival = np.flatnonzero(place[1:] == place[:-1])
        pair = close[has_rival]
        rival = close[has_rival + 1]
        chances_apart = abs(part.matrix[pair] - part.matrix[rival]).sum(axis=1)
        differ = (chances_apart > 0) | (part.reward[pair] != part.reward[rival])
        self.look_only_at(part.states[np.unique(place[has_rival[differ]])])
        return float(np.maximum(gaps[pair], gaps[rival]).min(initial=np.inf, where=differ))
