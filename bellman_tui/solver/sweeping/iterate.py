"""Modified policy iteration over a moving window of states: the fast path for large models.

Each round is one optimality sweep of the window, which also picks a policy, and some cheap sweeps
of that policy. Only a last optimality sweep of the whole model vouches for the answer. In any
order it is a γ-contraction, so if it changes no value by more than Δ, the error is at most
γΔ / (1 - γ). If it is synchronous, no episode ends and all its changes lie between low and high,
the true values lie between γ·low / (1 - γ) and γ·high / (1 - γ) above it (MacQueen's bounds), so
only the spread of the changes has to vanish.

One bound for all states will do only if it is fine enough for the smallest value, and for the
narrowest gap between two actions. Otherwise the sweeps go on until every state has stopped moving
by more than its own rounding.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, greedy
from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import TINY, Array
from bellman_tui.model.problem import Problem
from bellman_tui.model.progress import report
from bellman_tui.solver.direct.linear import Equations
from bellman_tui.solver.sweeping.block import Block
from bellman_tui.solver.sweeping.layout import lay_out
from bellman_tui.solver.sweeping.leap import still_to_come
from bellman_tui.solver.sweeping.rivals import Rivals
from bellman_tui.solver.sweeping.window import LEAST_STATES, Window

Step = Callable[[Block, Array, Array], None]

_MOST_SWEEPS = 64  # of one policy
_LEAP_AFTER = 4  # rounds of waiting
_STILL = 4e-15  # a change of this share of a backup's terms is rounding
LONGEST_HORIZON = 30_000  # over more moves, such changes could add up to more than is allowed
_MOST_BUILD_UP = 1000  # moves over which rounding is taken to add up, for telling ties


class Swept(NamedTuple):
    """Where the sweeps got to. With neither `bound` nor `rounding`, nothing is proven."""

    values: Array
    settled: bool
    bound: float | None = None  # on the error of every value
    rounding: Array | None = None  # in each value


def iterate(
    mdp: MDP, gamma: float, tolerance: float, rivals: Rivals | None = None, direct_solves: int = 0
) -> Swept:
    """Sweep until the values are proven, or have settled, or are too slow to.

    Sweeps are slow to value a loop that is rarely left. So whenever they have taken about as long
    as a direct solve of their policy would, they may go on from one, up to `direct_solves` times.
    """
    with ThreadPoolExecutor(1) as helper:
        run = _Run(mdp, gamma, tolerance, rivals, helper)
        layout, window = run.layout, Window(run.layout.states_before)
        across = min(mdp.size / window.rings, math.sqrt(mdp.size)) if layout.in_place else 0
        solve_cost = 200 + 2 * across  # in sweeps
        policies = 3 if mdp.decides else 1
        swept = run.rounds(window, policies * solve_cost)
        for done in range(direct_solves):
            if swept.settled:
                break
            run.solve_directly(try_inwards=done == 1)
            swept = run.rounds(Window(layout.states_before, width=mdp.size), solve_cost)
    return swept


class _Run:
    def __init__(
        self,
        mdp: MDP,
        gamma: float,
        tolerance: float,
        rivals: Rivals | None,
        helper: ThreadPoolExecutor,
    ) -> None:
        self.mdp, self.gamma, self.rivals, self.helper = mdp, gamma, rivals, helper
        self.horizon = gamma / (1 - gamma) if gamma < 1 else math.inf
        self.layout = lay_out(mdp, gamma, helper)
        self.v = self.layout.start
        self.spare = self.v if self.layout.in_place else self.v.copy()  # the next sweep writes here
        self.keeps_mass = gamma < 1 and not self.layout.in_place and not mdp.ends.any()
        self.blocks: list[Block] = []
        self.may_leap = self.layout.in_place
        self.sizes, self.noise = np.abs(self.v), np.zeros(mdp.size)  # |V|, and a backup's rounding
        self.tolerance = tolerance
        # The one bound to aim for, or 0 to go on to rounding. A grid, with its few different
        # rewards, is sure to have ties, so there no bound would be enough.
        like_a_grid = self.layout.in_place and len(np.unique(mdp.expected_reward[::97])) < 30
        self.aim = 0 if like_a_grid else tolerance

    def solve_directly(self, try_inwards: bool) -> None:
        """Go on from the greedy policy's values or, where they are better, from the inward one's.

        Improving a policy can win over just one more state a round, as when swimming up a river
        pays only if the next state swims too. Heading for the sources settles that at once.
        """
        mdp, layout = self.mdp, self.layout
        scores = [
            Backup(Problem(mdp, self.gamma)).q_from_v(layout.in_model_order(self.v), mdp.whole)
        ]
        if try_inwards and mdp.decides and layout.distance is not None:
            here = layout.distance[mdp.pair_state]
            going_on = mdp.whole.expect(1.0 * ~mdp.terminal)  # an ending comes no nearer
            nearer = here * going_on - mdp.whole.expect(layout.distance)
            scores.append(np.where(here > 0, nearer, scores[0]))
        values = [
            Equations(mdp, self.gamma, choice).solve(mdp.expected_reward[choice[mdp.live]])
            for choice in (greedy(mdp, score) for score in scores)
        ]
        self.v[slice(None) if layout.place is None else layout.place] = np.max(values, axis=0)
        # From a policy's values, sweeps only ever rise; a leap could undo that.
        self.may_leap = False

    def rounds(self, window: Window, patience: float) -> Swept:
        """Sweep until there is an answer, or for the work of `patience` sweeps of every state."""
        budget, span = patience * max(self.mdp.size, LEAST_STATES), None
        while budget > 0:
            report("Solving", window.front / window.rings)
            if span != (window.inner, window.outer):
                span = window.inner, window.outer
                self.blocks = self.layout.blocks(*span)
            changes = self._changes(Block.improve)
            if window.is_whole and (swept := self._bounded(changes)):
                return swept
            front = 0
            if window.rings > 1 or not self.aim:
                front = self._first_unsettled(changes, window)
            if window.is_whole and front == window.rings:
                if not self.aim:
                    return self._to_rounding()
                self.aim /= 30
            idle = front == window.outer or window.is_checking
            sweeps = 0 if idle else self._evaluate(window)
            budget -= (sweeps + 8) * max(window.states, LEAST_STATES)  # improving costs about 8
            window.move(front)
        return Swept(self.layout.in_model_order(self.v), settled=False)

    def _bounded(self, changes: list[Array]) -> Swept | None:
        """The answer, if these changes to every state prove a bound that is fine enough."""
        low, high = min(each.min() for each in changes), max(each.max() for each in changes)
        if not self.keeps_mass:
            low, high = min(low, -high), max(high, -low)
        noise = 4 * np.spacing(max(self.v.max(), -self.v.min()))
        bound = float(self.horizon * (high - low + noise) / 2)
        at_floor = high - low <= 8 * noise
        if bound > self.aim and not at_floor:
            return None
        live = self.v[: len(self.mdp.live)]
        # The rounding of a huge value must not be passed on to the small ones.
        all_move_alike = abs(high + low) > 2 * (high - low)
        if self.keeps_mass and all_move_alike:
            live += self.horizon * (high + low) / 2
        elif self.keeps_mass:
            bound += self.horizon * abs(high + low) / 2
        if not self.aim:
            return None
        sizes = np.abs(live)
        # However small a value is, its first digits should be right.
        smallest, largest = float(sizes.min()), float(sizes.max())
        tolerance = self.tolerance * min(largest, 1)
        enough = min(float(allowed_error(smallest, tolerance)), 1e-3 * smallest)
        values = self.layout.in_model_order(self.v)
        if bound <= enough and self.rivals:
            if self.mdp.decides and not self.layout.in_place:  # the last sweep has the Q already
                places = np.concatenate([block.undecided(2 * bound) for block in self.blocks])
                self.rivals.look_only_at(self.mdp.live[places])
            enough = self.rivals.narrowest_gap(values, 2 * bound) / 2
        if bound <= enough:
            return Swept(values, True, bound=bound)
        first_try = self.aim == self.tolerance and not at_floor
        self.aim = min(enough, bound) / 30 if first_try else 0
        return None

    def _to_rounding(self) -> Swept:
        """The answer, once no state has moved by more than its own rounding."""
        values = self.layout.in_model_order(self.v)
        if self.horizon > LONGEST_HORIZON:
            return Swept(values, True)
        moves = min(1 + self.horizon, _MOST_BUILD_UP)
        rounding = self.layout.in_model_order(self.noise) * (moves / 4)
        return Swept(values, True, rounding=rounding)

    def _first_unsettled(self, changes: list[Array], window: Window) -> int:
        # A state that the window has left may still feel the rounding of those that came after.
        still = _STILL * (2 if window.is_checking else 1)
        small = TINY + 0.3 * self.aim / (self.horizon or 1)
        for block in self.blocks:
            np.abs(self.v[block.place], out=self.sizes[block.place])
        rings = [window.outer]
        for block, change in zip(self.blocks, changes, strict=True):
            size = block.size(self.sizes) if self.layout.mixed_signs else self.sizes[block.place]
            moving = np.abs(change) > np.multiply(size, still, out=self.noise[block.place]) + small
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
