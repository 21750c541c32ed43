"""The `forkscan` command. It stands outside the package, so that it starts without importing NumPy and h5py."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

PACKAGE = Path(__file__).with_name("forkscan")
PROGRAM = PACKAGE / "bin" / "forkscan"
# The variable that tells the program who reads Parquet for it. With -P, the package's torch.py hides no other.
TABLE_SERVER = "FORKSCAN_TABLE_SERVER"
TABLE_SERVER_COMMAND = json.dumps([sys.executable, "-P", str(PACKAGE / "_table_server.py")])


def main() -> NoReturn:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that.
    os.execve(PROGRAM, ["forkscan", *sys.argv[1:]], os.environ | {TABLE_SERVER: TABLE_SERVER_COMMAND})
