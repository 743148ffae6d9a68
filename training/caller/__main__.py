"""python -m training.caller: simulates calls, trains on them, and writes the weights. Run it again to resume."""

import argparse
import multiprocessing
import os
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path

import torch

from nulltest.engines.detectors.caller.adapter import NETWORK
from training.caller.examples import make_batch, read_batches
from training.caller.export import export
from training.caller.fitting import fit
from training.caller.network import Network
from training.caller.traffic import BATCHES, ROUNDS

_LOW_PRIORITY = 19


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
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    torch.set_num_threads(1)  # The result then does not depend on the number of cores.
    torch.manual_seed(options.seed)
    network = Network()
    # A later round's calls are simulated during the one before, on the cores that it leaves.
    pool = ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn"), os.nice, (_LOW_PRIORITY,))
    try:
        pending = {
            path: pool.submit(make_batch, path, options.seed, number)
            for number, path in enumerate(paths)
            if not path.exists()
        }
        for number, plan in enumerate(ROUNDS, 1):
            its_paths = paths[: plan.batches]
            _wait_for([pending.pop(path) for path in its_paths if path in pending])
            fit(network, read_batches(its_paths), plan, options.seed, folder / f"round-{number}.pt")
    finally:
        pool.shutdown(cancel_futures=True)
    export(network, options.out)
    print(f"Wrote {options.out}")


def _wait_for(batches: list[Future[None]]) -> None:
    for done, batch in enumerate(batches, 1):
        batch.result()
        print(f"Simulated {done} of {len(batches)} batches", flush=True)


if __name__ == "__main__":
    main()
