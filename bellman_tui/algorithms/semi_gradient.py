"""Semi-gradient sweeps on a linear estimate V = features · weights.

    w ← w + α · mean over states of [ backup(s) − V(s) ] · features(s)

Nothing is sampled here, so when it diverges, the approximation alone is to blame.
"""

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import LARGEST

USUAL_ALPHA = 0.01


def semi_gradient_sweep(backup: Backup, features: Array, weights: Array, alpha: float) -> Array:
    """The weights after one step towards every state's backup."""
    v = features @ weights
    backed_up = one_sweep(backup, Estimate("v", v)).table
    errors = backed_up - v
    weights = weights + alpha * errors @ features / len(backup.mdp.live)
    if np.abs(weights).max() > LARGEST:
        raise InputError(_("the weights have diverged past {limit:g}").format(limit=LARGEST))
    return np.asarray(weights)
