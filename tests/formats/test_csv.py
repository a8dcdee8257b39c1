from pathlib import Path

import naive
import pytest

import bellman_tui as bt

HEADER = "state,action,next_state,probability,reward\n"
CLEAN = HEADER + "café,go,café,0.8,-1.5\ncafé,go,crème brûlée,0.2,1200\ncafé,rest,café,1,0.25\n"
MODEL = {
    "café": {"go": [(0.8, "café", -1.5), (0.2, "crème brûlée", 1200)], "rest": [(1, "café", 0.25)]},
    "crème brûlée": {},
}


def loaded(text, encoding="utf-8", name="m.csv"):
    Path(name).write_bytes(text.encode(encoding))
    return bt.load(name)


VARIANTS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("0.8", '"0,8"').replace("0.2,", '"0,2",'),
    "tabs": CLEAN.replace(",", "\t"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , "),
    "short headings": CLEAN.replace(HEADER, "s,a,s’,P(s'|s;a),R\n"),
    "from and to": CLEAN.replace(HEADER, " From ,ACTION,To,Prob.,Reward ($)\n"),
    "title and blank rows": "Homework 3,,,,\n,,,,\n\n" + CLEAN.replace("1200\n", "1200\n,,,,\n\n"),
    "excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "percent, fraction and minus": CLEAN.replace("0.8", "80%")
    .replace("0.2,", "1/5,")
    .replace("-", "−"),
    "thousands": CLEAN.replace("1200", '"1,200.00"'),
    "extra columns": "".join(
        f"{i or 'id'},{line},{'' if i else 'note'}\n" for i, line in enumerate(CLEAN.splitlines())
    ),
    "columns reversed": "".join(
        ",".join(line.split(",")[::-1]) + "\n" for line in CLEAN.splitlines()
    ),
    "decomposed accents": CLEAN.replace("go,café", "go,cafe\u0301"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_give_the_same_model(variant):
    assert naive.as_table(loaded(VARIANTS[variant]).mdp) == MODEL


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert naive.as_table(loaded(CLEAN, encoding).mdp) == MODEL


def test_gbk():
    scenario = loaded(
        HEADER + "本职工作,学习,机器学习,1,10\n机器学习,求职,人工智能工作,1,4\n", "gbk"
    )
    assert bt.solve(scenario, gamma=1).v == {"本职工作": 14, "机器学习": 4, "人工智能工作": 0}


def test_no_action_column_is_a_reward_process():
    assert bt.solve(loaded("from,to,p,r\na,a,1/2,1\na,b,1/2,1\n"), gamma=1).v == {"a": 2, "b": 0}


def test_a_done_column_ends_the_episode():
    assert bt.solve(loaded("s,a,s',p,r,done\na,x,a,1,3,TRUE\n")).v == {"a": 3}


def test_unused_columns_are_named_or_refused(cli):
    assert loaded("s,a,s',p,r,over\na,x,b,1,3,1\n").notes == ("Columns that were not used: over.",)
    Path("p.csv").write_text("state,action,share\na,x,0.9\n")
    assert (
        "is the column 'share' the probability?"
        in cli("solve", "m.csv", "--policy", "p.csv").stderr
    )


def test_thirds_are_mended_and_reported(cli):
    loaded(HEADER + "a,x,b,0.333,3\na,x,c,0.333,0\na,x,d,0.333,0\n")
    result = cli("solve", "m.csv", "--exact", "--json")
    assert '"a": "1"' in result.stdout
    assert "summing to 0.999 now sum to 1 (line 2: state 'a', action 'x')" in result.stderr
    assert "no γ, so it is 0.9" in result.stderr


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (
            "a,x,b,1,0\n\na,y,b,0.5,0\na,y,a,0.4,0\n",
            "line 4: state 'a', action 'y': the probabilities sum to 0.9, not 1",
        ),
        ("Home,x,home,1,1\n", "line 2: the next state 'home' has no rows, and is nearly 'Home'"),
        ("a,x,b,0,5,1\n", "line 2 has more cells"),
        ('a,x,b,1,"1,500"\n', "line 2: the reward '1,500' could be thousands or decimals"),
        ("a,x,b,1,\n", "line 2: the reward is empty"),
        ("a,x,b,1,1\n,y,b,1,1\n", "line 3: the state is empty"),
        ("a,x,b,3-Jan,1\n", "line 2: the probability '3-Jan' is not a finite number"),
        ("a,x,b,-0.5,1\na,x,a,1.5,1\n", "-0.5 is not between 0 and 1"),
        ("", "no rows"),
    ],
)
def test_faults(rows, message):
    with pytest.raises(bt.InputError) as caught:
        loaded(HEADER + rows)
    assert message in str(caught.value)


@pytest.mark.parametrize("spell", [str, lambda text: text.replace(",", ";").replace(".", ",")])
def test_a_large_file_reads_like_a_small_one(spell):
    rows = "".join(f"s{i},go,s{i + 1},0.5,{i}.5\ns{i},go,end,0.5,-1\n" for i in range(11_000))
    assert bt.solve(loaded(spell(HEADER + rows)), gamma=0).v["s10999"] == (10999.5 - 1) / 2


@pytest.mark.parametrize(
    "text",
    [
        "SFFF\nFHFH\nFFFH\nHFFG\n",
        "s f f f\r\nf h f h\r\nf f f h\r\nh f f g",
        '["SFFF",\n "FHFH",\n "FFFH",\n "HFFG"]',
    ],
)
def test_a_plain_map(text):
    scenario = loaded(text, name="lake.txt")
    assert (scenario.grid.cells.state_at.shape, bt.solve(scenario).v["r0c0"]) == (
        (4, 4),
        pytest.approx(0.9**5),
    )


def test_formulas_leave_as_text_and_come_back(cli):
    scenario = loaded(HEADER + "=1+1,@go,-x,1,-2\n")
    assert cli("solve", "m.csv", "--csv", "values").stdout == "state,value\n'=1+1,-2.0\n'-x,0.0\n"
    assert cli("solve", "m.csv", "--csv", "policy").stdout.splitlines()[1] == "'=1+1,'@go,1.0"
    exported = cli("solve", "m.csv", "--csv", "model").stdout
    assert naive.as_table(loaded(exported).mdp) == naive.as_table(scenario.mdp)


def test_policy_and_values_files():
    Path("p.csv").write_text(
        "State;Action;Probability\ncool;slow;1\nwarm;slow;0,5\nwarm;fast;0,5\n"
    )
    Path("v.csv").write_text("state,value\ncool,2\nwarm,1/2\n")
    found = bt.solve("racing", policy="p.csv", initial="v.csv", sweeps=1).v
    assert found == {"cool": 3, "warm": 0.5 * (1 + 1.25) - 5, "overheated": 0}


def test_rows_under_two_spellings_of_a_state_are_refused():
    with pytest.raises(bt.InputError, match="line 4: nothing leads to the state 'Café'"):
        loaded(CLEAN.replace("café,rest", "Café,rest"))


def test_states_that_really_differ_by_case_are_kept():
    rows = "Aa,go,aa,1,1\naa,go,Aa,1,2\nB,go,b,1,0\nb,go,aa,1,0\n"
    assert loaded(HEADER + rows).states == ["Aa", "aa", "B", "b"]


def test_numbered_states_go_in_their_numbers_order(cli):
    rows = "1,0,0,.3,4 1,0,2,.7,-1 1,1,3,1,.5 2,0,1,1,2 2,1,0,.4,6 2,1,3,.6,0 3,0,0,1,1 3,1,1,.5,3"
    assert loaded(HEADER + f"{rows} 3,1,2,.5,-2".replace(" ", "\n")).states == ["0", "1", "2", "3"]
    answer = cli("check", "m.csv", "--gamma", 0.8, "0 3.6321 4.9057 3.9151")
    assert answer.stdout.startswith("Correct")
    assert "states or values" in cli("check", "m.csv", "1 3.6321\n2 4.9057").stderr
    assert loaded("s,s',p,r\n10.0,9.0,1,1\n").states == ["9.0", "10.0"]
    graph = "[graph]\nterminal = [-1]\ntransitions = [[10, 0, 9, 1, 1], [9, 0, -1, 1, 1]]\n"
    assert loaded(graph, name="m.toml").states == ["-1", "9", "10"]
    assert loaded(graph + "states = [10, 9, -1]", name="m.toml").states == ["10", "9", "-1"]
    assert "could mean either" in cli("check", "m.toml", "0 1 1.9").stderr
