"""How many guesses at a cause some wrong numbers can bear.

Try enough mistakes, and one will give any short number by luck. A wrong value typed to 0.01 and
about 1 in size is one of a hundred that might have been typed, so each guess has that chance of
matching it by luck. Each further wrong value multiplies in its own chance. Guesses go from the
plainest on, and stop before all of them together could match by luck too often.
"""

import numpy as np

from bellman_tui.model.numbers import Array, gaps
from bellman_tui.teach.typed import Given, finite_size

LUCK = 0.018  # how often arbitrary numbers may be given a cause
_NEAR_MISS = 20  # a value that is nearly right is one of few: those up to this many times as far
_CHANCE_OF_COMMON_VALUE = 0.2  # many mistakes give 0, inf or undefined
_LEAST_CHANCE = 1e-100


class Guesses:
    """Counts the different results that have been tried against the given numbers."""

    def __init__(self, given: Given, right: Array, luck: float, always_allowed: int) -> None:
        """`right` holds the right value for each given one."""
        self._grain = given.grain
        self._seen = {self._key(right)}
        self._count = 0
        self._most = max(luck / _chance_of_match(given, right), always_allowed)

    def _key(self, values: Array) -> int:
        """The same for results that would be typed alike."""
        with np.errstate(over="ignore"):
            steps = np.round(values / self._grain) + 0.0  # adding turns -0.0 into 0.0
        return hash(steps.tobytes())

    def can_bear(self, more: int = 1) -> bool:
        """Whether a match would still mean something after so many more guesses."""
        return self._count + more <= self._most

    def admit(self, values: Array) -> bool:
        """Count this result, and say whether a match with it would still mean something."""
        key = self._key(values)
        if key in self._seen:
            return True
        if not self.admit_many(1):
            return False
        self._seen.add(key)
        return True

    def admit_many(self, count: int) -> bool:
        """Count so many guesses at once, if all can be borne. A fitted number is worth many."""
        if not self.can_bear(count):
            return False
        self._count += count
        return True


def _chance_of_match(given: Given, right: Array) -> float:
    """The chance that one guess gives all the wrong values by luck."""
    is_wrong = given.misses(right)
    typed = given.values[is_wrong]
    true = right[is_wrong]
    grain = given.grain[is_wrong]

    size = np.maximum(finite_size(typed), finite_size(true))
    spread = np.minimum(size, _NEAR_MISS * gaps(typed, true))
    chances = grain / np.maximum(spread, grain)
    chances[(typed == 0) | ~np.isfinite(typed)] = _CHANCE_OF_COMMON_VALUE

    # States that mirror each other are one piece of evidence.
    typed_and_true = np.transpose([typed, np.round(true / grain)])
    _rows, distinct = np.unique(typed_and_true, return_index=True, axis=0)
    return max(float(chances[distinct].prod()), _LEAST_CHANCE)
