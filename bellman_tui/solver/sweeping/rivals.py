"""Whether values that are only nearly right can still tell every state's actions apart."""

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.model.numbers import Array


class Rivals:
    """Finds actions that come close to a state's best, in fewer states each time it is asked."""

    def __init__(self, backup: Backup) -> None:
        self.backup = backup
        self.undecided = backup.mdp.whole if backup.mdp.decides else None

    def look_only_at(self, states: Array) -> None:
        self.undecided = self.backup.mdp.part(states) if len(states) else None

    def narrowest_gap(self, v: Array, within: float) -> float:
        """The least that a best Q is above another, if that is `within` reach; otherwise inf.

        Actions with the same reward and the same chances tie whatever V is, so they do not count.
        """
        if (part := self.undecided) is None:
            return np.inf
        q = part.reward + self.backup.gamma * part.expect(v)
        gaps = np.repeat(part.per_state(q, np.maximum), np.diff(part.first_pair)) - q
        close = np.flatnonzero(gaps <= within)
        if len(close) == len(part.states):
            return np.inf
        place = part.first_pair.searchsorted(close, "right") - 1
        twins = np.flatnonzero(place[1:] == place[:-1])
        a, b = close[twins], close[twins + 1]
        apart = abs(part.matrix[a] - part.matrix[b]).sum(axis=1)
        differ = (apart > 0) | (part.reward[a] != part.reward[b])
        self.look_only_at(part.states[np.unique(place[twins[differ]])])
        return float(np.maximum(gaps[a], gaps[b]).min(initial=np.inf, where=differ))
