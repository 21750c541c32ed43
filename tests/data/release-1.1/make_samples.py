"""Wrote the samples in this directory, when it was run here with release 1.1.0. They must never be regenerated.

games.pgn.zst has the first 40 plies of 40 games from datasets/sample.pgn.zst, with synthetic ratings and clocks.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path
from unittest import mock

import forkscan
import forkscan.train
from forkscan.torch import Loader, Stream
from support import FORK, compute_batch_checksum, uci

TRAINER_ARGUMENTS = ["--hidden", "2", "--epochs", "2", "--steps", "8", "--batch-size", "64"]
FENS = [FORK, "r3r1k1/5ppp/2B5/8/8/8/3q1PPP/2R1R1K1 b - - 0 1", "4k3/8/8/3n4/8/8/2Q3R1/4K3 w - - 0 1"]


def write_json(path, value):
    Path(path).write_text(json.dumps(value, indent=1) + "\n")


def write_datasets():
    content = {"prove": True, "metadata": True, "tag": "Event", "mate_threats": True, "features": "forks,forks_proven"}
    forkscan.extract("games.pgn.zst", "proved.h5", limit=400, **content)
    for part in ("0/2", "1/2"):
        inputs = ["games.pgn.zst", "../games.pgn"]
        subprocess.run([forkscan._program.PROGRAM, "extract", *inputs, "-o", "shards/", "--shard", part], check=True)


def write_state(path, loader_class, source, **options):
    """Saves the state after five batches of epoch 2, with the checksums of the batches that follow."""
    loader = loader_class(source, **options)
    loader.set_epoch(2)
    batches = iter(loader)
    list(islice(batches, 5))
    state = loader.state_dict()
    checksums = [compute_batch_checksum(batch) for batch in islice(batches, 30)]
    write_json(path, {"source": source, "options": options, "state": state, "next_batches": checksums})


def write_net_and_checkpoint():
    """The checkpoint is from after the first of two epochs, and the net from after the second."""
    save_checkpoint = forkscan.train.save_checkpoint

    def save_and_copy(args, trainer, stream, losses):
        save_checkpoint(args, trainer, stream, losses)
        if len(losses) == 1:
            shutil.copy(args.checkpoint, "checkpoint.pt")

    with tempfile.TemporaryDirectory() as scratch, mock.patch("forkscan.train.save_checkpoint", save_and_copy):
        outputs = ["--net", "trained.net", "--checkpoint", f"{scratch}/checkpoint.pt", "--plot", f"{scratch}/loss.png"]
        sys.argv[1:] = ["games.pgn.zst", *TRAINER_ARGUMENTS, *outputs]
        forkscan.train.main()
    replies = {fen: uci("setoption name EvalFile value trained.net", f"position fen {fen}", "eval") for fen in FENS}
    evaluations = {fen: reply.stdout for fen, reply in replies.items()}
    write_json("training.json", {"arguments": TRAINER_ARGUMENTS, "evaluations": evaluations})


if __name__ == "__main__":
    assert forkscan.__version__ == "1.1.0"
    write_datasets()
    shuffling = {"batch_size": 50, "buffer_rows": 300, "seed": 7}
    write_state("loader-file.json", Loader, "proved.h5", **shuffling)
    write_state("loader-shards.json", Loader, "shards", layout="bags", rank=1, world_size=2, **shuffling)
    filters = {"split": "train", "validation_share": 0.2, "share": 0.7, "drop_checks": True}
    write_state("stream-pgn.json", Stream, "games.pgn.zst", endless=True, **filters, **shuffling)
    write_state("stream-shards.json", Stream, "shards", drop_duplicates=True, **shuffling)
    write_net_and_checkpoint()
