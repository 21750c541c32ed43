"""Plugs forkscan's stream and the feature set `Forks` into an unmodified checkout of nnue-pytorch.

python -m forkscan.nnue_pytorch train.py data.binpack --features 'Full_Threats+PP_3Wide+HalfKAv2_hm^+Forks'
"""

import runpy
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, NoReturn

import torch
from torch.utils.data import IterableDataset

from ._errors import DataError, UsageError
from .torch import PaddedBatch, Stream

__all__ = ["SparseBatchDataset", "install"]

_SETS = {"Full_Threats": "threats_59808", "PP_3Wide": "pp_3wide", "HalfKAv2_hm": "halfkav2_hm_24576", "Forks": "forks"}
_NO_SCORE = 32002  # What a binpack holds in place of a score.


class SparseBatchDataset(IterableDataset[PaddedBatch]):
    """Takes the arguments of nnue-pytorch's class of this name, and gives its batches from a `Stream`.

    `config` is its DataloaderSkipConfig, and `ddp_config` its DataloaderDDPConfig. Every iteration has an order of its
    own, as train.py iterates over one dataset both to train and to validate.
    """

    _overrides: ClassVar[Mapping[str, Any]] = {}

    def __init__(
        self,
        feature_set: str,
        filenames: Sequence[str],
        batch_size: int,
        cyclic: bool = True,
        num_workers: int = 1,
        config: Any = None,  # noqa: ANN401
        ddp_config: Any = None,  # noqa: ANN401
        use_pinned_memory: bool = False,
    ) -> None:
        self.use_pinned_memory = use_pinned_memory  # Its prefetcher sets this, and itself moves batches to the GPU.
        self._options: dict[str, Any] = {
            "inputs": list(filenames),
            "features": _feature_sets(feature_set),
            "batch_size": batch_size,
            "endless": cyclic,
            "seed": torch.initial_seed() % 2**32,  # train.py has set it from --seed, alike in all ranks.
            "threads": max(1, num_workers),
            **({} if ddp_config is None else {"rank": ddp_config.rank, "world_size": ddp_config.world_size}),
            "trainer_unit": "stockfish",
            "need_score": True,  # The loss would take a missing score for a win.
            **_filters(config),
            **self._overrides,
        }

    def __iter__(self) -> Iterator[PaddedBatch]:
        stream = Stream(**self._options)
        self._options["seed"] += 1
        return map(self._ready, stream)

    def _ready(self, batch: PaddedBatch) -> PaddedBatch:
        if batch.outcome.isnan().any():
            raise DataError("a position has no game result, which nnue-pytorch's loss needs")
        batch.score.nan_to_num_(_NO_SCORE)
        if self.use_pinned_memory and torch.cuda.is_available():
            return PaddedBatch(*(tensor.pin_memory() for tensor in batch))
        return batch


def _feature_sets(names: str) -> list[str]:
    try:
        return [_SETS[name] for name in names.split("+")]
    except KeyError as unknown:
        raise UsageError(f"unknown feature set {unknown}; choose from {', '.join(_SETS)}") from None


def _filters(config: Any) -> dict[str, Any]:  # noqa: ANN401
    """Stream's options for a DataloaderSkipConfig."""
    if config is None:
        return {"preset": "nnue-pytorch"}
    options: dict[str, Any] = {}
    if config.filtered:
        options.update(capture_skipping=True, drop_checks=True)
    if config.wld_filtered:
        options.update(result_skipping=True)
    if config.random_fen_skipping > 0:
        options.update(random_skipping=config.random_fen_skipping)
    if config.early_fen_skipping >= 0:
        options.update(min_ply=config.early_fen_skipping + 1)
    if config.soft_early_fen_skipping > 0:
        curve = [getattr(config, f"ply_{axis}{point}") for point in range(1, 5) for axis in "xy"]
        options.update(soft_ply_skipping=config.soft_early_fen_skipping, soft_ply_curve=curve)
    if not options:
        return options  # Its loader runs the steps below only beside one of those above.
    if config.simple_eval_skipping > 0:
        options.update(simple_eval_skipping=config.simple_eval_skipping)
    weights = [getattr(config, f"pc_y{point}") for point in range(5)]
    return {**options, "need_score": True, "drop_placeholder_zeros": True, "piece_count_skipping": weights}


def install(**options: object) -> None:
    """Registers `Forks`, and replaces the loader. The checkout must be on `sys.path`.

    `options` go to every `Stream`, in place of those that follow from nnue-pytorch's arguments.
    """
    if not (find_spec("data_loader") and find_spec("model")):
        raise UsageError("nnue-pytorch's data_loader and model cannot be imported; the script must be in its checkout")
    from ._forks_feature import Forks

    import_module("model.modules.features")._FEATURE_COMPONENTS[Forks.FEATURE_NAME] = Forks
    SparseBatchDataset._overrides = options
    for module in _import_data_loader(), import_module("data_loader.dataset"):
        vars(module).update(SparseBatchDataset=SparseBatchDataset, SparseBatchProvider=_provider)


def _provider(*arguments: Any, **keywords: Any) -> Iterator[PaddedBatch]:  # noqa: ANN401
    """What serialize.py --ft-optimize reads from."""
    return iter(SparseBatchDataset(*arguments, **keywords))


class _UnbuiltLibrary:
    @property
    def dll(self) -> NoReturn:
        raise UsageError("this needs nnue-pytorch's own loader, which its compile_data_loader.sh builds")


def _import_data_loader() -> ModuleType:
    """The package loads its C++ library as it is imported. Training needs the rest of it, and not the library."""
    try:
        return import_module("data_loader")
    except ImportError:
        native = sys.modules["data_loader._native"] = ModuleType("data_loader._native")
        vars(native).update(c_lib=_UnbuiltLibrary(), SparseBatchPtr=object, FenBatchPtr=object)
        return import_module("data_loader")


def __getattr__(name: str) -> type:
    """`Forks` is imported late, as its base class is in the checkout."""
    if name != "Forks":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._forks_feature import Forks

    return Forks


def _main() -> None:
    if len(sys.argv) < 2 or not (script := Path(sys.argv[1])).is_file():
        sys.exit("usage: python -m forkscan.nnue_pytorch SCRIPT [ARGUMENTS...], with a script of nnue-pytorch's")
    if script.name == "ddp_launcher.py":
        sys.exit("forkscan: ddp_launcher.py starts a new Python; give it a script that calls install()")
    del sys.argv[0]
    sys.path.insert(0, str(script.resolve().parent))
    try:
        install()
    except UsageError as error:
        sys.exit(f"forkscan: {error}")
    runpy.run_path(str(script), run_name="__main__")


if __name__ == "__main__":
    import_module("forkscan.nnue_pytorch")._main()  # Else there would be two of each class.
