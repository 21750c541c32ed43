"""The columns of the flat tables, from those of the file format. docs/tables.md describes each."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._cells import Cells, Choices, Lists, Numbers, Texts, Words
from ._columns import COUNTER_COLUMNS, POSITION_COLUMNS, Array, Columns, boards_in, take

COLORS = ("white", "black")
SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]
CHECKED_PATHS = (*POSITION_COLUMNS, "labels/move")
BASIC_PATHS = (*CHECKED_PATHS, "labels/score", "labels/result", "source/file", "source/offset")
# In the table's order.
METADATA = (
    *("mover_elo", "opponent_elo", "clock_ms", "time_control", "base_seconds", "increment_seconds"),
    *("mover_is_bot", "opponent_is_bot", "game_id", "puzzle_id", "puzzle_rating", "themes"),
)

NamedCells = tuple[str, Cells]


@dataclass(frozen=True, eq=False)
class Provenance:
    """What a dataset knows of its rows beyond their columns."""

    dataset: Path
    sources: Sequence[str]
    has_plies: NDArray[np.bool_]  # By source.
    units: frozenset[tuple[str, float]]  # Of the sources' scores, each with its scale.

    @classmethod
    def of(cls, dataset: Path, sources: Sequence[str], kinds: Sequence[tuple[bool, str, float]]) -> Self:
        units = frozenset((unit, scale) for _, unit, scale in kinds if unit not in ("", "none"))
        return cls(dataset, sources, np.array([has_plies for has_plies, _, _ in kinds], bool), units)


@dataclass(frozen=True, eq=False)
class Part:
    """Some rows, and their numbers in the dataset."""

    columns: Columns
    numbers: NDArray[np.int64]
    provenance: Provenance | None

    def __len__(self) -> int:
        return len(self.numbers)

    def only(self, rows: NDArray[np.int64]) -> "Part":
        return Part(take(self.columns, rows), self.numbers[rows], self.provenance)

    @property
    def has_move(self) -> Array:
        return self.columns["labels/move"].astype(bool)

    def checked(self) -> _core.CheckedRows:
        halfmove, fullmove = (self.columns[path] for path in COUNTER_COLUMNS)
        boards = boards_in(self.columns)
        return _core.CheckedRows(boards, halfmove, fullmove, self.columns["labels/move"], self.numbers)


def paths_under(paths: Iterable[str], *groups: str) -> list[str]:
    return [path for path in paths if path.startswith(tuple(f"{group}/" for group in groups))]


def tag_names(paths: Iterable[str]) -> list[str]:
    texts = [path for path in paths_under(paths, "tags") if path.endswith("/text")]
    return [path.removeprefix("tags/").removesuffix("/text") for path in texts]


def conventions(provenance: Provenance | None) -> dict[str, Any]:
    """What the labels mean, for the schema's metadata."""
    units = provenance.units if provenance else frozenset()
    unit, scale = ("mixed", 1.0) if len(units) > 1 else next(iter(units), ("none", 1.0))
    return {"score_side": "mover", "result_side": "mover", "score_unit": unit, "score_scale": scale}


def _whole(values: Array, unknown: int) -> Numbers:
    """Narrower integers would overflow in the first sum or product that a reader takes of them."""
    return Numbers(values.astype(np.int32), values != unknown)


def _plies_to_mate(score: Array) -> Numbers:
    size = np.abs(score, dtype=np.int32)
    plies = np.where(size >= _core.min_viridithas_mate_score, _core.viridithas_mate_score, _core.mate_score) - size
    is_mate = (plies >= 0) & (plies < _core.mate_score - _core.highest_plain_score)
    return Numbers((plies * np.sign(score)).astype(np.int32), is_mate)


def _ply(part: Part) -> Numbers:
    fullmove = part.columns["positions/fullmove"].astype(np.int32)
    # A position that was given without a move number has 1, so without a source only the higher ones are sure.
    known = part.provenance.has_plies[part.columns["source/file"]] if part.provenance else fullmove > 1
    return Numbers(2 * (fullmove - 1) + part.columns["positions/turn"], known)


def label_cells(part: Part, checked: _core.CheckedRows) -> Iterator[NamedCells]:
    yield "row", Numbers(part.numbers)
    yield "fen", Texts(*checked.fens())
    yield "turn", Choices(part.columns["positions/turn"], COLORS)
    yield "move", Texts(*checked.moves())
    yield "score", _whole(part.columns["labels/score"], _core.no_score)
    yield "plies_to_mate", _plies_to_mate(part.columns["labels/score"])
    yield "result", _whole(part.columns["labels/result"], _core.no_result)
    yield "ply", _ply(part)


def metadata_cells(columns: Columns) -> Iterator[NamedCells]:
    for name in METADATA:
        path = f"metadata/{name}"
        if f"{path}/text" in columns:
            yield name, (Words if name == "themes" else Texts)(columns[f"{path}/offsets"], columns[f"{path}/text"])
        elif path not in columns:
            continue
        elif name == "clock_ms":
            yield "clock", Numbers(columns[path] / 1000, columns[path] != -1)
        elif name.endswith("_is_bot"):
            yield name, Numbers(columns[path] == 1, columns[path] != -1)
        else:
            yield name, _whole(columns[path], -1)


def tag_cells(columns: Columns) -> Iterator[NamedCells]:
    for name in tag_names(columns):
        yield name, Texts(columns[f"tags/{name}/offsets"], columns[f"tags/{name}/text"])


@functools.lru_cache(maxsize=1024)
def _path_as_text(path: str) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")


def source_cells(part: Part) -> Iterator[NamedCells]:
    codes, paths = np.full(len(part), -1, np.int32), []
    if part.provenance:
        # A dataset may have a million sources, of which a part lists only its own.
        files = part.columns["source/file"]
        is_used = np.bincount(files) > 0
        codes = (is_used.cumsum(dtype=np.int32) - 1)[files]
        paths = [_path_as_text(part.provenance.sources[file]) for file in np.flatnonzero(is_used)]
    yield "source_path", Choices(codes, paths)
    yield "source_offset", Numbers(part.columns["source/offset"].astype(np.int64), codes >= 0)


@functools.lru_cache(maxsize=4)
def _parsed(*tests: str) -> _core.TacticTests:
    return _core.TacticTests(tests)


def concept_cells(part: Part, checked: _core.CheckedRows, concepts: Mapping[str, str]) -> Iterator[tuple[str, Numbers]]:
    tests, has_move = _parsed(*concepts.values()), part.has_move
    for name, verdicts, needs_move in zip(concepts, checked.verdicts(tests), tests.need_moves(), strict=True):
        yield name, Numbers(verdicts, has_move if needs_move else None)


def feature_cells(columns: Columns, features: Iterable[str]) -> Iterator[NamedCells]:
    boards, rows = boards_in(columns), np.arange(len(columns["positions/turn"]))
    for name in features:
        offsets_path, indices_path = f"features/{name}/offsets", f"features/{name}/indices"
        stored = (columns[offsets_path], columns[indices_path]) if offsets_path in columns else None
        *views, offsets = boards.bags([name], [stored], rows)
        for color, indices in zip(COLORS, views, strict=True):
            yield f"{name}_{color}", Lists(offsets, Numbers(indices))


def _squares_in(bitboards: Array) -> Lists:
    bits = np.flatnonzero(np.unpackbits(np.ascontiguousarray(bitboards).view(np.uint8), bitorder="little"))
    return Lists(np.searchsorted(bits, 64 * np.arange(len(bitboards) + 1)), Choices(bits % 64, SQUARES))


def tactic_cells(part: Part, computing: _core.Schema | None) -> Iterator[NamedCells]:
    """The stored tactics, unless `computing` is to find them."""
    checked = part.checked()
    columns = computing.evaluate_boards(boards_in(part.columns)) if computing else part.columns
    color, origin, square, piece, flags, gain, targets = (
        columns[f"tactics/{name}"] for name in ("color", "origin", "square", "piece", "flags", "gain", "targets")
    )
    rows = np.repeat(np.arange(len(part)), np.diff(columns["tactics/offsets"]).view(np.int64))
    moves, is_played = checked.tactic_moves(rows, color, origin, square, piece)
    is_proved = np.full(len(rows), "tactics/payoff" in columns)

    yield "row", Numbers(part.numbers[rows])
    yield "side", Choices(color ^ part.columns["positions/turn"][rows], ("mover", "opponent"))
    yield "color", Choices(color, COLORS)
    yield "move", Texts(*moves)
    yield "piece", Choices(piece, _core.piece_names)
    yield "origin", Choices(origin, SQUARES)
    yield "square", Choices(square, SQUARES)
    yield "targets", _squares_in(targets)
    for bit, name in enumerate(_core.flag_names):
        yield name.lower(), Numbers(flags & 1 << bit != 0, is_proved if name == "PROVEN" else None)
    yield "gain", Numbers(gain.astype(np.int32))
    yield "payoff", Numbers(columns.get("tactics/payoff", np.zeros_like(gain)).astype(np.int32), is_proved)
    yield "played", Numbers(is_played, part.has_move[rows])
