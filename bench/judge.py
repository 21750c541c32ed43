"""Has Stockfish judge a random sample of WINNING moves, and prints the table of docs/proof.md.

    python3 bench/judge.py --games master a.pgn.zst b.pgn.zst --games Lichess c.pgn.zst

The moves are those of the side to move, in positions from which the game went on. Debian's package is `stockfish`.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

import forkscan
from tactics import moves_of, uci

VALUES = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
SCORE_LIMIT = 600  # Beyond this the game is decided, and a difference means little.
BLUNDER = 100


def limited(score: float) -> float:
    return max(-SCORE_LIMIT, min(SCORE_LIMIT, score))


def material(fen: str) -> int:
    """White's lead."""
    return sum(VALUES.get(letter.lower(), 0) * (1 if letter.isupper() else -1) for letter in fen.split()[0])


@dataclass(frozen=True)
class Search:
    score: float  # In centipawns, for the side to move.
    mates: bool
    line: list[str]


class Stockfish:
    def __init__(self, program: str, depth: int) -> None:
        self.depth = depth
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.name = self.ask("uci", "uciok").split("id name ")[1].splitlines()[0]
        self.ask("setoption name UCI_Chess960 value true\nsetoption name Hash value 4\nisready", "readyok")

    def ask(self, commands: str, last_word: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(commands, file=self.process.stdin, flush=True)
        answer = ""
        for line in self.process.stdout:
            answer += line
            if line.startswith(last_word):
                return answer
        raise SystemExit(f"Stockfish ended after {commands!r}")

    def search(self, fen: str, only: str | None = None) -> Search:
        """Each begins with an empty table, so that the results do not depend on the order."""
        go = f"go depth {self.depth}" + (f" searchmoves {only}" if only else "")
        answer = self.ask(f"ucinewgame\nposition fen {fen}\n{go}", "bestmove")
        unit, value, line = re.findall(r"score (cp|mate) (-?\d+) .* pv (.*)", answer)[-1]
        score = limited(int(value) * (SCORE_LIMIT if unit == "mate" else 1))
        return Search(score, unit == "mate" and score > 0, line.split())

    def fen_after(self, fen: str, line: list[str]) -> str:
        return str(re.findall(r"Fen: (.*)", self.ask(f"position fen {fen} moves {' '.join(line)}\nd", "Checkers"))[0])

    def static_score(self, fen: str) -> float | None:
        """The net's, in centipawns for White. There is none in check."""
        found = re.search(r"NNUE evaluation +([-+.\d]+)", self.ask(f"position fen {fen}\neval", "Final evaluation"))
        return limited(100 * float(found[1])) if found else None


@dataclass(frozen=True)
class Judged:
    payoff: int
    proven: bool
    played: bool
    wins_material: bool
    is_blunder: bool
    unseen: float | None  # The search's score less the static one, where the best move captures nothing.


def judge(engine: Stockfish, fen: str, move: str, payoff: int, proven: bool, played: bool) -> Judged:
    sign = 1 if fen.split()[1] == "w" else -1
    best, own = engine.search(fen), engine.search(fen, move)
    won = sign * (material(engine.fen_after(fen, own.line)) - material(fen))
    static = engine.static_score(fen)
    is_quiet = material(engine.fen_after(fen, best.line[:1])) == material(fen)
    return Judged(
        payoff,
        proven,
        played,
        wins_material=own.mates or won > 0,
        is_blunder=best.line[0] != move and best.score - own.score >= BLUNDER,
        unseen=best.score - sign * static if is_quiet and static is not None else None,
    )


def judge_sample(engine: Stockfish, games: list[str], count: int, seed: int) -> Iterator[Judged]:
    with tempfile.TemporaryDirectory() as folder:
        path = forkscan.extract(games, Path(folder) / "games.h5", features="none", prove=True, quiet=True)
        rows = forkscan.open(path)[:]
    tactics, moves = rows.tactics, moves_of(rows)
    played = rows.move[tactics["row"]]
    eligible = np.flatnonzero((tactics["color"] == rows.turn[tactics["row"]]) & (played != 0))
    for at in np.random.default_rng(seed).permutation(eligible)[:count]:
        row, payoff, flags = (int(tactics[name][at]) for name in ("row", "payoff", "flags"))
        proven = flags & forkscan.Flag.PROVEN != 0
        yield judge(engine, rows.fen(row), uci(int(moves[at])), payoff, proven, bool(moves[at] == played[at]))


GROUPS: dict[str, Callable[[Judged], bool]] = {
    "all WINNING": lambda move: True,
    "`payoff` 0": lambda move: move.payoff == 0,
    "`payoff` above 0": lambda move: move.payoff > 0,
    "PROVEN": lambda move: move.proven,
}


def print_rows(games: str, judged: list[Judged]) -> None:
    for group, belongs in GROUPS.items():
        if not (moves := list(filter(belongs, judged))):
            continue
        shares = (mean(getattr(move, name) for move in moves) for name in ("wins_material", "is_blunder", "played"))
        unseen = [move.unseen for move in moves if move.unseen is not None]
        cells = [f"{len(moves):,}", *(f"{share:.0%}" for share in shares), f"{mean(unseen):+.0f} cp" if unseen else ""]
        print(f"| {games} | {group} | {' | '.join(cells)} |", flush=True)
        games = ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", nargs="+", action="append", required=True, metavar=("NAME", "FILE"))
    parser.add_argument("--moves", type=int, default=3000, help="how many from each set of games")
    parser.add_argument("--depth", type=int, default=9)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--stockfish", default=shutil.which("stockfish") or "/usr/games/stockfish")
    args = parser.parse_args()
    if not shutil.which(args.stockfish):
        parser.error(f"{args.stockfish} is not there; install stockfish, or name it with --stockfish")
    if any(len(games) < 2 for games in args.games):
        parser.error("--games takes a name, and then files")

    engine = Stockfish(args.stockfish, args.depth)
    print(f"{engine.name}, depth {args.depth}\n")
    print("| Games | Moves | Count | Win material | Blunders | Played | Unseen by the net |")
    print("|---|---|--:|--:|--:|--:|--:|")
    everything: list[Judged] = []
    for name, *files in args.games:
        judged = list(judge_sample(engine, files, args.moves, args.seed))
        print_rows(name, judged)
        everything += judged
    if len(args.games) > 1:
        print_rows("together", everything)
    engine.process.communicate("quit\n")


if __name__ == "__main__":
    main()
