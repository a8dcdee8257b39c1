"""Laying out the term table: its levels side by side or, where that is too wide, as an outline."""

from collections.abc import Iterator
from typing import NamedTuple

from bellman_tui.explain.nodes import NodePath
from bellman_tui.render.backup.terms import BLANK, Entry, Table, Terms, entries_by_level
from bellman_tui.render.canvas.text import Line, Span, aligned, line_width, text_width

ROOMY, TIGHT = 1, 0  # the gap between cells
_SPANS_PER_CELL = 3  # of a left-aligned cell: its gap, its text and its padding
_TRIES_PER_LEVEL = 3  # at a shorter outline; after that, the pane scrolls


class TermLine(NamedTuple):
    """A line of the table, and the path of the node that it is about."""

    path: NodePath
    line: Line


class Row(NamedTuple):
    """A branch with no family in the table, beside the branches above it that it starts or ends."""

    entry: Entry
    level: int  # 0 is the table's first
    names: dict[int, Span]  # by level: a family's name is on its first row
    ends: dict[int, Entry]  # by level: a family's arithmetic is on its last row


def rows_abreast(table: Table) -> list[Row]:
    """The headings' row, then one for each branch at the end of its line."""
    headings = dict(enumerate(table.headings))
    names = {level: heading.name for level, heading in headings.items()}
    heading_row = Row(table.headings[-1], len(headings) - 1, names, headings)
    return [heading_row, *_rows(table.entries, 0)]


def _rows(entries: list[Entry], level: int) -> list[Row]:
    rows = []
    for entry in entries:
        own = _rows(entry.family, level + 1) or [Row(entry, level, {}, {})]
        own[0].names[level] = entry.name
        own[-1].ends[level] = entry
        rows += own
    return rows


def in_reading_order(entries: list[Entry], level: int = 0) -> Iterator[tuple[int, Entry]]:
    """Each entry with its level, and after it its family."""
    for entry in entries:
        yield level, entry
        yield from in_reading_order(entry.family, level + 1)


def fitted(terms: Terms, width: int, height: int) -> list[TermLine]:
    """The table in the roomiest style that fits."""
    table = terms.table(height - 1)
    levels = len(table.headings)
    for gap in ROOMY, TIGHT:
        lines = side_by_side(table, gap)
        if _width(lines) <= width:
            return lines
    if levels == 1:
        return lines  # an outline would be no narrower
    # An outline gives each family a line of its own, so fewer branches fit.
    for fewer in range(1, _TRIES_PER_LEVEL * (levels - 1) + 1):
        table = terms.table(height - 1 - fewer)
        lines = outline(table, ROOMY)
        if len(lines) <= height:
            break
    return lines if _width(lines) <= width else outline(table, TIGHT)


def _width(lines: list[TermLine]) -> int:
    return max(line_width(line) for _path, line in lines)


def side_by_side(table: Table, gap: int) -> list[TermLine]:
    """The names from the top level down, then the arithmetic from the bottom level up."""
    rows = rows_abreast(table)
    levels = range(len(table.headings))
    names = [[row.names.get(level, BLANK) for level in levels] for row in rows]
    lowest, *upper = (
        _columns([row.ends.get(level) for row in rows], gap, is_lowest=level == levels[-1])
        for level in reversed(levels)
    )
    space = (" " * (1 + gap), "")
    lines = []
    for place, name_line in enumerate(aligned(names, "<", 1 + gap)):
        row = rows[place]
        line = [*name_line, space, *lowest[place]]
        if row.entry.closed:
            own_names = name_line[: _SPANS_PER_CELL * (row.level + 1)]
            closed = " " * (1 + gap) + row.entry.closed
            padding = " " * (line_width(line) - line_width(own_names) - text_width(closed))
            line = [*own_names, (closed + padding, "dim")]
        for columns in upper:
            line += [space, *columns[place]]
        lines.append(TermLine(row.entry.path, line))
    return lines


def _columns(entries: list[Entry | None], gap: int, is_lowest: bool) -> list[Line]:
    """The entries' cells, right-aligned. None is a blank row."""
    rows: list[Line] = []
    for entry in entries:
        if entry is None:
            rows.append([])
        elif entry.ends_in_remark and not is_lowest:
            rows.append(_with_remark_apart(entry.cells))
        else:
            rows.append(entry.cells)
    count = max(map(len, rows), default=0)
    return aligned([row + [BLANK] * (count - len(row)) for row in rows], ">", gap)


def _with_remark_apart(cells: Line) -> Line:
    """Keep words and totals apart, even in the tight style."""
    remark, style = cells[-1]
    return [*cells[:-1], (f" {remark}", style)] if remark else cells


def outline(table: Table, gap: int) -> list[TermLine]:
    """For narrow panes: a family's own arithmetic on a line above its members."""
    *upper, lowest = entries_by_level(table)
    lines_by_path: dict[NodePath, Line] = {}
    for level, entries in enumerate(upper):
        lines_by_path |= _outline_level(entries, level, gap, is_lowest=False)
    heading = table.headings[-1]
    lines_by_path |= _outline_level([heading, *lowest], len(upper), gap, is_lowest=True)
    paths = [entry.path for _level, entry in in_reading_order(table.entries)]
    if lowest:
        paths.insert(0, heading.path)
    return [TermLine(path, lines_by_path[path]) for path in paths]


def _outline_level(
    entries: list[Entry], level: int, gap: int, is_lowest: bool
) -> dict[NodePath, Line]:
    """The lines of one level, indented and aligned with each other."""
    indent = (" " * level, "")
    space = (" " * (1 + gap if is_lowest else 1), "")
    names = aligned([[entry.name] for entry in entries], "<")
    cells = _columns(list(entries), gap, is_lowest)
    return {
        entry.path: [indent, *name, space, *arithmetic]
        for entry, name, arithmetic in zip(entries, names, cells, strict=True)
    }
