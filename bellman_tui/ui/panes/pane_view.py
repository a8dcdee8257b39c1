"""The widget of one pane: a panel in its border, which can have the focus and can scroll."""

from collections.abc import Hashable

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.scroll_view import ScrollView

from bellman_tui.locale import KeyNames
from bellman_tui.render.screen.border import UNFOCUSED, Border, PlacedPanel, bordered
from bellman_tui.ui.panes.canvas_view import CanvasView


class PaneView(CanvasView, ScrollView, can_focus=True):
    """Most panels fold to fit. One that cannot is scrolled inside the border."""

    class Pressed(Message):
        """The mouse gave it the focus. Textual also moves the focus when a pane is hidden."""

        def __init__(self, view: "PaneView") -> None:
            super().__init__()
            self.view = view

    class Wheeled(Message):
        """The wheel turned over a pane that has nothing to scroll."""

        def __init__(self, view: "PaneView", down: int) -> None:
            super().__init__()
            self.view = view
            self.down = down

    def __init__(self, keys: KeyNames) -> None:
        super().__init__()
        self._keys = keys
        self._placed: PlacedPanel | None = None
        self._border = UNFOCUSED
        self._subject: Hashable = None

    def show_panel(self, placed: PlacedPanel | None, border: Border, subject: Hashable) -> None:
        """When the `subject` or the panel's focus changes, the pane scrolls back to that focus."""
        self.place(placed.box if placed else None)
        self._placed = placed
        self._border = border
        if not placed:
            return
        extra_columns, extra_rows = placed.overflow
        self.virtual_size = Size(placed.box.width + extra_columns, placed.box.height + extra_rows)
        subject = subject, placed.panel.focus
        if subject != self._subject:
            self._subject = subject
            self._scroll_to_focus()
        self._draw()

    def scroll_by(self, right: int, down: int) -> bool:
        """Scroll, and say whether the pane could."""
        before = self.scroll_offset
        self.scroll_to(before.x + right, before.y + down, animate=False, force=True)
        return self.scroll_offset != before

    def _scroll_to_focus(self) -> None:
        if self._placed:
            self.scroll_to(*self._placed.scroll_to_focus, animate=False, force=True)

    def _draw(self) -> None:
        if self._placed:
            self.show(bordered(self._placed, self._border, self.scroll_offset, self._keys))

    def on_resize(self) -> None:
        self._scroll_to_focus()  # how far it can scroll is known only now

    def watch_scroll_x(self, old_value: float, new_value: float) -> None:
        self._draw()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._draw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.post_message(self.Pressed(self))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, -1)

    def _wheel(self, event: events.MouseEvent, down: int) -> None:
        if not self.max_scroll_y and not event.shift:
            self.post_message(self.Wheeled(self, down))
