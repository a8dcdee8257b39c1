"""Modified policy iteration over blocks of states: the fast path for large models.

Each round is one optimality sweep, which also picks a policy, and some cheap sweeps of that
policy. An optimality sweep, in any order, is a γ-contraction, so if it changes no value by more
than Δ, the error is at most γΔ / (1 - γ). If it is synchronous and all its changes lie between
low and high, the true values lie between γ·low / (1 - γ) and γ·high / (1 - γ) above it
(MacQueen's bounds), so only the spread of the changes has to vanish.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from bellman_tui.engine.solver.block import Block
from bellman_tui.engine.solver.schedule import Schedule, schedule
from bellman_tui.engine.truth import allowed_error
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report

Step = Callable[[Block, Array, Array], None]


def iterate(mdp: MDP, gamma: float, tolerance: float) -> tuple[Array, float]:
    """Values and a bound on their error, which is too large if progress was too slow to go on."""
    plan = schedule(mdp, gamma)
    v, error = plan.start, math.inf
    horizon = gamma / (1 - gamma) if gamma < 1 else math.inf
    with ThreadPoolExecutor(1) as pool:
        sweep = partial(_sweep, plan, pool)
        for round_, evaluations in enumerate(plan.evaluations, 1):
            report(f"Solving: round {round_}, error below {error:.1g}")
            before = v.copy()
            v = sweep(Block.improve, v)
            change = (v - before)[: len(mdp.whole.states)]
            low, high, largest = change.min(), change.max(), max(v.max(), -v.min())
            if not plan.keeps_mass:
                low, high = min(low, -high), max(high, -low)
            noise = 4 * np.spacing(largest)
            error = horizon * (high - low + noise) / 2
            shift = horizon * (high + low) / 2 if plan.keeps_mass else 0
            if error <= allowed_error(tolerance, largest, mdp) or high - low <= 8 * noise:
                v += shift
                break
            for _ in range(evaluations):
                v = sweep(Block.evaluate, v)
    return plan.in_model_order(v), float(error)


def _sweep(plan: Schedule, pool: ThreadPoolExecutor, step: Step, v: Array) -> Array:
    if plan.in_place:
        for block in plan.blocks:
            step(block, v, v)
        return v
    # SciPy's products release the GIL, so the blocks of a synchronous sweep can run side by side.
    new = v.copy()
    others = [pool.submit(step, block, v, new) for block in plan.blocks[1:]]
    step(plan.blocks[0], v, new)
    for other in others:
        other.result()
    return new
