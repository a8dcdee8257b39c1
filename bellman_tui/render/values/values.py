"""What every picture of the values needs to know about a state: its number, actions and heat."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.numbers import Array, Number, floats
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.text import Line, shorten, text_width
from bellman_tui.render.canvas.theme import HEAT_LEVELS
from bellman_tui.render.numbers import Numbers
from bellman_tui.solver.decisions import Decisions

ARROWS = {"left": "←", "up": "↑", "right": "→", "down": "↓", "stay": "∘"}
_FRACTION_WIDTH = 9


class Choice(NamedTuple):
    action: str
    q: Number
    taken: bool  # among the best that make progress or, under a policy, among its actions
    best: bool


@dataclass
class Values:
    scenario: Scenario
    backup: Backup
    estimate: Estimate
    numbers: Numbers
    selected: int = -1
    decisions: Decisions | None = None  # of solved values, once they are ready
    lit: set[int] = field(default_factory=set)
    changed: Array | None = None
    looping: Array | None = None  # a mask of the states in a loop at fault
    agent: int | None = None
    pending: tuple[Array, int] | None = None  # new values that wait, for the states below a bound
    true: Array | None = None  # to show each state's error against
    hidden: bool = False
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
        return (
            (v.min(where=counts, initial=np.inf), v.max(where=counts, initial=-np.inf))
            if counts.any()
            else (0, 0)
        )

    @cached_property
    def number_width(self) -> int:
        """Room for the longest number. It allows for a sign, so that the layout rarely shifts."""
        decimal = Numbers(self.numbers.digits)
        longest = max(len(decimal.value(-max(abs(x), 1))) for x in self.extent)
        longest -= not (self.extent[0] < 0 or self.scenario.mdp.least_reward < 0)
        if self.numbers.exact:
            return max(longest, *(len(self.numbers.value(x, _FRACTION_WIDTH)) for x in self.v))
        return max(longest, 4)

    def heat(self, v: Array) -> Array:
        """Levels up to ±HEAT_LEVELS. Values of one sign that lie close together are spread out."""
        low, high = self.extent
        far = max(-low, high) or 1
        near = 0.9 * (low if low > 0 else -high if high < 0 else 0)
        v = np.nan_to_num(floats(v), posinf=2 * far, neginf=-2 * far)
        share = np.clip((np.abs(v) - near) / (far - near), 0, 1) ** 0.7
        return np.asarray(np.sign(v) * np.ceil(share * HEAT_LEVELS), int)

    def backgrounds(self, states: Array | list[int]) -> list[str]:
        return [heat_role(level) for level in self.heat(self.v[states]).tolist()]

    def choices(self, states: Array | list[int]) -> dict[int, list[Choice]]:
        mdp, policy = self.backup.mdp, self.backup.policy
        part = mdp.part(states)
        q = self.estimate.q(self.backup, part)
        best = self.estimate.ties(self.backup, part, q) & (not self.hidden)
        taken = policy.weights[part.pairs] > 0 if policy else best
        if self.decisions and not policy:
            onward = self.decisions.onward[part.pairs]
            is_marked = np.repeat(part.per_state(onward, np.logical_or), np.diff(part.first_pair))
            taken = best & (onward | ~is_marked)
        names = map(mdp.actions.__getitem__, mdp.action[part.pairs].tolist())
        every = list(map(Choice, names, q.tolist(), taken.tolist(), best.tolist()))
        first = part.first_pair.tolist()
        return {s: every[first[i] : first[i + 1]] for i, s in enumerate(part.states.tolist())}

    def number(self, state: int, width: int) -> Line:
        """The value, between brackets if it is selected and angles if the cursor leads to it."""
        marks = "[]" if state == self.selected else "‹›" if state in self.lit else "  "
        text = "?" if self.masked and marks == "[]" else self.numbers.value(self.v[state], width)
        style = "dim" if self.scenario.mdp.terminal[state] else ""
        return [
            (marks[0], "accent bold"),
            (text, style if marks == "  " else "bold"),
            (marks[1], "accent bold"),
        ]

    def flag(self, state: int) -> Line:
        """A mark for the agent, for a loop at fault, or for a value that just changed."""
        if state == self.agent:
            return [("@", "accent bold reverse")]
        if self.looping is not None and self.looping[state]:
            return [("∞", "bad bold")]
        return [("•", "accent")] if self.changed is not None and self.changed[state] else []

    def remark(self, state: int, choices: list[Choice], width: int) -> Line:
        """What stands beside or below the value: usually the actions."""
        if not choices:
            return [("end"[:width] * (width > 2), "dim")]
        if self.pending and state < self.pending[1] and width > 3:
            return [("→" + self.numbers.value(self.pending[0][state], width - 1), "accent")]
        if self.true is not None:  # the error goes beside the actions, if both fit whole
            actions = actions_text(choices, 1 if choices[0].action in ARROWS else width)
            miss = abs(float(self.v[state]) - self.true[state])
            error = Numbers(2).value(0 if miss < 0.004 else miss, width - text_width(actions) - 2)
            if text_width(actions) + 2 + len(error) <= width:
                return [(f"{actions} ", ""), (f"±{error}", "dim")]
        if self.decisions and self.decisions.too_close[state] and width > 1 and not self.hidden:
            return [("≈", "accent"), (actions_text(choices, width - 1), "")]
        return [(actions_text(choices, width), "")]


def heat_role(level: int, scale: str = "heat") -> str:
    return f"{scale}{'-' if level < 0 else '+'}:{abs(level)}"


def actions_text(choices: list[Choice], width: int) -> str:
    """Every action that is taken or, where they do not fit, how many there are."""
    taken = [choice.action for choice in choices if choice.taken]
    if all(choice.action in ARROWS for choice in choices):
        arrows = "".join(arrow for name, arrow in ARROWS.items() if name in taken)
        return arrows if len(arrows) <= width else "+"
    if len(taken) == 1:
        return shorten(taken[0], width)
    if text_width(text := " ".join(taken)) <= width:
        return text
    if len(taken) == len(choices):
        every = "both" if len(taken) == 2 else f"all {len(taken)}"
        return every if width > 5 else "all"[:width]
    for kept in range(min(len(taken), width // 2), 0, -1):
        if text_width(text := f"{' '.join(taken[:kept])} (+{len(taken) - kept})") <= width:
            return text
    return f"({len(taken)})" if width > 3 else "+"
