"""What a command keeps of the frame before it, and what it drops."""

from functools import partial

import naive
import pytest

import bellman_tui as bt
from bellman_tui.api import prepared
from bellman_tui.workbench import setting_up, table_commands
from bellman_tui.workbench.frame import carry_out
from bellman_tui.workbench.history import in_fractions
from bellman_tui.workbench.methods import policy_iteration, sweeps
from bellman_tui.workbench.methods.episodes import ReturnGathering
from bellman_tui.workbench.workbench import Workbench

LOOP = naive.scenario({"s": {"stay": [(1, "s", 1)]}}, 0.5)


@pytest.mark.parametrize("backup", ["expectation", "optimality"])
def test_sweeps_stop_at_the_first_change_below_theta(backup):
    # Sweep k changes V by ½ᵏ⁻¹, and ½⁷ is the first below 0.01.
    start = setting_up.start(prepared(LOOP, backup=backup, theta=0.01))
    assert carry_out(sweeps.sweep_to_theta, start).sweep == 8


def test_a_learner_goes_on_under_new_settings():
    workbench = Workbench(prepared(LOOP, method="td", alpha=1))
    workbench.do(workbench.method.small_step)
    workbench.do(partial(setting_up.configure, gamma=0.9, alpha=0.5))
    workbench.do(workbench.method.small_step)
    assert workbench.frame.v[0] == pytest.approx(1 + 0.5 * (1 + 0.9 * 1 - 1))
    assert workbench.frame.report.experience.move_count == 2


def test_a_new_seed_starts_new_experience():
    def episodes(workbench):
        workbench.do(partial(workbench.method.episodes, count=5))
        return workbench.frame.report.experience.episodes

    reseeded = Workbench(prepared("student", method="td"))
    episodes(reseeded)
    reseeded.do(partial(setting_up.configure, seed=7))
    assert episodes(reseeded) == episodes(Workbench(prepared("student", method="td", seed=7)))


def test_sarsa_takes_the_action_that_it_learnt_from():
    workbench = Workbench(prepared("forest", method="sarsa", epsilon=1))
    updates = []
    for _ in range(20):
        workbench.do(workbench.method.small_step)
        updates += workbench.frame.report.experience.updates
    chosen = [update.next_action for update in updates[:-1]]
    assert chosen == [update.moves[0].action for update in updates[1:]]


def test_dqn_adds_nothing_after_an_ending_in_a_state_that_has_actions():
    scenario = bt.from_function(["s"], lambda s: ["go"], lambda s, a: [(1, "s", 3, True)])
    workbench = Workbench(prepared(scenario, method="dqn"))
    workbench.do(workbench.method.small_step)
    batch = workbench.frame.report.experience.batch
    assert batch.after.all()
    assert set(batch.target) == {3}


@pytest.mark.parametrize("method_between", ["policy-iteration", "td"])
def test_reset_undoes_an_improvement(method_between):
    frame = policy_iteration.improve(table_commands.solve(setting_up.start(prepared("student"))))
    assert frame.policy.is_deterministic
    frame = setting_up.reset(setting_up.configure(frame, method=method_between))
    assert (frame.policy.name, frame.report.rounds) == ("uniform", ())


def test_improving_ends_a_sampled_method():
    workbench = Workbench(prepared("student", method="td"))
    for command in workbench.method.step, policy_iteration.improve:
        workbench.do(command)
    workbench.do(workbench.method.step)
    assert (workbench.frame.report.experience, workbench.frame.sweep) == (None, 1)


def test_returns_are_dropped_when_gamma_changes():
    frame = ReturnGathering(0).step(setting_up.start(LOOP))
    assert frame.sampler.returns == [pytest.approx(2)]
    frame = ReturnGathering(0).step(setting_up.configure(frame, gamma=0.75))
    assert frame.sampler.returns == [pytest.approx(4)]


def test_a_typed_value_starts_the_sweep_again():
    frame = sweeps.back_up_next_state(setting_up.start(prepared("sutton-4x4")))
    frame = sweeps.sweep(table_commands.set_value(frame, 2, 8))
    assert frame.v[1] == -1 + 8 / 4


def test_fractions_are_of_the_values_that_a_network_left():
    workbench = Workbench(prepared("two-state", table="q"))
    for method in "dqn", "sweeps":
        workbench.do(partial(setting_up.configure, method=method))
    exact = in_fractions(workbench.history.exact_recipe())
    assert exact.v.astype(float) == pytest.approx(workbench.frame.v)
    assert workbench.frame.v.all()
