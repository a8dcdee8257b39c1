"""The tables that can be written out as CSV."""

from collections.abc import Callable

from bellman_tui.formats.tables import write_model, write_policy, write_values
from bellman_tui.model.policy import deterministic
from bellman_tui.solver.answer import Answer


def _policy(answer: Answer) -> str:
    """The policy that is evaluated or, under the optimality backup, a greedy one."""
    mdp = answer.backup.mdp
    policy = answer.backup.policy or deterministic(mdp, "greedy", answer.decisions.choice)
    return write_policy(mdp, policy.weights)


CSV: dict[str, Callable[[Answer], str]] = {
    "values": lambda answer: write_values(answer.backup.mdp, answer.values),
    "policy": _policy,
    "model": lambda answer: write_model(answer.backup.mdp),
}
