"""The numbers in a table, as spreadsheets in different countries write them."""

import re
from contextlib import suppress
from fractions import Fraction

from bellman_tui.formats.sheet import Sheet, empty_cell
from bellman_tui.locale import _
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.mdp import EXACT_OUTCOMES
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import PROBABILITY, REWARD, parse_number, plain

_MESSAGES = {"probability": PROBABILITY, "reward": REWARD}  # by column
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(\{group}\d{{3}})+(\{point}\d+)?%?"
_ENGLISH = re.compile(_GROUPED.format(group=",", point="."))  # 1,234.5
_CONTINENTAL = re.compile(_GROUPED.format(group=".", point=","))  # 1.234,5
_UNDECORATED = re.compile("[-0-9.,]*")
# A spreadsheet's mark for text, a currency, or a space or apostrophe between thousands.
_DECORATION = re.compile(r"^'|[$€£¥]|(?<=\d)[ '’](?=\d{3}(?![\d/]))")
_ACCOUNTANTS_NEGATIVE = re.compile(r"^\((.*)\)$")


def read_numbers(sheet: Sheet, *names: str) -> list[Array]:
    """Columns of probabilities or rewards: Fractions if the table is small, else floats."""
    is_large = len(sheet.lines) > EXACT_OUTCOMES
    columns = [sheet.columns[name] for name in names]
    if is_large and not any(_is_in_percent(sheet, name) for name in names):
        with suppress(ValueError):  # a large table is nearly always a program's, with plain numbers
            return [column.spread(column.distinct, float) for column in columns]

    faults = Faults()
    arrays = []
    for name, column, spelling in zip(names, columns, spellings(sheet, *names), strict=True):
        numbers = []
        for cell, text in spelling.items():
            try:
                numbers.append(_parse(text, name, is_large))
            except InputError as error:
                faults.extend(sheet.fault(fault, column, cell) for fault in error.faults)
                if faults.is_full:
                    break
        if not faults:
            arrays.append(column.spread(numbers, float if is_large else object))
    faults.check()
    return arrays


def _parse(text: str, column: str, float_will_do: bool) -> float | Fraction:
    if not text:
        raise InputError(empty_cell(column))
    if float_will_do and text.removeprefix("-").replace(".", "", 1).isdecimal():
        return float(text)  # which is much quicker
    return parse_number(text, _MESSAGES[column])


def _is_in_percent(sheet: Sheet, column: str) -> bool:
    return "%" in sheet.headings[column]


def spellings(sheet: Sheet, *names: str) -> list[dict[str, str]]:
    """For each column, its distinct cells with a decimal point and nothing but the number."""
    columns = []
    texts: list[str] = []
    for name in names:
        by_cell = {cell: _undecorated(cell) for cell in sheet.columns[name].distinct}
        columns.append(by_cell)
        texts += by_cell.values()
    decimal_mark = _decimal_mark(texts)
    return [
        _with_points(sheet, name, by_cell, decimal_mark)
        for name, by_cell in zip(names, columns, strict=True)
    ]


def _undecorated(cell: str) -> str:
    if _UNDECORATED.fullmatch(cell):  # most are
        return cell
    text = _DECORATION.sub("", plain(cell)).strip()
    return _ACCOUNTANTS_NEGATIVE.sub(r"-\1", text)


def _decimal_mark(texts: list[str]) -> str | None:
    """The comma or the point, if the numbers that can be read only one way agree on it."""
    has_comma = any("," in text and not _ENGLISH.fullmatch(text) for text in texts)
    has_point = any("." in text and not _CONTINENTAL.fullmatch(text) for text in texts)
    if has_comma == has_point:
        return None
    return "," if has_comma else "."


def _with_points(
    sheet: Sheet, column: str, by_cell: dict[str, str], decimal_mark: str | None
) -> dict[str, str]:
    unit = "%" if _is_in_percent(sheet, column) else ""
    may_be_thousands = column != "probability"
    spelling = {}
    for cell, text in by_cell.items():
        ungrouped = _ungrouped(text, decimal_mark) if may_be_thousands else text
        if ungrouped is None:
            message = _(
                "the {column} '{text}' could be thousands or decimals; "
                "write it without a thousands separator"
            ).format(column=column, text=cell.strip())
            raise InputError(sheet.fault(message, sheet.columns[column], cell))
        spelling[cell] = ungrouped.replace(",", ".").removesuffix(unit) + unit
    return spelling


def _ungrouped(text: str, decimal_mark: str | None) -> str | None:
    """The number without thousands separators, or None if there is no telling what they are."""
    has_several_marks = text.count(",") + text.count(".") > 1
    if _ENGLISH.fullmatch(text):
        if has_several_marks or decimal_mark == ".":
            return text.replace(",", "")
        if decimal_mark is None:
            return None
    elif _CONTINENTAL.fullmatch(text):
        if has_several_marks:
            return text.replace(".", "")
        if decimal_mark == ",":
            return None
    return text
