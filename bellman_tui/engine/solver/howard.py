"""Howard's policy iteration with direct solves: right to rounding, and exact on Fractions."""

from itertools import count
from typing import NamedTuple

import numpy as np

from bellman_tui.engine.backup import Backup, greedy
from bellman_tui.engine.solver.linear import evaluate
from bellman_tui.model.loops import Links
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, Number, floats
from bellman_tui.model.progress import report


class Stable(NamedTuple):
    values: Array
    choice: Array
    looping: Array  # states that the last improvement put in a closed loop; none at γ < 1


def rounding(mdp: MDP, values: Array) -> Array:
    """For each pair, the gain over its state's value that could be rounding alone."""
    if mdp.is_exact:
        return mdp.zeros(len(mdp.action))
    sizes = mdp.per_pair(mdp.probability * np.abs(mdp.reward)) + mdp.whole.expect(np.abs(values))
    return np.asarray(2e-14 * (sizes + np.abs(values)[mdp.pair_state]))


def improve_until_stable(
    mdp: MDP, gamma: Number, choice: Array, may_stop: Array | None = None, seek_loop: bool = False
) -> Stable:
    """States in `may_stop` can also take 0 and stop, written -1 in `choice`.

    At γ = 1 the first policy must end. A strict improvement then closes a loop only if the loop
    gains reward, and with `seek_loop` that is returned at once.
    """
    backup, links, seen = Backup(mdp, gamma), Links(mdp), set()
    looping = np.zeros(mdp.size, bool)
    for round_ in count(1):
        report(f"Solving: policy {round_}")
        v = evaluate(mdp, gamma, choice)
        gain = backup.q_from_v(v, mdp.whole) - v[mdp.pair_state]
        best = greedy(mdp, gain)
        better = (best >= 0) & (gain[best] > rounding(mdp, v)[best])
        improved = np.where(better, best, choice)
        if may_stop is not None:
            improved[may_stop & ~better & (floats(v) < 0)] = -1
        while gamma == 1 and better.any() and (looping := links.closed_loops(improved) >= 0).any():
            if seek_loop:
                return Stable(v, improved, looping)
            improved[looping] = choice[looping]  # no loop gains here, so rounding made this one
        seen.add(hash(choice.tobytes()))
        if hash(improved.tobytes()) in seen:  # stable, or going round on rounding noise
            break
        choice = improved
    return Stable(v, choice, looping)
