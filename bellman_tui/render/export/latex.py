"""Our lines and trees in LaTeX. Users' names only ever pass through `text`."""

import re
import unicodedata
from collections.abc import Callable
from itertools import count

from bellman_tui.explain.tree import Node, Tree
from bellman_tui.render.canvas.text import Line, shorten
from bellman_tui.render.numbers import Numbers

_GREEK = {"γ": r"\gamma", "π": r"\pi", "θ": r"\theta", "α": r"\alpha", "ε": r"\varepsilon"}
_SIGNS = {"×": r"\times", "·": r"\cdot", "←": r"\leftarrow", "≈": r"\approx", "⋯": r"\cdots"}
_SIGNS |= {"◀": r"\triangleleft", "Σ": r"\Sigma", "−": "-", "Δ": r"\Delta"}
_TEXT = {c: f"\\{c}" for c in "&%$#_{}"} | {c: f"${v}$" for c, v in (_GREEK | _SIGNS).items()}
_TEXT |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_TEXT |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
_MATH = {c: f"{command} " for c, command in (_GREEK | _SIGNS).items()} | {
    "′": "'",
    "|": r" \mid ",
    ";": r";\quad ",
    "…": r"\dots ",
}
_MATH |= {
    c: r"\tfrac{{{}}}{{{}}}".format(*unicodedata.normalize("NFKC", c).split("⁄")) for c in "½⅓⅔¼¾⅙⅚"
}
_PATTERNS: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"Σ(?=ₐ| [pP])", r"\\sum "),
    (r"ₐ(′?)", r"_{a\1}"),
    (r"[₀-₉]+", lambda found: f"_{{{unicodedata.normalize('NFKC', found[0])}}}"),
    (r"\bmax", r"\\max"),
    (r"\binf\b", r"\\infty "),
    (r"undefined|at most|term|(?<=\d)e-?\d+", r"\\text{\g<0>}"),
]


def text(words: str) -> str:
    return words.translate(str.maketrans(_TEXT))


def math(line: Line) -> str:
    parts, run = [], ""
    for words, style in [*line, ("", "name")]:
        if "name" not in style.split():
            run += words
            continue
        for pattern, replacement in _PATTERNS:
            run = re.sub(pattern, replacement, run)
        parts += [run.translate(str.maketrans(_MATH)), rf"\text{{{text(words)}}}" if words else ""]
        run = ""
    return "".join(parts).strip()


def picture(tree: Tree, numbers: Numbers) -> list[str]:
    """The backup diagram in TikZ, a leaf to a column."""
    lines: list[str] = []
    columns = count()

    def draw(node: Node, depth: int) -> tuple[str, float]:
        room = 6 if depth == 0 else 4
        placed = [(branch, *draw(branch.node, depth + 1)) for branch in tree.branches(node, room)]
        x = (placed[0][2] + placed[-1][2]) / 2 if placed else next(columns)
        name, side = f"n{len(lines)}", "above right" if placed else "below"
        label = rf"{text(shorten(node.name, 16))}\\${math([(numbers.value(node.value, 13), '')])}$"
        fill = "fill" if node.is_action else "draw"
        lines.append(rf"\node[circle,{fill},inner sep=2pt] ({name}) at ({x:g},{-depth}) {{}};")
        anchor = "center" if placed else "south"
        lines.append(rf"\node[{side},align=center] at ({name}.{anchor}) {{{label}}};")
        for branch, child, _ in placed:
            given = ("π" if branch.node.is_action else "p", branch.weight), ("r", branch.reward)
            facts = [
                f"${math([(f'{s}={numbers.given(x)}', '')])}$" for s, x in given if x is not None
            ]
            words = r"\\".join(facts or ["max"] * branch.node.best)
            tag = (
                f" node[pos=0.76,align=center,fill=white,inner sep=1pt] {{{words}}}"
                if words
                else ""
            )
            lines.append(
                rf"\draw[{'very thick' if branch.node.best else 'thin'}] "
                rf"({name}) -|{tag} ({child});"
            )
        return name, x

    draw(tree.root, 0)
    size = min(2.0, 17 / max(next(columns), 1))
    return [
        rf"\begin{{tikzpicture}}[x={size:.2f}cm,y=2.2cm,font=\scriptsize]",
        *lines,
        r"\end{tikzpicture}",
    ]
