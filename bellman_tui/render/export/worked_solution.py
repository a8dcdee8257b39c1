"""A worked solution of one backup, as text, Markdown or LaTeX."""

from collections.abc import Callable
from typing import NamedTuple

from bellman_tui.explain.expression import Equation, Numeral, Symbol
from bellman_tui.explain.tree import FEWEST_LEVELS
from bellman_tui.locale import _
from bellman_tui.render.backup import diagram
from bellman_tui.render.backup.cards import Labels
from bellman_tui.render.backup.formula import sentence, window_note
from bellman_tui.render.backup.results import Results, formula_line, verdict
from bellman_tui.render.backup.term_layout import (
    ROOMY,
    in_reading_order,
    outline,
    rows_abreast,
    side_by_side,
)
from bellman_tui.render.backup.terms import BLANK, Table, Terms
from bellman_tui.render.backup.writer import TERMINAL, Format
from bellman_tui.render.canvas.text import Line, line_width, plain
from bellman_tui.render.export import latex, markdown, tikz
from bellman_tui.render.export.latex import LATEX
from bellman_tui.render.export.markdown import MARKDOWN
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen.header import conventions

_WIDTH = 120
_ROWS = 130  # of the term table
_DIAGRAM_ROWS_PER_LEVEL = 7
_DIAGRAM_NAME_WIDTH = 24
_TABLE_NAME_WIDTH = 200
_MOST_LEVELS_ABREAST = 2  # more would run off the page
_MOST_RESULTS = 3


def as_text(scene: Scene) -> str:
    table_lines = []
    results = []
    if scene.tree.root.branches:
        table = _table(scene, TERMINAL, _ROWS - 1)
        lay_out = side_by_side if _fits_abreast(table) else outline
        table_lines = [plain(line).rstrip() for _path, line in lay_out(table, ROOMY)]
        results = [plain(line) for line in Results(scene, _WIDTH).lines(_MOST_RESULTS)]
    blocks = [
        [_heading(scene), conventions(scene)],
        [_diagram(scene)],
        [plain(formula_line(scene)), _sentence(scene)],
        table_lines + _table_notes(scene),
        [*results, plain(verdict(scene))],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def as_markdown(scene: Scene) -> str:
    blocks = [
        f"## {markdown.text(_heading(scene))}",
        markdown.text(conventions(scene)),
        markdown.fenced(_diagram(scene)),
        f"$${latex.math(formula_line(scene, LATEX))}$$",
        _sentence(scene),
    ]
    if scene.tree.root.branches:
        blocks.append(markdown.table(_grid(scene, MARKDOWN)))
        blocks += map(markdown.text, _table_notes(scene))
        blocks += map(plain, _results(scene, MARKDOWN))
    blocks.append(markdown.text(plain(verdict(scene))))
    return "\n\n".join(block for block in blocks if block) + "\n"


def as_latex(scene: Scene) -> str:
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{amsmath,longtable,tikz}",
        r"\begin{document}",
        rf"\section*{{{latex.text(_heading(scene))}}}",
        latex.text(conventions(scene)),
        r"\begin{center}",
        *tikz.picture(scene.tree, scene.numbers),
        r"\end{center}",
        rf"\[ {latex.math(formula_line(scene, LATEX))} \]",
        latex.text(_sentence(scene)),
    ]
    if scene.tree.root.branches:
        lines += latex.table(_grid(scene, LATEX))
        lines += [rf"\noindent {latex.text(note)}\par" for note in _table_notes(scene)]
        lines += [rf"\noindent ${latex.math(line)}$\par" for line in _results(scene, LATEX)]
    lines.append(rf"\noindent {latex.text(plain(verdict(scene, tick='')))}")
    lines.append(r"\end{document}")
    return "\n".join(lines) + "\n"


def _heading(scene: Scene) -> str:
    message = _("{scenario}: backup of {state}, {form}")
    form = scene.tree.form.title
    return message.format(scenario=scene.scenario.title, state=scene.name, form=form)


def _sentence(scene: Scene) -> str:
    if not scene.tree.root.branches:
        return _("A terminal state is worth 0: the episode is over.")
    return sentence(scene.tree).full


def _diagram(scene: Scene) -> str:
    """The terminal's diagram, without its left margin."""
    tree = scene.tree
    labels = Labels(tree, scene.numbers, name_width=_DIAGRAM_NAME_WIDTH)
    height = _DIAGRAM_ROWS_PER_LEVEL * max(tree.window().depth, FEWEST_LEVELS)
    rows = str(diagram.draw(labels, _WIDTH, height)).splitlines()
    margin = min(len(row) - len(row.lstrip()) for row in rows if row)
    return "\n".join(row[margin:] for row in rows)


def _table(scene: Scene, format: Format, rows: int) -> Table:
    tree = scene.tree
    terms = Terms(tree, tree.window(), scene.numbers, format, name_width=_TABLE_NAME_WIDTH)
    return terms.table(rows)


def _table_notes(scene: Scene) -> list[str]:
    note = window_note(scene.tree, scene.tree.window())
    return [note] if note else []


def _fits_abreast(table: Table) -> bool:
    return len(table.headings) <= _MOST_LEVELS_ABREAST


def _grid(scene: Scene, format: Format) -> list[list[Line]]:
    """The term table as rows of cells: a name for each level, then the arithmetic."""
    table = _table(scene, format, _ROWS)
    rows = _grid_abreast(table) if _fits_abreast(table) else _grid_outline(table)
    if not any(plain(row[-1]) for row in rows):
        return [row[:-1] for row in rows]
    return rows


def _grid_abreast(table: Table) -> list[list[Line]]:
    levels = range(len(table.headings))
    grid = []
    for row in rows_abreast(table):
        names = [[row.names.get(level, BLANK)] for level in levels]
        arithmetic = [row.ends[level].cells if level in row.ends else [] for level in levels]
        if row.entry.closed:
            arithmetic[-1] = [(row.entry.closed, "")]
        grid.append([*names, *reversed(arithmetic)])
    return grid


def _grid_outline(table: Table) -> list[list[Line]]:
    grid = [[*([heading.name] for heading in table.headings), table.headings[-1].cells]]
    for level, entry in in_reading_order(table.entries):
        names: list[Line] = [[] for _column in table.headings]
        names[level] = [entry.name]
        grid.append([*names, entry.cells])
    return grid


def _results(scene: Scene, format: Format) -> list[Line]:
    """The workings or else the bare answer, of which a long fraction takes several lines."""
    results = Results(scene, _WIDTH)
    writer = results.writer(format)
    if workings := results.workings(_MOST_RESULTS):
        return [writer.line(written.equation) for written in workings]
    bare = results.bare()
    fits = line_width(results.writer(TERMINAL).line(bare)) <= _WIDTH
    if fits or not isinstance(bare.right, Numeral):
        return [writer.line(bare)]
    digits = writer.digits(bare.right)
    pieces = [digits[start : start + _WIDTH] for start in range(0, len(digits), _WIDTH)]
    opening = writer.line(Equation(bare.left, Symbol(""), bare.sign))
    return [opening, *([(format.number(piece, typeset=False), "")] for piece in pieces)]


class Export(NamedTuple):
    """A kind of file that a worked solution can be."""

    suffix: str
    write: Callable[[Scene], str]


WORKED = {
    "text": Export(".txt", as_text),
    "markdown": Export(".md", as_markdown),
    "latex": Export(".tex", as_latex),
}
