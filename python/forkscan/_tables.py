"""The two tables, of positions and of tactics: what each reads, and its Arrow batches."""

import json
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from . import _core
from ._arrow import ArrowBatch, ArrowSchema, batch_of, require_pyarrow
from ._cells import Cells
from ._checks import one_of, some_of, switch, whole_number
from ._columns import Array, feature_names
from ._concepts import CONCEPTS, Concepts, named_tests
from ._errors import UsageError
from ._flat import (
    BASIC_PATHS,
    CHECKED_PATHS,
    Part,
    concept_cells,
    conventions,
    feature_cells,
    label_cells,
    metadata_cells,
    paths_under,
    source_cells,
    tactic_cells,
    tag_cells,
    tag_names,
)
from ._parts import Balance, InParts

Names = str | Iterable[str] | None


class Table(Protocol):
    paths: list[str]  # The columns that it is made from.
    schema: ArrowSchema

    def batch(self, part: Part) -> ArrowBatch: ...


def _refuse_clashes(kinds_and_names: Iterable[tuple[str, str]]) -> None:
    """Case does not tell names apart, since it does not in SQL."""
    remedies = {"concept": "give it another name", "tag": "leave it out, by naming the tags that you want"}
    taken: dict[str, str] = {}
    for kind, name in kinds_and_names:
        if other := taken.get(name.casefold()):
            raise UsageError(f"the {kind} {name!r} clashes with the {other}; {remedies[kind]}")
        taken[name.casefold()] = f"{kind} {name!r}"


class PositionTable:
    def __init__(
        self,
        rows: InParts,
        concepts: Concepts = None,
        features: Names = None,
        tags: Names = None,
        balance: str | None = None,
        seed: int = 0,
        max_rows: int | None = None,
    ) -> None:
        require_pyarrow()
        self._concepts = named_tests(concepts)
        self._features = [] if features is None else feature_names(features)
        self.balance = self._balance(balance, seed, max_rows)

        stored = rows._paths()
        tags = tag_names(stored) if tags is None else some_of("tags", tags, tag_names(stored))
        groups = [*(f"tags/{name}" for name in tags), *(f"features/{name}" for name in self._features)]
        self.paths = [*BASIC_PATHS, *paths_under(stored, "metadata", *groups)]

        no_rows = rows._part(0, 0, self.paths)
        about = {**conventions(no_rows.provenance), "concepts": self._concepts}
        self._metadata = {"forkscan": json.dumps(about)}
        kinds = ("column", "tag", "concept")
        named = sorted(self._cells(no_rows), key=lambda entry: kinds.index(entry[0]))
        _refuse_clashes((kind, name) for kind, name, _ in named)
        self.schema = self.batch(no_rows).schema

    def batch(self, part: Part) -> ArrowBatch:
        return batch_of(((name, cells) for _, name, cells in self._cells(part)), self._metadata)

    def _balance(self, concept: str | None, seed: int, max_rows: int | None) -> Balance | None:
        """A ready concept is added to the table if it is not there."""
        seed = whole_number("seed", seed, 0, 2**64 - 1)
        if concept is None:
            if max_rows is not None:
                raise UsageError("max_rows limits a balanced sample, so it needs balance")
            return None
        known = {**CONCEPTS, **self._concepts}
        test = self._concepts.setdefault(concept := one_of("balance", concept, known), known[concept])
        return Balance(test, seed, None if max_rows is None else whole_number("max_rows", max_rows, 0))

    def _cells(self, part: Part) -> Iterator[tuple[str, str, Cells]]:
        """Each with its kind and name."""
        checked = part.checked()
        for kind, group in (
            ("column", label_cells(part, checked)),
            ("column", metadata_cells(part.columns)),
            ("tag", tag_cells(part.columns)),
            ("concept", concept_cells(part, checked, self._concepts)),
            ("column", source_cells(part)),
            ("column", feature_cells(part.columns, self._features)),
        ):
            for name, cells in group:
                yield kind, name, cells


def _narrowest_level(flags: Array) -> str:
    """The level that lists just these stored tactics. Rows do not record the one that they were made with."""
    shared = int(np.bitwise_and.reduce(flags, initial=0xFFFF))
    return next((level for level in ("winning", "safe") if shared >> _core.flag_names.index(level.upper()) & 1), "all")


class TacticTable:
    def __init__(self, rows: InParts, level: str | None = None, prove: bool = False) -> None:
        require_pyarrow()
        stored = paths_under(rows._paths(), "tactics") if level is None else []
        self._level = None if stored else one_of("level", "winning" if level is None else level, _core.level_names[1:])
        self._prove = switch("prove", prove) and "tactics/payoff" not in stored
        self.paths = [*CHECKED_PATHS, *stored]
        self.schema = self.batch(rows._part(0, 0, self.paths)).schema

    def batch(self, part: Part) -> ArrowBatch:
        computing = None
        if self._level or self._prove:
            level = self._level or _narrowest_level(part.columns["tactics/flags"])
            computing = _core.Schema([], level, False, False, self._prove)
        return batch_of(tactic_cells(part, computing), {})
