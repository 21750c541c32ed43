"""The plug-in for nnue-pytorch, against a stand-in that has the same names in the same places."""

import re
import subprocess
import sys
import zlib
from itertools import islice
from types import SimpleNamespace

import pytest

import forkscan
from support import FORK, KEEP_UNITS, ROOT, SAMPLE, run

torch = pytest.importorskip("torch")
from forkscan import nnue_pytorch  # noqa: E402
from forkscan.nnue_pytorch import SparseBatchDataset  # noqa: E402
from forkscan.torch import Stream  # noqa: E402

STAND_IN = {
    "data_loader/__init__.py": "from ._native import SparseBatchPtr\nfrom .dataset import SparseBatchDataset",
    "data_loader/_native.py": "raise ImportError('not built')",
    "data_loader/dataset.py": "from ._native import FenBatchPtr, c_lib\nSparseBatchDataset = None",
    "model/__init__.py": "",
    "model/modules/__init__.py": "",
    "model/modules/features.py": """
import torch
_FEATURE_COMPONENTS = {}
class InputFeature(torch.nn.Module):
    def reset_parameters(self):
        torch.nn.init.ones_(self.weight)
""",
    "train.py": """
import sys, torch, data_loader
from model.modules.features import _FEATURE_COMPONENTS
def main():
    forks = _FEATURE_COMPONENTS["Forks"](4)
    batch = next(iter(data_loader.SparseBatchDataset(forks.INPUT_FEATURE_NAME, [sys.argv[1]], 8, cyclic=False)))
    torch.save((forks, batch.white), sys.argv[2])
if __name__ == "__main__":
    main()
""",
}
CURVE = {f"ply_{axis}{n}": n if axis == "x" else n / 8 for n in (1, 2, 3, 4) for axis in "xy"}
ALL_OFF = {
    "filtered": False,
    "wld_filtered": False,
    "random_fen_skipping": 0,
    "early_fen_skipping": -1,
    "soft_early_fen_skipping": 0,
    "simple_eval_skipping": -1,
    **{f"pc_y{n}": 1 + n / 4 for n in range(5)},
    **CURVE,
}
ALWAYS = {"need_score": True, "drop_placeholder_zeros": True, "piece_count_skipping": [1, 1.25, 1.5, 1.75, 2]}


def skipping(**changes):
    return SimpleNamespace(**{**ALL_OFF, **changes})


def whole(batches):
    return [torch.cat(parts) for parts in zip(*batches, strict=True)]


def same(one, other):
    return all(torch.equal(a, b) for a, b in zip(whole(one), whole(other), strict=True))


@pytest.fixture(scope="module")
def binpack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("binpack")
    run("extract", SAMPLE, "-o", folder / "a.h5", "--need-score", "--share", 0.1)
    run("export", folder / "a.h5", "--to", "binpack", "-o", folder / "a.binpack", "--drop-unfit", *KEEP_UNITS)
    return str(folder / "a.binpack")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "checkout"
    for name, text in STAND_IN.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(SparseBatchDataset, "_overrides", {})
    yield folder
    for name in list(sys.modules):
        if name.split(".")[0] in ("data_loader", "model", "train") or name == "forkscan._forks_feature":
            del sys.modules[name]


@pytest.mark.parametrize(
    ("config", "options"),
    [
        (None, {"preset": "nnue-pytorch"}),
        (skipping(simple_eval_skipping=500), {}),
        (skipping(filtered=True), {"capture_skipping": True, "drop_checks": True, **ALWAYS}),
        (skipping(wld_filtered=True), {"result_skipping": True, **ALWAYS}),
        (skipping(random_fen_skipping=2), {"random_skipping": 2, **ALWAYS}),
        (skipping(early_fen_skipping=30), {"min_ply": 31, **ALWAYS}),
        (
            skipping(early_fen_skipping=0, simple_eval_skipping=500),
            {"min_ply": 1, "simple_eval_skipping": 500, **ALWAYS},
        ),
        (
            skipping(soft_early_fen_skipping=40),
            {"soft_ply_skipping": 40, "soft_ply_curve": [1, 0.125, 2, 0.25, 3, 0.375, 4, 0.5], **ALWAYS},
        ),
    ],
)
def test_a_skip_config_gives_the_stream_with_those_filters(binpack, config, options):
    torch.manual_seed(5)
    dataset = SparseBatchDataset("HalfKAv2_hm", [binpack], 512, False, 0, config)
    assert same(dataset, Stream(binpack, "halfkav2_hm_24576", batch_size=512, seed=5, **options))


def test_the_sets_follow_each_other_in_a_fixed_width(tmp_path):
    fen = "r3k3/pp6/8/3N4/8/8/PP6/R3K3 w - - 0 1"
    (tmp_path / "one.txt").write_text(f"fen {fen}\nscore 25\nresult 1\ne\n")
    names = "Full_Threats+PP_3Wide+HalfKAv2_hm+Forks"
    (batch,) = SparseBatchDataset(names, [str(tmp_path / "one.txt")], 1, cyclic=False, config=skipping())
    starts = {"threats_59808": 0, "pp_3wide": 59808, "halfkav2_hm_24576": 64368, "forks": 88944}
    sets = forkscan.evaluate(fen, features=list(starts)).features
    expected = [start + int(index) for name, start in starts.items() for index in sets[name][0][:, 0]]
    assert batch.white.tolist() == [expected + [-1] * (416 - len(expected))]
    assert (batch.score.item(), batch.outcome.item()) == (25, 1)
    with pytest.raises(forkscan.UsageError, match="'HalfKP'; choose from Full_Threats"):
        SparseBatchDataset("Forks+HalfKP", [], 1)


def test_it_is_endless_and_validation_gets_other_batches_than_training(binpack):
    dataset = SparseBatchDataset("Forks", [binpack], 4096, config=skipping())
    training, validation = list(islice(dataset, 4)), list(islice(dataset, 4))
    assert [len(batch.us) for batch in training] == [4096] * 4
    assert not same(training, validation)


def test_a_rank_gets_its_own_part(binpack):
    torch.manual_seed(5)
    second = SimpleNamespace(rank=1, world_size=2)
    dataset = SparseBatchDataset("Forks", [binpack], 64, config=skipping(), ddp_config=second)
    stream = Stream(binpack, batch_size=64, seed=5, endless=True, rank=1, world_size=2)
    assert same(islice(dataset, 2), islice(stream, 2))


def test_no_label_is_ever_nan(tmp_path):
    def get_scores(text):
        (tmp_path / "input").write_text(text)
        dataset = SparseBatchDataset("Forks", [str(tmp_path / "input")], 1, False, config=skipping())
        return [batch.score.item() for batch in dataset]

    assert get_scores(f"fen {FORK}\nresult 1\ne\nfen {FORK}\nscore 25\nresult 1\ne\n") == [25]
    with pytest.raises(forkscan.DataError, match="no game result"):
        get_scores(f"fen {FORK}\nscore 25\ne\n")
    with pytest.raises(forkscan.DataError, match="in centipawns, and the output expects Stockfish's unit"):
        get_scores(f"{FORK} | 25 | 1.0\n")


def test_batches_are_pinned_when_the_prefetcher_asks(binpack, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda _: "pinned")
    dataset = SparseBatchDataset("Forks", [binpack], 8, cyclic=False)
    assert torch.is_tensor(next(iter(dataset)).white)
    dataset.use_pinned_memory = True
    assert list(next(iter(dataset))) == ["pinned"] * 7


def test_forks_trains_exports_and_loads_its_weights(checkout):
    forks, loaded = nnue_pytorch.Forks(6), nnue_pytorch.Forks(6)
    assert isinstance(forks, sys.modules["model.modules.features"].InputFeature)
    assert zlib.crc32(b"forkscan forks") == forks.HASH
    forks.init_weights(2, 600.0)
    assert forks.merged_weight().tolist() == [[1, 1, 1, 1, 0, 0]] * 2560
    forks.merged_weight()[7].sum().backward()
    torch.optim.SGD(forks.parameters(), lr=3).step()
    exported = forks.get_export_weights()
    loaded.load_export_weights(exported)
    exported.zero_()
    assert loaded.weight[7].tolist() == [-2, -2, -2, -2, -3, -3]
    assert torch.equal(loaded.weight, forks.weight)


@pytest.mark.parametrize("built", [False, True])
def test_install_replaces_the_loader_and_passes_options_on(checkout, binpack, built):
    if built:
        (checkout / "data_loader/_native.py").write_text("SparseBatchPtr = FenBatchPtr = c_lib = 'its own'")
    nnue_pytorch.install(width=200)
    data_loader = sys.modules["data_loader"]
    assert data_loader.SparseBatchDataset is data_loader.dataset.SparseBatchDataset is SparseBatchDataset
    provider = data_loader.SparseBatchProvider(feature_set="Forks", filenames=[binpack], batch_size=8, cyclic=False)
    assert next(provider).white.shape == (8, 200)
    if built:
        assert data_loader.dataset.c_lib == "its own"
    else:
        with pytest.raises(forkscan.UsageError, match="compile_data_loader"):
            _ = data_loader.dataset.c_lib.dll


def test_the_command_runs_a_script_whose_model_loads_again(checkout, binpack, tmp_path):
    saved = tmp_path / "model.pt"
    command = [sys.executable, "-m", "forkscan.nnue_pytorch", checkout / "train.py", binpack, saved]
    subprocess.run(command, check=True, timeout=120)
    forks, white = torch.load(saved, weights_only=False)
    assert type(forks) is nnue_pytorch.Forks
    assert white.shape == (8, forks.MAX_ACTIVE_FEATURES)
    assert b"forkscan.nnue_pytorch\nForks" in saved.read_bytes()


def test_the_documented_script_trains(checkout, binpack, tmp_path, monkeypatch):
    (script,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/nnue-pytorch.md").read_text(), re.DOTALL)
    monkeypatch.setattr(sys, "argv", ["mine.py", binpack, str(tmp_path / "model.pt")])
    exec(script, {})
    assert (tmp_path / "model.pt").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [("absent.py", "usage:"), ("train.py", "must be in its checkout"), ("ddp_launcher.py", "calls install")],
)
def test_the_command_refuses_what_it_cannot_plug_into(tmp_path, monkeypatch, script, message):
    for name in "train.py", "ddp_launcher.py":
        (tmp_path / name).touch()
    monkeypatch.setattr(sys, "argv", ["forkscan.nnue_pytorch", str(tmp_path / script)])
    monkeypatch.setattr(sys, "path", [*sys.path])
    with pytest.raises(SystemExit, match=message):
        nnue_pytorch._main()
