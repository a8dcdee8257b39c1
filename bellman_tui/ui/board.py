"""The one widget of the main screen. It shows a canvas, and repaints only rows that changed."""

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from bellman_tui.render.canvas.canvas import Canvas, Target


class Board(Widget):
    ALLOW_SELECT = False

    class Clicked(Message):
        def __init__(self, targets: list[Target], wheel: int = 0) -> None:
            super().__init__()
            self.targets, self.wheel = targets, wheel

    class Resized(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.canvas, self._dark = Canvas(0, 0), True
        self._strips: dict[int, Strip] = {}

    def show(self, canvas: Canvas, dark: bool) -> None:
        old, self.canvas = self.canvas, canvas
        alike = (old.width, old.height, self._dark) == (canvas.width, canvas.height, dark)
        self._dark = dark
        changed = [y for y in range(canvas.height) if not alike or old.row(y) != canvas.row(y)]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(*(Region(0, y, canvas.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Skip Textual's per-line styling: this widget has no border, padding or tint."""
        return [self._strip(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def _strip(self, y: int) -> Strip:
        if y >= self.canvas.height:
            return Strip.blank(self.size.width)
        if y not in self._strips:
            strip = Strip(self.canvas.segments(y, self._dark), self.canvas.width)
            for line_filter in self.get_line_filters() if self.app.no_color else ():
                strip = strip.apply_filter(line_filter, self.background_colors[1])
            self._strips[y] = strip
        return self._strips[y]

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_click(self, event: events.Click) -> None:
        self.post_message(self.Clicked(self.canvas.targets_at(event.x, event.y)))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self.post_message(self.Clicked(self.canvas.targets_at(event.x, event.y), wheel=1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self.post_message(self.Clicked(self.canvas.targets_at(event.x, event.y), wheel=-1))
