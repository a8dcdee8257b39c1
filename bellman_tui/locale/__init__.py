"""Marks the words that people read, so that gettext's tools can collect and translate them.

A message is a whole sentence or a whole label, with named placeholders:

    _("Backed up {state}.").format(state=name)
    ngettext("{count:,} state", "{count:,} states", count).format(count=count)

A message names a key only by its command, as in "{keys.back} undoes this."
"""

from collections.abc import Mapping
from gettext import NullTranslations

_translations = NullTranslations()


def _(message: str) -> str:
    """The message in the reader's language."""
    return _translations.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    """The form of a message that suits this count, in the reader's language."""
    return _translations.ngettext(singular, plural, count)


def pgettext(context: str, message: str) -> str:
    """The same as `_`, for a short message whose translation depends on where it stands."""
    return _translations.pgettext(context, message)


def N_(message: str) -> str:
    """Mark a message in a table. Whoever shows it later passes it through `_`."""
    return message


class KeyNames:
    """The key of each command, as an attribute: `keys.back` is "b".

    The app makes one from its table of keys. Without the app, a command stands for its own key.
    """

    def __init__(self, by_command: Mapping[str, str] | None = None) -> None:
        self._by_command = by_command

    def __getattr__(self, command: str) -> str:
        if command.startswith("_"):
            raise AttributeError(command)
        if self._by_command is None:
            return command
        return self._by_command[command]
