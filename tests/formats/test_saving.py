"""Saving loses nothing, and what it writes reads back as the model on screen."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import naive
import pytest
from driving import opened, running

import bellman_tui as bt
from bellman_tui.formats import edits
from bellman_tui.formats.save import save
from bellman_tui.formats.schema import parse_toml
from bellman_tui.ui.dialogs import Menu

MINE = '''# note 1
gamma = 0.9 # note 2
[grid]
map = """
S . .
. # .
. . G
""" # note 3
step_reward = -1 # note 4
[grid.cells]
G = { reward = 1, terminal = true } # note 5
[policies.mine]
r0c1 = "right" # hand-made
"*" = "down"
[labels]
r0c1 = "the door" # note 6
'''
DOTTED = """title = "Café 门" # note 1
initial = { r0c1 = 3, r1c1 = "1/2" } # note 2
settings.select = "r0c1"
settings.gamma = 0.5
labels.r1c0 = "home"
[policies.each] # note 3
r0c0 = "up"
r0c1 = { left = "1/3", right = "2/3" } # note 4
r0c2 = "down"
r1c0 = "up"
r1c1 = "left"
[linear]
weights = [1]
features.r0c1 = [2]
[grid]
map = '''
S..
..G
'''
reward_timing = "leaving"
slip.sideways = 0.2 # note 5
cells.G.reward = 1
cells.G.terminal = true"""
INLINE = """grid = {map = "S . # G", step_reward = -1, cells = {G = {terminal = true}}} # note 1
labels = { r0c1 = "a" }
[policies.p]
"*" = "right" # note 2"""
GRAPH = """gamma = "9/10" # note 1
[graph]
terminal = ["done"]
transitions = [
  # note 2
  ["a", "go", "b", 0.25, 1], # note 3
  ["b", "go", "done", 1, "7/3"], # note 4
  ["a", "go", "b", "1/4", 1.0], # note 5
  ["a", "go", "a", 0, 9], # note 6
  [
    "a", "go", "a", # note 7
    0.5, -1, "end",
  ],
  ["a", "wait", "a", 1, 2],
]
[policies.p]
a = "wait" # note 8
[labels]
b = "bee"
"""
NUMBERS = ["0", "-2", "0.25", "1/3", "1e-7", "12345678901234567"]


def random_edit(scenario, rng):
    if not edits.is_map(scenario):
        pair = rng.randrange(len(scenario.mdp.action))
        count = len(scenario.mdp.outcomes(pair))
        if rng.random() < 0.5:
            return edits.set_outcomes(scenario, pair, rewards=rng.choices(NUMBERS, k=count))
        weights = [rng.randint(1, 5) for _ in range(count)]
        return edits.set_outcomes(scenario, pair, [f"{w}/{sum(weights)}" for w in weights])
    row, column = (rng.randrange(size) for size in scenario.grid.cells.state_at.shape)
    kind = rng.randrange(5)
    if kind < 2 or scenario.grid.symbol(row, column) == "#":
        return edits.toggle_wall(scenario, row, column)
    if kind == 2:
        return edits.set_cell(scenario, row, column, reward=rng.choice(NUMBERS))
    if kind == 3:
        return edits.set_cell(scenario, row, column, terminal=rng.random() < 0.6)
    key = rng.choice(list(scenario.parameters))
    options = ["entering", "leaving"] if key == "reward_timing" else NUMBERS
    return edits.set_rule(scenario, key, rng.choice(options))


def everything(scenario):
    policies = {name: policy.weights.tolist() for name, policy in scenario.policies.items()}
    initial = None if scenario.initial is None else scenario.initial.tolist()
    model = naive.as_table(scenario.mdp)
    return model, policies, initial, scenario.labels, scenario.settings, scenario.starts


@pytest.mark.parametrize("seed", range(60))
def test_random_edits_are_saved_and_nothing_else_changes(seed):
    rng, path = random.Random(seed), Path("m.toml")
    text = [MINE, DOTTED, INLINE, GRAPH][seed % 4].replace("\n", rng.choice(["\n", "\r\n"]))
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    path.write_bytes(text.encode(encoding))
    scenario, before = bt.load(path), parse_toml(text)
    for _ in range(4):
        for _ in range(rng.randint(1, 4)):
            with suppress(bt.InputError):  # such as a chance above 1, or no state left
                scenario = random_edit(scenario, rng)
        save(scenario, path, bt.load(path).origin)
        assert everything(bt.load(path)) == everything(scenario)
        saved = path.read_bytes().decode(encoding)
        assert re.findall(r"# (?:note \d|hand-made)", saved) == re.findall(
            r"# (?:note \d|hand-made)", text
        )
        assert ("\r\n" in saved) == ("\r\n" in text)
        after = parse_toml(saved)
        for name, rules in before["policies"].items():
            assert rules.items() <= after["policies"][name].items()
        for key in before.keys() - {"grid", "graph", "policies"}:
            assert after[key] == before[key]
        if rng.random() < 0.5:
            scenario = bt.load(path)


def written(text=MINE, name="mine.toml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return name


async def edit_step_reward(app, to="-3"):
    await app.press("e")
    await app.enter("step reward", to)


async def press_save(app, name=""):
    await app.press("S")
    await app.enter(name)


@running
async def test_a_last_line_without_an_end():
    text = '[grid]\nmap = "S . G"\ncells.G.reward = 1\ncells.G.terminal = true'
    async with opened(written(text)) as app:
        await edit_step_reward(app)
        await press_save(app)
    assert bt.solve("mine.toml").v["r0c0"] == pytest.approx(-3 + 0.9)


def test_text_that_would_not_read_back_is_not_written(monkeypatch):
    scenario = bt.load(written())
    monkeypatch.setattr("tomlkit.TOMLDocument.as_string", lambda _: "gamma = 0.9")
    with pytest.raises(bt.InputError, match="nothing was saved"):
        save(edits.set_rule(scenario, "step_reward", 2), Path("mine.toml"), scenario.origin)
    assert Path("mine.toml").read_text() == MINE


@running
async def test_set_is_for_one_run():
    async with opened(bt.load(written(), step_reward=-7, sideways=0.2)) as app:
        assert not app.controller.unsaved
        await press_save(app)
        assert (Path("mine.toml").read_text(), "this run only" in app.text) == (MINE, True)
        await edit_step_reward(app, "-7")  # now it is the learner's own edit
        assert app.controller.unsaved
        await press_save(app)
    assert Path("mine.toml").read_text() == MINE.replace("= -1", "= -7")


def test_new_keeps_what_set_gives(cli):
    cli("new", "copy.toml", "--from", written(), "--set", "step_reward=-7")
    assert Path("copy.toml").read_text() == MINE.replace("= -1", "= -7")


@pytest.mark.parametrize("saves_between", [False, True])
@running
async def test_a_wall_built_and_removed_leaves_the_file_as_it_was(saves_between):
    async with opened(written()) as app:
        for _ in range(2):
            await app.press("e")
            await app.enter("wall right")
            if saves_between:
                await press_save(app)
        await press_save(app)
    assert Path("mine.toml").read_text() == MINE


def test_what_is_said_of_a_wall_is_noted():
    scenario = bt.load(written(MINE.replace("S . .", "S # .")))
    assert scenario.notes == ("r0c1 is a wall, so what the file says of it is not used.",)


def test_a_read_only_file_is_refused_and_a_hard_link_kept():
    scenario = bt.load(written())
    edited = edits.set_rule(scenario, "step_reward", 2)
    os.chmod("mine.toml", 0o444)
    with pytest.raises(bt.InputError, match="read-only"):
        save(edited, Path("mine.toml"), scenario.origin)
    assert Path("mine.toml").read_text() == MINE
    os.chmod("mine.toml", 0o644)
    os.link("mine.toml", "twin.toml")
    save(edited, Path("mine.toml"), scenario.origin)
    assert Path("twin.toml").samefile("mine.toml")
    assert Path("twin.toml").read_text() == MINE.replace("= -1", "= 2")


async def own_policy(app):
    await app.press("e")
    await app.enter("action", "left")


@pytest.mark.parametrize("work", [edit_step_reward, own_policy])
@pytest.mark.parametrize("way_out", ["enter", "q", "o", "t"])
@running
async def test_every_way_out_asks_first(work, way_out):
    steps = '[[steps]]\nscenario="exits-4x3"\nsay="one"\n[[steps]]\nscenario="cliff"\nsay="two"'
    async with opened() as app:
        await app.press("t")
        await app.enter("own", written(f'title="L"\n{steps}', "lesson.toml"))
        await work(app)
        await app.press(way_out)
        assert isinstance(app.app.screen, Menu)
        assert "discard" in await app.screen()
        await app.enter("cancel")
        assert (app.controller.unsaved, app.frame.mdp.size) == (True, 11)
        await app.press("enter")
        await app.enter("discard")
        assert app.frame.scenario.title.startswith("Cliff")


@running
async def test_a_policy_of_ones_own_is_saved_beside_the_files():
    async with opened(written(MINE.replace("policies.mine", "policies.yours"))) as app:
        await own_policy(app)
        await press_save(app)
        assert not app.controller.unsaved
        await app.press("P")
        await app.enter("uniform")
        await press_save(app)
    assert parse_toml(Path("mine.toml").read_text())["policies"] == {
        "yours": {"r0c1": "right", "*": "down"},
        "yours-2": {"r0c0": "left", "*": "uniform"},
    }


WEATHER = "state,action,next_state,probability,reward\n" + "".join(
    f"{a},go,{b},0.5,1\n" for a in ("晴天", "雨天") for b in ("晴天", "雨天")
)


def test_a_guessed_encoding_is_named(cli):
    file = written(WEATHER, "m.csv", "gbk")
    guessed = cli("solve", file)
    assert "晴天" in guessed.stdout or "--encoding" in guessed.stderr
    told = cli("solve", file, "--encoding", "gbk")
    assert ("晴天" in told.stdout, "guess" in told.stderr) == (True, False)
    assert "unknown encoding 'gkb'" in cli("solve", file, "--encoding", "gkb").stderr
    assert "not text in the encoding utf-8" in cli("solve", file, "--encoding", "utf-8").stderr


def test_saving_does_not_make_a_wrong_guess_permanent(cli):
    scenario = bt.load(written(MINE.replace("the door", "晴天"), encoding="gbk"))
    save(edits.set_rule(scenario, "step_reward", 2), Path("mine.toml"), scenario.origin)
    assert bt.load("mine.toml", encoding="gbk").labels == {1: "晴天"}
    result = cli("new", "copy.toml", "--from", written(WEATHER, "m.csv", "gbk"))
    if result.exit_code:
        assert ("--encoding" in result.stderr, Path("copy.toml").exists()) == (True, False)
    else:
        assert bt.load("copy.toml", encoding="gbk").states == ["晴天", "雨天"]


@running
async def test_a_files_name_stays_text(cli):
    name = written(name="a\x1b[31mb.toml")
    assert "\x1b" not in cli("new", "c\x1b[31m.toml", color=True).stdout
    assert "\x1b" not in cli("solve", name, color=True).output
    async with opened(name, (200, 30)) as app:
        await app.press("S")
        assert "[31mb.toml" in (screen := await app.screen())
        await app.press("enter")
        assert "Saved" in app.text
        assert "\x1b" not in screen + app.text


@pytest.mark.parametrize("keys", [["P", *"uniform", "enter"], ["C", "i"]])
@running
async def test_a_policy_of_ones_own_is_not_forgotten_for_another(keys):
    async with opened(written()) as app:
        await own_policy(app)
        await app.press(*keys, "q")
        assert "Your policy is not saved" in await app.screen()


@running
async def test_a_wall_takes_neither_ones_own_rule_nor_a_symbol():
    async with opened(written()) as app:
        await own_policy(app)
        await app.press("right")
        for _ in range(2):
            await app.press("e")
            await app.enter("wall left")
            await press_save(app)
            assert 'r0c0 = "left"' in Path("mine.toml").read_text()
        assert app.frame.policy.weights[:4].tolist() == [0, 0, 1, 0]
    assert "S . ." in Path("mine.toml").read_text()


def test_comments_stay_beside_what_is_switched_off():
    text = '[grid]\nmap = "S.G"\n[grid.slip] # none yet\n'
    text += "[grid.cells.G]\nreward = 1\nterminal = true # why\n"
    scenario = bt.load(written(text), random=0.1)
    save(edits.set_cell(scenario, 0, 2, terminal=False), Path("mine.toml"), scenario.origin)
    assert Path("mine.toml").read_text() == text.replace("true", "false")


@running
async def test_going_back_past_a_reload_does_not_erase_what_it_brought():
    async with opened(written()) as app:
        Path("mine.toml").write_text(MINE + 'r0c2 = "new"\n')
        await app.until(lambda: len(app.frame.scenario.labels) == 2)
        await app.press("b")
        await press_save(app)
        assert "changed elsewhere" in await app.screen()
    assert '"new"' in Path("mine.toml").read_text()
