import random
from contextlib import suppress
from pathlib import Path

import naive
import numpy as np
import pytest

import bellman_tui as bt
from bellman_tui.formats import edits
from bellman_tui.formats.load import bundled_names, bundled_text
from bellman_tui.formats.save import save
from bellman_tui.formats.tables import write_model
from bellman_tui.workbench.setting_up import start

FILES = [name for name in bundled_names() if bundled_text(name)]


def loaded(text, name="model.toml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return bt.load(name)


def fault(text, name="model.toml"):
    with pytest.raises(bt.InputError) as caught:
        loaded(text, name)
    return str(caught.value)


def test_grid_rules():
    text = (
        'gamma = "1/2"\n[grid]\nmap = "S#\\n.G"\nstep_reward = '
        "-1\nbump_reward = -3\nslip = {sideways = 0.2}\n"
    )
    model = naive.as_table(loaded(text + "[grid.cells]\nG = {reward = 5, terminal = true}").mdp)
    assert list(model) == ["r0c0", "r1c0", "r1c1"]
    assert model["r0c0"]["up"] == [(1, "r0c0", -3)]
    assert model["r1c0"]["right"] == [(0.8, "r1c1", 5), (0.1, "r0c0", -1), (0.1, "r1c0", -3)]


def test_outcomes_merge_only_with_the_same_reward():
    rows = (
        '[["a","x","b",0.25,1], ["b","x","b",1,0], ["a","x","b",0.5,2], '
        '["a","x","b",0.25,1], ["a","x","a",0,9]]'
    )
    assert naive.as_table(loaded(f"[graph]\ntransitions = {rows}").mdp) == {
        "a": {"x": [(0.5, "b", 1), (0.5, "b", 2)]},
        "b": {},
    }


def test_long_fractions_stay_exact():
    scenario = loaded(
        '[graph]\nterminal=["b"]\ntransitions = [["a","x","b",1,"123456789012/1000000000039"]]'
    )
    assert bt.solve(scenario, exact=True).to_json()["values"]["a"] == "123456789012/1000000000039"


def test_all_faults_of_a_graph_at_once():
    message = fault(
        'gama = 1\ngamma = 1.5\n[graph]\nterminal = ["done"]\n'
        'transitions = [["a","x","dnoe",1,0], ["a","y","a",0.5,0], '
        '["a","z","done",1,nan], ["a","w"]]'
    )
    assert message.startswith("model.toml: ")
    for part in (
        "unknown key 'gama' (did you mean 'gamma'?)",
        "gamma: 1.5 is not a number between 0 and 1",
        "row 1: unknown state 'dnoe' (did you mean 'done'?)",
        "row 2: state 'a', action 'y': the probabilities sum to 0.5",
        "row 3: 'nan' is not a finite number",
        "row 4: expected [state, action",
    ):
        assert part in message


def test_all_faults_of_a_grid_at_once():
    message = fault(
        '[grid]\nmap = """\nS . Q\n. .\n"""\nslip = {sideways = 2}\nstep_reward = "much"'
    )
    for part in (
        "row r1 has 2 cells, but r0 has 3",
        "unknown symbol 'Q' at r0c2",
        "grid.slip",
        "grid.step_reward: 'much'",
    ):
        assert part in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("gamma = 1/3", "put a fraction"),
        ("title = “x”", "straight quotes"),
        ("", "either a [grid] or a [graph]"),
        ('format = 2\n[grid]\nmap = ".."\nstep_reward = 1', "format"),
        (
            '[graph]\ntransitions = [["a\\u001b[2J","x","a\\u001b[2J",1,1]]',
            "a\\x1b[2J' holds a control character",
        ),
        (
            '[grid]\nmap = ".."\nstep_reward = 1\n[policies.p]\nr0c0 = "up"',
            "no action is given for 'r0c1'",
        ),
        (
            '[grid]\nmap = ".."\nstep_reward = 1\n[settings]\nmethod = "magic"',
            "unknown method 'magic'",
        ),
    ],
)
def test_faults_name_their_cause(text, cause):
    Path("m.toml").write_text(text, "utf-8")
    with pytest.raises(bt.InputError) as caught:
        start(bt.load("m.toml"))
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\n"), ("utf-8", "\r")]
)
def test_encodings_and_line_ends(encoding, end):
    scenario = loaded(bundled_text("job-hunt").replace("\n", end), encoding=encoding)
    assert (scenario.labels[0], bt.solve(scenario).v["rl"]) == ("本职工作", pytest.approx(6.5625))


def test_limits_are_kept_before_building():
    assert "limit of 2,000,000 states" in fault(("." * 2000 + "\n") * 1001, "map.txt")
    with Path("huge.csv").open("wb") as file:
        file.truncate(300 * 2**20)
    with pytest.raises(bt.InputError, match="limit of 256 MB"):
        bt.load("huge.csv")


@pytest.mark.parametrize("name", FILES)
def test_saving_an_unchanged_scenario_gives_its_file(name):
    save(bt.load(name), Path("copy.toml"))
    assert Path("copy.toml").read_text("utf-8") == bundled_text(name)


@pytest.mark.parametrize("name", [*FILES, "gambler"])
def test_edit_save_and_reload(name):
    scenario = bt.load(name)
    state = int(scenario.mdp.whole.states[0])
    if edits.is_map(scenario):
        cells = scenario.grid.cells
        edited = edits.set_cell(
            scenario, int(cells.row[state]), int(cells.column[state]), reward="7/3"
        )
        edited = edits.set_rule(edits.toggle_wall(edited, 2, 1), "random", 0.05)
    else:
        edited = edits.set_outcomes(scenario, 0, rewards=["7/3"] * len(scenario.mdp.outcomes(0)))
    save(edited, Path("copy.toml"))
    again = bt.load("copy.toml")
    assert naive.as_table(again.mdp) == naive.as_table(edited.mdp) != naive.as_table(scenario.mdp)
    assert (again.settings, again.title, list(again.policies)) == (
        scenario.settings,
        scenario.title,
        list(scenario.policies),
    )
    comments = [line.partition("  #")[2] for line in (bundled_text(name) or "").splitlines()]
    assert all(comment in Path("copy.toml").read_text("utf-8") for comment in comments)


@pytest.mark.parametrize("name", [*FILES, "gambler"])
def test_csv_export_gives_the_same_values(name):
    scenario = bt.load(name)
    expected, found = (
        bt.solve(each, gamma=0.9, backup="optimality").v
        for each in (scenario, loaded(write_model(scenario.mdp), "m.csv"))
    )
    assert {state: found[state] for state in expected} == pytest.approx(expected)


def test_saving_never_overwrites_what_it_did_not_read():
    scenario = loaded(bundled_text("forest"))
    Path("other.toml").write_text("mine")
    with pytest.raises(bt.InputError, match="exists already"):
        save(scenario, Path("other.toml"), scenario.origin)
    Path("model.toml").write_text("# changed")
    with pytest.raises(bt.InputError, match="changed elsewhere"):
        save(scenario, Path("model.toml"), scenario.origin)
    with pytest.raises(bt.InputError, match="bundled"):
        save(scenario, Path(bt.scenarios.__path__[0]) / "forest.toml")
    assert (Path("other.toml").read_text(), Path("model.toml").read_text()) == ("mine", "# changed")


def test_a_failed_write_leaves_the_file_whole(monkeypatch):
    scenario = loaded(bundled_text("forest"))

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(bt.InputError, match="No space"):
        save(edits.set_outcomes(scenario, 1, rewards=[5]), Path("model.toml"), scenario.origin)
    assert [path.read_text("utf-8") for path in Path().iterdir()] == [bundled_text("forest")]


def test_a_faulty_edit_names_no_row_of_a_file():
    scenario = bt.load("forest")
    count = len(scenario.mdp.outcomes(0))
    with pytest.raises(bt.InputError, match="sum") as caught:
        edits.set_outcomes(scenario, 0, probabilities=["0.2"] * count)
    assert "row" not in str(caught.value)


@pytest.mark.parametrize("seed", range(12))
def test_mutated_files_give_a_sound_model_or_a_message(seed):
    rng, sound = random.Random(seed), 0
    pieces = [
        *'"[]{}=,#.-/0 \n;\t',
        "nan",
        "inf",
        "true",
        "1e400",
        "-1",
        "[]",
        "{}",
        '""',
        "\x00",
        "é",
        "r9c9",
        "2027-01-01",
    ]
    for _ in range(150):
        name, as_csv = rng.choice(FILES), rng.random() < 0.3
        text = write_model(bt.load(name).mdp) if as_csv else bundled_text(name)
        lines = text.splitlines()
        at = rng.randrange(len(lines))
        cut, line = rng.randrange(len(lines[at]) + 1), lines[at]
        lines[at] = rng.choice(
            [
                "",
                rng.choice(lines),
                line[:cut] + rng.choice(pieces) + line[cut + rng.randrange(3) :],
                line.rpartition("=")[0] + "= " + rng.choice(pieces),
            ]
        )
        with suppress(bt.InputError):
            mdp = loaded("\n".join(lines), "m.csv" if as_csv else "m.toml").mdp
            assert mdp.per_pair(mdp.probability) == pytest.approx(np.ones(len(mdp.action)))
            assert mdp.probability.min() > 0
            assert np.isfinite(mdp.reward).all()
            sound += 1
    assert 10 < sound < 140


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "x = {{ {} = 1 }}", "{}"])
@pytest.mark.parametrize("part", ["a", '"a"', " 'a' "])
def test_a_key_of_thousands_of_parts_is_refused_unread(form, part):
    assert "limit of 32 dotted parts" in fault(form.format(".".join([part] * 20_000)))


def test_a_map_that_looks_like_such_a_key_is_read():
    row = "S" + ".F" * 50
    assert loaded(f'# "{row}\n[grid]\nmap = """\n{row}\n"""\ncells.F.reward = 1').mdp.size == 101
