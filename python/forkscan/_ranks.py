"""What a loader shares with other processes: its place among the ranks, and its epoch."""

from typing import Any

import torch

from ._checks import whole_number
from ._errors import UsageError


def rank_and_world_size(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """What is not given is taken from `torch.distributed`."""
    is_distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
    if world_size is None:
        world_size = torch.distributed.get_world_size() if is_distributed else 1
    world_size = whole_number("world_size", world_size, 1)
    if rank is None:
        if world_size > 1 and not is_distributed:
            raise UsageError(f"rank must be given, from 0 to {world_size - 1}")
        rank = torch.distributed.get_rank() if is_distributed else 0
    return whole_number("rank", rank, 0, world_size - 1), world_size


class SharedNumber:
    """A DataLoader's workers, persistent ones too, see it change. A deep or pickled copy has a number of its own."""

    def __init__(self) -> None:
        self._number = torch.zeros((), dtype=torch.int64, device="cpu").share_memory_()

    def get(self) -> int:
        return int(self._number.item())

    def set(self, number: int) -> None:
        self._number.fill_(number)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._number = state["_number"].share_memory_()  # It is shared already only on its way to a worker.


class SharedEpoch(SharedNumber):
    def set(self, epoch: int) -> None:
        super().set(whole_number("epoch", epoch, 0, 2**63 - 1))
