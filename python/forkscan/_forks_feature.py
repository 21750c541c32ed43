"""The weights of the `forks` inputs in nnue-pytorch's model. Only a checkout of it makes this importable."""

import torch
from model.modules.features import InputFeature  # type: ignore[import-not-found]

from . import FEATURE_SIZES, MOST_ACTIVE


class Forks(InputFeature):  # type: ignore[misc]
    """A row of weights for each input, with the PSQT columns last. There are no virtual features."""

    __module__ = "forkscan.nnue_pytorch"  # Saved models name their classes, so this name must last.

    FEATURE_NAME = INPUT_FEATURE_NAME = "Forks"
    HASH = 0xE210E619  # The CRC-32 of "forkscan forks".
    NUM_INPUTS = NUM_REAL_FEATURES = FEATURE_SIZES["forks"]
    MAX_ACTIVE_FEATURES = MOST_ACTIVE["forks"]
    EXPORT_WEIGHT_DTYPE = torch.int16  # The table is small, and 8 bits would need its weights clipped.

    def __init__(self, num_outputs: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(self.NUM_INPUTS, num_outputs))
        self.reset_parameters()

    def init_weights(self, num_psqt_buckets: int, nnue2score: float) -> None:
        """An untrained net should count material alone, so the PSQT columns begin at 0."""
        self.weight.detach()[:, self.weight.shape[1] - num_psqt_buckets :].zero_()

    def merged_weight(self) -> torch.Tensor:
        return self.weight

    def get_export_weights(self) -> torch.Tensor:
        return torch.clone(self.weight.detach())

    def load_export_weights(self, export_weight: torch.Tensor) -> None:
        self.weight.detach().copy_(export_weight)

    def coalesce(self) -> None:
        """There are no virtual weights to merge."""

    def zero_virtual_weights(self) -> None:
        """There are none to clear."""
