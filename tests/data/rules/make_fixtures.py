"""Writes the fixtures of tests/python/test_rules.py into this folder. It needs python-chess, and nothing of forkscan.

    python tests/data/rules/make_fixtures.py

chains.binpack     composed and random games, in several chunks
chains.plain.xz    the same records as text
features.json.xz   some positions, and for each feature set their sorted indices in White's view and in Black's

The committed files were made with python-chess 2.0.0 on Python 3.11. Other versions may draw other random cases.
"""

import json
import lzma
from itertools import pairwise
from pathlib import Path

import chess
from binpack_rules import chunk_bytes, plain_text, split_into_chains
from cases import composed_records, feature_boards, random_records
from feature_rules import FEATURE_SETS

FOLDER = Path(__file__).parent


def write_compressed(name: str, text: str) -> None:
    (FOLDER / name).write_bytes(lzma.compress(text.encode()))


def write_chains() -> None:
    records = [*composed_records(), *random_records()]
    chains = split_into_chains(records)
    assert max(map(len, chains)) > 256, "some chain's count should need both of its bytes"
    # The first chunk ends with movetext, and the second is one lone stem, the shortest that a chunk can be.
    bounds = [0, 1, 2, len(chains) // 2, len(chains) - 6, len(chains)]
    (FOLDER / "chains.binpack").write_bytes(b"".join(chunk_bytes(chains[first:end]) for first, end in pairwise(bounds)))
    write_compressed("chains.plain.xz", "".join(map(plain_text, records)))


def write_features() -> None:
    boards = list(feature_boards())
    indices = {
        name: [[sorted(encode(board, view)) for view in (chess.WHITE, chess.BLACK)] for board in boards]
        for name, encode in FEATURE_SETS.items()
    }
    write_compressed("features.json.xz", json.dumps({"fens": [board.fen() for board in boards], "indices": indices}))


if __name__ == "__main__":
    write_chains()
    write_features()
