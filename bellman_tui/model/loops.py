"""Where a process can go and where it can stay for ever. This decides the values at γ = 1.

Masks over states here have one more entry, for the end of the episode.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csgraph, csr_array

from bellman_tui.model.mdp import MDP
from bellman_tui.model.numbers import Array, floats
from bellman_tui.model.progress import report
from bellman_tui.model.segments import first_true, gather, offsets, owners


def steps_to(graph: csr_array, targets: Array) -> Array:
    """The fewest edges from each node of a graph to one of `targets`, or -1."""
    return steps_back(incoming(graph), targets)


def incoming(graph: csr_array) -> csc_array:
    """The graph's edges, by the node that they lead to."""
    marks = np.ones(graph.nnz, bool)
    return csr_array((marks, graph.indices, graph.indptr), graph.shape).tocsc()


def steps_back(back: csc_array, targets: Array) -> Array:
    """`steps_to`, from the graph's incoming edges."""
    count = back.shape[0]
    # One search from an extra node that points at every target.
    indices = np.append(back.indices, targets.astype(back.indices.dtype))
    first = np.append(back.indptr, back.indptr.dtype.type(len(indices)))
    edges = np.broadcast_to(1.0, len(indices))
    back = csr_array((edges, indices, first), shape=(count + 1, count + 1))
    order, parent = csgraph.breadth_first_order(back, count)
    place = np.empty(count + 1, np.intp)
    place[order] = np.arange(len(order))
    # Parents come in order too, so each level ends where the level before runs out of children.
    parent_place, ends = place[parent[order[1:]]], [0]
    while ends[-1] < len(parent_place):
        ends.append(int(parent_place.searchsorted(ends[-1], "right")))
    steps = np.full(count, -1, np.int32)
    steps[order[1:]] = owners(np.array(ends))
    return steps


@dataclass(frozen=True, eq=False)
class Links:
    """An MDP without its numbers. `allowed` arguments are masks over pairs."""

    mdp: MDP

    @cached_property
    def successor(self) -> Array:
        return np.where(self.mdp.ends, np.int32(self.mdp.size), self.mdp.next_state)

    @cached_property
    def pair(self) -> Array:
        return owners(self.mdp.first_outcome)

    @cached_property
    def state(self) -> Array:
        return self.mdp.outcome_states()

    @cached_property
    def _incoming(self) -> tuple[Array, Array]:
        counts = np.bincount(self.successor, minlength=self.mdp.size + 1)
        return self.pair[np.argsort(self.successor, kind="stable")], offsets(counts)

    def graph(self, allowed: Array) -> csr_array:
        used, nodes = allowed[self.pair], self.mdp.size + 1
        first = offsets(np.bincount(self.state[used], minlength=nodes))
        return csr_array((np.ones(first[-1], bool), self.successor[used], first), (nodes, nodes))

    def having(self, pairs: Array) -> Array:
        """The states that own one of these pairs."""
        return np.bincount(self.mdp.pair_state[pairs], minlength=self.mdp.size + 1) > 0

    def staying_in(self, states: Array) -> Array:
        """The pairs of these states whose every outcome is one of these states."""
        inside = self.mdp.per_pair(states[self.successor], np.logical_and)
        return np.asarray(inside & states[self.mdp.pair_state])

    def can_reach(self, targets: Array, allowed: Array) -> Array:
        return steps_to(self.graph(allowed), np.flatnonzero(targets)) >= 0

    def heading(self, targets: Array, allowed: Array) -> Array:
        """For each state, the pair that drifts most towards `targets` of those that can, or -1."""
        drift, most = self._drift(targets, allowed)
        return first_true((drift > -np.inf) & (drift == most), self.mdp.first_pair)

    def onward(self, targets: Array, allowed: Array) -> Array:
        """The pairs that drift towards `targets` at least half as fast as their state's best."""
        drift, most = self._drift(targets, allowed)
        return np.asarray((drift > -np.inf) & (drift >= most - np.abs(most) / 2))

    def _drift(self, targets: Array, allowed: Array) -> tuple[Array, Array]:
        """How many moves nearer each pair brings `targets`, and the most of its state's pairs.

        It is -inf for a pair that is not allowed, or that cannot come nearer at all.
        """
        mdp, steps = self.mdp, steps_to(self.graph(allowed), np.flatnonzero(targets))
        gained = np.where(steps[self.successor] >= 0, steps[self.state] - steps[self.successor], 0)
        able = allowed & mdp.per_pair(gained > 0, np.logical_or)
        drift = np.where(able, mdp.per_pair(floats(mdp.probability) * gained), -np.inf)
        most = mdp.whole.per_state(drift, np.maximum)
        return drift, np.repeat(most, np.diff(mdp.whole.first_pair))

    def sure_to_reach(self, targets: Array) -> Array:
        """The states from which some policy reaches `targets` with probability 1."""
        allowed = np.ones(len(self.mdp.action), bool)
        while True:
            able = self.can_reach(targets, allowed)
            kept = allowed & self.staying_in(able)
            if (kept == allowed).all():
                return able
            allowed = self._prune(kept, spared=targets)

    def end_components(self, allowed: Array) -> tuple[Array, Array]:
        """The largest sets that allowed pairs can keep the process in while visiting every state.

        Returns a label for each state and the pairs that stay inside their set.
        """
        label = np.arange(self.mdp.size + 1)
        while allowed.any():
            graph = self.graph(allowed)
            graph.sum_duplicates()
            _, label = csgraph.connected_components(graph, connection="strong")
            stays = label[self.successor] == label[self.state]
            kept = allowed & self.mdp.per_pair(stays, np.logical_and)
            if (kept == allowed).all():
                break
            allowed = self._prune(kept, spared=np.zeros(len(label), bool))
        return label, allowed

    def closed_loops(self, choice: Array) -> Array:
        """A label for each state in a loop that these pairs (-1 for none) never leave, else -1."""
        chosen = np.zeros(len(self.mdp.action), bool)
        chosen[choice[choice >= 0]] = True
        graph = self.graph(chosen)
        graph.sum_duplicates()
        count, label = csgraph.connected_components(graph, connection="strong")
        leaks = np.zeros(count, bool)
        leaks[label[~self.having(chosen)]] = True
        source = label[owners(graph.indptr)]
        leaks[source[source != label[graph.indices]]] = True
        return np.where(leaks[label], -1, label)[:-1]

    def _prune(self, allowed: Array, spared: Array) -> Array:
        """Drop pairs that may lead to a state with no pair left, until there are none."""
        report("Finding loops")
        allowed, pair_state = allowed.copy(), self.mdp.pair_state
        entering, first = self._incoming
        left = np.bincount(pair_state[allowed], minlength=len(spared))
        dead = np.flatnonzero((left == 0) & ~spared)
        while len(dead):
            doomed = entering[gather(first, dead)[0]]
            doomed = np.unique(doomed[allowed[doomed]])
            allowed[doomed] = False
            hit = pair_state[doomed]
            np.subtract.at(left, hit, 1)
            dead = hit[(left[hit] == 0) & ~spared[hit]]
        return allowed
