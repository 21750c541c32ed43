"""The standard NNUE feature sets, as plainly as their rules can be put. Each function lists one view's indices."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations

import chess

FLIP_RANKS, FLIP_FILES = 56, 7  # To be XORed with a square.

# For each attacker from pawn to king, the types of target that count.
TARGETS_59808 = ("nr", "pnbrq", "pnbr", "pnbr", "pnbrq", "")
TARGETS_79856 = ("pnr", "pnbrqk", "pnbrk", "pnbrk", "pnbrqk", "pnbr")


def pieces(board: chess.Board, view: chess.Color) -> Iterator[tuple[chess.Square, int, int]]:
    """Each piece's square, its type from 0, and 1 if it is an enemy of the view."""
    for square, piece in board.piece_map().items():
        yield square, piece.piece_type - chess.PAWN, int(piece.color != view)


def king_square(board: chess.Board, view: chess.Color) -> chess.Square:
    (square,) = board.pieces(chess.KING, view)
    return square


def own_side_down(view: chess.Color) -> int:
    return 0 if view == chess.WHITE else FLIP_RANKS


def king_to_the_west(board: chess.Board, view: chess.Color) -> int:
    """Turns the board so that the view plays upwards, with its king on files a to d."""
    return own_side_down(view) ^ (FLIP_FILES if chess.square_file(king_square(board, view)) >= 4 else 0)


def chess768(board: chess.Board, view: chess.Color) -> Iterator[int]:
    for square, kind, enemy in pieces(board, view):
        yield 384 * enemy + 64 * kind + (square ^ own_side_down(view))


def halfkp(board: chess.Board, view: chess.Color) -> Iterator[int]:
    turn = 0 if view == chess.WHITE else FLIP_RANKS ^ FLIP_FILES
    for square, kind, enemy in pieces(board, view):
        if board.piece_type_at(square) != chess.KING:
            yield 641 * (king_square(board, view) ^ turn) + 1 + 64 * (2 * kind + enemy) + (square ^ turn)


def halfkav2_hm(board: chess.Board, view: chess.Color, planes: int) -> Iterator[int]:
    """With 11 planes the two kings share the last one."""
    turn = king_to_the_west(board, view) ^ FLIP_FILES
    king = king_square(board, view) ^ turn
    bucket = 4 * (7 - chess.square_rank(king)) + 7 - chess.square_file(king)
    for square, kind, enemy in pieces(board, view):
        yield 64 * (planes * bucket + min(2 * kind + enemy, planes - 1)) + (square ^ turn)


@cache
def square_pairs(kind: int, enemy: int) -> list[tuple[chess.Square, chess.Square]]:
    """Every attack of one piece on an empty board, by origin and then destination. An enemy's pawns move down."""
    piece = chess.Piece(chess.PAWN + kind, chess.BLACK if enemy else chess.WHITE)
    pairs = []
    for origin in range(chess.A2, chess.A8) if piece.piece_type == chess.PAWN else chess.SQUARES:
        board = chess.BaseBoard.empty()
        board.set_piece_at(origin, piece)
        pairs += [(origin, destination) for destination in board.attacks(origin)]
    return sorted(pairs)


def threats(board: chess.Board, view: chess.Color, targets: tuple[str, ...]) -> Iterator[int]:
    turn = king_to_the_west(board, view)
    block_sizes = [2 * len(targets[kind]) * len(square_pairs(kind, enemy)) for enemy in (0, 1) for kind in range(6)]
    for origin, kind, enemy in pieces(board, view):
        listed, pairs = targets[kind], square_pairs(kind, enemy)
        for square, target_kind, target_enemy in pieces(board, view):
            letter = chess.piece_symbol(chess.PAWN + target_kind)
            if square not in board.attacks(origin) or letter not in listed:
                continue
            # Two pieces of one type attack each other, and count once. A pawn that defends another is the exception.
            is_mutual = kind == target_kind and not (letter == "p" and enemy == target_enemy)
            if is_mutual and origin ^ turn < square ^ turn:
                continue
            base = sum(block_sizes[: 6 * enemy + kind])
            slot = target_enemy * len(listed) + listed.index(letter)
            yield base + slot * len(pairs) + pairs.index((origin ^ turn, square ^ turn))


def pp_3wide(board: chess.Board, view: chess.Color) -> Iterator[int]:
    turn = king_to_the_west(board, view)
    numbers = [48 * enemy + (square ^ turn) - 8 for square, kind, enemy in pieces(board, view) if kind == 0]
    for low, high in combinations(sorted(numbers), 2):
        if abs(low % 8 - high % 8) <= 1:  # A pawn's number keeps its file in the lowest three bits.
            yield high * (high - 1) // 2 + low


FEATURE_SETS: dict[str, Callable[[chess.Board, chess.Color], Iterator[int]]] = {
    "chess768": chess768,
    "halfkp": halfkp,
    "halfkav2_hm_22528": partial(halfkav2_hm, planes=11),
    "halfkav2_hm_24576": partial(halfkav2_hm, planes=12),
    "threats_59808": partial(threats, targets=TARGETS_59808),
    "threats_79856": partial(threats, targets=TARGETS_79856),
    "pp_3wide": pp_3wide,
}
