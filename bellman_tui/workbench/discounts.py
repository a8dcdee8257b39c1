"""Questions about other discounts than the current one."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.problem import Problem
from bellman_tui.solver.truth import truth

if TYPE_CHECKING:
    from bellman_tui.solver.gammas import Switch


@lru_cache(maxsize=4)
def switches(mdp: MDP) -> list["Switch"]:
    """The discounts at which the optimal actions change, in rising order."""
    from bellman_tui.solver.gammas import gamma_map  # it imports FLINT and SciPy

    return gamma_map(mdp).switches


def describe(mdp: MDP, switch: "Switch", state: int) -> str:
    """A state's optimal actions just below the switch, and just above it."""

    def names(is_optimal: Array) -> str:
        return "/".join(mdp.action_name(pair) for pair in mdp.pairs(state) if is_optimal[pair])

    return f"{mdp.states[state]}: {names(switch.below)} → {names(switch.above)}"


def next_switch(mdp: MDP, gamma: float, upwards: bool) -> "Switch":
    """The nearest switch above this γ, or below it."""
    if upwards:
        above = [switch for switch in switches(mdp) if switch.gamma - gamma > 1e-13]
        if not above:
            raise InputError(_("the best actions do not change above this γ"))
        return above[0]
    below = [switch for switch in switches(mdp) if gamma - switch.gamma > 1e-13]
    if not below:
        raise InputError(_("the best actions do not change below this γ"))
    return below[-1]


def simplest_gamma(switch: "Switch") -> float:
    """The switch's γ, as a simple fraction if it is one."""
    simple = float(Fraction(switch.gamma).limit_denominator(10_000))
    return simple if abs(simple - switch.gamma) < 1e-14 else switch.gamma


def optimum(problem: Problem) -> Estimate:
    return truth(Backup(problem)).estimate()


def q_curves(problem: Problem, gammas: tuple[float, ...]) -> Array:
    """Q* of every pair, a row for each γ."""
    rows = []
    for gamma in gammas:
        other = replace(problem, gamma=gamma)
        rows.append(optimum(other).q(Backup(other), problem.mdp.whole))
    return np.array(rows)
