"""Measures the tables of docs/performance.md, and prints them. `scripts/bench` builds what it needs and runs it.

Times are CPU time for each position on one core, as the best of several rounds. The scalar program is
bench/baseline.cpp, or that of --yardstick.
"""

import argparse
import json
import math
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from matplotlib.figure import Figure

from common import ROOT, SAMPLE, Command, measure, output_of, parser_for, rows_in

KERNELS = ("planes", "tactics_all", "tactics_safe", "forks", "prove_winning")
STAGES = ("split", "parse", "encode", "cut", "compress", "write", "store")
SERIAL_STAGES = ("split", "cut", "write")
SIZED_OPTIONS = (
    "",
    "--features none --tactics none",
    "--features forks,halfkav2_hm_24576",
    "--planes --tactics all",
    "--compression none",
)


def print_table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    first, *others = heads
    print(f"\n| {' | '.join([first, *others])} |\n|---|{'--:|' * len(others)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder, self.program = args, folder, args.program
        self.times: dict[str, float] = defaultdict(lambda: math.inf)
        self.stages: dict[str, dict[str, float]] = {}
        self.inputs = {
            "PGN": folder / "games.pgn",
            "FEN": folder / "games.fen",
            "binpack": args.binpack or folder / "games.binpack",
            "shuffled FEN": folder / "shuffled.fen",
        }
        self.dataset = folder / "games.h5"
        self.make_inputs()
        self.positions = rows_in(self.program, self.dataset)

    def make_inputs(self) -> None:
        with self.inputs["PGN"].open("wb") as games:
            subprocess.run(["zstd", "-dcf", *self.args.games], stdout=games, check=True)
        measure(self.job(self.inputs["PGN"], self.dataset))
        export = [self.program, "export", self.dataset, "-q", "--to"]
        measure([*export, "fen", "-o", self.inputs["FEN"]])
        if not self.args.binpack:
            measure([*export, "binpack", "--drop-unfit", "--score-scale", "1", "-o", self.inputs["binpack"]])
        lines = self.inputs["FEN"].read_bytes().splitlines(keepends=True)
        random.Random(0).shuffle(lines)
        self.inputs["shuffled FEN"].write_bytes(b"".join(lines))

    def job(self, source: Path, output: Path | str, *options: str, copies: int = 1, threads: int = 1) -> Command:
        quietly = ["--threads", str(threads), "-q", "--force"]
        return [self.program, "extract", *[source] * copies, "-o", output, *quietly, *options]

    def copies_for(self, positions: float) -> int:
        return max(1, round(positions / self.positions))

    def note(self, name: str, time: float) -> None:
        self.times[name] = min(self.times[name], time)

    def loader(self, dataset: Path, *options: str) -> dict[str, float]:
        return dict(json.loads(output_of([sys.executable, ROOT / "bench/loader.py", dataset, *options])))

    def measure_round(self) -> None:
        wanted = f"--benchmark_filter=baseline|59808|/({'|'.join(KERNELS)})"
        report = output_of([self.program.with_name("stages"), self.inputs["FEN"], wanted, "--benchmark_format=json"])
        for benchmark in json.loads(report)["benchmarks"]:
            self.note(benchmark["name"], benchmark["cpu_time"])
        if self.args.yardstick:
            printed = output_of([self.args.yardstick, self.inputs["FEN"]])
            for name, time in re.findall(r"(planes|tactics) ([\d.]+) ns", printed):
                self.note(f"yardstick/{name.replace('tactics', 'tactics_all')}", float(time))
        for kind, source in self.inputs.items():
            for compression in ("gzip", "none"):
                output = self.folder / "out.h5"
                usage = measure(self.job(source, output, "--compression", compression, copies=self.copies_for(2e6)))
                self.note(f"{compression}/{kind}", 1e9 * usage.cpu_seconds / rows_in(self.program, output))
                output.unlink()
        self.note("loader/default", self.loader(self.dataset)["ns"])
        self.note("loader/recompute", self.loader(self.dataset, "--recompute")["ns"])

    def isas(self) -> list[str]:
        """Widest first."""
        names = [name.removesuffix("/forks") for name in self.times if name.endswith("/forks")]
        return names[::-1]

    def measure_stages(self) -> None:
        """Shares of the whole job."""
        for kind, source in self.inputs.items():
            once = ["--isa", self.isas()[0], "--threads", "1", "--json"]
            times = json.loads(output_of([self.program, "bench", source, *once]))["ns_per_position"]
            self.stages[kind] = {stage: times[stage] / times["whole_job"] for stage in STAGES}

    def print_kernels(self) -> None:
        scalar = "yardstick" if self.args.yardstick else "baseline"

        def cell(isa: str, kernel: str) -> str:
            time, theirs = self.times[f"{isa}/{kernel}"], self.times.get(f"{scalar}/{kernel}")
            return f"{time:,.0f} ({theirs / time:.1f}x)" if theirs else f"{time:,.0f}"

        rows = [[f"`{isa}`", *(cell(isa, kernel) for kernel in KERNELS)] for isa in self.isas()]
        rows.append(["the scalar program", *(f"{self.times[f'{scalar}/{name}']:,.0f}" for name in KERNELS[:2])])
        print_table(["`--isa`", *(f"`{kernel}`" for kernel in KERNELS)], rows)

    def print_jobs(self) -> None:
        rows = [
            ["the default job, ns", *(f"{self.times[f'gzip/{kind}']:.0f}" for kind in self.inputs)],
            ["with `--compression none`, ns", *(f"{self.times[f'none/{kind}']:.0f}" for kind in self.inputs)],
        ]
        for stage in STAGES:
            name = f"`{stage}`, serial" if stage in SERIAL_STAGES else f"`{stage}`"
            rows.append([name, *(f"{shares[stage]:.1%}" for shares in self.stages.values())])
        print_table(["From", *self.inputs], rows)
        others = {
            "`threats_59808`, both views": "encode/threats_59808",
            "the loader, from the default file": "loader/default",
            "the loader, computing both sets": "loader/recompute",
        }
        print_table(["Work", "ns"], ([work, f"{self.times[name]:.0f}"] for work, name in others.items()))

    def print_sizes(self) -> None:
        def bytes_each(kind: str, options: str) -> str:
            output = self.folder / "sized.h5"
            measure(self.job(self.inputs[kind], output, *options.split()))
            return f"{output.stat().st_size / self.positions:.1f}"

        kinds = ("PGN", "FEN", "shuffled FEN")
        rows = (
            [f"`{options}`" if options else "the default", *(bytes_each(kind, options) for kind in kinds)]
            for options in SIZED_OPTIONS
        )
        print_table(["Bytes a position, from", *kinds], rows)

    def print_growth(self) -> None:
        def row(positions: float) -> list[str]:
            output = self.folder / "large.h5"
            job = self.job(self.inputs["FEN"], output, copies=self.copies_for(positions), threads=2)
            peak = self.folder / "peak"  # From GNU time, since a child of this process starts with its peak.
            usage = measure(["time", "--format=%M", "--output", peak, *job])
            rows, loader = rows_in(self.program, output), self.loader(output, "--epochs", "1")
            output.unlink()
            megabytes = int(peak.read_text()) * 1024 / 1e6
            figures = (1e9 * usage.cpu_seconds / rows, megabytes, loader["ns"], loader["megabytes"])
            return [f"{rows:,}", *(f"{figure:.0f}" for figure in figures)]

        heads = ["Positions", "Job, ns", "Peak MB, two threads", "Loader, ns", "Loader's peak MB"]
        print_table(heads, map(row, (2e6, 20e6)))

    def print_scaling(self) -> None:
        fen, half, folder = self.inputs["FEN"], self.copies_for(5e6), self.folder
        ways = {
            "processes": [self.job(fen, folder / name, copies=half) for name in ("a.h5", "b.h5")],
            "Two threads": [self.job(fen, folder / "c.h5", copies=2 * half, threads=2)],
        }
        if shutil.which("mpirun"):
            launcher = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader"
            launcher += " --mca oob_tcp_if_include lo -n 2"
            ways["Two single-thread MPI ranks"] = [[*launcher.split(), *self.job(fen, f"{folder}/d/", copies=2 * half)]]
        for _ in range(self.args.rounds):
            for name, commands in ways.items():
                self.note(name, measure(*commands).wall_seconds)
        print()
        for name in list(ways)[1:]:
            share = self.times["processes"] / self.times[name]
            print(f"- {name} reach {share:.0%} of two independent processes, in wall time.")

    def plot(self, path: Path) -> None:
        figure = Figure(figsize=(8, 2.6), layout="constrained")
        axes = figure.subplots()
        kinds = list(self.inputs)[::-1]
        done = [0.0] * len(kinds)
        for stage in STAGES:
            times = [self.stages[kind][stage] * self.times[f"gzip/{kind}"] for kind in kinds]
            axes.barh(kinds, times, left=done, label=stage)
            done = [before + time for before, time in zip(done, times, strict=True)]
        axes.set(xlabel="CPU ns a position, on one core")
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        figure.savefig(path, dpi=90)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument(
        "games", nargs="*", type=Path, default=[SAMPLE] * 10, help="PGN, plain or zst (default: the sample)"
    )
    parser.add_argument("--binpack", type=Path, help="default: those games as a binpack")
    parser.add_argument("--yardstick", type=Path, help='takes a FEN file, and prints "planes N ns" and "tactics N ns"')
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--stages-only", action="store_true", help="leave out sizes, memory and scaling")
    parser.add_argument("--plot", type=Path, help="draw the job's stages")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args, Path(folder))
        for _ in range(args.rounds):
            bench.measure_round()
        bench.measure_stages()
        print(f"{bench.positions:,} positions.")
        bench.print_kernels()
        bench.print_jobs()
        if args.plot:
            bench.plot(args.plot)
        if not args.stages_only:
            bench.print_sizes()
            bench.print_growth()
            bench.print_scaling()


if __name__ == "__main__":
    main()
