"""When a clean channel, such as an agent's own, is sounding."""

import numpy as np

from nulltest.audio.levels import active_level, from_db
from nulltest.audio.samples import Audio

_FRAME_S = 0.02
_UNDER_ACTIVE_DB, _QUIETEST_DBFS = -20, -55
_BRIDGED_S = 0.5


def sounding(audio: Audio) -> list[tuple[float, float]]:
    """In seconds, by level alone, with short gaps bridged."""
    size = round(_FRAME_S * audio.rate)
    frames = audio.samples[: len(audio) // size * size].reshape(-1, size)
    least = max(active_level(audio) * from_db(_UNDER_ACTIVE_DB), from_db(_QUIETEST_DBFS))
    times = np.flatnonzero(np.einsum("ij,ij->i", frames, frames) >= size * least**2) * size / audio.rate
    groups = np.split(times, np.flatnonzero(np.diff(times) > _BRIDGED_S) + 1)
    return [(float(group[0]), float(group[-1]) + size / audio.rate) for group in groups if len(group)]
