"""The latest audio of a call, in memory that does not grow."""

import numpy as np

from nulltest.audio.samples import Samples


class Tape:
    def __init__(self, kept: int) -> None:
        self._ring, self.length = np.zeros(kept, dtype=np.float32), 0

    def write(self, samples: Samples) -> None:
        """At most as many as it keeps."""
        at = self.length % len(self._ring)
        fitting = min(len(samples), len(self._ring) - at)
        self._ring[at : at + fitting] = samples[:fitting]
        if fitting < len(samples):
            self._ring[: len(samples) - fitting] = samples[fitting:]
        self.length += len(samples)

    def read(self, start: int, end: int) -> Samples:
        """A copy of what it still has of those samples, counted from the start of the call."""
        size = len(self._ring)
        start = max(start, self.length - size, 0)
        at, count = start % size, max(min(end, self.length) - start, 0)
        if at + count <= size:
            return self._ring[at : at + count].copy()
        return np.concatenate([self._ring[at:], self._ring[: at + count - size]])
