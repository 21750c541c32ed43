"""Has build/engine play one game with a net, against the same search counting material alone. Prints it as PGN.

python3 bench/play.py NET
"""

import argparse
from pathlib import Path

import chess
import chess.engine
import chess.pgn

from common import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("net", type=Path)
    parser.add_argument("--nodes", type=int, default=20_000, help="for each move")
    parser.add_argument("--engine", default=str(ROOT / "build/engine"))
    args = parser.parse_args()
    board = chess.Board()
    start = chess.engine.SimpleEngine.popen_uci
    with start(args.engine) as white, start(args.engine) as black:
        white.configure({"EvalFile": str(args.net)})
        while not board.is_game_over(claim_draw=True):
            played = (white if board.turn == chess.WHITE else black).play(board, chess.engine.Limit(nodes=args.nodes))
            assert played.move is not None
            board.push(played.move)
    game = chess.pgn.Game.from_board(board)
    game.headers.update(White=args.net.name, Black="material", Result=board.result(claim_draw=True))
    print(game)


if __name__ == "__main__":
    try:
        main()
    except (chess.engine.EngineError, OSError) as error:  # The engine has said why, unless it is not there.
        raise SystemExit(str(error)) from None
