"""Textual's themes, made from our palette, and the filters on what its own widgets show."""

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from bellman_tui.model.names import without_controls
from bellman_tui.render.canvas.alphabet import swap
from bellman_tui.render.canvas.theme import colour


def theme(dark: bool) -> Theme:
    def code(role: str) -> str:
        return colour(role, dark).get_truecolor().hex

    return Theme(
        name="bellman-dark" if dark else "bellman-light",
        primary=code("accent"),
        secondary=code("p"),
        accent=code("accent"),
        foreground=code("text"),
        background=code("background"),
        surface=code("bar"),
        panel=code("cursor"),
        error=code("bad"),
        success=code("good"),
        dark=dark,
        variables={
            "block-cursor-blurred-background": code("cursor"),
            "block-cursor-blurred-foreground": code("accent"),
            "block-cursor-blurred-text-style": "reverse",
        },
    )


class AsciiFilter(LineFilter):
    """In ASCII mode, replaces the characters that Textual draws borders and scrollbars with."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(swap(text), style, control) for text, style, control in segments]


class ControlsFilter(LineFilter):
    """A file's name can hold characters that a terminal would obey. They never reach it."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(without_controls(text), style, code) for text, style, code in segments]
