"""The choices that change the numbers. Files, options, Python and the app all set them here."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

from bellman_tui.model.errors import Faults, InputError, unknown
from bellman_tui.model.numerals import parse_number


@dataclass(frozen=True)
class Setting:
    """What a setting means and which values it takes: some words, a range of numbers, or both."""

    help: str
    words: tuple[str, ...] = ()
    between: tuple[float, float] | None = None
    whole: bool = False

    def parse(self, raw: object) -> Any:
        text = ("on" if raw else "off") if isinstance(raw, bool) else str(raw).strip()
        if text.lower() in self.words:
            return text.lower()
        if not self.between:
            if self.words:
                raise unknown("value", text, self.words)
            return text
        low, high = self.between
        number = parse_number(
            raw.replace(",", ".") if isinstance(raw, str) and not self.whole else raw
        )
        if not low <= number <= high or (self.whole and number.denominator != 1):
            kind = "a whole number" if self.whole else "a number"
            raise InputError(f"{text} is not {kind} between {low:g} and {high:g}")
        if number < high == float(number):
            raise InputError(f"{text} is so close to {high:g} that it would be rounded to {high:g}")
        return int(number) if self.whole else float(number)


def _setting(default: object, help: str, *words: str, **rest: Any) -> Any:
    return field(default=default, metadata={"setting": Setting(help, words, **rest)})


@dataclass(frozen=True)
class Settings:
    gamma: float = _setting(0.9, "The discount γ, from 0 to 1.", between=(0, 1))
    backup: str = _setting(
        "optimality",
        "Average over the policy, or take the best action.",
        "expectation",
        "optimality",
    )
    policy: str = _setting("uniform", "uniform, random, or one of the scenario's policies.")
    order: str = _setting(
        "synchronous", "Read the last sweep's values, or the freshest.", "synchronous", "in-place"
    )
    table: str = _setting("v", "Store V and derive Q, or the reverse.", "v", "q")
    theta: float = _setting(
        1e-4, "Sweeping stops when no value changes by θ.", between=(1e-15, 1e15)
    )
    method: str = _setting("sweeps", "How the values are computed or learnt.")
    evaluation: str | int = _setting(
        "theta",
        "Policy iteration evaluates to θ, exactly, or for this many sweeps.",
        "theta",
        "exact",
        between=(1, 1e5),
        whole=True,
    )
    seed: int = _setting(0, "The seed of every random choice.", between=(0, 2**32), whole=True)
    alpha: str | float = _setting(
        "auto",
        "The step size α. A number stays constant unless a decay is set.",
        "auto",
        between=(0, 1),
    )
    alpha_decay: str | float = _setting(
        "auto", "At the nth visit the step size is α / n^decay.", "auto", between=(0, 1)
    )
    epsilon: float = _setting(
        0.1, "The chance ε of exploring with a random action.", between=(0, 1)
    )
    epsilon_decay: float = _setting(
        0.0, "At a state's nth visit the chance of exploring is ε / n^decay.", between=(0, 1)
    )
    starts: str = _setting(
        "mixed",
        "Episodes begin at the start state, anywhere, or each in turn.",
        "start",
        "anywhere",
        "mixed",
    )
    max_moves: int = _setting(
        200, "An episode is cut after this many moves.", between=(1, 1e5), whole=True
    )
    features: str = _setting(
        "one-hot", "What DQN's network sees of a state.", "one-hot", "position"
    )
    target_network: str = _setting("on", "DQN's targets come from a lagging copy.", "on", "off")
    replay: str = _setting("on", "DQN trains on batches drawn from past moves.", "on", "off")
    double: str = _setting(
        "off", "DQN picks with one network and values with the other.", "on", "off"
    )

    def change(self, **raw: object) -> "Settings":
        """Parse and apply changes; None changes nothing. A policy alone implies expectation."""
        faults = Faults()
        parsed: dict[str, Any] = {}
        for name, value in raw.items():
            if name not in SETTINGS:
                faults += unknown("setting", name, SETTINGS).faults
            elif value is not None:
                with faults.at(name):
                    parsed[name] = SETTINGS[name].parse(value)
        faults.check()
        if "policy" in parsed:
            parsed.setdefault("backup", "expectation")
        return replace(self, **parsed)


SETTINGS: dict[str, Setting] = {f.name: f.metadata["setting"] for f in fields(Settings)}
DIGITS = Setting("Digits after the decimal point.", between=(0, 12), whole=True)
