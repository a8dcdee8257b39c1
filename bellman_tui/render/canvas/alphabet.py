"""ASCII mode, for terminals that draw Greek and box characters badly or twice as wide."""

import unicodedata

_WORDS = {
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
_WORDS |= {c: unicodedata.normalize("NFKC", c).replace("⁄", "/") for c in "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛₀₁₂₃₄₅₆₇₈₉"}
_CELLS = dict(zip("×·−′←→↑↓○●•◀▶▲▼◂▸▴▾↺⋯‹›█▀░◆∘“”", '*.-\'<>^voO*<>^v<>^v&~()##:+o""', strict=True))
_CELLS |= dict.fromkeys("▏▎▍▌▋▊▉▁▂▃▄▅▆▇▔▐▕", "|") | dict.fromkeys("▁▂▃▔", "_")
_CELLS |= {chr(code): "+" for code in range(0x2500, 0x2580)}
_CELLS |= dict.fromkeys("─╴╶", "-") | dict.fromkeys("│╵╷", "|")
_CELLS |= {"━": "=", "┃": "I", "┄": ".", "┆": ":"}
_CELLS |= {chr(code): "." for code in range(0x2801, 0x2900)}  # braille
_CELLS["∞"] = "!"
_ONE_FOR_ONE = str.maketrans(_CELLS)
_SPELT = str.maketrans(_WORDS | _CELLS)

ascii_only = False


def use_ascii(on: bool) -> None:
    global ascii_only
    ascii_only = on


def spell(text: str) -> str:
    """Text as it should be measured and shown."""
    if not ascii_only:
        return text
    return text.replace(" ← ", " <- ").replace(" → ", " -> ").translate(_SPELT)


def swap(text: str) -> str:
    """The same for text that has been laid out already, so that it keeps its width."""
    return text.translate(_ONE_FOR_ONE) if ascii_only else text
