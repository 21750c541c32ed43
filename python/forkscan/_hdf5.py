"""The extension's way into an HDF5 file: pipeline/dataset/hdf5_file.hpp on h5py. All checks are the extension's.

It keeps to h5py's low-level calls, which cost a fraction of the others.
"""

import errno
import os
import weakref
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from h5py._objects import phil
from numpy.typing import NDArray

from ._errors import DataError

Array = NDArray[Any]
Shape = tuple[int, ...]

_TEXT = h5py.string_dtype()

# A stream's thread may be within HDF5 at any time, and a forked child would find it locked or half changed.
os.register_at_fork(before=phil.acquire, after_in_parent=phil.release, after_in_child=phil.release)


def cause_of(error: Exception) -> bytes:
    """What follows the file's name in a message."""
    cause = str(error) if isinstance(error, DataError) else f"is damaged or cut: {error}"
    return cause.encode(errors="backslashreplace")


def _open(path: Path) -> h5py.File:
    # A lock is asked for first, since HDF5 refuses to open a file in another way than the program already has.
    try:
        return h5py.File(path, "r")
    except OSError as error:
        if "lock" not in str(error).replace(str(path), ""):
            raise
        if error.errno in (errno.EAGAIN, errno.EACCES):
            raise DataError("another program has it open for writing") from error
    # A reader needs none. HDF5 cannot lock a Python file, even where HDF5_USE_FILE_LOCKING demands it.
    raw = path.open("rb", buffering=0)
    file = h5py.File(raw, "r")
    weakref.finalize(file, raw.close)
    return file


class File:
    """It is open until it is dropped."""

    def __init__(self, path: Path) -> None:
        self._file = _open(path)
        self._arrays: dict[str, tuple[h5py.h5d.DatasetID, Shape]] = {}

    def has_attribute(self, owner: str, name: str) -> bool:
        return bool(h5py.h5a.exists(self._file.id, name.encode(), obj_name=owner.encode()))

    def whole_number(self, owner: str, name: str) -> int:
        return int(self._attribute(owner, name, np.empty((), np.uint64)))

    def text(self, owner: str, name: str) -> bytes:
        return bytes(self._attribute(owner, name, np.empty((), _TEXT)).item())

    def has_array(self, path: str) -> bool:
        return path in self._file

    def layout(self, path: str) -> tuple[Shape, tuple[int, bool] | None, Shape, list[int]]:
        array, shape = self._array(path)
        dtype, creation = array.dtype, array.get_create_plist()
        number_type = (dtype.itemsize, dtype.kind == "i") if dtype.kind in "iu" and dtype.str[0] != ">" else None
        if creation.get_layout() != h5py.h5d.CHUNKED:
            return shape, number_type, (), []
        filters = [creation.get_filter(at)[0] for at in range(creation.get_nfilters())]
        return shape, number_type, creation.get_chunk(), filters

    def texts(self, path: str, first: int, count: int) -> list[bytes]:
        return list(self._fill(path, first, np.empty(count, _TEXT)))

    def numbers(self, path: str, first: int, count: int) -> list[float]:
        return list(self._fill(path, first, np.empty(count, np.float64)).tolist())

    def packed(self, path: str, first: int) -> bytes:
        array, shape = self._array(path)
        try:
            # This call omits h5py's lock, and would keep the GIL while it waits for a thread that is in HDF5.
            with phil:
                return bytes(array.read_direct_chunk((first, 0, 0)[: len(shape)])[1])
        except (OSError, RuntimeError, ValueError) as error:
            raise DataError(f"/{path} is damaged from entry {first} on: {error}") from error

    def read(self, path: str, first: int, count: int, out: memoryview) -> None:
        array, shape = self._array(path)
        self._fill(path, first, np.frombuffer(out, array.dtype).reshape(count, *shape[1:]))

    def _attribute(self, owner: str, name: str, out: Array) -> Array:
        attribute = h5py.h5a.open(self._file.id, name.encode(), obj_name=owner.encode())
        if attribute.get_space().get_simple_extent_npoints() != 1:
            raise DataError(f"its attribute {name} is not one value")
        attribute.read(out.reshape(attribute.shape))
        return out

    def _array(self, path: str) -> tuple[h5py.h5d.DatasetID, Shape]:
        if path not in self._arrays:
            array = h5py.h5d.open(self._file.id, path.encode())
            self._arrays[path] = array, array.shape or ()
        return self._arrays[path]

    def _fill(self, path: str, first: int, out: Array) -> Array:
        if out.size:
            array = self._array(path)[0]
            in_file = array.get_space()
            in_file.select_hyperslab((first, 0, 0)[: out.ndim], out.shape)
            array.read(h5py.h5s.create_simple(out.shape), in_file, out)
        return out
