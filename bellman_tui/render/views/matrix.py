"""The matrix view: every state's equation at once."""

from collections.abc import Iterator

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.explain.matrix import Row, System, direct_solution
from bellman_tui.model.numbers import Number, distance, summed
from bellman_tui.render import numbers as formats
from bellman_tui.render.backup.arithmetic import Working, product, shown, total
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import (
    Line,
    aligned,
    first_that_fits,
    line_width,
    shorten,
    some_of,
    truncate,
    window,
)
from bellman_tui.render.numbers import read, rough
from bellman_tui.render.scene import Panel, Scene, prose


def system_of(scene: Scene) -> System:
    backup, estimate = scene.frame.backup, scene.frame.estimate
    decisions, kind = scene.decisions(backup, estimate), "q" if scene.display.show_q else "v"
    return System(backup, estimate, kind, decisions.choice if decisions else None)


def selected_row(scene: Scene, system: System) -> int:
    if system.kind == "v":
        return scene.state
    pair = scene.workbench.pair
    return min(int(scene.mdp.first_pair[scene.state]), system.size - 1) if pair is None else pair


def _direct(scene: Scene, system: System) -> Estimate | None:
    return scene.results.get(direct_solution, system) if scene.display.direct else None


def _solved(scene: Scene, direct: Estimate, index: int, width: int | None = None) -> str:
    return scene.numbers.value(direct.table[index], width)


def solution_panel(scene: Scene, width: int, height: int) -> Panel:
    system, letter = system_of(scene), "Q" if scene.display.show_q else "V"
    rule = f"{letter} = R + γ P {letter}, so {letter} = (I − γP)⁻¹ R"
    lines = [first_that_fits([coloured(rule), coloured(f"{letter} = (I − γP)⁻¹ R")], width)]
    if (direct := _direct(scene, system)) is None:
        lines.append([("Press ", ""), ("=", "accent bold"), (" to solve it.", "")])
    else:
        at, current, backup = selected_row(scene, system), scene.frame.estimate, system.backup
        now = current.v(backup) if system.kind == "v" else current.q(backup, backup.mdp.whole)
        solved = (_solved(scene, direct, at), "good bold")
        lines.append([(f"{letter}({system.name(at)}) = ", ""), solved])
        lines.append([(f"The sweeps are up to {rough(distance(now, direct.table))} away.", "")])
    for brief in False, True:
        notes = [[(short if brief else full, style)] for full, short, style in _caveats(scene)]
        if len(prose(lines + notes, width)) <= height:
            break
    return Panel.saying([("Direct solution", "")], lines + notes, width)


def _caveats(scene: Scene) -> Iterator[tuple[str, str, str]]:
    """Each in full and in brief, with its style."""
    if not scene.frame.backup.policy:
        yield (
            "Max is not linear, so no one P fits: this P is of the policy that is greedy now, "
            "and gives V* only if that is optimal.",
            "Max is not linear: P is of the policy that is greedy now.",
            "accent",
        )
    ends = scene.mdp.ends.any()
    if ends:
        yield (
            "Terminal rows are fixed at 0. As self-loops they would make I − γP singular at γ = 1.",
            "Terminal rows stay at 0.",
            "dim",
        )
    if scene.settings.gamma == 1 and (not ends or (scene.truth and scene.truth.loops)):
        yield (
            "A loop that never ends makes I − P singular, so its rewards decide.",
            "A loop makes I − P singular.",
            "dim",
        )


def matrix_panel(scene: Scene, width: int, height: int) -> Panel:
    system = system_of(scene)
    at, heading = selected_row(scene, system), 0 if scene.display.equations else 2
    rows = window(system.size, max(height - heading, 1), at)
    direct = scene.results.peek(direct_solution, system) if scene.display.direct else None
    if scene.display.equations:
        lines = [_equation(scene, system, i, direct, width - 1) for i in rows]
        note = ""
    else:
        lines, note = _matrix(scene, system, rows, at, direct, width - 1)
    marks = [""] * heading + ["▸" if i == at else "" for i in rows]
    canvas = Canvas.of(
        [[(mark or " ", "accent"), *line] for mark, line in zip(marks, lines, strict=True)], width
    )
    for y, i in enumerate(rows, heading):
        canvas.mark(Box(0, y, width, 1), ("state", system.state(i)))
        if i == at:
            canvas.paint(Box(0, y, canvas.width, 1), "cursor")
    note = "; ".join(filter(None, [some_of(rows, system.size, "row"), note]))
    title = "Linear equations" if scene.display.equations else "Matrix"
    return Panel([(f"{title} of {system.kind.upper()}", "")], canvas, [(note, "dim")])


def _equation(
    scene: Scene, system: System, index: int, direct: Estimate | None, width: int
) -> Line:
    row, given, letter = system.row(index), scene.numbers.given, system.kind.upper()

    def unknown(i: int) -> Working:
        return Working([(f"{letter}({shorten(system.name(i), 20)})", system.kind)], 0)

    answer: Line = [] if direct is None else [(f"  → {_solved(scene, direct, index, 20)}", "good")]
    entries = row.largest_first()
    for kept in range(min(len(entries), width // 8), -1, -1):
        parts = [product(shown(given(p), "p"), unknown(i)) for i, p in sorted(entries[:kept])]
        if rest := entries[kept:]:
            parts.append(
                Working([(f"{len(rest)} more, p {given(sum(p for _, p in rest))}", "dim")], 0)
            )
        right = [shown(given(row.reward), "r")]
        if parts:
            right.append(product(shown(formats.gamma(system.backup.gamma), "gamma"), total(parts)))
        line = [*unknown(index).line, (" = ", ""), *total(right).line, *answer]
        if line_width(line) <= width:
            break
    return truncate(line, width)


def _columns(size: int, count: int, at: int, row: Row, scrolled: int) -> list[int]:
    """Unless scrolled, the selected row's largest entries come first, then its neighbours."""
    near = sorted(window(size, count, at + scrolled), key=lambda j: abs(j - at))
    needed = [] if scrolled else [j for j, _ in row.largest_first()]
    return sorted(list(dict.fromkeys([*needed, *near]))[:count])


def _matrix(
    scene: Scene, system: System, indices: range, at: int, direct: Estimate | None, width: int
) -> tuple[list[Line], str]:
    """R, a window on P under the values that it multiplies, and R + γPV beside the value now."""
    numbers, letter, gamma = scene.numbers, system.kind.upper(), formats.gamma(system.backup.gamma)
    rows = {i: system.row(i) for i in indices}
    needed = sorted({*indices, *(j for row in rows.values() for j in row.entries)})
    value = dict(zip(needed, system.values(needed).tolist(), strict=True))

    def text(x: Number) -> str:
        return numbers.value(x, 11)

    def result(row: Row) -> Line:
        terms = (system.backup.gamma * p * value[j] for j, p in row.entries.items())
        exact = summed([row.reward, *terms])
        if len(row.entries) > 30:
            return [("≈", "dim"), (text(exact), "bold")]
        seen = sum(read(numbers.given(p)) * read(text(value[j])) for j, p in row.entries.items())
        sign = numbers.equals(read(numbers.given(row.reward)) + read(gamma) * seen, text(exact))
        return [(sign, "dim"), (text(exact), "bold")]

    left = [[("", "")] * 2, [("", ""), ("R", "r")]]
    right = [
        [("", "")] * 4,
        [
            ("", ""),
            (f"R+γP{letter}", "dim"),
            ("now", "dim"),
            ("direct" if direct is not None else "", "good"),
        ],
    ]
    longest = max(width // 6, 5)
    for i, row in rows.items():
        left.append([(shorten(system.name(i), longest), "bold"), (numbers.given(row.reward), "r")])
        solved = "" if direct is None else _solved(scene, direct, i, 11)
        right.append([*result(row), (text(value[i]), system.kind), (solved, "good")])
    lefts, rights = aligned(left, "<>", 1), aligned(right, ">", 1)
    spare = width - line_width(lefts[0]) - line_width(rights[0]) - 6
    for count in range(min(system.size, max(spare // 5, 1)), 0, -1):
        columns = _columns(system.size, count, at, rows[at], scene.display.shifted_columns)
        middle = [
            [(shorten(system.name(j), 11), "dim") for j in columns],
            [(text(x), system.kind) for x in system.values(columns)],
        ]
        middle += [
            [
                (numbers.given(row.entries[j]), "p") if j in row.entries else ("·", "faint")
                for j in columns
            ]
            for row in rows.values()
        ]
        if count < system.size:
            outside = (
                sum(p for j, p in row.entries.items() if j not in columns) for row in rows.values()
            )
            rest = [
                ("rest", "dim"),
                ("", ""),
                *((numbers.given(p), "p") if p else ("·", "faint") for p in outside),
            ]
            middle = [[*cells, cell] for cells, cell in zip(middle, rest, strict=True)]
        if line_width((middles := aligned(middle, ">", 1))[0]) <= spare:
            break
    walls = [(" P ", "   "), (f" {letter} ", "   "), *[(" │ ", " │ ")] * len(rows)]
    lines = [
        [*a, (wall[0], "dim"), *b, (wall[1], "dim"), *c]
        for a, wall, b, c in zip(lefts, walls, middles, rights, strict=True)
    ]
    return (lines, some_of(columns, system.size, "column"))
