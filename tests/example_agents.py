"""Agents written by the recipe in docs/architecture.md, each easy to get wrong in its own way."""

from bellman_tui.algorithms.returns import returns
from bellman_tui.algorithms.support.agent import QAgent, SampledBackup, Update, VAgent


class ExpectedSarsa(QAgent):
    """Its target is neither the max nor one action's Q."""

    samples = SampledBackup.EPSILON_GREEDY
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a) ]"

    def step(self):
        Q = self.Q
        state = self.environment.state
        action = self.environment.choose(self.epsilon_greedy)
        move = self.environment.take(action)

        expected = 0.0
        if move.next_state is not None:
            next_values = Q.of_state(move.next_state)
            chances = self.epsilon_greedy_chances(move.next_state, next_values)
            expected = sum(p * q for p, q in zip(chances, next_values, strict=True))
        target = move.reward + self.gamma * expected

        alpha = self.step_size(move)
        old = Q[state, action]
        Q[state, action] = old + alpha * (target - old)
        return [Update([move], expected, old, alpha, Q[state, action])]


class DynaQ(QAgent):
    """It keeps a dictionary, and makes several updates a move."""

    samples = SampledBackup.OPTIMALITY
    rule = "Q(s,a) ← Q(s,a) + α [ r + γ max Q(s′,·) − Q(s,a) ]"

    def __init__(self, environment, table):
        super().__init__(environment, table)
        self.model = {}

    def step(self):
        move = self.environment.take(self.environment.choose(self.epsilon_greedy))
        self.model[move.state, move.action] = move
        remembered = self.random.choices(list(self.model.values()), k=3)
        return [self.learn_from(each_move) for each_move in [move, *remembered]]

    def learn_from(self, move):
        Q = self.Q
        best = max(Q.of_state(move.next_state))
        alpha = self.step_size(move)
        old = Q[move.state, move.action]
        Q[move.state, move.action] = old + alpha * (move.reward + self.gamma * best - old)
        return Update([move], best, old, alpha, Q[move.state, move.action])


class ThreeStepTD(VAgent):
    """Its target holds several moves."""

    samples = SampledBackup.EXPECTATION
    rule = "V(s) ← V(s) + α [ r₁ + γ r₂ + γ² r₃ + γ³ V(s‴) − V(s) ]"

    def step(self):
        self.environment.take(self.environment.choose(self.follow_policy))
        last_moves = self.environment.episode[-3:]
        return [self.learn_from(last_moves)] if len(last_moves) == 3 else []

    def finish_episode(self, episode):
        last_moves = episode[-2:]
        return [self.learn_from(last_moves[first:]) for first in range(len(last_moves))]

    def learn_from(self, moves):
        V = self.V
        future = V[moves[-1].next_state]
        target = returns([move.reward for move in moves], self.gamma, future)[0]
        alpha = self.step_size(moves[0], self.gamma ** len(moves))
        old = V[moves[0].state]
        V[moves[0].state] = old + alpha * (target - old)
        return Update(moves, future, old, alpha, V[moves[0].state])
