"""The training example, and the way from its net to a game."""

import io
import os
import re
import subprocess
import sys
import time

import chess.pgn
import numpy as np
import pytest

import forkscan
from support import FORK, KEEP_UNITS, ROOT, SAMPLE, needs_engine, run, uci

torch = pytest.importorskip("torch")
pytest.importorskip("matplotlib")
from forkscan._nnue import OUTPUT_ONE, TABLE_ONE, Examples, Nnue, SumOfRows  # noqa: E402
from forkscan.torch import Stream  # noqa: E402
from forkscan.train import examples_of  # noqa: E402

TRAIN = [sys.executable, "-m", "forkscan.train", "--hidden", "8", "--epochs", "2"]


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """On a busy machine, PyTorch's threads spend most of their time waiting for each other."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def train(folder, *options, status=0, **more):
    done = subprocess.run([*TRAIN, *map(str, options)], cwd=folder, capture_output=True, timeout=300, **more)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode()


def test_it_learns(tmp_path):
    def loss(*options):
        return float(train(tmp_path, *options).split("chess768+forks")[1].split()[0])

    assert loss("--batch-size", "256") < 0.7 * loss("--learning-rate", "0")
    assert (tmp_path / "loss.png").read_bytes().startswith(b"\x89PNG")


def test_it_says_how_scores_are_read_and_advises_no_option_that_it_lacks(tmp_path):
    run(
        "export",
        SAMPLE,
        "--to",
        "binpack",
        "--need-score",
        "--drop-unfit",
        *KEEP_UNITS,
        "-o",
        tmp_path / "games.binpack",
    )
    command = [*TRAIN, SAMPLE, "games.binpack", "--steps", "1"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    assert "games.binpack: scores are the mover's" in said
    assert "--score-scale" not in said
    assert ".h5" not in said


@pytest.mark.parametrize(("module", "extra"), [("forkscan.torch", "torch"), ("forkscan.train", "train")])
def test_without_pytorch_the_error_names_the_extra(module, extra):
    script = f"import sys; sys.modules['torch'] = None; import {module}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stderr.endswith(f"pip install 'forkscan[{extra}]'\n")


def test_a_pipe_and_a_filter_give_the_positions_that_extract_keeps(tmp_path):
    filters = {"need_score": True, "drop_checks": True, "drop_captures": True, "drop_tactic": "mover:winning"}
    kept = forkscan.extract(SAMPLE, tmp_path / "kept.h5", split="train", validation_share=0.1, **filters)
    printed = train(tmp_path, "-", "--drop-tactic", "mover:winning", input=SAMPLE.read_bytes())
    assert f"{len(forkscan.open(kept)):,} positions to train on" in printed
    del filters["drop_tactic"]
    held_out = forkscan.extract(SAMPLE, tmp_path / "held.h5", split="validation", validation_share=0.1, **filters)
    assert re.search(rf"^positions +{len(forkscan.open(held_out)):,} ", printed, re.MULTILINE)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [(["--learning-rate", "-1"], 2, "0 or more"), (["--plot", "x.foo"], 2, "no ending"), (["bare.fen"], 1, "score")],
)
def test_it_refuses_before_it_trains(tmp_path, options, status, cause):
    (tmp_path / "bare.fen").write_text(f"{FORK}\n")
    assert cause in train(tmp_path, *options, status=status)


@pytest.mark.slow
def test_a_killed_run_goes_on_to_the_same_net(tmp_path):
    recipe = [SAMPLE, "--epochs", 30, "--steps", 20, "--batch-size", 512]
    train(tmp_path, *recipe, "--net", "whole.net")
    resumable = [*recipe, "--checkpoint", "saved.pt", "--net", "resumed.net"]
    with subprocess.Popen([*TRAIN, *map(str, resumable)], cwd=tmp_path) as process:
        while not (tmp_path / "saved.pt").exists() and process.poll() is None:
            time.sleep(0.001)
        process.kill()
    assert int(re.search(r"after epoch (\d+)", train(tmp_path, *resumable))[1]) < 30
    assert (tmp_path / "resumed.net").read_bytes() == (tmp_path / "whole.net").read_bytes()

    assert "saved.pt: it was made with --hidden 8, not 4" in train(tmp_path, *resumable, "--hidden", 4, status=1)
    assert "whole.net: this is no checkpoint" in train(tmp_path, *recipe, "--checkpoint", "whole.net", status=1)


def test_the_quick_gradient_is_that_of_a_plain_sum():
    rng = np.random.default_rng(0)
    views = np.where(rng.random((50, 2, 6)) < 0.4, rng.integers(0, 70_000, (50, 2, 6)) // 999 * 999, -1)
    examples = Examples.from_padded(views, np.zeros(50, np.float32))
    table, weights = torch.randn(70_001, 4, requires_grad=True), torch.randn(100, 4)
    ours = SumOfRows.apply(table, examples.inputs, examples.offsets)
    theirs = (table[torch.tensor(views)] * torch.tensor(views >= 0)[..., None]).sum(dim=2).view(100, 4)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(sums, table, weights)[0] for sums in (ours, theirs)))


@needs_engine
@pytest.mark.parametrize("features", ["chess768", "chess768+forks", "chess768+forks_proven"])
def test_the_engine_evaluates_as_pytorch_does(tmp_path, features):
    rows = forkscan.open(forkscan.extract(SAMPLE, tmp_path / "some.h5", share=0.03))
    stream = Stream(rows.path, features, shuffle=False)
    [examples] = examples_of(stream)
    torch.manual_seed(0)
    net = Nnue(stream.size, 24)
    net.table.data *= 5  # So that units reach both ends of their range.
    net.output.weight.data *= 5
    net.export(features, tmp_path / "random.net")
    commands = [f"position fen {rows.fen(row)}\neval" for row in range(len(rows))]
    answers = uci(f"setoption name EvalFile value {tmp_path / 'random.net'}", *commands).stdout
    engines = torch.tensor([float(score) for score in answers.split()[1::2]])

    with torch.no_grad():
        assert (engines - net(examples)).abs().mean() < 0.05 * engines.std()
        for weights, one in zip(
            net.parameters(), (TABLE_ONE, TABLE_ONE, OUTPUT_ONE, TABLE_ONE * OUTPUT_ONE), strict=True
        ):
            weights.copy_((weights * one).round() / one)
        assert (engines - net(examples)).abs().max() < 0.51  # The engine gives whole centipawns.


@needs_engine
def test_the_documented_way_leads_from_the_sample_to_a_game(tmp_path):
    commands = re.search(r"```sh\n(.*?)```", (ROOT / "docs/training.md").read_text(), re.DOTALL)[1]
    (tmp_path / "bench").symlink_to(ROOT / "bench")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True, timeout=600)
    game = chess.pgn.read_game(io.StringIO((tmp_path / "game.pgn").read_text()))
    assert game.errors == []
    assert game.headers["White"] == "sample.net"
    assert game.end().board().is_game_over(claim_draw=True)

    def evaluation(fen):
        return int(
            uci(f"setoption name EvalFile value {tmp_path / 'sample.net'}", f"position fen {fen}", "eval").stdout[5:]
        )

    without_a_queen = "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
    assert evaluation(f"{without_a_queen} w KQkq -") > 100 > -100 > evaluation(f"{without_a_queen} b KQkq -")
