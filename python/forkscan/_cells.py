"""The kinds of column that a flat table has. They are laid out as Arrow's are, and need only NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ._columns import Array


@dataclass(frozen=True)
class Numbers:
    """Or booleans. `known` is None in a column that can have no null."""

    values: Array
    known: NDArray[np.bool_] | None = None

    def __getitem__(self, row: int) -> object:
        return self.values[row].item() if self.known is None or self.known[row] else None


@dataclass(frozen=True)
class Texts:
    """UTF-8, end to end. An empty one is null."""

    offsets: Array
    letters: NDArray[np.uint8]

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        encoded = [text.encode() for text in texts]
        return cls(np.cumsum([0, *map(len, encoded)]), np.frombuffer(b"".join(encoded), np.uint8))

    def __getitem__(self, row: int) -> object:
        return self.letters[self.offsets[row] : self.offsets[row + 1]].tobytes() or None


@dataclass(frozen=True)
class Words(Texts):
    """Lists of words, with spaces between them."""


@dataclass(frozen=True)
class Choices:
    """For each row one of a few texts. A code of -1 is null."""

    codes: Array
    texts: Sequence[str]

    def __getitem__(self, row: int) -> object:
        return self.texts[self.codes[row]] if self.codes[row] >= 0 else None


@dataclass(frozen=True)
class Lists:
    offsets: Array
    items: Numbers | Choices


Cells = Numbers | Texts | Choices | Lists
