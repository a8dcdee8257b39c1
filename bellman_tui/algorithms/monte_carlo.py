"""First-visit Monte Carlo: learn Vπ from whole episodes. The real return is the target.

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 5.1.
"""

from bellman_tui.algorithms.support.agent import SampledBackup, Update, VAgent
from bellman_tui.algorithms.support.environment import Transition


class MonteCarlo(VAgent):
    """Follows the policy to the end of an episode, and only then updates V."""

    samples = SampledBackup.EXPECTATION
    rule = "V(s) ← V(s) + α [ r + γ G′ − V(s) ]"

    def step(self) -> list[Update]:
        action = self.environment.choose(self.follow_policy)
        self.environment.take(action)
        return []

    def finish_episode(self, episode: list[Transition]) -> list[Update]:
        V = self.V
        first_visit: dict[int, int] = {}
        for time, move in enumerate(episode):
            first_visit.setdefault(move.state, time)

        # Nothing follows an ending. If the episode was cut short, V stands for the rest of it.
        G = V[episode[-1].next_state]
        was_cut = episode[-1].next_state is not None

        updates = []
        for time, move in reversed(list(enumerate(episode))):
            later_return = G
            G = move.reward + self.gamma * later_return
            if time != first_visit[move.state]:
                continue

            # By default α is 1/n, which makes V(s) the mean of its n returns. After a cut, G
            # holds a guess from the table, so α falls more slowly the more that guess weighs.
            weight_of_table = self.gamma ** (len(episode) - time) if was_cut else 0
            alpha = self.step_size(move, weight_of_table)
            old = V[move.state]
            V[move.state] = old + alpha * (G - old)
            updates.append(
                Update([move], later_return, old, alpha, V[move.state], future_is_return=True)
            )
        return updates
