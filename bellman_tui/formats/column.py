"""A column of text in which most cells repeat, so that work is done once for each distinct one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from bellman_tui.model.numbers import Array


def coder() -> dict[str, int]:
    """A dictionary that gives each new text the next number."""
    return defaultdict(count().__next__)


@dataclass(frozen=True)
class Column:
    """The cells of a column, as its distinct texts and a code for each row."""

    distinct: list[str]  # in order of first appearance
    codes: Array  # for each row, an index into `distinct`

    @staticmethod
    def of(cells: Iterable[str]) -> "Column":
        code = coder()
        codes = np.fromiter(map(code.__getitem__, cells), np.int32)
        return Column(list(code), codes)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return self.distinct[int(self.codes[row])]

    def __iter__(self) -> Iterator[str]:
        return map(self.distinct.__getitem__, self.codes.tolist())

    def first_row(self, text: str) -> int:
        """The first row that holds this text."""
        code = self.distinct.index(text)
        return int((self.codes == code).argmax())

    def spread(self, values: Sequence[Any], dtype: type) -> Array:
        """From a value for each distinct text, one for each row."""
        return np.asarray(np.array(values, dtype)[self.codes])

    def changed(self, change: Callable[[str], str]) -> "Column":
        """The column with every text changed. Texts that become equal share a code."""
        merged = Column.of(map(change, self.distinct))
        return Column(merged.distinct, merged.codes[self.codes])
