"""Times turning PGN into boards, beside those of python-chess and rust-pgn-reader-python-binding that are installed.

Each peer runs at once with forkscan on one core, so that a noisy machine slows both alike. forkscan's time is its whole
process, which also writes a file. A peer's is one call in a warm interpreter, on games that are already in memory.
"""

import importlib
import importlib.util
import io
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import SAMPLE, Command, finish, parser_for, rows_in, start

Peer = Callable[[], int]  # Goes through the games, and returns the number of boards.


def python_chess(games: list[str]) -> Peer:
    pgn = importlib.import_module("chess.pgn")

    def replay() -> int:
        boards = [pgn.read_game(io.StringIO(game), Visitor=pgn.BoardBuilder) for game in games[:200]]
        return sum(len(board.move_stack) + 1 for board in boards)

    return replay


def rust_reader(games: list[str]) -> Peer:
    arrow, reader = map(importlib.import_module, ("pyarrow", "rust_pgn_reader_python_binding"))
    column = arrow.chunked_array([arrow.array(games)])
    return lambda: int(reader.parse_games(column, num_threads=1).num_positions)


PEERS = {"rust_pgn_reader_python_binding": rust_reader, "chess": python_chess}


def mean_seconds(command: Command, runs: int) -> float:
    usages = [finish(start(command)) for _ in range(runs)]
    if any(usage.status != 0 for usage in usages):
        raise SystemExit(f"failed: {command}")
    return sum(usage.cpu_seconds for usage in usages) / runs


def race(command: Command, peer: Peer, runs: int) -> tuple[float, float]:
    """The CPU seconds of one run of the command, and the peer's for one board."""
    peer()
    with ThreadPoolExecutor(1) as pool:
        ours = pool.submit(mean_seconds, command, runs)
        begun, boards = time.process_time(), peer()
        while not ours.done():
            boards += peer()
        return ours.result(), (time.process_time() - begun) / boards


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("games", nargs="*", type=Path, default=[SAMPLE] * 10, help="PGN with Event tags, plain or zst")
    parser.add_argument("--runs", type=int, default=20)
    args = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    text = subprocess.run(["zstd", "-dcf", *args.games], stdout=subprocess.PIPE, check=True).stdout
    games = re.split(r"\n(?=\[Event )", text.decode(errors="replace").strip())

    print("| Peer | Its ns | `--compression` | forkscan's ns | Times as fast |\n|---|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "games.pgn"), Path(folder, "boards.h5")
        source.write_bytes(text)
        boards_only = ["--features", "none", "--tactics", "none", "--threads", "1", "-q", "--force"]
        extract = [args.program, "extract", source, "-o", output, *boards_only]
        for name, make_peer in PEERS.items():
            for compression in ("gzip", "none") if importlib.util.find_spec(name) else ():
                seconds, theirs = race([*extract, "--compression", compression], make_peer(games), args.runs)
                ours = seconds / rows_in(args.program, output)
                print(f"| `{name}` | {1e9 * theirs:,.0f} | `{compression}` | {1e9 * ours:.0f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    main()
