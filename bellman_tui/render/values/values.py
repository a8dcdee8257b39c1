"""What every picture of the values needs to know about a state: its number, actions and heat."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.locale import ngettext, pgettext
from bellman_tui.model.numbers import Array, Number, floats
from bellman_tui.model.part import Part
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, Span, cells, shorten, text_width
from bellman_tui.render.canvas.theme import HEAT_LEVELS
from bellman_tui.render.numbers import Numbers
from bellman_tui.solver.decisions import Decisions

ARROWS = {"left": "←", "up": "↑", "right": "→", "down": "↓", "stay": "∘"}
BRACKETS_WIDTH = 2  # one on each side of a number
BRACKET_STYLE = "accent bold"

_FRACTION_WIDTH = 9
_LEAST_NUMBER_WIDTH = 4
_LEAST_WAITING_WIDTH = 4  # for an arrow and a new value
_LEAST_ALL_WIDTH = 6  # for "all 12"
_LEAST_COUNT_WIDTH = 4  # for "(12)"
_ERROR_NUMBERS = Numbers(2)
_NO_ERROR_BELOW = 0.004
_SHARE_CUT_OFF = 0.9  # of the part of the heat scale that lies between zero and the nearest value
_HEAT_EXPONENT = 0.7  # below 1, so that small values still show


class Choice(NamedTuple):
    """One action of a state, with its value."""

    action: str
    q: Number
    taken: bool  # among the best that make progress or, under a policy, among its actions
    best: bool


class Waiting(NamedTuple):
    """The new values that a synchronous sweep holds back until it ends."""

    v: Array
    next_state: int  # only the states before this one have theirs


class Remark(NamedTuple):
    """What stands beside or below a value: usually the state's actions."""

    line: Line
    shows_error: bool = False


class Picture(NamedTuple):
    """The values as one of the drawings shows them."""

    canvas: Canvas
    note: str = ""  # for the pane's border
    shows_errors: bool = False  # some state has its error beside it


@dataclass(frozen=True)
class Values:
    """A table of values, and all that is marked on it."""

    scenario: Scenario
    backup: Backup
    estimate: Estimate
    numbers: Numbers
    selected: int = -1
    decisions: Decisions | None = None  # of solved values, once they are ready
    lit: Set[int] = frozenset()  # the states that the cursor's term leads to
    changed: Array | None = None  # a mask of the states that the last command changed
    looping: Array | None = None  # a mask of the states in a loop at fault
    agent: int | None = None  # the state that it stands in
    waiting: Waiting | None = None
    true: Array | None = None  # to show each state's error against
    hidden: bool = False  # the learner is predicting, so the best actions are not given away
    sampled: bool = False  # the diagram shows Q as it was before the last update
    masked: bool = False  # the selected value is the very answer that is asked for

    @cached_property
    def v(self) -> Array:
        return self.estimate.v(self.backup)

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and greatest finite value of a non-terminal state."""
        v = floats(self.v)
        counts = np.isfinite(v) & ~self.scenario.mdp.terminal
        if not counts.any():
            return 0, 0
        return v.min(where=counts, initial=np.inf), v.max(where=counts, initial=-np.inf)

    @property
    def scale(self) -> float:
        """The size of the value that is furthest from zero, or 1 if they are all zero."""
        low, high = self.extent
        size = max(-low, high)
        return size if size else 1

    @cached_property
    def number_width(self) -> int:
        """Room for the longest number, with a sign if one may come, so the layout rarely shifts."""
        low, _high = self.extent
        decimals = Numbers(self.numbers.digits)
        width = max(len(decimals.value(max(abs(end), 1))) for end in self.extent)
        if low < 0 or self.scenario.mdp.least_reward < 0:
            width += 1
        if self.numbers.exact:
            fractions = [self.numbers.value(value, _FRACTION_WIDTH) for value in self.v]
            return max(width, *map(len, fractions))
        return max(width, _LEAST_NUMBER_WIDTH)

    def heat(self, v: Array) -> Array:
        """Levels up to ±HEAT_LEVELS. Values of one sign that lie close together are spread out."""
        low, high = self.extent
        nearest_to_zero = max(low, -high, 0)
        coldest = _SHARE_CUT_OFF * nearest_to_zero
        hottest = self.scale
        v = np.nan_to_num(floats(v), posinf=2 * hottest, neginf=-2 * hottest)
        share = np.clip((np.abs(v) - coldest) / (hottest - coldest), 0, 1) ** _HEAT_EXPONENT
        return np.asarray(np.sign(v) * np.ceil(share * HEAT_LEVELS), int)

    def heat_levels(self, states: Array | list[int]) -> dict[int, int]:
        """The heat of each of these states."""
        levels = self.heat(self.v[states])
        return dict(zip(np.asarray(states).tolist(), levels.tolist(), strict=True))

    def choices(self, states: Array | list[int]) -> dict[int, list[Choice]]:
        """The actions of each of these states. A terminal state is left out."""
        mdp = self.backup.mdp
        part = mdp.part(states)
        q = self.estimate.q(self.backup, part)
        if self.hidden:
            is_best = np.zeros(len(q), bool)
        else:
            is_best = self.estimate.ties(self.backup, part, q)
        is_taken = self._taken(part, is_best)
        names = [mdp.actions[action] for action in mdp.action[part.pairs].tolist()]
        choices = list(map(Choice, names, q.tolist(), is_taken.tolist(), is_best.tolist()))
        first_pair = part.first_pair.tolist()
        return {
            state: choices[first_pair[place] : first_pair[place + 1]]
            for place, state in enumerate(part.states.tolist())
        }

    def _taken(self, part: Part, is_best: Array) -> Array:
        """A mask of the part's pairs: the policy's, or else the best that make progress."""
        if self.backup.policy:
            return self.backup.policy.weights[part.pairs] > 0
        if not self.decisions:
            return is_best
        is_onward = self.decisions.onward[part.pairs]
        state_has_onward = part.per_state(is_onward, np.logical_or)
        has_onward = np.repeat(state_has_onward, np.diff(part.first_pair))
        return np.asarray(is_best & (is_onward | ~has_onward))

    def brackets(self, state: int) -> tuple[str, str] | None:
        """Square ones if the state is selected, and angles if the cursor leads to it."""
        if state == self.selected:
            return "[", "]"
        if state in self.lit:
            return "‹", "›"
        return None

    def digits(self, state: int, width: int) -> Span:
        """The state's value."""
        if self.masked and state == self.selected:
            return "?", "bold"
        text = self.numbers.value(self.v[state], width)
        if self.brackets(state):
            return text, "bold"
        return text, "dim" if self.scenario.mdp.terminal[state] else ""

    def number(self, state: int, width: int) -> Line:
        """The value in at most this width, between its brackets or else two spaces."""
        opening, closing = self.brackets(state) or (" ", " ")
        return [(opening, BRACKET_STYLE), self.digits(state, width), (closing, BRACKET_STYLE)]

    def flag(self, state: int) -> Line:
        """A mark for the agent, for a loop at fault, or for a value that just changed."""
        if state == self.agent:
            return [("@", "accent bold reverse")]
        if self.looping is not None and self.looping[state]:
            return [("∞", "bad bold")]
        if self.changed is not None and self.changed[state]:
            return [("•", "accent")]
        return []

    def remark(self, state: int, choices: list[Choice], width: int) -> Remark:
        """The most useful thing to say of a state in this width."""
        if not choices:
            word = end_word()
            return Remark([(word if text_width(word) <= width else "", "dim")])
        if self.waiting and state < self.waiting.next_state and width >= _LEAST_WAITING_WIDTH:
            new_value = self.numbers.value(self.waiting.v[state], width - 1)
            return Remark([(f"→{new_value}", "accent")])
        if with_error := self._actions_and_error(state, choices, width):
            return Remark(with_error, shows_error=True)
        is_too_close = self.decisions and self.decisions.too_close[state]
        if is_too_close and width > 1 and not self.hidden:
            return Remark([("≈", "accent"), (actions_text(choices, width - 1), "")])
        return Remark([(actions_text(choices, width), "")])

    def _actions_and_error(self, state: int, choices: list[Choice], width: int) -> Line:
        """Nothing, unless errors are shown and both fit whole."""
        if self.true is None:
            return []
        has_arrows = choices[0].action in ARROWS
        actions = actions_text(choices, 1 if has_arrows else width)
        error = abs(float(self.v[state]) - self.true[state])
        if error < _NO_ERROR_BELOW:
            error = 0
        error_width = width - text_width(actions) - len(" ±")
        error_text = _ERROR_NUMBERS.value(error, error_width)
        if text_width(error_text) > error_width:
            return []
        return [(f"{actions} ", ""), (f"±{error_text}", "dim")]


def end_word() -> str:
    """What a terminal state shows in place of actions."""
    return pgettext("terminal state", "end")


def heat_role(level: int, palette: str = "heat") -> str:
    """The role that colours this level of heat."""
    sign = "-" if level < 0 else "+"
    return f"{palette}{sign}:{abs(level)}"


def actions_text(choices: list[Choice], width: int) -> str:
    """Every action that is taken or, where they do not fit, how many there are."""
    taken = [choice.action for choice in choices if choice.taken]
    if all(choice.action in ARROWS for choice in choices):
        arrows = "".join(arrow for action, arrow in ARROWS.items() if action in taken)
        return arrows if len(arrows) <= width else "+"
    if len(taken) == 1:
        return shorten(taken[0], width)
    names = " ".join(taken)
    if text_width(names) <= width:
        return names
    if len(taken) == len(choices):
        return _all_actions(len(taken), width)
    return _first_actions(taken, width)


def _all_actions(count: int, width: int) -> str:
    if width < _LEAST_ALL_WIDTH:
        return "".join(cells(pgettext("actions", "all"))[:width])
    if count == 2:
        return pgettext("actions", "both")
    return ngettext("all {count}", "all {count}", count).format(count=count)


def _first_actions(names: list[str], width: int) -> str:
    """As many of the names as fit, and the number of the others."""
    most = min(len(names), width // 2)  # each takes at least a letter and a space
    for count in range(most, 0, -1):
        text = f"{' '.join(names[:count])} (+{len(names) - count})"
        if text_width(text) <= width:
            return text
    return f"({len(names)})" if width >= _LEAST_COUNT_WIDTH else "+"
