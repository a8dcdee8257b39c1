"""Modified policy iteration over a moving window of states: the fast path for large models.

Each round is one optimality sweep of the window, which also picks a policy, and some cheap sweeps
of that policy. Only a last optimality sweep of the whole model vouches for the answer. In any
order it is a γ-contraction, so if it changes no value by more than Δ, the error is at most
γΔ / (1 - γ). If it is synchronous, no episode ends and all its changes lie between low and high,
the true values lie between γ·low / (1 - γ) and γ·high / (1 - γ) above it (MacQueen's bounds), so
only the spread of the changes has to vanish.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bellman_tui.engine.backup import Backup, greedy
from bellman_tui.engine.solver.block import Block
from bellman_tui.engine.solver.layout import lay_out
from bellman_tui.engine.solver.leap import still_to_come
from bellman_tui.engine.solver.linear import evaluate
from bellman_tui.engine.solver.window import LEAST_STATES, Window
from bellman_tui.engine.truth import allowed_error
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report

Step = Callable[[Block, Array, Array], None]

_MOST_SWEEPS = 64  # of one policy
_LEAP_AFTER = 4  # rounds of waiting


def iterate(
    mdp: MDP, gamma: float, tolerance: float, direct_solves: int = 0
) -> tuple[Array, float | None]:
    """Values and a bound on their error (inf at γ = 1), or None if they were too slow to settle.

    Sweeps are slow to value a loop that is rarely left. So whenever they have taken about as long
    as a direct solve of their policy would, they may go on from one, up to `direct_solves` times.
    """
    with ThreadPoolExecutor(1) as helper:
        run = _Run(mdp, gamma, tolerance, helper)
        layout = run.layout
        solve_cost = 200 + (2 * math.sqrt(mdp.size) if layout.in_place else 0)  # in sweeps
        policies = 3 if mdp.decides else 1
        error = run.rounds(Window(layout.states_before), policies * solve_cost)
        for done in range(direct_solves):
            if error is not None:
                break
            run.solve_directly(try_inwards=done == 1)
            error = run.rounds(Window(layout.states_before, width=mdp.size), solve_cost)
    return layout.in_model_order(run.v), error


class _Run:
    def __init__(self, mdp: MDP, gamma: float, tolerance: float, helper: ThreadPoolExecutor):
        self.mdp, self.gamma, self.tolerance, self.helper = mdp, gamma, tolerance, helper
        self.horizon = gamma / (1 - gamma) if gamma < 1 else math.inf
        self.layout = lay_out(mdp, gamma, helper)
        self.v = self.layout.start
        self.spare = self.v if self.layout.in_place else self.v.copy()  # the next sweep writes here
        self.keeps_mass = gamma < 1 and not self.layout.in_place and not mdp.ends.any()
        self.blocks: list[Block] = []
        self.may_leap = self.layout.in_place

    def solve_directly(self, try_inwards: bool) -> None:
        """Go on from the greedy policy's values or, where they are better, from the inward one's.

        Improving a policy can win over just one more state a round, as when swimming up a river
        pays only if the next state swims too. Heading for the sources settles that at once.
        """
        mdp, layout = self.mdp, self.layout
        scores = [Backup(mdp, self.gamma).q_from_v(layout.in_model_order(self.v), mdp.whole)]
        if try_inwards and mdp.decides and layout.distance is not None:
            scores.append(-mdp.whole.expect(layout.distance))
        values = [evaluate(mdp, self.gamma, greedy(mdp, score)) for score in scores]
        self.v[slice(None) if layout.place is None else layout.place] = np.max(values, axis=0)
        # From a policy's values, sweeps only ever rise; a leap could undo that.
        self.may_leap = False

    def rounds(self, window: Window, patience: float) -> float | None:
        """The proven error, or None after the work of `patience` sweeps of the whole model."""
        budget, span = patience * max(self.mdp.size, LEAST_STATES), None
        while budget > 0:
            report("Solving", window.front / window.rings)
            if span != (window.inner, window.outer):
                span = window.inner, window.outer
                self.blocks = self.layout.blocks(*span)
            changes = self._changes(Block.improve)
            if window.is_whole and (error := self._proven(changes)) is not None:
                return error
            front = self._first_unsettled(changes, window.outer) if window.rings > 1 else 0
            idle = front == window.outer or window.is_checking
            sweeps = 0 if idle else self._evaluate(window)
            budget -= (sweeps + 8) * max(window.states, LEAST_STATES)  # improving costs about 8
            window.move(front)
        return None

    def _proven(self, changes: list[Array]) -> float | None:
        """The error after these changes to every state, unless it could and should be less."""
        low, high = min(each.min() for each in changes), max(each.max() for each in changes)
        if not self.keeps_mass:
            low, high = min(low, -high), max(high, -low)
        largest = max(self.v.max(), -self.v.min())
        noise = 4 * np.spacing(largest)
        error = float(self.horizon * (high - low + noise) / 2)
        if error > allowed_error(self.tolerance, largest, self.mdp) and high - low > 8 * noise:
            return None
        if self.keeps_mass:
            self.v += self.horizon * (high + low) / 2
        return error

    def _first_unsettled(self, changes: list[Array], otherwise: int) -> int:
        settled_size = abs(self.v[self.blocks[0].place.start])
        small = 0.3 * allowed_error(self.tolerance, settled_size, self.mdp) / (self.horizon or 1)
        rings = [otherwise]
        for block, change in zip(self.blocks, changes, strict=True):
            moving = np.abs(change) > small + 4e-16 * np.abs(self.v[block.place])
            if moving[first := int(moving.argmax())]:
                rings.append(self.layout.ring_of(block.place.start + first))
        return min(rings)

    def _evaluate(self, window: Window) -> int:
        """Sweep the policy and say how often: more where the window is long or has to wait."""
        sweeps = 2 + 2 * window.waited
        if self.layout.in_place:
            sweeps = max(sweeps, (window.outer - window.inner) // 4)
        sweeps = min(sweeps, _MOST_SWEEPS)

        if not self.may_leap or window.waited < _LEAP_AFTER:
            self._sweep(Block.evaluate, sweeps)
            return sweeps
        runs = [self._changes(Block.evaluate, sweeps // 3) for _ in range(3)]
        slowest = self.gamma ** (sweeps // 3)
        for block, first, second, third in zip(self.blocks, *runs, strict=True):
            self.v[block.place] += still_to_come(first, second, third, slowest)
        return sweeps

    def _changes(self, step: Step, times: int = 1) -> list[Array]:
        before = [self.v[block.place].copy() for block in self.blocks]
        self._sweep(step, times)
        return [self.v[block.place] - old for block, old in zip(self.blocks, before, strict=True)]

    def _sweep(self, step: Step, times: int) -> None:
        # SciPy's products release the GIL, so a synchronous sweep's blocks can run side by side.
        here = self.blocks if self.layout.in_place else self.blocks[:1]
        for _ in range(times):
            old, new = self.v, self.spare
            self.v, self.spare = new, old
            others = [self.helper.submit(step, each, old, new) for each in self.blocks[len(here) :]]
            for block in here:
                step(block, old, new)
            for other in others:
                other.result()
