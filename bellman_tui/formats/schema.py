"""The shape of a scenario file, and checking data against such shapes."""

import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.numerals import parse_number

Name = str | int
S = TypeVar("S", bound=Struct)


class Amount(Fraction):
    """A number in a file: 0.9, or a fraction in quotes."""


class Slip(Struct):
    """The chances that a move on a map goes astray."""

    sideways: Amount = Amount(0)
    random: Amount = Amount(0)


class Cell(Struct):
    """What one symbol on a map stands for."""

    reward: Amount | None = None
    terminal: bool = False
    jump: str | None = None
    sends_to: str | None = None


class GridSpec(Struct):
    """The [grid] section."""

    map: str
    step_reward: Amount = Amount(0)
    bump_reward: Amount | None = None
    slip: Any = {}
    cells: dict[str, Any] = {}
    reward_timing: str = "entering"
    wind: list[int] = []
    stay: bool = False


class Transition(Struct, array_like=True, forbid_unknown_fields=True):
    """One row of a graph's transitions."""

    state: Name
    action: Name
    next_state: Name
    probability: Amount
    reward: Amount
    ends: Literal["end"] | None = None


class GraphSpec(Struct):
    """The [graph] section."""

    transitions: list[Any]
    states: list[Name] | None = None
    terminal: list[Name] = []
    start: list[Name] | dict[str, Amount] | Name = []
    positions: dict[str, tuple[Amount, Amount]] = {}


class LinearSpec(Struct):
    """The [linear] section."""

    weights: list[Amount]
    features: dict[str, list[Amount]]


class Document(Struct):
    """A whole scenario file. Its sections are checked one by one, by their own shapes."""

    format: Literal[1] = 1
    title: str | None = None
    description: str = ""
    source: str = ""
    gamma: Any = None
    settings: dict[str, Any] = {}
    grid: dict[str, Any] | None = None
    graph: dict[str, Any] | None = None
    policies: dict[str, dict[str, Name | dict[str, Any]]] = {}
    initial: Any = None
    labels: dict[str, str] = {}
    linear: dict[str, Any] | None = None


_STRING_OR_COMMENT = re.compile(
    r'''"""(?:[^"\\]++|\\.?|"(?!""))*+"{0,5}|"(?:[^"\\\n]++|\\.?)*+"?|'''
    r"""'''(?:[^']++|'(?!''))*+'{0,5}|'[^'\n]*+'?|#[^\r\n]*+""",
    re.DOTALL,
)
_MOST_KEY_PARTS = 32
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MOST_KEY_PARTS}}}")
LINE_END = re.compile(r"\r\n?|\n")
_LONGEST_SHOWN = 80  # characters of a faulty line

# What a line that is not TOML may look like, and the advice for it. The first that fits is given.
_ADVICE = {
    "[“”‘’]": N_('(use straight quotes: ")'),
    "\xa0": N_("(\\xa0 is a no-break space, as web pages have; type a plain one)"),
    r"[=,]\s*(-?\d+[/%]|−)": N_(
        '(put a fraction, a percentage or a typeset minus in quotes: "1/3")'
    ),
    r"=\s*-?(\d+,|\.)\d": N_("(write a decimal as 0.5)"),
}

# msgspec gives its reasons only as English text, in JSON's terms. These are a file's terms.
_FILE_TERMS = {  # not a message
    "`$": "`",
    "`object`": "a table",
    "`array`": "a list",
    "`str`": "text",
    " | null": "",
    "Invalid enum value": "cannot be",
}
_AT_NUMBER_OF_ROW = re.compile(r" - at `\[[34]\]`$")  # needless, as the number itself is quoted


def parse_toml(text: str) -> dict[str, Any]:
    # The parser's time and memory grow with the square of a key's parts.
    if _LONG_KEY.search(_STRING_OR_COMMENT.sub("_", text)):
        message = _("a key has more than the limit of {limit} dotted parts")
        raise InputError(message.format(limit=_MOST_KEY_PARTS))
    lines = LINE_END.split(text)
    try:
        return tomllib.loads("\n".join(lines))
    except (ValueError, RecursionError) as error:
        raise InputError(_syntax_message(str(error), lines)) from None


def _syntax_message(reason: str, lines: list[str]) -> str:
    """The parser's reason, with the line that it means and any advice on it."""
    line_number = re.search(r"line (\d+)", reason)  # tomllib has no field for it before 3.14
    if not line_number:
        return _("not valid TOML: {reason}").format(reason=reason)
    line = lines[int(line_number[1]) - 1].strip()
    message = _("not valid TOML: {reason} in: {line}")
    message = message.format(reason=reason, line=line[:_LONGEST_SHOWN])
    for pattern, advice in _ADVICE.items():
        if re.search(pattern, line):
            return f"{message} {_(advice)}"
    return message


def _amount(_shape: type, raw: object) -> Amount:
    return Amount(parse_number(raw))


def convert(raw: object, shape: Any) -> Any:
    """The data in this shape. Only the first fault is reported."""
    try:
        return msgspec.convert(raw, shape, dec_hook=_amount)
    except msgspec.ValidationError as error:
        reason = str(error)
        for json_term, file_term in _FILE_TERMS.items():
            reason = reason.replace(json_term, file_term)
        raise InputError(_AT_NUMBER_OF_ROW.sub("", reason)) from None


_fields = cache(msgspec.structs.fields)


def read(raw: object, shape: type[S], place: str, faults: Faults) -> S:
    """Convert a table key by key, so that every fault is found. A faulty key takes its default."""
    prefix = f"{place}." if place else ""
    fields = {field.name: field for field in _fields(shape)}
    if not isinstance(raw, Mapping):
        first_key = next(iter(fields))
        faults.add(_("expected a table such as {{ {key} = … }}").format(key=first_key), place)
        raw = {}
    values = {}
    for key, value in raw.items():
        if key in fields:
            with faults.at(prefix + key):
                values[key] = convert(value, fields[key].type)
        else:
            with faults.at(place):
                raise unknown("key", key, fields)

    lacking = [name for name, field in fields.items() if field.required and name not in values]
    for name in lacking:
        if name not in raw:
            faults.add(_("{key} is missing").format(key=prefix + name))
    if lacking:  # these have no default to go on with
        faults.check()
    return shape(**values)
