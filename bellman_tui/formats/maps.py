"""The [grid] section of a scenario file: its map, its rules and its parameters."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from bellman_tui.formats.grid import FLOOR, START, WALL, MapRules, grid_mdp
from bellman_tui.formats.schema import Cell, GridSpec, Slip, read
from bellman_tui.locale import N_, _, ngettext
from bellman_tui.model.build import check_size
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.names import SYMBOLS, Cells, check_names, parse_cell
from bellman_tui.model.numbers import Array
from bellman_tui.model.parameters import Parameter
from bellman_tui.model.scenario import Grid, Scenario
from bellman_tui.model.settings import Setting

MOST_NOTES = 3  # of one kind
_MOST_UNKNOWN_SYMBOLS = 5  # that are reported in one row
_WIDEST_CELL = 64  # characters; by this a huge line is refused before it is split
_SPACE_BETWEEN_CELLS = re.compile(r"\S[^\S\r\n]+\S")
_TIMING = Setting(N_("When a cell pays."), ("entering", "leaving"))


def map_parameters(section: Mapping[str, Any]) -> list[Parameter]:
    """The rules that can be set by name, with their values as the file spells them."""
    faults = Faults()
    _read_rules(section, faults)
    faults.check()
    slip = section.get("slip", {})
    step_reward = section.get("step_reward", 0)
    return [
        Parameter(
            "step_reward",
            N_("What a move pays unless a cell says otherwise."),
            step_reward,
            path=("grid", "step_reward"),
        ),
        Parameter(
            "bump_reward",
            N_("What a move into a wall or the edge pays."),
            section.get("bump_reward", step_reward),
            path=("grid", "bump_reward"),
        ),
        Parameter(
            "sideways",
            N_("The chance of slipping to one side or the other."),
            slip.get("sideways", 0),
            path=("grid", "slip", "sideways"),
        ),
        Parameter(
            "random",
            N_("The chance that a random action happens instead."),
            slip.get("random", 0),
            path=("grid", "slip", "random"),
        ),
        Parameter(
            "reward_timing",
            N_("Whether a cell pays on entering or on leaving."),
            section.get("reward_timing", "entering"),
            parse=str,  # the word is checked with the rest of the file
            path=("grid", "reward_timing"),
        ),
    ]


def from_grid(section: Mapping[str, Any], faults: Faults) -> Scenario:
    """Read the section. If it or `faults` has any fault, all of them are raised."""
    rules = _read_rules(section, faults)
    symbol_at = _read_map(rules.spec.map, list(rules.legend), faults)
    _check_wind(rules.spec.wind, symbol_at.shape, faults)
    grid = _lay_out(rules.legend, symbol_at)
    for symbol, cell in rules.legend.items():
        with faults.at(f"grid.cells.{symbol}"):
            _check_cell(symbol, cell, grid.cells)
    unused = _unused_symbols(rules, symbol_at)
    for symbol in filter(parse_cell, unused):
        message = _("cells go by their symbol on the map, not by position")
        faults.add(message, f"grid.cells.{symbol}")
    faults.check()

    starts = grid.cells.state_at[symbol_at == grid.symbols.index(START)]
    note = _("The symbol '{symbol}' is not on the map.")
    return Scenario(
        grid_mdp(rules, grid),
        grid=grid,
        starts=tuple(starts[starts >= 0].tolist()),
        reward_timing=rules.spec.reward_timing,
        notes=tuple(note.format(symbol=symbol) for symbol in unused[:MOST_NOTES]),
    )


def _read_rules(section: Mapping[str, Any], faults: Faults) -> MapRules:
    spec = read(section, GridSpec, "grid", faults)
    with faults.at("grid.reward_timing"):
        spec.reward_timing = _TIMING.parse(spec.reward_timing)
    slip = read(spec.slip, Slip, "grid.slip", faults)
    legend = {FLOOR: Cell(), WALL: Cell(), START: Cell()}
    for symbol, cell in spec.cells.items():
        legend[symbol] = read(cell, Cell, f"grid.cells.{symbol}", faults)
    if WALL in spec.cells:
        faults.add(_("# is always a wall; bump_reward sets what hitting it pays"), "grid.cells")
    if min(slip.sideways, slip.random) < 0 or slip.sideways + slip.random > 1:
        faults.add(_("the chances must be between 0 and 1, and add up to at most 1"), "grid.slip")
    return MapRules(spec, slip, legend)


def map_rows(text: str) -> list[list[str]]:
    """The symbols of each row: separated by spaces or, if no row has any, one character each."""
    is_spaced = bool(_SPACE_BETWEEN_CELLS.search(text))
    rows = []
    cell_count = 0
    for line in text.splitlines():
        check_size(cell_count + len(line) // _WIDEST_CELL)
        symbols = line.split() if is_spaced else list(line.strip())
        if symbols:
            rows.append(symbols)
            cell_count += len(symbols)
            check_size(cell_count)
    return rows


def with_symbol(text: str, row: int, column: int, symbol: str) -> str:
    """Change one cell of a map and leave its spacing alone."""
    lines = text.splitlines(keepends=True)
    filled_lines = [number for number, line in enumerate(lines) if line.strip()]
    line = lines[filled_lines[row]]
    pattern = r"\S+" if _SPACE_BETWEEN_CELLS.search(line) else r"\S"
    start, end = list(re.finditer(pattern, line))[column].span()
    lines[filled_lines[row]] = line[:start] + symbol + line[end:]
    return "".join(lines)


def _read_map(text: str, symbols: list[str], faults: Faults) -> Array:
    """For each cell, the place of its symbol in `symbols`."""
    rows = map_rows(text)
    map_faults = _map_faults(rows, set(symbols))
    if map_faults:
        raise InputError(*faults, *map_faults)
    code = {symbol: place for place, symbol in enumerate(symbols)}
    return np.array([np.fromiter(map(code.__getitem__, row), np.int32) for row in rows])


def _map_faults(rows: list[list[str]], known: set[str]) -> Faults:
    faults = Faults()
    if not rows:
        faults.add(_("grid.map is empty"))
    reported: set[str] = set()
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = ngettext(
                "row r{row} has {cells} cell, but r0 has {width}",
                "row r{row} has {cells} cells, but r0 has {width}",
                len(row),
            )
            faults.add(message.format(row=number, cells=len(row), width=len(rows[0])), "grid.map")
        for symbol in sorted(set(row) - known - reported)[:_MOST_UNKNOWN_SYMBOLS]:
            reported.add(symbol)
            cell = f"r{number}c{row.index(symbol)}"
            message = _("unknown symbol '{symbol}' at {cell}; add it to [grid.cells]")
            faults.add(message.format(symbol=symbol[:20], cell=cell), "grid.map")
    return faults


def _check_wind(wind: list[int], shape: tuple[int, ...], faults: Faults) -> None:
    height, width = shape
    fits = len(wind) == width and all(0 <= strength <= height for strength in wind)
    if wind and not fits:
        message = _("expected {width} whole numbers from 0 to {height}, one a column")
        faults.add(message.format(width=width, height=height), "grid.wind")


def _lay_out(legend: Mapping[str, Cell], symbol_at: Array) -> Grid:
    """Every cell is a state, except walls and those that send whoever enters somewhere else."""
    is_state = np.array([symbol != WALL and not cell.sends_to for symbol, cell in legend.items()])
    row, column = np.nonzero(is_state[symbol_at])
    rewards = {symbol: float(cell.reward) for symbol, cell in legend.items() if cell.reward}
    return Grid(Cells(symbol_at.shape, row, column), tuple(legend), symbol_at, rewards)


def _check_cell(symbol: str, cell: Cell, states: Cells) -> None:
    check_names([symbol], SYMBOLS)
    roles = [role for role in (cell.terminal, cell.jump, cell.sends_to) if role]
    if len(roles) > 1:
        raise InputError(_("choose one of terminal, jump and sends_to"))
    target = cell.jump or cell.sends_to
    if target:
        states.index(target)  # which refuses an unknown state


def _unused_symbols(rules: MapRules, symbol_at: Array) -> list[str]:
    """The symbols that the file describes, but that are not on its map."""
    counts = np.bincount(symbol_at.ravel(), minlength=len(rules.legend))
    absent = [symbol for symbol, count in zip(rules.legend, counts, strict=True) if count == 0]
    return [symbol for symbol in absent if symbol in rules.spec.cells]
