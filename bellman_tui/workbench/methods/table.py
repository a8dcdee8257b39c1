"""The table of methods. The app's menu, Python and the command line offer every row."""

from bellman_tui.algorithms.dqn import DQN
from bellman_tui.algorithms.monte_carlo import MonteCarlo
from bellman_tui.algorithms.q_learning import QLearning
from bellman_tui.algorithms.sarsa import Sarsa
from bellman_tui.algorithms.td import TD
from bellman_tui.locale import N_
from bellman_tui.model.errors import unknown
from bellman_tui.workbench.methods.linear import Linear
from bellman_tui.workbench.methods.method import Method
from bellman_tui.workbench.methods.policy_iteration import PolicyIteration
from bellman_tui.workbench.methods.sampled import Sampled
from bellman_tui.workbench.methods.sweeps import Sweeps

METHODS: dict[str, Method] = {
    "sweeps": Sweeps(
        N_("sweeps"),
        N_("Policy evaluation or value iteration: back up every state from the model."),
    ),
    "policy-iteration": PolicyIteration(
        N_("policy iteration"),
        N_(
            "Evaluate the policy ({keys.run}), improve it ({keys.improve}), "
            "and repeat ({keys.play}) until it is stable."
        ),
    ),
    "mc": Sampled(MonteCarlo, N_("Monte Carlo"), N_("Learn the policy's V from whole episodes.")),
    "td": Sampled(TD, N_("TD(0)"), N_("Learn the policy's V from one move and the next value.")),
    "sarsa": Sampled(Sarsa, N_("SARSA"), N_("Learn Q for the exploring policy that is followed.")),
    "q-learning": Sampled(QLearning, N_("Q-learning"), N_("Learn the optimal Q while exploring.")),
    "dqn": Sampled(DQN, N_("DQN"), N_("Q-learning with a neural network in place of the table.")),
    "linear": Linear(
        N_("linear"), N_("Semi-gradient sweeps on the scenario's features, as in baird.")
    ),
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]


def names_of_methods(learning: bool) -> list[str]:
    """Those that `learn` runs, or those that `solve` runs."""
    return [name for name, method in METHODS.items() if method.learns == learning]
