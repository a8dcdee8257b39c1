"""Drills: predict a result on any scenario, then see its terms."""

import random
from itertools import cycle

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.algorithms.support.environment import World
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.locale import N_, KeyNames, _
from bellman_tui.model.errors import Refusal
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.render.canvas.text import shorten
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.guide import Guide, Mark
from bellman_tui.teach.marking import mark
from bellman_tui.teach.questions import Question, joined
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods.sweeps import sweep
from bellman_tui.workbench.workbench import Workbench

_QUANTITIES = ("next", "q", "best", "return")  # that are asked for, in turn
_MOST_TERMS = 12  # that can be worked by hand
_NAME_WIDTH = 24

# Choosing a state.
_MOST_STATES_SCORED = 300  # in a larger model, only a sample is
_SAMPLE_SIZE = 30
_MOST_WARM_UP_SWEEPS = 3
_ENOUGH_INTEREST = 4
_NO_INTEREST = -9
_REPEAT_PENALTY = 1.5

# Choosing rewards.
_EPISODES_TRIED = 10
_MOST_MOVES = 30
_MOST_REWARDS = 4


class Drill(Guide):
    """Asks one question after another about the open scenario, and keeps the score."""

    def __init__(self, workbench: Workbench) -> None:
        if not workbench.frame.report.sweeps:
            raise Refusal(
                N_("drills are on exact backups; {keys.method} switches the method to sweeps")
            )
        self.workbench = workbench
        self.title = _("Drill")
        self._answer_count = 0
        self._right_count = 0
        self._random = random.Random(workbench.frame.settings.seed + workbench.history.index)
        self._quantities = cycle(_QUANTITIES)
        self._states_asked: set[int] = set()
        self._pose()

    def mark(self, text: str) -> Mark:
        return mark(self.workbench, self._question, text)

    def reveal(self, is_right: bool, sentence: str) -> None:
        super().reveal(is_right, sentence)
        self._answer_count += 1
        if is_right:
            self._right_count += 1
        title = _("Drill: {right} of {total} right")
        self.title = title.format(right=self._right_count, total=self._answer_count)

    def cue(self, keys: KeyNames) -> str:
        return _("{keys.enter}: another").format(keys=keys)

    def proceed(self) -> bool:
        self._pose()
        return True

    # Posing a question.

    def _pose(self) -> None:
        state = self._pick_state()
        self._show_backup(state)
        self._question = self._set_question(state)
        self.words = [(_in_words(self._question, self.workbench.frame.settings.gamma), "")]
        self.asking = True

    def _show_backup(self, state: int) -> None:
        """Show all the terms of the state's backup, and none of its results."""
        self.workbench.select(state)
        display = self.workbench.display
        display.view = "backup"
        # If there is too much to do by hand, the actions' values are given.
        display.form = "v-q" if _is_long(self.workbench.frame.mdp, state) else "v-v"
        display.rewards = ()
        display.hidden = True
        display.every_term = True

    def _set_question(self, state: int) -> Question:
        """Choose the next question that suits this state, and show what it needs."""
        workbench = self.workbench
        mdp = workbench.frame.mdp
        quantity = next(name for name in self._quantities if _can_ask(name, mdp, state))
        if quantity == "return":
            rewards = self._pick_rewards(state)
            workbench.display.view = "episodes"
            workbench.display.rewards = rewards
            return Question(quantity, tuple(map(Numbers().given, rewards)))
        if quantity == "q":
            place = self._random.choice(_short_actions(mdp, state))
            workbench.cursor = (place,)
            workbench.display.form = "q-v"
            action = mdp.action_name(mdp.pairs(state)[place])
            return Question(quantity, (mdp.states[state], action))
        return Question(quantity, (mdp.states[state],))

    def _pick_state(self) -> int:
        """An interesting state, with some chance. Sweep a little if every answer is trivial."""
        scores = self._score_states()
        for _sweep in range(_MOST_WARM_UP_SWEEPS):
            if max(scores.values()) >= _ENOUGH_INTEREST or self.workbench.frame.solved:
                break
            self.workbench.do(sweep)
            scores = self._score_states()

        def appeal(state: int) -> float:
            penalty = _REPEAT_PENALTY if state in self._states_asked else 0
            return scores[state] - penalty + self._random.random()

        state = max(scores, key=appeal)
        self._states_asked.add(state)
        return state

    def _score_states(self) -> dict[int, float]:
        """The interest of each state or, in a large model, of a few that have just changed."""
        frame = self.workbench.frame
        states = frame.mdp.live
        if len(states) > _MOST_STATES_SCORED:
            changed = frame.change.changed
            if changed is not None and changed[states].any():
                states = states[changed[states]]
            states = states[[self._random.randrange(len(states)) for _draw in range(_SAMPLE_SIZE)]]
        return {state: _interest(frame, state) for state in states.tolist()}

    def _pick_rewards(self, state: int) -> tuple[float, ...]:
        """The last few rewards of a real episode, preferring one with several that are not 0."""
        frame = self.workbench.frame
        seed = self._random.randrange(2**30)
        settings = frame.settings.change(seed=seed, max_moves=_MOST_MOVES)
        world = World(frame.scenario, settings, Backup(frame.problem, frame.policy))
        sampler = ReturnSampler(world, frame.v, state)
        endings = []
        for _episode in range(_EPISODES_TRIED):
            sampler.run_episode()
            last_moves = sampler.environment.episode[-_MOST_REWARDS:]
            endings.append(tuple(round(move.reward, 3) for move in last_moves))
        return max(endings, key=lambda rewards: (np.count_nonzero(rewards), len(rewards)))


def _interest(frame: Frame, state: int) -> float:
    """High where several terms matter, but few enough to work by hand."""
    mdp = frame.mdp
    part = mdp.part([state])
    q = frame.backup.q_from_v(frame.v, part)
    if not np.isfinite(q).all():
        return _NO_INTEREST
    answer = frame.backup.v_from_q(q, part)[0]

    score = 0.0
    if frame.v[part.next_state].any():  # the discount matters
        score += 2
    if answer != 0:
        score += 2
    if len(set(q.round(9))) > 1:  # the actions differ
        score += 1
    if abs(answer - frame.v[state]) > 1e-9:  # the answer is not the value on screen
        score += 1
    if _is_long(mdp, state):
        score -= 1.5
    first_action = mdp.pairs(state)[0]
    if mdp.ends[mdp.outcomes(first_action)].all():  # it only pays and ends
        score -= 2
    return score


def _is_long(mdp: MDP, state: int) -> bool:
    """Whether the state's backup has too many terms to work by hand."""
    return len(mdp.part([state]).next_state) > _MOST_TERMS


def _short_actions(mdp: MDP, state: int) -> list[int]:
    """The places of the state's actions whose Q can be worked by hand."""
    term_counts = [len(mdp.outcomes(pair)) for pair in mdp.pairs(state)]
    return [place for place, count in enumerate(term_counts) if count <= _MOST_TERMS]


def _can_ask(quantity: str, mdp: MDP, state: int) -> bool:
    if quantity == "q":
        return bool(_short_actions(mdp, state))
    if quantity == "best":
        return len(mdp.pairs(state)) > 1 and not _is_long(mdp, state)
    return True


def _in_words(question: Question, gamma: float) -> str:
    if question.quantity == "return":
        rewards = joined(question.arguments, _("{first}, then {second}"))
        message = _("An episode pays {rewards}. What is its return at γ {gamma}?")
        return message.format(rewards=rewards, gamma=spelt_gamma(gamma))
    if question.quantity == "q":
        state, action = question.arguments
        message = _("From the values now shown, what is Q({state}, {action})?")
        return message.format(state=shorten(state, _NAME_WIDTH), action=action)
    if question.quantity == "best":
        message = _("From the values now shown, which action is best in {state}? Type its name.")
    else:
        message = _("From the values now shown, what does a backup of {state} give?")
    (state,) = question.arguments
    return message.format(state=shorten(state, _NAME_WIDTH))
