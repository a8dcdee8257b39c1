"""A model with everything around it: words, layout, policies and default settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.model import policy as policies
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import Cells
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_number, spelt_gamma
from bellman_tui.model.policy import Policy
from bellman_tui.model.settings import Settings


@dataclass(frozen=True, eq=False)
class Grid:
    """Where the states sit when they form a grid."""

    cells: Cells
    symbols: tuple[str, ...] = (".",)
    symbol_at: Array | None = None  # for each cell, an index into `symbols`
    rewards: Mapping[str, float] = field(default_factory=dict)  # of the symbols that have their own

    def symbol(self, row: int, column: int) -> str:
        return "." if self.symbol_at is None else self.symbols[int(self.symbol_at[row, column])]


@dataclass(frozen=True, eq=False)
class Linear:
    """Features for a linear estimate V = features · weights, and the weights to start from."""

    features: Array
    weights: Array


class Move(NamedTuple):
    """One step of experience."""

    pair: int
    outcome: int
    reward: float
    begins: bool = False  # a new episode, even if the last one could go on


@dataclass(frozen=True)
class Origin:
    """The file as it was read. A bundled scenario has no path."""

    text: str
    path: Path | None = None
    encoding: str = "utf-8"
    encoding_given: bool = False
    encoding_guessed: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Scenario:
    mdp: MDP
    title: str = "Untitled"
    description: str = ""
    source: str = ""
    settings: Settings = field(default_factory=Settings)
    policies: Mapping[str, Policy] = field(default_factory=dict)
    initial: Array | None = None
    starts: tuple[int, ...] = ()
    start_chances: tuple[float, ...] = ()  # one for each start, unless they are equally likely
    grid: Grid | None = None
    positions: Array | None = None  # (x, y) of each state of a graph; y grows downwards
    labels: Mapping[int, str] = field(default_factory=dict)
    linear: Linear | None = None
    experience: tuple[Move, ...] = ()  # replayed before any random move
    reward_timing: str = ""  # "entering" or "leaving", where the model was written that way
    digits: int = 3
    selected: int | None = None
    notes: tuple[str, ...] = ()  # what loading had to assume or mend
    gamma_assumed: bool = False
    document: Mapping[str, Any] | None = None  # the TOML data that gives this scenario
    origin: Origin | None = None
    walled_in: Mapping[tuple[int, int], str] = field(default_factory=dict)  # symbols, by cell
    # Parameters set for this run only: what was given, and what the file has (None for nothing).
    overridden: Mapping[str, tuple[object, object]] = field(default_factory=dict)

    def __repr__(self) -> str:
        gamma = spelt_gamma(self.settings.gamma)
        return f"<Scenario {self.title!r}: {self.mdp.size:,} states, γ {gamma}>"

    @property
    def states(self) -> list[str]:
        return list(self.mdp.states)

    @property
    def remarks(self) -> tuple[str, ...]:
        assumed = f"The model gives no γ, so it is {self.settings.gamma:g}."
        return (*self.notes, assumed) if self.gamma_assumed else self.notes

    @property
    def policy_names(self) -> list[str]:
        return list(dict.fromkeys([*self.policies, "uniform", "random"]))

    def starting_at(self, weights: Mapping[int, float]) -> "Scenario":
        """With episodes that begin in these states, in proportion to their weights."""
        if not all(0 <= weight < np.inf for weight in weights.values()):
            raise InputError("the chance of starting in a state cannot be negative")
        starts = sorted((s for s in weights if weights[s]), key=lambda state: -weights[state])
        total = sum(weights.values())
        chances = tuple(float(weights[state] / total) for state in starts)
        return replace(
            self, starts=tuple(starts), start_chances=chances if len({*chances}) > 1 else ()
        )

    def policy(self, name: str, seed: int = 0) -> Policy:
        if name in self.policies:
            return self.policies[name]
        if name == "uniform":
            return policies.uniform(self.mdp)
        if name == "random":
            return policies.random_policy(self.mdp, seed)
        raise unknown("policy", name, self.policy_names)


def starting_values(mdp: MDP, given: object) -> Array:
    """From one number, a table by state name, or an array. Terminal states stay at 0."""
    faults, values = Faults(), np.zeros(mdp.size)
    if isinstance(given, list | tuple | np.ndarray):
        if len(given) != mdp.size:
            raise InputError(f"{len(given)} starting values were given for {mdp.size} states")
        given = dict(zip(mdp.states, given, strict=True))
    if not isinstance(given, Mapping):
        return np.where(mdp.terminal, 0, float(parse_number(given)))
    for name, raw in given.items():
        with faults.at(f"state '{name}'"):
            state = mdp.states.index(str(name))
            values[state] = parse_number(raw)
            if mdp.terminal[state] and values[state]:
                raise InputError("a terminal state is worth 0; its reward is paid on entering it")
    faults.check()
    return values
