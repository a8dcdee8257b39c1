"""Drills: predict a result on any scenario, then see its terms."""

import random
from itertools import cycle

import numpy as np

from bellman_tui.algorithms.backup import Backup
from bellman_tui.algorithms.support.environment import World
from bellman_tui.algorithms.support.return_sampler import ReturnSampler
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.render.canvas.text import shorten
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.guide import Guide
from bellman_tui.teach.questions import mark
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods.sweeps import sweep
from bellman_tui.workbench.workbench import Workbench

_CANDIDATES, _WARM_UP, _MOST_TERMS = 300, 3, 12


def interest(frame: Frame, state: int) -> float:
    """High where several terms matter, but few enough to work by hand."""
    mdp, part = frame.mdp, frame.mdp.part([state])
    after = frame.v[part.next_state]
    q = frame.backup.q_from_v(frame.v, part)
    if not np.isfinite(q).all():
        return -9
    answer = frame.backup.v_from_q(q, part)[0]
    score = (
        2 * after.any()
        + (len(set(q.round(9))) > 1)
        + (abs(answer - frame.v[state]) > 1e-9)
        + 2 * bool(answer)
    )
    return float(
        score
        - 1.5 * (len(after) > _MOST_TERMS)
        - 2 * mdp.ends[mdp.outcomes(mdp.pairs(state)[0])].all()
    )


class Drill(Guide):
    def __init__(self, workbench: Workbench) -> None:
        if not workbench.frame.report.sweeps:
            raise InputError("drills are on exact backups; a switches the method to sweeps")
        self.workbench, self.right, self.asked, self.title = workbench, 0, 0, "Drill"
        self._random = random.Random(workbench.frame.settings.seed + workbench.history.index)
        self._kinds, self._seen = cycle(["next", "q", "best", "return"]), set[int]()
        self._pose()

    def _pick_state(self) -> int:
        """Sweep a little first if every answer would be trivial."""
        workbench = self.workbench
        for attempt in range(_WARM_UP + 1):
            frame, live = workbench.frame, workbench.frame.mdp.live
            if len(live) > _CANDIDATES:
                changed = frame.change.changed
                pool = live if changed is None or not changed[live].any() else live[changed[live]]
                live = np.array([pool[self._random.randrange(len(pool))] for _ in range(30)])
            scores = {state: interest(frame, state) for state in live.tolist()}
            if max(scores.values()) >= 4 or attempt == _WARM_UP or frame.solved:
                break
            workbench.do(sweep)
        state = max(
            scores, key=lambda s: scores[s] - 1.5 * (s in self._seen) + self._random.random()
        )
        self._seen.add(state)
        return int(state)

    def _pose(self) -> None:
        workbench, display, state = self.workbench, self.workbench.display, self._pick_state()
        frame, mdp, kind = workbench.frame, workbench.frame.mdp, next(self._kinds)
        name, pairs = mdp.states[state], mdp.pairs(state)
        long = len(mdp.part([state]).next_state) > _MOST_TERMS
        if kind == "q" and min(len(mdp.outcomes(pair)) for pair in pairs) > _MOST_TERMS:
            kind = next(self._kinds)
        if kind == "best" and (len(pairs) < 2 or long):
            kind = next(self._kinds)
        workbench.select(state)
        display.view, display.form, display.rewards, display.hidden = "backup", "v-v", (), True
        display.every_term = True
        if long:  # too much to do by hand, so the actions' values are given
            display.form = "v-q"
        self._question: tuple[str, ...] = kind, name
        short = shorten(name, 24)
        if kind == "next":
            question = f"From the values now shown, what does a backup of {short} give?"
        elif kind == "best":
            question = f"From the values now shown, which action is best in {short}? Type its name."
        elif kind == "q":
            sizes = [len(mdp.outcomes(pair)) for pair in pairs]
            place = self._random.choice([i for i, n in enumerate(sizes) if n <= _MOST_TERMS])
            workbench.cursor, display.form = (place,), "q-v"
            self._question += (mdp.action_name(pairs[place]),)
            question = f"From the values now shown, what is Q({short}, {self._question[2]})?"
        else:
            display.view, display.rewards = "episodes", self._rewards(state)
            self._question = kind, *map(Numbers().given, display.rewards)
            question = (
                f"An episode pays {', then '.join(self._question[1:])}. What "
                f"is its return at γ {spelt_gamma(frame.settings.gamma)}?"
            )
        self.words, self.asking, self.cue = [(question, "")], True, "Enter answers"

    def _rewards(self, state: int) -> tuple[float, ...]:
        """The last few rewards of a real episode, preferring one with several that are not 0."""
        frame = self.workbench.frame
        settings = frame.settings.change(seed=self._random.randrange(2**30), max_moves=30)
        backup = frame.backup if frame.backup.policy else Backup(frame.problem, frame.policy)
        sampler, endings = (
            ReturnSampler(World(frame.scenario, settings, backup), frame.v, state),
            [],
        )
        for _ in range(10):
            sampler.run_episode()
            endings.append(
                tuple(round(move.reward, 3) for move in sampler.environment.episode[-4:])
            )
        return max(endings, key=lambda rewards: (sum(map(bool, rewards)), len(rewards)))

    def mark(self, text: str) -> tuple[bool, str]:
        return mark(self.workbench, text, *self._question)

    def reveal(self, right: bool, sentence: str) -> None:
        super().reveal(right, sentence)
        self.right, self.asked = self.right + right, self.asked + 1
        self.title, self.cue = f"Drill: {self.right} of {self.asked} right", "Enter: another"

    def proceed(self) -> bool:
        self._pose()
        return True
