"""Where a process can go and where it can stay for ever. This decides the values at γ = 1.

Masks over states here have one more entry, for the end of the episode.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csgraph, csr_array

from bellman_tui.locale import _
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


def steps_back(edges: csc_array, targets: Array) -> Array:
    """`steps_to`, from the graph's incoming edges."""
    nodes = edges.shape[0]
    # One search from an extra node that points at every target.
    indices = np.append(edges.indices, targets.astype(edges.indices.dtype))
    first = np.append(edges.indptr, edges.indptr.dtype.type(len(indices)))
    weights = np.broadcast_to(1.0, len(indices))
    reversed_graph = csr_array((weights, indices, first), shape=(nodes + 1, nodes + 1))
    del edges  # the search can use its memory
    order, parent = csgraph.breadth_first_order(reversed_graph, nodes)
    reached = order[1:]
    place = np.empty(nodes + 1, np.intp)
    place[order] = np.arange(len(order))

    # Parents come in order too, so each level ends where the level before runs out of children.
    parent_place = place[parent[reached]]
    level_ends = [0]
    while level_ends[-1] < len(reached):
        level_ends.append(int(parent_place.searchsorted(level_ends[-1], "right")))
    steps = np.full(nodes, -1, np.int32)
    steps[reached] = owners(np.array(level_ends))
    return steps


def strong_components(graph: csr_array) -> tuple[int, Array]:
    """How many strong components a graph has, and each node's. Its repeated edges are merged."""
    graph.sum_duplicates()
    count, label = csgraph.connected_components(graph, connection="strong")
    return count, label


@dataclass(frozen=True, eq=False)
class Links:
    """An MDP without its numbers. `allowed` arguments are masks over pairs."""

    mdp: MDP

    @cached_property
    def successor(self) -> Array:
        """Where each outcome leads: to a state, or to the end of the episode."""
        end = np.int32(self.mdp.size)
        return np.where(self.mdp.ends, end, self.mdp.next_state)

    @cached_property
    def pair(self) -> Array:
        """The pair that each outcome belongs to."""
        return owners(self.mdp.first_outcome)

    @cached_property
    def state(self) -> Array:
        """The state that each outcome starts from."""
        return self.mdp.outcome_states()

    @cached_property
    def _entering(self) -> tuple[Array, Array]:
        """The pairs that may lead to each state, as segments: the items, and their offsets."""
        counts = np.bincount(self.successor, minlength=self.mdp.size + 1)
        by_successor = np.argsort(self.successor, kind="stable")
        return self.pair[by_successor], offsets(counts)

    def graph(self, allowed: Array) -> csr_array:
        """A graph of the states, with an edge for each outcome of an allowed pair."""
        nodes = self.mdp.size + 1
        used = allowed[self.pair]
        first = offsets(np.bincount(self.state[used], minlength=nodes))
        marks = np.ones(first[-1], bool)
        return csr_array((marks, self.successor[used], first), (nodes, nodes))

    def having(self, pairs: Array) -> Array:
        """The states that own one of these pairs."""
        return np.append(self.mdp.states_having(pairs), False)

    def staying_in(self, states: Array) -> Array:
        """The pairs of these states whose every outcome is one of these states."""
        inside = self.mdp.per_pair(states[self.successor], np.logical_and)
        return np.asarray(inside & states[self.mdp.pair_state])

    def steps(self, targets: Array, allowed: Array) -> Array:
        """The fewest moves in which allowed pairs may lead from each state to `targets`, or -1."""
        return steps_to(self.graph(allowed), np.flatnonzero(targets))

    def can_reach(self, targets: Array, allowed: Array) -> Array:
        """The states from which allowed pairs may lead to `targets`."""
        return self.steps(targets, allowed) >= 0

    def heading(self, targets: Array, allowed: Array) -> Array:
        """For each state, the pair that drifts most towards `targets` of those that can, or -1."""
        drift, best_drift = self._drift(targets, allowed)
        can_approach = drift > -np.inf
        return first_true(can_approach & (drift == best_drift), self.mdp.first_pair)

    def onward(self, targets: Array, allowed: Array) -> Array:
        """The pairs that drift towards `targets` at least half as fast as their state's best."""
        drift, best_drift = self._drift(targets, allowed)
        can_approach = drift > -np.inf
        fast_enough = drift >= best_drift - np.abs(best_drift) / 2
        return np.asarray(can_approach & fast_enough)

    def _drift(self, targets: Array, allowed: Array) -> tuple[Array, Array]:
        """How many moves nearer each pair brings `targets`, and the most of its state's pairs.

        It is -inf for a pair that is not allowed, or that cannot come nearer at all.
        """
        mdp = self.mdp
        steps = self.steps(targets, allowed)
        still_reaches = steps[self.successor] >= 0
        nearer_by = np.where(still_reaches, steps[self.state] - steps[self.successor], 0)
        del still_reaches
        can_approach = allowed & mdp.per_pair(nearer_by > 0, np.logical_or)
        drift = np.where(can_approach, mdp.per_pair(floats(mdp.probability) * nearer_by), -np.inf)
        best_drift = mdp.whole.per_state(drift, np.maximum)
        return drift, mdp.whole.for_pairs(best_drift)

    def sure_to_reach(self, targets: Array) -> Array:
        """The states from which some policy reaches `targets` with probability 1."""
        allowed = np.ones(len(self.mdp.action), bool)
        while True:
            reaching = self.can_reach(targets, allowed)
            kept = allowed & self.staying_in(reaching)
            if (kept == allowed).all():
                return reaching
            allowed = self._prune(kept, spared=targets)

    def end_components(self, allowed: Array) -> tuple[Array, Array]:
        """The largest sets that allowed pairs can keep the process in while visiting every state.

        Returns a label for each state and the pairs that stay inside their set.
        """
        label = np.arange(self.mdp.size + 1)
        while allowed.any():
            _count, label = strong_components(self.graph(allowed))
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
        count, label = strong_components(graph)

        # A component is not closed if the process stops in it, or if an edge leaves it.
        is_open = np.zeros(count, bool)
        is_open[label[~self.having(chosen)]] = True
        source = label[owners(graph.indptr)]
        leaves = source != label[graph.indices]
        is_open[source[leaves]] = True
        return np.where(is_open[label], -1, label)[:-1]

    def _prune(self, allowed: Array, spared: Array) -> Array:
        """Drop pairs that may lead to a state with no pair left, until there are none."""
        report(_("Finding loops"))
        allowed = allowed.copy()
        entering, first_entering = self._entering
        pairs_left = np.append(self.mdp.count_by_state(allowed), 0)
        dead_ends = np.flatnonzero((pairs_left == 0) & ~spared)
        while len(dead_ends):
            places, _first = gather(first_entering, dead_ends)
            dropped = entering[places]
            dropped = np.unique(dropped[allowed[dropped]])
            allowed[dropped] = False
            states = self.mdp.pair_state[dropped]
            np.subtract.at(pairs_left, states, 1)
            dead_ends = states[(pairs_left[states] == 0) & ~spared[states]]
        return allowed
