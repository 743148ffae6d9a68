"""Runs a command as a user would, and watches its time and memory."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass

import psutil

from nulltest.run.hardware import hardware


@dataclass(frozen=True)
class Cost:
    seconds: float
    worker_mb: float  # The peak of any one worker.
    total_mb: float  # The peak of the command and its workers together.
    cpu_seconds: float


@contextmanager
def cold_cache() -> Iterator[None]:
    """An empty folder to work in, with an empty cache of results. Downloads are kept."""
    print(hardware(), f"{os.cpu_count()} cores", sep="; ")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["NULLTEST_CACHE"] = f"{folder}/cache"
        yield


def nulltest(*arguments: object) -> Cost:
    return watched("-m", "nulltest", *arguments)


def watched(*arguments: object) -> Cost:
    """Of Python with these arguments."""
    begun, worker, total, cpu = time.perf_counter(), 0, 0, {}
    process = psutil.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            children = process.children(recursive=True)
            sizes = [child.memory_info().rss for child in children]
            worker, total = max([worker, *sizes]), max(total, process.memory_info().rss + sum(sizes))
            cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in (process, *children)}
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.2):
                sys.exit(f"{arguments} exited with {status}")
            return Cost(time.perf_counter() - begun, worker / 1e6, total / 1e6, sum(cpu.values()))


def judged(what: str, met: bool) -> bool:
    print(f"{'met   ' if met else 'MISSED'} {what}", flush=True)
    return met
