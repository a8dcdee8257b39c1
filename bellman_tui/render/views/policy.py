"""The policy view: what the current policy costs, and each action's gap to the best."""

from typing import NamedTuple

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.policy_iteration import Improvement
from bellman_tui.locale import _, pgettext
from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, best_place, gaps
from bellman_tui.model.policy import Policy
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, Span, aligned, line_width, shorten, window, wrap
from bellman_tui.render.numbers import Numbers, read
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.values.tables import row_heading, state_rows, states_note
from bellman_tui.render.values.values import Choice, Values, actions_text
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.discounts import optimum

# A pane up to this wide has its columns close together, or the shorter hint.
_NARROW_ACTION_TABLE = 44
_NARROW_COST_TABLE = 70
_NARROW_FOR_HINT = 34

_COMPARED_NAME_WIDTH = 8
_MOST_ROUNDS_LISTED = 8


def _gap(numbers: Numbers, better: float, worse: float) -> Span:
    """Their difference, marked where the rounded numbers do not give it."""
    difference = gaps(np.array([better]), np.array([worse])).item()
    text = numbers.value(difference)
    style = "bad" if read(text) else "dim"
    worked_by_hand = read(numbers.value(better)) - read(numbers.value(worse))
    if numbers.equals(worked_by_hand, text) == "≈" and np.isfinite([better, worse]).all():
        return f"≈{text}", style
    return text, style


def _decimals(scene: Scene) -> Numbers:
    """This view compares with solved values, which are never fractions."""
    return Numbers(scene.display.digits)


# The upper pane: the selected state's actions.


class _Actions(NamedTuple):
    """The selected state's actions, compared. An action is known by its place among them."""

    names: list[str]
    probabilities: Array  # under the policy
    q: Array
    is_best: Array
    best: int
    picked: int

    def gap(self, action: int, numbers: Numbers) -> Span:
        """How far an action falls short of the best. One that ties with it does not."""
        rival = action if self.is_best[action] else self.best
        return _gap(numbers, self.q[rival], self.q[action])


def why_not_panel(scene: Scene, width: int, height: int) -> Panel:
    title = [(_("Why not this one, in {state}?").format(state=scene.name), "")]
    pair = scene.workbench.pair
    if pair is None:
        return Panel.saying(title, [[(_("A terminal state has no actions."), "dim")]], width)

    actions = _compare_actions(scene, pair)
    numbers = _decimals(scene)
    verdict = wrap([(_verdict(actions, numbers), "accent")], width)
    first_row = len(verdict) + 1  # after the headings
    listed = window(len(actions.names), max(height - first_row, 1), actions.picked)
    canvas = Canvas.of([*verdict, *_action_table(actions, listed, numbers, width)], width)
    for y, action in enumerate(listed, first_row):
        canvas.mark(Box(0, y, width, 1), ("term", (action,)))
        if action == actions.picked:
            canvas.paint(Box(0, y, width, 1), "cursor")

    if width > _NARROW_FOR_HINT:
        hint = _("{keys.previous_action} {keys.next_action} pick an action; {keys.edit} takes it")
    else:
        hint = _("{keys.previous_action} {keys.next_action} pick; {keys.edit} takes")
    return Panel(title, canvas, [(hint.format(keys=scene.keys), "dim")])


def _compare_actions(scene: Scene, picked_pair: int) -> _Actions:
    frame = scene.float_frame
    pairs = scene.mdp.pairs(scene.state)
    part = scene.mdp.part([scene.state])
    q = frame.estimate.q(frame.backup, part)
    return _Actions(
        names=[scene.mdp.action_name(pair) for pair in pairs],
        probabilities=frame.policy.weights[pairs.start : pairs.stop],
        q=q,
        is_best=frame.estimate.ties(frame.backup, part, q),
        best=best_place(q),
        picked=picked_pair - pairs.start,
    )


def _verdict(actions: _Actions, numbers: Numbers) -> str:
    name = actions.names[actions.picked]
    if not actions.is_best[actions.picked]:
        gap, _style = actions.gap(actions.picked, numbers)
        message = _("By the values now, {action} earns {gap} less than {best}.")
        return message.format(action=name, gap=gap, best=actions.names[actions.best])
    if actions.is_best.sum() > 1:
        return _("By the values now, {action} ties for best.").format(action=name)
    return _("By the values now, {action} is best.").format(action=name)


def _action_table(actions: _Actions, listed: range, numbers: Numbers, width: int) -> list[Line]:
    headings = [
        ("", ""),
        (pgettext("heading", "action"), "dim"),
        ("π", "pi"),
        ("Q", "q"),
        (pgettext("heading", "gap"), "dim"),
        ("", ""),
    ]

    def row(action: int, best_mark: str) -> Line:
        return [
            ("▸" if action == actions.picked else "", "accent"),
            (shorten(actions.names[action], width // 4), ""),
            (numbers.given(actions.probabilities[action]), "pi"),
            (numbers.value(actions.q[action]), "q"),
            actions.gap(action, numbers),
            (best_mark if actions.is_best[action] else "", "accent"),
        ]

    def table(best_mark: str, column_gap: int) -> list[Line]:
        rows = [row(action, best_mark) for action in listed]
        return aligned([headings, *rows], "<<>", column_gap)

    full_table = table("◀ max", 2 if width > _NARROW_ACTION_TABLE else 1)
    if line_width(full_table[0]) <= width:
        return full_table
    return table("◀", 1)


# The lower pane: the policy's true values beside the optimal ones.


class _Solved(NamedTuple):
    """True values, and the actions that go with them in the states that are shown."""

    v: Array
    choices: dict[int, list[Choice]]

    def actions(self, state: int, width: int) -> str:
        return actions_text(self.choices[state], width) if state in self.choices else ""


def cost_panel(scene: Scene, width: int, height: int) -> Panel:
    states = window(scene.mdp.size, max(height - 1, 1), scene.state)
    policy, optimal = _policy_and_optimum(scene, states)
    improvement = scene.report.improvement
    if improvement and not len(improvement.changed):
        improvement = None
    numbers = _decimals(scene)

    rows = [_cost_headings(shows_improvement=improvement is not None)]
    for state in states:
        row = [
            row_heading(scene.mdp.states[state], width // 7, state == scene.state),
            (policy.actions(state, width // 8), "pi"),
            (numbers.value(policy.v[state]), "v"),
            (numbers.value(optimal.v[state]), "v"),
            _gap(numbers, optimal.v[state], policy.v[state]),
        ]
        if improvement:
            row += _old_and_new_q(scene.mdp, improvement, state, numbers)
        elif state in optimal.choices:
            row.append((optimal.actions(state, width // 5), ""))
        rows.append(row)

    lines = aligned(rows, "><>>><", 2 if width > _NARROW_COST_TABLE else 1)
    canvas = state_rows(lines, states, scene.state, width, heading_rows=1)
    title = _("The policy ({name}) against the optimum").format(name=scene.float_frame.policy.name)
    note = _cost_note(scene, states, largest_cost=gaps(optimal.v, policy.v).max())
    return Panel([(title, "")], canvas, [(note, "dim")])


def _policy_and_optimum(scene: Scene, states: range) -> tuple[_Solved, _Solved]:
    frame = scene.float_frame
    expectation = Backup(frame.problem, frame.policy)
    optimality = Backup(frame.problem)
    policy_truth = scene.results.get(truth, expectation)
    optimal_truth = scene.results.get(truth, optimality)
    optimal = scene.results.get(optimum, frame.problem)

    # Where the solver cannot part the two values, the policy costs nothing.
    tolerance = 2 * (policy_truth.error + optimal_truth.error)
    is_alike = gaps(policy_truth.values, optimal.table) <= tolerance
    policy_values = np.where(is_alike, optimal.table, policy_truth.values)

    def solved(backup: Backup, estimate: Estimate) -> _Solved:
        decisions = scene.decisions(backup, estimate)
        values = Values(scene.scenario, backup, estimate, _decimals(scene), decisions=decisions)
        return _Solved(estimate.table, values.choices(list(states)))

    return solved(expectation, Estimate("v", policy_values)), solved(optimality, optimal)


def _cost_headings(shows_improvement: bool) -> Line:
    headings = [
        pgettext("heading", "state"),
        "π",
        _("true Vπ"),
        "V*",
        pgettext("heading", "cost"),
        _("Q: old → new") if shows_improvement else pgettext("heading", "best"),
    ]
    return [(heading, "dim") for heading in headings]


def _old_and_new_q(mdp: MDP, improvement: Improvement, state: int, numbers: Numbers) -> Line:
    """The comparison behind the last improvement, if it changed this state."""
    if state not in improvement.changed:
        return []

    def action_and_q(policy: Policy) -> str:
        pairs = [pair for pair in mdp.pairs(state) if policy.weights[pair] > 0]
        q = sum(float(policy.weights[pair]) * float(improvement.q[pair]) for pair in pairs)
        if len(pairs) == 1:
            name = shorten(mdp.action_name(pairs[0]), _COMPARED_NAME_WIDTH)
        else:
            name = pgettext("actions", "mix")
        return f"{name}: {numbers.value(q)}"

    return [(f"{action_and_q(improvement.before)} → {action_and_q(improvement.after)}", "accent")]


def _cost_note(scene: Scene, states: range, largest_cost: float) -> str:
    cost = _("largest cost {cost}").format(cost=_decimals(scene).value(largest_cost))
    if scene.report.rounds:
        notes = [_rounds_note(scene.report.rounds), cost]
    else:
        notes = [cost, states_note(states, scene.mdp.size)]
    return "; ".join(filter(None, notes))


def _rounds_note(rounds: tuple[int, ...]) -> str:
    counts = ", ".join(map(str, rounds[-_MOST_ROUNDS_LISTED:]))
    if len(rounds) > _MOST_ROUNDS_LISTED:
        counts = f"… {counts}"
    return _("states changed by round: {counts}").format(counts=counts)
