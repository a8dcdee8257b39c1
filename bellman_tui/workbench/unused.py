"""Which of the settings that were given for a run change nothing in it, and why."""

from collections.abc import Mapping

from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods import METHODS

_ALWAYS_READ = "gamma", "backup", "table", "method", "evaluation", "encoding"
_FOR_RANDOM_MOVES = "starts", "max_moves", "epsilon", "epsilon_decay"


def unused_settings(
    given: Mapping[str, object], frame: Frame, direct: bool = False, exact: bool = False
) -> tuple[str, ...]:
    """A sentence for each. `direct` says that the run solves for the values without sweeps."""
    names = [name for name, value in given.items() if value is not None]
    reasons = {name: _why_unused(name, frame, direct, exact) for name in names}
    return tuple(
        f"The setting {name.replace('_', '-')} does not apply here. {reason}"
        for name, reason in reasons.items()
        if reason
    )


def _why_unused(name: str, frame: Frame, direct: bool, exact: bool) -> str:
    settings, method = frame.settings, METHODS[frame.settings.method]
    if name in _ALWAYS_READ or (name == "seed" and settings.policy == "random"):
        return ""
    if name == "tolerance":
        if exact or settings.method != "sweeps":
            return "This run finds the values as exactly as it can."
        return "" if direct else "This run makes a fixed number of sweeps."
    if name == "theta":
        applies = settings.method == "policy-iteration" and settings.evaluation == "theta"
        return "" if applies else "This run does not stop at θ."
    if name == "seed" and not frame.learner:
        return "Nothing in this run is random."
    if name not in method.reads:
        return f"The method {settings.method} does not use it."
    if name == "policy" and settings.backup == "optimality":
        return "The optimality backup takes the best action, and follows no policy."
    if name in ("order", "initial") and direct:
        return "The true values do not depend on it. Give a number of sweeps to see what it does."
    if name in _FOR_RANDOM_MOVES and frame.scenario.experience:
        return "Every move comes from the experience file."
    return ""
