"""What the tests of Arrow tables and of their files share."""

import json
import subprocess
import sys

import forkscan
import forkscan._parts
import forkscan._table_files
from support import run

BASIC = ["row", "fen", "turn", "move", "score", "plies_to_mate", "result", "ply", "source_path", "source_offset"]


def dataset_of(folder, files, *options):
    for name, text in files.items():
        (folder / name).write_text(text)
    run("extract", *(folder / name for name in files), "-o", folder / "made.h5", *options)
    return forkscan.open(folder / "made.h5")


def about(schema):
    return json.loads(schema.metadata[b"forkscan"])


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )
