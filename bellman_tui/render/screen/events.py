"""The sentence for each event that a command can report."""

from bellman_tui.locale import N_, KeyNames, _, ngettext
from bellman_tui.workbench import events
from bellman_tui.workbench.events import Event, Happened, Values

_HAPPENED = {
    Happened.RESET: N_("Back to the starting values. {keys.back} undoes this."),
    Happened.SOLVED: N_("Jumped to the true values: solved, not swept."),
    Happened.WEIGHTS_STEPPED: N_(
        "The weights took one step towards the backups; view {keys.episodes_view} plots them."
    ),
    Happened.MODEL_EDITED: N_(
        "Edited the model; the values are kept. {keys.back} undoes, {keys.save} saves."
    ),
    Happened.WEIGHTS_RESTARTED: N_("The model changed, so the weights start afresh."),
    Happened.POLICY_OPTIMAL: N_(
        "The policy is stable and the values are within the tolerance: it is optimal."
    ),
    Happened.POLICY_STABLE: N_(
        "The policy is stable, but its values are not yet proven: evaluate further."
    ),
}
_VALUES = {
    Values.KEPT: N_("The values are kept."),
    Values.NUMBERS_KEPT: N_("Values that were not numbers restart from 0."),
    Values.RESTARTED: N_("The values start afresh."),
}


def in_words(event: Event, keys: KeyNames) -> str:
    if isinstance(event, Happened):
        return _(_HAPPENED[event]).format(keys=keys)
    if isinstance(event, events.SettingsChanged):
        return _on_settings(event)
    if isinstance(event, events.FileReloaded):
        return " ".join([_("Reloaded the file; the values are kept."), *event.notes])
    return _message(event).format(keys=keys, **vars(event))


def _on_settings(event: events.SettingsChanged) -> str:
    sentences = []
    for name, value in event.settings.items():
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        if name == "gamma":
            sentences.append(_("γ is now {value}.").format(value=text))
        else:
            message = _("The {setting} is now {value}.")
            sentences.append(message.format(setting=name.replace("_", " "), value=text))
    if event.values in _VALUES:
        sentences.append(_(_VALUES[event.values]))
    return " ".join(sentences)


def _message(event: Event) -> str:
    """Its placeholders are the event's fields."""
    match event:
        case events.ValueSet():
            return _("Set a value of {state}.")
        case events.ActionSet():
            return _(
                "Changed the policy in {state}. {keys.run} evaluates it; "
                "view {keys.policy_view} shows what it costs."
            )
        case events.BackedUpInPlace():
            return _("Backed up {state}. Next is {next_state}; * marks fresh inputs.")
        case events.BackedUpForLater():
            return _("Backed up {state}; its new value waits until the sweep ends.")
        case events.SweepCompleted():
            return _("Backed up {state}, which completes sweep {sweep}.")
        case events.BackedUpOutOfTurn(interrupted_sweep=True):
            return _("Backed up {state} out of turn. The sweep starts again.")
        case events.BackedUpOutOfTurn():
            return _("Backed up {state} out of turn.")
        case events.PolicyImproved(corrected=True):
            return ngettext(
                "No Q was better, but over many moves another action earns more "
                "in {state_count:,} state (•).",
                "No Q was better, but over many moves another action earns more "
                "in {state_count:,} states (•).",
                event.state_count,
            )
        case events.PolicyImproved():
            return ngettext(
                "Improved the policy in {state_count:,} state (•). "
                "View {keys.policy_view} compares their Q; {keys.run} evaluates.",
                "Improved the policy in {state_count:,} states (•). "
                "View {keys.policy_view} compares their Q; {keys.run} evaluates.",
                event.state_count,
            )
        case events.Moved():
            return _("Move {number}: {state}, {action} → {next_state}, reward {reward:g}.")
        case events.EpisodeFinished(was_cut=True):
            return ngettext(
                "Episode {number:,} was cut after {move_count:,} move.",
                "Episode {number:,} was cut after {move_count:,} moves.",
                event.move_count,
            )
        case events.EpisodeFinished():
            return ngettext(
                "Episode {number:,} ended after {move_count:,} move.",
                "Episode {number:,} ended after {move_count:,} moves.",
                event.move_count,
            )
    raise TypeError(event)
