"""A node's value worked out from the numbers below it, as a textbook would do on one line."""

from dataclasses import dataclass

from bellman_tui.explain.expression import (
    Call,
    Expression,
    Mark,
    Noted,
    Numeral,
    Product,
    Role,
    Sign,
    Spelling,
    StandIn,
    Symbol,
    Words,
    largest,
    reward_numeral,
    total,
)
from bellman_tui.explain.nodes import Branch, Node
from bellman_tui.explain.tree import MOST_LEVELS, Tree, Window


def value_role(node: Node) -> Role:
    return Role.Q if node.is_action else Role.V


def left_side(tree: Tree, state_name: str) -> Call:
    """V(state), or Q(state, action)."""
    if tree.root.is_action:
        return Call(Symbol("Q", Role.Q), (Words(state_name), Words(tree.root.name)))
    return Call(Symbol("V", Role.V), (Words(state_name),))


def complete_depth(tree: Tree) -> int:
    """How many levels down the root's value can be written out with no node left closed."""
    window = Window(tree.root, min(tree.depth, MOST_LEVELS))
    for depth, branches in enumerate(tree.levels(window), 1):
        if any(branch.node.branches and not tree.branches(branch.node) for branch in branches):
            return depth
    return window.depth


@dataclass
class Working:
    """Makes the arithmetic of a tree's nodes."""

    tree: Tree

    def of_node(self, node: Node, depth: int, most: int | None = None) -> Expression:
        """The node's value from what lies `depth` levels down; at 0, from its finished terms.

        Past `most` branches, the least important are one term.
        """
        branches = self.tree.branches(node, most)
        if branches[0].weight is None:
            return largest([self.of_branch(branch, depth) for branch in branches])
        if depth and self._is_plain_average(node, branches):
            values = [Numeral(branch.node.value, Spelling.BRIEF, Role.Q) for branch in branches]
            return _weighted(branches[0], total(values))
        counting = [branch for branch in branches if branch.weight] or branches
        weighted_sum = total([self.of_branch(branch, depth) for branch in counting])
        if node.reward is None:
            return weighted_sum
        return total([reward_numeral(node.reward), self.discounted(weighted_sum)])

    def _is_plain_average(self, node: Node, branches: list[Branch]) -> bool:
        """Whether V from Q has one π for all the actions, which can then stand outside the sum."""
        if self.tree.depth > 1 or node.is_action or branches[-1].node.is_rest:
            return False
        return len(branches) > 1 and len({branch.weight for branch in branches}) == 1

    def of_branch(self, branch: Branch, depth: int) -> Expression:
        """What a branch adds to its parent or, under a max, offers it."""
        node = branch.node
        if not depth or node.is_rest:
            return _finished_term(branch)
        value: Expression
        if depth > 1 and self.tree.branches(node):
            value = self.of_node(node, depth - 1)
        else:
            value = Numeral(node.value, Spelling.BRIEF, value_role(node))
        if branch.reward is not None:
            value = self.of_outcome(node, reward_numeral(branch.reward), value)
        return _weighted(branch, value)

    def of_outcome(self, node: Node, reward: Expression, value: Expression) -> Expression:
        """r + γ V(s′)"""
        return total([reward, self.discounted(value)])

    def discounted(self, value: Expression) -> Expression:
        """γ × value. Where there is more than one level to write, a γ of 1 is left out."""
        gamma = self.tree.backup.gamma
        if gamma == 1 and self.tree.depth > 1:
            return value
        return Product(Numeral(gamma, Spelling.GAMMA, Role.GAMMA, typeset=False), value)


def _weighted(branch: Branch, value: Expression) -> Expression:
    if branch.weight is None or branch.weight == 1:
        return value
    if branch.node.is_action:
        return Product(Numeral(branch.weight, Spelling.SHARE, Role.POLICY), value)
    return Product(Numeral(branch.weight, Spelling.GIVEN, Role.PROBABILITY), value)


def _finished_term(branch: Branch) -> Expression:
    is_under_max = branch.weight is None
    term = Numeral(branch.term, Spelling.BRIEF, Role.Q if is_under_max else Role.PLAIN)
    if not branch.node.is_rest:
        return term
    if is_under_max:
        return StandIn(Mark(Sign.DOTS, Role.ASIDE), term)
    return Noted(term, Words(f" [{branch.node.name}]", Role.ASIDE))
