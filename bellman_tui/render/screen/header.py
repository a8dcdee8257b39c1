"""The header, which names the conventions and says how far the work has got."""

from typing import NamedTuple

from bellman_tui.locale import _, pgettext
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas.text import (
    Line,
    joined,
    line_width,
    plain,
    shorten,
    text_width,
    truncate,
)
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Scene

# For each brevity, from 0 up: the columns that must be left for the title, if it needs them.
_TITLE_WIDTHS = (30, 14, 0, 0, 0, 0)
_LEAST_TITLE_WIDTH = 8


class _Item(NamedTuple):
    """A word of the header. From each brevity in `wordings` on, it is worded that way."""

    style: str
    wordings: dict[int, str]

    def at(self, brevity: int) -> str:
        return self.wordings[max(level for level in self.wordings if level <= brevity)]


def _conventions(scene: Scene) -> list[_Item]:
    full, short = scene.workbench.method.header_titles()
    items = [_Item("accent", {0: full, 2: short}), *_backup(scene)]
    items.append(_Item("gamma", {0: f"γ {formats.gamma(scene.settings.gamma)}"}))
    if sweeps := scene.report.sweeps:
        if sweeps.in_place:
            items.append(_Item("", {0: _("in place"), 5: ""}))
        else:
            items.append(_Item("", {0: _("synchronous"), 1: _("sync"), 5: ""}))
        if scene.frame.estimate.kind == "q":
            items.append(_Item("q", {0: _("Q table"), 2: "Q", 4: ""}))
    if scene.scenario.reward_timing == "entering":
        wordings = {0: _("reward on entering"), 1: _("r on entering"), 2: _("entering"), 3: ""}
        items.append(_Item("dim", wordings))
    elif scene.scenario.reward_timing == "leaving":
        wordings = {0: _("reward on leaving"), 1: _("r on leaving"), 2: _("leaving"), 3: ""}
        items.append(_Item("dim", wordings))
    return items


def _backup(scene: Scene) -> list[_Item]:
    """The backup that the method uses, which is nearly always the one that the diagram shows."""
    experience = scene.report.experience
    if experience and experience.learns_exploring_policy and not scene.frame.solved:
        # The value pane derives V from its Q by the max, as the diagram does away from an update.
        aside = _Item("dim", {0: _("max Q shown"), 3: _("max Q"), 5: ""})
        return [*_expectation(_("ε-greedy")), aside]
    if policy := scene.tree.backup.policy:
        return _expectation(policy.name)
    return [_Item("bold", {0: _("optimality")})]


def _expectation(policy_name: str) -> list[_Item]:
    name = shorten(policy_name, 24)
    wordings = {
        0: _("policy {name}").format(name=name),
        1: f"π {name}",
        2: f"π {shorten(policy_name, 15)}",
        4: "",
    }
    return [_Item("bold", {0: _("expectation")}), _Item("pi", wordings)]


def _progress(scene: Scene) -> list[_Item]:
    frame = scene.float_frame
    sweeps = scene.report.sweeps
    count = f"{frame.sweep}+" if sweeps and sweeps.is_under_way else str(frame.sweep)
    items = [_Item("bold", {0: _("sweep {number}").format(number=count)})]
    if experience := scene.report.experience:
        number = len(experience.episodes)
        full = _("episode {number}").format(number=number)
        short = _("ep {number}").format(number=number)
        items.append(_Item("bold", {0: full, 2: short, 5: ""}))
    if frame.solved:
        short = pgettext("short for true values", "true")
        items.append(_Item("good", {0: _("true values"), 2: short, 4: ""}))
    elif sweeps and sweeps.delta is not None:
        change = f"Δ {rough(sweeps.delta)}"
        if sweeps.settled and rough(sweeps.delta) == rough(scene.settings.theta):
            change = "Δ < θ"  # rounded, it would look equal to θ
        items.append(_Item("good" if sweeps.settled else "", {0: change, 5: ""}))
    return items


def _worded(items: list[_Item], brevity: int) -> list[Line]:
    return [[(item.at(brevity), item.style)] for item in items if item.at(brevity)]


def conventions(scene: Scene) -> str:
    """All that the header can say, apart from the title."""
    return plain(joined(_worded(_conventions(scene) + _progress(scene), 0), " · "))


def header(scene: Scene, width: int, unsaved: bool = False) -> Line:
    """The backup, γ and the sweep are always there; the rest shortens, then goes."""
    title = f"{scene.scenario.title}*" if unsaved else scene.scenario.title
    left_items = _conventions(scene)
    right_items = _progress(scene)
    for brevity, title_width in enumerate(_TITLE_WIDTHS):
        left = _worded(left_items, brevity)
        right = _worded(right_items, brevity)
        spare = width - line_width(joined(left + right, " · ")) - 3
        if spare >= min(text_width(title), title_width):
            break
    else:  # so narrow that the end is lost: put the most needed first
        return joined(right + left[::-1], " ")

    name = f" {plain(truncate([(title, '')], spare))}  " if spare >= _LEAST_TITLE_WIDTH else " "
    start: Line = [(name, "accent bold"), *joined(left, " · ")]
    end = joined(right, " · ")
    gap = " " * (width - line_width(start) - line_width(end) - 1)
    return [*start, (gap, ""), *end]
