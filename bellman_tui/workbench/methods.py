"""The table of methods: what each of the stepping keys does under each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from bellman_tui.algorithms.dqn import DQN
from bellman_tui.algorithms.learner import Learner
from bellman_tui.algorithms.tabular import TD, MonteCarlo, QLearning, Sarsa
from bellman_tui.model.errors import unknown
from bellman_tui.workbench import iterating, sampling, sweeping
from bellman_tui.workbench.frame import Command, Frame, Plan


@dataclass(frozen=True)
class Method:
    title: str
    about: str
    step: Command  # the smallest step
    stride: Command  # a sweep or an episode
    run: Callable[[Frame], Plan]  # many strides, from this frame
    play: Plan
    words: tuple[str, str, str] = ("one state", "sweep", "to θ")  # for step, stride and run
    backup: str | None = None  # if the method fixes it
    table: str | None = None
    learner: type[Learner] | None = None
    reads: tuple[str, ...] = ("policy", "order", "initial")  # the settings, beside γ and the backup


_SAMPLING = "experience", "seed", "starts", "max_moves", "alpha"
_TABLE = "initial", "alpha_decay"
_EXPLORING = "epsilon", "epsilon_decay"
_NETWORK = "features", "target_network", "replay", "double"


def _episodic(title: str, about: str, command: Callable[..., Frame]) -> Method:
    stride = partial(command, act=sampling.episodes)
    return Method(
        title,
        about,
        step=partial(command, act=sampling.one_move),
        stride=stride,
        run=lambda _: sampling.many_episodes(command),
        play=lambda _: stride,
        words=("move", "episode", f"{sampling.MANY_EPISODES} episodes"),
    )


def _learning(title: str, about: str, learner: type[Learner], *reads: str) -> Method:
    backup = "optimality" if learner.kind == "q" else "expectation"
    method = _episodic(title, about, sampling.learn)
    return replace(
        method, backup=backup, table=learner.kind, learner=learner, reads=(*_SAMPLING, *reads)
    )


def gathering_returns(state: int) -> Method:
    """What the keys do in the episodes view while the method itself samples nothing."""
    return _episodic("returns", "", partial(sampling.sample, state=state))


_SWEEPS = Method(
    "sweeps",
    "Policy evaluation or value iteration: back up every state from the model.",
    sweeping.next_state,
    sweeping.sweep,
    sweeping.to_theta,
    lambda frame: None if frame.settled and not frame.place else sweeping.sweep,
)

METHODS = {
    "sweeps": _SWEEPS,
    "policy-iteration": replace(
        _SWEEPS,
        title="policy iteration",
        about="Evaluate the policy (c), improve it (i), and repeat (p) until it is stable.",
        run=iterating.one_evaluation,
        play=iterating.whole_cycle,
        words=("one state", "sweep", "evaluate"),
        backup="expectation",
    ),
    "mc": _learning(
        "Monte Carlo", "Learn the policy's V from whole episodes.", MonteCarlo, *_TABLE, "policy"
    ),
    "td": _learning(
        "TD(0)", "Learn the policy's V from one move and the next value.", TD, *_TABLE, "policy"
    ),
    "sarsa": _learning(
        "SARSA", "Learn Q for the exploring policy that is followed.", Sarsa, *_TABLE, *_EXPLORING
    ),
    "q-learning": _learning(
        "Q-learning", "Learn the optimal Q while exploring.", QLearning, *_TABLE, *_EXPLORING
    ),
    "dqn": _learning(
        "DQN",
        "Q-learning with a neural network in place of the table.",
        DQN,
        *_EXPLORING,
        *_NETWORK,
    ),
    "linear": Method(
        "linear",
        "Semi-gradient sweeps on the scenario's features, as in baird.",
        sampling.linear_sweep,
        sampling.linear_sweep,
        sampling.many_linear_sweeps,
        lambda _: sampling.linear_sweep,
        ("sweep", "sweep", f"{sampling.MANY_SWEEPS} sweeps"),
        table="v",
        reads=("policy", "alpha"),
    ),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]
