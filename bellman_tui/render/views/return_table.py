"""A list of rewards and its return, term by term."""

from bellman_tui.algorithms.returns import returns
from bellman_tui.render import numbers as formats
from bellman_tui.render.backup.arithmetic import shown, total
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.canvas.text import Line, aligned, bar, line_width, shorten, some_of, window
from bellman_tui.render.numbers import Numbers, read
from bellman_tui.render.scene import Panel, Scene


def return_panel(
    scene: Scene,
    title: str,
    names: list[str],
    rewards: list[float],
    tail: float | None,
    width: int,
    height: int,
    over: bool = True,
) -> Panel:
    """Forwards, each reward times its weight; backwards, Gₜ = r + γGₜ₊₁. `tail` follows a cut."""
    numbers, gamma, hidden = scene.numbers, scene.settings.gamma, scene.display.hidden
    backwards, count = returns(rewards, gamma, tail or 0), len(rewards)
    if tail is not None:
        names, rewards = [*names, "cut: V"], [*rewards, tail]
    terms = [gamma**t * reward for t, reward in enumerate(rewards)]
    rows_free = max(height - 2, 1)
    first = 0 if over else len(rewards) - rows_free  # an episode under way shows its newest moves
    steps = window(
        len(rewards), rows_free, max(first, 0) + rows_free // 2 + scene.display.shifted_rows
    )
    heads = ["t", "", "γᵗ", "", "", "r", "", "term", "  Gₜ", "", "r + γ Gₜ₊₁"]
    rows = [[(head, "dim") for head in heads]]
    for t in steps:
        weight = numbers.given(gamma**t)
        reward = numbers.given(rewards[t]) if t < count else numbers.value(rewards[t])
        term = numbers.value(terms[t])
        g = numbers.value(backwards[t])
        row = [
            (str(t), "dim"),
            (shorten(names[t], width // 4), ""),
            (weight, "gamma"),
            (bar(gamma**t, width // 9), f"gamma:{16 - 4 * (t % 2)}"),
        ]
        row += [
            ("×", "dim"),
            (reward, "r"),
            (numbers.equals(read(weight) * read(reward), term), "dim"),
        ]
        row += [("?" if hidden else term, ""), (f"  {'?' if hidden else g}", "v")]
        if t < count and not hidden:
            later, factor = numbers.value(backwards[t + 1]), formats.gamma(gamma)
            sign = numbers.equals(read(reward) + read(factor) * read(later), g)
            row += [(sign, "dim"), (f"{reward} + {factor} × {later}", "dim")]
        rows.append(row)
    # Too narrow: the backward arithmetic goes first, then the bars.
    short = [row[:-2] if len(row) == len(heads) else row for row in rows]
    barless = [[*row[:3], ("", ""), *row[4:]] for row in short]
    for option in [rows] * (not hidden) + [short, barless]:
        if max(map(line_width, table := aligned(option, "><><>>>>><<", 1))) <= width:
            break
    result = _sum_line(numbers, terms, None if hidden else backwards[0], width)
    note = some_of(steps, len(rewards), "term")
    return Panel([(title, "")], Canvas.of([*table, result]), [(note, "dim")])


def _sum_line(numbers: Numbers, terms: list[float], result: float | None, width: int) -> Line:
    """G as the sum of as many terms as fit, with the rest as one. A hidden result is None."""
    left, answer = ("G = ", "v"), "?" if result is None else numbers.brief(result)
    most = min(len(terms), width // 4) if len(terms) > 1 and result is not None else 0
    for kept in range(most, 0, -1):
        parts, note = [shown(numbers.brief(term), "") for term in terms[:kept]], ""
        if rest := terms[kept:]:
            parts.append(shown(numbers.brief(sum(rest)), "dim"))
            note = f" (the last {len(rest)})"
        summed = total(parts)
        sign = f" {numbers.equals(summed.worked, answer)} "
        if (
            line_width(line := [left, *summed.line, (note, "dim"), (sign, ""), (answer, "v bold")])
            <= width
        ):
            return line
    return [left, (answer, "v bold")]
