"""Tunes and trains the nets of docs/training.md, and prints their losses.

    python3 bench/losses.py FOLDER [ARM]...

FOLDER holds games-*.pgn from datasets/label_games.py, and gets each arm's net. The net and its training are those of
forkscan.train. The positions are kept in memory, at about 1.5 kB each, to try inputs that are no feature set.
"""

import argparse
import itertools
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

import forkscan
from forkscan._nnue import Examples, Nnue
from forkscan.train import Trainer, mean_loss

HIDDEN, BATCH_SIZE = 64, 4096
SETTINGS = tuple(itertools.product((0.005, 0.012), (0.02, 0.1)))  # Of the learning rate and the weight decay.

Numbers = NDArray[np.signedinteger[Any]]


@dataclass(frozen=True)
class Inputs:
    """A line for each active input, in the order of the rows."""

    size: int
    rows: Numbers
    indices: Numbers  # In White's view and in Black's.


def stored(name: str) -> Callable[[forkscan.Rows], Inputs]:
    def inputs_of(rows: forkscan.Rows) -> Inputs:
        sparse = rows.features[name]
        numbers = np.repeat(np.arange(len(rows), dtype=np.int32), np.diff(sparse.offsets).astype(np.int64))
        return Inputs(sparse.size, numbers, sparse.indices.astype(np.int16))

    return inputs_of


def proven_moves(rows: forkscan.Rows) -> NDArray[Any]:
    tactics = rows.tactics
    return np.asarray(tactics[tactics["flags"] & forkscan.Flag.PROVEN != 0])


def by_side(moves: NDArray[Any], kinds: int, kind: Numbers, square: Numbers | None = None) -> Inputs:
    """An input for each side and kind, and for each square if that is given. Each is active at most once."""
    color = moves["color"].astype(np.int64)
    views = [kinds * (color ^ view) + kind for view in (0, 1)]
    if square is not None:
        views = [64 * views[0] + square, 64 * views[1] + (square ^ 56)]
    lines = np.unique(np.stack([moves["row"], *views], axis=1), axis=0)
    return Inputs(2 * kinds * (1 if square is None else 64), lines[:, 0], lines[:, 1:])


def landings(rows: forkscan.Rows) -> Inputs:
    moves = proven_moves(rows)
    return by_side(moves, 6, moves["piece"], moves["square"])


def targets(rows: forkscan.Rows) -> Inputs:
    moves = proven_moves(rows)
    bits = np.unpackbits(moves["targets"].copy().view(np.uint8), bitorder="little").reshape(-1, 64)
    move, square = np.nonzero(bits)
    return by_side(moves[move], 1, np.zeros_like(move), square)


def pieces(rows: forkscan.Rows) -> Inputs:
    moves = proven_moves(rows)
    return by_side(moves, 6, moves["piece"])


@dataclass(frozen=True)
class Arm:
    features: str  # As its net's file names them.
    more_inputs: tuple[Callable[[forkscan.Rows], Inputs], ...] = ()  # Beside chess768.
    drop_tactic: str | None = None  # Beside checks and captures.
    settings: tuple[tuple[float, float], ...] = SETTINGS
    seeds: int = 8  # Nets of one loss differ much in play, so an arm that plays needs many.


ARMS = {
    "plain": Arm("chess768"),
    "forks": Arm("chess768+forks", (stored("forks"),)),
    "proven-squares": Arm("chess768+landings+targets", (landings, targets), seeds=3),
    "proven-pieces": Arm("chess768+pieces", (pieces,), seeds=3),
    "proven-payoffs": Arm("chess768+forks_proven", (stored("forks_proven"),)),
    "proven-both": Arm("chess768+pieces+forks_proven", (pieces, stored("forks_proven")), seeds=3),
    # One seed's luck makes the higher rate look best here, though it is worse on average.
    "without-proven": Arm("chess768", drop_tactic="mover:proven", settings=SETTINGS[:1]),
    "without-winning": Arm("chess768", drop_tactic="mover:winning"),
}


def dataset(folder: Path, split: str, drop_tactic: str | None) -> forkscan.Dataset:
    path = folder / f"{split}-{(drop_tactic or 'all').removeprefix('mover:')}.h5"
    if not path.exists():
        forkscan.extract(
            sorted(folder.glob("games-*.pgn")),
            path,
            features="chess768+forks+forks_proven",
            prove=True,
            need_score=True,
            drop_checks=True,
            drop_captures=True,
            drop_tactic=drop_tactic,
            split=split,
            validation_share=0.1,
        )
    return forkscan.open(path)


class Positions:
    """All rows of a dataset, with an arm's inputs."""

    def __init__(self, rows: forkscan.Rows, arm: Arm) -> None:
        self.scores, self.size, padded = rows.score.astype(np.float32), 0, []
        for inputs in (inputs_of(rows) for inputs_of in (stored("chess768"), *arm.more_inputs)):
            counts = np.bincount(inputs.rows, minlength=len(rows))
            views = np.full((len(rows), 2, counts.max()), -1, np.int16)
            for view in (0, 1):
                views[:, view][np.arange(counts.max()) < counts[:, None]] = self.size + inputs.indices[:, view]
            padded.append(views)
            self.size += inputs.size
        self.views = np.concatenate(padded, axis=2)
        self.views[rows.turn == 1] = self.views[rows.turn == 1, ::-1]

    def batches(self, order: Numbers) -> Iterator[Examples]:
        for begin in range(0, len(order), BATCH_SIZE):
            rows = order[begin : begin + BATCH_SIZE]
            yield Examples.from_padded(self.views[rows], self.scores[rows])

    def in_order(self) -> list[Examples]:
        return list(self.batches(np.arange(len(self.scores))))

    def endless(self, seed: int) -> Iterator[Examples]:
        rng = np.random.default_rng(seed)
        while True:
            yield from self.batches(rng.permutation(len(self.scores)))


def measure(name: str, folder: Path, steps: int) -> None:
    arm = ARMS[name]
    training = Positions(dataset(folder, "train", arm.drop_tactic)[:], arm)
    # An arm is tuned on positions like those it learns from, and all are compared on the same.
    own, common = (
        Positions(dataset(folder, "validation", test)[:], arm).in_order() for test in (arm.drop_tactic, None)
    )

    def trained(setting: tuple[float, float], seed: int) -> Nnue:
        torch.manual_seed(seed)
        net = Nnue(training.size, HIDDEN)
        Trainer(net, steps, *setting).learn(itertools.islice(training.endless(seed), steps))
        print(f"{name}, rate and decay {setting}, seed {seed}: {1000 * mean_loss(net, own):.4f}", flush=True)
        return net

    tried = {setting: trained(setting, 0) for setting in arm.settings}
    best = min(tried, key=lambda setting: mean_loss(tried[setting], own))
    nets = [tried[best], *(trained(best, seed) for seed in range(1, arm.seeds))]
    for seed, net in enumerate(nets):
        net.export(arm.features, folder / f"{name}-{seed}.net")
    losses = [1000 * mean_loss(net, common) for net in nets]
    print(
        f"| {name} | {len(training.scores):,} positions | rate and decay {best} "
        f"| {statistics.fmean(losses):.3f} ± {statistics.stdev(losses):.3f} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("arms", nargs="*", default=list(ARMS), help=f"by default all: {', '.join(ARMS)}")
    parser.add_argument("--steps", type=int, default=3000, help=f"of {BATCH_SIZE} positions, for each net")
    args = parser.parse_intermixed_args()
    if unknown := set(args.arms) - set(ARMS):
        parser.error(f"there is no arm {unknown.pop()!r}")
    torch.set_num_threads(1)  # More gain little. Run several arms side by side instead.
    for name in args.arms:
        measure(name, args.folder, args.steps)


if __name__ == "__main__":
    main()
