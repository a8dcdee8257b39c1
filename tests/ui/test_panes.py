"""What the panes get from Textual: focus, scrolling, selection and typing."""

from pathlib import Path

from driving import opened, running
from textual import events

from bellman_tui.workbench.display import Pane


def spot(app, text):
    """Where this text begins on the screen."""
    for y, line in enumerate(app.text.splitlines()):
        if text in line:
            return line.index(text), y
    raise AssertionError(app.text)


def focused(app):
    return app.app.main_screen.pane_of(app.app.focused)


@running
async def test_tab_and_the_mouse_move_the_focus():
    async with opened() as app:
        await app.press("tab")
        assert focused(app) is Pane.UPPER
        await app.pilot.click(offset=spot(app, "Equation"))
        assert (focused(app), app.workbench.display.pane) == (Pane.LOWER, Pane.LOWER)
        assert "┏━ Equation" in await app.screen()
        await app.press("z", "tab")
        assert (await app.screen()).splitlines()[1].startswith("┏━ Values")


@running
async def test_a_drill_that_hides_the_focused_pane_leaves_the_focus_there():
    async with opened(size=(100, 30)) as app:
        await app.press("d")
        assert "Values" not in await app.screen()
        await app.enter("1")
        assert "┏━ Values" in await app.screen()


@running
async def test_a_pane_that_cannot_fold_scrolls():
    async with opened("student", (40, 7)) as app:
        await app.press("2", "tab")
        assert "▾ z zooms" in await app.screen()
        first_line = app.text.splitlines()[2]
        await app.press("down")
        assert "▴" in await app.screen()
        assert first_line not in app.text
        await app.mouse(5, 3, events.MouseScrollUp)
        assert first_line in await app.screen()


@running
async def test_the_wheel_moves_the_selection_where_nothing_scrolls():
    async with opened() as app:
        await app.mouse(5, 5, events.MouseScrollDown)
        assert app.selected == "r1c2"


@running
async def test_text_can_be_selected_and_copied():
    Path("m.csv").write_text("s,s',p,r\n开始,b,1,7\n", "utf-8")
    async with opened("m.csv") as app:
        x, y = spot(app, "V(开始) ← ")
        await app.mouse(x, y, events.MouseDown)
        await app.mouse(x + 6, y, events.MouseMove, events.MouseUp)
        await app.press("ctrl+c")
        assert app.app.clipboard.strip() == "V(开始)"
        assert not app.app.closed_by_learner
        await app.press("ctrl+c")
        assert app.app.closed_by_learner


@running
async def test_a_click_that_slips_by_one_cell_is_still_a_click():
    async with opened(size=(100, 30)) as app:
        await app.mouse(6, 12, events.MouseDown)
        await app.mouse(7, 12, events.MouseMove, events.MouseUp)
        await app.until(lambda: app.selected == "r2c0")
        assert not app.app.screen.selections


@running
async def test_editing_keys_typed_ahead_act_in_order():
    async with opened() as app:
        keys = ["g", *"9x5", "left", "backspace", "home", "delete", ".", "end", "1", "enter"]
        await app.press(*keys, "space", "s", "down", "enter", "?", "j", "q", "space")
        settings = app.frame.settings
        assert (settings.gamma, settings.backup, app.frame.sweep) == (0.51, "expectation", 2)


@running
async def test_a_pasted_grid_keeps_its_rows():
    async with opened() as app:
        await app.press("R")
        app.app.post_message(events.Paste("1\t2\n3\x1b\n"))
        await app.press("enter")
        assert app.workbench.display.rewards == (1, 2, 3)


@running
async def test_keys_typed_ahead_each_scroll_the_help():
    async with opened() as app:
        await app.press("?")
        await app.screen()
        await app.press(*["down"] * 6, "j", "j", "up", "space")
        await app.screen()
        assert app.app.screen.query_one("VerticalScroll").scroll_y == 6 + 2 - 1 + 10


@running
async def test_a_resize_drops_the_selected_text():
    async with opened() as app:
        x, y = spot(app, "Equation")
        await app.mouse(x, y + 1, events.MouseDown)
        await app.mouse(x + 6, y + 1, events.MouseMove, events.MouseUp)
        assert app.app.screen.selections
        await app.pilot.resize_terminal(100, 30)
        await app.until(lambda: not app.app.screen.selections)
