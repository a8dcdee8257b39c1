"""The fast solver's table of values, and the sweeps that change it."""

from collections.abc import Callable
from concurrent.futures import Executor

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.solver.sweeping.block import Block
from bellman_tui.solver.sweeping.layout import lay_out
from bellman_tui.solver.sweeping.leap import still_to_come
from bellman_tui.solver.sweeping.window import Window

Step = Callable[[Block, Array, Array], None]  # backs a block up from one table into another

_MOST_SWEEPS = 64  # of one policy
_LEAP_AFTER = 4  # rounds of waiting


class Sweeper:
    """Holds V in the layout's order, and sweeps the blocks of a window over it."""

    def __init__(self, mdp: MDP, gamma: float, helper: Executor) -> None:
        self.mdp = mdp
        self.gamma = gamma
        self.layout = lay_out(mdp, gamma, helper)
        self.v = self.layout.start
        self.blocks: list[Block] = []
        self._next_v = self.v if self.layout.in_place else self.v.copy()  # where a sweep writes
        self._helper = helper
        self._may_leap = self.layout.in_place

    def values(self) -> Array:
        """V in the model's order."""
        return self.layout.in_model_order(self.v)

    def restart_from(self, values: Array) -> None:
        """Go on from a policy's values, given in the model's order."""
        if self.layout.place is None:
            self.v[:] = values
        else:
            self.v[self.layout.place] = values
        # From a policy's values, sweeps only ever rise; a leap could undo that.
        self._may_leap = False

    def work_on(self, window: Window) -> None:
        """Let the next sweeps cover the states that this window now holds."""
        self.blocks = self.layout.blocks(window.inner, window.outer)

    def improve(self) -> list[Array]:
        """Make one optimality sweep, and give the changes to each block's values."""
        return self._changes(Block.improve, times=1)

    def evaluate(self, window: Window) -> int:
        """Sweep the policy and say how often: more where the window is long or has to wait."""
        sweeps = 2 + 2 * window.waited
        if self.layout.in_place:
            rings = window.outer - window.inner
            sweeps = max(sweeps, rings // 4)
        sweeps = min(sweeps, _MOST_SWEEPS)
        if self._may_leap and window.waited >= _LEAP_AFTER:
            self._leap(sweeps_a_run=sweeps // 3)
        else:
            self._sweep(Block.evaluate, sweeps)
        return sweeps

    def _leap(self, sweeps_a_run: int) -> None:
        """Sweep the policy in three runs, and jump to where their changes are heading."""
        runs = [self._changes(Block.evaluate, sweeps_a_run) for _run in range(3)]
        slowest = self.gamma**sweeps_a_run
        for block, first, second, third in zip(self.blocks, *runs, strict=True):
            self.v[block.place] += still_to_come(first, second, third, slowest)

    def _changes(self, step: Step, times: int) -> list[Array]:
        """Sweep, and give the changes to each block's values."""
        before = [self.v[block.place].copy() for block in self.blocks]
        self._sweep(step, times)
        return [self.v[block.place] - old for block, old in zip(self.blocks, before, strict=True)]

    def _sweep(self, step: Step, times: int) -> None:
        # SciPy's products release the GIL, so a synchronous sweep's blocks can run side by side.
        own_blocks = self.blocks if self.layout.in_place else self.blocks[:1]
        helper_blocks = self.blocks[len(own_blocks) :]
        for _sweep in range(times):
            old = self.v
            new = self._next_v
            self.v = new
            self._next_v = old
            jobs = [self._helper.submit(step, block, old, new) for block in helper_blocks]
            for block in own_blocks:
                step(block, old, new)
            for job in jobs:
                job.result()
