"""A whole message whose placeholders have styles of their own."""

from string import Formatter

from bellman_tui.render.canvas.text import Line

_FORMATTER = Formatter()


def styled(message: str, style: str = "", /, *, key_style: str = "", **parts: object) -> Line:
    """Fill in a translated message, as `str.format` would.

        styled(_("now {value}"), "dim", value=[("0.5", "bold")])
        styled(_("Press {keys.back}."), keys=scene.keys, key_style="accent bold")

    A part that is a Line keeps its styles. Text and numbers take the message's, and so do keys,
    unless there is a `key_style`.
    """
    line: Line = []
    text = ""  # kept as one span, since a line may be wrapped wherever two spans meet
    for literal, field, specification, conversion in _FORMATTER.parse(message):
        text += literal
        if field is None:
            continue
        part, name = _FORMATTER.get_field(field, (), parts)
        if name == "keys" and key_style:
            part = [(part, key_style)]
        if isinstance(part, list):
            line += [(text, style), *part]
            text = ""
        else:
            text += format(_FORMATTER.convert_field(part, conversion), specification or "")
    line.append((text, style))
    return [(text, style) for text, style in line if text]
