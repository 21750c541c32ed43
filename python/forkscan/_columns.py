"""Arrays under their paths in the file format: their names, and cutting and joining them by rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import ByName, some_of

Array = NDArray[Any]
Columns = dict[str, Array]

FEATURE_SIZES: Mapping[str, int] = MappingProxyType(ByName(_core.feature_sizes, "feature set"))
MOST_ACTIVE: Mapping[str, int] = MappingProxyType(ByName(_core.most_active, "feature set"))
BOARD_COLUMNS = ("positions/pieces", "positions/turn", "positions/castling", "positions/en_passant")
COUNTER_COLUMNS = ("positions/halfmove", "positions/fullmove")
POSITION_COLUMNS = BOARD_COLUMNS + COUNTER_COLUMNS


def feature_names(features: str | Iterable[str]) -> list[str]:
    """From "chess768+forks", "chess768,forks", "none" or a list."""
    if isinstance(features, str):
        features = [name.strip() for name in re.split("[+,]", features)]
    names = some_of("features", features, [*FEATURE_SIZES, "none"])
    if names == ["none"]:
        return []
    _core.Schema(names, "none", False, False)  # Refuses repeated names, and "none" among others.
    return names


def offsets_of(path: str, columns: Mapping[str, object]) -> str | None:
    """The path of the offsets of a ragged group that `path` is in."""
    offsets = path.rpartition("/")[0] + "/offsets"
    return offsets if offsets in columns else None


def concatenate(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    joined = {}
    for path in parts[0]:
        if path.endswith("/offsets"):
            joined[path] = np.concatenate([np.zeros(1, np.uint64), *(np.diff(part[path]) for part in parts)]).cumsum()
        else:
            joined[path] = np.concatenate([part[path] for part in parts])
    return joined


def take(columns: Columns, rows: NDArray[np.int64]) -> Columns:
    """Those rows, in that order."""
    taken = {}
    for path, values in columns.items():
        offsets_path = offsets_of(path, columns)
        if offsets_path is None:
            taken[path] = values[rows]
            continue
        offsets = columns[offsets_path].view(np.int64)
        lengths = offsets[rows + 1] - offsets[rows]
        new = np.concatenate([np.zeros(1, np.int64), lengths.cumsum()])
        if path == offsets_path:
            taken[path] = new.view(np.uint64)
        else:
            taken[path] = values[np.repeat(offsets[rows] - new[:-1], lengths) + np.arange(new[-1])]
    return taken


def between(columns: Columns, begin: int, end: int) -> Columns:
    """Those rows, with nothing copied but offsets."""
    part = {}
    for path, values in columns.items():
        offsets_path = offsets_of(path, columns)
        if offsets_path is None:
            part[path] = values[begin:end]
        elif path == offsets_path:
            part[path] = values[begin : end + 1] - values[begin]
        else:
            part[path] = values[columns[offsets_path][begin] : columns[offsets_path][end]]
    return part


def boards_in(columns: Columns) -> _core.Boards:
    return _core.Boards(*(columns[path] for path in BOARD_COLUMNS))
