"""Moving the one cursor: between states, and between the terms of a state's backup."""

import numpy as np

from bellman_tui.explain.tree import NodePath, Tree
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array
from bellman_tui.model.scenario import Grid


def along_grid(grid: Grid, state: int, right: int, down: int) -> int:
    """The next state that way, over any walls; with none in line, the nearest beside the line."""
    cells = grid.cells
    row, column = int(cells.row[state]), int(cells.column[state])
    line, at = (cells.state_at[row], column) if right else (cells.state_at[:, column], row)
    ahead = line[at + 1 :] if right + down > 0 else line[:at][::-1]
    if len(states := ahead[ahead >= 0]):
        return int(states[0])
    if not len(ahead):
        return state
    return nearest_towards(np.column_stack([cells.column, cells.row]), state, right, down)


def nearest_towards(
    positions: Array | list[tuple[float, float]], state: int, right: int, down: int
) -> int:
    offset = np.asarray(positions) - positions[state]
    ahead, aside = offset @ (right, down), np.abs(offset @ (down, right))
    cost = np.where(ahead > 0, ahead + 1.5 * aside, np.inf)
    return int(cost.argmin()) if np.isfinite(cost.min()) else state


def fan(mdp: MDP, state: int, key: NodePath) -> range:
    """The pairs or outcomes that branch from the node with this key."""
    items = mdp.pairs(state)
    for level, place in enumerate(key):
        item = items[place]
        if level % 2 == 0:
            items = mdp.outcomes(item)
        else:
            items = range(0) if mdp.ends[item] else mdp.pairs(int(mdp.next_state[item]))
    return items


def valid(mdp: MDP, state: int, key: NodePath) -> NodePath:
    """As much of the key as exists in this model."""
    for level, place in enumerate(key):
        if not 0 <= place < len(fan(mdp, state, key[:level])):
            return key[:level]
    return key


def _count(tree: Tree, key: NodePath) -> int:
    deep_enough = len(key) >= len(tree.root.path) + tree.form.depth
    return 0 if deep_enough else len(fan(tree.backup.mdp, tree.root.state, key))


def deeper(tree: Tree, key: NodePath, last: bool = False) -> NodePath:
    count = _count(tree, key)
    return (*key, count - 1 if last else 0) if count else key


def first_term(tree: Tree) -> NodePath:
    """Where the cursor goes when it enters the diagram or the equation."""
    if len(tree.cursor) > len(tree.root.path):
        return tree.cursor[: len(tree.root.path) + tree.form.depth]
    return deeper(tree, tree.open or tree.root.path)


def beside(tree: Tree, key: NodePath, step: int, descend: bool) -> NodePath:
    """The next or previous node; past the last of a family, into the next family."""
    for level in range(len(key), len(tree.root.path), -1):
        place = key[level - 1] + step
        if 0 <= place < _count(tree, key[: level - 1]):
            moved = (*key[: level - 1], place)
            return deeper(tree, moved, last=step < 0) if descend or level < len(key) else moved
    return key


def in_diagram(tree: Tree, right: int, down: int) -> NodePath:
    key = first_term(tree)
    if right:
        return beside(tree, key, right, descend=False)
    return deeper(tree, key) if down > 0 else key[: max(len(key) - 1, len(tree.root.path) + 1)]


def in_equation(tree: Tree, right: int, down: int) -> NodePath:
    key = first_term(tree)
    return beside(
        tree, key if down else key[: len(tree.root.path) + 1], down or right, descend=True
    )
