"""Random keys, clicks and resizes. Set MONKEY_KEYS for a longer run."""

import os
import random
import re

import arithmetic
import pytest
from driving import opened, running
from rich.cells import cell_len
from textual import events
from textual.geometry import Size

from bellman_tui.formats.load import bundled_names, load
from bellman_tui.render.canvas import alphabet
from bellman_tui.ui.dialogs import Dialog, Menu, Prompt
from bellman_tui.ui.keys import KEYS

PRESSES = int(os.environ.get("MONKEY_KEYS", "150"))
SEED = os.environ.get("MONKEY_SEED", "0")
SIZES = [(80, 24), (80, 24), (120, 36), (200, 50), (100, 30), (60, 18), (40, 12), (20, 5)]
TYPED = [
    "0",
    "1",
    "0.5",
    "1/3",
    "-2",
    "0.5 0.5",
    "r0c0",
    "up",
    "",
    "1e99",
    "inf",
    "[/x]",
    "3",
    "中",
    "0.99",
]
CLICK = events.MouseDown, events.MouseUp
GESTURES = [CLICK, CLICK, [events.MouseScrollDown], [events.MouseScrollUp]]
POOL = [key.first_name for key in KEYS.values() if key.command not in ("quit", "suspend")] + [
    "space",
    "n",
    "right",
    "down",
    "tab",
    "e",
    "s",
    "a",
    "1",
] * 3


@pytest.mark.parametrize("name", bundled_names())
@running
async def test_monkey(name):
    rng, sums = random.Random(name + SEED), 0
    scenario = load(name, **{"maze": {"size": 60}, "jacks-rental": {"cars": 8}}.get(name, {}))
    alphabet.use_ascii(rng.random() < 0.15)
    async with opened(scenario, patience=0.002) as app:
        for _ in range(PRESSES):
            screen, chance = app.app.screen, rng.random()
            if isinstance(screen, Menu) and chance < 0.9:
                await app.press(*["down"] * rng.randrange(20), "enter")
            elif isinstance(screen, Prompt) and chance < 0.7:
                await app.enter(rng.choice(TYPED))
            elif isinstance(screen, Dialog):
                await app.press("escape")
            elif chance < 0.04:
                size = Size(*rng.choice(SIZES))
                app.app._driver._size = size
                app.app.post_message(events.Resize(size, size))
                await app.until(lambda size=size: app.app.picture().width == size.width)
            elif chance < 0.12:
                picture = app.app.picture()
                x, y = rng.randrange(picture.width), rng.randrange(picture.height - 1)
                await app.mouse(x, y, *rng.choice(GESTURES))
            else:
                await app.press(rng.choice(POOL))
            assert app.app._exception is None
            picture = app.app.picture()
            assert {cell_len("".join(row)) for row in picture.glyphs} == {picture.width}
            if picture.width >= 80 and "z zooms" not in app.text and not alphabet.ascii_only:
                print(app.text)  # shown if a check fails
                sums += arithmetic.check_screen(app.text, min(app.workbench.display.digits, 12))
                assert re.search("(?=.*sweep)(?=.*γ)(?=.*(expectation|optimality))", app.text)
        assert sums or alphabet.ascii_only
        app.controller.stop()
        app.controller.results.cancel()
