"""Where the learner's calculation first parts from the right one, written as they would have."""

from dataclasses import dataclass

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.support.sweeps import one_sweep
from bellman_tui.explain.tree import FORMS, Branch, Node, grow
from bellman_tui.model.numbers import Array, best_place, gaps
from bellman_tui.model.problem import Problem
from bellman_tui.render.backup.arithmetic import Working, Writer, largest, shown, total
from bellman_tui.render.canvas.text import plain
from bellman_tui.render.numbers import Numbers
from bellman_tui.teach.calculation import MOST_SWEEPS, Calculation
from bellman_tui.teach.mistakes import Setup

_MOST_TERMS = 5


def parting(right: Calculation, yours: Calculation, numbers: Numbers) -> list[str]:
    """Run both side by side to the first backup that differs, and within it to the action."""
    names, both = right.problem.mdp.states, (right, yours)
    if yours.only:
        state, reads = yours.only
        backups = [_Backup(each.problem, reads, state) for each in both]
        return _side_by_side(f"They part at {names[state]}", backups, numbers)
    before = [right.initial, yours.initial]
    most = min(each.sweeps or MOST_SWEEPS for each in both)
    live = ~(right.problem.mdp.terminal & yours.problem.mdp.terminal)
    for count, after in enumerate(zip(*(each.iterates(most) for each in both), strict=False), 1):
        differing = np.flatnonzero(live & (gaps(*after) > 1e-12 * np.abs(after[0])))
        if len(differing):
            state = int(differing[0])
            where = f"They part in sweep {count}, at {names[state]}"
            if yours.rounding and len(yours.causes) == 1:
                kept, rounded = (f"{values[state]:.10g}" for values in after)
                return [f"{where}:", f"  correct: {kept}", f"  yours:   {rounded}"]
            backups = [_in_sweep(each, v, state) for each, v in zip(both, before, strict=True)]
            return _side_by_side(where, backups, numbers)
        before = list(after)
    return [f"Every term agrees up to sweep {most}; the sweeps after it are what is missing."]


class _Backup:
    """One state's backup in one of the two calculations."""

    def __init__(self, problem: Setup, v: Array, state: int) -> None:
        self.problem, self.state = problem, state
        backup, mdp = problem.backup, problem.mdp
        self.reads = Estimate("v", np.where(mdp.terminal, 0, v))
        part = mdp.part([state])
        q = backup.q_from_v(self.reads.table, backup.mdp.part([state]))
        self.value = backup.v_from_q(q, part).sum()
        self.q = dict(zip(map(mdp.action_name, mdp.pairs(state)), q.tolist(), strict=True))

    def working(self, action: str | None, numbers: Numbers) -> str:
        """The arithmetic of this action's Q or, with none, of the state's value from its Q."""
        problem, mdp = self.problem, self.problem.mdp
        result = numbers.brief(self.value if action is None else self.q[action])
        if not self.q:
            return result
        written = Backup(Problem(mdp, problem.gamma), problem.backup.policy)
        if action is None:
            table = mdp.zeros(len(mdp.action))
            table[mdp.pairs(self.state)] = list(self.q.values())
            tree = grow(written, Estimate("q", table), self.state, FORMS["v-q"])
        else:
            cursor = (mdp.action_place(self.state, action),)
            tree = grow(written, self.reads, self.state, FORMS["v-v"], cursor)
        node = tree.root if action is None else tree.node(cursor) or tree.root
        slipped = problem.discounts_reward or problem.counts_twice or problem.weighs_before_max
        if slipped and node.branches > 2 * _MOST_TERMS:  # the tree would sum the rest correctly
            return result
        writer = _SlipWriter(tree, numbers, problem=problem)
        working = writer.expression(node, 1, None if slipped else _MOST_TERMS)
        return f"{plain(working.line)} {numbers.equals(working.worked, result)} {result}"


@dataclass(kw_only=True)
class _SlipWriter(Writer):
    """Writes the slips that change the equation itself, and not only its numbers."""

    problem: Setup

    def expression(self, node: Node, depth: int, room: int | None = None) -> Working:
        if self.problem.weighs_before_max and not node.is_action:
            return largest([self.term(branch, depth) for branch in self.tree.branches(node)])
        return super().expression(node, depth, room)

    def outcome(self, branch: Branch, after: Working) -> Working:
        assert branch.reward is not None
        mdp, (action, place) = self.problem.mdp, branch.node.path
        reward = shown(self.numbers.given(branch.reward), "r")
        ends = mdp.ends[mdp.outcomes(mdp.pairs(self.tree.root.state)[action])[place]]
        if self.problem.counts_twice and ends:
            after = reward
        if self.problem.discounts_reward:
            return self.discounted(total([reward, after]))
        return super().outcome(branch, after)


def _in_sweep(calculation: Calculation, v: Array, state: int) -> _Backup:
    backup = calculation.problem.backup
    if calculation.order == "in-place" and state:
        v = one_sweep(
            backup, Estimate("v", np.where(backup.mdp.terminal, 0, v)), "in-place", range(state)
        ).table
    return _Backup(calculation.problem, v, state)


def _side_by_side(where: str, backups: list[_Backup], numbers: Numbers) -> list[str]:
    right, yours = backups
    action = _deciding_action(right, yours)
    term = "over its actions" if action is None else f"in the action {action}"
    return [
        f"{where}, {term}:",
        f"  correct: {right.working(action, numbers)}",
        f"  yours:   {yours.working(action, numbers)}",
    ]


def _deciding_action(right: _Backup, yours: _Backup) -> str | None:
    """Of the actions whose Q differ, the one that counts most in the state's value."""
    if not right.q or right.q.keys() != yours.q.keys():
        return None
    names = list(right.q)
    theirs, ours = (np.array([each.q[name] for name in names]) for each in (yours, right))
    apart = gaps(theirs, ours)
    apart[apart <= 1e-12 * np.abs(ours)] = 0
    if policy := right.problem.backup.policy:
        counting = policy.weights[right.problem.mdp.pairs(right.state)] > 0
        places = [int(np.argmax(np.where(counting, apart, 0)))]
    else:
        places = [best_place(theirs), best_place(ours)]
    return next((names[place] for place in places if apart[place]), None)
