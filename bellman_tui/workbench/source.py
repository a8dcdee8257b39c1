"""The file behind the open scenario: whether the work is saved, and if it changed elsewhere."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path
from typing import Any

from bellman_tui.formats.document import is_wall, rules_of, to_document, written
from bellman_tui.formats.edits import is_map
from bellman_tui.formats.load import load
from bellman_tui.model.policy import Policy
from bellman_tui.model.scenario import Scenario
from bellman_tui.workbench.frame import Frame, OwnPolicy


class Source:
    """What the scenario's file holds, as far as the app knows."""

    def __init__(self, scenario: Scenario) -> None:
        self.saved_policy: Policy | None = None  # the last one made by hand that was written out
        self.adopt(scenario)

    def adopt(self, scenario: Scenario) -> None:
        """Take this scenario to be what the file now holds."""
        self.origin = scenario.origin
        self._saved = scenario
        self._added: dict[str, Any] = {}  # the policy that saving added to the file, by its name
        self._stamp: tuple[int, int, int] | None = None
        self.changed_on_disk()

    @property
    def path(self) -> Path | None:
        return self.origin.path if self.origin else None

    def model_is_unsaved(self, scenario: Scenario) -> bool:
        saved = self._saved
        return (scenario.document, scenario.overridden) != (saved.document, saved.overridden)

    def policy_is_unsaved(self, frame: Frame) -> bool:
        return frame.own is not None and frame.own.policy is not self.saved_policy

    def changed_on_disk(self) -> bool:
        """True once for each change. A file that is missing may be in the middle of being saved."""
        try:
            stat = self.path.stat() if self.path else None
        except OSError:
            return False
        old_stamp = self._stamp
        self._stamp = (stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat else None
        return self._stamp != old_stamp

    def reread(self) -> Scenario:
        assert self.origin
        assert self.path
        parameters = {name: override.given for name, override in self._saved.overridden.items()}
        encoding = self.origin.encoding if self.origin.encoding_given else None
        return load(self.path, encoding=encoding, **parameters)

    def save(self, frame: Frame, path: Path) -> None:
        """Write the model, and a policy made by hand. A file without a γ takes the current one."""
        from bellman_tui.formats.save import save

        scenario = frame.scenario
        added = self._added
        data = dict(to_document(scenario))
        if scenario.gamma_assumed or "gamma" not in {*data, *data.get("settings", {})}:
            data["gamma"] = written(frame.settings.gamma)
        if frame.own:
            added = {_free_name(data.get("policies", {})): _rules(frame.own, scenario)}
        if added:
            data["policies"] = data.get("policies", {}) | added
        # After going back past a reload, this model knows nothing of what the file has gained.
        known = self.origin if scenario.origin is self._saved.origin else scenario.origin
        self.origin = save(replace(scenario, document=data), path, known)
        self._saved = scenario
        self._added = added
        self.saved_policy = frame.own.policy if frame.own else None
        self.changed_on_disk()


def _free_name(taken: Container[str]) -> str:
    """A name for the learner's policy that the file does not use yet."""
    name = "yours"
    number = 1
    while name in taken:
        number += 1
        name = f"yours-{number}"
    return name


def _rules(own: OwnPolicy, scenario: Scenario) -> dict[str, Any]:
    """With the rules of cells that have been walled in since, as a file keeps those too."""
    rules = rules_of(scenario.mdp, own.in_use)
    if is_map(scenario):
        before = rules_of(own.mdp, own.policy)
        rules |= {name: rule for name, rule in before.items() if is_wall(scenario, name)}
    return rules
