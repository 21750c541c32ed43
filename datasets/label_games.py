"""Stockfish plays itself from seeded random openings, and scores every position, as fast as it can.

    python3 datasets/label_games.py --positions 2500000 --seed 1 > games-1.pgn

The games go to standard output, with coordinate moves and the mover's score before each. Run one copy for each core,
with seeds that differ. Needs python-chess and Stockfish; the same version, options and seed give the same games.
"""

import argparse
import random
import shutil
import subprocess

import chess

RANDOM_PLIES = (8, 9)  # Some openings hang a piece, from which a net learns what pieces are worth.
MOST_PLIES = 200
DECISIVE_CENTIPAWNS = 1000


class Stockfish:
    """Speaks UCI itself, since chess.engine would take longer than these shallow searches do."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.commands, self.answers = process.stdin, process.stdout
        # A table that fits the processor's cache is large enough, and quicker.
        print("setoption name Hash value 1", file=self.commands)

    def search(self, start: str, moves: list[str], depth: int) -> tuple[str, str, int]:
        """Returns the best move, and the score as UCI gives it: "cp" or "mate", and a number."""
        print(f"position fen {start} moves {' '.join(moves)}\ngo depth {depth}", file=self.commands, flush=True)
        last_info = ""
        for line in self.answers:
            if line.startswith("bestmove"):
                unit, score = last_info.split(" score ")[1].split()[:2]
                return line.split()[1], unit, int(score)
            last_info = line
        raise SystemExit("Stockfish ended in the middle of a search")


def random_opening(rng: random.Random) -> chess.Board:
    board = chess.Board()
    for _ in range(rng.choice(RANDOM_PLIES)):
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            return random_opening(rng)
    return board


def play(stockfish: Stockfish, board: chess.Board, depth: int) -> list[str]:
    """Plays until the game is decided, or is going nowhere. Returns each move with its comment."""
    played: list[str] = []
    start, moves = board.fen(), list[str]()  # Only the moves that could repeat a position need to be sent.
    while board.ply() < MOST_PLIES and not (board.is_repetition(2) or board.is_fifty_moves()):
        move, unit, score = stockfish.search(start, moves, depth)
        if unit == "mate" or move == "(none)":
            break
        played.append(f"{move} {{{score / 100:+.2f}/{depth} 0s}}")
        board.push(chess.Move.from_uci(move))
        start, moves = (start, [*moves, move]) if board.halfmove_clock else (board.fen(), [])
        if abs(score) > DECISIVE_CENTIPAWNS or board.is_insufficient_material():
            break
    return played


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--positions", type=int, default=1_000_000, help="stop after the game that reaches this many")
    parser.add_argument("--depth", type=int, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    with subprocess.Popen(args.engine, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        stockfish, scored = Stockfish(process), 0
        while scored < args.positions:
            board = random_opening(rng)
            start = board.fen()
            if played := play(stockfish, board, args.depth):
                print(f'[FEN "{start}"]\n[SetUp "1"]\n\n{" ".join(played)} *\n', flush=True)
                scored += len(played)


if __name__ == "__main__":
    main()
