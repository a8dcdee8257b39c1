"""Semi-gradient sweeps on a linear estimate V = features · weights.

    w ← w + α · mean over states of [ backup(s) − V(s) ] · features(s)

Nothing is sampled here, so when it diverges, the approximation alone is to blame.
"""

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.sweeps import sweep
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import LARGEST

ALPHA = 0.01


def semi_gradient_sweep(backup: Backup, features: Array, weights: Array, alpha: float) -> Array:
    v = Estimate("v", features @ weights)
    errors = sweep(backup, v, "synchronous").table - v.table
    weights = weights + alpha * errors @ features / len(backup.mdp.live)
    if np.abs(weights).max() > LARGEST:
        raise InputError(f"the weights have diverged past {LARGEST:g}")
    return np.asarray(weights)
