"""Descriptors and memory do not grow with the inputs."""

import io
import resource
import subprocess
import tarfile
import zipfile

import pytest

import forkscan
from inputs_support import FENS
from support import PROGRAM, run

MANY = 5000
GAME = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5 7. Bb3 d6 8. c3 O-O 9. h3 Nb8 10. d4 Nbd7"


def rows_within_limits(path, folder):
    """With 256 descriptors, two threads and 150 MB. GNU time starts it, as our own child would inherit our peak."""
    command = [PROGRAM, "extract", path, "-o", folder / "out.h5", "--threads", "2", "--quiet"]
    subprocess.run(
        ["time", "-f", "%M", "-o", folder / "peak", *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256)),
        stderr=subprocess.DEVNULL,
        check=True,
    )
    assert int((folder / "peak").read_text()) * 1024 < 150e6
    return len(forkscan.open(folder / "out.h5"))


def tar_of(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return data.getvalue()


def zip_of(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


@pytest.mark.parametrize("pack", [zip_of, tar_of])
def test_many_archives_that_end_in_a_readme(tmp_path, pack):
    (tmp_path / "in").mkdir()
    data = pack({"a.pgn": GAME, "readme": "One game."})
    for number in range(MANY):
        (tmp_path / f"in/{number}").write_bytes(data)
    assert rows_within_limits(tmp_path / "in", tmp_path) == 21 * MANY


@pytest.mark.slow
def test_many_datasets(tmp_path):
    run("extract", "-", "-o", tmp_path / "one.h5", input=FENS[0])
    (tmp_path / "in").mkdir()
    data = (tmp_path / "one.h5").read_bytes()
    for number in range(MANY):
        (tmp_path / f"in/{number}.h5").write_bytes(data)
    assert rows_within_limits(tmp_path / "in", tmp_path) == MANY


@pytest.mark.parametrize(
    ("game", "megabytes"),
    [
        (f"{GAME}\n\n", 100),
        (" ".join(word for word in GAME.split() if "." not in word) + "\n", 20),
        (f"{GAME} * ", 20),
        (f'[White "a"]\n{GAME}\n', 20),
    ],
    ids=["numbered", "a game to a line", "all on one line", "a tag and no result"],
)
def test_games_without_a_sure_start(tmp_path, game, megabytes):
    games = megabytes * 10**6 // len(game)
    (tmp_path / "games.pgn").write_text(games * game)
    assert rows_within_limits(tmp_path / "games.pgn", tmp_path) == 21 * games
    (tmp_path / "games.pgn").unlink()


@pytest.mark.parametrize(("bad", "status"), [(1_000_000, 0), (1_000_001, 1)])
def test_a_long_run_of_bad_records_is_refused(tmp_path, bad, status):
    text = f"{FENS[0]}\n" + "x\n" * bad + f"{FENS[0]}\nx\n"
    stderr = run("extract", "-", "--lenient", "-o", tmp_path / "out.h5", input=text, status=status).stderr
    assert ("more than 1,000,000 bad records in a row" in stderr) == bool(status)
