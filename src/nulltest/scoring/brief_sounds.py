"""Short sounds under the agent's voice that do not stop it, such as a caller's "mm-hm".

Conventions: as in `turns`.

    agent       ▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇▇
    sounds           ▇▇          ▇▇▇▇▇▇▇      the first is brief, unless the endpointer interrupts for it
"""

import numpy as np

from nulltest.scoring.frames import LABEL_RATE, Scores, Spans, bridged, covered_between, union
from nulltest.scoring.turns import Openings

_SHORTEST, _LONGEST = LABEL_RATE // 10, LABEL_RATE
_GAP = LABEL_RATE // 2  # Sounds that are closer than this are one, and so is the agent's speech.


def heard_by(scores: Scores, block: float, threshold: float) -> Spans:
    """Where a detector's score is at or above the threshold."""
    edges = np.flatnonzero(np.diff(scores >= threshold, prepend=False, append=False))
    return tuple((round(start * block), round(end * block)) for start, end in edges.reshape(-1, 2).tolist())


def brief_sounds(sounds: Spans, agent: Spans, openings: Openings) -> Spans:
    if not sounds:
        return ()
    stops = np.isfinite(openings.interrupted)
    until = np.minimum(np.maximum(openings.quiet, openings.interrupted), sounds[-1][1])
    stopping = union(zip(map(int, openings.interrupting[stops]), map(int, until[stops]), strict=True))
    starts, ends = np.array(bridged(sounds, _GAP), dtype=np.float64).reshape(-1, 2).T

    lengths = ends - starts
    is_short = (lengths >= _SHORTEST) & (lengths <= _LONGEST)
    is_under_agent = covered_between(bridged(agent, _GAP), starts, ends) > lengths - 1
    kept = is_short & is_under_agent & (covered_between(stopping, starts, ends) < 1)
    return tuple(zip(map(int, starts[kept]), map(int, ends[kept]), strict=True))
