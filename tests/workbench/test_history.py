import random
from fractions import Fraction
from functools import partial

import naive
import numpy as np
import pytest

from bellman_tui.api import prepared
from bellman_tui.render.scene import Scene
from bellman_tui.workbench import setting_up, table_commands
from bellman_tui.workbench.frame import carry_out
from bellman_tui.workbench.history import History
from bellman_tui.workbench.methods import policy_iteration, sweeps
from bellman_tui.workbench.workbench import Workbench


def test_corner_goal_takes_seven_sweeps():
    start = setting_up.start(prepared("corner-goal"))
    done = carry_out(sweeps.sweep_to_theta, start)
    assert (done.sweep, done.report.sweeps.delta, done.v[0]) == (7, 0, pytest.approx(0.9**5))


@pytest.mark.parametrize("order", ["synchronous", "in-place"])
@pytest.mark.parametrize("table", "vq")
def test_single_steps_make_a_sweep(order, table):
    frame = start = sweeps.sweep(setting_up.start(prepared("sutton-4x4", order=order, table=table)))
    for _ in range(14):
        assert frame.sweep == 1
        frame = sweeps.back_up_next_state(frame)
    whole = sweeps.sweep(start)
    assert (frame.sweep, frame.report.sweeps.delta, frame.v.tolist()) == (
        2,
        whole.report.sweeps.delta,
        whole.v.tolist(),
    )


def test_every_frame_can_be_reached_within_the_budget():
    frames = [sweeps.sweep(setting_up.start(prepared("gambler", gamma=0.99)))]
    history = History(frames[0], budget=20_000)
    base = history.checkpoints.bytes
    for step in range(300):
        command = partial(setting_up.configure, gamma=step / 300) if step % 7 == 0 else sweeps.sweep
        frames.append(command(history.frame))
        history.record(command, frames[-1])
        assert history.checkpoints.bytes <= base + 20_000
    for index in [*range(300, 280, -1), *random.Random(0).sample(range(300), 30)]:
        assert np.array_equal(history.frame_at(index).v, frames[index].v)
        assert history.checkpoints.bytes <= base + 20_000


@pytest.mark.parametrize("method", ["td", "sarsa", "dqn"])
def test_replay_repeats_the_same_experience(method):
    workbench = Workbench(prepared("exits-4x3", method=method))
    workbench.history, tables = History(workbench.frame, budget=0), []
    for _ in range(12):
        workbench.do(workbench.method.step)
        tables.append(workbench.frame.v.tolist())
    assert [workbench.history.frame_at(i).v.tolist() for i in range(1, 13)] == tables
    assert tables[0] != tables[-1]


def test_a_new_command_drops_the_old_future():
    workbench = Workbench(prepared("forest"))
    for command in sweeps.sweep, sweeps.sweep, setting_up.reset:
        workbench.do(command)
    workbench.back()()
    assert workbench.frame.v == pytest.approx([0.81, 3.24, 7.24])
    workbench.back()()
    workbench.do(partial(setting_up.configure, gamma=0))
    assert not workbench.history.can_go_forward
    assert workbench.frame.v.tolist() == [0, 1, 4]


@pytest.mark.parametrize("order", ["synchronous", "in-place"])
@pytest.mark.parametrize("extra", [0, 9])
def test_the_writer_of_a_value_shows_that_value(order, extra):
    for state in range(1, 15):
        workbench = Workbench(prepared("sutton-4x4", order=order))
        for command in [sweeps.sweep] * 3 + [sweeps.back_up_next_state] * extra:
            workbench.do(command)
        workbench.select(state)
        value = workbench.frame.v[state]
        workbench.to_writer()()
        assert (workbench.state, workbench.tree().root.value) == (state, pytest.approx(value))


def test_fractions_follow_every_command():
    model = naive.random_model(3)
    workbench = Workbench(prepared(naive.scenario(model, "2/3"), policy="uniform"))
    workbench.display.exact = True
    for command in sweeps.sweep, partial(setting_up.configure, gamma="1/7"), sweeps.sweep:
        workbench.do(command)
    first = naive.sweeps(
        model, Fraction(2, 3), 1, naive.uniform(model), start=dict.fromkeys(model, 0)
    )
    expected = naive.sweeps(model, Fraction(1, 7), 1, naive.uniform(model), start=first)
    assert Scene(workbench).frame.v.tolist() == list(expected.values())


def test_infinite_values_restart_when_gamma_falls():
    frame = table_commands.solve(setting_up.start(prepared("racing")))
    frame = setting_up.configure(frame, gamma=0.5)
    assert carry_out(sweeps.sweep_to_theta, frame).v == pytest.approx([3.5, 2.5, 0], abs=1e-3)


def test_sweeping_to_theta_gives_up_on_infinite_values():
    start = setting_up.start(prepared("racing"))
    done = carry_out(sweeps.sweep_to_theta, start)
    assert (done.sweep, done.report.sweeps.settled) == (sweeps.HOPELESS_SWEEPS, False)


def test_improving_keeps_the_values():
    frame = table_commands.solve(setting_up.start(prepared("sutton-4x4")))
    after = policy_iteration.improve(frame)
    assert after.v.tolist() == frame.v.tolist()
    assert after.change.changed.sum() == 14
