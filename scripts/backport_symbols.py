"""Usage: backport_symbols.py CXX LIBRARY...

Makes conda-forge's shared C++ libraries load with the libstdc++ of manylinux_2_28, which is GCC 8's. They import a few
stateless functions with newer symbol versions. This links those functions from the static libstdc++ of the compiler CXX
into a small library beside them, and edits each LIBRARY to depend on it and to import them without a version.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import lief

BACKPORT_NAME = "libcxx_backport.so"
# Only a function without global state can safely come from a second copy of libstdc++. auditwheel rejects the wheel if
# a library imports any other function that is too new.
SYMBOL_VERSIONS = {
    "__cxa_call_terminate": "CXXABI_1.3.15",
    "_ZNSt15__exception_ptr13exception_ptr9_M_addrefEv": "CXXABI_1.3.13",
    "_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv": "CXXABI_1.3.13",
    "_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE": "GLIBCXX_3.4.30",
}


def link_backport(compiler: str, output: Path) -> None:
    with tempfile.NamedTemporaryFile("w") as exports:
        print(f"{{ global: {'; '.join(SYMBOL_VERSIONS)}; local: *; }};", file=exports, flush=True)
        options = [f"--require-defined={symbol}" for symbol in SYMBOL_VERSIONS]
        options += [f"--version-script={exports.name}", f"-soname={output.name}", "--gc-sections"]
        command = [compiler, "-shared", "-static-libstdc++", "-o", str(output), ",".join(["-Wl", *options])]
        subprocess.run(command, check=True)


def redirect_imports(path: Path) -> None:
    library = lief.ELF.parse(path)
    assert library is not None, f"{path} is not an ELF file"
    for symbol in library.imported_symbols:
        version = symbol.symbol_version
        required = version and version.symbol_version_auxiliary
        if version and required and required.name in SYMBOL_VERSIONS.values():
            if symbol.name not in SYMBOL_VERSIONS:
                sys.exit(f"{path} imports {symbol.name!r}, which SYMBOL_VERSIONS lacks")
            version.as_global()
    for requirement in library.symbols_version_requirement:
        for version_name in set(SYMBOL_VERSIONS.values()):
            requirement.remove_aux_requirement(version_name)
    library.add_library(BACKPORT_NAME)
    path.unlink()  # It is a hard link into conda's package cache, which must not change.
    library.write(str(path))


if __name__ == "__main__":
    paths = [Path(argument).resolve() for argument in sys.argv[2:]]
    link_backport(sys.argv[1], paths[0].with_name(BACKPORT_NAME))
    for path in paths:
        redirect_imports(path)
