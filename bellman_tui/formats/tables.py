"""The CSV files that are read and written: models, policies, values and experience."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bellman_tui.formats.column import Column
from bellman_tui.formats.sheet import Sheet, as_text, read_sheet, write_sheet
from bellman_tui.formats.sheet_numbers import read_numbers, spellings
from bellman_tui.formats.transitions import ONLY_ACTION, Transitions, from_transitions
from bellman_tui.locale import _
from bellman_tui.model.errors import Fault, FaultKind, Faults, InputError, printable
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import check_text
from bellman_tui.model.numbers import Array, Number
from bellman_tui.model.policy import Policy, from_rules
from bellman_tui.model.scenario import Move, Scenario

MODEL_COLUMNS = ("state", "action", "next_state", "probability", "reward")
_MOST_NAMED = 8  # unused columns that a note lists


def read_model(text: str, title: str) -> Scenario:
    check_text(title)
    sheet = read_sheet(text, ("state", "next_state", "probability", "reward"), ("action", "done"))
    try:
        scenario = from_transitions(_transitions_in(sheet))
    except InputError as error:
        has_wrong_sum = any(fault.kind is FaultKind.WRONG_SUM for fault in error.faults)
        if has_wrong_sum and "action" not in sheet.columns:
            hint = _("no column is headed 'action', so each state was read as having one action")
            raise InputError(hint, *error.faults) from None
        raise
    notes = list(scenario.notes)
    if sheet.ignored:
        headings = printable(", ".join(sheet.ignored[:_MOST_NAMED]))
        notes.append(_("Columns that were not used: {headings}.").format(headings=headings))
    return replace(scenario, title=title, gamma_assumed=True, notes=tuple(notes))


def _transitions_in(sheet: Sheet) -> Transitions:
    state = sheet.names("state")
    probability, reward = read_numbers(sheet, "probability", "reward")
    if "action" in sheet.columns:
        action = sheet.names("action")
    else:
        action = Column.of([ONLY_ACTION] * len(state))
    next_state = sheet.names("next_state")
    ends = sheet.flags("done") if "done" in sheet.columns else None
    return Transitions(state, action, next_state, probability, reward, ends, sheet.place)


def read_policy(text: str, mdp: MDP, name: str) -> Policy:
    sheet = read_sheet(text, ("state", "action"), ("probability",))
    sheet.check_not_misnamed("probability")
    states = sheet.names("state")
    actions = sheet.names("action")
    if "probability" in sheet.columns:
        [chances] = read_numbers(sheet, "probability")
    else:
        chances = np.ones(len(states), int)
    rules: dict[str, dict[str, object]] = {}
    for row, (state, action) in enumerate(zip(states, actions, strict=True)):
        rule = rules.setdefault(state, {})
        if action in rule:
            message = _("'{state}', '{action}' is given twice").format(state=state, action=action)
            raise InputError(Fault(message, sheet.place(row)))
        rule[action] = chances[row]
    return from_rules(mdp, name, rules)


def read_values(text: str) -> dict[str, str]:
    """Each state's value as it was typed, since its digits say how it was rounded."""
    sheet = read_sheet(text, ("state", "value"))
    [spelling] = spellings(sheet, "value")
    cells = sheet.columns["value"]
    values: dict[str, str] = {}
    for row, state in enumerate(sheet.names("state")):
        if state in values:
            message = _("'{state}' is given twice").format(state=state)
            raise InputError(Fault(message, sheet.place(row)))
        values[state] = spelling[cells[row]]
    return values


class _LoggedMove(NamedTuple):
    """One row of a file of experience. None stands for a column that the file does not have."""

    state: str
    action: str | None
    next_state: str
    reward: Number | None
    done: bool
    episode: str | None


def read_experience(text: str, mdp: MDP) -> list[Move]:
    """Rows of state, action, next state and reward. The file's rewards are the ones used."""
    sheet = read_sheet(text, ("state", "next_state"), ("action", "reward", "episode", "done"))
    sheet.check_not_misnamed("reward")
    log = _logged_moves(sheet)
    faults = Faults()
    moves: list[Move] = []
    for row, logged in enumerate(log):
        with faults.at(sheet.place(row)):
            pair = _pair_taken(mdp, logged)
            outcome, reward = _outcome_seen(mdp, pair, logged)
            may_go_on = bool(moves) and not mdp.ends[moves[-1].outcome]
            goes_on = may_go_on and _follows(logged, log[row - 1])
            moves.append(Move(pair, outcome, reward, begins=not goes_on))
    faults.check()
    return moves


def _logged_moves(sheet: Sheet) -> list[_LoggedMove]:
    absent = [None] * len(sheet.lines)
    done = sheet.flags("done") if "done" in sheet.columns else np.zeros(len(sheet.lines), bool)
    states = sheet.names("state")
    next_states = sheet.names("next_state")
    actions = sheet.names("action") if "action" in sheet.columns else absent
    [rewards] = read_numbers(sheet, "reward") if "reward" in sheet.columns else [np.array(absent)]
    episodes = sheet.columns.get("episode", absent)
    return list(map(_LoggedMove, states, actions, next_states, rewards, done, episodes))


def _follows(move: _LoggedMove, previous: _LoggedMove) -> bool:
    return move.state == previous.next_state and move.episode == previous.episode


def _pair_taken(mdp: MDP, logged: _LoggedMove) -> int:
    state = mdp.states.index(logged.state)
    if logged.action is not None:
        return mdp.find_pair(state, logged.action)
    pairs = mdp.pairs(state)
    if len(pairs) != 1:
        message = _("'{state}' does not have just one action; add an action column")
        raise InputError(message.format(state=logged.state))
    return pairs[0]


def _outcome_seen(mdp: MDP, pair: int, logged: _LoggedMove) -> tuple[int, float]:
    """The outcome that fits the row best, and the reward that was paid."""
    outcomes = [
        outcome for outcome in mdp.outcomes(pair) if _leads_to(mdp, outcome, logged.next_state)
    ]
    if not outcomes:
        message = _("'{action}' in '{state}' cannot lead to '{next_state}'").format(
            action=mdp.action_name(pair), state=logged.state, next_state=logged.next_state
        )
        raise InputError(message)
    if logged.reward is not None:
        reward = float(logged.reward)
    elif len(outcomes) == 1:
        reward = float(mdp.reward[outcomes[0]])
    else:
        raise InputError(_("this move has several possible rewards; add a reward column"))
    if not math.isfinite(reward):
        raise InputError(_("the reward is not a finite number"))
    nearest = min(outcomes, key=lambda outcome: abs(mdp.reward[outcome] - reward))
    if logged.done and not mdp.ends[nearest]:
        message = _("it is marked done, but the model goes on; an episode column can cut it")
        raise InputError(message)
    return nearest, reward


def _leads_to(mdp: MDP, outcome: int, name: str) -> bool:
    """An outcome that ends the episode goes both by "end" and by its next state."""
    return name in (mdp.next_name(outcome), mdp.states[int(mdp.next_state[outcome])])


def write_model(mdp: MDP) -> str:
    states = [as_text(name) for name in mdp.states]
    actions = [as_text(name) for name in mdp.actions]
    # An outcome that ends the episode in an ordinary state leads to one more, terminal, state.
    next_states = [*states, _name_for_end(states)]
    is_cut = mdp.ends & ~mdp.terminal[mdp.next_state]
    next_state = np.where(is_cut, mdp.size, mdp.next_state)
    action = np.repeat(mdp.action, np.diff(mdp.first_outcome))
    columns = (
        map(states.__getitem__, mdp.outcome_states().tolist()),
        map(actions.__getitem__, action.tolist()),
        map(next_states.__getitem__, next_state.tolist()),
        mdp.probability.tolist(),  # decimals, as a spreadsheet would take 1/3 for a date
        mdp.reward.tolist(),
    )
    return write_sheet(MODEL_COLUMNS, zip(*columns, strict=True))


def _name_for_end(states: list[str]) -> str:
    taken = {name.casefold() for name in states}
    name = "end"
    while name in taken:
        name += "_"
    return name


def write_values(mdp: MDP, values: Array) -> str:
    cells = ("undefined" if math.isnan(value) else float(value) for value in values.tolist())
    return write_sheet(("state", "value"), zip(map(as_text, mdp.states), cells, strict=True))


def write_policy(mdp: MDP, weights: Array) -> str:
    def row(pair: int) -> tuple[str, str, float]:
        state = mdp.states[int(mdp.pair_state[pair])]
        return as_text(state), as_text(mdp.action_name(pair)), float(weights[pair])

    pairs = np.flatnonzero(weights).tolist()
    return write_sheet(("state", "action", "probability"), map(row, pairs))
