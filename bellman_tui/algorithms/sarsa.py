"""SARSA: learn the Q of the exploring policy. The action taken next stands for the future.

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 6.4.
"""

from bellman_tui.algorithms.support.agent import QAgent, SampledBackup, Update


class Sarsa(QAgent):
    """Acts ε-greedily, and learns the values of acting that way."""

    samples = SampledBackup.EPSILON_GREEDY
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ Q(s′,a′) − Q(s,a) ]"
    chooses_ahead = True

    def step(self) -> list[Update]:
        Q = self.Q

        # The action is the a′ of the step before: a choice holds until it is taken.
        state = self.environment.state
        action = self.environment.choose(self.epsilon_greedy)

        # Take it, and see the reward and the next state.
        move = self.environment.take(action)

        # Choose a′ now, in the same way. Once the episode has ended there is none, and Q is 0.
        if move.next_state is None:
            next_action = None
            next_value = 0.0
        else:
            next_action = self.environment.choose(self.epsilon_greedy)
            next_value = Q[move.next_state, next_action]
        target = move.reward + self.gamma * next_value

        # Move Q(s,a) a step α towards the target.
        alpha = self.step_size(move)
        old = Q[state, action]
        Q[state, action] = old + alpha * (target - old)

        # Tell the panes what was done.
        return [
            Update(
                [move],
                future=next_value,
                old=old,
                alpha=alpha,
                new=Q[state, action],
                next_action=next_action,
            )
        ]
