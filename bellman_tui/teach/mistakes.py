"""The usual mistakes and differing conventions, each as a change to what is calculated.

To add one, write a function that yields each way of making it, list it in `MISTAKES`, and give it
an id in `causes.py` and sentences in `cause_words.py`.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bellman_tui.algorithms.backup import Backup, best_value
from bellman_tui.formats.edits import is_map, set_rule, without_terminals
from bellman_tui.model.build import Rows, build
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, PolicySource, carried
from bellman_tui.model.problem import Problem
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.segments import first_true
from bellman_tui.teach.causes import CauseId


@dataclass(frozen=True)
class _MaxOfWeighted(Backup):
    """V(s) = max π(a|s) Q(s,a), which is neither of the Bellman equations."""

    @np.errstate(invalid="ignore")
    def v_from_q(self, q: Array, part: Part) -> Array:
        assert self.policy
        chances = self.policy.weights[part.pairs]
        weighted = np.where(chances > 0, chances * q, 0)
        return best_value(self.problem, weighted, part)


@dataclass(frozen=True)
class Setup:
    """What a calculation works on. The last three fields are mistakes in the equation itself."""

    scenario: Scenario
    policy: Policy
    gamma: float
    maximise: bool
    discounts_reward: bool = False
    counts_twice: bool = False  # the last reward is also the value of what follows it
    weighs_before_max: bool = False

    @property
    def mdp(self) -> MDP:
        return self.scenario.mdp

    @cached_property
    def backup(self) -> Backup:
        problem = Problem(self._mdp_as_calculated(), self.gamma)
        if self.weighs_before_max:
            return _MaxOfWeighted(problem, self.policy)
        return Backup(problem, None if self.maximise else self.policy)

    def _mdp_as_calculated(self) -> MDP:
        """The model with the mistakes folded into its rewards, so that the solver can take it."""
        mdp = self.mdp
        if not (self.discounts_reward or self.counts_twice):
            return mdp
        weight_now = self.gamma if self.discounts_reward else 1
        weight_again = np.where(mdp.ends, self.gamma, 0) if self.counts_twice else 0
        return _with_rewards(mdp, mdp.reward * (weight_now + weight_again))

    def as_written(self, values: Array) -> Array:
        """The values as the learner would write them, with a prize in its terminal state."""
        return values + _prizes(self.mdp) if self.counts_twice else values

    def on_scenario(self, scenario: Scenario) -> "Setup":
        """The same setup on another scenario with the same states."""
        return replace(self, scenario=scenario, policy=carried(self.policy, self.mdp, scenario.mdp))

    def on_mdp(self, mdp: MDP) -> "Setup":
        """The same setup on another model with the same states."""
        return self.on_scenario(replace(self.scenario, mdp=mdp, document=None))


# The mistakes.


def max_for_mean(setup: Setup) -> Iterator[Setup]:
    """The best action is taken, where the policy's average was asked for."""
    if setup.mdp.decides and not (setup.maximise or setup.weighs_before_max):
        yield replace(setup, maximise=True)


def mean_for_max(setup: Setup) -> Iterator[Setup]:
    """The actions are averaged, equally or by the policy, where the best was asked for."""
    if setup.mdp.decides and setup.maximise and not setup.weighs_before_max:
        yield replace(setup, maximise=False, policy=setup.scenario.policy("uniform"))
        if setup.policy.source is not PolicySource.UNIFORM:
            yield replace(setup, maximise=False)


def max_of_weighted(setup: Setup) -> Iterator[Setup]:
    """Each Q is weighted by the policy, and then the largest is taken."""
    if setup.mdp.decides:
        yield replace(setup, weighs_before_max=True)


def discounted_reward(setup: Setup) -> Iterator[Setup]:
    """γ(r + V) stands in place of r + γV."""
    yield replace(setup, discounts_reward=True)


def reward_timing(setup: Setup) -> Iterator[Setup]:
    """A state's reward is paid on leaving it in place of on entering it, or the reverse."""
    scenario = setup.scenario
    if is_map(scenario):
        other_timing = "leaving" if scenario.reward_timing == "entering" else "entering"
        yield setup.on_scenario(set_rule(scenario, "reward_timing", other_timing))
        return

    mdp = setup.mdp
    for_leaving = _reward_by_state(mdp, mdp.outcome_states())
    if for_leaving is not None:
        paid_on_entering = np.where(_ends_short(mdp), 0, for_leaving[mdp.next_state])
        yield setup.on_mdp(_with_rewards(mdp, paid_on_entering))
    for_entering = _reward_by_state(mdp, mdp.next_state)
    if for_entering is not None:
        paid_on_leaving = for_entering[mdp.outcome_states()]
        yield setup.on_mdp(_with_last_action(mdp, paid_on_leaving, for_entering, ends=True))


def terminal_counted_twice(setup: Setup) -> Iterator[Setup]:
    """The last reward is paid on entering, and again as the terminal state's value."""
    if is_map(setup.scenario) and setup.scenario.reward_timing == "leaving":
        setup = setup.on_scenario(set_rule(setup.scenario, "reward_timing", "entering"))
    mdp = setup.mdp
    if mdp.ends.any():
        yield replace(setup, counts_twice=True)
        yield setup.on_mdp(_with_last_action(mdp, mdp.reward, _prizes(mdp), ends=True))


def termination_ignored(setup: Setup) -> Iterator[Setup]:
    """The episode goes on: from where it stopped, in its terminal state, or out of that cell."""
    mdp = setup.mdp
    if _ends_short(mdp).any():
        yield setup.on_mdp(replace(mdp, ends=mdp.terminal[mdp.next_state]))
    if mdp.terminal.any():
        yield setup.on_mdp(_with_last_action(mdp, mdp.reward, _prizes(mdp), ends=False))
    if is_map(setup.scenario) and mdp.ends.any():
        endless = setup.on_scenario(without_terminals(setup.scenario))
        yield endless
        # Bumping in a cell that was terminal may be counted as entering it again.
        next_state = endless.mdp.next_state
        reward = np.where(mdp.terminal[next_state], _prizes(mdp)[next_state], endless.mdp.reward)
        yield endless.on_mdp(_with_rewards(endless.mdp, reward))


def slip_ignored(setup: Setup) -> Iterator[Setup]:
    """The intended move or, in a graph, the likeliest outcome always happens."""
    mdp = setup.mdp
    is_deterministic = len(mdp.reward) == len(mdp.action)
    if is_deterministic:
        return
    if is_map(setup.scenario):
        never_sideways = set_rule(setup.scenario, "sideways", 0)
        yield setup.on_scenario(set_rule(never_sideways, "random", 0))
    else:
        yield setup.on_mdp(_with_likeliest_outcomes(mdp))


# The plainest come first, as the search tries them in this order.
MISTAKES: dict[CauseId, Callable[[Setup], Iterator[Setup]]] = {
    CauseId.MAX_FOR_MEAN: max_for_mean,
    CauseId.MEAN_FOR_MAX: mean_for_max,
    CauseId.DISCOUNTED_REWARD: discounted_reward,
    CauseId.SLIP_IGNORED: slip_ignored,
    CauseId.REWARD_TIMING: reward_timing,
    CauseId.TERMINAL_COUNTED_TWICE: terminal_counted_twice,
    CauseId.TERMINATION_IGNORED: termination_ignored,
    CauseId.MAX_OF_WEIGHTED: max_of_weighted,
}


def ways_to_make(mistake: CauseId, setup: Setup) -> list[Setup]:
    """Each setup that this mistake can turn the given one into."""
    ways: list[Setup] = []
    with suppress(InputError):  # the mistake can leave no model at all
        ways.extend(MISTAKES[mistake](setup))
    return ways


# Reading and changing a model.


def _ends_short(mdp: MDP) -> Array:
    """A mask of the outcomes that end the episode without entering a terminal state."""
    return np.asarray(mdp.ends & ~mdp.terminal[mdp.next_state])


def _reward_by_state(mdp: MDP, states: Array) -> Array | None:
    """The reward as a function of these states (one for each outcome), if it is one."""
    reward = np.zeros(mdp.size)
    reward[states] = mdp.reward
    return reward if (reward[states] == mdp.reward).all() else None


def _prizes(mdp: MDP) -> Array:
    """What entering each terminal state pays."""
    enters_terminal = mdp.terminal[mdp.next_state]
    prizes = np.zeros(mdp.size)
    prizes[mdp.next_state[enters_terminal]] = mdp.reward[enters_terminal]
    return prizes


def _with_rewards(mdp: MDP, reward: Array) -> MDP:
    return replace(mdp, reward=reward, written=None)


def _with_last_action(mdp: MDP, reward: Array, last_reward: Array, ends: bool) -> MDP:
    """Give each terminal state one action, which pays its `last_reward` and then ends or stays."""
    terminals = np.flatnonzero(mdp.terminal)
    count = len(terminals)
    actions = list(dict.fromkeys([*mdp.actions, "exit"]))
    rows = Rows(
        np.append(mdp.outcome_states(), terminals),
        np.append(mdp.for_outcomes(mdp.action), np.full(count, actions.index("exit"))),
        np.append(mdp.next_state, terminals),
        np.append(mdp.probability, np.ones(count)),
        np.append(reward, last_reward[terminals]),
        np.append(_ends_short(mdp), np.full(count, ends)),
    )
    changed, _notes = build(mdp.states, actions, rows)
    return changed


def _with_likeliest_outcomes(mdp: MDP) -> MDP:
    """Make the likeliest outcome of each action certain."""
    highest = mdp.for_outcomes(mdp.per_pair(mdp.probability, np.maximum))
    likeliest = first_true(mdp.probability == highest, mdp.first_outcome)
    probability = np.zeros(len(mdp.reward))
    probability[likeliest] = 1
    rows = Rows(
        mdp.outcome_states(),
        mdp.for_outcomes(mdp.action),
        mdp.next_state,
        probability,
        mdp.reward.copy(),
        mdp.ends,
    )
    changed, _notes = build(mdp.states, mdp.actions, rows)
    return changed
