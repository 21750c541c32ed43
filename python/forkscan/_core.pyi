from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str
format_version: int
no_score: int
no_result: int
no_square: int
flag_names: list[str]
feature_sizes: dict[str, int]

_Stored = Sequence[tuple[NDArray[np.uint64], NDArray[Any]] | None]

class Boards:
    def __init__(
        self,
        pieces: NDArray[np.uint64],
        turn: NDArray[np.uint8],
        castling: NDArray[np.uint64],
        en_passant: NDArray[np.uint8],
        /,
    ) -> None: ...
    def fen(self, index: int, halfmove: int, fullmove: int, /) -> str: ...
    def piece_counts(self) -> NDArray[np.uint8]: ...
    def bags(
        self, sets: Sequence[str], stored: _Stored, rows: NDArray[np.int64], /
    ) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]: ...
    def tables(
        self, sets: Sequence[str], stored: _Stored, rows: NDArray[np.int64], width: int, /
    ) -> tuple[NDArray[np.int32], NDArray[np.int32]]: ...

class Schema:
    def __init__(
        self, features: Sequence[str], tactics: str, planes: bool, mate_threats: bool, /, prove: bool = False
    ) -> None: ...
    def describe(self) -> list[tuple[str, str | None, str, list[int], bool]]: ...
    def evaluate_fens(self, fens: Sequence[str], /) -> dict[str, NDArray[Any]]: ...
    def evaluate_boards(self, boards: Boards, /) -> dict[str, NDArray[Any]]: ...

def sample() -> bytes: ...
def explain(setup: str, everything: bool, flipped: bool, /) -> tuple[str, str, str]: ...
def inflate(packed: bytes, out: NDArray[Any], shuffled: bool, /) -> bool: ...
def read_manifest(folder: Path, /) -> list[tuple[str, int, str]]: ...
def require_checksum(shard: Path, checksum: str, /) -> None: ...
