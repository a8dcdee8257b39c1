"""The matrix view: every state's equation at once."""

from collections.abc import Iterator
from typing import NamedTuple

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.explain.expression import Call, Equation, Role, Words
from bellman_tui.explain.matrix import System, direct_solution
from bellman_tui.locale import _, ngettext
from bellman_tui.model.numbers import distance
from bellman_tui.render.backup.writer import Notation, Writer
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import (
    Line,
    first_that_fits,
    line_width,
    shorten,
    truncate,
    window,
)
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Panel, Scene, prose
from bellman_tui.render.views.matrix_table import HEADING_ROWS, MatrixTable

_NAME_WIDTH = 20
_NUMBER_WIDTH = 20
_NARROWEST_TERM = 8


def system_of(scene: Scene) -> System:
    """The equations that the view shows: of V, or of Q."""
    backup = scene.frame.backup
    estimate = scene.frame.estimate
    decisions = scene.decisions(backup, estimate)
    kind = "q" if scene.display.show_q else "v"
    return System(backup, estimate, kind, decisions.choice if decisions else None)


def selected_row(scene: Scene, system: System) -> int:
    if system.kind == "v":
        return scene.state
    pair = scene.workbench.pair
    if pair is None:  # a terminal state has no rows, so take the nearest
        return min(int(scene.mdp.first_pair[scene.state]), system.size - 1)
    return pair


class _Caveat(NamedTuple):
    full: str
    brief: str
    style: str


def solution_panel(scene: Scene, width: int, height: int) -> Panel:
    system = system_of(scene)
    writer = Writer(scene.numbers, Notation.SYMBOLS)
    equation = writer.line(system.formula())
    solution = writer.line(system.solved_formula())
    both = styled(_("{equation}, so {solution}"), equation=equation, solution=solution)
    lines = [first_that_fits([both, solution], width), *_solution_lines(scene, system)]
    caveats = list(_caveats(scene))
    notes = [[(caveat.full, caveat.style)] for caveat in caveats]
    if len(prose(lines + notes, width)) > height:
        notes = [[(caveat.brief, caveat.style)] for caveat in caveats]
    return Panel.saying([(_("Direct solution"), "")], lines + notes, width)


def _solution_lines(scene: Scene, system: System) -> list[Line]:
    """The selected unknown's value, and how far the sweeps are from the solution."""
    if not scene.display.direct:
        message = _("Press {keys.solve_directly} to solve it.")
        return [styled(message, keys=scene.keys, key_style="accent bold")]
    direct = scene.results.get(direct_solution, system)
    selected = selected_row(scene, system)
    solved = scene.numbers.value(direct.table[selected])
    backup = system.backup
    estimate = system.estimate
    now = estimate.v(backup) if system.kind == "v" else estimate.q(backup, backup.mdp.whole)
    away = rough(distance(now, direct.table))
    return [
        [(f"{system.letter}({system.name(selected)}) = ", ""), (solved, "good bold")],
        [(_("The sweeps are up to {distance} away.").format(distance=away), "")],
    ]


def _caveats(scene: Scene) -> Iterator[_Caveat]:
    if not scene.frame.backup.policy:
        full = _(
            "Max is not linear, so no one P fits: this P is of the policy that is greedy now, "
            "and gives V* only if that is optimal."
        )
        yield _Caveat(
            full, _("Max is not linear: P is of the policy that is greedy now."), "accent"
        )
    has_endings = scene.mdp.ends.any()
    if has_endings:
        full = _(
            "Terminal rows are fixed at 0. As self-loops they would make I − γP singular at γ = 1."
        )
        yield _Caveat(full, _("Terminal rows stay at 0."), "dim")
    if scene.settings.gamma == 1 and (not has_endings or (scene.truth and scene.truth.loops)):
        full = _("A loop that never ends makes I − P singular, so its rewards decide.")
        yield _Caveat(full, _("A loop makes I − P singular."), "dim")


def matrix_panel(scene: Scene, width: int, height: int) -> Panel:
    system = system_of(scene)
    selected = selected_row(scene, system)
    heading_rows = 0 if scene.display.equations else HEADING_ROWS
    rows = window(system.size, max(height - heading_rows, 1), selected)
    direct = scene.results.peek(direct_solution, system) if scene.display.direct else None
    width_after_pointer = width - 1
    if scene.display.equations:
        title = _("Linear equations of {letter}")
        lines = [_equation(scene, system, index, direct, width_after_pointer) for index in rows]
        columns_shown = system.size
    else:
        title = _("Matrix of {letter}")
        table = MatrixTable(system, scene.numbers, rows, selected, direct)
        lines, columns_shown = table.lines(width_after_pointer, scene.display.shifted_columns)

    selected_y = heading_rows + rows.index(selected)
    lines = [[("▸" if y == selected_y else " ", "accent"), *line] for y, line in enumerate(lines)]
    canvas = Canvas.of(lines, width)
    canvas.paint(Box(0, selected_y, canvas.width, 1), "cursor")
    for y, index in enumerate(rows, heading_rows):
        canvas.mark(Box(0, y, width, 1), ("state", system.state(index)))
    note = _window_note(len(rows), columns_shown, system.size)
    return Panel([(title.format(letter=system.letter), "")], canvas, [(note, "dim")])


def _window_note(rows: int, columns: int, size: int) -> str:
    notes = []
    if rows < size:
        message = ngettext("{shown:,} of {count:,} row", "{shown:,} of {count:,} rows", size)
        notes.append(message.format(shown=rows, count=size))
    if columns < size:
        message = ngettext("{shown:,} of {count:,} column", "{shown:,} of {count:,} columns", size)
        notes.append(message.format(shown=columns, count=size))
    return "; ".join(notes)


def _equation(
    scene: Scene, system: System, index: int, direct: Estimate | None, width: int
) -> Line:
    """One row as an equation, with as many of its largest entries as fit."""

    def unknown(column: int) -> Call:
        return system.unknown(shorten(system.name(column), _NAME_WIDTH))

    answer: Line = []
    if direct is not None:
        answer = [(f"  → {scene.numbers.value(direct.table[index], _NUMBER_WIDTH)}", "good")]
    writer = Writer(scene.numbers)
    row = system.row(index)
    columns = row.largest_first()
    for kept in range(min(len(columns), width // _NARROWEST_TERM), -1, -1):
        others = None
        if left_out := columns[kept:]:
            p = scene.numbers.given(sum(row.entries[column] for column in left_out))
            message = ngettext("{count} more, p {p}", "{count} more, p {p}", len(left_out))
            others = Words(message.format(count=len(left_out), p=p), Role.ASIDE)
        unknowns = {column: unknown(column) for column in sorted(columns[:kept])}
        equation = Equation(unknown(index), system.right_side(row, unknowns, others))
        line = writer.line(equation) + answer
        if line_width(line) <= width:
            break
    return truncate(line, width)
