"""What the scripts in this folder share."""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SAMPLE = ROOT / "datasets/sample.pgn.zst"

Command = Sequence[str | Path | int]


@dataclass(frozen=True)
class Usage:
    status: int
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=ROOT / "build/forkscan")
    return parser


def start(command: Command) -> subprocess.Popen[bytes]:
    return subprocess.Popen([str(word) for word in command])


def measure(*commands: Command) -> Usage:
    """Runs the commands side by side. They must succeed."""
    begun = time.monotonic()
    ended = [finish(process) for process in [start(command) for command in commands]]
    if any(usage.status != 0 for usage in ended):
        raise SystemExit(f"failed: {commands}")
    return Usage(
        0,
        sum(usage.cpu_seconds for usage in ended),
        time.monotonic() - begun,
        max(usage.peak_megabytes for usage in ended),
    )


def finish(process: subprocess.Popen[bytes]) -> Usage:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Usage(process.returncode, usage.ru_utime + usage.ru_stime, 0, usage.ru_maxrss * 1024 / 1e6)


def output_of(command: Command) -> str:
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


def rows_in(program: Path, dataset: Path) -> int:
    return int(json.loads(output_of([program, "info", dataset, "--quick", "--json"]))["positions"])
