"""Compares forkscan's flags with Lichess's puzzle themes, through the Python package.

    python3 bench/puzzles.py lichess_db_puzzle.csv.zst

The themes come from a program's rules, not from people. A puzzle counts as found if one of the solver's moves fits.
"""

import argparse
import csv
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import forkscan
from forkscan import Flag
from tactics import moves_of

# From a solver's move: its flags, its gain, and whether it is the last.
Rule = Callable[[Flag, int, bool], bool]

RULES: list[tuple[str, str, Rule]] = [
    (
        "fork",
        "FORK and WINNING, gain 2 or more, before the last move",
        lambda flags, gain, last: Flag.FORK | Flag.WINNING in flags and gain >= 2 and not last,
    ),
    (
        "fork",
        "FORK, WINNING and PROVEN, before the last move",
        lambda flags, gain, last: Flag.FORK | Flag.WINNING | Flag.PROVEN in flags and not last,
    ),
    ("doubleCheck", "DOUBLE_CHECK", lambda flags, gain, last: Flag.DOUBLE_CHECK in flags),
    ("discoveredCheck", "DISCOVERED_CHECK", lambda flags, gain, last: Flag.DISCOVERED_CHECK in flags),
    (
        "discoveredAttack",
        "DISCOVERED_CHECK without CHECK; or DISCOVERED, gain 2 or more, before the last move",
        lambda flags, gain, last: (
            Flag.CHECK not in flags
            if Flag.DISCOVERED_CHECK in flags
            else Flag.DISCOVERED in flags and gain >= 2 and not last
        ),
    ),
    (
        "skewer",
        "SKEWER and SAFE, before the last move",
        lambda flags, gain, last: Flag.SKEWER | Flag.SAFE in flags and not last,
    ),
    ("pin", "PIN and SAFE", lambda flags, gain, last: Flag.PIN | Flag.SAFE in flags),
]


def read_puzzles(path: Path) -> dict[int, dict[str, str]]:
    """By the byte offset of the puzzle's line."""
    lines = subprocess.run(["zstd", "-dcf", path], stdout=subprocess.PIPE, check=True).stdout.splitlines(keepends=True)
    offsets = np.cumsum([len(line) for line in lines[:-1]]).tolist()
    return dict(zip(offsets, csv.DictReader(line.decode() for line in lines), strict=True))


def played_tactics(rows: forkscan.Rows) -> list[tuple[int, Flag, int]]:
    """The row, flags and gain of each solver's move that is listed."""
    played = moves_of(rows) == rows.move[rows.tactics["row"]]
    return [(int(one["row"]), Flag(int(one["flags"])), int(one["gain"])) for one in rows.tactics[played]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("puzzles", type=Path, help="CSV with a header and a Themes column")
    parser.add_argument("--examples", type=int, default=0, help="also list so many disagreements of each kind")
    args = parser.parse_args()
    puzzles = read_puzzles(args.puzzles)
    with tempfile.TemporaryDirectory() as folder:
        path = forkscan.extract(
            args.puzzles, Path(folder) / "puzzles.h5", features="none", tactics="all", prove=True, strict=True
        )
        rows = forkscan.open(path)[:]
    offsets = rows.columns["source/offset"]
    is_last = np.append(offsets[1:] != offsets[:-1], True)
    played = played_tactics(rows)

    print("| Theme | Rule | Tagged | Found | Other hits |\n|---|---|--:|--:|--:|")
    examples = []
    for theme, wording, rule in RULES:
        hits = {int(offsets[row]) for row, flags, gain in played if rule(flags, gain, bool(is_last[row]))}
        tagged = {offset for offset, puzzle in puzzles.items() if theme in puzzle["Themes"].split()}
        print(f"| {theme} | {wording} | {len(tagged):,} | {len(tagged & hits):,} | {len(hits - tagged):,} |")
        for kind, offsets_of_kind in (("missed", tagged - hits), ("not tagged", hits - tagged)):
            for puzzle in map(puzzles.__getitem__, sorted(offsets_of_kind)[: args.examples]):
                examples.append(f"{theme}, {kind}: {puzzle['PuzzleId']},{puzzle['FEN']},{puzzle['Moves']}")
    print(*examples, sep="\n")


if __name__ == "__main__":
    main()
