"""The games and positions that the fixtures hold: composed ones for each rule, and random ones for breadth."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random

import chess
from binpack_rules import NO_SCORE, Record

# Each line is played as it stands, and with the colours exchanged. Where the en passant square is in question, the pawn
# beside the double step moves next, so that a wrong answer changes the number of its options.
LINES = {
    "en passant to the west": ("4k3/3p4/8/4P3/8/8/8/4K3 b - - 3 20", "d7d5 e5d6 e8d7"),
    "en passant to the east, at the edge": ("4k3/7p/8/6P1/8/8/8/4K3 b - - 0 20", "h7h5 g5h6 e8f8"),
    "en passant declined": ("4k3/3p4/8/4P3/8/8/8/4K3 b - - 0 20", "d7d5 e5e6 d5d4"),
    "en passant answers a check": ("4k3/3p4/8/4P3/4K3/8/8/8 b - - 0 20", "d7d5 e5d6 e8d7"),
    "en passant along a pin": ("1b2k3/3p4/8/4P3/8/6K1/8/8 b - - 0 20", "d7d5 e5d6 b8d6"),
    "no en passant: both pawns shield the king": ("4k3/3p4/8/1r2P1K1/8/8/8/8 b - - 0 20", "d7d5 e5e6 d5d4"),
    "no en passant: a pin on the file": ("k3r3/3p4/8/4P3/8/8/8/4K3 b - - 0 20", "d7d5 e5e6 e8e6"),
    "no en passant: a pin on the diagonal": ("k7/3p4/5b2/4P3/8/2K5/8/8 b - - 0 20", "d7d5 e5f6 d5d4"),
    "no en passant: a discovered check": ("k1b5/3p4/8/4P3/8/7K/8/8 b - - 0 20", "d7d5 e5e6 c8e6"),
    "the pinned one of two pawns has the option too": ("k3r3/3p4/8/2P1P3/8/8/8/4K3 b - - 0 20", "d7d5 e5e6 e8e6"),
    "the free one of two pawns takes": ("k3r3/3p4/8/2P1P3/8/8/8/4K3 b - - 0 20", "d7d5 c5d6 e8e5"),
    "castling short and long": ("r3k2r/p6p/8/8/8/8/P6P/R3K2R b KQkq - 7 12", "a7a6 e1g1 e8c8 g1g2 c8b8"),
    "castling with one right": ("r3k2r/6p1/8/8/8/8/6P1/R3K2R b KQkq - 0 12", "a8b8 h1g1 e8g8 e1c1 g8h8"),
    "blocked castling is still an option": ("rn2k1nr/3ppp2/8/8/8/8/3PPP2/RN2K1NR w KQkq - 0 9", "b1c3 e8f8 e1d1"),
    "a capture in the corner ends two rights": ("rn2k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 30", "a1a8 e8g8 e1e2"),
    "promotions by a push": ("8/PPPP4/7k/8/8/7K/4pppp/8 w - - 0 60", "a7a8n e2e1b b7b8r f2f1n c7c8q g2g1r d7d8b h2h1q"),
    "promotions by a capture": ("r1n1k3/1P6/8/8/8/8/6p1/4KB1R w Kq - 0 40", "e1d2 g2h1n b7a8r h1g3"),
    "a promotion ends a right": ("r3k3/1P6/8/8/8/8/8/4K3 w q - 0 40", "b7a8n e8d7"),
    "a queen with all 27 moves": ("8/8/8/8/3Q4/7k/8/1K6 b - - 98 90", "h3g3 d4h8 g3g2"),
    "the highest ply": ("8/8/8/3k4/8/8/8/KR6 b - - 0 8191", "d5d4 b1b8 d4d5"),
}

# The sums of neighbours, which a chain stores, lie on both sides of each change in length. Some wrap, either way.
SCORES = [0, 7, 1, -9, 0, 127, 1, -129, 0, 2047, 1, -2049, 0, NO_SCORE, NO_SCORE, 31990, 31989, -31988, -31987, -781]

POSITIONS = [
    chess.STARTING_FEN,
    "8/8/8/3k4/8/4K3/8/8 w - - 0 1",  # Some sets have no index for bare kings.
    "k7/8/8/8/8/8/7P/7K b - - 0 1",
    "3k4/pppppppp/8/8/8/8/PPPPPPPP/4K3 w - - 0 1",
    "4k3/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/8/3K4 b - - 0 1",  # Pawns attack and defend pawns.
    "7k/p7/Pp6/pP6/Pp6/pP6/P7/7K w - - 0 1",
    "6rk/6pp/1QQQ4/1QqQq3/1QQQq3/3qqq2/1P6/KR6 w - - 0 1",  # Queens see each other in every direction.
    "7k/8/2NnN3/1n3N2/3N4/1N3n2/2n1n3/K7 w - - 0 1",
    "k7/8/1RrR4/1rRr1BbB/5bBb/8/8/6K1 w - - 0 1",
    "4k3/8/8/8/8/3n4/8/r3K3 w - - 0 1",  # The king is a target twice.
    "8/8/2n1b3/2pk4/3qP3/1RBN4/2K5/8 b - - 0 1",
]


def both_colours(fen: str, moves: str) -> Iterator[tuple[chess.Board, list[chess.Move]]]:
    line = [chess.Move.from_uci(move) for move in moves.split()]
    yield chess.Board(fen), line
    flip = chess.square_mirror
    yield chess.Board(fen).mirror(), [chess.Move(flip(m.from_square), flip(m.to_square), m.promotion) for m in line]


def play(start: chess.Board, moves: Sequence[chess.Move], scores: Iterator[int], result: int) -> Iterator[Record]:
    board = start.copy()
    for move in moves:
        if not (board.is_valid() and board.is_legal(move)):
            raise ValueError(f"{move} cannot be played in {board.fen()}")
        yield Record(board.copy(stack=False), move, next(scores), result)
        board.push(move)
        result = -result


def composed_records() -> Iterator[Record]:
    scores, results = cycle(SCORES), cycle([1, 0, -1])
    for fen, moves in LINES.values():
        for board, line in both_colours(fen, moves):
            records = list(play(board, line, scores, next(results)))
            yield from records
            # Where both sides win, no record follows from the one before. So each is also a lone stem.
            yield from (Record(record.board, record.move, record.score, 1) for record in records)
    yield Record(chess.Board("R5k1/5ppp/8/8/8/8/8/6K1 b - - 1 33"), chess.Move.null(), -32000, -1)


def random_moves(random: Random, plies: int) -> list[chess.Move]:
    """A game that favours the rare kinds of move, and the pawn moves that lead to them."""
    board = chess.Board()

    def weight(move: chess.Move) -> int:
        if board.is_castling(move) or board.is_en_passant(move):
            return 60
        return 3 if board.piece_type_at(move.from_square) == chess.PAWN else 1

    while board.ply() < plies and (moves := sorted(board.legal_moves, key=chess.Move.uci)):
        board.push(random.choices(moves, [weight(move) for move in moves])[0])
    return board.move_stack


def random_scores(random: Random) -> Iterator[int]:
    while True:
        yield random.choice(SCORES) if random.random() < 0.1 else random.randint(-30, 30)


def random_records() -> Iterator[Record]:
    random = Random(1)
    for plies, result in zip([300, 300, 300, 160, 120, 120, 80, 80, 60, 60, 40, 40], cycle([0, 1, -1])):
        yield from play(chess.Board(), random_moves(random, plies), random_scores(random), result)


def scattered_board(random: Random, white_king: chess.Square, black_king: chess.Square) -> chess.Board:
    """Random pieces around two given kings, which must not be neighbours."""
    while True:
        board = chess.Board.empty()
        board.turn = random.choice(chess.COLORS)
        for square in random.sample(chess.SQUARES, random.randint(6, 24)):
            board.set_piece_at(square, chess.Piece.from_symbol(random.choice("PPPNBRQpppnbrq")))
        board.set_piece_at(white_king, chess.Piece(chess.KING, chess.WHITE))
        board.set_piece_at(black_king, chess.Piece(chess.KING, chess.BLACK))
        if board.is_valid():
            return board


def feature_boards() -> Iterator[chess.Board]:
    """Among the scattered boards, each king stands on each of the 64 squares."""
    yield from map(chess.Board, POSITIONS)
    random = Random(2)
    for square in chess.SQUARES:
        # Four ranks part the kings, and on every other rank they are also on opposite wings.
        opposite_wing = 7 * (chess.square_rank(square) % 2)
        yield scattered_board(random, square, square ^ 32 ^ opposite_wing)
