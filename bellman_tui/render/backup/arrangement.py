"""Which cards the backup diagram has room for, and the column of each."""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from bellman_tui.explain.nodes import Node, on_path
from bellman_tui.explain.tree import Window
from bellman_tui.render.backup.cards import Card, Detail, Labels

_GAP = 2  # the least between two cards
_WIDEST_GAP = 12
_OPEN_FAMILY_GAP = 4
_NARROWEST_CARD = 5  # with its gap
_FEWEST_CARDS = 2  # one branch, and the rest


@dataclass
class Placed:
    """A card with the column of its wire, and the cards that hang from it."""

    card: Card
    family: list["Placed"] = field(default_factory=list)
    x: int = 0

    @property
    def start(self) -> int:
        """The card's first column."""
        return self.x - self.card.left

    def shift(self, columns: int) -> None:
        self.x += columns
        for child in self.family:
            child.shift(columns)


def by_level(family: list[Placed]) -> list[list[Placed]]:
    """These cards, then their children, and so on down."""
    if not family:
        return []
    children = [child for placed in family for child in placed.family]
    return [family, *by_level(children)]


def middle(family: list[Placed]) -> int:
    return (family[0].x + family[-1].x) // 2


class _Look(NamedTuple):
    """The detail of the cards at the window's first level and at its second, which then repeat."""

    first: Detail
    second: Detail

    def detail(self, level: int) -> Detail:
        return self[level % 2]

    def outdoes(self, other: "_Look") -> bool:
        return self != other and self.first >= other.first and self.second >= other.second


def arrange(labels: Labels, window: Window, width: int, height: int) -> list[Placed]:
    """The cards below the window's top. Of the looks that are low enough, it folds least."""
    arrangements = [
        _Arranger(labels, window.depth, look, width).family(window.top, level=0, under=None)
        for look in _fullest_looks(labels, window, height)
    ]
    return max(arrangements, key=lambda family: _merit(family, width))


def _fullest_looks(labels: Labels, window: Window, height: int) -> list[_Look]:
    """The looks that fit the height and that no other such look outdoes, the most even first."""
    samples = [branches[0] for branches in labels.tree.levels(window) if branches]

    def fits(look: _Look) -> bool:
        cards = [labels.card(sample, look.detail(level)) for level, sample in enumerate(samples)]
        return 1 + sum(len(card.lines) + 1 for card in cards) <= height

    looks = [_Look(first, second) for first, second in product(reversed(Detail), repeat=2)]
    fitting = list(filter(fits, looks))
    fullest = [look for look in fitting if not any(other.outdoes(look) for other in fitting)]
    return sorted(fullest, key=min, reverse=True) or [_Look(Detail.PACKED, Detail.PACKED)]


def _merit(family: list[Placed], width: int) -> tuple[bool, list[int]]:
    """Whether it fits the width, and how many cards of each level are not folded."""
    levels = [[placed.card for placed in level] for level in by_level(family)]
    fits = all(_span([card.width for card in cards]) <= width for cards in levels)
    return fits, [sum(not card.node.is_rest for card in cards) for cards in levels]


@dataclass
class _Arranger:
    """Places cards in one look. Levels count from 0, just below the window's top."""

    labels: Labels
    depth: int
    look: _Look
    width: int

    def family(self, parent: Node, level: int, under: int | None) -> list[Placed]:
        """The parent's children, below the column `under` or else across the whole width.

        All their families are shown side by side if they fit, and else only the open one.
        """
        cards = self._folded_to_fit(parent, level)
        if self._may_fit_unfolded(cards, level):
            family = [self._unfolded(card, level) for card in cards]
            widths = [_pack(placed) for placed in family]
            if _span(widths) <= self.width:
                self._line_up(family, widths, under)
                return family
        family = [Placed(card, x=card.left) for card in cards]
        self._line_up(family, [card.width for card in cards], under)
        for placed in family:
            node = placed.card.node
            if level + 1 < self.depth and on_path(node, self.labels.tree.open):
                placed.family = self.family(node, level + 1, under=placed.x)
        return family

    def _cards(self, parent: Node, level: int, most: int | None = None) -> list[Card]:
        detail = self.look.detail(level)
        branches = self.labels.tree.branches(parent, most)
        return [self.labels.card(branch, detail) for branch in branches]

    def _folded_to_fit(self, parent: Node, level: int) -> list[Card]:
        branches = self.labels.tree.branches(parent)
        if not branches:
            return []
        first = self.labels.card(branches[0], self.look.detail(level))
        hopeful = self.width // (first.width + _GAP) + 2  # the others may be narrower
        count = min(len(branches), hopeful)
        cards = self._cards(parent, level, count)
        while count > _FEWEST_CARDS and _span([card.width for card in cards]) > self.width:
            count -= 1
            cards = self._cards(parent, level, count)
        return cards

    def _may_fit_unfolded(self, cards: list[Card], level: int) -> bool:
        """A quick test, which saves making the cards of families that are far too wide."""
        count = sum(self._count_abreast(card.node, level) for card in cards)
        return count * _NARROWEST_CARD <= self.width

    def _count_abreast(self, node: Node, level: int) -> int:
        """At least how many cards would stand side by side below this node."""
        if level + 1 == self.depth:
            return 0
        branches = self.labels.tree.branches(node)
        further_down = sum(self._count_abreast(branch.node, level + 1) for branch in branches)
        return max(node.branches, further_down)

    def _unfolded(self, card: Card, level: int) -> Placed:
        if level + 1 == self.depth:
            return Placed(card)
        children = self._cards(card.node, level + 1)
        return Placed(card, [self._unfolded(child, level + 1) for child in children])

    def _line_up(self, family: list[Placed], widths: list[int], under: int | None) -> None:
        if under is None or not family:
            _spread(family, widths, self.width)
            return
        needed = min(_span(widths, _OPEN_FAMILY_GAP), self.width)
        _spread(family, widths, needed)
        columns = max(min(under - middle(family), self.width - needed), 0)
        for placed in family:
            placed.shift(columns)


def _pack(placed: Placed) -> int:
    """Place a card and all below it from column 0, and return the width that they take."""
    card, family = placed.card, placed.family
    placed.x = card.left
    if not family:
        return card.width
    widths = [_pack(child) for child in family]
    card_right = card.width - card.left
    if len(family) == 1:  # an only child hangs straight below
        [child] = family
        child_right = widths[0] - child.x
        placed.x = max(card.left, child.x)
        child.shift(placed.x - child.x)
        return placed.x + max(card_right, child_right)
    width = max(card.width, _span(widths))
    _spread(family, widths, width)
    placed.x = min(max(middle(family), card.left), width - card_right)
    return width


def _span(widths: list[int], gap: int = _GAP) -> int:
    return sum(widths) + gap * (len(widths) - 1)


def _spread(family: list[Placed], widths: list[int], width: int) -> None:
    """Move cards that all start at column 0 apart, evenly spaced and centred in `width`."""
    even_gap = (width - sum(widths)) // max(len(widths), 1)
    gap = max(min(even_gap, _WIDEST_GAP), _GAP)
    start = max((width - _span(widths, gap)) // 2, 0)
    for placed, placed_width in zip(family, widths, strict=True):
        placed.shift(start)
        start += placed_width + gap
