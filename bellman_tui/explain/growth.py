"""Growing a backup tree: its values by backing up states, and its nodes only where they are read.

A tree of k moves has exponentially many paths, but all the nodes for one state after one number of
moves have the same value. So the values take one backup for each move and each state reached.
"""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import networkx as nx
import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.explain.nodes import (
    Branch,
    Node,
    NodePath,
    importance,
    is_action_level,
    most_important,
    rest,
)
from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array, Number, denoised, summed

_MOST_BRANCHES = 60  # of one node; the others are folded into one
_SPARE_NODES = 60  # in all, below branches that are neither open nor on a wanted path


def tables_by_move(
    backup: Backup, estimate: Estimate, outcomes: range, leaf_level: int
) -> list[Estimate]:
    """For each move from the root, the table that its Q are worked out from.

    `outcomes` are those that the first move may have. Only the states in reach have values.
    """
    mdp = backup.mdp
    table = estimate
    if not is_action_level(leaf_level):
        table = replace(estimate, kind="v", table=estimate.v(backup))
    tables = [table]
    for part in reversed(_reached(mdp, outcomes, moves=(leaf_level - 1) // 2)):
        v = mdp.zeros()
        v[part.states] = backup.v_from_q(table.q(backup, part), part)
        table = replace(estimate, kind="v", table=v)
        tables.append(table)
    return tables[::-1]


def _reached(mdp: MDP, outcomes: range, moves: int) -> list[Part]:
    """The states that one may be in after one move, after two, and so on."""
    parts: list[Part] = []
    next_states = mdp.next_state[outcomes.start : outcomes.stop]
    while len(parts) < moves:
        is_reached = np.zeros(mdp.size, bool)
        is_reached[next_states] = True
        states = np.flatnonzero(is_reached)
        states = states[~mdp.terminal[states]]
        if parts and np.array_equal(states, parts[-1].states):
            return parts + [parts[-1]] * (moves - len(parts))
        part = mdp.whole if len(states) == len(mdp.live) else mdp.part(states)
        parts.append(part)
        next_states = part.next_state
    return parts


class _Family(NamedTuple):
    """All the branches of one node, as arrays."""

    items: range  # their pairs, or their outcomes
    values: Array
    weights: Array | None
    rewards: Array | None
    terms: Array
    sizes: Array  # how many branches each has in turn
    best: Array | None = None


class _Task(NamedTuple):
    """A node whose branches are to be added."""

    node: Node
    family: _Family
    spare: int  # how many nodes may be added below its branches, unasked
    is_open: bool


@dataclass
class Grower:
    """Adds nodes to a graph from the root down.

    It follows the open path and the wanted paths to their ends, and others while they are few.
    """

    backup: Backup
    tables: list[Estimate]  # by move
    leaf_level: int
    wanted: list[NodePath]  # the first decides what is open
    split: bool
    fresh_below: int
    graph: "nx.DiGraph[NodePath]" = field(default_factory=nx.DiGraph)
    open: NodePath = ()

    @np.errstate(invalid="ignore")  # inf - inf is `undefined`
    def from_state(self, state: int) -> Node:
        """Grow the tree of V(s), and return its root."""
        mdp = self.backup.mdp
        part = mdp.part([state])
        family = self._actions(part, move=0)
        value = self.backup.v_from_q(family.values, part)[0]
        return self._grow(Node((), mdp.states[state], value, state, len(family.items)), family)

    @np.errstate(invalid="ignore")
    def from_action(self, state: int, place: int) -> Node:
        """Grow the tree of Q(s,a), and return its root."""
        mdp = self.backup.mdp
        pair = mdp.pairs(state)[place]
        family = self._outcomes(pair, move=0)
        p, r = _chances_and_rewards(mdp, pair)
        value = summed(np.append(p * r, p * family.values * self.backup.gamma))
        name = mdp.action_name(pair)
        root = Node((place,), name, value, state, len(p), self._reward_taken_out(pair))
        return self._grow(root, family)

    def _grow(self, root: Node, family: _Family) -> Node:
        self.graph.add_node(root.path, node=root)
        # A queue, as a sampled path may be longer than Python lets a function recurse.
        tasks = deque([_Task(root, family, _SPARE_NODES, is_open=True)])
        while tasks:
            tasks.extend(self._add_branches(tasks.popleft()))
        return root

    def _actions(self, part: Part, move: int) -> _Family:
        """The branches of one state: V(s) = Σ π Q, or max Q."""
        backup = self.backup
        pairs = backup.mdp.pairs(int(part.states[0]))
        q = self.tables[move].q(backup, part)
        sizes = np.diff(part.first_outcome)
        if backup.policy is None:
            return _Family(pairs, q, None, None, q, sizes, self.tables[move].ties(backup, part, q))
        pi = backup.policy.weights[pairs.start : pairs.stop]
        return _Family(pairs, q, pi, None, np.where(pi > 0, pi * q, 0), sizes)

    def _outcomes(self, pair: int, move: int) -> _Family:
        """The branches of one action: Q(s,a) = Σ p [r + γ V(s′)]."""
        mdp = self.backup.mdp
        outcomes = mdp.outcomes(pair)
        p, r = _chances_and_rewards(mdp, pair)
        next_states = mdp.next_state[outcomes.start : outcomes.stop]
        ends = mdp.ends[outcomes.start : outcomes.stop]
        v = np.where(ends, 0, self.tables[move].table[next_states])
        sizes = np.where(ends, 0, mdp.first_pair[next_states + 1] - mdp.first_pair[next_states])
        if self.split:
            return _Family(outcomes, v, p, None, p * v, sizes)
        terms = p * denoised(r + v * self.backup.gamma, abs(r))
        return _Family(outcomes, v, p, r, terms, sizes)

    def _family(self, node: Node, item: int) -> _Family:
        move = len(node.path) // 2
        if node.is_action:
            return self._outcomes(item, move)
        return self._actions(self.backup.mdp.part([node.state]), move)

    def _add_branches(self, task: _Task) -> list[_Task]:
        """Add a node's branches, and return those that are to have branches of their own."""
        parent, family = task.node, task.family
        importances = importance(self.backup.problem, family.weights, family.values)
        wanted = self._wanted_places(parent.path)
        places = list(range(len(family.items)))
        if len(places) > _MOST_BRANCHES:
            places = most_important(importances, wanted, _MOST_BRANCHES)

        expanded = self._places_to_expand(task, importances, wanted)
        spare = max(task.spare - int(family.sizes.sum()), 0) // len(places)
        tasks = []
        for place in places:
            is_expanded = place in expanded and family.sizes[place] > 0
            node = self._child(parent, family, place, is_expanded)
            weight = _item(family.weights, place)
            reward = _item(family.rewards, place)
            self._attach(parent, Branch(node, weight, reward, family.terms[place]))
            if is_expanded:
                below = self._family(node, family.items[place])
                tasks.append(_Task(node, below, spare, is_open=node.path == self.open))
        if len(places) < len(family.items):
            self._attach(parent, self._rest(parent, family, places))
        return tasks

    def _wanted_places(self, path: NodePath) -> list[int]:
        """The branches by which the wanted paths leave the node at `path`."""
        level = len(path)
        return [way[level] for way in self.wanted if len(way) > level and way[:level] == path]

    def _places_to_expand(self, task: _Task, importances: Array, wanted: list[int]) -> set[int]:
        """Which branches get branches of their own. The open path grows by one of them."""
        if len(task.node.path) + 1 == self.leaf_level:
            return set()
        sizes = task.family.sizes
        places = set(range(len(sizes)) if sizes.sum() <= task.spare else wanted)
        if task.is_open:
            worth_opening = np.where(sizes > 0, importances, -np.inf)  # nothing follows an ending
            [place] = most_important(worth_opening, wanted, 1)
            self.open = (*task.node.path, place)
            places.add(place)
        return places

    def _child(self, parent: Node, family: _Family, place: int, is_expanded: bool) -> Node:
        mdp = self.backup.mdp
        path = (*parent.path, place)
        item = family.items[place]
        value = family.values[place]
        branches = int(family.sizes[place]) if len(path) < self.leaf_level else 0
        if parent.is_action:
            state = int(mdp.next_state[item])
            is_read_from_table = len(path) >= self.leaf_level - 1 and not mdp.ends[item]
            fresh = is_read_from_table and state < self.fresh_below
            return Node(path, mdp.next_name(item), value, state, branches, fresh=fresh)
        reward = self._reward_taken_out(item) if is_expanded else None
        best = family.best is not None and bool(family.best[place])
        return Node(path, mdp.action_name(item), value, parent.state, branches, reward, best)

    def _reward_taken_out(self, pair: int) -> Number | None:
        if not self.split:
            return None
        p, r = _chances_and_rewards(self.backup.mdp, pair)
        return summed(p * r)

    def _rest(self, parent: Node, family: _Family, kept: list[int]) -> Branch:
        others = np.delete(np.arange(len(family.items)), kept)
        weights = None if family.weights is None else family.weights[others]
        return rest(self.backup.problem, parent, weights, family.terms[others], len(others))

    def _attach(self, parent: Node, branch: Branch) -> None:
        node, weight, reward, term = branch
        self.graph.add_node(node.path, node=node)
        self.graph.add_edge(parent.path, node.path, weight=weight, reward=reward, term=term)


def _chances_and_rewards(mdp: MDP, pair: int) -> tuple[Array, Array]:
    outcomes = slice(mdp.first_outcome[pair], mdp.first_outcome[pair + 1])
    return mdp.probability[outcomes], mdp.reward[outcomes]


def _item(array: Array | None, place: int) -> Number | None:
    return None if array is None else array[place]
