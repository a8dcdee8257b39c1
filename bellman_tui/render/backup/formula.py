"""The equations in symbols and in words, built from the same two halves as the tree."""

import re

from bellman_tui.explain.tree import Tree
from bellman_tui.render.canvas.text import Line
from bellman_tui.render.numbers import subscript

_ROLES = {"π": "pi", "p": "p", "P": "p", "r": "r", "R": "r", "γ": "gamma", "V": "v", "Q": "q"}
_ROLES |= {"G": "v", "m": "accent"}
_SYMBOL = re.compile(
    r"((?<![A-Za-z])(?:[πpPRVQG](?:_target)?[₀-₉]*\([^)]*\)|G′|γ|r|maxₐ?′?)(?![A-Za-z]))"
)

_SENTENCES = {  # for expectation and for optimality
    "vv": (
        "A state's value is the policy's average of reward now plus discounted value next.",
        "A state's value is the best, over actions, of reward now plus discounted value next.",
    ),
    "vq": (
        "A state's value is the average of its action values, weighted by the policy.",
        "A state's value is the value of its best action.",
    ),
    "qv": ("An action's value is the average of reward now plus discounted value next.",) * 2,
    "qq": (
        "An action's value is its reward plus the discounted average action value next.",
        "An action's value is its reward plus the discounted best action value next.",
    ),
}
_SHORTER = {"A state's value is the": "V is the", "An action's value is": "Q is"}


def coloured(text: str) -> Line:
    """Symbols in the colours of their roles."""
    parts = _SYMBOL.split(text)
    return [(part, _ROLES[part[0]] if i % 2 else "") for i, part in enumerate(parts) if part]


def formula(tree: Tree, sign: str = "=", sweep: int | None = None) -> str:
    """With `sweep`, the tables carry their sweep numbers."""
    old, new = ("", "") if sweep is None else (subscript(sweep), subscript(sweep + 1))

    def over_actions(prime: str) -> str:
        return f"Σₐ{prime} π(a{prime}|s{prime})" if tree.backup.policy else f"maxₐ{prime}"

    def over_outcomes(after: str) -> str:
        if tree.split:
            return f"R(s,a) + γ Σ P(s′|s,a) {after}"
        return f"Σ p(s′,r|s,a) [ r + γ {after} ]"

    if tree.form.root == "q":
        after = f"V{old}(s′)" if tree.form.leaves == "v" else f"{over_actions('′')} Q{old}(s′,a′)"
        return f"Q{new}(s,a) {sign} {over_outcomes(after)}"
    inner = f"Q{old}(s,a)" if tree.form.leaves == "q" else over_outcomes(f"V{old}(s′)")
    if tree.form.leaves == "v" and tree.split:
        inner = f"[ {inner} ]"
    return f"V{new}(s) {sign} {over_actions('')} {inner}"


def sentences(tree: Tree) -> list[str]:
    """The sentence, and a shorter way to say it."""
    full = short = _SENTENCES["".join(tree.form)][not tree.backup.policy]
    for long_words, few in _SHORTER.items():
        short = short.replace(long_words, few)
    return [full, short]
