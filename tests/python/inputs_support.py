"""One short game, whose positions most of the small inputs hold, and a way to say what was read of a file."""

from dataclasses import dataclass

import h5py

import forkscan
from support import ROOT, run

INPUTS = ROOT / "tests/data/inputs"
MOVES = ["e2e4", "e7e5", "f1c4", "b8c6", "d1h5", "g8f6", "h5f7", "-"]
FENS = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1",
    "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2",
    "rnbqkbnr/pppp1ppp/8/4p3/2B1P3/8/PPPP1PPP/RNBQK1NR b KQkq - 1 2",
    "r1bqkbnr/pppp1ppp/2n5/4p3/2B1P3/8/PPPP1PPP/RNBQK1NR w KQkq - 2 3",
    "r1bqkbnr/pppp1ppp/2n5/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 3 3",
    "r1bqkb1r/pppp1ppp/2n2n2/4p2Q/2B1P3/8/PPPP1PPP/RNB1K1NR w KQkq - 4 4",
    "r1bqkb1r/pppp1Qpp/2n2n2/4p3/2B1P3/8/PPPP1PPP/RNB1K1NR b KQkq - 0 4",
]


def four_fields(fen):
    return fen.rsplit(" ", 2)[0]


@dataclass
class Reading:
    """The labels are the mover's, with a space between rows and "-" for none."""

    fens: list
    scores: str
    results: str
    moves: str
    offsets: list
    stderr: str


def read(path, folder, *options):
    output = folder / "read.h5"
    stderr = run("extract", path, "-o", output, "--force", "--tactics", "none", *options).stderr
    with h5py.File(output) as file, forkscan.open(output) as dataset:

        def words(column, none, spell=str):
            return " ".join("-" if value == none else spell(value) for value in file[column][:].tolist())

        def uci(move):
            return "".join("abcdefgh"[square % 8] + str(square // 8 + 1) for square in (move % 64, move // 64 % 64))

        return Reading(
            [dataset.fen(row) for row in range(len(dataset))],
            words("labels/score", -32768),
            words("labels/result", -128),
            words("labels/move", 0, uci),
            file["source/offset"][:].tolist(),
            stderr,
        )
