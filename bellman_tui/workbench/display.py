"""Choices that change no number, and so are not in the history."""

from dataclasses import dataclass
from enum import Enum


class Pane(Enum):
    """The three panes: the values, and the two that the view fills."""

    VALUES = "values"
    UPPER = "upper"
    LOWER = "lower"


@dataclass
class Display:
    """What is shown, and how."""

    digits: int = 3
    view: str = "backup"
    pane: Pane = Pane.VALUES  # the one that the arrows work in
    zoomed: bool = False
    overview: bool = False  # the whole grid as a heat map
    form: str = "v-v"
    split: bool = False  # R(s,a) + γ Σ P·V
    show_q: bool = False
    exact: bool = False
    equations: bool = False  # the matrix as a list of equations
    direct: bool = False  # the direct solution beside the iterate
    gammas: tuple[float, ...] = (0.1, 0.5, 0.99)
    rewards: tuple[float, ...] = ()  # typed, for their return
    # A table that is too large to draw whole shows a window, which the arrows shift.
    shifted_columns: int = 0
    shifted_rows: int = 0
    hidden: bool = False  # results are masked while the learner predicts them
    every_term: bool = False  # and the prediction needs all the terms in sight

    def unshift(self) -> None:
        self.shifted_columns = 0
        self.shifted_rows = 0
