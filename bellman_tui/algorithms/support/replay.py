"""Plays back the moves of an experience file."""

from bellman_tui.algorithms.support.environment import DictatedMove, World
from bellman_tui.locale import _
from bellman_tui.model.errors import InputError
from bellman_tui.model.scenario import Move


class Replay:
    """How far the scenario's recorded moves have been played."""

    def __init__(self) -> None:
        self.position = 0

    def next_move(self, world: World) -> DictatedMove | None:
        """The next recorded move, or None when there are no more."""
        recorded = world.scenario.experience
        if self.position >= len(recorded):
            return None
        move = recorded[self.position]
        self.position += 1
        _check_policy(world, move)
        if self.position == len(recorded) or recorded[self.position].begins:
            return DictatedMove(move, is_last=True)
        return DictatedMove(move, next_pair=recorded[self.position].pair)

    def rewind_if_finished(self, world: World) -> None:
        if self.position == len(world.scenario.experience):
            self.position = 0


def _check_policy(world: World, move: Move) -> None:
    """Moves that a policy never makes cannot teach its values."""
    mdp, policy = world.backup.mdp, world.backup.policy
    if not policy or policy.weights[move.pair]:
        return
    message = _(
        "the experience takes '{action}' in '{state}', but the policy '{policy}' never makes "
        "that move, so this cannot learn that policy's values"
    )
    state = mdp.states[mdp.pair_state.item(move.pair)]
    action = mdp.action_name(move.pair)
    raise InputError(message.format(action=action, state=state, policy=policy.name))
