"""Models from transition and reward arrays, in pymdptoolbox's or QuantEcon's order."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from bellman_tui.formats.rules import titled
from bellman_tui.formats.transitions import grid_of
from bellman_tui.locale import _
from bellman_tui.model.build import Rows, build, check_size
from bellman_tui.model.errors import Fault, InputError
from bellman_tui.model.names import Names, pair_place
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.segments import owners

Order = Literal["ASS", "SAS"]
_ROUGHLY_ONE = 0.01  # how far from 1 a row may sum, and still be taken for probabilities


def from_arrays(
    P: Any,
    R: Any,
    *,
    order: Order | None = None,
    gamma: float | None = None,
    states: Sequence[object] | None = None,
    actions: Sequence[object] | None = None,
    title: str | None = None,
) -> Scenario:
    """Build a model from arrays.

    `P` is (A, S, S) or a list of A matrices, dense or sparse; with `order="SAS"` it is (S, A, S).
    `R` is (S,), (S, A) or shaped like `P`. A reward of -inf in (S, A) forbids that action.
    """
    if order not in (None, "ASS", "SAS"):
        raise InputError(_("order is '{order}', not 'ASS' or 'SAS'").format(order=order))
    P, R = _action_first(_as_floats(P, "P"), _as_floats(R, "R"), order)
    action_count = len(P)
    state_count = _count_states(P, order)
    check_size(state_count, sum(map(_count_nonzero, P)))
    state_names = Names(_names(states, state_count))
    action_names = _names(actions, action_count)
    if len(state_names) != state_count or len(action_names) != action_count:
        message = _("P needs {states} state names and {actions} action names")
        raise InputError(message.format(states=state_count, actions=action_count))
    mdp, notes = build(state_names, action_names, _rows(P, R, state_names, action_names))
    scenario = Scenario(mdp, notes=notes, grid=grid_of(state_names))
    return titled(scenario, _("Arrays") if title is None else title, gamma)


def _names(given: Sequence[object] | None, count: int) -> list[str]:
    return list(map(str, range(count) if given is None else given))


def _as_floats(given: Any, name: str) -> Any:
    """A float array or, if any of its matrices is sparse, a list of CSR matrices."""
    from scipy.sparse import csr_array, issparse

    try:
        if issparse(given) and name == "R":
            return np.asarray(given.toarray(), float)
        if issparse(given):  # the matrix of the only action
            return [csr_array(given)]
        if not isinstance(given, np.ndarray) or given.dtype == object:
            given = list(given)
            if any(issparse(matrix) for matrix in given):
                return [csr_array(matrix, dtype=float) for matrix in given]
        return np.asarray(given, float)
    except (TypeError, ValueError) as error:
        message = _("{name} is not an array of numbers: {reason}")
        raise InputError(message.format(name=name, reason=error)) from None


def _is_dense_by_transition(R: Any) -> bool:
    return isinstance(R, np.ndarray) and R.ndim == 3


def _swapped(array: Array) -> Array:
    """From [state, action, next] to [action, state, next], or back."""
    return array.transpose(1, 0, 2)


def _action_first(P: Any, R: Any, order: Order | None) -> tuple[Any, Any]:
    """P as [action, state, next], and R likewise if it is shaped like P."""
    if not isinstance(P, np.ndarray):
        if order == "SAS":
            message = _("order='SAS' needs one dense array; a list of sparse matrices is by action")
            raise InputError(message)
        return P, R
    if P.ndim != 3:
        message = _("P has shape {shape}; it should be (A, S, S) or a list of matrices")
        raise InputError(message.format(shape=P.shape))
    if order == "SAS":
        if _is_dense_by_transition(R):
            R = _swapped(R)
        return _swapped(P), R
    if order is None and _is_ambiguous(P, R):
        message = _(
            "P has shape {shape}, which can be read two ways; "
            "pass order='ASS' for P[action, state, next] or order='SAS' for P[state, action, next]"
        )
        raise InputError(message.format(shape=P.shape))
    return P, R


def _is_ambiguous(P: Array, R: Any) -> bool:
    """Whether P is a cube that, read as (S, A, S), is a valid model too, and another one."""
    if len(set(P.shape)) > 1:
        return False
    is_valid = np.isclose(P.sum(axis=2), 1, atol=_ROUGHLY_ONE)
    if np.shape(R) == is_valid.shape:
        is_valid |= np.isneginf(R)  # a forbidden action needs no probabilities
    if not is_valid.all():
        return False
    if not np.array_equal(P, _swapped(P)):
        return True
    return _is_dense_by_transition(R) and not np.array_equal(R, _swapped(R))


def _count_states(P: Any, order: Order | None) -> int:
    count: int = P[0].shape[0] if len(P) else 0
    if count and all(matrix.shape == (count, count) for matrix in P):
        return count
    messages = [_("each action's matrix in P should be square and of one size")]
    if order is None:
        messages.append(_("for P[state, action, next] pass order='SAS'"))
    raise InputError("; ".join(messages))


def _count_nonzero(matrix: Any) -> int:
    return int(np.count_nonzero(matrix) if isinstance(matrix, np.ndarray) else matrix.nnz)


def _allowed_actions(R: Any, state_count: int, action_count: int) -> Array:
    """Check the shape of R, and give a mask by state and action of what it does not forbid."""
    shape = R.shape if isinstance(R, np.ndarray) else (len(R), *R[0].shape)
    if shape == (state_count, action_count):
        return np.asarray(~np.isneginf(R))
    if shape in [(state_count,), (action_count, state_count, state_count)]:
        return np.ones((state_count, action_count), bool)
    message = _(
        "R has shape {shape}; for {states} states and {actions} actions it should be "
        "({states},), ({states}, {actions}) or shaped like P"
    )
    raise InputError(message.format(shape=shape, states=state_count, actions=action_count))


def _rows(P: Any, R: Any, states: Names, actions: list[str]) -> Rows:
    from scipy.sparse import csr_array, vstack

    pair_state, pair_action = np.nonzero(_allowed_actions(R, len(states), len(actions)))
    stacked_row = pair_action * len(states) + pair_state
    by_pair = vstack([csr_array(matrix) for matrix in P], format="csr")[stacked_row]
    empty_pairs = np.flatnonzero(np.diff(by_pair.indptr) == 0)
    if len(empty_pairs):
        first = empty_pairs[0]
        message = _(
            "the probabilities sum to 0, not 1; "
            "end with a loop of reward 0, or forbid an action with a reward of -inf"
        )
        place = pair_place(states[pair_state[first]], actions[pair_action[first]])
        raise InputError(Fault(message, place))

    pair = owners(by_pair.indptr)
    state = pair_state[pair]
    action = pair_action[pair]
    next_state = by_pair.indices
    reward = _rewards(R, state, action, next_state)
    ends = np.zeros(len(pair), bool)
    return Rows(state, action, next_state, by_pair.data.astype(float), reward, ends)


def _rewards(R: Any, state: Array, action: Array, next_state: Array) -> Any:
    """The reward of each transition, whichever shape R has."""
    from scipy.sparse import vstack

    if not isinstance(R, np.ndarray):
        state_count = R[0].shape[0]
        return vstack(R, format="csr")[action * state_count + state, next_state]
    if R.ndim == 1:
        return R[state]
    if R.ndim == 2:
        return R[state, action]
    return R[action, state, next_state]
