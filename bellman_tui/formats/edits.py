"""Changes to a model. Each rewrites the scenario's data and reads it again, so it can be saved."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from bellman_tui.formats.document import from_document, to_document, written
from bellman_tui.formats.grid import FLOOR, START, WALL, map_rows
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import parse_number
from bellman_tui.model.scenario import Scenario

GRID_RULES = {
    "step_reward": "What a move pays unless a cell says otherwise.",
    "bump_reward": "What a move into a wall or the edge pays.",
    "sideways": "The chance of slipping to one side or the other.",
    "random": "The chance that a random action happens instead.",
    "reward_timing": "Whether a cell pays on entering or on leaving.",
}


def is_map(scenario: Scenario) -> bool:
    return "grid" in (scenario.document or {})


def _rebuilt(scenario: Scenario, data: Mapping[str, Any]) -> Scenario:
    """Read the changed data, dropping what it says of states and actions that are gone."""
    try:
        mdp = from_document({key: data[key] for key in ("grid", "graph") if key in data}).mdp
    except InputError as error:  # the fault is in what was typed, not in a row of some file
        faults = (re.sub(r"^graph.transitions row \d+: ", "", each) for each in error.faults)
        raise InputError(*faults) from None

    def live(name: str) -> bool:
        state = mdp.states.find(name)
        return state is not None and not mdp.terminal[state]

    def fits(name: str, rule: Any) -> bool:
        if not live(name):
            return name == "*"
        actions = {mdp.action_name(pair) for pair in mdp.pairs(mdp.states.index(name))}
        return {*(rule if isinstance(rule, dict) else [str(rule)])} <= actions

    data = dict(data)
    for name, rules in data.get("policies", {}).items():
        kept = {state: rule for state, rule in rules.items() if fits(state, rule)}
        if "*" not in kept and any(
            len(mdp.pairs(i)) > 1 and state not in kept for i, state in enumerate(mdp.states)
        ):
            kept["*"] = "uniform"
        data["policies"] = data["policies"] | {name: kept}
    if isinstance(data.get("initial"), dict):
        data["initial"] = {state: value for state, value in data["initial"].items() if live(state)}
    if "labels" in data:
        labels = data["labels"].items()
        data["labels"] = {s: label for s, label in labels if mdp.states.find(s) is not None}
    select = data.get("settings", {}).get("select")
    if select is not None and mdp.states.find(str(select)) is None:
        data["settings"] = {
            key: value for key, value in data["settings"].items() if key != "select"
        }
    edited = from_document(data, scenario.title)
    return replace(edited, origin=scenario.origin, gamma_assumed=scenario.gamma_assumed)


def _copy(scenario: Scenario) -> dict[str, Any]:
    return deepcopy(dict(to_document(scenario)))


def rule_value(scenario: Scenario, key: str) -> object:
    grid = to_document(scenario)["grid"]
    default = {"reward_timing": "entering", "bump_reward": grid.get("step_reward", 0)}.get(key, 0)
    return grid.get("slip", {}).get(key, grid.get(key, default))


def set_rule(scenario: Scenario, key: str, raw: object) -> Scenario:
    """Set one of GRID_RULES."""
    data = _copy(scenario)
    table = data["grid"].setdefault("slip", {}) if key in ("sideways", "random") else data["grid"]
    table[key] = raw if key == "reward_timing" else written(parse_number(raw))
    return _rebuilt(scenario, data)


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
    symbol = FLOOR if scenario.grid.symbol(row, column) == WALL else WALL
    data["grid"]["map"] = _with_symbol(data["grid"]["map"], row, column, symbol)
    return _rebuilt(scenario, data)


def set_cell(scenario: Scenario, row: int, column: int, **changes: object) -> Scenario:
    """Change a cell's `reward` or `terminal`, without touching others that share its symbol."""
    grid, data = scenario.grid, _copy(scenario)
    assert grid and grid.symbol_at is not None
    cell = cell_at(scenario, row, column) | changes
    if "reward" in changes:
        cell["reward"] = written(parse_number(changes["reward"]))
    if not cell.get("terminal"):
        cell.pop("terminal", None)
    legend, symbol = data["grid"].setdefault("cells", {}), grid.symbol(row, column)
    alone = (grid.symbol_at == grid.symbol_at[row, column]).sum() == 1
    if symbol == FLOOR or not alone:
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
    key = [mdp.states[int(mdp.pair_state[pair])], mdp.action_name(pair)]
    rows = data["graph"]["transitions"]
    mine = [i for i, row in enumerate(rows) if [str(row[0]), str(row[1])] == key]
    if len(mine) != len(outcomes):  # rows were merged or dropped on reading
        merged = to_document(replace(scenario, document=None))["graph"]["transitions"]
        rows[mine[0] :] = merged[outcomes.start : outcomes.stop] + [
            row for i, row in enumerate(rows) if i > mine[0] and i not in mine
        ]
        mine = list(range(mine[0], mine[0] + len(outcomes)))
    for column, given in (3, probabilities), (4, rewards):
        if given is not None and len(given) != len(mine):
            raise InputError(f"expected {len(mine)} numbers, one for each outcome")
        for i, raw in zip(mine, given or (), strict=False):
            if parse_number(raw) != parse_number(rows[i][column]):
                rows[i][column] = written(parse_number(raw))
    edited = _rebuilt(scenario, data)
    return replace(edited, grid=scenario.grid)
