"""The two promises: what was written against release 1.0.0 keeps working, and what a release wrote opens whole.

tests/data/release has what these tests need of release 1.0.0, so that they also run where git has no history.
"""

import ast
import hashlib
import inspect
import itertools
import json
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest

import forkscan
from support import FORK, KEEP_UNITS, PROGRAM, ROOT, contents, run
from test_docs import python_examples, run_examples

RELEASE = "318c72c084fe72b1eb6fe04873fbbcb9fae5fd5a"
DATA = ROOT / "tests/data"
KEPT = DATA / "release"
DATASETS = [*sorted(DATA.glob("version1*")), DATA / "release-1.1/proved.h5", DATA / "release-1.1/shards"]
EXAMPLES = {page.name: python_examples(page.read_text()) for page in sorted(KEPT.glob("examples/*.md"))}
CHECKSUMS = dict(line.split()[::-1] for line in (KEPT / "checksums.txt").read_text().splitlines())
INTERFACE = json.loads((KEPT / "python.json").read_text())


def alternatives(line):
    """The words of each command line that a line with {a|b} stands for."""
    pieces = [piece.split("|") for piece in re.split("[{}]", line)]
    return [shlex.split("".join(chosen), comments=True) for chosen in itertools.product(*pieces)]


COMMANDS = [words for line in (KEPT / "commands.txt").read_text().splitlines() for words in alternatives(line) if words]


def files_of(dataset):
    return sorted(dataset.glob("*.h5")) if dataset.is_dir() else [dataset]


def options_of(dataset):
    with h5py.File(files_of(dataset)[0]) as file:
        options = {name: file.attrs[name] for name in ("features", "tactics", "compression")}
        return options | {name: bool(file.attrs.get(name)) for name in ("planes", "mate_threats", "prove")}


def everything_in(path):
    """The type and value of each dataset and attribute, as plain h5py sees them."""
    found = {}

    def take(name, node):
        if isinstance(node, h5py.Dataset):
            found[name] = (node.dtype, h5py.check_string_dtype(node.dtype), node[:].tolist())
        for key, value in node.attrs.items():
            found[f"{name}@{key}"] = (node.attrs.get_id(key).dtype, type(value), value)

    with h5py.File(path) as file:
        take("", file)
        file.visititems(take)
    return found


def leaves_of(value, path=()):
    if value and isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves_of(item, (*path, key))
    else:
        yield path, value


@pytest.mark.parametrize("old", DATASETS, ids=lambda path: path.name)
def test_its_files_open_whole(tmp_path, old):
    stored, dataset = contents(old), forkscan.open(old)
    rows = dataset[:]
    opened = {path: np.diff(values) if path.endswith("/offsets") else values for path, values in rows.columns.items()}
    copied = contents(forkscan.extract(old, tmp_path / "copy.h5", **options_of(old)))
    for path, values in stored.items():
        for column in (opened[path], copied[path]):
            assert (column.dtype, column.tolist()) == (values.dtype, values.tolist()), path
    with h5py.File(files_of(old)[0]) as file, h5py.File(tmp_path / "copy.h5") as copy:
        for name in (name for name in file["source"] if f"source/{name}" not in stored):  # One value for each input.
            assert copy["source"][name][:].tolist() == file["source"][name][:].tolist(), name
        assert dataset.sources == file["source/paths"].asstr()[:].tolist()
        assert dataset.features == file.attrs["features"].split(",")
        assert all(rows.features[name].size == group.attrs["size"] for name, group in file["features"].items())
    assert json.loads(run("info", old, "--json").stdout)["positions"] == len(stored["positions/turn"])
    assert "recomputed all" in run("verify", old, "--all").stdout


@pytest.mark.parametrize(("name", "shard_rows"), [("version1.h5", None), ("version1", 100)])
def test_all_that_it_wrote_is_still_written(tmp_path, monkeypatch, name, shard_rows):
    monkeypatch.chdir(DATA)
    new = forkscan.extract("games.pgn", tmp_path / name, shard_rows=shard_rows, **options_of(DATA / name))
    for old_file, new_file in zip(files_of(DATA / name), files_of(new), strict=True):
        assert old_file.name == new_file.name
        old, written = everything_in(old_file), everything_in(new_file)
        for key, (*kind, value) in old.items():
            assert list(written[key][:-1]) == kind, key
            assert written[key][-1] == value or key == "@program_version", key
    if shard_rows:
        old, written = (dict(leaves_of(json.loads((one / "manifest.json").read_text()))) for one in (DATA / name, new))
        for key, value in old.items():
            assert type(written[key]) is type(value), key
            assert written[key] == value or key[-1] in ("program_version", "identity", "bytes", "crc64"), key


def test_its_folder_is_not_resumed_with_another_versions_rows_and_stays_whole(tmp_path):
    """The release's manual says so too."""
    old = shutil.copytree(DATA / "version1", tmp_path / "old")
    said = run("extract", "games.pgn", "-o", old, "--shard-rows", 100, "--resume", cwd=DATA, status=1).stderr
    assert '/program_version was "1.0.0"' in said
    assert "recomputed all" in run("verify", old, "--all").stdout


@pytest.mark.parametrize("page", EXAMPLES)
def test_its_python_examples_run(tmp_path, monkeypatch, capsys, page):
    monkeypatch.chdir(tmp_path)
    run_examples(page, EXAMPLES[page], capsys)


def test_its_files_and_its_consumer_of_the_library_are_unchanged():
    """`.ci/run installed_library` builds tests/consumer and runs it."""
    assert {path: hashlib.sha256((ROOT / path).read_bytes()).hexdigest() for path in CHECKSUMS} == CHECKSUMS


def test_its_command_lines_run(tmp_path):
    failures = {}
    for number, words in enumerate(words for words in COMMANDS if words[0] == "forkscan"):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "seeds").symlink_to(ROOT / "tests/fuzz/seeds")
        shutil.copy(DATA / "version1.h5", folder / "games.h5")
        shutil.copy(KEPT / "table.csv", folder)
        # The upgrade step for 2.0: an export of centipawns to one of Stockfish's formats needs a factor.
        upgrade = KEEP_UNITS if words[1] == "export" and {"binpack", "plain"} & set(words) else ()
        with open(shutil.copy(DATA / "games.pgn", folder)) as games:
            done = subprocess.run(
                [PROGRAM, *words[1:], *upgrade], cwd=folder, stdin=games, capture_output=True, timeout=300
            )
        if done.returncode != 0 and b"this CPU cannot run --isa" not in done.stderr:
            failures[shlex.join(words)] = done.stderr
    assert failures == {}


def test_its_trainers_flags_are_taken(tmp_path, monkeypatch):
    for module in ("torch", "matplotlib", "tqdm"):
        pytest.importorskip(module)
    from forkscan.train import parse_arguments

    monkeypatch.chdir(tmp_path)
    for words in COMMANDS:
        if words[0] == "forkscan.train":
            monkeypatch.setattr(sys, "argv", words)
            parse_arguments()


def takes_the_same_calls(function, parameters):
    """Each old parameter keeps its name, place and default, and no new one must be given."""
    old = inspect.signature(eval(f"lambda {parameters}: None")).parameters
    new = inspect.signature(function).parameters
    by_place = [name for name in old if old[name].kind == inspect.Parameter.POSITIONAL_OR_KEYWORD]
    added = [new[name] for name in new if name not in old]
    return (
        list(new)[: len(by_place)] == by_place
        and all(name in new and new[name].kind in (was.kind, was.POSITIONAL_OR_KEYWORD) for name, was in old.items())
        and all(was.default in (was.empty, new[name].default) for name, was in old.items())
        and all(one.default is not one.empty or one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD) for one in added)
    )


@pytest.mark.parametrize("module_name", INTERFACE)
def test_its_python_names_and_their_parameters_remain(module_name):
    if module_name == "forkscan.torch":
        pytest.importorskip("torch")
    module, promised = pkgutil.resolve_name(module_name), INTERFACE[module_name]
    dataset = forkscan.open(DATA / "version1.h5")
    samples = {"Dataset": dataset, "Rows": dataset[:], "Sparse": dataset[:].features["forks"]}
    samples["Explanation"] = forkscan.explain(FORK)

    def named(name):
        return eval(name, vars(module))

    assert set(promised["names"]) <= set(module.__all__) & set(vars(module))
    assert [name for name, old in promised["parameters"].items() if not takes_the_same_calls(named(name), old)] == []
    for owner, attributes in promised["attributes"].items():
        assert not any(callable(getattr(samples.get(owner, named(owner)), name)) for name in attributes), owner
    for name, bases in promised["bases"].items():
        if bases == ["NamedTuple"]:  # Programs unpack these, so that one more field would break them.
            assert list(named(name)._fields) == promised["attributes"][name]
        else:
            assert set(bases) <= {base.__name__ for base in named(name).__mro__}, name
    for bit, flag in enumerate(promised["attributes"].get("Flag", [])):
        assert forkscan.Flag[flag] == 1 << bit


# The rest holds tests/data/release to the release itself.


def git(*arguments):
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, check=True).stdout


def released(path):
    return git("show", f"{RELEASE}:{path}").decode()


def released_paths(*patterns):
    paths = git("ls-tree", "-r", "--name-only", RELEASE).decode().splitlines()
    return [path for path in paths if re.fullmatch("|".join(patterns), path)]


def parameters_of(function):
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return ast.unparse(function.args)


def released_interface(file):
    """What the `__all__` of one of the package's files names."""
    names = ast.literal_eval(re.search(r"__all__ = (\[.*?\])", released(f"python/forkscan/{file}"), re.DOTALL)[1])
    found = {"names": names, "parameters": {}, "attributes": {}, "bases": {}}
    package = ast.parse("".join(map(released, released_paths(r"python/forkscan/\w+\.py"))))
    for node in ast.walk(package):
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name not in names:
            continue
        if isinstance(node, ast.FunctionDef):
            found["parameters"][node.name] = parameters_of(node)
            continue
        fields = [member.target.id for member in node.body if isinstance(member, ast.AnnAssign)]
        if fields:
            found["parameters"][node.name] = ", ".join(fields)
        attributes = list(fields)
        for member in node.body:
            if isinstance(member, ast.Assign):
                attributes.append(member.targets[0].id)
            elif isinstance(member, ast.FunctionDef) and member.decorator_list:
                attributes.append(member.name)
            elif isinstance(member, ast.FunctionDef) and re.fullmatch(r"[a-z]\w*|__\w+__", member.name):
                found["parameters"][f"{node.name}.{member.name}"] = parameters_of(member)
                attributes += re.findall(r"self\.([a-z]\w*)(?:: \S+)? = ", ast.unparse(member))
        if attributes:
            found["attributes"][node.name] = attributes
        if node.bases:
            found["bases"][node.name] = [re.sub(r"\w+\.|\[.*", "", ast.unparse(base)) for base in node.bases]
    return found


def released_flags():
    """Each command with each of its flags. `isa_and_threads` declares two, and CLI11 adds -h and --help."""
    source = released("pipeline/cli/arguments.cpp")
    flags, command = {("forkscan", "--version")}, "extract"  # Its groups of options come before any command.
    declared = r'Options \w+\(app, "(\w+)"|\(\s*"((?:-\w,)?--[\w-]+)", |\.(isa_and_threads)\('
    declarations = source[source.index("void add_content_options") : source.index("Command parse_arguments")]
    for new_command, names, _ in re.findall(declared, declarations):
        command = new_command or command
        flags |= {(command, flag) for flag in ("-h,--help" if new_command else names or "--isa,--threads").split(",")}
    trainers = re.findall(r'add_argument\(\s*"(--[\w-]+)"', released("python/forkscan/train.py"))
    return flags | {("forkscan", "-h"), ("forkscan", "--help")} | {("forkscan.train", flag) for flag in trainers}


def released_choices():
    """Each flag that takes a name, with those names."""

    def quoted(text):
        return re.findall(r'"([\w-]+)"', text)

    def table(path):
        return re.findall(r'^ +\{"([\w-]+)", ', released(path), re.MULTILINE)

    names = released("kernels/names.hpp")
    arrays = {name: quoted(items.lower()) for name, items in re.findall(r"(\w+)_names\{(.*?)\};", names, re.DOTALL)}
    inline = re.findall(r'choice\(\s*"([\w-]+)", \{(".*?)\}', released("pipeline/cli/arguments.cpp"))
    return {flag: quoted(items) for flag, items in inline} | {
        "--isa": ["auto", *arrays["isa"]],
        "--tactics": arrays["level"],
        "--features": ["none", *table("pipeline/encode/feature_sets.cpp")],
        "--format": table("pipeline/read/formats.cpp"),
        "--to": table("pipeline/write/exporter.cpp"),
        "--drop-tactic": [f"mover:{flag}" for flag in arrays["flag"]],
        "--keep-tactic": [f"either:{plane}" for plane in re.findall(r'"(\w+)", Plane::\w+, 1,', names)],
    }


def test_the_fixtures_are_those_of_the_release():
    try:
        git("cat-file", "-e", RELEASE)
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"git does not have the release's commit {RELEASE[:7]}, so tests/data/release is taken on trust")
    pages = {Path(path).name: python_examples(released(path)) for path in released_paths("README.md", "docs/.*md")}
    assert {page: examples for page, examples in pages.items() if examples} == EXAMPLES
    unchanging = released_paths("tests/consumer/.*", "tests/data/.*")
    assert {path: hashlib.sha256(git("show", f"{RELEASE}:{path}")).hexdigest() for path in unchanging} == CHECKSUMS
    files = {"forkscan": "__init__.py", "forkscan.torch": "torch.py"}
    assert {module: released_interface(file) for module, file in files.items()} == INTERFACE

    def command_of(words):
        return words[1] if words[0] == "forkscan" and words[1].isalpha() else words[0]

    flags = {(command_of(words), word) for words in COMMANDS for word in words if re.match(r"--?\w", word)}
    assert flags == released_flags()
    given = {pair for words in COMMANDS for pair in itertools.pairwise(words)}
    assert {(flag, name) for flag, names in released_choices().items() for name in names} - given == set()
