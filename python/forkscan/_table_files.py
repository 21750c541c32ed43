"""Writes tables to Parquet or CSV files, which get their names only when all of them are whole."""

import json
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ._arrow import ArrowBatch, ArrowSchema
from ._errors import DataError, Error, UsageError
from ._flat import Provenance
from ._parts import Balance, InParts, map_parts
from ._tables import Table

PARQUET_SUFFIXES = (".parquet", ".parq", ".pq")
# A row group is held in memory until it is whole, and a few hundred bytes for each of its columns until the file is.
GROUP_ROWS = 1 << 17


class ParquetWriter:
    def __init__(self, file: BinaryIO, schema: ArrowSchema) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        texts = [field.name for field in schema if field.type == pa.string()]
        self._writer = pq.ParquetWriter(
            file,
            schema,
            compression="zstd",
            write_batch_size=8192,
            use_dictionary=[name for name in texts if name != "fen"],
            write_statistics=[field.name for field in schema if field.type not in (pa.string(), pa.bool_())],
        )
        self._group: list[ArrowBatch] = []

    def write(self, batch: ArrowBatch) -> None:
        self._group.append(batch)
        if sum(map(len, self._group)) >= GROUP_ROWS:
            self.flush()

    def flush(self) -> None:
        import pyarrow as pa

        if rows := sum(map(len, self._group)):
            self._writer.write_table(pa.Table.from_batches(self._group), row_group_size=rows)
        self._group = []

    def close(self) -> None:
        self._writer.close()


class CsvWriter:
    """A list becomes its items with spaces between them. CSV has no metadata, so columns name any unusual unit."""

    def __init__(self, file: BinaryIO, schema: ArrowSchema) -> None:
        import pyarrow as pa
        import pyarrow.csv

        self._schema = pa.schema(
            field.with_type(pa.string()) if pa.types.is_list(field.type) else field for field in schema
        )
        about = json.loads((schema.metadata or {}).get(b"forkscan", b"{}"))
        unit = {name: about.get(name) for name in ("score_unit", "score_scale")}
        is_default = unit["score_unit"] in (None, "none") or list(unit.values()) == ["centipawns", 1]
        self._constants = [] if is_default or "score" not in schema.names else list(unit.items())
        for name, _ in self._constants:
            self._schema = self._schema.append(pa.field(name, pa.string()))
        self._writer = pyarrow.csv.CSVWriter(file, self._schema)

    def write(self, batch: ArrowBatch) -> None:
        import pyarrow as pa
        import pyarrow.compute as pc

        columns = [
            pc.binary_join(column.cast(pa.list_(pa.string())), " ") if pa.types.is_list(column.type) else column
            for column in batch.columns
        ]
        columns += [pa.repeat(str(value), len(batch)) for _, value in self._constants]
        self._writer.write_batch(pa.RecordBatch.from_arrays(columns, schema=self._schema))

    def flush(self) -> None:
        pass

    def close(self) -> None:
        self._writer.close()


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    """The system's errors name the hidden file, or none."""
    try:
        yield
    except Error:
        raise
    except OSError as cause:
        raise DataError(f"{path}: cannot be written: {cause.strerror or cause}") from None


def _is_same_file(one: Path, other: str | Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False


def _refuse_to_replace(path: Path, provenance: Provenance | None) -> None:
    with _blaming(path):
        if not path.exists():
            return
    if not path.is_file():
        raise UsageError(f"{path}: is {'a folder' if path.is_dir() else 'no plain file'}; name a file")
    if provenance is None:
        return
    dataset = provenance.dataset
    if any(_is_same_file(path, file) for file in [dataset, dataset / "manifest.json", *dataset.glob("shard-*.h5")]):
        raise UsageError(f"{path}: is the dataset itself; choose another name")
    if any(_is_same_file(path, source) for source in provenance.sources):
        raise UsageError(f"{path}: is one of the dataset's sources; choose another name")


def _quietly(action: Callable[[], None]) -> None:
    """For clearing up, where the error that led there is the one to report."""
    with suppress(OSError, ValueError):
        action()


class _Output:
    """A table on its way to a hidden file, which is removed at the end of `stack` unless it has been published."""

    def __init__(self, path: Path, schema: ArrowSchema, stack: ExitStack) -> None:
        self._path, self._target = path, Path(os.path.realpath(path))
        self._hidden = self._target.with_name(f".{self._target.name[:48]}.{secrets.token_hex(6)}.partial")
        stack.callback(_quietly, self._hidden.unlink)
        with _blaming(path):
            self._file = self._hidden.open("xb")
            stack.callback(_quietly, self._file.close)
            self._writer = (CsvWriter if path.suffix.lower() == ".csv" else ParquetWriter)(self._file, schema)
            stack.callback(_quietly, self._writer.close)

    def write(self, batch: ArrowBatch) -> None:
        with _blaming(self._path):
            self._writer.write(batch)

    def finish(self) -> None:
        with _blaming(self._path):
            self._writer.flush()
            self._writer.close()
            self._file.flush()
            os.fsync(self._file.fileno())
            self._file.close()

    def publish(self) -> None:
        with _blaming(self._path):
            self._hidden.replace(self._target)


def write_tables(rows: InParts, tables: Sequence[tuple[Path, Table]], balance: Balance | None) -> list[int]:
    """In one pass over the rows, as CSV where the name says so and else as Parquet. Returns each table's length."""
    provenance = rows._part(0, 0, tables[0][1].paths).provenance
    for path, _ in tables:
        _refuse_to_replace(path, provenance)
    if len({os.path.realpath(path) for path, _ in tables}) < len(tables):
        raise UsageError(f"{tables[0][0]}: cannot hold both the positions and the tactics; name two files")

    paths = list(dict.fromkeys(path for _, table in tables for path in table.paths))
    lengths = [0] * len(tables)
    with ExitStack() as stack:
        outputs = [_Output(path, table.schema, stack) for path, table in tables]
        made = map_parts(rows, paths, lambda part: [table.batch(part) for _, table in tables], balance)
        for batches in stack.enter_context(closing(made)):
            for at, batch in enumerate(batches):
                outputs[at].write(batch)
                lengths[at] += len(batch)
        for output in outputs:
            output.finish()
        for output in outputs:
            output.publish()
    return lengths
