"""The net, the checkpoint and the Stream and Loader states that release 1.1.0 saved give the results that it gave.

tests/data/release-1.1/make_samples.py wrote them. test_release.py checks the datasets in that directory.
"""

import json
import os
import shutil
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

from support import ROOT, compute_batch_checksum, needs_engine, uci

SAMPLES = ROOT / "tests/data/release-1.1"
TRAINING = json.loads((SAMPLES / "training.json").read_text())


def read_net(path):
    header, _, weights = path.read_bytes().partition(b"\n")
    return header, np.frombuffer(weights, "<i2")


@pytest.mark.parametrize(
    ("class_name", "file_name"),
    [
        ("Loader", "loader-file.json"),
        ("Loader", "loader-shards.json"),
        ("Stream", "stream-pgn.json"),
        ("Stream", "stream-shards.json"),
    ],
)
def test_saved_state_resumes_at_the_next_batch(class_name, file_name):
    pytest.importorskip("torch")
    import forkscan.torch

    sample = json.loads((SAMPLES / file_name).read_text())
    loader = getattr(forkscan.torch, class_name)(SAMPLES / sample["source"], **sample["options"])
    loader.load_state_dict(sample["state"])
    assert [compute_batch_checksum(batch) for batch in islice(loader, 30)] == sample["next_batches"]


@needs_engine
@pytest.mark.parametrize(("fen", "expected"), TRAINING["evaluations"].items())
def test_saved_net_gives_the_same_evaluation(fen, expected):
    load_net = f"setoption name EvalFile value {SAMPLES / 'trained.net'}"
    assert uci(load_net, f"position fen {fen}", "eval").stdout == expected


def test_saved_checkpoint_trains_to_the_same_net(tmp_path):
    for module in ("torch", "matplotlib", "tqdm"):
        pytest.importorskip(module)
    checkpoint = shutil.copy(SAMPLES / "checkpoint.pt", tmp_path)
    arguments = [SAMPLES / "games.pgn.zst", *TRAINING["arguments"], "--checkpoint", checkpoint, "--net", "resumed.net"]
    result = subprocess.run(
        [sys.executable, "-m", "forkscan.train", *arguments],
        cwd=tmp_path,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    assert "after epoch 1" in result.stdout

    header, weights = read_net(tmp_path / "resumed.net")
    expected_header, expected_weights = read_net(SAMPLES / "trained.net")
    assert header == expected_header
    # Floating-point rounding depends on the CPU and the PyTorch version, and can move a quantised weight by 1.
    np.testing.assert_allclose(weights, expected_weights, atol=1)
    assert np.count_nonzero(weights != expected_weights) <= 5
