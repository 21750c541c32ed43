"""Relates a dataset's tactics to its moves."""

import numpy as np
from numpy.typing import NDArray

import forkscan

PAWN, ROOK, KING = 0, 3, 5


def moves_of(rows: forkscan.Rows) -> NDArray[np.int64]:
    """Each of `rows.tactics` as /labels/move would hold it."""
    tactics = rows.tactics
    origin, square, piece = (tactics[name].astype(np.int64) for name in ("origin", "square", "piece"))

    def moves_a(mover: int) -> NDArray[np.bool_]:
        squares = rows.pieces[tactics["row"], tactics["color"], mover]
        return np.asarray(squares >> tactics["origin"].astype(np.uint64) & np.uint64(1) == 1)

    for at in np.flatnonzero(moves_a(KING) & (piece == ROOK)):
        # Castling is stored as the king taking its rook, which lands on the f-file or the d-file.
        rights, king = int(rows.columns["positions/castling"][tactics["row"][at]]), int(origin[at])
        wing = range(king + 1, king // 8 * 8 + 8) if square[at] % 8 == 5 else range(king // 8 * 8, king)
        square[at] = next(rook for rook in wing if rights >> rook & 1)
    return np.asarray(origin + 64 * square + 4096 * np.where(moves_a(PAWN), piece, 0))


def uci(move: int) -> str:
    """With castling as in Chess960."""
    origin, destination = ("abcdefgh"[square % 8] + str(square // 8 + 1) for square in (move % 64, move // 64 % 64))
    return origin + destination + ("", "n", "b", "r", "q")[move // 4096]
