"""python -m training.caller: simulates calls, trains on them, and writes the weights. Run it again to resume."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import torch

from nulltest.engines.detectors.caller.adapter import NETWORK
from training.caller.examples import make_batch, read_batches
from training.caller.export import export
from training.caller.fitting import fit
from training.caller.network import Network
from training.caller.traffic import BATCHES, ROUNDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="processes that simulate calls")
    parser.add_argument(
        "--work", type=Path, default=Path("out/training"), help="empty it after changing the code"
    )
    parser.add_argument("--out", type=Path, default=NETWORK)
    options = parser.parse_args()

    folder = options.work / f"seed-{options.seed}"
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"calls-{number}.pt" for number in range(len(BATCHES))]
    _simulate(
        {path: number for number, path in enumerate(paths) if not path.exists()}, options.seed, options.jobs
    )
    torch.set_num_threads(1)  # The result then does not depend on the number of cores.
    torch.manual_seed(options.seed)
    network = Network()
    for number, plan in enumerate(ROUNDS, 1):
        fit(network, read_batches(paths[: plan.batches]), plan, options.seed, folder / f"round-{number}.pt")
    export(network, options.out)
    print(f"Wrote {options.out}")


def _simulate(missing: dict[Path, int], seed: int, jobs: int) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        for done, _ in enumerate(pool.map(make_batch, missing, repeat(seed), missing.values()), 1):
            print(f"Simulated {done} of {len(missing)} batches", flush=True)


if __name__ == "__main__":
    main()
