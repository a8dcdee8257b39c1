"""The options that several commands share. Those of the settings are made from their table."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from bellman_tui.locale import N_, _
from bellman_tui.model.errors import InputError
from bellman_tui.model.settings import SETTINGS, Scope, Setting, Settings

if TYPE_CHECKING:
    from bellman_tui.model.scenario import Scenario

Decorator = Callable[[Any], Any]


class Option(click.Option):
    """An option whose help is translated when it is shown, with a `note` and its `usual` value."""

    def __init__(
        self, *arguments: Any, note: str = "", usual: object = None, **details: Any
    ) -> None:
        super().__init__(*arguments, **details)
        self.sentences = [sentence for sentence in (self.help, note) if sentence]
        self.usual = usual

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        sentences = [_(sentence) for sentence in self.sentences]
        if self.usual is not None:
            sentences.append(_("The default is {value}.").format(value=self.usual))
        self.help = " ".join(sentences)
        return super().get_help_record(ctx)


class MethodOption(Option):
    """`--method`, which lists the table of methods. That needs NumPy, so it waits for `--help`."""

    def __init__(self, *arguments: Any, learning: bool | None = None, **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.learning = learning

    def make_metavar(self, ctx: click.Context) -> str:
        from bellman_tui.workbench.methods.table import METHODS, names_of_methods

        return "|".join(METHODS if self.learning is None else names_of_methods(self.learning))


def option(*names: str, **details: Any) -> Decorator:
    return click.option(*names, cls=Option, **details)


def method(**details: Any) -> Decorator:
    return click.option("--method", cls=MethodOption, help=SETTINGS["method"].help, **details)


def combined(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def settings_of(scope: Scope, **usual: object) -> Decorator:
    """An option for each setting of this scope. `usual` gives the command's own defaults."""
    decorators = []
    for name, setting in SETTINGS.items():
        if setting.scope is not scope:
            continue
        # What every run reads depends on the scenario, so no default is named for it.
        default = None if scope is Scope.EVERY_RUN else getattr(Settings(), name)
        flag = "--" + name.replace("_", "-")
        decorators.append(
            option(
                flag,
                metavar=_choices(setting),
                help=setting.help,
                note=setting.option_note,
                usual=usual.get(name, default),
            )
        )
    return combined(*decorators)


def _choices(setting: Setting) -> str:
    return "|".join(filter(None, [*setting.words, setting.placeholder]))


parameters = combined(
    option(
        "--set",
        "assignments",
        multiple=True,
        metavar="NAME=VALUE",
        help=N_("Set a scenario's parameter, for this run."),
    ),
    option("--encoding", metavar="NAME", help=N_("The encoding of your files, such as gbk.")),
)
settings = combined(
    settings_of(Scope.EVERY_RUN),
    option("--initial", metavar="NUMBER|FILE", help=N_("The values that sweeps start from.")),
    parameters,
)
sampling = combined(
    settings_of(Scope.SAMPLING),
    option("--experience", metavar="FILE", help=N_("Replay the moves of this CSV file.")),
)
sweeps = option(
    "--sweeps", type=click.IntRange(0), metavar="K", help=N_("Use the values after K sweeps.")
)
as_json = option("--json", "as_json", is_flag=True, help=N_("Print JSON."))
exact = option("--exact", is_flag=True, help=N_("Work in fractions (small models)."))


def load_scenario(source: str, options: dict[str, Any]) -> "Scenario":
    """Open the scenario. It takes `--set` out of the options, which leaves the settings."""
    from bellman_tui.formats.load import load

    parameters = {}
    for assignment in options.pop("assignments"):
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(_("--set takes NAME=VALUE, not '{text}'").format(text=assignment))
        parameters[name.strip()] = value
    if "encoding" in parameters:
        raise InputError(_("the encoding is not a parameter; give it with --encoding"))
    return load(source, encoding=options["encoding"], **parameters)
