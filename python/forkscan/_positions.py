"""Positions that are in memory: their features, and their explanation."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._checks import one_of, switch, wrong_type
from ._columns import COUNTER_COLUMNS, POSITION_COLUMNS, Array, Columns, boards_in, concatenate, feature_names
from ._dataset import Dataset
from ._errors import PositionError, UsageError
from ._rows import Rows


class Board(Protocol):
    """Such as python-chess's."""

    def fen(self) -> str: ...


Positions = str | Board | Rows | Dataset


def _fen_of(position: object, index: int) -> str:
    fen = position
    if not isinstance(position, str):
        if not hasattr(position, "fen"):
            raise PositionError(f"position {index}: is a {type(position).__name__}, not a FEN or a board")
        if (variant := getattr(position, "uci_variant", "chess")) != "chess":
            raise PositionError(f"position {index}: is of another variant, {variant}")
        fen = position.fen() if callable(position.fen) else None
    if not isinstance(fen, str):
        raise wrong_type(f"position {index}", position, "a FEN, or a board whose fen() gives one")
    return str(fen) if fen.isascii() else fen.encode(errors="backslashreplace").decode()  # UTF-8 has no surrogates.


def _position_columns(listed: list[Any]) -> Columns:
    parts: list[Columns] = []
    index = 0
    for has_rows, alike in groupby(listed, lambda item: isinstance(item, Rows | Dataset)):
        for item in alike if has_rows else [_evaluate_fens(_core.Schema([], "none", False, False), alike, index)]:
            columns = item.columns if isinstance(item, Rows) else item._read(0, len(item), POSITION_COLUMNS)
            parts.append({path: np.ascontiguousarray(columns[path]) for path in POSITION_COLUMNS})
            index += len(item)
    return concatenate(parts)


def _evaluate_fens(schema: _core.Schema, positions: Iterable[object], first_index: int) -> Rows:
    fens = [_fen_of(position, index) for index, position in enumerate(positions, first_index)]
    return Rows(schema.evaluate_fens(fens, first_index))


def _whole_numbers(name: str, values: ArrayLike, shape: tuple[int, ...], dtype: type[np.unsignedinteger[Any]]) -> Array:
    try:
        array = np.asarray(values)
    except ValueError:
        raise UsageError(f"{name} must be an array of the shape {shape}") from None
    # Floats have lost bits, and python-chess's True is White, which is 0 here.
    if array.dtype.kind not in "iu":
        raise UsageError(f"{name} must hold integers, not {array.dtype}")
    if array.shape not in (shape, ()):
        raise UsageError(f"{name} has the shape {array.shape}, not {shape}")
    if dtype is np.uint8 and (wrong := np.flatnonzero((array < 0) | (array > 255))).size:
        raise PositionError(f"position {wrong[0]}: {name} is out of range")
    return np.ascontiguousarray(np.broadcast_to(array, shape), dtype)


def evaluate(
    positions: Positions | Iterable[Positions] | Array,
    *,
    features: str | Iterable[str] = "forks",
    tactics: str = "winning",
    planes: bool = False,
    mate_threats: bool = False,
    prove: bool = False,
    turn: ArrayLike | None = None,
    castling: ArrayLike | None = None,
    en_passant: ArrayLike | None = None,
) -> Rows:
    """Computes what `extract` would store, on the calling thread and without the GIL.

    `positions` are FENs, python-chess boards, Rows and Datasets, or an array of bitboards [n, 2, 6] by colour and
    piece. An array goes with `turn` (0 for White, the default), `castling` and `en_passant`, as the file format has
    them. `prove` gives each of the tactics its `payoff`, and Flag.PROVEN where it has earned it.
    """
    schema = _core.Schema(
        feature_names(features),
        one_of("tactics", tactics, _core.level_names),
        switch("planes", planes),
        switch("mate_threats", mate_threats),
        switch("prove", prove),
    )
    if isinstance(positions, np.ndarray) and positions.ndim == 0 and positions.dtype.kind in "UO":
        positions = positions.item()
    if isinstance(positions, np.ndarray) and positions.dtype.kind not in "UO":
        each = positions.shape[:1]
        boards = _core.Boards(
            _whole_numbers("positions", positions, (*each, 2, 6), np.uint64),
            _whole_numbers("turn", 0 if turn is None else turn, each, np.uint8),
            _whole_numbers("castling", 0 if castling is None else castling, each, np.uint64),
            _whole_numbers("en_passant", _core.no_square if en_passant is None else en_passant, each, np.uint8),
        )
        return Rows(schema.evaluate_boards(boards))
    if any(given is not None for given in (turn, castling, en_passant)):
        raise UsageError("turn, castling and en_passant go only with an array of bitboards")
    listed = (
        list(positions) if isinstance(positions, Iterable) and not isinstance(positions, str | bytes) else [positions]
    )
    if not any(issubclass(kind, Rows | Dataset) for kind in set(map(type, listed))):
        return _evaluate_fens(schema, listed, 0)
    columns = _position_columns(listed)
    return Rows(
        {**schema.evaluate_boards(boards_in(columns)), **{path: columns[path].copy() for path in COUNTER_COLUMNS}}
    )


@dataclass(frozen=True)
class Explanation:
    """What `forkscan explain` prints, gives as JSON and draws. A notebook shows the picture."""

    text: str
    data: dict[str, Any]
    svg: str

    def __repr__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str:
        return self.svg


def explain(position: Positions, *, all: bool = False, flip: bool = False) -> Explanation:
    """Of a FEN or "startpos" with any moves after it, a python-chess board, or a dataset's row such as `dataset[7]`.

    `flip` shows the board from Black's side.
    """
    if isinstance(position, Rows | Dataset):
        if len(position) != 1:
            raise UsageError(
                f"explain takes one position, and these are {len(position):,} rows; choose one, as with .fen(7)"
            )
        position = position.fen(0)
    text, data, svg = _core.explain(_fen_of(position, 0), switch("all", all), switch("flip", flip))
    return Explanation(text, json.loads(data), svg)
