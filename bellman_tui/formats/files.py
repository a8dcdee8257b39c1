"""Text to and from the disk."""

import os
import shutil
from pathlib import Path

import chardet

from bellman_tui.model.errors import InputError

LARGEST_FILE = 256 * 2**20


def as_path(name: str | Path) -> Path:
    """With ~ expanded where it can be; Path's own method raises where it cannot."""
    return Path(os.path.expanduser(name))


def read_text(path: Path) -> str:
    """The file's text in whatever encoding it has, with its own line ends."""
    with path.open("rb") as file:
        too_large = os.fstat(file.fileno()).st_size > LARGEST_FILE
        data = b"" if too_large else file.read(LARGEST_FILE + 1)
    if too_large or len(data) > LARGEST_FILE:
        raise InputError(f"the file is larger than the limit of {LARGEST_FILE // 2**20} MB")
    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(data, encoding_era=era, max_bytes=len(data) + 1, prefer_superset=True)
    try:
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise InputError("this is not a text file; save it as CSV or TOML") from None


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    """Replace the file all at once, so that a failure leaves the old one whole."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        with draft.open("x", encoding=encoding, newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_new(path: Path, text: str, encoding: str = "utf-8") -> None:
    if path.exists():
        raise InputError("this file exists already; choose another name")
    write_text(path, text, encoding)
