"""Writes Stockfish's binpack and plain formats, as plainly as their rules can be put."""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import chess

NO_SCORE = 32002
PROMOTIONS = [chess.KNIGHT, chess.BISHOP, chess.ROOK, chess.QUEEN]


@dataclass(frozen=True)
class Record:
    """A position and the move played in it. The score and the result are the mover's."""

    board: chess.Board
    move: chess.Move  # The null move stands for none.
    score: int
    result: int


def plain_text(record: Record) -> str:
    move = record.move.uci() if record.move else "a1a1"
    fen = record.board.fen(en_passant="legal")
    return f"fen {fen}\nmove {move}\nscore {record.score}\nply {record.board.ply()}\nresult {record.result}\ne\n"


def fold(number: int) -> int:
    return 2 * number if number >= 0 else -2 * number - 1


def wrap_to_16_bits(number: int) -> int:
    return (number + 0x8000) % 0x10000 - 0x8000


def en_passant_square(board: chess.Board) -> chess.Square | None:
    """The format knows the square only if some pawn may legally capture there."""
    return board.ep_square if board.has_legal_en_passant() else None


def nibble(board: chess.Board, square: chess.Square, piece: chess.Piece) -> int:
    is_black = piece.color == chess.BLACK
    passed = en_passant_square(board)
    if passed is not None and square == (passed - 8 if board.turn == chess.WHITE else passed + 8):
        return 12
    if square in chess.SquareSet(board.clean_castling_rights()):
        return 14 if is_black else 13
    if piece.piece_type == chess.KING and is_black and board.turn == chess.BLACK:
        return 15
    return 2 * (piece.piece_type - chess.PAWN) + is_black


def stem_move(board: chess.Board, move: chess.Move) -> int:
    if not move:
        return 0
    kind, destination, promotion = 0, move.to_square, 0
    if move.promotion:
        kind, promotion = 1, PROMOTIONS.index(move.promotion)
    elif board.is_castling(move):
        rook_file = 7 if board.is_kingside_castling(move) else 0
        kind, destination = 2, chess.square(rook_file, chess.square_rank(move.from_square))
    elif board.is_en_passant(move):
        kind = 3
    return kind << 14 | move.from_square << 8 | destination << 2 | promotion


def stem(record: Record) -> bytes:
    board = record.board
    nibbles = [nibble(board, square, piece) for square, piece in sorted(board.piece_map().items())]
    nibbles += [0] * (32 - len(nibbles))
    return struct.pack(
        ">Q16sHHHH",
        board.occupied,
        bytes(low | high << 4 for low, high in zip(nibbles[::2], nibbles[1::2], strict=True)),
        stem_move(board, record.move),
        fold(record.score),
        fold(record.result) << 14 | board.ply(),
        board.halfmove_clock,
    )


def pawn_options(board: chess.Board, origin: chess.Square) -> list[chess.Move]:
    forward, home_rank, seventh_rank = (8, 1, 6) if board.turn == chess.WHITE else (-8, 6, 1)
    passed = en_passant_square(board)
    squares = [to for to in board.attacks(origin) if board.color_at(to) == (not board.turn) or to == passed]
    if not board.piece_at(origin + forward):
        squares.append(origin + forward)
        if chess.square_rank(origin) == home_rank and not board.piece_at(origin + 2 * forward):
            squares.append(origin + 2 * forward)
    promotions = PROMOTIONS if chess.square_rank(origin) == seventh_rank else [None]
    return [chess.Move(origin, to, promotion) for to in sorted(squares) for promotion in promotions]


def options(board: chess.Board, origin: chess.Square) -> list[chess.Move]:
    """The moves that the format counts for one piece. Pins, checks and pieces in the way of castling are ignored."""
    if board.piece_type_at(origin) == chess.PAWN:
        return pawn_options(board, origin)
    squares = sorted(to for to in board.attacks(origin) if board.color_at(to) != board.turn)
    if board.piece_type_at(origin) == chess.KING:
        if board.has_queenside_castling_rights(board.turn):
            squares.append(origin - 2)
        if board.has_kingside_castling_rights(board.turn):
            squares.append(origin + 2)
    return [chess.Move(origin, to) for to in squares]


def choice_bits(chosen: object, choices: Sequence[object]) -> str:
    """The place of one of `choices`, in as few bits as could tell them all apart."""
    place, width = choices.index(chosen), (len(choices) - 1).bit_length()
    return f"{place:0{width}b}" if width else ""


def score_bits(score: int, previous_score: int) -> str:
    """Groups of four bits from the lowest up, each after a bit that says whether another follows."""
    rest, bits = fold(wrap_to_16_bits(score + previous_score)), ""
    while rest >= 16:
        bits += f"1{rest % 16:04b}"
        rest //= 16
    return bits + f"0{rest:04b}"


def chain_bytes(chain: Sequence[Record]) -> bytes:
    bits = ""
    for previous, record in pairwise(chain):
        board, origin = record.board, record.move.from_square
        bits += choice_bits(origin, sorted(chess.SquareSet(board.occupied_co[board.turn])))
        bits += choice_bits(record.move, options(board, origin))
        bits += score_bits(record.score, previous.score)
    movetext = bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))
    return stem(chain[0]) + struct.pack(">H", len(chain) - 1) + movetext


def follows(previous: Record, record: Record) -> bool:
    if not (previous.move and record.move):
        return False
    reached = previous.board.copy()
    reached.push(previous.move)
    return (
        record.result == -previous.result
        and record.board.ply() == previous.board.ply() + 1
        and record.board.epd(en_passant="legal") == reached.epd(en_passant="legal")
    )


def split_into_chains(records: Iterable[Record]) -> list[list[Record]]:
    chains: list[list[Record]] = []
    for record in records:
        if chains and follows(chains[-1][-1], record):
            chains[-1].append(record)
        else:
            chains.append([record])
    return chains


def chunk_bytes(chains: Iterable[Sequence[Record]]) -> bytes:
    payload = b"".join(map(chain_bytes, chains))
    return b"BINP" + struct.pack("<I", len(payload)) + payload
