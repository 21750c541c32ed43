"""Prints the loader's CPU time for each position, in ns, and the peak memory, in MB, as JSON."""

import argparse
import json
import resource
import time

import torch

from forkscan.torch import Loader


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--features", default="halfkav2_hm_24576+forks")
    parser.add_argument("--recompute", action="store_true")
    parser.add_argument("--epochs", type=int, default=3)
    args = parser.parse_args()
    torch.set_num_threads(1)
    loader = Loader(args.dataset, args.features, recompute=args.recompute)
    times = []
    for epoch in range(args.epochs):
        loader.set_epoch(epoch)
        start = time.process_time()
        positions = sum(len(batch.us) for batch in loader)
        times.append(1e9 * (time.process_time() - start) / positions)
    print(json.dumps({"ns": min(times), "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6}))


if __name__ == "__main__":
    main()
