"""Marking the answer to a question in a lesson or a drill, with a guess at what went wrong."""

from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.policy import PolicySource
from bellman_tui.render.values.values import ARROWS
from bellman_tui.teach.calculation import Calculation
from bellman_tui.teach.cause_words import causes_in_words
from bellman_tui.teach.causes import CauseId
from bellman_tui.teach.diagnosis import diagnose
from bellman_tui.teach.guide import Mark
from bellman_tui.teach.questions import Question, discounted_return, fact, next_value, spoken
from bellman_tui.teach.typed import Given, as_given, read_typed
from bellman_tui.teach.verdict import calculation_of
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.workbench import Workbench

_LUCK = 0.1  # one short answer is always thin evidence, and the terms are shown beside the guess
_MOST_GUESSES = 2
_FLOAT_ERROR = 1e-9

# One backup has no order, and a Q has no max or average over actions.
_NOT_CAUSES_OF_A_BACKUP = {CauseId.SWEEP_ORDER}
_NOT_CAUSES_OF_A_Q = {
    CauseId.SWEEP_ORDER,
    CauseId.MAX_FOR_MEAN,
    CauseId.MEAN_FOR_MAX,
    CauseId.MAX_OF_WEIGHTED,
}


def mark(workbench: Workbench, question: Question, text: str) -> Mark:
    """Judge the text that was typed in answer to a question."""
    right = fact(workbench.frame, question)
    if isinstance(right, list):
        return _mark_action(workbench, question, text, right)
    return _mark_number(workbench, question, text, right)


def _mark_action(workbench: Workbench, question: Question, text: str, best: list[str]) -> Mark:
    mdp = workbench.frame.mdp
    (state,) = question.arguments
    action = _action_meant(mdp, mdp.states.index(state), text.strip())
    q = spoken(workbench, Question("q", (state, action)))  # refuses an action that it lacks
    best_q = spoken(workbench, Question("q", (state, best[0])))
    is_right = action in best
    if is_right:
        message = _("✓ Yes: {best}, with Q = {best_q}.")
    else:
        message = _("✗ Q of {action} is {q}, but {best} has {best_q}.")
    sentence = message.format(action=action, q=q, best=spoken(workbench, question), best_q=best_q)
    return Mark(is_right, sentence)


def _action_meant(mdp: MDP, state: int, text: str) -> str:
    """An action may be typed in either case, or as its arrow."""
    actions = [mdp.action_name(pair) for pair in mdp.pairs(state)]
    by_spelling = {action.casefold(): action for action in actions}
    by_spelling |= {arrow: action for action, arrow in ARROWS.items() if action in by_spelling}
    return by_spelling.get(text.casefold(), text)


def _mark_number(workbench: Workbench, question: Question, text: str, right: float) -> Mark:
    typed = read_typed(text)
    given = as_given({0: typed})
    if typed.figures < 2 and _FLOAT_ERROR < abs(typed.value - right) < given.slack[0]:
        raise InputError(_("that is close; give one more digit"))
    if question.quantity != "return":
        slack = _slack_from_screen(right, workbench.display.digits)
        given = given._replace(slack=np.maximum(given.slack, slack))

    answer = spoken(workbench, question)
    if _is(given, right):
        return Mark(True, _("✓ Yes: {answer}.").format(answer=answer))
    sentences = [_("✗ It is {answer}.").format(answer=answer)]
    sentences += _why_wrong(workbench.frame, question, given)
    return Mark(False, " ".join(sentences))


def _slack_from_screen(right: float, digits: int) -> float:
    """Working from the rounded values on screen can move the last digit, but not by a fifth."""
    last_digit = 10.0**-digits
    if right == 0:
        return last_digit
    return min(last_digit, abs(right) / 5)


def _is(given: Given, value: float) -> bool:
    return given.agrees_with(np.array([value]))


# Guessing at the cause.


def _why_wrong(frame: Frame, question: Question, given: Given) -> list[str]:
    match question:
        case Question("return", rewards):
            return _why_wrong_return(given, rewards, frame.settings.gamma)
        case Question("next", (state,)):
            return _guesses(_one_sweep(frame), state, given, _NOT_CAUSES_OF_A_BACKUP)
        case Question("q", (state, action)):
            return _why_wrong_q(frame, state, action, given)
    return []


def _why_wrong_return(given: Given, rewards: tuple[str, ...], gamma: float) -> list[str]:
    if _is(given, discounted_return(rewards, 1)):
        return [_("Possibly you left out the discount.")]
    if _is(given, gamma * discounted_return(rewards, gamma)):
        return [_("Possibly you discounted the first reward too.")]
    return []


def _why_wrong_q(frame: Frame, state: str, action: str, given: Given) -> list[str]:
    if _is(given, next_value(frame, state)):
        return [
            _("That is what the whole state's backup gives. Q has no max or average over actions.")
        ]
    # An action's value is the state's next value under a policy that always takes it.
    mdp = frame.mdp
    index = mdp.states.index(state)
    weights = frame.policy.weights.copy()
    weights[mdp.pairs(index)] = 0
    weights[mdp.find_pair(index, action)] = 1
    policy = replace(frame.policy, weights=weights, source=PolicySource.BY_HAND)
    sweep = _one_sweep(frame)
    setup = replace(sweep.setup, policy=policy, maximise=False)
    return _guesses(replace(sweep, setup=setup), state, given, _NOT_CAUSES_OF_A_Q)


def _one_sweep(frame: Frame) -> Calculation:
    """Each state's backup from the values that are shown."""
    return replace(calculation_of(frame, 1, Estimate("v", frame.v)), order="synchronous")


def _guesses(right: Calculation, state: str, given: Given, ruled_out: set[CauseId]) -> list[str]:
    """The likeliest causes of a wrong value of this state."""
    states = np.array([right.setup.mdp.states.index(state)])
    diagnosis = diagnose(right, given._replace(states=states), _LUCK)
    fits = [fit for fit in diagnosis.fits if ruled_out.isdisjoint(cause.id for cause in fit.causes)]
    if not fits:
        return [_("Compare the terms.")]
    return causes_in_words(diagnosis._replace(fits=fits[:_MOST_GUESSES]), with_ids=False)
