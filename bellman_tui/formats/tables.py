"""The CSV files that are read and written: models, policies, values and experience."""

from dataclasses import replace

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.graph import ONLY_ACTION, from_columns
from bellman_tui.formats.sheet import as_text, read_sheet, write_sheet
from bellman_tui.model.errors import Faults, InputError, printable
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import check_text
from bellman_tui.model.numbers import Array
from bellman_tui.model.policy import Policy, from_rules
from bellman_tui.model.scenario import Move, Scenario

MODEL_COLUMNS = ("state", "action", "next_state", "probability", "reward")


def read_model(text: str, title: str) -> Scenario:
    check_text(title)
    sheet = read_sheet(text, ("state", "next_state", "probability", "reward"), ("action", "done"))
    decides = "action" in sheet.columns
    state, (probability, reward) = sheet.names("state"), sheet.numbers("probability", "reward")
    try:
        scenario = from_columns(
            state,
            sheet.names("action") if decides else Column.of([ONLY_ACTION] * len(state)),
            sheet.names("next_state"),
            probability,
            reward,
            ends=sheet.flags("done") if "done" in sheet.columns else None,
            place=sheet.place,
        )
    except InputError as error:
        if decides or " sum to " not in str(error):
            raise
        hint = "no column is headed 'action', so each state was read as having one action"
        raise InputError(hint, *error.faults) from None
    ignored = printable(", ".join(sheet.ignored[:8]))
    notes = scenario.notes + (f"Columns that were not used: {ignored}.",) * bool(ignored)
    return replace(scenario, title=title, gamma_assumed=True, notes=notes)


def read_policy(text: str, mdp: MDP, name: str) -> Policy:
    sheet = read_sheet(text, ("state", "action"), ("probability",))
    sheet.refuse_strangers("probability")
    states, actions = sheet.names("state"), sheet.names("action")
    given = "probability" in sheet.columns
    chances = sheet.numbers("probability")[0] if given else [1] * len(states)
    rules: dict[str, dict[str, object]] = {}
    for row, (state, action) in enumerate(zip(states, actions, strict=True)):
        if action in rules.setdefault(state, {}):
            raise InputError(f"{sheet.place(row)}: '{state}', '{action}' is given twice")
        rules[state][action] = chances[row]
    return from_rules(mdp, name, rules)


def read_values(text: str) -> dict[str, str]:
    """Each state's value as it was typed, since its digits say how it was rounded."""
    sheet = read_sheet(text, ("state", "value"))
    [spelling] = sheet.spellings("value")
    values: dict[str, str] = {}
    for row, state in enumerate(sheet.names("state")):
        if state in values:
            raise InputError(f"{sheet.place(row)}: '{state}' is given twice")
        values[state] = spelling[sheet.columns["value"][row]]
    return values


def read_experience(text: str, mdp: MDP) -> list[Move]:
    """Rows of state, action, next state and reward. The file's rewards are the ones used."""
    sheet = read_sheet(text, ("state", "next_state"), ("action", "reward", "episode", "done"))
    sheet.refuse_strangers("reward")
    done = sheet.flags("done") if "done" in sheet.columns else None
    states, afters = sheet.names("state"), sheet.names("next_state")
    actions = sheet.names("action") if "action" in sheet.columns else None
    rewards = sheet.numbers("reward")[0] if "reward" in sheet.columns else None
    episodes = list(sheet.columns.get("episode", [""] * len(states)))
    faults, moves = Faults(), list[Move]()
    for row, (name, after) in enumerate(zip(states, afters, strict=True)):
        with faults.at(sheet.place(row)):
            state = mdp.states.index(name)
            if not actions and len(mdp.pairs(state)) != 1:
                raise InputError(f"'{name}' does not have just one action; add an action column")
            pair = mdp.find_pair(state, actions[row]) if actions else mdp.pairs(state)[0]
            fits = [
                i
                for i in mdp.outcomes(pair)
                if after in (mdp.next_name(i), mdp.states[int(mdp.next_state[i])])
            ]
            if not fits:
                raise InputError(f"'{mdp.action_name(pair)}' in '{name}' cannot lead to '{after}'")
            if rewards is None and len(fits) > 1:
                raise InputError("this move has several possible rewards; add a reward column")
            reward = float(mdp.reward[fits[0]] if rewards is None else rewards[row])
            if not np.isfinite(reward):
                raise InputError("the reward is not a finite number")
            outcome = min(fits, key=lambda i: abs(mdp.reward[i] - reward))
            if done is not None and done[row] and not mdp.ends[outcome]:
                raise InputError(
                    "it is marked done, but the model goes on; an episode column can cut it"
                )
            begins = not moves or bool(mdp.ends[moves[-1].outcome]) or name != afters[row - 1]
            moves.append(Move(pair, outcome, reward, begins or episodes[row] != episodes[row - 1]))
    faults.check()
    return moves


def write_model(mdp: MDP) -> str:
    names = [as_text(name) for name in mdp.states]
    end, taken = "end", {name.casefold() for name in names}
    while end in taken:
        end += "_"
    actions = [as_text(name) for name in mdp.actions]
    after = np.where(mdp.ends & ~mdp.terminal[mdp.next_state], mdp.size, mdp.next_state)
    counts = np.diff(mdp.first_outcome)
    columns = (
        map(names.__getitem__, mdp.outcome_states().tolist()),
        map(actions.__getitem__, np.repeat(mdp.action, counts).tolist()),
        map([*names, end].__getitem__, after.tolist()),
        mdp.probability.tolist(),  # decimals, as a spreadsheet would take 1/3 for a date
        mdp.reward.tolist(),
    )
    return write_sheet(MODEL_COLUMNS, zip(*columns, strict=True))


def write_values(mdp: MDP, values: Array) -> str:
    cells = ("undefined" if value != value else float(value) for value in values.tolist())
    return write_sheet(("state", "value"), zip(map(as_text, mdp.states), cells, strict=True))


def write_policy(mdp: MDP, weights: Array) -> str:
    rows = (
        (
            as_text(mdp.states[int(mdp.pair_state[k])]),
            as_text(mdp.action_name(k)),
            float(weights[k]),
        )
        for k in np.flatnonzero(weights).tolist()
    )
    return write_sheet(("state", "action", "probability"), rows)
