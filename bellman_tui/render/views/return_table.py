"""A list of rewards and its return, term by term."""

from dataclasses import dataclass
from typing import NamedTuple

from bellman_tui.algorithms.returns import returns
from bellman_tui.explain.expression import (
    Numeral,
    Product,
    Result,
    Role,
    Spelling,
    gamma_numeral,
    one_step,
)
from bellman_tui.explain.samples import return_working
from bellman_tui.locale import _, ngettext, pgettext
from bellman_tui.render.backup.writer import Notation, Writer
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, Span, aligned, bar, line_width, shorten, window
from bellman_tui.render.scene import Panel, Scene

_SIDES = "><><>>>>><<"
_NARROWEST_TERM = 4  # with its sign
_BAR_STYLES = ("gamma:16", "gamma:12")  # in turn, so that neighbours stand apart


class _Row(NamedTuple):
    """One step's cells, in the groups that a narrow pane can do without."""

    start: Line  # t, the step's name and γᵗ
    bar: Span
    forwards: Line  # × r = term, and Gₜ
    backwards: Line  # = r + γ Gₜ₊₁

    def cells(self, with_bar: bool, with_backwards: bool) -> Line:
        cells = [*self.start, self.bar if with_bar else ("", ""), *self.forwards]
        return cells + self.backwards if with_backwards else cells


def return_panel(
    scene: Scene,
    title: str,
    names: list[str],
    rewards: list[float],
    tail: float | None,
    width: int,
    height: int,
    over: bool = True,
) -> Panel:
    """Forwards, each reward times its weight; backwards, Gₜ = r + γGₜ₊₁. `tail` follows a cut."""
    episode = _Episode(scene, names, rewards, tail, width)
    count = len(episode.amounts)
    rows_free = max(height - 2, 1)  # between the heading and the sum
    first = 0 if over else max(count - rows_free, 0)  # an episode under way shows its newest moves
    steps = window(count, rows_free, first + rows_free // 2 + scene.display.shifted_rows)
    table = _fitted([_heading(), *map(episode.row, steps)], scene.display.hidden, width)
    note = ""
    if len(steps) < count:
        message = ngettext("{shown:,} of {count:,} term", "{shown:,} of {count:,} terms", count)
        note = message.format(shown=len(steps), count=count)
    return Panel([(title, "")], Canvas.of([*table, episode.sum_line()]), [(note, "dim")])


def _heading() -> _Row:
    def dim(*headings: str) -> Line:
        return [(heading, "dim") for heading in headings]

    forwards = dim("", "r", "", pgettext("of a sum", "term"), "  Gₜ")
    return _Row(dim("t", "", "γᵗ"), ("", ""), forwards, dim("", "r + γ Gₜ₊₁"))


def _fitted(rows: list[_Row], hidden: bool, width: int) -> list[Line]:
    """Where it is too wide, the backward arithmetic goes first, then the bars."""
    for with_bar, with_backwards in (True, not hidden), (True, False), (False, False):
        table = aligned([row.cells(with_bar, with_backwards) for row in rows], _SIDES, 1)
        if max(map(line_width, table)) <= width:
            break
    return table


@dataclass
class _Episode:
    """The rewards, with the value that stands for the rest if the episode was cut."""

    scene: Scene
    names: list[str]
    rewards: list[float]
    tail: float | None
    width: int

    def __post_init__(self) -> None:
        self.gamma = self.scene.settings.gamma
        self.amounts = self.rewards if self.tail is None else [*self.rewards, self.tail]
        self.returns = returns(self.rewards, self.gamma, self.tail or 0)

    def row(self, t: int) -> _Row:
        writer = Writer(self.scene.numbers, Notation.COLUMNS)
        is_reward = t < len(self.rewards)
        name = self.names[t] if is_reward else _("cut: V")
        weight = Numeral(self.gamma**t, Spelling.GIVEN, Role.GAMMA)
        spelling = Spelling.GIVEN if is_reward else Spelling.VALUE
        amount = Numeral(self.amounts[t], spelling, Role.REWARD)
        term = Numeral(self.gamma**t * self.amounts[t], Spelling.VALUE)
        g = Numeral(self.returns[t], Spelling.VALUE)

        weight_cell, *forwards = writer.line(Result(Product(weight, amount), term))
        if self.scene.display.hidden:
            forwards[-1:] = [("?", ""), ("  ?", "v")]
        else:
            forwards.append((f"  {writer.digits(g)}", "v"))
        backwards: Line = []
        if is_reward:
            later = Numeral(self.returns[t + 1], Spelling.VALUE)
            working = one_step(amount, gamma_numeral(self.gamma), later)
            spaced = " ".join(text for text, _style in writer.line(working))
            backwards = [(writer.relation(Result(working, g)), "dim"), (spaced, "dim")]
        start = [(str(t), "dim"), (shorten(name, self.width // 4), ""), weight_cell]
        weight_bar = (bar(self.gamma**t, self.width // 9), _BAR_STYLES[t % 2])
        return _Row(start, weight_bar, forwards, backwards)

    def sum_line(self) -> Line:
        """G as the sum of as many terms as fit, with the rest as one."""
        left = ("G = ", "v")
        if self.scene.display.hidden:
            return [left, ("?", "v bold")]
        writer = Writer(self.scene.numbers)
        answer = Numeral(self.returns[0], Spelling.BRIEF, Role.V, is_answer=True, typeset=False)
        terms = [self.gamma**t * amount for t, amount in enumerate(self.amounts)]
        if len(terms) > 1:
            for kept in range(min(len(terms), self.width // _NARROWEST_TERM), 0, -1):
                line = [left, *writer.line(return_working(terms, kept, answer))]
                if line_width(line) <= self.width:
                    return line
        return [left, *writer.line(answer)]
