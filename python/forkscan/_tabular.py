"""What Rows and Dataset share: they give Arrow tables and write Parquet files. docs/tables.md has the columns."""

import os
from pathlib import Path

from ._arrow import ArrowTable
from ._checks import path_text
from ._concepts import Concepts
from ._errors import UsageError
from ._parts import Balance, InParts, map_parts
from ._table_files import PARQUET_SUFFIXES, write_tables
from ._tables import Names, PositionTable, Table, TacticTable


def _parquet_path(name: str, value: object) -> Path:
    text = path_text(name, value)
    if not os.path.basename(text):
        raise UsageError(f"{name} is {text!r}; name a file")
    if (suffix := Path(text).suffix.lower()) not in (*PARQUET_SUFFIXES, ""):
        other = ", or write CSV with `python -m forkscan.table`" if suffix == ".csv" else ""
        raise UsageError(f"{text}: to_parquet writes Parquet, not {suffix}; end the name in .parquet{other}")
    return Path(text)


class Tabular(InParts):
    def to_arrow(
        self,
        concepts: Concepts = None,
        *,
        features: Names = None,
        tags: Names = None,
        balance: str | None = None,
        seed: int = 0,
        max_rows: int | None = None,
    ) -> ArrowTable:
        """A `pyarrow.Table` with a row for each position. What is unknown is null.

        `concepts` are tactic tests by name, such as `forkscan.CONCEPTS`, or some of its names. Each adds a boolean
        column. `features` adds two columns of lists for each set. `tags` chooses among the stored tags. `balance` names
        a concept: the table is then a seeded sample with as many rows where it holds as where it does not, and at most
        `max_rows` in all.
        """
        positions = PositionTable(self, concepts, features, tags, balance, seed, max_rows)
        return self._whole(positions, positions.balance)

    def tactics_to_arrow(self, *, level: str | None = None, prove: bool = False) -> ArrowTable:
        """A `pyarrow.Table` with a row for each tactic. Its `row` is that of `to_arrow`.

        These are the stored tactics, or the winning ones if none are stored. `level` finds the "winning", the "safe" or
        "all" anew. `prove` adds the proofs that are not stored.
        """
        return self._whole(TacticTable(self, level, prove))

    def to_parquet(
        self,
        path: str | os.PathLike[str],
        concepts: Concepts = None,
        *,
        features: Names = None,
        tags: Names = None,
        balance: str | None = None,
        seed: int = 0,
        max_rows: int | None = None,
        tactics: str | os.PathLike[str] | None = None,
        level: str | None = None,
        prove: bool = False,
    ) -> Path:
        """Writes the table of `to_arrow` in bounded memory, and returns its path. An older file is replaced at the end.

        `tactics` names a second file, for the same rows' `tactics_to_arrow(level=level, prove=prove)`.
        """
        output = _parquet_path("path", path)
        positions = PositionTable(self, concepts, features, tags, balance, seed, max_rows)
        tables: list[tuple[Path, Table]] = [(output, positions)]
        if tactics is not None:
            tables.append((_parquet_path("tactics", tactics), TacticTable(self, level, prove)))
        elif level is not None or prove:
            raise UsageError("level and prove are for the table of tactics; name its file with tactics")
        write_tables(self, tables, positions.balance)
        return output

    def __arrow_c_schema__(self) -> object:
        return PositionTable(self).schema.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """The table of `to_arrow()`, made as it is read."""
        table = PositionTable(self)
        import pyarrow as pa

        batches = map_parts(self, table.paths, table.batch)
        return pa.RecordBatchReader.from_batches(table.schema, batches).__arrow_c_stream__(requested_schema)

    def _whole(self, table: Table, balance: Balance | None = None) -> ArrowTable:
        import pyarrow as pa

        return pa.Table.from_batches(list(map_parts(self, table.paths, table.batch, balance)), table.schema)
