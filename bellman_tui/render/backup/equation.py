"""The equation pane: the formula, a sentence, every term, and the result."""

from typing import NamedTuple

from bellman_tui.explain.nodes import REST, NodePath
from bellman_tui.explain.tree import FORMS, Tree
from bellman_tui.locale import _
from bellman_tui.render.backup import sampled
from bellman_tui.render.backup.formula import sentence, window_note
from bellman_tui.render.backup.results import Results, formula_line, holds, verdict
from bellman_tui.render.backup.term_layout import TermLine, fitted
from bellman_tui.render.backup.terms import Terms
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, first_that_fits, line_width, wrap
from bellman_tui.render.scene import Panel, Scene

__all__ = ["equation_panel", "holds"]

# In a low pane the terms come first. These are the heights from which it has room for more.
_HEIGHT_FOR_FORMULA = 7
_HEIGHT_FOR_SHORT_SENTENCE = 8
_HEIGHT_FOR_EVERYTHING = 14
_TITLE_MARGIN = 6
_LEAST_ROWS_PER_LEVEL = 3


class _Framing(NamedTuple):
    """What stands around the terms."""

    title: Line
    above: list[Line]
    below: list[Line]
    footnote: Line


def equation_panel(scene: Scene, width: int, height: int) -> Panel:
    tree = scene.tree
    if not tree.root.branches:
        message = _(
            "V({state}) = 0. It is terminal: the episode is over, so nothing more is earned."
        )
        return Panel.saying(_title(tree), [[(message.format(state=scene.name), "")]], width)
    if tree.sampled is None:
        return _with_terms(scene, _full_framing(scene, width, height), width, height)
    above = sampled.update_lines(scene, width)
    framing = _Framing(sampled.title(scene), above, [], sampled.footnote(scene, width))
    if scene.batch:
        batch = sampled.batch_lines(scene, width, height - len(above))
        return Panel(framing.title, Canvas.of([*above, *batch]), framing.footnote)
    return _with_terms(scene, framing, width, height)


def _title(tree: Tree) -> Line:
    return [(_("Equation: {form}").format(form=tree.form.title), "")]


def _full_framing(scene: Scene, width: int, height: int) -> _Framing:
    tree = scene.tree
    title = _title(tree)
    if tree.stored == "q":
        title.append(("  " + _("Q is stored, V derived"), "dim"))
    elif tree.form != FORMS["v-v"]:
        title.append(("  " + _("V is stored, Q derived"), "dim"))

    above = wrap(formula_line(scene), width)
    if height < _HEIGHT_FOR_FORMULA:
        if line_width(title) + line_width(above[0]) + _TITLE_MARGIN <= width:
            title += [("  ", ""), *above.pop()]
    elif not scene.display.hidden:  # else the question says it
        above += _sentence_lines(tree, width, height)
    below = Results(scene, width).lines(most=2 if height >= _HEIGHT_FOR_EVERYTHING else 1)
    return _Framing(title, above, below, verdict(scene))


def _sentence_lines(tree: Tree, width: int, height: int) -> list[Line]:
    full, short = ([(text, "dim italic")] for text in sentence(tree))
    if height >= _HEIGHT_FOR_EVERYTHING:
        return wrap(full, width)
    if height >= _HEIGHT_FOR_SHORT_SENTENCE and line_width(short) <= width:
        return [first_that_fits([full, short], width)]
    return []


def _with_terms(scene: Scene, framing: _Framing, width: int, height: int) -> Panel:
    """The pane with the term table in its framing, and the cursor's rows lit."""
    title, above, below, footnote = framing
    rows_free = height - len(above) - len(below)
    table = _table(scene, width, rows_free)
    spare = rows_free - len(table)
    if spare > 0:
        above = [*above, []]
    if spare > 1:
        below = [[], *below]

    lit = [place for place, row in enumerate(table) if _is_lit(scene.tree, row.path)]
    lines = [
        [("▸" if place in lit else " ", "accent"), *row.line] for place, row in enumerate(table)
    ]
    canvas = Canvas.of([*above, *lines, *below], width)
    table_width = line_width(lines[0])
    for place, (path, _line) in enumerate(table):
        box = Box(0, len(above) + place, table_width, 1)
        if path and path[-1] != REST:
            canvas.mark(box, ("term", path))
        if place in lit:
            canvas.paint(box, "cursor")
    return Panel(title, canvas, footnote, focus=(0, len(above) + lit[0]) if lit else None)


def _table(scene: Scene, width: int, height: int) -> list[TermLine]:
    tree = scene.tree
    window = tree.window(height // _LEAST_ROWS_PER_LEVEL)
    name_width = max(width // 7, 7)
    terms = Terms(tree, window, scene.numbers, hidden=scene.display.hidden, name_width=name_width)
    note = window_note(tree, window)
    notes = [TermLine((), [(note, "dim")])] if note else []
    width_after_pointer = width - 1
    return fitted(terms, width_after_pointer, height - len(notes)) + notes


def _is_lit(tree: Tree, path: NodePath) -> bool:
    """Whether a row lies above or below the cursor or, without one, on the sampled path."""
    has_cursor = len(tree.cursor) > len(tree.root.path)
    followed = tree.cursor if has_cursor else tree.sampled
    if not path or not followed:
        return False
    shared = min(len(path), len(followed))
    return path[:shared] == followed[:shared]
