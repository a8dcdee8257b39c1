"""A scenario's named parameters, and making the scenario from values for them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from bellman_tui.locale import _
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.numerals import parse_number

if TYPE_CHECKING:
    from bellman_tui.model.scenario import Scenario


@dataclass(frozen=True)
class Parameter:
    """Something about a scenario that can be set by name, as `--set goal=10` does."""

    name: str
    meaning: str  # a sentence marked with N_
    value: object
    parse: Callable[[object], object] = parse_number  # from what was typed to a value
    path: tuple[str, ...] = ()  # the keys that lead to it in a scenario file, if one holds it


class Override(NamedTuple):
    """A value that stands in for the file's own during this run, and is not saved."""

    given: object
    in_file: object  # None if the file leaves it out


class Recipe(ABC):
    """How a scenario is made from its parameters. Each source of scenarios has its own kind.

    A recipe knows its parameters before anything is built, so a large model is built only once.
    """

    @property
    @abstractmethod
    def parameters(self) -> Mapping[str, Parameter]:
        """The parameters by name, with their present values."""

    @abstractmethod
    def build(self, values: Mapping[str, object]) -> "Scenario":
        """The scenario with these parsed values, and with a recipe that holds them."""

    def make(self, typed: Mapping[str, object]) -> "Scenario":
        """The scenario with some parameters changed to what was typed for them."""
        return self.build(_parsed(self.parameters, typed))


def no_parameters() -> InputError:
    return InputError(_("it has no parameters"))


def _parsed(parameters: Mapping[str, Parameter], typed: Mapping[str, object]) -> dict[str, object]:
    for name in typed:
        if not parameters:
            raise no_parameters()
        if name not in parameters:
            raise unknown("parameter", name, parameters)
    faults = Faults()
    values = {}
    for name, raw in typed.items():
        parameter = parameters[name]
        is_in_file = bool(parameter.path)
        with faults.at("" if is_in_file else name):
            values[name] = parameter.parse(raw)
    faults.check()
    return values
