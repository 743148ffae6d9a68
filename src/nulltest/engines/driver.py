"""Streams audio through an enhancer block by block, and holds it to its protocol."""

import inspect
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import soxr

from nulltest.audio.levels import from_db, peak
from nulltest.audio.pieces import joined, split
from nulltest.audio.samples import Audio, Samples, fit
from nulltest.base.errors import EngineFault
from nulltest.engines.protocols import Enhancer

# Some engines answer digital silence with silence at once, which would lose the speech still inside them.
_FLUSH_DBFS = -65
# Overshoot past 1 is normal. This much means another scale, such as 16-bit.
_HIGHEST_OUTPUT = 16
_NOTHING: Samples = np.zeros(0, dtype=np.float32)


def takes_far_end(enhancer: Enhancer) -> bool:
    try:
        return "far_end" in inspect.signature(enhancer.process).parameters
    except ValueError:  # Compiled code need not have a signature.
        return False


class Resampler:
    """Gives the same samples however they are cut into pieces."""

    def __init__(self, rate: int, new_rate: int) -> None:
        self._convert: Callable[[Samples, bool], Samples] | None = (
            None
            if rate == new_rate
            else soxr.ResampleStream(rate, new_rate, 1, "float32", "HQ").resample_chunk
        )
        self._rates, self._taken, self._given = (rate, new_rate), 0, 0

    def push(self, samples: Samples, last: bool = False) -> Samples:
        """After the last, it has given the duration that it took, rounded up."""
        if self._convert is None:
            return samples
        output = self._convert(samples, last)
        self._taken += len(samples)
        if last:
            output = fit(output, -(-self._taken * self._rates[1] // self._rates[0]) - self._given)
        self._given += len(output)
        return output


class Driver:
    """Takes pieces of any size, and gives the output so far at the input's rate, with the delay removed."""

    def __init__(
        self, enhancer: Enhancer, rate: int, delay_samples: int, resampler: type[Resampler] = Resampler
    ) -> None:
        self.rate = rate if getattr(enhancer, "any_rate", False) else int(enhancer.sample_rate)
        self._enhancer, self._size, self._delay = enhancer, int(enhancer.block_size), delay_samples
        self._inputs = [resampler(rate, self.rate) for _ in range(1 + takes_far_end(enhancer))]
        self._held = [_NOTHING] * len(self._inputs)
        self._output, self._fed, self._owed = resampler(self.rate, rate), 0, 0
        enhancer.reset()

    def push(self, samples: Samples, far_end: Samples | None = None, last: bool = False) -> Samples:
        """`last` flushes the engine, so that the output becomes as long as the input."""
        held = [np.concatenate([self._held[0], self._inputs[0].push(samples, last)])]
        if self._inputs[1:]:
            far = self._inputs[1].push(np.zeros_like(samples) if far_end is None else far_end, last)
            held.append(np.concatenate([self._held[1], far]))
        length = len(held[0])
        if last:
            flush = np.random.default_rng(0).standard_normal(
                self._delay + -(length + self._delay) % self._size, np.float32
            )
            tails = (flush * np.float32(from_db(_FLUSH_DBFS)), np.zeros_like(flush))
            held = [np.concatenate(pair) for pair in zip(held, tails, strict=False)]
        whole = len(held[0]) // self._size * self._size
        self._held, self._owed = [each[whole:] for each in held], self._owed + len(samples)
        if not (whole or last):
            return _NOTHING
        output = _fed(
            self._enhancer, [each[:whole].reshape(-1, self._size) for each in held], self._fed // self._size
        )
        output = self._output.push(output[max(self._delay - self._fed, 0) : length + self._delay], last)
        output = fit(output, self._owed) if last else output
        self._fed, self._owed = self._fed + whole, self._owed - len(output)
        return output


def enhance(enhancer: Enhancer, audio: Audio, delay_samples: int, far_end: Audio | None = None) -> Audio:
    """The output with `delay_samples` (at the engine's rate) removed, at the input's rate and length."""
    driver = Driver(enhancer, audio.rate, delay_samples)
    far = itertools.repeat(None) if far_end is None else split(far_end.at(audio.rate, len(audio)).samples)

    def outputs() -> Iterator[Samples]:
        yield from map(driver.push, split(audio.samples), far)
        yield driver.push(_NOTHING, last=True)

    return Audio(joined(outputs(), len(audio)), audio.rate)


def feed(enhancer: Enhancer, samples: Samples, far_end: Samples | None = None) -> Samples:
    """The outputs for whole blocks, end to end, with the delay left in."""
    channels = [samples, *[np.zeros_like(samples) if far_end is None else far_end] * takes_far_end(enhancer)]
    return _fed(enhancer, [whole_blocks(each, int(enhancer.block_size)) for each in channels], 0)


def _fed(enhancer: Enhancer, channels: list[Samples], first_block: int) -> Samples:
    """Both ways are copies, as an engine may reuse either."""
    process: Any = enhancer.process
    blocks, far = channels[0], channels[1] if channels[1:] else None
    output = np.empty_like(blocks)
    for index, block in enumerate(blocks):
        returned = process(block.copy()) if far is None else process(block.copy(), far_end=far[index].copy())
        result = np.asarray(returned)
        if result.shape != block.shape or result.dtype.kind != "f":
            got = "None" if returned is None else f"{result.dtype} of shape {result.shape}"
            raise EngineFault(f"process() returned {got}; it must return float32 of shape {block.shape}")
        output[index] = result
    if (highest := float(np.abs(output).max(initial=0))) <= _HIGHEST_OUTPUT:  # NaN is not.
        return output.ravel()
    if not (finite := np.isfinite(output).all(axis=1)).all():
        raise EngineFault(
            f"process() returned NaN or infinity, first in block {first_block + finite.argmin()}"
        )
    if highest > _HIGHEST_OUTPUT * peak(blocks):
        raise EngineFault(f"process() returned samples as large as {highest:.0f}; they must be in -1..1")
    return output.ravel()


def whole_blocks(samples: Samples, size: int) -> Samples:
    return samples[: len(samples) // size * size].reshape(-1, size)
