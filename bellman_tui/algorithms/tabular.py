"""Monte Carlo, TD(0), SARSA and Q-learning. They differ only in what stands for the future."""

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.algorithms.learner import Learner, Update
from bellman_tui.algorithms.returns import returns
from bellman_tui.model.policy import Policy
from bellman_tui.model.scenario import Move


class MonteCarlo(Learner):
    """The rest of the episode, from each state's first visit. The table stands in after a cut."""

    rule = "V(s) ← V(s) + α [ r + γ G′ − V(s) ]"

    def finish(self) -> None:
        gamma, last = self.world.settings.gamma, self.path[-1]
        rewards = [move.reward for move in self.path]
        following = returns(rewards, gamma, self.value_after(last))[1:]
        first_visits: dict[int, int] = {}
        for time, move in enumerate(self.path):
            first_visits.setdefault(self.entry(move), time)
        was_cut = self.state_after(last) is not None
        for time in reversed(first_visits.values()):
            leaning = gamma ** (len(self.path) - time) if was_cut else 0
            self.update(self.path[time], following[time], leaning=leaning)


class TD(Learner):
    """The next state's value."""

    rule = "V(s) ← V(s) + α [ r + γ V(s′) − V(s) ]"

    def learn(self, move: Move) -> None:
        self.update(move, self.value_after(move))


class Sarsa(Learner):
    """The value of the action that will really be taken next."""

    kind = "q"
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ Q(s′,a′) − Q(s,a) ]"
    needs_next_action = True

    def learn(self, move: Move) -> None:
        if (state := self.state_after(move)) is None:
            return self.update(move, 0.0)
        if self.next_pair < 0:
            self.next_pair = self.choose(state)
        return self.update(move, self.table.item(self.next_pair), self.next_pair)

    def leaves(self, update: Update) -> tuple[Backup, Estimate]:
        """SARSA samples the expectation backup of its own ε-greedy policy."""
        backup, estimate = super().leaves(update)
        mdp = self.mdp
        part = mdp.part(np.unique(mdp.next_state[mdp.outcomes(update.move.pair)]))
        tied, counts = estimate.ties(backup, part), np.diff(part.first_pair)
        ties = np.repeat(part.per_state(tied.astype(int)), counts)
        epsilon = np.repeat([self.epsilon(state) for state in part.states], counts)
        weights = np.zeros(len(mdp.action))
        weights[part.pairs] = epsilon / np.repeat(counts, counts) + (1 - epsilon) * tied / ties
        return Backup(backup.problem, Policy("ε-greedy", weights)), estimate


class QLearning(Learner):
    """The value of the best next action, whichever is taken."""

    kind = "q"
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ max Q(s′,·) − Q(s,a) ]"

    def learn(self, move: Move) -> None:
        if (state := self.state_after(move)) is None:
            return self.update(move, 0.0)
        q = self.action_values(state)
        return self.update(move, max(q), self.mdp.pairs(state)[q.index(max(q))])
