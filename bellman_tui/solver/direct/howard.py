"""Howard's policy iteration with direct solves: right to rounding, and exact on Fractions."""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import greedy
from bellman_tui.locale import _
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

    evaluation: Evaluation
    choice: Array
    looping: Array  # states that the last improvement put in a closed loop; none at γ < 1


def improve_until_stable(
    mdp: MDP, gamma: Number, choice: Array, may_stop: Array | None = None, seek_loop: bool = False
) -> Stable:
    """Evaluate and improve the policy `choice` in turn, until it gains no more.

    States in `may_stop` can also take 0 and stop, written -1 in `choice`.

    At γ = 1 the first policy must end. A strict improvement then closes a loop only if the loop
    gains reward, and with `seek_loop` that is returned at once.
    """
    links = Links(mdp)
    seen = set()
    changes = np.inf
    idle_rounds = 0
    evaluation = evaluate(mdp, gamma, choice)
    while idle_rounds < _MOST_IDLE_ROUNDS:
        seen.add(hash(choice.tobytes()))
        report(_("Solving: policy {number}").format(number=len(seen)))
        improved, changes = _improve(links, gamma, choice, evaluation, changes_before=changes)
        if may_stop is not None:
            worth_no_more_than_0 = evaluation.values < evaluation.rounding
            improved[may_stop & (improved == choice) & worth_no_more_than_0] = -1
        if gamma == 1 and changes > 0:
            looping = links.closed_loops(improved) >= 0
            if seek_loop and looping.any():
                return Stable(evaluation, improved, looping)
            _undo_loops(links, improved, choice, looping)
        if hash(improved.tobytes()) in seen:
            break

        next_evaluation = _evaluate_improved(mdp, gamma, improved, evaluation)
        if next_evaluation is None:
            break
        if _surely_gains(evaluation) or _surely_rose(evaluation, next_evaluation):
            idle_rounds = 0
        else:
            idle_rounds += 1
        evaluation = next_evaluation
        choice = improved
    return Stable(evaluation, choice, looping=np.zeros(mdp.size, bool))


def _improve(
    links: Links, gamma: Number, choice: Array, evaluation: Evaluation, changes_before: float
) -> tuple[Array, int]:
    """A better policy, and how many states have an action that is clearly better than their own."""
    clear_gain = evaluation.gain - evaluation.least_gain
    best = greedy(links.mdp, clear_gain)
    is_better = (best >= 0) & (clear_gain[best] > 0) & (best != choice)
    changes = int(is_better.sum())
    if changes > changes_before / 2:  # the end is not coming quickly
        return improve_backwards(links, gamma, choice, clear_gain), changes
    return np.where(is_better, best, choice), changes


def _undo_loops(links: Links, improved: Array, choice: Array, looping: Array) -> None:
    """Put `improved` back to `choice` wherever it loops. No loop gains, so rounding made these."""
    while looping.any():
        improved[looping] = choice[looping]
        looping = links.closed_loops(improved) >= 0


def _evaluate_improved(
    mdp: MDP, gamma: Number, improved: Array, before: Evaluation
) -> Evaluation | None:
    """The new policy's evaluation, or None if floats fail on it and only rounding led to it."""
    try:
        return evaluate(mdp, gamma, improved)
    except BeyondFloats:
        if _surely_gains(before):
            raise
        return None


def _surely_gains(evaluation: Evaluation) -> bool:
    """Whether some pair gains more than rounding could account for."""
    return bool((evaluation.gain > evaluation.doubt).any())


def _surely_rose(before: Evaluation, after: Evaluation) -> bool:
    """Whether some value rose by more than rounding could account for."""
    return bool((after.values - after.rounding > before.values + before.rounding).any())
