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
    states_before: Array  # each ring, with the total last
    inner: int = 0
    outer: int = 0
    front: int = 0  # the first ring that has not settled
    waited: int = 0  # rounds since the front last moved outwards
    width: int = _RINGS

    def __post_init__(self) -> None:
        self.rings = len(self.states_before) - 1
        self._open(0)

    @property
    def is_whole(self) -> bool:
        return self.inner == 0 and self.outer == self.rings

    @property
    def is_checking(self) -> bool:
        return self.front == self.rings

    @property
    def states(self) -> int:
        return int(self.states_before[self.outer] - self.states_before[self.inner])

    def move(self, front: int) -> None:
        if self.is_checking:
            self.outer = self.front = 0
        self.waited = self.waited + 1 if front <= self.front else 0
        # One settled ring stays in. If it moves again, value is flowing back, so take in more.
        self.inner = max(front - (self.width if front < self.front else 1), 0)
        self.front = front
        if self.is_checking:
            self.inner = 0
        self._open(front)

    def _open(self, front: int) -> None:
        enough = self.states_before.searchsorted(self.states_before[front] + LEAST_STATES)
        self.outer = min(max(front + self.width, int(enough), self.outer + 1), self.rings)
