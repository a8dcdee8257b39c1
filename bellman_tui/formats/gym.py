"""Models from Gymnasium's transition tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.rules import from_function
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import Cells, in_usual_order
from bellman_tui.model.scenario import Grid, Scenario

_ACTIONS = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
}
_HARMLESS_WRAPPERS = {  # their `step` changes no reward, action or next state
    "Wrapper",
    "ObservationWrapper",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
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
    shapers, notes = _wrappers(env)
    _check_step(inner, title)
    action_names = next((_ACTIONS[kind] for kind in kinds if kind in _ACTIONS), None)
    try:
        rows = {state: _keyed(actions) for state, actions in _keyed(table).items()}
    except TypeError:
        raise InputError("the table should be P[state][action] = a list of outcomes") from None
    if action_names:
        rows = {s: {action_names[a]: each for a, each in row.items()} for s, row in rows.items()}

    def outcomes(state: Any, action: Any) -> Any:
        listed = rows[state][action]
        for shape in () if shapers and _is_over(state, rows[state]) else shapers:
            listed = [(p, after, shape(reward), *done) for p, after, reward, *done in listed]
        return listed

    scenario = from_function(rows, rows.__getitem__, outcomes, gamma=gamma, title=title)
    chances = np.asarray(getattr(inner, "initial_state_distrib", []), float)
    if chances.shape not in [(0,), (len(rows),)]:
        raise InputError("initial_state_distrib should have one probability for each state")
    scenario = scenario.starting_at(dict(enumerate(chances.tolist())))
    scenario = replace(scenario, notes=(*scenario.notes, *notes))
    if "FrozenLakeEnv" in kinds:
        letters, symbol_at = np.unique(inner.desc, return_inverse=True)
        symbols = tuple(letter.decode().replace("F", ".") for letter in letters)
        grid = Grid(Cells.filling(inner.desc.shape), symbols, symbol_at.reshape(inner.desc.shape))
    elif "CliffWalkingEnv" in kinds:
        grid = Grid(Cells.filling(inner.shape))
    else:
        return scenario
    return replace(scenario, mdp=replace(scenario.mdp, states=grid.cells), grid=grid)


def _wrappers(env: Any) -> tuple[list[Callable[[Any], Any]], list[str]]:
    """What the wrappers do to each reward, innermost first, and notes. Any other is refused."""
    shapers: list[Callable[[Any], Any]] = []
    notes = []
    while env is not getattr(env, "unwrapped", env):
        stepping = _owner(env, "step")
        if stepping == "RewardWrapper" and _owner(env, "reward") == "TransformReward":
            shapers.insert(0, env.reward)
        elif stepping == "TimeLimit":
            notes.append("The environment's time limit is not part of the model.")
        elif stepping not in _HARMLESS_WRAPPERS:
            raise InputError(
                f"the table P leaves out what the wrapper {type(env).__name__} does to each move; "
                "pass env.unwrapped for the model without it"
            )
        env = env.env
    return shapers, notes


def _is_over(state: Any, actions: Mapping[Any, Any]) -> bool:
    """Whether its rows only fill the table: no move is ever made from there, so none is paid."""
    outcomes = [outcome for listed in actions.values() for outcome in listed]
    return all(after == state and not reward and any(done) for _, after, reward, *done in outcomes)


def _check_step(inner: Any, title: str) -> None:
    """Refuse an environment whose moves are known not to follow its table."""
    known = any(kind.__name__ in _ACTIONS for kind in type(inner).__mro__)
    if getattr(inner, "fickle_passenger", False):
        left_out = "the fickle passenger, who can change the destination"
    elif known and _owner(inner, "step") not in _ACTIONS:
        left_out = f"what the step method of {_owner(inner, 'step')} does"
    else:
        return
    raise InputError(
        f"the table P of {title} leaves out {left_out}; "
        "pass env.unwrapped.P for the model without it"
    )


def _owner(thing: Any, method: str) -> str:
    """The name of the class whose own method this is."""
    return next((kind.__name__ for kind in type(thing).__mro__ if method in vars(kind)), "")


def _keyed(items: Any) -> dict[Any, Any]:
    keyed = dict(items if isinstance(items, Mapping) else enumerate(items))
    return {key: keyed[key] for key in in_usual_order(keyed)}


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
    except (ValueError, TypeError):
        raise InputError(f"'{name}' is not an id such as FrozenLake-v1") from None
