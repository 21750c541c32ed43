"""Sources with known faults, made from the sample's games as marlinformat, and what `info` says of them."""

import json
import os
from pathlib import Path

import h5py
import numpy as np
import pytest

from support import ROOT, run

# The labels are White's, and a result is 0, 1 or 2. The highest bit of `turn` is set for Black.
RECORD = np.dtype([("occupied", "<u8"), ("pieces", "u1", 16), ("turn", "u1"), ("halfmove", "u1"), ("fullmove", "<u2"),
                   ("score", "<i2"), ("result", "u1"), ("spare", "u1")])  # fmt: skip

SHARED = Path(os.environ.get("FORKSCAN_SHARED_DATA", ROOT.parent / "shared/data"))
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="FORKSCAN_SHARED_DATA names no folder")


def sample_games(sample_file):
    """An array of records for each game, with its scored positions."""
    with h5py.File(sample_file) as file:
        scored = file["labels/score"][:] != -32768
        names = "positions/pieces positions/castling positions/turn positions/fullmove labels/score labels/result"
        sets, castling, turn, fullmove, score, result = (file[name][:][scored] for name in names.split())
        game = file["source/offset"][:][scored]

    def squares(bitboards):
        return np.unpackbits(np.ascontiguousarray(bitboards)[:, None].view("u1"), axis=1, bitorder="little")

    # Each piece has four bits, in the order of the squares: 8 for Black, and its type, or 6 for a rook that may castle.
    occupied = np.bitwise_or.reduce(sets, axis=(1, 2))
    codes = sum(squares(sets[:, color, piece]) * np.uint8(8 * color + piece) for color, piece in np.ndindex(2, 6))
    codes = np.take_along_axis(codes + 3 * squares(castling), np.argsort(1 - squares(occupied), kind="stable"), axis=1)
    records, white = np.zeros(len(game), RECORD), np.where(turn == 0, 1, -1)
    records["occupied"], records["pieces"] = occupied, codes[:, 0:32:2] | codes[:, 1:32:2] << 4
    records["turn"], records["fullmove"] = 128 * turn + 64, fullmove
    records["score"], records["result"] = white * score, white * result + 1
    return np.split(records, np.flatnonzero(np.diff(game)) + 1)


def with_random_scores(games):
    records = np.concatenate(games)
    records["score"] = np.random.default_rng(1).integers(-900, 900, len(records))
    return records


def dataset_of(folder, sources, *options, output="out.h5", tactics="none"):
    """`sources` has records, or a list of games, for each file's name."""
    (folder / "in").mkdir(exist_ok=True)
    for name, records in sources.items():
        (np.concatenate(records) if isinstance(records, list) else records).tofile(folder / "in" / name)
    bare = ["--format", "marlin", "--features", "none", "--tactics", tactics]
    run("extract", "-o", f"../{output}", *bare, *options, "--", *sources, cwd=folder / "in")
    return folder / output


def findings(dataset, *options):
    return json.loads(run("info", dataset, "--json", *options).stdout)["findings"]


def kinds(dataset):
    """Each finding's kind, and the names of its sources."""
    return [(found["kind"], *(Path(path).name for path in found["paths"])) for found in findings(dataset)]
