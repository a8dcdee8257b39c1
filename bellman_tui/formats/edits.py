"""Changes to a model. Each rewrites the scenario's data and reads it again, so it can be saved."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from bellman_tui.formats.document import from_document, to_document, written
from bellman_tui.formats.grid import FLOOR, START, WALL, map_rows
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.scenario import Scenario

GRID_RULES = {
    "step_reward": "What a move pays unless a cell says otherwise.",
    "bump_reward": "What a move into a wall or the edge pays.",
    "sideways": "The chance of slipping to one side or the other.",
    "random": "The chance that a random action happens instead.",
    "reward_timing": "Whether a cell pays on entering or on leaving.",
}
_NEXT_STATE, _PROBABILITY, _REWARD = 2, 3, 4  # their places in a row of transitions


def is_map(scenario: Scenario) -> bool:
    return "grid" in (scenario.document or {})


def _rebuilt(scenario: Scenario, data: Mapping[str, Any]) -> Scenario:
    """Read the changed data."""
    try:
        edited = from_document(completed(data), scenario.title)
    except InputError as error:  # the fault is in what was typed, not in a row of some file
        faults = (re.sub(r"^graph.transitions row \d+: ", "", each) for each in error.faults)
        raise InputError(*faults) from None
    return replace(
        edited,
        document=data,
        origin=scenario.origin,
        overridden=scenario.overridden,
        walled_in=scenario.walled_in,
        gamma_assumed=scenario.gamma_assumed,
    )


def completed(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """The data, with each policy made uniform in any state that an edit has added."""
    if all("*" in rules for rules in data.get("policies", {}).values()):
        return data
    mdp = from_document({key: data[key] for key in ("grid", "graph") if key in data}).mdp
    deciding = {name for state, name in enumerate(mdp.states) if len(mdp.pairs(state)) > 1}
    policies = {
        name: rules if "*" in rules or deciding <= rules.keys() else rules | {"*": "uniform"}
        for name, rules in data["policies"].items()
    }
    return {**data, "policies": policies}


def _copy(scenario: Scenario) -> dict[str, Any]:
    return deepcopy(dict(to_document(scenario)))


def rule_value(scenario: Scenario, key: str) -> object:
    grid = to_document(scenario)["grid"]
    default = {"reward_timing": "entering", "bump_reward": grid.get("step_reward", 0)}.get(key, 0)
    return grid.get("slip", {}).get(key, grid.get(key, default))


def _table_of(data: dict[str, Any], key: str) -> dict[str, Any]:
    """The table that holds one of GRID_RULES."""
    grid: dict[str, Any] = data["grid"]
    return grid.setdefault("slip", {}) if key in ("sideways", "random") else grid


def set_rule(scenario: Scenario, key: str, raw: object) -> Scenario:
    """Set one of GRID_RULES, as an edit that can be saved."""
    data = _copy(scenario)
    _table_of(data, key)[key] = raw if key == "reward_timing" else written(parse_number(raw))
    overridden = {other: both for other, both in scenario.overridden.items() if other != key}
    return replace(_rebuilt(scenario, data), overridden=overridden)


def override_rules(scenario: Scenario, parameters: Mapping[str, object]) -> Scenario:
    """Set some of GRID_RULES for this run only."""
    data, overridden = _copy(scenario), {}
    for key, raw in parameters.items():
        table = _table_of(data, key)
        overridden[key] = raw, table.get(key)
        table[key] = raw if key == "reward_timing" else written(parse_number(raw))
    return replace(_rebuilt(scenario, data), overridden=overridden)


def without_overrides(scenario: Scenario) -> dict[str, Any]:
    """The scenario's data, with its file's own rules in place of those set for this run."""
    data = _copy(scenario)
    for key, (_, own) in scenario.overridden.items():
        table = _table_of(data, key)
        if own is None:
            del table[key]
        else:
            table[key] = own
    return data


def without_terminals(scenario: Scenario) -> Scenario:
    data = _copy(scenario)
    for cell in data["grid"].get("cells", {}).values():
        cell.pop("terminal", None)
    return _rebuilt(scenario, data)


def cell_at(scenario: Scenario, row: int, column: int) -> dict[str, Any]:
    assert scenario.grid
    cells = to_document(scenario)["grid"].get("cells", {})
    return dict(cells.get(scenario.grid.symbol(row, column), {}))


def _with_symbol(text: str, row: int, column: int, symbol: str) -> str:
    """Change one cell of a map and leave its spacing alone."""
    lines = text.splitlines(keepends=True)
    at = [i for i, line in enumerate(lines) if line.strip()][row]
    spaced = len(lines[at].split()) == len(map_rows(lines[at])[0])
    span = list(re.finditer(r"\S+" if spaced else r"\S", lines[at]))[column]
    lines[at] = lines[at][: span.start()] + symbol + lines[at][span.end() :]
    return "".join(lines)


def toggle_wall(scenario: Scenario, row: int, column: int) -> Scenario:
    assert scenario.grid
    data = _copy(scenario)
    walled_in, now = dict(scenario.walled_in), scenario.grid.symbol(row, column)
    if now == WALL:
        symbol = walled_in.pop((row, column), FLOOR)  # a start or a goal comes back
    else:
        symbol, walled_in[row, column] = WALL, now
    data["grid"]["map"] = _with_symbol(data["grid"]["map"], row, column, symbol)
    return replace(_rebuilt(scenario, data), walled_in=walled_in)


def set_cell(scenario: Scenario, row: int, column: int, **changes: object) -> Scenario:
    """Change a cell's `reward` or `terminal`, without touching others that share its symbol."""
    grid, data = scenario.grid, _copy(scenario)
    assert grid and grid.symbol_at is not None
    cell = cell_at(scenario, row, column) | changes
    if "reward" in changes:
        cell["reward"] = written(parse_number(changes["reward"]))
    legend, symbol = data["grid"].setdefault("cells", {}), grid.symbol(row, column)
    alone = (grid.symbol_at == grid.symbol_at[row, column]).sum() == 1
    if symbol == START and not alone:
        raise InputError("every start cell is S, so one cannot change alone and stay a start")
    if symbol == FLOOR or not alone:
        cell = {key: value for key, value in cell.items() if value is not False}
        known = {FLOOR: {}} | legend
        fresh = (c for c in map(chr, range(65, 0x2000)) if c.isalpha() and c not in grid.symbols)
        symbol = next((s for s in known if known[s] == cell and s != START), None) or next(fresh)
    if symbol != FLOOR:
        legend[symbol] = cell
    data["grid"]["map"] = _with_symbol(data["grid"]["map"], row, column, symbol)
    return _rebuilt(scenario, data)


def set_outcomes(
    scenario: Scenario,
    pair: int,
    probabilities: Sequence[object] | None = None,
    rewards: Sequence[object] | None = None,
) -> Scenario:
    """Replace the probabilities or the rewards of one action's outcomes, in the model's order."""
    mdp, data = scenario.mdp, _copy(scenario)
    outcomes = mdp.outcomes(pair)
    if any(given is not None and len(given) != len(outcomes) for given in (probabilities, rewards)):
        raise InputError(f"expected {len(outcomes)} numbers, one for each outcome")
    key = [mdp.states[int(mdp.pair_state[pair])], mdp.action_name(pair)]
    mine = [row for row in data["graph"]["transitions"] if [str(row[0]), str(row[1])] == key]
    # Reading adds up rows that agree, so an outcome can stand for several. They all stay.
    groups = [[row for row in mine if _is_row_of(mdp, outcome, row)] for outcome in outcomes]
    for rows, raw in zip(groups, probabilities or (), strict=False):
        total = sum(parse_number(row[_PROBABILITY]) for row in rows)
        for row in rows:
            _set(row, _PROBABILITY, parse_number(raw) * parse_number(row[_PROBABILITY]) / total)
    for rows, raw in zip(groups, rewards or (), strict=False):
        for row in rows:
            _set(row, _REWARD, parse_number(raw))
    return replace(_rebuilt(scenario, data), grid=scenario.grid)


def _is_row_of(mdp: MDP, outcome: int, row: list[Any]) -> bool:
    after = int(mdp.next_state[outcome])
    return (
        str(row[_NEXT_STATE]) == mdp.states[after]
        and float(parse_number(row[_REWARD])) == mdp.reward[outcome]
        and (mdp.terminal[after] or ("end" in row[_REWARD + 1 :]) == mdp.ends[outcome])
    )


def _set(row: list[Any], column: int, number: Fraction) -> None:
    """A number that stays the same keeps its spelling."""
    if number != parse_number(row[column]):
        row[column] = written(number)
