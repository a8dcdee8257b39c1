"""Commands that start afresh, or change the settings, the values, the policy or the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bellman_tui.algorithms.backup import Estimate
from bellman_tui.algorithms.learner import World
from bellman_tui.model.errors import InputError
from bellman_tui.model.numerals import parse_number
from bellman_tui.model.policy import Policy, Rule, carried, state_weights
from bellman_tui.model.scenario import Scenario
from bellman_tui.workbench.frame import Change, Cycle, Frame, OwnPolicy
from bellman_tui.workbench.iterating import finite
from bellman_tui.workbench.methods import method_named
from bellman_tui.workbench.sweeping import moved


def start(scenario: Scenario) -> Frame:
    settings = scenario.settings
    settings = settings.change(backup=method_named(settings.method).backup)
    nothing = Estimate("v", scenario.mdp.zeros())
    policy = scenario.policy(settings.policy, settings.seed)
    return _afresh(Frame(scenario, settings, policy, nothing, (0, nothing)), "")


def _afresh(frame: Frame, note: str) -> Frame:
    mdp, initial = frame.mdp, frame.scenario.initial
    kind = method_named(frame.settings.method).table or frame.settings.table
    v = mdp.zeros() if initial is None else frame.numbers(initial)
    estimate = Estimate(kind, v if kind == "v" else v[mdp.pair_state])
    change = Change(note, anchor=True)
    return _equipped(frame.departing(change, estimate, sweep=0, cycle=Cycle(), sampler=None))


def _equipped(frame: Frame) -> Frame:
    """Give the frame what its method needs beside the table, newly made."""
    kind, linear = method_named(frame.settings.method).learner, frame.scenario.linear
    learner, weights, estimate = None, None, frame.estimate
    if kind and not frame.exact:
        learner = kind(World(frame.scenario, frame.settings, frame.backup), estimate.table)
        estimate = learner.estimate()
    elif frame.settings.method == "linear":
        if not linear:
            raise InputError("this scenario has no [linear] features; baird has")
        weights = linear.weights[None]
        estimate = Estimate("v", frame.numbers(linear.features @ linear.weights))
    return frame.departing(frame.change, estimate, learner=learner, weights=weights)


def reset(frame: Frame) -> Frame:
    if frame.cycle.rounds:  # the improved policy is progress too
        frame = replace(
            frame, policy=frame.scenario.policy(frame.settings.policy, frame.settings.seed)
        )
    return _afresh(frame, "Back to the starting values. b undoes this.")


def configure(frame: Frame, /, **raw: object) -> Frame:
    """Change settings. The estimate stays, unless it is now of another kind."""
    old, new = frame.settings, frame.settings.change(**raw)
    if (old.method, new.method, new.backup) == ("policy-iteration", old.method, "optimality"):
        new = new.change(method="sweeps")
    method = method_named(new.method)
    if "backup" in raw and method.backup not in (None, new.backup):
        raise InputError(
            f"{method.title} samples the {method.backup} backup; a picks another method"
        )
    new = new.change(backup=method.backup)
    policy, cycle = frame.policy, Cycle(frame.cycle.rounds)
    if "policy" in raw or ("seed" in raw and policy.name == "random"):
        policy, cycle = frame.scenario.policy(new.policy, new.seed), Cycle()
    said = [f"{'γ' if key == 'gamma' else key} is now {getattr(new, key)}" for key in raw]
    note = ", ".join(said).replace("_", " ").removesuffix(".0")
    note = f"{note}." if note.startswith("γ") else f"The {note}."
    if (method.table or new.table) != frame.estimate.kind:
        return _afresh(
            replace(frame, settings=new, policy=policy), f"{note} The values start afresh."
        )
    after = replace(frame, settings=new, policy=policy, sampler=None, change=Change(note))
    if after.backup != frame.backup or new.order != old.order:
        estimate = finite(frame.estimate)
        kept = (
            "The values are kept"
            if estimate is frame.estimate
            else "Values that were not numbers restart from 0"
        )
        after = after.departing(Change(f"{note} {kept}."), estimate, cycle=cycle)
    sampled = method.table or method_named(old.method).table
    reseeded = frame.learner and (new.seed, new.features) != (old.seed, old.features)
    if (new.method != old.method and sampled) or reseeded:
        return _equipped(after.departing(after.change, finite(after.estimate)))
    return after


def set_value(frame: Frame, state: int, raw: object, pair: int | None = None) -> Frame:
    """Set V(state) or, in a Q table, Q of one pair."""
    mdp, name = frame.mdp, frame.mdp.states[state]
    if mdp.terminal[state]:
        raise InputError(f"{name} is terminal, so it stays at 0")
    if frame.approximate:
        raise InputError("these values come from weights, so one cannot be set alone")
    table = frame.estimate.table.copy()
    entries = state if frame.estimate.kind == "v" else mdp.pairs(state) if pair is None else pair
    table[entries] = parse_number(raw)
    new = Estimate(frame.estimate.kind, table)
    return frame.departing(
        Change(f"Set a value of {name}.", moved(frame, frame.estimate, new) > 0), new
    )


def set_action(frame: Frame, state: int, rule: Rule) -> Frame:
    """Give one state an action, or action probabilities, of the learner's own."""
    mdp, weights = frame.scenario.mdp, frame.policy.weights.copy()
    weights[mdp.pairs(state)] = state_weights(mdp, state, rule)
    frame = configure(frame, backup="expectation")
    note = f"Changed the policy in {mdp.states[state]}. c evaluates it; view 6 shows what it costs."
    policy = Policy("yours", weights)
    own = OwnPolicy(mdp, policy, policy)
    return frame.departing(
        Change(note), finite(frame.estimate), policy=policy, own=own, cycle=Cycle()
    )


def edit(frame: Frame, change: Callable[[Scenario], Scenario], note: str) -> Frame:
    """Change the model, keeping the values and the policy of whatever is still there."""
    old, scenario = frame.scenario, change(frame.scenario)
    mdp, settings = scenario.mdp, frame.settings
    states = mdp.states.positions_in(old.mdp.states)
    pairs = mdp.pairs_in(old.mdp)
    source = np.where(mdp.terminal, -1, states) if frame.estimate.kind == "v" else pairs
    table = np.where(source >= 0, finite(frame.estimate).table[source], 0)
    was, now = old.document or {}, scenario.document or {}
    if was and was.get("gamma") != now.get("gamma"):  # its file was edited
        settings = settings.change(gamma=scenario.settings.gamma)
    if old.initial is not None and was.get("initial") == now.get("initial"):
        initial = np.where((states >= 0) & ~mdp.terminal, old.initial[states], 0)
        scenario = replace(scenario, initial=initial)
    if settings.policy not in scenario.policy_names:
        settings = replace(settings, policy="uniform")
    policy = scenario.policy(settings.policy, settings.seed)
    own = frame.own and replace(frame.own, in_use=carried(frame.own.policy, frame.own.mdp, mdp))
    if own and frame.own and frame.policy is frame.own.in_use:
        policy = own.in_use
    elif frame.policy.name not in (*scenario.policies, "uniform"):
        policy = carried(frame.policy, old.mdp, mdp)
    if frame.approximate:
        note = "The model changed, so the weights start afresh."
    fields = {
        "scenario": scenario,
        "settings": settings,
        "policy": policy,
        "own": own,
        "sampler": None,
    }
    return _equipped(frame.departing(Change(note), Estimate(frame.estimate.kind, table), **fields))
