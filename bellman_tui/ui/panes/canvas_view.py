"""A widget that shows a canvas, and repaints only the rows that changed."""

from rich.cells import cell_len
from textual import events
from textual.geometry import Offset, Region
from textual.message import Message
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from bellman_tui.render.canvas.canvas import Box, Canvas, Target

_LARGEST_SLIP = 1  # cells that the mouse may move during a click, before it is a drag


class CanvasView(Widget):
    """Its text can be selected, and a click on it says what the canvas has marked there."""

    class Clicked(Message):
        """The mouse was clicked on these targets."""

        def __init__(self, targets: list[Target]) -> None:
            super().__init__()
            self.targets = targets

    def __init__(self) -> None:
        super().__init__()
        self.canvas = Canvas(0, 0)
        self.box: Box | None = None  # None while it is hidden
        self.display = False
        self._dark = True
        self._pressed_at = Offset()
        self._strips: dict[int, Strip] = {}

    def place(self, box: Box | None) -> None:
        """Put it there, or hide it. Textual lays the screen out again only if this is news."""
        if box == self.box:
            return
        self.box = box
        self.display = box is not None
        if box:
            self.styles.offset = (box.x, box.y)
            self.styles.width = box.width
            self.styles.height = box.height

    def show(self, canvas: Canvas) -> None:
        old = self.canvas
        dark = self.app.current_theme.dark
        changed_rows = list(range(canvas.height))
        if (old.width, old.height, self._dark) == (canvas.width, canvas.height, dark):
            changed_rows = [y for y in changed_rows if old.row(y) != canvas.row(y)]
        self.canvas = canvas
        self._dark = dark
        for y in changed_rows:
            self._strips.pop(y, None)
        if changed_rows:
            self.refresh(*(Region(0, y, canvas.width, 1) for y in changed_rows))

    def render_lines(self, crop: Region) -> list[Strip]:
        """Skip Textual's styling of each line: this widget has no border, padding or tint."""
        selection = self.text_selection
        strips = [self._strip(y, selection) for y in crop.line_range]
        return [strip.crop_extend(crop.x, crop.right, None) for strip in strips]

    def render_line(self, y: int) -> Strip:
        """Textual reads this only to find the character under the mouse."""
        return self._strip(y).apply_offsets(0, y)

    def _strip(self, y: int, selection: Selection | None = None) -> Strip:
        if y >= self.canvas.height:
            return Strip.blank(self.size.width)
        if selection and (span := selection.get_span(y)):
            return self._as_strip(self._highlighted_row(y, *span), 0)
        if y not in self._strips:
            self._strips[y] = self._as_strip(self.canvas, y)
        return self._strips[y]

    def _as_strip(self, canvas: Canvas, y: int) -> Strip:
        strip = Strip(canvas.segments(y, self._dark), canvas.width)
        if self.app.no_color:
            for line_filter in self.get_line_filters():
                strip = strip.apply_filter(line_filter, self.background_colors[1])
        return strip

    def _highlighted_row(self, y: int, start: int, stop: int) -> Canvas:
        """Textual counts characters, with -1 for the end of the row. A canvas counts cells."""
        text = self._text(y)
        left = cell_len(text[:start])
        right = cell_len(text if stop == -1 else text[:stop])
        row = Canvas(self.canvas.width, 1)
        row.paste(self.canvas, 0, -y)
        row.paint(Box(left, 0, right - left, 1), "selection")
        return row

    def _text(self, y: int) -> str:
        return "".join(self.canvas.glyphs[y])

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        text = "\n".join(self._text(y) for y in range(self.canvas.height))
        return selection.extract(text), "\n"

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._pressed_at = event.offset

    def on_click(self, event: events.Click) -> None:
        """Textual calls every release a click, even at the end of a drag that selected text."""
        event.prevent_default()  # Textual would select all the text on a double click
        slip = event.offset - self._pressed_at
        if max(abs(slip.x), abs(slip.y)) <= _LARGEST_SLIP:
            self.screen.clear_selection()
            self.post_message(self.Clicked(self.canvas.targets_at(*self._pressed_at)))
