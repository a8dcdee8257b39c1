"""Things to ask of the workbench, by name: for a lesson's text, and for the learner to predict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, unknown
from bellman_tui.model.mdp import Part
from bellman_tui.model.numbers import distance
from bellman_tui.model.numerals import parse_number
from bellman_tui.render import numbers
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.discounts import switches
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.workbench import Workbench

Fact = float | int | list[str]  # a number, or the names of some actions


class Question(NamedTuple):
    """The name of a quantity in `FACTS`, and what it is asked of: a state, an action, rewards."""

    quantity: str
    arguments: tuple[str, ...] = ()


class Quantity(NamedTuple):
    """How to work something out from a frame and a question's arguments."""

    value: Callable[..., Fact | None]  # None if it has no value in this frame
    argument_count: int | None = 0  # None for any number


# Of a state.


def _part(frame: Frame, state: str) -> Part:
    return frame.mdp.part([frame.mdp.states.index(state)])


def _v(frame: Frame, state: str) -> float:
    return float(frame.v[frame.mdp.states.index(state)])


def next_value(frame: Frame, state: str) -> float:
    """What a backup of the state would give."""
    part = _part(frame, state)
    q = frame.backup.q_from_v(frame.v, part)
    return float(frame.backup.v_from_q(q, part).sum())  # a terminal state's part is empty


def _q(frame: Frame, state: str, action: str) -> float:
    q = frame.backup.q_from_v(frame.v, _part(frame, state))
    return float(q[frame.mdp.action_place(frame.mdp.states.index(state), action)])


def _best(frame: Frame, state: str) -> list[str]:
    mdp = frame.mdp
    part = _part(frame, state)
    values = replace(frame.estimate, kind="v", table=frame.v)
    is_best = values.ties(frame.backup, part)
    return [mdp.actions[action] for action in mdp.action[part.pairs][is_best].tolist()]


def _true(frame: Frame, state: str) -> float:
    return float(truth(frame.backup).values[frame.mdp.states.index(state)])


def _optimal(frame: Frame, state: str) -> float:
    return float(truth(Backup(frame.problem)).values[frame.mdp.states.index(state)])


# Of the whole frame.


def _error(frame: Frame) -> float:
    return distance(frame.v, truth(frame.backup).values)


def discounted_return(rewards: Sequence[str], gamma: float) -> float:
    """The return of an episode that pays these rewards, which are given as text."""
    return returns([float(parse_number(reward)) for reward in rewards], gamma)[0]


def _return(frame: Frame, *rewards: str) -> float:
    return discounted_return(rewards, frame.settings.gamma)


def _sampler(frame: Frame) -> ReturnSampler:
    if not (frame.sampler and frame.sampler.returns):
        raise InputError(_("there is no return yet"))
    return frame.sampler


def _target(frame: Frame) -> float:
    experience = frame.report.experience
    if not (experience and experience.updates):
        raise InputError(_("there is no update yet"))
    return experience.updates[-1].target(frame.settings.gamma)


def _changed(frame: Frame) -> int | None:
    rounds = frame.report.rounds
    return rounds[-1] if rounds else None


def _largest_weight(frame: Frame) -> float | None:
    weights = frame.report.weights
    if weights is None or not len(weights):
        return None
    return float(np.abs(weights[-1]).max())


FACTS = {
    "gamma": Quantity(lambda frame: frame.settings.gamma),
    "sweep": Quantity(lambda frame: frame.sweep),
    "v": Quantity(_v, argument_count=1),
    "next": Quantity(next_value, argument_count=1),
    "q": Quantity(_q, argument_count=2),
    "best": Quantity(_best, argument_count=1),
    "true": Quantity(_true, argument_count=1),
    "optimal": Quantity(_optimal, argument_count=1),
    "error": Quantity(_error),
    "return": Quantity(_return, argument_count=None),
    "last-return": Quantity(lambda frame: _sampler(frame).returns[-1]),
    "mean-return": Quantity(lambda frame: _sampler(frame).mean),
    "target": Quantity(_target),
    "changed": Quantity(_changed),
    "rounds": Quantity(lambda frame: len(frame.report.rounds)),
    "switches": Quantity(lambda frame: len(switches(frame.mdp))),
    "largest-weight": Quantity(_largest_weight),
}


def quantity_named(name: str) -> Quantity:
    if name not in FACTS:
        raise unknown("quantity", name, FACTS)
    return FACTS[name]


def fact(frame: Frame, question: Question) -> Fact:
    """The answer to a question in this frame."""
    quantity = quantity_named(question.quantity)
    value = None
    if quantity.argument_count in (None, len(question.arguments)):
        value = quantity.value(frame, *question.arguments)
    if value is None:
        written = " ".join([question.quantity, *question.arguments])
        raise InputError(_("'{question}' has no value here").format(question=written))
    return value


def spoken(workbench: Workbench, question: Question) -> str:
    """The answer to a question, as it stands in a sentence."""
    value = fact(workbench.frame, question)
    if isinstance(value, list):
        return joined(value, _("{first} or {second}"))
    if question.quantity == "gamma":
        return numbers.gamma(value)
    return numbers.Numbers(workbench.display.digits).brief(value)


def joined(items: Sequence[str], pattern: str) -> str:
    """A list, in which `pattern` joins the items so far, {first}, to the next, {second}."""
    if not items:
        return ""
    text = items[0]
    for item in items[1:]:
        text = pattern.format(first=text, second=item)
    return text
