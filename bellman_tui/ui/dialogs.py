"""The three dialogs: a line to type, a list to choose from, and a page to read.

They take their keys straight from the app, in order, so that fast typing is never split between
a dialog and the screen below it. All text goes in as `Content`, never as markup.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from bellman_tui.render.canvas.alphabet import spell
from bellman_tui.render.canvas.text import text_width

Choose = Callable[[], object]


class Item(NamedTuple):
    name: str
    detail: str
    about: str
    choose: Choose


def _text(words: str) -> Content:
    return Content(spell(words))


class Dialog(ModalScreen[None]):
    class Picked(Message):
        """The mouse did what Enter does."""

    def accepted(self) -> Choose | None:
        """What Enter does once the dialog has closed; None keeps it open."""
        return lambda: None

    def take(self, event: events.Key | events.Paste) -> bool:
        """Type into the dialog's line. False leaves the event to Textual."""
        line = self.query_one(Input)
        if isinstance(event, events.Paste):
            typed = "; ".join(event.text.replace("\t", " ").strip().splitlines())
        elif event.key == "backspace":
            line.action_delete_left()
            return True
        elif not (typed := event.character if event.is_printable and event.character else ""):
            return False
        line.replace("".join(filter(str.isprintable, typed)), *line.selection)
        return True

    def _box(self, title: str, keys: str) -> Vertical:
        box = Vertical()
        box.border_title, box.border_subtitle = _text(title), _text(keys)
        return box


class Prompt(Dialog):
    """One line at the bottom, so that the panes stay in view."""

    def __init__(
        self,
        question: str,
        then: Callable[[str], object],
        value: str = "",
        hint: str = "",
        fault: bool = False,
        keys: str = "Enter accepts, Esc cancels",
    ) -> None:
        super().__init__()
        self.question, self.then, self.value = question, then, value
        self.hint, self.fault, self.keys = hint, fault, keys

    def compose(self) -> ComposeResult:
        if self.hint:
            yield Static(_text(self.hint), id="hint", classes="fault" if self.fault else "")
        with Horizontal():
            yield Static(_text(self.question), id="question")
            line = Input(self.value, placeholder=self.keys, select_on_focus=False)
            line.cursor_blink = False
            yield line

    def on_mount(self) -> None:
        self.query_one(Input).select_all()

    def accepted(self) -> Choose:
        self.value = self.query_one(Input).value
        return lambda: self.then(self.value.strip())

    def again(self, fault: str) -> "Prompt":
        """The same question with what was typed, and what was wrong with it."""
        return Prompt(self.question, self.then, self.value, fault, fault=True, keys=self.keys)


class Menu(Dialog):
    def __init__(self, title: str, items: Sequence[Item]) -> None:
        super().__init__()
        self.heading, self.items, self.matching = title, items, list(items)
        self._search: str | None = None

    def compose(self) -> ComposeResult:
        with self._box(self.heading, "↑↓ Enter chooses · Esc closes"):
            line = Input(placeholder="type to search")
            line.cursor_blink = False
            yield line
            choices = OptionList(markup=False)
            choices.can_focus = False
            yield choices
            yield Static(id="about")

    def on_mount(self) -> None:
        self._narrow()

    def _narrow(self) -> None:
        search = self.query_one(Input).value.casefold().strip()
        if search == self._search:
            return
        self._search = search

        def closeness(item: Item) -> int:
            name, detail = item.name.casefold(), item.detail.casefold()
            tests = [name == search, name.startswith(search), search in name, search in detail]
            tests.append(
                all(word in f"{name} {detail} {item.about.casefold()}" for word in search.split())
            )
            return tests.index(True) if any(tests) else -1

        self.matching = sorted((item for item in self.items if closeness(item) >= 0), key=closeness)
        column = min(max((text_width(item.name) for item in self.items), default=0), 34) + 2
        choices = self.query_one(OptionList)
        choices.set_options(
            Content.assemble(
                (spell(item.name), "bold"),
                " " * max(column - text_width(item.name), 1),
                spell(item.detail),
            )
            for item in self.matching[:500]
        )
        choices.highlighted = 0 if self.matching else None
        self._describe()

    def _current(self) -> Item | None:
        at = self.query_one(OptionList).highlighted
        return None if at is None else self.matching[at]

    def _describe(self) -> None:
        item = self._current()
        self.query_one("#about", Static).update(_text(item.about if item else "Nothing matches."))

    def take(self, event: events.Key | events.Paste) -> bool:
        moves = {
            "up": "cursor_up",
            "down": "cursor_down",
            "pageup": "page_up",
            "pagedown": "page_down",
        }
        if isinstance(event, events.Key) and event.key in moves:
            getattr(self.query_one(OptionList), f"action_{moves[event.key]}")()
            self._describe()
            return True
        taken = super().take(event)
        self._narrow()
        return taken

    def on_input_changed(self) -> None:
        self._narrow()

    def on_option_list_option_selected(self) -> None:
        self.post_message(self.Picked())

    def accepted(self) -> Choose | None:
        item = self._current()
        return item.choose if item else None


class Page(Dialog):
    def __init__(self, title: str, body: str | RenderableType) -> None:
        super().__init__()
        self.heading, self.body = title, body

    def compose(self) -> ComposeResult:
        with self._box(self.heading, "↑↓ scroll · Esc closes"), VerticalScroll():
            yield Static(_text(self.body) if isinstance(self.body, str) else self.body)

    def take(self, event: events.Key | events.Paste) -> bool:
        key = event.character if isinstance(event, events.Key) else None
        if key in ("q", "?"):
            self.post_message(self.Picked())
        elif key in ("j", "k", " "):
            self.query_one(VerticalScroll).scroll_relative(
                y={"j": 1, "k": -1, " ": 10}[key], animate=False
            )
        return key in ("q", "?", "j", "k", " ")
