"""From a table of transitions to a checked MDP. Every format ends here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bellman_tui.model.errors import MOST_FAULTS, Faults, InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import Names, check_names
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.numerals import LARGEST, rational
from bellman_tui.model.segments import offsets, owners

MOST_STATES, MOST_OUTCOMES = 2_000_000, 50_000_000
Place = Callable[[int], str]


@dataclass(frozen=True)
class Rows:
    """One transition a row, in any order. Probability and reward are floats or Fractions."""

    state: Array
    action: Array
    next_state: Array
    probability: Array
    reward: Array
    ends: Array

    def take(self, rows: Array) -> "Rows":
        return Rows(*(column[rows] for column in vars(self).values()))


def check_size(states: int, outcomes: int = 0) -> None:
    for count, limit, what in (
        (states, MOST_STATES, "states"),
        (outcomes, MOST_OUTCOMES, "outcomes"),
    ):
        if count > limit:
            raise InputError(f"the model has more than the limit of {limit:,} {what}")


def build(
    states: Names, actions: Sequence[str], rows: Rows, place: Place | None = None
) -> tuple[MDP, tuple[str, ...]]:
    """Return the model and notes on what was mended. `place` names a row in messages."""
    check_size(len(states), len(rows.state))
    check_names("action", actions)
    if not len(rows.state):
        raise InputError("the model has no transitions")
    origin, first = _group(rows, len(actions))
    rows = rows.take(origin)

    def where(row: int) -> str:
        pair = f"state '{states[rows.state[row]]}', action '{actions[rows.action[row]]}'"
        return f"{place(int(origin[row]))}: {pair}" if place else pair

    notes = _check_numbers(rows, first, where)
    rows, first = _merge(rows, first, len(states))
    counts = np.bincount(rows.state[first[:-1]], minlength=len(states))
    outcomes = rows.next_state, rows.probability, rows.reward, rows.ends
    return assemble(states, actions, counts, rows.action[first[:-1]], first, *outcomes), notes


def assemble(
    states: Names,
    actions: Sequence[str],
    pair_counts: Array,
    action: Array,
    first_outcome: Array,
    next_state: Array,
    probability: Array,
    reward: Array,
    ends: Array,
) -> MDP:
    """Make the model from sound, grouped arrays, and settle which states are terminal."""
    next_state = next_state.astype(np.int32, copy=False)
    mdp = MDP(
        states,
        tuple(actions),
        offsets(pair_counts),
        action.astype(np.int32, copy=False),
        first_outcome.astype(np.int32, copy=False),
        next_state,
        floats(probability),
        floats(reward),
        ends | (pair_counts == 0)[next_state],
        (probability, reward) if probability.dtype == object else None,
    )
    # A state whose every action loops to itself with reward 0 is terminal too.
    state = mdp.outcome_states()
    acts = np.zeros(mdp.size, bool)
    acts[state[(next_state != state) | (mdp.reward != 0)]] = True
    if not acts.any():
        raise InputError("every state is terminal, so there is nothing to solve")
    if (acts | mdp.terminal).all():
        return mdp
    return mdp.restrict(np.flatnonzero(acts[mdp.pair_state]))


def _group(rows: Rows, action_count: int) -> tuple[Array, Array]:
    """Order rows by state, then by each action's first appearance; give the pairs' offsets."""
    key = rows.state.astype(np.int64) * action_count + rows.action
    order = np.arange(len(key))
    if (key[1:] < key[:-1]).any():
        _, first_row, pair = np.unique(key, return_index=True, return_inverse=True)
        order = np.argsort(rows.state.astype(np.int64) * len(key) + first_row[pair], kind="stable")
        key = key[order]
    return order, np.flatnonzero(np.r_[True, key[1:] != key[:-1], True])


def _check_numbers(rows: Rows, first: Array, where: Place) -> tuple[str, ...]:
    """Refuse bad numbers, and mend probabilities whose sum is off only by rounding."""
    faults, p, reward = Faults(), floats(rows.probability), floats(rows.reward)
    improper = ~((p >= 0) & (p <= 1 + 1e-9))
    for row in np.flatnonzero(improper)[: MOST_FAULTS + 1].tolist():
        faults.append(f"{where(row)}: the probability {p[row]:g} is not between 0 and 1")
    for row in np.flatnonzero(~(np.abs(reward) <= LARGEST))[: MOST_FAULTS + 1].tolist():
        faults.append(f"{where(row)}: the reward {reward[row]:g} is not a number within ±1e100")
    total = np.add.reduceat(np.where(improper, np.nan, p), first[:-1])
    mended = []
    for pair in np.flatnonzero(np.abs(total - 1) > 1e-6).tolist():
        start, stop = first[pair : pair + 2].tolist()
        if meant := unround(tuple(p[start:stop].tolist())):
            rows.probability[start:stop] = meant
            mended.append(start)
        elif len(faults) <= MOST_FAULTS:
            faults.append(f"{where(start)}: the probabilities sum to {total[pair]:.9g}, not 1")
    faults.check()
    sums = np.add.reduceat(rows.probability, first[:-1])
    if np.abs(sums - 1).max() > 1e-15:
        rows.probability[:] = rows.probability / np.repeat(sums, np.diff(first))
    if not mended:
        return ()
    row = mended[0]
    others = f", and likewise in {len(mended) - 1:,} more" if len(mended) > 1 else ""
    summed = total[np.searchsorted(first, row)]
    return (f"Rounded probabilities summing to {summed:g} now sum to 1 ({where(row)}{others}).",)


@lru_cache(maxsize=1024)
def unround(typed: tuple[float, ...]) -> tuple[Fraction, ...] | None:
    """The distribution that was meant, if rounding alone explains why it does not sum to 1."""
    exact = [rational(p) for p in typed]
    digits = [next((d for d in range(17) if (p * 10**d).denominator == 1), 17) for p in exact]
    simple = []
    for p, places in zip(exact, digits, strict=True):
        near = p.limit_denominator(12 if places > 2 else 6)
        recurs = 1000 % near.denominator and places > 1 and abs(near - p) * 10**places < 1
        simple.append(near if recurs else p)
    if sum(simple) == 1:
        return tuple(simple)
    total = sum(exact, Fraction())
    rounding = min(Fraction(len(exact), 2 * 10 ** max(digits)), Fraction(1, 200))
    if max(digits) > 2 and abs(total - 1) < rounding:
        return tuple(p / total for p in exact)
    return None


def _merge(rows: Rows, first: Array, state_count: int) -> tuple[Rows, Array]:
    """Drop impossible outcomes and add up those that agree in everything but probability."""
    pair = owners(first)
    key = (pair.astype(np.int64) * state_count + rows.next_state) * 2 + rows.ends
    keep = floats(rows.probability) > 0
    if (np.diff(np.sort(key, kind="stable")) == 0).any():
        reward = floats(rows.reward)
        order = np.lexsort((reward, key))
        starts = np.flatnonzero(
            np.r_[True, (np.diff(key[order]) != 0) | (np.diff(reward[order]) != 0)]
        )
        rows.probability[order[starts]] = np.add.reduceat(rows.probability[order], starts)
        keep[:] = False
        keep[order[starts]] = floats(rows.probability[order[starts]]) > 0
    if keep.all():
        return rows, first
    return rows.take(keep), offsets(np.bincount(pair[keep], minlength=len(first) - 1))
