"""The table of views. A view is the two panes beside the values."""

from typing import NamedTuple

from bellman_tui.locale import N_
from bellman_tui.render.backup.diagram import diagram_panel
from bellman_tui.render.backup.equation import equation_panel
from bellman_tui.render.scene import Draw
from bellman_tui.render.views import convergence, episodes, gammas, matrix, policy


class View(NamedTuple):
    """What a view is called, and how its panes are drawn."""

    title: str
    hint: str  # its name in the footer
    help: str
    upper: Draw
    lower: Draw
    commands: tuple[str, ...] = ()  # for the footer, besides those that step
    upper_rows: int = 100  # the most that the upper pane can use
    lower_columns: int = 0  # the least that the lower pane needs


VIEWS = {
    "backup": View(
        N_("Backup"),
        N_("backup"),
        N_("Backup view: The selected state's backup diagram and the terms of its equation."),
        diagram_panel,
        equation_panel,
        (
            *("play", "reset", "gamma", "backup", "open", "matrix_view"),
            *("form", "show_q", "lessons", "method"),
        ),
    ),
    "matrix": View(
        N_("Matrix"),
        N_("matrix"),
        N_("Matrix view: V = R + γPV with its numbers, and its direct solution."),
        matrix.solution_panel,
        matrix.matrix_panel,
        ("solve_directly", "notation", "show_q", "exact", "backup_view"),
        upper_rows=9,
        lower_columns=64,
    ),
    "convergence": View(
        N_("Convergence"),
        N_("convergence"),
        N_("Convergence view: How fast the sweeps close in, and what the other orders would cost."),
        convergence.facts_panel,
        convergence.plot_panel,
        ("forward", "run", "gamma", "settings", "backup_view"),
        upper_rows=8,
    ),
    "gammas": View(
        N_("γ"),
        N_("γ"),
        N_("γ view: The scenario at several discounts, and exactly where the best actions change."),
        gammas.map_panel,
        gammas.side_by_side_panel,
        ("previous_switch", "next_switch", "discounts", "gamma", "backup_view"),
    ),
    "episodes": View(
        N_("Episodes"),
        N_("episodes"),
        N_(
            "Episodes view: Returns from the selected state, "
            "or the learning curves of a sampled method."
        ),
        episodes.upper_panel,
        episodes.lower_panel,
        ("run", "method", "rewards", "backup_view"),
    ),
    "policy": View(
        N_("Policy"),
        N_("policy"),
        N_("Policy view: What the policy costs against the optimum, and why not another action."),
        policy.why_not_panel,
        policy.cost_panel,
        ("run", "improve", "play", "edit", "backup_view"),
    ),
}
