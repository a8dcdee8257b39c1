"""A list of rewards and its return, term by term."""

from bellman_tui.engine.learning.returns import returns
from bellman_tui.render import numbers as formats
from bellman_tui.render.canvas import Canvas
from bellman_tui.render.numbers import read
from bellman_tui.render.scene import Panel, Scene
from bellman_tui.render.text import Line, aligned, bar, shorten, width, window
from bellman_tui.render.working import shown, total


def return_panel(
    scene: Scene,
    title: str,
    names: list[str],
    rewards: list[float],
    tail: float | None,
    room: int,
    height: int,
) -> Panel:
    """Forwards, each reward times its weight; backwards, Gₜ = r + γGₜ₊₁. `tail` follows a cut."""
    numbers, gamma, hidden = scene.numbers, scene.settings.gamma, scene.display.hidden
    backwards, count = returns(rewards, gamma, tail or 0), len(rewards)
    if tail is not None:
        names, rewards = [*names, "cut: V"], [*rewards, tail]
    terms = [gamma**t * reward for t, reward in enumerate(rewards)]
    steps = window(
        len(rewards), max(height - 2, 1), len(rewards) - height // 2 + scene.display.scroll[1]
    )
    heads = ["t", "", "γᵗ", "", "", "r", "", "term", "  Gₜ", "", "r + γ Gₜ₊₁"]
    rows = [[(head, "dim") for head in heads]]
    for t in steps:
        weight = numbers.brief(gamma**t)
        reward = numbers.given(rewards[t]) if t < count else numbers.value(rewards[t])
        term = numbers.value(terms[t])
        g = numbers.value(backwards[t])
        row = [
            (str(t), "dim"),
            (shorten(names[t], room // 6), ""),
            (weight, "gamma"),
            (bar(gamma**t, room // 9), f"gamma:{16 - 4 * (t % 2)}"),
        ]
        row += [
            ("×", "dim"),
            (reward, "r"),
            (numbers.equals(read(weight) * read(reward), term), "dim"),
        ]
        row += [("?" if hidden else term, ""), (f"  {'?' if hidden else g}", "v")]
        if t < count and room >= 60 and not hidden:
            later, factor = numbers.value(backwards[t + 1]), formats.gamma(gamma)
            sign = numbers.equals(read(reward) + read(factor) * read(later), g)
            row += [(sign, "dim"), (f"{reward} + {factor} × {later}", "dim")]
        rows.append(row)
    if room < 60 or hidden:
        del rows[0][-2:]
    result: Line = [("G = ", "v"), ("?" if hidden else numbers.brief(backwards[0]), "v bold")]
    for kept in range(min(len(terms), room // 4), 0, -1) if not hidden else ():
        parts = [shown(numbers.brief(term), "") for term in terms[:kept]]
        parts += [shown(numbers.brief(sum(terms[kept:])), "dim")] * (kept < len(terms))
        summed, note = total(parts), f" (the last {len(terms) - kept})" if kept < len(terms) else ""
        line = [
            result[0],
            *summed.line,
            (note, "dim"),
            (f" {numbers.equals(summed.worked, result[1][0])} ", ""),
            result[1],
        ]
        if width(line) <= room:
            result = line
            break
    note = f"moves {steps.start} to {steps.stop - 1} of {count}" if len(steps) < count else ""
    return Panel(
        [(title, "")], Canvas.of([*aligned(rows, "><><>>>>><<", 1), result]), [(note, "dim")]
    )
