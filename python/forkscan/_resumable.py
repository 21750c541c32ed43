"""What Loader and Stream share: an epoch, and a place in its batches that can be saved and gone back to."""

import copy
import enum
import json
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self, TypeVar

from torch.utils.data import IterableDataset, get_worker_info

from ._checks import wrong_type
from ._errors import UsageError
from ._ranks import SharedEpoch, SharedNumber

AnyBatch = TypeVar("AnyBatch")
Settings = dict[str, Any]

_WORKERS_ADVICE = "use num_workers=0, or torchdata's StatefulDataLoader, which keeps a state for each worker"


class Worker(NamedTuple):
    """Without a DataLoader's workers, the main process is the only one."""

    number: int = 0
    workers: int = 1


def this_worker() -> Worker | None:
    info = get_worker_info()
    return Worker(info.id, info.num_workers) if info else None


class _Place(NamedTuple):
    epoch: int
    mark: Any = None  # The subclass's own, in plain JSON types. None at the epoch's start.

    def checksum(self) -> int:
        """The parts of a place fit only each other."""
        return zlib.crc32(json.dumps(self, sort_keys=True).encode())


class _Latest(enum.IntEnum):
    """What the main process and the workers must know of each other's copies."""

    IN_MAIN_PROCESS = 0
    LOADED_IN_MAIN_PROCESS = 1
    IN_WORKERS = 2


class Resumable(IterableDataset[AnyBatch]):
    _FORMAT: str  # Changes if ever the order of batches does.

    def __init__(self) -> None:
        self._epoch, self._latest = SharedEpoch(), SharedNumber()
        self._iterators = 0
        self._place: _Place | None = None  # None at the start of whichever epoch is set.
        self._is_loaded = False  # Then the next iterator goes on from that place.
        self._placed_by: Worker | None = None  # A worker inherits all these from the main process.

    def _settings(self) -> Settings:
        """All that a state's loader and this one must agree on."""
        raise NotImplementedError

    def _normalize_settings(self, settings: Settings) -> Settings:
        """Returns the settings without those in which a state may differ from this loader."""
        return settings

    def _marked_batches(self, epoch: int, worker: Worker, after: object) -> Iterator[tuple[AnyBatch, object]]:
        """Those that follow a mark, or all if it is None. Each comes with its own."""
        raise NotImplementedError

    def set_epoch(self, epoch: int) -> None:
        """The order depends on the seed and the epoch. An endless loader counts on from here.

        A place from `load_state_dict` is kept if it is in this epoch.
        """
        self._epoch.set(epoch)
        if self._place is not None and self._place.epoch != self._epoch.get():
            self._place, self._is_loaded = None, False
            if self._latest.get() == _Latest.LOADED_IN_MAIN_PROCESS:
                self._latest.set(_Latest.IN_MAIN_PROCESS)

    def state_dict(self) -> dict[str, Any]:
        """The place after the last batch that the latest iterator gave, in plain JSON types."""
        worker = this_worker()
        if worker is None and self._latest.get() == _Latest.IN_WORKERS:
            raise UsageError(f"only the DataLoader's workers know this loader's place; {_WORKERS_ADVICE}")
        place = (self._place if self._placed_by == worker else None) or _Place(self._epoch.get())
        settings = self._settings() | self._worker_settings()
        return copy.deepcopy(
            {"format": self._FORMAT, "settings": settings, **place._asdict(), "checksum": place.checksum()}
        )

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Sets the state's epoch. The next iteration goes on at its next batch, and later ones at the epoch's start."""
        place, worker = self._place_in(state), this_worker()
        self._epoch.set(place.epoch)
        self._iterators += 1  # One that is under way no longer has a say.
        self._place, self._is_loaded, self._placed_by = place, True, worker
        if worker is None:
            self._latest.set(_Latest.IN_MAIN_PROCESS if place.mark is None else _Latest.LOADED_IN_MAIN_PROCESS)

    def __copy__(self) -> Self:
        copied = object.__new__(type(self))
        vars(copied).update(self.__getstate__(), _epoch=copy.deepcopy(self._epoch), _latest=copy.deepcopy(self._latest))
        return copied

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))

    def __iter__(self) -> Iterator[AnyBatch]:
        worker = this_worker()
        loaded = self._place if self._is_loaded and self._placed_by == worker else None
        self._iterators += 1
        self._place, self._is_loaded, self._placed_by = loaded, False, worker
        is_refused = worker is not None and loaded is None and self._latest.get() == _Latest.LOADED_IN_MAIN_PROCESS
        if not is_refused:
            self._latest.set(_Latest.IN_WORKERS if worker else _Latest.IN_MAIN_PROCESS)
        return self._iterate(self._iterators, worker or Worker(), loaded, is_refused)

    def _iterate(self, iterator: int, worker: Worker, loaded: _Place | None, is_refused: bool) -> Iterator[AnyBatch]:
        # An error in __iter__ itself would kill a persistent worker, and not reach the main process.
        if is_refused:
            raise UsageError(f"workers cannot go on from a state that the main process has loaded; {_WORKERS_ADVICE}")
        epoch = self._epoch.get()
        after = loaded.mark if loaded is not None and loaded.epoch == epoch else None
        for batch, mark in self._marked_batches(epoch, worker, after):
            if iterator == self._iterators:
                self._place = _Place(epoch, mark)
            yield batch

    @staticmethod
    def _worker_settings() -> Settings:
        worker = this_worker() or Worker()
        return {"worker": worker.number, "num_workers": worker.workers}

    def _place_in(self, state: Mapping[str, Any]) -> _Place:
        """Refuses a state that such a loader cannot have given."""
        method = f"{type(self).__name__}.state_dict"
        if not isinstance(state, Mapping):
            raise wrong_type("state", state, f"a dict from {method}")
        if state.get("format") != self._FORMAT:
            raise UsageError(f"state is not from this version's {method}: its format is {state.get('format')!r}")
        try:
            place = _Place(state["epoch"], copy.deepcopy(state["mark"]))
            theirs, is_sound = dict(state["settings"]), state["checksum"] == place.checksum()
        except (KeyError, TypeError, ValueError) as error:
            raise UsageError(f"state is damaged: {error!r}") from None
        if not is_sound:
            raise UsageError("state is damaged or edited: its place does not have its checksum")

        ours = self._settings() | self._worker_settings()
        if place.mark is None:  # An epoch's start is the same for any number of workers.
            theirs |= self._worker_settings()
        ours, theirs = self._normalize_settings(ours), self._normalize_settings(theirs)
        if differences := [
            f"{name} is {theirs.get(name)!r} there and {ours.get(name)!r} here"
            for name in ours | theirs
            if theirs.get(name) != ours.get(name)
        ]:
            raise UsageError(f"state is from another loader: {'; '.join(differences)}")
        return place
