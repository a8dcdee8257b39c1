"""Moving the one cursor: between states, and between the terms of a state's backup."""

import numpy as np

from bellman_tui.explain.nodes import is_action_level
from bellman_tui.explain.tree import NodePath, Tree
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid

_COST_OF_SIDEWAYS = 1.5  # a state off to the side seems this much further than one straight ahead


def along_grid(grid: Grid, state: int, right: int, down: int) -> int:
    """The next state that way, over any walls; with none in line, the nearest beside the line."""
    cells = grid.cells
    row = int(cells.row[state])
    column = int(cells.column[state])
    line = cells.state_at[row] if right else cells.state_at[:, column]
    place = column if right else row
    cells_ahead = line[place + 1 :] if right + down > 0 else line[:place][::-1]
    if not len(cells_ahead):
        return state
    states_ahead = cells_ahead[cells_ahead >= 0]
    if len(states_ahead):
        return int(states_ahead[0])
    return nearest_towards(np.column_stack([cells.column, cells.row]), state, right, down)


def nearest_towards(
    positions: Array | list[tuple[float, float]], state: int, right: int, down: int
) -> int:
    """The nearest state that lies that way, or this one if there is none."""
    offsets = np.asarray(positions) - positions[state]
    ahead = offsets @ (right, down)
    aside = np.abs(offsets @ (down, right))
    cost = np.where(ahead > 0, ahead + _COST_OF_SIDEWAYS * aside, np.inf)
    return int(cost.argmin()) if np.isfinite(cost.min()) else state


def fan(mdp: MDP, state: int, path: NodePath) -> range:
    """The pairs or outcomes that branch from the node at this path."""
    items = mdp.pairs(state)
    for level, place in enumerate(path, 1):
        items = _branches_of(mdp, items[place], level)
    return items


def _branches_of(mdp: MDP, item: int, level: int) -> range:
    """A pair's outcomes, or the pairs that follow an outcome."""
    if is_action_level(level):
        return mdp.outcomes(item)
    if mdp.ends[item]:
        return range(0)
    return mdp.pairs(int(mdp.next_state[item]))


def valid(mdp: MDP, state: int, path: NodePath) -> NodePath:
    """As much of the path as exists in this model."""
    items = mdp.pairs(state)
    for level, place in enumerate(path, 1):
        if not 0 <= place < len(items):
            return path[: level - 1]
        items = _branches_of(mdp, items[place], level)
    return path


def _branch_count(tree: Tree, path: NodePath) -> int:
    if len(path) >= tree.leaf_level:
        return 0
    return len(fan(tree.backup.mdp, tree.root.state, path))


def deeper(tree: Tree, path: NodePath, last: bool = False) -> NodePath:
    """The node's first or last branch, or the node itself if it has none."""
    count = _branch_count(tree, path)
    if not count:
        return path
    return (*path, count - 1 if last else 0)


def first_term(tree: Tree) -> NodePath:
    """Where the cursor goes when it enters the diagram or the equation."""
    root = tree.root.path
    if len(tree.cursor) > len(root):
        return tree.cursor[: tree.leaf_level]
    return deeper(tree, tree.open[: len(root) + 1] or root)


def beside(tree: Tree, path: NodePath, step: int, descend: bool) -> NodePath:
    """The next or previous node of this level; past the last of a family, in the next family.

    With `descend`, it goes on down to the level that completes the move.
    """
    final_level = _level_ending_move(tree, path) if descend else len(path)
    for level in range(len(path), len(tree.root.path), -1):
        parent = path[: level - 1]
        place = path[level - 1] + step
        if 0 <= place < _branch_count(tree, parent):
            moved = (*parent, place)
            for _level in range(level, final_level):
                moved = deeper(tree, moved, last=step < 0)
            return moved
    return path


def _level_ending_move(tree: Tree, path: NodePath) -> int:
    """Counted from the root, each move has two levels."""
    levels_down = len(path) - len(tree.root.path)
    return len(path) + levels_down % 2


def in_diagram(tree: Tree, right: int, down: int) -> NodePath:
    """Left and right go along a level; up and down go to a parent and to a first branch."""
    path = first_term(tree)
    if right:
        return beside(tree, path, right, descend=False)
    if down > 0:
        return deeper(tree, path)
    is_just_below_root = len(path) <= len(tree.root.path) + 1
    return path if is_just_below_root else path[:-1]


def in_equation(tree: Tree, right: int, down: int) -> NodePath:
    """Up and down go from row to row; left and right go from family to family."""
    path = first_term(tree)
    if down:
        return beside(tree, path, down, descend=True)
    family = path[: _level_ending_move(tree, path) - 1]
    return beside(tree, family, right, descend=True)
