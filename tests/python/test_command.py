"""The program as a user meets it."""

import json
import os
import pty
import subprocess
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest

from support import FORK, PROGRAM, SAMPLE, contents, run


def test_the_file_has_the_documented_layout(tmp_path):
    run("extract", "-", "-o", tmp_path / "out.h5", "--planes", "--mate-threats", input=FORK)
    with h5py.File(tmp_path / "out.h5") as file:
        assert [file.attrs[name] for name in ("format", "format_version", "complete", "positions")] == [
            "forkscan",
            1,
            1,
            1,
        ]
        assert (file["tactics"].attrs["level"], file["features/forks"].attrs["size"]) == ("winning", 2560)
        layout = {
            "positions/pieces": ("u8", (1, 2, 6)),
            "positions/fullmove": ("u2", (1,)),
            "labels/score": ("i2", (1,)),
            "labels/result": ("i1", (1,)),
            "source/file": ("u4", (1,)),
            "features/forks/offsets": ("u8", (2,)),
            "features/forks/indices": ("u2", (4, 2)),
            "planes/attacks": ("u8", (1, 2, 6)),
            "planes/pinned": ("u8", (1, 2)),
            "mate_threats/mating_squares": ("u8", (0,)),
        }
        assert {name: (file[name].dtype, file[name].shape) for name in layout} == layout
        assert all(file[name].attrs["description"] for name in layout)
        assert [file[f"tactics/{name}"][0] for name in ("origin", "square", "piece", "gain")] == [35, 50, 1, 5]
        assert file["source/paths"].asstr()[0] == "stdin"


def test_bad_records_are_reported_by_line_and_counted(tmp_path):
    (tmp_path / "in.fen").write_text(f"{FORK}\n" * 20_000 + "\x1b[2Jnonsense\n" * 12 + FORK)
    lines = run("extract", "in.fen", "-o", "out.h5", cwd=tmp_path).stderr.splitlines()
    assert lines[:10] == [f"in.fen:{20_001 + n}: not a FEN: '[2Jnonsense'" for n in range(10)]
    assert lines[10].startswith("out.h5: 20,001 positions")
    assert lines[11:] == ["  0% have a score, 0% a result and 0% a move", "  skipped 12 records: not a FEN"]
    with h5py.File(tmp_path / "out.h5") as file:
        assert json.loads(file.attrs["skipped"]) == {"not a FEN": 12}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"dear diary", "no known format"),
        (b'[Variant "Atomic"]\n1. e4 *', "no usable record: game of another variant"),
        (SAMPLE.read_bytes()[:200_000], "damaged or cut"),
    ],
    ids=["empty", "prose", "variant", "cut"],
)
@pytest.mark.parametrize("output", ["out.h5", "out/"])
def test_an_unusable_input_leaves_no_dataset(tmp_path, content, cause, output):
    (tmp_path / "in").write_bytes(content)
    assert cause in run("extract", SAMPLE, "in", "-o", output, cwd=tmp_path, status=1).stderr
    assert not [*tmp_path.rglob("*.h5*"), *tmp_path.rglob("manifest.json")]


@pytest.mark.parametrize(
    "options",
    [
        "--tactics some",
        "--tactics none --prove",
        "--keep-tactic mover:gain<3",
        "--features frocks",
        "--features forks,forks",
        "--threads 0",
        "--threads -1",
        "--isa mmx",
        "--shard 2/2",
        "--shard 0/2",
        "--resume",
        "--share 1.5",
        "--share nan",
        "--score-scale 0",
        "--validation-share 0.1",
        "--nonsense",
    ],
)
def test_bad_usage_has_status_2(tmp_path, options):
    assert run("extract", SAMPLE, "-o", tmp_path / "out.h5", *options.split(), status=2).stderr.startswith("forkscan: ")
    assert not os.listdir(tmp_path)


def test_an_existing_output_needs_force(tmp_path, sample_file):
    (output := tmp_path / "out").write_text("precious")
    for command in (["extract", SAMPLE], ["export", sample_file, "--to", "fen"]):
        assert "--force" in run(*command, "-o", output, status=1).stderr
    assert output.read_text() == "precious"
    assert run("extract", SAMPLE, "-o", output, "--force", "--quiet").stderr == ""
    assert h5py.is_hdf5(output)


def test_mixed_score_units_are_refused_until_they_are_scaled(tmp_path):
    (tmp_path / "a").write_text(f"fen {FORK}\nscore 208\ne\n")
    (tmp_path / "b").write_text(f"{FORK} ce 100;")
    assert "units are mixed" in run("extract", "a", "b", "-o", "out.h5", cwd=tmp_path, status=1).stderr
    scaled = run("extract", "a", "b", "-o", "out.h5", "--force", "--score-scale", "stockfish=0.48", cwd=tmp_path)
    assert "mixed" not in scaled.stderr
    assert contents(tmp_path / "out.h5")["labels/score"].tolist() == [100, 100]


def test_scaled_pawns_are_rounded_like_their_centipawns(tmp_path):
    centipawns = range(1, 1000)
    (tmp_path / "a.pgn").write_text("".join(f"1. e4 {{[%eval {cp / 100}]}} e5 *\n\n" for cp in centipawns))
    run("extract", "a.pgn", "-o", "out.h5", "--score-scale", 0.5, "--need-score", cwd=tmp_path)
    assert contents(tmp_path / "out.h5")["labels/score"].tolist() == [-((cp + 1) // 2) for cp in centipawns]


def test_a_missing_temporary_folder_is_named(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path / "absent")}
    (tmp_path / "one.fen").write_text(FORK)
    assert f"{tmp_path}/absent" in run("bench", tmp_path / "one.fen", env=environment, status=1).stderr


def test_a_terminal_gets_progress(tmp_path):
    leader, follower = pty.openpty()
    with subprocess.Popen(
        [PROGRAM, "extract", *[SAMPLE] * 2000, "-o", tmp_path / "out.h5"], stderr=follower
    ) as process:
        os.close(follower)
        shown = os.read(leader, 1000).decode()
        process.terminate()
    os.close(leader)
    assert "million/s" in shown and "left" in shown


def test_info_counts_motifs(tmp_path):
    run("extract", "-", "-o", tmp_path / "out.h5", "--tactics", "none", input=f"{FORK}\n4k3/8/8/8/8/8/8/4K3 w - -")
    info = json.loads(run("info", tmp_path / "out.h5", "--json", "--svg", tmp_path / "heat.svg").stdout)
    assert info["motifs"]["one_move_away"]["FORK"] == {"any": 1, "safe": 1, "winning": 1}
    assert "50.00%" in run("info", tmp_path / "out.h5").stdout
    assert "knight: 1 (peak 1 on c7)" in list(ElementTree.parse(tmp_path / "heat.svg").getroot().itertext())


def test_verify_finds_a_wrong_feature(tmp_path):
    run("extract", SAMPLE, "-o", path := tmp_path / "out.h5")
    assert "sound" in run("verify", path).stdout
    with h5py.File(path, "r+") as file:
        file["tactics/gain"][-1] += 1
        row = np.searchsorted(file["tactics/offsets"], len(file["tactics/gain"])) - 1
    assert f"/tactics/gain is wrong in row {row}" in run("verify", path, status=1).stderr


def test_explain_gives_json_and_a_picture(tmp_path):
    data = json.loads(run("explain", *FORK.split(), "--json", "--svg", tmp_path / "board.svg").stdout)
    best = data["tactics"][0]
    assert (best["uci"], best["san"], best["gain"], best["targets"]) == ("d5c7", "Nc7+", 5, ["a8", "e8"])
    assert best["flags"] == ["FORK", "CHECK", "DOUBLE_ATTACK", "SAFE", "WINNING", "PROVEN"]
    assert (best["payoff"], best["line"][0], best["line"][2:]) == (5, "Nc7+", ["Nxa8"])
    assert "White, to move: can play Nc7+" in list(ElementTree.parse(tmp_path / "board.svg").getroot().itertext())
    assert "one king" in run("explain", "8/8/8/8/8/8/8/8 w - -", status=1).stderr


def test_bench_sums_what_extract_stores(tmp_path):
    (games := tmp_path / "in.fen").write_text(f"{FORK}\nr3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - - 0 1\n")
    report = json.loads(run("bench", games, "--json", "--threads", 2).stdout)
    assert {"planes", "tactics_all", "tactics_safe", "parse", "whole_job"} <= set(report["ns_per_position"])
    assert [point["threads"] for point in report["scaling"]] == [1, 2]

    run("extract", games, "-o", tmp_path / "out.h5", "--tactics", "all")
    tactics = {
        name.removeprefix("tactics/"): values.astype(np.uint64)
        for name, values in contents(tmp_path / "out.h5").items()
    }
    shifts = {"color": 0, "origin": 1, "square": 7, "piece": 13, "flags": 16, "gain": 32}
    fields = sum(tactics[name] << np.uint64(shift) for name, shift in shifts.items())
    assert (
        report["checksum"]["tactics_all"]
        == f"{((tactics['targets'] | np.uint64(1)) * fields + tactics['targets']).sum():016x}"
    )
    assert report["checksum"]["tactics_all"] in run("bench", games).stdout


@pytest.mark.parametrize("command", ["", "extract", "export", "info", "verify", "explain", "bench"])
def test_each_help_has_examples(command):
    assert f"Examples:\n  forkscan {command}" in run(*command.split(), "--help").stdout
