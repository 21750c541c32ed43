"""The named tuples that the loaders give."""

import functools
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch


class PaddedBatch(NamedTuple):
    """nnue-pytorch's layout, for S positions. A missing label is NaN."""

    us: torch.Tensor  # float32 [S, 1]: 1 if White is to move
    them: torch.Tensor  # 1 - us
    white: torch.Tensor  # int32 [S, W]: White's view, padded with -1
    black: torch.Tensor
    outcome: torch.Tensor  # float32 [S, 1]: 0, 0.5 or 1 for the mover
    score: torch.Tensor  # float32 [S, 1], for the mover
    piece_count: torch.Tensor  # int64 [S]


class BagBatch(NamedTuple):
    """For `EmbeddingBag`: `bag(batch.white, batch.offsets)`. The rest is as in PaddedBatch."""

    us: torch.Tensor
    them: torch.Tensor
    white: torch.Tensor  # int32 [M]
    black: torch.Tensor
    outcome: torch.Tensor
    score: torch.Tensor
    piece_count: torch.Tensor
    offsets: torch.Tensor  # int32 [S]: where each position begins, in both views
    row: torch.Tensor  # int64 [S]: its row in the dataset


Batch = PaddedBatch | BagBatch


def _let_one_iterable_fill(batch_type: type[Batch]) -> None:
    """nnue-pytorch's prefetcher rebuilds a batch as a plain tuple is made, by `type(batch)(generator)`.

    NamedTuple allows no `__new__` in its body, and PyTorch's pytrees would take a subclass for a leaf.
    """
    patched: Any = batch_type
    from_fields = patched.__new__

    @functools.wraps(from_fields)
    def new(cls: type[Batch], /, *items: object, **named: object) -> object:
        if len(items) == 1 and not named and isinstance(items[0], Iterable) and not torch.is_tensor(items[0]):
            return from_fields(cls, *items[0])
        return from_fields(cls, *items, **named)

    patched.__new__ = staticmethod(new)


for _batch_type in (PaddedBatch, BagBatch):
    _let_one_iterable_fill(_batch_type)
    _batch_type.__module__ = "forkscan.torch"  # The name that pickles hold.
