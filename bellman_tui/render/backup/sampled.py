"""The equation pane's lines for a sampled backup: target, error, and old → new."""

from bellman_tui.model.numbers import summed
from bellman_tui.render import numbers as formats
from bellman_tui.render.backup.arithmetic import Working, Writer, product, shown, total
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.canvas.text import Line, aligned, joined, line_width, shorten
from bellman_tui.render.numbers import read, rough
from bellman_tui.render.scene import Scene, prose


def update_lines(scene: Scene, width: int) -> list[Line]:
    update, numbers = scene.update, scene.numbers
    assert update

    def equals(working: Working, result: float, style: str) -> Line:
        text = numbers.value(result)
        sign = numbers.equals(working.worked, text)
        return [*working.line, (f" {sign} ", "dim"), (formats.typeset(text), style)]

    gamma, style = scene.settings.gamma, scene.frame.estimate.kind
    target = update.target(gamma)
    after = product(shown(formats.gamma(gamma), "gamma"), shown(numbers.value(update.future), "v"))
    making = total([shown(numbers.given(update.rewards[0]), "r"), after])
    old, error = shown(numbers.value(update.old), style), float(summed([target, -update.old]))
    goal, was = shown(numbers.value(target), ""), old.line
    was = [("(", ""), *was, (")", "")] if old.worked < 0 else was
    missing = Working([*goal.line, (" − ", ""), *was], goal.worked - old.worked)
    first = [
        [("target ", "dim"), *equals(making, target, "bold")],
        [("error ", "dim"), *equals(missing, error, "bold")],
    ]
    lines = [joined(first, "    ")] if sum(map(line_width, first)) + 4 <= width else first
    if update.alpha is not None:
        step = product(
            shown(numbers.given(update.alpha), "accent"), shown(numbers.value(error), "")
        )
        rate: Line = [(f"    α {numbers.given(update.alpha)}", "accent")]
        left = Writer(scene.tree, numbers).left_side(shorten(scene.name, 16))
        lines.append([*left, (" ← ", ""), *equals(total([old, step]), update.new, f"{style} bold")])
        lines[-1] += rate * (line_width(lines[-1] + rate) <= width)
    return prose(lines, width)


def parts(scene: Scene, width: int) -> tuple[Line, list[Line], list[Line], Line]:
    """The title, the lines above and below the full backup's terms, and the footnote."""
    update, value = scene.update, scene.numbers.value
    assert update
    full: Line = [
        ("the full expected backup would give " if width > 64 else "full backup ", "dim"),
        (value(scene.tree.root.value), "bold"),
    ]
    title: Line = [(f"Update: {scene.method_title}", "")]
    above = prose([coloured(scene.update_rule)], width) + update_lines(scene, width)
    if update.alpha is None:
        return title, above, [], full
    change = f"{value(update.old)} → {value(update.new)}"
    return title, above, [], [(change, "bold"), ("; ", "dim"), *full]


def batch_lines(scene: Scene, width: int, height: int) -> list[Line] | None:
    """DQN's batch: as many samples as fit, the rest summed, and their mean loss."""
    batch, mdp, value = scene.batch, scene.mdp, scene.numbers.value
    if not batch:
        return None
    gamma = formats.gamma(scene.settings.gamma)
    count, names = len(batch.pair), max(width // 12, 5)
    listed = count if count + 2 <= height else max(height - 2, 1)
    judge = "Q_t(s′,a*)" if batch.double else "max Q_t"
    heads = ["s", "a", "s′", "r", judge, "1−done", "", "target", "Q(s,a)", "loss"]
    rows = [[(head, "dim") for head in heads]]
    for i in range(listed):
        reward = scene.numbers.given(batch.reward[i])
        after = value(batch.after[i])
        target = value(batch.target[i])
        worked = read(reward) + read(gamma) * read(after) * int(batch.going_on[i])
        labels = (
            mdp.states[mdp.pair_state[batch.pair[i]]],
            mdp.action_name(batch.pair[i]),
            mdp.next_name(batch.outcome[i]),
        )
        rows.append(
            [
                *((shorten(label, names), "") for label in labels),
                (reward, "r"),
                (after, "v"),
                (str(int(batch.going_on[i])), ""),
                (scene.numbers.equals(worked, target), "dim"),
                (target, "bold"),
                (value(batch.prediction[i]), "q"),
                (rough(batch.loss[i]), ""),
            ]
        )
    rest = (
        f"{count - listed} more rows add {rough(batch.loss[listed:].sum())}; "
        if listed < count
        else ""
    )
    summary = [(f"{rest}mean loss of {count} ≈ ", "dim"), (rough(batch.loss.mean()), "bold")]
    return [*aligned(rows, "<<<>", 2 if width > 70 else 1), summary]
