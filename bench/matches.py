"""Plays the matches of docs/training.md with fastchess, and prints their Elo.

    python3 bench/matches.py FOLDER [MATCH]... --fastchess PROGRAM

FOLDER is that of bench/losses.py, and gets the games. A match is divided evenly among the seeds, and each has
openings of its own.
"""

import argparse
import math
import re
import statistics
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from common import ROOT, output_of, parser_for

# Two nets of one recipe can be 100 Elo apart. That luck cancels only where both players have the same net.
SEEDS_FOR_ONE_NET, SEEDS_FOR_TWO = 3, 8
# How many standard errors hold 95%: of a mean of many pairs of games, and by Student's t of a mean of eight seeds.
ERRORS_OF_PAIRS, ERRORS_OF_SEEDS = 1.96, 2.365
NODES, HALF_THE_NODES, TIME = "nodes=2000", "nodes=1000", "st=0.001"
ALL_USES = ("TryEarly", "NeverReduce", "AtHorizon")


@dataclass(frozen=True)
class Player:
    net: str = "plain"
    limit: str = NODES
    uses: tuple[str, ...] = ()

    def arguments(self, folder: Path, seed: int) -> list[str]:
        options = [f"EvalFile={folder / f'{self.net}-{seed}.net'}", "Hash=1", *(f"{use}=true" for use in self.uses)]
        return [self.limit, *(f"option.{option}" for option in options)]


MATCHES = {
    # With equal nodes two copies would play each game twice over, and be level whatever the noise.
    "itself": (Player(limit=TIME), Player(limit=TIME)),
    "half-the-nodes": (Player(limit=HALF_THE_NODES), Player()),
    "forks": (Player("forks"), Player()),
    "forks-timed": (Player("forks", TIME), Player(limit=TIME)),
    "proven": (Player("proven-payoffs"), Player()),
    "without-proven": (Player("without-proven"), Player()),
    "without-proven-against-quiet": (Player("without-proven"), Player("without-winning")),
    "all-uses": (Player(limit=TIME, uses=ALL_USES), Player(limit=TIME)),
}


def elo_of(share: float) -> float:
    return 400 * math.log10(share / (1 - share)) if 0 < share < 1 else math.copysign(math.inf, share - 0.5)


def interval(shares: list[float], errors: float) -> str:
    mean, margin = statistics.fmean(shares), errors * statistics.stdev(shares) / math.sqrt(len(shares))
    return f"{elo_of(mean - margin):+.0f} to {elo_of(mean + margin):+.0f}"


def openings(args: argparse.Namespace) -> Path:
    """Fairly even positions, from the games that no net has learnt from."""
    path: Path = args.folder / "openings.epd"
    if not path.exists():
        choice = "--min-ply 12 --max-ply 12 --need-score --max-score 100 --split validation --validation-share 0.1"
        games = sorted(args.folder.glob("games-*.pgn"))
        output_of([args.program, "export", *games, "--to", "fen", "-o", path, "--drop-duplicates", *choice.split()])
    if (found := len(path.read_text().splitlines())) < args.pairs + SEEDS_FOR_TWO:
        raise SystemExit(f"{path}: {found} openings are too few for {args.pairs} pairs of games")
    return path


def play(name: str, seed: int, pairs: int, args: argparse.Namespace) -> list[float]:
    """Returns the first player's share of the points in each opening's two games, which are not independent."""
    games = args.folder / f"match-{name}-{seed}.pgn"
    first, second = (player.arguments(args.folder, seed) for player in MATCHES[name])
    printed = output_of(
        [
            args.fastchess,
            *("-engine", "name=first", *first, "-engine", "name=second", *second),
            *("-each", f"cmd={args.engine}", "timemargin=5000"),
            *("-openings", f"file={openings(args)}", "format=epd", f"start={1 + seed * pairs}"),
            *("-rounds", pairs, "-games", 2, "-concurrency", args.concurrency),
            *("-resign", "movecount=3", "score=700", "twosided=true"),
            *("-draw", "movenumber=40", "movecount=8", "score=15", "-maxmoves", 150),
            *("-pgnout", f"file={games}", "append=false", "nodes=true", "-ratinginterval", 0),
            *("-config", f"outname={args.folder / 'fastchess.json'}", "-autosaveinterval", 0),
        ]
    )
    ends = Counter(re.findall(r'\[Termination "(.*)"', games.read_text()))
    if ends["normal"] + ends["adjudication"] != 2 * pairs:
        raise SystemExit(f"{games}: not all games were decided on the board: {dict(ends)}")
    counts = re.findall(r"Ptnml\(0-2\): \[(.*?)\]", printed)[-1].split(",")
    return [half_points / 4 for half_points, count in enumerate(counts) for _ in range(int(count))]


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("matches", nargs="*", default=list(MATCHES), help=f"by default all: {', '.join(MATCHES)}")
    parser.add_argument("--fastchess", default="fastchess")
    parser.add_argument("--engine", type=Path, default=ROOT / "build/engine")
    parser.add_argument("--pairs", type=int, default=1050, help="of games in a match, at least")
    parser.add_argument("--concurrency", type=int, default=2)
    args = parser.parse_intermixed_args()
    if unknown := set(args.matches) - set(MATCHES):
        parser.error(f"there is no match {unknown.pop()!r}")
    print("| Match | Games | Elo | 95%, over games | 95%, over seeds | By seed |\n|---|--:|--:|--:|--:|--:|")
    for name in args.matches:
        has_two_nets = len({player.net for player in MATCHES[name]}) == 2
        seeds = SEEDS_FOR_TWO if has_two_nets else SEEDS_FOR_ONE_NET
        by_seed = [play(name, seed, math.ceil(args.pairs / seeds), args) for seed in range(seeds)]
        pairs, means = [pair for seed in by_seed for pair in seed], [statistics.fmean(seed) for seed in by_seed]
        cells = [
            f"{2 * len(pairs):,}",
            f"{elo_of(statistics.fmean(pairs)):+.0f}",
            interval(pairs, ERRORS_OF_PAIRS),
            interval(means, ERRORS_OF_SEEDS) if has_two_nets else "",
            ", ".join(f"{elo_of(mean):+.0f}" for mean in means),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
