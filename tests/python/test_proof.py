"""Proofs, through the program and the package."""

import json
import shutil

import h5py
import numpy as np
import pytest

import forkscan
from forkscan import Flag
from support import FORK, ROOT, SAMPLE, assert_same, contents, run

MATES = "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - - 0 1"


@pytest.fixture(scope="module")
def proved(tmp_path_factory):
    return forkscan.extract(SAMPLE, tmp_path_factory.mktemp("proved") / "proved.h5", prove=True, mate_threats=True)


def test_a_proof_adds_a_column_and_a_flag_and_changes_nothing_else(tmp_path, proved):
    with_proofs = contents(proved)
    payoff, flags = with_proofs.pop("tactics/payoff"), with_proofs["tactics/flags"]
    is_proven = flags & Flag.PROVEN != 0
    assert payoff.dtype == np.uint8 and payoff.shape == flags.shape
    assert 0 < is_proven.sum() < (payoff > 0).sum() < len(payoff) and payoff[is_proven].min() > 0
    flags &= np.uint16(Flag.PROVEN - 1)
    np.testing.assert_equal(with_proofs, contents(forkscan.extract(SAMPLE, tmp_path / "plain.h5", mate_threats=True)))


@pytest.mark.parametrize(("level", "prove"), [("none", False), ("winning", True), ("safe", True)])
def test_forks_proven_has_each_sides_best_proven_payoff(tmp_path, proved, level, prove):
    tactics, best = forkscan.open(proved)[:].tactics, {}
    for row, color, payoff in tactics[tactics["flags"] & Flag.PROVEN != 0][["row", "color", "payoff"]].tolist():
        best[row, color] = max(best.get((row, color), 0), payoff)
    kinds = {place: 9 if payoff == 100 else min(payoff, 9) - 1 for place, payoff in sorted(best.items())}
    assert set(kinds.values()) == set(range(10))
    expected = [[row, 10 * color + kind, 10 * (1 - color) + kind] for (row, color), kind in kinds.items()]

    output = forkscan.extract(SAMPLE, tmp_path / "inputs.h5", features="forks_proven", tactics=level, prove=prove)
    inputs = forkscan.open(output)[:].features["forks_proven"]
    rows = np.repeat(np.arange(len(inputs)), np.diff(inputs.offsets).astype(int))
    assert np.column_stack([rows, inputs.indices]).tolist() == expected
    assert forkscan.evaluate(FORK, features="forks_proven").features["forks_proven"][0].tolist() == [[4, 14]]


def test_shards_threads_and_isas_give_the_same_proofs(tmp_path, proved):
    options = ["--prove", "--mate-threats", "--shard-rows", 30_000, "--threads", 1, "--isa", "scalar"]
    run("extract", SAMPLE, "-o", f"{tmp_path}/", *options)
    assert_same(tmp_path, proved)
    assert "sound" in run("verify", tmp_path).stdout
    np.testing.assert_equal(
        forkscan.open(tmp_path)[29_000:31_000].tactics, forkscan.open(proved)[29_000:31_000].tactics
    )
    assert "prove" in run("extract", SAMPLE, "-o", f"{tmp_path}/", *options[1:], "--resume", status=1).stderr


def test_evaluate_proves():
    tactics = forkscan.evaluate([FORK, MATES], tactics="all", prove=True).tactics
    proven = tactics[tactics["flags"] & Flag.PROVEN != 0]
    assert sorted(proven[["row", "origin", "payoff"]].tolist()) == [(0, 35, 5), (1, 11, 100), (1, 60, 100)]
    assert "payoff" not in forkscan.evaluate(FORK).tactics.dtype.names
    with pytest.raises(forkscan.UsageError, match="no moves to prove"):
        forkscan.evaluate(FORK, tactics="none", prove=True)


@pytest.mark.parametrize(("column", "change"), [("payoff", 1), ("flags", Flag.PROVEN)])
def test_verify_finds_a_wrong_proof(tmp_path, proved, column, change):
    with h5py.File(path := shutil.copy(proved, tmp_path), "r+") as file:
        file[f"tactics/{column}"][7] ^= int(change)
    assert f"/tactics/{column} is wrong" in run("verify", path, status=1).stderr


def test_a_file_may_lack_a_newer_column_but_no_older_one(tmp_path, proved):
    with h5py.File(path := shutil.copy(proved, tmp_path), "r+") as file:
        del file["tactics/payoff"]
    assert "sound" in run("verify", path).stdout
    rows, whole = forkscan.open(path)[:2000], forkscan.open(proved)[:2000]
    del whole.columns["tactics/payoff"]
    np.testing.assert_equal(rows.columns, whole.columns)

    with h5py.File(path, "r+") as file:
        del file["tactics/gain"]
    assert "damaged" in run("verify", path, status=1).stderr
    with pytest.raises(forkscan.DataError):
        forkscan.open(path)


def test_a_released_file_can_be_proved(tmp_path):
    path = forkscan.extract(ROOT / "tests/data/version1.h5", tmp_path / "out.h5", tactics="all", prove=True)
    assert forkscan.open(path)[:].tactics["payoff"].any()


def test_info_counts_the_stored_proofs(proved, sample_file):
    tactics = forkscan.open(proved)[:].tactics
    is_proven = tactics["flags"] & Flag.PROVEN != 0
    info = json.loads(run("info", proved, "--json").stdout)
    assert info["prove"] and info["motifs"]["proofs"] == {
        "moves": len(tactics),
        "with_payoff": (tactics["payoff"] > 0).sum(),
        "proven": is_proven.sum(),
        "mates": (tactics["payoff"] == 100).sum(),
    }
    forks = tactics[is_proven & (tactics["flags"] & Flag.FORK != 0)]
    assert info["motifs"]["one_move_away"]["FORK"]["proven"] == len(set(forks["row"]))
    assert f"{is_proven.sum():,} are PROVEN" in run("info", proved).stdout
    assert "proven" not in run("info", sample_file).stdout.lower()


def test_a_tactic_test_keeps_the_rows_that_the_columns_name(tmp_path, proved):
    dataset = forkscan.open(proved)[:]
    tactics = dataset.tactics
    wanted = (tactics["color"] == dataset.turn[tactics["row"]]) & (tactics["piece"] == 1) & (tactics["payoff"] >= 2)
    rows = np.unique(tactics["row"][wanted & (tactics["flags"] & Flag.PROVEN == 0)])
    kept = forkscan.extract(proved, tmp_path / "kept.h5", keep_tactic="mover:knight+winning+payoff2+!proven")
    assert len(rows) > 10
    np.testing.assert_equal(forkscan.open(kept)[:].pieces, dataset.pieces[rows])


def test_bench_sums_the_proofs_that_extract_stores(tmp_path):
    (positions := tmp_path / "in.fen").write_text(f"{FORK}\n{MATES}\n")
    report = json.loads(run("bench", positions, "--json", "--threads", 1).stdout)
    assert {"prove_winning", "prove_all"} <= set(report["ns_per_position"])
    total = 0
    for tactic in forkscan.evaluate([FORK, MATES], tactics="all", prove=True).tactics:
        targets, origin, square, piece, flags, payoff = (
            int(tactic[name]) for name in ("targets", "origin", "square", "piece", "flags", "payoff")
        )
        total += (targets | 1) * (1 + 2 * origin + 128 * square + 8192 * piece) * (payoff + 128 * (flags >> 14))
    assert report["checksum"]["prove_all"] == f"{total % 2**64:016x}"


def test_explain_takes_moves_and_rows(tmp_path):
    def explained(*arguments):
        return json.loads(run("explain", *arguments, "--json").stdout)["fen"]

    run("extract", SAMPLE, "-o", f"{tmp_path}/", "--max-ply", 10, "--shard-rows", 1000)
    dataset = forkscan.open(tmp_path)
    for row in (0, 999, 1000, len(dataset) - 1):
        assert explained(tmp_path, "--row", row) == dataset.fen(row)
    assert "no row" in run("explain", tmp_path, "--row", len(dataset), status=2).stderr
    assert "--row" in run("explain", tmp_path, status=2).stderr

    assert explained(FORK, "Nc7+", "Kd7") == "r7/2Nk4/8/8/8/8/8/4K3 w - - 2 2"
    assert explained("startpos", "moves", "e2e4") == forkscan.explain("startpos e4").data["fen"]
    assert "illegal move: '1... Ke8'" in run("explain", FORK, "Nc7+", "Ke8", status=1).stderr


def test_explain_flips_the_board():
    assert run("explain", FORK, "--flip").stdout.startswith("  1  . . . K . . . .\n")
    flipped = forkscan.explain(FORK, flip=True)
    assert "  8  . . . k . . . r\n     h g f e d c b a" in flipped.text and flipped.svg != forkscan.explain(FORK).svg
