"""The main screen: a widget for each part that `render` draws."""

from collections.abc import Hashable

from textual.app import ComposeResult
from textual.message import Message
from textual.screen import Screen

from bellman_tui.locale import KeyNames
from bellman_tui.render.canvas.canvas import Canvas
from bellman_tui.render.screen.border import FOCUSED, GUIDE, UNFOCUSED
from bellman_tui.render.screen.screen import ScreenParts
from bellman_tui.ui.panes.canvas_view import CanvasView
from bellman_tui.ui.panes.pane_view import PaneView
from bellman_tui.workbench.display import Pane


class MainScreen(Screen[None]):
    """It only shows things. What keys and clicks do is up to the app."""

    AUTO_FOCUS = ""
    BLANK = True  # the widgets cover it, so Textual need not style its background

    class Resized(Message):
        """Everything must be drawn again."""

    def __init__(self, keys: KeyNames) -> None:
        super().__init__()
        self.header = CanvasView()
        self.panes = {pane: PaneView(keys) for pane in Pane}
        self.status = CanvasView()
        self.guide = PaneView(keys)
        self.guide.can_focus = False
        self.footer = CanvasView()
        self.views = [self.header, *self.panes.values(), self.status, self.guide, self.footer]

    def compose(self) -> ComposeResult:
        yield from self.views

    def on_resize(self) -> None:
        self.clear_selection()  # other text will lie there
        self.post_message(self.Resized())

    def pane_of(self, widget: object) -> Pane | None:
        return next((pane for pane, view in self.panes.items() if view is widget), None)

    def show(self, parts: ScreenParts, focused: Pane, subject: Hashable) -> None:
        """`subject` is what the panes are about. A pane stays scrolled until that changes."""
        bars = {self.header: parts.header, self.status: parts.status, self.footer: parts.footer}
        for view, placed in bars.items():
            view.place(placed.box)
            view.show(placed.canvas)
        for pane, pane_view in self.panes.items():
            border = FOCUSED if pane is focused else UNFOCUSED
            pane_view.show_panel(parts.panes.get(pane), border, subject)
        self.guide.show_panel(parts.guide, GUIDE, parts.guide and tuple(parts.guide.panel.title))
        self.set_focus(self.panes[focused], scroll_visible=False)

    def picture(self) -> Canvas:
        """All that is on show, as one canvas."""
        bottom = self.footer.box
        picture = Canvas(bottom.width, bottom.y + 1) if bottom else Canvas(0, 0)
        for view in self.views:
            if view.box:
                picture.paste(view.canvas, view.box.x, view.box.y)
        return picture
