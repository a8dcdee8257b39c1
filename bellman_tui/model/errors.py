"""The one error that users are meant to see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice

from bellman_tui.locale import KeyNames, _

MOST_FAULTS = 20


class InputError(ValueError):
    """Something the user gave or asked for cannot be used. Holds every fault found."""

    def __init__(self, *faults: str, source: str = "") -> None:
        self.faults = tuple(printable(fault) for fault in faults)
        shown = list(self.faults[:MOST_FAULTS])
        if len(faults) > MOST_FAULTS:
            shown.append("… and more")
        body = shown[0] if len(shown) == 1 else "\n  ".join(["several faults:", *shown])
        super().__init__(f"{printable(source)}: {body}" if source else body)

    def with_keys(self, keys: KeyNames) -> str:
        """The message as the app shows it."""
        return str(self)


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

    @contextmanager
    def at(self, place: str = "") -> Iterator[None]:
        """Record, instead of raising, whatever goes wrong in the block."""
        try:
            yield
        except InputError as error:
            self.extend(f"{place}: {fault}" if place else fault for fault in error.faults)

    def check(self) -> None:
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
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    names = list(islice(known, 2000))
    close = [other for other in names if other.casefold() == name.casefold()]
    if close := close or get_close_matches(name[:80], names, n=1):
        hint = f" (did you mean '{close[0]}'?)"
    else:
        hint = f" (choose from {', '.join(names)})" if 0 < len(names) <= 12 else ""
    return InputError(f"unknown {kind} '{name[:80]}'{hint}")
