"""What the package makes of rows as positions, of Ctrl-C, and of wrong arguments."""

import pickle
import signal

import chess
import numpy as np
import pytest

import forkscan
from forkscan import evaluate, explain
from support import FORK, SAMPLE

FENS = [FORK, "7k/2r1r3/8/3pP3/8/8/8/K7 w - d6 0 31", "3k4/8/8/8/8/8/8/R3K2n w Q - 17 40"]


def test_evaluate_takes_every_row_with_its_rights_and_counters(tmp_path):
    (tmp_path / "in.fen").write_text("\n".join(FENS))
    dataset = forkscan.open(forkscan.extract(tmp_path / "in.fen", tmp_path / "out.h5", quiet=True))
    for positions, fens in [
        (dataset, FENS),
        (dataset[:], FENS),
        (dataset[0:0], []),
        ([FORK, dataset[1:], dataset[2], chess.Board(FENS[1]), dataset], [*FENS, FENS[2], FENS[1], *FENS]),
    ]:
        np.testing.assert_equal(evaluate(positions, tactics="all").columns, evaluate(fens, tactics="all").columns)
    with pytest.raises(forkscan.PositionError, match="position 4: "):
        evaluate([dataset, FORK, "nonsense"])


def test_explain_takes_just_one_row(sample_file):
    assert explain(evaluate(FENS[2])).data["fen"] == FENS[2]
    for several in (evaluate(FENS), evaluate([]), forkscan.open(sample_file)):
        with pytest.raises(forkscan.UsageError, match=f"one position, and these are {len(several):,} rows"):
            explain(several)


@pytest.mark.parametrize("prove", [False, True])
def test_a_signal_ends_evaluate_midway(sample_file, prove):
    """The last position is bad, so a run that gets that far raises another error."""
    rows = forkscan.open(sample_file)[:50_000]
    pieces, turn = (np.concatenate([values] * 20) for values in (rows.pieces, rows.turn))
    pieces[-1] = 0
    boards = forkscan._core.Boards(pieces, turn, np.zeros(len(turn), np.uint64), np.full(len(turn), 64, np.uint8))
    schema = forkscan._core.Schema([], "winning", False, True, prove)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
            schema.evaluate_boards(boards)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert caught.value.__context__ is None


def loader(*given, **options):
    return pytest.importorskip("forkscan.torch").Loader(*given, **options)


MISTAKES = [
    (lambda _: evaluate(FORK, features=5), TypeError, "features must be one or more of forks, chess768"),
    (lambda _: evaluate(FORK, features=["forks", None]), TypeError, "features is None; choose from forks"),
    (lambda _: evaluate(FORK, features="fork"), ValueError, "features is 'fork'; choose from forks"),
    (lambda _: evaluate(FORK, tactics=None), TypeError, "tactics is None; choose from none, winning"),
    (lambda _: evaluate(FORK, planes="no"), TypeError, "planes must be True or False"),
    (lambda _: evaluate([type("Line", (), {"fen": FORK})()]), TypeError, "position 0 must be a FEN"),
    (lambda _: explain(FORK, flip="black"), TypeError, "flip must be True or False"),
    (lambda _: forkscan.extract(5, "out.h5"), TypeError, "inputs must be a path"),
    (lambda _: forkscan.extract([SAMPLE, None], "out.h5"), TypeError, r"inputs\[1\] must be a path"),
    (lambda _: forkscan.extract(SAMPLE, None), TypeError, "output must be a path"),
    (lambda _: forkscan.extract(SAMPLE, "out.h5", min_plies=3), ValueError, "no option min_plies.*mean min_ply.*seed"),
    (lambda _: forkscan.extract(SAMPLE, "out.h5", plane=True), ValueError, "no option plane "),
    (lambda _: forkscan.open(None), TypeError, "path must be a path"),
    (lambda data: data[1.5], TypeError, "rows must be a whole number, a slice"),
    (lambda data: data[:2.5], TypeError, "rows must be a slice of whole numbers"),
    (lambda data: data[::0], ValueError, "step"),
    (lambda data: data["score"], IndexError, "rows must be a list of whole numbers"),
    (lambda data: data[10**9], IndexError, "row 1000000000 is outside"),
    (lambda data: data.source("1"), TypeError, "row must be a whole number"),
    (lambda data: data[:2].fen(2), IndexError, "row 2 is outside the 2 rows"),
    (lambda data: data[:2].features["forks"][:1], TypeError, "row must be a whole number"),
    (lambda data: data[0].features["halfkp"], KeyError, "^there is no feature set 'halfkp' here; choose from forks, c"),
    (lambda data: data[0].planes["forks"], KeyError, "no plane 'forks'.*fork_squares"),
    (lambda data: data[0].planes[["attacks"]], TypeError, "no plane"),
    (lambda data: data[0].columns["score"], KeyError, "no column 'score'.*labels/score"),
    (lambda data: data[0].plane_stack(3), TypeError, "names must be one or more of .*pieces"),
    (lambda _: forkscan.FEATURE_SIZES["halfka"], KeyError, "no feature set 'halfka'.*halfkp"),
    (lambda _: loader(7), TypeError, "dataset must be a path"),
    (lambda data: loader(data, "none"), ValueError, "features must name a set"),
    (lambda data: loader(data, batch_size="64"), TypeError, "batch_size must be a whole number"),
    (lambda data: loader(data, width=0), ValueError, "width is 0; it must be from 1"),
    (lambda data: loader(data, seed=None), TypeError, "seed must be a whole number"),
    (lambda data: loader(data, shuffle="no"), TypeError, "shuffle must be True or False"),
    (lambda data: loader(data, layout="bag"), ValueError, "layout is 'bag'; choose from padded, bags"),
    (lambda data: loader(data, rank=2, world_size=2), ValueError, "rank is 2; it must be from 0 to 1"),
    (lambda data: loader(data, world_size=2), ValueError, "rank must be given"),
    (lambda data: loader(data).set_epoch("1"), TypeError, "epoch must be a whole number"),
]


@pytest.mark.parametrize(("mistake", "built_in", "message"), MISTAKES)
def test_a_mistake_is_a_usage_error_and_also_pythons_own(
    sample_file, tmp_path, monkeypatch, mistake, built_in, message
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(forkscan.UsageError, match=message) as caught:
        mistake(forkscan.open(sample_file))
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), built_in)


def test_the_tables_of_names_are_still_dicts():
    rows = pickle.loads(pickle.dumps(evaluate(FORK)))
    assert isinstance(rows.features, dict) and rows.features.get("halfkp") is None and "forks" in rows.features
    assert dict(forkscan.FEATURE_SIZES)["chess768"] == 768 and rows.fen() == FORK
