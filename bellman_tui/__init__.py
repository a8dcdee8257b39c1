"""Step through the Bellman equations. See docs/python.md for a guide to these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bellman_tui.api import Solution, explore, learn, solve
    from bellman_tui.formats.arrays import from_arrays
    from bellman_tui.formats.gym import from_gymnasium
    from bellman_tui.formats.load import load
    from bellman_tui.formats.rules import from_function, from_networkx, to_networkx
    from bellman_tui.model.errors import InputError
    from bellman_tui.model.scenario import Scenario

__all__ = [
    "InputError",
    "Scenario",
    "Solution",
    "explore",
    "from_arrays",
    "from_function",
    "from_gymnasium",
    "from_networkx",
    "learn",
    "load",
    "solve",
    "to_networkx",
]
_HOMES = ("model.errors", "formats.load", "formats.rules", "formats.arrays", "formats.gym", "api")


def __getattr__(name: str) -> Any:
    """Import on first use, so that `bellman-tui --help` does not wait for NumPy."""
    if name in __all__:
        for home in _HOMES:
            module = import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")  # not a message


def __dir__() -> list[str]:
    return __all__
