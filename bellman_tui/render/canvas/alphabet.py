"""ASCII mode, for terminals that draw Greek and box characters badly or twice as wide."""

import unicodedata

_BOX_DRAWING = range(0x2500, 0x2580)
_BRAILLE = range(0x2801, 0x2900)
_FRACTIONS_AND_SUBSCRIPTS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛₀₁₂₃₄₅₆₇₈₉"

# Spellings that may take more cells than the symbol.
_SPELLINGS = {
    "γ": "gamma",
    "π": "pi",
    "θ": "theta",
    "α": "alpha",
    "ε": "eps",
    "Δ": "delta",
    "Σ": "sum",
    "≈": "~=",
    "±": "+/-",
    "≤": "<=",
    "…": "...",
    "ₐ": "_a",
    "ₜ": "_t",
    "₊": "+",
    "²": "^2",
    "³": "^3",
    "ᵗ": "^t",
    "ᵏ": "^k",
    "⁻": "^-",
    "¹": "1",
    "✓": "ok:",
    "✗": "no:",
}

# An ASCII character, and the symbols that it stands for in their own cell.
_STAND_INS = {
    "*": "×•",
    ".": "·┄",
    "-": "−─╴╶",
    "'": "′",
    '"': "“”",
    "<": "←◀◂",
    ">": "→▶▸",
    "^": "↑▲▴",
    "v": "↓▼▾",
    "o": "○∘",
    "O": "●",
    "&": "↺",
    "~": "⋯",
    "(": "‹",
    ")": "›",
    "#": "█▀",
    ":": "░┆",
    "+": "◆",
    "|": "▏▎▍▌▋▊▉▄▅▆▇▐▕│╵╷",
    "_": "▁▂▃▔",
    "=": "━",
    "I": "┃",
    "!": "∞",
}


def _one_for_one() -> dict[int, str]:
    table = dict.fromkeys(_BOX_DRAWING, "+") | dict.fromkeys(_BRAILLE, ".")
    for stand_in, symbols in _STAND_INS.items():
        for symbol in symbols:
            table[ord(symbol)] = stand_in
    return table


def _spelt_out() -> dict[int, str]:
    table = {ord(symbol): spelling for symbol, spelling in _SPELLINGS.items()}
    for symbol in _FRACTIONS_AND_SUBSCRIPTS:
        table[ord(symbol)] = unicodedata.normalize("NFKC", symbol).replace("⁄", "/")
    return table


_ONE_FOR_ONE = _one_for_one()
_EVERY_SYMBOL = _spelt_out() | _ONE_FOR_ONE

ascii_only = False


def use_ascii(on: bool) -> None:
    global ascii_only
    ascii_only = on


def spell(text: str) -> str:
    """Text as it should be measured and shown."""
    if not ascii_only:
        return text
    return text.replace(" ← ", " <- ").replace(" → ", " -> ").translate(_EVERY_SYMBOL)


def swap(text: str) -> str:
    """The same for text that has been laid out already, so that it keeps its width."""
    return text.translate(_ONE_FOR_ONE) if ascii_only else text
