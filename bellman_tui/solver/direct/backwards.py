"""One pass over the states, from last to first, that carries each gain to the states before it.

Plain policy improvement can win over only one more state a round, as on a long chain where going
on pays only if the next state goes on too. Here each state sees what the states after it have
just gained. On a model without cycles, one such pass finds an optimal policy.
"""

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model.loops import Links, steps_to, strong_components
from bellman_tui.model.numbers import Array, Number
from bellman_tui.model.progress import report

_REPORT_EVERY = 10_000  # states


def improve_backwards(links: Links, gamma: Number, choice: Array, gain: Array) -> Array:
    """A better policy. `gain` is what each pair gains, taken once, on the values of `choice`."""
    mdp = links.mdp
    gain = gain.copy()
    gain[choice[choice >= 0]] = 0
    stretch, weight = _without_self_loops(links, gamma)

    # Each state depends on the one before, so this loop cannot be given to NumPy. Lists are faster.
    first_pair = mdp.first_pair.tolist()
    first_outcome = mdp.first_outcome.tolist()
    successor = links.successor.tolist()
    own_gain = gain.tolist()
    gained = [0] * (mdp.size + 1)
    improved = choice.tolist()
    order = _last_first(links, links.having(gain > 0)).tolist()
    for done, state in enumerate(order):
        if done % _REPORT_EVERY == 0:
            report(_("Solving: improving the policy"))
        for pair in range(first_pair[state], first_pair[state + 1]):
            total = own_gain[pair]
            for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                total += weight[outcome] * gained[successor[outcome]]
            total *= stretch[pair]
            if total > gained[state]:
                gained[state] = total
                improved[state] = pair
    return np.array(improved)


def _without_self_loops(links: Links, gamma: Number) -> tuple[list[float], list[float]]:
    """1 / (1 - γ·p(stay)) for each pair, and γp for each outcome, or 0 if it stays.

    A self-loop repeats the action, so it stretches what the action gains.
    """
    mdp = links.mdp
    stays = links.successor == links.state
    leaving = 1 - gamma * mdp.per_pair(mdp.probability * stays)
    one = 1 + 0 * gamma  # in γ's kind of number, so that Fractions stay exact
    stretch = (1 / np.where(leaving > 0, leaving, one)).tolist()
    weight = (gamma * mdp.probability * ~stays).tolist()
    return stretch, weight


def _last_first(links: Links, gaining: Array) -> Array:
    """The states that can reach a gaining one: by strong component, and within it nearest first."""
    every_pair = np.ones(len(links.mdp.action), bool)
    graph = links.graph(every_pair)
    # SciPy numbers a component after all that it leads to. Another order would only be slower.
    _count, component = strong_components(graph)
    steps = steps_to(graph, np.flatnonzero(gaining))
    order = np.lexsort((steps, component))
    return np.asarray(order[steps[order] >= 0])
