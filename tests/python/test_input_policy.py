"""The rules for every input: losses are limited, units never mix, and placeholders are not scores."""

import bz2
import gzip
import json
import lzma
import struct
import subprocess
import sys

import numpy as np
import pytest

import forkscan
from inputs_support import FENS, MOVES, read
from support import ROOT, SAMPLE, contents, counts, run

GAMES = subprocess.run(
    ["zstd", "-dc", ROOT / "tests/data/label-inputs/sound.pgn.zst"], capture_output=True, check=True
).stdout
GAME_ROW_COUNT = 3497
UNSCORED_GAME = '[Event "a"]\n[Result "1-0"]\n\n1. e4 e5 2. Nf3 Nc6 1-0\n\n'


def write_file(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def get_refusal(directory, *arguments):
    return run("extract", *arguments, "-o", directory / "refused.h5", status=1).stderr


def compress_with_zstd(data, *options):
    return subprocess.run(["zstd", "-q", *options], input=data, capture_output=True, check=True).stdout


def get_units(dataset):
    return [source["score_unit"] for source in counts(dataset)["sources"]]


@pytest.fixture(scope="module")
def binpack(tmp_path_factory):
    directory = tmp_path_factory.mktemp("binpack")
    games = write_file(directory / "games.pgn", GAMES)
    run("export", games, "--to", "binpack", "-o", directory / "games.binpack", "--score-scale", 1)
    return directory / "games.binpack"


@pytest.mark.parametrize(("bad_count", "is_refused"), [(52, False), (53, True)])
def test_loss_limit_is_five_percent_and_two_records(tmp_path, bad_count, is_refused):
    path = write_file(tmp_path / "list.fen", (1000 - bad_count) * f"{FENS[0]}\n" + bad_count * "8/8 w - -\n")
    run("extract", path, "-o", tmp_path / "out.h5", status=int(is_refused))
    assert len(read(path, tmp_path, "--lenient").fens) == 1000 - bad_count


def test_one_bad_game_in_a_small_file_is_skipped(tmp_path):
    path = write_file(tmp_path / "games.pgn", UNSCORED_GAME + UNSCORED_GAME.replace("e5", "e4").strip())
    assert len(read(path, tmp_path).fens) == 5


def test_one_bad_record_that_swallows_many_is_refused(tmp_path):
    games = 500 * "1-0,1. e4 e5 2. Nf3 Nc6\n"
    path = write_file(tmp_path / "games.csv", f'result,moves\n{20 * games}1-0,"1. d4\n{3 * games}')
    assert "bytes cannot be read" in get_refusal(tmp_path, path)


@pytest.mark.parametrize("name", ["b.pgn", "b.csv.gz", "b.binpack"])
def test_unreadable_data_file_in_a_directory_is_refused(tmp_path, name):
    write_file(tmp_path / "data/a.pgn", UNSCORED_GAME)
    write_file(tmp_path / "data" / name, "<html>Not found</html>\n")
    assert f"{name}: is in no known format" in get_refusal(tmp_path, tmp_path / "data")
    assert len(read(tmp_path / "data", tmp_path, "--lenient").fens) == 5


def test_documents_in_a_directory_are_not_data(tmp_path):
    write_file(tmp_path / "data/a.pgn", UNSCORED_GAME)
    write_file(tmp_path / "data/README.md", f"An example:\n\n{FENS[3]}\n\nMore text.\nAnd more.\n")
    write_file(tmp_path / "data/notes.txt", "Downloaded in May.\n")
    write_file(tmp_path / "data/info.json", '{"name": "games"}\n')
    write_file(tmp_path / "data/empty.pgn", "")
    assert len(read(tmp_path / "data", tmp_path).fens) == 5


def test_zstd_with_a_long_window_is_read(tmp_path):
    path = write_file(tmp_path / "games.pgn.zst", compress_with_zstd(GAMES, "--long=31"))
    assert len(read(path, tmp_path).fens) == GAME_ROW_COUNT


@pytest.mark.parametrize(
    "compress", [compress_with_zstd, gzip.compress, lzma.compress, lambda data: bz2.compress(data, 1)]
)
def test_lenient_reads_the_complete_part_of_a_truncated_download(tmp_path, compress):
    scores = [1000 + index * 7919 % 9000 for index in range(40_000)]
    packed = compress(("fen,cp\n" + "".join(f"{FENS[0]},{score}\n" for score in scores)).encode())
    path = write_file(tmp_path / "table", packed[: len(packed) * 2 // 3])
    assert "--lenient" in get_refusal(tmp_path, path)
    reading = read(path, tmp_path, "--lenient")
    assert "damaged or truncated input" in reading.stderr
    assert len(reading.fens) > 100
    assert reading.scores.split() == [str(score) for score in scores[: len(reading.fens)]]


@pytest.mark.parametrize("kind", ["binpack", "viri", "bullet"])
def test_lenient_reads_the_complete_records_of_a_binary_file(tmp_path, binpack, kind):
    run("export", binpack, "--to", kind, "-o", tmp_path / "whole", "--score-scale", 1)
    data = (tmp_path / "whole").read_bytes()
    path = write_file(tmp_path / "cut", data + data[:45])
    assert "--lenient" in get_refusal(tmp_path, path)
    expected = read(tmp_path / "whole", tmp_path).scores
    assert read(path, tmp_path, "--lenient").scores.startswith(expected)


@pytest.mark.parametrize("payload", [b"", b"abc", bytes(8), 5000 * b"\1"])
def test_viriformat_extension_records_are_skipped(tmp_path, payload):
    game = (ROOT / "tests/data/label-inputs/viridithas-mate.vf").read_bytes()
    extension = bytes(8) + struct.pack("<HH", 7, len(payload)) + payload + bytes(4)
    reading = read(
        write_file(tmp_path / "games.vf", extension + game + extension + game + extension), tmp_path, "--strict"
    )
    assert reading.moves == " ".join(2 * ["e2e4 e7e5 d1h5 e8e7 h5e5"])


@pytest.mark.parametrize(
    "text",
    [
        'fen,eval\n{0},20\n{1},"1,232"\n{2},35\n',
        "fen,eval\n{0},20\n{1},1,232\n{2},35\n",
        "fen,eval\n{0},20\n{1},timeout\n{2},35\n",
        '{{"fen": "{0}", "cp": 20}}\n{{"fen": "{1}", "note": "NaN", "cp": NaN}}\n{{"fen": "{2}", "cp": 35}}\n',
        '{{"fen": "{0}", "cp": 20}}\n{{"fen": "{1}", "cp": -Infinity}}\n{{"fen": "{2}", "cp": 35}}\n',
    ],
)
def test_unreadable_score_costs_only_the_label(tmp_path, text):
    assert read(write_file(tmp_path / "table", text.format(*FENS)), tmp_path).scores == "20 - 35"


def test_nan_in_lichess_evaluations_costs_only_the_label(tmp_path):
    lines = [
        json.dumps({"fen": fen, "evals": [{"depth": 9, "pvs": [{"cp": score, "line": move}]}]})
        for fen, move, score in zip(FENS, MOVES, [20, float("nan"), 35], strict=False)
    ]
    reading = read(write_file(tmp_path / "evals", "\n".join(lines)), tmp_path)
    assert (reading.scores, reading.moves) == ("20 - 35", "e2e4 e7e5 f1c4")


def test_fens_on_one_line_are_read_or_refused(tmp_path):
    assert read(write_file(tmp_path / "list", f"// Positions\n{json.dumps(FENS)}\n"), tmp_path).fens == FENS
    assert "several FENs" in get_refusal(tmp_path, write_file(tmp_path / "line", ",".join(FENS)))


@pytest.mark.parametrize("indent", [None, 1])
def test_long_first_json_record_is_read(tmp_path, indent):
    records = [{"fen": FENS[0], "cp": 20, "words": 50_000 * ["abc"]}, {"fen": FENS[1], "cp": 30}]
    path = write_file(tmp_path / "table", "".join(json.dumps(record, indent=indent) + "\n" for record in records))
    assert read(path, tmp_path).scores == "20 -30"


def test_refusals_name_the_limit(tmp_path):
    record = json.dumps({"fen": FENS[0], "text": 1_500_000 * "a"})
    assert "longer than" in get_refusal(tmp_path, write_file(tmp_path / "a", f"{record}\n"))
    header = "fen," + 3_000_000 * "a"
    assert "longer than the limit" in get_refusal(tmp_path, write_file(tmp_path / "b", f"{header}\n{FENS[0]},1\n"))
    titles = 50_000 * "# a comment\n"
    assert "longer than the limit" in get_refusal(tmp_path, write_file(tmp_path / "c", f"{titles}{FENS[0]}\n"))


@pytest.mark.parametrize("factor", ["1", "stockfish=0.5"])
def test_mixed_units_need_a_factor(tmp_path, binpack, factor):
    assert "score units are mixed" in get_refusal(tmp_path, binpack, SAMPLE)
    run("extract", binpack, SAMPLE, "-o", tmp_path / "mixed.h5", "--score-scale", factor)
    run("extract", tmp_path / "mixed.h5", "-o", tmp_path / "filtered.h5", "--drop-checks")


def test_scaled_and_unscaled_scores_of_one_unit_do_not_mix(tmp_path, binpack):
    run("extract", binpack, "-o", tmp_path / "scaled.h5", "--score-scale", 0.5)
    assert "score units are mixed" in get_refusal(tmp_path, tmp_path / "scaled.h5", binpack)
    run("extract", tmp_path / "scaled.h5", binpack, "-o", tmp_path / "out.h5", "--score-scale", "stockfish=0.5")
    run("extract", tmp_path / "scaled.h5", SAMPLE, "-o", tmp_path / "with-games.h5")


@pytest.mark.parametrize(
    ("output", "options"), [("out.h5", []), ("out/", ["--shard-rows", 9000]), ("out.h5", ["--shuffle"])]
)
def test_a_source_has_a_unit_only_if_it_has_scores(tmp_path, binpack, output, options):
    unscored = write_file(tmp_path / "unscored.pgn", 6000 * UNSCORED_GAME)
    late = write_file(tmp_path / "late.pgn", unscored.read_bytes() + GAMES)
    run("extract", unscored, late, "-o", f"{tmp_path}/{output}", *options)
    assert get_units(tmp_path / output) == ["none", "centipawns"]
    run("extract", unscored, binpack, "-o", tmp_path / "both.h5")
    assert "score units are mixed" in get_refusal(tmp_path, late, binpack)
    assert "score units are mixed" in get_refusal(tmp_path, tmp_path / output, binpack)


def test_export_to_another_unit_needs_a_factor(tmp_path, binpack):
    for source, kind in [(SAMPLE, "binpack"), (SAMPLE, "plain"), (binpack, "bullet"), (binpack, "viri")]:
        assert "--score-scale" in run("export", source, "--to", kind, "-o", tmp_path / "out", status=1).stderr
    run("export", binpack, "--to", "fen", "-o", tmp_path / "out.fen")
    run("export", write_file(tmp_path / "a.pgn", UNSCORED_GAME), "--to", "binpack", "-o", tmp_path / "out.binpack")


def test_stream_checks_units(binpack):
    pytest.importorskip("torch")
    from forkscan.torch import Stream

    with pytest.raises(forkscan.DataError, match="score units are mixed"):
        Stream([binpack, SAMPLE], weights=[1, 1])
    with pytest.raises(forkscan.DataError, match="the output expects Stockfish's unit"):
        Stream(SAMPLE, trainer_unit="stockfish")
    assert next(iter(Stream(SAMPLE, trainer_unit="stockfish", score_scale=1, batch_size=8))).score.shape == (8, 1)


@pytest.mark.parametrize("scale", [1, 0.5])
def test_csv_table_reads_back_in_its_unit(tmp_path, binpack, scale):
    pytest.importorskip("pyarrow")
    dataset = forkscan.extract(binpack, tmp_path / "first.h5", score_scale=scale)
    subprocess.run([sys.executable, "-m", "forkscan.table", dataset, tmp_path / "table.csv"], check=True)
    run("extract", tmp_path / "table.csv", "-o", tmp_path / "second.h5")
    (source,) = counts(tmp_path / "second.h5")["sources"]
    assert (source["score_unit"], source["score_scale"]) == ("stockfish", scale)
    np.testing.assert_equal(contents(tmp_path / "second.h5")["labels/score"], contents(dataset)["labels/score"])


def test_real_zeros_survive_a_conversion_to_binpack(tmp_path, binpack):
    expected = read(binpack.with_name("games.pgn"), tmp_path)
    scores = [score for score, move in zip(expected.scores.split(), expected.moves.split(), strict=True) if move != "-"]
    assert scores.count("0") > 20
    assert read(binpack, tmp_path).scores.split() == scores


@pytest.mark.parametrize("kind", ["plain", "binpack"])
def test_tactical_zeros_are_placeholders(tmp_path, binpack, kind):
    import chess

    reading, records, expected = read(binpack, tmp_path), [], []
    for fen, move, score, result in zip(
        reading.fens, reading.moves.split(), reading.scores.split(), reading.results.split(), strict=True
    ):
        board = chess.Board(fen)
        is_tactical = board.is_check() or board.color_at(chess.parse_square(move[2:])) == (not board.turn)
        if move[1] + move[3] in ("78", "21") and board.piece_type_at(chess.parse_square(move[:2])) == chess.PAWN:
            continue  # `Reading` has no promotion piece.
        written = "0" if is_tactical else score.replace("-", "32002") if score == "-" else score
        records.append(f"fen {fen}\nmove {move}\nscore {written}\nply {board.ply()}\nresult {result}\ne\n")
        expected.append("-" if is_tactical else score)
    plain = write_file(tmp_path / "zeros.plain", "".join(records))
    run("export", plain, "--to", kind, "-o", tmp_path / "converted", "--keep-placeholder-zeros")
    assert read(tmp_path / "converted", tmp_path).scores.split() == expected


def test_a_list_of_only_zeros_has_no_scores(tmp_path):
    path = write_file(tmp_path / "list", "".join(f"{fen} | 0 | 1.0\n" for fen in FENS))
    assert read(path, tmp_path).scores == "- - - - - - - -"
    assert read(path, tmp_path, "--keep-placeholder-zeros").scores == "0 0 0 0 0 0 0 0"


def test_tree_samples_have_no_result_and_keep_their_ply(tmp_path):
    records = [f"fen {FENS[index]}\nmove {MOVES[index]}\nscore 30\nply 9999\nresult 0\ne\n" for index in range(3)]
    source = write_file(tmp_path / "tree.plain", "".join(records))
    assert read(source, tmp_path).results == "- - -"
    run("export", tmp_path / "read.h5", "--to", "binpack", "-o", tmp_path / "tree.binpack")
    assert read(tmp_path / "tree.binpack", tmp_path).results == "- - -"
    assert run("export", tmp_path / "tree.binpack", "--to", "plain", "-o", "-").stdout.count("ply 9999\n") == 3


def get_sacrifice_rows():
    """Returns 20 CSV rows in which the mover is a rook ahead and has a losing score."""
    return 10 * "6k1/8/8/p7/8/8/8/R5K1 w - - 0 50,-900\nr5k1/8/8/8/1P5P/8/8/6K1 b - - 0 50,600\n"


def test_table_of_sacrifices_is_read_when_its_side_is_confirmed(tmp_path):
    path = write_file(tmp_path / "sacrifices.csv", "fen,eval\n" + get_sacrifice_rows())
    assert "confirm unusual scores" in get_refusal(tmp_path, path)
    assert read(path, tmp_path, "--score-side", "white").scores.split() == 10 * ["-900", "-600"]


def test_unusual_first_rows_do_not_refuse_a_long_table(tmp_path):
    level_rows = 4000 * f"{FENS[0]},20\n"
    winning_rows = 100 * get_sacrifice_rows().replace(",-900", ",900").replace(",600", ",-600")
    path = write_file(tmp_path / "sorted.csv", "fen,eval\n" + get_sacrifice_rows() + level_rows + winning_rows)
    assert len(read(path, tmp_path).fens) == 6020
