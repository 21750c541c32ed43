"""Some rows of a dataset, or of `evaluate`, as NumPy arrays."""

import enum
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._checks import ByName, row_number, some_of
from ._columns import COUNTER_COLUMNS, FEATURE_SIZES, Array, Columns, between, boards_in
from ._errors import UsageError
from ._flat import Part, Provenance
from ._preview import preview
from ._tabular import Tabular

if TYPE_CHECKING:

    class Flag(enum.IntFlag):
        """The bits of a tactic's `flags`. At run time the extension names them."""

        FORK = enum.auto()
        MULTIPLE = enum.auto()
        LINE = enum.auto()
        VEE = enum.auto()
        CHECK = enum.auto()
        ROYAL = enum.auto()
        DISCOVERED = enum.auto()
        DISCOVERED_CHECK = enum.auto()
        DOUBLE_CHECK = enum.auto()
        DOUBLE_ATTACK = enum.auto()
        SKEWER = enum.auto()
        PIN = enum.auto()
        SAFE = enum.auto()
        WINNING = enum.auto()
        PROVEN = enum.auto()
else:
    Flag = enum.IntFlag("Flag", _core.flag_names, module="forkscan")


@dataclass(frozen=True, eq=False)
class Sparse:
    """One feature set. `sparse[i]` is row i's active indices: [n, 2], in White's view and in Black's."""

    offsets: NDArray[np.uint64]
    indices: Array
    size: int

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        row = row_number(row, len(self))
        return self.indices[self.offsets[row] : self.offsets[row + 1]]


@dataclass(frozen=True, eq=False, repr=False)
class Rows(Tabular):
    """`columns` has each dataset of the file format under its path. Offsets count from the first of these rows."""

    columns: Columns
    # Where they are from, if that is a dataset, and their numbers there.
    _provenance: Provenance | None = field(default=None, kw_only=True)
    _numbers: range | NDArray[np.int64] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", ByName(self.columns, "column"))

    def __len__(self) -> int:
        return len(self.columns["positions/turn"])

    def __repr__(self) -> str:
        return preview(f"<forkscan.Rows: {len(self):,} positions>", self)

    @property
    def pieces(self) -> NDArray[np.uint64]:
        return self.columns["positions/pieces"]

    @property
    def turn(self) -> NDArray[np.uint8]:
        return self.columns["positions/turn"]

    @property
    def score(self) -> NDArray[np.int16]:
        return self.columns["labels/score"]

    @property
    def result(self) -> NDArray[np.int8]:
        return self.columns["labels/result"]

    @property
    def move(self) -> NDArray[np.uint16]:
        return self.columns["labels/move"]

    @property
    def features(self) -> dict[str, Sparse]:
        names = (path.split("/")[1] for path in self.columns if path.endswith("/indices"))
        sets = {name: Sparse(**self._group(f"features/{name}"), size=FEATURE_SIZES[name]) for name in names}
        return ByName(sets, "feature set")

    @property
    def tactics(self) -> Array:
        """A structured array with a line for each tactic, and its `row`. `pandas.DataFrame` takes it as it is."""
        return self._table("tactics", 'tactics="winning"')

    @property
    def mate_threats(self) -> Array:
        """A table like `tactics`."""
        return self._table("mate_threats", "mate_threats=True")

    @property
    def planes(self) -> dict[str, NDArray[np.uint64]]:
        """Bitboards by name, [n, 2] or [n, 2, 6]. They are computed if they were not stored."""
        if not self._group("planes"):
            computed = _core.Schema([], "none", True, False).evaluate_boards(boards_in(self.columns))
            self.columns.update({path: values for path, values in computed.items() if path.startswith("planes/")})
        return ByName(self._group("planes"), "plane")

    def plane_stack(self, names: Iterable[str] | None = None) -> NDArray[np.uint8]:
        """Zeros and ones, [n, C, rank, file]: for each name White's planes, then Black's. "pieces" is a name too."""
        known = {**self.planes, "pieces": self.pieces}
        chosen = some_of("names", self.planes if names is None else names, known)
        if not chosen:
            raise UsageError(f"names is empty; choose from {', '.join(known)}")
        words = np.concatenate(
            [known[name].reshape(len(self), np.prod(known[name].shape[1:])) for name in chosen], axis=1
        )
        return np.unpackbits(words.view(np.uint8), axis=1, bitorder="little").reshape(*words.shape, 8, 8)

    def fen(self, row: int = 0) -> str:
        row = row_number(row, len(self))
        halfmove, fullmove = (int(self.columns[path][row]) for path in COUNTER_COLUMNS)
        return boards_in(self.columns).fen(row, halfmove, fullmove)

    def _repr_svg_(self) -> str | None:
        return _core.explain(self.fen(), False, False)[2] if len(self) == 1 else None

    def _paths(self) -> list[str]:
        return list(self.columns)

    def _part(self, begin: int, end: int, paths: Sequence[str]) -> Part:
        numbers = range(begin, end) if self._numbers is None else self._numbers[begin:end]
        if isinstance(numbers, range):
            numbers = np.arange(numbers.start, numbers.stop, numbers.step)
        return Part(between({path: self.columns[path] for path in paths}, begin, end), numbers, self._provenance)

    def _group(self, group: str) -> Columns:
        return {
            path.removeprefix(group + "/"): values
            for path, values in self.columns.items()
            if path.startswith(group + "/")
        }

    def _table(self, group: str, remedy: str) -> Array:
        fields = self._group(group)
        if not fields:
            raise UsageError(f"these rows have no {group}; make them with {remedy}")
        fields = {"row": np.repeat(np.arange(len(self)), np.diff(fields.pop("offsets")).view(np.int64)), **fields}
        table = np.empty(len(fields["row"]), [(name, values.dtype) for name, values in fields.items()])
        for name, values in fields.items():
            table[name] = values
        return table
