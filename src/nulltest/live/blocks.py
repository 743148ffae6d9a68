"""A call's audio, cut into a detector's blocks at the detector's rate."""

import numpy as np

from nulltest.audio.samples import Samples, fit
from nulltest.live.resampling import PromptResampler

_NOTHING: Samples = np.zeros(0, dtype=np.float32)


class Blocks:
    def __init__(self, rate: int, detector_rate: int, size: int) -> None:
        self._resampler, self._size = PromptResampler(rate, detector_rate, size), size
        self._held, self._no_blocks = _NOTHING, _NOTHING.reshape(0, size)

    def push(self, samples: Samples, last: bool) -> Samples:
        """The blocks that are now whole, one a row. The last of a call is filled up with zeros."""
        samples, size = self._resampler.push(samples, last), self._size
        if not (len(samples) or last):
            return self._no_blocks
        held = np.concatenate([self._held, samples])
        if last:
            held = fit(held, -(-len(held) // size) * size)
        whole = len(held) // size * size
        self._held = held[whole:]
        return held[:whole].reshape(-1, size)


class FarEndBlocks:
    """The far end's blocks that go with the caller's. It waits for the caller's audio that is inside an enhancer."""

    def __init__(self, rate: int, detector_rate: int, size: int) -> None:
        self._blocks, self._waiting = Blocks(rate, detector_rate, size), _NOTHING

    def push(self, far_end: Samples, heard: int, last: bool) -> Samples:
        """`heard` is how many of the caller's samples went on to the detector meanwhile."""
        if heard == len(far_end) and not len(self._waiting):
            return self._blocks.push(far_end, last)
        waiting = np.concatenate([self._waiting, far_end])
        self._waiting = waiting[heard:]
        return self._blocks.push(waiting[:heard], last)
