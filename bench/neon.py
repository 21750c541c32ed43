"""Counts the instructions of the NEON kernels and of the scalar ones on AArch64, under qemu.

It runs bench/one_pass.cpp, which `.ci/run` builds for AArch64.
"""

import os
import subprocess
import tempfile
from pathlib import Path

import h5py
import numpy as np

from common import ROOT, SAMPLE, measure, parser_for

KERNELS = ("planes", "tactics_all", "tactics_safe", "forks", "prove_winning")
SYSROOT = ROOT / "build/cross-compiler/aarch64-conda-linux-gnu/sysroot"
RUNS, RUN_LENGTH = 16, 16  # Neighbours, as in a game, from all over the input.


def sample_boards(dataset: Path) -> bytes:
    with h5py.File(dataset) as file:
        columns = [file["positions"][name][:] for name in ("pieces", "castling", "en_passant", "turn")]
    boards = np.column_stack([column.reshape(len(column), -1).astype("<u8") for column in columns])
    starts = np.linspace(0, len(boards) - RUN_LENGTH, RUNS, dtype=int)
    return b"".join(boards[start : start + RUN_LENGTH].tobytes() for start in starts)


def instructions(one_pass: Path, isa: str, kernel: str, boards: Path) -> int:
    """qemu logs a line for each block that it runs, and is told to make blocks of one instruction."""
    one_by_one = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}  # The name changed in version 8.1.
    emulator = ["qemu-aarch64", "-L", str(SYSROOT), "-d", "nochain,exec", "-D", "/dev/stdout"]
    command = [*emulator, str(one_pass), isa, kernel]
    with (
        boards.open("rb") as stdin,
        subprocess.Popen(command, stdin=stdin, stdout=subprocess.PIPE, env=os.environ | one_by_one) as qemu,
    ):
        count = sum(1 for _ in qemu.stdout or ())
    if qemu.returncode != 0:
        raise SystemExit(f"failed: {command}")
    return count


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("games", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--one-pass", type=Path, default=ROOT / "build/neon/one_pass")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dataset, boards = Path(folder, "games.h5"), Path(folder, "boards")
        measure([args.program, "extract", args.games, "-o", dataset, "-q"])
        boards.write_bytes(sample_boards(dataset))
        reading = instructions(args.one_pass, "scalar", "nothing", boards)
        print("| Kernel | `neon` | `scalar` | Ratio |\n|---|--:|--:|--:|")
        for kernel in KERNELS:
            neon, scalar = (
                (instructions(args.one_pass, isa, kernel, boards) - reading) / (RUNS * RUN_LENGTH)
                for isa in ("neon", "scalar")
            )
            print(f"| `{kernel}` | {neon:,.0f} | {scalar:,.0f} | {neon / scalar:.2f} |", flush=True)


if __name__ == "__main__":
    main()
