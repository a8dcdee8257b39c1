"""Howard's policy iteration with direct solves: right to rounding, and exact on Fractions."""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import greedy
from bellman_tui.model.loops import Links
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, Number
from bellman_tui.model.progress import report
from bellman_tui.solver.direct.backwards import improve_backwards
from bellman_tui.solver.direct.evaluation import Evaluation, evaluate
from bellman_tui.solver.direct.linear import BeyondFloats

_MOST_IDLE_ROUNDS = 2  # in which nothing gains more than rounding


class Stable(NamedTuple):
    """Where policy iteration ended."""

    found: Evaluation
    choice: Array
    looping: Array  # states that the last improvement put in a closed loop; none at γ < 1


def improve_until_stable(
    mdp: MDP, gamma: Number, choice: Array, may_stop: Array | None = None, seek_loop: bool = False
) -> Stable:
    """States in `may_stop` can also take 0 and stop, written -1 in `choice`.

    At γ = 1 the first policy must end. A strict improvement then closes a loop only if the loop
    gains reward, and with `seek_loop` that is returned at once.
    """
    links, seen = Links(mdp), set()
    looping = np.zeros(mdp.size, bool)
    changed_before, idle_rounds = np.inf, 0
    found = evaluate(mdp, gamma, choice)
    while idle_rounds < _MOST_IDLE_ROUNDS:
        seen.add(hash(choice.tobytes()))
        report(f"Solving: policy {len(seen)}")
        clear_gain = found.gain - found.least_gain
        best = greedy(mdp, clear_gain)
        better = (best >= 0) & (clear_gain[best] > 0) & (best != choice)
        improved = np.where(better, best, choice)
        if better.sum() > changed_before / 2:  # the end is not coming quickly
            improved = improve_backwards(links, gamma, choice, clear_gain)
        changed_before = better.sum()
        if may_stop is not None:
            improved[may_stop & (improved == choice) & (found.values < found.rounding)] = -1
        while gamma == 1 and better.any() and (looping := links.closed_loops(improved) >= 0).any():
            if seek_loop:
                return Stable(found, improved, looping)
            improved[looping] = choice[looping]  # no loop gains here, so rounding made this one
        if hash(improved.tobytes()) in seen:
            break

        sure_gain = (found.gain > found.doubt).any()
        try:
            after = evaluate(mdp, gamma, improved)
        except BeyondFloats:
            if sure_gain:
                raise
            break  # only rounding led to that policy
        rose = (after.values - after.rounding > found.values + found.rounding).any()
        idle_rounds = 0 if sure_gain or rose else idle_rounds + 1
        found, choice = after, improved
    return Stable(found, choice, looping)
