"""Reads Parquet files and Arrow tables for the C++ side, which has no Arrow, and gives it their cells as text.

It runs in the process that calls `forkscan.extract`, or else as a script with a socket for its standard input. So it
imports nothing of the package. pipeline/io/table_server.hpp describes the questions and the answers.
"""

from __future__ import annotations

import contextlib
import json
import os
import socket
import struct
import sys
import urllib.parse
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

Answer = tuple[dict[str, Any], list[Any]]
# A column's name, and then those of the fields within it.
Field = tuple[str, ...]


def fields_in(columns: Iterable[pa.Field], outer: Field = ()) -> Iterator[Field]:
    import pyarrow as pa

    for column in columns:
        if pa.types.is_struct(column.type):
            yield from fields_in(column.type, (*outer, column.name))
        else:
            yield (*outer, column.name)


MAX_SAMPLE_BYTES = 8 << 20


def get_field_type(schema: pa.Schema, field: Field) -> pa.DataType:
    field_type = schema.field(field[0]).type
    for name in field[1:]:
        field_type = field_type[name].type
    return field_type


def has_common_type(data_type: pa.DataType) -> bool:
    """Returns whether a column of this type may hold positions, games or labels under an unknown heading."""
    import pyarrow as pa

    types = pa.types
    if isinstance(data_type, pa.BaseExtensionType):
        return has_common_type(data_type.storage_type)
    if any(
        test(data_type) for test in (types.is_dictionary, types.is_list, types.is_large_list, types.is_fixed_size_list)
    ):
        return has_common_type(data_type.value_type)
    is_text = str(data_type) in ("string", "large_string", "string_view")
    return is_text or types.is_integer(data_type) or str(data_type) in ("bool", "float", "double")


def fold_name(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def text_scalar(text: str) -> pa.Scalar:
    """`pyarrow.scalar` would import pandas, which takes as long as reading half a million positions."""
    import pyarrow as pa

    letters = text.encode()
    buffers = [None, pa.py_buffer(struct.pack("=2q", 0, len(letters))), pa.py_buffer(letters)]
    return pa.Array.from_buffers(pa.large_string(), 1, buffers)[0]


def as_text(values: pa.Array) -> pa.Array:
    """As a CSV file would have them. A list gets spaces between its items."""
    import pyarrow as pa
    import pyarrow.compute as compute

    kind, text = values.type, pa.large_string()
    if pa.types.is_dictionary(kind):
        return as_text(values.dictionary).take(values.indices)
    if isinstance(kind, pa.BaseExtensionType):
        return as_text(values.storage)
    if pa.types.is_duration(kind):
        units_a_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return as_text(compute.divide(values.cast(pa.int64()).cast(pa.float64(), safe=False), units_a_second))
    if pa.types.is_float16(kind):
        return as_text(values.cast(pa.float32()))
    if pa.types.is_floating(kind):
        # pandas makes floats of whole numbers with gaps, and Arrow would write a long one as 1.45591166861e+11.
        whole = values.cast(pa.int64(), safe=False)
        return compute.if_else(compute.equal(whole.cast(kind, safe=False), values), whole.cast(text), values.cast(text))
    if pa.types.is_struct(kind) and {"eval", "mate"} & {field.name for field in kind}:
        # An item of Lichess's analysis, as the JSON reader spells it: "30," or "#1,".
        parts = {field.name: as_text(part) for field, part in zip(kind, values.flatten(), strict=True)}
        nothing = text_scalar("")
        mate = compute.binary_join_element_wise(
            text_scalar("#"), parts.get("mate", pa.nulls(len(values), text)), nothing
        )
        score = compute.coalesce(parts.get("eval", mate), mate, nothing)
        return compute.binary_join_element_wise(score, text_scalar(","), nothing)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lists = values.cast(pa.large_list(kind.value_type))
        ends = compute.subtract(lists.offsets, lists.offsets[0])
        items = as_text(lists.values[lists.offsets[0].as_py() : lists.offsets[-1].as_py()])
        joined = compute.binary_join(
            pa.LargeListArray.from_arrays(ends, items.fill_null(text_scalar("null"))), text_scalar(" ")
        )
        return compute.if_else(values.is_valid(), joined, text_scalar(""))
    try:
        # Bytes that are no UTF-8 are the parsers' to refuse, row by row.
        return values.cast(options=compute.CastOptions(text, allow_invalid_utf8=True))
    except pa.ArrowNotImplementedError:
        return compute.if_else(values.is_valid(), text_scalar(f"<{kind}>"), text_scalar(""))


def cells_of(batch: pa.RecordBatch, fields: Sequence[Field]) -> pa.RecordBatch:
    import pyarrow as pa
    import pyarrow.compute as compute

    columns = [compute.struct_field(batch[name], inner) if inner else batch[name] for name, *inner in fields]
    cells = [as_text(column).fill_null(text_scalar("")) for column in columns]
    return pa.RecordBatch.from_arrays(cells, [""] * len(cells))


def partitions_of(path: str) -> Iterator[tuple[str, str]]:
    """Writers of a partitioned table move columns into the names of its folders, such as year=2025/month=05."""
    for folder in reversed(os.path.dirname(path).split("/")):
        name, equals, value = urllib.parse.unquote(os.fsencode(folder)).partition("=")
        if not name or not equals:
            return
        yield name, "" if value == "__HIVE_DEFAULT_PARTITION__" else value


class ParquetTable:
    def __init__(self, path: str) -> None:
        import pyarrow as pa
        import pyarrow.parquet as parquet

        # Without these, it would hold a whole row group, and might take a path for the address of a server.
        source = pa.OSFile(os.fsencode(path))
        self._file = parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
        self.schema = self._file.schema_arrow
        self._partitions = {name: value for name, value in partitions_of(path) if name not in self.schema.names}
        for name in self._partitions:
            self.schema = self.schema.append(pa.field(name, pa.large_string()))
        self.rows: int | None = self._file.metadata.num_rows

    def batches(self, row: int, names: list[str], size: int) -> tuple[int, Iterator[pa.RecordBatch]]:
        """The number of the first row that they give, which is at most `row`."""
        layout, group, first = self._file.metadata, 0, 0
        while group < layout.num_row_groups and first + layout.row_group(group).num_rows <= row:
            first += layout.row_group(group).num_rows
            group += 1
        # Group by group, as pyarrow cannot fill a batch of lists or dictionaries from two of them.
        stored = [name for name in names if name not in self._partitions]
        parts = (self._file.iter_batches(size, [at], stored, False) for at in range(group, layout.num_row_groups))
        return first, (self._with_partitions(batch) for part in parts for batch in part)

    def _with_partitions(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        import pyarrow as pa

        for name, value in self._partitions.items():
            batch = batch.append_column(name, pa.repeat(text_scalar(value), len(batch)))
        return batch


class TableInMemory:
    """It may be a stream that can be read only once, so the batches that were used to describe it are kept."""

    def __init__(self, table: object) -> None:
        import pyarrow as pa

        # Through the C interface, what a reader's Python code raises, even Ctrl-C, would become mere text.
        self._reader = table if isinstance(table, pa.RecordBatchReader) else pa.RecordBatchReader.from_stream(table)
        self._seen: list[pa.RecordBatch] = []
        self.schema = self._reader.schema
        self.rows: int | None = None
        self.keeps_batches = True

    def batches(self, row: int, names: list[str], size: int) -> tuple[int, Iterator[pa.RecordBatch]]:
        return 0, (batch.slice(at, size) for batch in self._all() for at in range(0, len(batch), size))

    def _all(self) -> Iterator[pa.RecordBatch]:
        yield from self._seen[:]
        for batch in self._reader:
            if self.keeps_batches:
                self._seen.append(batch)
            yield batch


class Cursor:
    """Goes through some columns of a table. It holds their cells from the row that was last asked for."""

    def __init__(self, table: ParquetTable | TableInMemory, fields: Sequence[Field], row: int, size: int) -> None:
        self._fields = fields
        self._first, self._batches = table.batches(row, list(dict.fromkeys(field[0] for field in fields)), size)
        self._held: list[pa.RecordBatch] = []
        self._end = self._first

    def cells(self, row: int, rows: int) -> Answer:
        import pyarrow as pa

        self._fill(row, row + rows)
        if self._end <= row:
            return {"rows": 0}, []
        table = pa.Table.from_batches(self._held).slice(row - self._first, rows)
        buffers = []
        for column in table.columns:
            joined = pa.concat_arrays(column.chunks)
            _, ends, text = joined.buffers()
            size = struct.unpack_from("=q", ends, 8 * len(joined))[0]
            buffers += [ends[: 8 * (len(joined) + 1)], text[:size] if size else b""]
        return {"rows": len(table)}, buffers

    def sample_rows(self, max_rows: int) -> tuple[int, bool]:
        """Reads the first rows, up to MAX_SAMPLE_BYTES. Returns their number, and whether the table ends with them."""
        size = 0
        while self._end < max_rows and size < MAX_SAMPLE_BYTES:
            previous_end = self._end
            self._fill(0, previous_end + 1)
            if self._end == previous_end:
                return self._end, True
            size += self._held[-1].nbytes
        return min(self._end, max_rows), False

    def _fill(self, row: int, end: int) -> None:
        while self._held and self._first + len(self._held[0]) <= row:
            self._first += len(self._held.pop(0))
        while self._end < end:
            if (batch := next(self._batches, None)) is None:
                return
            self._end += len(batch)
            if self._end <= row:
                self._first = self._end
            else:
                self._held.append(cells_of(batch, self._fields))


class Server:
    def __init__(self, in_memory: Mapping[str, object]) -> None:
        self._given = in_memory
        self._in_memory: dict[str, TableInMemory] = {}
        self._cursors: dict[int, Cursor] = {}

    def serve(self, connection: socket.socket) -> None:
        """Until the other side has gone."""
        with contextlib.suppress(ConnectionError), connection.makefile("rb") as questions:
            for line in questions:
                question = json.loads(line)
                facts, buffers = self._answer(question)
                header = json.dumps(facts | {"sizes": [len(buffer) for buffer in buffers]}).encode()
                for part in (struct.pack("=Q", len(header)) + header, *buffers):
                    connection.sendall(part, socket.MSG_NOSIGNAL)

    def _answer(self, question: dict[str, Any]) -> Answer:
        try:
            import pyarrow.parquet  # noqa: F401
        except ImportError as error:
            return {"unavailable": str(error)}, []
        try:
            if question["ask"] == "close":
                self._cursors.pop(question["cursor"], None)
                return {}, []
            return self._describe(question) if question["ask"] == "describe" else self._cells(question)
        except Exception as error:  # pyarrow has many kinds, and a stream runs the user's code.
            cause = " ".join(str(error).split()) or type(error).__name__
            return {"error": cause.encode(errors="replace").decode()}, []

    def _open(self, question: dict[str, Any]) -> ParquetTable | TableInMemory:
        name = os.fsdecode(bytes(question["table"]))
        if name not in self._given:
            return ParquetTable(name)
        if name not in self._in_memory:
            self._in_memory[name] = TableInMemory(self._given[name])
        return self._in_memory[name]

    def _describe(self, question: dict[str, Any]) -> Answer:
        table = self._open(question)
        if twice := [name for name in table.schema.names if table.schema.names.count(name) > 1]:
            raise ValueError(f"two columns are named {twice[0]!r}")
        fields = list(fields_in(table.schema))
        headings = [".".join(field) for field in fields]
        # A column of another type, such as images, is read only if its heading or its number is one that the run uses.
        names = {fold_name(name) for name in question["names"]}
        sampled = [
            index
            for index, field in enumerate(fields)
            if has_common_type(get_field_type(table.schema, field))
            or {fold_name(headings[index]), str(index + 1)} & names
        ]
        cursor = Cursor(table, [fields[index] for index in sampled], 0, 50)
        row_count, has_ended = cursor.sample_rows(question["rows"]) if sampled else (0, True)
        facts, buffers = cursor.cells(0, row_count) if row_count else ({"rows": 0}, [])
        own = (table.schema.metadata or {}).get(b"forkscan", b"").decode(errors="replace")
        all_rows = row_count if has_ended else table.rows
        return facts | {"headings": headings, "sampled": sampled, "all_rows": all_rows, "forkscan": own}, buffers

    def _cells(self, question: dict[str, Any]) -> Answer:
        if question["cursor"] not in self._cursors:
            table = self._open(question)
            if isinstance(table, TableInMemory):
                table.keeps_batches = False
            fields = list(fields_in(table.schema))
            chosen = [fields[column] for column in question["columns"]]
            self._cursors[question["cursor"]] = Cursor(table, chosen, question["row"], question["rows"])
        return self._cursors[question["cursor"]].cells(question["row"], question["rows"])


if __name__ == "__main__":
    sys.modules["numpy"] = None  # type: ignore[assignment]  # pyarrow works without it, and then starts sooner.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own keeps handing pages back, to ask for more.
    Server({}).serve(socket.socket(fileno=0))
