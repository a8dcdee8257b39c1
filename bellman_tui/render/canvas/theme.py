"""A colour for each role, in a dark and a light theme."""

from functools import cache
from typing import NamedTuple

from rich.color import Color, blend_rgb, parse_rgb_hex
from rich.color_triplet import ColorTriplet
from rich.style import Style

HEAT_LEVELS = 24
_FAINTEST = 0.08  # the share of its colour that level 0 has, so that it stands off the background


class Shades(NamedTuple):
    """A role's colour in each theme, in hexadecimal."""

    dark: str
    light: str


ROLES = {
    "background": Shades("14171f", "fbfaf7"),
    "text": Shades("dde2ec", "23272f"),
    "dim": Shades("8d96aa", "666d7b"),
    "faint": Shades("4a5266", "b4b8c2"),
    "bar": Shades("222838", "e9e7e0"),
    "cursor": Shades("303a56", "dde4f7"),
    "selection": Shades("44548a", "c3d0f5"),
    "wall": Shades("3a4154", "9ea3ae"),
    "accent": Shades("ffd479", "9a5b00"),
    "pi": Shades("d3a5ff", "7a35c2"),
    "p": Shades("6cb8ff", "0b62c4"),
    "r": Shades("ffa873", "b8480a"),
    "gamma": Shades("ff8fc7", "bb1f74"),
    "v": Shades("72e0b5", "08744d"),
    "q": Shades("7fe0f0", "00707f"),
    "good": Shades("8be28b", "1a7a24"),
    "bad": Shades("ff8484", "c01f2f"),
    "heat+": Shades("17705c", "7fd6b4"),
    "heat-": Shades("853246", "f2a4ab"),
    "glow+": Shades("5cf2c0", "04684a"),
    "glow-": Shades("ff7088", "a8132c"),
}
ATTRIBUTES = {"bold", "italic", "underline", "reverse", "name"}  # "name" marks users' text


@cache
def colour(role: str, dark: bool) -> Color:
    """A role's colour. "heat+:12" lies twelve levels from the background towards "heat+"."""
    name, _colon, level = role.partition(":")
    share = 1.0
    if level:
        share = _FAINTEST + (1 - _FAINTEST) * int(level) / HEAT_LEVELS
    return Color.from_triplet(blend_rgb(_rgb("background", dark), _rgb(name, dark), share))


def _rgb(role: str, dark: bool) -> ColorTriplet:
    shades = ROLES[role]
    return parse_rgb_hex(shades.dark if dark else shades.light)


@cache
def rich_style(style: str, background: str, dark: bool) -> Style:
    """A style such as "v bold", as Rich takes it. Of several roles, the last gives the colour."""
    words = style.split()
    roles = [word for word in words if word not in ATTRIBUTES]

    def attribute(name: str) -> bool | None:
        return True if name in words else None  # False would switch it off in what lies beneath

    return Style(
        color=colour(roles[-1] if roles else "text", dark),
        bgcolor=colour(background or "background", dark),
        bold=attribute("bold"),
        italic=attribute("italic"),
        underline=attribute("underline"),
        reverse=attribute("reverse"),
    )
