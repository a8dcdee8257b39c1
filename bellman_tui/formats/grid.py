"""How moves on a map turn out: from its cells and rules to an MDP."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from bellman_tui.formats.schema import Cell, GridSpec, Slip
from bellman_tui.model.build import assemble, check_size
from bellman_tui.model.mdp import EXACT_STATES, MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid
from bellman_tui.model.segments import offsets

# The rows down and the columns to the right that each move goes.
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1), "stay": (0, 0)}
_SIDES = {
    "up": ("left", "right"),
    "down": ("left", "right"),
    "left": ("up", "down"),
    "right": ("up", "down"),
    "stay": (),
}
EXIT = "exit"  # the only action of a terminal cell that pays on leaving
FLOOR = "."
WALL = "#"
START = "S"


@dataclass(frozen=True)
class MapRules:
    """What a [grid] section says of moves and rewards, once it is checked."""

    spec: GridSpec
    slip: Slip
    legend: dict[str, Cell]  # by symbol


class _Landing(NamedTuple):
    """Where one move really ends from each state, and the code of its reward."""

    next_state: Array
    reward_code: Array


class _Outcome(NamedTuple):
    """One outcome of an action, in every state. Its probability is 0 where it cannot happen."""

    next_state: Array
    reward_code: Array
    probability: Array


def names_a_wall(grid: Grid, name: str) -> bool:
    cell = grid.cells.cell_named(name)
    return cell is not None and grid.symbol(*cell) == WALL


def grid_mdp(rules: MapRules, grid: Grid) -> MDP:
    return _Builder(rules, grid).mdp()


class _Builder:
    """Works on all the states at once. Rewards stay codes into one short list until the end."""

    def __init__(self, rules: MapRules, grid: Grid) -> None:
        assert grid.symbol_at is not None
        spec = rules.spec
        legend = list(rules.legend.values())
        self.spec = spec
        self.slip = rules.slip
        self.cells = grid.cells
        self.symbol_at = grid.symbol_at
        self.symbol_of_state = grid.symbol_at[grid.cells.row, grid.cells.column]
        self.moves = [move for move in MOVES if spec.stay or move != "stay"]
        self.pays_on_leaving = spec.reward_timing == "leaving"
        self.dtype = object if len(grid.cells) <= EXACT_STATES else float
        self.terminal = np.array([cell.terminal for cell in legend])[self.symbol_of_state]
        # One solid row and column past the end also serve as row and column -1.
        is_wall = grid.symbol_at == grid.symbols.index(WALL)
        self.solid = np.pad(is_wall, (0, 1), constant_values=True)

        rewards = [spec.step_reward if cell.reward is None else cell.reward for cell in legend]
        bump_reward = spec.step_reward if spec.bump_reward is None else spec.bump_reward
        self.rewards = sorted({*rewards, spec.step_reward, bump_reward})
        self.step_code = self.rewards.index(spec.step_reward)
        self.bump_code = self.rewards.index(bump_reward)

        # These three have an entry for each symbol.
        self.reward_code = np.array([self.rewards.index(reward) for reward in rewards], np.int32)
        self.jump = self._states_named([cell.jump for cell in legend])
        self.sends_to = self._states_named([cell.sends_to for cell in legend])

    def _states_named(self, names: list[str | None]) -> Array:
        return np.array([self.cells.index(name) if name else -1 for name in names], np.int32)

    def mdp(self) -> MDP:
        landings = {move: self._landing(move) for move in self.moves}
        by_action = {action: self._outcomes(action, landings) for action in self.moves}
        exits = self.terminal & self.pays_on_leaving
        if exits.any():
            by_action[EXIT] = [self._exit()]

        # These tables have a row for each state, and a column for each action or outcome.
        outcome_counts = np.column_stack([_count_possible(some) for some in by_action.values()])
        check_size(len(self.cells), int(outcome_counts.sum()))
        has_action = outcome_counts > 0
        action = np.broadcast_to(np.arange(len(by_action), dtype=np.int32), has_action.shape)
        table = _side_by_side(list(by_action.values()))
        possible = table.probability != 0
        rewards = np.array([Fraction(reward) for reward in self.rewards], self.dtype)
        return assemble(
            self.cells,
            list(by_action),
            pair_counts=has_action.sum(axis=1),
            action=action[has_action],
            first_outcome=offsets(outcome_counts[has_action]),
            next_state=table.next_state[possible],
            probability=table.probability[possible],
            reward=rewards[table.reward_code[possible]],
            ends=np.repeat(exits, outcome_counts.sum(axis=1)),
        )

    def _landing(self, move: str) -> _Landing:
        row, column, bumped = self._cell_reached(move)
        symbol = self.symbol_at[row, column]
        sent_to = self.sends_to[symbol]
        is_sent = sent_to >= 0
        next_state = np.where(is_sent, sent_to, self.cells.state_at[row, column])

        if self.pays_on_leaving:
            reward_code = self.reward_code[np.where(is_sent, symbol, self.symbol_of_state)]
        else:
            # A jump pays on the way out, so entering its cell is an ordinary step.
            on_entering = np.where(self.jump >= 0, self.step_code, self.reward_code)
            reward_code = on_entering[symbol]
        if not self.pays_on_leaving or self.spec.bump_reward is not None:
            reward_code = np.where(bumped, self.bump_code, reward_code)

        # From a cell that jumps, every move is that jump.
        jump_to = self.jump[self.symbol_of_state]
        jumps = jump_to >= 0
        return _Landing(
            np.where(jumps, jump_to, next_state),
            np.where(jumps, self.reward_code[self.symbol_of_state], reward_code),
        )

    def _cell_reached(self, move: str) -> tuple[Array, Array, Array]:
        """The row and column after the move and the wind, and whether a wall stopped it."""
        down, right = MOVES[move]
        row = self.cells.row
        column = self.cells.column
        bumped = self.solid[row + down, column + right]
        row = np.where(bumped, row, row + down)
        column = np.where(bumped, column, column + right)
        if self.spec.wind:
            push = np.array(self.spec.wind)[self.cells.column]
            if down > 0:  # a move down still cancels one cell of wind when a wall stops it
                push = np.where(bumped, push - 1, push)
            for gust in range(max(self.spec.wind)):
                blown = (push > gust) & ~self.solid[row - 1, column]
                row = np.where(blown, row - 1, row)
            bumped &= row == self.cells.row
        return row, column, bumped

    def _chances(self, action: str) -> dict[str, Fraction]:
        """The moves that an action can turn into, the intended one first."""
        chances = {action: Fraction(0)}
        for move in self.moves:
            chances[move] = self.slip.random / len(self.moves)
        for side in _SIDES[action]:
            chances[side] += self.slip.sideways / 2
        chances[action] += 1 - sum(chances.values())
        return {move: chance for move, chance in chances.items() if chance}

    def _outcomes(self, action: str, landings: dict[str, _Landing]) -> list[_Outcome]:
        """An outcome for each move that can happen; of two that end alike, the first takes all."""
        outcomes: list[_Outcome] = []
        for move, chance in self._chances(action).items():
            next_state, reward_code = landings[move]
            number = chance if self.dtype is object else float(chance)
            probability = np.full(len(self.cells), number, self.dtype)
            probability[self.terminal] = 0
            for earlier in outcomes:
                alike = (next_state == earlier.next_state) & (reward_code == earlier.reward_code)
                states = np.flatnonzero(alike)
                earlier.probability[states] += probability[states]
                probability[states] = 0
            outcomes.append(_Outcome(next_state, reward_code, probability))
        return outcomes

    def _exit(self) -> _Outcome:
        """A terminal cell pays its reward, and the episode ends there."""
        probability = np.full(len(self.cells), Fraction(0), self.dtype)
        probability[self.terminal] = Fraction(1)
        same_state = np.arange(len(self.cells), dtype=np.int32)
        return _Outcome(same_state, self.reward_code[self.symbol_of_state], probability)


def _count_possible(outcomes: list[_Outcome]) -> Array:
    """How many of one action's outcomes can happen in each state."""
    return np.asarray(sum((outcome.probability != 0).astype(np.int8) for outcome in outcomes))


def _side_by_side(by_action: list[list[_Outcome]]) -> _Outcome:
    """Tables with a row for each state, and a column for each outcome of each action."""
    outcomes = [outcome for of_action in by_action for outcome in of_action]
    return _Outcome(
        np.column_stack([outcome.next_state for outcome in outcomes]),
        np.column_stack([outcome.reward_code for outcome in outcomes]),
        np.column_stack([outcome.probability for outcome in outcomes]),
    )
