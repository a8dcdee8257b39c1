"""The one way in to the solver.

A policy is evaluated as the optimum of the model that it leaves, which has one action a state.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bellman_tui.engine.backup import Backup, greedy
from bellman_tui.engine.solver.howard import improve_until_stable
from bellman_tui.engine.solver.iterate import iterate
from bellman_tui.engine.solver.undiscounted import solve_undiscounted
from bellman_tui.engine.truth import allowed_error
from bellman_tui.model.loops import Links
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats, magnitude

# Up to here a direct solve is cheap, and makes every digit on the screen right.
_POLISH_STATES, _POLISH_OUTCOMES = 1000, 200_000


@dataclass(frozen=True, eq=False)
class Truth:
    values: Array
    error: float
    solved: MDP
    choice: Array | None = None  # a policy of `solved` that earns the values, if one was needed

    @cached_property
    def loops(self) -> list[Array]:
        """The closed loops that make values infinite or undefined, as arrays of states."""
        odd = ~np.isfinite(floats(self.values))
        if self.choice is None or not odd.any():
            return []
        label = Links(self.solved).closed_loops(np.where(odd, self.choice, -1))
        states = np.flatnonzero(label >= 0)
        states = states[np.argsort(label[states], kind="stable")]
        return sorted(np.split(states, np.flatnonzero(np.diff(label[states])) + 1), key=min)


def solve(backup: Backup, tolerance: float) -> Truth:
    mdp, gamma = backup.mdp, backup.gamma
    if backup.policy is not None:
        mdp = mdp.under(backup.policy.weights)
    if gamma == 1:
        v, choice = solve_undiscounted(mdp)
    else:
        v = mdp.zeros()
        if not mdp.is_exact:
            cheap = mdp.size <= _POLISH_STATES and len(mdp.reward) <= _POLISH_OUTCOMES
            v, error = iterate(mdp, float(gamma), tolerance, direct_solves=0 if cheap else 30)
            allowed = allowed_error(tolerance, magnitude(v), mdp)
            if not cheap and error is not None and error <= allowed:
                return Truth(v, error, mdp)
        start = greedy(mdp, Backup(mdp, gamma).q_from_v(v, mdp.whole))
        v, choice, _ = improve_until_stable(mdp, gamma, start)
    if mdp.is_exact:
        return Truth(v, 0, mdp, choice)
    return Truth(v + 0.0, 1e-15 * magnitude(v), mdp, choice)  # adding 0 turns -0.0 into 0.0
