"""The arithmetic of a term table: each branch on its own, and each family's total."""

from dataclasses import dataclass

from bellman_tui.explain.expression import (
    Equation,
    Expression,
    Numeral,
    Over,
    Product,
    Result,
    Role,
    Sign,
    Spelling,
    StandIn,
    Symbol,
    Words,
    gamma_numeral,
    one_step,
    reward_numeral,
    total,
)
from bellman_tui.explain.formula import GAMMA, value_symbol
from bellman_tui.explain.nodes import Branch, Node, is_action_level
from bellman_tui.explain.tree import Tree
from bellman_tui.explain.working import value_role
from bellman_tui.locale import pgettext


@dataclass(frozen=True)
class TermArithmetic:
    """Makes the expressions for a tree's term table.

    With `value_first` an action's term is Q × π, to carry on from the total that made its Q.
    """

    tree: Tree
    hidden: bool = False  # the learner is to work out whatever is not read from a table

    def value(self, node: Node) -> Expression:
        if self.hidden and (node.branches or node.is_rest):
            return Symbol("?", value_role(node))
        return Numeral(node.value, Spelling.VALUE, value_role(node), fresh=node.fresh)

    def weight(self, branch: Branch) -> Expression:
        assert branch.weight is not None
        role = Role.POLICY if branch.node.is_action else Role.PROBABILITY
        return Numeral(branch.weight, Spelling.GIVEN, role)

    def term(self, branch: Branch) -> Expression:
        return Symbol("?") if self.hidden else Numeral(branch.term, Spelling.VALUE)

    def of_branch(self, branch: Branch, value_first: bool) -> Expression:
        """p × [r + γ × V] = term, and the like, for a branch that has a weight."""
        value = self.value(branch.node)
        if branch.reward is not None:
            gamma = gamma_numeral(self.tree.backup.gamma)
            value = one_step(reward_numeral(branch.reward), gamma, value)
        weight = self.weight(branch)
        working = Product(value, weight) if value_first else Product(weight, value)
        term = self.term(branch)
        return Result(working, term) if isinstance(term, Numeral) else Equation(working, term)

    def of_family(self, node: Node, family: list[Branch]) -> Result:
        """Σ = value, or R + γ × Σ = value: how weighted terms make their parent's value."""
        terms = total([Numeral(branch.term, Spelling.VALUE) for branch in family])
        working: Expression = StandIn(Symbol("Σ"), terms)
        if node.reward is not None:
            gamma = gamma_numeral(self.tree.backup.gamma)
            working = one_step(reward_numeral(node.reward), gamma, working)
        return Result(working, Numeral(node.value, Spelling.VALUE))

    def heading(self, level: int, value_first: bool) -> Expression:
        """The arithmetic of the branches at this level, in symbols."""
        if not is_action_level(level):
            working = self._outcome_heading(level)
        elif self.tree.backup.policy is None:
            return value_symbol(level)
        elif value_first:
            working = Product(value_symbol(level), Symbol("π", Role.POLICY))
        else:
            working = Product(Symbol("π", Role.POLICY), value_symbol(level))
        return Equation(working, Words(pgettext("of a sum", "term"), Role.ASIDE))

    def _outcome_heading(self, level: int) -> Product:
        # Above the leaves, a next state's value is worked out from its Q, not read from a table.
        value: Expression
        if level == self.tree.leaf_level:
            value = value_symbol(level)
        elif self.tree.backup.policy is None:
            value = Over(Sign.MAX, None, Symbol("Q", Role.V))
        else:
            value = Symbol("Σ πQ", Role.V)
        if self.tree.split:
            return Product(Symbol("P", Role.PROBABILITY), value)
        reward = Symbol("r", Role.REWARD)
        return Product(Symbol("p", Role.PROBABILITY), one_step(reward, GAMMA, value))
