"""Batches straight from any input. The work is done in pipeline/stream/."""

import atexit
import json
import numbers
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from _forkscan_command import TABLE_SERVER_COMMAND

from . import _core
from ._batches import PaddedBatch
from ._checks import input_paths, switch, whole_number, wrong_type
from ._columns import FEATURE_SIZES, feature_names
from ._errors import DataError, UsageError
from ._program import Option, PathLike, with_refusals
from ._ranks import rank_and_world_size
from ._resumable import Resumable, Settings, Worker

_MOST_BAD_RECORDS_SHOWN = 10

_running: set[_core.StreamRun] = set()
_core.configure_table_server(TABLE_SERVER_COMMAND)


def _close(run: _core.StreamRun, seconds: float) -> None:
    """The garbage collector may call this while h5py is locked, and then the run's threads can end only later."""
    if run.close(seconds):
        _running.discard(run)


@atexit.register
def _end_threads() -> None:
    """They must not outlive the interpreter."""
    for run in list(_running):
        _close(run, 10)


def _texts_of(name: str, value: object) -> list[str]:
    """An option's values, as the command line would have them."""
    if value is None or isinstance(value, bool | np.bool_):
        return ["true"] if value else []
    if isinstance(value, str | numbers.Real):
        return [str(value)]
    if isinstance(value, list | tuple | np.ndarray):
        return [text for item in value for text in _texts_of(name, item)]
    raise wrong_type(name, value, "a number, a string, True, or a list")


def _weights_of(weights: object) -> list[float]:
    listed: list[Any] = list(weights) if isinstance(weights, Iterable) else [weights]
    if not listed or not all(isinstance(weight, numbers.Real) for weight in listed):
        raise wrong_type("weights", weights, "a number for each input")
    return [float(weight) for weight in listed]


class _Account:
    """What one iteration has read, and what it has warned of."""

    def __init__(self) -> None:
        self.counts: dict[str, Any] = {
            "read": 0,
            "dropped": Counter(),
            "skipped": Counter(),
            "notes": Counter(),
            "truncated": 0,
        }
        self._bad_records: set[str] = set()
        self._kinds: set[str] = set()

    def add_report(self, run: _core.StreamRun) -> None:
        tally, bad_records, notes = run.take_report()
        for name, more in json.loads(tally).items():
            self.counts[name] += more if name == "read" else Counter(more)
        for message in bad_records:
            if message not in self._bad_records and len(self._bad_records) < _MOST_BAD_RECORDS_SHOWN:
                self._bad_records.add(message)
                warnings.warn(f"{message}; the record is skipped", stacklevel=4)
        for kind in sorted(notes.keys() - self._kinds):
            warnings.warn(notes[kind], stacklevel=4)
        self._kinds |= notes.keys()

    def explain_no_rows(self, inputs: list[str]) -> None:
        if self.counts["skipped"] and not self.counts["read"]:
            raise DataError(f"{', '.join(inputs)}: has no usable record: {dict(self.counts['skipped'])}")
        warnings.warn(
            f"no position is left of the {self.counts['read']:,} that were read: {dict(self.counts['dropped'])}",
            stacklevel=4,
        )

    def add_truncated(self, rows: int, width: int) -> None:
        if rows and not self.counts["truncated"]:
            warnings.warn(f"rows are cut to the width of {width}; counts['truncated'] says how many", stacklevel=4)
        self.counts["truncated"] += rows


class Stream(Resumable[PaddedBatch]):
    """Reads, filters, shuffles and encodes any inputs of `extract` on `threads` threads, with no file in between.

    `options` are extract's filters and reading options, such as `drop_checks=True` or `preset="nnue-pytorch"`.
    `weights` are the inputs' shares of the rows; without them each row comes once in a pass.
    The batches depend on `seed` and `set_epoch`, and never on `threads`. docs/stream.md has the rest.
    """

    _FORMAT = "forkscan Stream 1"

    def __init__(
        self,
        inputs: PathLike | Iterable[PathLike],
        features: str | Iterable[str] = "forks",
        *,
        batch_size: int = 16384,
        seed: int = 0,
        threads: int = 1,
        endless: bool = False,
        shuffle: bool = True,
        weights: Iterable[float] | None = None,
        width: int | None = None,
        truncate: bool = False,
        buffer_rows: int = 1 << 20,
        rank: int | None = None,
        world_size: int | None = None,
        strict: bool | None = None,
        **options: Option,
    ) -> None:
        super().__init__()
        self._rank, self._ranks = rank_and_world_size(rank, world_size)
        # Files are opened again and again, and the program may change its folder meanwhile.
        self._inputs = [path if path == "-" else os.path.join(os.getcwd(), path) for path in input_paths(inputs)]
        options["seed"] = whole_number("seed", seed, 0, 2**64 - 1)
        self._keywords = [(name, _texts_of(name, value)) for name, value in with_refusals(options).items()]
        self._own_options: dict[str, Any] = {
            "features": feature_names(features),
            "batch_size": whole_number("batch_size", batch_size, 1, 2**31 - 1),
            "threads": whole_number("threads", threads, 1, 4096),
            "endless": switch("endless", endless),
            "shuffle": switch("shuffle", shuffle),
            "weights": [] if weights is None else _weights_of(weights),
            "width": 0 if width is None else whole_number("width", width, 1, 2**16),
            "truncate": switch("truncate", truncate),
            "buffer_rows": whole_number("buffer_rows", buffer_rows, 1, 2**31 - 1),
            "strict": None if strict is None else switch("strict", strict),
        }
        plan = self._make_plan()
        for message in plan.warnings():
            warnings.warn(message, stacklevel=2)
        self._width, self._has_pipe = plan.width(), plan.has_pipe()
        self._unused_plans = {os.getpid(): plan}  # Its open files are of no use to another process.
        self._account = _Account()

    @property
    def size(self) -> int:
        """The number of inputs. Each set's indices follow those of the sets named before it."""
        return sum(FEATURE_SIZES[name] for name in self._own_options["features"])

    @property
    def width(self) -> int:
        """Of `white` and `black`, in every batch."""
        return self._width

    @property
    def counts(self) -> dict[str, Any]:
        """Of the latest iteration: rows `read` and `truncated`, and by reason `dropped`, `skipped` and `notes`."""
        return {name: dict(count) if isinstance(count, dict) else count for name, count in self._account.counts.items()}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_unused_plans": {}}

    def _settings(self) -> Settings:
        return self._plan_settings | {"rank": self._rank, "world_size": self._ranks}

    def _normalize_settings(self, settings: Settings) -> Settings:
        # A state of release 1.1 may need these two options to get its rows, and was saved without them.
        normalized = {name: value for name, value in settings.items() if name != "keep-placeholder-zeros"}
        scales = normalized.get("score-scale")
        if isinstance(scales, dict) and set(scales.values()) == {1}:
            del normalized["score-scale"]
        return normalized

    def _make_plan(self) -> _core.StreamPlan:
        plan = _core.StreamPlan(self._inputs, self._keywords, self._own_options)
        self._plan_settings: Settings = json.loads(plan.settings())
        return plan

    def _start(self, epoch: int, worker: Worker, after: object) -> _core.StreamRun:
        settings = self._plan_settings
        if (plan := self._unused_plans.pop(os.getpid(), None)) is None:
            if self._has_pipe:
                raise UsageError("a pipe can be read only once, and only by the process that made the stream")
            plan = self._make_plan()
        if after is not None and self._plan_settings != settings:
            raise DataError(f"{', '.join(self._inputs)}: the inputs have changed since the state was saved")
        rank, ranks = self._rank * worker.workers + worker.number, self._ranks * worker.workers
        return _core.StreamRun(plan, epoch, rank, ranks, None if after is None else str(after))

    def _marked_batches(self, epoch: int, worker: Worker, after: object) -> Iterator[tuple[PaddedBatch, object]]:
        account = self._account = _Account()
        run = self._start(epoch, worker, after)
        for late in [other for other in list(_running) if not other.is_open()]:
            _close(late, 0)
        _running.add(run)
        is_empty = after is None
        try:
            while not run.has_ended():
                if (made := run.poll()) is None:
                    os.read(run.doorbell(), 8)
                    continue
                arrays, mark, truncated = made
                account.add_report(run)
                account.add_truncated(truncated, self._width)
                is_empty = False
                yield PaddedBatch(*map(torch.from_numpy, arrays)), mark
            account.add_report(run)
            if is_empty and run.is_open():
                account.explain_no_rows(self._inputs)
        finally:
            _close(run, 3)
