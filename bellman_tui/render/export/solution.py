"""A finished run as Python and the command line give it: its tables, and what the numbers are."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

from bellman_tui.locale import _, ngettext
from bellman_tui.model.numbers import distance, magnitude
from bellman_tui.render import numbers as formats
from bellman_tui.render.export.report import Table, as_columns, as_html
from bellman_tui.render.numbers import Numbers, rough
from bellman_tui.solver.answer import Answer, for_json
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods.table import METHODS
from bellman_tui.workbench.report import ExperienceReport

_STATES_SHOWN = 30  # when a solution is shown in Python
_LEAST_DIGITS = 5
_LARGE_ERROR = 0.05  # as a share of the largest true value


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution(Answer):
    """Values, Q, tied best actions and a greedy policy, by name and as arrays."""

    frame: Frame
    unused: tuple[str, ...] = ()  # a sentence for each given setting that changed nothing

    @staticmethod
    def of(frame: Frame, unused: tuple[str, ...] = ()) -> "Solution":
        return Solution(frame.backup, frame.estimate, frame=frame, unused=unused)

    @property
    def rounds(self) -> list[int]:
        """How many states each round of policy iteration changed."""
        return list(self.frame.report.rounds)

    @cached_property
    def error(self) -> float:
        """The largest distance from a value to the exact answer."""
        return 0.0 if self.frame.solved else distance(self.values, truth(self.backup).values)

    @property
    def _experience(self) -> ExperienceReport | None:
        return self.frame.report.experience

    @property
    def _is_learnt(self) -> bool:
        return self.frame.report.sweeps is None

    @property
    def _is_before_a_sweep(self) -> bool:
        """Whether the actions are those of the next sweep, which need not earn these values."""
        is_unfinished = not (self.frame.solved or self._is_learnt)
        return is_unfinished and self.backup.mdp.decides and self.estimate.kind == "v"

    @property
    def _method_title(self) -> str:
        return _(METHODS[self.frame.settings.method].title)

    # In words.

    @property
    def summary(self) -> str:
        gamma = f"γ {formats.gamma(self.frame.settings.gamma)}"
        return f"{self.frame.scenario.title}: {self._which_backup()} · {gamma} · {self._how_far()}"

    def _which_backup(self) -> str:
        if self._experience and self._experience.learns_exploring_policy:
            return _("expectation, policy {policy}").format(policy=_("ε-greedy"))
        if self.backup.policy:
            return _("expectation, policy {policy}").format(policy=self.backup.policy.name)
        return _("optimality")

    def _how_far(self) -> str:
        frame = self.frame
        if self._experience:
            count = len(self._experience.episodes)
            message = ngettext(
                "{method} after {count:,} episode", "{method} after {count:,} episodes", count
            )
            return message.format(method=self._method_title, count=count)
        if self.rounds:
            counts = ", ".join(map(str, self.rounds))
            return _("policy iteration; its rounds changed {counts} states").format(counts=counts)
        if frame.solved:
            return _("true values")
        if frame.settings.order == "in-place":
            return _("after sweep {number}, in-place").format(number=frame.sweep)
        return _("after sweep {number}, synchronous").format(number=frame.sweep)

    @property
    def notes(self) -> list[str]:
        """What a reader must know so as not to take these numbers for something else."""
        if self._is_learnt:
            return self._notes_on_learning()
        notes = []
        if self._is_before_a_sweep:
            note = _(
                "These actions are greedy for the next sweep, sweep {number}. "
                "They may not earn the values beside them."
            )
            notes.append(note.format(number=self.frame.sweep + 1))
        return notes + self._notes_on_ties()

    def _notes_on_ties(self) -> list[str]:
        notes = []
        undiscounted = self.frame.settings.gamma == 1
        if self.decisions.too_close.any():
            notes.append(
                _("Some actions are too close to tell: the computer cannot hold the difference.")
            )
            if undiscounted:
                notes.append(
                    _("At γ = 1 such a difference can add up, so the true values may be higher.")
                )
        if self.decisions.onward.any():
            if undiscounted:
                notes.append(
                    _("At γ = 1, some tied actions can go round for ever and never finish.")
                )
            notes.append(_("The policy takes the actions that make progress."))
        return notes

    def _notes_on_learning(self) -> list[str]:
        note = _(
            "These values are estimates. Their error, the largest distance "
            "from the exact answer {goal}, is {error}."
        )
        notes = [note.format(goal="Vπ" if self.backup.policy else "V*", error=rough(self.error))]
        if self.error > _LARGE_ERROR * magnitude(truth(self.backup).values):
            notes.append(_("That error is large, so do not take these for the true values."))
        if self._experience and self._experience.learns_exploring_policy:
            note = _(
                "{method} learns the Q of a policy that explores, so its error need not reach 0."
            )
            notes.append(note.format(method=self._method_title))
        if self._experience and self.frame.scenario.experience:
            notes.append(_("They come only from the moves in the experience file."))
        return notes

    # As tables. `most` limits the states that they list.

    @property
    def _numbers(self) -> Numbers:
        return Numbers(max(self.frame.scenario.digits, _LEAST_DIGITS), self.backup.mdp.is_exact)

    def _value_table(self, most: int | None) -> Table:
        """Each state's name, value and actions, and a remark where one is needed."""
        value_heading = _("max Q") if self._has_learnt_q else _("value")
        values = map(self._numbers.value, self.values[:most].tolist())
        terminal = _("(terminal)")
        best = [
            ", ".join(names) or terminal for names in self.action_names(self.decisions.best, most)
        ]
        columns = [
            [_("state"), *self.states[:most]],
            [value_heading, *values],
            [self._actions_heading(), *best],
        ]
        remarks = self._remarks(most)
        if any(remarks):
            columns.append(["", *remarks])
        return list(zip(*columns, strict=True))

    def _actions_heading(self) -> str:
        if self._is_before_a_sweep:
            return _("greedy for the next sweep")
        if self.frame.solved and not self.backup.policy:
            return _("best actions")
        return _("greedy actions")

    def _remarks(self, most: int | None) -> list[str]:
        if self._experience:
            is_unseen = (self._experience.state_visits == 0) & ~self.backup.mdp.terminal
            never_visited = _("(never visited)")
            return [never_visited if unseen else "" for unseen in is_unseen[:most].tolist()]
        decisions = self.decisions
        if not (decisions.onward.any() or decisions.too_close.any()):
            return []
        onward = self.action_names(decisions.onward, most)
        return list(map(_remark_on_a_tie, onward, decisions.too_close.tolist()))

    @property
    def _has_learnt_q(self) -> bool:
        return self._experience is not None and self.estimate.kind == "q"

    def _q_table(self, most: int | None) -> Table:
        """What a method that learns Q has learnt; nothing for any other."""
        if not (self._experience and self._has_learnt_q):
            return []
        mdp = self.backup.mdp
        count = int(mdp.first_pair[len(self.states[:most])])
        states = [self.states[state] for state in mdp.pair_state[:count].tolist()]
        actions = [mdp.actions[action] for action in mdp.action[:count].tolist()]
        q = map(self._numbers.value, self.estimate.table[:count].tolist())
        never_tried = _("(never tried)")
        visits = self._experience.entry_visits[:count].tolist()
        remarks = ["" if times else never_tried for times in visits]
        return [(_("state"), _("action"), "Q", ""), *zip(states, actions, q, remarks, strict=True)]

    def _left_out(self, most: int | None) -> list[str]:
        count = 0 if most is None else self.backup.mdp.size - most
        if count <= 0:
            return []
        message = ngettext("… and {count:,} more state", "… and {count:,} more states", count)
        return [message.format(count=count)]

    def as_text(self, most: int | None = None) -> str:
        """The tables, of every state or the first `most`, and then the notes."""
        blocks = ["\n".join([as_columns(self._value_table(most), 1), *self._left_out(most)])]
        if q_table := self._q_table(most):
            blocks.append(as_columns(q_table, 2))
        if notes := self.notes:
            blocks.append("\n".join(notes))
        return "\n\n".join(blocks)

    @property
    def _notes_on_the_input(self) -> tuple[str, ...]:
        """What the command line would say on standard error."""
        return *self.frame.scenario.notes, *self.unused

    def __repr__(self) -> str:
        return "\n".join([self.summary, self.as_text(_STATES_SHOWN), *self._notes_on_the_input])

    def _repr_html_(self) -> str:
        parts = [as_html(self._value_table(_STATES_SHOWN), self.summary)]
        if q_table := self._q_table(_STATES_SHOWN):
            parts.append(as_html(q_table))
        for line in [*self._left_out(_STATES_SHOWN), *self.notes, *self._notes_on_the_input]:
            parts.append(f"<p>{escape(line)}</p>")
        return "".join(parts)

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"gamma": self.frame.settings.gamma}
        if self.rounds:
            data["rounds"] = self.rounds
        if self._experience:
            data["episodes"] = len(self._experience.episodes)
            data["moves"] = self._experience.move_count
        if self.frame.report.weights is not None:
            data["weights"] = self.frame.report.weights[-1].tolist()
        if self._is_learnt:
            data["error"] = for_json(self.error)
        if notes := self.notes:
            data["notes"] = notes
        return data | super().to_json()


def _remark_on_a_tie(onward_actions: list[str], too_close: bool) -> str:
    parts = []
    if too_close:
        parts.append(_("too close to tell"))
    if onward_actions:
        parts.append(_("progress: {actions}").format(actions=", ".join(onward_actions)))
    return f"({'; '.join(parts)})" if parts else ""
