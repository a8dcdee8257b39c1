"""Tables as spreadsheets save them: finding the header, the columns and the rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bellman_tui.formats.column import Column, coder
from bellman_tui.formats.headings import column_for
from bellman_tui.locale import _
from bellman_tui.model.errors import Fault, FileRow, InputError
from bellman_tui.model.names import has_controls
from bellman_tui.model.numbers import Array

if TYPE_CHECKING:
    from _csv import Reader

_DELIMITERS = ",;\t| "
# The header is looked for within this many characters, rows and columns.
_SEARCHED_CHARACTERS = 65_536
_SEARCHED_ROWS = 200
_SEARCHED_COLUMNS = 500
_CHUNK_ROWS = 400

_TRUE = {"1", "1.0", "true", "yes", "y", "t", "x", "end"}
_FALSE = {"0", "0.0", "false", "no", "n", "f", ""}
_FORMULA = re.compile(r"'*[=+\-@]")
_NEGATIVE_WHOLE_NUMBER = re.compile(r"-\d+")
_INVISIBLE = "\u200b\ufeff"


def as_text(name: str) -> str:
    """Keep a spreadsheet from running a name as a formula. Reading takes the mark off again."""
    if _FORMULA.match(name) and not _NEGATIVE_WHOLE_NUMBER.fullmatch(name):
        return f"'{name}"
    return name


def _name_in(cell: str) -> str:
    name = unicodedata.normalize("NFC", cell.strip().strip(_INVISIBLE))
    return name.removeprefix("'") if _FORMULA.match(name) else name


def _line_place(line: int) -> FileRow:
    return FileRow(_("line {line}").format(line=line))


@dataclass(frozen=True)
class Sheet:
    """The columns that were asked for, by their proper names, as the file's own text."""

    columns: dict[str, Column]
    headings: dict[str, str]  # as the file spells them
    lines: Sequence[int]  # the line of the file that each row is on
    ignored: list[str]  # the other columns' headings

    def place(self, row: int) -> FileRow:
        return _line_place(self.lines[row])

    def fault(self, message: str, cells: Column, text: str) -> Fault:
        """A fault on the first line that has this text in these cells."""
        return Fault(message, self.place(cells.first_row(text)))

    def check_not_misnamed(self, optional: str) -> None:
        """Refuse an unknown heading if it may be meant as this optional column."""
        if self.ignored and optional not in self.columns:
            message = _("is the column '{heading}' the {column}? Rename or remove it")
            raise InputError(message.format(heading=self.ignored[0], column=optional))

    def names(self, column: str) -> Column:
        """A column of states or actions."""
        names = self.columns[column].changed(_name_in)
        if has_controls("".join(names.distinct)):
            name = next(filter(has_controls, names.distinct))
            message = _("'{text}' holds a control character").format(text=name[:40])
            raise InputError(self.fault(message, names, name))
        if "" in names.distinct:
            raise InputError(self.fault(empty_cell(column), names, ""))
        return names

    def flags(self, column: str) -> Array:
        """A column of yes and no."""
        cells = self.columns[column].changed(lambda cell: cell.strip().casefold())
        for text in cells.distinct:
            if text not in _TRUE and text not in _FALSE:
                message = _("{column} is '{text}', not 1 or 0").format(column=column, text=text)
                raise InputError(self.fault(message, cells, text))
        return cells.spread([text in _TRUE for text in cells.distinct], bool)


def empty_cell(column: str) -> str:
    """The message for a cell that should not be empty. `column` is a CSV heading."""
    return _("the {column} is empty").format(column=column)


class _Header(NamedTuple):
    """The first row that names the columns."""

    delimiter: str
    row: int
    cells: list[str]

    @property
    def width(self) -> int:
        """How many cells it has, not counting empty ones at its end."""
        return 1 + max(place for place, cell in enumerate(self.cells) if cell.strip())


class _Chunk(NamedTuple):
    """Some rows, as the lines that they are on and the cells of each column."""

    lines: Sequence[int]
    columns: list[tuple[str, ...]]


def read_sheet(text: str, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    header = _find_header(text, needed)
    places = _find_columns(header.cells, [*needed, *optional])
    coders = {name: coder() for name in places}
    codes: dict[str, list[int]] = {name: [] for name in places}
    lines: list[int] = []
    for chunk in _chunks(text, header, fewest_cells=len(needed)):
        lines += chunk.lines
        for name, place in places.items():
            codes[name] += map(coders[name].__getitem__, chunk.columns[place])
    if not lines:
        raise InputError(_("there are no rows under the header"))

    columns = {name: Column(list(coders[name]), np.array(codes[name], np.int32)) for name in places}
    headings = {name: header.cells[place] for name, place in places.items()}
    others = [cell for place, cell in enumerate(header.cells) if place not in places.values()]
    ignored = [cell.strip() for cell in others if cell.strip()]
    return Sheet(columns, headings, lines, ignored)


def has_header(text: str, needed: Sequence[str]) -> bool:
    try:
        _find_header(text, needed)
    except InputError:
        return False
    return True


def _reader(text: str, delimiter: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _find_header(text: str, needed: Sequence[str]) -> _Header:
    fewest_missing = list(needed)
    for delimiter in _DELIMITERS:
        rows = islice(_reader(text[:_SEARCHED_CHARACTERS], delimiter), _SEARCHED_ROWS)
        with suppress(csv.Error):
            for number, row in enumerate(rows):
                named = {column_for(cell) for cell in row[:_SEARCHED_COLUMNS]}
                missing = [name for name in needed if name not in named]
                if not missing:
                    return _Header(delimiter, number, row)
                if len(missing) < len(fewest_missing):
                    fewest_missing = missing
    raise InputError(_no_header_message(needed, fewest_missing))


def _no_header_message(needed: Sequence[str], missing: list[str]) -> str:
    if len(missing) == len(needed):
        message = _("no header; the first row should name the columns {needed}")
    else:
        message = _(
            "the header has no {missing} column; the first row should name the columns {needed}"
        )
    return message.format(missing=reduce(_either, missing), needed=", ".join(needed))


def _either(first: str, second: str) -> str:
    return _("{first} or {second}").format(first=first, second=second)


def _both(first: str, second: str) -> str:
    return _("{first} and {second}").format(first=first, second=second)


def _find_columns(headings: list[str], names: Sequence[str]) -> dict[str, int]:
    """Where each of these columns stands, if it is there. Its proper name beats a synonym."""
    places = {}
    for name in names:
        matches = [place for place, heading in enumerate(headings) if column_for(heading) == name]
        proper = [place for place in matches if _as_identifier(headings[place]) == name]
        if proper:
            matches = proper
        if len(matches) > 1:
            rivals = reduce(_both, [f"'{headings[place]}'" for place in matches])
            message = _("the columns {headings} could both be the {column}; rename one")
            raise InputError(message.format(headings=rivals, column=name))
        if matches:
            places[name] = matches[0]
    return places


def _as_identifier(heading: str) -> str:
    return heading.strip().casefold().replace(" ", "_")


def _chunks(text: str, header: _Header, fewest_cells: int) -> Iterator[_Chunk]:
    """The rows under the header, a few hundred at a time, as most need no look one by one."""
    reader = _reader(text, header.delimiter)
    try:
        for _skipped in range(header.row + 1):
            next(reader, None)
        last_line = reader.line_num
        while rows := list(islice(reader, _CHUNK_ROWS)):
            lines = range(last_line + 1, reader.line_num + 1)
            chunk = _regular_chunk(rows, lines, header)
            if chunk is None:
                chunk = _tidied_chunk(rows, last_line, header, fewest_cells)
            if chunk.lines:
                yield chunk
            last_line = reader.line_num
    except csv.Error as error:
        message = _("{reason}; is a quote left open?").format(reason=error)
        raise InputError(Fault(message, _line_place(reader.line_num))) from None


def _regular_chunk(rows: list[list[str]], lines: range, header: _Header) -> _Chunk | None:
    """The rows as they are, if each is one full line of data."""
    width = header.width
    if len(lines) != len(rows) or set(map(len, rows)) != {width}:
        return None
    columns = list(zip(*rows, strict=True))
    last_column = columns[-1]
    if "" in last_column or header.cells[width - 1] in last_column:
        return None
    return _Chunk(lines, columns)


def _tidied_chunk(rows: list[list[str]], line: int, header: _Header, fewest_cells: int) -> _Chunk:
    """The rows after `line`, all of one width, without blanks, comments and repeated headers."""
    width = header.width
    lines = []
    kept = []
    for row in rows:
        line += 1 + "".join(row).count("\n")
        filled = list(filter(str.strip, row))
        if not filled or row == header.cells:
            continue
        is_comment = filled[0].startswith("#") and len(filled) < fewest_cells
        if is_comment:
            continue
        if "".join(row[width:]).strip():
            message = _(
                "line {line} has more cells than the header's {width}; a comma in a number or "
                "a name needs quotes, or semicolons between the cells"
            )
            raise InputError(message.format(line=line, width=width))
        padded = row + [""] * width
        lines.append(line)
        kept.append(padded[:width])
    return _Chunk(lines, list(zip(*kept, strict=True)))


def write_sheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()
