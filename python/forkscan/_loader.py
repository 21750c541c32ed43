"""Shuffled batches from a dataset."""

import inspect
import math
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import DataLoader

from . import _core
from ._batches import BagBatch, Batch, PaddedBatch
from ._checks import one_of, path_text, switch, whole_number
from ._columns import BOARD_COLUMNS, FEATURE_SIZES, Array, Columns, boards_in, concatenate, feature_names, take
from ._dataset import Dataset
from ._errors import UsageError, UsageTypeError
from ._ranks import rank_and_world_size
from ._resumable import Resumable, Settings, Worker, this_worker
from ._shuffle import Fill, Mark, Order, share_of


class Loader(Resumable[Batch]):
    """Gives whole batches. Iterate over it, or hand it to `DataLoader(loader, batch_size=None, num_workers=N)`.

    Each row comes once an epoch, over all workers and ranks, and every rank gets the same number of batches.
    Feature sets that the dataset lacks are computed from its positions; with `recompute`, all are.
    A `width` fixes W, and a position with more active features is then an error. Else W is each batch's own.
    `rank` and `world_size` default to those of `torch.distributed`, when the loader is made.
    """

    _FORMAT = "forkscan Loader 1"

    def __init__(
        self,
        dataset: Dataset | str | os.PathLike[str],
        features: str | Iterable[str] = "forks",
        *,
        batch_size: int = 16384,
        layout: Literal["padded", "bags"] = "padded",
        width: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        endless: bool = False,
        recompute: bool = False,
        buffer_rows: int = 1 << 18,
        rank: int | None = None,
        world_size: int | None = None,
    ) -> None:
        super().__init__()
        self._rank, self._ranks = rank_and_world_size(rank, world_size)
        self._sets = feature_names(features)
        if not self._sets:
            raise UsageError(f"features must name a set; choose from {', '.join(FEATURE_SIZES)}")
        self._batch_size = whole_number("batch_size", batch_size, 1)
        self._layout = one_of("layout", layout, ("padded", "bags"))
        self._width = None if width is None else whole_number("width", width, 1, 2**31 - 1)
        self._shuffle, self._seed = switch("shuffle", shuffle), whole_number("seed", seed, 0)
        self._endless, self._recompute = switch("endless", endless), switch("recompute", recompute)
        if isinstance(buffer_rows, float) and buffer_rows >= 1:  # Such as a part of the dataset's length, or infinity.
            buffer_rows = math.ceil(min(buffer_rows, 2**62))
        self._buffer_rows = whole_number("buffer_rows", buffer_rows, 1)
        self._dataset = dataset if isinstance(dataset, Dataset) else Dataset(path_text("dataset", dataset))
        if self._ranks > max(len(self._dataset), 1):
            raise UsageError(f"{len(self._dataset)} rows cannot feed a world_size of {self._ranks}")
        self._stored = [] if recompute else [name for name in self._sets if name in self._dataset.features]

    @property
    def size(self) -> int:
        """The number of inputs. Each set's indices follow those of the sets named before it."""
        return sum(FEATURE_SIZES[name] for name in self._sets)

    def __len__(self) -> int:
        """The batches that this rank gets in an epoch. Workers add a few, which `len(DataLoader(...))` counts."""
        if self._endless:
            raise UsageTypeError("an endless loader has no length")
        # A DataLoader passes this length on as its own, and trainers stop there. It tells nothing of its workers.
        frame = inspect.currentframe()
        caller = frame.f_back.f_locals.get("self") if frame and frame.f_back else None
        workers = max(caller.num_workers, 1) if isinstance(caller, DataLoader) else (this_worker() or Worker()).workers
        return sum(self._order(0, Worker(number, workers)).share.batches for number in range(workers))

    def __bool__(self) -> bool:
        return True

    def _marked_batches(self, epoch: int, worker: Worker, after: object) -> Iterator[tuple[Batch, object]]:
        """A mark counts the epochs that an endless loader has finished, and the batches since."""
        if self._endless and len(self._dataset) < (streams := self._ranks * worker.workers):
            raise UsageError(f"{len(self._dataset)} rows cannot feed {streams} endless streams")
        start: dict[str, Any] = after if isinstance(after, dict) else {"passes": 0, "batches": 0, "buffer": []}
        passes, done, buffer = start["passes"], start["batches"], Mark(*start["buffer"])
        while True:
            for batch, batches, mark in self._batches(self._order(epoch + passes, worker), done, buffer):
                yield batch, {"batches": batches, "buffer": list(mark), "passes": passes}
            if not self._endless:
                return
            passes, done, buffer = passes + 1, 0, Mark()

    def _settings(self) -> Settings:
        return {
            "rows": len(self._dataset),
            "dataset": self._dataset._fingerprint,
            "features": "+".join(self._sets),
            "batch_size": self._batch_size,
            "layout": self._layout,
            "width": self._width,
            "shuffle": self._shuffle,
            "seed": self._seed,
            "endless": self._endless,
            "recompute": self._recompute,
            "buffer_rows": self._buffer_rows,
            "rank": self._rank,
            "world_size": self._ranks,
        }

    def _order(self, epoch: int, worker: Worker) -> Order:
        share = share_of(len(self._dataset), self._batch_size, self._rank, self._ranks, *worker)
        return Order(self._dataset._starts, share, (self._seed, epoch) if self._shuffle else None, self._buffer_rows)

    def _batches(self, order: Order, done: int, start: Mark) -> Iterator[tuple[Batch, int, Mark]]:
        """Each comes with the number of batches given so far, and the mark from which to find the next."""
        buffer: Columns = {}
        for fill in order.fills(start):
            if fill.batches.stop <= done:
                continue
            parts = [self._left_over(buffer, fill)] if len(fill.kept) else []
            buffer = {}  # Frees it before the next is read.
            parts += [self._with_counts(self._dataset._read(*span, self._columns())) for span in fill.spans]
            buffer = {**concatenate(parts), "row": fill.rows}
            del parts
            for number in range(max(fill.batches.start, done), fill.batches.stop):
                yield self._batch(buffer, fill.places_of(number)), number + 1, fill.mark

    def _columns(self) -> list[str]:
        stored = [f"features/{name}/{part}" for name in self._stored for part in ("offsets", "indices")]
        return [*BOARD_COLUMNS, "labels/score", "labels/result", *stored]

    def _left_over(self, buffer: Columns, fill: Fill) -> Columns:
        if buffer:
            return take({path: values for path, values in buffer.items() if path != "row"}, fill.kept)
        return self._with_counts(self._dataset._gather(fill.rows[: len(fill.kept)], self._columns()))

    @staticmethod
    def _with_counts(part: Columns) -> Columns:
        return {**part, "piece_count": boards_in(part).piece_counts()}

    def _batch(self, buffer: Columns, rows: NDArray[np.int64]) -> Batch:
        stored = [
            (buffer[f"features/{name}/offsets"], buffer[f"features/{name}/indices"]) if name in self._stored else None
            for name in self._sets
        ]
        them = buffer["positions/turn"][rows].astype(np.float32)[:, None]
        outcome = (_label(buffer["labels/result"][rows], _core.no_result) + 1) / 2
        labels = (
            outcome,
            _label(buffer["labels/score"][rows], _core.no_score),
            buffer["piece_count"][rows].astype(np.int64),
        )
        if self._layout == "padded":
            views = boards_in(buffer).tables(self._sets, stored, rows, self._width or 0)
            return PaddedBatch(*map(torch.from_numpy, (1 - them, them, *views, *labels)))
        white, black, offsets = boards_in(buffer).bags(self._sets, stored, rows)
        arrays = 1 - them, them, white, black, *labels, offsets[:-1].astype(np.int32), buffer["row"][rows]
        return BagBatch(*map(torch.from_numpy, arrays))


def _label(stored: Array, none: int) -> Array:
    return np.where(stored == none, np.float32("nan"), stored.astype(np.float32))[:, None]
