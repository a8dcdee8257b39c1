"""The true values with a limited number of moves, by backward induction.

With no moves left every state is worth 0, and each backup gives the values for one more move.
"""

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.locale import _
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report
from bellman_tui.solver.result import Truth


def solve_within(backup: Backup, horizon: int) -> Truth:
    """The values of a problem of rewards with `horizon` moves left."""
    mdp = backup.mdp
    current = Estimate("v", mdp.zeros(), rounding=np.zeros(mdp.size))
    previous = None
    for moves in range(horizon):
        report(_("Solving"), moves / horizon)
        previous = current
        current = _with_one_more_move(backup, previous)
    return Truth(backup, mdp, current.table, current.rounding, one_move_fewer=previous)


def _with_one_more_move(backup: Backup, estimate: Estimate) -> Estimate:
    """One backup of every state."""
    mdp = backup.mdp
    q = estimate.q(backup, mdp.whole)
    v = mdp.zeros()
    v[mdp.live] = backup.v_from_q(q, mdp.whole)
    rounding = np.zeros(mdp.size)
    if not mdp.is_exact:
        rounding[mdp.live] = _rounding_after(backup, estimate, q)
    return Estimate("v", v, rounding)


def _rounding_after(backup: Backup, estimate: Estimate, q: Array) -> Array:
    """The rounding that each state's new value takes on from the Q that it is made of."""
    whole = backup.mdp.whole
    margin = estimate.margin(backup, whole)
    if backup.policy is not None:
        return whole.per_state(backup.policy.weights * margin)
    # An action that is surely not the best passes nothing on, however huge its Q is.
    may_be_best = estimate.ties(backup, whole, q)
    return whole.per_state(np.where(may_be_best, margin, 0), np.maximum)
