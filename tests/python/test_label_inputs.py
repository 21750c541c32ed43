"""The small files in tests/data/label-inputs, which are easy to misread, with their expected results."""

import subprocess
import sys

import numpy as np
import pytest

import forkscan
from inputs_support import read
from report_support import SHARED, needs_shared
from support import ROOT, contents, counts, run

INPUTS = ROOT / "tests/data/label-inputs"
NO_SCORE = -32768

# The file, its options, and the expected labels. A row without a label has "-".
EXPECTED_LABELS = [
    ("chessbase-quiet.pgn", "", {"scores": "- - - - - -"}),
    ("chessbase-quiet.pgn", "--score-side white", {"scores": "- -30 - -45 - -60"}),
    ("mover-small.csv", "--score-side mover", {"scores": "390 -363 450 -266 402 360 -259 365"}),
    ("mate-zero.csv", "--score-unit pawns", {"scores": "10 - - - - - -"}),
    ("mate-sign.pgn", "", {"scores": "30 -25 31 -30 55 -40 90 -85 190 -185 31997 - 31999 -"}),
    ("mated-wins.pgn", "", {"results": "- - - - -"}),
    ("timeout-draw.ndjson", "", {"results": "0 0 0 0"}),
    ("ccrl-mates.pgn", "", {"scores": "6120 -4810 31997 -9950 31999 -"}),
    ("book-zeros.pgn", "", {"scores": "- - - - 142 -138 145 -"}),
    ("book-zeros.pgn", "--keep-placeholder-zeros", {"scores": "0 0 0 0 142 -138 145 -"}),
    ("long-mate.pgn", "", {"scores": "31799 -31800 31801 -31802 -"}),
    ("bot-lines.pgn", "", {"scores": "31 - 42 - -"}),
    ("first-comment.pgn", "", {"scores": "20 -30 35"}),
    ("c1-result.epd", "", {"results": "-1 1 -1"}),
    ("pandas-missing-score.csv", "", {"scores": "17 - 35 -912"}),
    ("cut-castling.pgn", "", {"moves": "-"}),
    ("variants.pgn", "", {"moves": " ".join(8 * ["e2e4 e7e5 g1f3 -"])}),
    ("losers.pgn", "", {"moves": "d2d4 d7d5 c2c4 -"}),
    ("fen-semicolon.pgn", "", {"moves": "e2e4 -"}),
    ("solutions.fns", "", {"moves": "d5c7 d4c2"}),
    ("two-lists.json", "", {"scores": "58 -22 44 114 0 0 0 16"}),
    ("list-of-fens.json", "", {"scores": "- - - - - - - -"}),
    ("fens-for-each-game.jsonl", "", {"scores": "- - - - - - - -"}),
    ("games-unread.csv", "--game-column 4", {"results": "-1 1 -1 1 -1 1 -1 1 -1 1 -1"}),
    ("moveless.json", "", {"moves": "e2e4 e7e5 -"}),
    ("nested-puzzle.ndjson", "", {"moves": "d8a5 a5g5"}),
    ("tag-over-two-lines.pgn", "", {"results": "1 -1 1 -1"}),
    ("iscomp.pgn", "--drop-bots", {"moves": "d2d4 d7d5 -"}),
    ("puzzle-rating.csv", "--move-column Moves --min-puzzle-rating 1000", {"moves": "d8a5"}),
]
EXPECTED_REFUSALS = [
    ("negated.csv.zst", "its scores do not fit as White's; pass --score-side black"),
    ("joined-sides.csv.zst", "the side of its scores changes within the file"),
    ("not-scores.csv.zst", "do not follow the material, and seem to be other numbers; pass --score-column none"),
    ("mover-small.csv", "pass --score-side mover"),
    ("unread.csv.zst", "pass --score-column 2"),
    ("fen-after-move.csv.zst", "3,259 of 3,417 records cannot be read"),
    ("german.pgn.zst", "german.pgn.zst:4: only English piece letters"),
    ("cut-half.pgn.zst", "seems to be truncated"),
    ("numbers-go-back.pgn", "the move numbers go back"),
    ("games-unread.csv", "pass --game-column 4"),
    ("puzzles-without-fen.json", "its records have no key with a FEN"),
]
EXPECTED_METADATA = [
    ("minutes.pgn", "--time-control classical", {"base_seconds": 6 * [5400]}),
    ("minutes.pgn", "", {"clock": [5400, 5400, 5441, 5412, 5395, 5223]}),
    ("days-per-move.pgn", "--time-control correspondence", {"base_seconds": 5 * [259200]}),
    ("unlimited.ndjson", "--time-control correspondence", {"time_control": 3 * ["-"]}),
    ("daily-clock.pgn", "", {"clock": [259200, 259200, None, None, None, None]}),
    ("clkc.pgn", "", {"clock": [60, 60, 60, 60, 59.12, 57.4]}),
    ("bare-clock.pgn", "", {"clock": [300, 300, 298, 296, 291]}),
    ("berserk.pgn", "", {"clock": [90, 90, 90, 90]}),
    ("maia-clock.csv", "--score-unit pawns", {"clock": 13 * [None]}),
    ("nested-puzzle.ndjson", "", {"puzzle_id": 2 * ["aaaa2"], "themes": 2 * [["fork", "short"]]}),
    ("puzzle-rating.csv", "--move-column Moves --min-puzzle-rating 1000", {"puzzle_rating": [1104]}),
]


def get_scores(name, directory, *options):
    return read(INPUTS / name, directory, *options).scores.split()


def extract_table(name, directory, *options):
    pytest.importorskip("pyarrow")
    run("extract", INPUTS / name, "-o", directory / "out.h5", "--metadata", *options)
    with forkscan.open(directory / "out.h5") as dataset:
        return dataset.to_arrow()


@pytest.mark.parametrize(("name", "options", "expected"), EXPECTED_LABELS)
def test_file_gives_its_labels(tmp_path, name, options, expected):
    reading = read(INPUTS / name, tmp_path, *options.split())
    assert {label: getattr(reading, label) for label in expected} == expected


@pytest.mark.parametrize(("name", "cause"), EXPECTED_REFUSALS)
def test_every_interface_refuses_the_file(tmp_path, name, cause):
    assert cause in run("extract", INPUTS / name, "-o", tmp_path / "out.h5", status=1).stderr
    assert cause in run("export", INPUTS / name, "--to", "fen", "-o", tmp_path / "out.fen", status=1).stderr
    assert cause in run("head", INPUTS / name, "-n", 100_000, status=1).stderr
    assert not list(tmp_path.iterdir())

    pytest.importorskip("torch")
    from forkscan.torch import Stream

    with pytest.raises(forkscan.DataError, match=cause), pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)
        list(Stream(INPUTS / name))


@pytest.mark.parametrize(("name", "options", "expected"), EXPECTED_METADATA)
def test_file_gives_its_metadata(tmp_path, name, options, expected):
    table = extract_table(name, tmp_path, *options.split())
    assert {column: table[column].to_pylist() for column in expected} == expected


def test_late_chessbase_games_have_the_scores_of_the_original_games(tmp_path):
    scores, expected = get_scores("chessbase-late.pgn.zst", tmp_path), read(INPUTS / "sound.pgn.zst", tmp_path)
    row_count = expected.offsets.index(sorted(set(expected.offsets))[5])
    assert scores[-row_count:] == expected.scores.split()[:row_count]
    assert set(scores[:-row_count]) == {"-"}


def test_appended_games_in_centipawns_have_the_scores_of_the_original_games(tmp_path):
    scores, expected = get_scores("joined-units.pgn.zst", tmp_path), get_scores("sound.pgn.zst", tmp_path)
    assert scores == (4 * expected)[: len(scores)]


def test_the_options_in_refusals_give_the_right_rows(tmp_path):
    negated = get_scores("negated.csv.zst", tmp_path, "--score-side", "black")
    assert negated[:5] == ["58", "5", "53", "57", "146"]
    assert get_scores("unread.csv.zst", tmp_path, "--score-column", "2") == negated[:200]
    assert get_scores("not-scores.csv.zst", tmp_path, "--score-column", "none") == 2000 * ["-"]
    assert get_scores("joined-sides.csv.zst", tmp_path, "--score-column", "none") == 6914 * ["-"]
    assert len(get_scores("fen-after-move.csv.zst", tmp_path, "--move-column", "none")) == 3417
    assert len(get_scores("german.pgn.zst", tmp_path, "--lenient")) == 3
    complete_part = get_scores("cut-half.pgn.zst", tmp_path, "--lenient")
    assert len(complete_part) > 1500
    assert complete_part == get_scores("sound.pgn.zst", tmp_path)[: len(complete_part)]


def test_numbers_after_four_fields_are_scores(tmp_path):
    lines = [line.split() for line in (INPUTS / "four-fields-and-score.txt").read_text().splitlines()]
    expected = [str(int(fields[4]) * (1 if fields[1] == "w" else -1)) for fields in lines]
    assert get_scores("four-fields-and-score.txt", tmp_path) == expected


def test_late_json_keys_are_read(tmp_path):
    reading = read(INPUTS / "late-labels.jsonl.zst", tmp_path)
    assert reading.scores.split()[-5:] == ["-", "20", "-21", "22", "-23"]
    assert reading.results.split()[-5:] == ["-", "1", "-1", "1", "-1"]


def test_variant_in_the_event_tag_is_counted(tmp_path):
    read(INPUTS / "losers.pgn", tmp_path)
    assert counts(tmp_path / "read.h5")["skipped"] == {"game of another variant": 1}


def test_fen_tag_with_a_semicolon_keeps_its_castling_rights(tmp_path):
    assert " w KQkq " in read(INPUTS / "fen-semicolon.pgn", tmp_path).fens[0]


def test_viridithas_mates_are_known_and_exported_unchanged(tmp_path):
    table = extract_table("viridithas-mate.vf", tmp_path)
    assert table["plies_to_mate"].to_pylist() == [None, None, None, -2, 1]
    run("export", tmp_path / "out.h5", "--to", "viri", "-o", tmp_path / "out.vf")
    assert (tmp_path / "out.vf").read_bytes() == (INPUTS / "viridithas-mate.vf").read_bytes()


def test_binpack_export_has_only_rows_with_a_move(tmp_path):
    run("export", INPUTS / "resigned.pgn", "--to", "binpack", "-o", tmp_path / "out.binpack", "--score-scale", 1)
    assert read(tmp_path / "out.binpack", tmp_path).moves == "e2e4 e7e5 d1h5 g7g6"


def test_unused_half_float_column_is_ignored(tmp_path):
    pytest.importorskip("pyarrow")
    scores = contents(forkscan.extract(INPUTS / "half-floats.parquet", tmp_path / "out.h5"))["labels/score"]
    assert np.count_nonzero(scores != NO_SCORE) == len(scores) == 8


def test_unused_binary_column_takes_no_memory(tmp_path):
    pytest.importorskip("pyarrow")
    command = [sys.executable, "-m", "forkscan", "extract", INPUTS / "unused-blobs.parquet", "-o", tmp_path / "out.h5"]
    result = subprocess.run(["time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    assert int(result.stderr.split()[-1]) < 200_000
    assert counts(tmp_path / "out.h5")["positions"] == 3000


@needs_shared
def test_tactical_rows_of_a_filtered_binpack_have_no_score(tmp_path):
    source, options = SHARED / "nnue/real/small.binpack", ["--features", "none", "--tactics", "none"]
    run("extract", source, "-o", tmp_path / "default.h5", *options)
    run("extract", source, "-o", tmp_path / "exact.h5", *options, "--keep-placeholder-zeros")
    run("extract", source, "-o", tmp_path / "quiet.h5", *options, "--drop-checks", "--capture-skipping")
    default, exact, quiet = (
        contents(tmp_path / name)["labels/score"] for name in ("default.h5", "exact.h5", "quiet.h5")
    )
    assert np.count_nonzero(default != exact) == 100_627
    assert np.count_nonzero(default == 0) == np.count_nonzero(quiet == 0) == 8511


@needs_shared
def test_an_engine_that_prints_only_zeros_gives_no_scores(tmp_path):
    assert set(read(SHARED / "chess/games/engine-cutechess-b.pgn", tmp_path).scores.split()) == {"-"}
