"""Every kind of scenario takes its parameters in the same way, loaded or not."""

import pickle
from fractions import Fraction
from pathlib import Path

import naive
import pytest

import bellman_tui as bt
from bellman_tui.formats import edits, maps
from bellman_tui.formats.save import to_toml

MAP = '[grid]\nmap = "S.G"\nstep_reward = -1 # why\ncells.G.terminal = true\n'


def written(text=MAP, name="mine.toml"):
    Path(name).write_text(text)
    return name


def values(scenario):
    return {name: parameter.value for name, parameter in scenario.parameters.items()}


def test_parameters_have_their_present_values():
    assert values(bt.load("gambler", goal="10")) == {"p_heads": Fraction(2, 5), "goal": 10}
    assert values(bt.load(written(), sideways="1/3")) == {
        "step_reward": -1,
        "bump_reward": -1,
        "sideways": "1/3",
        "random": 0,
        "reward_timing": "entering",
    }
    assert values(bt.load("student")) == {}


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("gambler", {"goal": 6}, {"p_heads": "25%"}),
        ("jacks-rental", {"cars": 3}, {"rent": 7}),
        ("maze", {"size": 43}, {"seed": 2}),
        ("exits-4x3", {"step_reward": -2}, {"random": 0.1}),
    ],
)
def test_changing_a_loaded_scenario_is_the_same_as_loading_it_changed(name, first, second):
    loaded = pickle.loads(pickle.dumps(bt.load(name, **first)))
    changed = loaded.with_parameters(**second)
    expected = bt.load(name, **first, **second)
    assert naive.as_table(changed.mdp) == naive.as_table(expected.mdp)
    assert naive.as_table(changed.mdp) != naive.as_table(loaded.mdp)
    assert (changed.title, changed.overridden) == (expected.title, expected.overridden)
    assert values(changed) == values(expected)


def test_a_parameter_changed_twice_is_still_not_saved():
    scenario = bt.load(written(), step_reward=-2).with_parameters(step_reward=-3, random=0.5)
    assert scenario.parameters["step_reward"].value == -3
    assert to_toml(scenario) == MAP


def test_a_change_of_parameters_keeps_the_edits():
    edited = edits.set_rule(bt.load(written()), "step_reward", 4)
    assert to_toml(edited.with_parameters(random=0.5)) == MAP.replace("-1", "4")


@pytest.mark.parametrize(
    ("name", "parameters"), [("maze", {"size": 43}), ("mine.toml", {"random": 1})]
)
def test_loading_builds_the_model_once(monkeypatch, name, parameters):
    written()
    builds = []
    build = maps.grid_mdp
    monkeypatch.setattr(maps, "grid_mdp", lambda *given: builds.append(1) or build(*given))
    bt.load(name, **parameters)
    assert len(builds) == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("slip.sideways = 3", "between 0 and 1"),
        ("slip = 3", "expected a table"),
        ('[policies.p]\nr0c0 = "up"', "no action is given for 'r0c1'"),
    ],
)
def test_a_parameter_hides_no_fault_of_the_file(fault, message):
    with pytest.raises(bt.InputError, match=message):
        bt.load(written(MAP + fault), sideways=0.1)


def test_a_policy_is_uniform_in_a_state_that_a_parameter_brings_to_life():
    text = '[grid]\nmap = "SG#."\ncells.G.terminal = true\n[policies.p]\nr0c0 = "right"'
    scenario = bt.load(written(text), step_reward=-1)
    assert scenario.policies["p"].weights[-4:].tolist() == [0.25] * 4


@pytest.mark.parametrize("name", ["student", "gym:FrozenLake-v1"])
def test_some_scenarios_have_no_parameters(name):
    with pytest.raises(bt.InputError, match="it has no parameters"):
        bt.load(name).with_parameters(goal=1)
