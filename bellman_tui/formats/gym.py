"""Models from Gymnasium's transition tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.rules import from_function
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import Cells
from bellman_tui.model.scenario import Grid, Scenario

_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}


def from_gymnasium(env: Any, *, gamma: float | None = None) -> Scenario:
    """Build a model from an environment, the id of one, or a bare table.

    The table is `P[state][action] = [(probability, next state, reward, terminated), …]`.
    """
    if isinstance(env, str):
        env = _make(env)
    inner = getattr(env, "unwrapped", env)
    table = env if isinstance(env, Mapping | Sequence) else getattr(inner, "P", None)
    title = getattr(getattr(env, "spec", None), "id", "Gymnasium table")
    if table is None:
        raise InputError(
            f"{title} has no transition table (env.unwrapped.P), so its model is not known; "
            "FrozenLake, CliffWalking and Taxi have one"
        )
    kinds = [kind.__name__ for kind in type(inner).__mro__]
    action_names = next((_ACTIONS[kind] for kind in kinds if kind in _ACTIONS), None)
    try:
        rows = {state: _keyed(actions) for state, actions in _keyed(table).items()}
    except TypeError:
        raise InputError("the table should be P[state][action] = a list of outcomes") from None
    if action_names:
        rows = {s: {action_names[a]: each for a, each in row.items()} for s, row in rows.items()}
    scenario = from_function(
        rows, rows.__getitem__, lambda state, action: rows[state][action], gamma=gamma, title=title
    )
    starts = np.flatnonzero(getattr(inner, "initial_state_distrib", []))
    scenario = replace(scenario, starts=tuple(starts.tolist()))
    if "FrozenLakeEnv" in kinds:
        letters, symbol_at = np.unique(inner.desc, return_inverse=True)
        symbols = tuple(letter.decode().replace("F", ".") for letter in letters)
        grid = Grid(Cells.filling(inner.desc.shape), symbols, symbol_at.reshape(inner.desc.shape))
    elif "CliffWalkingEnv" in kinds:
        grid = Grid(Cells.filling(inner.shape))
    else:
        return scenario
    return replace(scenario, mdp=replace(scenario.mdp, states=grid.cells), grid=grid)


def _keyed(items: Any) -> dict[Any, Any]:
    keyed = dict(items if isinstance(items, Mapping) else enumerate(items))
    numbered = all(isinstance(key, int | np.integer) for key in keyed)
    return dict(sorted(keyed.items())) if numbered else keyed


def _make(name: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            "Gymnasium is not installed; add it with: pip install gymnasium "
            "(or: pipx inject bellman-tui gymnasium)"
        ) from None
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(str(error)) from None
