"""The menu that edits the selected state: its value, its policy and the model."""

from collections.abc import Callable, Iterable
from functools import partial

from bellman_tui.formats import edits
from bellman_tui.formats.document import written
from bellman_tui.formats.grid import MOVES, WALL
from bellman_tui.locale import N_, _, ngettext, pgettext
from bellman_tui.model.errors import InputError
from bellman_tui.model.numbers import Number
from bellman_tui.model.scenario import Grid, Scenario
from bellman_tui.teach.typed import arithmetic, listed
from bellman_tui.ui.controller import Controller
from bellman_tui.ui.dialogs import Item
from bellman_tui.workbench import setting_up, table_commands

_RULE_NAMES = {
    "step_reward": N_("step reward"),
    "bump_reward": N_("bump reward"),
    "sideways": N_("slip sideways"),
    "random": N_("slip at random"),
    "reward_timing": N_("reward timing"),
}
_WALL_NAMES = {
    "up": N_("wall up"),
    "down": N_("wall down"),
    "left": N_("wall left"),
    "right": N_("wall right"),
    "stay": N_("wall here"),
}
_MOST_ACTIONS = 200
_MOST_OUTCOMES = 40  # more would not fit on the line to type in


def edit_menu(controller: Controller) -> None:
    scenario = controller.workbench.frame.scenario
    items = []
    if (pair := controller.workbench.pair) is not None:
        items.append(_value_item(controller, pair))
        items += _policy_items(controller, pair)
    if scenario.grid and edits.is_map(scenario):
        items += _cell_items(controller, scenario.grid)
        items += _rule_items(controller)
    else:
        items += _outcome_items(controller)
    if not items:
        raise InputError(_("a terminal state has nothing to edit"))
    controller.offer(_("Edit {state}").format(state=controller.scene.name), items)


def _spaced(numbers: Iterable[Number]) -> str:
    return " ".join(str(written(number)) for number in numbers)


def _value_item(controller: Controller, pair: int) -> Item:
    scene = controller.scene
    estimate = scene.float_frame.estimate
    do = controller.editor()
    if estimate.kind == "q":
        symbol = f"Q({scene.name}, {scene.mdp.action_name(pair)})"
        now = scene.numbers.brief(estimate.table[pair])
    else:
        symbol = f"V({scene.name})"
        now = scene.numbers.brief(estimate.table[scene.state])

    def set_value(text: str) -> None:
        do(partial(table_commands.set_value, state=scene.state, raw=arithmetic(text), pair=pair))

    ask = partial(controller.ask, f"{symbol} =", set_value, now)
    return Item(_("value"), f"{symbol} = {now}", _("Start from a value of your own."), ask)


def _policy_items(controller: Controller, picked_pair: int) -> list[Item]:
    scene = controller.scene
    do = controller.editor()
    pairs = scene.mdp.pairs(scene.state)
    names = [scene.mdp.action_name(pair) for pair in pairs]
    all_names = ", ".join(names)

    def set_rule(rule: str | dict[str, str]) -> None:
        do(partial(setting_up.set_action, state=scene.state, rule=rule))

    def set_chances(text: str) -> None:
        chances = listed(text)
        if len(chances) != len(names):
            message = ngettext(
                "expected {count} probability: {actions}",
                "expected {count} probabilities: {actions}",
                len(names),
            )
            raise InputError(message.format(count=len(names), actions=all_names))
        set_rule(dict(zip(names, chances, strict=True)))

    picked = scene.mdp.action_name(picked_pair)
    picked_first = [picked, *(name for name in names if name != picked)]
    about = _("The policy will always take this action here.")
    actions = [Item(name, "", about, partial(set_rule, name)) for name in picked_first]
    offer_actions = partial(
        controller.offer, _("Action in {state}").format(state=scene.name), actions
    )

    now = _spaced(scene.float_frame.policy.weights[pairs])
    hint = _("For {actions}.").format(actions=all_names)
    ask_chances = partial(controller.ask, "π =", set_chances, now, hint)
    return [
        Item(_("action"), _("the policy's action here"), "", offer_actions),
        Item(_("action probabilities"), now, "", ask_chances),
    ]


def _immediate_item(
    controller: Controller, name: str, now: str, about: str, change: Callable[[Scenario], Scenario]
) -> Item:
    """An item that changes the model as soon as it is chosen."""
    edit = partial(setting_up.edit, change=change)
    return Item(name, now, about, partial(controller.editor(), edit))


def _typed_item(
    controller: Controller, name: str, now: str, about: str, change: Callable[..., Scenario]
) -> Item:
    """An item that asks for some text, and passes it to `change` as `raw`."""
    do = controller.editor()

    def choose(text: str) -> None:
        do(partial(setting_up.edit, change=partial(change, raw=text)))

    return Item(name, now, about, partial(controller.ask, f"{name} =", choose, now, about))


def _cell_items(controller: Controller, grid: Grid) -> list[Item]:
    scenario = controller.workbench.frame.scenario
    row = int(grid.cells.row[controller.workbench.state])
    column = int(grid.cells.column[controller.workbench.state])
    cell = edits.cell_at(scenario, row, column)

    def set_reward(scenario: Scenario, raw: str) -> Scenario:
        return edits.set_cell(scenario, row, column, reward=raw)

    reward = cell.get("reward", edits.map_rules(scenario)["step_reward"].value)
    is_terminal = cell.get("terminal", False)
    return [
        _typed_item(controller, _("reward"), str(reward), _("What this cell pays."), set_reward),
        _immediate_item(
            controller,
            _("terminal"),
            pgettext("a switch", "on") if is_terminal else pgettext("a switch", "off"),
            _("Whether the episode ends in this cell."),
            partial(edits.set_cell, row=row, column=column, terminal=not is_terminal),
        ),
        *_wall_items(controller, grid, row, column),
    ]


def _wall_items(controller: Controller, grid: Grid, row: int, column: int) -> list[Item]:
    rows, columns = grid.cells.state_at.shape
    items = []
    for side, (down, right) in MOVES.items():
        wall_row = row + down
        wall_column = column + right
        if 0 <= wall_row < rows and 0 <= wall_column < columns:
            is_wall = grid.symbol(wall_row, wall_column) == WALL
            detail = _("remove it") if is_wall else _("build one")
            change = partial(edits.toggle_wall, row=wall_row, column=wall_column)
            items.append(_immediate_item(controller, _(_WALL_NAMES[side]), detail, "", change))
    return items


def _rule_items(controller: Controller) -> list[Item]:
    """The rules that hold for the whole map."""
    items = []
    for key, rule in edits.map_rules(controller.workbench.frame.scenario).items():
        name = _(_RULE_NAMES[key])
        change = partial(edits.set_rule, key=key)
        if key == "reward_timing":
            change = partial(change, raw="leaving" if rule.value == "entering" else "entering")
            items.append(
                _immediate_item(controller, name, str(rule.value), _(rule.meaning), change)
            )
        else:
            items.append(_typed_item(controller, name, str(rule.value), _(rule.meaning), change))
    return items


def _set_rewards(scenario: Scenario, raw: str, pair: int) -> Scenario:
    return edits.set_outcomes(scenario, pair, rewards=listed(raw))


def _set_probabilities(scenario: Scenario, raw: str, pair: int) -> Scenario:
    return edits.set_outcomes(scenario, pair, probabilities=listed(raw))


def _outcome_items(controller: Controller) -> list[Item]:
    mdp = controller.workbench.frame.mdp
    probabilities, rewards = mdp.written or (mdp.probability, mdp.reward)
    kinds = [
        (_("rewards of {action}"), rewards, _set_rewards),
        (_("probabilities of {action}"), probabilities, _set_probabilities),
    ]
    items = []
    for pair in mdp.pairs(controller.workbench.state)[:_MOST_ACTIONS]:
        outcomes = mdp.outcomes(pair)
        if len(outcomes) > _MOST_OUTCOMES:
            continue
        next_states = ", ".join(map(mdp.next_name, outcomes))
        about = _("One for each outcome: {states}.").format(states=next_states)
        for label, numbers, change in kinds:
            name = label.format(action=mdp.action_name(pair))
            now = _spaced(numbers[outcomes])
            items.append(_typed_item(controller, name, now, about, partial(change, pair=pair)))
    return items
