"""Text to and from the disk."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import chardet

from bellman_tui.model.errors import InputError, within

LARGEST_FILE = 256 * 2**20
_SURE = 0.5  # of chardet's confidence


class Decoded(NamedTuple):
    """A file's text, with its own line ends, and the encoding that it was read in."""

    text: str
    encoding: str
    guessed: bool  # the encoding may well be another

    @property
    def doubts(self) -> tuple[str, ...]:
        if not self.guessed:
            return ()
        return (
            f"The file's encoding is only a guess: {self.encoding}. If names look wrong, give "
            "the right one with --encoding (for Chinese, try gbk).",
        )


def as_path(name: str | Path) -> Path:
    """With ~ expanded where it can be; Path's own method raises where it cannot."""
    return Path(os.path.expanduser(name))


def decode(stream: BinaryIO, encoding: str | None = None) -> Decoded:
    """Without an `encoding`, chardet chooses one."""
    data, guessed = stream.read(LARGEST_FILE + 1), False
    _check_size(len(data))
    if not encoding:
        era, everything = chardet.EncodingEra.MODERN_WEB, len(data) + 1
        found = chardet.detect(data, encoding_era=era, max_bytes=everything, prefer_superset=True)
        encoding = found["encoding"] or "utf-8"
        guessed = found["confidence"] < _SURE and not data.isascii()
    try:
        return Decoded(data.decode(encoding).removeprefix("\ufeff"), encoding, guessed)
    except LookupError:
        raise InputError(f"unknown encoding '{encoding}'; try utf-8, gbk or cp1252") from None
    except ValueError:
        raise InputError(
            f"this is not text in the encoding {encoding}; save it as CSV or TOML in UTF-8, "
            "or give its encoding with --encoding"
        ) from None


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"the file is larger than the limit of {LARGEST_FILE // 2**20} MB")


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
    if old and not (old.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "this file is read-only; save under another name")
    draft = path.with_name(f".{path.name[:100]}.{os.getpid()}.tmp")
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
    with path.open(mode) as file:
        file.write(data)
        file.truncate()
        file.flush()
        os.fsync(file.fileno())


def write_new(path: Path, text: str, encoding: str = "utf-8") -> None:
    if path.exists():
        raise InputError("this file exists already; choose another name")
    write_text(path, text, encoding)
