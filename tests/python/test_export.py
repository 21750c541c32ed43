"""`export` from raw inputs, and to viriformat."""

import os
import tarfile

import numpy as np
import pytest

from support import FORK, KEEP_UNITS, SAMPLE, contents, run

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"


def plain(path, *rows):
    """Each row is a FEN, a move, a score and a result."""
    path.write_text("".join("fen {}\nmove {}\nscore {}\nresult {}\ne\n".format(*row) for row in rows))
    return path


def exported(folder, kind, *arguments, **options):
    run("export", *arguments, "--to", kind, "-o", folder / "out", "--force", **options)
    return (folder / "out").read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "--max-ply 40 --drop-duplicates --score-scale 1",
        "--quiet-positions --score-scale 0.5 --shuffle --weights 1,2,1 --seed 3",
    ],
    ids=["in order", "shuffled"],
)
def test_one_command_gives_the_bytes_of_two(tmp_path, inputs, options):
    arguments = (inputs / "b.binpack", inputs / "g.pgn.zst", inputs / "f.h5", *options.split())
    run("extract", *arguments, "--features", "none", "--tactics", "none", "-o", tmp_path / "set.h5")
    for kind in ("bullet", "binpack", "viri", "fen"):
        expected = exported(tmp_path, kind, tmp_path / "set.h5", *KEEP_UNITS, "--drop-unfit", "--threads", 1)
        assert len(expected) > 10_000
        assert exported(tmp_path, kind, *arguments, "--drop-unfit", "--threads", 4) == expected


def test_folders_archives_and_pipes_are_read_and_accounted_for(tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.fen").write_text(f"{FORK}\n{FORK}\nnonsense\n")
    (folder / "b.png").write_bytes(b"\x89PNG\r\n\x1a\n\0")
    with tarfile.open(tmp_path / "in.tar", "w") as archive:
        archive.add(folder / "a.fen", "a.fen")
    done = run("export", folder, "-", tmp_path / "in.tar", "--to", "fen", "-o", "-", input=START)
    assert done.stdout.splitlines() == [FORK, FORK, START, FORK, FORK]
    assert f"{folder}/a.fen:3: " in done.stderr
    assert "skipped 1 record: file in no known format" in done.stderr
    run("export", folder / "a.fen", "--strict", "--to", "fen", "-o", tmp_path / "out", status=1)
    assert sorted(os.listdir(tmp_path)) == ["in", "in.tar"]


def test_an_input_is_never_replaced(tmp_path):
    path = plain(tmp_path / "in", (START, "e2e4", 10, 1))
    run("extract", path, "-o", tmp_path / "in.h5")
    for name, cause in {"in": "is an input", "in.h5": "is the dataset itself"}.items():
        assert cause in run("export", tmp_path / name, "--to", "fen", "-o", tmp_path / name, "--force", status=2).stderr


def test_a_refused_row_is_named_by_its_place(tmp_path):
    (path := tmp_path / "in").write_text(2 * '[Result "1-0"]\n\n1. e4 1-0\n\n')
    run("extract", path, "-o", tmp_path / "in.h5")

    def refusal(*arguments):
        return run("export", *arguments, "--to", "viri", "-o", tmp_path / "out", status=1).stderr

    assert f"in.h5: row 1 has no move, which viri cannot hold ({AFTER_E4}); --drop-unfit" in refusal(tmp_path / "in.h5")
    for options in ((), ("--shuffle",)):
        assert f"{path}: a position of the record at byte 0 has no move" in refusal(path, *options)
    assert "viri can hold none of its rows: no move" in refusal(path, "--min-ply", 1, "--drop-unfit")


def test_viriformat_has_its_published_bytes(tmp_path):
    header = "ffff00000000ffff 16422561 00000000 88888888 9ecaade9 40 00 0100 0000 02 00"
    path = plain(tmp_path / "in", (START, "e2e4", 10, 1), (AFTER_E4, "e7e5", -20, -1), (START, "e2e4", 32002, 1))
    games = f"{header} 0c070a00 34091400 00000000 {header} 0c07027d 00000000"
    assert exported(tmp_path, "viri", path, *KEEP_UNITS) == bytes.fromhex(games)


@pytest.mark.parametrize(
    ("fen", "move", "kind"),
    [
        ("4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 9", "e5d6", 0x4),
        ("r3k3/8/8/8/8/8/8/4K3 b q - 255 300", "e8c8", 0x8),
        ("4k3/P7/8/8/8/8/8/4K3 w - - 0 9", "a7a8r", 0xE),
    ],
)
def test_viriformat_marks_special_moves(tmp_path, fen, move, kind):
    assert exported(tmp_path, "viri", plain(tmp_path / "in", (fen, move, 5, 0)), *KEEP_UNITS)[33] >> 4 == kind


@pytest.mark.parametrize("options", [(), ("--share", 0.7), ("--shuffle",)])
def test_viriformat_reads_back_as_the_same_rows(tmp_path, options):
    def columns(*arguments):
        run("extract", *arguments, "--features", "none", "--tactics", "none", "-o", tmp_path / "set.h5", "--force")
        return {name: column for name, column in contents(tmp_path / "set.h5").items() if "source" not in name}

    before = columns(SAMPLE, *options)
    fit = (before["labels/move"] != 0) & (before["labels/result"] != -128)
    assert fit.sum() > 10_000
    run("export", SAMPLE, *options, "--to", "viri", "--drop-unfit", "-o", tmp_path / "games.vf")
    after = columns(tmp_path / "games.vf", "--strict")
    np.testing.assert_equal(after, {name: column[fit] for name, column in before.items()})


def test_viriformat_leaves_out_what_would_not_read_back(tmp_path):
    late = "4k3/8/8/8/8/8/8/4K3 w - - 256 300"
    path = plain(tmp_path / "in", (START, "e2e4", 1, 0), (AFTER_E4, "e7e5", -32002, 0), (late, "e1e2", 0, 0))
    summary = run("export", path, "--to", "viri", *KEEP_UNITS, "--drop-unfit", "-o", tmp_path / "out").stderr
    assert "dropped 1 position: a halfmove clock above 255" in summary
    assert "dropped 1 position: a score of 32002 for White" in summary
    assert (tmp_path / "out").stat().st_size == 40
