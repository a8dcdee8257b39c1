"""A diagnosis in words, with the first term at which the two calculations part."""

import math
from itertools import zip_longest

import numpy as np

from bellman_tui.engine.backup import Estimate
from bellman_tui.engine.sweeps import in_place, sweep
from bellman_tui.explain.tree import FORMS, Branch, Tree, grow
from bellman_tui.model.numbers import Array, gaps, magnitude
from bellman_tui.render.numbers import Numbers
from bellman_tui.render.text import plain
from bellman_tui.render.working import Writer
from bellman_tui.teach.diagnosis import MOST_STATES, MOST_SWEEPS, Calculation, Diagnosis, diagnose
from bellman_tui.teach.slips import Problem
from bellman_tui.teach.typed import Given
from bellman_tui.workbench.frame import Frame


def calculation_of(
    frame: Frame, sweeps: int | None, initial: Estimate | None = None
) -> Calculation:
    """The right way to reach the true values or, from `initial`, those after some sweeps."""
    settings, start = frame.settings, initial or frame.origin[1]
    problem = Problem(frame.scenario, frame.policy, settings.gamma, settings.backup == "optimality")
    return Calculation(problem, settings.order, sweeps, start.v(frame.backup))


def check_on_screen(frame: Frame, given: Given, digits: int) -> list[str]:
    """The learner may mean the values now shown, the next sweep's or the true ones: try each."""
    first, done = frame.origin[0], frame.sweep - frame.origin[0]
    meanings = [None] if frame.solved else [done, done + 1, None] if done else [None, 1]
    rights = [calculation_of(frame, sweeps) for sweeps in meanings]
    for right in rights:
        if not given.misses(right.values()[given.states]).any():
            return explain(diagnose(right, given), digits, first)
    found: list[Diagnosis] = []
    for right in rights:
        found.append(diagnose(right, given))
        if any(len(fit.causes) == 1 for fit in found[-1].fits):
            return explain(found[-1], digits, first)
    return explain(next((each for each in found if each.fits), found[0]), digits, first)


def causes_in_words(diagnosis: Diagnosis, ids: bool = True) -> list[str]:
    leads = ["Possibly " if diagnosis.weak else "It looks as if ", *["Or "] * len(diagnosis.fits)]
    return [
        lead
        + ", and ".join(says + (f" ({cause})" if ids else "") for cause, says in fit.causes)
        + "."
        for lead, fit in zip(leads, diagnosis.fits, strict=False)
    ]


def explain(diagnosis: Diagnosis, digits: int, first_sweep: int = 0) -> list[str]:
    right, given = diagnosis.right, diagnosis.given
    slack = given.slack.min()
    typed = round(-math.log10(2 * slack)) if slack > 2e-7 * magnitude(given.values) else 0
    numbers = Numbers(max(digits, 4, min(typed, 10)))
    goal = (
        "the true values"
        if right.sweeps is None
        else f"the values after sweep {first_sweep + right.sweeps}"
    )
    if diagnosis.correct:
        return [f"Correct: rounded as you typed, this agrees with {goal}."]
    names, values = right.problem.mdp.states, diagnosis.right_values[given.states]
    wrong = np.flatnonzero(given.misses(values))
    worst = wrong[gaps(values, given.values)[wrong].argmax()]
    lines = [
        f"{len(wrong):,} of {len(values):,} differ{'s' * (len(wrong) == 1)} from {goal}: for "
        f"{names[given.states[worst]]} you have {given.values[worst]:.10g}, "
        f"not {numbers.brief(values[worst])}."
    ]
    if not diagnosis.fits:
        searched = len(names) <= MOST_STATES
        why = (
            "None of the usual slips gives these numbers."
            if searched
            else f"Slips are only tried up to {MOST_STATES:,} states."
        )
        return [*lines, why, *_furthest_off(diagnosis, numbers)]
    lines += causes_in_words(diagnosis)
    if diagnosis.weak:
        lines.append("So few numbers, zeros aside, are weak evidence.")
    return lines + parting(right, diagnosis.fits[0], numbers)


def _furthest_off(diagnosis: Diagnosis, numbers: Numbers) -> list[str]:
    """Where the given values fit their own equations worst. Right values fill any gaps."""
    backup = diagnosis.right.problem.backup
    given = diagnosis.given
    v = diagnosis.right_values.copy()
    if diagnosis.right.sweeps is None:
        v[given.states] = given.values
        v[backup.mdp.terminal] = 0
        v = sweep(backup, Estimate("v", v), "synchronous").table
    off = gaps(v[given.states], given.values)
    worst = [i for i in np.argsort(-off, kind="stable")[:3] if off[i] > given.slack[i]]
    gives = "its own equation gives" if diagnosis.right.sweeps is None else "its backup gives"
    lines = ["These are furthest off:"] if worst else []
    for i in worst:
        state = given.states[i]
        right = f"{gives} {numbers.brief(v[state])}"
        if backup.mdp.terminal[state]:
            right = "it is terminal, so it is worth 0"
        lines.append(f"  {backup.mdp.states[state]}: you have {given.values[i]:.10g}; {right}")
    return lines


def parting(right: Calculation, yours: Calculation, numbers: Numbers) -> list[str]:
    """Run both side by side to the first backup that differs, and within it to the first term."""
    both, before = (right, yours), [right.initial, yours.initial]
    most = min(each.sweeps or MOST_SWEEPS for each in both)
    for count, after in enumerate(zip(*(each.iterates(most) for each in both), strict=False), 1):
        live = ~(right.problem.mdp.terminal & yours.problem.mdp.terminal)
        differing = np.flatnonzero(live & (gaps(*after) > 1e-12 * np.abs(after[0])))
        if len(differing):
            state = int(differing[0])
            trees = [_tree(each, v, state) for each, v in zip(both, before, strict=True)]
            term, workings = _first_difference(trees[0], trees[1], numbers)
            where = f"They part in sweep {count}, at {right.problem.mdp.states[state]}, {term}:"
            return [where, f"  correct: {workings[0]}", f"  yours:   {workings[1]}"]
        before = list(after)
    return [f"Every term agrees up to sweep {most}; the sweeps after it are what is missing."]


def _tree(calculation: Calculation, v: Array, state: int) -> Tree:
    backup = calculation.problem.backup
    estimate = Estimate("v", np.where(backup.mdp.terminal, 0, v))
    if calculation.order == "in-place" and state:
        estimate = in_place(backup, estimate, 0, state)
    return grow(backup, estimate, state, FORMS["v-v"])


def _first_difference(right: Tree, yours: Tree, numbers: Numbers) -> tuple[str, list[str]]:
    def differ(a: Branch | None, b: Branch | None) -> bool:
        return not (a and b and math.isclose(a.node.value, b.node.value, rel_tol=1e-12))

    trees, term, nodes = (right, yours), "over its actions", [right.root, yours.root]
    for a, b in zip_longest(right.branches(right.root), yours.branches(yours.root)):
        if differ(a, b):
            if a and b and a.node.name == b.node.name:
                term, nodes = f"in the action {a.node.name}", [a.node, b.node]
            break
    workings = []
    for tree, node in zip(trees, nodes, strict=True):
        result = numbers.brief(node.value)
        if tree.branches(node):
            working = Writer(tree, numbers).expression(node, 1, 5)
            result = f"{plain(working.line)} {numbers.equals(working.worked, result)} {result}"
        workings.append(result)
    return term, workings
