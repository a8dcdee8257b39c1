"""The shape of a scenario file, and checking data against such shapes."""

import re
import tomllib
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.numerals import parse_number

Name = str | int
S = TypeVar("S", bound=Struct)


class Amount(Fraction):
    """A number in a file: 0.9, or a fraction in quotes."""


class Slip(Struct):
    sideways: Amount = Amount(0)
    random: Amount = Amount(0)


class Cell(Struct):
    reward: Amount | None = None
    terminal: bool = False
    jump: str | None = None
    sends_to: str | None = None


class GridSpec(Struct):
    map: str
    step_reward: Amount = Amount(0)
    bump_reward: Amount | None = None
    slip: Any = {}
    cells: dict[str, Any] = {}
    reward_timing: str = "entering"
    wind: list[int] = []
    stay: bool = False


class Transition(Struct, array_like=True, forbid_unknown_fields=True):
    state: Name
    action: Name
    next_state: Name
    probability: Amount
    reward: Amount
    ends: Literal["end"] | None = None


class GraphSpec(Struct):
    transitions: list[Any]
    states: list[Name] | None = None
    terminal: list[Name] = []
    start: list[Name] | dict[str, Amount] | Name = []
    positions: dict[str, tuple[Amount, Amount]] = {}


class LinearSpec(Struct):
    weights: list[Amount]
    features: dict[str, list[Amount]]


class Document(Struct):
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


def parse_toml(text: str) -> dict[str, Any]:
    # The parser's time and memory grow with the square of a key's parts.
    if _LONG_KEY.search(_STRING_OR_COMMENT.sub("_", text)):
        raise InputError(f"a key has more than the limit of {_MOST_KEY_PARTS} dotted parts")
    try:
        return tomllib.loads("\n".join(re.split(r"\r\n?|\n", text)))
    except (ValueError, RecursionError) as error:
        hint = ""
        if at := re.search(r"line (\d+)", str(error)):
            line = re.split(r"\r\n?|\n", text)[int(at[1]) - 1].strip()
            hint = f" in: {line[:80]}"
            if re.search("[“”‘’]", line):
                hint += ' (use straight quotes: ")'
            elif "\xa0" in line:
                hint += " (\\xa0 is a no-break space, as web pages have; type a plain one)"
            elif re.search(r"[=,]\s*(-?\d+[/%]|−)", line):
                hint += ' (put a fraction, a percentage or a typeset minus in quotes: "1/3")'
            elif re.search(r"=\s*-?(\d+,|\.)\d", line):
                hint += " (write a decimal as 0.5)"
        raise InputError(f"not valid TOML: {error}{hint}") from None


def _amount(_: type, raw: object) -> Amount:
    return Amount(parse_number(raw))


def convert(raw: object, kind: Any) -> Any:
    try:
        return msgspec.convert(raw, kind, dec_hook=_amount)
    except msgspec.ValidationError as error:
        words = {
            "`$": "`",
            "`object`": "a table",
            "`array`": "a list",
            "`str`": "text",
            " | null": "",
            "Invalid enum value": "cannot be",
        }
        message = str(error)
        for theirs, ours in words.items():
            message = message.replace(theirs, ours)
        raise InputError(re.sub(r" - at `\[[34]\]`$", "", message)) from None


_fields = cache(msgspec.structs.fields)


def read(raw: object, kind: type[S], place: str, faults: Faults) -> S:
    """Convert a table key by key, so that every fault is found. A faulty key takes its default."""
    prefix, known = f"{place}." if place else "", {field.name: field for field in _fields(kind)}
    if not isinstance(raw, Mapping):
        faults.append(f"{place}: expected a table such as {{ {next(iter(known))} = … }}")
        raw = {}
    values = {}
    for key, value in raw.items():
        if key not in known:
            with faults.at(place):
                raise unknown("key", key, known)
        else:
            with faults.at(prefix + key):
                values[key] = convert(value, known[key].type)
    needed = [name for name, field in known.items() if field.required and name not in values]
    if needed:
        faults += [f"{prefix}{name} is missing" for name in needed if name not in raw]
        faults.check()
    return kind(**values)
