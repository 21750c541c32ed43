"""The training example's net, and the file in which build/engine takes it."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.functional import embedding_bag

from ._errors import UsageError

CENTIPAWNS_PER_LOGIT = 400
# What 1.0 becomes in the table and in the output layer. These are bullet's usual factors.
TABLE_ONE, OUTPUT_ONE = 255, 64
GREATEST_WEIGHT = 1.98  # The sum of 64 such rows still fits 16 bits.


class Examples(NamedTuple):
    """Scored positions. Each has two bags of active inputs: the mover's view, and then the other side's."""

    inputs: torch.Tensor
    offsets: torch.Tensor  # Where each bag begins, and where the last ends.
    score: torch.Tensor

    @staticmethod
    def from_padded(views: NDArray[np.signedinteger[Any]], score: NDArray[np.float32]) -> "Examples":
        """`views` is [positions, 2, width], with -1 for no input."""
        is_active = views >= 0
        offsets = np.append(0, is_active.sum(axis=2, dtype=np.uint16).cumsum(dtype=np.int64))
        return Examples(*map(torch.from_numpy, (views[is_active].astype(np.int64), offsets, score.ravel())))


class SumOfRows(torch.autograd.Function):
    """EmbeddingBag's sum, with a gradient that is several times quicker on a CPU.

    That gradient is a sum of rows too: for each input, of the bags that hold it.
    """

    @staticmethod
    def forward(context: Any, table: torch.Tensor, inputs: torch.Tensor, offsets: torch.Tensor) -> torch.Tensor:  # noqa: ANN401
        context.bags = inputs.numpy(), offsets.numpy(), len(table)
        return embedding_bag(inputs, table.detach(), offsets, mode="sum", include_last_offset=True)

    @staticmethod
    def backward(context: Any, by_bag: torch.Tensor) -> tuple[torch.Tensor, None, None]:  # noqa: ANN401
        inputs, offsets, size = context.bags
        order = np.argsort(inputs.astype(np.min_scalar_type(size)), kind="stable")  # For 16 bits, a radix sort.
        bags = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))[order]
        starts = np.append(0, np.bincount(inputs, minlength=size).cumsum())
        by_input = embedding_bag(
            torch.from_numpy(bags), by_bag.contiguous(), torch.from_numpy(starts), mode="sum", include_last_offset=True
        )
        return by_input, None, None


class Nnue(nn.Module):
    """One table sums each view's active inputs. The mover's view and the other's then feed one output."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(inputs, hidden).mul(0.02))
        self.bias = nn.Parameter(torch.full((hidden,), 0.5))
        self.output = nn.Linear(2 * hidden, 1)

    def forward(self, examples: Examples) -> torch.Tensor:
        """In centipawns, for the side to move."""
        sums = SumOfRows.apply(self.table, examples.inputs, examples.offsets) + self.bias
        active = nn.functional.hardtanh(sums, 0, 1).view(len(examples.score), -1)
        centipawns: torch.Tensor = self.output(active * active).ravel() * CENTIPAWNS_PER_LOGIT
        return centipawns

    def clip_weights(self) -> None:
        for weights in self.parameters():
            weights.data.clamp_(-GREATEST_WEIGHT, GREATEST_WEIGHT)

    def export(self, features: str, path: Path) -> None:
        """docs/training.md describes the file."""
        parts = [
            (self.table, TABLE_ONE),
            (self.bias, TABLE_ONE),
            (self.output.weight, OUTPUT_ONE),
            (self.output.bias, TABLE_ONE * OUTPUT_ONE),
        ]
        numbers = torch.cat([weights.detach().ravel().mul(one) for weights, one in parts]).round()
        if not (numbers.abs() < 2**15).all():
            raise UsageError(f"{path}: the net has weights that do not fit 16 bits; try a lower --learning-rate")
        header = f"forkscan-net 1 {features} {len(self.bias)}\n"
        path.write_bytes(header.encode() + numbers.numpy().astype("<i2").tobytes())
