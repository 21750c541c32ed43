"""Arrow tables, against python-chess, against --keep-tactic, and in the hands of four readers."""

import pickle

import chess
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import forkscan
import forkscan._parts
import forkscan._table_files
from arrow_support import BASIC, about, dataset_of, python
from forkscan import CONCEPTS, DataError, Flag, PositionError, Rows, UsageError
from support import FORK, run, tree

TWO_FORKS = "r3k3/8/8/3N3r/8/8/8/3K1Q2 w - - 0 1"


def played(folder, *fens_and_moves):
    """A row for each."""
    return dataset_of(folder, {"moves.csv": "fen,move\n" + "".join(f"{fen},{move}\n" for fen, move in fens_and_moves)})


def ragged(group, texts):
    encoded = [text if isinstance(text, bytes) else text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)]).astype(np.uint64)
    return {f"{group}/offsets": offsets, f"{group}/text": np.frombuffer(b"".join(encoded), np.uint8)}


def with_metadata(rows, **tags):
    """Three rows, of which the second has nothing known."""
    columns = {
        "metadata/mover_elo": np.array([1500, -1, 0], np.int16),
        "metadata/opponent_elo": np.array([2850, -1, 900], np.int16),
        "metadata/clock_ms": np.array([59_900, -1, 0], np.int32),
        "metadata/base_seconds": np.array([60, -1, 0], np.int32),
        "metadata/increment_seconds": np.array([0, -1, 2], np.int32),
        "metadata/mover_is_bot": np.array([1, -1, 0], np.int8),
        "metadata/opponent_is_bot": np.array([0, -1, 1], np.int8),
        "metadata/puzzle_rating": np.array([-1, -1, 1913], np.int16),
        **ragged("metadata/time_control", ["60+0", "", "0+2"]),
        **ragged("metadata/game_id", ["abcdefgh", "", "12345678"]),
        **ragged("metadata/puzzle_id", ["", "", "00008"]),
        **ragged("metadata/themes", ["fork", "", "crushing long"]),
    }
    for name, texts in tags.items():
        columns |= ragged(f"tags/{name}", texts)
    return Rows({**rows.columns, **columns})


def test_rows_are_those_of_python_chess(tmp_path):
    starts = {
        chess.STARTING_FEN: "e4 Nf6 e5 d5 exd6 Nc6 dxc7 Bg4 cxd8=N Rxd8",
        "r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 11 140": "O-O-O O-O",
        "1r3kr1/8/8/8/8/8/8/RR3KR1 w BGbg - 0 9": "Ra2 Rg7 O-O-O",
    }
    text, expected = "", []
    for fen, moves in starts.items():
        board = chess.Board(fen, chess960="BG" in fen)
        text += f'[FEN "{fen}"]\n[Variant "{"Chess960" if board.chess960 else "Standard"}"]\n\n{moves} 0-1\n\n'
        for san in [*moves.split(), None]:
            uci = san and board.parse_san(san).uci()
            expected.append((board.fen(), chess.COLOR_NAMES[board.turn], uci, -1 if board.turn else 1, board.ply()))
            if san:
                board.push_san(san)
    table = dataset_of(tmp_path, {"a.pgn": text}).to_arrow()
    assert table.column_names == BASIC
    assert (
        list(zip(*table.select(["fen", "turn", "move", "result", "ply"]).to_pydict().values(), strict=True)) == expected
    )
    assert {"e5d6", "c7d8n", "e8c8", "e1g1", "f1b1"} <= set(table["move"].to_pylist())


def test_the_samples_fens_and_moves_are_those_of_python_chess(games, small_parts):
    table, rows = games.to_arrow(), games[:]
    table.validate(full=True)
    assert table["row"].to_pylist() == list(range(len(games)))
    for line in table.to_pylist()[::5]:
        board, at = chess.Board(line["fen"], chess960=True), line["row"]
        pieces = [[int(board.pieces(piece, color)) for piece in chess.PIECE_TYPES] for color in chess.COLORS]
        assert (pieces, board.fen(), board.ply()) == (rows.pieces[at].tolist(), line["fen"], line["ply"])
        move = board.parse_uci(line["move"] or "0000")
        assert move.from_square + 64 * move.to_square + 4096 * ((move.promotion or 1) - 1) == rows.move[at]
        assert (line["source_path"], line["source_offset"]) == games.source(at)


def test_labels_are_the_movers_and_the_unknown_is_null(tmp_path):
    black = "r3k3/8/8/3N4/8/8/8/4K3 b - - 0 7"
    scores = f"fen,eval,result\n{black},35,1-0\n{black},#-2,\n{black},#3,1/2-1/2\n{black},,0-1\n"
    dataset = dataset_of(tmp_path, {"a.csv": scores, "b.fen": FORK.removesuffix(" 0 1")}, "--score-side", "white")
    table = dataset.to_arrow()
    assert table["score"].to_pylist() == [-35, 31997, -31994, None, None]
    assert table["plies_to_mate"].to_pylist() == [None, 3, -6, None, None]
    assert table["result"].to_pylist() == [-1, None, 0, 1, None]
    assert table["ply"].to_pylist() == [13, 13, 13, 13, None]
    assert table["move"].null_count == 5
    assert table["source_path"].to_pylist() == [str(tmp_path / name) for name in ["a.csv"] * 4 + ["b.fen"]]

    alone = forkscan.evaluate([black, FORK.removesuffix(" 0 1")]).to_arrow()
    assert alone.schema == table.schema
    assert alone.select(["ply", "source_path", "source_offset"]).to_pydict() == {
        "ply": [13, None],
        "source_path": [None, None],
        "source_offset": [None, None],
    }


def test_the_schema_says_what_the_labels_mean(tmp_path):
    plain = f"fen {FORK}\nmove d5c7\nscore 100\nply 0\nresult 1\ne\n"
    kinds = {"a.csv": f"fen,cp\n{FORK},35\n", "b.plain": plain, "c.fen": FORK}
    for at, (names, options, unit, scale) in enumerate(
        [
            (["a.csv", "c.fen"], [], "centipawns", 1),
            (["b.plain"], ["--score-scale", 0.5], "stockfish", 0.5),
            (["c.fen"], [], "none", 1),
            (["a.csv", "b.plain"], ["--score-scale", 1], "mixed", 1),
        ]
    ):
        (tmp_path / str(at)).mkdir()
        dataset = dataset_of(tmp_path / str(at), {name: kinds[name] for name in names}, *options)
        path = dataset[:1].to_parquet(tmp_path / "out.parquet", {"x": "either:pin"})
        assert about(pq.read_schema(path)) == {
            "score_side": "mover",
            "result_side": "mover",
            "score_unit": unit,
            "score_scale": scale,
            "concepts": {"x": "either:pin"},
        }


@pytest.mark.parametrize("rows", [slice(5, 1500), slice(3000, 10, -3), [8200, 3, 3, -1], 77, slice(9, 2)], ids=str)
def test_rows_keep_their_numbers_in_the_dataset(games, small_parts, rows):
    numbers = np.atleast_1d(np.arange(len(games))[rows])
    chosen = pickle.loads(pickle.dumps(games[rows]))
    assert chosen.to_arrow("fork", features="halfkp") == games.to_arrow("fork", features="halfkp").take(numbers)


def test_shards_give_the_table_of_one_file(games, tmp_path, small_parts):
    run("extract", games.path, "-o", f"{tmp_path}/shards/", "--shard-rows", 1000)
    assert forkscan.open(tmp_path / "shards").to_arrow(CONCEPTS) == games.to_arrow(CONCEPTS)


def test_metadata_and_tags(games, monkeypatch):
    monkeypatch.setattr(forkscan._parts, "PART_ROWS", 2)
    rows = with_metadata(games[:3], White=["Réti", "", "Tal"], offsets=["", "", "x"])
    assert rows.to_arrow().drop_columns(BASIC).to_pydict() == {
        "mover_elo": [1500, None, 0],
        "opponent_elo": [2850, None, 900],
        "clock": [59.9, None, 0],
        "time_control": ["60+0", None, "0+2"],
        "base_seconds": [60, None, 0],
        "increment_seconds": [0, None, 2],
        "mover_is_bot": [True, None, False],
        "opponent_is_bot": [False, None, True],
        "game_id": ["abcdefgh", None, "12345678"],
        "puzzle_id": [None, None, "00008"],
        "puzzle_rating": [None, None, 1913],
        "themes": [["fork"], None, ["crushing", "long"]],
        "White": ["Réti", None, "Tal"],
        "offsets": [None, None, "x"],
    }
    assert {"White", "offsets"} & set(rows.to_arrow(tags="White").column_names) == {"White"}
    with pytest.raises(DataError, match="'White' is damaged"):
        with_metadata(games[:3], White=["a", b"\xff", "c"]).to_arrow()


def test_metadata_from_a_game(tmp_path):
    tags = {"White": "Réti", "WhiteElo": "1500", "BlackElo": "?", "BlackTitle": "BOT", "TimeControl": "60+1"}
    game = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
    game += "\n1. e4 { [%clk 0:00:59.5] } e5 { [%clk 0:00:58] } 2. Nf3 { [%clk 0:00:50] } 1-0\n"
    dataset = dataset_of(tmp_path, {"a.pgn": game}, "--metadata", "--tag", "White")
    expected = {
        "mover_elo": [1500, None, 1500, None],
        "opponent_elo": [None, 1500, None, 1500],
        "clock": [60, 60, 59.5, 58],
        "time_control": ["60+1"] * 4,
        "themes": [None] * 4,
        "White": ["Réti"] * 4,
    }
    table = pq.read_table(dataset.to_parquet(tmp_path / "a.parquet"))
    assert table.select(list(expected)).to_pydict() == expected
    assert table["mover_is_bot"].to_pylist()[1::2] == [True, True]
    assert dataset[[3, 0]].to_arrow() == table.take([3, 0])


def test_names_may_not_clash(games):
    rows = with_metadata(games[:3], White=["a", "b", "c"], Result=["1-0"] * 3)
    with pytest.raises(UsageError, match="the tag 'Result' clashes with the column 'result'"):
        rows.to_arrow()
    for name, other in {
        "clock": "column 'clock'",
        "white": "tag 'White'",
        "forks_black": "column",
        "Pin": "concept",
    }.items():
        with pytest.raises(UsageError, match=f"the concept '{name}' clashes with the {other}"):
            rows.to_arrow({"pin": "mover:pin", name: "mover:fork"}, features="forks", tags=["White"])


def test_features_stored_or_computed(games, small_parts):
    rows = games[:1500]
    table = rows.to_arrow(features=["halfkp", "forks", "threats_79856"])
    for name, sparse in forkscan.evaluate(rows, features="halfkp+forks+threats_79856").features.items():
        for view, color in enumerate(["white", "black"]):
            assert table[f"{name}_{color}"].to_pylist() == [sparse[row][:, view].tolist() for row in range(len(rows))]


def kept_by(games, folder, test):
    """The mask of the rows that --keep-tactic keeps."""
    run("extract", games.path, "-o", folder / "kept.h5", "--force", "--features", "none", "--keep-tactic", test)
    whole, kept = games[:].columns, forkscan.open(folder / "kept.h5")[:].columns

    def keys(columns):
        return columns["source/offset"] * 4096 + columns["positions/fullmove"] * 2 + columns["positions/turn"]

    return np.isin(keys(whole), keys(kept))


def test_concepts_are_what_keep_tactic_keeps(games, tmp_path, small_parts):
    tests = [
        *("mover:knight+fork+winning", "opponent:safe+payoff3+!payoff100", "either:royal", "mover:winning+!proven"),
        *("mover:pinned+knight", "either:!hanging", "mover:fork+proven+!played", "mover:skewer+played"),
    ]
    together = games.to_arrow({test: test for test in tests})
    has_move = games[:].move != 0
    assert not has_move.all()
    for test in tests:
        kept = kept_by(games, tmp_path, test)
        assert 0 < kept.sum() < len(kept)
        known = has_move if "played" in test else [True] * len(kept)
        expected = [bool(holds) if is_known else None for holds, is_known in zip(kept, known, strict=True)]
        assert together[test].to_pylist() == expected
        assert games.to_arrow({"alone": test})["alone"].to_pylist() == expected


def test_a_ready_concept_is_either_played_or_missed(games, tmp_path):
    frame = pl.DataFrame(games.to_arrow(CONCEPTS))
    motifs = [name for name in CONCEPTS if not name.endswith(("_played", "_missed"))]
    assert {"fork", "pawn_fork", "king_fork", "pin", "skewer", "discovered_attack", "double_check"} <= set(motifs)
    moved, ended = frame.filter(pl.col("move").is_not_null()), frame.filter(pl.col("move").is_null())
    for motif in motifs:
        assert frame[motif].to_list() == kept_by(games, tmp_path, CONCEPTS[motif]).tolist()
        found, missed = moved[f"{motif}_played"], moved[f"{motif}_missed"]
        assert (found.cast(int) + missed.cast(int)).to_list() == moved[motif].cast(int).to_list()
        assert ended[f"{motif}_played"].null_count() == ended[f"{motif}_missed"].null_count() == len(ended) > 0
    assert min(moved["fork_played"].sum(), moved["fork_missed"].sum()) > 10


def test_one_of_two_forks_is_no_miss(tmp_path):
    dataset = played(tmp_path, (TWO_FORKS, "d5c7"), (TWO_FORKS, "d5f6"), (TWO_FORKS, "d1d2"), (TWO_FORKS, ""))
    terms = ["played", "!played", "missed", "!missed"]
    table = dataset.to_arrow({term: f"mover:knight+fork+{term}" for term in terms})
    assert table.select(terms).to_pydict() == {
        "played": [True, True, False, None],
        "!played": [True, True, True, None],
        "missed": [False, False, True, None],
        "!missed": [True, True, False, None],
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"concepts": {"a": "mover:frok"}}, "the concept 'a': .* unknown flag"),
        ({"concepts": {"a": "mover:\udc80"}}, "the concept 'a': .* unknown flag"),
        ({"concepts": {"a": "either:fork+missed"}}, "only the mover can miss"),
        ({"concepts": {"a": 3}}, "must be a tactic test"),
        ({"concepts": {"": "mover:fork"}}, "a concept's name"),
        ({"concepts": {3: "mover:fork"}}, "a concept's name"),
        ({"concepts": ["mover:fork"]}, "choose from fork, fork_played"),
        ({"features": "halfk"}, "choose from"),
        ({"tags": ["White"]}, "a name in tags is 'White'"),
        ({"balance": "frok"}, "balance is 'frok'"),
        ({"balance": "fork", "max_rows": -1}, "max_rows is -1"),
        ({"balance": "fork", "seed": -1}, "seed is -1"),
        ({"max_rows": 10}, "needs balance"),
        ({"prove": True}, "name its file"),
        ({"tactics": "t.parquet", "level": "none"}, "choose from winning, safe, all"),
        ({"tactics": "./out.parquet"}, "name two files"),
        ({"tactics": "t.csv"}, "python -m forkscan.table"),
    ],
)
def test_bad_arguments_are_named(games, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UsageError, match=words):
        games.to_parquet("out.parquet", **arguments)
    assert tree(tmp_path) == {}


def test_the_ready_set_is_read_only():
    with pytest.raises(TypeError):
        CONCEPTS["fork"] = "mover:pin"


@pytest.mark.parametrize("concept", ["fork", "fork_missed", "common"])
def test_a_balanced_sample(games, tmp_path, monkeypatch, concept):
    concepts = {"common": "either:forkers", "fork": CONCEPTS["fork"], "fork_missed": CONCEPTS["fork_missed"]}
    whole = games.to_arrow(concepts, features="halfkp")
    verdicts = whole[concept].to_pylist()
    rarer = min(verdicts.count(True), verdicts.count(False))
    samples = {}
    for seed, most, each in [(0, None, rarer), (0, 41, 20), (1, 41, 20), (0, 10**9, rarer), (0, 1, 0)]:
        sample = games.to_arrow(concepts, features="halfkp", balance=concept, seed=seed, max_rows=most)
        assert sorted(sample[concept].to_pylist()) == [False] * each + [True] * each
        samples[seed, most] = numbers = sample["row"].to_numpy()
        assert (np.diff(numbers) > 0).all()
        assert sample == whole.take(numbers)
    assert set(samples[0, 41]) != set(samples[1, 41])

    monkeypatch.setattr(forkscan._parts, "PART_ROWS", 700)
    games.to_parquet(tmp_path / "a.parquet", concepts, balance=concept, max_rows=41, tactics=tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["row"].to_pylist() == samples[0, 41].tolist()
    tactics = games.tactics_to_arrow()
    assert pq.read_table(tmp_path / "b.parquet") == tactics.filter(np.isin(tactics["row"], samples[0, 41]))


def test_each_row_has_the_same_chance_in_a_sample():
    rows = forkscan.evaluate([FORK, chess.STARTING_FEN] * 5)
    drawn = [rows.to_arrow(balance="fork", seed=seed, max_rows=4)["row"].to_numpy() for seed in range(120)]
    # 48 are expected, with a standard deviation of 5.4.
    assert np.abs(np.bincount(np.concatenate(drawn), minlength=10) - 48).max() < 20


def test_the_tactics_are_moves_of_python_chess(games, tmp_path, small_parts):
    rows = games[100:1100]
    positions = {line["row"]: line for line in rows.to_arrow().to_pylist()}
    table = rows.tactics_to_arrow(level="all", prove=True)
    stored = forkscan.evaluate(rows, tactics="all", prove=True).tactics
    assert len(table) == len(stored) > 1000
    for line, tactic in zip(table.to_pylist(), stored, strict=True):
        position = positions[line["row"]]
        board = chess.Board(position["fen"])
        if line["side"] == "opponent":
            board.push(chess.Move.null())
        assert line["color"] == chess.COLOR_NAMES[board.turn]
        board.push_uci(line["move"])
        assert chess.piece_name(board.piece_type_at(chess.parse_square(line["square"]))) == line["piece"]
        assert line["origin"] == line["move"][:2]
        assert line["targets"] == [chess.square_name(square) for square in chess.SquareSet(int(tactic["targets"]))]
        assert sum(flag for flag in Flag if line[flag.name.lower()]) == tactic["flags"]
        assert (line["row"] - 100, line["gain"], line["payoff"]) == tuple(tactic[["row", "gain", "payoff"]])
        assert line["played"] == (position["move"] and position["move"] == line["move"])


def test_tactics_that_castle_or_promote(tmp_path):
    castles, promotes = "3k4/8/8/8/8/8/8/R3K2n w Q -", "8/2q1P1k1/8/8/8/8/8/K7 w - -"
    table = played(tmp_path, (castles, "e1c1"), (promotes, "e7e8q")).tactics_to_arrow()
    lines = table.select(["row", "move", "piece", "square", "played", "proven", "payoff"]).to_pylist()
    lines = [tuple(line.values()) for line in lines]
    assert (0, "e1c1", "rook", "d1", True, None, None) in lines
    assert (1, "e7e8n", "knight", "e8", False, None, None) in lines


def test_stored_tactics_are_given_as_they_are(games):
    rows = forkscan.evaluate(games[:300], tactics="safe", prove=True)
    expected = forkscan.evaluate(games[:300], tactics="none").tactics_to_arrow(level="safe", prove=True)
    assert rows.tactics_to_arrow() == rows.tactics_to_arrow(prove=True) == expected
    assert 0 < len(rows.tactics_to_arrow(level="winning")) < len(expected)


def test_proofs_are_added_at_the_stored_level(games, tmp_path):
    run("extract", games.path, "-o", tmp_path / "safe.h5", "--tactics", "safe", "--max-ply", 30)
    dataset = forkscan.open(tmp_path / "safe.h5")
    assert dataset.tactics_to_arrow(prove=True) == dataset.tactics_to_arrow(level="safe", prove=True)


def test_damage_is_named_by_its_row(games):
    rows = games[40:50]
    rows.move[3] = 0x1FF
    with pytest.raises(PositionError, match="position 43: illegal move"):
        rows.to_arrow()
    assert "no preview: position 43" in repr(rows)
    for field in ("color", "origin", "square", "piece"):
        rows = forkscan.evaluate([chess.STARTING_FEN, FORK])
        rows.columns[f"tactics/{field}"][0] = 200
        with pytest.raises(DataError, match="row 1 is damaged"):
            rows.tactics_to_arrow()


def test_four_readers_get_the_same_values(games, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_DATASETS_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "home"))
    import datasets

    def plain(value):
        return value.tolist() if isinstance(value, np.ndarray) else None if pd.isna(value) else value

    arguments = {"concepts": CONCEPTS, "features": "forks"}
    tagged = with_metadata(games[:3], White=["Réti", "", "Tal"])
    tagged.to_parquet(tmp_path / "tagged.parquet", **arguments)
    games[:400].to_parquet(tmp_path / "games.parquet", **arguments, tactics=tmp_path / "tactics.parquet")
    for name, table in {
        "tagged": tagged.to_arrow(**arguments),
        "games": games[:400].to_arrow(**arguments),
        "tactics": games[:400].tactics_to_arrow(),
    }.items():
        path, expected = str(tmp_path / f"{name}.parquet"), table.to_pydict()
        assert pq.read_table(path) == table
        assert {name: [*map(plain, column)] for name, column in pd.read_parquet(path).items()} == expected
        assert pl.read_parquet(path).to_dict(as_series=False) == expected
        relation = duckdb.connect().read_parquet(path)
        assert dict(zip(relation.columns, map(list, zip(*relation.fetchall(), strict=True)), strict=True)) == expected
        assert datasets.Dataset.from_parquet(path, cache_dir=str(tmp_path / "cache"))[:] == expected


@pytest.mark.parametrize("kind", ["dataset", "rows", "none"])
def test_readers_take_rows_as_they_are(games, small_parts, kind):
    positions = {"dataset": games, "rows": games[:2000], "none": games[:0]}[kind]
    table = positions.to_arrow()
    assert pa.table(positions) == table
    assert pa.schema(positions).equals(table.schema, check_metadata=True)
    assert pl.DataFrame(positions).to_dict(as_series=False) == table.to_pydict()
    connection = duckdb.connect()
    assert connection.sql("select count(*), count(move) from positions").fetchall() == [
        (len(table), len(table) - table["move"].null_count)
    ]
    assert connection.sql("select row from positions limit 2").fetchall() == [(0,), (1,)][: len(table)]


def test_a_stream_reads_only_a_little_ahead(games, monkeypatch):
    monkeypatch.setattr(forkscan._parts, "PART_ROWS", 100)
    read, ends = games._part, []
    monkeypatch.setattr(games, "_part", lambda begin, end, paths: ends.append(end) or read(begin, end, paths))
    with pa.RecordBatchReader.from_stream(games) as reader:
        assert len(reader.read_next_batch()) == 100
    assert 100 <= max(ends) <= 100 * (forkscan._parts.MOST_THREADS + 1) < len(games)


def test_a_stream_may_be_open_at_exit(games):
    script = "import sys, forkscan, pyarrow\n"
    script += "reader = pyarrow.RecordBatchReader.from_stream(forkscan.open(sys.argv[1]))\nreader.read_next_batch()"
    done = python("-c", script, games.path)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_preview(tmp_path):
    dataset = dataset_of(tmp_path, {"a.pgn": "1. e4 { [%eval 0.3] } e5 2. Nf3 Nc6 3. Bb5 a6 1-0\n"})
    assert repr(dataset[1:]).splitlines() == [
        "<forkscan.Rows: 6 positions>",
        "row  fen                                                                move  score  result  ply",
        "  1  rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1         e7e5    -30      -1    1",
        "  2  rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2       g1f3      -       1    2",
        "  3  rnbqkbnr/pppp1ppp/8/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R b KQkq - 1 2     b8c6      -      -1    3",
        "  4  r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq - 2 3   f1b5      -       1    4",
        "  5  r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R b KQkq - 3 3  a7a6      -      -1    5",
        "... and 1 more",
    ]
    lines = str(with_metadata(dataset[:3], White=["\x1b[2J\nRéti", "\u202e\u2028", "x" * 99])).splitlines()
    assert len(lines) == 5
    assert all(line.isprintable() for line in lines)
    assert "59.9" in lines[2]
    assert lines[2].endswith("\\x1b[2J\\x0aRéti")
    assert lines[4].endswith(" " + "x" * 21 + "...")


def test_without_pyarrow(games):
    script = (
        "import sys, forkscan\n"
        "rows = forkscan.open(sys.argv[1])[:2]\n"
        "print(rows)\n"
        "assert 'pyarrow' not in sys.modules\n"
        "sys.modules['pyarrow'] = None\n"
        "for call in rows.to_arrow, rows.tactics_to_arrow, rows.__arrow_c_stream__:\n"
        "    try: call()\n"
        "    except ImportError as error: print(isinstance(error, forkscan.UsageError), error)\n"
    )
    done = python("-c", script, games.path)
    assert games.fen(1) in done.stdout, done.stderr
    assert done.stdout.count("True Arrow and Parquet need pyarrow: pip install 'forkscan[arrow]'\n") == 3
