"""The equation pane: the formula, a sentence, every term, and the result."""

from bellman_tui.explain.tree import NodePath
from bellman_tui.render.backup import sampled
from bellman_tui.render.backup.arithmetic import Writer
from bellman_tui.render.backup.formula import coloured, formula, sentences
from bellman_tui.render.backup.terms import Terms
from bellman_tui.render.canvas.canvas import Box, Canvas
from bellman_tui.render.canvas.text import Line, first_that_fits, line_width, shorten, wrap
from bellman_tui.render.scene import Panel, Scene


def holds(scene: Scene) -> bool:
    tree, value = scene.tree, scene.numbers.value
    return value(tree.now) == value(tree.root.value)


def is_written(scene: Scene) -> bool:
    """Whether a backup would write this form's result into the table."""
    tree = scene.tree
    return tree.form.root == tree.stored and scene.writes_backups


def sign(scene: Scene) -> str:
    if scene.tree.by_definition or (holds(scene) and not scene.display.hidden):
        return "="
    return "←"


def formula_line(scene: Scene) -> Line:
    arrow = sign(scene)
    numbered = arrow == "←" and is_written(scene)
    return coloured(formula(scene.tree, arrow, scene.numbered_sweep if numbered else None))


def verdict(scene: Scene) -> Line:
    """How the two sides compare."""
    tree = scene.tree
    if tree.by_definition:
        return [(f"holds by definition: {tree.form.root.upper()} is derived this way", "dim")]
    if scene.display.hidden:
        return []
    if holds(scene):
        return [("✓ the equation holds here", "good")]
    now, after = (scene.numbers.value(x, 20) for x in (tree.now, tree.root.value))
    words = ("now ", ", next ") if is_written(scene) else ("left side ", ", right side ")
    return [(words[0], "dim"), (now, "bold"), (words[1], "dim"), (after, "bold")]


def result_lines(scene: Scene, width: int, most: int) -> list[Line]:
    """The fullest workings that fit, each on one line. An exact fraction is never cut short."""
    tree, name = scene.tree, shorten(scene.name, max(width // 4, 8))
    writer, arrow = Writer(tree, scene.numbers, width // 3), sign(scene)
    if scene.display.hidden:
        return [[*writer.left_side(name), (f" {arrow} ", ""), ("?", "accent bold")]]
    lines: list[Line] = []
    count = len(tree.branches(tree.root))
    complete = all(tree.branches(b.node) or not b.node.branches for b in tree.branches(tree.root))
    for depth in range(tree.form.depth if complete else 1, -1, -1) if count * 4 < width else ():
        line = writer.equation(name, depth, sign=arrow)
        bare = lines and len(line) <= len(writer.left_side(name)) + 2  # only the result again
        if line_width(line) <= width and line not in lines and len(lines) < most and not bare:
            lines.append(line)
    for kept in range(min(count - 1, width // 7), 1, -1) if not lines else ():
        if line_width(line := writer.equation(name, 0, kept, arrow)) <= width:
            return [line]
    answer = (scene.numbers.value(tree.root.value), "bold")
    return lines or wrap([*writer.left_side(name), (f" {arrow} ", ""), answer], width)


def with_terms(
    scene: Scene,
    above: list[Line],
    table: list[tuple[NodePath, Line]],
    below: list[Line],
    width: int,
) -> tuple[Canvas, tuple[int, int] | None]:
    """The lines as a canvas, with the cursor's row lit; and where that row is."""
    tree, focus = scene.tree, None
    path = tree.cursor if len(tree.cursor) > len(tree.root.path) else tree.sampled or ()
    lit = [
        bool(key and path) and (key[: len(path)] == path or key == path[: len(key)])
        for key, _ in table
    ]
    rows = [
        [("▸" if on else " ", "accent"), *line] for on, (_, line) in zip(lit, table, strict=True)
    ]
    canvas = Canvas.of([*above, *rows, *below], width)
    for y, (on, (key, _)) in enumerate(zip(lit, table, strict=True), len(above)):
        box = Box(0, y, line_width(rows[0]), 1)
        if key and key[-1] >= 0:
            canvas.mark(box, ("term", key))
        if on:
            canvas.paint(box, "cursor")
            focus = focus or (0, y)
    return canvas, focus


def equation_panel(scene: Scene, width: int, height: int) -> Panel:
    tree = scene.tree
    stored = tree.stored.upper()
    title: Line = [(f"Equation: {tree.form.title}", "")]
    if not tree.root.branches:
        text = (
            f"V({scene.name}) = 0. It is terminal: the episode is over, so nothing more is earned."
        )
        return Panel.saying(title, [[(text, "")]], width)
    terms = Terms(tree, scene.numbers, scene.display.hidden, max(width // 7, 7))
    if tree.sampled is not None:
        title, above, below, footnote = sampled.parts(scene, width)
        if (
            batch := sampled.batch_lines(scene, width, height - len(above) - len(below))
        ) is not None:
            return Panel(title, Canvas.of([*above, *batch, *below]), footnote)
    else:
        derived = f"  {stored} is stored, {'Q' if stored == 'V' else 'V'} derived"
        title.append((derived * (tree.form != ("v", "v") or stored == "Q"), "dim"))
        above, below, footnote = _framing(scene, width, height, title)
    table = terms.lines(width - 1, height - len(above) - len(below))
    spare = height - len(above) - len(table) - len(below)
    above, below = above + [[]] * (spare > 0), [[]] * (spare > 1) + below
    canvas, focus = with_terms(scene, above, table, below, width)
    return Panel(title, canvas, footnote, focus)


def _framing(
    scene: Scene, width: int, height: int, title: Line
) -> tuple[list[Line], list[Line], Line]:
    """What stands above and below the terms. In a low pane, the terms come first."""
    words = [[(sentence, "dim italic")] for sentence in sentences(scene.tree)]
    above = wrap(formula_line(scene), width)
    asking = scene.display.hidden  # then the question says it
    if height >= 14 and not asking:
        above += wrap(words[0], width)
    elif height >= 8 and not asking and line_width(words[1]) <= width:
        above.append(first_that_fits(words, width))
    elif height < 7 and line_width(title) + line_width(above[0]) + 6 <= width:
        title += [("  ", ""), *above.pop()]
    return above, result_lines(scene, width, 2 if height >= 14 else 1), verdict(scene)
