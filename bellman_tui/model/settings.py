"""The choices that change the numbers. Files, options, Python and the app all set them here."""

from dataclasses import dataclass, field, fields, replace
from enum import Enum, auto
from typing import Any

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.numerals import parse_number


class Scope(Enum):
    """Which runs a setting is for. A command takes, as options, the settings of some scopes."""

    EVERY_RUN = auto()
    SAMPLING = auto()
    STOPPING = auto()
    POLICY_ITERATION = auto()
    CHOICE_OF_METHOD = auto()


@dataclass(frozen=True)
class Setting:
    """What a setting means and which values it takes: some words, a range of numbers, or both."""

    help: str
    words: tuple[str, ...] = ()
    between: tuple[float, float] | None = None
    whole: bool = False
    scope: Scope = Scope.EVERY_RUN
    placeholder: str = ""  # stands for a value that is not one of the words, in --help
    option_note: str = ""  # what --help adds

    def parse(self, raw: object) -> Any:
        """The value that was meant, from text or from a Python value."""
        text = str(raw).strip()
        if isinstance(raw, bool):
            text = "on" if raw else "off"
        if text.lower() in self.words:
            return text.lower()
        if self.between:
            return self._parse_number(raw, text, *self.between)
        if self.words:
            raise unknown("value", text, self.words)
        return text

    def _parse_number(self, raw: object, text: str, low: float, high: float) -> int | float:
        if isinstance(raw, str) and not self.whole:
            raw = raw.replace(",", ".")
        number = parse_number(raw)
        if self.whole and not (low <= number <= high and number.denominator == 1):
            fault = _("{text} is not a whole number between {low:g} and {high:g}")
        elif not low <= number <= high:
            fault = _("{text} is not a number between {low:g} and {high:g}")
        elif number < high and float(number) == high:
            fault = _("{text} is so close to {high:g} that it would be rounded to {high:g}")
        else:
            return int(number) if self.whole else float(number)
        raise InputError(fault.format(text=text, low=low, high=high))


def _setting(default: object, help: str, **details: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(help, **details)})


_ON_OR_OFF = ("on", "off")


@dataclass(frozen=True)
class Settings:
    """The table of settings. The app's menu and the command line's options are made from it."""

    gamma: float = _setting(
        0.9, N_("The discount γ, from 0 to 1."), between=(0, 1), placeholder="G"
    )
    backup: str = _setting(
        "optimality",
        N_("Average over the policy, or take the best action."),
        words=("expectation", "optimality"),
    )
    policy: str = _setting(
        "uniform",
        N_("uniform, random, or one of the scenario's policies."),
        placeholder="uniform|random|NAME|FILE",
        option_note=N_("It can also be a CSV file. Alone, it implies expectation."),
    )
    order: str = _setting(
        "synchronous",
        N_("Read the last sweep's values, or the freshest."),
        words=("synchronous", "in-place"),
    )
    table: str = _setting("v", N_("Store V and derive Q, or the reverse."), words=("v", "q"))
    theta: float = _setting(
        1e-4,
        N_("Sweeping stops when no value changes by θ."),
        between=(1e-15, 1e15),
        scope=Scope.STOPPING,
        placeholder="T",
    )
    method: str = _setting(
        "sweeps", N_("How the values are computed or learnt."), scope=Scope.CHOICE_OF_METHOD
    )
    evaluation: str | int = _setting(
        "theta",
        N_("Policy iteration evaluates to θ, exactly, or for this many sweeps."),
        words=("theta", "exact"),
        between=(1, 1e5),
        whole=True,
        scope=Scope.POLICY_ITERATION,
        placeholder="K",
    )
    seed: int = _setting(
        0, N_("The seed of every random choice."), between=(0, 2**32), whole=True, placeholder="S"
    )
    alpha: str | float = _setting(
        "auto",
        N_("The step size α. A number stays constant unless a decay is set."),
        words=("auto",),
        between=(0, 1),
        scope=Scope.SAMPLING,
        placeholder="A",
    )
    alpha_decay: str | float = _setting(
        "auto",
        N_("At the nth visit the step size is α / n^decay."),
        words=("auto",),
        between=(0, 1),
        scope=Scope.SAMPLING,
        placeholder="D",
    )
    epsilon: float = _setting(
        0.1,
        N_("The chance ε of exploring with a random action."),
        between=(0, 1),
        scope=Scope.SAMPLING,
        placeholder="E",
    )
    epsilon_decay: float = _setting(
        0.0,
        N_("After n moves from a state, the chance of exploring there is ε / n^decay."),
        between=(0, 1),
        scope=Scope.SAMPLING,
        placeholder="D",
    )
    starts: str = _setting(
        "mixed",
        N_("Episodes begin at the start state, anywhere, or each in turn."),
        words=("start", "anywhere", "mixed"),
        scope=Scope.SAMPLING,
    )
    max_moves: int = _setting(
        200,
        N_("An episode is cut after this many moves."),
        between=(1, 1e5),
        whole=True,
        scope=Scope.SAMPLING,
        placeholder="N",
    )
    features: str = _setting(
        "one-hot",
        N_("What DQN's network sees of a state."),
        words=("one-hot", "position"),
        scope=Scope.SAMPLING,
    )
    target_network: str = _setting(
        "on", N_("DQN's targets come from a lagging copy."), words=_ON_OR_OFF, scope=Scope.SAMPLING
    )
    replay: str = _setting(
        "on",
        N_("DQN trains on batches drawn from past moves."),
        words=_ON_OR_OFF,
        scope=Scope.SAMPLING,
    )
    double: str = _setting(
        "off",
        N_("DQN picks with one network and values with the other."),
        words=_ON_OR_OFF,
        scope=Scope.SAMPLING,
    )

    def change(self, **raw: object) -> "Settings":
        """Parse and apply changes; None changes nothing. A policy alone implies expectation."""
        faults = Faults()
        parsed: dict[str, Any] = {}
        for name, value in raw.items():
            if name not in SETTINGS:
                with faults.at():
                    raise unknown("setting", name, SETTINGS)
            elif value is not None:
                with faults.at(name):
                    parsed[name] = SETTINGS[name].parse(value)
        faults.check()
        if "policy" in parsed:
            parsed.setdefault("backup", "expectation")
        return replace(self, **parsed)


SETTINGS: dict[str, Setting] = {row.name: row.metadata["setting"] for row in fields(Settings)}
DIGITS = Setting(N_("Digits after the decimal point."), between=(0, 12), whole=True)
