"""When the fast solver's sweeps may stop, and what they have proven by then.

An optimality sweep of the whole model, in any order, is a γ-contraction. So if it changes no value
by more than Δ, the error is at most γΔ / (1 - γ). If it is synchronous, no episode ends and all
its changes lie between low and high, the true values lie between γ·low / (1 - γ) and
γ·high / (1 - γ) above it (MacQueen's bounds), so only the spread of the changes has to vanish.

One bound for all states will do only if it is fine enough for the smallest value, and for the
narrowest gap between two actions. Otherwise the sweeps go on until every state has stopped moving
by more than its own rounding.
"""

import math
from typing import NamedTuple

import numpy as np

from bellman_tui.model.accuracy import allowed_error
from bellman_tui.model.numbers import TINY, Array
from bellman_tui.solver.sweeping.rivals import Rivals
from bellman_tui.solver.sweeping.sweeper import Sweeper
from bellman_tui.solver.sweeping.window import Window

_STILL = 4e-15  # a change of this share of a backup's terms is rounding
_LONGEST_FUTURE = 30_000  # over more moves, such changes could add up to more than is allowed
_MOST_BUILD_UP = 1000  # moves over which rounding is taken to add up, for telling ties
_FIRST_DIGITS = 1e-3  # however small a value is, it should be right to this share of itself
_TIGHTER = 30  # an aim that was not fine enough is divided by this
_SETTLED_SHARE = 0.3  # a state has settled if its change accounts for less of the aim than this

# A model is like a grid if a sample of its pairs has only a few different rewards.
_SAMPLE_EVERY = 97
_FEW_REWARDS = 30


class Swept(NamedTuple):
    """Where the sweeps got to. With neither `bound` nor `rounding`, nothing is proven."""

    values: Array
    settled: bool
    bound: float | None = None  # on the error of every value
    rounding: Array | None = None  # in each value


class StoppingRule:
    """Judges a sweeper's values by the changes that each optimality sweep makes to them."""

    def __init__(self, sweeper: Sweeper, tolerance: float, rivals: Rivals | None) -> None:
        mdp = sweeper.mdp
        gamma = sweeper.gamma
        self._sweeper = sweeper
        self._layout = sweeper.layout
        self._tolerance = tolerance
        self._rivals = rivals
        self._future_moves = gamma / (1 - gamma) if gamma < 1 else math.inf  # γ + γ² + …
        self._has_macqueen_bounds = gamma < 1 and not self._layout.in_place and not mdp.ends.any()
        self._sizes = np.abs(sweeper.v)
        self._noise = np.zeros(mdp.size)  # the rounding of each state's backup
        # The one bound to aim for, or 0 to go on to rounding. A grid is sure to have ties, so
        # there no bound would be enough.
        self._aim = 0 if self._is_like_a_grid() else tolerance

    def _is_like_a_grid(self) -> bool:
        if not self._layout.in_place:
            return False
        sample = self._sweeper.mdp.expected_reward[::_SAMPLE_EVERY]
        return len(np.unique(sample)) < _FEW_REWARDS

    @property
    def goes_to_rounding(self) -> bool:
        """Whether no bound will do, so that every state must settle to its own rounding."""
        return self._aim == 0

    def tighten(self) -> None:
        """Aim for a finer bound, because every state has settled and the answer is not proven."""
        self._aim /= _TIGHTER

    def bounded(self, changes: list[Array]) -> Swept | None:
        """The answer, if these changes to every state prove a bound that is fine enough."""
        v = self._sweeper.v
        low, high = self._range_of(changes)
        noise = 4 * np.spacing(max(v.max(), -v.min()))
        bound = float(self._future_moves * (high - low + noise) / 2)
        is_at_floor = high - low <= 8 * noise  # so more sweeps would prove no finer bound
        if bound > self._aim and not is_at_floor:
            return None
        if self._has_macqueen_bounds:
            bound = self._centre(low, high, bound)
        if self.goes_to_rounding:
            return None

        fine_enough = self._bound_for_values()
        values = self._sweeper.values()
        if bound <= fine_enough and self._rivals is not None:
            fine_enough = self._bound_for_actions(self._rivals, values, bound)
        if bound <= fine_enough:
            return Swept(values, settled=True, bound=bound)
        is_first_try = self._aim == self._tolerance
        if is_first_try and not is_at_floor:
            self._aim = min(fine_enough, bound) / _TIGHTER
        else:
            self._aim = 0
        return None

    def _range_of(self, changes: list[Array]) -> tuple[float, float]:
        """The lowest and highest change or, without MacQueen's bounds, -Δ and Δ."""
        low = min(change.min() for change in changes)
        high = max(change.max() for change in changes)
        if self._has_macqueen_bounds:
            return low, high
        return min(low, -high), max(high, -low)

    def _live_values(self) -> Array:
        """The part of V that holds the states that are not terminal."""
        return self._sweeper.v[: len(self._sweeper.mdp.live)]

    def _centre(self, low: float, high: float, bound: float) -> float:
        """Move the values to the middle of MacQueen's bounds, or else widen the bound to match."""
        # The rounding of a huge value must not be passed on to the small ones.
        all_move_alike = abs(high + low) > 2 * (high - low)
        if not all_move_alike:
            return bound + self._future_moves * abs(high + low) / 2
        live = self._live_values()
        live += self._future_moves * (high + low) / 2
        return bound

    def _bound_for_values(self) -> float:
        """The bound that is fine enough for the smallest value."""
        sizes = np.abs(self._live_values())
        smallest = float(sizes.min())
        largest = float(sizes.max())
        tolerance = self._tolerance * min(largest, 1)
        return min(float(allowed_error(smallest, tolerance)), _FIRST_DIGITS * smallest)

    def _bound_for_actions(self, rivals: Rivals, values: Array, bound: float) -> float:
        """The bound that is fine enough to tell each state's best action from the next best."""
        mdp = self._sweeper.mdp
        if mdp.decides and not self._layout.in_place:  # the last sweep has the Q already
            places = np.concatenate([block.undecided(2 * bound) for block in self._sweeper.blocks])
            rivals.look_only_at(mdp.live[places])
        return rivals.narrowest_gap(values, 2 * bound) / 2

    def to_rounding(self) -> Swept:
        """The answer, once no state has moved by more than its own rounding."""
        values = self._sweeper.values()
        if self._future_moves > _LONGEST_FUTURE:
            return Swept(values, settled=True)
        moves = min(1 + self._future_moves, _MOST_BUILD_UP)
        rounding = self._layout.in_model_order(self._noise) * (moves / 4)
        return Swept(values, settled=True, rounding=rounding)

    def first_unsettled(self, changes: list[Array], window: Window) -> int:
        """The innermost ring in which a state is still moving, or else the window's outer edge."""
        blocks = self._sweeper.blocks
        # A state that the window has left may still feel the rounding of those that came after.
        still = 2 * _STILL if window.is_checking else _STILL
        negligible = self._negligible_change()
        for block in blocks:
            np.abs(self._sweeper.v[block.place], out=self._sizes[block.place])

        ring = window.outer
        for block, change in zip(blocks, changes, strict=True):
            size = block.size(self._sizes) if self._layout.mixed_signs else self._sizes[block.place]
            noise = np.multiply(size, still, out=self._noise[block.place])
            moving = np.abs(change) > noise + negligible
            first_moving = int(moving.argmax())
            if moving[first_moving]:
                ring = min(ring, self._layout.ring_of(block.place.start + first_moving))
        return ring

    def _negligible_change(self) -> float:
        """A change that, made at every move, would still add up to well under the aim."""
        moves = self._future_moves if self._future_moves > 0 else 1
        return TINY + _SETTLED_SHARE * self._aim / moves
