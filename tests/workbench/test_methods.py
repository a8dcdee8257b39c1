"""The contract of a method. Every row of the table is held to it, and so is any new row."""

import random
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import arithmetic
import naive
import numpy as np
import pytest
from example_agents import DynaQ, ExpectedSarsa, ThreeStepTD

import bellman_tui as bt
from bellman_tui.algorithms.sarsa import Sarsa
from bellman_tui.algorithms.support.agent import SampledBackup
from bellman_tui.algorithms.support.environment import DictatedMove
from bellman_tui.api import prepared
from bellman_tui.model.scenario import Linear, Move
from bellman_tui.model.settings import SETTINGS, Scope
from bellman_tui.render.scene import Scene
from bellman_tui.render.screen.screen import draw_screen
from bellman_tui.workbench import setting_up
from bellman_tui.workbench.history import History
from bellman_tui.workbench.methods.sampled import Sampled, move_by_hand
from bellman_tui.workbench.methods.table import METHODS
from bellman_tui.workbench.workbench import Workbench

GAMMA = 0.8
EXAMPLES = {f"example-{agent.__name__}": agent for agent in (ExpectedSarsa, DynaQ, ThreeStepTD)}
RUNS = [{"method": name} for name in [*METHODS, *EXAMPLES]] + [
    {"method": "sweeps", "order": "in-place", "table": "q"},
    {"method": "dqn", "double": "on"},
    {"method": "dqn", "target_network": "off"},
]
LEARNING = [*(name for name, method in METHODS.items() if method.learns), *EXAMPLES]
AGENTS = [*(name for name, method in METHODS.items() if isinstance(method, Sampled)), *EXAMPLES]

every_run = pytest.mark.parametrize("settings", RUNS, ids=lambda run: " ".join(run.values()))


@pytest.fixture(autouse=True)
def add_method(monkeypatch):
    def add(name, agent_type):
        monkeypatch.setitem(METHODS, name, Sampled(agent_type, name, ""))

    for name, agent_type in EXAMPLES.items():
        add(name, agent_type)
    return add


def opened(settings):
    """A model with chance, loops and endings, and with values that differ from the start."""
    scenario = naive.scenario(naive.random_model(3, size=6), GAMMA)
    live = ~scenario.mdp.terminal
    rng = np.random.default_rng(0)
    linear = Linear(rng.random((6, 3)) * live[:, None], rng.random(3))
    scenario = replace(scenario, linear=linear, initial=rng.random(6) * live)
    return Workbench(prepared(scenario, epsilon=0.8, epsilon_decay=0.2, max_moves=6, **settings))


def on_screen(workbench):
    parts = draw_screen(Scene(workbench), 160, 50)
    panes = [placed.panel.canvas for placed in parts.panes.values()]
    return "\n".join(map(str, [parts.header.canvas, *panes, parts.status.canvas]))


def check_history(settings):
    workbench = opened(settings)
    workbench.history = history = History(workbench.frame, budget=0)  # so that most is replayed
    method = workbench.method
    commands = [method.small_step] * 4 + [method.step, partial(setting_up.configure, gamma=0.7)]
    frames = [workbench.frame]
    tables = [workbench.frame.estimate.table.copy()]
    for command in random.Random(0).choices(commands, k=25):
        workbench.do(command)
        frames.append(workbench.frame)
        tables.append(workbench.frame.estimate.table.copy())
    last_screen = on_screen(workbench)
    assert not np.array_equal(tables[0], tables[-1])

    for index, table in enumerate(tables):
        assert np.array_equal(frames[index].estimate.table, table)
        assert np.array_equal(history.frame_at(index).estimate.table, table)
        if command := history.entries[index].command:
            assert np.array_equal(command(frames[index - 1]).estimate.table, table)
    for go in [workbench.back] * 25 + [workbench.forward] * 25:
        go()()
    assert on_screen(workbench) == last_screen


def check_steps(settings):
    workbench = opened(settings)
    report = workbench.frame.report
    if report.experience:
        assert sum(check_sampled_step(workbench) for _ in range(40)) > 5
    else:
        check = check_exact_step if report.sweeps else check_step_of_weights
        for _ in range(12):
            check(workbench)


def check_exact_step(workbench):
    """The right side of the equation is what the next step writes."""
    frame = workbench.frame
    state = frame.mdp.live[frame.mdp.live >= frame.report.sweeps.next_state][0]
    workbench.select(int(state))
    shown = workbench.tree().root.value
    workbench.do(workbench.method.small_step)
    written = workbench.frame.report.sweeps.waiting or workbench.frame.estimate
    assert written.v(frame.backup)[state] == pytest.approx(shown)


def check_step_of_weights(workbench):
    """The weights move along the gaps between the two sides of each equation."""
    frame = workbench.frame
    direction = 0
    for state in frame.mdp.live.tolist():
        workbench.select(state)
        tree = workbench.tree()
        direction += (tree.root.value - tree.now) * frame.scenario.linear.features[state]
    workbench.do(workbench.method.small_step)
    before, after = workbench.frame.report.weights[-2:]
    assert after - before == pytest.approx(0.01 * direction / len(frame.mdp.live))


def check_sampled_step(workbench):
    """The updates that are reported made the new table. Says how many of them were drawn."""
    before = workbench.frame
    workbench.do(workbench.method.small_step)
    frame = workbench.frame
    updates = frame.report.experience.updates
    table = before.estimate.table.copy()
    for update in updates:
        first = update.moves[0]
        entry = first.pair if frame.estimate.kind == "q" else first.state
        assert update.old == pytest.approx(table[entry])
        if not frame.report.from_weights:
            target = discounted([*update.rewards, update.future])
            table[entry] += update.alpha * (target - table[entry])
            assert update.new == pytest.approx(table[entry])
    if not frame.report.from_weights:
        assert frame.estimate.table == pytest.approx(table)

    states = {update.moves[0].state for update in updates}
    for state in states:
        workbench.select(state)
        check_diagram(workbench, before.v)
    return len(states)


def discounted(rewards):
    return sum(GAMMA**t * reward for t, reward in enumerate(rewards))


def check_diagram(workbench, old_values):
    """Reading down the marked path gives the target, and the header names that backup."""
    update, tree = workbench.update, workbench.tree()
    node, rewards = tree.root, []
    while node.path != tree.sampled:
        [branch] = [
            b for b in tree.branches(node) if tree.sampled[: len(b.node.path)] == b.node.path
        ]
        node = branch.node
        if branch.reward is not None:
            rewards.append(branch.reward)
        elif branch.weight is None:
            assert node.best, "a max cannot be sampled by another action"
        else:
            assert branch.weight > 0
    assert rewards == pytest.approx(update.rewards)
    if update.future_is_return:
        episode = workbench.frame.method_state.learner.environment.episode
        later = episode[episode.index(update.moves[-1]) + 1 :]
        last_state = episode[-1].next_state
        tail = 0 if last_state is None else old_values[last_state]
        assert update.future == pytest.approx(discounted([*(move.reward for move in later), tail]))
    else:
        assert update.future == pytest.approx(node.value)
    assert (tree.now, tree.learnt) == (update.old, update.new)

    screen = on_screen(workbench)
    assert ("expectation" if tree.backup.policy else "optimality") in screen.splitlines()[0]
    assert bool(re.search(r"\bmax", workbench.frame.report.experience.rule)) != bool(
        tree.backup.policy
    )
    arithmetic.check_screen(screen, 3)
    target = f"{discounted([*update.rewards, update.future]):.3f}".replace("-", "−")
    [line] = [line for line in screen.splitlines() if line.startswith("target")]
    assert abs(arithmetic.shown_target(line) - arithmetic.evaluate(target)) <= 0.0011


def check_dictated_moves(settings):
    """A move from a file, or one picked by hand, is the move that is learnt from."""
    workbench = opened(settings)
    mdp = workbench.frame.mdp
    for pair in range(len(mdp.action)):
        move = Move(pair, mdp.outcomes(pair)[0], reward=7, begins=True)
        workbench.do(partial(move_by_hand, move=DictatedMove(move, is_last=True)))
        learnt_from = workbench.frame.report.experience.updates[0].moves[0]
        assert (learnt_from.pair, learnt_from.reward) == (pair, 7)


def check_reads(settings):
    """A setting that it does not list is said to change nothing, so it must not."""
    scenario = opened(settings).frame.scenario
    name = settings["method"]
    usual = bt.learn(scenario, name, episodes=8).values
    for key, setting in SETTINGS.items():
        if setting.scope is Scope.SAMPLING and key not in METHODS[name].reads:
            for value in [*setting.words, *(setting.between or ())]:
                other = bt.learn(scenario, name, episodes=8, **{key: value}).values
                assert np.array_equal(other, usual), key


@every_run
def test_going_back_and_forward_repeats_exactly(settings):
    check_history(settings)


@every_run
def test_the_update_shown_is_the_update_made(settings):
    check_steps(settings)


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_makes_the_move_that_is_dictated(name):
    check_dictated_moves({"method": name})


@pytest.mark.parametrize("name", LEARNING)
def test_a_method_lists_the_settings_that_it_reads(name):
    check_reads({"method": name})


@pytest.mark.parametrize("name", AGENTS)
def test_the_header_names_the_sampled_backup_before_any_update(name):
    header = on_screen(opened({"method": name})).splitlines()[0]
    takes_the_max = METHODS[name].agent_type.samples is SampledBackup.OPTIMALITY
    assert ("optimality" in header, "expectation" in header) == (takes_the_max, not takes_the_max)


def test_only_the_table_imports_an_agent():
    agents = [method.agent_type for method in METHODS.values() if isinstance(method, Sampled)]
    for path in Path(bt.__file__).parent.rglob("*.py"):
        if not path.match("methods/table.py") and "algorithms" not in path.parts[-3:]:
            text = path.read_text("utf-8")
            assert [agent for agent in agents if f"{agent.__module__} import" in text] == [], path


@pytest.mark.parametrize("name", LEARNING)
def test_python_gives_what_the_keys_give(name):
    workbench = opened({"method": name})
    for _ in range(3):
        workbench.do(workbench.method.step)
    assert bt.learn(workbench.frame.scenario, name, episodes=3).values.tolist() == (
        workbench.frame.v.tolist()
    )


def test_a_new_method_needs_only_its_file_and_its_row(cli):
    text = cli("learn", "cliff", "--method", "example-ExpectedSarsa", "--episodes", 5).stdout
    assert "expectation, policy ε-greedy" in text
    assert "optimality" not in text
    assert "example-ExpectedSarsa" in cli("learn", "--help").stdout


# The contract must be able to fail.


class SharedModel(DynaQ):
    memory: ClassVar = {}

    def step(self):
        self.model = self.memory
        return super().step()


class ExpectedSarsaCalledOptimal(ExpectedSarsa):
    samples = SampledBackup.OPTIMALITY


class SarsaCalledOptimal(Sarsa):
    samples = SampledBackup.OPTIMALITY


class OneMoveReported(ThreeStepTD):
    def learn_from(self, moves):
        update = super().learn_from(moves)
        rest = discounted([*update.rewards[1:], update.future])
        return update._replace(moves=moves[:1], future=rest)


class WrongRule(ExpectedSarsa):
    rule = DynaQ.rule


class ChoosesForItself(ExpectedSarsa):
    def step(self):
        self.environment.take(self.epsilon_greedy(self.environment.state))
        return []


class HidesEpsilon(ExpectedSarsa):
    reads = ThreeStepTD.reads


class SilentPlanning(DynaQ):
    def step(self):
        return super().step()[:1]


@pytest.mark.parametrize(
    ("agent_type", "check"),
    [
        (SharedModel, check_history),
        (ExpectedSarsaCalledOptimal, check_steps),
        (SarsaCalledOptimal, check_steps),
        (OneMoveReported, check_steps),
        (SilentPlanning, check_steps),
        (WrongRule, check_steps),
        (ChoosesForItself, check_dictated_moves),
        (HidesEpsilon, check_reads),
    ],
)
def test_a_faulty_method_breaks_the_contract(add_method, agent_type, check):
    add_method("faulty", agent_type)
    with pytest.raises(AssertionError):
        check({"method": "faulty"})
