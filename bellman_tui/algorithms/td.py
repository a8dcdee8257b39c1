"""TD(0): learn Vπ from one move at a time. The next state's value stands for the future.

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 6.1.
"""

from bellman_tui.algorithms.support.agent import SampledBackup, Update, VAgent


class TD(VAgent):
    """Follows the policy, and updates V after every move."""

    samples = SampledBackup.EXPECTATION
    rule = "V(s) ← V(s) + α [ r + γ V(s′) − V(s) ]"

    def step(self) -> list[Update]:
        V = self.V

        # Choose an action by the policy, take it, and see the reward and the next state.
        state = self.environment.state
        action = self.environment.choose(self.follow_policy)
        move = self.environment.take(action)

        # Once the episode has ended, V is 0.
        next_value = V[move.next_state]
        target = move.reward + self.gamma * next_value

        # Move V(s) a step α towards the target.
        alpha = self.step_size(move)
        old = V[state]
        V[state] = old + alpha * (target - old)

        # Tell the panes what was done.
        return [Update([move], future=next_value, old=old, alpha=alpha, new=V[state])]
