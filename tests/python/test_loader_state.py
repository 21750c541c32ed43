"""The loader's length, its saved place, its copies and its batches' type."""

import copy
import itertools
import json
import pickle
import shutil
import zlib

import numpy as np
import pytest

import forkscan
from support import FORK, SAMPLE

torch = pytest.importorskip("torch")
from torch.utils.data import DataLoader  # noqa: E402

from forkscan._shuffle import share_of  # noqa: E402
from forkscan.torch import BagBatch, Loader, PaddedBatch  # noqa: E402

pytestmark = pytest.mark.filterwarnings(
    "ignore:This DataLoader will create", "ignore:.*multi-threaded.*fork", "error:Length of IterableDataset"
)


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    """Its 5,500 rows are in small shards, so that a small buffer is filled many times."""
    return forkscan.extract(SAMPLE, tmp_path_factory.mktemp("state") / "shards", shard_rows=250, max_ply=10, quiet=True)


@pytest.fixture(scope="module")
def dataset(shards):
    return forkscan.open(shards)


def tiny(folder, rows):
    (folder / "in.fen").write_text(f"{FORK}\n" * rows)
    return forkscan.extract(folder / "in.fen", folder / f"{rows}.h5", quiet=True)


def bags(dataset, **options):
    return Loader(dataset, **{"layout": "bags", "batch_size": 230, "buffer_rows": 300, **options})


def rows_of(batches):
    return [batch.row.tolist() for batch in batches]


def contents(batches):
    return [[tensor.numpy().tobytes() for tensor in batch] for batch in batches]


def state_after(loader, batches):
    assert len(list(itertools.islice(loader, batches))) == batches
    return json.loads(json.dumps(loader.state_dict()))


@pytest.mark.parametrize(
    ("options", "checksum"),
    [
        ({}, 2616795122),
        ({"seed": 5, "rank": 1, "world_size": 3, "batch_size": 77}, 2873916424),
        ({"buffer_rows": 2000, "batch_size": 600}, 3696339828),
    ],
)
def test_the_order_is_that_of_the_first_release(dataset, options, checksum):
    assert zlib.crc32(json.dumps(rows_of(bags(dataset, **options))).encode()) == checksum


@pytest.mark.parametrize(
    "options", [{}, {"shuffle": False}, {"buffer_rows": 1500, "rank": 1, "world_size": 2}, {"batch_size": 700}]
)
def test_a_resumed_epoch_equals_an_undisturbed_one(dataset, options):
    loader = bags(dataset, **options)
    loader.set_epoch(3)
    states, whole = [loader.state_dict()], []
    for batch in loader:
        whole += contents([batch])
        states.append(json.loads(json.dumps(loader.state_dict())))
    for given, state in enumerate(states):
        resumed = bags(dataset, **options)
        resumed.load_state_dict(state)
        assert resumed.state_dict() == state
        for batch, expected, next_state in zip(resumed, whole[given:], states[given + 1 :], strict=True):
            assert contents([batch]) == [expected] and resumed.state_dict() == next_state
    assert contents(resumed) == whole


def test_an_endless_loader_resumes_in_a_later_epoch(dataset):
    whole = rows_of(itertools.islice(bags(dataset, endless=True), 60))
    for given in (len(bags(dataset)), 53):
        resumed = bags(dataset, endless=True)
        resumed.load_state_dict(state_after(bags(dataset, endless=True), given))
        resumed.set_epoch(0)
        assert rows_of(itertools.islice(resumed, 60 - given)) == whole[given:]


def test_resuming_does_not_go_through_the_earlier_batches(dataset, monkeypatch):
    state = state_after(bags(dataset, batch_size=10), 500)
    assert len(json.dumps(state)) < 600 and state["mark"]["buffer"][0] > 400
    resumed, reads, read = bags(dataset, batch_size=10), [], forkscan.Dataset._read
    monkeypatch.setattr(forkscan.Dataset, "_read", lambda *given: reads.append(given[2] - given[1]) or read(*given))
    resumed.load_state_dict(state)
    next(iter(resumed))
    assert 0 < sum(reads) <= 500


def test_only_another_epoch_drops_a_loaded_place(dataset):
    loader, resumed = bags(dataset), bags(dataset)
    loader.set_epoch(2)
    whole, state = rows_of(loader), state_after(loader, 5)
    resumed.load_state_dict(state)
    resumed.set_epoch(2)
    assert rows_of(resumed) == whole[5:]

    resumed.load_state_dict(state)
    resumed.set_epoch(3)
    loader.set_epoch(3)
    assert resumed.state_dict()["mark"] is None and rows_of(resumed) == rows_of(loader) != whole


def test_the_state_follows_the_latest_iterator(dataset):
    loader = bags(dataset)
    earlier = iter(loader)
    next(earlier)
    later = iter(loader)
    assert loader.state_dict()["mark"] is None
    for iterator in (later, earlier, earlier):
        next(iterator)
    assert loader.state_dict()["mark"]["batches"] == 1


@pytest.mark.parametrize(
    "other",
    [{"seed": 1}, {"batch_size": 5}, {"features": "chess768"}, {"shuffle": False}, {"rank": 0, "world_size": 2}],
)
def test_another_loaders_state_is_refused(dataset, other):
    with pytest.raises(forkscan.UsageError, match=f"{list(other)[-1]} is .* there and .* here"):
        bags(dataset, **other).load_state_dict(state_after(bags(dataset), 1))


def test_a_state_fits_a_copy_of_its_data_and_no_other_data(tmp_path):
    path = tiny(tmp_path, 3)
    state = state_after(Loader(path, batch_size=1), 1)
    Loader(shutil.copy(path, tmp_path / "copy.h5"), batch_size=1).load_state_dict(state)
    (tmp_path / "in.fen").write_text(f"{FORK.replace(' w', ' b')}\n" * 3)
    other = forkscan.extract(tmp_path / "in.fen", tmp_path / "other.h5", quiet=True)
    with pytest.raises(forkscan.UsageError, match="dataset is"):
        Loader(other, batch_size=1).load_state_dict(state)
    for broken in (None, {}, {**state, "mark": {**state["mark"], "batches": 2}}, {**state, "mark": 7}):
        with pytest.raises(forkscan.UsageError, match="state"):
            Loader(path, batch_size=1).load_state_dict(broken)


@pytest.mark.parametrize("persistent", [False, True])
def test_the_main_process_does_not_guess_at_its_workers_place(dataset, persistent):
    loader = bags(dataset)
    whole, state = rows_of(loader), state_after(loader, 2)
    workers = DataLoader(loader, batch_size=None, num_workers=1, persistent_workers=persistent)
    assert rows_of(workers) == whole
    with pytest.raises(forkscan.UsageError, match="only the DataLoader's workers know"):
        loader.state_dict()
    loader.load_state_dict(state)
    with pytest.raises(forkscan.UsageError, match="workers cannot go on"):
        rows_of(workers)
    assert rows_of(DataLoader(loader, batch_size=None)) == whole[2:]
    assert rows_of(workers) == whole


def test_each_worker_can_keep_its_own_state(dataset):
    """As torchdata's StatefulDataLoader has them do."""

    def given_with_states(states):
        def restore(number):
            if states:
                torch.utils.data.get_worker_info().dataset.load_state_dict(states[number])

        def with_state(batch):
            return batch.row.tolist(), torch.utils.data.get_worker_info().dataset.state_dict()

        local = {"worker_init_fn": restore, "collate_fn": with_state}  # These cannot be pickled, so the workers fork.
        return list(DataLoader(bags(dataset), batch_size=None, num_workers=2, multiprocessing_context="fork", **local))

    whole = given_with_states(None)
    assert given_with_states([whole[6][1], whole[7][1]]) == whole[8:]
    with pytest.raises(forkscan.UsageError, match="num_workers is 2 there and 1 here"):
        bags(dataset).load_state_dict(whole[6][1])


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy, lambda loader: pickle.loads(pickle.dumps(loader))])
def test_persistent_workers_follow_a_copys_epoch(dataset, copied):
    original = bags(dataset)
    loader, first = copied(original), rows_of(original)
    workers = DataLoader(loader, batch_size=None, num_workers=1, persistent_workers=True)
    assert rows_of(workers) == first
    loader.set_epoch(1)
    assert rows_of(workers) == rows_of(loader) != first
    assert rows_of(original) == first


def test_shares_are_even_however_few_the_rows():
    for rows, size, ranks, workers in itertools.product(range(1, 40), (1, 2, 3, 7), range(1, 6), range(1, 5)):
        if rows < ranks:
            continue
        counts, next_row = set(), 0
        for rank in range(ranks):
            sizes = []
            for share in (share_of(rows, size, rank, ranks, worker, workers) for worker in range(workers)):
                assert share.begin == next_row and (share.batches > 0 or share.end == share.begin)
                sizes += np.diff([share.rows_before(batch) for batch in range(share.batches + 1)]).tolist()
                next_row = share.end
            counts.add(len(sizes))
            assert min(sizes) >= 1 and max(sizes) <= max(size, 2)
            assert size > 1 or len(sizes) == rows // ranks
        assert next_row == rows and len(counts) == 1


@pytest.mark.parametrize(("rows", "batch_size", "workers"), [(3, 1, 0), (3, 4, 2), (7, 1, 2)])
def test_ranks_of_a_tiny_dataset_get_the_same_number_of_batches(tmp_path, rows, batch_size, workers):
    path = tiny(tmp_path, rows)
    loaders = [bags(path, batch_size=batch_size, rank=rank, world_size=2) for rank in range(2)]
    first, second = (rows_of(DataLoader(loader, batch_size=None, num_workers=workers)) for loader in loaders)
    assert len(first) == len(second) and all(first + second)
    assert sorted(itertools.chain(*first, *second)) == list(range(rows))
    with pytest.raises(forkscan.UsageError, match=f"{rows} rows cannot feed a world_size of 8"):
        Loader(path, rank=0, world_size=8)


def test_the_length_is_the_number_of_batches(dataset):
    loader = bags(dataset, batch_size=2000)
    workers = DataLoader(loader, batch_size=None, num_workers=2)
    assert (len(loader), len(workers)) == (len(list(loader)), len(list(workers))) == (3, 4)
    endless = bags(dataset, endless=True)
    with pytest.raises(TypeError, match="no length"):
        len(endless)
    assert endless and next(iter(DataLoader(endless, batch_size=None)))


def test_an_empty_dataset_gives_no_batches(tmp_path):
    loader = Loader(forkscan.extract(tiny(tmp_path, 1), tmp_path / "empty.h5", need_score=True, quiet=True))
    assert loader and list(loader) == [] and len(loader) == 0


@pytest.mark.parametrize("kind", [PaddedBatch, BagBatch])
def test_a_batch_is_rebuilt_as_a_tuple_is_and_stays_a_named_tuple(kind):
    batch = kind(*(torch.tensor([at]) for at in range(len(kind._fields))))
    for again in (
        kind(tensor.clone() for tensor in batch),
        kind(list(batch)),
        kind(**batch._asdict()),
        kind._make(batch),
        batch._replace(us=batch.us),
        pickle.loads(pickle.dumps(batch)),
        torch.utils.data.default_convert(batch),
        torch.utils._pytree.tree_map(torch.clone, batch),
    ):
        assert type(again) is kind and again == batch and again.score == 5
    for unfit in (batch[:-1], torch.zeros(len(batch))):
        with pytest.raises(TypeError):
            kind(unfit)
