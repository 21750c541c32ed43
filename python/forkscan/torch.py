"""Shuffled batches of NNUE inputs for PyTorch."""

try:
    from ._batches import BagBatch, PaddedBatch
    from ._loader import Loader
    from ._stream import Stream
except ModuleNotFoundError as missing:
    missing.add_note("forkscan.torch needs PyTorch: pip install 'forkscan[torch]'")
    raise

__all__ = ["BagBatch", "Loader", "PaddedBatch", "Stream"]
