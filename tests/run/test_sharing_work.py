"""Workers start early and finish together, and that costs no second call and spoils no timing."""

import heapq
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import psutil
import pytest
from support import FAULTS, OFFLINE, calls_of, engine, rows_of

from nulltest import run_matrix
from nulltest.base.progress import Progress
from nulltest.engines import probe
from nulltest.engines.registry import find_engine
from nulltest.run import dividing, forecast, pool
from nulltest.run.cache import Cache, Key
from nulltest.run.prepare import measure, prepare
from nulltest.run.session import Session

ONE_CLIP = OFFLINE | {"stt": f"{FAULTS}:Loudness", "conditions": "clean", "speakers": 1, "clips": 1}


def test_jobs_that_want_one_value_at_once_make_it_once():
    cache, made = Cache(Path("cache")), []

    def make():
        made.append(True)
        time.sleep(0.05)
        return "text"

    with ThreadPoolExecutor(4) as jobs:
        assert set(jobs.map(lambda _: cache.get_or_make(Key("same", str), make), range(4))) == {"text"}
    assert len(made) == 1


def test_two_workers_share_one_input_without_repeating_a_call_and_a_second_run_starts_neither(monkeypatch):
    workers, use = set(), pool.LocalWorker.use
    both_at_work = threading.Barrier(2, timeout=60)

    def watched(worker, loadable, *call):
        if call[1].__name__ == "transcribe" and worker not in workers:
            workers.add(worker)
            both_at_work.wait()
        return use(worker, loadable, *call)

    monkeypatch.setattr(pool.LocalWorker, "use", watched)
    backends = ["passthrough", "wiener", "wiener@0.5"]
    run_matrix(**ONE_CLIP, backends=backends, jobs=2)
    rows = rows_of("out")
    assert len(workers) == 2
    assert [row["backend"] for row in rows] == ["raw", *backends]
    # Passthrough gives raw's audio, and the mix takes Wiener's output. Each enhancer is also timed.
    calls = calls_of("out")
    assert calls["loudness"] == 3 and calls["passthrough"] == 2
    assert calls["wiener"] + calls.get("wiener@0.5", 0) == 2

    monkeypatch.setattr(pool, "_Process", lambda: pytest.fail("A process was started."))
    run_matrix(**ONE_CLIP, backends=backends, jobs=2)
    assert rows_of("out") == rows


@pytest.mark.parametrize("workers", [1, 2, 3, 8])
def test_workers_finish_within_one_stream_of_each_other_whatever_the_lengths_of_the_inputs(workers):
    rng, backends = np.random.default_rng(workers), [Mock(probe=None) for _ in range(6)]
    for _ in range(30):
        lengths = rng.uniform(1, 300, rng.integers(1, 20))
        inputs = [Mock(facts=Mock(seconds=seconds)) for seconds in lengths]
        shares = dividing._shares(inputs, backends, workers)
        free_at = [0.0] * workers
        for item, its_backends in shares:
            heapq.heapreplace(free_at, free_at[0] + item.facts.seconds * len(its_backends))
        assert sum(free_at) == pytest.approx(len(backends) * sum(lengths))
        assert max(free_at) - min(free_at) <= max(lengths) + 1e-9
        assert sum(len(each) == len(backends) for _, each in shares) == max(0, len(inputs) - workers + 1)


def test_every_worker_can_be_inside_an_enhancer_at_the_same_time(monkeypatch):
    use, both_enhancing = pool.LocalWorker.use, threading.Barrier(2, timeout=30)

    def watched(worker, loadable, *call):
        if call[1].__name__ == "enhance":
            both_enhancing.wait()
        return use(worker, loadable, *call)

    monkeypatch.setattr(pool.LocalWorker, "use", watched)
    run_matrix(**ONE_CLIP | {"speakers": 2}, backends=["wiener"], jobs=2)
    assert [row["status"] for row in rows_of("out")] == ["ok"] * 4


def test_while_a_recognizer_is_tried_for_the_forecast_the_other_worker_makes_a_needed_call(monkeypatch):
    engine("recognizer", "moonshine")  # Skips the test if its weights cannot be had.
    tried, notes = [], []

    def note(_, text):
        notes.append(text)

    def recorded(self, worker, listener, item, attempt=forecast.Forecast._try):
        tried.append(listener.id)
        return attempt(self, worker, listener, item)

    monkeypatch.setattr(forecast, "_WORTH_A_TRIAL", 3)
    monkeypatch.setattr(forecast.Forecast, "_try", recorded)
    monkeypatch.setattr(Progress, "note", note)
    run_matrix(**ONE_CLIP | {"stt": "moonshine", "speakers": 3}, backends="raw", jobs=2)
    assert tried.count("moonshine") == 2 and calls_of("out")["moonshine"] == 3
    assert any(re.search(r"will take about \d+ (s|min)\.$", text) for text in notes)


def test_early_workers_load_an_engine_together():
    with Session(3, None, Progress()) as session:
        session.expect_work(2)
        (wiener,) = prepare(session, [find_engine("backend", "wiener")])
        held = [worker.start(pool.BUILT_IN).engines for worker in session.pool.workers]
        assert held == [{wiener.handle}, {wiener.handle}, set()]


def test_nothing_is_timed_while_another_worker_is_still_starting(monkeypatch):
    def timing(*_):
        before = other.cpu_times()
        other_worker.call(pool.BUILT_IN, 60, os.getpid)
        spent.append(sum(other.cpu_times()[:2]) - sum(before[:2]))
        return probe.Probe(0, 0.1, False, True, "")

    with Session(2, None, Progress()) as session:
        (wiener,) = prepare(session, [find_engine("backend", "wiener")])
        earlier, spent = set(psutil.Process().children()), []
        session.expect_work(2)
        (other,), other_worker = set(psutil.Process().children()) - earlier, session.pool.workers[1]
        monkeypatch.setattr(session, "call", timing)
        measure(session, [wiener], again=False)
    # Its imports alone take several times as much processor time.
    assert len(spent) == 1 and spent[0] < 0.05


class Slow:
    """By a clock of its own, it takes half as long as its audio, and a second more the first time."""

    sample_rate, block_size = 16_000, 1600

    def __init__(self, noise):
        self.noise, self.clock, self.blocks = noise, 0.0, 0
        self.random = np.random.default_rng(0)

    def reset(self):
        pass

    def process(self, block):
        self.clock += 0.05 + (self.blocks == 0)
        self.blocks += 1
        return block + self.random.normal(0, self.noise, len(block))


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_a_slow_enhancer_is_timed_in_one_pass_after_a_short_warm_up(monkeypatch, noise):
    enhancer = Slow(noise)
    monkeypatch.setattr(time, "perf_counter", lambda: enhancer.clock)
    found = probe.probe_enhancer(enhancer, probe.probe_audio())
    assert (found.rtf, found.lag_samples, found.repeats) == (pytest.approx(0.5), 0, not noise)
    assert enhancer.blocks == 10 + 50
