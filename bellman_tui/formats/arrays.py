"""Models from transition and reward arrays, in pymdptoolbox's or QuantEcon's order."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from bellman_tui.formats.graph import grid_of
from bellman_tui.formats.rules import titled
from bellman_tui.model.build import Rows, build, check_size
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import Names
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.segments import owners

Order = Literal["ASS", "SAS"]


def from_arrays(
    P: Any,
    R: Any,
    *,
    order: Order | None = None,
    gamma: float | None = None,
    states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None,
    title: str = "Arrays",
) -> Scenario:
    """Build a model from arrays.

    `P` is (A, S, S) or a list of A matrices, dense or sparse; with `order="SAS"` it is (S, A, S).
    `R` is (S,), (S, A) or shaped like `P`. A reward of -inf in (S, A) forbids that action.
    """
    if order not in (None, "ASS", "SAS"):
        raise InputError(f"order is '{order}', not 'ASS' or 'SAS'")
    P, R = _stack(P, "P"), _stack(R, "R")
    if isinstance(P, np.ndarray):
        if P.ndim != 3:
            raise InputError(f"P has shape {P.shape}; it should be (A, S, S) or a list of matrices")
        if order == "SAS":
            P = P.transpose(1, 0, 2)
            R = R.transpose(1, 0, 2) if isinstance(R, np.ndarray) and R.ndim == 3 else R
        elif order is None and P.shape[0] == P.shape[1] == P.shape[2] and _differs_by_order(P, R):
            raise InputError(
                f"P has shape {P.shape}, which can be read two ways; "
                "pass order='ASS' for P[action, state, next] or "
                "order='SAS' for P[state, action, next]"
            )
    elif order == "SAS":
        raise InputError(
            "order='SAS' needs one dense array; a list of sparse matrices is by action"
        )
    count, size = len(P), P[0].shape[0] if len(P) else 0
    if not size or any(matrix.shape != (size, size) for matrix in P):
        hint = "; for P[state, action, next] pass order='SAS'" if order is None else ""
        raise InputError(f"each action's matrix in P should be square and of one size{hint}")
    check_size(size, sum(int(getattr(m, "nnz", 0) or (m != 0).sum()) for m in P))
    names = Names(map(str, range(size) if states is None else states))
    action_names = [str(action) for action in (range(count) if actions is None else actions)]
    if (len(names), len(action_names)) != (size, count):
        raise InputError(f"P needs {size} state names and {count} action names")
    mdp, notes = build(names, action_names, _rows(P, R, names, action_names))
    return titled(Scenario(mdp, notes=notes, grid=grid_of(names)), title, gamma)


def _stack(given: Any, name: str) -> Any:
    """A float array or, if any of its matrices is sparse, a list of CSR matrices."""
    from scipy.sparse import csr_array, issparse

    try:
        if issparse(given):
            return np.asarray(given.toarray(), float) if name == "R" else [csr_array(given)]
        if not isinstance(given, np.ndarray) or given.dtype == object:
            given = list(given)
            if any(issparse(matrix) for matrix in given):
                return [csr_array(matrix, dtype=float) for matrix in given]
        return np.asarray(given, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not an array of numbers: {error}") from None


def _differs_by_order(P: Array, R: Any) -> bool:
    """Whether a cube read as (S, A, S) is a valid model too, and another one."""
    sound = np.isclose(P.sum(axis=2), 1, atol=0.01)
    if not (sound if np.shape(R) != sound.shape else sound | np.isneginf(R)).all():
        return False
    by_transition = isinstance(R, np.ndarray) and R.ndim == 3
    return any(not np.array_equal(x, x.transpose(1, 0, 2)) for x in [P, R][: 1 + by_transition])


def _rows(P: Any, R: Any, names: Names, actions: list[str]) -> Rows:
    from scipy.sparse import csr_array, vstack

    count, size = len(actions), len(names)
    shape = R.shape if isinstance(R, np.ndarray) else (len(R), *R[0].shape)
    if shape not in [(size,), (size, count), (count, size, size)]:
        raise InputError(
            f"R has shape {shape}; for {size} states and {count} actions it should be "
            f"({size},), ({size}, {count}) or shaped like P"
        )
    allowed = ~np.isneginf(R) if len(shape) == 2 else np.ones((size, count), bool)
    state, action = np.nonzero(allowed)
    matrix = vstack([csr_array(each) for each in P], format="csr")[action * size + state]
    for pair in np.flatnonzero(np.diff(matrix.indptr) == 0)[:1].tolist():
        raise InputError(
            f"state '{names[state[pair]]}', action "
            f"'{actions[action[pair]]}': the probabilities sum "
            "to 0, not 1; end with a loop of reward 0, or forbid an action with a reward of -inf"
        )
    pair = owners(matrix.indptr)
    if len(shape) < 3:
        reward = (R[state] if len(shape) == 1 else R[state, action])[pair]
    elif isinstance(R, np.ndarray):
        reward = R[action[pair], state[pair], matrix.indices]
    else:
        reward = vstack(R, format="csr")[(action * size + state)[pair], matrix.indices]
    ends = np.zeros(len(pair), bool)
    return Rows(state[pair], action[pair], matrix.indices, matrix.data.astype(float), reward, ends)
