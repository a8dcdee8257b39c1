"""The nodes and branches of a backup tree, and how several branches fold into one."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bellman_tui.locale import ngettext
from bellman_tui.model.numbers import Array, Number, best_place, floats, ranked, summed
from bellman_tui.model.problem import Problem

NodePath = tuple[int, ...]
REST = -1  # the last item of the path of a node that stands for several


@dataclass(frozen=True)
class Node:
    """A state or an action in the tree, with its value there."""

    path: NodePath
    name: str
    value: Number
    state: int  # the state itself, or the one that the action is taken in
    branches: int = 0  # how many it has in this tree, whether or not they are in the graph
    reward: Number | None = None  # R(s,a), in the notation that takes it out of the sum
    best: bool = False
    fresh: bool = False  # already rewritten in this in-place sweep
    count: int = 1  # how many siblings it stands for

    @property
    def is_action(self) -> bool:
        return is_action_level(len(self.path))

    @property
    def is_rest(self) -> bool:
        return self.path[-1:] == (REST,)


class Branch(NamedTuple):
    """A node as its parent sees it."""

    node: Node
    weight: Number | None  # π or p; None under a max
    reward: Number | None
    term: Number  # what the branch adds to its parent or, under a max, offers it


def is_action_level(level: int) -> bool:
    """A node's level is the length of its path. States and actions take turns."""
    return level % 2 == 1


def on_path(node: Node, path: NodePath | None) -> bool:
    """Whether the path goes through this node, or ends at it."""
    return path is not None and path[: len(node.path)] == node.path


def importance(problem: Problem, weights: Array | None, values: Array) -> Array:
    """How much each branch matters: the likelier the more or, under a max, the better."""
    if weights is not None:
        return weights
    return -values if problem.minimises else values


def most_important(importances: Array, wanted: list[int], count: int) -> list[int]:
    """The places of `count` branches, in order: the wanted ones, then those that matter most."""
    by_importance = np.argsort(-ranked(floats(importances)), kind="stable")[:count].tolist()
    places = list(dict.fromkeys([*wanted, *by_importance]))
    return sorted(places[: max(count, 0)])


@np.errstate(invalid="ignore")  # inf - inf is `undefined`
def rest(problem: Problem, parent: Node, weights: Array | None, terms: Array, count: int) -> Branch:
    """One branch that stands for several: their sum or, under a max, the best of them."""
    if weights is None:
        weight = None
        term = terms[best_place(importance(problem, None, terms))]
    else:
        weight = weights.sum()
        term = summed(terms)
    name = ngettext("{count} more", "{count} more", count).format(count=count)
    node = Node((*parent.path, REST), name, term, parent.state, count=count)
    return Branch(node, weight, None, term)
