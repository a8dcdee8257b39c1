"""The values as a table, with a row and a bar for each state or each action."""

import math
from collections.abc import Sequence, Sized

import numpy as np

from bellman_tui.locale import ngettext
from bellman_tui.model.numbers import Array, floats, magnitude
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, Span, aligned, bar, line_width, shorten, window
from bellman_tui.render.values.values import Choice, Picture, Values

_LEAST_NAME_WIDTH = 4
_SHARE_FOR_V_BARS = 0.55  # of the width that is left; the actions have the rest
_NO_NAME = [("", ""), ("", ""), ("", "")]  # as many columns as `_name` has


def state_rows(
    lines: list[Line], states: Sequence[int], selected: int, width: int, heading_rows: int = 0
) -> Canvas:
    """Lines for states, after some heading lines: clickable, with the selected one lit."""
    canvas = Canvas.of(lines, width)
    for y, state in enumerate(states, heading_rows):
        box = Box(0, y, canvas.width, 1)
        canvas.mark(box, ("state", state))
        if state == selected:
            canvas.paint(box, "cursor")
    return canvas


def row_heading(name: str, width: int, is_selected: bool) -> Span:
    """A state's name at the start of its row, after a pointer if it is selected."""
    pointer = "▸" if is_selected else ""
    return pointer + shorten(name, width), "bold"


def states_note(shown: Sized, count: int) -> str:
    """How many states a table shows, unless that is all of them."""
    if len(shown) >= count:
        return ""
    note = ngettext("{shown:,} of {count:,} state", "{shown:,} of {count:,} states", count)
    return note.format(shown=len(shown), count=count)


def _actions_note(shown: Sized, count: int) -> str:
    if len(shown) >= count:
        return ""
    note = ngettext("{shown:,} of {count:,} action", "{shown:,} of {count:,} actions", count)
    return note.format(shown=len(shown), count=count)


def draw_v_table(values: Values, width: int, height: int) -> Picture:
    """A row for each state, around the selected one."""
    mdp = values.scenario.mdp
    states = window(mdp.size, height, values.selected)
    rows = [
        [*_name(values, state, width), *values.number(state, values.number_width)]
        for state in states
    ]
    lengths = floats(values.v[states]) / values.scale
    lines = _with_bars(rows, lengths, width, _SHARE_FOR_V_BARS)

    choices = values.choices(list(states))
    has_remarks = mdp.decides or values.waiting is not None or values.true is not None
    shows_errors = False
    for line, state in zip(lines, states, strict=True):
        if has_remarks or mdp.terminal[state]:
            remark = values.remark(state, choices.get(state, []), width - line_width(line))
            line.extend(remark.line)
            if remark.shows_error:
                shows_errors = True
    canvas = state_rows(lines, states, values.selected, width)
    return Picture(canvas, states_note(states, mdp.size), shows_errors)


def draw_q_table(values: Values, picked_pair: int | None, width: int, height: int) -> Picture:
    """A row for each action, around the one that is picked."""
    mdp = values.scenario.mdp
    pair_count = len(mdp.action)
    centre = int(mdp.first_pair[values.selected]) if picked_pair is None else picked_pair
    pairs = window(pair_count, height, centre)
    states = mdp.pair_state[pairs].tolist()
    choices = values.choices(sorted(set(states)))

    rows = []
    q = []
    previous_state = None
    for pair, state in zip(pairs, states, strict=True):
        choice = choices[state][pair - mdp.pairs(state).start]
        name = _NO_NAME if state == previous_state else _name(values, state, width * 3 // 4)
        rows.append([*name, *_action_and_q(values, choice, width)])
        q.append(choice.q)
        previous_state = state

    lengths = floats(np.array(q))
    if longest := magnitude(lengths):
        lengths = lengths / longest
    lines = _with_bars(rows, lengths, width, share=1)
    canvas = state_rows(lines, states, values.selected, width)
    return Picture(canvas, _actions_note(pairs, pair_count))


def _name(values: Values, state: int, table_width: int) -> Line:
    """Three columns: the state's flag, its name and a space."""
    flag = values.flag(state) or [(" ", "")]
    name = shorten(values.scenario.mdp.states[state], max(table_width // 3, _LEAST_NAME_WIDTH))
    style = "accent bold" if state == values.selected else ""
    return [*flag, (name, style), (" ", "")]


def _action_and_q(values: Values, choice: Choice, table_width: int) -> Line:
    action = shorten(choice.action, table_width // 4)
    q = values.numbers.value(choice.q, values.number_width + 2)
    return [
        (f"{action} ", ""),
        (q, "q bold" if choice.best else "q"),
        (" ◀ " if choice.best else "   ", "accent"),
    ]


def _with_bars(rows: list[Line], lengths: Array, width: int, share: float) -> list[Line]:
    """The rows as columns, then bars in this share of the width left. Lengths are from -1 to 1."""
    lines = aligned(rows, "<<<<>", gap=0)
    bar_width = int((width - line_width(lines[0]) - 1) * share)
    for line, length in zip(lines, lengths.tolist(), strict=True):
        text = bar(0 if math.isnan(length) else abs(length), bar_width)
        line.append((text.ljust(bar_width + 1), "glow-:14" if length < 0 else "glow+:14"))
    return lines
