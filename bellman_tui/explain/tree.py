"""The backup tree: the one structure behind every diagram, term table and worked solution.

States (○) branch into actions (●), and actions into outcomes (○). A form of the Bellman equation
is a root and a depth. A node's key is its path from the selected state: the place of an action,
then of an outcome, then of an action there. The learner's cursor is such a key.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import networkx as nx
import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.numbers import Array, Number, best_place, denoised, floats, ranked, summed

NodePath = tuple[int, ...]
REST = -1  # the last item of the key of a node that stands for several
_MOST_BRANCHES = 60  # of one node; and above this many in all, only the open node is expanded


class Form(NamedTuple):
    root: str
    leaves: str

    @property
    def title(self) -> str:
        return f"{self.root.upper()} from {self.leaves.upper()}"

    @property
    def depth(self) -> int:
        return 2 if self.root == self.leaves else 1


FORMS = {f"{root}-{leaves}": Form(root, leaves) for root, leaves in ("vv", "vq", "qv", "qq")}


@dataclass(frozen=True)
class Node:
    path: NodePath
    name: str
    value: Number
    state: int  # the state itself, or the one that the action is taken in
    branches: int = 0  # how many it has in this form, whether or not they are in the graph
    reward: Number | None = None  # R(s,a), in the notation that takes it out of the sum
    best: bool = False
    fresh: bool = False  # already rewritten in this in-place sweep
    count: int = 1  # how many siblings it stands for

    @property
    def is_action(self) -> bool:
        return len(self.path) % 2 == 1

    @property
    def is_rest(self) -> bool:
        return self.path[-1:] == (REST,)


class Branch(NamedTuple):
    node: Node
    weight: Number | None  # π or p; None under a max
    reward: Number | None
    term: Number  # what the branch adds to its parent or, under a max, offers it


@dataclass(frozen=True)
class Tree:
    graph: "nx.DiGraph[NodePath]"
    root: Node
    form: Form
    backup: Backup
    stored: str  # which table is stored: "v" or "q"
    now: Number  # the left side, as the table has it; `root.value` is the right side
    cursor: NodePath
    open: NodePath  # the child of the root to show in full when there is room for only one
    split: bool  # written as R(s,a) + γ Σ P·V
    sampled: NodePath | None = None  # the one path that a sampled backup took
    learnt: Number | None = None  # what that backup wrote in place of `now`

    @property
    def by_definition(self) -> bool:
        """The left side is derived by this very equation, so it says nothing about convergence."""
        return self.form.depth == 1 and self.form.root != self.stored

    def on_path(self, key: NodePath, path: NodePath | None) -> bool:
        return path is not None and path[: len(key)] == key

    def node(self, key: NodePath) -> Node | None:
        return self.graph.nodes[key]["node"] if key in self.graph else None

    @cached_property
    def _branches(self) -> dict[NodePath, list[Branch]]:
        nodes = self.graph.nodes
        return {
            key: [Branch(nodes[child]["node"], **edge) for child, edge in children.items()]
            for key, children in self.graph.adjacency()
        }

    def branches(self, node: Node, room: int | None = None) -> list[Branch]:
        """The node's branches. Past `room`, the least important are summed up in one."""
        every = self._branches.get(node.path, [])
        if room is None or len(every) <= room:
            return every
        single = [branch for branch in every if not branch.node.is_rest]
        score = np.array([b.term if b.weight is None else b.weight for b in single], object)
        wanted = [
            i
            for path in (self.cursor, self.sampled, self.open)
            for i, branch in enumerate(single)
            if self.on_path(branch.node.path, path)
        ]
        kept = _most_important(score, wanted, room - 1)
        others = [b for i, b in enumerate(every) if i not in kept]
        weights = None if every[0].weight is None else np.array([b.weight for b in others], object)
        terms, count = np.array([b.term for b in others], object), sum(b.node.count for b in others)
        return [*(single[i] for i in kept), _rest(node, weights, terms, count)]


def _item(array: Array | None, i: int) -> Number | None:
    return None if array is None else array[i]


def _most_important(score: Array, wanted: list[int], room: int) -> list[int]:
    by_score = np.argsort(-ranked(floats(score)), kind="stable")[:room].tolist()
    return sorted(list(dict.fromkeys([*wanted, *by_score]))[: max(room, 0)])


@np.errstate(invalid="ignore")
def _rest(parent: Node, weights: Array | None, terms: Array, count: int) -> Branch:
    term = terms[best_place(terms)] if weights is None else summed(terms)
    node = Node((*parent.path, REST), f"{count} more", term, parent.state, count=count)
    return Branch(node, None if weights is None else weights.sum(), None, term)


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
) -> Tree:
    """The backup of `state` from the values in `estimate`. Q forms take the cursor's action."""
    grower = _Grower(backup, estimate, split, fresh_below, [cursor, sampled or ()])
    mdp, pairs = backup.mdp, backup.mdp.pairs(state)
    now = estimate.v(backup, np.array([state]))[0]
    if not pairs:
        root = grower.add(Node((), mdp.states[state], now, state))
        return Tree(grower.graph, root, form, backup, estimate.kind, now, (), (), split)
    if form.root == "v":
        root = grower.state((), state, form.depth)
    else:
        q = estimate.q(backup, mdp.part([state]))
        action = (sampled or cursor or grower.usual_action(state, q))[0]
        now, root = q[action], grower.action((action,), pairs[action], form.depth)
    return Tree(
        grower.graph, root, form, backup, estimate.kind, now, cursor, grower.open, split, sampled
    )


@dataclass
class _Grower:
    backup: Backup
    estimate: Estimate
    split: bool
    fresh_below: int
    paths: list[NodePath]
    open: NodePath = ()

    def __post_init__(self) -> None:
        self.graph: nx.DiGraph[NodePath] = nx.DiGraph()
        self.mdp = self.backup.mdp

    @cached_property
    def v(self) -> Array:
        return self.estimate.v(self.backup)

    def add(self, node: Node) -> Node:
        self.graph.add_node(node.path, node=node)
        return node

    def usual_action(self, state: int, q: Array) -> NodePath:
        """The best action or, under a policy, its likeliest."""
        policy = self.backup.policy
        score = policy.weights[self.mdp.pairs(state)] if policy else q
        return (best_place(score),)

    def _plan(self, key: NodePath, score: Array, sizes: Array | None) -> list[tuple[int, bool]]:
        """Which branches get nodes, and which of those are expanded."""
        level = len(key)
        wanted = [path[level] for path in self.paths if len(path) > level and path[:level] == key]
        kept = list(range(len(score)))
        if len(score) > _MOST_BRANCHES:
            kept = _most_important(score, wanted, _MOST_BRANCHES)
        if sizes is None:
            return [(i, False) for i in kept]
        worth_opening = np.where(sizes > 0, score, -np.inf)  # nothing follows an ending
        self.open = (*key, _most_important(worth_opening, wanted, 1)[0])
        return [(i, sizes.sum() <= _MOST_BRANCHES or i == self.open[-1]) for i in kept]

    def _attach(
        self,
        parent: Node,
        nodes: list[Node],
        weights: Array | None,
        rewards: Array | None,
        terms: Array,
    ) -> Node:
        self.add(parent)
        places = [node.path[-1] for node in nodes]
        branches = [
            Branch(node, _item(weights, i), _item(rewards, i), terms[i])
            for i, node in zip(places, nodes, strict=True)
        ]
        if len(nodes) < len(terms):
            others = np.delete(np.arange(len(terms)), places)
            left = None if weights is None else weights[others]
            branches.append(_rest(parent, left, terms[others], len(others)))
        for node, weight, reward, term in branches:
            self.graph.add_edge(
                parent.path, self.add(node).path, weight=weight, reward=reward, term=term
            )
        return parent

    @np.errstate(invalid="ignore")
    def state(self, key: NodePath, state: int, depth: int) -> Node:
        """V(s) over its actions. At depth 1 their Q come from the table."""
        mdp, backup, pairs = self.mdp, self.backup, self.mdp.pairs(state)
        part = mdp.part([state])
        leaves = replace(self.estimate, kind="v", table=self.v) if depth == 2 else self.estimate
        q = leaves.q(backup, part)
        pi = backup.policy.weights[pairs] if backup.policy else None
        tied, sizes = leaves.ties(backup, part, q), np.diff(part.first_outcome)
        plan = self._plan(key, q if pi is None else pi, sizes if depth == 2 else None)
        nodes = []
        for i, expand in plan:
            if expand:
                node = self.action((*key, i), pairs[i], 1)
            else:
                node = Node(
                    (*key, i), mdp.action_name(pairs[i]), q[i], state, int(sizes[i]) * (depth - 1)
                )
            nodes.append(replace(node, value=q[i], best=pi is None and bool(tied[i])))
        node = Node(key, mdp.states[state], backup.v_from_q(q, part)[0], state, len(pairs))
        return self._attach(node, nodes, pi, None, q if pi is None else np.where(pi > 0, pi * q, 0))

    @np.errstate(invalid="ignore")
    def action(self, key: NodePath, pair: int, depth: int) -> Node:
        """Q(s,a) over its outcomes. At depth 1 their V come from the table."""
        mdp, backup, gamma = self.mdp, self.backup, self.backup.gamma
        where = slice(*mdp.first_outcome[pair : pair + 2])
        p, r, after, ends = (
            x[where] for x in (mdp.probability, mdp.reward, mdp.next_state, mdp.ends)
        )
        if depth == 2:
            part, v = mdp.part(after), mdp.zeros(len(after))
            v[~mdp.terminal[after]] = backup.v_from_q(self.estimate.q(backup, part), part)
        else:
            v = self.v[after]
        v = np.where(ends, 0, v)
        sizes = (mdp.first_pair[after + 1] - mdp.first_pair[after]) * ~ends
        nodes = []
        for i, expand in self._plan(key, p, sizes if depth == 2 else None):
            name, state = mdp.next_name(where.start + i), int(after[i])
            if expand and sizes[i]:
                self.state((*key, i), state, 1)
            fresh = state < self.fresh_below and not ends[i]
            nodes.append(
                Node((*key, i), name, v[i], state, int(sizes[i]) * (depth - 1), fresh=fresh)
            )
        reward = summed(p * r)
        node = Node(
            key,
            mdp.action_name(pair),
            summed(np.append(p * r, p * v * gamma)),
            int(mdp.pair_state[pair]),
            len(p),
            reward if self.split else None,
        )
        if self.split:
            return self._attach(node, nodes, p, None, p * v)
        return self._attach(node, nodes, p, r, p * denoised(r + v * gamma, abs(r)))
