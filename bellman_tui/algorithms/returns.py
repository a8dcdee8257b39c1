"""Returns: the discounted sums whose mean a value is."""

from collections.abc import Sequence


def returns(rewards: Sequence[float], gamma: float, tail: float = 0.0) -> list[float]:
    """G₀ … G_T, worked backwards by Gₜ = r + γ Gₜ₊₁ from G_T = `tail`."""
    backwards = [tail]
    for reward in reversed(rewards):
        backwards.append(reward + gamma * backwards[-1])
    return backwards[::-1]
