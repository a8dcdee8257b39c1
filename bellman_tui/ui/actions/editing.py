"""The menu that edits the selected state: its value, its policy and the model."""

from collections.abc import Callable
from functools import partial

from bellman_tui.formats import edits
from bellman_tui.formats.document import written
from bellman_tui.formats.grid import MOVES, WALL
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Scenario
from bellman_tui.teach.typed import arithmetic, listed
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up, table_commands

_RULE_NAMES = {"sideways": "slip sideways", "random": "slip at random"}


def edit_menu(controller: Controller) -> None:
    workbench, scenario = controller.workbench, controller.workbench.frame.scenario
    items = _value_and_policy(controller) if not scenario.mdp.terminal[workbench.state] else []
    items += _cell_items(controller) if edits.is_map(scenario) else _outcome_items(controller)
    if not items:
        raise InputError("a terminal state has nothing to edit")
    controller.offer(f"Edit {scenario.mdp.states[workbench.state]}", items)


def _value_and_policy(controller: Controller) -> list[Item]:
    frame, state, scene = controller.workbench.frame, controller.workbench.state, controller.scene
    mdp, pair, do = frame.mdp, controller.workbench.pair, controller.editor()
    assert pair is not None
    pairs, stores_q = mdp.pairs(state), frame.estimate.kind == "q"
    names = [mdp.action_name(k) for k in pairs]
    what = f"Q({scene.name}, {mdp.action_name(pair)})" if stores_q else f"V({scene.name})"
    now = scene.numbers.brief(frame.estimate.table[pair if stores_q else state])

    def set_value(text: str) -> None:
        do(partial(table_commands.set_value, state=state, raw=arithmetic(text), pair=pair))

    def set_rule(rule: str | dict[str, str]) -> None:
        do(partial(setting_up.set_action, state=state, rule=rule))

    def set_chances(text: str) -> None:
        if len(chances := listed(text)) != len(names):
            raise InputError(f"expected {len(names)} probabilities: {', '.join(names)}")
        set_rule(dict(zip(names, chances, strict=True)))

    chances = " ".join(str(written(p)) for p in frame.policy.weights[pairs])
    first = sorted(names, key=lambda name: name != mdp.action_name(pair))
    actions = [
        Item(name, "", "The policy will always take this action here.", partial(set_rule, name))
        for name in first
    ]
    return [
        Item(
            "value",
            f"{what} = {now}",
            "Start from a value of your own.",
            partial(controller.ask, f"{what} =", set_value, now),
        ),
        Item(
            "action",
            "the policy's action here",
            "",
            partial(controller.offer, f"Action in {scene.name}", actions),
        ),
        Item(
            "action probabilities",
            chances,
            "",
            partial(controller.ask, "π =", set_chances, chances, f"For {', '.join(names)}."),
        ),
    ]


def _editing(controller: Controller, change: Callable[[Scenario], Scenario]) -> Callable[[], None]:
    return partial(controller.editor(), partial(setting_up.edit, change=change))


def _typed(
    controller: Controller,
    name: str,
    now: object,
    about: str,
    change: Callable[[Scenario, str], Scenario],
) -> Item:
    do = controller.editor()

    def choose(text: str) -> None:
        do(partial(setting_up.edit, change=lambda scenario: change(scenario, text)))

    return Item(name, str(now), about, partial(controller.ask, f"{name} =", choose, now, about))


def _set_rule(key: str, scenario: Scenario, text: str) -> Scenario:
    return edits.set_rule(scenario, key, text)


def _cell_items(controller: Controller) -> list[Item]:
    scenario, state = controller.workbench.frame.scenario, controller.workbench.state
    grid = scenario.grid
    assert grid
    row, column = int(grid.cells.row[state]), int(grid.cells.column[state])
    cell, (rows, columns) = edits.cell_at(scenario, row, column), grid.cells.state_at.shape
    terminal = cell.get("terminal", False)
    rules = edits.map_rules(scenario)
    reward = cell.get("reward", rules["step_reward"].value)
    items = [
        _typed(
            controller,
            "reward",
            reward,
            "What this cell pays.",
            lambda s, text: edits.set_cell(s, row, column, reward=text),
        ),
        Item(
            "terminal",
            "on" if terminal else "off",
            "Whether the episode ends in this cell.",
            _editing(
                controller, partial(edits.set_cell, row=row, column=column, terminal=not terminal)
            ),
        ),
    ]
    for side, (down, right) in MOVES.items():
        if 0 <= row + down < rows and 0 <= column + right < columns:
            change = partial(edits.toggle_wall, row=row + down, column=column + right)
            verb = "remove it" if grid.symbol(row + down, column + right) == WALL else "build one"
            items.append(
                Item(
                    f"wall {'here' if side == 'stay' else side}",
                    verb,
                    "",
                    _editing(controller, change),
                )
            )
    for key, rule in rules.items():
        now = rule.value
        about = _(rule.meaning)
        name = _RULE_NAMES.get(key, key.replace("_", " "))
        if key == "reward_timing":
            other = partial(
                edits.set_rule, key=key, raw="leaving" if now == "entering" else "entering"
            )
            items.append(Item(name, str(now), about, _editing(controller, other)))
        else:
            items.append(_typed(controller, name, now, about, partial(_set_rule, key)))
    return items


def _outcome_items(controller: Controller) -> list[Item]:
    mdp, items = controller.workbench.frame.mdp, []
    p, reward = mdp.written or (mdp.probability, mdp.reward)

    def change(scenario: Scenario, text: str, pair: int, what: str) -> Scenario:
        return edits.set_outcomes(scenario, pair, **{what: listed(text)})

    for pair in mdp.pairs(controller.workbench.state)[:200]:
        if len(outcomes := mdp.outcomes(pair)) > 40:
            continue
        about = f"One for each outcome: {', '.join(map(mdp.next_name, outcomes))}."
        for what, column in ("rewards", reward), ("probabilities", p):
            now = " ".join(str(written(column[i])) for i in outcomes)
            items.append(
                _typed(
                    controller,
                    f"{what} of {mdp.action_name(pair)}",
                    now,
                    about,
                    partial(change, pair=pair, what=what),
                )
            )
    return items
