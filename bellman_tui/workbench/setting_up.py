"""Commands that start afresh, or change the settings, the policy or the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.locale import N_, _
from bellman_tui.model.errors import Refusal
from bellman_tui.model.policy import Policy, PolicySource, Rule, carried, state_weights
from bellman_tui.model.scenario import Scenario
from bellman_tui.model.settings import Settings
from bellman_tui.workbench.events import ActionSet, Event, Happened, SettingsChanged, Values
from bellman_tui.workbench.frame import NOT_STARTED, Change, Frame, OwnPolicy
from bellman_tui.workbench.methods.table import method_named


def start(scenario: Scenario) -> Frame:
    """The first frame of a scenario."""
    settings = scenario.settings
    settings = settings.change(backup=method_named(settings.method).backup)
    policy = scenario.policy(settings.policy, settings.seed)
    no_values = Estimate("v", scenario.mdp.zeros())
    return _restart(Frame(scenario, settings, policy, no_values), None)


def reset(frame: Frame) -> Frame:
    """Back to the starting values. An improved policy is progress too, so that goes as well."""
    if frame.report.rounds or frame.policy.source is PolicySource.IMPROVED:
        settings = frame.settings
        frame = replace(frame, policy=frame.scenario.policy(settings.policy, settings.seed))
    return _restart(frame, Happened.RESET)


def _restart(frame: Frame, event: Event | None) -> Frame:
    initial = frame.scenario.initial
    v = frame.mdp.zeros() if initial is None else frame.numbers(initial)
    if _kind_of_table(frame.settings) == "v":
        values = Estimate("v", v)
    else:
        values = Estimate("q", v[frame.mdp.pair_state])
    change = Change(event, anchor=True)
    frame = frame.with_values(values, change, sweep=0, sampler=None, method_state=NOT_STARTED)
    return method_named(frame.settings.method).start(frame)


def _kind_of_table(settings: Settings) -> str:
    return method_named(settings.method).table or settings.table


def configure(frame: Frame, /, **raw: object) -> Frame:
    """Change settings. The values stay, unless they are now of another kind."""
    old = frame.settings
    new = _changed_settings(old, raw)
    event = SettingsChanged({name: getattr(new, name) for name in raw})
    after = replace(frame, settings=new, sampler=None, change=Change(event))

    draws_again = "seed" in raw and frame.policy.source is PolicySource.RANDOM
    if "policy" in raw or draws_again:
        policy = frame.scenario.policy(new.policy, new.seed)
        if policy is not frame.policy:
            after = replace(after, policy=policy, method_state=after.method_state.for_new_policy())

    if _kind_of_table(new) != frame.estimate.kind:
        return _restart(after, replace(event, values=Values.RESTARTED))
    if after.backup != frame.backup or new.order != old.order:
        values = frame.estimate.only_numbers()
        kept = Values.KEPT if values is frame.estimate else Values.NUMBERS_KEPT
        after = after.with_values(values, Change(replace(event, values=kept)))

    method = method_named(new.method)
    if new.method != old.method:
        return method.take_over(after)
    return method.after_new_settings(after, old)


def _changed_settings(old: Settings, raw: dict[str, object]) -> Settings:
    """The new settings, with a method and a backup that suit each other."""
    new = old.change(**raw)
    method = method_named(new.method)
    if method.backup in (None, new.backup):
        return new
    if method.gives_way_to and new.method == old.method:
        return new.change(method=method.gives_way_to)
    if "backup" not in raw:
        return new.change(backup=method.backup)
    if method.sampled_backup == "expectation":
        message = N_("{method} samples the expectation backup; {keys.method} picks another method")
    else:
        message = N_("{method} samples the optimality backup; {keys.method} picks another method")
    raise Refusal(message, method=_(method.title))


def set_action(frame: Frame, state: int, rule: Rule) -> Frame:
    """Give one state an action, or action probabilities, of the learner's own."""
    mdp = frame.scenario.mdp
    weights = frame.policy.weights.copy()
    weights[mdp.pairs(state)] = state_weights(mdp, state, rule)
    policy = Policy(_("yours"), weights, PolicySource.BY_HAND)
    frame = configure(frame, backup="expectation")
    return frame.with_values(
        frame.estimate.only_numbers(),
        Change(ActionSet(mdp.states[state])),
        policy=policy,
        own=OwnPolicy(mdp, policy, policy),
        method_state=frame.method_state.for_new_policy(),
    )


def edit(
    frame: Frame, change: Callable[[Scenario], Scenario], event: Event = Happened.MODEL_EDITED
) -> Frame:
    """Change the model, keeping the values and the policy of whatever is still there."""
    scenario = _with_carried_initial(frame.scenario, change(frame.scenario))
    settings = _carried_settings(frame, scenario)
    own = frame.own
    if own:
        own = replace(own, in_use=carried(own.policy, own.mdp, scenario.mdp))

    if own and frame.policy.source is PolicySource.BY_HAND:
        policy = own.in_use
    elif _is_defined_by(scenario, frame.policy):
        policy = scenario.policy(settings.policy, settings.seed)
    else:
        policy = carried(frame.policy, frame.scenario.mdp, scenario.mdp)

    if frame.report.from_weights:
        event = Happened.WEIGHTS_RESTARTED
    edited = frame.with_values(
        _carried_values(frame, scenario),
        Change(event),
        scenario=scenario,
        settings=settings,
        policy=policy,
        own=own,
        sampler=None,
    )
    return method_named(settings.method).after_edit(edited)


def _is_defined_by(scenario: Scenario, policy: Policy) -> bool:
    """Whether the edited scenario has its own version of this policy."""
    if policy.source is PolicySource.GIVEN:
        return policy.name in scenario.policies
    return policy.source is PolicySource.UNIFORM


def _carried_values(frame: Frame, scenario: Scenario) -> Estimate:
    """The frame's values on the edited model. Whatever is new starts from 0."""
    old_mdp = frame.scenario.mdp
    mdp = scenario.mdp
    if frame.estimate.kind == "v":
        old_entry = np.where(mdp.terminal, -1, mdp.states.positions_in(old_mdp.states))
    else:
        old_entry = mdp.pairs_in(old_mdp)
    old_table = frame.estimate.only_numbers().table
    return Estimate(frame.estimate.kind, np.where(old_entry >= 0, old_table[old_entry], 0))


def _carried_settings(frame: Frame, scenario: Scenario) -> Settings:
    settings = frame.settings
    if frame.scenario.document and _differs_in_file(frame.scenario, scenario, "gamma"):
        settings = settings.change(gamma=scenario.settings.gamma)
    if settings.policy not in scenario.policy_names:
        settings = replace(settings, policy="uniform")
    return settings


def _with_carried_initial(old: Scenario, new: Scenario) -> Scenario:
    """Starting values that came from an option are not in the file, but must outlast an edit."""
    if old.initial is None or _differs_in_file(old, new, "initial"):
        return new
    old_state = new.mdp.states.positions_in(old.mdp.states)
    is_kept = (old_state >= 0) & ~new.mdp.terminal
    return replace(new, initial=np.where(is_kept, old.initial[old_state], 0))


def _differs_in_file(old: Scenario, new: Scenario, key: str) -> bool:
    return (old.document or {}).get(key) != (new.document or {}).get(key)
