"""Usage: each_file.py BUILD_FOLDER CLANG

Checks what a unity build hides: that each source has its own entry in compile_commands.json, and that it compiles by
itself with the flags of that entry, and so includes what it needs.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# These take most of the time, so they are precompiled. A source gets only those that it reaches by its own includes.
LARGE_HEADERS = ("algorithm", "filesystem", "ranges", "fmt/format.h", "nlohmann/json.hpp", "gtest/gtest.h")
# Precompiled with its header, so that the templates that it uses are instantiated once, and not for each source.
USE_OF_JSON = """
inline void use_json(nlohmann::ordered_json json) {
  json = {{"text", std::string()}, {"number", 1UL}, {"real", 1.0}};
  json["equal"] = json == nlohmann::ordered_json::parse(json.dump()).at("text").get<std::string>();
}
"""
# The warnings find what only a linker would: a use of an inline function or a template that another source defines.
FLAGS = ("-std=c++23", "-Wno-everything", "-Werror=undefined-inline", "-Werror=undefined-func-template")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def compiled_sources(build: Path) -> tuple[set[Path], set[Path]]:
    """The tracked sources that the build compiles by themselves, and those that it compiles within unity files."""
    tracked = {Path(name).resolve() for name in output_of("git", "ls-files", "*.cpp").splitlines()}
    inputs = {build / name for name in shlex.split(output_of("ninja", "-C", build, "-t", "inputs", "all"))}
    unity_text = "".join(path.read_text() for path in inputs if path.parent.name == "Unity" and path.suffix == ".cxx")
    united = {Path(name).resolve() for name in re.findall(r'#include "(.+)"', unity_text)}
    return tracked & {path.resolve() for path in inputs}, tracked & united


def preprocessor_flags(command: str) -> list[str]:
    words = shlex.split(command.replace(" -isystem ", " -isystem"))
    return [word for word in words if word.startswith(("-D", "-I", "-isystem"))]


def large_headers_of(command: Sequence[str]) -> tuple[str, ...]:
    reached = output_of(*command, "-M").split()
    return tuple(header for header in LARGE_HEADERS if any(path.endswith(f"/{header}") for path in reached))


def precompiled(clang: str, headers: Sequence[str], folder: str) -> str:
    path = Path(tempfile.mkdtemp(dir=folder), "large.hpp")
    includes = "".join(f"#include <{header}>\n" for header in headers)
    path.write_text(includes + (USE_OF_JSON if "nlohmann/json.hpp" in headers else ""))
    output_of(clang, *FLAGS, "-fpch-instantiate-templates", path, "-o", f"{path}.pch")
    return f"{path}.pch"


def main(build: Path, clang: str) -> None:
    entries = json.loads((build / "compile_commands.json").read_text())
    listed = {Path(entry["file"]).resolve(): entry["command"] for entry in entries}
    alone, united = compiled_sources(build)
    if not united:
        sys.exit(f"{build} is not a unity build")
    if unlisted := (alone | united) - listed.keys():
        sys.exit(f"compile_commands.json has no entry for {', '.join(sorted(map(str, unlisted)))}")

    commands = [[clang, *FLAGS, *preprocessor_flags(listed[source]), str(source)] for source in sorted(united)]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        needs = list(pool.map(large_headers_of, commands))
        made = {headers: pool.submit(precompiled, clang, headers, folder) for headers in set(needs)}
        checks = [
            [*command, "-fsyntax-only", "-include-pch", made[headers].result()]
            for command, headers in zip(commands, needs, strict=True)
        ]
        failures = sum(status != 0 for status in pool.map(subprocess.call, checks))
    if failures:
        sys.exit(f"{failures} of {len(checks)} sources do not compile by themselves")
    print(f"{len(alone | united)} sources have an entry, and the {len(checks)} in unity files compile by themselves")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2])
