"""LaTeX's spelling of our text, expressions and tables. Users' names always pass through `text`."""

from bellman_tui.explain.expression import Sign
from bellman_tui.render.backup.writer import Format
from bellman_tui.render.canvas.text import Line, plain
from bellman_tui.render.numbers import UNDEFINED, VULGAR_FRACTIONS

_GREEK = {
    "α": r"\alpha",
    "γ": r"\gamma",
    "ε": r"\varepsilon",
    "θ": r"\theta",
    "π": r"\pi",
    "Δ": r"\Delta",
    "Σ": r"\Sigma",
}
_ONLY_IN_MATH = _GREEK | {
    "×": r"\times",
    "·": r"\cdot",
    "←": r"\leftarrow",
    "≈": r"\approx",
    "⋯": r"\cdots",
    "◀": r"\triangleleft",
    "−": "-",
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{character: f"${command}$" for character, command in _ONLY_IN_MATH.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
    }
)
_COMMANDS = {  # a space ends a command, in case a letter follows
    Sign.MINUS: "- ",
    Sign.CROSS: r"\times ",
    Sign.DOT: r"\cdot ",
    Sign.ABOUT: r"\approx ",
    Sign.BECOMES: r"\leftarrow ",
    Sign.SUM: r"\sum ",
    Sign.MAX: r"\max",
    Sign.GIVEN: r" \mid ",
    Sign.PRIME: "'",
    Sign.DOTS: r"\dots ",
    Sign.THEN: r";\quad ",
    Sign.POINTER: r"\triangleleft ",
}
_NOT_FINITE = {"inf": r"\infty ", UNDEFINED: rf"\text{{{UNDEFINED}}}"}


def text(words: str) -> str:
    """Text that LaTeX will print and not obey."""
    return words.translate(_ESCAPES)


class Latex(Format):
    """Expressions for LaTeX's math mode."""

    gap = r"\quad "

    def sign(self, sign: Sign) -> str:
        return _COMMANDS.get(sign, sign.value)

    def number(self, digits: str, typeset: bool) -> str:
        if digits.startswith("-"):
            minus = self.sign(Sign.MINUS) if typeset else "-"
            return minus + self.number(digits[1:], typeset=False)
        if digits in _NOT_FINITE:
            return _NOT_FINITE[digits]
        if typeset and digits in VULGAR_FRACTIONS:
            numerator, denominator = digits.split("/")
            return rf"\tfrac{{{numerator}}}{{{denominator}}}"
        mantissa, _e, exponent = digits.partition("e")
        return rf"{mantissa}\text{{e{exponent}}}" if exponent else digits

    def letters(self, letters: str) -> str:
        return "".join(f"{_GREEK[letter]} " if letter in _GREEK else letter for letter in letters)

    def words(self, words: str) -> str:
        return rf"\text{{{text(words)}}}"

    def subscript(self, index: str) -> str:
        return f"_{{{index}}}"

    def superscript(self, exponent: int) -> str:
        return f"^{{{exponent}}}"


LATEX = Latex()


def math(line: Line) -> str:
    """A line written in this format, to go between dollar signs."""
    return plain(line).strip()


def table(rows: list[list[Line]]) -> list[str]:
    """A table whose first row is its heading. Each cell is a line written in this format."""
    heading, *body = map(_row, rows)
    columns = "l" * len(rows[0])
    return [rf"\begin{{longtable}}{{{columns}}}", heading, r"\hline", *body, r"\end{longtable}"]


def _row(cells: list[Line]) -> str:
    contents = map(math, cells)
    return " & ".join(f"${content}$" if content else "" for content in contents) + r" \\"
