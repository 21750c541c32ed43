"""Times the proof kernels beside a scalar program, and the whole job with and without proofs and mate threats.

    python3 bench/proof_speed.py positions.fen --yardstick PROGRAM

Programs that are compared run at once on one core, so that a noisy machine slows them alike. Times are CPU time.
"""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from common import finish, output_of, parser_for, start

# Each job reads the input so many times, which makes all of them run about as long.
JOBS = {"": 12, "--prove": 8, "--prove --tactics all": 1, "--mate-threats": 5}


def print_kernels(program: Path, positions: Path, yardstick: Path) -> None:
    print("| Level | ISA | ns | The scalar program's ns | Times as fast |\n|---|---|--:|--:|--:|")
    stages = [program.with_name("stages"), positions]
    for name in output_of([*stages, "--benchmark_list_tests", "--benchmark_filter=prove"]).split():
        isa, level = name.split("/prove_")
        with subprocess.Popen([yardstick, positions, level], stdout=subprocess.PIPE, text=True) as scalar:
            report = output_of([*stages, f"--benchmark_filter={name}", "--benchmark_format=json"])
            theirs = float(re.findall(r"proof ([\d.]+) ns", scalar.communicate()[0])[0])
        ours = json.loads(report)["benchmarks"][0]["cpu_time"]
        print(f"| `{level}` | {isa} | {ours:,.0f} | {theirs:,.0f} | {theirs / ours:.1f} |", flush=True)


def print_jobs(program: Path, positions: Path) -> None:
    print("| `extract` with | Times the default's time | Peak MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        running = [
            start([program, "extract", *[positions] * copies, "-o", f"{folder}/{at}.h5", "-q", *options.split()])
            for at, (options, copies) in enumerate(JOBS.items())
        ]
        usages = [finish(process) for process in running]
    if any(usage.status != 0 for usage in usages):
        raise SystemExit("a job has failed")
    default = usages[0].cpu_seconds / JOBS[""]
    for (options, copies), usage in zip(JOBS.items(), usages, strict=True):
        label = f"`{options}`" if options else "no option"
        print(f"| {label} | {usage.cpu_seconds / copies / default:.1f} | {usage.peak_megabytes:.0f} |")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("positions", type=Path, help="one FEN a line")
    parser.add_argument("--yardstick", type=Path, help='takes that file and a level, and prints "proof N ns"')
    args = parser.parse_args()
    os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
    if args.yardstick:
        print_kernels(args.program, args.positions, args.yardstick.absolute())
        print()
    print_jobs(args.program, args.positions)


if __name__ == "__main__":
    main()
