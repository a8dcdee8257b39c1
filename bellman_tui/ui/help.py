"""The help page."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from bellman_tui.locale import N_, _
from bellman_tui.model.scenario import Scenario
from bellman_tui.render.canvas.alphabet import spell
from bellman_tui.render.canvas.theme import rich_style
from bellman_tui.ui.dialogs import Page

Rows = Sequence[tuple[str, str]]  # a key or a mark, and what it means

MARKS = [
    ("○ ●", N_("A state; an action")),
    ("[ ] ‹ ›", N_("The selected state; where the term under the cursor leads")),
    ("•", N_("Changed by the last step")),
    ("←↑→↓ ∘ +", N_("The best actions that make progress, or the policy's; stay; more than fit")),
    ("┄", N_("In a graph, a way that no best action, or none of the policy's, goes")),
    ("*", N_("A fresh value, already rewritten in this in-place sweep")),
    ("≈", N_("Rounding keeps the numbers shown from adding up exactly")),
    ("≈→", N_("The actions here are too close to tell; this one leads towards better states")),
    ("±", N_("Under a network's value, how far it is from V*")),
    ("Σ=", N_("The sum of the terms above")),
    ("↺ ∞ @", N_("A self-loop; a loop that makes values infinite; the agent")),
]


def help_page(scenario: Scenario, keys_by_group: Mapping[str, Rows], dark: bool) -> Page:
    """The scenario's story, then every key, then the marks."""

    def text(words: str, style: str = "") -> Text:
        return Text(spell(words), rich_style(style, "bar", dark))

    parts: list[RenderableType] = [text(scenario.title, "accent bold")]
    if scenario.description:
        parts.append(text(scenario.description))
    if scenario.source:
        parts.append(text(_("Source: {source}.").format(source=scenario.source)))
    for heading, rows in {**keys_by_group, N_("Marks"): MARKS}.items():
        table = Table.grid(padding=(0, 2))
        table.add_column(width=13, justify="right")
        table.add_column()
        for label, meaning in rows:
            table.add_row(text(label, "accent"), text(_(meaning)))
        parts += [Text(), text(_(heading), "bold"), table]
    return Page(_("Help"), Group(*parts))
