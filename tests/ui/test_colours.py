"""The colours that reach the terminal. After a deliberate change: pytest --snapshot-update."""

from string import ascii_letters

import pytest
from driving import opened, running
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

SNAPSHOTS = {
    "grid-dark": ("exits-4x3", "space space space down"),
    "grid-light": ("exits-4x3", "T space space space down"),
    "graph": ("job-hunt", "C"),
    "sampled": ("random-walk", "a t d enter space space space n"),
}

# WCAG asks for a ratio of 4.5, which these screens do not all reach; 1 is invisible. Each floor
# is a little under the ratio measured (in the comment), so that no screen gets harder to read.
CONTRAST_FLOORS = {
    "grid-dark": ("exits-4x3", "space space space down", 3.0),  # 3.16, a reward on a hot cell
    "grid-light": ("exits-4x3", "T space space space down", 2.6),  # 2.69, the same
    "q-dark": ("exits-4x3", "C v", 2.1),  # 2.22, a losing action's Q on a hot cell
    "q-light": ("exits-4x3", "T C v", 2.6),  # 2.69, a reward on a hot cell
    "graph-dark": ("job-hunt", "C tab", 4.5),  # 4.61
    "graph-light": ("job-hunt", "T C tab", 4.0),  # 4.11
    "sampled-dark": ("random-walk", "a t d enter n", 2.2),  # 2.30, the branch not taken
    "sampled-light": ("random-walk", "T a t d enter n", 1.8),  # 1.90, the same
    "matrix-dark": ("student-chain", "space =", 4.5),  # 4.61
    "matrix-light": ("student-chain", "T space =", 4.0),  # 4.08
    "settings-dark": ("exits-4x3", "s", 2.7),  # 2.85, the search box's hint
    "settings-light": ("exits-4x3", "T s", 2.5),  # 2.58, the same
}


class Text(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


async def strips_after(scenario, keys):
    async with opened(scenario, (80, 24)) as app:
        await app.press(*keys.split())
        await app.screen()
        return app.app.screen._compositor.render_strips()


def colours(style):
    """The foreground and the background, as they are seen."""
    foreground = style.color.get_truecolor()
    background = style.bgcolor.get_truecolor(foreground=False)
    if style.reverse:
        return background, foreground
    return foreground, background


def describe(character, style):
    """Only what can be seen: a blank has no foreground."""
    foreground, background = colours(style)
    if character == " " and not style.underline:
        return f"blank on {background.hex}"
    attributes = [name for name in ("bold", "dim", "italic", "underline") if getattr(style, name)]
    return " ".join([foreground.hex, "on", background.hex, *attributes])


def colour_map(strips):
    """Each row's text over a letter for each character's style, and then the letters' legend."""
    rows = []
    for strip in strips:
        styles = []
        for segment in strip:
            styles += [describe(character, segment.style) for character in segment.text]
        rows.append(styles)

    # A blank in the commonest background is a dot, so that the rest stands out.
    every_style = [style for row in rows for style in row]
    blanks = [style for style in every_style if style.startswith("blank")]
    letters = {max(blanks, key=blanks.count): "."}
    unused_letters = list(ascii_letters + "0123456789")
    for style in every_style:
        if style not in letters:
            letters[style] = unused_letters.pop(0)

    lines = []
    for strip, styles in zip(strips, rows, strict=True):
        lines.append(strip.text.rstrip())
        lines.append("".join(letters[style] for style in styles))
    legend = [f"{letter}  {style}" for style, letter in letters.items()]
    return "\n".join([*lines, "", *legend, ""])


def luminance(colour):
    """WCAG 2's relative luminance."""
    red, green, blue = (
        channel / 12.92 if channel <= 0.04045 else ((channel + 0.055) / 1.055) ** 2.4
        for channel in colour.normalized
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(style):
    darker, lighter = sorted(luminance(colour) for colour in colours(style))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", SNAPSHOTS)
@running
async def test_colours(name, snapshot):
    strips = await strips_after(*SNAPSHOTS[name])
    assert colour_map(strips) == snapshot.use_extension(Text)


@pytest.mark.parametrize("name", CONTRAST_FLOORS)
@running
async def test_letters_and_digits_stand_out(name):
    scenario, keys, floor = CONTRAST_FLOORS[name]
    ratios = []
    for strip in await strips_after(scenario, keys):
        for segment in strip:
            if any(character.isalnum() for character in segment.text):
                ratios.append((contrast(segment.style), segment.text))
    lowest, text = min(ratios)
    assert lowest >= floor, f"{text!r} is hard to read"
