"""Write docs/keys.md from the table of keys, and record the docs' pictures from the running app.

The pictures need the DejaVu fonts (Debian: fonts-dejavu-core).
"""

import asyncio
import os
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from bellman_tui import load
from bellman_tui.render.canvas.theme import rich_style
from bellman_tui.ui.app import BellmanApp
from bellman_tui.ui.help import MARKS
from bellman_tui.ui.keys import keys_by_group

DOCS = Path(__file__).resolve().parent.parent / "docs"
CELL = 9, 18

RECORDING = "space space space down tab tab down escape m space space m c 3 4 1"
PICTURES = {  # scenario, size, keys
    "backup": ("exits-4x3", (110, 32), "space space space down"),
    "forms": ("student", (110, 32), "C x f f f ."),
    "matrix": ("student-chain", (110, 32), "space space ="),
    "convergence": ("frozen-lake", (110, 32), "space " * 30 + "3"),
    "gammas": ("two-prizes", (124, 32), "> C"),
    "returns": ("frozen-lake", (110, 32), "5 c space"),
    "sampled": ("exits-4x3", (110, 32), "a q enter c n"),
    "lesson": ("exits-4x3", (110, 32), "t 3 enter enter tab"),
}


def keys_page():
    lines = ["# Keys", "", "`?` shows this list in the app, and Ctrl+P searches it.", ""]
    tables = keys_by_group()
    for heading, rows in (tables | {"Marks on the screen": MARKS}).items():
        lines += [f"## {heading}", "", "| | |", "|---|---|"]
        lines += [f"| `{label}` | {meaning} |" for label, meaning in rows] + [""]
    lines += [
        "A click selects a state, a term or a key of the footer. The wheel scrolls a pane that",
        "does not fit, and otherwise moves up and down. Dragging selects text, and Ctrl+C then",
        "copies it.",
    ]
    return "\n".join([*lines, "", "<!-- Written by `make docs`. -->", ""])


def draw(canvas):
    names = "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf"
    plain, bold, braille = (ImageFont.truetype(name, 15) for name in names)
    image = Image.new("RGB", (canvas.width * CELL[0], canvas.height * CELL[1]))
    pen = ImageDraw.Draw(image)
    for paint_text in False, True:
        for row in range(canvas.height):
            for column, (glyph, style, background) in enumerate(zip(*canvas.row(row), strict=True)):
                look, x, y = rich_style(style, background, True), column * CELL[0], row * CELL[1]
                colours = [tuple(look.color.triplet), tuple(look.bgcolor.triplet)]
                front, back = colours[:: -1 if look.reverse else 1]
                if not paint_text:
                    pen.rectangle((x, y, x + CELL[0], y + CELL[1]), front if glyph == "█" else back)
                elif glyph not in " █":
                    font = braille if "⠀" <= glyph <= "⣿" else bold if look.bold else plain
                    pen.text((x + CELL[0] / 2, y + 14), glyph, front, font, anchor="ms")
    return image


async def screens(scenario, size, keys):
    app = BellmanApp(load(scenario), patience=None)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        canvases = [app.picture()]
        for key in keys.split():
            await pilot.press(key)
            canvases.append(app.picture())
    return canvases


def main():
    (DOCS / "keys.md").write_text(keys_page(), "utf-8")
    (DOCS / "pictures").mkdir(exist_ok=True)
    for name, script in PICTURES.items():
        picture = draw(asyncio.run(screens(*script))[-1])
        picture.quantize(255, dither=Image.Dither.NONE).save(DOCS / f"pictures/{name}.png")
    first, *rest = map(draw, asyncio.run(screens("exits-4x3", (100, 28), RECORDING)))
    first.save(
        DOCS / "pictures/recording.gif", save_all=True, append_images=rest, duration=1300, loop=0
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        main()
