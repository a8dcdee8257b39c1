"""Changes to a model. Each rewrites the scenario's data and reads it again, so it can be saved."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from typing import Any

from bellman_tui.formats.document import (
    completed,
    document_parameters,
    from_document,
    swap_value,
    to_document,
    written,
)
from bellman_tui.formats.grid import FLOOR, START, WALL
from bellman_tui.formats.maps import with_symbol
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.parameters import Parameter
from bellman_tui.model.scenario import Grid, Scenario

_Row = list[Any]  # of a file's transitions, with these places in it
_STATE, _ACTION, _NEXT_STATE, _PROBABILITY, _REWARD, _END = range(6)
_SYMBOL_CODES = range(ord("A"), 0x2000)  # the letters among these can be new symbols


def is_map(scenario: Scenario) -> bool:
    return "grid" in (scenario.document or {})


def _copy_of_data(scenario: Scenario) -> dict[str, Any]:
    return deepcopy(dict(to_document(scenario)))


def _rebuilt(scenario: Scenario, data: Mapping[str, Any]) -> Scenario:
    """The scenario that the changed data gives."""
    try:
        edited = from_document(completed(data), scenario.title)
    except InputError as error:  # the fault is in what was typed, not in a row of some file
        raise InputError(*(fault.without_row() for fault in error.faults)) from None
    return replace(
        edited,
        document=data,
        origin=scenario.origin,
        overridden=scenario.overridden,
        walled_in=scenario.walled_in,
        gamma_assumed=scenario.gamma_assumed,
    )


def map_rules(scenario: Scenario) -> Mapping[str, Parameter]:
    """The parameters that `set_rule` can edit. A generated map has these as well as its own."""
    return document_parameters(to_document(scenario))


def set_rule(scenario: Scenario, key: str, raw: object) -> Scenario:
    """Set one of the map's rules, as an edit that can be saved."""
    parameter = map_rules(scenario)[key]
    data = _copy_of_data(scenario)
    swap_value(data, parameter, parameter.parse(raw))
    overridden = dict(scenario.overridden)
    overridden.pop(key, None)
    return replace(_rebuilt(scenario, data), overridden=overridden)


def without_overrides(scenario: Scenario) -> dict[str, Any]:
    """The scenario's data, with its file's own values in place of those set for this run."""
    data = _copy_of_data(scenario)
    for name, override in scenario.overridden.items():
        swap_value(data, scenario.parameters[name], override.in_file)
    return data


def without_terminals(scenario: Scenario) -> Scenario:
    """The same map, with no cell that ends the episode."""
    data = _copy_of_data(scenario)
    for cell in data["grid"].get("cells", {}).values():
        cell.pop("terminal", None)
    return _rebuilt(scenario, data)


def cell_at(scenario: Scenario, row: int, column: int) -> dict[str, Any]:
    """What the file says of the symbol in this cell."""
    assert scenario.grid
    legend = to_document(scenario)["grid"].get("cells", {})
    return dict(legend.get(scenario.grid.symbol(row, column), {}))


def toggle_wall(scenario: Scenario, row: int, column: int) -> Scenario:
    """Build a wall in this cell, or remove the one that is there."""
    assert scenario.grid
    old_symbol = scenario.grid.symbol(row, column)
    walled_in = dict(scenario.walled_in)
    if old_symbol == WALL:
        symbol = walled_in.pop((row, column), FLOOR)  # a start or a goal comes back
    else:
        symbol = WALL
        walled_in[row, column] = old_symbol
    data = _copy_of_data(scenario)
    data["grid"]["map"] = with_symbol(data["grid"]["map"], row, column, symbol)
    return replace(_rebuilt(scenario, data), walled_in=walled_in)


def set_cell(scenario: Scenario, row: int, column: int, **changes: object) -> Scenario:
    """Change a cell's `reward` or `terminal`, without touching others that share its symbol."""
    grid = scenario.grid
    assert grid and grid.symbol_at is not None
    cell = cell_at(scenario, row, column) | changes
    if "reward" in changes:
        cell["reward"] = written(parse_number(changes["reward"]))
    symbol = grid.symbol(row, column)
    is_shared = (grid.symbol_at == grid.symbol_at[row, column]).sum() > 1
    if symbol == START and is_shared:
        raise InputError(_("every start cell is S, so one cannot change alone and stay a start"))

    data = _copy_of_data(scenario)
    legend = data["grid"].setdefault("cells", {})
    if symbol == FLOOR or is_shared:
        cell = {key: value for key, value in cell.items() if value is not False}
        symbol = _symbol_for(cell, legend, grid)
    if symbol != FLOOR:
        legend[symbol] = cell
    data["grid"]["map"] = with_symbol(data["grid"]["map"], row, column, symbol)
    return _rebuilt(scenario, data)


def _symbol_for(cell: dict[str, Any], legend: dict[str, Any], grid: Grid) -> str:
    """A symbol that means just such a cell already, or else the first letter that is free."""
    for symbol, meaning in {FLOOR: {}, **legend}.items():
        if meaning == cell and symbol != START:
            return symbol
    letters = filter(str.isalpha, map(chr, _SYMBOL_CODES))
    return next(letter for letter in letters if letter not in grid.symbols)


def set_outcomes(
    scenario: Scenario,
    pair: int,
    probabilities: Sequence[object] | None = None,
    rewards: Sequence[object] | None = None,
) -> Scenario:
    """Replace the probabilities or the rewards of one action's outcomes, in the model's order."""
    data = _copy_of_data(scenario)
    groups = _rows_by_outcome(scenario.mdp, pair, data["graph"]["transitions"])
    for numbers in (probabilities, rewards):
        if numbers is not None and len(numbers) != len(groups):
            message = _("expected {outcomes} numbers, one for each outcome")
            raise InputError(message.format(outcomes=len(groups)))
    if probabilities is not None:
        for rows, probability in zip(groups, probabilities, strict=True):
            _share_out(parse_number(probability), rows)
    if rewards is not None:
        for rows, reward in zip(groups, rewards, strict=True):
            for row in rows:
                _set_number(row, _REWARD, parse_number(reward))
    return replace(_rebuilt(scenario, data), grid=scenario.grid)


def _rows_by_outcome(mdp: MDP, pair: int, transitions: list[_Row]) -> list[list[_Row]]:
    """The rows behind each outcome. Reading adds up rows that agree, so there can be several."""
    state = mdp.states[int(mdp.pair_state[pair])]
    action = mdp.action_name(pair)
    rows = [row for row in transitions if str(row[_STATE]) == state and str(row[_ACTION]) == action]
    groups = []
    for outcome in mdp.outcomes(pair):
        groups.append([row for row in rows if _is_row_of(mdp, outcome, row)])
    return groups


def _is_row_of(mdp: MDP, outcome: int, row: _Row) -> bool:
    next_state = int(mdp.next_state[outcome])
    if str(row[_NEXT_STATE]) != mdp.states[next_state]:
        return False
    if float(parse_number(row[_REWARD])) != mdp.reward[outcome]:
        return False
    is_marked_end = "end" in row[_END:]
    return bool(mdp.terminal[next_state] or is_marked_end == mdp.ends[outcome])


def _share_out(probability: Fraction, rows: list[_Row]) -> None:
    """Give these rows this probability between them, in the proportions that they have."""
    shares = [parse_number(row[_PROBABILITY]) for row in rows]
    total = sum(shares)
    for row, share in zip(rows, shares, strict=True):
        _set_number(row, _PROBABILITY, probability * share / total)


def _set_number(row: _Row, place: int, number: Fraction) -> None:
    """A number that stays the same keeps its spelling."""
    if number != parse_number(row[place]):
        row[place] = written(number)
