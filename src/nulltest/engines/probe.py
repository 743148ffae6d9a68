"""Measures an engine on fixed noisy speech: its speed, whether it repeats, and an enhancer's delay."""

import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import psutil

from nulltest.audio.align import measure_lag
from nulltest.audio.levels import active_level, from_db, rms
from nulltest.audio.reading import read_audio
from nulltest.audio.samples import Audio, Samples
from nulltest.data.synthetic import FOLDER, demo_corpus
from nulltest.engines.driver import feed, whole_blocks
from nulltest.engines.protocols import Detector, Enhancer

SECONDS = 5
PASSES = 4  # At most. The first is the warm-up.
_WARM_UP_SECONDS = 1  # Of an enhancer's audio.
_ENOUGH_SECONDS = 0.1  # Of timed work. Only passes that are quicker than this need a median to steady them.
_SNR_DB = 10


@dataclass(frozen=True)
class Probe:
    lag_samples: int | None
    rtf: float
    busy: bool  # Other programs used half a core or more meanwhile.
    repeats: bool
    date: str


def probe_audio() -> Audio:
    speech = demo_corpus().clips[0].load()
    noise = np.resize(read_audio(FOLDER / "noise/fan.flac").samples, len(speech))
    mixture = speech.samples + noise * (active_level(speech) / rms(noise) / from_db(_SNR_DB))
    return Audio(mixture[: SECONDS * speech.rate], speech.rate)


def probe_enhancer(enhancer: Enhancer, audio: Audio) -> Probe:
    blocks = blocks_for(enhancer, audio)
    samples = blocks.ravel()
    opening = blocks[: math.ceil(len(blocks) * _WARM_UP_SECONDS / SECONDS)].ravel()
    output, measured = _timed(
        enhancer, lambda: feed(enhancer, opening), lambda: feed(enhancer, samples), len(samples)
    )
    return replace(measured, lag_samples=lag_of(enhancer, samples, output))


def lag_of(enhancer: Enhancer, samples: Samples, output: Samples) -> int | None:
    lag = measure_lag(samples, output, int(enhancer.sample_rate))
    return lag if lag is not None and lag >= 0 else None


def probe_detector(detector: Detector, audio: Audio) -> Probe:
    """Block by block as in a live call, even if the detector has a quicker way through a whole clip."""
    blocks = blocks_for(detector, audio)

    def stream() -> Samples:
        return np.array([detector.process(block.copy()) for block in blocks], dtype=np.float32)

    return _timed(detector, stream, stream, blocks.size)[1]


def blocks_for(engine: Enhancer | Detector, audio: Audio) -> Samples:
    return whole_blocks(audio.at(int(engine.sample_rate)).samples, int(engine.block_size))


def _timed(
    engine: Enhancer | Detector, warm_up: Callable[[], Samples], stream: Callable[[], Samples], length: int
) -> tuple[Samples, Probe]:
    """`warm_up` gives the start of what `stream` gives, if the engine repeats."""
    outputs: list[Samples] = []
    seconds: list[float] = []
    with one_core():
        started, others_before = time.perf_counter(), _cpu_seconds_of_others()
        engine.reset()
        opening = warm_up()
        while len(seconds) < PASSES - 1 and sum(seconds) < _ENOUGH_SECONDS:
            engine.reset()
            begun = time.perf_counter()
            outputs.append(stream())
            seconds.append(time.perf_counter() - begun)
        others, elapsed = _cpu_seconds_of_others() - others_before, time.perf_counter() - started
    return outputs[0], Probe(
        lag_samples=None,
        rtf=statistics.median(seconds) / (length / int(engine.sample_rate)),
        # The system counts in ticks of 10 ms, which say little about a very short run.
        busy=others > 0.5 * elapsed + 0.03,
        repeats=all(
            np.array_equal(outputs[0][: len(other)], other, equal_nan=True)
            for other in (opening, *outputs[1:])
        ),
        date=time.strftime("%Y-%m-%d"),
    )


def _cpu_seconds_of_others() -> float:
    everyone = psutil.cpu_times()
    return everyone.user + everyone.system + everyone.nice - time.process_time()


@contextmanager
def one_core() -> Iterator[None]:
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(allowed)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
