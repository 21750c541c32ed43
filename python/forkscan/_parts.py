"""Going through rows a part at a time, on several threads: all of them, or a balanced sample."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from . import _core
from ._columns import Array
from ._flat import CHECKED_PATHS, Part, concept_cells

PART_ROWS = 4 * _core.rows_per_chunk
# One thread writes what these make, and more of them would only take memory.
MOST_THREADS = 8

Item = TypeVar("Item")
Made = TypeVar("Made")


class InParts(ABC):
    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _paths(self) -> list[str]:
        """Those of all its columns."""

    @abstractmethod
    def _part(self, begin: int, end: int, paths: Sequence[str]) -> Part:
        """It may be called from any thread."""


@dataclass(frozen=True)
class Balance:
    test: str
    seed: int
    max_rows: int | None


def _in_order(work: Callable[[Item], Made], items: Iterable[Item]) -> Generator[Made, None, None]:
    """Like `map`, on several threads. Unlike an executor's, it runs only a little ahead."""
    threads = min(_core.usable_cores(), MOST_THREADS)
    pool = ThreadPoolExecutor(threads, "forkscan")
    begun: deque[Future[Made]] = deque()
    try:
        for item in items:
            begun.append(pool.submit(work, item))
            if len(begun) > threads:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        # A reader may drop its stream anywhere, even on one of these threads, which could not wait for itself.
        pool.shutdown(wait=False, cancel_futures=True)


def _sides(part: Part, test: str) -> list[Array]:
    """The rows where the test holds, and those where it does not. A null is on neither side."""
    [(_, verdicts)] = concept_cells(part, part.checked(), {"": test})
    known = True if verdicts.known is None else verdicts.known
    return [np.flatnonzero(verdicts.values & known), np.flatnonzero(~verdicts.values & known)]


def map_parts(
    rows: InParts, paths: Sequence[str], work: Callable[[Part], Made], balance: Balance | None = None
) -> Generator[Made, None, None]:
    """What `work` makes of each part, in the order of the rows."""
    starts = range(0, len(rows), PART_ROWS)

    def read(start: int, paths: Sequence[str]) -> Part:
        return rows._part(start, min(start + PART_ROWS, len(rows)), paths)

    if balance is None:
        yield from _in_order(lambda start: work(read(start, paths)), starts)
        return

    # The test is made twice, first to count and then to draw, so that nothing has to be kept for each row.
    counts = [0, 0]
    for sides in _in_order(lambda start: _sides(read(start, CHECKED_PATHS), balance.test), starts):
        counts = [count + len(side) for count, side in zip(counts, sides, strict=True)]
    each = min(counts) if balance.max_rows is None else min(*counts, balance.max_rows // 2)
    draws = [_core.Draw(each, count, balance.seed, salt) for salt, count in enumerate(counts)]

    def judged(start: int) -> tuple[Part, list[Array]]:
        part = read(start, paths)
        return part, _sides(part, balance.test)

    def drawn(part: Part, sides: list[Array]) -> Part:
        taken = [side[draw.next(len(side))] for draw, side in zip(draws, sides, strict=True)]
        return part.only(np.sort(np.concatenate(taken)))

    yield from _in_order(work, (drawn(part, sides) for part, sides in _in_order(judged, starts)))
