"""Screens as plain text. After a deliberate change: pytest --snapshot-update, and read the diff."""

import arithmetic
import naive
import pytest
from driving import opened, running
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from bellman_tui.render.canvas import alphabet

NARROW, WIDE = (80, 24), (140, 40)
SCREENS = {
    "first": ("exits-4x3", NARROW, ""),
    "grid-narrow": ("exits-4x3", NARROW, "space space space down"),
    "grid-wide": ("exits-4x3", (200, 50), "space space space down tab"),
    "grid-q": ("exits-4x3", WIDE, "C v"),
    "graph-narrow": ("job-hunt", NARROW, "C"),
    "graph-wide": ("job-hunt", WIDE, "C"),
    "cliff": ("cliff", NARROW, "C"),
    "gambler": ("gambler", NARROW, "C"),
    "jacks-rental": ("jacks-rental", NARROW, "C"),
    "v-from-q": ("job-hunt", NARROW, "C f"),
    "q-from-v": ("student", NARROW, "C f f . N"),
    "q-from-q": ("student", WIDE, "C f f f ."),
    "exact": ("student", NARROW, "C x"),
    "loop": ("racing", NARROW, "space space"),
    "matrix": ("student-chain", NARROW, "space ="),
    "equations": ("student", NARROW, "2 N v"),
    "convergence": ("sutton-4x4", NARROW, "space space space 3"),
    "gammas": ("two-prizes", WIDE, "<"),
    "policy": ("sutton-4x4", NARROW, "C i 6"),
    "returns": ("student", NARROW, "5 c"),
    "td": ("random-walk", NARROW, "a t d enter c n"),
    "curves": ("cliff", WIDE, "a q enter c 5"),
    "dqn": ("corner-goal", WIDE, "a d q enter space"),
    "baird": ("baird", NARROW, "c 5"),
    "lesson": ("exits-4x3", NARROW, "t 3 enter enter tab enter"),
    "drill": ("exits-4x3", NARROW, "d"),
    "help": ("exits-4x3", NARROW, "?"),
    "open": ("exits-4x3", NARROW, "o l a k e"),
}


class Text(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def text(snapshot):
    return snapshot.use_extension(Text)


@pytest.mark.parametrize("name", SCREENS)
@running
async def test_screen(name, text):
    scenario, size, keys = SCREENS[name]
    async with opened(scenario, size) as app:
        await app.press(*keys.split())
        screen = await app.screen()
        arithmetic.check_screen(app.text, app.workbench.display.digits)
        assert "z zooms" not in screen
        assert screen == text


@running
async def test_error(text, tmp_path):
    (tmp_path / "bad.toml").write_text('gamma = 2\n[grid]\nmap = """\nS . Q\n. .\n"""')
    async with opened() as app:
        await app.press("o")
        await app.enter("file", "bad.toml")
        assert await app.screen() == text


@running
async def test_chinese_names_and_no_positions(text):
    model = {
        "本职工作": {"学习": [(1, "机器学习", 10)]},
        "机器学习": {"求职": [(0.5, "人工智能工作", 4), (0.5, "本职工作", 0)]},
        "人工智能工作": {},
    }
    async with opened(naive.scenario(model)) as app:
        await app.press("C")
        assert await app.screen() == text


@pytest.mark.parametrize("name", SCREENS)
@running
async def test_ascii_mode(name):
    alphabet.use_ascii(True)
    scenario, size, keys = SCREENS[name]
    async with opened("student" if scenario == "job-hunt" else scenario, size) as app:
        await app.press(*keys.split())
        assert {character for character in await app.screen() if not character.isascii()} == set()


@running
async def test_no_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened() as app:
        await app.press("C")
        strips = app.app.screen._compositor.render_strips()
        colours = {
            c.triplet
            for strip in strips
            for s in strip
            for c in (s.style.color, s.style.bgcolor)
            if c and c.triplet
        }
        assert all(red == green == blue for red, green, blue in colours)
        assert "[0.848]" in app.text


@running
async def test_a_graph_dashes_the_ways_that_no_best_action_goes():
    model = {
        "a": {"near": [(1, "b", 1)], "far": [(1, "c", 0)]},
        "b": {},
        "c": {},
    }
    async with opened(naive.scenario(model)) as app:
        assert "┄ not best" in app.text
        await app.press("m")  # the uniform policy goes both ways
        assert not {"┄", "┆"} & {*app.text}
