"""What is said about a backup in words, and the colours of a method's update rule."""

import re
from typing import NamedTuple

from bellman_tui.explain.tree import FORMS, Tree, Window
from bellman_tui.locale import N_, _, ngettext
from bellman_tui.render.canvas.text import Line, shorten

_STYLE_BY_INITIAL = {
    "π": "pi",
    "p": "p",
    "P": "p",
    "r": "r",
    "R": "r",
    "γ": "gamma",
    "V": "v",
    "G": "v",
    "Q": "q",
    "m": "accent",  # max
}
_FUNCTION = r"[πpPRVQG](?:_target)?[₀-₉]*\([^)]*\)"
_SYMBOL = re.compile(rf"(?<![A-Za-z])(?:{_FUNCTION}|G′|γ|r|maxₐ?′?)(?![A-Za-z])")
_NAME_WIDTH = 16


def coloured(text: str) -> Line:
    """A rule that is written as text, with its symbols in the colours of their roles."""
    line: Line = []
    end = 0
    for symbol in _SYMBOL.finditer(text):
        line.append((text[end : symbol.start()], ""))
        line.append((symbol.group(), _STYLE_BY_INITIAL[text[symbol.start()]]))
        end = symbol.end()
    line.append((text[end:], ""))
    return [(part, style) for part, style in line if part]


class Sentence(NamedTuple):
    """An equation in words, and a shorter way to say it."""

    full: str
    short: str


_Q_FROM_V = Sentence(
    N_("An action's value is the average of reward now plus discounted value next."),
    N_("Q is the average of reward now plus discounted value next."),
)
_EXPECTATION = {
    FORMS["v-v"]: Sentence(
        N_("A state's value is the policy's average of reward now plus discounted value next."),
        N_("V is the policy's average of reward now plus discounted value next."),
    ),
    FORMS["v-q"]: Sentence(
        N_("A state's value is the average of its action values, weighted by the policy."),
        N_("V is the average of its action values, weighted by the policy."),
    ),
    FORMS["q-v"]: _Q_FROM_V,
    FORMS["q-q"]: Sentence(
        N_("An action's value is its reward plus the discounted average action value next."),
        N_("Q is its reward plus the discounted average action value next."),
    ),
}
_OPTIMALITY = {
    FORMS["v-v"]: Sentence(
        N_("A state's value is the best, over actions, of reward now plus discounted value next."),
        N_("V is the best, over actions, of reward now plus discounted value next."),
    ),
    FORMS["v-q"]: Sentence(
        N_("A state's value is the value of its best action."),
        N_("V is the value of its best action."),
    ),
    FORMS["q-v"]: _Q_FROM_V,
    FORMS["q-q"]: Sentence(
        N_("An action's value is its reward plus the discounted best action value next."),
        N_("Q is its reward plus the discounted best action value next."),
    ),
}


def sentence(tree: Tree) -> Sentence:
    """The tree's equation in the reader's language. It is true of every move in the tree."""
    sentences = _EXPECTATION if tree.backup.policy else _OPTIMALITY
    full, short = sentences[tree.form]
    return Sentence(_(full), _(short))


def window_note(tree: Tree, window: Window) -> str:
    """Which moves the window shows, unless it shows them all."""
    if window.depth == tree.depth or not tree.root.branches:
        return ""
    first = (len(window.top.path) - len(tree.root.path)) // 2 + 1
    count = (window.depth + 1) // 2
    message = ngettext(
        "move {first} of {moves}, from {name}",
        "moves {first} to {last} of {moves}, from {name}",
        count,
    )
    name = shorten(window.top.name, _NAME_WIDTH)
    return message.format(first=first, last=first + count - 1, moves=tree.moves, name=name)
