"""Exact chess fork features for NNUE training. The PyTorch loader is in `forkscan.torch`.

Modules whose names begin with an underscore are internal.
"""

from . import _core
from ._columns import FEATURE_SIZES, MOST_ACTIVE
from ._concepts import CONCEPTS
from ._dataset import Dataset, open
from ._errors import DataError, Error, PositionError, UsageError
from ._positions import Explanation, evaluate, explain
from ._program import extract
from ._rows import Flag, Rows, Sparse

__version__ = _core.version

__all__ = [
    "CONCEPTS",
    "FEATURE_SIZES",
    "MOST_ACTIVE",
    "DataError",
    "Dataset",
    "Error",
    "Explanation",
    "Flag",
    "PositionError",
    "Rows",
    "Sparse",
    "UsageError",
    "evaluate",
    "explain",
    "extract",
    "open",
]
