"""Writes a dataset as a table with a row for each position: Parquet or CSV, as the output's name says."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from . import _core
from ._concepts import CONCEPTS
from ._dataset import Dataset
from ._errors import Error, UsageError
from ._table_files import PARQUET_SUFFIXES, write_tables
from ._tables import PositionTable, Table, TacticTable

__all__: list[str] = []  # It is a command: python -m forkscan.table


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see --help")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser("python -m forkscan.table", description=__doc__, epilog=f"Ready concepts: {', '.join(CONCEPTS)}")
    parser.allow_abbrev = False
    add = parser.add_argument
    add("dataset", metavar="DATASET", help="a file or folder that `forkscan extract` made")
    add("output", metavar="OUTPUT", help="a name that ends in .parquet or .csv")
    add("--concept", action="append", default=[], metavar="NAME[=TEST]", help="a column for a test or a ready concept")
    add("--concepts", action="store_true", help="a column for each of the ready concepts")
    add("--features", metavar="SETS", help="columns of these sets' indices, such as halfkp,forks")
    add("--tags", metavar="NAMES", help="only these of the stored tags, with commas between them, or none")
    add("--balance", metavar="CONCEPT", help="a sample with as many rows where it holds as where it does not")
    add("--max-rows", type=int, metavar="N", help="the most rows in that sample")
    add("--seed", type=int, default=0, metavar="N", help="of that sample (default 0)")
    add("--tactics", metavar="FILE", help="a second table, with a row for each stored tactic")
    add("--level", choices=_core.level_names[1:], help="find these tactics for it, whatever is stored")
    add("--prove", action="store_true", help="give it payoffs, even if none are stored")
    add("--force", action="store_true", help="replace files that exist")
    return parser


def _concepts(options: argparse.Namespace) -> dict[str, str]:
    concepts = dict(CONCEPTS) if options.concepts else {}
    for given in options.concept:
        name, has_test, test = given.partition("=")
        if ":" in name or (not has_test and name not in CONCEPTS):
            raise UsageError(f"--concept {given!r} is neither NAME=TEST nor one of the ready concepts; see --help")
        test = test if has_test else CONCEPTS[name]
        if concepts.setdefault(name, test) != test:
            raise UsageError(f"the concept {name!r} has two tests; give one of them another name")
    return concepts


def _output(text: str, force: bool) -> Path:
    if text.endswith("/") or Path(text).suffix.lower() not in (*PARQUET_SUFFIXES, ".csv"):
        raise UsageError(f"{text}: the name must end in .parquet or .csv; `forkscan export` writes other formats")
    if os.path.lexists(text) and not force:
        raise UsageError(f"{text}: exists; --force replaces it")
    return Path(text)


def _write(options: argparse.Namespace) -> None:
    output = _output(options.output, options.force)
    if options.tactics is None and (options.level or options.prove):
        raise UsageError("--level and --prove are for the table of tactics; name its file with --tactics")
    if options.balance is None and options.max_rows is not None:
        raise UsageError("--max-rows limits a balanced sample, so it needs --balance")
    tags = None if options.tags is None else [] if options.tags == "none" else options.tags.split(",")
    with Dataset(options.dataset) as dataset:
        positions = PositionTable(
            dataset, _concepts(options), options.features, tags, options.balance, options.seed, options.max_rows
        )
        tables: list[tuple[Path, Table]] = [(output, positions)]
        if options.tactics is not None:
            tables.append((_output(options.tactics, options.force), TacticTable(dataset, options.level, options.prove)))
        lengths = write_tables(dataset, tables, positions.balance)
    for (path, _), length in zip(tables, lengths, strict=True):
        _say(f"wrote {length:,} row{'' if length == 1 else 's'} to {path}")


def _say(message: str) -> None:
    print(_core.printable(message.encode(errors="surrogateescape")), file=sys.stderr)


def _main(arguments: Sequence[str]) -> int:
    """The statuses are those of the forkscan program."""
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))  # Which removes the hidden files.
    try:
        _write(_parser().parse_args(arguments))
    except Error as error:
        _say(f"forkscan: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except OSError as error:
        _say(f"forkscan: {error.filename}: {error.strerror}" if error.filename else f"forkscan: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(_main(sys.argv[1:]))
