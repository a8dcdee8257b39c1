"""Sweeps: a backup of every state, in one of two orders."""

from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from bellman_tui.algorithms.backup import Backup, Estimate
from bellman_tui.model.mdp import MDP, Part
from bellman_tui.model.numbers import Array
from bellman_tui.model.progress import report
from bellman_tui.model.segments import offsets


def back_up(
    backup: Backup, estimate: Estimate, part: Part, into: Estimate | None = None
) -> Estimate:
    """Back up these states together. They read `estimate` and are written to a copy of `into`."""
    table = (into or estimate).table.copy()
    q = backup.q_from_v(estimate.v(backup), part)
    if estimate.kind == "q":
        table[part.pairs] = q
    else:
        table[part.states] = backup.v_from_q(q, part)
    return Estimate(estimate.kind, table)


def in_place(
    backup: Backup, estimate: Estimate, start: int = 0, stop: int | None = None
) -> Estimate:
    """Back up the states from `start` to `stop` in order, each reading the freshest values."""
    mdp, old = backup.mdp, estimate.v(backup)
    stop = mdp.size if stop is None else stop
    if stop - start == 1:
        return back_up(backup, estimate, mdp.part([start]))
    v, table = np.concatenate([old, old]), estimate.table.copy()  # v is: fresh, then old
    for level in _levels(mdp, start, stop):
        q = backup.q_from_v(v, level)
        v[level.states] = backup.v_from_q(q, level)
        if estimate.kind == "q":
            table[level.pairs] = q
    return Estimate(estimate.kind, table if estimate.kind == "q" else v[: mdp.size].copy())


def sweep(backup: Backup, estimate: Estimate, order: str) -> Estimate:
    if order == "in-place":
        return in_place(backup, estimate)
    return back_up(backup, estimate, backup.mdp.whole)


@lru_cache(maxsize=2)
def _levels(mdp: MDP, start: int, stop: int) -> list[Part]:
    """Group the states so that each reads fresh values from earlier groups only.

    A group can then be backed up at once, with the result of going one state at a time.
    """
    report("Ordering the sweep")
    part = mdp.part(np.arange(start, stop))
    reader = _readers(part)
    fresh = part.next_state < reader
    links = np.sort(reader[fresh].astype(np.int64) * mdp.size + part.next_state[fresh])
    links = links[np.diff(links, prepend=-1) != 0]
    depths = [0] * mdp.size
    for state, read in zip((links // mdp.size).tolist(), (links % mdp.size).tolist(), strict=True):
        if depths[state] <= depths[read]:
            depths[state] = depths[read] + 1
    depth = np.array(depths)[part.states]
    part = mdp.part(part.states[np.argsort(depth, kind="stable")])
    reads = part.next_state + np.int32(mdp.size) * (part.next_state >= _readers(part))
    part = replace(part, next_state=reads, columns=2 * mdp.size, repeated=mdp.whole.repeated)
    bounds = offsets(np.bincount(depth)).tolist()
    return [part.between(a, b) for a, b in pairwise(bounds) if a < b]


def _readers(part: Part) -> Array:
    """The state that each outcome belongs to."""
    return np.repeat(part.states, np.diff(part.first_outcome[part.first_pair]))
