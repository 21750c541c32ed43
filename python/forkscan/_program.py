"""Runs the forkscan program, which the wheel holds."""

import difflib
import functools
import os
import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from _forkscan_command import PROGRAM, TABLE_SERVER

from . import _core, _table_server
from ._checks import path_text, wrong_type
from ._columns import feature_names
from ._dataset import Dataset
from ._errors import DataError, UsageError, UsageTypeError

PathLike = str | os.PathLike[str]
Option = bool | int | float | str | Sequence[str] | None


class ArrowTable(Protocol):
    def __arrow_c_stream__(self, requested_schema: object = None) -> object: ...


Input = PathLike | ArrowTable


def _run(arguments: list[str], tables: Mapping[str, object]) -> tuple[int, str]:
    """The program's status and messages. Meanwhile this thread reads Parquet files and `tables` for it."""
    ours, theirs = socket.socketpair()
    for end in (ours, theirs):
        end.setblocking(True)  # Whatever socket.setdefaulttimeout has been told.
    with ours, theirs, tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as messages:
        environment = os.environ | {TABLE_SERVER: str(theirs.fileno())}
        command = [str(PROGRAM), *arguments]
        with subprocess.Popen(command, stderr=messages, pass_fds=[theirs.fileno()], env=environment) as program:
            try:
                theirs.close()
                _table_server.Server(tables).serve(ours)
                program.wait()
            except BaseException:
                # subprocess.run would kill it, and leave it no time to remove its hidden file.
                program.terminate()
                program.wait()
                raise
        messages.seek(0)
        return program.returncode, messages.read()


def _arguments_for(inputs: object) -> tuple[list[str], dict[str, object]]:
    """The inputs as the program takes them, and the tables in memory by the names that they have there."""

    def is_table(value: object) -> bool:
        return hasattr(value, "__arrow_c_stream__") and not isinstance(value, Dataset)

    def is_hugging_faces(value: object) -> bool:
        return hasattr(value, "with_format")

    if isinstance(inputs, str | os.PathLike | Dataset) or is_table(inputs) or is_hugging_faces(inputs):
        inputs = [inputs]
    if isinstance(inputs, bytes | dict) or not isinstance(inputs, Iterable):
        raise wrong_type("inputs", inputs, "a path, an Arrow table, or several")
    arguments, tables = [], {}
    for at, given in enumerate(inputs):
        if is_table(given):
            arguments.append(f"<table {at}>")
            tables[arguments[-1]] = given
        elif is_hugging_faces(given):
            raise wrong_type(f"inputs[{at}]", given, 'a path or an Arrow table, such as with_format("arrow")[:] gives')
        else:
            path = path_text(f"inputs[{at}]", given.path if isinstance(given, Dataset) else given)
            arguments.append(f"./{path}" if path.startswith(("-", "<")) and path != "-" else path)
    return arguments, tables


@functools.cache
def _keywords() -> list[str]:
    """The program declares the options, so it is asked for them."""
    usage = subprocess.run([PROGRAM, "extract", "--help"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    flags = re.findall(r"^ {2,12}(?:-\w, *)?--([\w-]+)", usage.decode(errors="replace"), re.MULTILINE)
    return [flag.replace("-", "_") for flag in flags if flag != "help"]


def _require_known(options: Iterable[str]) -> None:
    for name in options:
        # A program that cannot start lists none, and says why when it is run.
        if (known := _keywords()) and (keyword := name.replace("-", "_")) not in known:
            guess = "".join(f" did you mean {near}?" for near in difflib.get_close_matches(keyword, known, 1))
            raise UsageTypeError(
                f"extract has no option {name} (--{name.replace('_', '-')});{guess} choose from {', '.join(known)}"
            )


def with_refusals(options: dict[str, Option]) -> dict[str, Option]:
    """A preset's filter that is given as False, or as an empty list, is to be left out."""
    given = {name: options.get(name.replace("-", "_")) for name in _core.preset_filters}
    refused = [name for name, value in given.items() if isinstance(value, bool | np.bool_ | list | tuple) and not value]
    if not options.get("preset") or not refused:
        return options
    named = options.get("without") or []
    return options | {"without": [*(named if isinstance(named, list | tuple) else [named]), *refused]}


def extract(
    inputs: Input | Iterable[Input],
    output: PathLike,
    *,
    features: str | Iterable[str] = "forks",
    **options: Option,
) -> Path:
    """Runs `forkscan extract`, and returns the output's path.

    An input is a path, or a table in memory: pyarrow's, pandas', polars' or any other with `__arrow_c_stream__`.
    Each option of the command is a keyword: `tactics="all"`, `planes=True`, `min_ply=16`,
    `keep_tactic=["mover:fork", "either:royal"]`. Its messages go to `sys.stderr` when it ends.
    It does the whole job even in one rank of mpirun or srun, unless it is given `alone=False`.
    """
    _require_known(name for name, value in options.items() if value is not None and value is not False)
    options = with_refusals(options)
    options.setdefault("alone", True)
    output_text, sets = path_text("output", output), ",".join(feature_names(features))
    arguments = [f"--output={output_text}", f"--features={sets or 'none'}"]
    if any(options.get(name) for name in ("shard", "shard_rows", "resume")):
        arguments[0] = arguments[0].rstrip("/") + "/"  # A Path cannot keep the slash.
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, np.bool_):
            value = bool(value)
        if value is True:
            arguments.append(flag)
        elif value is not None and value is not False:
            arguments += [f"{flag}={item}" for item in (value if isinstance(value, list | tuple) else [value])]
    paths, tables = _arguments_for(inputs)

    status, messages = _run(["extract", *arguments, *paths], tables)
    if status != 0:
        cause = messages.strip() or f"forkscan ended with status {status}"
        raise (UsageError if status == 2 else DataError)(cause.removeprefix("forkscan: "))
    sys.stderr.write(messages)
    return Path(output_text)
