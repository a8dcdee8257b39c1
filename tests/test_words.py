"""Every message can be translated: marked, whole, and with named placeholders."""

import ast
import re
import string
from functools import cache
from pathlib import Path

import pytest

from bellman_tui.render.canvas import theme
from bellman_tui.ui.keys import KEYS

ROOT = Path(__file__).parent.parent
SOURCES = sorted([*ROOT.glob("bellman_tui/**/*.py"), *ROOT.glob("scenarios/*.py")])
MARKERS = {"_": 1, "N_": 1, "ngettext": 2, "pgettext": 2}  # and how many texts each takes
NOT_A_MESSAGE = "# not a message"  # on a statement whose text is data: syntax, or words to match
TWO_WORDS = re.compile(r"(?<![\w\\.-])[A-Za-z]{2,} [a-z]{2,}\b")
KEY_NAME = re.compile(r"\b(Enter|Esc|Tab|Backspace|Ctrl)\b|(?<!\w)\([A-Za-z]\)|[Vv]iew \d")
STYLE_WORDS = {*theme.ROLES, *theme.ATTRIBUTES}


@cache
def parsed(path):
    return ast.parse(path.read_text("utf-8"))


def is_marker(node):
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") in MARKERS


def messages(tree):
    for call in filter(is_marker, ast.walk(tree)):
        for argument in call.args[: MARKERS[call.func.id]]:
            if isinstance(argument, ast.Constant):
                yield argument.value


def placeholders(message):
    return [name for _, name, _, _ in string.Formatter().parse(message) if name is not None]


def unmarked_texts(node, lines):
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or is_marker(node):
        return
    is_simple_statement = isinstance(node, ast.stmt) and not hasattr(node, "body")
    if is_simple_statement and NOT_A_MESSAGE in "".join(lines[node.lineno - 1 : node.end_lineno]):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    for child in ast.iter_child_nodes(node):
        yield from unmarked_texts(child, lines)


def run_on_import(node):
    if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from run_on_import(child)


def check_no_words_are_left_unmarked(path):
    texts = unmarked_texts(parsed(path), path.read_text("utf-8").splitlines())
    prose = [text for text in texts if TWO_WORDS.search(text)]
    assert [text for text in prose if not {*text.split()} <= STYLE_WORDS] == []


def check_messages_are_whole_and_their_placeholders_named(path):
    tree = parsed(path)
    for call in filter(is_marker, ast.walk(tree)):
        assert not isinstance(call.args[0], ast.JoinedStr | ast.BinOp), call.lineno
    for message in messages(tree):
        assert message == message.strip(), "a space at the edge is a sign of a spliced clause"
        assert all(name[:1].isalpha() for name in placeholders(message)), message


def check_messages_are_translated_when_they_are_shown(path):
    tree = parsed(path)
    too_early = [call for call in filter(is_marker, run_on_import(tree)) if call.func.id != "N_"]
    assert [call.lineno for call in too_early] == []
    if any(isinstance(node, ast.alias) and node.name == "_" for node in ast.walk(tree)):
        for node in ast.walk(tree):
            is_stored = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            name = node.id if is_stored else getattr(node, "arg", "")
            assert name != "_", f"line {node.lineno} hides the function _"


def check_keys_are_named_by_their_commands(path):
    for message in messages(parsed(path)):
        for name in placeholders(message):
            if name.startswith("keys."):
                assert name.removeprefix("keys.") in KEYS, message
        assert not KEY_NAME.search(re.sub(r"\{.*?\}", "", message)), message


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: str(path.relative_to(ROOT)))
def test_source(path):
    check_no_words_are_left_unmarked(path)
    check_messages_are_whole_and_their_placeholders_named(path)
    check_messages_are_translated_when_they_are_shown(path)
    check_keys_are_named_by_their_commands(path)
