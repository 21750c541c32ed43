"""Trains a small two-view NNUE on scores, or measures what `forks` adds to it.

    python -m forkscan.train --net sample.net             on the embedded sample, and export it for build/engine
    python -m forkscan.train games.pgn.zst --ablation     with and without forks, over several seeds

This is an example to read and copy: only its command line is stable. It needs torch, matplotlib and tqdm.
"""

import argparse
import contextlib
import io
import json
import math
import statistics
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

try:
    import torch
    from matplotlib.figure import Figure
    from tqdm import tqdm
except ModuleNotFoundError as missing:
    missing.add_note("The trainer needs PyTorch, Matplotlib and tqdm: pip install 'forkscan[train]'")
    raise

import forkscan
from forkscan import _core
from forkscan._nnue import CENTIPAWNS_PER_LOGIT, Examples, Nnue
from forkscan.torch import PaddedBatch, Stream

ABLATION_BASES = ("chess768", "chess768+threats_59808")
STOCKFISH_UNITS_PER_PAWN = 208
SCORE_SCALE = f"stockfish={100 / STOCKFISH_UNITS_PER_PAWN}"
VALIDATION_BATCH_SIZE, MOST_VALIDATION_BATCHES = 8192, 64
# A checkpoint goes on only with the same of these. The stream compares the inputs and the filters.
RECIPE = ("features", "hidden", "epochs", "steps", "batch_size", "learning_rate", "weight_decay")

Losses = list[tuple[float, float]]  # In training and in validation, for each epoch.


def squared_errors(net: Nnue, examples: Examples) -> torch.Tensor:
    predicted, wanted = (score.div(CENTIPAWNS_PER_LOGIT).sigmoid() for score in (net(examples), examples.score))
    return torch.square(predicted - wanted)


def mean_loss(net: Nnue, batches: list[Examples]) -> float:
    with torch.no_grad():
        return float(torch.cat([squared_errors(net, batch) for batch in batches]).mean()) if batches else math.nan


class Trainer:
    """A net that learns by AdamW, at a rate that falls along a cosine to nothing in `steps` steps."""

    def __init__(self, net: Nnue, steps: int, learning_rate: float, weight_decay: float) -> None:
        self.net, self.steps, self.learning_rate = net, steps, learning_rate
        self.optimizer = torch.optim.AdamW(net.parameters(), weight_decay=weight_decay)
        self.step = 0

    def learn(self, batches: Iterable[Examples]) -> float:
        """Takes a step for each batch, and returns their mean loss."""
        losses = []
        for batch in batches:
            self.optimizer.param_groups[0]["lr"] = (
                self.learning_rate * math.cos(math.pi / 2 * self.step / self.steps) ** 2
            )
            loss = squared_errors(self.net, batch).mean()
            self.optimizer.zero_grad()
            loss.backward()
            self.optimizer.step()
            self.net.clip_weights()
            self.step += 1
            losses.append(loss.item())
        return statistics.fmean(losses)

    def state_dict(self) -> dict[str, Any]:
        return {"net": self.net.state_dict(), "moments": self.optimizer.state_dict()["state"], "step": self.step}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.net.load_state_dict(state["net"])
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state["moments"]})
        self.step = state["step"]


def stream_of(args: argparse.Namespace, features: str, split: str, **options: Any) -> Stream:  # noqa: ANN401
    # Before a capture or in check a score says little about the board, and small.binpack has 0 for all those.
    return Stream(
        args.inputs,
        features,
        need_score=True,
        drop_checks=True,
        drop_captures=not args.keep_captures,
        drop_tactic=args.drop_tactic if split == "train" else None,  # So that losses with and without it compare.
        score_scale=SCORE_SCALE,
        split=split,
        split_by=args.split_by,
        validation_share=0.1,
        **options,
    )


def examples_of(batches: Iterable[PaddedBatch]) -> Iterator[Examples]:
    for batch in batches:
        views = np.stack([batch.white.numpy(), batch.black.numpy()], axis=1)
        is_blacks = batch.them.numpy().ravel() != 0
        views[is_blacks] = views[is_blacks, ::-1]
        yield Examples.from_padded(views, batch.score.numpy())


def validation_set(args: argparse.Namespace, features: str, tactic: str | None = None) -> list[Examples]:
    stream = stream_of(args, features, "validation", batch_size=VALIDATION_BATCH_SIZE, keep_tactic=tactic)
    return list(examples_of(islice(stream, MOST_VALIDATION_BATCHES)))


def prepare(args: argparse.Namespace, folder: Path) -> None:
    """Settles the inputs, and the steps of an epoch."""
    if not args.inputs:
        args.inputs = [folder / "sample.pgn.zst"]
        args.inputs[0].write_bytes(_core.sample())
    # extract says how the scores are read, which a stream does not. A pipe can be read only once, so all of it is kept.
    has_pipe = any(path == "-" or Path(path).is_fifo() for path in args.inputs)
    copy, limit = (folder / "piped.h5", None) if has_pipe else (folder / "first-rows.h5", 10_000)
    with contextlib.redirect_stderr(io.StringIO()) as summary:
        options: dict[str, Any] = {"need_score": True, "limit": limit, "score_scale": SCORE_SCALE}
        forkscan.extract(args.inputs, copy, features="none", tactics="none", **options)
    title = "In the inputs:" if has_pipe else "In the first positions of the inputs:"
    for line in summary.getvalue().splitlines():
        print(title if line.startswith(str(copy)) else line, file=sys.stderr)
    if has_pipe:
        args.inputs = [copy]
    if args.steps is None:
        positions = sum(len(batch.us) for batch in stream_of(args, "chess768", "train", shuffle=False))
        print(f"{positions:,} positions to train on")
        args.steps = math.ceil(positions / args.batch_size)


@dataclass(frozen=True)
class Run:
    train_losses: list[float]  # By epoch.
    validation_losses: list[float]
    fork_loss: float  # On the validation positions in which either side has a winning fork.
    validation_sizes: list[int]  # Of all those positions, and of the ones with such a fork.

    @property
    def loss(self) -> float:
        return self.validation_losses[-1]


def recipe_of(args: argparse.Namespace) -> dict[str, object]:
    return {"--" + name.replace("_", "-"): getattr(args, name) for name in RECIPE}


def save_checkpoint(args: argparse.Namespace, trainer: Trainer, stream: Stream, losses: Losses) -> None:
    # As JSON, since older versions of PyTorch load little but tensors and text without trusting the file.
    facts = json.dumps({"recipe": recipe_of(args), "losses": losses, "stream": stream.state_dict()})
    unfinished = args.checkpoint.with_name(args.checkpoint.name + ".part")  # So that a kill spares the last one.
    torch.save({"trainer": trainer.state_dict(), "facts": facts}, unfinished)
    unfinished.replace(args.checkpoint)


def load_checkpoint(args: argparse.Namespace, trainer: Trainer, stream: Stream) -> Losses:
    try:
        saved = torch.load(args.checkpoint, weights_only=True)
        facts = json.loads(saved["facts"])
    except Exception as error:  # What PyTorch raises depends on where the file is wrong.
        raise forkscan.DataError(f"{args.checkpoint}: this is no checkpoint of forkscan.train") from error
    try:
        stream.load_state_dict(facts["stream"])
    except forkscan.UsageError as error:
        raise forkscan.UsageError(f"{args.checkpoint}: it was made with other inputs or filters ({error})") from None
    for option, value in recipe_of(args).items():
        if (theirs := facts["recipe"][option]) != value:
            raise forkscan.UsageError(f"{args.checkpoint}: it was made with {option} {theirs}, not {value}")
    trainer.load_state_dict(saved["trainer"])
    print(f"Going on from {args.checkpoint}, after epoch {len(facts['losses'])}")
    return list(facts["losses"])


def train(features: str, seed: int, args: argparse.Namespace) -> Run:
    validation = validation_set(args, features)
    if not validation or args.steps == 0:
        raise forkscan.DataError("too few games with scores to train on some and validate on others")
    stream = stream_of(args, features, "train", batch_size=args.batch_size, endless=True)
    stream.set_epoch(1000 * seed)  # The stream's own seed would change the split too.
    torch.manual_seed(seed)
    net = Nnue(stream.size, args.hidden)
    trainer = Trainer(net, args.epochs * args.steps, args.learning_rate, args.weight_decay)
    losses = load_checkpoint(args, trainer, stream) if args.checkpoint and args.checkpoint.exists() else []
    batches = examples_of(stream)
    for epoch in range(len(losses), args.epochs):
        title = f"{features}, seed {seed}, epoch {epoch + 1} of {args.epochs}"
        progress = tqdm(islice(batches, args.steps), title, args.steps, unit="batch", leave=False, disable=None)
        losses.append((trainer.learn(progress), mean_loss(net, validation)))
        print(f"{title}: validation loss x 1000 is {1000 * losses[-1][1]:.3f}", file=sys.stderr)
        if args.checkpoint:
            save_checkpoint(args, trainer, stream, losses)
    if args.net:
        net.export(features, args.net)
    forks = validation_set(args, features, "either:fork+winning")
    sizes = [sum(len(batch.score) for batch in batches) for batches in (validation, forks)]
    return Run([loss for loss, _ in losses], [loss for _, loss in losses], mean_loss(net, forks), sizes)


def report(runs: dict[str, list[Run]]) -> None:
    print(f"{'validation loss x 1000':<32}{'all positions':<28}with a winning fork")
    for features, seeds in runs.items():
        cells = []
        for losses_of in (attrgetter("loss"), attrgetter("fork_loss")):
            losses = [1000 * losses_of(run) for run in seeds]
            cell = f"{statistics.fmean(losses):.3f}"
            if len(losses) > 1 and not math.isnan(losses[0]):
                cell += f" +- {statistics.stdev(losses):.3f}"
            if features.endswith("+forks") and (base := runs.get(features.removesuffix("+forks"))):
                cell += (
                    f" ({statistics.fmean(losses) / statistics.fmean(1000 * losses_of(run) for run in base) - 1:+.1%})"
                )
            cells.append(cell)
        print(f"{features:<32}{cells[0]:<28}{cells[1]}")
    print("{:<32}{:<28,}{:,}".format("positions", *seeds[0].validation_sizes))


def plot(runs: dict[str, list[Run]], path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for number, (features, seeds) in enumerate(runs.items()):
        for run in seeds:
            epochs = range(1, len(run.train_losses) + 1)
            axes.plot(epochs, run.validation_losses, f"C{number}.-", label=features if run is seeds[0] else None)
            axes.plot(epochs, run.train_losses, f"C{number}:", alpha=0.6)
    axes.set(xlabel="epoch", ylabel="mean squared error", title="Validation (solid) and training (dotted) loss")
    axes.legend()
    figure.savefig(path)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m forkscan.train", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("inputs", nargs="*", help="anything with scores that forkscan reads")
    parser.add_argument("--features", default="chess768+forks", help="sets of inputs (default %(default)s)")
    parser.add_argument(
        "--ablation", action="store_true", help=f"{' and '.join(ABLATION_BASES)}, with and without forks"
    )
    parser.add_argument("--seeds", type=int, help="default 1, and 3 for an ablation")
    parser.add_argument("--epochs", type=int, default=6, help="default %(default)s")
    parser.add_argument("--steps", type=int, help="the batches of an epoch; by default, one pass over the inputs")
    parser.add_argument("--hidden", type=int, default=32, help="units for each side's view (default %(default)s)")
    parser.add_argument("--batch-size", type=int, default=2048, help="default %(default)s")
    parser.add_argument("--learning-rate", type=float, default=0.003, help="AdamW's at the start (default %(default)s)")
    parser.add_argument("--weight-decay", type=float, default=0.3, help="AdamW's (default %(default)s)")
    parser.add_argument("--keep-captures", action="store_true", help="for inputs without moves")
    parser.add_argument(
        "--split-by", choices=["game", "position"], default="game", help="position for inputs without games"
    )
    parser.add_argument("--drop-tactic", metavar="TEST", help="do not train on such positions, as with mover:proven")
    parser.add_argument("--checkpoint", type=Path, help="save here after each epoch, and go on from here")
    parser.add_argument("--net", type=Path, help="export the quantised net to this file")
    parser.add_argument("--plot", type=Path, default=Path("loss.png"), help="draw the loss here (default %(default)s)")
    args = parser.parse_args()
    if args.seeds is None:
        args.seeds = 3 if args.ablation else 1
    counts = (args.epochs, args.steps, args.hidden, args.batch_size, args.seeds)
    if any(count is not None and count < 1 for count in counts) or (args.ablation and args.seeds < 3):
        parser.error("counts must be at least 1, and an ablation needs at least 3 seeds")
    if (args.net or args.checkpoint) and args.seeds > 1:
        parser.error("--net and --checkpoint hold one net, so they go with neither --ablation nor --seeds")
    if not (args.learning_rate >= 0 and args.weight_decay >= 0):
        parser.error("--learning-rate and --weight-decay must be 0 or more")
    if args.plot.suffix and args.plot.suffix[1:].lower() not in Figure().canvas.get_supported_filetypes():
        parser.error(f"{args.plot} has no ending that matplotlib can write, such as .png or .svg")
    for path in filter(None, (args.net, args.checkpoint, args.plot)):
        if path.is_dir() or not path.parent.is_dir():
            parser.error(f"{path} must be a file in a folder that exists")
    return args


def main() -> None:
    args = parse_arguments()
    warnings.simplefilter("once", UserWarning)  # Each stream gives the same ones.
    warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
    names = [base + extra for base in ABLATION_BASES for extra in ("", "+forks")] if args.ablation else [args.features]
    try:
        with tempfile.TemporaryDirectory() as folder:
            prepare(args, Path(folder))
            runs = {name: [train(name, seed, args) for seed in range(args.seeds)] for name in names}
    except forkscan.Error as error:
        hint = "\nHere, --keep-captures trains on inputs without moves." if "--drop-captures" in str(error) else ""
        if any(option in str(error) for option in ("--score-", "--result-", "--mate-unit", "--lenient")):
            hint = "\nGive those options to `forkscan extract`, and train on its output."
        sys.exit(f"{error}{hint}")
    report(runs)
    plot(runs, args.plot)
    print(f"+- is the standard deviation over {args.seeds} seeds. " * (args.seeds > 1) + f"The plot is {args.plot}.")


if __name__ == "__main__":
    main()
