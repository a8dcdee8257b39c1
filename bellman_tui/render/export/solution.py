"""A finished run as Python and the command line give it: its tables, and what the numbers are."""

from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

from bellman_tui.model.names import counted
from bellman_tui.model.numbers import distance, magnitude
from bellman_tui.render import numbers as formats
from bellman_tui.render.export.report import Table, as_columns, as_html
from bellman_tui.render.numbers import Numbers, rough
from bellman_tui.solver.answer import Answer, for_json
from bellman_tui.solver.truth import truth
from bellman_tui.workbench.frame import Frame
from bellman_tui.workbench.methods import METHODS

_SHOWN = 30  # states, when a solution is shown in Python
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
        return list(self.frame.cycle.rounds)

    @cached_property
    def error(self) -> float:
        """The largest distance from a value to the exact answer."""
        return 0.0 if self.frame.solved else distance(self.values, truth(self.backup).values)

    @property
    def summary(self) -> str:
        frame, settings, learner = self.frame, self.frame.settings, self.frame.learner
        parts = [settings.backup + (f", policy {frame.policy.name}" if frame.backup.policy else "")]
        if learner and learner.needs_next_action:
            parts = ["expectation, policy ε-greedy"]
        parts.append(f"γ {formats.gamma(settings.gamma)}")
        if learner:
            episodes = counted(len(learner.episodes), "episode")
            parts.append(f"{METHODS[settings.method].title} after {episodes}")
        elif frame.cycle.rounds:
            counts = ", ".join(map(str, self.rounds))
            parts.append(f"policy iteration; its rounds changed {counts} states")
        elif frame.solved:
            parts.append("true values")
        else:
            parts.append(f"after sweep {frame.sweep}, {settings.order}")
        return f"{frame.scenario.title}: {' · '.join(parts)}"

    @property
    def notes(self) -> list[str]:
        """What a reader must know so as not to take these numbers for something else."""
        if self.frame.learning:
            return self._notes_on_learning()
        notes = []
        if self._is_before_a_sweep:
            notes.append(
                f"These actions are greedy for the next sweep, sweep {self.frame.sweep + 1}. "
                "They may not earn the values beside them."
            )
        too_close, onward = self.decisions.too_close.any(), self.decisions.onward.any()
        undiscounted = self.frame.settings.gamma == 1
        if too_close:
            notes.append(
                "Some actions are too close to tell: the computer cannot hold the difference."
            )
        if too_close and undiscounted:
            notes.append("At γ = 1 such a difference can add up, so the true values may be higher.")
        if onward and undiscounted:
            notes.append("At γ = 1, some tied actions can go round for ever and never finish.")
        if onward:
            notes.append("The policy takes the actions that make progress.")
        return notes

    @property
    def _is_before_a_sweep(self) -> bool:
        frame = self.frame
        return (
            self.backup.mdp.decides
            and self.estimate.kind == "v"
            and not (frame.solved or frame.learning)
        )

    def _notes_on_learning(self) -> list[str]:
        learner, goal = self.frame.learner, "Vπ" if self.backup.policy else "V*"
        notes = [
            "These values are estimates. Their error, the largest distance "
            f"from the exact answer {goal}, is {rough(self.error)}."
        ]
        if self.error > _LARGE_ERROR * magnitude(truth(self.backup).values):
            notes.append("That error is large, so do not take these for the true values.")
        if learner and learner.needs_next_action:
            notes.append(
                "SARSA learns the Q of a policy that explores, so its error need not reach 0."
            )
        if learner and self.frame.scenario.experience:
            notes.append("They come only from the moves in the experience file.")
        return notes

    def _value_table(self, most: int | None) -> Table:
        """Each state's name, value and actions, and a remark where one is needed."""
        frame, decisions = self.frame, self.decisions
        actions = "best actions" if frame.solved and not self.backup.policy else "greedy actions"
        if self._is_before_a_sweep:
            actions = "greedy for the next sweep"
        value = "max Q" if frame.learner and self.estimate.kind == "q" else "value"
        values = list(map(self._numbers.value, self.values[:most].tolist()))
        best = [", ".join(each) or "(terminal)" for each in self.action_names(decisions.best, most)]
        columns = [["state", *self.states[:most]], [value, *values], [actions, *best]]
        if any(remarks := self._remarks(most)):
            columns.append(["", *remarks])
        return list(zip(*columns, strict=True))

    def _remarks(self, most: int | None) -> list[str]:
        learner, decisions, mdp = self.frame.learner, self.decisions, self.backup.mdp
        if learner:
            unseen = (learner.state_visits == 0) & ~mdp.terminal
            return ["(never visited)" if each else "" for each in unseen[:most].tolist()]
        if not (decisions.onward.any() or decisions.too_close.any()):
            return []
        remarks = []
        onward = self.action_names(decisions.onward, most)
        for names, too_close in zip(onward, decisions.too_close.tolist(), strict=False):
            parts = ["too close to tell"] if too_close else []
            if names:
                parts.append(f"progress: {', '.join(names)}")
            remarks.append(f"({'; '.join(parts)})" if parts else "")
        return remarks

    def _q_table(self, most: int | None) -> Table:
        """What a method that learns Q has learnt; nothing for any other."""
        learner, mdp = self.frame.learner, self.backup.mdp
        if not learner or learner.kind != "q":
            return []
        count = int(mdp.first_pair[: None if most is None else most + 1][-1])
        states = map(self.states.__getitem__, mdp.pair_state[:count].tolist())
        actions = map(mdp.actions.__getitem__, mdp.action[:count].tolist())
        q = map(self._numbers.value, self.estimate.table[:count].tolist())
        tried = ("" if visits else "(never tried)" for visits in learner.visits[:count].tolist())
        return [("state", "action", "Q", ""), *zip(states, actions, q, tried, strict=True)]

    @property
    def _numbers(self) -> Numbers:
        return Numbers(max(self.frame.scenario.digits, 5), self.backup.mdp.is_exact)

    def _left_out(self, most: int | None) -> list[str]:
        left = 0 if most is None else self.backup.mdp.size - most
        return [f"… and {left:,} more states"] if left > 0 else []

    def as_text(self, most: int | None = None) -> str:
        """The tables, of every state or the first `most`, and then the notes."""
        blocks = ["\n".join([as_columns(self._value_table(most), 1), *self._left_out(most)])]
        if q_table := self._q_table(most):
            blocks.append(as_columns(q_table, 2))
        if notes := self.notes:
            blocks.append("\n".join(notes))
        return "\n\n".join(blocks)

    @property
    def _on_the_input(self) -> tuple[str, ...]:
        """What the command line would say on standard error."""
        return *self.frame.scenario.notes, *self.unused

    def __repr__(self) -> str:
        return "\n".join([self.summary, self.as_text(_SHOWN), *self._on_the_input])

    def _repr_html_(self) -> str:
        parts = [as_html(self._value_table(_SHOWN), self.summary)]
        if q_table := self._q_table(_SHOWN):
            parts.append(as_html(q_table))
        lines = [*self._left_out(_SHOWN), *self.notes, *self._on_the_input]
        return "".join([*parts, *(f"<p>{escape(line)}</p>" for line in lines)])

    def to_json(self) -> dict[str, Any]:
        frame = self.frame
        data: dict[str, Any] = {"gamma": frame.settings.gamma}
        if self.rounds:
            data["rounds"] = self.rounds
        if frame.learner:
            data |= {"episodes": len(frame.learner.episodes), "moves": frame.learner.moves}
        if frame.weights is not None:
            data["weights"] = frame.weights[-1].tolist()
        if frame.learning:
            data["error"] = for_json(self.error)
        if notes := self.notes:
            data["notes"] = notes
        return data | super().to_json()
