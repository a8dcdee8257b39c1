"""The causes of a diagnosis in words: a whole sentence for each place that a cause can stand in."""

from typing import NamedTuple

from bellman_tui.locale import N_, _
from bellman_tui.model.numerals import spelt_gamma
from bellman_tui.teach.calculation import Calculation
from bellman_tui.teach.causes import Cause, CauseId
from bellman_tui.teach.diagnosis import Diagnosis


class _Sentences(NamedTuple):
    """The ways to tell of one cause. In each, {id} is its id in brackets, or nothing."""

    likely: str  # opens the first explanation
    possible: str  # the same, when the evidence is weak
    alternative: str  # opens a later explanation
    further: str = ""  # follows another cause in the same explanation
    in_one_backup: str = ""  # follows the sentence that only one backup went wrong


_SENTENCES = {
    CauseId.MAX_FOR_MEAN: _Sentences(
        likely=N_("It looks as if you took the best action in place of the policy's average{id}."),
        possible=N_("Possibly you took the best action in place of the policy's average{id}."),
        alternative=N_("Or you took the best action in place of the policy's average{id}."),
        further=N_("You also took the best action in place of the policy's average{id}."),
        in_one_backup=N_(
            "In that backup you took the best action in place of the policy's average{id}."
        ),
    ),
    CauseId.MEAN_FOR_MAX: _Sentences(
        likely=N_("It looks as if you averaged over the actions in place of taking the best{id}."),
        possible=N_("Possibly you averaged over the actions in place of taking the best{id}."),
        alternative=N_("Or you averaged over the actions in place of taking the best{id}."),
        further=N_("You also averaged over the actions in place of taking the best{id}."),
        in_one_backup=N_(
            "In that backup you averaged over the actions in place of taking the best{id}."
        ),
    ),
    CauseId.DISCOUNTED_REWARD: _Sentences(
        likely=N_("It looks as if you applied γ to the reward too: γ(r + V), not r + γV{id}."),
        possible=N_("Possibly you applied γ to the reward too: γ(r + V), not r + γV{id}."),
        alternative=N_("Or you applied γ to the reward too: γ(r + V), not r + γV{id}."),
        further=N_("You also applied γ to the reward too: γ(r + V), not r + γV{id}."),
        in_one_backup=N_(
            "In that backup you applied γ to the reward too: γ(r + V), not r + γV{id}."
        ),
    ),
    CauseId.SLIP_IGNORED: _Sentences(
        likely=N_("It looks as if you let the intended outcome always happen{id}."),
        possible=N_("Possibly you let the intended outcome always happen{id}."),
        alternative=N_("Or you let the intended outcome always happen{id}."),
        further=N_("You also let the intended outcome always happen{id}."),
        in_one_backup=N_("In that backup you let the intended outcome always happen{id}."),
    ),
    CauseId.REWARD_TIMING: _Sentences(
        likely=N_("It looks as if you paid rewards on leaving for entering, or the reverse{id}."),
        possible=N_("Possibly you paid rewards on leaving for entering, or the reverse{id}."),
        alternative=N_("Or you paid rewards on leaving for entering, or the reverse{id}."),
        further=N_("You also paid rewards on leaving for entering, or the reverse{id}."),
        in_one_backup=N_(
            "In that backup you paid rewards on leaving for entering, or the reverse{id}."
        ),
    ),
    CauseId.TERMINAL_COUNTED_TWICE: _Sentences(
        likely=N_(
            "It looks as if you counted the last reward twice: "
            "on entering, and as the terminal state's value{id}."
        ),
        possible=N_(
            "Possibly you counted the last reward twice: "
            "on entering, and as the terminal state's value{id}."
        ),
        alternative=N_(
            "Or you counted the last reward twice: "
            "on entering, and as the terminal state's value{id}."
        ),
        further=N_(
            "You also counted the last reward twice: "
            "on entering, and as the terminal state's value{id}."
        ),
        in_one_backup=N_(
            "In that backup you counted the last reward twice: "
            "on entering, and as the terminal state's value{id}."
        ),
    ),
    CauseId.TERMINATION_IGNORED: _Sentences(
        likely=N_("It looks as if you let the episode go on after its end{id}."),
        possible=N_("Possibly you let the episode go on after its end{id}."),
        alternative=N_("Or you let the episode go on after its end{id}."),
        further=N_("You also let the episode go on after its end{id}."),
        in_one_backup=N_("In that backup you let the episode go on after its end{id}."),
    ),
    CauseId.MAX_OF_WEIGHTED: _Sentences(
        likely=N_(
            "It looks as if you took the max of π·Q over the actions, "
            "which mixes the two backups{id}."
        ),
        possible=N_(
            "Possibly you took the max of π·Q over the actions, which mixes the two backups{id}."
        ),
        alternative=N_(
            "Or you took the max of π·Q over the actions, which mixes the two backups{id}."
        ),
        further=N_(
            "You also took the max of π·Q over the actions, which mixes the two backups{id}."
        ),
        in_one_backup=N_(
            "In that backup you took the max of π·Q over the actions, "
            "which mixes the two backups{id}."
        ),
    ),
    CauseId.OTHER_GAMMA: _Sentences(
        likely=N_("It looks as if you used γ = {gamma}{id}."),
        possible=N_("Possibly you used γ = {gamma}{id}."),
        alternative=N_("Or you used γ = {gamma}{id}."),
        further=N_("You also used γ = {gamma}{id}."),
    ),
    CauseId.STOPPED_EARLY: _Sentences(
        likely=N_("It looks as if you stopped after sweep {sweeps}{id}."),
        possible=N_("Possibly you stopped after sweep {sweeps}{id}."),
        alternative=N_("Or you stopped after sweep {sweeps}{id}."),
        further=N_("You also stopped after sweep {sweeps}{id}."),
    ),
    CauseId.SWEEP_ORDER: _Sentences(
        likely=N_("It looks as if you swept synchronously, reading only old values{id}."),
        possible=N_("Possibly you swept synchronously, reading only old values{id}."),
        alternative=N_("Or you swept synchronously, reading only old values{id}."),
        further=N_("You also swept synchronously, reading only old values{id}."),
    ),
    CauseId.ROUNDED_EACH_SWEEP: _Sentences(
        likely=N_(
            "It looks as if you rounded the values after every sweep, "
            "and the rounding built up{id}."
        ),
        possible=N_(
            "Possibly you rounded the values after every sweep, and the rounding built up{id}."
        ),
        alternative=N_(
            "Or you rounded the values after every sweep, and the rounding built up{id}."
        ),
        further=N_("You also rounded the values after every sweep, and the rounding built up{id}."),
    ),
    CauseId.ONE_BACKUP: _Sentences(
        likely=N_("It looks as if only the backup of {state} went wrong{id}."),
        possible=N_("Possibly only the backup of {state} went wrong{id}."),
        alternative=N_("Or only the backup of {state} went wrong{id}."),
    ),
}
_NO_DISCOUNT = _Sentences(
    likely=N_("It looks as if you left out the discount (γ = 1){id}."),
    possible=N_("Possibly you left out the discount (γ = 1){id}."),
    alternative=N_("Or you left out the discount (γ = 1){id}."),
    further=N_("You also left out the discount (γ = 1){id}."),
    in_one_backup=N_("In that backup you left out the discount (γ = 1){id}."),
)
_SWEPT_IN_PLACE = _Sentences(
    likely=N_("It looks as if you swept in place, reading fresh values{id}."),
    possible=N_("Possibly you swept in place, reading fresh values{id}."),
    alternative=N_("Or you swept in place, reading fresh values{id}."),
    further=N_("You also swept in place, reading fresh values{id}."),
)


def causes_in_words(diagnosis: Diagnosis, with_ids: bool = True) -> list[str]:
    """A line for each explanation that fits, the likeliest first."""
    lines: list[str] = []
    for fit in diagnosis.fits:
        first = fit.causes[0]
        sentences = _sentences_for(first)
        if lines:
            opening = sentences.alternative
        elif diagnosis.weak:
            opening = sentences.possible
        else:
            opening = sentences.likely
        lines.append(" ".join([_filled(opening, first, with_ids), *_after_first(fit, with_ids)]))
    return lines


def _after_first(fit: Calculation, with_ids: bool) -> list[str]:
    """The sentences that follow an explanation's first cause."""
    later_causes = fit.causes[1:]
    told = [_("That is the chief cause.")] if len(later_causes) > 1 else []
    for cause in later_causes:
        sentences = _sentences_for(cause)
        message = sentences.in_one_backup if fit.only else sentences.further
        told.append(_filled(message, cause, with_ids))
    return told


def _sentences_for(cause: Cause) -> _Sentences:
    if cause.id is CauseId.OTHER_GAMMA and cause.gamma == 1:
        return _NO_DISCOUNT
    if cause.id is CauseId.SWEEP_ORDER and cause.order == "in-place":
        return _SWEPT_IN_PLACE
    return _SENTENCES[cause.id]


def _filled(message: str, cause: Cause, with_id: bool) -> str:
    return _(message).format(
        id=f" ({cause.id})" if with_id else "",
        gamma="" if cause.gamma is None else spelt_gamma(cause.gamma),
        sweeps=cause.sweeps,
        state=cause.state,
    )
