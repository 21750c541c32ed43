"""Prints a stream's CPU and wall time for each delivered position, in ns, and the peak memory, in MB, as JSON.

It times whole shuffle buffers of an endless stream, after the first; or with --one-pass, all of one pass.
With --scaling it takes turns between one thread and two, and prints how many times as fast two were in each round.
"""

import argparse
import json
import resource
import statistics
import time
from itertools import islice
from typing import Any

import torch

from forkscan.torch import Stream

FILTERS: dict[str, dict[str, Any]] = {
    "none": {},
    "default": {"preset": "nnue-pytorch"},
    "recipe": {
        "preset": "nnue-pytorch",
        "random_skipping": 10,
        "min_ply": 19,
        "soft_ply_skipping": 32,
        "piece_count_skipping": [-0.2, 0.45, 1, 0.95, 0.75],
    },
}


def measure(args: argparse.Namespace, threads: int) -> dict[str, int]:
    sizes = {"batch_size": args.batch_size, "buffer_rows": args.buffer_rows}
    stream = Stream(
        args.inputs, args.features, threads=threads, endless=not args.one_pass, **sizes, **FILTERS[args.filters]
    )
    batches = timed = iter(stream)
    if not args.one_pass:
        in_buffer = args.buffer_rows // args.batch_size
        for _ in islice(batches, in_buffer):
            pass
        timed = islice(batches, args.buffers * in_buffer)
    cpu, wall = time.process_time_ns(), time.perf_counter_ns()
    positions = sum(len(batch.us) for batch in timed)
    return {
        "positions": positions,
        "cpu_ns": (time.process_time_ns() - cpu) // positions,
        "wall_ns": (time.perf_counter_ns() - wall) // positions,
        "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 // 10**6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--features", default="threats_59808+pp_3wide+halfkav2_hm_24576+forks")
    parser.add_argument("--filters", choices=FILTERS, default="default", help="nnue-pytorch's, or Stockfish's recipe's")
    parser.add_argument("--batch-size", type=int, default=16384)
    parser.add_argument("--buffer-rows", type=int, default=1 << 20)
    parser.add_argument("--buffers", type=int, default=3)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--one-pass", action="store_true")
    parser.add_argument("--scaling", type=int, metavar="ROUNDS")
    args = parser.parse_args()
    torch.set_num_threads(1)
    if not args.scaling:
        print(json.dumps(measure(args, args.threads)))
        return
    rounds = [round(measure(args, 1)["wall_ns"] / measure(args, 2)["wall_ns"], 2) for _ in range(args.scaling)]
    print(json.dumps({"median": statistics.median(rounds), "rounds": sorted(rounds)}))


if __name__ == "__main__":
    main()
