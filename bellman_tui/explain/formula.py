"""A tree's equation in symbols, built from the same two halves as the tree."""

from dataclasses import dataclass

from bellman_tui.explain.expression import (
    Call,
    Equation,
    Expression,
    Mark,
    Over,
    Product,
    Role,
    Sign,
    Symbol,
    one_step,
)
from bellman_tui.explain.nodes import is_action_level
from bellman_tui.explain.tree import Tree

GAMMA = Symbol("γ", Role.GAMMA)
_MOVES_IN_FULL = 2  # the moves after these are written as …
_MOST_PRIMES = 2


def after_moves(letter: str, moves: int, role: Role = Role.PLAIN) -> Symbol:
    """s, s′, s′′, s₃ and so on: the state, action or reward so many moves from the root."""
    if moves > _MOST_PRIMES:
        return Symbol(letter, role, index=moves)
    return Symbol(letter, role, primes=moves)


def value_symbol(level: int, sweep: int | None = None) -> Call:
    """V(s), Q(s,a), V(s′) and so on: the value of a node at this level of a tree."""
    state = after_moves("s", level // 2)
    if is_action_level(level):
        return Call(Symbol("Q", Role.Q, index=sweep), (state, after_moves("a", level // 2)))
    return Call(Symbol("V", Role.V, index=sweep), (state,))


def formula(tree: Tree, sign: Sign = Sign.EQUALS, sweep: int | None = None) -> Equation:
    """With `sweep`, the tables carry their sweep numbers."""
    # The form decides, as a terminal state's tree has no action to be the root.
    root_level = 1 if tree.form.root == "q" else 0
    left = value_symbol(root_level, None if sweep is None else sweep + tree.moves)
    right = _RightSide(tree, root_level + tree.depth, sweep).value(root_level)
    return Equation(left, right, sign)


@dataclass(frozen=True)
class _RightSide:
    tree: Tree
    leaf_level: int
    sweep: int | None

    def value(self, level: int) -> Expression:
        """The value of a node at this level, in terms of the leaves."""
        leaf = value_symbol(self.leaf_level, self.sweep)
        if level == self.leaf_level:
            return leaf
        if level == 2 * _MOVES_IN_FULL and self.leaf_level > level + 1:
            return Product(Mark(Sign.DOTS), leaf)
        if is_action_level(level):
            return self._over_outcomes(level // 2, self.value(level + 1))
        return self._over_actions(level // 2, self.value(level + 1))

    def _over_actions(self, move: int, q: Expression) -> Expression:
        action = after_moves("a", move)
        if self.tree.backup.policy is None:
            return Over(Sign.MAX, action, q)
        pi = Call(Symbol("π", Role.POLICY), (action,), given=(after_moves("s", move),))
        return Over(Sign.SUM, action, Product(pi, q))

    def _over_outcomes(self, move: int, v: Expression) -> Expression:
        pair = (after_moves("s", move), after_moves("a", move))
        next_state = after_moves("s", move + 1)
        if self.tree.split:
            expected_reward = Call(Symbol("R", Role.REWARD), pair)
            p = Call(Symbol("P", Role.PROBABILITY), (next_state,), given=pair)
            return one_step(expected_reward, GAMMA, Over(Sign.SUM, None, Product(p, v)))
        reward = after_moves("r", move, Role.REWARD)
        p = Call(Symbol("p", Role.PROBABILITY), (next_state, reward), given=pair)
        return Over(Sign.SUM, None, Product(p, one_step(reward, GAMMA, v)))
