"""A map and its rules, turned into an MDP."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from bellman_tui.formats.schema import Cell, GridSpec, Slip, read
from bellman_tui.model.build import assemble, check_size
from bellman_tui.model.errors import Faults, InputError
from bellman_tui.model.mdp import EXACT_STATES, MDP
from bellman_tui.model.names import Cells, check_names, parse_cell
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid, Scenario
from bellman_tui.model.segments import offsets
from bellman_tui.model.settings import Setting

MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stay": (0, 0)}
FLOOR, WALL, START = ".", "#", "S"
_TIMING = Setting("When a cell pays.", ("entering", "leaving"))


def map_rows(text: str) -> list[list[str]]:
    """Cells are separated by spaces or, if no row has any, are one character each."""
    rows, count = [], 0
    spaced = bool(re.search(r"\S[^\S\r\n]+\S", text))
    for line in text.splitlines():
        check_size(count + len(line) // 64)
        if cells := line.split() if spaced else list(line.strip()):
            rows.append(cells)
            check_size(count := count + len(cells))
    return rows


def from_grid(raw: Mapping[str, Any], faults: Faults) -> Scenario:
    spec = read(raw, GridSpec, "grid", faults)
    with faults.at("grid.reward_timing"):
        spec.reward_timing = _TIMING.parse(spec.reward_timing)
    slip = read(spec.slip, Slip, "grid.slip", faults)
    legend = {FLOOR: Cell(), WALL: Cell(), START: Cell()}
    legend |= {s: read(cell, Cell, f"grid.cells.{s}", faults) for s, cell in spec.cells.items()}
    if WALL in spec.cells:
        faults.append("grid.cells: # is always a wall; bump_reward sets what hitting it pays")
    if min(slip.sideways, slip.random) < 0 or slip.sideways + slip.random > 1:
        faults.append("grid.slip: the chances must be between 0 and 1, and add up to at most 1")
    symbol_at = _read_map(spec.map, list(legend), faults)
    rows, columns = symbol_at.shape
    if spec.wind and (len(spec.wind) != columns or not all(0 <= w <= rows for w in spec.wind)):
        faults.append(f"grid.wind: expected {columns} whole numbers from 0 to {rows}, one a column")
    is_state = np.array([s != WALL and not cell.sends_to for s, cell in legend.items()])
    cells = Cells(symbol_at.shape, *np.nonzero(is_state[symbol_at]))
    rewards = {symbol: float(cell.reward) for symbol, cell in legend.items() if cell.reward}
    grid = Grid(cells, tuple(legend), symbol_at, rewards)
    for symbol, cell in legend.items():
        with faults.at(f"grid.cells.{symbol}"):
            check_names("symbol", [symbol])
            if cell.terminal + bool(cell.jump) + bool(cell.sends_to) > 1:
                raise InputError("choose one of terminal, jump and sends_to")
            if target := cell.jump or cell.sends_to:
                grid.cells.index(target)
    uses = np.bincount(symbol_at.ravel(), minlength=len(legend))
    unused = [
        symbol for symbol, n in zip(legend, uses, strict=True) if symbol in spec.cells and not n
    ]
    faults += [
        f"grid.cells.{s}: cells go by their symbol on the map, not by position"
        for s in unused
        if parse_cell(s)
    ]
    faults.check()
    starts = grid.cells.state_at[symbol_at == grid.symbols.index(START)]
    return Scenario(
        _Builder(spec, slip, list(legend.values()), grid, symbol_at).mdp(),
        grid=grid,
        starts=tuple(starts[starts >= 0].tolist()),
        reward_timing=spec.reward_timing,
        notes=tuple(f"The symbol '{symbol}' is not on the map." for symbol in unused[:3]),
    )


def _read_map(text: str, symbols: list[str], faults: Faults) -> Array:
    rows, code = map_rows(text), {symbol: i for i, symbol in enumerate(symbols)}
    found = Faults() if rows else Faults(["grid.map is empty"])
    strangers: set[str] = set()
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            found.append(f"grid.map: row r{number} has {len(row)} cells, but r0 has {len(rows[0])}")
        for symbol in sorted(set(row) - code.keys() - strangers)[:5]:
            strangers.add(symbol)
            cell = f"r{number}c{row.index(symbol)}"
            found.append(
                f"grid.map: unknown symbol '{symbol[:20]}' at {cell}; add it to [grid.cells]"
            )
    if found:
        raise InputError(*faults, *found)
    return np.array([np.fromiter(map(code.__getitem__, row), np.int32) for row in rows])


class _Builder:
    """Works on whole columns of states. Rewards stay codes into one short list until the end."""

    def __init__(
        self, spec: GridSpec, slip: Slip, legend: list[Cell], grid: Grid, symbol_at: Array
    ) -> None:
        self.spec, self.slip, self.legend, self.symbol_at = spec, slip, legend, symbol_at
        self.cells, self.wall = grid.cells, grid.symbols.index(WALL)
        self.here = symbol_at[self.cells.row, self.cells.column]
        self.moves = list(MOVES)[: 5 if spec.stay else 4]
        self.leaving = spec.reward_timing == "leaving"
        self.number = object if len(self.cells) <= EXACT_STATES else float
        pays = [spec.step_reward if cell.reward is None else cell.reward for cell in legend]
        self.bump = spec.step_reward if spec.bump_reward is None else spec.bump_reward
        self.rewards = sorted({*pays, spec.step_reward, self.bump})
        self.pays = np.array([self.rewards.index(pay) for pay in pays], np.int32)

    def _targets(self, key: str) -> Array:
        names = (getattr(cell, key) for cell in self.legend)
        return np.array([self.cells.index(name) if name else -1 for name in names], np.int32)

    def _landing(self, move: str) -> tuple[Array, Array]:
        """Where a move really ends from each state, and the code of its reward."""
        down, right = MOVES[move]
        # One solid row and column past the end also serve as row and column -1.
        solid = np.pad(self.symbol_at == self.wall, (0, 1), constant_values=True)
        row, column = self.cells.row, self.cells.column
        bumped = solid[row + down, column + right]
        row, column = row + down * ~bumped, column + right * ~bumped
        if self.spec.wind:
            push = np.array(self.spec.wind)[self.cells.column] - (bumped & (down > 0))
            for gust in range(max(self.spec.wind)):
                row = row - ((push > gust) & ~solid[row - 1, column])
            bumped &= row == self.cells.row
        symbol, state = self.symbol_at[row, column], self.cells.state_at[row, column]
        sent, jump = self._targets("sends_to")[symbol], self._targets("jump")[self.here]
        if self.leaving:
            pay = self.pays[np.where(sent >= 0, symbol, self.here)]
        else:  # a jump pays on the way out, so entering its cell is an ordinary step
            step = self.rewards.index(self.spec.step_reward)
            pay = np.where(self._targets("jump") >= 0, step, self.pays)[symbol]
        if not self.leaving or self.spec.bump_reward is not None:
            pay = np.where(bumped, self.rewards.index(self.bump), pay)
        state = np.where(jump >= 0, jump, np.where(sent >= 0, sent, state))
        return state, np.where(jump >= 0, self.pays[self.here], pay)

    def _chances(self, action: str) -> dict[str, Fraction]:
        """The moves that an action can turn into, the intended one first."""
        chances = {action: Fraction(0)} | dict.fromkeys(
            self.moves, self.slip.random / len(self.moves)
        )
        if action != "stay":
            for side in ("left", "right") if action in ("up", "down") else ("up", "down"):
                chances[side] += self.slip.sideways / 2
        chances[action] += 1 - sum(chances.values())
        return {move: chance for move, chance in chances.items() if chance}

    def mdp(self) -> MDP:
        size = len(self.cells)
        landing = {move: self._landing(move) for move in self.moves}
        terminal = np.array([cell.terminal for cell in self.legend])[self.here]
        slots: list[tuple[Array, Array, Array]] = []  # next state, reward code, probability
        counts = []
        for action in self.moves:
            mine: list[tuple[Array, Array, Array]] = []
            for move, chance in self._chances(action).items():
                state, pay = landing[move]
                p = np.full(size, chance if self.number is object else float(chance), self.number)
                p[terminal] = 0
                for other_state, other_pay, other_p in mine:  # merge with an equal outcome
                    same = np.flatnonzero((state == other_state) & (pay == other_pay))
                    other_p[same] += p[same]
                    p[same] = 0
                mine.append((state, pay, p))
            slots += mine
            counts.append(sum((p != 0).astype(np.int8) for _, _, p in mine))
        exits = terminal & self.leaving
        if exits.any():
            certain = np.array([Fraction(0), Fraction(1)], self.number)[exits.astype(int)]
            slots.append((np.arange(size, dtype=np.int32), self.pays[self.here], certain))
            counts.append(exits)
        state, pay, p = (np.column_stack(column) for column in zip(*slots, strict=True))
        real, count = p != 0, np.column_stack(counts)
        check_size(size, int(count.sum()))
        return assemble(
            self.cells,
            [*self.moves, "exit"][: len(counts)],
            (count > 0).sum(axis=1),
            np.broadcast_to(np.arange(len(counts), dtype=np.int32), count.shape)[count > 0],
            offsets(count[count > 0]),
            state[real],
            p[real],
            np.array([Fraction(reward) for reward in self.rewards], self.number)[pay[real]],
            np.repeat(exits, count.sum(axis=1)),
        )
