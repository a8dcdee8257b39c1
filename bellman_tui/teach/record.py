"""Which lessons are done. Trouble with this file never stops the app, and never loses the file."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from bellman_tui.formats.files import write_text

VERSION = 1


class Record:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or user_data_path("bellman-tui") / "progress.json"
        self.done: set[str] = set((self._read() or {}).get("done", []))

    def _read(self) -> dict[str, Any] | None:
        with suppress(OSError, ValueError, RecursionError):
            data = json.loads(self.path.read_bytes())
            done = data.get("done") if isinstance(data, dict) else None
            if isinstance(done, list) and all(isinstance(name, str) for name in done):
                return dict(data)
        return None

    def finish(self, lesson: str) -> bool:
        """Record a lesson, and say whether that could be stored."""
        stored = self._read()  # another window, or a later version, may have written it
        self.done |= {lesson, *(stored or {}).get("done", [])}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if stored is None and self.path.exists():
                self.path.replace(self.path.with_suffix(".damaged"))
            data = {"version": VERSION} | (stored or {}) | {"done": sorted(self.done)}
            write_text(self.path, json.dumps(data, indent=2) + "\n")
        except OSError:
            return False
        return True
