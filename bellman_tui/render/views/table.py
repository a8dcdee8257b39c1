"""The table of views. A view is the two panes beside the values, and what arrows do in them."""

from collections.abc import Callable
from typing import NamedTuple

from bellman_tui.render.scene import Draw, Scene
from bellman_tui.render.views import backup, convergence, episodes, gammas, matrix, policy

# Moves the selection itself, or returns the name of the key that does what the arrow means.
Arrow = Callable[[Scene, int, int], str | None]


class View(NamedTuple):
    title: str
    about: str
    upper: Draw
    lower: Draw
    arrow: Arrow
    keys: tuple[str, ...] = ()  # for the footer, besides the stepping keys
    upper_rows: int = 100  # the most that the upper pane can use
    lower_columns: int = 0  # the least that the lower pane needs


VIEWS = {
    "backup": View(
        "Backup",
        "The selected state's backup diagram and the terms of its equation.",
        backup.diagram_panel,
        backup.equation_panel,
        backup.arrow,
        ("p", "r", "g", "m", "o", "2", "f", "v", "t", "a"),
    ),
    "matrix": View(
        "Matrix",
        "V = R + γPV with its numbers, and its direct solution.",
        matrix.solution_panel,
        matrix.matrix_panel,
        matrix.arrow,
        ("=", "N", "v", "x", "1"),
        upper_rows=9,
        lower_columns=64,
    ),
    "convergence": View(
        "Convergence",
        "How fast the sweeps close in, and what the other orders would cost.",
        convergence.facts_panel,
        convergence.plot_panel,
        convergence.arrow,
        ("B", "c", "g", "s", "1"),
        upper_rows=8,
    ),
    "gammas": View(
        "γ",
        "The scenario at several discounts, and exactly where the best actions change.",
        gammas.map_panel,
        gammas.side_by_side_panel,
        gammas.arrow,
        ("<", ">", "G", "g", "1"),
    ),
    "episodes": View(
        "Episodes",
        "Returns from the selected state, or the learning curves of a sampled method.",
        episodes.upper_panel,
        episodes.lower_panel,
        backup.scroll,
        ("c", "a", "R", "1"),
    ),
    "policy": View(
        "Policy",
        "What the policy costs against the optimum, and why not another action.",
        policy.why_not_panel,
        policy.cost_panel,
        policy.arrow,
        ("c", "i", "p", "e", "1"),
    ),
}
