"""The file behind the open scenario: whether it is saved, and whether it changed elsewhere."""

from dataclasses import replace
from pathlib import Path

from bellman_tui.formats.document import to_document, written
from bellman_tui.formats.load import load
from bellman_tui.model.scenario import Origin, Scenario
from bellman_tui.workbench.frame import Frame


class Source:
    def __init__(self, scenario: Scenario) -> None:
        self.adopt(scenario, scenario.origin)

    def adopt(self, scenario: Scenario, origin: Origin | None) -> None:
        """Take this scenario to be what the file now holds."""
        self.origin, self._saved = origin, scenario.document
        self._stamp: tuple[int, int, int] | None = None
        self.changed_on_disk()

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    def is_unsaved(self, scenario: Scenario) -> bool:
        return scenario.document != self._saved

    def changed_on_disk(self) -> bool:
        """True once for each change. A file that is missing may be in the middle of being saved."""
        try:
            stat = self.path.stat() if self.path else None
        except OSError:
            return False
        was, self._stamp = self._stamp, stat and (stat.st_mtime_ns, stat.st_size, stat.st_ino)
        return was != self._stamp

    def reread(self) -> Scenario:
        assert self.origin
        assert self.path
        return load(self.path, **dict(self.origin.parameters))

    def save(self, frame: Frame, path: Path) -> None:
        """Write the model. It keeps its own γ; one that had none takes the current γ."""
        from bellman_tui.formats.save import save

        scenario = frame.scenario
        data = dict(to_document(scenario))
        if scenario.gamma_assumed or "gamma" not in data:
            data["gamma"] = written(frame.settings.gamma)
        self.adopt(scenario, save(replace(scenario, document=data), path, self.origin))
