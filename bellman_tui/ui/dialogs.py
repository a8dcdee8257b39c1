"""The three dialogs: a line to type, a list to choose from, and a page to read.

Their bindings all have priority, so Textual runs each one before it reads the next key, and fast
typing stays in order. All text goes in as `Content`, never as markup.
"""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

from rich.console import RenderableType
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static

from bellman_tui.locale import KeyNames, _
from bellman_tui.render.canvas.alphabet import spell
from bellman_tui.render.canvas.text import text_width

Choose = Callable[[], object]

DIALOG_KEYS = KeyNames({"enter": "Enter", "escape": "Esc", "up": "↑", "down": "↓"})
_MOST_ITEMS_SHOWN = 500
_WIDEST_NAME = 34


class Item(NamedTuple):
    """One choice of a menu."""

    name: str
    detail: str  # beside the name
    about: str  # below the list, while the item is highlighted
    choose: Choose


def as_one_line(pasted: str) -> str:
    """Pasted text for a line to type in. A grid's rows stay apart."""
    joined = "; ".join(pasted.replace("\t", " ").strip().splitlines())
    return "".join(filter(str.isprintable, joined))


def _text(words: str) -> Content:
    return Content(spell(words))


def _with_priority(bindings: Iterable[BindingType]) -> list[BindingType]:
    return [replace(binding, priority=True) for binding in Binding.make_bindings(bindings)]


class LineInput(Input):
    """Textual's input, with its editing keys kept in order among the typed ones."""

    BINDINGS: ClassVar[list[BindingType]] = _with_priority(Input.BINDINGS)

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(value, placeholder=spell(placeholder), select_on_focus=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.select_all()
        self.screen.set_focus(self)


class Dialog(ModalScreen[None]):
    """What the three have in common. The app deals with Enter, as it must run the choice."""

    BINDINGS: ClassVar[list[BindingType]] = _with_priority([("escape", "app.pop_screen", "")])

    class Picked(Message):
        """The mouse did what Enter does."""

    def accepted(self) -> Choose | None:
        """What Enter does once the dialog has closed; None keeps it open."""
        return lambda: None

    async def catch_up(self) -> None:
        """Wait until the widget with the focus has taken all that was typed."""
        has_caught_up = asyncio.Event()
        if self.focused and self.focused.call_later(has_caught_up.set):
            await has_caught_up.wait()

    def _box(self, title: str, hint: str) -> Vertical:
        box = Vertical()
        box.border_title = _text(title)
        box.border_subtitle = _text(hint.format(keys=DIALOG_KEYS))
        return box


class Prompt(Dialog):
    """One line at the bottom, so that the panes stay in view."""

    def __init__(
        self,
        question: str,
        then: Callable[[str], object],
        value: str = "",
        hint: str = "",
        hint_is_fault: bool = False,
        placeholder: str = "",
    ) -> None:
        super().__init__()
        self.question = question
        self.then = then
        self.value = value
        self.hint = hint
        self.hint_is_fault = hint_is_fault
        usual_placeholder = _("{keys.enter} accepts, {keys.escape} cancels")
        self.placeholder = placeholder or usual_placeholder.format(keys=DIALOG_KEYS)

    def compose(self) -> ComposeResult:
        if self.hint:
            yield Static(_text(self.hint), id="hint", classes="fault" if self.hint_is_fault else "")
        with Horizontal():
            yield Static(_text(self.question), id="question")
            yield LineInput(self.value, self.placeholder)

    def accepted(self) -> Choose:
        self.value = self.query_one(Input).value
        return lambda: self.then(self.value.strip())

    def again(self, fault: str) -> "Prompt":
        """The same question with what was typed, and what was wrong with it."""
        return Prompt(self.question, self.then, self.value, fault, True, self.placeholder)


class Menu(Dialog):
    """A list that narrows as the learner types."""

    BINDINGS: ClassVar[list[BindingType]] = _with_priority(
        [
            ("up", "move('cursor_up')", ""),
            ("down", "move('cursor_down')", ""),
            ("pageup", "move('page_up')", ""),
            ("pagedown", "move('page_down')", ""),
        ]
    )

    def __init__(self, title: str, items: Sequence[Item]) -> None:
        super().__init__()
        self.heading = title
        self.items = items
        self.matching = list(items)
        self._search: str | None = None

    def compose(self) -> ComposeResult:
        hint = _("{keys.up}{keys.down} {keys.enter} chooses · {keys.escape} closes")
        with self._box(self.heading, hint):
            yield LineInput("", _("type to search"))
            options = OptionList(markup=False)
            options.can_focus = False
            yield options
            yield Static(id="about")

    def on_mount(self) -> None:
        self._narrow()

    def on_input_changed(self) -> None:
        self._narrow()

    def on_option_list_option_selected(self) -> None:
        self.post_message(self.Picked())

    async def catch_up(self) -> None:
        await super().catch_up()
        self._narrow()

    async def action_move(self, action: str) -> None:
        await self.query_one(OptionList).run_action(action)
        self._describe()

    def accepted(self) -> Choose | None:
        item = self._highlighted()
        return item.choose if item else None

    def _narrow(self) -> None:
        search = self.query_one(Input).value.casefold().strip()
        if search == self._search:
            return
        self._search = search
        matching = [item for item in self.items if _closeness(item, search)]
        self.matching = sorted(matching, key=lambda item: -_closeness(item, search))

        widest = max((text_width(item.name) for item in self.items), default=0)
        name_width = min(widest, _WIDEST_NAME) + 2
        options = self.query_one(OptionList)
        options.set_options(_row(item, name_width) for item in self.matching[:_MOST_ITEMS_SHOWN])
        options.highlighted = 0 if self.matching else None
        self._describe()

    def _highlighted(self) -> Item | None:
        place = self.query_one(OptionList).highlighted
        return None if place is None else self.matching[place]

    def _describe(self) -> None:
        item = self._highlighted()
        self.query_one("#about", Static).update(
            _text(item.about if item else _("Nothing matches."))
        )


def _closeness(item: Item, search: str) -> int:
    """How well an item fits what was typed, or 0 if it does not."""
    name = item.name.casefold()
    detail = item.detail.casefold()
    if name == search:
        return 5
    if name.startswith(search):
        return 4
    if search in name:
        return 3
    if search in detail:
        return 2
    everything = f"{name} {detail} {item.about.casefold()}"
    return 1 if all(word in everything for word in search.split()) else 0


def _row(item: Item, name_width: int) -> Content:
    gap = " " * max(name_width - text_width(item.name), 1)
    return Content.assemble((spell(item.name), "bold"), gap, spell(item.detail))


class Page(Dialog):
    """Text to read and scroll."""

    BINDINGS: ClassVar[list[BindingType]] = _with_priority(
        [
            ("q,question_mark", "app.pop_screen", ""),
            ("down,j", "scroll_by(1)", ""),
            ("up,k", "scroll_by(-1)", ""),
            ("space", "scroll_by(10)", ""),
        ]
    )

    def __init__(self, title: str, body: str | RenderableType) -> None:
        super().__init__()
        self.heading = title
        self.body = body

    def compose(self) -> ComposeResult:
        hint = _("{keys.up}{keys.down} scroll · {keys.escape} closes")
        with self._box(self.heading, hint), VerticalScroll():
            yield Static(_text(self.body) if isinstance(self.body, str) else self.body)

    def action_scroll_by(self, rows: int) -> None:
        """At once: by default Textual waits for a repaint, and keys typed ahead would be lost."""
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False, immediate=True)
