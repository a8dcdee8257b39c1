"""Q-learning: learn Q* while exploring. The best next action's value stands for the future.

Sutton & Barto, Reinforcement Learning: An Introduction, 2nd edition, section 6.5.
"""

from bellman_tui.algorithms.support.agent import QAgent, SampledBackup, Update


class QLearning(QAgent):
    """Acts ε-greedily, but learns the values of acting greedily."""

    samples = SampledBackup.OPTIMALITY
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ max Q(s′,·) − Q(s,a) ]"

    def step(self) -> list[Update]:
        Q = self.Q

        # Choose an action: a random one with chance ε, and otherwise the one with the best Q.
        state = self.environment.state
        action = self.environment.choose(self.epsilon_greedy)

        # Take it, and see the reward and the next state.
        move = self.environment.take(action)

        # max Q(s′,·), or for costs the min. Once the episode has ended, Q is 0.
        next_values = Q.of_state(move.next_state)
        best_next_value = self.problem.best(next_values)
        target = move.reward + self.gamma * best_next_value

        # Move Q(s,a) a step α towards the target.
        alpha = self.step_size(move)
        old = Q[state, action]
        Q[state, action] = old + alpha * (target - old)

        # Tell the panes what was done.
        best_next_action = next_values.index(best_next_value)
        return [
            Update(
                [move],
                future=best_next_value,
                old=old,
                alpha=alpha,
                new=Q[state, action],
                next_action=best_next_action,
            )
        ]
