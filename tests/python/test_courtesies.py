"""--limit, head, help, suggestions, and outputs whose names promise another format."""

import json

import numpy as np
import pytest

import forkscan
from inputs_support import FENS
from support import SAMPLE, contents, counts, run, tree


def first_rows(dataset, rows):
    return forkscan.open(dataset)[:rows].columns


@pytest.mark.parametrize("options", [[], ["--drop-checks", "--drop-duplicates"], ["--shuffle"]])
def test_a_limit_keeps_the_first_rows_that_would_be_written(options, tmp_path):
    run("extract", SAMPLE, "-o", tmp_path / "all.h5", *options)
    for threads in (1, 4):
        run("extract", SAMPLE, "-o", tmp_path / f"{threads}.h5", "--limit", 9000, "--threads", threads, *options)
    np.testing.assert_equal(dict(first_rows(tmp_path / "1.h5", None)), dict(first_rows(tmp_path / "all.h5", 9000)))
    assert (tmp_path / "1.h5").read_bytes() == (tmp_path / "4.h5").read_bytes()
    found = counts(tmp_path / "1.h5")
    assert found["positions_read"] - sum(found["dropped"].values()) == found["positions"] == 9000


def test_a_limit_does_not_see_what_lies_beyond_it(tmp_path):
    (tmp_path / "cut.pgn.zst").write_bytes(SAMPLE.read_bytes()[:-10_000])
    (tmp_path / "later.fen").write_text(f"{FENS[0]}\na bad line\n")
    arguments = ["extract", tmp_path / "cut.pgn.zst", tmp_path / "later.fen", "-o", tmp_path / "x.h5", "--threads", 32]
    assert "damaged or cut" in run(*arguments, "--limit", 100_000, status=1).stderr
    assert "later.fen:2" not in run(*arguments, "--limit", 100, "--strict").stderr
    assert len(forkscan.open(tmp_path / "x.h5")) == 100


def test_a_limited_run_has_shards_but_only_one_part(tmp_path):
    options = ["extract", SAMPLE, "--limit", 9000, "--shard-rows", 2000]
    run(*options, "-o", f"{tmp_path}/whole/")
    assert len(contents(tmp_path / "whole")["labels/score"]) == 9000
    assert json.loads(run("info", tmp_path / "whole", "--quick", "--json").stdout)["options"] == {"limit": 9000}
    assert "cannot be divided" in run(*options, "-o", f"{tmp_path}/parts/", "--shard", "0/2", status=2).stderr


def test_head_shows_any_input_as_a_table(tmp_path):
    tags = '[White "a\x1b[2J"]\n[WhiteElo "1500"]\n[BlackElo "900"]\n[TimeControl "60+1"]\n'
    (tmp_path / "game.pgn").write_text(tags + "\n1. e4 {[%eval 0.3] [%clk 0:00:58.5]} e5 2. Bc4 1-0")
    assert run("head", tmp_path / "game.pgn", "-n", 2).stdout.splitlines() == [
        f"row  {'fen':58}  move  score  result",
        f"  0  {FENS[0]:58}  e2e4      -       1",
        f"  1  {FENS[1]:58}  e7e5    -30      -1",
    ]
    run("extract", tmp_path / "game.pgn", "-o", tmp_path / "game.h5", "--tag", "White")
    shown = run("head", tmp_path / "game.h5").stdout
    assert shown == run("head", tmp_path / "game.pgn", "--tag", "White").stdout
    assert shown.splitlines()[0].split()[5:] == ["mover_elo", "opponent_elo", "clock", "time_control", "White"]
    assert shown.splitlines()[3].split()[7:] == ["f1c4", "-", "1", "1500", "900", "58.5", "60+1", r"a\x1b[2J"]
    assert len(run("head", SAMPLE).stdout.splitlines()) == 11
    assert "no position" in run("head", tmp_path / "game.h5", "--min-ply", 9).stderr


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("x.parquet", "python -m forkscan.table"),
        ("x.PARQUET/", "python -m forkscan.table"),
        ("x.csv", "python -m forkscan.table"),
        ("x.csv.gz", "python -m forkscan.table"),
        ("x.binpack", "export --to binpack"),
        ("x.png", "--svg"),
    ],
)
def test_an_output_named_for_another_format_is_refused(name, advice, tmp_path):
    assert advice in run("extract", SAMPLE, "-o", name, status=2, cwd=tmp_path).stderr
    assert tree(tmp_path) == {}


def test_other_misleading_names_get_a_warning(tmp_path):
    def messages(*arguments):
        return run(*arguments, SAMPLE, "--limit", 1, cwd=tmp_path).stderr

    assert "x.vf: its name says viri, but this command writes HDF5" in messages("extract", "-o", "x.vf")
    assert "x.csv: its name says CSV, but this command writes fen" in messages("export", "--to", "fen", "-o", "x.csv")
    assert "warning" not in messages("export", "--to", "fen", "-o", "x.fen") + messages("extract", "-o", "x.data")


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("extrct a -o b", "there is no command 'extrct'; did you mean extract?"),
        ("help ifno", "did you mean info?"),
        ("games.pgn", "choose from extract, export"),
        ("extract a --outptu b", "did you mean --output?"),
        ("extract a -o b --min_ply=3", "did you mean --min-ply?"),
        ("extract a -o b --elo 3", "did you mean --min-elo or --max-elo?"),
        ("extract a -o b --nonsense", "there is no option '--nonsense' (see forkscan extract --help)\n"),
        ("--force extract a -o b", "--force goes after extract"),
        ("export a --to parquet -o b", "python -m forkscan.table"),
    ],
)
def test_a_mistyped_word_gets_a_suggestion(arguments, answer):
    assert answer in run(*arguments.split(), status=2).stderr


@pytest.mark.parametrize("topic", [[], ["extract"], ["head"]])
def test_help_is_a_command(topic):
    assert run("help", *topic).stdout == run(*topic, "--help").stdout
