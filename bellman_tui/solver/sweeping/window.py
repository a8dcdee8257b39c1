"""Which rings the fast solver works on next.

Far ahead of the settled states, backups only pass errors around, and behind them they change
nothing. So a window travels outwards from the first ring that has not settled. It also stays in
the processor's cache. When it has left the last ring, one round over the whole model either proves
the answer or shows where to start again.
"""

from dataclasses import dataclass

from bellman_tui.model.numbers import Array

_RINGS = 32
LEAST_STATES = 4000  # fewer take as long, as the time goes on calls to NumPy


@dataclass
class Window:
    """The rings from `inner` up to `outer`, which the next round sweeps."""

    states_before: Array  # each ring, with the total last
    inner: int = 0
    outer: int = 0
    front: int = 0  # the first ring that has not settled
    waited: int = 0  # rounds since the front last moved outwards
    width: int = _RINGS  # the fewest rings that it holds ahead of the front

    def __post_init__(self) -> None:
        self.rings = len(self.states_before) - 1
        self._extend()

    @property
    def is_whole(self) -> bool:
        """Whether it holds every ring."""
        return self.inner == 0 and self.outer == self.rings

    @property
    def is_checking(self) -> bool:
        """Whether every ring has settled once, so that this round checks them all."""
        return self.front == self.rings

    @property
    def states(self) -> int:
        """How many states it holds."""
        return int(self.states_before[self.outer] - self.states_before[self.inner])

    def move(self, front: int) -> None:
        """Follow the first unsettled ring to where the last round found it."""
        if self.is_checking:  # and the check failed, so start again
            self.outer = 0
            self.front = 0
        if front > self.front:
            self.waited = 0
        else:
            self.waited += 1
        # One settled ring stays in. If it moves again, value is flowing back, so take in more.
        rings_behind = self.width if front < self.front else 1
        self.inner = max(front - rings_behind, 0)
        self.front = front
        if self.is_checking:
            self.inner = 0
        self._extend()

    def _extend(self) -> None:
        """Move the outer edge on by a ring, or further to hold enough rings and enough states."""
        for_enough_rings = self.front + self.width
        enough_states = self.states_before[self.front] + LEAST_STATES
        for_enough_states = int(self.states_before.searchsorted(enough_states))
        outer = max(for_enough_rings, for_enough_states, self.outer + 1)
        self.outer = min(outer, self.rings)
