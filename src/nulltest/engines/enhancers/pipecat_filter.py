"""Any Pipecat audio filter as an enhancer.

A filter declares no delay, has no reset, and may return any number of samples. So each clip gets a new
filter, its output goes through a queue, and both the queue's depth and the whole delay are measured.
"""

import asyncio
import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from nulltest.audio.align import measure_lag
from nulltest.audio.samples import Samples, to_int16
from nulltest.base.errors import EngineFault, Unavailable
from nulltest.engines.driver import whole_blocks
from nulltest.engines.probe import probe_audio

_CALIBRATION_PASSES = 2  # Over the probe, end to end.


def is_filter(engine: object) -> bool:
    return all(
        inspect.iscoroutinefunction(getattr(engine, name, None)) for name in ("start", "filter", "stop")
    )


class PipecatFilter:
    caveat = "A Pipecat filter on 16-bit audio. It declares no delay, so its latency is the measured one."

    def __init__(self, first: Any, make: Callable[[], Any], sample_rate: int, chunk_ms: float) -> None:
        self.id = type(first).__name__.lower()
        self.sample_rate, self.block_size = sample_rate, round(sample_rate * chunk_ms / 1000)
        self._make, self._filter, self._loop = make, first, asyncio.new_event_loop()
        self._loop.run_until_complete(first.start(sample_rate))
        blocks = whole_blocks(
            np.tile(probe_audio().at(sample_rate).samples, _CALIBRATION_PASSES), self.block_size
        )
        outputs = [self._filtered(block) for block in blocks]
        output = np.concatenate(outputs)
        if np.array_equal(to_int16(output), to_int16(blocks.ravel())):
            raise Unavailable(
                "The filter returns noisy speech unchanged, as Pipecat's filters do when they could not start. "
                "Install its package and check its key; its own message is above."
            )
        self._depth = max(0, int(np.cumsum([self.block_size - len(part) for part in outputs]).max()))
        if self._depth > sample_rate:
            raise EngineFault(
                f"filter() returned {len(output):,} samples for {blocks.size:,}; it must keep up"
            )
        once = blocks.size // _CALIBRATION_PASSES
        lag = measure_lag(blocks.ravel()[:once], output[:once], sample_rate)
        self.delay_samples = self._depth + max(lag or 0, 0)
        self.algorithmic_latency_ms = 1000 * self.delay_samples / sample_rate
        self.reset()

    def reset(self) -> None:
        self._loop.run_until_complete(self._filter.stop())
        self._filter = self._make()
        self._loop.run_until_complete(self._filter.start(self.sample_rate))
        self._queue = np.zeros(self._depth, dtype=np.float32)

    def process(self, block: Samples) -> Samples:
        queue = np.concatenate([self._queue, self._filtered(block)])
        if not self.block_size <= len(queue) <= self.block_size + 2 * self.sample_rate:
            raise EngineFault(
                f"filter() lost or added audio: {len(queue) - self.block_size - self._depth:+,} samples by now"
            )
        self._queue = queue[self.block_size :]
        return queue[: self.block_size]

    def _filtered(self, block: Samples) -> Samples:
        returned = self._loop.run_until_complete(self._filter.filter(to_int16(block).tobytes()))
        return np.asarray(np.frombuffer(returned, dtype=np.int16) / 32768, dtype=np.float32)
