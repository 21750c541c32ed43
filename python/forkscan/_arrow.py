"""pyarrow, which is optional and so is imported late, and cells as its arrays."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._cells import Cells, Choices, Lists, Numbers, Texts, Words
from ._columns import Array
from ._errors import DataError, UsageImportError

# pyarrow declares no types.
ArrowArray: TypeAlias = Any
ArrowBatch: TypeAlias = Any
ArrowSchema: TypeAlias = Any
ArrowTable: TypeAlias = Any


def require_pyarrow() -> None:
    """Call this before `import pyarrow`. Its error is an ImportError and a UsageError."""
    try:
        import pyarrow  # noqa: F401
    except ImportError as cause:
        reason = "" if isinstance(cause, ModuleNotFoundError) else f", which cannot be loaded ({cause})"
        raise UsageImportError(f"Arrow and Parquet need pyarrow{reason}: pip install 'forkscan[arrow]'") from cause


def _offsets(offsets: Array) -> Array:
    if offsets[-1] > np.iinfo(np.int32).max:
        raise DataError("a column has more than 2 GB in one batch of rows, which is too much for Arrow")
    return offsets.astype(np.int32, copy=False)


def _from_buffers(
    kind: object, size: int, known: Array | None, *buffers: Array, items: ArrowArray = None
) -> ArrowArray:
    """`pyarrow.array` would do, but it imports pandas, which takes as long as a million rows."""
    import pyarrow as pa

    validity = None if known is None or known.all() else pa.py_buffer(np.packbits(known, bitorder="little"))
    shared = [pa.py_buffer(np.ascontiguousarray(buffer)) for buffer in buffers]
    return pa.Array.from_buffers(kind, size, [validity, *shared], children=None if items is None else [items])


def _strings(texts: Texts) -> ArrowArray:
    import pyarrow as pa

    offsets = _offsets(texts.offsets)
    strings = _from_buffers(pa.string(), len(offsets) - 1, offsets[1:] > offsets[:-1], offsets, texts.letters)
    if texts.letters.max(initial=0) > 127:
        strings.validate(full=True)
    return strings


def _array(cells: Cells) -> ArrowArray:
    import pyarrow as pa
    import pyarrow.compute as pc

    match cells:
        case Numbers(values, known):
            stored = np.packbits(values, bitorder="little") if values.dtype == bool else values
            return _from_buffers(pa.from_numpy_dtype(values.dtype), len(values), known, stored)
        case Words():
            return pc.split_pattern(_strings(cells), " ")
        case Texts():
            return _strings(cells)
        case Choices(codes, texts):
            return _strings(Texts.of(texts)).take(_array(Numbers(codes, codes >= 0)))
        case Lists(offsets, items):
            flat = _array(items)
            return _from_buffers(pa.list_(flat.type), len(offsets) - 1, None, _offsets(offsets), items=flat)


def batch_of(named: Iterable[tuple[str, Cells]], metadata: Mapping[str, str]) -> ArrowBatch:
    import pyarrow as pa

    fields, arrays = [], []
    for name, cells in named:
        try:
            arrays.append(_array(cells))
        except pa.ArrowInvalid as cause:
            raise DataError(f"the column {name!r} is damaged: {cause}") from None
        is_always_known = isinstance(cells, Numbers) and cells.known is None
        fields.append(pa.field(name, arrays[-1].type, nullable=not is_always_known))
    return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields, metadata))
