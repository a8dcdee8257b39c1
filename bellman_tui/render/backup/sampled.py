"""The equation pane's lines for a sampled backup: target, error, and old → new."""

from bellman_tui.explain.expression import (
    Equation,
    Numeral,
    Product,
    Result,
    Role,
    Sign,
    Spelling,
    gamma_numeral,
    one_step,
    reward_numeral,
)
from bellman_tui.explain.samples import error_working, step_working, target_working
from bellman_tui.explain.working import left_side
from bellman_tui.locale import _, ngettext, pgettext
from bellman_tui.render.backup.formula import coloured
from bellman_tui.render.backup.writer import Writer
from bellman_tui.render.canvas.message import styled
from bellman_tui.render.canvas.text import Line, aligned, joined, line_width, shorten
from bellman_tui.render.numbers import rough
from bellman_tui.render.scene import Scene, prose

_APART = "    "
_NAME_WIDTH = 16
_WIDTH_FOR_LONG_FOOTNOTE = 65
_WIDTH_FOR_ROOMY_BATCH = 71


def title(scene: Scene) -> Line:
    return [(_("Update: {method}").format(method=scene.method_title), "")]


def update_lines(scene: Scene, width: int) -> list[Line]:
    """The method's rule, and then the same with this update's numbers."""
    update = scene.update
    assert update
    writer = Writer(scene.numbers, result_style="dim")
    role = Role(scene.frame.estimate.kind)
    gamma = scene.settings.gamma
    target = update.target(gamma)
    to_target = target_working(update.rewards, gamma, update.future, target)
    to_error = error_working(target, update.old, role)
    lines = [
        styled(_("target {working}"), "dim", working=writer.line(to_target)),
        styled(_("error {working}"), "dim", working=writer.line(to_error)),
    ]
    on_one_line = joined(lines, _APART)
    if line_width(on_one_line) <= width:
        lines = [on_one_line]
    if update.alpha is not None:
        error = float(to_error.answer.value)
        step = step_working(update.old, update.alpha, error, update.new, role)
        left = left_side(scene.tree, shorten(scene.name, _NAME_WIDTH))
        line = writer.line(Equation(left, step, Sign.BECOMES))
        with_alpha = [*line, (f"{_APART}α {scene.numbers.given(update.alpha)}", "accent")]
        lines.append(with_alpha if line_width(with_alpha) <= width else line)
    return prose([coloured(scene.update_rule), *lines], width)


def footnote(scene: Scene, width: int) -> Line:
    """What the update changed, beside what the full backup would give."""
    update = scene.update
    assert update
    value = scene.numbers.value
    if width >= _WIDTH_FOR_LONG_FOOTNOTE:
        message = _("the full expected backup would give {value}")
    else:
        message = _("full backup {value}")
    full = styled(message, "dim", value=[(value(scene.tree.root.value), "bold")])
    if update.alpha is None:
        return full
    change = [(f"{value(update.old)} → {value(update.new)}", "bold")]
    return joined([change, full], "; ")


def batch_lines(scene: Scene, width: int, height: int) -> list[Line]:
    """DQN's batch: as many samples as fit, the rest summed, and their mean loss."""
    batch = scene.batch
    assert batch
    count = len(batch.pair)
    listed = min(count, max(height - 2, 1))  # between the heading and the summary
    next_value = "Q_t(s′,a*)" if batch.double else "max Q_t"
    target = pgettext("column heading", "target")
    loss = pgettext("column heading", "loss")
    headings = ["s", "a", "s′", "r", next_value, "1−done", "", target, "Q(s,a)", loss]
    rows = [[(heading, "dim") for heading in headings]]
    rows += [_sample_row(scene, sample, max(width // 12, 5)) for sample in range(listed)]

    summary = []
    if left_out := count - listed:
        message = ngettext("{count} more row adds {loss}", "{count} more rows add {loss}", left_out)
        summary.append(
            styled(message, "dim", count=left_out, loss=rough(batch.loss[listed:].sum()))
        )
    mean = [(rough(batch.loss.mean()), "bold")]
    summary.append(styled(_("mean loss of {count} ≈ {loss}"), "dim", count=count, loss=mean))
    gap = 2 if width >= _WIDTH_FOR_ROOMY_BATCH else 1
    return [*aligned(rows, "<<<>", gap), joined(summary, "; ")]


def _sample_row(scene: Scene, sample: int, name_width: int) -> Line:
    batch = scene.batch
    assert batch
    mdp = scene.mdp
    pair = batch.pair[sample]
    state = mdp.states[mdp.pair_state[pair]]
    names = [state, mdp.action_name(pair), mdp.next_name(batch.outcome[sample])]

    reward = reward_numeral(batch.reward[sample])
    after = Numeral(batch.after[sample], Spelling.VALUE)
    going_on = Numeral(int(batch.going_on[sample]), Spelling.GIVEN)
    target = Numeral(batch.target[sample], Spelling.VALUE)
    working = one_step(reward, gamma_numeral(scene.settings.gamma), Product(after, going_on))
    writer = Writer(scene.numbers)
    return [
        *((shorten(name, name_width), "") for name in names),
        (writer.digits(reward), "r"),
        (writer.digits(after), "v"),
        (writer.digits(going_on), ""),
        (writer.relation(Result(working, target)), "dim"),
        (writer.digits(target), "bold"),
        (scene.numbers.value(batch.prediction[sample]), "q"),
        (rough(batch.loss[sample]), ""),
    ]
