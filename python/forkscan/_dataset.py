"""A forkscan file, or a folder of shards, read as one."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Self, SupportsIndex

import numpy as np

from . import _core
from ._checks import path_text, row_number, wrong_type
from ._columns import POSITION_COLUMNS, Array, Columns, concatenate, take
from ._errors import DataError, UsageError, UsageIndexError
from ._flat import Part, Provenance
from ._rows import Rows
from ._tabular import Tabular

CHUNK_ROWS = _core.rows_per_chunk
# A larger dataset's shards are checked when they are first read.
CHECKED_AT_ONCE_BYTES = 1 << 30
MOST_OPEN_FILES = 16


class Dataset(Tabular):
    """See `forkscan.open`. It may be pickled, and used after a fork."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path_text("path", path)).absolute()
        self.path.stat()  # A missing file gets Python's usual error.
        reader = _core.Dataset(self.path, MOST_OPEN_FILES, [])
        self._file_rows = reader.rows_of_files()
        if reader.size() <= CHECKED_AT_ONCE_BYTES:
            for file in range(len(self._file_rows)):
                reader.check(file)
        self.features: list[str] = reader.features()
        self.sources: list[str] = [source.decode(errors="surrogateescape") for source in reader.sources()]
        self._provenance = Provenance.of(self.path, self.sources, reader.source_kinds())
        self._starts = list(accumulate(self._file_rows, initial=0))
        self._columns, self._fingerprint = reader.columns(), reader.fingerprint()
        reader.close()
        # A copy or a forked process makes its own reader, which need not check these shards again.
        self._reader: _core.Dataset | None = reader
        self._process, self._checked = os.getpid(), reader.checked()

    def __len__(self) -> int:
        return self._starts[-1]

    def __repr__(self) -> str:
        return f"<forkscan.Dataset {str(self.path)!r}: {len(self):,} positions>"

    def __getitem__(self, rows: SupportsIndex | slice | Sequence[int] | Array) -> Rows:
        """One row, a slice, or any rows in any order."""
        if isinstance(rows, slice):
            span = self._span(rows)
            if span.step == 1:
                return self._rows(self._read(span.start, max(span.start, span.stop), self._columns), span)
            return self._rows(self._gather(np.arange(span.start, span.stop, span.step), self._columns), span)
        if isinstance(rows, Sequence | np.ndarray):
            numbers = self._row_numbers(rows)
            return self._rows(self._gather(numbers, self._columns), numbers)
        if not isinstance(rows, SupportsIndex):
            raise wrong_type("rows", rows, "a whole number, a slice, a list of whole numbers or a mask")
        row = row_number(rows, len(self))
        return self._rows(self._read(row, row + 1, self._columns), range(row, row + 1))

    def fen(self, row: SupportsIndex) -> str:
        row = row_number(row, len(self))
        return Rows(self._read(row, row + 1, POSITION_COLUMNS)).fen()

    def source(self, row: SupportsIndex) -> tuple[str, int]:
        """The input file, and the byte offset of the row's line, game, chain or record after decompression."""
        row = row_number(row, len(self))
        file, offset = self._read(row, row + 1, ["source/file", "source/offset"]).values()
        return self.sources[file[0]], int(offset[0])

    def close(self) -> None:
        """Closes its files, until it is read again."""
        self._forget_parents_reader()
        if self._reader is not None:
            self._reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_reader": None, "_checked": self._reader.checked() if self._reader else self._checked}

    def _rows(self, columns: Columns, numbers: range | Array) -> Rows:
        return Rows(columns, _provenance=self._provenance, _numbers=numbers)

    def _paths(self) -> list[str]:
        return self._columns

    def _part(self, begin: int, end: int, paths: Sequence[str]) -> Part:
        return Part(self._read(begin, end, paths), np.arange(begin, end), self._provenance)

    def _forget_parents_reader(self) -> None:
        if self._process != os.getpid():
            self.__dict__.update(self.__getstate__(), _process=os.getpid())

    def _own_reader(self) -> _core.Dataset:
        self._forget_parents_reader()
        if self._reader is None:
            reader = _core.Dataset(self.path, MOST_OPEN_FILES, self._checked)
            # A single file may have been edited.
            is_replaced = self.path.is_dir() and reader.fingerprint() != self._fingerprint
            if is_replaced or reader.rows_of_files() != self._file_rows:
                raise DataError(f"{self.path}: has changed since the dataset was opened")
            self._reader = reader
        return self._reader

    def _span(self, rows: slice) -> range:
        try:
            return range(len(self))[rows]
        except TypeError:
            raise wrong_type("rows", rows, "a slice of whole numbers") from None
        except ValueError:
            raise UsageError("the step of a slice of rows cannot be 0") from None

    def _row_numbers(self, listed: Sequence[int] | Array) -> Array:
        unfit = UsageIndexError("rows must be a list of whole numbers, or a mask with an entry for each row")
        try:
            rows = np.asarray(listed)
        except ValueError:
            raise unfit from None
        if rows.size == 0:
            return np.empty(0, np.int64)
        if rows.dtype == bool and rows.shape == (len(self),):
            return np.flatnonzero(rows)
        if rows.dtype.kind not in "iu" or rows.ndim != 1:
            raise unfit
        for extreme in (rows.min(), rows.max()):
            row_number(extreme, len(self))
        return rows.astype(np.int64) % len(self)

    def _read(self, begin: int, end: int, paths: Sequence[str]) -> Columns:
        """A ragged column needs its group's offsets among the paths."""
        reader = self._own_reader()
        parts: list[Columns] = []
        while begin < end or not parts:
            file = min(bisect_right(self._starts, begin), len(self._file_rows)) - 1
            start, stop = self._starts[file], min(end, self._starts[file + 1])
            parts.append(reader.read(file, begin - start, stop - start, paths))
            begin = stop
        return concatenate(parts)

    def _gather(self, rows: Array, paths: Sequence[str]) -> Columns:
        if rows.size == 0:
            return self._read(0, 0, paths)
        wanted, order = np.unique(rows, return_inverse=True)
        groups = np.split(wanted, np.flatnonzero(np.diff(wanted // CHUNK_ROWS)) + 1)
        parts = [take(self._read(int(near[0]), int(near[-1]) + 1, paths), near - near[0]) for near in groups]
        return take(concatenate(parts), order)


def open(path: str | os.PathLike[str]) -> Dataset:
    """Opens a forkscan file or folder. Raises DataError if it is incomplete, damaged, or of a newer format version."""
    return Dataset(path)
