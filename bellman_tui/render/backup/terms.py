"""The term table: which branches of the tree get a row, and the cells of each."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bellman_tui.explain.expression import Role, Sign
from bellman_tui.explain.nodes import Branch, Node, NodePath, is_action_level, on_path
from bellman_tui.explain.terms import TermArithmetic
from bellman_tui.explain.tree import Tree, Window
from bellman_tui.locale import _, ngettext, pgettext
from bellman_tui.render.backup.writer import TERMINAL, Format, Notation, Writer
from bellman_tui.render.canvas.text import Line, Span, shorten
from bellman_tui.render.numbers import Numbers

BLANK = ("", "")
_FRACTION_WIDTH = 15
_FEWEST_ROWS = 2  # of a family: one branch, and the rest


class Shown(NamedTuple):
    """A branch that the table has room for, and those of its own branches that it has room for."""

    branch: Branch
    family: list["Shown"]
    rows: int = 1

    @staticmethod
    def of(branch: Branch, family: list["Shown"]) -> "Shown":
        if not family:
            return Shown(branch, family)
        # A branch takes no row of its own: it stands beside its family.
        return Shown(branch, family, sum(child.rows for child in family))


def fold(tree: Tree, parent: Node, depth: int, rows: int) -> list[Shown]:
    """The branches down to `depth` levels, in at most `rows` rows (or two) that still add up.

    The open branch has most of the rows. Its siblings have one each, and more while any are spare.
    """
    rows = max(rows, _FEWEST_ROWS)
    whole = {shown.branch.node.path: shown for shown in _unfolded(tree, parent, depth)}
    if sum(shown.rows for shown in whole.values()) <= rows:
        return list(whole.values())

    opened = next((shown for shown in whole.values() if _is_open(tree, shown)), None)
    for_siblings = min(len(whole) - 1, max(rows // 3, 1))
    for_open = max(min(opened.rows, rows - for_siblings), 1) if opened else 1
    branches = tree.branches(parent, max(rows - for_open + 1, _FEWEST_ROWS))
    spare = rows - for_open - (len(branches) - 1)

    families: dict[NodePath, list[Shown]] = {}
    if opened and opened.branch in branches:
        node = opened.branch.node
        families[node.path] = fold(tree, node, depth - 1, for_open + max(spare, 0))
        spare -= Shown.of(opened.branch, families[node.path]).rows - for_open
    for branch in branches:
        path = branch.node.path
        if path in whole and path not in families and whole[path].rows - 1 <= max(spare, 0):
            families[path] = whole[path].family
            spare -= whole[path].rows - 1
    return [Shown.of(branch, families.get(branch.node.path, [])) for branch in branches]


def _unfolded(tree: Tree, parent: Node, depth: int) -> list[Shown]:
    if not depth:
        return []
    branches = tree.branches(parent)
    return [Shown.of(branch, _unfolded(tree, branch.node, depth - 1)) for branch in branches]


def _is_open(tree: Tree, shown: Shown) -> bool:
    return bool(shown.family) and on_path(shown.branch.node, tree.open)


class Entry(NamedTuple):
    """What the table says of one branch, or the heading of one level."""

    path: NodePath
    name: Span
    cells: Line  # its arithmetic; above the last level, that starts with its family's total
    family: list["Entry"]
    closed: str = ""  # what stands in for a family that is not shown
    ends_in_remark: bool = False


class Table(NamedTuple):
    """A term table that is yet to be laid out."""

    headings: list[Entry]  # one for each level
    entries: list[Entry]  # of the first level


@dataclass
class Terms:
    """Writes the term table of a window on a tree."""

    tree: Tree
    window: Window
    numbers: Numbers
    format: Format = TERMINAL
    hidden: bool = False
    name_width: int = 20

    def __post_init__(self) -> None:
        self._arithmetic = TermArithmetic(self.tree, self.hidden)
        number_width = _FRACTION_WIDTH if self.numbers.exact else None
        self._writer = Writer(self.numbers, Notation.COLUMNS, self.format, number_width)
        self._last_level = len(self.window.top.path) + self.window.depth

    def table(self, rows: int) -> Table:
        """The headings, and entries for at most `rows` rows."""
        family = fold(self.tree, self.window.top, self.window.depth, rows)
        table = Table(list(self._headings.values()), [self._entry(shown) for shown in family])
        if self._each_action_has_one_term(table):
            return _without_totals(table)
        return table

    @cached_property
    def _headings(self) -> dict[int, Entry]:
        levels = range(len(self.window.top.path) + 1, self._last_level + 1)
        return {level: self._heading(level) for level in levels}

    def _heading(self, level: int) -> Entry:
        cells = self._heading_cells(level)
        if is_action_level(level):
            name = pgettext("column heading", "action")
            if self.tree.backup.policy is None:
                cells.append(BLANK)  # over the remarks
        else:
            name = pgettext("column heading: the next state", "next")
        if level < self._last_level:
            totals = [BLANK] if is_action_level(level) else [BLANK, BLANK]
            cells = [*totals, *cells]
        return Entry((), (self.format.words(name), "dim"), cells, [])

    def _heading_cells(self, level: int) -> Line:
        return self._writer.line(self._arithmetic.heading(level, self._is_value_first(level)))

    def _is_value_first(self, level: int) -> bool:
        return is_action_level(level) and level < self._last_level

    def _entry(self, shown: Shown) -> Entry:
        branch = shown.branch
        node = branch.node
        name = self.format.words(shorten(node.name, self.name_width))
        cells = self._cells(branch)
        closed = ""
        if len(node.path) < self._last_level:
            cells = self._total(node, [child.branch for child in shown.family]) + cells
            if node.branches and not shown.family:
                closed = self.format.words(_count_of_branches(node))
        family = [self._entry(child) for child in shown.family]
        name_style = "dim" if node.is_rest else ""
        return Entry(node.path, (name, name_style), cells, family, closed, branch.weight is None)

    def _cells(self, branch: Branch) -> Line:
        """One branch's arithmetic, a cell for each of its heading's."""
        node = branch.node
        level = len(node.path)
        if branch.weight is None:
            return [*self._writer.line(self._arithmetic.value(node)), self._remark(node)]
        value_first = self._is_value_first(level)
        if not node.is_rest:
            return self._writer.line(self._arithmetic.of_branch(branch, value_first))
        cells = [BLANK] * len(self._heading_cells(level))
        weight_column = 2 if value_first else 0  # Q × π, or π × Q
        [cells[weight_column]] = self._writer.line(self._arithmetic.weight(branch))
        cells[weight_column + 1] = self.format.gap, ""
        [cells[-1]] = self._writer.line(self._arithmetic.term(branch))
        return cells

    def _remark(self, node: Node) -> Span:
        if node.is_rest:
            return self.format.words(_("at most")), "dim"
        if node.best and not self.hidden:
            return f"{self.format.sign(Sign.POINTER)} {self.format.sign(Sign.MAX)}", "accent"
        return BLANK

    def _total(self, node: Node, family: list[Branch]) -> Line:
        """How the family's terms make the node's value, which the next cells then use."""
        total = self._sum_of(node, family)
        if node.is_action:
            return [total]  # its value is the very next cell
        if total == BLANK:
            return [BLANK, BLANK]
        [(value, style)] = self._writer.line(self._arithmetic.value(node))
        return [total, (f"{value}{self.format.sign(Sign.THEN)} ", style)]

    def _sum_of(self, node: Node, family: list[Branch]) -> Span:
        if not family or family[0].weight is None:
            return BLANK
        result = self._arithmetic.of_family(node, family)
        sign = Sign.EQUALS if self.hidden else self._writer.relation(result)
        text = self._writer.text(result.working) + self.format.sign(sign)
        if node.reward is not None:
            return text, Role.REWARD
        if len(family) == 1 and sign is Sign.EQUALS:
            return BLANK
        return text, "dim"

    def _each_action_has_one_term(self, table: Table) -> bool:
        """Whether each of the last actions has one outcome, whose term is then its value."""
        if self.window.depth == 1 or is_action_level(self._last_level) or self.tree.split:
            return False
        actions = entries_by_level(table)[-2]
        return {len(action.family) for action in actions} == {1}


def _count_of_branches(node: Node) -> str:
    count = node.branches
    if node.is_action:
        return ngettext("{count:,} outcome", "{count:,} outcomes", count).format(count=count)
    return ngettext("{count:,} action", "{count:,} actions", count).format(count=count)


def entries_by_level(table: Table) -> list[list[Entry]]:
    levels = [table.entries]
    while len(levels) < len(table.headings):
        levels.append([child for entry in levels[-1] for child in entry.family])
    return levels


def _without_totals(table: Table) -> Table:
    """The table with each last action's value said once, as its only outcome's term."""

    def trimmed(entry: Entry, levels_below: int) -> Entry:
        if levels_below > 1:
            family = [trimmed(child, levels_below - 1) for child in entry.family]
            return entry._replace(family=family)
        _total, _value, *cells = entry.cells
        return entry._replace(cells=cells)

    *upper, actions, outcomes = table.headings
    _total, value, *_others = actions.cells
    outcomes = outcomes._replace(cells=[*outcomes.cells[:-1], value])
    entries = [trimmed(entry, len(table.headings) - 1) for entry in table.entries]
    return Table([*upper, trimmed(actions, 1), outcomes], entries)
