"""From a table of transitions to a checked MDP. Every format ends here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from bellman_tui.locale import _, ngettext
from bellman_tui.model.errors import MOST_FAULTS, FaultKind, Faults, FileRow, InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import ACTIONS, Names, check_names, pair_place
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.numerals import LARGEST, rational
from bellman_tui.model.segments import offsets, owners

MOST_STATES = 2_000_000
MOST_OUTCOMES = 50_000_000
SUM_TOLERANCE = 1e-6  # probabilities whose sum is this near to 1 are scaled without a word
_LARGEST_PROBABILITY = 1 + 1e-9
_FLOAT_ERROR = 1e-15  # a sum this near to 1 is left alone
_MOST_ROUNDING = Fraction(1, 200)  # the most that rounding is believed to have moved a sum
_MOST_DECIMALS = 17  # of a float

RowPlace = Callable[[int], FileRow]  # where a row of the table stands in its file
_Places = Callable[[int], list[str]]  # everything that says which row a message is about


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


def check_size(states: int = 0, outcomes: int = 0) -> None:
    if states > MOST_STATES:
        message = _("the model has more than the limit of {limit:,} states")
        raise InputError(message.format(limit=MOST_STATES))
    if outcomes > MOST_OUTCOMES:
        message = _("the model has more than the limit of {limit:,} outcomes")
        raise InputError(message.format(limit=MOST_OUTCOMES))


def build(
    states: Names, actions: Sequence[str], rows: Rows, place: RowPlace | None = None
) -> tuple[MDP, tuple[str, ...]]:
    """Return the model and notes on what was mended. `place` names a row in messages."""
    check_size(len(states), len(rows.state))
    check_names(actions, ACTIONS)
    if not len(rows.state):
        raise InputError(_("the model has no transitions"))
    original_row, first_outcome = _group(rows, len(actions))
    rows = rows.take(original_row)

    def places(row: int) -> list[str]:
        pair = pair_place(states[rows.state[row]], actions[rows.action[row]])
        return [place(int(original_row[row])), pair] if place else [pair]

    notes = _check_numbers(rows, first_outcome, places)
    _normalise(rows.probability, first_outcome)
    rows, first_outcome = _merge(rows, first_outcome, len(states))
    pair_rows = first_outcome[:-1]
    mdp = assemble(
        states,
        actions,
        pair_counts=np.bincount(rows.state[pair_rows], minlength=len(states)),
        action=rows.action[pair_rows],
        first_outcome=first_outcome,
        next_state=rows.next_state,
        probability=rows.probability,
        reward=rows.reward,
        ends=rows.ends,
    )
    return mdp, notes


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
    terminal = pair_counts == 0
    is_exact = probability.dtype == object
    mdp = MDP(
        states,
        tuple(actions),
        offsets(pair_counts),
        action.astype(np.int32, copy=False),
        first_outcome.astype(np.int32, copy=False),
        next_state,
        floats(probability),
        floats(reward),
        ends | terminal[next_state],
        (probability, reward) if is_exact else None,
    )
    return _without_idle_loops(mdp)


def _without_idle_loops(mdp: MDP) -> MDP:
    """Make a state terminal if its every action loops to itself with reward 0."""
    state = mdp.outcome_states()
    moves_or_pays = (mdp.next_state != state) | (mdp.reward != 0)
    active = np.zeros(mdp.size, bool)
    active[state[moves_or_pays]] = True
    if not active.any():
        raise InputError(_("every state is terminal, so there is nothing to solve"))
    if (active | mdp.terminal).all():
        return mdp
    return mdp.restrict(np.flatnonzero(active[mdp.pair_state]))


def _group(rows: Rows, action_count: int) -> tuple[Array, Array]:
    """Order rows by state, then by each action's first appearance; give the pairs' offsets."""
    key = rows.state.astype(np.int64) * action_count + rows.action
    order = np.arange(len(key))
    is_sorted = (key[1:] >= key[:-1]).all()
    if not is_sorted:
        _keys, first_row, pair = np.unique(key, return_index=True, return_inverse=True)
        rank = rows.state.astype(np.int64) * len(key) + first_row[pair]
        order = np.argsort(rank, kind="stable")
        key = key[order]
    starts_a_pair = key[1:] != key[:-1]
    return order, np.flatnonzero(np.r_[True, starts_a_pair, True])


def _check_numbers(rows: Rows, first_outcome: Array, places: _Places) -> tuple[str, ...]:
    """Refuse bad numbers, and mend probabilities whose sum is off only by rounding."""
    faults = Faults()
    probability = floats(rows.probability)
    reward = floats(rows.reward)
    in_range = (probability >= 0) & (probability <= _LARGEST_PROBABILITY)
    for row in _first_failing(in_range):
        message = _("the probability {number:g} is not between 0 and 1")
        faults.add(message.format(number=probability[row]), *places(row))
    for row in _first_failing(np.abs(reward) <= LARGEST):
        message = _("the reward {number:g} is not a number within ±1e100")
        faults.add(message.format(number=reward[row]), *places(row))

    # NaN keeps a pair that has a fault already from getting another for its sum.
    totals = np.add.reduceat(np.where(in_range, probability, np.nan), first_outcome[:-1])
    mended = []
    for pair in np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE).tolist():
        start, stop = first_outcome[pair : pair + 2].tolist()
        meant = unround(tuple(probability[start:stop].tolist()))
        if meant:
            rows.probability[start:stop] = meant
            mended.append(pair)
        elif not faults.is_full:
            faults.add(wrong_sum(totals[pair]), *places(start), kind=FaultKind.WRONG_SUM)
    faults.check()
    if not mended:
        return ()
    example = mended[0]
    place = ": ".join(places(first_outcome[example]))
    return (_mending_note(totals[example], place, others=len(mended) - 1),)


def wrong_sum(total: float) -> str:
    """The message for probabilities that do not sum to 1."""
    return _("the probabilities sum to {total:.9g}, not 1").format(total=total)


def _first_failing(passes: Array) -> list[int]:
    """As many failing rows as a message shows, and one more so that it can say there are more."""
    rows: list[int] = np.flatnonzero(~passes)[: MOST_FAULTS + 1].tolist()
    return rows


def _mending_note(total: float, place: str, others: int) -> str:
    if others:
        note = ngettext(
            "Rounded probabilities summing to {total:g} now sum to 1 "
            "({place}, and likewise in {count:,} more).",
            "Rounded probabilities summing to {total:g} now sum to 1 "
            "({place}, and likewise in {count:,} more).",
            others,
        )
    else:
        note = _("Rounded probabilities summing to {total:g} now sum to 1 ({place}).")
    return note.format(total=total, place=place, count=others)


def _normalise(probability: Array, first_outcome: Array) -> None:
    """Scale each pair's probabilities, in place, to sum to 1."""
    totals = np.add.reduceat(probability, first_outcome[:-1])
    if np.abs(totals - 1).max() > _FLOAT_ERROR:
        probability[:] = probability / np.repeat(totals, np.diff(first_outcome))


@lru_cache(maxsize=1024)
def unround(typed: tuple[float, ...]) -> tuple[Fraction, ...] | None:
    """The distribution that was meant, if rounding alone explains why it does not sum to 1."""
    exact = [rational(probability) for probability in typed]
    simple = [_recurring_fraction(probability) for probability in exact]
    if sum(simple) == 1:
        return tuple(simple)

    # Rounding moves each number by at most half of its last decimal place.
    decimals = max(map(_decimals, exact))
    rounding = min(Fraction(len(exact), 2 * 10**decimals), _MOST_ROUNDING)
    total = sum(exact, Fraction())
    if decimals > 2 and abs(total - 1) < rounding:
        return tuple(probability / total for probability in exact)
    return None


def _decimals(number: Fraction) -> int:
    """How many digits it has after the point."""
    for decimals in range(_MOST_DECIMALS):
        if (number * 10**decimals).denominator == 1:
            return decimals
    return _MOST_DECIMALS


def _recurring_fraction(number: Fraction) -> Fraction:
    """1/3 for 0.33, and so on; any other number stays as it is."""
    decimals = _decimals(number)
    largest_denominator = 12 if decimals > 2 else 6
    simple = number.limit_denominator(largest_denominator)
    recurs = 1000 % simple.denominator != 0
    agrees_to_last_digit = abs(simple - number) * 10**decimals < 1
    return simple if recurs and decimals > 1 and agrees_to_last_digit else number


def _merge(rows: Rows, first_outcome: Array, state_count: int) -> tuple[Rows, Array]:
    """Drop impossible outcomes and add up those that agree in everything but probability."""
    pair = owners(first_outcome)
    key = (pair.astype(np.int64) * state_count + rows.next_state) * 2 + rows.ends
    has_repeats = (np.diff(np.sort(key, kind="stable")) == 0).any()
    keep = _add_up_repeats(rows, key) if has_repeats else floats(rows.probability) > 0
    if keep.all():
        return rows, first_outcome
    outcome_counts = np.bincount(pair[keep], minlength=len(first_outcome) - 1)
    return rows.take(keep), offsets(outcome_counts)


def _add_up_repeats(rows: Rows, key: Array) -> Array:
    """Move the probability of equal rows to the first of them; give a mask of the rows to keep."""
    reward = floats(rows.reward)
    order = np.lexsort((reward, key))
    differs = (np.diff(key[order]) != 0) | (np.diff(reward[order]) != 0)
    group_starts = np.flatnonzero(np.r_[True, differs])
    first_rows = order[group_starts]
    rows.probability[first_rows] = np.add.reduceat(rows.probability[order], group_starts)
    keep = np.zeros(len(key), bool)
    keep[first_rows] = floats(rows.probability[first_rows]) > 0
    return keep
