"""Which of the settings that were given for a run change nothing in it, and why."""

from collections.abc import Mapping

from bellman_tui.locale import _
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods.method import Request
from bellman_tui.workbench.methods.table import METHODS

_ALWAYS_READ = ("gamma", "backup", "table", "method", "encoding")
_FOR_RANDOM_MOVES = ("starts", "max_moves", "epsilon", "epsilon_decay")


def unused_settings(given: Mapping[str, object], frame: Frame, request: Request) -> tuple[str, ...]:
    """A note for each. A setting that is None was not given."""
    notes = []
    for name, value in given.items():
        reason = "" if value is None else _why_unused(name, frame, request)
        if reason:
            note = _("The setting {name} does not apply here.").format(name=name.replace("_", "-"))
            notes.append(f"{note} {reason}")
    return tuple(notes)


def _why_unused(name: str, frame: Frame, request: Request) -> str:
    """A sentence, or nothing if the setting is used."""
    settings = frame.settings
    method = METHODS[settings.method]
    is_direct = method.solves_directly(settings, request)
    if name in _ALWAYS_READ or (name == "seed" and settings.policy == "random"):
        return ""
    if name == "tolerance":
        if not method.uses_tolerance(request):
            return _("This run finds the values as exactly as it can.")
        return "" if is_direct else _("This run makes a fixed number of sweeps.")
    if name == "theta":
        return "" if method.stops_at_theta(settings) else _("This run does not stop at θ.")
    if name not in method.reads:
        if name == "seed":
            return _("Nothing in this run is random.")
        return _("The method {method} does not use it.").format(method=settings.method)
    if name == "policy" and settings.backup == "optimality":
        return _("The optimality backup takes the best action, and follows no policy.")
    if name in ("order", "initial") and is_direct:
        return _(
            "The true values do not depend on it. Give a number of sweeps to see what it does."
        )
    if name in _FOR_RANDOM_MOVES and frame.scenario.experience:
        return _("Every move comes from the experience file.")
    return ""
