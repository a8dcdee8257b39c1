"""Which lessons are done. Trouble with this file never stops the app, and never loses the file."""

import json
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from bellman_tui.formats.files import write_text

VERSION = 1


class Record:
    """The names of the lessons that the learner has finished, kept between runs."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or user_data_path("bellman-tui") / "progress.json"
        self.done: set[str] = set(self._read().get("done", []))

    def finish(self, lesson: str) -> bool:
        """Record a lesson, and say whether that could be stored."""
        stored = self._read()  # another window, or a later version, may have written it
        self.done.update(stored.get("done", []))
        self.done.add(lesson)
        data = {"version": VERSION, **stored, "done": sorted(self.done)}
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not stored and self.path.exists():
                self.path.replace(self.path.with_suffix(".damaged"))
            write_text(self.path, json.dumps(data, indent=2) + "\n")
        except OSError:
            return False
        return True

    def _read(self) -> dict[str, Any]:
        """What the file holds, or nothing if it is missing or damaged."""
        try:
            data = json.loads(self.path.read_bytes())
        except (OSError, ValueError, RecursionError):
            return {}
        if isinstance(data, dict) and _is_list_of_names(data.get("done")):
            return data
        return {}


def _is_list_of_names(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)
