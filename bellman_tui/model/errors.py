"""The one error that users are meant to see, and the faults that it holds."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from enum import Enum, auto
from itertools import islice

from bellman_tui.locale import N_, KeyNames, _

MOST_FAULTS = 20
_MOST_COMPARED = 2000  # names that a mistyped one is compared with
_MOST_CHOICES = 12  # names that a message lists
_LONGEST_SHOWN = 80  # characters of a mistyped name

_UNKNOWN = {
    "action": N_("unknown action '{name}'"),
    "form": N_("unknown form '{name}'"),
    "key": N_("unknown key '{name}'"),
    "method": N_("unknown method '{name}'"),
    "parameter": N_("unknown parameter '{name}'"),
    "policy": N_("unknown policy '{name}'"),
    "quantity": N_("unknown quantity '{name}'"),
    "scenario": N_("unknown scenario '{name}'"),
    "setting": N_("unknown setting '{name}'"),
    "state": N_("unknown state '{name}'"),
    "value": N_("unknown value '{name}'"),
    "view": N_("unknown view '{name}'"),
}


class FaultKind(Enum):
    """What went wrong, for code that treats one fault differently from the rest."""

    OTHER = auto()
    WRONG_SUM = auto()  # an action's probabilities do not sum to 1


class FileRow(str):
    """A place that is one row of a file, such as "line 3"."""


class Fault(str):
    """One thing that is wrong. It reads as "place: place: message", and keeps those parts."""

    message: str
    places: tuple[str, ...]  # the outermost first
    kind: FaultKind

    def __new__(cls, message: str, *places: str, kind: FaultKind = FaultKind.OTHER) -> "Fault":
        places = tuple(place for place in places if place)
        fault = super().__new__(cls, printable(": ".join([*places, message])))
        fault.message = message
        fault.places = places
        fault.kind = kind
        return fault

    def at(self, place: str) -> "Fault":
        """The same fault, inside a wider place."""
        return Fault(self.message, place, *self.places, kind=self.kind)

    def without_row(self) -> "Fault":
        """The same fault, for a reader who has no file in front of them."""
        places = [place for place in self.places if not isinstance(place, FileRow)]
        return Fault(self.message, *places, kind=self.kind)


class InputError(ValueError):
    """Something the user gave or asked for cannot be used. Holds every fault found."""

    def __init__(self, *faults: str, source: str = "") -> None:
        self.faults = tuple(fault if isinstance(fault, Fault) else Fault(fault) for fault in faults)
        text = _summary(self.faults)
        super().__init__(f"{printable(source)}: {text}" if source else text)

    def with_keys(self, keys: KeyNames) -> str:
        """The message as the app shows it."""
        return str(self)


def _summary(faults: tuple[Fault, ...]) -> str:
    if len(faults) == 1:
        return str(faults[0])
    lines = [_("several faults:"), *faults[:MOST_FAULTS]]
    if len(faults) > MOST_FAULTS:
        lines.append(_("… and more"))
    return "\n  ".join(lines)


class Refusal(InputError):
    """A command cannot run now. Its message, marked with `N_`, may name a key that would help."""

    def __init__(self, message: str, **values: object) -> None:
        self._message = message
        self._values = values
        super().__init__(self.with_keys(KeyNames()))

    def with_keys(self, keys: KeyNames) -> str:
        return printable(_(self._message).format(keys=keys, **self._values))


class Faults(list[str]):
    """Collects faults, so that one message can report them all."""

    def add(self, message: str, *places: str, kind: FaultKind = FaultKind.OTHER) -> None:
        self.append(Fault(message, *places, kind=kind))

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Record, instead of raising, whatever goes wrong in the block."""
        try:
            yield
        except InputError as error:
            self.extend(fault.at(place) for fault in error.faults)

    @property
    def is_full(self) -> bool:
        """Whether there are more faults than a message shows, so that looking on is of no use."""
        return len(self) > MOST_FAULTS

    def check(self) -> None:
        """Raise the faults, if there are any."""
        if self:
            raise InputError(*self)


@contextmanager
def within(source: object) -> Iterator[None]:
    """Name the file or option that the block's faults come from."""
    try:
        yield
    except InputError as error:
        raise InputError(*error.faults, source=str(source)) from None
    except OSError as error:
        raise InputError(error.strerror or str(error), source=str(source)) from None


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def unknown(kind: str, name: str, known: Iterable[str], advice: str = "") -> InputError:
    """The error for a name that is not among those known. `advice` is a whole message."""
    message = _(_UNKNOWN[kind]).format(name=name[:_LONGEST_SHOWN])
    message = _with_suggestion(message, name, known)
    return InputError(f"{message}; {advice}" if advice else message)


def unknown_action(state: str, name: str, known: Iterable[str]) -> InputError:
    """The error for an action that this state does not have."""
    message = _("unknown action of '{state}': '{name}'")
    message = message.format(state=state, name=name[:_LONGEST_SHOWN])
    return InputError(_with_suggestion(message, name, known))


def _with_suggestion(message: str, name: str, known: Iterable[str]) -> str:
    """Add the name that was probably meant or, if they are few, all that could be."""
    names = list(islice(known, _MOST_COMPARED))
    close = [other for other in names if other.casefold() == name.casefold()]
    if not close:
        close = get_close_matches(name[:_LONGEST_SHOWN], names, n=1)
    if close:
        suggestion = _("(did you mean '{name}'?)").format(name=close[0])
    elif 0 < len(names) <= _MOST_CHOICES:
        suggestion = _("(choose from {names})").format(names=", ".join(names))
    else:
        return message
    return f"{message} {suggestion}"
