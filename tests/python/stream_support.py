"""What the tests of the stream share."""

import struct
from collections import Counter

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from forkscan.torch import Stream  # noqa: E402


def numbered_file(path, first, rows):
    """bulletformat records of two bare kings, whose labels tell their numbers. A segment holds 16,384."""
    records = np.tile(
        np.frombuffer(struct.pack("<Q16shBBB3x", 1 << 4 | 1 << 60, b"\xd5", 0, 0, 4, 4), np.uint8), (rows, 1)
    )
    numbers = np.arange(first, first + rows)
    records[:, 24:26] = (numbers % 60_000 - 30_000).astype("<i2")[:, None].view(np.uint8)
    records[:, 26] = numbers // 60_000
    records.tofile(path)
    return path


def numbered(inputs, **options):
    return Stream(inputs, "chess768", format="bullet", **{"batch_size": 1000, "width": 2, **options})


def numbers_in(batches):
    return [int(row) for batch in batches for row in (batch.score + 30_000 + 120_000 * batch.outcome)[:, 0].tolist()]


def rows_in(batches):
    """Each row's tensors as bytes."""
    tables = [torch.cat([part.reshape(len(part), -1).to(torch.float32) for part in batch], 1) for batch in batches]
    return [row.tobytes() for table in tables for row in table.nan_to_num(0.25).numpy()]


def same_rows(one, other):
    return Counter(one) == Counter(other)
