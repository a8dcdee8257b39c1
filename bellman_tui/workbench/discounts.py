"""Questions about other discounts than the current one."""

from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.problem import Problem
from bellman_tui.solver.truth import truth

if TYPE_CHECKING:
    from bellman_tui.solver.gammas import Switch


@lru_cache(maxsize=4)
def switches(mdp: MDP) -> list["Switch"]:
    from bellman_tui.solver.gammas import gamma_map

    return gamma_map(mdp).switches


def describe(mdp: MDP, switch: "Switch", state: int) -> str:
    below, above = (
        "/".join(mdp.action_name(pair) for pair in mdp.pairs(state) if side[pair])
        for side in (switch.below, switch.above)
    )
    return f"{mdp.states[state]}: {below} → {above}"


def next_switch(mdp: MDP, gamma: float, step: int) -> tuple[float, "Switch"]:
    """The nearest switch above or below, and its γ."""
    beyond = [switch for switch in switches(mdp) if (switch.gamma - gamma) * step > 1e-13]
    if not beyond:
        raise InputError(
            f"the best actions do not change {'above' if step > 0 else 'below'} this γ"
        )
    switch = beyond[0 if step > 0 else -1]
    return tidy(switch), switch


def tidy(switch: "Switch") -> float:
    """Its γ, as a simple fraction if it is one."""
    simple = float(Fraction(switch.gamma).limit_denominator(10_000))
    return simple if abs(simple - switch.gamma) < 1e-14 else switch.gamma


def optimum(mdp: MDP, gamma: float) -> Estimate:
    return truth(Backup(Problem(mdp, gamma))).estimate()


def q_curves(mdp: MDP, gammas: tuple[float, ...]) -> Array:
    """Q* of every pair, a row for each γ."""
    return np.array(
        [optimum(mdp, gamma).q(Backup(Problem(mdp, gamma)), mdp.whole) for gamma in gammas]
    )
