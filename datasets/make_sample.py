"""Stockfish plays itself from seeded random openings; the games go to standard output as PGN.

    python3 datasets/make_sample.py | zstd -19 > datasets/sample.pgn.zst

Needs python-chess and Stockfish. The same Stockfish version, options and seed give the same games.
"""

import argparse
import random
import shutil
import sys

import chess
import chess.engine
import chess.pgn

MOST_PLIES = 300
CHESS960_SHARE = 0.1
# A random opening may hang a piece; keep only those that leave a game to play.
BALANCED_CENTIPAWNS = 200


def random_opening(engine: chess.engine.SimpleEngine, rng: random.Random) -> chess.Board:
    while True:
        chess960 = rng.random() < CHESS960_SHARE
        board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
        for _ in range(rng.randint(4, 8)):
            if not board.is_game_over():
                board.push(rng.choice(list(board.legal_moves)))
        score = engine.analyse(board, chess.engine.Limit(depth=6))["score"]
        if abs(score.white().score(mate_score=10_000)) <= BALANCED_CENTIPAWNS:
            return board


def play(engine: chess.engine.SimpleEngine, board: chess.Board, depth: int) -> chess.pgn.Game:
    game = chess.pgn.Game.from_board(board)
    node = game.end()
    while not (drawn := board.is_repetition() or board.is_fifty_moves()) and not board.is_game_over():
        if board.ply() >= MOST_PLIES:
            drawn = True
            break
        # Without its history the position is much quicker to send.
        played = engine.play(board.copy(stack=8), chess.engine.Limit(depth=depth), info=chess.engine.INFO_SCORE)
        assert played.move is not None
        node.set_eval(played.info.get("score"))  # The comment after a move scores the position after it.
        node = node.add_variation(played.move)
        board.push(played.move)
    game.headers["Result"] = "1/2-1/2" if drawn else board.result()
    return game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=500)
    parser.add_argument("--depth", type=int, default=7)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--engine", default=shutil.which("stockfish") or "/usr/games/stockfish")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    with chess.engine.SimpleEngine.popen_uci(args.engine) as engine:
        name = engine.id["name"]
        for number in range(1, args.games + 1):
            game = play(engine, random_opening(engine, rng), args.depth)
            game.headers.update(Event=f"Self-play at depth {args.depth}", Round=str(number), White=name, Black=name)
            print(game, end="\n\n", flush=True)
            if sys.stderr.isatty():
                print(f"\r{number} of {args.games} games", end="", file=sys.stderr)


if __name__ == "__main__":
    main()
