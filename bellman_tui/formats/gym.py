"""Models from Gymnasium's transition tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bellman_tui.formats.rules import from_function
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.names import Cells, in_usual_order
from bellman_tui.model.scenario import Grid, Scenario

_Table = dict[Any, dict[Any, Any]]  # the outcomes, by state and action
_RewardChange = Callable[[Any], Any]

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
    title = getattr(getattr(env, "spec", None), "id", _("Gymnasium table"))
    raw_table = _find_table(env, inner, title)
    reward_changes, notes = _read_wrappers(env)
    _check_step(inner, title)
    table = _read_table(raw_table, _known_class(inner))
    scenario = from_function(
        table,
        lambda state: table[state],
        lambda state, action: _outcomes(table, state, action, reward_changes),
        gamma=gamma,
        title=title,
    )
    scenario = scenario.starting_at(_start_chances(inner, len(table)))
    scenario = replace(scenario, notes=(*scenario.notes, *notes))
    grid = _grid_of(inner)
    if grid is None:
        return scenario
    return replace(scenario, mdp=replace(scenario.mdp, states=grid.cells), grid=grid)


def _make(name: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        message = _(
            "Gymnasium is not installed; add it with: pip install gymnasium "
            "(or: pipx inject bellman-tui gymnasium)"
        )
        raise InputError(message) from None
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(str(error)) from None
    except (ValueError, TypeError):
        message = _("'{name}' is not an id such as FrozenLake-v1")
        raise InputError(message.format(name=name)) from None


def _find_table(env: Any, inner: Any, title: str) -> Any:
    if isinstance(env, Mapping | Sequence):
        return env
    if getattr(inner, "P", None) is None:
        message = _(
            "{title} has no transition table (env.unwrapped.P), so its model is not known; "
            "FrozenLake, CliffWalking and Taxi have one"
        )
        raise InputError(message.format(title=title))
    return inner.P


def _read_table(raw_table: Any, known_class: str | None) -> _Table:
    """The table as dictionaries, with the actions' names where they are known."""
    try:
        table = {state: _as_dict(actions) for state, actions in _as_dict(raw_table).items()}
    except TypeError:
        raise InputError(_("the table should be P[state][action] = a list of outcomes")) from None
    if known_class:
        names = _ACTIONS[known_class]
        for state, actions in table.items():
            table[state] = {names[action]: outcomes for action, outcomes in actions.items()}
    return table


def _as_dict(items: Any) -> dict[Any, Any]:
    """A mapping or a list, as a dictionary with its keys in the usual order."""
    by_key = dict(items if isinstance(items, Mapping) else enumerate(items))
    return {key: by_key[key] for key in in_usual_order(by_key)}


def _outcomes(table: _Table, state: Any, action: Any, changes: list[_RewardChange]) -> Any:
    """An action's outcomes, with the rewards that the wrappers would pay."""
    outcomes = table[state][action]
    if not changes or _is_over(state, table[state]):
        return outcomes
    changed = []
    for probability, next_state, reward, *done in outcomes:
        for change in changes:
            reward = change(reward)
        changed.append((probability, next_state, reward, *done))
    return changed


def _is_over(state: Any, actions: Mapping[Any, Any]) -> bool:
    """Whether its rows only fill the table: no move is ever made from there, so none is paid."""
    for outcomes in actions.values():
        for _probability, next_state, reward, *done in outcomes:
            if next_state != state or reward or not any(done):
                return False
    return True


def _start_chances(inner: Any, state_count: int) -> dict[int, float]:
    chances = np.asarray(getattr(inner, "initial_state_distrib", []), float)
    if chances.shape not in [(0,), (state_count,)]:
        raise InputError(_("initial_state_distrib should have one probability for each state"))
    return dict(enumerate(chances.tolist()))


def _grid_of(inner: Any) -> Grid | None:
    known_class = _known_class(inner)
    if known_class == "FrozenLakeEnv":
        shape = inner.desc.shape
        letters, symbol_at = np.unique(inner.desc, return_inverse=True)
        symbols = tuple(letter.decode().replace("F", ".") for letter in letters)
        return Grid(Cells.filling(shape), symbols, symbol_at.reshape(shape))
    if known_class == "CliffWalkingEnv":
        return Grid(Cells.filling(inner.shape))
    return None


def _read_wrappers(env: Any) -> tuple[list[_RewardChange], list[str]]:
    """What the wrappers do to each reward, innermost first, and notes. Any other is refused."""
    reward_changes: list[_RewardChange] = []
    notes = []
    while env is not getattr(env, "unwrapped", env):
        step_class = _defining_class(env, "step")
        if step_class == "RewardWrapper" and _defining_class(env, "reward") == "TransformReward":
            reward_changes.insert(0, env.reward)
        elif step_class == "TimeLimit":
            notes.append(_("The environment's time limit is not part of the model."))
        elif step_class not in _HARMLESS_WRAPPERS:
            message = _(
                "the table P leaves out what the wrapper {wrapper} does to each move; "
                "pass env.unwrapped for the model without it"
            )
            raise InputError(message.format(wrapper=type(env).__name__))
        env = env.env
    return reward_changes, notes


def _check_step(inner: Any, title: str) -> None:
    """Refuse an environment whose moves are known not to follow its table."""
    if getattr(inner, "fickle_passenger", False):
        message = _(
            "the table P of {title} leaves out the fickle passenger, who can change the "
            "destination; pass env.unwrapped.P for the model without it"
        )
        raise InputError(message.format(title=title))
    step_class = _defining_class(inner, "step")
    if _known_class(inner) and step_class not in _ACTIONS:
        message = _(
            "the table P of {title} leaves out what the step method of {subclass} does; "
            "pass env.unwrapped.P for the model without it"
        )
        raise InputError(message.format(title=title, subclass=step_class))


def _known_class(inner: Any) -> str | None:
    """Which of Gymnasium's own environments this is, or is derived from."""
    for base in type(inner).__mro__:
        if base.__name__ in _ACTIONS:
            return base.__name__
    return None


def _defining_class(instance: Any, method: str) -> str:
    """The name of the class whose own method this is."""
    for base in type(instance).__mro__:
        if method in vars(base):
            return base.__name__
    return ""
