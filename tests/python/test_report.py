"""The findings of `info`, and the files that --html and --svg write."""

import json
import os
import re
import shutil

import numpy as np
import pytest

from report_support import SHARED, dataset_of, findings, kinds, needs_shared, sample_games, with_random_scores
from support import FORK, KEEP_UNITS, ROOT, run, tree


@pytest.fixture(scope="module")
def games(sample_file):
    return sample_games(sample_file)


def page_of(dataset, folder, **options):
    run("info", dataset, "--html", folder / "page.html", **options)
    return (folder / "page.html").read_text()


def changed(games, **columns):
    """The games' records, with each named column replaced by a function of them."""
    records = np.concatenate(games)
    for name, change in columns.items():
        records[name] = change(records)
    return records


def for_mover(column, turned):
    return lambda records: np.where(records["turn"] >= 128, turned(records[column]), records[column])


def reversed_result(result):
    return 2 - result


def with_random_results(games):
    random = np.random.default_rng(2)
    return [changed([game], result=lambda _: random.choice([0, 2])) for game in games]


def in_pawns(records):
    return np.where(abs(records["score"]) > 31000, records["score"], records["score"] // 100)


def noise(records, size):
    return np.random.default_rng(3).integers(-size, size + 1, len(records))


def test_the_sample_is_sound(sample_file, tmp_path):
    assert findings(sample_file) == []
    assert run("info", sample_file).stdout.splitlines()[1] == "  findings  none"
    assert "Nothing wrong was found" in page_of(sample_file, tmp_path)


RUINS = {
    "random scores": (with_random_scores, "unrelated_labels", "suspect the scores"),
    "random results": (with_random_results, "unrelated_labels", "suspect the results"),
    "the mover's scores": (lambda games: changed(games, score=for_mover("score", np.negative)),
                           "wrong_side", "--score-side"),
    "the mover's results": (lambda games: changed(games, result=for_mover("result", reversed_result)),
                            "wrong_side", "--result-side"),
    "negated scores": (lambda games: changed(games, score=lambda rows: -rows["score"]),
                       "wrong_side", "Negate its scores"),
    "negated results": (lambda games: changed(games, result=lambda rows: 2 - rows["result"]),
                        "wrong_side", "Negate its results"),
    "zeros": (lambda games: changed(games, score=lambda _: 0), "constant_scores", "100% of them are 0"),
    "mostly zeros": (lambda games: changed(games, score=lambda rows: rows["score"] * (noise(rows, 5) == 0)),
                     "constant_scores", "nearly constant"),
    "one score for White": (lambda games: changed(games, score=lambda _: 35), "constant_scores", "35"),
    "noise": (lambda games: changed(games, score=lambda rows: noise(rows, 5)), "constant_scores", "nearly constant"),
    "pawns": (lambda games: changed(games, score=in_pawns),
              "constant_scores", "--score-unit pawns"),
    "draws": (lambda games: changed(games, result=lambda _: 1), "one_result", "100% of its results are draws"),
    "White wins": (lambda games: changed(games, result=lambda _: 2), "one_result", "wins for White"),
    "twice": (lambda games: games + games, "repeats_itself", "--drop-duplicates"),
    "the start": (lambda games: np.repeat(games[0][:1], 5000), "repeats_itself", "of 5,000 rows"),
}  # fmt: skip


@pytest.mark.parametrize("ruin", RUINS)
def test_a_ruined_source_is_named_beside_a_sound_one(games, tmp_path, ruin):
    make, kind, words = RUINS[ruin]
    [found] = findings(dataset_of(tmp_path, {"sound": games[:150], "ruined": make(games[150:])}))
    assert (found["kind"], found["sources"], found["paths"]) == (kind, [1], ["ruined"])
    assert words in found["message"] + found["advice"]


def test_the_material_shows_that_both_labels_are_from_the_wrong_side(games, tmp_path):
    both = changed(games, score=for_mover("score", np.negative), result=for_mover("result", reversed_result))
    messages = [found["message"] for found in findings(dataset_of(tmp_path, {"both": both}))]
    assert [message.split(" are ")[0] for message in messages] == ["both: its scores", "both: its results"]


def test_the_material_shows_random_scores_without_results(games, tmp_path):
    dataset = dataset_of(tmp_path, {"random": with_random_scores(games[:200])})
    fens = run("export", dataset, "--to", "fen", "-o", "-").stdout.splitlines()
    scores = np.random.default_rng(4).integers(-900, 900, len(fens))
    (tmp_path / "a.csv").write_text("fen,cp\n" + "".join(f"{a},{b}\n" for a, b in zip(fens, scores, strict=True)))
    run("extract", tmp_path / "a.csv", "-o", tmp_path / "a.h5", "--score-side", "white")
    [found] = findings(tmp_path / "a.h5")
    assert "its scores do not follow the material" in found["message"]


@pytest.mark.parametrize("size", [1, 3, 10, 30])
def test_small_sound_sources_raise_no_alarm(games, tmp_path, size):
    sources = {f"from{at}": games[at : at + size] for at in range(0, len(games), size)}
    assert findings(dataset_of(tmp_path, sources)) == []


def test_a_few_upsets_are_no_finding_however_many_rows_they_have(games, tmp_path):
    decided = [game for game in games if game["result"][0] != 1][:8]
    upsets = changed(decided, result=lambda rows: 2 - rows["result"])
    assert kinds(dataset_of(tmp_path, {"upsets": np.tile(upsets, 30)})) == [("repeats_itself", "upsets")]
    assert "1 source has too few clear games" in run("info", tmp_path / "out.h5").stdout


def test_the_games_are_counted_though_the_format_has_none(games, tmp_path):
    [found] = findings(dataset_of(tmp_path, {"random": with_random_scores(games)}))
    decided = sum(game["result"][0] != 1 for game in games)
    assert 0.7 * decided < int(re.search(r"over (\d+) games", found["message"])[1]) <= decided


def test_single_games_are_tested_together(games, tmp_path):
    sources = {f"game{at}": game for at, game in enumerate(with_random_results(games[:300]))}
    [found] = findings(dataset_of(tmp_path, sources))
    assert found["kind"] == "unrelated_labels" and found["paths"] == list(sources)


def test_a_repeat_is_found_in_a_format_without_colours_or_rights(games, tmp_path):
    dataset = dataset_of(tmp_path, {"a.marlin": games[:100]})
    run("export", dataset, "--to", "bullet", "--shuffle", "-o", tmp_path / "b.bullet")
    run("extract", tmp_path / "in/a.marlin", tmp_path / "b.bullet", "-o", tmp_path / "both.h5")
    assert kinds(tmp_path / "both.h5") == [("repeats_another", "b.bullet", "a.marlin")]
    assert "100% of its positions" in findings(tmp_path / "both.h5")[0]["message"]


def test_a_partial_repeat_has_its_share(games, tmp_path):
    [found] = findings(dataset_of(tmp_path, {"small": games[:100], "large": games[70:]}))
    assert found["message"].startswith("small: it repeats part of large.")
    assert 25 <= int(re.search(r"(\d+)% of its positions", found["message"])[1]) <= 35


def test_the_same_games_divided_in_another_way_are_a_repeat(games, tmp_path):
    runs = {f"run{at}": games[20 * at : 20 * at + 20] for at in range(25)}
    found = findings(dataset_of(tmp_path, {**runs, "spread": [game[:100] for game in games[::25]]}))
    assert [each["message"].split(".")[0] for each in found] == ["spread: it repeats parts of several other sources"]


def test_shared_openings_are_no_repeat_but_a_copied_book_is(games, tmp_path):
    book = [game[:10] for game in games[:250]]
    others = [np.concatenate([opening, game[10:30]]) for opening, game in zip(book, games[250:], strict=False)]
    assert findings(dataset_of(tmp_path, {"one": [game[:30] for game in games[:250]], "other": others})) == []
    copies = dataset_of(tmp_path, {"book": book, "copy": book}, output="books.h5")
    assert kinds(copies) == [("repeats_another", "copy", "book")]


def test_mixed_units_are_a_finding_until_they_are_converted(games, tmp_path):
    dataset = dataset_of(tmp_path, {"a.marlin": games[:50]})
    other = dataset_of(tmp_path, {"b.marlin": games[50:100]}, output="b.h5")
    fens = run("export", other, "--to", "fen", "-o", "-").stdout.splitlines()
    rows = zip(fens, np.concatenate(games[50:100])["score"], strict=True)
    (tmp_path / "b.csv").write_text("fen,score\n" + "".join(f"{fen},{score}\n" for fen, score in rows))
    run("extract", tmp_path / "b.csv", "--score-unit", "stockfish", "-o", other, "--force")
    run("extract", dataset, other, "-o", tmp_path / "mixed.h5", *KEEP_UNITS)
    assert kinds(tmp_path / "mixed.h5") == [("mixed_units", "b.csv", "a.marlin")]
    run("extract", dataset, other, "-o", tmp_path / "even.h5", "--score-scale", "stockfish=0.48")
    assert findings(tmp_path / "even.h5") == []


@pytest.mark.parametrize("options", [[], ["--shuffle"]])
def test_shards_of_many_inputs_give_the_findings_of_one_file(games, tmp_path, options):
    sources = {f"sound{at}": games[5 * at : 5 * at + 5] for at in range(40)}
    sources |= {"random": with_random_scores(games[200:300]), "copy": games[:5]}
    folder = dataset_of(tmp_path, sources, "--shard-rows", 9000, *options, output="shards/")
    assert kinds(folder) == [("unrelated_labels", "random"), ("repeats_another", "copy", "sound0")]
    assert findings(folder) == findings(dataset_of(tmp_path, sources))
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    assert page_of(folder, tmp_path) == page_of(f"{folder}/", tmp_path, launcher=one_core)
    assert "<svg" in page_of(max(folder.glob("*.h5")), tmp_path)


def test_thousands_of_sources_keep_the_report_short(games, tmp_path):
    sources = {f"copy{at}": games[at % 20][40:100] for at in range(2000)}
    dataset = dataset_of(tmp_path, {**sources, "zeros": changed(games[100:110], score=lambda _: 0)})
    lines = run("info", dataset).stdout.splitlines()
    assert len(lines) < 70 and lines[2] == "    ! zeros: its scores are constant"
    assert any("more findings of the kind repeats_another" in line for line in lines)
    page = page_of(dataset, tmp_path)
    assert len(page) < 4_000_000
    assert re.search("<summary><b><bdi>(.*?)<", page)[1] == "zeros"
    assert len(findings(dataset)) > 1500


def test_the_page_has_the_figures_of_the_rows(games, tmp_path):
    records = np.concatenate(games[:100])
    page = page_of(dataset_of(tmp_path, {"a": records}), tmp_path)
    pieces = np.unpackbits(records.view("u1").reshape(-1, 32)[:, :8], axis=1).sum(axis=1)
    assert f"<title>32 pieces: {np.mean(pieces == 32):.1%}</title>" in page
    assert f"<title>draw {np.mean(records['result'] == 1):.0%}</title>" in page
    assert f"White wins in {np.mean(records['result'] == 2):.0%} of the rows" in page
    assert "scores are White&#39;s, in centipawns" in page
    boards = re.findall(r"Row (\d+):.*?<code>(.*?)</code>", page)
    assert len(boards) == 3
    for row, fen in boards:
        assert fen in run("explain", tmp_path / "out.h5", "--row", row).stdout


def test_a_source_without_labels_says_so(tmp_path):
    run("extract", "-", "-o", tmp_path / "a.h5", input=FORK)
    page = page_of(tmp_path / "a.h5", tmp_path)
    assert all(f"There are no {what}." in page for what in ("scores", "results", "move numbers"))
    assert page.count('class="chart"') == 1


@pytest.mark.parametrize("name", ["version1.h5", "version1", "version2"])
def test_released_files_get_a_report(tmp_path, name):
    assert findings(ROOT / "tests/data" / name) == []
    assert "Example boards" in page_of(ROOT / "tests/data" / name, tmp_path)


@pytest.mark.parametrize("output", ["empty.h5", "empty/"])
def test_an_empty_dataset(games, tmp_path, output):
    dataset = dataset_of(tmp_path, {"a": games[:1], "b": games[1:2]}, "--min-ply", 2000, output=output)
    shown = run("info", dataset).stdout
    assert "0 positions" in shown and "bytes each" not in shown
    page = page_of(dataset, tmp_path)
    assert "the dataset has no positions" in page and "<svg" not in page and "bytes each" not in page


def test_quick_says_that_it_did_not_look(sample_file, tmp_path):
    assert "findings  not looked for" in run("info", sample_file, "--quick").stdout
    assert findings(sample_file, "--quick") is None
    run("info", sample_file, "--quick", "--html", tmp_path / "page.html", status=2)


def test_names_stay_text_in_the_terminal(games, tmp_path):
    name = os.fsdecode(b"a\x1b[2J\nb\xff")
    dataset = dataset_of(tmp_path, {name: with_random_scores(games[:100])})
    assert "! a\\x1b[2J\\x0ab\\xff: its scores" in run("info", dataset).stdout
    assert findings(dataset)[0]["paths"] == ["a\x1b[2J\nb\ufffd"]


@pytest.mark.parametrize(
    ("name", "way"),
    [("a.png", "rsvg-convert"), ("a.JPG", ".svg name"), ("a.pdf", "name, and"), ("a.csv", "forkscan.table"),
     ("a.parquet", "forkscan.table"), ("a.binpack", "forkscan export"), ("a.h5", "forkscan extract"),
     ("a.svg.gz", "pack"), ("a.json", "--json")],
)  # fmt: skip
def test_a_name_of_another_format_is_refused_before_the_work(tmp_path, name, way):
    for command in (["info", "absent.h5", "--html"], ["info", "absent.h5", "--svg"], ["explain", "no FEN", "--svg"]):
        assert way in run(*command, tmp_path / name, status=2).stderr
    assert tree(tmp_path) == {}


def test_the_page_replaces_only_a_page(sample_file, tmp_path):
    dataset = shutil.copy(sample_file, tmp_path / "dataset.html")
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "link.html").symlink_to("notes")
    before = tree(tmp_path)
    for name, cause in [("dataset.html", "is a dataset"), ("notes", "is no .html file"),
                        ("link.html", "is no .html file"), ("absent/a.html", "does not exist")]:  # fmt: skip
        assert cause in run("info", dataset, "--html", tmp_path / name, status=1).stderr
    assert "--svg writes that" in run("info", dataset, "--html", tmp_path / "a.svg", status=2).stderr
    assert "--html" in run("info", dataset, "--svg", tmp_path / "a.html", status=2).stderr
    assert tree(tmp_path) == before

    (tmp_path / "page.html").write_text("earlier")
    run("info", dataset, "--html", tmp_path / "page.html", status=1, launcher=["prlimit", "--fsize=1000"])
    assert tree(tmp_path) == {**before, "page.html": b"earlier"}
    assert json.loads(run("info", dataset, "--json", "--html", tmp_path / "page.html").stdout)["findings"] == []
    assert (tmp_path / "page.html").read_text().endswith("</html>\n")


@needs_shared
def test_the_ruined_public_files_are_named(tmp_path):
    made = [SHARED / "nnue/made" / name for name in ("dfrc.vf", "selfplay.binpack", "selfplay.vf", "selfplay.bf")]
    run(
        "extract",
        *made,
        SHARED / "chess/games/engine-cutechess-b.pgn",
        "-o",
        tmp_path / "a.h5",
        *KEEP_UNITS,
        "--keep-placeholder-zeros",
    )
    assert kinds(tmp_path / "a.h5") == [
        ("unrelated_labels", "dfrc.vf"),
        ("constant_scores", "engine-cutechess-b.pgn"),
        ("repeats_another", "selfplay.vf", "selfplay.binpack"),
        ("repeats_another", "selfplay.bf", "selfplay.binpack"),
        ("mixed_units", "selfplay.binpack", "dfrc.vf"),
    ]
    shown, page = run("info", tmp_path / "a.h5").stdout, page_of(tmp_path / "a.h5", tmp_path)
    for found in findings(tmp_path / "a.h5"):
        assert found["advice"] in shown and found["advice"] in page


@needs_shared
def test_the_sound_public_games_have_no_findings(tmp_path):
    tcec = sorted(SHARED.glob("chess/games/tcec*"))
    others = [path for path in SHARED.glob("chess/games/*") if path.name != "engine-cutechess-b.pgn"]
    assert len(tcec) == 3
    for inputs in [*([path] for path in tcec), tcec, others]:
        run("extract", *inputs, "-o", tmp_path / "a.h5", "--force", "--features", "none", "--tactics", "none")
        assert findings(tmp_path / "a.h5") == []
