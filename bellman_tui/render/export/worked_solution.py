"""A worked solution of one backup, as text, Markdown or LaTeX."""

import re
from collections.abc import Callable
from typing import NamedTuple

from bellman_tui.render.backup.diagram import Diagram
from bellman_tui.render.backup.equation import formula_line, result_lines, verdict
from bellman_tui.render.backup.formula import sentences
from bellman_tui.render.backup.terms import Terms
from bellman_tui.render.canvas.text import Line, plain
from bellman_tui.render.export import latex
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen.header import conventions

_WIDTH, _ROWS = 120, 130


class Worked(NamedTuple):
    heading: str
    conventions: str
    diagram: str
    formula: Line
    sentence: str
    terms: Terms | None
    results: list[Line]
    verdict: str


def _gather(scene: Scene) -> Worked:
    tree = scene.tree
    heading = f"{scene.scenario.title}: backup of {scene.name}, {tree.form.title}"
    rows = str(Diagram(tree, scene.numbers, name_width=24).draw(_WIDTH, 14)).splitlines()
    margin = min(len(row) - len(row.lstrip()) for row in rows if row)
    terminal = "A terminal state is worth 0: the episode is over."
    return Worked(
        heading,
        conventions(scene),
        "\n".join(row[margin:] for row in rows),
        formula_line(scene),
        sentences(tree)[0] if tree.root.branches else terminal,
        Terms(tree, scene.numbers, name_width=200) if tree.root.branches else None,
        result_lines(scene, _WIDTH, 3) if tree.root.branches else [],
        plain(verdict(scene)),
    )


def as_text(scene: Scene) -> str:
    work = _gather(scene)
    table = (
        [plain(line).rstrip() for _, line in work.terms.lines(1000, _ROWS)] if work.terms else []
    )
    blocks = [
        [work.heading, work.conventions],
        [work.diagram],
        [plain(work.formula), work.sentence],
        table,
        [*map(plain, work.results), work.verdict],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _table(work: Worked) -> list[list[Line]]:
    """Each row as its names, its arithmetic and its family's."""
    rows = work.terms.rows(_ROWS) if work.terms else []
    table = [
        [
            *([(text, "name")] for text, _ in row.names),
            row.inner or [(row.closed, "name")],
            row.outer,
        ]
        for row in rows
    ]
    cells = [[[span for span in cell if span[0]] for cell in row] for row in table]
    return [row[:-1] for row in cells] if not any(row[-1] for row in cells) else cells


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#$&~!@:])", r"\\\1", text)


def as_markdown(scene: Scene) -> str:
    work = _gather(scene)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", work.diagram))])
    rows = [
        "| "
        + " | ".join(_markdown(" ".join(text.strip() for text, _ in cell)) for cell in row)
        + " |"
        for row in _table(work)
    ]
    rows[1:1] = ["|---" * len(_table(work)[0]) + "|"] if rows else []
    blocks = [
        f"## {_markdown(work.heading)}",
        _markdown(work.conventions),
        f"{fence}text\n{work.diagram}\n{fence}",
        f"$${latex.math(work.formula)}$$",
        work.sentence,
        "\n".join(rows),
        *(_markdown(plain(line)) for line in work.results),
        _markdown(work.verdict),
    ]
    return "\n\n".join(block for block in blocks if block) + "\n"


def as_latex(scene: Scene) -> str:
    work, table = _gather(scene), []
    if rows := _table(work):
        body = [
            " & ".join(f"${latex.math(cell)}$" if cell else "" for cell in row) + r" \\"
            for row in rows
        ]
        table = [
            rf"\begin{{longtable}}{{{'l' * len(rows[0])}}}",
            body[0],
            r"\hline",
            *body[1:],
            r"\end{longtable}",
        ]
    lines = [
        r"\documentclass{article}",
        r"\usepackage[margin=2cm]{geometry}",
        r"\usepackage{amsmath,longtable,tikz}",
        r"\begin{document}",
        rf"\section*{{{latex.text(work.heading)}}}",
        latex.text(work.conventions),
        r"\begin{center}",
        *latex.picture(scene.tree, scene.numbers),
        r"\end{center}",
        rf"\[ {latex.math(work.formula)} \]",
        latex.text(work.sentence),
        *table,
        *(rf"\noindent ${latex.math(line)}$\par" for line in work.results),
        rf"\noindent {latex.text(work.verdict.removeprefix('✓ '))}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"


WORKED: dict[str, tuple[str, Callable[[Scene], str]]] = {
    "text": (".txt", as_text),
    "markdown": (".md", as_markdown),
    "latex": (".tex", as_latex),
}
