import itertools

import numpy as np
import pytest

import forkscan
from support import FORK, SAMPLE

torch = pytest.importorskip("torch")
from forkscan.torch import Loader  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create", "ignore:.*multi-threaded.*fork")


def order(batches):
    return torch.cat([batch.row for batch in batches]).tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return forkscan.extract(SAMPLE, tmp_path_factory.mktemp("loader") / "shards", shard_rows=3001, quiet=True)


@pytest.mark.parametrize("context", ["fork", "spawn"])
def test_each_row_comes_once_over_workers_and_ranks(folder, context):
    dataset = forkscan.open(folder)
    dataset.fen(0)  # Leaves a file open in the parent.
    ranks = []
    for rank in range(2):
        loader = Loader(dataset, layout="bags", batch_size=1000, buffer_rows=5000, rank=rank, world_size=2)
        ranks.append(
            list(torch.utils.data.DataLoader(loader, batch_size=None, num_workers=2, multiprocessing_context=context))
        )
    assert sorted(order(ranks[0] + ranks[1])) == list(range(len(dataset)))
    assert len(ranks[0]) == len(ranks[1])


def test_ranks_get_the_same_number_of_batches(tmp_path):
    (tmp_path / "in.fen").write_text(f"{FORK}\n" * 9)
    path = forkscan.extract(tmp_path / "in.fen", tmp_path / "out.h5")
    sizes = [[len(batch.us) for batch in Loader(path, batch_size=4, rank=rank, world_size=2)] for rank in range(2)]
    assert sizes == [[3, 1], [4, 1]]
    batch = next(iter(Loader(path)))
    assert batch.score.isnan().all() and batch.outcome.isnan().all()


def test_a_set_of_proofs_is_computed_as_it_is_stored(sample_file, tmp_path):
    features = "forks_proven+forks"
    stored = forkscan.extract(SAMPLE, tmp_path / "stored.h5", features=features)
    loaders = (Loader(path, features, layout="bags", shuffle=False) for path in (stored, sample_file))
    for read, computed in zip(*loaders, strict=True):
        assert read.white.equal(computed.white) and read.black.equal(computed.black)
        assert read.offsets.equal(computed.offsets) and (read.white < 20).any()


def test_the_order_follows_the_seed_and_the_epoch(sample_file):
    def loader(**options):
        return Loader(sample_file, layout="bags", batch_size=5000, **options)

    first, second = order(loader()), loader()
    assert order(second) == first != order(loader(seed=1))
    assert order(loader(shuffle=False)) == sorted(first) != first
    workers = torch.utils.data.DataLoader(second, batch_size=None, num_workers=1, persistent_workers=True)
    assert order(workers) == first
    second.set_epoch(1)
    assert order(workers) != first
    assert order(itertools.islice(loader(endless=True), 30)) == first + order(second)


@pytest.mark.parametrize("recompute", [False, True])
def test_batches_hold_the_joined_sets_and_the_movers_labels(sample_file, recompute):
    names = ["threats_79856", "forks", "chess768"]
    bags, padded = (
        next(iter(Loader(sample_file, names, batch_size=600, layout=layout, recompute=recompute)))
        for layout in ("bags", "padded")
    )
    rows = forkscan.open(sample_file)[bags.row.numpy()]
    sets = forkscan.evaluate([rows.fen(at) for at in range(600)], features=names).features
    for view, (flat, table) in enumerate([(bags.white, padded.white), (bags.black, padded.black)]):
        assert flat.dtype == table.dtype == torch.int32
        for at, bag in enumerate(np.split(flat.numpy(), bags.offsets.numpy()[1:])):
            expected = [
                int(index) + start
                for name, start in zip(names, (0, 79_856, 82_416), strict=True)
                for index in sets[name][at][:, view]
            ]
            assert bag.tolist() == expected
            assert table[at].tolist() == expected + [-1] * (table.shape[1] - len(expected))

    us, them, _, _, outcome, score, piece_count = padded
    np.testing.assert_equal((us.numpy()[:, 0], them.numpy()[:, 0]), (rows.turn == 0, rows.turn == 1))
    np.testing.assert_equal(outcome.numpy()[:, 0], (rows.result + 1) / 2)
    np.testing.assert_equal(score.numpy()[:, 0], np.where(rows.score == -32768, np.nan, rows.score))
    assert piece_count.tolist() == [len(indices) for indices in sets["chess768"]]


def test_a_fixed_width_is_never_cut_in_silence(sample_file):
    assert next(iter(Loader(sample_file, "chess768", width=40, batch_size=10))).white.shape == (10, 40)
    with pytest.raises(ValueError, match="32 active features, and the width is 31"):
        next(iter(Loader(sample_file, "chess768", width=31)))
