"""Why is my number different? Compare with the right values, and look for causes if it is."""

from typing import NamedTuple

from bellman_tui.model.numbers import Array
from bellman_tui.solver.truth import truth
from bellman_tui.teach.calculation import Calculation
from bellman_tui.teach.evidence import LUCK
from bellman_tui.teach.search import Search
from bellman_tui.teach.typed import Given

MOST_STATES = 20_000  # of a model on which causes are looked for
_FEW_NUMBERS = 2
_SINGLE_CAUSES = 50  # about how many different results they give


class Diagnosis(NamedTuple):
    """How some given values compare with the right ones."""

    right: Calculation
    right_values: Array
    given: Given
    correct: bool
    fits: list[Calculation]  # that give the same numbers, the likeliest first
    weak: bool  # one or two numbers, or few digits, so a fit may be luck
    thin: bool = False  # too few digits to try every single cause on

    @property
    def causes(self) -> list[str]:
        """The id of each cause that any fit names, once each."""
        ids: list[str] = []
        for fit in self.fits:
            ids += [cause.id.value for cause in fit.causes]
        return list(dict.fromkeys(ids))


def diagnose(right: Calculation, given: Given, luck: float = LUCK) -> Diagnosis:
    """Compare, and search for causes. `luck` is how often arbitrary numbers may be given one."""
    setup = right.setup
    right_values = right.values()
    if right.sweeps is None:  # our own answer may be this far off, and so may a copy of it
        error = truth(setup.backup).error[given.states]
        given = given._replace(slack=given.slack + 2 * error)
    is_telling = ~setup.mdp.terminal[given.states] & (given.values != 0)
    weak = int(is_telling.sum()) <= _FEW_NUMBERS
    correct = given.agrees_with(right_values[given.states])
    if correct or setup.mdp.size > MOST_STATES:
        return Diagnosis(right, right_values, given, correct, fits=[], weak=weak)

    search = Search(right, right_values, given, luck)
    thin = not search.guesses.can_bear(_SINGLE_CAUSES)
    fits = search.run()
    return Diagnosis(right, right_values, given, correct, fits, weak=weak or thin, thin=thin)
