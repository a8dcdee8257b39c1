"""The policy view: what the current policy costs, and each action's gap to the best."""

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.numbers import Array, best_place, floats, gaps
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, aligned, line_width, shorten, some_of, window
from bellman_tui.render.numbers import Numbers, read
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.values.panel import state_rows
from bellman_tui.render.values.values import Values, actions_text
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.discounts import optimum


def _gap(numbers: Numbers, better: float, worse: float) -> Line:
    """Their difference, marked where the rounded numbers do not give it."""
    text = numbers.value(gaps(np.array([better]), np.array([worse]))[0])
    worked = read(numbers.value(better)) - read(numbers.value(worse))
    rounded = numbers.equals(worked, text) == "≈" and np.isfinite([better, worse]).all()
    return [(("≈" if rounded else "") + text, "bad" if read(text) else "dim")]


def why_not_panel(scene: Scene, width: int, height: int) -> Panel:
    mdp, frame, pair = scene.mdp, scene.float_frame, scene.workbench.pair
    title = [(f"Why not this one, in {scene.name}?", "")]
    if pair is None:
        return Panel.saying(title, [[("A terminal state has no actions.", "dim")]], width)
    part = mdp.part([scene.state])
    pairs = mdp.pairs(scene.state)
    numbers = Numbers(scene.display.digits)
    q, at = frame.estimate.q(frame.backup, part), pair - pairs.start
    tied, best = frame.estimate.ties(frame.backup, part), best_place(q)
    name, rival = mdp.action_name(pair), mdp.action_name(pairs[best])
    if tied[at]:
        answer = f"By the values now, {name} {'ties for' if tied.sum() > 1 else 'is'} best."
    else:
        answer = (
            f"By the values now, {name} earns "
            f"{_gap(numbers, q[best], q[at])[0][0]} less than {rival}."
        )
    above = prose([[(answer, "accent")]], width)
    listed = window(len(pairs), max(height - len(above) - 1, 1), at)
    rows = [[("", ""), ("action", "dim"), ("π", "pi"), ("Q", "q"), ("gap", "dim"), ("", "")]]
    for i in listed:
        row = [
            ("▸" if i == at else "", "accent"),
            (shorten(mdp.action_name(pairs[i]), width // 4), ""),
        ]
        row += [(numbers.given(frame.policy.weights[pairs[i]]), "pi"), (numbers.value(q[i]), "q")]
        rows.append(
            [
                *row,
                *_gap(numbers, q[i if tied[i] else best], q[i]),
                ("◀ max" if tied[i] else "", "accent"),
            ]
        )
    table = aligned(rows, "<<>", 1 + (width > 44))
    if line_width(table[0]) > width:
        table = aligned([[*row[:-1], (row[-1][0][:1], "accent")] for row in rows], "<<>", 1)
    canvas = Canvas.of([*above, *table], width)
    for y, i in enumerate(listed, len(above) + 1):
        canvas.mark(Box(0, y, width, 1), ("term", (i,)))
    canvas.paint(Box(0, len(above) + 1 + at - listed.start, width, 1), "cursor")
    return Panel(
        title,
        canvas,
        [(", . pick an action; e takes it" if width > 34 else ", . pick; e takes", "dim")],
    )


def _compared(scene: Scene, state: int, numbers: Numbers) -> Line:
    """The Q comparison behind the last improvement of this state."""
    last, mdp = scene.float_frame.report.improvement, scene.mdp
    if not last or state not in last.changed:
        return []
    pairs = mdp.pairs(state)

    def side(weights: Array) -> str:
        used = [pair for pair in pairs if weights[pair] > 0]
        name = shorten(mdp.action_name(used[0]), 8) if len(used) == 1 else "mix"
        return f"{name}: {numbers.value(sum(float(weights[k]) * float(last.q[k]) for k in used))}"

    return [(f"{side(last.before.weights)} → {side(last.after.weights)}", "accent")]


def cost_panel(scene: Scene, width: int, height: int) -> Panel:
    mdp, frame = scene.mdp, scene.float_frame
    following = Backup(frame.problem, frame.policy)
    found, optimal_found = (scene.results.get(truth, b) for b in (following, Backup(frame.problem)))
    best, numbers = scene.results.get(optimum, frame.problem), Numbers(scene.display.digits)
    # Where the solver cannot part the two values, the policy costs nothing.
    alike = gaps(found.values, best.table) <= 2 * (found.error + optimal_found.error)
    mine = np.where(alike, best.table, found.values)
    states = window(mdp.size, max(height - 1, 1), scene.state)
    taken, optimal = (
        Values(
            scene.scenario, backup, estimate, numbers, -1, scene.decisions(backup, estimate)
        ).choices(list(states))
        for backup, estimate in (
            (following, Estimate("v", mine)),
            (Backup(frame.problem), best),
        )
    )
    improved = bool(frame.report.improvement and len(frame.report.improvement.changed))
    heads = ["state", "π", "true Vπ", "V*", "cost", *(["Q: old → new"] if improved else ["best"])]
    rows = [[(head, "dim") for head in heads]]
    for state in states:
        row = [
            (("▸" if state == scene.state else "") + shorten(mdp.states[state], width // 7), "bold")
        ]
        row += [(actions_text(taken[state], width // 8) if state in taken else "", "pi")]
        row += [(numbers.value(values[state]), "v") for values in (mine, best.table)]
        row += _gap(numbers, best.table[state], mine[state])
        if improved:
            row += _compared(scene, state, numbers)
        elif state in optimal:
            row.append((actions_text(optimal[state], width // 5), ""))
        rows.append(row)
    rounds = frame.report.rounds
    notes = [
        (
            f"states changed by round: {'… ' * (len(rounds) > 8)}{', '.join(map(str, rounds[-8:]))}"
            if rounds
            else ""
        )
    ]
    notes.append(f"largest cost {numbers.value(gaps(floats(best.table), mine).max())}")
    notes.append(some_of(states, mdp.size, "state") * (not rounds))
    canvas = state_rows(aligned(rows, "><>>><", 1 + (width > 70)), states, scene.state, width, 1)
    title = [(f"The policy ({frame.policy.name}) against the optimum", "")]
    return Panel(title, canvas, [("; ".join(filter(None, notes)), "dim")])
