"""Tables as spreadsheets save them: finding the header, the columns and the numbers."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from bellman_tui.formats.column import Column, coder
from bellman_tui.model.errors import MOST_FAULTS, Faults, InputError
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.names import has_controls
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_number, plain

if TYPE_CHECKING:
    from _csv import Reader

HEADINGS = {
    "state": "s from fromstate source src currentstate statefrom st",
    "action": "a act actions move at",
    "next_state": "nextstate s' sprime state' snext next to tostate stateto target dest "
    "destination s2 ns newstate successor st+1",
    "probability": "p pr prob proba probabilities transitionprobability "
    "transitionprob chance pi π t",
    "reward": "r rewards rew payoff rt+1",
    "done": "terminated terminal ends end isterminal isdone endofepisode endsepisode episodeend",
    "value": "v values v* utility u",
    "episode": "ep trial",
}
_COLUMN = {word: name for name, words in HEADINGS.items() for word in [name, *words.split()]}
_TRUTH = dict.fromkeys(["1", "1.0", "true", "yes", "y", "t", "x", "end"], True)
_TRUTH |= dict.fromkeys(["0", "0.0", "false", "no", "n", "f", ""], False)
_FORMULA = re.compile(r"'*[=+\-@]")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?%?"
_ENGLISH = re.compile(_GROUPED.format(group=",", point="."))
_CONTINENTAL = re.compile(_GROUPED.format(group=".", point=","))


def as_text(name: str) -> str:
    """Keep a spreadsheet from running a name as a formula. Reading takes the mark off again."""
    return f"'{name}" if _FORMULA.match(name) and not re.fullmatch(r"-\d+", name) else name


def _name(cell: str) -> str:
    name = unicodedata.normalize("NFC", cell.strip().strip("\u200b\ufeff"))
    return name[1:] if name.startswith("'") and _FORMULA.match(name) else name


@lru_cache(maxsize=256)
def column_for(cell: str) -> str | None:
    text = re.sub(r"[(\[].*[)\]]", "", re.sub("[′’`´]", "'", cell))
    return _COLUMN.get(re.sub(r"[\s_\-.:#{}\ufeff]", "", plain(text).casefold()))


@dataclass(frozen=True)
class Sheet:
    columns: dict[str, Column]
    headings: dict[str, str]
    lines: Sequence[int]
    ignored: list[str]  # the other columns' headings

    def place(self, row: int) -> str:
        return f"line {self.lines[row]}"

    def refuse_strangers(self, *optional: str) -> None:
        """An unknown heading may be meant as an optional column that is missing."""
        if self.ignored and (missing := [name for name in optional if name not in self.columns]):
            raise InputError(
                f"is the column '{self.ignored[0]}' the {missing[0]}? Rename or remove it"
            )

    def _place_of(self, column: Column, cell: str) -> str:
        return self.place(column.first_row(cell))

    def names(self, column: str) -> Column:
        names = self.columns[column].changed(_name)
        if has_controls("".join(names.distinct)):
            name = next(filter(has_controls, names.distinct))
            raise InputError(
                f"{self._place_of(names, name)}: '{name[:40]}' holds a control character"
            )
        if "" in names.distinct:
            raise InputError(f"{self._place_of(names, '')}: the {column} is empty")
        return names

    def flags(self, column: str) -> Array:
        cells = self.columns[column].changed(lambda cell: cell.strip().casefold())
        if wrong := next((cell for cell in cells.distinct if cell not in _TRUTH), None):
            raise InputError(f"{self._place_of(cells, wrong)}: {column} is '{wrong}', not 1 or 0")
        return cells.spread([_TRUTH[cell] for cell in cells.distinct], bool)

    def spellings(self, *columns: str) -> list[dict[str, str]]:
        """For each column, its distinct cells with a decimal point and nothing but the number."""
        bare = [{cell: _bare(cell) for cell in self.columns[c].distinct} for c in columns]
        texts = [text for column in bare for text in column.values()]
        comma = any("," in text and not _ENGLISH.fullmatch(text) for text in texts)
        point = any("." in text and not _CONTINENTAL.fullmatch(text) for text in texts)
        for column, cells in zip(columns, bare, strict=True):
            share = "%" if "%" in self.headings[column] else ""
            for cell, text in cells.items():
                if column != "probability":
                    text = self._ungroup(
                        column, cell, text, comma and not point, point and not comma
                    )
                cells[cell] = text.replace(",", ".").removesuffix(share) + share
        return bare

    def _ungroup(self, column: str, cell: str, text: str, comma: bool, point: bool) -> str:
        """`comma` and `point` say which one the file's other numbers use for decimals."""
        several = text.count(",") + text.count(".") > 1
        if _ENGLISH.fullmatch(text) and (several or point):
            return text.replace(",", "")
        if _CONTINENTAL.fullmatch(text) and several:
            return text.replace(".", "")
        if (_ENGLISH.fullmatch(text) and not comma) or (_CONTINENTAL.fullmatch(text) and comma):
            raise InputError(
                f"{self._place_of(self.columns[column], cell)}: the {column} '{cell.strip()}' "
                "could be thousands or decimals; write it without a thousands separator"
            )
        return text

    def numbers(self, *names: str) -> list[Array]:
        """Fractions if the table is small, else floats."""
        large, columns = len(self.lines) > EXACT_OUTCOMES, [self.columns[name] for name in names]
        if large and not any("%" in self.headings[name] for name in names):
            with suppress(ValueError):
                return [column.spread(column.distinct, float) for column in columns]
        faults, result = Faults(), []
        for name, column, spelling in zip(names, columns, self.spellings(*names), strict=True):
            values: list[float | Fraction] = []
            for cell, text in spelling.items():
                try:
                    simple = large and text.replace(".", "", 1).lstrip("-").isdecimal()
                    values.append(float(text) if simple else parse_number(text))
                except ValueError as error:
                    why = f"the {name} {error}" if text else f"the {name} is empty"
                    faults.append(f"{self._place_of(column, cell)}: {why}")
                    if len(faults) > MOST_FAULTS:
                        break
            if not faults:
                result.append(column.spread(values, float if large else object))
        faults.check()
        return result


def _bare(cell: str) -> str:
    if re.fullmatch("[-0-9.,]*", cell):  # most are
        return cell
    text = re.sub(r"^'|[$€£¥]|(?<=\d)[ '’](?=\d{3}(?![\d/]))", "", plain(cell)).strip()
    return re.sub(r"^\((.*)\)$", r"-\1", text)  # accountants' negatives


def _reader(text: str, delimiter: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)


def _find_header(text: str, needed: Sequence[str]) -> tuple[str, int, list[str]]:
    """The delimiter, and the number and cells of the first row that names the columns."""
    nearest: list[str | None] = []
    for delimiter in ",;\t| ":
        with suppress(csv.Error):
            for number, row in enumerate(islice(_reader(text[:65536], delimiter), 200)):
                found = [column_for(cell) for cell in row[:500]]
                if {*needed} <= {*found}:
                    return delimiter, number, row
                nearest = max(nearest, found, key=lambda cells: len({*cells} & {*needed}))
    missing = [name for name in needed if name not in nearest]
    lacks = (
        f"the header has no {' or '.join(missing)} column" if missing != [*needed] else "no header"
    )
    raise InputError(f"{lacks}; the first row should name the columns {', '.join(needed)}")


def has_header(text: str, needed: Sequence[str]) -> bool:
    with suppress(InputError):
        return bool(_find_header(text, needed))
    return False


def _chunks(
    reader: "Reader", skip: int, header: list[str], least: int
) -> Iterator[tuple[Sequence[int], list[tuple[str, ...]]]]:
    """The rows under the header, a few hundred at a time: their line numbers, and their columns."""
    key = max(i for i, cell in enumerate(header) if cell.strip())
    try:
        list(islice(reader, skip + 1))
        while (line := reader.line_num) and (rows := list(islice(reader, 400))):
            if {*map(len, rows)} == {key + 1} and reader.line_num - line == len(rows):
                cells = list(zip(*rows, strict=True))
                if "" not in cells[key] and header[key] not in cells[key]:
                    yield range(line + 1, reader.line_num + 1), cells
                    continue
            if kept := dict(_tidied(rows, line, header, key + 1, least)):
                yield list(kept), list(zip(*kept.values(), strict=True))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}; is a quote left open?") from None


def _tidied(
    rows: list[list[str]], line: int, header: list[str], width: int, least: int
) -> Iterator[tuple[int, list[str]]]:
    """Without blank rows, comments and repeats of the header, and all of one width."""
    for row in rows:
        line += 1 + "".join(row).count("\n")
        filled = list(filter(str.strip, row))
        if not filled or row == header or (filled[0].startswith("#") and len(filled) < least):
            continue
        if "".join(row[width:]).strip():
            raise InputError(
                f"line {line} has more cells than the header's {width}; a comma in a number or "
                "a name needs quotes, or semicolons between the cells"
            )
        yield line, (row + [""] * width)[:width]


def read_sheet(text: str, needed: Sequence[str], optional: Sequence[str] = ()) -> Sheet:
    delimiter, skip, header = _find_header(text, needed)
    where = {}
    for name in [*needed, *optional]:
        fits = [i for i, cell in enumerate(header) if column_for(cell) == name]
        fits = [i for i in fits if header[i].strip().casefold().replace(" ", "_") == name] or fits
        if len(fits) > 1:
            twins = " and ".join(f"'{header[i]}'" for i in fits)
            raise InputError(f"the columns {twins} could both be the {name}; rename one")
        if fits:
            where[name] = fits[0]
    coders = {name: coder() for name in where}
    codes: dict[str, list[int]] = {name: [] for name in where}
    lines: list[int] = []
    for numbers, cells in _chunks(_reader(text, delimiter), skip, header, len(needed)):
        lines += numbers
        for name, i in where.items():
            codes[name] += map(coders[name].__getitem__, cells[i])
    if not lines:
        raise InputError("there are no rows under the header")
    columns = {name: Column(list(coders[name]), np.array(codes[name], np.int32)) for name in where}
    ignored = [
        cell.strip() for i, cell in enumerate(header) if cell.strip() and i not in where.values()
    ]
    return Sheet(columns, {name: header[i] for name, i in where.items()}, lines, ignored)


def write_sheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(rows)
    return text.getvalue()
