"""How many guesses at a cause some wrong numbers can bear.

Try enough slips, and one will give any short number by luck. A wrong value typed to 0.01 and
about 1 in size is one of a hundred that might have been typed, so each guess has that chance of
matching it by luck. Each further wrong value multiplies in its own chance. Guesses go from the
plainest on, and stop before all of them together could match by luck too often.
"""

import numpy as np

from bellman_tui.model.numbers import Array, gaps
from bellman_tui.teach.typed import Given

LUCK = 0.018  # how often arbitrary numbers may be given a cause
_NEAR_MISS = 20  # a value that is nearly right is one of few: those up to this many times as far


class Guesses:
    """Counts the different results that have been tried against the given numbers."""

    def __init__(self, given: Given, right: Array, luck: float = LUCK, least: int = 0) -> None:
        """`right` holds the right value for each given one. `least` guesses are always allowed."""
        self._grain = given.grain
        self._tried = {self._key(right)}
        self._extra = 0
        wrong = given.misses(right)
        typed, true, grain = given.values[wrong], right[wrong], given.grain[wrong]
        size = np.maximum(*(np.abs(np.nan_to_num(x, posinf=0, neginf=0)) for x in (typed, true)))
        spread = np.minimum(size, _NEAR_MISS * gaps(typed, true))
        chance = grain / np.maximum(spread, grain)
        chance[(typed == 0) | ~np.isfinite(typed)] = 0.2  # many slips give these
        # States that mirror each other are one piece of evidence.
        _, distinct = np.unique(np.transpose([typed, np.round(true / grain)]), True, axis=0)
        self._most = max(luck / max(float(chance[distinct].prod()), 1e-100), least)

    def _key(self, values: Array) -> int:
        with np.errstate(over="ignore"):
            return hash((np.round(values / self._grain) + 0.0).tobytes())

    def can_bear(self, more: int = 1) -> bool:
        return len(self._tried) - 1 + self._extra + more <= self._most

    def admit(self, values: Array) -> bool:
        """Count this result, and say whether a match with it would still mean something."""
        key = self._key(values)
        if key not in self._tried and not self.can_bear():
            return False
        self._tried.add(key)
        return True

    def admit_many(self, count: int) -> bool:
        """The same for a fitted number, which is the best of this many."""
        admitted = self.can_bear(count)
        self._extra += count if admitted else 0
        return admitted
