"""A model with everything around it: words, layout, policies and default settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bellman_tui.locale import _
from bellman_tui.model import policy as policies
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.mdp import MDP
from bellman_tui.model.names import Cells, state_place
from bellman_tui.model.numbers import Array
from bellman_tui.model.numerals import parse_number, spelt_gamma
from bellman_tui.model.parameters import Override, Parameter, Recipe, no_parameters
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
        if self.symbol_at is None:
            return "."
        return self.symbols[int(self.symbol_at[row, column])]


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
    """A model to study, with its words, layout, policies, parameters and default settings."""

    mdp: MDP
    title: str = field(default_factory=lambda: _("Untitled"))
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
    recipe: Recipe | None = None  # how to make it again with other parameters
    overridden: Mapping[str, Override] = field(default_factory=dict)  # by parameter

    def __repr__(self) -> str:
        gamma = spelt_gamma(self.settings.gamma)
        return f"<Scenario {self.title!r}: {self.mdp.size:,} states, γ {gamma}>"

    @property
    def states(self) -> list[str]:
        return list(self.mdp.states)

    @property
    def remarks(self) -> tuple[str, ...]:
        """What the user should be told on opening it."""
        if not self.gamma_assumed:
            return self.notes
        assumed = _("The model gives no γ, so it is {gamma:g}.").format(gamma=self.settings.gamma)
        return (*self.notes, assumed)

    @property
    def policy_names(self) -> list[str]:
        return list(dict.fromkeys([*self.policies, "uniform", "random"]))

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """What `with_parameters` can change, by name."""
        return self.recipe.parameters if self.recipe else {}

    def with_parameters(self, /, **typed: object) -> "Scenario":
        """The scenario made afresh with some parameters changed, and the others as they are.

        Settings and policies that were put in after loading are not carried over.
        """
        if not typed:
            return self
        if self.recipe is None:
            raise no_parameters()
        changed = self.recipe.make(typed)
        overridden = dict(self.overridden)
        for name, override in changed.overridden.items():
            earliest = overridden.get(name, override)  # only that one knows what the file holds
            overridden[name] = Override(override.given, earliest.in_file)
        return replace(
            changed,
            notes=self.notes,
            origin=self.origin,
            walled_in=self.walled_in,
            overridden=overridden,
        )

    def starting_at(self, weights: Mapping[int, float]) -> "Scenario":
        """With episodes that begin in these states, in proportion to their weights."""
        if not all(0 <= weight < np.inf for weight in weights.values()):
            raise InputError(_("the chance of starting in a state cannot be negative"))
        starts = [state for state, weight in weights.items() if weight]
        starts.sort(key=lambda state: -weights[state])
        total = sum(weights.values())
        chances = tuple(float(weights[state] / total) for state in starts)
        equally_likely = len(set(chances)) <= 1
        return replace(self, starts=tuple(starts), start_chances=() if equally_likely else chances)

    def policy(self, name: str, seed: int = 0) -> Policy:
        """One of its own policies, or one of the two that every scenario has."""
        if name in self.policies:
            return self.policies[name]
        if name == "uniform":
            return policies.uniform(self.mdp)
        if name == "random":
            return policies.random_policy(self.mdp, seed)
        raise unknown("policy", name, self.policy_names)


def starting_values(mdp: MDP, given: object) -> Array:
    """From one number, a table by state name, or an array. Terminal states stay at 0."""
    if isinstance(given, Mapping):
        return _values_by_name(mdp, given)
    if isinstance(given, list | tuple | np.ndarray):
        if len(given) != mdp.size:
            message = _("{values} starting values were given for {states} states")
            raise InputError(message.format(values=len(given), states=mdp.size))
        return _values_by_name(mdp, dict(zip(mdp.states, given, strict=True)))
    return np.where(mdp.terminal, 0, float(parse_number(given)))


def _values_by_name(mdp: MDP, given: Mapping[Any, object]) -> Array:
    faults = Faults()
    values = np.zeros(mdp.size)
    for name, raw in given.items():
        with faults.at(state_place(name)):
            state = mdp.states.index(str(name))
            values[state] = parse_number(raw)
            if mdp.terminal[state] and values[state]:
                message = _("a terminal state is worth 0; its reward is paid on entering it")
                raise InputError(message)
    faults.check()
    return values
