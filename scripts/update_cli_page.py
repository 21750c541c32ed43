"""Brings each --help in docs/cli.md up to date, and leaves the sentences around them as they are.

After scripts/test has built everything:

    PYTHONPATH=build/python build/venv/bin/python scripts/update_cli_page.py
"""

import functools
import os
import re
import subprocess
import sys
from pathlib import Path

from _forkscan_command import PROGRAM

PAGE = Path(__file__).parents[1] / "docs/cli.md"
BLOCK = re.compile(r"```text\n\$ ([^\n]*) --help\n(.*?)\n```", re.DOTALL)
MODULES = ("python -m forkscan.table", "python -m forkscan.train")
# The command that shows in full the groups of options that others share.
MAIN_COMMAND = "forkscan extract"
CLI11_HEADINGS = {"usage:", "positionals:", "options:", "subcommands:"}


@functools.cache
def help_of(command: str) -> str:
    program, *arguments = command.split()
    text = subprocess.check_output(
        [sys.executable if program == "python" else str(PROGRAM), *arguments, "--help"],
        env=os.environ | {"COLUMNS": "120", "NO_COLOR": "1"},
        text=True,
    )
    # CLI11 2.1 lists these in the order of their addresses in memory.
    text = re.sub(r"(?<=Excludes: )--\S+( --\S+)*", lambda flags: " ".join(sorted(flags[0].split())), text)
    return re.sub(r"\n\n+", "\n\n", re.sub(r" +\n", "\n", text)).strip()


def commands(parent: str = "forkscan") -> list[str]:
    """This command and all those below it, as the program lists them."""
    listed = re.search(r"^subcommands:\n(.*?)(\n\n|\Z)", help_of(parent), re.IGNORECASE | re.MULTILINE | re.DOTALL)
    names = re.findall(r"^  (\S+)", listed[1], re.MULTILINE) if listed else []
    return [parent, *(command for name in names for command in commands(f"{parent} {name}"))]


def shown_for(command: str) -> str:
    """Its --help, in which a group of options that the main command has too is cut to its heading."""
    groups, shared = help_of(command).split("\n\n"), help_of(MAIN_COMMAND).split("\n\n")
    for at, group in enumerate(groups):
        heading = group.splitlines()[0]
        if command != MAIN_COMMAND and heading.lower() not in CLI11_HEADINGS and group in shared:
            groups[at] = f"{heading} as in {MAIN_COMMAND}"
    return "\n\n".join(groups)


def words_of(text: str) -> list[str]:
    """What all versions of CLI11 agree on. They differ in spaces, line breaks and their own headings."""
    return [word for word in text.replace(",--", ", --").split() if word.lower() not in CLI11_HEADINGS]


def block_for(command: str) -> str:
    return f"```text\n$ {command} --help\n{shown_for(command)}\n```"


def main() -> None:
    page = BLOCK.sub(lambda block: block_for(block[1]), PAGE.read_text())
    present = dict(BLOCK.findall(page))
    for command in (*commands(), *MODULES):
        if command not in present:
            page += f"\n## {command}\n\n{block_for(command)}\n"
            print(f"{command} is new: give it a sentence, and a link to the page that explains it")
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
