"""Long audio as a run of pieces, so that no step needs a second copy of the whole."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from nulltest.audio.samples import Samples

PIECE = 1 << 18
_PAUSE_S = 0.2


def split(samples: Samples) -> Iterator[Samples]:
    return (samples[start : start + PIECE] for start in range(0, len(samples), PIECE))


def stretch(pieces: Iterable[Samples], start: int, length: int) -> Iterator[Samples]:
    """`length` samples from `start` on, filled up with zeros."""
    for piece in itertools.chain(pieces, itertools.repeat(np.zeros(PIECE, dtype=np.float32))):
        kept = piece[start:][:length]
        start, length = max(start - len(piece), 0), length - len(kept)
        yield kept
        if not length:
            return


def joined(pieces: Iterable[Samples], length: int) -> Samples:
    whole, filled = np.empty(length, dtype=np.float32), 0
    for piece in stretch(pieces, 0, length):
        whole[filled : filled + len(piece)] = piece
        filled += len(piece)
    return whole


def cut_at_pauses(samples: Samples, rate: int, longest: int) -> Iterator[Samples]:
    """Pieces of at most `longest` samples, each cut in the quietest 200 ms of its second half."""
    pause = round(_PAUSE_S * rate)
    while len(samples) > longest:
        first, last = longest // 2, min(longest, len(samples) - longest // 6)
        energy = np.cumsum(np.square(samples[first:last], dtype=np.float64))
        cut = first + int(np.argmin(energy[pause:] - energy[:-pause])) + pause // 2
        yield samples[:cut]
        samples = samples[cut:]
    yield samples
