"""The backup view: the diagram and the equation."""

from bellman_tui.render.backup.diagram import diagram_panel
from bellman_tui.render.backup.equation import equation_panel
from bellman_tui.render.scene import Scene
from bellman_tui.workbench import cursor

__all__ = ["arrow", "diagram_panel", "equation_panel", "scroll"]


def arrow(scene: Scene, right: int, down: int) -> None:
    move = cursor.in_diagram if scene.display.pane == 1 else cursor.in_equation
    scene.workbench.cursor = move(scene.tree, right, down)


def scroll(scene: Scene, right: int, down: int) -> None:
    x, y = scene.display.scroll
    scene.display.scroll = x + 4 * right, y + down


def next_row(scene: Scene, down: int) -> None:
    scene.workbench.select(min(max(scene.state + down, 0), scene.mdp.size - 1))
