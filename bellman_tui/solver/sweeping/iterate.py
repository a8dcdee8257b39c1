"""Modified policy iteration over a moving window of states: the fast path for large models.

Each round is one optimality sweep of the window, which also picks a policy, and some cheap sweeps
of that policy. Only a last optimality sweep of the whole model vouches for the answer.
"""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bellman_tui.algorithms.backup import Backup, greedy
from bellman_tui.locale import _
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.problem import Problem
from bellman_tui.model.progress import report
from bellman_tui.solver.direct.linear import Equations
from bellman_tui.solver.sweeping.layout import chance_of_going_on
from bellman_tui.solver.sweeping.rivals import Rivals
from bellman_tui.solver.sweeping.stopping import StoppingRule, Swept
from bellman_tui.solver.sweeping.sweeper import Sweeper
from bellman_tui.solver.sweeping.window import LEAST_STATES, Window

# What things cost, in sweeps of a policy.
_IMPROVEMENT_COST = 8
_LEAST_SOLVE_COST = 200

_USUAL_POLICIES = 3  # that direct solves would go through, if there is a choice


def iterate(
    mdp: MDP, gamma: float, tolerance: float, rivals: Rivals | None = None, direct_solves: int = 0
) -> Swept:
    """Sweep until the values are proven, or have settled, or are too slow to.

    Sweeps are slow to value a loop that is rarely left. So whenever they have taken about as long
    as a direct solve of their policy would, they may go on from one, up to `direct_solves` times.
    """
    with ThreadPoolExecutor(1) as helper:
        sweeper = Sweeper(mdp, gamma, helper)
        rule = StoppingRule(sweeper, tolerance, rivals)
        window = Window(sweeper.layout.states_before)
        solve_cost = _solve_cost(sweeper, window.rings)
        policies = _USUAL_POLICIES if mdp.decides else 1
        swept = _rounds(sweeper, rule, window, patience=policies * solve_cost)
        for solves_done in range(direct_solves):
            if swept.settled:
                break
            _solve_directly(sweeper, try_inwards=solves_done == 1)
            whole_model = Window(sweeper.layout.states_before, width=mdp.size)
            swept = _rounds(sweeper, rule, whole_model, patience=solve_cost)
    return swept


def _solve_cost(sweeper: Sweeper, rings: int) -> float:
    """About how many sweeps take as long as a direct solve: more, the wider the rings are."""
    if not sweeper.layout.in_place:
        return _LEAST_SOLVE_COST
    size = sweeper.mdp.size
    states_across = min(size / rings, math.sqrt(size))
    return _LEAST_SOLVE_COST + 2 * states_across


def _rounds(sweeper: Sweeper, rule: StoppingRule, window: Window, patience: float) -> Swept:
    """Sweep until there is an answer, or for the work of `patience` sweeps of every state."""
    budget = patience * max(sweeper.mdp.size, LEAST_STATES)
    span = None
    while budget > 0:
        report(_("Solving"), window.front / window.rings)
        if span != (window.inner, window.outer):
            span = (window.inner, window.outer)
            sweeper.work_on(window)
        changes = sweeper.improve()
        if window.is_whole:
            answer = rule.bounded(changes)
            if answer is not None:
                return answer

        front = 0
        if window.rings > 1 or rule.goes_to_rounding:
            front = rule.first_unsettled(changes, window)
        if window.is_whole and front == window.rings:
            if rule.goes_to_rounding:
                return rule.to_rounding()
            rule.tighten()

        needs_sweeps = front != window.outer and not window.is_checking
        sweeps = sweeper.evaluate(window) if needs_sweeps else 0
        budget -= (sweeps + _IMPROVEMENT_COST) * max(window.states, LEAST_STATES)
        window.move(front)
    return Swept(sweeper.values(), settled=False)


def _solve_directly(sweeper: Sweeper, try_inwards: bool) -> None:
    """Go on from the greedy policy's values or, where they are better, from the inward one's.

    Improving a policy can win over just one more state a round, as when swimming up a river
    pays only if the next state swims too. Heading for the sources settles that at once.
    """
    mdp = sweeper.mdp
    distance = sweeper.layout.distance
    q = Backup(Problem(mdp, sweeper.gamma)).q_from_v(sweeper.values(), mdp.whole)
    scores = [q]
    if try_inwards and mdp.decides and distance is not None:
        scores.append(_inward_scores(mdp, distance, q))
    values = [_greedy_values(mdp, sweeper.gamma, score) for score in scores]
    sweeper.restart_from(np.max(values, axis=0))


def _inward_scores(mdp: MDP, distance: Array, q: Array) -> Array:
    """How much nearer each pair comes to the sources or, in a source, its Q."""
    own_distance = distance[mdp.pair_state]
    going_on = chance_of_going_on(mdp)  # an ending comes no nearer
    nearer_by = own_distance * going_on - mdp.whole.expect(distance)
    return np.where(own_distance > 0, nearer_by, q)


def _greedy_values(mdp: MDP, gamma: float, scores: Array) -> Array:
    """The values of the policy that takes the pair with the best score in each state."""
    choice = greedy(mdp, scores)
    return Equations(mdp, gamma, choice).solve(mdp.expected_reward[choice[mdp.live]])
