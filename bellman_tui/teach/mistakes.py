"""The usual slips and differing conventions, each as a change to the problem."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, best_value
from bellman_tui.formats.edits import is_map, set_rule, without_terminals
from bellman_tui.model.build import Rows, build
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, carried
from bellman_tui.model.problem import Problem
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.segments import first_true, owners


@dataclass(frozen=True)
class _MaxOfWeighted(Backup):
    """V(s) = max π(a|s) Q(s,a), which is neither of the Bellman equations."""

    @np.errstate(invalid="ignore")
    def v_from_q(self, q: Array, part: Part) -> Array:
        assert self.policy
        pi = self.policy.weights[part.pairs]
        return best_value(self.problem, np.where(pi > 0, pi * q, 0), part)


@dataclass(frozen=True)
class Setup:
    """What a calculation works on. The last three fields are slips in the equation itself."""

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
        """With those slips folded into its rewards, so that the solver can take it."""
        mdp = self.mdp
        if self.discounts_reward or self.counts_twice:
            now = self.gamma if self.discounts_reward else 1
            again = self.gamma * mdp.ends if self.counts_twice else 0
            mdp = replace(mdp, reward=mdp.reward * (now + again), written=None)
        if self.weighs_before_max:
            return _MaxOfWeighted(Problem(mdp, self.gamma), self.policy)
        return Backup(Problem(mdp, self.gamma), None if self.maximise else self.policy)

    def as_written(self, values: Array) -> Array:
        """The values as the learner would write them, with a prize in its terminal state."""
        return values + _prizes(self.mdp) if self.counts_twice else values

    def on(self, model: MDP | Scenario) -> "Setup":
        """The same problem on a model with the same states."""
        scenario = (
            model
            if isinstance(model, Scenario)
            else replace(self.scenario, mdp=model, document=None)
        )
        return replace(self, scenario=scenario, policy=carried(self.policy, self.mdp, scenario.mdp))


def _by(states: Array, mdp: MDP) -> Array | None:
    """The reward as a function of these states (one for each outcome), if it is one."""
    reward = np.zeros(mdp.size)
    reward[states] = mdp.reward
    return reward if (reward[states] == mdp.reward).all() else None


def _prizes(mdp: MDP) -> Array:
    """What entering each terminal state pays."""
    prize, entering = np.zeros(mdp.size), mdp.terminal[mdp.next_state]
    prize[mdp.next_state[entering]] = mdp.reward[entering]
    return prize


def _with_last_action(mdp: MDP, reward: Array, pays: Array, ends: bool) -> MDP:
    """Give each terminal state one action, which pays and then ends or stays."""
    last, pair = np.flatnonzero(mdp.terminal), owners(mdp.first_outcome)
    actions = list(dict.fromkeys([*mdp.actions, "exit"]))
    rows = Rows(
        np.append(mdp.outcome_states(), last),
        np.append(mdp.action[pair], np.full(len(last), actions.index("exit"))),
        np.append(mdp.next_state, last),
        np.append(mdp.probability, np.ones(len(last))),
        np.append(reward, pays[last]),
        np.append(mdp.ends & ~mdp.terminal[mdp.next_state], np.full(len(last), ends)),
    )
    return build(mdp.states, actions, rows)[0]


def max_for_mean(problem: Setup) -> Iterator[Setup]:
    if problem.mdp.decides and not (problem.maximise or problem.weighs_before_max):
        yield replace(problem, maximise=True)


def mean_for_max(problem: Setup) -> Iterator[Setup]:
    if problem.mdp.decides and problem.maximise and not problem.weighs_before_max:
        yield replace(problem, maximise=False, policy=problem.scenario.policy("uniform"))
        if problem.policy.name != "uniform":
            yield replace(problem, maximise=False)


def max_of_weighted(problem: Setup) -> Iterator[Setup]:
    if problem.mdp.decides:
        yield replace(problem, weighs_before_max=True)


def discounted_reward(problem: Setup) -> Iterator[Setup]:
    yield replace(problem, discounts_reward=True)


def reward_timing(problem: Setup) -> Iterator[Setup]:
    mdp, scenario = problem.mdp, problem.scenario
    if is_map(scenario):
        other = "leaving" if scenario.reward_timing == "entering" else "entering"
        yield problem.on(set_rule(scenario, "reward_timing", other))
        return
    if (by_state := _by(mdp.outcome_states(), mdp)) is not None:
        cut = mdp.ends & ~mdp.terminal[mdp.next_state]
        yield problem.on(replace(mdp, reward=by_state[mdp.next_state] * ~cut, written=None))
    if (by_next := _by(mdp.next_state, mdp)) is not None:
        yield problem.on(_with_last_action(mdp, by_next[mdp.outcome_states()], by_next, ends=True))


def terminal_counted_twice(problem: Setup) -> Iterator[Setup]:
    """The last reward is paid on entering, and again as the terminal state's value."""
    if is_map(problem.scenario) and problem.scenario.reward_timing == "leaving":
        problem = problem.on(set_rule(problem.scenario, "reward_timing", "entering"))
    mdp = problem.mdp
    if not mdp.ends.any():
        return
    yield replace(problem, counts_twice=True)
    yield problem.on(_with_last_action(mdp, mdp.reward, _prizes(mdp), ends=True))


def termination_ignored(problem: Setup) -> Iterator[Setup]:
    mdp = problem.mdp
    if (mdp.ends & ~mdp.terminal[mdp.next_state]).any():
        yield problem.on(replace(mdp, ends=mdp.terminal[mdp.next_state]))
    if mdp.terminal.any():
        yield problem.on(_with_last_action(mdp, mdp.reward, _prizes(mdp), ends=False))
    if is_map(problem.scenario) and mdp.ends.any():
        yield (ordinary := problem.on(without_terminals(problem.scenario)))
        # Bumping in such a cell may be counted as entering it again.
        after = ordinary.mdp.next_state
        reward = np.where(mdp.terminal[after], _prizes(mdp)[after], ordinary.mdp.reward)
        yield ordinary.on(replace(ordinary.mdp, reward=reward, written=None))


def slip_ignored(problem: Setup) -> Iterator[Setup]:
    """The intended move or, in a graph, the likeliest outcome always happens."""
    mdp = problem.mdp
    if len(mdp.reward) == len(mdp.action):
        return
    if is_map(problem.scenario):
        yield problem.on(set_rule(set_rule(problem.scenario, "sideways", 0), "random", 0))
        return
    top = mdp.per_pair(mdp.probability, np.maximum)[owners(mdp.first_outcome)]
    sure = np.zeros(len(mdp.reward))
    sure[first_true(mdp.probability == top, mdp.first_outcome)] = 1
    rows = Rows(
        mdp.outcome_states(),
        mdp.action[owners(mdp.first_outcome)],
        mdp.next_state,
        sure,
        mdp.reward.copy(),
        mdp.ends,
    )
    yield problem.on(build(mdp.states, mdp.actions, rows)[0])


class Mistake(NamedTuple):
    says: str
    change: Callable[[Setup], Iterator[Setup]]

    def variants(self, problem: Setup) -> list[Setup]:
        found: list[Setup] = []
        with suppress(InputError):  # the slip can leave no model at all
            found.extend(self.change(problem))
        return found


MISTAKES = {
    "max-for-mean": Mistake(
        "you took the best action in place of the policy's average", max_for_mean
    ),
    "mean-for-max": Mistake(
        "you averaged over the actions in place of taking the best", mean_for_max
    ),
    "discounted-reward": Mistake(
        "you applied γ to the reward too: γ(r + V), not r + γV", discounted_reward
    ),
    "slip-ignored": Mistake("you let the intended outcome always happen", slip_ignored),
    "reward-timing": Mistake(
        "you paid rewards on leaving for entering, or the reverse", reward_timing
    ),
    "terminal-counted-twice": Mistake(
        "you counted the last reward twice: on entering, and as the terminal state's value",
        terminal_counted_twice,
    ),
    "termination-ignored": Mistake("you let the episode go on after its end", termination_ignored),
    "max-of-weighted": Mistake(
        "you took the max of π·Q over the actions, which mixes the two backups", max_of_weighted
    ),
}
