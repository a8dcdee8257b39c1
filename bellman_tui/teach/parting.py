"""Where the learner's calculation first parts from the right one, written as they would have."""

from dataclasses import dataclass

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.explain.expression import Expression, Numeral, Result, Spelling, largest, total
from bellman_tui.explain.nodes import Node
from bellman_tui.explain.tree import FORMS, Tree, grow
from bellman_tui.explain.working import Working
from bellman_tui.locale import _
from bellman_tui.model.numbers import Array, best_place, gaps
from bellman_tui.model.problem import Problem
from bellman_tui.render.backup.writer import Writer
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.calculation import MOST_SWEEPS, Calculation
from bellman_tui.teach.mistakes import Setup

_MOST_TERMS = 5
_MOST_TERMS_UNFOLDED = 10
_NOISE = 1e-12  # as a share of a value; a smaller difference is only the floats' rounding


def parting(right: Calculation, yours: Calculation, numbers: Numbers) -> list[str]:
    """Run both side by side to the first backup that differs, and within it to the action."""
    if yours.only:
        state, reads = yours.only
        right_backup = _Backup(right.setup, reads, state)
        your_backup = _Backup(yours.setup, reads, state)
        return _side_by_side(right_backup, your_backup, None, numbers)

    most = min(right.sweeps or MOST_SWEEPS, yours.sweeps or MOST_SWEEPS)
    live = ~(right.setup.mdp.terminal & yours.setup.mdp.terminal)
    right_before = right.initial
    your_before = yours.initial
    iterates = zip(right.iterates(most), yours.iterates(most), strict=False)
    for sweep, (right_v, your_v) in enumerate(iterates, 1):
        differing = np.flatnonzero(live & (gaps(right_v, your_v) > _NOISE * np.abs(right_v)))
        if len(differing):
            state = int(differing[0])
            if yours.rounding and len(yours.causes) == 1:
                name = right.setup.mdp.states[state]
                where = _("They part in sweep {sweep}, at {state}:").format(sweep=sweep, state=name)
                return [where, *_compared(f"{right_v[state]:.10g}", f"{your_v[state]:.10g}")]
            right_backup = _in_sweep(right, right_before, state)
            your_backup = _in_sweep(yours, your_before, state)
            return _side_by_side(right_backup, your_backup, sweep, numbers)
        right_before = right_v
        your_before = your_v
    message = _("Every term agrees up to sweep {sweep}; the sweeps after it are what is missing.")
    return [message.format(sweep=most)]


class _Backup:
    """One state's backup in one of the two calculations."""

    def __init__(self, setup: Setup, v: Array, state: int) -> None:
        self.setup = setup
        self.state = state
        mdp = setup.mdp
        backup = setup.backup
        self.reads = Estimate("v", np.where(mdp.terminal, 0, v))
        part = backup.mdp.part([state])
        q = backup.q_from_v(self.reads.table, part)
        self.value = backup.v_from_q(q, part).sum()
        self.q = dict(zip(map(mdp.action_name, mdp.pairs(state)), q.tolist(), strict=True))

    def working(self, action: str | None) -> Expression:
        """The arithmetic of this action's Q or, with none, of the state's value from its Q."""
        value = self.value if action is None else self.q[action]
        answer = Numeral(value, Spelling.BRIEF, typeset=False)
        if not self.q:
            return answer
        setup = self.setup
        tree = self._tree(action)
        node = tree.node(tree.cursor)
        assert node
        # Folded terms would be summed correctly, which a mistaken equation does not do.
        can_fold = not (setup.discounts_reward or setup.counts_twice or setup.weighs_before_max)
        if not can_fold and node.branches > _MOST_TERMS_UNFOLDED:
            return answer
        most = _MOST_TERMS if can_fold else None
        return Result(_MistakenWorking(tree, setup).of_node(node, 1, most), answer)

    def _tree(self, action: str | None) -> Tree:
        """A tree with the model's own rewards, and its cursor on the node to work out."""
        setup = self.setup
        mdp = setup.mdp
        backup = Backup(Problem(mdp, setup.gamma), setup.backup.policy)
        if action is not None:
            cursor = (mdp.action_place(self.state, action),)
            return grow(backup, self.reads, self.state, FORMS["v-v"], cursor)
        table = mdp.zeros(len(mdp.action))
        table[mdp.pairs(self.state)] = list(self.q.values())
        return grow(backup, Estimate("q", table), self.state, FORMS["v-q"])


@dataclass
class _MistakenWorking(Working):
    """Writes the mistakes that change the equation itself, and not only its numbers."""

    setup: Setup

    def of_node(self, node: Node, depth: int, most: int | None = None) -> Expression:
        if self.setup.weighs_before_max and not node.is_action:
            return largest([self.of_branch(branch, depth) for branch in self.tree.branches(node)])
        return super().of_node(node, depth, most)

    def of_outcome(self, node: Node, reward: Expression, value: Expression) -> Expression:
        mdp = self.setup.mdp
        action_place, outcome_place = node.path
        pair = mdp.pairs(self.tree.root.state)[action_place]
        if self.setup.counts_twice and mdp.ends[mdp.outcomes(pair)[outcome_place]]:
            value = reward
        if self.setup.discounts_reward:
            return self.discounted(total([reward, value]))
        return super().of_outcome(node, reward, value)


def _in_sweep(calculation: Calculation, v: Array, state: int) -> _Backup:
    """The state's backup in the sweep that starts from `v`."""
    backup = calculation.setup.backup
    if calculation.order == "in-place" and state:
        before = Estimate("v", np.where(backup.mdp.terminal, 0, v))
        v = one_sweep(backup, before, "in-place", only=range(state)).table
    return _Backup(calculation.setup, v, state)


def _side_by_side(right: _Backup, yours: _Backup, sweep: int | None, numbers: Numbers) -> list[str]:
    action = _deciding_action(right, yours)
    if sweep is None and action is None:
        where = _("They part at {state}, over its actions:")
    elif sweep is None:
        where = _("They part at {state}, in the action {action}:")
    elif action is None:
        where = _("They part in sweep {sweep}, at {state}, over its actions:")
    else:
        where = _("They part in sweep {sweep}, at {state}, in the action {action}:")
    name = right.setup.mdp.states[right.state]
    writer = Writer(numbers)
    workings = _compared(writer.text(right.working(action)), writer.text(yours.working(action)))
    return [where.format(sweep=sweep, state=name, action=action), *workings]


def _compared(right: str, yours: str) -> list[str]:
    return [
        "  " + _("correct: {working}").format(working=right),
        "  " + _("yours:   {working}").format(working=yours),
    ]


def _deciding_action(right: _Backup, yours: _Backup) -> str | None:
    """Of the actions whose Q differ, the one that counts most in the state's value."""
    if not right.q or right.q.keys() != yours.q.keys():
        return None
    names = list(right.q)
    right_q = np.array([right.q[name] for name in names])
    your_q = np.array([yours.q[name] for name in names])
    apart = gaps(your_q, right_q)
    apart[apart <= _NOISE * np.abs(right_q)] = 0
    if policy := right.setup.backup.policy:
        is_taken = policy.weights[right.setup.mdp.pairs(right.state)] > 0
        places = [int(np.argmax(np.where(is_taken, apart, 0)))]
    else:
        places = [best_place(your_q), best_place(right_q)]
    return next((names[place] for place in places if apart[place]), None)
