"""A colour for each role, in a dark and a light theme."""

from functools import cache

from rich.color import Color, blend_rgb, parse_rgb_hex
from rich.style import Style

HEAT_LEVELS = 24

# role: (dark, light)
ROLES = {
    "background": ("14171f", "fbfaf7"),
    "text": ("dde2ec", "23272f"),
    "dim": ("8d96aa", "666d7b"),
    "faint": ("4a5266", "b4b8c2"),
    "bar": ("222838", "e9e7e0"),
    "cursor": ("303a56", "dde4f7"),
    "selection": ("44548a", "c3d0f5"),
    "wall": ("3a4154", "9ea3ae"),
    "accent": ("ffd479", "9a5b00"),
    "pi": ("d3a5ff", "7a35c2"),
    "p": ("6cb8ff", "0b62c4"),
    "r": ("ffa873", "b8480a"),
    "gamma": ("ff8fc7", "bb1f74"),
    "v": ("72e0b5", "08744d"),
    "q": ("7fe0f0", "00707f"),
    "good": ("8be28b", "1a7a24"),
    "bad": ("ff8484", "c01f2f"),
    "heat+": ("17705c", "7fd6b4"),
    "heat-": ("853246", "f2a4ab"),
    "glow+": ("5cf2c0", "04684a"),
    "glow-": ("ff7088", "a8132c"),
}
ATTRIBUTES = {"bold", "italic", "underline", "reverse", "name"}  # "name" marks users' text


@cache
def colour(role: str, dark: bool) -> Color:
    """A role's colour. "heat+:12" lies twelve levels from the background towards "heat+"."""
    name, _, level = role.partition(":")
    full, background = (parse_rgb_hex(ROLES[each][not dark]) for each in (name, "background"))
    share = 0.08 + 0.92 * int(level) / HEAT_LEVELS if level else 1
    return Color.from_triplet(blend_rgb(background, full, share))


@cache
def rich_style(style: str, background: str, dark: bool) -> Style:
    roles = style.split()
    last = next((role for role in reversed(roles) if role not in ATTRIBUTES), "text")
    return Style(
        color=colour(last, dark),
        bgcolor=colour(background or "background", dark),
        bold="bold" in roles or None,
        italic="italic" in roles or None,
        underline="underline" in roles or None,
        reverse="reverse" in roles or None,
    )
