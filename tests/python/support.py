import json
import os
import subprocess
import time
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest

import forkscan._program

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "datasets/sample.pgn.zst"
PROGRAM = forkscan._program.PROGRAM
ENGINE = PROGRAM.resolve().with_name("engine")
FORK = "r3k3/8/8/3N4/8/8/8/4K3 w - - 0 1"
KEEP_UNITS = ("--score-scale", "1")  # Accepts mixed score units, or an export to another unit.

needs_mpi = pytest.mark.usefixtures("require_mpi")
needs_engine = pytest.mark.skipif(not ENGINE.exists(), reason="build/engine is absent")


def uci(*commands, status=0):
    done = subprocess.run([ENGINE], input="\n".join(commands), capture_output=True, text=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


def mpirun(ranks, binding="none"):
    """On this machine alone, over shared memory and loopback."""
    options = f"--allow-run-as-root --oversubscribe --bind-to {binding} --mca pml ob1 --mca btl self,vader"
    return ["mpirun", *options.split(), "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks)]


def run(*arguments, status=0, launcher=(), **options):
    options = {"stdout": subprocess.PIPE, **options}
    done = subprocess.run(
        [*launcher, PROGRAM, *map(str, arguments)], stderr=subprocess.PIPE, text=True, timeout=300, **options
    )
    assert done.returncode == status, done.stderr
    return done


def shim(folder, source):
    """The environment in which some C functions take the place of the system's."""
    (folder / "shim.c").write_text(f"#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <errno.h>\n{source}")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "shim.so", folder / "shim.c", "-ldl"], check=True)
    return {**os.environ, "LD_PRELOAD": str(folder / "shim.so")}


def tree(folder):
    """All that a folder holds."""
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def start_waiting(start, output, *arguments, **options):
    """A run that has begun its output, and waits for more input."""
    process = start("extract", "-", *arguments, "-o", output, stdin=subprocess.PIPE, **options)
    process.stdin.write(f"{FORK}\n" * 50_000)
    process.stdin.flush()
    wait_for(lambda: any(Path(output).parent.rglob(".*.h5*.partial")))
    return process


def counts(dataset):
    info = json.loads(run("info", dataset, "--quick", "--json").stdout)
    return {name: info[name] for name in ("positions", "positions_read", "skipped", "dropped", "notes", "sources")}


def contents(dataset):
    """Every column as plain h5py reads it, with row lengths in place of offsets."""
    files = [dataset]
    if dataset.is_dir():
        files = [dataset / shard["file"] for shard in json.loads((dataset / "manifest.json").read_text())["shards"]]
    columns = {}

    def take(name, node):
        if isinstance(node, h5py.Dataset) and node.chunks:
            columns.setdefault(name, []).append(np.diff(node[:]) if name.endswith("/offsets") else node[:])

    for path in files:
        with h5py.File(path) as file:
            file.visititems(take)
    return {name: np.concatenate(parts) for name, parts in columns.items()}


def assert_same(one, other):
    np.testing.assert_equal(contents(one), contents(other))
    assert counts(one) == counts(other)


def compute_batch_checksum(batch):
    """Returns the CRC-32 of the tensors of a Stream's or a Loader's batch."""
    return zlib.crc32(b"".join(tensor.numpy().tobytes() for tensor in batch))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)
