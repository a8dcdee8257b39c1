"""Text to and from the disk."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import chardet

from bellman_tui.locale import _
from bellman_tui.model.errors import InputError, within

_MEGABYTE = 2**20
LARGEST_FILE = 256 * _MEGABYTE
_LEAST_CONFIDENCE = 0.5  # below this, chardet's answer is only a guess
_WRITE_PERMISSIONS = 0o222
_LONGEST_DRAFT_NAME = 100  # characters of the file's name, which leaves space for the rest


class Decoded(NamedTuple):
    """A file's text, with its own line ends, and the encoding that it was read in."""

    text: str
    encoding: str
    guessed: bool  # the encoding may well be another

    @property
    def doubts(self) -> tuple[str, ...]:
        """A note for the user if the encoding was guessed."""
        if not self.guessed:
            return ()
        note = _(
            "The file's encoding is only a guess: {encoding}. If names look wrong, give "
            "the right one with --encoding (for Chinese, try gbk)."
        )
        return (note.format(encoding=self.encoding),)


def as_path(name: str | Path) -> Path:
    """With ~ expanded where it can be; Path's own method raises where it cannot."""
    return Path(os.path.expanduser(name))


def decode(stream: BinaryIO, encoding: str | None = None) -> Decoded:
    """Read a stream as text. Without an `encoding`, chardet chooses one."""
    data = stream.read(LARGEST_FILE + 1)
    _check_size(len(data))
    guessed = False
    if not encoding:
        encoding, guessed = _detect_encoding(data)
    try:
        text = data.decode(encoding)
    except LookupError:
        message = _("unknown encoding '{encoding}'; try utf-8, gbk or cp1252")
        raise InputError(message.format(encoding=encoding)) from None
    except ValueError:
        message = _(
            "this is not text in the encoding {encoding}; save it as CSV or TOML in UTF-8, "
            "or give its encoding with --encoding"
        )
        raise InputError(message.format(encoding=encoding)) from None
    return Decoded(text.removeprefix("\ufeff"), encoding, guessed)


def _detect_encoding(data: bytes) -> tuple[str, bool]:
    """The likeliest encoding, and whether it is only a guess."""
    detected = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        prefer_superset=True,
    )
    guessed = detected["confidence"] < _LEAST_CONFIDENCE and not data.isascii()
    return detected["encoding"] or "utf-8", guessed


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        message = _("the file is larger than the limit of {limit} MB")
        raise InputError(message.format(limit=LARGEST_FILE // _MEGABYTE))


def read_file(path: Path, encoding: str | None = None) -> Decoded:
    with path.open("rb") as file:
        _check_size(os.fstat(file.fileno()).st_size)
        return decode(file, encoding)


@contextmanager
def reading(name: str | Path, encoding: str | None = None) -> Iterator[Decoded]:
    """The file's text. A fault found in the block names the file, and any doubt on its encoding."""
    with within(name):
        decoded = read_file(Path(name), encoding)
        try:
            yield decoded
        except InputError as error:
            raise InputError(*error.faults, *decoded.doubts) from None


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace the file all at once, so that a failure leaves the old one whole."""
    path = path.resolve()
    old = path.stat() if path.exists() else None
    if old and not (old.st_mode & _WRITE_PERMISSIONS and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, _("this file is read-only; save under another name"))
    draft = path.with_name(f".{path.name[:_LONGEST_DRAFT_NAME]}.{os.getpid()}.tmp")
    try:
        _write_through(draft, "xb", text.encode(encoding))
        if old:
            shutil.copymode(path, draft)
        if old and old.st_nlink > 1:
            _rewrite(path, draft)
        else:
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _rewrite(path: Path, draft: Path) -> None:
    """Write into the file itself: replacing it would part it from its other names (hard links)."""
    before = path.read_bytes()
    try:
        _write_through(path, "r+b", draft.read_bytes())
    except OSError:
        _write_through(path, "r+b", before)
        raise


def _write_through(path: Path, mode: str, data: bytes) -> None:
    """Write, and wait until the disk has it."""
    with path.open(mode) as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def write_new(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Write a file that must not exist yet."""
    if path.exists():
        raise InputError(_("this file exists already; choose another name"))
    write_text(path, text, encoding)
