"""One pass over the states, from last to first, that carries each gain to the states before it.

Plain policy improvement can win over only one more state a round, as on a long chain where going
on pays only if the next state goes on too. Here each state sees what the states after it have
just gained. On a model without cycles, one such pass finds an optimal policy.
"""

import numpy as np
from scipy.sparse import csgraph

from bellman_tui.model.loops import Links, steps_to
from bellman_tui.model.numbers import Array, Number
from bellman_tui.model.progress import report


def improve_backwards(links: Links, gamma: Number, choice: Array, gain: Array) -> Array:
    """A better policy. `gain` is what each pair gains, taken once, on the values of `choice`."""
    mdp = links.mdp
    gain = gain.copy()
    gain[choice[choice >= 0]] = 0
    # A self-loop repeats the action, so it stretches what the action gains.
    stays = links.successor == links.state
    leaving = 1 - gamma * mdp.per_pair(mdp.probability * stays)
    stretch = (1 / np.where(leaving > 0, leaving, 1 + 0 * gamma)).tolist()
    weight = (gamma * mdp.probability * ~stays).tolist()

    # Each state depends on the one before, so this loop cannot be given to NumPy.
    first_pair, first_outcome = mdp.first_pair.tolist(), mdp.first_outcome.tolist()
    successor, own_gain = links.successor.tolist(), gain.tolist()
    gained, improved = [0] * (mdp.size + 1), choice.tolist()
    for done, state in enumerate(_last_first(links, links.having(gain > 0)).tolist()):
        if done % 10_000 == 0:
            report("Solving: improving the policy")
        for pair in range(first_pair[state], first_pair[state + 1]):
            total = own_gain[pair]
            for outcome in range(first_outcome[pair], first_outcome[pair + 1]):
                total += weight[outcome] * gained[successor[outcome]]
            total *= stretch[pair]
            if total > gained[state]:
                gained[state], improved[state] = total, pair
    return np.array(improved)


def _last_first(links: Links, gaining: Array) -> Array:
    """The states that can reach a gaining one: by strong component, and within it nearest first."""
    graph = links.graph(np.ones(len(links.mdp.action), bool))
    graph.sum_duplicates()
    # SciPy numbers a component after all that it leads to. Another order would only be slower.
    _, component = csgraph.connected_components(graph, connection="strong")
    steps = steps_to(graph, np.flatnonzero(gaining))
    order = np.lexsort((steps, component))
    return np.asarray(order[steps[order] >= 0])
