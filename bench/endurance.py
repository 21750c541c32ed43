"""Kills a long run at random, resumes it each time, and compares the end with an undisturbed run.

The input is a binpack of the sample, repeated. 200 million positions need about 12 GB of disk.
"""

import json
import os
import random
import signal
import tempfile
import time
from pathlib import Path

from common import SAMPLE, Command, finish, measure, output_of, parser_for, start

SHARDS = 40


def make_input(program: Path, folder: Path, positions: int) -> Path:
    measure([program, "extract", SAMPLE, "-o", folder / "sample.h5", "-q"])
    measure(
        [
            program,
            "export",
            folder / "sample.h5",
            "--to",
            "binpack",
            "--drop-unfit",
            "--score-scale",
            "1",
            "-o",
            folder / "one.binpack",
            "-q",
        ]
    )
    measure([program, "extract", folder / "one.binpack", "-o", folder / "one.h5", "-q"])
    each = json.loads(output_of([program, "info", folder / "one.h5", "--json", "--quick"]))["positions"]
    one = (folder / "one.binpack").read_bytes()
    with (folder / "input.binpack").open("wb") as file:
        for _ in range(-(-positions // each)):
            file.write(one)
    return folder / "input.binpack"


def kill_midway(command: Command, output: Path, shards: int, delay: float) -> None:
    process = start(command)
    while len(list(output.glob("shard-*.h5"))) < shards:
        if os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            raise SystemExit("the run ended before it could be killed")
        time.sleep(0.002)
    time.sleep(delay)
    os.kill(process.pid, signal.SIGKILL)
    usage = finish(process)
    if usage.status != -signal.SIGKILL or (output / "manifest.json").exists():
        raise SystemExit("the run was not killed midway")
    print(
        f"killed after {len(list(output.glob('shard-*.h5')))} shards; peak memory {usage.peak_megabytes:.0f} MB",
        flush=True,
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--positions", type=int, default=200_000_000)
    parser.add_argument("--kills", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="where to work (default: the temporary folder)")
    args = parser.parse_args()
    rng = random.Random(args.seed)
    with tempfile.TemporaryDirectory(dir=args.folder) as name:
        folder = Path(name)
        source = make_input(args.program, folder, args.positions)
        command = [
            args.program,
            "extract",
            source,
            "--threads",
            2,
            "--shard-rows",
            args.positions // SHARDS,
            "--resume",
            "-q",
            "-o",
        ]
        calm = measure([*command, f"{folder}/calm/"])
        print(f"undisturbed: {calm.wall_seconds:.1f} s; peak memory {calm.peak_megabytes:.0f} MB", flush=True)
        for shards in sorted(rng.sample(range(1, SHARDS * 2 // 3), args.kills)):
            kill_midway(
                [*command, f"{folder}/killed/"], folder / "killed", shards, rng.random() * calm.wall_seconds / SHARDS
            )
        measure([*command, f"{folder}/killed/"])
        print(output_of([args.program, "verify", folder / "killed"]), end="")
        # The manifest has each shard's checksum, which verify has just checked.
        if (folder / "killed/manifest.json").read_text() != (folder / "calm/manifest.json").read_text():
            raise SystemExit("the resumed run differs from the undisturbed one")
        print("the resumed run equals the undisturbed run, byte for byte")


if __name__ == "__main__":
    main()
