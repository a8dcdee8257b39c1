"""The matrix as a table: R, a window on P under the values that it multiplies, and R + γPV."""

from dataclasses import dataclass

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.explain.expression import Numeral, Result, Sign, Spelling
from bellman_tui.explain.matrix import Row, System
from bellman_tui.locale import pgettext
from bellman_tui.model.numbers import Number, summed
from bellman_tui.render.backup.writer import Writer
from bellman_tui.render.canvas.text import Line, Span, aligned, line_width, shorten, window
from bellman_tui.render.numbers import Numbers

HEADING_ROWS = 2  # the columns' names, and the values that they multiply
_CELL_WIDTH = 11
_NARROWEST_COLUMN = 5  # with its gap
_MOST_ENTRIES_CHECKED = 30  # a longer row is not worked through, and gets ≈
_WALL = " │ "
_BLANK = ("", "")
_ZERO = ("·", "faint")


@dataclass
class MatrixTable:
    """Some rows of a system, around the selected one."""

    system: System
    numbers: Numbers
    indices: range
    selected: int
    direct: Estimate | None

    def __post_init__(self) -> None:
        self._rows = {index: self.system.row(index) for index in self.indices}
        needed = set(self.indices)
        for row in self._rows.values():
            needed.update(row.entries)
        in_order = sorted(needed)
        self._values = dict(zip(in_order, self.system.values(in_order).tolist(), strict=True))

    def lines(self, width: int, scrolled: int) -> tuple[list[Line], int]:
        """The table with as many of P's columns as fit, and how many that is."""
        lefts = self._names_and_rewards(name_width=max(width // 6, 5))
        rights = self._results()
        spare = width - line_width(lefts[0]) - line_width(rights[0]) - 2 * len(_WALL)
        hopeful = min(self.system.size, max(spare // _NARROWEST_COLUMN, 1))
        for count in range(hopeful, 0, -1):
            middles = self._probabilities(self._columns(count, scrolled))
            if line_width(middles[0]) <= spare:
                break
        labels = [" P ", f" {self.system.letter} "]
        lines = []
        for y, (left, middle, right) in enumerate(zip(lefts, middles, rights, strict=True)):
            before = labels[y] if y < HEADING_ROWS else _WALL
            after = "   " if y < HEADING_ROWS else _WALL
            lines.append([*left, (before, "dim"), *middle, (after, "dim"), *right])
        return lines, count

    def _text(self, value: Number) -> str:
        return self.numbers.value(value, _CELL_WIDTH)

    def _names_and_rewards(self, name_width: int) -> list[Line]:
        cells = [[_BLANK, _BLANK], [_BLANK, ("R", "r")]]
        for index, row in self._rows.items():
            name = shorten(self.system.name(index), name_width)
            cells.append([(name, "bold"), (self.numbers.given(row.reward), "r")])
        return aligned(cells, "<>", 1)

    def _results(self) -> list[Line]:
        """R + γPV beside the value now, and beside the direct solution once there is one."""
        system = self.system
        now = pgettext("column heading", "now")
        direct = "" if self.direct is None else pgettext("column heading", "direct")
        cells = [
            [_BLANK, _BLANK, _BLANK, _BLANK],
            [_BLANK, (f"R+γP{system.letter}", "dim"), (now, "dim"), (direct, "good")],
        ]
        for index, row in self._rows.items():
            value = (self._text(self._values[index]), system.kind)
            solved = "" if self.direct is None else self._text(self.direct.table[index])
            cells.append([*self._backed_up(row), value, (solved, "good")])
        return aligned(cells, ">", 1)

    def _backed_up(self, row: Row) -> Line:
        gamma = self.system.backup.gamma
        terms = [gamma * p * self._values[column] for column, p in row.entries.items()]
        value = summed([row.reward, *terms])
        sign = Sign.ABOUT
        if len(row.entries) <= _MOST_ENTRIES_CHECKED:
            known = {
                column: Numeral(self._values[column], Spelling.VALUE) for column in row.entries
            }
            result = Result(self.system.right_side(row, known), Numeral(value, Spelling.VALUE))
            sign = Writer(self.numbers, number_width=_CELL_WIDTH).relation(result)
        return [(sign, "dim"), (self._text(value), "bold")]

    def _columns(self, count: int, scrolled: int) -> list[int]:
        """Unless scrolled, the selected row's largest entries come first, then its neighbours."""
        selected = self.selected
        neighbours = window(self.system.size, count, selected + scrolled)
        nearest_first = sorted(neighbours, key=lambda column: abs(column - selected))
        needed = [] if scrolled else self._rows[selected].largest_first()
        return sorted(list(dict.fromkeys([*needed, *nearest_first]))[:count])

    def _probabilities(self, columns: list[int]) -> list[Line]:
        """These columns of P and, if there are others, their sum."""
        system = self.system
        has_rest = len(columns) < system.size
        names = [(shorten(system.name(column), _CELL_WIDTH), "dim") for column in columns]
        values = [(self._text(value), system.kind) for value in system.values(columns)]
        if has_rest:
            names.append((pgettext("column heading", "rest"), "dim"))
            values.append(_BLANK)
        cells = [names, values]
        for row in self._rows.values():
            chances = [row.entries.get(column, 0) for column in columns]
            if has_rest:
                chances.append(sum(p for column, p in row.entries.items() if column not in columns))
            cells.append([self._probability(p) for p in chances])
        return aligned(cells, ">", 1)

    def _probability(self, p: Number) -> Span:
        return (self.numbers.given(p), "p") if p else _ZERO
