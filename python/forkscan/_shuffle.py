"""Which rows each stream of an epoch reads, and in which order. A stream is one worker of one rank.

Reading single rows is far too slow, so chunks are shuffled, and then the rows of a buffer of chunks. The rows that
are too few for a batch stay for the next buffer.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._dataset import CHUNK_ROWS, MOST_OPEN_FILES

Span = tuple[int, int]


def chunk_order(shard_starts: Sequence[int], seed: Sequence[int] | None, begin: int, end: int) -> Iterator[Span]:
    """Rows `begin` to `end` of an order of all the chunks. It mixes a few shards at a time, which bounds the memory
    and the open files whatever the dataset's size. Without a seed it is the dataset's own order."""
    shards = list(pairwise(shard_starts))
    if seed is not None:
        shards = [shards[at] for at in np.random.default_rng([*seed, 0]).permutation(len(shards))]
    done = 0
    for first in range(0, len(shards), MOST_OPEN_FILES):
        window = shards[first : first + MOST_OPEN_FILES]
        rows = sum(stop - start for start, stop in window)
        if done + rows <= begin or done >= end:
            done += rows
            continue
        starts = np.concatenate([np.arange(start, stop, CHUNK_ROWS) for start, stop in window])
        stops = np.concatenate(
            [np.minimum(np.arange(start, stop, CHUNK_ROWS) + CHUNK_ROWS, stop) for start, stop in window]
        )
        order = (
            np.arange(len(starts))
            if seed is None
            else np.random.default_rng([*seed, 1, first]).permutation(len(starts))
        )
        sizes = (stops - starts)[order]
        skipped = int(np.searchsorted(sizes.cumsum(), begin - done, side="right"))
        done += int(sizes[:skipped].sum())
        for at in order[skipped:]:
            if done >= end:
                return
            start, size = int(starts[at]), int(stops[at] - starts[at])
            yield start + max(begin - done, 0), start + min(end - done, size)
            done += size


@dataclass(frozen=True)
class Share:
    """One stream's rows of the order of all chunks."""

    stream: int
    begin: int
    end: int
    batches: int
    batch_size: int

    def rows_before(self, batch: int) -> int:
        """Batches are full as long as a row is left for each later one. The last takes the rest."""
        rows = self.end - self.begin
        return rows if batch >= self.batches else min(batch * self.batch_size, rows - (self.batches - batch))


def _part_of(rows: int, part: int, parts: int) -> Span:
    return rows * part // parts, rows * (part + 1) // parts


def share_of(rows: int, batch_size: int, rank: int, ranks: int, worker: int, workers: int) -> Share:
    """All ranks get the same number of batches, so that none waits for a step that the others never take."""
    stream, streams = rank * workers + worker, ranks * workers
    begin, end = _part_of(rows, stream, streams)
    batches = -(-rows // (streams * batch_size))
    if batches <= rows // streams:
        return Share(stream, begin, end, batches, batch_size)

    # Some streams have fewer rows than that. So each row is a batch, but for a rank's one row more than the others'.
    rank_begin, rank_end = _part_of(rows, rank, ranks)
    if rank_end - rank_begin == rows // ranks:
        return Share(stream, begin, end, end - begin, 1)
    begin, end = (rank_begin + bound for bound in _part_of(rows // ranks, worker, workers))
    return Share(stream, begin, rank_end if worker == workers - 1 else end, end - begin, 1)


class Mark(NamedTuple):
    """The moment before a buffer is filled."""

    batches: int = 0  # Given so far.
    rows_read: int = 0
    dice: str = ""  # The generator's state; empty for a new one.


@dataclass(frozen=True, eq=False)
class Fill:
    """One buffer: what the one before has left, and then some chunks."""

    kept: NDArray[np.int64]  # Places in the buffer before.
    spans: list[Span]
    rows: NDArray[np.int64]  # For each place, its row in the dataset.
    places: NDArray[np.int64]  # In the order in which they are given.
    batches: range
    share: Share
    mark: Mark  # Before the oldest of its rows was read.

    def places_of(self, batch: int) -> NDArray[np.int64]:
        first, begin, end = map(self.share.rows_before, (self.batches.start, batch, batch + 1))
        return self.places[begin - first : end - first]


def _dice_of(rng: np.random.Generator) -> str:
    state = rng.bit_generator.state
    return f"{state['state']['state']:x} {state['has_uint32']:x} {state['uinteger']:x}"


def _set_dice(rng: np.random.Generator, dice: str) -> None:
    state = dict(rng.bit_generator.state)
    state["state"]["state"], state["has_uint32"], state["uinteger"] = (int(part, 16) for part in dice.split())
    rng.bit_generator.state = state


def _take_spans(chunks: Iterator[Span], rows: int) -> list[Span]:
    spans = []
    for begin, end in chunks:
        spans.append((begin, end))
        if (rows := rows - (end - begin)) <= 0:
            break
    return spans


@dataclass(frozen=True)
class Order:
    """One stream's epoch, in row numbers alone."""

    shard_starts: Sequence[int]
    share: Share
    seed: tuple[int, int] | None  # With the epoch.
    buffer_rows: int

    def fills(self, start: Mark) -> Iterator[Fill]:
        """From a later mark, the rows that were waiting then are unknown, and stand as -1. They are gone by the fill
        that gave the mark. That is only a few fills on, as each keeps less than half of its rows."""
        share, batch, read = self.share, start.batches, start.rows_read
        chunks = chunk_order(self.shard_starts, self.seed, share.begin + read, share.end)
        rng = np.random.default_rng([*(self.seed or ()), 2, share.stream])
        if start.dice:
            _set_dice(rng, start.dice)
        kept = np.arange(read - share.rows_before(batch))
        rows, read_at = np.full(len(kept), -1), np.full(len(kept), batch)  # When each of the kept rows was read.
        marks: dict[int, Mark] = {}
        while batch < share.batches:
            marks[batch] = Mark(batch, read, _dice_of(rng))
            oldest = int(read_at.min(initial=batch))
            marks = {at: mark for at, mark in marks.items() if at >= oldest}
            spans = _take_spans(chunks, max(self.buffer_rows, share.rows_before(batch + 1) - share.rows_before(batch)))
            rows = np.concatenate([rows[kept], *(np.arange(*span) for span in spans)])
            read += len(rows) - len(kept)
            places = np.arange(len(rows)) if self.seed is None else rng.permutation(len(rows))
            end = bisect_right(range(share.batches + 1), read, key=share.rows_before) - 1
            yield Fill(kept, spans, rows, places, range(batch, end), share, marks[oldest])
            kept = places[share.rows_before(end) - share.rows_before(batch) :]
            read_at = np.append(read_at, batch)[np.minimum(kept, len(read_at))]
            batch = end
