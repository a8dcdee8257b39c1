"""The backup tree: the one structure behind every diagram, term table and worked solution.

States (○) branch into actions (●), and actions into outcomes (○). A form of the Bellman equation
says which of the two is the root and which the leaves are. One move makes the equation itself;
with each further move, every leaf is replaced by its own backup.

A node's path leads to it from the selected state: the place of an action, then of an outcome, then
of an action there, and so on. The learner's cursor is such a path.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.explain.growth import Grower, tables_by_move
from bellman_tui.explain.nodes import (
    Branch,
    Node,
    NodePath,
    importance,
    most_important,
    rest,
)
from bellman_tui.locale import _
from bellman_tui.model.numbers import Array, Number, best_place

__all__ = ["FEWEST_LEVELS", "FORMS", "MOST_LEVELS", "Form", "NodePath", "Tree", "Window", "grow"]

FEWEST_LEVELS = 2  # in a window: one whole move
MOST_LEVELS = 6  # that anybody can take in at once


class Form(NamedTuple):
    """A form of the Bellman equation: which value it gives, from which. Each is "v" or "q"."""

    root: str
    leaves: str

    @property
    def title(self) -> str:
        return _("{root} from {leaves}").format(root=self.root.upper(), leaves=self.leaves.upper())


FORMS = {"v-v": Form("v", "v"), "v-q": Form("v", "q"), "q-v": Form("q", "v"), "q-q": Form("q", "q")}


class Window(NamedTuple):
    """The part of a tree that is shown: some levels below one node."""

    top: Node
    depth: int


@dataclass(frozen=True)
class Tree:
    """One state's backup. The graph holds the nodes worth showing; all their values are true."""

    graph: "nx.DiGraph[NodePath]"
    root: Node
    form: Form
    moves: int
    backup: Backup
    stored: str  # which table is stored: "v" or "q"
    now: Number  # the left side, as the table has it; `root.value` is the right side
    split: bool  # written as R(s,a) + γ Σ P·V
    cursor: NodePath = ()
    open: NodePath = ()  # through the nodes to show in full, when only one of a family can be
    sampled: NodePath | None = None  # the one path that a sampled backup took
    learnt: Number | None = None  # what that backup wrote in place of `now`

    @property
    def depth(self) -> int:
        """How many levels lie below the root."""
        return _depth(self.form, self.moves)

    @property
    def leaf_level(self) -> int:
        """The length of a leaf's path."""
        return len(self.root.path) + self.depth

    @property
    def by_definition(self) -> bool:
        """The left side is derived by this very equation, so it says nothing about convergence."""
        return self.depth == 1 and self.form.root != self.stored

    def node(self, path: NodePath) -> Node | None:
        return self.graph.nodes[path]["node"] if path in self.graph else None

    @cached_property
    def _branches(self) -> dict[NodePath, list[Branch]]:
        nodes = self.graph.nodes
        return {
            path: [Branch(nodes[child]["node"], **edge) for child, edge in children.items()]
            for path, children in self.graph.adjacency()
        }

    def branches(self, node: Node, most: int | None = None) -> list[Branch]:
        """The node's branches. Past `most`, the least important are folded into one."""
        branches = self._branches.get(node.path, [])
        if most is None or len(branches) <= most:
            return branches
        problem = self.backup.problem
        single = [branch for branch in branches if not branch.node.is_rest]
        importances = importance(problem, _weights(single), _terms(single))
        kept = most_important(importances, self._wanted_places(single), most - 1)
        others = [branch for place, branch in enumerate(branches) if place not in kept]
        count = sum(branch.node.count for branch in others)
        folded = rest(problem, node, _weights(others), _terms(others), count)
        return [*(single[place] for place in kept), folded]

    def _wanted_places(self, branches: list[Branch]) -> list[int]:
        """Which of these siblings lie on the cursor's, the sampled and the open path."""
        level = len(branches[0].node.path)
        places = {branch.node.path: place for place, branch in enumerate(branches)}
        wanted = [path[:level] for path in (self.cursor, self.sampled or (), self.open)]
        return [places[path] for path in wanted if path in places]

    def levels(self, window: Window) -> list[list[Branch]]:
        """The graph's branches at each level of the window. Levels past every ending are empty."""
        levels = [self.branches(window.top)]
        while len(levels) < window.depth:
            below = []
            for branch in levels[-1]:
                below += self.branches(branch.node)
            levels.append(below)
        return levels

    def window(self, most_levels: int = MOST_LEVELS) -> Window:
        """The whole tree if it has few enough levels; else whole moves, down to the cursor's."""
        most_levels = min(max(most_levels, FEWEST_LEVELS), MOST_LEVELS)
        if self.depth <= most_levels:
            return Window(self.root, self.depth)
        depth = most_levels - most_levels % 2
        cursor = self.cursor[: self.leaf_level]
        skipped = max(len(cursor) - len(self.root.path) - depth, 0)
        skipped += skipped % 2
        top = self.node(cursor[: len(self.root.path) + skipped]) or self.root
        return Window(top, min(depth, self.leaf_level - len(top.path)))


def _depth(form: Form, moves: int) -> int:
    return 2 * moves if form.root == form.leaves else 2 * moves - 1


def _weights(branches: list[Branch]) -> Array | None:
    if branches[0].weight is None:
        return None
    return np.array([branch.weight for branch in branches], object)


def _terms(branches: list[Branch]) -> Array:
    return np.array([branch.term for branch in branches], object)


def grow(
    backup: Backup,
    estimate: Estimate,
    state: int,
    form: Form,
    cursor: NodePath = (),
    *,
    split: bool = False,
    fresh_below: int = 0,
    sampled: NodePath | None = None,
    moves: int = 1,
) -> Tree:
    """The backup of `state` from the values in `estimate`. Q forms take the cursor's action."""
    mdp = backup.mdp
    pairs = mdp.pairs(state)
    if not pairs:
        return _terminal_tree(backup, estimate, state, form, moves, split)

    def grower_through(first_pairs: range, leaf_level: int) -> Grower:
        outcomes = range(mdp.first_outcome[first_pairs.start], mdp.first_outcome[first_pairs.stop])
        tables = tables_by_move(backup, estimate, outcomes, leaf_level)
        return Grower(backup, tables, leaf_level, [cursor, sampled or ()], split, fresh_below)

    if form.root == "v":
        now = estimate.v(backup, np.array([state]))[0]
        grower = grower_through(pairs, _depth(form, moves))
        root = grower.from_state(state)
    else:
        q = estimate.q(backup, mdp.part([state]))
        chosen = sampled or cursor
        place = chosen[0] if chosen else _usual_action(backup, pairs, q)
        now = q[place]
        grower = grower_through(pairs[place : place + 1], 1 + _depth(form, moves))
        root = grower.from_action(state, place)
    graph = grower.graph
    stored = estimate.kind
    return Tree(graph, root, form, moves, backup, stored, now, split, cursor, grower.open, sampled)


def _terminal_tree(
    backup: Backup, estimate: Estimate, state: int, form: Form, moves: int, split: bool
) -> Tree:
    value = estimate.v(backup, np.array([state]))[0]
    root = Node((), backup.mdp.states[state], value, state)
    graph: nx.DiGraph[NodePath] = nx.DiGraph()
    graph.add_node(root.path, node=root)
    return Tree(graph, root, form, moves, backup, estimate.kind, value, split)


def _usual_action(backup: Backup, pairs: range, q: Array) -> int:
    """The place of the best action or, under a policy, of its likeliest."""
    pi = backup.policy.weights[pairs] if backup.policy else None
    return best_place(importance(backup.problem, pi, q))
