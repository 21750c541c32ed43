"""The CPU time and memory of reading and writing Parquet, beside the default job's on the same positions.

    PYTHONPATH=build/python python3 bench/tables.py [games.pgn ...]

The games are repeated up to each size. All jobs of a size run at once on one core, so that noise hits them alike.
"""

import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import SAMPLE, Command, finish, measure, parser_for, rows_in, start

WRITERS = {"to Parquet": [], "with the ready concepts": ["--concepts"], "balanced on fork": ["--balance", "fork"]}


def text_of(games: list[Path]) -> bytes:
    return b"\n".join(subprocess.run(["zstd", "-dcf", path], capture_output=True, check=True).stdout for path in games)


def write_games_table(text: bytes, copies: int, path: Path) -> None:
    """A column for each tag, and `movetext`, as Lichess has them. All are in one row group, as that is the hardest."""
    import pyarrow as pa
    import pyarrow.parquet as parquet

    games = [game.partition("\n\n") for game in re.split(r"\n+(?=\[Event )", text.decode().strip())]
    records = [dict(re.findall(r'\[(\w+) "(.*)"]', tags), movetext=moves) for tags, _, moves in games]
    names = dict.fromkeys(name for record in records for name in record)
    table = pa.table({name: [record.get(name) for record in records] for name in names})
    # Games that are repeated would fit into a dictionary, and real ones do not.
    parquet.write_table(pa.concat_tables([table] * copies), path, row_group_size=1 << 26, use_dictionary=False)


def jobs_for(program: Path, games: Path, dataset: Path) -> dict[str, tuple[Command, Path]]:
    """Each job's command and output."""
    again = dataset.with_name("again.h5")
    jobs: dict[str, tuple[Command, Path]] = {"the default job": ([program, "extract", "-q", games, "-o", again], again)}
    table, from_table = games.with_suffix(".parquet"), dataset.with_name("from-table.h5")
    jobs["that, from Parquet"] = (
        [sys.executable, "-m", "forkscan", "extract", "-q", table, "-o", from_table],
        from_table,
    )
    for at, (name, options) in enumerate(WRITERS.items()):
        output = dataset.with_name(f"{at}.parquet")
        jobs[name] = ([sys.executable, "-m", "forkscan.table", dataset, output, *options], output)
    return jobs


def report(program: Path, text: bytes, copies: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        games, dataset = Path(folder, "games.pgn"), Path(folder, "games.h5")
        with games.open("wb") as file:
            file.writelines(text + b"\n" for _ in range(copies))
        # In a process of its own, as a job's peak memory counts that of the process that starts it.
        with multiprocessing.Pool(1) as pool:
            pool.apply(write_games_table, (text, copies, games.with_suffix(".parquet")))
        measure([program, "extract", "-q", games, "-o", dataset])
        rows = rows_in(program, dataset)

        jobs = jobs_for(program, games, dataset)
        core = min(os.sched_getaffinity(0))
        running = [start(["taskset", "-c", core, *command]) for command, _ in jobs.values()]
        usages = [finish(process) for process in running]
        if any(usage.status != 0 for usage in usages):
            raise SystemExit("a job failed")
        if rows_in(program, jobs["that, from Parquet"][1]) != rows:
            raise SystemExit("Parquet gave another number of positions than PGN")
        for (name, (_, output)), usage in zip(jobs.items(), usages, strict=True):
            print(
                f"| {rows:,} | {name} | {usage.cpu_seconds / rows * 1e9:.0f} "
                f"| {usage.cpu_seconds / usages[0].cpu_seconds:.2f} | {usage.peak_megabytes:.0f} "
                f"| {output.stat().st_size / 1e6:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("games", type=Path, nargs="*", default=[SAMPLE], help="PGN, plain or zstd")
    parser.add_argument("--millions", type=float, nargs="+", default=[2, 20], help="the sizes, in positions")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        once = Path(folder, "once.h5")
        measure([options.program, "extract", "-q", *options.games, "-o", once])
        rows = rows_in(options.program, once)
    print("| Positions | Job | CPU ns each | Times the default's time | Peak MB | File MB |\n|--:|---|--:|--:|--:|--:|")
    for millions in options.millions:
        report(options.program, text_of(options.games), max(round(millions * 1e6 / rows), 1))


if __name__ == "__main__":
    main()
