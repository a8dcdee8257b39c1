"""Runs the real app without a terminal, for tests that press keys."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from textual import events
from textual.keys import _character_to_key

from bellman_tui.api import prepared
from bellman_tui.ui.app import BellmanApp


def running(test):
    return wraps(test)(lambda *args, **kwargs: asyncio.run(test(*args, **kwargs)))


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.controller = app, pilot, app.controller

    @property
    def workbench(self):
        return self.controller.workbench

    @property
    def frame(self):
        return self.workbench.frame

    @property
    def selected(self):
        return self.frame.mdp.states[self.workbench.state]

    def value(self, state):
        return self.frame.v[self.frame.mdp.states.index(state)]

    @property
    def text(self):
        return str(self.app.picture())

    async def screen(self):
        """What the terminal shows, dialogs included."""
        await self.pilot.pause()
        await self.pilot.pause()
        return "\n".join(
            strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()
        )

    async def press(self, *keys):
        """All at once, as a fast typist would."""
        for key in keys:
            character = key if len(key) == 1 else " " if key == "space" else None
            self.app.post_message(
                events.Key(_character_to_key(key) if len(key) == 1 else key, character)
            )
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        while not handled.is_set() and self.app.is_running and not self.app._exit:
            await asyncio.sleep(0.001)

    async def mouse(self, x, y, *kinds):
        """These events at one spot, as a terminal would send them."""
        for kind in kinds:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))
        await self.pilot.pause(0)
        await self.pilot.pause(0)

    async def enter(self, *lines):
        for line in lines:
            await self.press(*line, "enter")

    async def until(self, condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.01)


@asynccontextmanager
async def opened(scenario="exits-4x3", size=(80, 24), patience=None, **settings):
    """With no `patience`, every key's work is done before the next key."""
    app = BellmanApp(prepared(scenario, **settings), patience=patience)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield Driver(app, pilot)
