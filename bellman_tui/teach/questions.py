"""Things to ask of the workbench, by name: for a lesson's text, and for the learner to predict."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.model.errors import InputError, unknown
from bellman_tui.model.numbers import Array, distance
from bellman_tui.model.numerals import parse_number
from bellman_tui.render import numbers as formats
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.values.values import ARROWS
from bellman_tui.solver.truth import truth
from bellman_tui.teach.diagnosis import diagnose
from bellman_tui.teach.typed import Given, as_given, read_typed
from bellman_tui.teach.verdict import calculation_of, causes_in_words
from bellman_tui.workbench.discounts import switches
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.workbench import Workbench

Fact = float | int | list[str]
_LUCK = 0.1  # one short answer is always thin evidence, and the terms are shown beside the guess
_OVER_ACTIONS = "max-for-mean", "mean-for-max", "max-of-weighted"


def _action_values(frame: Frame, state: str) -> Array:
    mdp = frame.mdp
    return frame.backup.q_from_v(frame.v, mdp.part([mdp.states.index(state)]))


def _next(frame: Frame, state: str) -> float:
    part = frame.mdp.part([frame.mdp.states.index(state)])
    return float(frame.backup.v_from_q(_action_values(frame, state), part).sum())


def _q(frame: Frame, state: str, action: str) -> float:
    index = frame.mdp.states.index(state)
    return float(_action_values(frame, state)[frame.mdp.action_place(index, action)])


def _best(frame: Frame, state: str) -> list[str]:
    mdp = frame.mdp
    part = mdp.part([mdp.states.index(state)])
    tied = replace(frame.estimate, kind="v", table=frame.v).ties(frame.backup, part)
    return [mdp.actions[action] for action in mdp.action[part.pairs][tied].tolist()]


def _sampler(frame: Frame) -> ReturnSampler:
    if not (frame.sampler and frame.sampler.returns):
        raise InputError("there is no return yet")
    return frame.sampler


def _target(frame: Frame) -> float:
    if not (frame.report.experience and frame.report.experience.updates):
        raise InputError("there is no update yet")
    return frame.report.experience.updates[-1].target(frame.settings.gamma)


FACTS: dict[str, Callable[..., Fact]] = {
    "gamma": lambda frame: frame.settings.gamma,
    "sweep": lambda frame: frame.sweep,
    "v": lambda frame, state: float(frame.v[frame.mdp.states.index(state)]),
    "next": _next,
    "q": _q,
    "best": _best,
    "true": lambda frame, state: float(truth(frame.backup).values[frame.mdp.states.index(state)]),
    "optimal": lambda frame, state: float(
        truth(Backup(frame.problem)).values[frame.mdp.states.index(state)]
    ),
    "error": lambda frame: distance(frame.v, truth(frame.backup).values),
    "return": lambda frame, *rewards: returns(
        [float(parse_number(r)) for r in rewards], frame.settings.gamma
    )[0],
    "last-return": lambda frame: _sampler(frame).returns[-1],
    "mean-return": lambda frame: _sampler(frame).mean,
    "target": _target,
    "changed": lambda frame: frame.report.rounds[-1],
    "rounds": lambda frame: len(frame.report.rounds),
    "switches": lambda frame: len(switches(frame.mdp)),
    "largest-weight": lambda frame: float(np.abs(frame.report.weights[-1]).max()),
}


def fact(frame: Frame, name: str, *arguments: str) -> Fact:
    if name not in FACTS:
        raise unknown("quantity", name, FACTS)
    try:
        return FACTS[name](frame, *arguments)
    except (TypeError, IndexError):
        raise InputError(f"'{' '.join([name, *arguments])}' has no value here") from None


def spoken(workbench: Workbench, name: str, *arguments: str) -> str:
    found = fact(workbench.frame, name, *arguments)
    if isinstance(found, list):
        return " or ".join(found)
    return (
        formats.gamma(found) if name == "gamma" else Numbers(workbench.display.digits).brief(found)
    )


def mark(workbench: Workbench, text: str, name: str, *arguments: str) -> tuple[bool, str]:
    """Whether the typed answer is right, and a sentence on it."""
    frame, right = workbench.frame, fact(workbench.frame, name, *arguments)
    answer = spoken(workbench, name, *arguments)
    if isinstance(right, list):
        state = frame.mdp.states.index(arguments[0])
        names = {
            frame.mdp.action_name(k).casefold(): frame.mdp.action_name(k)
            for k in frame.mdp.pairs(state)
        }
        names |= {arrow: action for action, arrow in ARROWS.items() if action in names}
        action = names.get(text.strip().casefold(), text.strip())
        frame.mdp.find_pair(state, action)
        q, best = (spoken(workbench, "q", arguments[0], each) for each in (action, right[0]))
        if action in right:
            return True, f"✓ Yes: {answer}, with Q = {best}."
        return False, f"✗ Q of {action} is {q}, but {answer} has {best}."
    typed = read_typed(text)
    given = as_given({0: typed})
    if typed.figures < 2 and 1e-9 < abs(typed.value - right) < given.slack[0]:
        raise InputError("that is close; give one more digit")
    # Working from the rounded values on screen can move the last digit.
    on_screen = 0.0 if name == "return" else 10.0**-workbench.display.digits
    given = given._replace(
        slack=np.maximum(given.slack, min(on_screen, abs(right) / 5 or on_screen))
    )
    if not given.misses(np.array([right])).any():
        return True, f"✓ Yes: {answer}."
    return False, f"✗ It is {answer}. {_why(frame, given, name, arguments)}".strip()


def _why(frame: Frame, given: Given, name: str, arguments: tuple[str, ...]) -> str:
    if name == "return":
        rewards, gamma = [float(parse_number(r)) for r in arguments], frame.settings.gamma
        guesses = {
            "you left out the discount": returns(rewards, 1)[0],
            "you discounted the first reward too": gamma * returns(rewards, gamma)[0],
        }
        said = (
            f"Possibly {says}."
            for says, x in guesses.items()
            if not given.misses(np.array([x])).any()
        )
        return next(said, "")
    if name not in ("next", "q"):
        return ""
    state = frame.mdp.states.index(arguments[0])
    right = replace(calculation_of(frame, 1, Estimate("v", frame.v)), order="synchronous")
    if name == "q":  # an action's value is the state's next value if that is its only action
        if not given.misses(np.array([_next(frame, arguments[0])])).any():
            return (
                "That is what the whole state's backup gives. Q has no max or average over actions."
            )
        mdp, pair = frame.mdp, frame.mdp.find_pair(state, arguments[1])
        weights = frame.policy.weights.copy()
        weights[mdp.pairs(state)] = 0
        weights[pair] = 1
        policy = replace(frame.policy, name="one action", weights=weights)
        right = replace(right, problem=replace(right.problem, policy=policy, maximise=False))
    found = diagnose(right, given._replace(states=np.array([state])), _LUCK)
    never = {"sweep-order", *(_OVER_ACTIONS if name == "q" else ())}  # one backup has no order
    fits = [fit for fit in found.fits if not never & {cause.id for cause in fit.causes}]
    return (
        " ".join(causes_in_words(found._replace(fits=fits[:2]), ids=False)) or "Compare the terms."
    )
